"""Measure predictions against outcomes: held-out rows in a study, or a later cohort."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from roclib.roc import (
    AverageCurve,
    RocCurve,
    auc_interval,
    calibration,
    compare_auc,
    decision_curve,
    roc_curve,
)
from roclib.roc._log_odds import fit_intercept
from roclib.roc._risks import finite_log_odds
from roclib.study.columns._cohort import groups_by_class
from roclib.study.evaluate._findings import (
    Achieved,
    Calibration,
    CalibrationBin,
    ComparedScore,
    Estimate,
    Performance,
    Subgroup,
)
from roclib.study.evaluate._intervals import proportion_interval, with_groups
from roclib.study.evaluate._subgroups import hidden_subgroups, hiding_notices, rows_of_subgroups
from roclib.study.model._fitting import Rows

Mask = NDArray[np.bool_]

_RARE = 0.03
_MOST_BINS, _EVENTS_PER_BIN, _FEWEST_ROWS_PER_BIN = 10, 5, 10


def measure(
    y: Mask,
    scores: NDArray,
    risks: NDArray,
    flags: Mask,
    *,
    groups: Rows | None = None,
    compared: Mapping[str, NDArray] | None = None,
    subgroups: Mapping[str, Any] | None = None,
) -> Performance:
    """Measure fixed predictions. `y` must hold both classes, and `groups` are numbers from 0.

    `flags` marks the rows that are predicted positive. `compared` holds existing scores, with NaN
    where one is missing, and `subgroups` holds columns of labels, with None where one is missing.
    """
    if y.all() or not y.any():
        raise ValueError(
            f"The rows have no {'non-events' if y.any() else 'events'}. Performance can be "
            "measured only if there are both events and non-events."
        )
    groups = np.arange(len(y)) if groups is None else groups
    others = tuple(
        _compare(column, y, scores, values, groups) for column, values in (compared or {}).items()
    )
    parts = rows_of_subgroups(subgroups or {})
    hidden = hidden_subgroups(parts, y, groups)
    if hidden:  # The rows without an existing score could be exactly a hidden subgroup.
        others = tuple(
            other if other.rows == len(y) else replace(other, events=None) for other in others
        )
    return Performance(
        rows=len(y),
        events=int(y.sum()),
        auc=_auc(y, scores, groups),
        roc_curve=on_grid(roc_curve(y, scores)),
        calibration=measure_calibration(y, risks, groups),
        decision_curve=decision_curve(y, risks, thresholds=_risk_thresholds(y)),
        at_threshold=measure_flags(y, flags, groups),
        compared=others,
        subgroups=tuple(
            Subgroup(column=column, label=label, rows=int(rows.sum()))
            if (column, label) in hidden
            else Subgroup(
                column=column,
                label=label,
                rows=int(rows.sum()),
                events=int(y[rows].sum()),
                auc=_auc(y[rows], scores[rows], groups[rows]),
                calibration=measure_calibration(y[rows], risks[rows], groups[rows]),
                sensitivity=_rate(flags, rows & y, groups),
                specificity=_rate(~flags, rows & ~y, groups),
            )
            for (column, label), rows in parts.items()
        ),
        notices=tuple(hiding_notices(hidden)),
    )


def _risk_thresholds(y: Mask) -> NDArray[np.float64]:
    """Whole percentages and, for a rare event, finer steps among the low risks."""
    finer = np.arange(1, 50 if y.mean() < _RARE else 1)
    return np.union1d(finer, np.arange(10, 1000, 10)) / 1000


def on_grid(curve: RocCurve | AverageCurve) -> dict[str, NDArray[np.float64]]:
    """A grid keeps the files small, and leaves no corner that belongs to one patient."""
    fpr = np.arange(201) / 200
    return {"fpr": np.append(0, fpr), "tpr": np.append(0, curve.tpr_at(fpr))}


def _auc(y: Mask, scores: NDArray, groups: Rows) -> Estimate | None:
    """With its confidence interval, which needs each class in at least two groups."""
    if min(groups_by_class(y, groups)) < 2:
        return None
    found = auc_interval(y, scores, groups=groups)
    return Estimate(found.auc, found.low, found.high)


def _compare(column: str, y: Mask, scores: NDArray, other: NDArray, groups: Rows) -> ComparedScore:
    known = np.isfinite(other)
    y, scores, other, groups = y[known], scores[known], other[known], groups[known]
    result = ComparedScore(column=column, rows=len(y), events=int(y.sum()))
    if (auc := _auc(y, other, groups)) is None:
        return result
    gap = compare_auc(y, scores, other, groups=groups)
    return replace(
        result,
        auc=auc,
        model_auc=_auc(y, scores, groups),
        difference=Estimate(gap.difference, gap.low, gap.high),
        roc_curve=on_grid(roc_curve(y, other)),
    )


def _rate(hits: Mask, among: Mask, groups: Rows) -> Estimate | None:
    return proportion_interval(hits[among], groups[among]) if among.any() else None


def measure_flags(y: Mask, flags: Mask, groups: Rows) -> Achieved:
    return Achieved(
        true_positives=int(np.sum(y & flags)),
        false_negatives=int(np.sum(y & ~flags)),
        false_positives=int(np.sum(~y & flags)),
        true_negatives=int(np.sum(~y & ~flags)),
        sensitivity=proportion_interval(flags[y], groups[y]),
        specificity=proportion_interval(~flags[~y], groups[~y]),
        ppv=_rate(y, flags, groups),
        npv=_rate(~y, ~flags, groups),
    )


def measure_calibration(y: Mask, risks: NDArray, groups: Rows) -> Calibration:
    result = Calibration(
        bins=tuple(
            CalibrationBin(
                rows=len(rows),
                predicted=float(risks[rows].mean()),
                observed=proportion_interval(y[rows], groups[rows]),
            )
            for rows in _bins(y, risks)
        ),
        mean_risk=float(risks.mean()),
        event_rate=float(y.mean()),
        brier=float(np.mean((risks - y) ** 2)),
        brier_of_event_rate=float(y.var()),
        observed_over_expected=int(y.sum()) / float(risks.sum()) if risks.any() else None,
    )
    if y.all() or not y.any():
        return replace(result, note="The calibration slope needs both events and non-events.")
    try:
        found = calibration(y, risks)
    except ValueError as error:
        return replace(result, note=str(error))

    log_odds = finite_log_odds(risks)
    shifted = expit(log_odds + found.intercept)
    fitted = expit(found.slope * log_odds + fit_intercept(found.slope * log_odds, y, ~y))
    weights = fitted * (1 - fitted)
    offsets = log_odds - np.average(log_odds, weights=weights)
    # Each row's influence on an estimate is its term of the gradient, over the information.
    on_intercept = (y - shifted) / np.sum(shifted * (1 - shifted))
    on_slope = (y - fitted) * offsets / np.sum(weights * offsets**2)
    return replace(
        result,
        intercept=with_groups(found.intercept, found.intercept_interval, on_intercept, groups),
        slope=with_groups(found.slope, found.slope_interval, on_slope, groups),
        curve=dict(zip(("predicted", "observed"), found.curve(), strict=True)),
    )


def _bins(y: Mask, risks: NDArray) -> list[Rows]:
    """Bins of about equal size. Tied risks stay together, since the file may be sorted by y."""
    order = np.argsort(risks, stable=True)
    ordered = risks[order]
    count = int(np.clip(min(y.sum(), (~y).sum()) // _EVENTS_PER_BIN, 2, _MOST_BINS))
    cuts = [0]
    for cut in ordered.searchsorted(ordered[np.arange(1, count) * len(y) // count]):
        if min(cut - cuts[-1], len(y) - cut) >= _FEWEST_ROWS_PER_BIN:
            cuts.append(cut)
    return np.split(order, cuts[1:])
