"""DeLong's variance of an AUC, and how much independent information clustered examples hold."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from roclib._checks import check_share

Groups = NDArray[np.intp] | None  # Each example's group, numbered from 0.


def normal_quantile(level: float) -> float:
    """The half-width of a confidence interval in standard errors: 1.96 for a level of 0.95."""
    return float(-ndtri((1 - check_share("level", level, ends=False)) / 2))


def half_points(ranks: NDArray[np.intp], positive: NDArray, weights: NDArray | None) -> NDArray:
    """What the pairs of each example earn in all: 2 for one in order, and 1 for a tie.

    With weights, each pair counts with the other example's weight, relative to its class's mean.
    """
    positives, negatives = (
        np.bincount(ranks[rows], _relative(weights, rows), minlength=ranks.max() + 1)
        for rows in (positive, ~positive)
    )
    over_negatives = 2 * np.cumsum(negatives) - negatives
    under_positives = 2 * (positives.sum() - np.cumsum(positives)) + positives
    return np.where(positive, over_negatives[ranks], under_positives[ranks])


def _relative(weights: NDArray | None, rows: NDArray[np.bool_]) -> NDArray | None:
    return None if weights is None else weights[rows] / weights[rows].mean()


def mean_and_variance(
    points: NDArray, positive: NDArray, groups: Groups, weights: NDArray | None
) -> tuple[float, float]:
    """An AUC and its variance from `half_points`, or a difference from those of two scores.

    Without weights the points are whole numbers, so that a variance of 0 comes out as exactly 0.
    With groups the variance is that of Obuchowski (1997), who adds up each group first.
    """
    most = 2 * int(positive.sum()) * int((~positive).sum())
    variance, sums = 0.0, []
    for rows in positive, ~positive:
        weight = _relative(weights, rows)
        deviations = points[rows] - np.average(points[rows], weights=weight)
        deviations *= 1 if weight is None else weight
        count = len(deviations)
        if groups is not None:
            deviations = np.bincount(groups[rows], deviations, groups.max() + 1)
            count = len(np.unique(groups[rows]))
        variance += count / (count - 1) * np.sum(deviations**2)
        sums.append(deviations)
    if groups is not None:  # A group that holds both classes makes the two parts covary.
        variance += 2 * len(sums[0]) / (len(sums[0]) - 1) * np.sum(sums[0] * sums[1])
        # Where the parts cancel, what remains is rounding error.
        variance *= variance >= 1e-12 * np.sum(np.square(sums))
    if weights is None:
        return int(points[positive].sum()) / most, float(variance) / most**2
    # Rounding must not hide a perfect ranking.
    mean = round(float(np.sum(points[positive] * _relative(weights, positive)) / most), 12)
    return mean, round(float(variance) / most**2, 24)


def effective_size(
    values: NDArray, groups: Groups, weights: NDArray | None, z: float | None = None
) -> float:
    """How many independent, unweighted values would give as precise a mean as these.

    It is at most their number, and at least what it would be if each group held copies of one
    value. Given the normal quantile `z` of an interval, it is reduced so that the interval widens
    as Student's t would widen it (Korn and Graubard, 1998), because a few groups reveal their
    correlation poorly.
    """
    weight = np.ones(len(values)) if weights is None else weights
    gaps = values - np.average(values, weights=weights)
    size, deviations = _equal_parts(weight), weight * gaps
    if weights is not None and gaps.any():  # The heavy examples may be the unusual ones.
        size = min(size, weight.sum() * np.sum(deviations * gaps) / np.sum(deviations**2))
    if groups is None:
        return float(size)
    n_groups = _equal_parts(np.bincount(groups, weight))
    if n_groups in (1, len(values)) or not deviations.any():
        return min(n_groups, size)
    between = n_groups / (n_groups - 1) * np.sum(np.bincount(groups, deviations) ** 2)
    clustered = size / max(1.0, between / np.sum(deviations**2))
    if z is not None:
        clustered *= (z / student_quantile(z, max(n_groups - 1, 1))) ** 2
    return float(max(clustered, min(n_groups, size)))


def _equal_parts(sizes: NDArray) -> float:
    """How many parts of equal size would be as informative as these (Kish, 1965)."""
    return float(sizes.sum() ** 2 / np.sum(sizes**2))


def student_quantile(z: float, degrees: float) -> float:
    """The quantile of Student's t that leaves the same tail as `z` does in the normal."""
    return float(-stdtrit(degrees, ndtr(-z)))
