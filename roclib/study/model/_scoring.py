"""Score new rows with a saved model, and say which risks cannot be trusted."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from roclib.study._messages import Notice, WarningKind, counted
from roclib.study.columns._column import Mask
from roclib.study.model._model_file import SavedModel
from roclib.study.model._new_rows import NewRows
from roclib.study.model._ranges import find_out_of_range
from roclib.study.model._scorer import as_cells

_FEWEST_FOR_A_SUM = 8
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


def score_rows(saved: SavedModel, rows: NewRows) -> tuple[dict[str, pd.Series], list[Notice]]:
    """The columns that scoring adds, each indexed like `rows.X`, and every warning."""
    summaries = saved.training.columns if saved.training else {}
    X = rows.X
    outside = list(find_out_of_range(X, saved.scorer.features, summaries))
    if outside and (is_total := _total_rows(X, outside)).any():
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
            f"The table has {counted(no_data.sum(), 'row')} with no value for any predictor, "
            f"starting at row {no_data.idxmax()}."
        )
        advice = (
            "Such a row gets no score, risk or flag. This includes a row of units or of totals."
        )
        notices.append(Notice(None, WarningKind.NO_DATA, finding, advice))
    return results, [*notices, *rows.notices]


def _total_rows(X: pd.DataFrame, outside: Sequence[tuple[Mask, Notice]]) -> Mask:
    """Rows that are out of range, and in which each number is the sum of the other rows."""
    numbers = X.select_dtypes("number")
    is_sum = np.isclose(numbers, numbers.sum() - numbers, rtol=1e-3, atol=0)
    # Among a few values, one may be the sum of the others by chance.
    has_enough = (numbers.count() > 2).any() and numbers.count().sum() > _FEWEST_FOR_A_SUM
    is_total = (is_sum | numbers.isna().to_numpy()).all(axis=1) & has_enough
    return is_total & np.any([marked for marked, _ in outside], axis=0)


def _repeated(notices: Sequence[Notice]) -> Iterator[Notice]:
    for notice in notices:
        if notice.kind in _REPEATED or notice.suggests_group:
            finding = f"The study that fitted this model gave this '{notice.kind}' warning:"
            yield Notice(notice.column, notice.kind, finding, notice.message)
