"""The ROC curve and its operating points, and what it shares with an average of curves."""

import math
from dataclasses import InitVar, dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roclib._checks import as_number, check_positive, check_range, check_share
from roclib._drawing import axes_or_new, draw_line, finish_square
from roclib.roc._inputs import (
    as_numbers,
    as_positive_mask,
    as_printed,
    as_scores,
    as_weights,
    check_row_order,
    name_of,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Floats = NDArray[np.float64]
ClassSizes = tuple[float, float] | None  # The numbers of positives and negatives, if known.

_ROUNDING = 16 * float(np.finfo(float).eps)
_Z_95 = 1.959963984540054  # The normal quantile of a 95% confidence interval.


@dataclass(frozen=True, eq=False, repr=False)
class Polyline:
    """A rising line from (0, 0) to (1, 1), whether or not it has thresholds."""

    fpr: Floats
    tpr: Floats
    auc: float
    _name: str | None = field(default=None, kw_only=True)  # That of a Series, for the legend.

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.fpr)} points, AUC {self.auc:.4f}>"

    @overload
    def tpr_at(self, fpr: float) -> float: ...
    @overload
    def tpr_at(self, fpr: ArrayLike) -> Floats | float: ...
    def tpr_at(self, fpr: ArrayLike) -> Floats | float:
        """The true positive rate at a given false positive rate.

        It is interpolated between the curve's points. At a vertical step, it is the highest value.

        Parameters
        ----------
        fpr : float or array-like
            False positive rates, from 0 to 1.

        Returns
        -------
        float or ndarray
            The true positive rates, in the shape of `fpr`.
        """
        rates = np.asarray(fpr, dtype=np.float64)
        if not ((rates >= 0) & (rates <= 1)).all():
            raise ValueError(f"fpr must lie between 0 and 1, not {fpr!r}.")
        # 1 - 0.9 falls just short of a step at 0.1, and must not miss it.
        step = self.fpr[np.searchsorted(self.fpr, rates + np.finfo(float).eps, "right") - 1]
        heights = top(self.fpr, self.tpr, np.maximum(rates, step))
        return heights if rates.ndim else float(heights)

    def partial_auc(
        self,
        *,
        fpr_range: tuple[float, float] | None = None,
        tpr_range: tuple[float, float] | None = None,
        standardize: bool = False,
    ) -> float:
        """The partial AUC over a range of rates, or the whole AUC if no range is given.

        Parameters
        ----------
        fpr_range : (float, float), optional
            The area under the curve between two false positive rates.
        tpr_range : (float, float), optional
            Instead, the area to the right of the curve between two true positive rates: the
            integral of specificity over sensitivity.
        standardize : bool
            Put the area on McClish's scale, where the diagonal has 0.5 and a perfect curve 1.
            A part below the diagonal gets less than 0.5, and can get less than 0.

        Examples
        --------
        >>> from roclib import roc_curve
        >>> diagonal = roc_curve([0, 1], [5, 5])
        >>> diagonal.partial_auc(fpr_range=(0, 0.5))
        0.125
        >>> diagonal.partial_auc(fpr_range=(0, 0.5), standardize=True)
        0.5
        """
        if tpr_range is None:
            low, high = (0, 1) if fpr_range is None else check_range("fpr_range", fpr_range)
            x, y, chance = self.fpr, self.tpr, (low + high) / 2
        elif fpr_range is None:
            low, high = check_range("tpr_range", tpr_range)
            x, y, chance = self.tpr, 1 - self.fpr, 1 - (low + high) / 2
        else:
            raise ValueError("Give fpr_range or tpr_range, not both.")
        inside = (low < x) & (x < high)
        heights = top(x, y, np.array([low])), y[inside], bottom(x, y, np.array([high]))
        part = area(np.hstack([low, x[inside], high]), np.hstack(heights))
        return (1 + (part / (high - low) - chance) / (1 - chance)) / 2 if standardize else part

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None, **style: Any) -> "Axes":
        """Draw the curve, and return the axes.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. The default is a new figure.
        label : str, optional
            The text in the legend. The default gives the AUC and, if the scores were a pandas
            Series, its name.
        **style
            matplotlib's line options, such as `color`, `linestyle` and `linewidth`.
        """
        ax = axes_or_new(ax, (4.5, 4.5))
        default = f"{self._name} (AUC {self.auc:.3f})" if self._name else f"AUC {self.auc:.3f}"
        draw_line(ax, self.fpr, self.tpr, label, default, style)
        finish_square(ax, "False positive rate", "True positive rate", legend="lower right")
        return ax


