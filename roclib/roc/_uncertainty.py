"""Sampling uncertainty: DeLong's intervals, a band for a curve, and guaranteed thresholds."""

import math
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri
from scipy.stats import binom

from roclib._checks import check_count, check_share
from roclib._seeds import RandomState, spawn_streams
from roclib.roc._curve import Floats, OperatingPoint, RocCurve, roc_curve, top, wanted_rate
from roclib.roc._inputs import as_numbers, as_positive_mask, as_two_of_each

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GRID = 100
_LEEWAY = 1 + 1e-12  # So that rounding does not refuse a risk that is exactly the one allowed.


@dataclass(frozen=True, kw_only=True)
class AucInterval:
    """The result of :func:`auc_interval`.

    Attributes
    ----------
    auc : float
    variance : float
    low : float
        The interval's lower end, at least 0.
    high : float
        Its upper end, at most 1.
    """

    auc: float
    variance: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class AucComparison:
    """The result of :func:`compare_auc`.

    Attributes
    ----------
    difference : float
        The first score's AUC less the second's.
    z : float
        The difference over its standard error.
    p_value : float
        Two-sided.
    low : float
        The lower end of the difference's interval, at least −1.
    high : float
        Its upper end, at most 1.
    """

    difference: float
    z: float
    p_value: float
    low: float
    high: float


def auc_interval(
    y: ArrayLike, score: ArrayLike, *, pos_label: object = None, level: float = 0.95
) -> AucInterval:
    """The AUC with DeLong's normal confidence interval, as R's pROC gives it.

    The rows must be independent, and the score must not have been fitted to them. The interval
    is too narrow when a class is small or the AUC is near 1.

    Parameters
    ----------
    y, score, pos_label
        As in :func:`auc`. Each class needs at least two rows.
    level : float
        The confidence level.

    Warns
    -----
    UserWarning
        If the variance is 0, as it is when the classes are perfectly separated.

    Examples
    --------
    >>> result = auc_interval([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6])
    >>> f"{result.auc:.2f} [{result.low:.2f}, {result.high:.2f}]"
    '0.89 [0.58, 1.00]'
    """
    reach = _normal_reach(level)
    positive = as_two_of_each("DeLong's variance", y, pos_label)
    area, variance = _mean_and_variance(*_half_points("score", score, positive))
    if variance == 0:
        warnings.warn(
            f"DeLong's variance is 0, so [{area:g}, {area:g}] is no interval: the classes are "
            "perfectly separated or all scores are tied, and the sample hides its uncertainty.",
            stacklevel=2,
        )
    margin = reach * math.sqrt(variance)
    low, high = max(area - margin, 0.0), min(area + margin, 1.0)
    return AucInterval(auc=area, variance=variance, low=low, high=high)


def compare_auc(
    y: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    *,
    pos_label: object = None,
    level: float = 0.95,
) -> AucComparison:
    """DeLong's paired test of two scores on the same rows.

    It compares these two fixed scores, not the methods that made them. Scores that order every
    pair alike give z = 0 and p = 1.

    Parameters
    ----------
    y, pos_label
        As in :func:`auc`. Each class needs at least two rows.
    score_a, score_b : array-like of shape (n,)
    level : float
        The confidence level of the interval for the difference.

    Warns
    -----
    UserWarning
        If the AUCs differ with a variance of 0. Then z is infinite, and p = 0 means nothing.

    Examples
    --------
    >>> result = compare_auc([0, 0, 0, 1, 1, 1], [1, 2, 4, 3, 5, 6], [1, 4, 5, 2, 3, 6])
    >>> round(result.difference, 3), round(result.p_value, 3)
    (0.333, 0.221)
    """
    reach = _normal_reach(level)
    positive = as_two_of_each("DeLong's variance", y, pos_label)
    a, b = _half_points("score_a", score_a, positive), _half_points("score_b", score_b, positive)
    difference, variance = _mean_and_variance(a[0] - b[0], a[1] - b[1])
    if error := math.sqrt(variance):
        z = difference / error
    elif difference == 0:
        z = 0.0
    else:
        z = math.copysign(math.inf, difference)
        warnings.warn(
            "DeLong's variance of the difference is 0, so its p-value and interval mean nothing: "
            "every row gains alike from one score to the other.",
            stacklevel=2,
        )
    return AucComparison(
        difference=difference,
        z=z,
        p_value=float(2 * ndtr(-abs(z))),
        low=max(difference - reach * error, -1.0),
        high=min(difference + reach * error, 1.0),
    )


