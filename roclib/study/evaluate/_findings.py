"""What a study and a validation both find: the measures of fixed predictions, as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.roc import AverageCurve, RocCurve, decision_curve, roc_curve
from roclib.roc._evaluation import measure_auc, measure_flags, measure_risks, risk_thresholds
from roclib.roc._intervals import paired_comparison
from roclib.roc._outcomes import Z_95, Estimate, Mask, Outcomes
from roclib.roc._risks import fit_calibration, smooth_calibration
from roclib.study._messages import quoted
from roclib.study._notices import Kind, Notice
from roclib.study.columns._cohort import Cohort
from roclib.study.model._model_file import SavedModel

# A part of results.json, with an Estimate where the file has a value and its interval. The keys are
# public, and the book's page on the command line describes them.
Results = dict[str, Any]
_Subgroup = tuple[str, str | None]  # a column and a label, which is None where the label is missing

EQUIVALENCE_MARGIN = 0.01  # A smaller difference in AUC is too small to matter.
_FEW_EVENTS, _FEWEST_PATIENTS = 30, 10
_MOST_BINS, _EVENTS_PER_BIN, _FEWEST_ROWS_PER_BIN = 10, 5, 10


@dataclass(frozen=True, eq=False, kw_only=True)
class Findings:
    """`cohort.notices` holds every warning. Only the last two fields describe single rows."""

    cohort: Cohort
    saved: SavedModel
    results: Results
    predictions: pd.DataFrame
    risks: NDArray[np.float64]  # of the saved model


def verdict(gap: Estimate) -> Literal["equivalent", "higher", "lower", "inconclusive"]:
    """What the confidence interval of a difference shows about the first of two AUCs."""
    if max(-gap.low, gap.high) < EQUIVALENCE_MARGIN:
        return "equivalent"
    return "higher" if gap.low > 0 else "lower" if gap.high < 0 else "inconclusive"


def measure(cohort: Cohort, scores: NDArray, risks: NDArray, flags: Mask) -> Results:
    """The performance of one model's predictions. `flags` marks the predicted positives."""
    outcomes, y = cohort.outcomes, cohort.y
    if y.all() or not y.any():
        raise ValueError(
            f"The rows have no {'non-events' if y.any() else 'events'}. Performance can be "
            "measured only if there are both events and non-events."
        )
    parts = _subgroups(cohort)
    hidden = _hidden_subgroups(parts, outcomes)

    def of_subgroup(key: _Subgroup, rows: Mask) -> Results:
        known = {"column": key[0], "label": key[1], "rows": rows.sum()}
        if key in hidden:
            estimates = dict.fromkeys(["auc", "sensitivity", "specificity"], Estimate())
            return known | {"events": None, "calibration": None} | estimates
        part = outcomes.only(rows)
        rates = measure_flags(part, flags[rows])
        return known | {
            "events": y[rows].sum(),
            "auc": measure_auc(part, scores[rows]),
            "calibration": calibration(part, risks[rows]),
            "sensitivity": rates["sensitivity"],
            "specificity": rates["specificity"],
        }

    cuts = risk_thresholds(outcomes)
    benefit = decision_curve(y, risks, thresholds=cuts, sample_weight=outcomes.weights)
    return {
        "rows": len(y),
        "events": y.sum(),
        "auc": measure_auc(outcomes, scores),
        "roc_curve": on_grid(roc_curve(y, scores, sample_weight=outcomes.weights)),
        "calibration": calibration(outcomes, risks),
        "decision_curve": {
            k: getattr(benefit, k) for k in ("thresholds", "net_benefit", "treat_all")
        },
        "at_threshold": at_threshold(outcomes, flags),
        "compared": [_compare(cohort, name, scores, bool(hidden)) for name in cohort.compared],
        "subgroups": [of_subgroup(key, rows) for key, rows in parts.items()],
    }


def on_grid(curve: RocCurve | AverageCurve) -> dict[str, NDArray[np.float64]]:
    """The curve at fixed rates, which keeps files small and leaves no corner of one patient."""
    fpr = np.arange(201) / 200
    return {"fpr": np.append(0, fpr), "tpr": np.append(0, curve.tpr_at(fpr))}


def at_threshold(outcomes: Outcomes, flags: Mask) -> Results:
    y = outcomes.positive
    return {
        "true_positives": np.sum(y & flags),
        "false_negatives": np.sum(y & ~flags),
        "false_positives": np.sum(~y & flags),
        "true_negatives": np.sum(~y & ~flags),
        **measure_flags(outcomes, flags),
    }


def calibration(outcomes: Outcomes, risks: NDArray) -> Results:
    y, weights = outcomes.positive, outcomes.weights
    rate, measures = np.average(y, weights=weights), measure_risks(outcomes, risks)
    curve = smooth_calibration(outcomes, risks) if measures["slope"] else None
    return measures | {
        "mean_risk": np.average(risks, weights=weights),
        "event_rate": rate,
        "brier_of_event_rate": rate * (1 - rate),
        "curve": curve and {"predicted": curve.risks, "observed": curve.observed},
        "note": None if curve else fit_calibration(outcomes, risks, Z_95)[2],
        "bins": [
            {
                "rows": len(rows),
                "predicted": np.average(risks[rows], weights=outcomes.weight[rows]),
                "observed": outcomes.rate(y, rows),
            }
            for rows in _bins(y, risks)
        ],
    }


