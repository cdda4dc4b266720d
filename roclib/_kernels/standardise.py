"""Means and standard deviations, whose many small steps in NumPy would slow down a small fit."""

import math

from numpy.typing import NDArray

from roclib._kernels.jit import kernel

# A range below this fraction of a feature's size is rounding error, as between 0.3 and 0.1 + 0.2.
_ROUNDING = 1e-13
_NARROWEST_RANGE = 1e-290  # so that a weight in the feature's own units stays finite


@kernel
def standardise(features: NDArray, means: NDArray, deviations: NDArray, crowding: NDArray) -> None:
    """Standardise each row of `features` in place, and store its mean and standard deviation.

    A constant row becomes 0, with a deviation of 0. `crowding` is the fraction of a row's values
    that lie within half a deviation of its mean, or 0 if it has at most two distinct values.
    """
    for at in range(len(features)):
        values = features[at]
        low = high = values[0]
        for value in values:
            low, high = min(low, value), max(high, value)
        size = max(-low, high)
        if high / 2 - low / 2 <= max(_ROUNDING * size, _NARROWEST_RANGE):
            values[:], means[at], deviations[at], crowding[at] = 0, low, 0, 0
            continue

        # The values are divided by their size first, so that no sum or square can overflow.
        shrink, total, squares, n_between, n_near = 1 / size, 0.0, 0.0, 0, 0
        for value in values:
            total += value * shrink
            n_between += (low < value) & (value < high)
        mean = total / len(values)
        for value in values:
            squares += (value * shrink - mean) * (value * shrink - mean)
        deviation = math.sqrt(squares / len(values))
        for row in range(len(values)):
            values[row] = (values[row] * shrink - mean) / deviation
            n_near += abs(values[row]) < 0.5
        means[at], deviations[at] = mean * size, deviation * size
        crowding[at] = n_near / len(values) if n_between else 0
