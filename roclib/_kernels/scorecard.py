"""The AUC of every scorecard that has one item more than a given card.

A card's total is a small whole number, so its ROC curve follows from two histograms and needs no
sort. The answers to an item are a bit set, with 64 rows to a word. One AND and one population
count then tell how many of the rows with some total have the item.

Every innermost loop runs over the candidate items. The compiler can vectorise it without changing
the order of any sum.
"""

import math
from typing import Any

import numpy as np
from numba import uint64
from numba.extending import intrinsic
from numpy.typing import NDArray

from roclib._kernels.jit import helper, kernel


def bit_sets(answers: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Pack a matrix of items by rows into one of words by items."""
    packed = np.zeros((len(answers), -(-answers.shape[1] // 64) * 8), np.uint8)
    packed[:, : -(-answers.shape[1] // 8)] = np.packbits(answers, axis=1)
    return packed.view(np.uint64).T


@intrinsic
def _count_bits(typing_context: Any, word: Any) -> Any:
    if word != uint64:
        return None
    return word(word), lambda context, builder, signature, args: builder.ctpop(args[0])


@kernel
def count_by_total(
    bits: NDArray, card: NDArray, zero: int, masks: NDArray, counts: NDArray
) -> None:
    """Add to ``counts[zero + total, item]`` the number of rows with that total and that item.

    `card` has a row (item, points) for each of its items. The last item of `bits` must hold for
    every row, so that its column of `counts` becomes the histogram of the card itself.
    """
    for place in range(len(bits)):
        word = bits[place]
        masks[:] = 0
        masks[zero], low, high = word[-1], zero, zero
        for at in range(len(card)):
            holds, points = word[card[at, 0]], card[at, 1]
            # Going against the direction of the move prevents a row from moving twice.
            for total in range(high, low - 1, -1) if points > 0 else range(low, high + 1, 1):
                masks[total + points] |= masks[total] & holds
                masks[total] &= ~holds
            low, high = low + min(points, 0), high + max(points, 0)
        for total in range(low, high + 1):
            mask, row = masks[total], counts[total]
            if mask:
                for item in range(len(word)):
                    row[item] += _count_bits(word[item] & mask)


@kernel
def extension_areas(
    counts: NDArray,
    points: int,
    noise: float,
    window: tuple[float, float],
    smoothed: NDArray,
    passed: NDArray,
    areas: NDArray,
) -> None:
    """Add to `areas` the area of each card with one more item, worth `points` and then -`points`.

    `counts` holds those of `count_by_total` for the negatives and for the positives, with enough
    empty totals at both ends. Areas are in pairs of rows, and `window` is a range of false
    positives. `smoothed` and `passed` are workspaces.
    """
    low_0, high_0 = _smooth(counts[0], noise, smoothed[0])
    low_1, high_1 = _smooth(counts[1], noise, smoothed[1])
    first, last = min(low_0, low_1), max(high_0, high_1)
    start, stop = window
    false_positives, true_positives = passed[0], passed[1]
    for sign in range(2):
        shift, area = -points if sign else points, areas[sign]
        passed[:] = 0
        for total in range(last + max(shift, 0), first + min(shift, 0) - 1, -1):
            # The rows with the item leave this total, and arrive from `shift` points below it.
            leave_0, arrive_0 = smoothed[0, total], smoothed[0, total - shift]
            leave_1, arrive_1 = smoothed[1, total], smoothed[1, total - shift]
            all_0, all_1 = leave_0[-1], leave_1[-1]
            for item in range(len(area)):
                negatives = all_0 - leave_0[item] + arrive_0[item]
                positives = all_1 - leave_1[item] + arrive_1[item]
                x, y = false_positives[item], true_positives[item]
                # The part of this straight piece of the ROC curve that lies within the window.
                left, right = min(max(x, start), stop), min(max(x + negatives, start), stop)
                middle = ((left - x) + (right - x)) / max(2 * negatives, 1e-9)
                area[item] += (right - left) * (y + middle * positives)
                false_positives[item], true_positives[item] = x + negatives, y + positives


@helper
def _smooth(counts: NDArray, noise: float, smoothed: NDArray) -> tuple[int, int]:
    """The expected counts if uniform noise within ±`noise` is added to each total and rounded.

    Returns the first and the last total that are not empty.
    """
    smoothed[:] = 0
    reach, low, high = math.ceil(noise - 0.5), len(counts), 0
    for total in range(len(counts)):
        if counts[total, -1]:
            low, high = min(low, total - reach), total + reach
            for step in range(-reach, reach + 1):
                share = (min(step + 0.5, noise) - max(step - 0.5, -noise)) / (2 * noise)
                source, target = counts[total], smoothed[total + step]
                for item in range(len(source)):
                    target[item] += share * source[item]
    return low, high
