"""Standardise the features for a fit, and restate its weights for the features as given."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.affine import affine

_VALUES_AT_ONCE = 2**15
# A range below this fraction of a feature's size is rounding error, as between 0.3 and 0.1 + 0.2.
_ROUNDING = 1e-13
_NARROWEST_RANGE = 1e-290  # so that a weight in the feature's own units stays finite
# If the tails multiply the standard deviation by more than this, they would flatten the rest.
_MOST_INFLATION, _TAIL = 10, 0.025
# Beyond this factor, no scale suits both the tails and the rest.
_REFUSED_INFLATION = 1e6


class Scaling(NamedTuple):
    """Each feature's centre and scale. That of a constant feature is given as 1."""

    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    varies: NDArray[np.bool_]

    def in_own_units(self, nodes: NDArray) -> NDArray[np.float64]:
        """Rows of weights with their bias last, which give the same sums on unscaled features."""
        weights = nodes[:, :-1] * self.varies / self.deviation
        return np.column_stack([weights, affine(-self.mean[None], weights, nodes[:, -1])[0]])


def standardised(X: NDArray) -> tuple[NDArray[np.float32], Scaling]:
    """A copy of X with means of 0 and variances of 1, in the type in which the learners train.

    If a few extreme values dominate a feature's variance, they do not count in its mean or scale.
    """
    low, high = X.min(axis=0).astype(np.float64), X.max(axis=0).astype(np.float64)
    size = np.maximum(np.maximum(-low, high), _NARROWEST_RANGE)
    varies = high / 2 - low / 2 > np.maximum(_ROUNDING * size, _NARROWEST_RANGE)

    # Each feature is divided by its size first, so that no square can overflow. It is measured
    # from its first value, so that a large mean does not cancel the digits of the variance.
    origin, sums, squares = X[0] / size, np.zeros(len(size)), np.zeros(len(size))
    for _, block in _blocks(X, size, origin):
        sums += block.sum(axis=0)
        squares += (block * block).sum(axis=0)
    offset = sums / len(X)
    mean = origin + offset
    variance = squares / len(X) - offset * offset
    deviation = np.where(varies, np.sqrt(variance), np.inf)

    # Only a feature with a value beyond 4 deviations can be dominated, and not one of two values.
    is_suspect = np.maximum(mean - low / size, high / size - mean) > 4 * deviation
    if is_suspect.any():
        is_suspect &= ((low < X) & (high > X)).any(axis=0)
    for column in np.flatnonzero(is_suspect):
        centre, spread = _without_tails(X[:, column] / size[column : column + 1])
        if 0 < spread < deviation[column] / _REFUSED_INFLATION:
            extreme = max(low[column], high[column], key=abs)
            raise ValueError(
                f"Column {column} of X holds the value {extreme:.3g}, which would drown the rest. "
                "If it is a code for missing, replace it. Otherwise transform the column, for "
                "example with a logarithm."
            )
        if 0 < spread < deviation[column] / _MOST_INFLATION:
            mean[column], deviation[column] = centre, spread

    result = np.empty(X.shape, np.float32)
    for rows, block in _blocks(X, size, mean):
        result[rows] = block / deviation
    return result, Scaling(mean * size, np.where(varies, deviation * size, 1.0), varies)


def _blocks(X: NDArray, size: NDArray, centre: NDArray) -> Iterator[tuple[slice, NDArray]]:
    """``X / size - centre`` in small parts. Their sums do not depend on the type or layout of X."""
    step = 1 + _VALUES_AT_ONCE // X.shape[1]
    for first in range(0, len(X), step):
        rows = slice(first, first + step)
        yield rows, np.divide(X[rows], size, order="C") - centre


def _without_tails(values: NDArray) -> tuple[float, float]:
    """The mean and standard deviation of the middle values. The latter is 0 if all are equal."""
    tail = math.ceil(_TAIL * len(values))
    middle = np.sort(values)[tail:-tail]
    centre = middle.sum() / len(middle)
    if middle[-1] - middle[0] <= _ROUNDING * abs(centre):
        return centre, 0.0
    return centre, math.sqrt(((middle - centre) ** 2).sum() / len(middle))
