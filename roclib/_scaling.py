"""Standardise the features for a fit, and restate its weights for the features as given."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.affine import affine
from roclib._kernels.standardise import standardise

_VALUES_AT_ONCE = 2**16
# If the tails multiply the standard deviation by more than this, they would flatten the rest.
_MOST_INFLATION, _TAIL = 10, 0.025
# Beyond this factor, no scale suits both the tails and the rest.
_REFUSED_INFLATION = 1e6
# By Chebyshev's inequality, such tails put more than this fraction of the values near the mean.
_LEAST_CROWDING = 0.8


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
    result, moments = np.empty(X.shape, np.float32), np.empty((3, X.shape[1]))
    step = 1 + _VALUES_AT_ONCE // len(X)
    # Small copies give the kernel one type of array to compile for, whatever X is.
    for first in range(0, X.shape[1], step):
        columns = slice(first, first + step)
        features = np.array(X[:, columns].T, np.float64, order="C")
        standardise(features, *moments[:, columns])
        result[:, columns] = features.T

    mean, deviation, crowding = moments
    for column in np.flatnonzero(crowding > _LEAST_CROWDING):
        values = X[:, column].astype(np.float64)
        centre, spread = _without_tails(values)
        if 0 < spread < deviation[column] / _REFUSED_INFLATION:
            raise ValueError(
                f"Column {column} of X holds the value {values[abs(values).argmax()]:.3g}, which "
                "would drown the rest. If it is a code for missing, replace it. Otherwise "
                "transform the column, for example with a logarithm."
            )
        if 0 < spread < deviation[column] / _MOST_INFLATION:
            mean[column], deviation[column] = centre, spread
            result[:, column] = (values - centre) / spread
    varies = deviation > 0
    return result, Scaling(mean, np.where(varies, deviation, 1.0), varies)


def _without_tails(values: NDArray[np.float64]) -> tuple[float, float]:
    """The mean and standard deviation of the middle values. The latter is 0 for a constant."""
    tail, moments = math.ceil(_TAIL * len(values)), np.empty((3, 1))
    standardise(np.sort(values)[np.newaxis, tail:-tail], *moments)
    return moments.item(0), moments.item(1)
