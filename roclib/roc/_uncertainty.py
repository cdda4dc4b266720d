"""Sampling uncertainty: DeLong's intervals, a band for a curve, and guaranteed thresholds."""

import math
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, stdtr, stdtrit
from scipy.stats import binom

from roclib._checks import check_count, check_share
from roclib._drawing import show_legend
from roclib._seeds import RandomState, spawn_streams
from roclib.roc._curve import (
    Floats,
    OperatingPoint,
    RocCurve,
    roc_curve,
    top,
    wanted_rate,
)
from roclib.roc._inputs import (
    as_group_numbers,
    as_positive_mask,
    as_scores,
    as_two_of_each,
    warn_if_reordered,
)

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
        The confidence interval's lower end, at least 0.
    high : float
        Its upper end, at most 1.
    """

    auc: float
    variance: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class AucComparison:
    """The result of :func:`compare_auc` or :func:`compare_auc_unpaired`.

    Attributes
    ----------
    difference : float
        The first score's AUC minus the second's.
    z : float
        The difference divided by its standard error.
    p_value : float
        Two-sided.
    low : float
        The lower end of the difference's confidence interval, at least −1.
    high : float
        Its upper end, at most 1.
    """

    difference: float
    z: float
    p_value: float
    low: float
    high: float


def auc_interval(
    y: ArrayLike,
    score: ArrayLike,
    *,
    pos_label: object = None,
    level: float = 0.95,
    groups: ArrayLike | None = None,
) -> AucInterval:
    """The AUC with DeLong's confidence interval, as R's pROC computes it.

    The score must not have been fitted to these examples. The interval is too narrow when a class
    is small, when there are few groups, or when the AUC is near 1.

    Parameters
    ----------
    y, score, pos_label
        As in :func:`auc`. Each class needs at least two examples.
    level : float
        The confidence level.
    groups : array-like of shape (n,), optional
        Each example's cluster, such as the patient in a dataset of visits. Examples in one group
        may be correlated, and the variance is then that of Obuchowski (1997). The AUC does not
        change. Without `groups`, the examples must be independent.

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
    warn_if_reordered(y=y, score=score, groups=groups)
    return _interval("score", score, *_labels_and_groups(y, pos_label, groups), level)


def _interval(
    name: str, score: ArrayLike, positive: NDArray, groups: NDArray | None, level: float
) -> AucInterval:
    quantile = normal_quantile(level)
    area, variance = _mean_and_variance(*_half_points(name, score, positive), positive, groups)
    if variance == 0:
        cause = "the classes are perfectly separated or all scores are tied"
        warnings.warn(
            f"DeLong's variance is 0, so [{area:g}, {area:g}] is no interval for {name}: "
            f"{cause if groups is None else 'every group gives the same AUC'}, and the "
            "uncertainty cannot be estimated from this sample.",
            stacklevel=3,
        )
    margin = quantile * math.sqrt(variance)
    low, high = max(area - margin, 0.0), min(area + margin, 1.0)
    return AucInterval(auc=area, variance=variance, low=low, high=high)


def summarize(
    y: ArrayLike,
    scores: pd.DataFrame | Mapping[Any, ArrayLike] | ArrayLike,
    *,
    pos_label: object = None,
    groups: ArrayLike | None = None,
) -> pd.DataFrame:
    """A table of the AUCs of several scores on the same examples, with 95% confidence intervals.

    Overlapping intervals do not show that two AUCs are equal: use :func:`compare_auc`.

    Parameters
    ----------
    y, pos_label, groups
        As in :func:`auc_interval`.
    scores : DataFrame, dict or array-like
        A column, or a dictionary entry, for each score. A single score gives a table of one row.

    Returns
    -------
    DataFrame
        A row for each score, in the order given, with the columns `auc`, `low`, `high`,
        `positives` and `negatives`. The last two are numbers of examples.

    Examples
    --------
    >>> scores = {"first": [1, 2, 4, 3, 5, 6], "second": [1, 4, 5, 2, 3, 6]}
    >>> summarize([0, 0, 0, 1, 1, 1], scores).round(2)
             auc   low  high  positives  negatives
    first   0.89  0.58   1.0          3          3
    second  0.56  0.00   1.0          3          3
    """
    positive, numbers = _labels_and_groups(y, pos_label, groups)
    columns = _named_columns(scores)
    named = {f"scores[{name!r}]": column for name, column in columns}
    warn_if_reordered(stacklevel=3, y=y, groups=groups, **named)
    rows = []
    for name, column in columns:
        result = _interval(f"scores[{name!r}]", column, positive, numbers, 0.95)
        rows.append((result.auc, result.low, result.high, positive.sum(), (~positive).sum()))
    headings = ["auc", "low", "high", "positives", "negatives"]
    return pd.DataFrame(rows, index=[name for name, _ in columns], columns=headings)


