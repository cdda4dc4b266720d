"""Evaluate the risks of any models in one call: a table, their differences and a figure."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations, cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_expit

from roclib._checks import check_share
from roclib._drawing import LINE_STYLES, legend_label, with_defaults
from roclib.roc._curve import Floats, roc_curve
from roclib.roc._inputs import as_probabilities, check_row_order, named_columns
from roclib.roc._intervals import paired_comparison
from roclib.roc._outcomes import Z_95, Estimate, Mask, Outcomes, as_outcomes
from roclib.roc._risks import (
    decision_curve,
    finite_log_odds,
    fit_calibration,
    frame_calibration,
    smooth_calibration,
)
from roclib.roc._score_interval import estimate_auc

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RARE = 0.03  # Below this event rate, the decision curve needs finer thresholds.
_HEADINGS = {
    "auc": "AUC",
    "slope": "Calibration slope",
    "intercept": "Calibration intercept",
    "observed_over_expected": "Observed / expected",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """The result of :func:`evaluate`. Printed, or shown in a notebook, it gives both tables.

    Attributes
    ----------
    table : DataFrame
        A row for each model, with the columns `auc`, `slope`, `intercept`,
        `observed_over_expected`, `brier` and `log_loss`. A threshold adds `sensitivity`,
        `specificity`, `ppv` and `npv`. Each has a 95% confidence interval in two more columns, such
        as `auc_low` and `auc_high`. A value that cannot be estimated is NaN.
    differences : DataFrame
        A row for each pair of models, `first` and `second`, with the `difference` of their AUCs and
        its `low`, `high`, `z` and `p_value`, as from :func:`compare_auc`.
    """

    table: pd.DataFrame
    differences: pd.DataFrame
    _outcomes: Outcomes
    _risks: dict[Hashable, Floats]
    _threshold: float | None

    def __repr__(self) -> str:
        return "\n\n".join(table.to_string() for table in self._printed_tables())

    def _repr_html_(self) -> str:
        tables = "".join(table.to_html(border=0) for table in self._printed_tables())
        # The class keeps a notebook from reading dollar signs in a name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{tables}</div>'

    def _printed_tables(self) -> list[pd.DataFrame]:
        def cell(value: float, low: float, high: float) -> str:
            interval = "" if math.isnan(low) else f" ({low:z.3f} to {high:z.3f})"
            return "–" if math.isnan(value) else f"{value:z.3f}{interval}"

        measures = {
            heading: map(cell, *(self.table[name + end] for end in ("", "_low", "_high")))
            for name, heading in _HEADINGS.items()
            if name in self.table
        }
        table = pd.DataFrame({heading: [*cells] for heading, cells in measures.items()})
        gaps = {
            f"{row.first} minus {row.second}": cell(row.difference, row.low, row.high)  # type: ignore[arg-type]
            for row in self.differences.itertuples()
        }
        tables = [table.set_axis(self.table.index).T.rename_axis(columns="Estimate (95% CI)")]
        if gaps:
            tables.append(pd.Series(gaps).to_frame("Difference in AUC (95% CI)"))
        return tables

    def plot(self, *, ax: "Sequence[Axes] | None" = None, **style: Any) -> "Figure":
        """Draw the ROC, calibration and decision curves side by side, and return the figure.

        `ax` may give three axes. matplotlib's line options apply to every model's lines.
        """
        if ax is None:
            import matplotlib.pyplot as plt

            ax = plt.subplots(1, 3, figsize=(11.5, 4.1), layout="constrained")[1]
        if np.shape(np.asarray(ax, object)) != (3,):
            raise ValueError("ax must hold three axes, one for each panel.")
        roc, calibration, decisions = ax
        y, weights = self._outcomes.positive, self._outcomes.weights
        for (name, risks), own in zip(self._risks.items(), cycle(LINE_STYLES)):
            curve = roc_curve(y, pd.Series(risks, name=str(name)), sample_weight=weights)
            curve.plot(ax=roc, **(options := with_defaults(style, **own)))
            if self._threshold is not None:
                point = curve.point_at(self._threshold)
                roc.plot(1 - point.specificity, point.sensitivity, "o", color=options["color"])
        draw_calibrations(calibration, self._outcomes, self._risks, style)
        draw_decisions(decisions, self._outcomes, self._risks, style)
        for panel, title in zip(ax, ("ROC curve", "Calibration", "Decision curve"), strict=True):
            panel.set(title=title, box_aspect=1, aspect="auto")
            panel.spines[["top", "right"]].set_visible(False)
        return roc.figure  # type: ignore[return-value]


def evaluate(
    y: ArrayLike,
    risks: pd.DataFrame | Mapping[Any, ArrayLike] | ArrayLike,
    *,
    pos_label: object = None,
    threshold: float | None = None,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> Evaluation:
    """Measure the discrimination and the calibration of one or more models, from any library.

    The examples must not have been used to fit the models, or to choose the threshold.

    Parameters
    ----------
    y, pos_label
        As in :func:`auc`. Each class needs at least two examples.
    risks : array-like, dict or DataFrame
        One model's predicted probabilities of the positive class, such as
        ``model.predict_proba(X)[:, 1]``. For several models, give a dict or a DataFrame.
    threshold : float, optional
        An example is predicted positive if its risk is at least this.
    groups, sample_weight
        As in :func:`auc_interval`. For censored outcomes, see :func:`censoring_weights`.

    Notes
    -----
    The intervals are those of :func:`auc_interval` and :func:`calibration`. The four measures at a
    threshold have Wilson's interval. Those of `observed_over_expected`, `brier` and `log_loss` are
    computed on the logarithm of the measure.

    Examples
    --------
    >>> y, risks = [0, 0, 1, 0, 1, 1], [0.1, 0.3, 0.4, 0.6, 0.7, 0.9]
    >>> evaluate(y, risks, threshold=0.5).table[["auc", "brier", "ppv"]].round(2)
            auc  brier   ppv
    Model  0.89   0.15  0.67
    """
    columns = named_columns("risks", risks, "Model")
    check_row_order(
        y=y, groups=groups, sample_weight=sample_weight, **{f"risks[{n!r}]": c for n, c in columns}
    )
    outcomes, kept = as_outcomes(y, pos_label, groups, sample_weight, needs_two_for="An interval")
    threshold = None if threshold is None else check_share("threshold", threshold)
    models = {
        n: as_probabilities(f"risks[{n!r}]", column, len(kept))[kept] for n, column in columns
    }
    if len(models) < len(columns):
        raise ValueError("Each model in risks needs a name of its own.")
    if len(models) > 1 and not hasattr(risks, "keys") and np.allclose(sum(models.values()), 1):
        raise ValueError("risks has a column for each class. Give only the positive one: [:, 1].")

    rows = []
    for values in models.values():
        found = {"auc": measure_auc(outcomes, values), **measure_risks(outcomes, values)}
        found |= {} if threshold is None else measure_flags(outcomes, values >= threshold)
        rows.append(
            {
                name + end: number
                for name, estimate in found.items()
                for end, number in zip(("", "_low", "_high"), estimate, strict=True)
            }
        )
    gaps = [
        {"first": a, "second": b, **asdict(paired_comparison(outcomes, models[a], models[b], Z_95))}
        for a, b in combinations(models, 2)
    ]
    headings = ["first", "second", "difference", "low", "high", "z", "p_value"]
    return Evaluation(
        table=pd.DataFrame(rows, pd.Index(list(models), tupleize_cols=False)),
        differences=pd.DataFrame(gaps, columns=headings),
        _outcomes=outcomes,
        _risks=models,
        _threshold=threshold,
    )


def measure_auc(outcomes: Outcomes, scores: NDArray) -> Estimate:
    """The AUC, if each class is in at least two groups, as its interval needs."""
    if outcomes.fewest_groups < 2:
        return Estimate()
    found = estimate_auc(scores, outcomes, Z_95)
    return Estimate(found.auc, *found.interval(Z_95))


def measure_risks(outcomes: Outcomes, risks: Floats) -> dict[str, Estimate]:
    y, log_odds = outcomes.positive, finite_log_odds(risks)
    intercept, slope, _ = fit_calibration(outcomes, risks, Z_95)
    return {
        "slope": slope,
        "intercept": intercept,
        "observed_over_expected": outcomes.ratio(y, risks),
        "brier": outcomes.ratio((risks - y) ** 2),
        "log_loss": outcomes.ratio(-log_expit(np.where(y, log_odds, -log_odds))),
    }


def measure_flags(outcomes: Outcomes, flags: Mask) -> dict[str, Estimate]:
    """The rates of a rule that predicts the examples in `flags` positive."""
    y = outcomes.positive
    parts = {"sensitivity": y, "specificity": ~y, "ppv": flags, "npv": ~flags}
    return {name: outcomes.rate(flags == y, among) for name, among in parts.items()}


def risk_thresholds(outcomes: Outcomes) -> Floats:
    """Whole percentages and, for a rare event, finer steps among the low risks."""
    is_rare = np.average(outcomes.positive, weights=outcomes.weights) < _RARE
    return np.union1d(np.arange(1, 50 if is_rare else 1), np.arange(10, 1000, 10)) / 1000


def draw_calibrations(
    ax: "Axes", outcomes: Outcomes, models: Mapping[Any, Floats], style: dict[str, Any]
) -> None:
    """Each model's calibration curve, on axes that end where the risks and the curves do."""
    top = 0.0
    for (name, risks), own in zip(models.items(), cycle(LINE_STYLES)):
        curve = smooth_calibration(outcomes, risks)
        curve.draw(ax, risks, legend_label(name), with_defaults(style, **own))
        top = max(top, curve.risks[-1], curve.observed.max())
    frame_calibration(ax, min(1.0, 1.05 * top))


def draw_decisions(
    ax: "Axes", outcomes: Outcomes, models: Mapping[Any, Floats], style: dict[str, Any]
) -> None:
    """Each model's decision curve, up to the thresholds at which none has any use."""
    y, cuts, useful = outcomes.positive, risk_thresholds(outcomes), []
    for (name, risks), own in zip(models.items(), cycle(LINE_STYLES)):
        named = pd.Series(risks, name=str(name))
        curve = decision_curve(y, named, thresholds=cuts, sample_weight=outcomes.weights)
        curve.plot(ax=ax, **with_defaults(style, **own))
        top = ax.get_ylim()[1]  # a little above the event rate
        useful += [top, *cuts[curve.net_benefit > 0.05 * top]]
    ax.set_xlim(0, min(1, 1.2 * max(useful) + top / 2))