def top(x: Floats, y: Floats, at: Floats) -> Floats:
    """The line's height at each of `at`, coming from the right."""
    before = np.searchsorted(x, at, "right") - 1
    return _interpolate(x, y, at, before, np.minimum(before + 1, len(x) - 1))


def bottom(x: Floats, y: Floats, at: Floats) -> Floats:
    """The line's height at each of `at`, coming from the left."""
    after = np.searchsorted(x, at, "left")
    return _interpolate(x, y, at, after, np.maximum(after - 1, 0))


def _interpolate(x: Floats, y: Floats, at: Floats, near: NDArray, far: NDArray) -> Floats:
    width = x[far] - x[near]
    return y[near] + (y[far] - y[near]) * ((at - x[near]) / np.where(width == 0, 1, width))


def area(x: Floats, y: Floats) -> float:
    """The trapezoid rule, which is exact for a polyline."""
    return float(np.sum(np.diff(x) * (y[1:] + y[:-1])) / 2)


@dataclass(frozen=True)
class OperatingPoint:
    """A threshold and its rates. An example is predicted positive if ``score >= threshold``.

    Attributes
    ----------
    threshold : float
    sensitivity : float
        The true positive rate: the fraction of positives that are predicted positive.
    specificity : float
        The fraction of negatives that are predicted negative, or 1 − false positive rate.
    """

    threshold: float
    sensitivity: float
    specificity: float
    # These are not fields, so a table of points omits them.
    _class_sizes: InitVar[ClassSizes] = None
    _prevalence: InitVar[float] = math.nan

    def __post_init__(self, _class_sizes: ClassSizes, _prevalence: float) -> None:
        vars(self).update(_class_sizes=_class_sizes, _prevalence=_prevalence)

    @property
    def ppv(self) -> float:
        """The positive predictive value at the sample's prevalence, or NaN if it is undefined."""
        true_positives, _, false_positives, _ = self._shares()
        return true_positives / ((true_positives + false_positives) or math.nan)

    @property
    def npv(self) -> float:
        """The negative predictive value at the sample's prevalence, or NaN if it is undefined."""
        _, false_negatives, _, true_negatives = self._shares()
        return true_negatives / ((true_negatives + false_negatives) or math.nan)

    @property
    def sensitivity_interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for the sensitivity, as (low, high).

        It assumes independent examples and a threshold that was fixed in advance. It is
        optimistic if the threshold was chosen on the same examples. A whole `sample_weight` of
        k counts as k examples; with fractional weights, this raises a ValueError.
        """
        return wilson_interval(self.sensitivity, self._sizes()[0])

    @property
    def specificity_interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for the specificity, with the same assumptions."""
        return wilson_interval(self.specificity, self._sizes()[1])

    @property
    def ppv_interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for `ppv`, with the same assumptions."""
        return wilson_interval(self.ppv, sum(self._sizes()) * sum(self._shares()[::2]) or math.nan)

    @property
    def npv_interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for `npv`, with the same assumptions."""
        return wilson_interval(self.npv, sum(self._sizes()) * sum(self._shares()[1::2]) or math.nan)

    def _shares(self) -> tuple[float, float, float, float]:
        """The fractions of true positives, false negatives, false positives and true negatives."""
        positives, tpr, tnr = vars(self)["_prevalence"], self.sensitivity, self.specificity
        negatives = 1 - positives
        return positives * tpr, positives * (1 - tpr), negatives * (1 - tnr), negatives * tnr

    def _sizes(self) -> tuple[float, float]:
        if (sizes := vars(self)["_class_sizes"]) is None:
            raise ValueError(
                "This OperatingPoint has no counts of positives and negatives, so it has no "
                "confidence intervals. It was made by hand or with fractional weights. "
                "Compute it again from roc_curve(y, score)."
            )
        return sizes


def wilson_interval(rate: float, n: float) -> tuple[float, float]:
    """The true rates from which the observed one is at most 1.96 standard errors away."""
    added = _Z_95**2 / n
    centre = (rate + added / 2) / (1 + added)
    margin = math.sqrt(added * rate * (1 - rate) + added**2 / 4) / (1 + added)
    return 0.0 if rate == 0 else centre - margin, 1.0 if rate == 1 else centre + margin


