"""From columns to standardised features: imputation, encoding and scaling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from roclib.study._rules import ColumnRule

# Being missing becomes a feature of its own when it is at least this common.
_FEWEST_MISSING, _LEAST_MISSING_SHARE = 10, 0.05
# The deviation of a level that 1 row in 20 has. A smaller divisor would magnify rare levels.
_LEAST_INDICATOR_SCALE = 0.218
_FURTHEST = 1e12  # deviations from the mean, so that no new value can overflow a score
_LEAST_SCALE = 1e-290  # so that a weight in the column's own units stays finite


@dataclass(frozen=True)
class Feature:
    """(value − centre) / scale, where the value depends on `kind`.

    It is the number, or `fill` if that is missing; or 1 for the `level`-th category and 0 for
    any other; or 1 if the cell is missing and 0 if not.
    """

    column: int
    kind: Literal["number", "level", "missing"]
    centre: float = 0.0
    scale: float = 1.0
    fill: float = 0.0
    level: int = 0

    def values(self, column: NDArray) -> NDArray:
        if self.kind == "number":
            return np.where(np.isnan(column), self.fill, column)
        return np.isnan(column) if self.kind == "missing" else column == self.level

    def name(self, rules: Sequence[ColumnRule]) -> str:
        rule = rules[self.column]
        if self.kind == "level":
            return f"{rule.name} = {rule.levels[self.level]}"
        return f"{rule.name} (missing)" if self.kind == "missing" else rule.name


def as_cells(X: pd.DataFrame, rules: Sequence[ColumnRule]) -> NDArray[np.float64]:
    """X as one array, with a category's place among its rule's levels, and NaN for missing."""
    cells = np.empty((len(X), len(rules)), order="F")
    for index, rule in enumerate(rules):
        column = X.iloc[:, index]
        if rule.kind == "categorical":
            codes = column.cat.set_categories(list(rule.levels)).cat.codes
            column = codes.where(codes >= 0)
        cells[:, index] = column.to_numpy(np.float64)
    return cells


def learn_features(
    cells: NDArray, rows: NDArray[np.intp], rules: Sequence[ColumnRule]
) -> tuple[Feature, ...]:
    """The features that vary among `rows`, centred and scaled on those rows alone."""
    features = []
    for index, rule in enumerate(rules):
        column = cells[rows, index]
        for raw in _candidates(index, column, rule):
            values = raw.values(column).astype(np.float64)
            if values.min() == values.max():
                continue
            size = abs(values).max()  # Divided out, or the squares could overflow.
            centre, scale = (
                float(size * np.mean(values / size)),
                float(size * np.std(values / size)),
            )
            if raw.kind != "number":
                scale = max(scale, _LEAST_INDICATOR_SCALE)
            if scale > _LEAST_SCALE:
                features.append(Feature(index, raw.kind, centre, scale, raw.fill, raw.level))
    return tuple(features)


def _candidates(index: int, column: NDArray, rule: ColumnRule) -> Iterator[Feature]:
    known = column[~np.isnan(column)]
    if len(known) == 0:
        return
    if rule.kind == "numeric":
        yield Feature(index, "number", fill=2 * float(np.median(known / 2)))
    else:
        counts = np.bincount(known.astype(np.intp))
        counts[counts.argmax()] = 0  # The commonest level is the reference.
        yield from (Feature(index, "level", level=int(level)) for level in np.flatnonzero(counts))
    if len(column) - len(known) >= max(_FEWEST_MISSING, _LEAST_MISSING_SHARE * len(column)):
        yield Feature(index, "missing")


def standardised(
    cells: NDArray,
    rows: NDArray[np.intp],
    features: Sequence[Feature],
    dtype: DTypeLike = np.float64,
) -> NDArray:
    """A row for each of `rows`, and a column for each feature."""
    matrix = np.empty((len(rows), len(features)), dtype)
    with np.errstate(over="ignore"):
        for index, feature in enumerate(features):
            values = (feature.values(cells[rows, feature.column]) - feature.centre) / feature.scale
            matrix[:, index] = np.clip(values, -_FURTHEST, _FURTHEST)
    return matrix
