"""Score new rows with a saved model. A row's result depends only on that row and the model."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from roclib.study._notices import Kind, Notice
from roclib.study.columns._cohort import NO_DATA, no_data_notice
from roclib.study.columns._column import Column, Mask
from roclib.study.columns._rules import DecimalMark
from roclib.study.model._model_file import SavedModel
from roclib.study.model._new_rows import read_new_columns
from roclib.study.model._scorer import as_cells
from roclib.study.read._cells import name_key
from roclib.study.read._table import Table

# The study's warnings that cast doubt on the model's risks or flags. Scoring repeats them.
_REPEATED = {
    Kind.LEAK,
    Kind.REPEATED_IDENTIFIER,
    Kind.NEAR_PERFECT,
    Kind.MISSING_CODE,
    Kind.DUPLICATE_ROWS,
    Kind.ROUGH_INTERVALS,
    Kind.MANY_WEIGHTS,
    Kind.FLAT_RISK,
    Kind.EXTREME_THRESHOLD,
}


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """`X` is like `Cohort.X`, and `results` has the added columns. Both are indexed by row number.

    `notices` may hold questions, which the caller must settle.
    """

    table: Table
    X: pd.DataFrame
    results: pd.DataFrame
    mark: DecimalMark
    notices: tuple[Notice, ...]


def score_rows(saved: SavedModel, table: Table, keep: Collection[str]) -> ScoredRows:
    columns, mark = read_new_columns(table, saved, keep)
    index = next(iter(table.columns.values())).index
    X = pd.DataFrame({name: column.values for name, column in columns.items()}, index)
    marks, reasons = np.full((2, len(X)), "", dtype=object)
    for name, column in columns.items():
        marks[column.out_of_range] += f"; {name}"
        for fault, rows in column.faults.items():
            reasons[rows] += f"; {name} {fault}"
    no_data = X.isna().all(axis=1) & (reasons == "")
    if no_data.any():
        no_data &= ~_has_other_data(saved, table)
    reasons[no_data] = NO_DATA

    unscored = reasons != ""
    scores = saved.scorer.scores(as_cells(X, saved.rules), np.arange(len(X)))
    score = pd.Series(scores, index).mask(unscored)
    flag = score >= saved.threshold
    results = {
        "score": score,
        "risk": saved.calibrator.risks(score),
        "flag": flag.astype("boolean").mask(unscored) if unscored.any() else flag,
        "out_of_range": pd.Series(marks, index).str.removeprefix("; "),
        "imputed": X.isna().sum(axis=1),
        "not_scored": pd.Series(reasons, index).str.removeprefix("; "),
    }
    notices = (
        *_repeated(saved.notices),
        *(notice for column in columns.values() for notice in column.notices),
        *no_data_notice(no_data, "Such a row gets no risk."),
        *(notice for notice in table.notices if notice.kind != Kind.UNNAMED),
    )
    return ScoredRows(table, X, pd.DataFrame(results), mark, notices)


def _has_other_data(saved: SavedModel, table: Table) -> Mask:
    """The rows that a scorecard's study would have used, although they lack its own columns.

    Such a row has another of the study's predictors. If the table has none of those columns, any
    other cell shows that the row is a patient, provided that the card asks what is missing.
    """
    wanted = set(map(name_key, saved.unused_predictors))
    others = [name for name in table.columns if name_key(name) in wanted]
    if not others and any(f.kind == "missing" and f.cut is not None for f in saved.scorer.features):
        own = {name_key(rule.name) for rule in saved.rules}
        others = [name for name in table.columns if name_key(name) not in own]
    has_data = np.zeros(len(table.cells), bool)
    for column in (Column(name, table.columns[name]) for name in others):
        has_data |= column.filled[column.positions]
    return has_data


def _repeated(notices: Sequence[Notice]) -> Iterator[Notice]:
    for notice in notices:
        if notice.kind in _REPEATED:
            finding = f"The study that fitted this model warned: {notice.message}"
            yield Notice(notice.column, notice.kind, finding)