def _named_columns(scores: Any) -> list[tuple[Hashable, ArrayLike]]:
    if hasattr(scores, "columns") and not isinstance(scores, pd.DataFrame):  # As in polars.
        scores = {name: scores[name] for name in scores.columns}
    elif not isinstance(scores, pd.DataFrame | Mapping):
        name = getattr(scores, "name", None)
        single = {"score" if name is None else name: scores}
        scores = pd.DataFrame(scores) if np.ndim(scores) == 2 else single
    if not (columns := list(scores.items())):
        raise ValueError("scores has no columns.")
    return columns


def compare_auc(
    y: ArrayLike,
    score_a: ArrayLike,
    score_b: ArrayLike,
    *,
    pos_label: object = None,
    level: float = 0.95,
    groups: ArrayLike | None = None,
) -> AucComparison:
    """DeLong's paired test of the AUCs of two scores on the same examples.

    It compares these two fixed scores, not the methods that made them. Scores that order every
    pair alike give z = 0 and p = 1.

    Parameters
    ----------
    y, pos_label
        As in :func:`auc`. Each class needs at least two examples.
    score_a, score_b : array-like of shape (n,)
    level : float
        The confidence level of the interval for the difference.
    groups : array-like of shape (n,), optional
        Each example's cluster, as in :func:`auc_interval`.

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
    warn_if_reordered(y=y, score_a=score_a, score_b=score_b, groups=groups)
    positive, numbers = _labels_and_groups(y, pos_label, groups)
    a, b = _half_points("score_a", score_a, positive), _half_points("score_b", score_b, positive)
    return _comparison(*_mean_and_variance(a[0] - b[0], a[1] - b[1], positive, numbers), level)


def compare_auc_unpaired(
    y_a: ArrayLike,
    score_a: ArrayLike,
    y_b: ArrayLike,
    score_b: ArrayLike,
    *,
    pos_label: object = None,
    level: float = 0.95,
) -> AucComparison:
    """DeLong's test of two AUCs from independent samples, such as two hospitals or subgroups.

    As in R's pROC, the p-value comes from Student's t distribution with Welch's degrees of
    freedom. So does the confidence interval. For two scores on the same examples, use
    :func:`compare_auc`.

    Parameters
    ----------
    y_a, score_a : array-like of shape (n_a,)
        The labels and scores of the first sample. Each class needs at least two examples.
    y_b, score_b : array-like of shape (n_b,)
        Those of the second sample.
    pos_label, level
        As in :func:`compare_auc`, which also describes the warning for a variance of 0.

    Examples
    --------
    >>> y = [0, 0, 0, 1, 1, 1]
    >>> result = compare_auc_unpaired(y, [1, 2, 4, 3, 5, 6], y, [1, 4, 5, 2, 3, 6])
    >>> round(result.difference, 3), round(result.p_value, 2)
    (0.333, 0.37)
    """
    warn_if_reordered(y_a=y_a, score_a=score_a)
    warn_if_reordered(y_b=y_b, score_b=score_b)
    samples = []
    for which, y, score in ("a", y_a, score_a), ("b", y_b, score_b):
        try:
            positive = as_two_of_each("DeLong's variance", y, pos_label)
        except ValueError as error:
            raise ValueError(f"In y_{which}: {error}") from None
        points = _half_points(f"score_{which}", score, positive)
        samples.append((*_mean_and_variance(*points, positive, None), len(positive)))
    (auc_a, variance_a, n_a), (auc_b, variance_b, n_b) = samples
    variance = variance_a + variance_b
    welch = variance_a**2 / (n_a - 1) + variance_b**2 / (n_b - 1)
    return _comparison(auc_a - auc_b, variance, level, variance**2 / welch if variance else None)


def _comparison(
    difference: float, variance: float, level: float, degrees: float | None = None
) -> AucComparison:
    """Test a difference by the normal distribution or, given degrees of freedom, by Student's."""
    quantile = normal_quantile(level)
    if error := math.sqrt(variance):
        z = difference / error
    elif difference == 0:
        z = 0.0
    else:
        z = math.copysign(math.inf, difference)
        warnings.warn(
            "DeLong's variance of the difference is 0, so its p-value and interval mean nothing: "
            "the uncertainty cannot be estimated from these examples.",
            stacklevel=3,
        )
    if degrees is None:
        tail = ndtr(-abs(z))
    else:
        tail, quantile = stdtr(degrees, -abs(z)), -float(stdtrit(degrees, (1 - level) / 2))
    return AucComparison(
        difference=difference,
        z=z,
        p_value=float(2 * tail),
        low=max(difference - quantile * error, -1.0),
        high=min(difference + quantile * error, 1.0),
    )


