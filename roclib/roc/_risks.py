"""Evaluate risks (predicted probabilities): their calibration, and their value for decisions."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from roclib._drawing import axes_or_new, draw_line, finish_square, legend_label, show_legend
from roclib.roc._curve import Floats, wilson_interval
from roclib.roc._delong import normal_quantile
from roclib.roc._inputs import as_probabilities, check_row_order, name_of
from roclib.roc._log_odds import fit_intercept, fit_line
from roclib.roc._outcomes import Estimate, Outcomes, as_outcomes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CERTAIN_LOG_ODDS = math.log(999)
_STRIP = 0.075  # the height of a histogram of risks, as a fraction of the axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Calibration:
    """The result of :func:`calibration`.

    Attributes
    ----------
    intercept : float
        The constant that, added to every log-odds, makes the mean risk equal the fraction of
        positives. It is ideally 0, and negative if the risks are too high.
    intercept_interval : (float, float)
        Its Wald confidence interval.
    slope : float
        The coefficient of the log-odds in a logistic regression that has its own intercept.
        It is ideally 1, and below 1 if the risks are too extreme.
    slope_interval : (float, float)
        Its Wald confidence interval.
    observed_over_expected : float
        The number of positives divided by the sum of the risks. It is ideally 1.
    brier : float
        The mean squared difference between the risk and the label (0 or 1). Lower is better.
    """

    intercept: float
    intercept_interval: tuple[float, float]
    slope: float
    slope_interval: tuple[float, float]
    observed_over_expected: float
    brier: float
    _outcomes: Outcomes
    _risks: Floats
    _name: str | None

    def __repr__(self) -> str:
        return (
            f"<Calibration: intercept {self.intercept:z.2f}, slope {self.slope:.2f}, "
            f"observed/expected {self.observed_over_expected:.2f}, Brier {self.brier:.3f}>"
        )

    def curve(self) -> tuple[Floats, Floats]:
        """The smooth calibration curve: up to 100 risks, and the fraction of positives at each.

        It is a local linear regression (loess) of the labels on the risks. It is unreliable
        where there are few examples.
        """
        return smooth_calibration(self._outcomes, self._risks)[:2]

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None, **style: Any) -> "Axes":
        """Draw the smooth curve above a histogram of the risks, and return the axes.

        The curve has a pointwise 95% confidence band. The arguments are those of
        :meth:`RocCurve.plot`.
        """
        ax = axes_or_new(ax, (4.5, 4.9))
        label = legend_label(self._name or "Model") if label is None else label
        smooth_calibration(self._outcomes, self._risks).draw(ax, self._risks, label, style)
        frame_calibration(ax, 1.0)
        return ax


def calibration(
    y: ArrayLike,
    risk: ArrayLike,
    *,
    pos_label: object = None,
    level: float = 0.95,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Calibration:
    """Measure how well risks agree with the observed fraction of positives.

    The examples must not have been used to fit the model.

    Parameters
    ----------
    y, pos_label
        As in :func:`auc`.
    risk : array-like of shape (n,)
        Each example's predicted probability of being positive, from 0 to 1. The log-odds of
        exactly 0 and 1 are infinite, so in the intercept and the slope these count as 0.001 and
        0.999, or as the most extreme other risk if that is more extreme.
    level : float
        The confidence level.
    groups, sample_weight
        As in :func:`auc_interval`. With either, each Wald interval is widened to the robust
        (sandwich) one if that is wider.

    Raises
    ------
    ValueError
        If a risk is outside [0, 1], or if the slope has no finite estimate because the risks are
        constant or separate the classes.

    Examples
    --------
    >>> calibration([0, 0, 0, 1, 0, 1, 1, 1], [0.1] * 4 + [0.9] * 4)
    <Calibration: intercept 0.00, slope 0.50, observed/expected 1.00, Brier 0.210>
    """
    z = normal_quantile(level)
    check_row_order(y=y, risk=risk, groups=groups, sample_weight=sample_weight)
    outcomes, kept = as_outcomes(y, pos_label, groups, sample_weight)
    risks, weight = as_probabilities("risk", risk, len(kept))[kept], outcomes.weight
    intercept, slope, why_no_slope = fit_calibration(outcomes, risks, z)
    if why_no_slope:
        raise ValueError(why_no_slope)
    return Calibration(
        intercept=intercept.value,
        intercept_interval=(intercept.low, intercept.high),
        slope=slope.value,
        slope_interval=(slope.low, slope.high),
        observed_over_expected=float(np.sum(weight * outcomes.positive) / np.sum(weight * risks)),
        brier=float(np.mean(weight * (risks - outcomes.positive) ** 2)),
        _outcomes=outcomes,
        _risks=risks,
        _name=name_of(risk),
    )


def fit_calibration(outcomes: Outcomes, risks: Floats, z: float) -> tuple[Estimate, Estimate, str]:
    """The calibration intercept and slope, and a sentence that says why if the slope is NaN."""
    y, weight, log_odds = outcomes.positive, outcomes.weight, finite_log_odds(risks)
    if y.all() or not y.any():
        return Estimate(), Estimate(), "The calibration slope needs both events and non-events."

    def with_interval(value: float, fitted: Floats, term: Floats | float) -> Estimate:
        """The estimate of the coefficient of `term`, in a regression with these log-odds."""
        variances = expit(fitted) * expit(-fitted)
        effects, information = weight * term, np.sum(weight * variances * term**2)
        margin = z * math.sqrt(np.sum(variances * effects**2))
        if outcomes.groups is not None or outcomes.weights is not None:
            margin = max(margin, outcomes.robust_margin(effects * (y - expit(fitted)), z))
        margin = float(margin / information)
        return Estimate(value, value - margin, value + margin)

    shift = fit_intercept(log_odds, weight * y, weight * ~y)
    intercept = with_interval(shift, log_odds + shift, 1.0)
    try:
        _check_overlap(y, log_odds)
        line = fit_line(log_odds, weight * y, weight * ~y)
    except ValueError as error:
        return intercept, Estimate(), str(error)
    fitted = line.intercept + line.slope * log_odds
    centre = np.average(log_odds, weights=weight * expit(fitted) * expit(-fitted))
    return intercept, with_interval(line.slope, fitted, log_odds - centre), ""


def finite_log_odds(risks: Floats) -> Floats:
    """The log-odds, in which a risk of 0 or 1 is no more extreme than 0.999 or another risk."""
    log_odds = logit(risks)
    furthest = np.max(abs(log_odds), where=np.isfinite(log_odds), initial=_CERTAIN_LOG_ODDS)
    return log_odds.clip(-furthest, furthest)


def _check_overlap(positive: NDArray[np.bool_], log_odds: Floats) -> None:
    """A logistic regression has a finite solution only if the two classes overlap."""
    of_positives, of_negatives = log_odds[positive], log_odds[~positive]
    if log_odds.min() == log_odds.max():
        cause = "the risks are constant"
    elif of_positives.min() >= of_negatives.max() or of_negatives.min() >= of_positives.max():
        cause = "the risks separate the two classes"
    else:
        return
    raise ValueError(f"The calibration slope cannot be estimated: {cause}.")


class SmoothCurve(NamedTuple):
    """A calibration curve, with the ends of its pointwise 95% confidence band."""

    risks: Floats
    observed: Floats
    low: Floats
    high: Floats

    def draw(self, ax: "Axes", all_risks: Floats, label: str, style: dict[str, Any]) -> None:
        """Draw the curve and its band, and a histogram of `all_risks` in a strip below 0."""
        lone_point: dict[str, Any] = {"marker": "o"} if len(self.risks) == 1 else {}
        colour = ax.plot(self.risks, self.observed, label=label, **lone_point | style)[
            0
        ].get_color()
        ax.fill_between(self.risks, self.low, self.high, color=colour, alpha=0.15, linewidth=0)
        counts, edges = np.histogram(all_risks, bins=50, range=(0, self.risks[-1] or 1))
        floor = _STRIP * _strips(ax)
        heights = floor + 0.9 * _STRIP * counts / counts.max()
        look = {"color": colour, "alpha": 0.6, "transform": ax.get_xaxis_transform()}
        ax.stairs(heights, edges, baseline=floor, fill=True, gid="strip", **look)  # type: ignore[arg-type]


def frame_calibration(ax: "Axes", top: float) -> None:
    """Label axes that run from 0 to `top`, and keep their foot free for the histograms."""
    finish_square(ax, "Predicted risk", "Observed fraction of positives", legend="upper left")
    foot = min(_STRIP * (_strips(ax) + 0.3), 0.6)
    ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-1.02 * top * foot / (1 - foot), 1.02 * top))
    ticks = ax.xaxis.get_major_locator().tick_values(0, top)
    ax.set_yticks([tick for tick in ticks if 0 <= tick <= 1.02 * top])


def _strips(ax: "Axes") -> int:
    return sum(patch.get_gid() == "strip" for patch in ax.patches)


def smooth_calibration(outcomes: Outcomes, risks: Floats) -> SmoothCurve:
    y, distinct = outcomes.positive, np.unique(risks)
    grid = np.linspace(distinct[0], distinct[-1], 100)
    centres = np.unique(distinct[np.searchsorted(distinct, grid)])
    # A larger dataset can use a smaller fraction of its examples for each point.
    n_neighbours, points = int(min(2 / 3 * len(risks), 2 * len(risks) ** 0.8)), []
    for centre in centres:
        near, shares = _local_line(risks - centre, outcomes.weight, n_neighbours)
        observed = float(np.clip(np.sum(shares * y[near]), 0, 1))
        # The fit is a weighted mean of labels, and so it is as precise as a fraction of this many.
        size, effects = 1 / np.sum(shares**2), shares * (y[near] - observed)
        if outcomes.groups is not None and effects.any():
            clustered = np.sum(np.bincount(outcomes.groups[near], effects) ** 2)
            size /= max(1, clustered / np.sum(effects**2))
        points.append((observed, *wilson_interval(observed, size)))
    return SmoothCurve(centres, *np.transpose(points))


def _local_line(offsets: Floats, weight: Floats, n_neighbours: int) -> tuple[NDArray, Floats]:
    """The nearest examples, and each one's share in the height of their straight line at 0."""
    distances = np.abs(offsets)
    width = np.partition(distances, n_neighbours)[n_neighbours]
    near = np.flatnonzero((distances < width) | (distances == 0))
    x = offsets[near] / (width or 1)
    kernel = weight[near] * (1 - np.abs(x) ** 3) ** 3
    mean_x = np.average(x, weights=kernel)
    variance = np.sum(kernel * (x - mean_x) ** 2)
    tilt = mean_x * (x - mean_x) / variance if variance else 0
    return near, kernel * (1 / kernel.sum() - tilt)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DecisionCurve:
    """The result of :func:`decision_curve`.

    Attributes
    ----------
    thresholds : ndarray
        The risk thresholds.
    net_benefit : ndarray
        At each threshold, the net benefit of treating the examples with ``risk >= threshold``.
    treat_all : ndarray
        The net benefit of treating every example. That of treating none is always 0.
    """

    thresholds: Floats
    net_benefit: Floats
    treat_all: Floats
    _prevalence: float
    _name: str | None

    def __repr__(self) -> str:
        low, high = self.thresholds.min(), self.thresholds.max()
        return f"<DecisionCurve: {len(self.thresholds)} thresholds from {low:g} to {high:g}>"

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None, **style: Any) -> "Axes":
        """Draw the net benefit with those of treating all and none, and return the axes.

        The arguments are those of :meth:`RocCurve.plot`.
        """
        ax = axes_or_new(ax, (5.5, 4))
        order = np.argsort(self.thresholds)
        thresholds, treat_all = self.thresholds[order], self.treat_all[order]
        is_first = "Treat none" not in [line.get_label() for line in ax.lines]
        # Models that are evaluated on the same examples share their reference lines.
        is_shared = any(np.array_equal(line.get_ydata(), treat_all) for line in ax.lines)
        line = draw_line(
            ax, thresholds, self.net_benefit[order], label, self._name or "Model", style
        )
        if is_first:
            ax.plot(thresholds, treat_all, "--", color="0.4", linewidth=1, label="Treat all")
            ax.axhline(0, linestyle=":", color="0.4", linewidth=1, label="Treat none")
        elif not is_shared:
            ax.plot(thresholds, treat_all, "--", color=line.get_color(), linewidth=1)
        # No net benefit exceeds the prevalence, and large negative values are of no interest.
        top = max(1.1 * self._prevalence, 0 if is_first else ax.get_ylim()[1])
        ax.set(xlabel="Risk threshold", ylabel="Net benefit", ylim=(-top / 4, top))
        show_legend(ax, "best", last=("Treat all", "Treat none"))
        return ax


