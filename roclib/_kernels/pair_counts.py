"""Count the pairs that are out of order, without sorting the scores.

The two classes are `low`, which should score lower, and `high`. Their arrays are padded to
whole vectors with NaN, which fails every comparison. With few rows, every pair is compared.

With many, the low class is put into buckets by a map that never falls as the score rises. A score
of the high class is then above everything in earlier buckets and nothing in later ones, and one
vector comparison settles its own bucket. A fuller bucket takes a few more, and only a very large
one is sorted, which keeps the worst case at n log n.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import float32, int64, uint32, uint64
from numpy.typing import NDArray

from roclib._kernels.elementary import absolute, flip_sign
from roclib._kernels.jit import helper
from roclib._kernels.lanes import (
    WIDTH,
    aligned,
    bits_of,
    full,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    prefetch,
    store,
    store_chosen,
    total,
    total_count,
    truncate,
)

# Comparing all pairs is the faster count while the low class has at most this many rows.
_MOST_ROWS_FOR_PAIRS = 48
_SCORES_PER_BUCKET = 4
# In a fuller bucket than this, a binary search is faster than comparing with every score.
LARGE_BUCKET = 16 * WIDTH
BATCH_SIZE = 128  # Scores whose buckets are worked out together, while the next ones are fetched.

BucketMap = tuple[float, float, int]  # a centre, a spread and the number of buckets


class Buckets(NamedTuple):
    bucketed: NDArray  # the low class, bucket after bucket, and then a vector of NaN
    starts: NDArray  # bucket b is bucketed[starts[b] : starts[b + 1]]
    places: NDArray  # the bucket of each score in the low class, or twice for a batch of the high


def new_buckets(n_low: int) -> Buckets:
    """Empty buckets for `n_low` scores, a number that is padded to whole vectors."""
    return Buckets(
        bucketed=aligned(n_low + WIDTH),
        starts=aligned(n_low // _SCORES_PER_BUCKET + WIDTH, np.uint32),
        places=aligned(max(n_low, 2 * BATCH_SIZE), np.uint32),
    )


@helper
def keep_overlap(low: NDArray, high: NDArray) -> tuple[int, int]:
    """Move the scores in the range that the classes share to the front, and count them.

    The better the weights, the fewer are left.
    """
    ceiling, floor = full(-math.inf), full(math.inf)
    for at in range(0, len(low), WIDTH):
        ceiling = maximum(load(low, at), ceiling)
    for at in range(0, len(high), WIDTH):
        floor = minimum(load(high, at), floor)
    top, bottom = highest(ceiling), lowest(floor)
    n_low = n_high = 0
    for at in range(0, len(low), WIDTH):
        scores = load(low, at)
        n_low += store_chosen(low, n_low, scores, scores >= bottom)
    for at in range(0, len(high), WIDTH):
        scores = load(high, at)
        n_high += store_chosen(high, n_high, scores, top >= scores)
    store(high, n_high, full(math.nan))
    return n_low, n_high


@helper
def count_lost(low: NDArray, high: NDArray, tie_cost: float, buckets: Buckets) -> float:
    """The pairs in the wrong order, and `tie_cost` for each tied one, by the faster count."""
    if len(low) <= _MOST_ROWS_FOR_PAIRS:
        wrong, wrong_or_tied = _count_by_pairs(low, high)
    else:
        wrong, wrong_or_tied = _count_by_buckets(low, high, buckets)
    return wrong + tie_cost * (wrong_or_tied - wrong)


@helper
def _count_by_pairs(low: NDArray, high: NDArray) -> tuple[int, int]:
    """How many pairs have low > high, and how many low >= high. No branch depends on a score."""
    wrong = wrong_or_tied = full(0)
    for at in range(0, len(high), WIDTH):
        scores = load(high, at)
        for score in low:
            wrong += score > scores
            wrong_or_tied += score >= scores
    return total_count(wrong), total_count(wrong_or_tied)


@helper
def _count_by_buckets(low: NDArray, high: NDArray, buckets: Buckets) -> tuple[int, int]:
    """How many pairs have low > high, and how many low >= high. `low` has 16 scores or more."""
    bucketed, starts, places = buckets
    bucket_map = fill_buckets(low, buckets)
    earlier = large_below = large_not_above = 0
    below = not_above = full(0)
    for batch_start in range(0, len(high), BATCH_SIZE):
        batch = high[batch_start : batch_start + BATCH_SIZE]
        find_buckets(batch, float32(0), bucket_map, places)
        for row in range(len(batch)):
            bucket = uint64(places[row])
            first, end = starts[bucket], starts[bucket + uint64(1)]
            earlier += first
            if end - first <= WIDTH:
                # The vector runs on into later buckets, whose scores are all higher.
                low_scores = load(bucketed, first)
                below += batch[row] > low_scores
                not_above += batch[row] >= low_scores
            elif end - first <= LARGE_BUCKET:
                for at in range(int64(first), int64(end), WIDTH):
                    low_scores = load(bucketed, at)
                    below += batch[row] > low_scores
                    not_above += batch[row] >= low_scores
            else:
                found = bisect(bucketed[first:end], batch[row])
                large_below += found[0]
                large_not_above += found[1]
    rest = len(low) * len(high) - earlier
    return rest - large_not_above - total_count(not_above), rest - large_below - total_count(below)


@helper
def _centre_and_spread(scores: NDArray) -> tuple[float, float]:
    """The mean and twice the mean deviation. They set the speed, and never the count."""
    whole = len(scores) - len(scores) % WIDTH
    sums = deviations = full(0.0)
    for at in range(0, whole, WIDTH):
        sums += load(scores, at)
    centre = float32(total(sums) / whole)
    for at in range(0, whole, WIDTH):
        deviations += absolute(load(scores, at) - centre)
    return centre, float32(2 * total(deviations) / whole + 1e-30)


@helper
def find_buckets(scores: NDArray, shift: float, bucket_map: BucketMap, places: NDArray) -> None:
    """The bucket of each score plus `shift`.

    Squashing the scores into (−1, 1) leaves a bell curve nearly flat, and bounds outliers.
    """
    centre, spread, n_buckets = bucket_map
    half = float32(n_buckets / 2)
    for at in range(0, len(scores), WIDTH):
        prefetch(scores, at + 2 * BATCH_SIZE)
        offset = (load(scores, at) + shift) - centre
        # This is offset / (spread + |offset|), written so that rounding cannot make it fall.
        squashed = flip_sign(1 - spread / (spread + absolute(offset)), bits_of(offset))
        place = minimum(maximum(half + half * squashed, 0.0), n_buckets - 1)
        store(places, at, truncate(place))


@helper
def fill_buckets(scores: NDArray, buckets: Buckets) -> BucketMap:
    """A counting sort by bucket. Returns the map from scores to buckets."""
    bucketed, starts, places = buckets
    n_buckets = min(len(scores) // _SCORES_PER_BUCKET, 2**24)  # float32 counts no further
    centre, spread = _centre_and_spread(scores)
    bucket_map = centre, spread, n_buckets
    find_buckets(scores, float32(0), bucket_map, places)
    for at in range(0, n_buckets + 1, WIDTH):
        store(starts, at, full(0))
    for row in range(len(scores)):
        starts[places[row]] += 1
    end = fullest = 0
    for bucket in range(n_buckets + 1):
        fullest = max(fullest, starts[bucket])
        end += starts[bucket]
        starts[bucket] = end
    # Filling each bucket from its end moves its marker back to its start.
    for row in range(len(scores)):
        bucket = places[row]
        slot = uint32(starts[bucket] - 1)
        starts[bucket], bucketed[slot] = slot, scores[row]
    store(bucketed, len(scores), full(math.nan))
    if fullest > LARGE_BUCKET:
        for index in range(n_buckets):
            if starts[index + 1] - starts[index] > LARGE_BUCKET:
                _heapsort(bucketed[starts[index] : starts[index + 1]])
    return bucket_map


@helper
def _heapsort(scores: NDArray) -> None:
    """In place, and n log n whatever the scores are."""
    for root in range(len(scores) // 2 - 1, -1, -1):
        _sink(scores, root, len(scores))
    for end in range(len(scores) - 1, 0, -1):
        scores[0], scores[end] = scores[end], scores[0]
        _sink(scores, int64(0), end)


@helper
def _sink(heap: NDArray, at: int, end: int) -> None:
    sinking = heap[at]
    while 2 * at + 1 < end:
        left, right = 2 * at + 1, min(2 * at + 2, end - 1)
        child = left + (heap[right] > heap[left])
        if heap[child] <= sinking:
            break
        heap[at] = heap[child]
        at = child
    heap[at] = sinking


@helper
def bisect(ordered: NDArray, score: float) -> tuple[int, int]:
    """How many of the ordered scores are below this one, and how many are not above it."""
    below = not_above = uint64(0)
    # A bucket is most often filled by copies of one row, which need no search.
    left = uint64(1 if ordered[0] == ordered[-1] else len(ordered))
    weight = len(ordered) if left == 1 else 1
    while left > 1:
        half = left >> uint64(1)
        below += half * uint64(ordered[below + half] < score)
        not_above += half * uint64(ordered[not_above + half] <= score)
        left -= half
    return (
        weight * (int64(below) + (ordered[below] < score)),
        weight * (int64(not_above) + (ordered[not_above] <= score)),
    )
