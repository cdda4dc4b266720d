"""The items that a scorecard can choose from: cuts of numbers, categories and missing values."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.scorecard import bit_sets

# The steps 5e22, 1e22, 5e21, ..., 1e-22 as fractions of two exact floats. A multiple of one is
# then the same float that Python reads from its printed digits.
_STEPS = [(unit, power) for power in range(22, -23, -1) for unit in (5, 1)]
_NUMERATORS = np.array([float(unit * 10 ** max(power, 0)) for unit, power in _STEPS])
_DENOMINATORS = np.array([float(10 ** max(-power, 0)) for _, power in _STEPS])
_MOST_LEVELS = 100
_VALUES_AT_ONCE = 2**20


class Items(NamedTuple):
    """Questions about a matrix of numbers, which has codes for categories and NaN for missing.

    An item asks whether its column is above its value or, where `is_level`, equal to it. An item
    whose value is NaN asks whether the column is missing.
    """

    columns: NDArray[np.intp]
    values: NDArray[np.float64]
    is_level: NDArray[np.bool_]

    def take(self, chosen: NDArray | slice) -> "Items":
        return Items(self.columns[chosen], self.values[chosen], self.is_level[chosen])

    def answers(self, features: NDArray) -> NDArray[np.bool_]:
        """A row for each item, given a row for each feature. The columns are the examples."""
        cells, level, missing = features[self.columns], self.is_level, np.isnan(self.values)
        answers = cells > self.values[:, None]
        answers[level] = cells[level] == self.values[level, None]
        answers[missing] = np.isnan(cells[missing])
        return answers

    def possible_totals(self, points: NDArray[np.int64]) -> NDArray[np.int64]:
        """The totals of a card of these items, whose answers about one column are not free."""
        totals = np.zeros(1, np.int64)
        for column in set(self.columns):
            own = self.columns == column
            # Each item's own value, and one beyond them all, give every pattern of answers.
            cases = np.append(self.values[own], np.inf)
            answers = self.take(own).answers(np.broadcast_to(cases, (column + 1, len(cases))))
            totals = np.unique(np.add.outer(totals, [0, *(points[own] @ answers)]))
        return totals

    def bits(self, features: NDArray) -> NDArray[np.uint64]:
        """The bit set of every item, and then one that holds for every example."""
        step = 1 + _VALUES_AT_ONCE // features.shape[1]
        parts = [self.take(slice(at, at + step)) for at in range(0, len(self.columns), step)]
        sets = [bit_sets(part.answers(features)) for part in parts]
        return np.ascontiguousarray(np.hstack([*sets, bit_sets(np.ones_like(features[:1], bool))]))


def candidate_items(classes: list[NDArray], nominal: Collection[int], n_cuts: int) -> Items:
    """Items for which the examples give both answers, in the order of their features.

    `classes` holds the negatives and the positives, each with a row for each feature. The features
    in `nominal` are categories that have no order.
    """
    # Both classes weigh the same in the quantiles, as they do in the AUC.
    n_negatives, n_positives = (part.shape[1] for part in classes)
    row_weights = np.repeat([n_positives, n_negatives], [n_negatives, n_positives])
    columns, lows, highs = [], [], []
    for feature, column in enumerate(np.hstack([np.sort(part) for part in classes])):
        order = column.argsort(stable=True)  # This only merges the two classes. NaN goes last.
        ordered = column[order]
        known = ordered[: ordered.searchsorted(np.nan)]
        if not len(known):
            continue
        starts = np.flatnonzero(np.concatenate([[True], known[1:] > known[:-1]]))
        values = known[starts]
        if feature in nominal:
            low = high = _common_levels(values, np.diff(starts, append=len(known)), n_cuts)
        else:
            if len(values) > n_cuts + 1:
                weights = np.add.reduceat(row_weights[order[: len(known)]], starts)
                values = values[_quantile_places(weights, n_cuts + 1)]
            low, high = values[:-1], values[1:]  # A cut may lie anywhere between two neighbours.
        if len(known) < len(column):
            low, high = np.append(low, np.nan), np.append(high, np.nan)
        columns += [feature] * len(low)
        lows.append(low)
        highs.append(high)
    low, high = (np.concatenate([[], *parts]) for parts in (lows, highs))
    return Items(np.array(columns, np.intp), _roundest(low, high), low == high)


def _common_levels(levels: NDArray, counts: NDArray, n_cuts: int) -> NDArray:
    """The levels that are worth an item. Among many, a level of one row is somebody's name."""
    if len(levels) == 1:
        return levels[:0]
    commonest = np.sort(np.argsort(-counts, stable=True)[:_MOST_LEVELS])
    return levels[commonest[(counts[commonest] > 1) | (len(levels) <= n_cuts + 1)]]


def _quantile_places(weights: NDArray[np.int64], n_parts: int) -> NDArray[np.intp]:
    """The position of the middle value in each of `n_parts` parts of equal weight.

    A very common value, such as 0, would fill several parts. It gets only one, and the other
    values share the rest. So there are always `n_parts` different positions.
    """
    rest, n_left = weights.sum(), n_parts
    if weights.max() * n_parts > rest:
        for weight in np.sort(weights)[::-1]:
            if weight * n_left <= rest:
                break
            rest, n_left = rest - weight, n_left - 1
        weights = np.minimum(weights * n_left, rest)
    reached = weights.cumsum()
    return reached.searchsorted(reached[-1] // n_parts * (np.arange(n_parts) + 0.5))


def _roundest(low: NDArray, high: NDArray) -> NDArray[np.float64]:
    """For each range, a multiple of the largest possible step with ``low <= multiple < high``.

    Where there is none, it is `low`.
    """
    low, high = low[:, None], high[:, None]
    with np.errstate(over="ignore"):
        middle = 0.501 * low + 0.499 * high
        multiples = np.rint(middle * _DENOMINATORS / _NUMERATORS) * _NUMERATORS / _DENOMINATORS
    within = (low <= multiples) & (multiples < high)
    best = multiples[np.arange(len(low)), within.argmax(axis=1)]
    return np.where(within.any(axis=1), best, low[:, 0]) + 0.0  # Adding 0 turns -0.0 into 0.0.
