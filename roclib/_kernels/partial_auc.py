"""The area under the ROC curve between two false positive rates.

Walking along the curve means passing the negatives from the highest score down. So the area up
to some rate is a count of pairs that involve the highest negatives alone.
"""

import math
from typing import NamedTuple

from numba import float32
from numpy.typing import NDArray

from roclib._kernels.jit import helper
from roclib._kernels.lanes import (
    WIDTH,
    aligned,
    full,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    padded,
    store_chosen,
    total_count,
    where,
)
from roclib._kernels.pair_counts import Buckets, count_lost


class Window(NamedTuple):
    start: float  # the false positive rates times the number of negatives
    stop: float
    passed: NDArray  # workspace: the highest negatives


def new_window(fpr_range: tuple[float, float], n_negative: int) -> Window:
    """A range of false positive rates, and its workspace."""
    start, stop = (rate * n_negative for rate in fpr_range)
    return Window(start, stop, aligned(padded(n_negative) + WIDTH))


@helper
def won_within_window(
    negatives: NDArray, positives: NDArray, window: Window, tie_cost: float, buckets: Buckets
) -> float:
    """The area in pairs. Tied scores make a slanting piece of curve, which an end may cut."""
    won = 0.0
    for side in range(2):
        reach = window.stop if side else window.start
        if reach == 0:
            continue
        last = _ranked(negatives, math.ceil(reach))
        n_passed = 0
        for at in range(0, len(negatives), WIDTH):
            scores = load(negatives, at)
            n_passed += store_chosen(window.passed, n_passed, scores, scores > last)
        lost = count_lost(window.passed[:n_passed], positives, tie_cost, buckets)

        above, level = _above_and_level(positives, last)
        into_tie, n_tied = reach - n_passed, _above_and_level(negatives, last)[1]
        risen = level * (1 - tie_cost * (2 - into_tie / n_tied))
        area = n_passed * len(positives) - lost + into_tie * (above + risen)
        won = area - won
    return won


@helper
def _above_and_level(scores: NDArray, mark: float) -> tuple[int, int]:
    above = not_below = full(0)
    for at in range(0, len(scores), WIDTH):
        above += load(scores, at) > mark
        not_below += load(scores, at) >= mark
    return total_count(above), total_count(not_below) - total_count(above)


@helper
def _ranked(scores: NDArray, rank: int) -> float:
    """The `rank`th highest score. Each pass halves its range: about log n passes, at most 280."""
    floor, ceiling = full(math.inf), full(-math.inf)
    for at in range(0, len(scores), WIDTH):
        floor, ceiling = minimum(load(scores, at), floor), maximum(load(scores, at), ceiling)
    bottom, top = lowest(floor), highest(ceiling)
    while bottom < top:
        middle = bottom * float32(0.5) + top * float32(0.5)
        middle = middle if bottom < middle <= top else top
        count, floor, ceiling = full(0), full(top), full(bottom)
        for at in range(0, len(scores), WIDTH):
            some = load(scores, at)
            upper = some >= middle
            count += upper
            floor = where(upper, minimum(some, floor), floor)
            ceiling = where(upper, ceiling, maximum(some, ceiling))
        if total_count(count) >= rank:
            bottom = lowest(floor)
        else:
            top = highest(ceiling)
    return bottom
