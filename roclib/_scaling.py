"""Standardise the features for a fit, and restate its weights for the features as given."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.affine import affine

_VALUES_AT_ONCE = 2**15
# A range below this fraction of a feature's size is rounding error, as between 0.3 and 0.1 + 0.2.
_ROUNDING = 1e-13
_NARROWEST_RANGE = 1e-290  # so that a weight in the feature's own units stays finite
# In float32, values that differ by less than this many standard deviations can become equal.
_RESOLUTION = 1e-8


class Scaling(NamedTuple):
    """Each feature's mean and standard deviation. That of a constant feature is given as 1."""

    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    varies: NDArray[np.bool_]

    def in_own_units(self, nodes: NDArray) -> NDArray[np.float64]:
        """Rows of weights with their bias last, which give the same sums on unscaled features."""
        weights = nodes[:, :-1] * self.varies / self.deviation
        return np.column_stack([weights, affine(-self.mean[None], weights, nodes[:, -1])[0]])


def standardised(X: NDArray) -> tuple[NDArray[np.float32], Scaling]:
    """A copy of X with means of 0 and variances of 1, in the type in which the learners train."""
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
    deviation = np.where(varies, np.sqrt(squares / len(X) - offset * offset), np.inf)
    result = np.empty(X.shape, np.float32)
    for rows, block in _blocks(X, size, mean):
        result[rows] = block / deviation

    scaling = Scaling(mean * size, np.where(varies, deviation * size, 1.0), varies)
    _refuse_extreme_values(X, scaling)
    return result, scaling


def _blocks(X: NDArray, size: NDArray, centre: NDArray) -> Iterator[tuple[slice, NDArray]]:
    """``X / size - centre`` in small parts. Their sums do not depend on the type or layout of X."""
    step = 1 + _VALUES_AT_ONCE // X.shape[1]
    for first in range(0, len(X), step):
        rows = slice(first, first + step)
        yield rows, np.divide(X[rows], size, order="C") - centre


def _refuse_extreme_values(X: NDArray, scaling: Scaling) -> None:
    """Raise a ValueError if a few values make the middle half of a feature look constant."""
    sample = np.sort(X[:: 1 + len(X) // 16], axis=0)
    lower, upper = sample[[len(sample) // 4, 3 * len(sample) // 4]] / scaling.deviation
    if (lost := scaling.varies & (lower < upper) & (upper - lower < _RESOLUTION)).any():
        column = X[:, lost.argmax()]
        raise ValueError(
            f"Column {lost.argmax()} of X holds the value {column[abs(column).argmax()]:.3g}, "
            "which would drown the rest. If it is a code for missing, replace it. Otherwise "
            "transform the column, for example with a logarithm."
        )
