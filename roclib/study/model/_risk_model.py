"""The saved model: load it, score new rows, and say which risks cannot be trusted."""

import warnings
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from roclib.study._messages import Notice, WarningKind, counted
from roclib.study.columns._column import Mask
from roclib.study.model._model_file import SavedModel, from_json, to_json
from roclib.study.model._new_rows import NewRows, read_new_rows, with_scores
from roclib.study.model._ranges import find_out_of_range
from roclib.study.model._scorer import MODEL_NAMES, as_cells

_LARGEST_FILE = 64 * 2**20

# The study's warnings that cast doubt on the model's risks or flags. Scoring repeats them.
_REPEATED = {
    WarningKind.LEAK,
    WarningKind.NEAR_PERFECT,
    WarningKind.MISSING_CODE,
    WarningKind.DUPLICATE_ROWS,
    WarningKind.ROUGH_INTERVALS,
    WarningKind.MANY_WEIGHTS,
    WarningKind.FLAT_RISK,
    WarningKind.EXTREME_THRESHOLD,
}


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
    ) -> pd.DataFrame:
        """Score new rows, which are read by the rules of the study's own table.

        Parameters
        ----------
        table : DataFrame or path
            It needs each column that the study used, in any order, and may have others.
        sheet, decimal, header_row, encoding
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
        reading: dict[str, Any] = {"sheet": sheet, "header_row": header_row, "encoding": encoding}
        rows = read_new_rows(table, self._saved.rules, decimal=decimal, **reading)
        results, notices = score_rows(self._saved, rows)
        for notice in notices:
            warnings.warn(notice.message, UserWarning, stacklevel=2)
        return with_scores(rows.table.cells, **results)

    def _to_json(self) -> str:
        return to_json(self._saved)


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


def score_rows(saved: SavedModel, rows: NewRows) -> tuple[dict[str, pd.Series], list[Notice]]:
    """The columns that scoring adds, each indexed like `rows.X`, and every warning."""
    summaries = saved.training.columns if saved.training else {}
    X = rows.X
    outside = list(find_out_of_range(X, saved.scorer.features, summaries))
    if (is_total := _total_rows(X, outside)).any():
        X = X[~is_total].reindex(X.index)
        outside = list(find_out_of_range(X, saved.scorer.features, summaries))
    names = np.full(len(X), "", dtype=object)
    for marked, notice in outside:
        names[marked] += f"; {notice.column}"

    no_data = X.isna().all(axis=1)
    scores = saved.scorer.scores(as_cells(X, saved.rules), np.arange(len(X)))
    score = pd.Series(scores, X.index).mask(no_data)
    flag = score >= saved.threshold
    results: dict[str, pd.Series] = {
        "score": score,
        "risk": pd.Series(saved.calibrator.risks(score), X.index),
        "flag": flag.astype("boolean").mask(no_data) if no_data.any() else flag,
        "out_of_range": pd.Series(names, X.index).str.removeprefix("; "),
        "imputed": X.isna().sum(axis=1),
    }
    notices = [*_repeated(saved.notices), *(notice for _, notice in outside)]
    if no_data.any():
        finding = (
            f"The table has {counted(no_data.sum(), 'row')} with no patient's data, starting at "
            f"row {no_data.idxmax()}."
        )
        advice = "A row of blanks, units or totals gets no score, risk or flag."
        notices.append(Notice(None, WarningKind.NO_DATA, finding, advice))
    return results, [*notices, *rows.notices]


def _total_rows(X: pd.DataFrame, outside: Sequence[tuple[Mask, Notice]]) -> Mask:
    """Rows that are out of range, and in which each number is the sum of the other rows."""
    numbers = X.select_dtypes("number")
    is_sum = np.isclose(numbers, numbers.sum() - numbers, rtol=1e-3, atol=0)
    # One of two equal rows is also the sum of the other.
    is_total = (is_sum | numbers.isna().to_numpy()).all(axis=1) & (numbers.count() > 2).any()
    return is_total & np.any([marked for marked, _ in outside], axis=0)


def _repeated(notices: Sequence[Notice]) -> Iterator[Notice]:
    for notice in notices:
        if notice.kind in _REPEATED or notice.suggests_group:
            finding = f"The study that fitted this model gave this '{notice.kind}' warning:"
            yield Notice(notice.column, notice.kind, finding, notice.message)