@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(Polyline):
    """One point for each distinct score, from (0, 0) to (1, 1). :func:`roc_curve` makes it.

    Attributes
    ----------
    fpr : ndarray
        The false positive rates of the rule ``score >= threshold``.
    tpr : ndarray
        Its true positive rates.
    thresholds : ndarray
        In decreasing order, starting at infinity.
    auc : float
        The area under the curve, in which a tie counts one half.
    """

    thresholds: Floats
    # Counts are kept beside the rates, so that rounding never decides between equal points.
    _false_positives: Floats
    _true_positives: Floats
    _class_sizes: ClassSizes
    _score_type: type | None  # None in a convex hull, which lacks some of the thresholds

    def point_at(self, threshold: float) -> OperatingPoint:
        """The operating point of a threshold that was chosen elsewhere.

        Examples
        --------
        >>> point = roc_curve([0, 1, 0, 1], [1, 2, 3, 4]).point_at(1.5)
        >>> point, round(point.ppv, 2)
        (OperatingPoint(threshold=1.5, sensitivity=1.0, specificity=0.5), 0.67)
        """
        if math.isnan(as_number(threshold)):
            raise ValueError(f"threshold must be a number, not {threshold!r}.")
        if self._score_type is None:
            raise ValueError("A convex hull lacks some thresholds. Use the whole curve's point_at.")
        # The float32 score 0.7 is a little less than 0.7, but must reach that threshold.
        cuts = as_printed(self.thresholds.astype(self._score_type))
        reached = np.count_nonzero((cuts >= threshold) | (self.thresholds >= threshold))
        return self._point(int(reached) - 1, float(threshold))

    def best_point(
        self, *, cost_ratio: float | None = None, prevalence: float | None = None
    ) -> OperatingPoint:
        """The operating point of least cost. If several tie, the one with the highest threshold.

        Parameters
        ----------
        cost_ratio : float, optional
            The cost of a false negative divided by that of a false positive. The total cost is
            ``cost_ratio * FN + FP``. Without it, the point maximises Youden's index,
            sensitivity + specificity − 1.
        prevalence : float, optional
            The fraction of positives where the rule will be used, if it is not the sample's.
            It needs `cost_ratio`.

        Examples
        --------
        >>> curve = roc_curve([0, 1, 0, 1], [1, 2, 3, 4])
        >>> curve.best_point()
        OperatingPoint(threshold=4.0, sensitivity=0.5, specificity=1.0)
        >>> curve.best_point(cost_ratio=5)
        OperatingPoint(threshold=2.0, sensitivity=1.0, specificity=0.5)
        """
        positives, negatives = self._true_positives[-1], self._false_positives[-1]
        if cost_ratio is None:
            if prevalence is not None:
                raise ValueError("prevalence needs a cost_ratio: Youden's index ignores it.")
            miss, false_alarm = negatives, positives
        else:
            miss, false_alarm = check_positive("cost_ratio", cost_ratio), 1.0
            if prevalence is not None:
                share = check_share("prevalence", prevalence, ends=False)
                miss, false_alarm = miss * share / positives, (1 - share) / negatives
        cost = miss * (positives - self._true_positives) + false_alarm * self._false_positives
        return self._point(int(np.argmax(cost <= cost.min() * (1 + _ROUNDING))))

    def point_for(
        self, *, sensitivity: float | None = None, specificity: float | None = None
    ) -> OperatingPoint:
        """The operating point that reaches a target sensitivity or specificity in this sample.

        Give one of the two rates. Of the thresholds that reach it, the result has the best value
        of the other rate; if several tie, it is the highest. On new data it misses the target about
        half of the time: :func:`guaranteed_threshold` allows for that.

        Examples
        --------
        >>> curve = roc_curve([0, 0, 1, 1, 1], [1, 3, 2, 4, 5])
        >>> curve.point_for(sensitivity=0.9)
        OperatingPoint(threshold=2.0, sensitivity=1.0, specificity=0.5)
        """
        name, rate = wanted_rate(sensitivity, specificity)
        rate -= _ROUNDING
        if name == "specificity":
            rate = self.tpr[1 - self.fpr >= rate][-1]
        return self._point(int(np.argmax(self.tpr >= rate)))

    def convex_hull(self) -> "RocCurve":
        """The ROC convex hull: the operating points that are optimal for some cost ratio.

        A point between two vertices is attained by choosing between their thresholds at random.
        No three vertices are collinear.

        Examples
        --------
        >>> hull = roc_curve([0, 1, 0, 1], [1, 2, 3, 4]).convex_hull()
        >>> hull.fpr, hull.tpr, hull.auc
        (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]), 0.875)
        """
        x, y = self._false_positives, self._true_positives
        # Only the top of a rise can be a corner, which leaves the loop few points to visit.
        rises_to, runs_from = np.diff(y)[:-1] > 0, np.diff(x)[1:] > 0
        corners = [0]
        for new in *(np.flatnonzero(rises_to & runs_from) + 1), len(x) - 1:
            while len(corners) > 1:
                base, last = corners[-2:]
                height = (y[last] - y[base]) * (x[new] - x[base])
                chord = (y[new] - y[base]) * (x[last] - x[base])
                if height > chord * (1 + _ROUNDING):
                    break
                corners.pop()
            corners.append(new)
        thresholds = self.thresholds[corners]
        return _from_counts(thresholds, x[corners], y[corners], self._class_sizes, self._name, None)

    def _point(self, index: int, threshold: float | None = None) -> OperatingPoint:
        positives, negatives = self._true_positives[-1], self._false_positives[-1]
        specificity = (negatives - self._false_positives[index]) / negatives
        rates = float(self.tpr[index]), float(specificity)
        threshold = float(self.thresholds[index]) if threshold is None else threshold
        prevalence = float(positives / (positives + negatives))
        return OperatingPoint(threshold, *rates, self._class_sizes, prevalence)