def normal_quantile(level: float) -> float:
    """The half-width of a confidence interval in standard errors: 1.96 for a level of 0.95."""
    return float(-ndtri((1 - check_share("level", level, ends=False)) / 2))


def _labels_and_groups(
    y: ArrayLike, pos_label: object, groups: ArrayLike | None
) -> tuple[NDArray[np.bool_], NDArray[np.intp] | None]:
    positive = as_two_of_each("DeLong's variance", y, pos_label)
    return positive, None if groups is None else as_group_numbers(groups, positive)


def _half_points(
    name: str, score: ArrayLike, positive: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """What the pairs of each positive and of each negative earn: 2 if in order, 1 if tied."""
    distinct, rank = np.unique(as_scores(name, score, len(positive)), return_inverse=True)
    positives, negatives = (
        np.bincount(rank[rows], minlength=len(distinct)).astype(np.int64)
        for rows in (positive, ~positive)
    )
    over_negatives = 2 * np.cumsum(negatives) - negatives
    under_positives = 2 * (positives.sum() - np.cumsum(positives)) + positives
    return over_negatives[rank[positive]], under_positives[rank[~positive]]


def _mean_and_variance(
    of_positives: NDArray, of_negatives: NDArray, positive: NDArray, groups: NDArray | None
) -> tuple[float, float]:
    """Whole numbers until the end, so that a variance of 0 comes out as exactly 0."""
    m, n = len(of_positives), len(of_negatives)
    if groups is None:
        variance = of_positives.var(ddof=1) / (4 * n * n * m)
        variance += of_negatives.var(ddof=1) / (4 * m * m * n)
    else:
        variance = _clustered_variance(of_positives, of_negatives, positive, groups)
    return int(of_positives.sum()) / (2 * m * n), float(variance)


def _clustered_variance(
    of_positives: NDArray, of_negatives: NDArray, positive: NDArray, groups: NDArray
) -> float:
    """Obuchowski (1997): sum the deviations within each group before squaring them."""
    n_groups, variance, sums = groups.max() + 1, 0.0, []
    for points, members in (of_positives, groups[positive]), (of_negatives, groups[~positive]):
        deviations = np.bincount(members, weights=points - points.mean(), minlength=n_groups)
        n_with_class = len(np.unique(members))
        variance += n_with_class / (n_with_class - 1) * np.sum(deviations**2)
        sums.append(deviations)
    # A group that holds both classes makes the two parts covary.
    variance += 2 * n_groups / (n_groups - 1) * np.sum(sums[0] * sums[1])
    # Where the parts cancel, what remains is rounding error.
    if variance < 1e-12 * np.sum(np.square(sums)):
        return 0.0
    return variance / (2.0 * len(of_positives) * len(of_negatives)) ** 2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RocBand:
    """The result of :func:`roc_band`.

    Attributes
    ----------
    fpr : ndarray
        0, 0.01, ..., 1.
    tpr : ndarray
        The sample's true positive rate at each of them.
    low : ndarray
        The lower end of the confidence interval for each true positive rate.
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

    def __repr__(self) -> str:
        return f"<RocBand: {100 * self.level:g}% pointwise, AUC {self.curve.auc:.4f}>"

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None, **style: Any) -> "Axes":
        """Draw the curve with its band in the same colour, and return the axes.

        The arguments are those of :meth:`RocCurve.plot`. A curve that has a label or a name
        shares one entry in the legend with its band.
        """
        ax = self.curve.plot(ax=ax, label=label, **style)
        colour = ax.lines[-2].get_color()  # The curve's; the diagonal came after it.
        band = ax.fill_between(self.fpr, self.low, self.high, color=colour, alpha=0.2, lw=0)
        if label is None and not self.curve._name:
            band.set_label(f"{100 * self.level:g}% pointwise band")
            show_legend(ax, "lower right")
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
    """A pointwise confidence band for a ROC curve, by the stratified percentile bootstrap.

    Each confidence interval applies to one false positive rate. The probability that the band
    contains the whole true curve is much lower than `level`. The band is too narrow where few
    examples lie beyond the threshold, as at both ends of the curve. Where the sample's curve has
    reached 1, the interval can shrink to [1, 1], which understates the uncertainty.

    Parameters
    ----------
    y, score, pos_label
        As in :func:`roc_curve`. Each class needs at least two examples.
    level : float
        The confidence level.
    n_resamples : int
        The number of bootstrap samples, from 2 to 1,000,000.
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
    warn_if_reordered(y=y, score=score)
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
    """A threshold whose true sensitivity, or specificity, reaches a target with high probability.

    A threshold that just reaches a rate in a sample misses it in the population about half of the
    time. This function uses the binomial distribution to choose the least cautious threshold that
    still gives the guarantee. The guarantee holds for any distribution of scores, ties included,
    provided that the examples are independent, come from the population in question, and were not
    used to fit or choose the score.

    Parameters
    ----------
    y, score, pos_label
        As in :func:`roc_curve`, on held-out examples.
    sensitivity, specificity : float
        Give one of the two, strictly between 0 and 1.
    confidence : float
        The probability, over samples, that the true rate reaches the target.

    Returns
    -------
    OperatingPoint
        With the rates that the threshold has in this sample. For a sensitivity the threshold
        is a positive's score; for a specificity it is the next float above a negative's.

    Raises
    ------
    ValueError
        If the class has too few examples for any guarantee. The message says how many it needs.

    Examples
    --------
    >>> y, score = [0] * 50 + [1] * 100, [*range(50), *range(100)]
    >>> guaranteed_threshold(y, score, sensitivity=0.9)
    OperatingPoint(threshold=4.0, sensitivity=0.96, specificity=0.08)
    """
    name, rate = wanted_rate(sensitivity, specificity, ends=False)
    confidence = check_share("confidence", confidence, ends=False)
    warn_if_reordered(y=y, score=score)
    positive = as_positive_mask(y, pos_label)
    scores = as_scores("score", score, len(positive))
    # Floats keep their type: compared with float32 scores, the next float64 would round back.
    scores = scores if scores.dtype in (np.float16, np.float32) else scores.astype(np.float64)
    kind, rows = ("positives", positive) if name == "sensitivity" else ("negatives", ~positive)
    ordered = np.sort(scores[rows])

    # Giving up k scores breaks the guarantee only if at most k rows fell in the worst 1 − rate.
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
    predicted = scores >= threshold
    rates = float(predicted[positive].mean()), float((~predicted[~positive]).mean())
    return OperatingPoint(float(threshold), *rates, (int(positive.sum()), int((~positive).sum())))
