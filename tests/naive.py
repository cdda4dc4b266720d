"""Slow, obvious versions of what `roclib.reference` does not cover."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from roclib import reference


def margin_fitness(X, y, weights, margin):
    """The mean earnings of all pairs, with unit weights and the margin in the columns' unit."""
    scores = X @ weights / np.linalg.norm(weights)
    gaps = (scores[y][:, None] - scores[~y]) / (margin * np.sqrt(X.var(axis=0).mean()))
    return np.mean(1 + np.clip(gaps, -1, 1)) / 2


def partial_area(y, score, fpr_range, ties="half"):
    """Add up the part of each of the curve's segments that lies within the range."""
    points, area = np.column_stack(reference.roc_curve(y, score)), 0.0
    for (x0, y0), (x1, y1) in pairwise(points):
        left, right = np.clip([x0, x1], *fpr_range)
        if left < right:
            slanting = y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0)
            area += (right - left) * (slanting if ties == "half" else y1)
    return area


def best_threshold(y, score, cost_ratio=None, prevalence=None):
    """The highest threshold of least cost, in exact arithmetic."""
    y, score = np.asarray(y, bool), np.asarray(score)
    negatives, positives = int(np.sum(~y)), int(np.sum(y))
    if cost_ratio is None:
        cost_ratio, prevalence = 1, Fraction(1, 2)
    share = Fraction(positives, len(y)) if prevalence is None else prevalence

    def cost(threshold):
        fpr = Fraction(int(np.sum(score[~y] >= threshold)), negatives)
        tpr = Fraction(int(np.sum(score[y] >= threshold)), positives)
        return cost_ratio * share * (1 - tpr) + (1 - share) * fpr

    return min([np.inf, *sorted(set(score.tolist()), reverse=True)], key=cost)


def xoshiro128_plus_plus(state, count):
    """The first outputs of Blackman and Vigna's generator, from four 32-bit words."""

    def rotate(word, by):
        return (word << by | word >> (32 - by)) % 2**32

    s, outputs = [int(word) for word in state], []
    for _ in range(count):
        outputs.append((rotate((s[0] + s[3]) % 2**32, 7) + s[0]) % 2**32)
        shifted = (s[1] << 9) % 2**32
        for target, source in (2, 0), (3, 1), (1, 2), (0, 3):
            s[target] ^= s[source]
        s[2] ^= shifted
        s[3] = rotate(s[3], 11)
    return outputs
