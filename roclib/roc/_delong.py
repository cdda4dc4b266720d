"""DeLong's variance of an AUC, and how much independent information clustered examples hold."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri, stdtrit

from roclib._checks import check_share

Groups = NDArray[np.intp] | None  # Each example's group, numbered from 0.


def normal_quantile(level: float) -> float:
    """The half-width of a confidence interval in standard errors: 1.96 for a level of 0.95."""
    return float(-ndtri((1 - check_share("level", level, ends=False)) / 2))


def half_points(ranks: NDArray[np.intp], positive: NDArray[np.bool_]) -> NDArray[np.int64]:
    """What the pairs of each example earn in all: 2 for one in order, and 1 for a tie."""
    positives, negatives = (
        np.bincount(ranks[rows], minlength=ranks.max() + 1).astype(np.int64)
        for rows in (positive, ~positive)
    )
    over_negatives = 2 * np.cumsum(negatives) - negatives
    under_positives = 2 * (positives.sum() - np.cumsum(positives)) + positives
    return np.where(positive, over_negatives[ranks], under_positives[ranks])


def mean_and_variance(points: NDArray, positive: NDArray, groups: Groups) -> tuple[float, float]:
    """An AUC and its variance from `half_points`, or a difference from those of two scores.

    The points are whole numbers until the end, so that a variance of 0 comes out as exactly 0.
    """
    of_positives, of_negatives = points[positive], points[~positive]
    m, n = len(of_positives), len(of_negatives)
    if groups is None:
        variance = of_positives.var(ddof=1) / (4 * n * n * m)
        variance += of_negatives.var(ddof=1) / (4 * m * m * n)
    else:
        variance = _clustered_variance(points, positive, groups) / (2.0 * m * n) ** 2
    return int(of_positives.sum()) / (2 * m * n), float(variance)


def _clustered_variance(points: NDArray, positive: NDArray, groups: NDArray) -> float:
    """The variance of the points' sum by Obuchowski (1997), who adds up each group first."""
    n_groups, variance, sums = groups.max() + 1, 0.0, []
    for rows in positive, ~positive:
        deviations = np.bincount(groups[rows], points[rows] - points[rows].mean(), n_groups)
        n_with_class = len(np.unique(groups[rows]))
        variance += n_with_class / (n_with_class - 1) * np.sum(deviations**2)
        sums.append(deviations)
    # A group that holds both classes makes the two parts covary.
    variance += 2 * n_groups / (n_groups - 1) * np.sum(sums[0] * sums[1])
    # Where the parts cancel, what remains is rounding error.
    return 0.0 if variance < 1e-12 * np.sum(np.square(sums)) else variance


def effective_size(values: NDArray, groups: NDArray[np.intp], z: float | None = None) -> float:
    """How many independent values would give as precise a mean as these clustered ones.

    It is at most their number, and at least what it would be if each group held copies of one
    value. Given the normal quantile `z` of an interval, it is reduced so that the interval widens
    as Student's t would widen it (Korn and Graubard, 1998), because a few groups reveal their
    correlation poorly.
    """
    # Groups of unequal sizes count as fewer groups of equal size (Kish, 1965).
    n_groups = len(values) ** 2 / float(np.sum(np.bincount(groups) ** 2))
    deviations = values - values.mean()
    if n_groups in (1, len(values)) or not deviations.any():
        return n_groups
    between = n_groups / (n_groups - 1) * np.sum(np.bincount(groups, deviations) ** 2)
    size = len(values) / max(1.0, between / np.sum(deviations**2))
    if z is not None:
        size *= (z / student_quantile(z, max(n_groups - 1, 1))) ** 2
    return max(float(size), n_groups)


def student_quantile(z: float, degrees: float) -> float:
    """The quantile of Student's t that leaves the same tail as `z` does in the normal."""
    return float(-stdtrit(degrees, ndtr(-z)))
