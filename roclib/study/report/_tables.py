"""The report's tables, with their cells as a manuscript would print them."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from roclib.roc import DecisionCurve
from roclib.study._messages import percent, sentence_case
from roclib.study.columns._cohort import Cohort
from roclib.study.columns._rules import OTHER, ColumnRule
from roclib.study.evaluate._explanations import FEWEST_ROWS
from roclib.study.evaluate._findings import (
    Achieved,
    Calibration,
    Card,
    ColumnImpact,
    Estimate,
    Evaluation,
    Formula,
    Performance,
    Term,
    Threshold,
    verdict,
)
from roclib.study.evaluate._validation import Shift
from roclib.study.model._scorer import MODEL_NAMES
from roclib.study.read._cells import name_key
from roclib.study.report._summary import CI

_NONE = "–"
_CONCLUSIONS = {"higher": "The first is higher", "lower": "The first is lower"}
_RISK_THRESHOLDS = 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5


def fixed(value: float | None, sign: str = "") -> str:
    if value is None or not math.isfinite(value):
        return _NONE
    # An interval that stops just short of zero must not seem to end on it.
    decimals = 4 if 0 < abs(value) < 0.0005 else 3
    return f"{value:{sign}z.{decimals}f}".replace("-", "−")


def digits(value: float, count: int = 6) -> str:
    """By default, enough significant digits to work a formula by hand."""
    if not math.isfinite(value):
        return _NONE
    return f"{float(f'{value:.{count}g}') + 0:.12g}".replace("-", "−")


def _interval(estimate: Estimate | None, form: Callable[[float], str] = fixed) -> str:
    return f"({form(estimate.low)} to {form(estimate.high)})" if estimate else _NONE


def _estimate(estimate: Estimate | None, form: Callable[[float], str] = fixed) -> str:
    return f"{form(estimate.value)} {_interval(estimate, form)}" if estimate else _NONE


def _fraction(value: float) -> str:
    return percent(value) if math.isfinite(value) else _NONE


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    return pd.DataFrame(list(rows), columns=list(headings), dtype=object)


def row_counts(cohort: Cohort) -> pd.DataFrame:
    counts = {"Rows read": cohort.rows_read}
    counts |= {f"Excluded: {reason}": rows for reason, rows in cohort.rows_left_out.items()}
    counts |= {"Rows analysed": len(cohort.y), "Events": int(cohort.y.sum())}
    counts |= {f"Groups ({cohort.group})": cohort.n_groups} if cohort.n_groups else {}
    return _table(["Rows", "Number"], counts.items())


def characteristics(cohort: Cohort, private: Collection[str]) -> pd.DataFrame:
    """The predictors before imputation: in all rows and, unless `private`, by outcome."""
    parts = {"All": np.ones_like(cohort.y), "Event": cohort.y, "No event": ~cohort.y}
    keys = set(map(name_key, private))

    def rows(rule: ColumnRule, column: pd.Series) -> Iterator[list[object]]:
        known, missing = [column[part].dropna() for part in parts.values()], column.isna().sum()
        known, hidden = (known[:1], [_NONE] * 2) if name_key(rule.name) in keys else (known, [])
        is_binary = not rule.levels and known[0].isin([0, 1]).all()
        for level in [1] if is_binary else rule.levels:
            cells = (f"{(v == level).sum():,} ({_fraction((v == level).mean())})" for v in known)
            yield [f"{rule.name} = {level}, n (%)", *cells, *hidden, int(missing)]
        if not (rule.levels or is_binary):
            unit = f" ({rule.unit})" if rule.unit not in ("", "%") else ""
            yield [f"{rule.name}{unit}, median (IQR)", *map(_median, known), *hidden, int(missing)]

    sizes = (f"{name} (n = {part.sum():,})" for name, part in parts.items())
    body = (row for rule in cohort.rules for row in rows(rule, cohort.X[rule.name]))
    return _table(["Characteristic", *sizes, "Missing"], body)


def _median(values: pd.Series) -> str:
    if len(values) < FEWEST_ROWS:  # It would be a single patient's value.
        return _NONE
    lower, median, upper = (digits(value, 4) for value in values.quantile([0.25, 0.5, 0.75]))
    return f"{median} ({lower} to {upper})"


def unused_columns(cohort: Cohort) -> pd.DataFrame:
    rows = ((c.name, sentence_case(c.reason)) for c in cohort.columns if c.kind == "excluded")
    return _table(["Column", "Why it is not a predictor"], rows)


def aucs(evaluation: Evaluation) -> pd.DataFrame:
    rows = (
        (
            sentence_case(MODEL_NAMES[name]) + (" (saved)" if name == evaluation.chosen else ""),
            fixed(found.auc.value),
            _interval(found.auc),
            f"{fixed(min(found.fold_aucs))} to {fixed(max(found.fold_aucs))}",
        )
        for name, found in evaluation.models.items()
    )
    return _table(["Model", "Cross-validated AUC", CI, "Range over folds"], rows)


def differences(evaluation: Evaluation) -> pd.DataFrame:
    rows = (
        (
            f"{sentence_case(MODEL_NAMES[gap.first])} minus {MODEL_NAMES[gap.second]}",
            fixed(gap.auc.value, "+"),
            _interval(gap.auc),
            _CONCLUSIONS.get(result := verdict(gap.auc), sentence_case(result)),
        )
        for gap in evaluation.differences
    )
    return _table(["Comparison", "Difference in AUC", CI, "Conclusion"], rows)


def validated_auc(auc: Estimate | None, study: Estimate | None) -> pd.DataFrame:
    estimates = {"This cohort": auc, "The study (cross-validated)": study}
    rows = ((name, fixed(e.value), _interval(e)) for name, e in estimates.items() if e)
    return _table(["Cohort", "AUC", CI], rows)


def existing_scores(performance: Performance) -> pd.DataFrame:
    rows = (
        (
            o.column,
            o.rows,
            _NONE if o.events is None else o.events,
            *map(_estimate, (o.auc, o.model_auc, o.difference)),
        )
        for o in performance.compared
    )
    estimates = (f"{name} ({CI})" for name in ("Its AUC", "Model's AUC", "Model minus score"))
    return _table(["Existing score", "Rows", "Events", *estimates], rows)


def subgroups(performance: Performance) -> pd.DataFrame:
    rows = (
        (
            f"{part.column} (missing)" if part.label is None else f"{part.column} = {part.label}",
            part.rows,
            _NONE if part.events is None else part.events,
            _estimate(part.auc),
            fixed(part.calibration.observed_over_expected if part.calibration else None),
            _estimate(part.calibration.slope if part.calibration else None),
            _estimate(part.sensitivity, percent),
            _estimate(part.specificity, percent),
        )
        for part in performance.subgroups
    )
    estimates = (f"{name} ({CI})" for name in ("Calibration slope", "Sensitivity", "Specificity"))
    return _table(["Subgroup", "Rows", "Events", f"AUC ({CI})", "O/E", *estimates], rows)


def thresholds(cuts: Mapping[str, Threshold]) -> pd.DataFrame:
    def column(cut: Threshold) -> dict[str, object]:
        return {
            "Lowest score that is predicted positive": digits(cut.score),
            "Predicted risk at that score": percent(cut.risk),
            **(_confusion(cut.achieved) if cut.achieved else {}),
        }

    columns = [column(cut) for cut in cuts.values()]
    rows = ((name, *(cells.get(name, _NONE) for cells in columns)) for name in columns[0])
    return _table(["Measure", *cuts], rows)


def _confusion(done: Achieved) -> dict[str, object]:
    return {
        f"Sensitivity ({CI})": _estimate(done.sensitivity, percent),
        f"Specificity ({CI})": _estimate(done.specificity, percent),
        f"Positive predictive value ({CI})": _estimate(done.ppv, percent),
        f"Negative predictive value ({CI})": _estimate(done.npv, percent),
        "True positives": done.true_positives,
        "False negatives": done.false_negatives,
        "False positives": done.false_positives,
        "True negatives": done.true_negatives,
    }


def calibration(found: Calibration) -> pd.DataFrame:
    intercept, slope = found.intercept, found.slope
    rows = [
        (
            "Calibration intercept",
            fixed(intercept.value if intercept else None),
            _interval(intercept),
        ),
        ("Calibration slope", fixed(slope.value if slope else None), _interval(slope)),
        ("Observed/expected events (O/E)", fixed(found.observed_over_expected), ""),
        ("Brier score", fixed(found.brier), ""),
        ("Brier score of always predicting the event rate", fixed(found.brier_of_event_rate), ""),
    ]
    return _table(["Measure", "Estimate", CI], rows)


def net_benefit(curve: DecisionCurve) -> pd.DataFrame:
    shown = np.flatnonzero(np.isin(curve.thresholds, _RISK_THRESHOLDS))
    rows = (
        (
            f"{100 * curve.thresholds[i]:g}%",
            *(
                f"{benefit[i]:z.4f}".replace("-", "−")
                for benefit in (curve.net_benefit, curve.treat_all)
            ),
        )
        for i in shown
    )
    return _table(["Threshold probability", "Net benefit: model", "Net benefit: treat all"], rows)


def impacts(columns: Iterable[ColumnImpact]) -> pd.DataFrame:
    rows = (
        (f"{column.column}: {c.label}", c.rows, percent(c.median_risk), percent(c.event_rate))
        for column in columns
        for c in column.curves
    )
    return _table(["Rows compared", "Rows", "Median predicted risk", "Observed event rate"], rows)


def formula(found: Formula, rules: Sequence[ColumnRule], *, as_log_odds: bool) -> pd.DataFrame:
    by_name, found = {rule.name: rule for rule in rules}, found.log_odds() if as_log_odds else found
    rows = [("Intercept", digits(found.intercept), "", "")]
    for term in found.terms:
        name, if_missing = _term(term, by_name[term.column])
        with np.errstate(over="ignore"):
            rows.append((name, digits(term.weight), digits(np.exp(term.weight), 4), if_missing))
    weight = "Coefficient (log-odds)" if as_log_odds else "Weight in the score"
    table = _table(["Term", weight, "Odds ratio", "If the value is missing"], rows)
    return table if as_log_odds else table.drop(columns="Odds ratio")


def _term(term: Term, rule: ColumnRule) -> tuple[str, str]:
    """A term's name, and what to do if the column's value is missing."""
    if term.kind == "missing":
        return f"{term.column} (missing)", "Add this term as well"
    if term.fill is not None:
        unit = "1, with 12% as 0.12" if rule.unit == "%" else rule.unit or "unit"
        return f"{term.column}, per {unit}", f"Use {digits(term.fill)}"
    name = f"{term.column} = {'any other value' if term.level == OTHER else term.level}"
    return (f"{name} (reference)", "Use this category") if term.reference else (name, "")


def card_items(card: Card) -> pd.DataFrame:
    rows = (
        (
            i.item,
            f"{i.points:+d}".replace("-", "−"),
            "Add the points" if i.holds_if_missing else "Add nothing",
        )
        for i in card.items
    )
    return _table(["Item", "Points", "If the value is missing"], rows)


def card_risks(card: Card, threshold: float) -> pd.DataFrame:
    rows = (
        (digits(total), percent(risk), "Positive" if total >= threshold else "Negative")
        for total, risk in zip(card.totals, card.risks, strict=True)
    )
    return _table(["Total", "Predicted risk", "Predicted class"], rows)


def card_totals(card: Card, unit: str) -> pd.DataFrame:
    """`unit` is the heading for the number of rows."""
    rates = map(percent, card.sensitivities), map(percent, card.specificities)
    rows = zip(map(digits, card.totals), card.rows, card.events, *rates, strict=False)
    return _table(["Total", unit, "Events", "Sensitivity", "Specificity"], rows)


def shifts(found: Iterable[Shift]) -> pd.DataFrame:
    def cell(shift: Shift, mean: float, sd: float) -> str:
        return f"{digits(mean, 4)} ({digits(sd, 4)})" if shift.level is None else _fraction(mean)

    rows = (
        (
            f"{s.column}, mean (SD)" if s.level is None else f"{s.column} = {s.level}",
            cell(s, s.training_mean, s.training_sd),
            cell(s, s.mean, s.sd),
            fixed(s.standardised_difference, "+"),
            _fraction(s.training_missing_fraction),
            _fraction(s.missing_fraction),
        )
        for s in found
    )
    headings = "Training data", "This cohort", "SMD", "Missing in training", "Missing here"
    return _table(["Predictor", *headings], rows)
