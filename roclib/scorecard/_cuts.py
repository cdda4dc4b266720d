"""The candidate items of a scorecard: "feature > cut", for a few round cuts of each feature."""

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.scorecard import bit_sets

# The steps 5e22, 1e22, 5e21, ..., 1e-22 as fractions of two exact floats. A multiple of one is
# then the same float that Python reads from its printed digits.
_STEPS = [(unit, power) for power in range(22, -23, -1) for unit in (5, 1)]
_NUMERATORS = np.array([float(unit * 10 ** max(power, 0)) for unit, power in _STEPS])
_DENOMINATORS = np.array([float(10 ** max(-power, 0)) for _, power in _STEPS])
_SAMPLES_PER_GROUP = 16


def exceeds(values: NDArray, cuts: NDArray) -> NDArray[np.bool_]:
    """``values > cuts`` as a reader of the card would answer it.

    A value that was stored as a 32-bit float, such as 0.1, may be slightly above the same number
    in 64 bits. It still counts as equal to the cut.
    """
    fits_32_bits = (np.abs(cuts) > 1e-37) & (np.abs(cuts) < 2**23)
    return (values > cuts) & (values != np.where(fits_32_bits, cuts, np.nan).astype(np.float32))


def round_cuts(X: NDArray, positive: NDArray[np.bool_], n_cuts: int) -> list[NDArray]:
    """Up to `n_cuts` increasing cuts for each feature. Each cut has rows on both of its sides."""
    # Both classes weigh the same in the quantiles, as they do in the AUC.
    size = _SAMPLES_PER_GROUP * (n_cuts + 1)
    classes = [np.sort(np.ascontiguousarray(X[rows].T)) for rows in (positive, ~positive)]
    samples = [part[:, (2 * np.arange(size) + 1) * part.shape[1] // (2 * size)] for part in classes]
    edges = np.sort(np.hstack(samples))[:, _SAMPLES_PER_GROUP :: 2 * _SAMPLES_PER_GROUP]

    ranges = []
    for *halves, quantiles in zip(*classes, edges, strict=True):
        column = np.sort(np.concatenate(halves), stable=True)  # This only merges the two.
        values = np.append(column[:1], column[1:][column[1:] > column[:-1]])
        if len(values) <= n_cuts + 1:
            ranges.append((values[:-1], values[1:]))
        else:  # A cut may lie anywhere between two neighbouring edges.
            ranks = np.minimum(values.searchsorted(quantiles), len(values) - 2)
            ranges.append((values[ranks[:-1]], values[np.maximum(ranks[1:], ranks[:-1] + 1)]))
    cuts = _roundest(*np.hstack(ranges).astype(np.float64))
    ends = np.cumsum([len(low) for low, _ in ranges])
    return [
        np.unique(cuts[end - len(low) : end]) for end, (low, _) in zip(ends, ranges, strict=True)
    ]


def item_bits(X: NDArray, cuts: list[NDArray]) -> NDArray[np.uint64]:
    """The bit set of every candidate item, and then one that holds for every row."""
    columns = zip(np.ascontiguousarray(X.T), cuts, strict=True)
    sets = [bit_sets(exceeds(column, its_cuts[:, None])) for column, its_cuts in columns]
    return np.ascontiguousarray(np.hstack([*sets, bit_sets(np.ones((1, len(X)), bool))]))


def _roundest(low: NDArray, high: NDArray) -> NDArray[np.float64]:
    """For each range, a multiple of the largest possible step with ``low <= multiple < high``."""
    low, high = low[:, None], high[:, None]
    with np.errstate(over="ignore"):
        middle = 0.501 * low + 0.499 * high
        multiples = np.rint(middle * _DENOMINATORS / _NUMERATORS) * _NUMERATORS / _DENOMINATORS
    within = ~exceeds(low, multiples) & exceeds(high, multiples)
    best = multiples[np.arange(len(low)), within.argmax(axis=1)]
    return np.where(within.any(axis=1), best, low[:, 0]) + 0.0  # Adding 0 turns -0.0 into 0.0.