def _normal_reach(level: float) -> float:
    return float(-ndtri((1 - check_share("level", level, ends=False)) / 2))


def _half_points(
    name: str, score: ArrayLike, positive: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """What the pairs of each positive and of each negative earn: 2 if in order, 1 if tied."""
    distinct, rank = np.unique(as_numbers(name, score, len(positive)), return_inverse=True)
    positives, negatives = (
        np.bincount(rank[rows], minlength=len(distinct)).astype(np.int64)
        for rows in (positive, ~positive)
    )
    over_negatives = 2 * np.cumsum(negatives) - negatives
    under_positives = 2 * (positives.sum() - np.cumsum(positives)) + positives
    return over_negatives[rank[positive]], under_positives[rank[~positive]]


def _mean_and_variance(of_positives: NDArray, of_negatives: NDArray) -> tuple[float, float]:
    """Whole numbers until the end, so that a variance of 0 comes out as exactly 0."""
    m, n = len(of_positives), len(of_negatives)
    variance = of_positives.var(ddof=1) / (4 * n * n * m) + of_negatives.var(ddof=1) / (
        4 * m * m * n
    )
    return int(of_positives.sum()) / (2 * m * n), float(variance)


@dataclass(frozen=True, eq=False, kw_only=True)
class RocBand:
    """The result of :func:`roc_band`.

    Attributes
    ----------
    fpr : ndarray
        0, 0.01, ..., 1.
    tpr : ndarray
        The height of the sample's curve at each of them.
    low : ndarray
        The lower end of the interval for each height.
    high : ndarray
        The upper end.
    level : float
    curve : RocCurve
        The sample's whole curve.
    """

    fpr: Floats
    tpr: Floats
    low: Floats
    high: Floats
    level: float
    curve: RocCurve

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the curve in its band, on `ax` or in a new figure, and return the axes."""
        ax = self.curve.plot(ax=ax)
        colour = ax.lines[-2].get_color()  # The curve's; the diagonal came after it.
        label = f"{100 * self.level:g}% pointwise band"
        ax.fill_between(self.fpr, self.low, self.high, color=colour, alpha=0.2, lw=0, label=label)
        ax.legend(loc="lower right")
        return ax


def roc_band(
    y: ArrayLike,
    score: ArrayLike,
    *,
    pos_label: object = None,
    level: float = 0.95,
    n_resamples: int = 2000,
    random_state: RandomState = None,
) -> RocBand:
    """Percentile intervals for the curve's height, resampling each class by itself.

    The band is pointwise: each interval holds at its own false positive rate, and the whole true
    curve stays inside far less often. It is too narrow wherever few rows lie beyond the
    threshold, as at both ends of the curve. Where the sample's curve has reached 1, it can shrink
    to [1, 1], which is no interval at all.

    Parameters
    ----------
    y, score, pos_label
        As in :func:`roc_curve`. Each class needs at least two rows.
    level : float
        The confidence level.
    n_resamples : int
    random_state : int or RandomState, optional

    Examples
    --------
    >>> y, score = [0] * 100 + [1] * 100, [*range(100), *range(40, 140)]
    >>> band = roc_band(y, score, random_state=0)
    >>> f"At {band.fpr[10]}: {band.tpr[10]} [{band.low[10]:.1f}, {band.high[10]:.1f}]"
    'At 0.1: 0.5 [0.4, 0.6]'
    """
    tail = (1 - check_share("level", level, ends=False)) / 2
    n_resamples = check_count("n_resamples", n_resamples, least=2)
    generator = np.random.default_rng(spawn_streams(random_state, 1)[0])
    positive = as_two_of_each("A bootstrap band", y, pos_label)
    curve = roc_curve(positive, score)

    # A resample only changes how many rows each segment of the curve holds, so none is sorted.
    n_points = len(curve.fpr)
    segments = [
        np.repeat(np.arange(1, n_points), np.diff(counts).astype(np.intp))
        for counts in (curve._false_positives, curve._true_positives)
    ]
    grid = np.arange(_GRID + 1) / _GRID
    heights = np.empty((n_resamples, len(grid)))
    for resample in heights:
        drawn = (rows[generator.integers(len(rows), size=len(rows))] for rows in segments)
        fpr, tpr = (np.bincount(rows, minlength=n_points).cumsum() / len(rows) for rows in drawn)
        resample[:] = top(fpr, tpr, grid)
    low, high = np.quantile(heights, [tail, 1 - tail], axis=0)
    tpr = top(curve.fpr, curve.tpr, grid)
    return RocBand(fpr=grid, tpr=tpr, low=low, high=high, level=float(level), curve=curve)


def guaranteed_threshold(
    y: ArrayLike,
    score: ArrayLike,
    *,
    pos_label: object = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    confidence: float = 0.95,
) -> OperatingPoint:
    """A threshold whose true sensitivity, or specificity, is at least the one wanted.

    A threshold that just reaches a rate in a sample falls short of it in the population about
    half of the time. This one gives up as many of the class's worst scores as the binomial law
    allows, and no more. The guarantee holds for any distribution of scores, ties included,
    provided that the rows are independent, come from the population in question, and were not
    used to fit or choose the score.

    Parameters
    ----------
    y, score, pos_label
        As in :func:`roc_curve`, on held-out rows.
    sensitivity, specificity : float
        Give one of the two, strictly between 0 and 1.
    confidence : float
        The chance, over samples, that the threshold keeps its promise.

    Returns
    -------
    OperatingPoint
        With the rates that the threshold has in this sample. For a sensitivity the threshold
        is a positive's score; for a specificity it is the next float above a negative's.

    Raises
    ------
    ValueError
        If the class has too few rows for any guarantee. The message says how many it needs.

    Examples
    --------
    >>> y, score = [0] * 50 + [1] * 100, [*range(50), *range(100)]
    >>> guaranteed_threshold(y, score, sensitivity=0.9)
    OperatingPoint(threshold=4.0, sensitivity=0.96, specificity=0.08)
    """
    name, rate = wanted_rate(sensitivity, specificity, ends=False)
    confidence = check_share("confidence", confidence, ends=False)
    positive = as_positive_mask(y, pos_label)
    scores = as_numbers("score", score, len(positive))
    # Floats keep their type: compared with float32 scores, the next float64 would round back.
    scores = scores if scores.dtype in (np.float16, np.float32) else scores.astype(np.float64)
    kind, rows = ("positives", positive) if name == "sensitivity" else ("negatives", ~positive)
    ordered = np.sort(scores[rows])

    # Giving up k scores breaks the promise only if at most k rows fell in the worst 1 − rate.
    risks = binom.cdf(np.arange(len(ordered)), len(ordered), 1 - rate)
    given_up = np.count_nonzero(risks <= (1 - confidence) * _LEEWAY) - 1
    if given_up < 0:
        needed = math.ceil(math.log((1 - confidence) * _LEEWAY) / math.log(rate))
        raise ValueError(
            f"Guaranteeing a {name} of {rate:g} with confidence {confidence:g} needs at least "
            f"{needed} {kind}, but y holds {len(ordered)}."
        )
    if name == "sensitivity":
        threshold = ordered[given_up]
    else:
        threshold = np.nextafter(ordered[-1 - given_up], np.inf)
    flagged = scores >= threshold
    return OperatingPoint(
        float(threshold), float(flagged[positive].mean()), float((~flagged[~positive]).mean())
    )