def decision_curve(
    y: ArrayLike,
    risk: ArrayLike,
    *,
    pos_label: object = None,
    thresholds: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> DecisionCurve:
    """The net benefit of acting on risks, at each risk threshold (Vickers and Elkin, 2006).

    At a threshold *t*, the examples with risk ≥ *t* are predicted positive, or "treated". The
    net benefit is (TP − FP × *t* / (1 − *t*)) / *n*. It depends on the prevalence, so the examples
    must be a sample of the population in which the decisions will be made.

    Parameters
    ----------
    y, risk, pos_label, sample_weight
        As in :func:`calibration`.
    thresholds : float or array-like, optional
        At least 0 and below 1. The default is 0.01, 0.02, ..., 0.99.

    Examples
    --------
    >>> result = decision_curve([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8], thresholds=[0.2, 0.5])
    >>> result.net_benefit, result.treat_all
    (array([0.4375, 0.25  ]), array([0.375, 0.   ]))
    """
    check_row_order(y=y, risk=risk, sample_weight=sample_weight)
    outcomes, kept = as_outcomes(y, pos_label, None, sample_weight)
    risks = as_probabilities("risk", risk, len(kept))[kept]
    cuts = np.arange(1, 100) / 100 if thresholds is None else np.atleast_1d(thresholds)
    cuts = as_probabilities("thresholds", cuts)
    if cuts.max() == 1:
        raise ValueError("thresholds must be below 1, where a false positive's cost is infinite.")
    positive, weight, falling = outcomes.positive, outcomes.weight, np.argsort(-risks, stable=True)
    treated = np.searchsorted(-risks[falling], -cuts, "right")
    true_positives, false_positives = (
        np.append(0, np.cumsum((weight * of_class)[falling]))[treated]
        for of_class in (positive, ~positive)
    )
    odds, prevalence = cuts / (1 - cuts), float(np.mean(weight * positive))
    return DecisionCurve(
        thresholds=cuts,
        net_benefit=(true_positives - odds * false_positives) / len(risks),
        treat_all=prevalence - odds * (1 - prevalence),
        _prevalence=prevalence,
        _name=name_of(risk),
    )