def wanted_rate(
    sensitivity: float | None, specificity: float | None, *, ends: bool = True
) -> tuple[str, float]:
    """The name and the value of the one rate that was given."""
    if (sensitivity is None) == (specificity is None):
        raise ValueError("Give exactly one of sensitivity and specificity.")
    name, rate = (
        ("sensitivity", sensitivity) if specificity is None else ("specificity", specificity)
    )
    return name, check_share(name, rate, ends=ends)


def roc_curve(
    y: ArrayLike,
    score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
) -> RocCurve:
    """The ROC curve of a score. Higher scores mean positive, and are never reversed.

    Parameters
    ----------
    y : array-like of shape (n,)
        Two classes: booleans, {0, 1}, {−1, 1}, or any two labels with `pos_label`.
    score : array-like of shape (n,)
        Finite numbers, or an ordered categorical. Tied scores make one sloping segment.
    pos_label : optional
        The label of the positive class.
    sample_weight : array-like of shape (n,), optional
        A weight of k counts as k copies of the example.

    Returns
    -------
    RocCurve

    Examples
    --------
    >>> curve = roc_curve([0, 1, 1], [1.0, 1.0, 0.4])
    >>> curve.fpr, curve.tpr, curve.auc
    (array([0., 1., 1.]), array([0. , 0.5, 1. ]), 0.25)
    """
    check_row_order(y=y, score=score, sample_weight=sample_weight)
    positive = as_positive_mask(y, pos_label)
    scores = as_scores("score", score, len(positive))
    weight = np.ones(len(scores)) if sample_weight is None else as_weights(sample_weight, positive)
    class_sizes = _class_sizes(positive, sample_weight)

    # Weighted sums round, so they need a stable order to be the same on every CPU.
    order = np.argsort(scores, stable=sample_weight is not None)[::-1]
    order = order[weight[order] > 0]
    scores, positive, weight = scores[order], positive[order], weight[order]
    last_of_its_score = np.append(scores[1:] != scores[:-1], True)
    return _from_counts(
        thresholds=np.append(np.inf, scores[last_of_its_score].astype(np.float64)),
        false_positives=np.append(0.0, np.cumsum(weight * ~positive)[last_of_its_score]),
        true_positives=np.append(0.0, np.cumsum(weight * positive)[last_of_its_score]),
        class_sizes=class_sizes,
        name=name_of(score),
        score_type=scores.dtype.type if scores.dtype.kind == "f" else np.float64,
    )


def _class_sizes(positive: NDArray, sample_weight: ArrayLike | None) -> ClassSizes:
    """The numbers of positives and negatives, or None if the weights are not counts."""
    if sample_weight is None:
        return int(np.count_nonzero(positive)), int(np.count_nonzero(~positive))
    copies = as_numbers("sample_weight", sample_weight).astype(np.float64)
    if (copies % 1).any() or copies.max() > 2**53:
        return None
    return float(copies[positive].sum()), float(copies[~positive].sum())


def _from_counts(
    thresholds: Floats,
    false_positives: Floats,
    true_positives: Floats,
    class_sizes: ClassSizes,
    name: str | None,
    score_type: type | None,
) -> RocCurve:
    negatives, positives = float(false_positives[-1]), float(true_positives[-1])
    return RocCurve(
        fpr=false_positives / negatives,
        tpr=true_positives / positives,
        auc=min(area(false_positives, true_positives) / (negatives * positives), 1.0),
        thresholds=thresholds,
        _false_positives=false_positives,
        _true_positives=true_positives,
        _class_sizes=class_sizes,
        _score_type=score_type,
        _name=name,
    )
