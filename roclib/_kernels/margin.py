"""What the pairs lose when each must be in order by a margin.

With scores measured in margins, a pair loses (low − high + 1) / 2, held between 0 and 1. So against
one high score, the low scores below high − 1 lose nothing, those above high + 1 need only be
counted, and those between only summed. Once they are in buckets, running sums give both,
and just the two buckets at the ends are looked into.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float32, float64, int64, uint64
from numpy.typing import NDArray

from roclib._kernels.jit import helper
from roclib._kernels.lanes import (
    WIDTH,
    Lanes,
    aligned,
    full,
    load,
    maximum,
    minimum,
    padded,
    store,
    total,
)
from roclib._kernels.pair_counts import (
    BATCH_SIZE,
    LARGE_BUCKET,
    Buckets,
    bisect,
    fill_buckets,
    find_buckets,
)

# With AVX2, visiting all pairs is faster while the low class has at most about this many rows.
_MOST_ROWS_FOR_PAIRS = 80
# Farther from 0, float32 could not tell a score from that score plus one margin.
_FARTHEST = 2.0**23


class Margin(NamedTuple):
    width: float  # in the table's units, for weights of length 1
    varies: NDArray  # (padded attributes,): 1 where the weight counts towards that length, else 0
    sums_above: NDArray  # workspace: the sum of the bucketed scores from each place on


def new_margin(width: float, varies: NDArray, n_low: int) -> Margin:
    """A margin and its workspace. `varies` is true for each attribute that is not constant."""
    mask = aligned(padded(len(varies)))
    mask[: len(varies)] = varies
    return Margin(width, mask, np.zeros(n_low + 1))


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
    """Two low scores at a time, so that neither sum waits for the other."""
    lost = 0.0
    for at in range(0, len(high), WIDTH):
        floor = minimum(load(high, at) - 1, _FARTHEST)  # So the padding loses nothing.
        even = odd = full(0.0)
        for pair in range(len(low) // 2):
            even += _twice_the_loss(low[2 * pair], floor)
            odd += _twice_the_loss(low[2 * pair + 1], floor)
        if len(low) % 2:
            even += _twice_the_loss(low[-1], floor)
        lost += total(even + odd)
    return lost


@helper
def _sum_by_buckets(low: NDArray, high: NDArray, buckets: Buckets, sums_above: NDArray) -> float:
    bucketed, starts, places = buckets
    bucket_map = fill_buckets(low, buckets)
    running = 0.0
    for place in range(len(low) - 1, -1, -1):
        running += bucketed[place]
        sums_above[place] = running

    lost, n_low, n_above = 0.0, uint64(len(low)), uint64(0)
    one, width, bucketed, ceilings = (
        uint64(1),
        uint64(WIDTH),
        bucketed[: len(low)],
        places[BATCH_SIZE:],
    )
    for batch_start in range(0, len(high), BATCH_SIZE):
        batch = high[batch_start : batch_start + BATCH_SIZE]
        find_buckets(batch, float32(-1), bucket_map, places)
        find_buckets(batch, float32(1), bucket_map, ceilings)
        near = full(0.0)
        for row in range(uint64(len(batch))):
            floor, lower, upper = (
                batch[row] - float32(1),
                uint64(places[row]),
                uint64(ceilings[row]),
            )
            first, start = uint64(starts[lower]), uint64(starts[upper])
            if max(starts[lower + one] - first, starts[upper + one] - start) <= width:
                # The usual case, in which one vector covers each bucket, has no loop.
                inside = min(first + width, n_low)
                start = max(start, inside)
                above = min(start + width, n_low)
                near += _twice_the_loss(load(bucketed, first), floor)
                near += _twice_the_loss(load(bucketed, start), floor)
            else:
                first, end = _undecided(bucketed, starts, lower, floor)
                near, inside = _add_losses(near, bucketed, first, end, floor)
                start, end = _undecided(bucketed, starts, upper, batch[row] + float32(1))
                start = max(start, inside)
                near, above = _add_losses(near, bucketed, start, end, floor)
            lost += sums_above[inside] - sums_above[start] - float64(floor) * int64(start - inside)
            n_above += n_low - above
        lost += total(near)
    return lost + 2 * int64(n_above)


@helper
def _undecided(bucketed: NDArray, starts: NDArray, bucket: int, mark: float) -> tuple[int, int]:
    """Where the scores are that may lie on either side of a mark, which is in this bucket."""
    start, end = uint64(starts[bucket]), uint64(starts[uint64(bucket) + uint64(1)])
    if end - start > LARGE_BUCKET:
        start = end = start + uint64(bisect(bucketed[start:end], mark)[0])
    return start, end


@helper
def _add_losses(
    sums: Lanes, bucketed: NDArray, at: int, end: int, floor: float
) -> tuple[Lanes, int]:
    """Add whole vectors, at least one, until `end` is passed. Returns the first place left out."""
    while True:
        sums += _twice_the_loss(load(bucketed, at), floor)
        at += uint64(WIDTH)
        if at >= end:
            return sums, min(at, uint64(len(bucketed)))


@helper
def _twice_the_loss(low: Lanes, floor: Lanes) -> Lanes:
    """`floor` is the high score less one margin. A low score of NaN loses nothing."""
    # LLVM would spend two instructions on a maximum with 0.
    return minimum(maximum(low, floor) - floor, 2.0)
