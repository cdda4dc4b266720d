"""Evaluate risks (predicted probabilities): their calibration, and their value for decisions."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, logit

from roclib._drawing import axes_or_new, draw_line, finish_square, show_legend
from roclib.roc._curve import Floats
from roclib.roc._delong import normal_quantile
from roclib.roc._inputs import as_positive_mask, as_probabilities, check_row_order, name_of
from roclib.roc._log_odds import fit_intercept, fit_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CERTAIN_LOG_ODDS = math.log(999)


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
    _positive: NDArray[np.bool_]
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
        risks, distinct = self._risks, np.unique(self._risks)
        grid = np.linspace(distinct[0], distinct[-1], 100)
        centres = np.unique(distinct[np.searchsorted(distinct, grid)])
        # A larger dataset can use a smaller fraction of its examples for each point.
        n_neighbours = int(min(2 / 3 * len(risks), 2 * len(risks) ** 0.8))
        observed = [_local_fit(risks - centre, self._positive, n_neighbours) for centre in centres]
        return centres, np.clip(observed, 0, 1)

    def plot(self, *, ax: "Axes | None" = None, label: str | None = None, **style: Any) -> "Axes":
        """Draw the smooth curve above a histogram of the risks, and return the axes.

        The arguments are those of :meth:`RocCurve.plot`.
        """
        ax = axes_or_new(ax, (4.5, 4.5))
        line = draw_line(ax, *self.curve(), label, self._name or "Model", style)
        counts, edges = np.histogram(self._risks, bins=50, range=(0, 1))
        ax.stairs(0.12 * counts / counts.max(), edges, fill=True, color=line.get_color(), alpha=0.3)
        finish_square(ax, "Predicted risk", "Observed fraction of positives", legend="upper left")
        return ax


def calibration(
    y: ArrayLike, risk: ArrayLike, *, pos_label: object = None, level: float = 0.95
) -> Calibration:
    """Measure how well risks agree with the observed fraction of positives.

    The examples must be independent, and must not have been used to fit the model.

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
    check_row_order(y=y, risk=risk)
    positive = as_positive_mask(y, pos_label)
    risks = as_probabilities("risk", risk, len(positive))
    log_odds = finite_log_odds(risks)
    _check_overlap(positive, log_odds)
    intercept = fit_intercept(log_odds, positive, ~positive)
    information = np.sum(expit(log_odds + intercept) * expit(-log_odds - intercept))
    intercept_error = 1 / math.sqrt(information)
    _, slope, slope_error = fit_line(log_odds, positive, ~positive)
    return Calibration(
        intercept=intercept,
        intercept_interval=(intercept - z * intercept_error, intercept + z * intercept_error),
        slope=slope,
        slope_interval=(slope - z * slope_error, slope + z * slope_error),
        observed_over_expected=float(positive.sum() / risks.sum()),
        brier=float(np.mean((risks - positive) ** 2)),
        _positive=positive,
        _risks=risks,
        _name=name_of(risk),
    )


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


def _local_fit(offsets: Floats, positive: NDArray[np.bool_], n_neighbours: int) -> float:
    """The height at offset 0 of a straight line that is fitted to the nearest examples."""
    width = np.partition(np.abs(offsets), n_neighbours)[n_neighbours]
    if width == 0:
        return float(positive[offsets == 0].mean())
    x = np.clip(offsets, -width, width) / width
    weight = (1 - np.abs(x) ** 3) ** 3
    mean_x, mean_y = np.average(x, weights=weight), np.average(positive, weights=weight)
    variance = np.sum(weight * (x - mean_x) ** 2)
    slope = np.sum(weight * (x - mean_x) * positive) / variance if variance else 0
    return float(mean_y - slope * mean_x)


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
        show_legend(ax, "upper right", last=("Treat all", "Treat none"))
        return ax


def decision_curve(
    y: ArrayLike, risk: ArrayLike, *, pos_label: object = None, thresholds: ArrayLike | None = None
) -> DecisionCurve:
    """The net benefit of acting on risks, at each risk threshold (Vickers and Elkin, 2006).

    At a threshold *t*, the examples with risk ≥ *t* are predicted positive, or "treated". The
    net benefit is (TP − FP × *t* / (1 − *t*)) / *n*. It depends on the prevalence, so the examples
    must be a sample of the population in which the decisions will be made.

    Parameters
    ----------
    y, risk, pos_label
        As in :func:`calibration`.
    thresholds : float or array-like, optional
        At least 0 and below 1. The default is 0.01, 0.02, ..., 0.99.

    Examples
    --------
    >>> result = decision_curve([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8], thresholds=[0.2, 0.5])
    >>> result.net_benefit, result.treat_all
    (array([0.4375, 0.25  ]), array([0.375, 0.   ]))
    """
    check_row_order(y=y, risk=risk)
    positive = as_positive_mask(y, pos_label)
    risks = as_probabilities("risk", risk, len(positive))
    cuts = np.arange(1, 100) / 100 if thresholds is None else np.atleast_1d(thresholds)
    cuts = as_probabilities("thresholds", cuts)
    if cuts.max() == 1:
        raise ValueError("thresholds must be below 1, where a false positive's cost is infinite.")
    true_positives, false_positives = (
        len(of_class) - np.searchsorted(np.sort(of_class), cuts)
        for of_class in (risks[positive], risks[~positive])
    )
    odds, prevalence = cuts / (1 - cuts), float(positive.mean())
    return DecisionCurve(
        thresholds=cuts,
        net_benefit=(true_positives - odds * false_positives) / len(risks),
        treat_all=prevalence - odds * (1 - prevalence),
        _prevalence=prevalence,
        _name=name_of(risk),
    )
