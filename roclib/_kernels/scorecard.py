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
def best_points(
    counts: NDArray,
    noises: NDArray,
    signs: NDArray,
    window: tuple[float, float],
    smoothed: NDArray,
    curves: NDArray,
    best: NDArray,
) -> None:
    """Store in ``best[:, item]`` the largest area that adding the item gives, and its points.

    `counts` holds those of `count_by_total` for the negatives and for the positives, with spare
    totals at both ends. ``noises[amount]`` is the smoothing for that amount of points, or 0 to skip
    it. Of equal areas, the first wins. `smoothed` and `curves` are workspaces.
    """
    areas = curves[2]
    for amount in range(len(noises) - 1, 0, -1):
        if noises[amount] == 0:
            continue
        low_0, high_0 = _smooth(counts[0], noises[amount], smoothed[0])
        low_1, high_1 = _smooth(counts[1], noises[amount], smoothed[1])
        for points in amount, -amount:
            top, bottom = max(high_0, high_1) + max(points, 0), min(low_0, low_1) + min(points, 0)
            _follow_curves(smoothed, points, top, bottom, window, curves)
            for item in range(len(signs)):
                if areas[item] > best[0, item] and signs[item] * points >= 0:
                    best[0, item], best[1, item] = areas[item], points


@helper
def _follow_curves(
    counts: NDArray,
    points: int,
    top: int,
    bottom: int,
    window: tuple[float, float],
    curves: NDArray,
) -> None:
    """Follow each item's ROC curve from the highest total down. Areas are in pairs of rows."""
    curves[:] = 0
    (start, stop), false_positives, true_positives, areas = window, curves[0], curves[1], curves[2]
    for total in range(top, bottom - 1, -1):
        # The rows with the item leave this total, and others arrive from `points` below it.
        leave_0, arrive_0 = counts[0, total], counts[0, total - points]
        leave_1, arrive_1 = counts[1, total], counts[1, total - points]
        all_0, all_1 = leave_0[-1], leave_1[-1]
        for item in range(len(areas)):
            negatives = all_0 - leave_0[item] + arrive_0[item]
            positives = all_1 - leave_1[item] + arrive_1[item]
            x, y = false_positives[item], true_positives[item]
            # The part of this straight piece of the curve that lies within the window.
            left, right = min(max(x, start), stop), min(max(x + negatives, start), stop)
            middle = ((left - x) + (right - x)) / max(2 * negatives, 1e-9)
            areas[item] += (right - left) * (y + middle * positives)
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
