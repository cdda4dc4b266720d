"""The two passes around NumPy's sort that make an AUC. Neither branches on a score."""

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from roclib._kernels.jit import kernel


@kernel
def split_classes(scores: NDArray, positive: NDArray, out: NDArray) -> int:
    """Fill `out` with negatives from the left and positives from the right; count the former."""
    left, right = uint64(0), uint64(len(scores) - 1)
    for row in range(len(scores)):
        # Both ends get the score, and only its own class moves on and keeps it.
        out[left] = out[right] = scores[row]
        left += uint64(not positive[row])
        right -= uint64(positive[row])
    return np.int64(left)  # type: ignore[return-value]


@kernel
def count_sorted_pairs(positives: NDArray, negatives: NDArray) -> tuple[int, int]:
    """How many pairs have positive > negative, and how many positive >= negative.

    Each count is a merge of the two sorted classes. The merges share a loop, since one
    can compare while the other waits for its next scores.
    """
    n_positive, n_negative = uint64(len(positives)), uint64(len(negatives))
    p = n = wins = uint64(0)
    loose_p = loose_n = wins_and_ties = uint64(0)
    for _ in range(len(positives) + len(negatives)):
        if p < n_positive and n < n_negative:
            above = uint64(positives[p] > negatives[n])
            wins += above * (n_positive - p)
            n += above
            p += uint64(1) - above
        if loose_p < n_positive and loose_n < n_negative:
            above = uint64(positives[loose_p] >= negatives[loose_n])
            wins_and_ties += above * (n_positive - loose_p)
            loose_n += above
            loose_p += uint64(1) - above
    return wins, wins_and_ties
