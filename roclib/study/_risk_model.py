"""The saved model, which scores new rows and can be validated in another cohort."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

import pandas as pd

from roclib.study._notices import line_for_each_kind, settle, with_answers
from roclib.study.columns._outcome import Roles
from roclib.study.evaluate._validation import validate
from roclib.study.model._model_file import SavedModel, from_json
from roclib.study.model._models import MODELS
from roclib.study.model._scored_table import as_frame, typed_cells, with_results
from roclib.study.model._scoring import ScoredRows, score_rows
from roclib.study.read._cells import find_columns, one_or_many
from roclib.study.read._table import Reading, Source, read_table
from roclib.study.report._report import Result
from roclib.study.report._saving import Analysis, check_folder, input_paths

_LARGEST_FILE = 64 * 2**20


class ValidationResult(Result):
    """What :meth:`RiskModel.validate` found. It prints and displays as a study's result does."""


class RiskModel:
    """The model that a study fitted on all its rows. :func:`load_model` reads one from a file."""

    def __init__(self, saved: SavedModel, inputs: tuple[Path, ...] = ()) -> None:
        self._saved, self._inputs = saved, inputs

    def __repr__(self) -> str:
        saved = self._saved
        return (
            f"<RiskModel: {MODELS[saved.kind].title} for {saved.target!r} = "
            f"{saved.labels.positive[0]!r}, from {len(saved.rules)} column(s), flagging scores "
            f"from {saved.threshold:.3f}>"
        )

    def score(
        self,
        table: pd.DataFrame | str | PathLike[str],
        *,
        keep: str | Iterable[object] = (),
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
        keep : list of str
            Columns that you have checked. An impossible value in them is used as it is, and an
            unreadable value or an unknown label counts as missing.
        sheet, decimal, header_row, encoding, separator
            As in :func:`run_study`.

        Returns
        -------
        DataFrame
            The table's rows, order, index and columns, and six more columns. ``score`` ranks the
            rows, ``risk`` is the calibrated probability of the event, and ``flag`` says whether
            the score reaches the threshold. ``out_of_range`` names the columns whose values are
            far outside the training data, and ``imputed`` counts the row's missing predictors.
            A row with no data, or with an impossible or unreadable value, has no score, risk or
            flag, and ``not_scored`` gives the reason.

        Raises
        ------
        ValueError
            For any bad input. Also if a whole column differs from the training data, as a change
            of unit would make it.

        Warns
        -----
        UserWarning
            For values out of range, rows with no data, unseen categories and unreadable values.
            The study's own warnings are repeated if they cast doubt on the risks.
        """
        rows = self._scored(table, keep, Reading(sheet, decimal, header_row, encoding, separator))
        for line in line_for_each_kind(n for n in settle(rows.notices) if not n.is_note).values():
            warnings.warn(line, UserWarning, stacklevel=2)
        cells = as_frame(typed_cells(rows)) if input_paths(table) else rows.table.cells
        return with_results(cells, rows.results)

    def _scored(self, table: Source, keep: object, reading: Reading) -> ScoredRows:
        """The scored rows. The caller must settle the questions that `keep` has not answered."""
        read = read_table(table, [rule.name for rule in self._saved.rules], reading)
        kept = find_columns(keep, list(read.columns), "--keep")
        rows = score_rows(self._saved, read, kept)
        return replace(rows, notices=with_answers(rows.notices, kept))

    def validate(
        self,
        table: pd.DataFrame | str | PathLike[str],
        *,
        target: object = None,
        positive: object = None,
        negative: object = (),
        group: object = None,
        time: object = None,
        horizon: float | None = None,
        compare: str | Iterable[object] = (),
        lower_is_worse: str | Iterable[object] = (),
        subgroup: str | Iterable[object] = (),
        keep: str | Iterable[object] = (),
        missing: object = (),
        sheet: str | int | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        out: str | PathLike[str] | None = None,
        predictions: bool = False,
        overwrite: bool = False,
    ) -> ValidationResult:
        """Measure the model's performance in another cohort whose outcomes are known.

        Nothing is refitted. Each row gets the score, risk and flag that :meth:`score` gives it.
        Rows that get no risk are left out and counted.

        Parameters
        ----------
        table : DataFrame or path
            It needs the outcome, and each column that the model uses.
        target, positive, negative : optional
            The outcome's column, and the meaning of its labels. By default, the study's.
        group : str, optional
            The column that identifies a patient: by default, the study's. The confidence intervals
            allow for the correlation between a patient's rows.
        time, horizon : optional
            As in :func:`run_study`. By default, the study's.
        missing : optional
            Codes for a missing value, in addition to those that the model remembers.
        compare, lower_is_worse, subgroup, keep, out, predictions, overwrite
            As in :func:`run_study`.
        sheet, decimal, header_row, encoding, separator
            As in :func:`run_study`.

        Raises
        ------
        ValueError
            For any bad input, or with questions, as in :func:`run_study`.
        """
        roles = Roles(
            target=target,
            positive=one_or_many(positive),
            negative=negative,
            group=group,
            compare=compare,
            lower_is_worse=lower_is_worse,
            subgroup=subgroup,
            missing=missing,
            keep=keep,
            time=time,
            horizon=horizon,
        )
        saved = self._saved
        outcome, labels = (
            saved.target if target is None else target,
            roles.positive or saved.labels.positive,
        )
        if horizon is None and saved.follow_up:
            horizon = saved.follow_up.horizon
        analysis = Analysis.of("validation", table, outcome, labels, sheet, horizon)
        analysis = replace(analysis, inputs=(*analysis.inputs, *self._inputs))
        questions = check_folder(out, predictions, analysis, overwrite)
        reading = Reading(sheet, decimal, header_row, encoding, separator)
        found = validate(saved, table, roles, reading, questions)
        result = ValidationResult(found, analysis, analysis.source)
        if out is not None:
            result.save(out, predictions=predictions, overwrite=overwrite)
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
    return RiskModel(from_json(content, name), input_paths(path))
