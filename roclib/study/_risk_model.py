"""The saved model, which scores new rows and can be validated in another cohort."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import pandas as pd

from roclib.study.evaluate._validation import Validation, validate
from roclib.study.model._model_file import SavedModel, from_json
from roclib.study.model._new_rows import read_new_rows, with_scores
from roclib.study.model._scorer import MODEL_NAMES
from roclib.study.model._scoring import score_rows
from roclib.study.report import _outputs, _summary
from roclib.study.report._report import Report, validation_report
from roclib.study.report._saving import as_path, check_folder, input_paths, write_outputs

_LARGEST_FILE = 64 * 2**20


@dataclass(frozen=True, eq=False, repr=False)
class ValidationResult:
    """What :meth:`RiskModel.validate` found. It prints and displays as a study's result does."""

    _validation: Validation
    _inputs: tuple[Path, ...]

    @property
    def predictions(self) -> pd.DataFrame:
        """Each analysed row's ``row`` and ``outcome``, and the columns that scoring adds.

        The index, ``row`` and ``group`` are as in :attr:`StudyResult.predictions`.
        """
        return _outputs.predictions(self._validation.cohort, self._validation.scored)

    @property
    def warnings(self) -> pd.DataFrame:
        """A row for each warning, with its ``column``, ``kind`` and ``message``."""
        return _outputs.warning_table(self._validation.cohort.notices)

    def to_dict(self) -> dict[str, Any]:
        """Return what results.json holds."""
        return _outputs.of_validation(self._validation)

    def save(self, folder: str | PathLike[str], *, predictions: bool = False) -> None:
        """Write the same files as :meth:`StudyResult.save`, except model.json.

        A folder that holds a study is refused, so that the study's report is not lost.
        """
        files = self._report().files(self.to_dict(), self.predictions if predictions else None)
        write_outputs(as_path(folder), files, self._inputs, "validation")

    def __repr__(self) -> str:
        found = self._validation
        return _summary.as_text(_summary.validation_table(found), [], found.cohort.notices)

    def _repr_html_(self) -> str:
        return self._report().for_notebook()

    def _report(self) -> Report:
        return validation_report(self._validation, _summary.source(self._inputs))


class RiskModel:
    """The model that a study fitted on all its rows. :func:`load_model` reads one from a file."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved

    def __repr__(self) -> str:
        saved = self._saved
        return (
            f"<RiskModel: {MODEL_NAMES[saved.kind]} for {saved.target!r} = {saved.positive!r}, "
            f"from {len(saved.rules)} column(s), flagging scores from {saved.threshold:.3f}>"
        )

    def score(
        self,
        table: pd.DataFrame | str | PathLike[str],
        *,
        sheet: str | int | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
        separator: str | None = None,
    ) -> pd.DataFrame:
        """Score new rows, which are read by the rules of the study's own table.

        Parameters
        ----------
        table : DataFrame or path
            It needs each column that the model uses, in any order, and may have others.
        sheet, decimal, header_row, encoding, separator
            As in :func:`run_study`.

        Returns
        -------
        DataFrame
            The table's rows, order, index and columns, and five more columns. ``score`` ranks the
            rows, ``risk`` is the calibrated probability of the event, and ``flag`` says whether
            the score reaches the threshold. All three are missing in a row with no data.
            ``out_of_range`` names the columns whose values are far outside the training data,
            and ``imputed`` counts the row's missing predictors.

        Warns
        -----
        UserWarning
            For values out of range, rows with no data, unseen categories and unreadable values.
            The study's own warnings are repeated if they cast doubt on the risks.
        """
        rows = read_new_rows(
            table,
            self._saved.rules,
            sheet=sheet,
            decimal=decimal,
            header_row=header_row,
            encoding=encoding,
            separator=separator,
        )
        results, notices = score_rows(self._saved, rows)
        for notice in notices:
            warnings.warn(notice.message, UserWarning, stacklevel=2)
        return with_scores(rows.table.cells, **results)

    def validate(
        self,
        table: pd.DataFrame | str | PathLike[str],
        *,
        target: object = None,
        positive: object = None,
        group: object = None,
        compare: str | Iterable[object] = (),
        subgroup: str | Iterable[object] = (),
        missing: object = (),
        sheet: str | int | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        out: str | PathLike[str] | None = None,
        predictions: bool = False,
    ) -> ValidationResult:
        """Measure the model's performance in another cohort whose outcomes are known.

        Nothing is refitted. Each row gets the score, risk and flag that :meth:`score` gives it.

        Parameters
        ----------
        table : DataFrame or path
            It needs the outcome, and each column that the model uses.
        target, positive : optional
            The outcome's column, and its value that counts as an event. By default, the study's.
        group : str, optional
            The column that identifies a patient. The confidence intervals then allow for the
            correlation between a patient's rows.
        missing : optional
            Codes for a missing value, in addition to those that the model remembers.
        compare, subgroup, sheet, decimal, header_row, encoding, separator, out, predictions
            As in :func:`run_study`.

        Raises
        ------
        ValueError
            For any bad input, with one line that names the cause.
        """
        inputs = input_paths(table)
        check_folder(out, predictions, inputs, "validation")
        validation = validate(
            self._saved,
            table,
            target=target,
            positive=positive,
            group=group,
            compare=compare,
            subgroup=subgroup,
            missing=missing,
            sheet=sheet,
            decimal=decimal,
            header_row=header_row,
            encoding=encoding,
            separator=separator,
        )
        result = ValidationResult(validation, inputs)
        if out is not None:
            result.save(out, predictions=predictions)
        return result


def load_model(path: str | PathLike[str]) -> RiskModel:
    """Read the ``model.json`` that a study wrote. It is plain data, so reading it runs no code.

    Raises
    ------
    ValueError
        If the file cannot be read, is damaged, is not a model, or needs a newer roclib.
    """
    if not isinstance(path, str | PathLike):
        raise ValueError(f"load_model needs the path of a model.json, not {type(path).__name__}.")
    name = repr(fspath(path))
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        hint = "Name the model.json inside it" if Path(path).is_dir() else error.strerror
        raise ValueError(f"Cannot read the model {name}. {hint}.") from None
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"{name} is over {_LARGEST_FILE // 2**20} MB, too large to be a model.")
    return RiskModel(from_json(content, name))
