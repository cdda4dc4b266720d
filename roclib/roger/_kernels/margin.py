"""What the pairs lose when each must be in order by a margin.

With scores measured in margins, a pair loses (low − high + 1) / 2, held between 0 and 1. That is
half the difference of two hinges, at high − 1 and at high + 1. Summed over the low class, a hinge
needs only the count and the sum of the scores above it, which the buckets supply.
"""

import math
from typing import NamedTuple

from numba import float32, float64, int64, uint64
from numpy.typing import NDArray

from roclib._kernels.jit import helper
from roclib._kernels.lanes import WIDTH, full, load, maximum, minimum, store, total
from roclib.roger._kernels.buckets import BATCH, CROWD, Buckets, bisect, deal, find_places

# Visiting all pairs is faster while the low class has at most this many rows.
_MOST_ROWS_FOR_PAIRS = 192
# Farther from 0, float32 could not tell a score from that score plus one margin.
_FARTHEST = 2.0**23


class Margin(NamedTuple):
    width: float  # in the table's units, for weights of length 1
    varies: NDArray  # (padded attributes,): 1 where the weight counts towards that length, else 0
    sums_above: NDArray  # room for the sum of the dealt scores from each place on


@helper
def lost_within_margin(
    low: NDArray, high: NDArray, weights: NDArray, margin: Margin, buckets: Buckets
) -> float:
    """The summed loss of all pairs. Rescales the scores in place."""
    squares = full(0.0)
    for at in range(0, len(weights), WIDTH):
        counted = load(weights, at) * load(margin.varies, at)
        squares += counted * counted
    length = math.sqrt(float64(total(squares)))
    factor = float32(1 / (length * margin.width) if length > 0 else 0)
    _rescale(low, factor)
    _rescale(high, factor)
    if len(low) <= _MOST_ROWS_FOR_PAIRS:
        return _sum_by_pairs(low, high) / 2
    return _sum_by_buckets(low, high, buckets, margin.sums_above) / 2


@helper
def _rescale(scores: NDArray, factor: float) -> None:
    for at in range(0, len(scores), WIDTH):
        scaled = load(scores, at) * factor
        # In this order the padding stays NaN.
        store(scores, at, minimum(_FARTHEST, maximum(-_FARTHEST, scaled)))


@helper
def _sum_by_pairs(low: NDArray, high: NDArray) -> float:
    """Two low scores at a time, so that neither sum waits for the other. NaN loses nothing."""
    lost = 0.0
    for at in range(0, len(high), WIDTH):
        floor = load(high, at) - 1
        even = odd = full(0.0)
        for pair in range(len(low) // 2):
            even += minimum(maximum(low[2 * pair] - floor, 0.0), 2.0)
            odd += minimum(maximum(low[2 * pair + 1] - floor, 0.0), 2.0)
        if len(low) % 2:
            even += minimum(maximum(low[-1] - floor, 0.0), 2.0)
        lost += total(even + odd)
    return lost


@helper
def _sum_by_buckets(low: NDArray, high: NDArray, buckets: Buckets, sums_above: NDArray) -> float:
    dealt, starts, places = buckets
    squash = deal(low, buckets)
    running = 0.0
    for place in range(len(low) - 1, -1, -1):
        running += dealt[place]
        sums_above[place] = running

    lost, n_low = 0.0, uint64(len(low))
    for batch_start in range(0, len(high), BATCH):
        batch = high[batch_start : batch_start + BATCH]
        for side in range(2):
            shift = float32(2 * side - 1)
            find_places(batch, shift, squash, places)
            near, far = full(0.0), 0.0
            for row in range(len(batch)):
                hinge, bucket = batch[row] + shift, uint64(places[row])
                at, end = uint64(starts[bucket]), uint64(starts[bucket + uint64(1)])
                if end - at > CROWD:
                    at += uint64(bisect(dealt[at:end], hinge)[0])
                    end = at
                # Scores in the hinge's bucket may lie on either side; all later ones are above.
                while True:
                    near += maximum(load(dealt, at) - hinge, 0.0)
                    at += uint64(WIDTH)
                    if at >= end:
                        break
                at = min(at, n_low)
                far += sums_above[at] - float64(hinge) * int64(n_low - at)
            lost -= shift * (far + total(near))
    return lost