def _bins(y: Mask, risks: NDArray) -> list[NDArray[np.intp]]:
    """Bins of about equal size. Tied risks stay together, since the file may be sorted by y."""
    order = np.argsort(risks, stable=True)
    ordered = risks[order]
    count = int(np.clip(min(y.sum(), (~y).sum()) // _EVENTS_PER_BIN, 2, _MOST_BINS))
    cuts = [0]
    for cut in ordered.searchsorted(ordered[np.arange(1, count) * len(y) // count]):
        if min(cut - cuts[-1], len(y) - cut) >= _FEWEST_ROWS_PER_BIN:
            cuts.append(cut)
    return np.split(order, cuts[1:])


def _compare(cohort: Cohort, column: str, scores: NDArray, has_hidden: bool) -> Results:
    """An existing score beside the model's, on the rows that have both."""
    known = np.isfinite(cohort.compared[column])
    part, other, scores = cohort.outcomes.only(known), cohort.compared[column][known], scores[known]
    auc, difference, curve = measure_auc(part, other), Estimate(), None
    if auc:
        gap = paired_comparison(part, scores, other, Z_95)
        difference = Estimate(gap.difference, gap.low, gap.high)
        curve = on_grid(roc_curve(part.positive, other, sample_weight=part.weights))
    return {
        "column": column,
        "rows": known.sum(),
        # The rows without the score could be exactly a hidden subgroup.
        "events": None if has_hidden and not known.all() else part.positive.sum(),
        "auc": auc,
        "model_auc": measure_auc(part, scores),
        "difference": difference,
        "roc_curve": curve,
    }


def _subgroups(cohort: Cohort) -> dict[_Subgroup, Mask]:
    parts = {}
    for column, labels in cohort.subgroups.items():
        codes, names = pd.factorize(pd.Series(labels), sort=True, use_na_sentinel=False)
        for code, name in enumerate(names):
            parts[column, None if pd.isna(name) else str(name)] = codes == code
    return parts


def _hidden_subgroups(parts: dict[_Subgroup, Mask], outcomes: Outcomes) -> set[_Subgroup]:
    """The small subgroups, and enough others that subtraction cannot give their figures."""
    y, patients = outcomes.positive, outcomes.n_groups
    by_size = sorted(parts, key=lambda key: patients(parts[key]))
    small = [key for key in by_size if patients(parts[key]) < _FEWEST_PATIENTS]
    hidden = set(small)
    # The total minus a column's shown categories describes its hidden ones together.
    for column in {column for column, _ in small}:
        pooled = np.zeros(len(y), bool)
        for key in (key for key in by_size if key[0] == column):
            if key in hidden or patients(pooled) < _FEWEST_PATIENTS or y[pooled].mean() in (0, 1):
                hidden.add(key)
                pooled |= parts[key]
    # Categories of several columns can give one too, as a region minus one of its two sites does.
    for key in small:
        while terms := _terms_that_give(
            parts[key], {k: parts[k] for k in by_size if k not in hidden}
        ):
            hidden.add(terms[0])
    return hidden


def _terms_that_give(wanted: Mask, shown: dict[_Subgroup, Mask]) -> list[_Subgroup]:
    """The shown subgroups that give the wanted rows by addition and subtraction, if any do."""
    columns = np.column_stack([wanted, np.ones_like(wanted), *shown.values()])
    patterns = np.unique(columns, axis=0).astype(float)
    weights = np.linalg.lstsq(patterns[:, 1:], patterns[:, 0])[0]
    if not np.allclose(patterns[:, 1:] @ weights, patterns[:, 0]):
        return []
    return [key for key, weight in zip(shown, weights[1:], strict=True) if abs(weight) > 1e-6]


def private_columns(results: Results) -> list[str]:
    """The columns with a hidden subgroup. No table may split their values by outcome."""
    return [
        *dict.fromkeys(part["column"] for part in results["subgroups"] if part["events"] is None)
    ]


def scarcer_class(outcomes: Outcomes) -> tuple[int, str]:
    """The number of patients in the smaller class, and what to call them."""
    events, others = map(outcomes.n_groups, (outcomes.positive, ~outcomes.positive))
    return min((events, "patients with an event"), (others, "patients without an event"))


def size_notices(outcomes: Outcomes, results: Results) -> Iterator[Notice]:
    """The warnings that a class, or a subgroup, is too small."""
    count, patients = scarcer_class(outcomes)
    if count < _FEW_EVENTS:
        finding = f"The number of {patients} is only {count}."
        advice = "The estimates are imprecise, and their confidence intervals may be too narrow."
        yield Notice(None, Kind.ROUGH_INTERVALS, finding, advice)
    for column in private_columns(results):
        finding = f"Some subgroups of {quoted(column)} have no results."
        advice = (
            f"Those of a subgroup with under {_FEWEST_PATIENTS} patients could reveal a patient's "
            "outcome. Another subgroup is hidden too if subtraction would give them."
        )
        yield Notice(column, Kind.SMALL_SUBGROUPS, finding, advice)
