"""The report's tables, by the names of their files, with cells as a manuscript would print them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from roclib.roc._outcomes import Estimate
from roclib.study._messages import percent, sentence_case
from roclib.study.columns._cohort import Cohort
from roclib.study.columns._rules import OTHER, ColumnRule
from roclib.study.evaluate._cross_validation import StudyFindings
from roclib.study.evaluate._explanations import FEWEST_ROWS, as_log_odds
from roclib.study.evaluate._findings import Findings, Results, private_columns
from roclib.study.model._models import MODELS
from roclib.study.read._cells import name_key
from roclib.study.report._summary import CI

Tables = Iterator[tuple[str, pd.DataFrame]]

_NONE = "–"
_CONCLUSIONS = {"higher": "The first is higher", "lower": "The first is lower"}
_RISK_THRESHOLDS = 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5
_RATES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
}
_COUNTS = "true_positives", "false_negatives", "false_positives", "true_negatives"


def all_tables(found: Findings) -> dict[str, pd.DataFrame]:
    own = _of_study(found) if isinstance(found, StudyFindings) else _of_validation(found)
    return {name: table for name, table in (*_shared(found), *own) if len(table)}


def digits(value: float, count: int = 6) -> str:
    """By default, enough significant digits to work a formula by hand."""
    rounded = f"{float(f'{value:.{count}g}') + 0:.12g}"
    return rounded.replace("-", "−") if math.isfinite(value) else _NONE


def _fixed(value: float, sign: str = "", decimals: int = 3) -> str:
    # An interval that stops just short of zero must not seem to end on it.
    decimals = max(decimals, 4) if 0 < abs(value) < 0.0005 else decimals
    return f"{value:{sign}z.{decimals}f}".replace("-", "−") if math.isfinite(value) else _NONE


def _fraction(value: float) -> str:
    return percent(value) if math.isfinite(value) else _NONE


def _interval(estimate: Estimate, form: Callable[[float], str] = _fixed) -> str:
    return _NONE if math.isnan(estimate.low) else f"({form(estimate.low)} to {form(estimate.high)})"


def _estimate(estimate: Estimate, form: Callable[[float], str] = _fixed) -> str:
    return f"{form(estimate.value)} {_interval(estimate, form)}" if estimate else _NONE


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> pd.DataFrame:
    cells = [[_NONE if cell is None else cell for cell in row] for row in rows]
    return pd.DataFrame(cells, columns=list(headings), dtype=object)


def _estimates(headings: Sequence[str], rows: dict[str, Estimate]) -> pd.DataFrame:
    return _table(
        [*headings, CI], ((name, _fixed(e.value), _interval(e)) for name, e in rows.items())
    )


def _shared(found: Findings) -> Tables:
    cohort, results, calibration = found.cohort, found.results, found.results["calibration"]
    counts = {"Rows read": cohort.rows_read}
    counts |= {f"Excluded: {reason}": rows for reason, rows in cohort.rows_left_out.items()}
    counts |= {"Rows analysed": len(cohort.y), "Events": int(cohort.y.sum())}
    counts |= {f"Groups ({cohort.group})": cohort.n_groups} if cohort.n_groups else {}
    yield "rows", _table(["Rows", "Number"], counts.items())
    yield "cohort", _characteristics(cohort, private_columns(results))

    measures = {
        "Calibration intercept": calibration["intercept"],
        "Calibration slope": calibration["slope"],
        "Observed/expected events (O/E)": calibration["observed_over_expected"],
        "Brier score": calibration["brier"],
        "Brier score of always predicting the event rate": Estimate(
            calibration["brier_of_event_rate"]
        ),
    }
    yield "calibration", _estimates(["Measure", "Estimate"], measures)

    benefits = (
        (f"{100 * cut:g}%", *(_fixed(benefit, decimals=4) for benefit in both))
        for cut, *both in zip(*results["decision_curve"].values(), strict=True)
        if cut in _RISK_THRESHOLDS
    )
    headings = ["Threshold probability", "Net benefit: model", "Net benefit: treat all"]
    yield "net-benefit", _table(headings, benefits)

    keys = {"auc": "Its AUC", "model_auc": "Model's AUC", "difference": "Model minus score"}
    scores = (
        (other["column"], other["rows"], other["events"], *(_estimate(other[key]) for key in keys))
        for other in results["compared"]
    )
    headings = ["Existing score", "Rows", "Events", *(f"{name} ({CI})" for name in keys.values())]
    yield "existing-scores", _table(headings, scores)

    headings = [f"{name} ({CI})" for name in ("Calibration slope", "Sensitivity", "Specificity")]
    headings = ["Subgroup", "Rows", "Events", f"AUC ({CI})", "O/E", *headings]
    yield "subgroups", _table(headings, map(_subgroup, results["subgroups"]))


def _subgroup(part: Results) -> list[object]:
    name = part["column"] + (" (missing)" if part["label"] is None else f" = {part['label']}")
    ratio, slope = (
        (part["calibration"] or {}).get(k, Estimate()) for k in ("observed_over_expected", "slope")
    )
    rates = (_estimate(part[rate], percent) for rate in ("sensitivity", "specificity"))
    measures = _estimate(part["auc"]), _fixed(ratio.value), _estimate(slope), *rates
    return [name, part["rows"], part["events"], *measures]


def _characteristics(cohort: Cohort, private: Iterable[str]) -> pd.DataFrame:
    """The predictors before imputation: in all rows and, unless `private`, by outcome."""
    parts = {"All": np.ones_like(cohort.y), "Event": cohort.y, "No event": ~cohort.y}
    keys = set(map(name_key, private))

    def median(values: pd.Series) -> str:
        if len(values) < FEWEST_ROWS:  # It would be a single patient's value.
            return _NONE
        return "{} ({} to {})".format(
            *(digits(x, 4) for x in np.quantile(values, [0.5, 0.25, 0.75]))
        )

    def rows(rule: ColumnRule, column: pd.Series) -> Iterator[list[object]]:
        known, missing = [column[part].dropna() for part in parts.values()], column.isna().sum()
        known, hidden = (known[:1], [None] * 2) if name_key(rule.name) in keys else (known, [])
        is_binary = not rule.levels and known[0].isin([0, 1]).all()
        for level in [1] if is_binary else rule.levels:
            cells = (f"{(v == level).sum():,} ({_fraction((v == level).mean())})" for v in known)
            yield [f"{rule.name} = {level}, n (%)", *cells, *hidden, missing]
        if not (rule.levels or is_binary):
            unit = f" ({rule.unit})" if rule.unit not in ("", "%") else ""
            yield [f"{rule.name}{unit}, median (IQR)", *map(median, known), *hidden, missing]

    sizes = (f"{name} (n = {part.sum():,})" for name, part in parts.items())
    body = (row for rule in cohort.rules for row in rows(rule, cohort.X[rule.name]))
    return _table(["Characteristic", *sizes, "Missing"], body)


def _thresholds(saved: Results, guaranteed: Results | None = None) -> pd.DataFrame:
    def cells(cut: Results) -> dict[str, object]:
        found: dict[str, object] = {"Lowest score that is predicted positive": digits(cut["score"])}
        found["Predicted risk at that score"] = percent(cut["risk"])
        if done := cut["achieved"]:
            found |= {
                f"{name} ({CI})": _estimate(done[key], percent) for key, name in _RATES.items()
            }
            found |= {sentence_case(key.replace("_", " ")): done[key] for key in _COUNTS}
        return found

    cuts = {"Saved threshold": saved, "Guaranteed threshold": guaranteed}
    columns = {name: cells(cut) for name, cut in cuts.items() if cut}
    rows = ((name, *(column.get(name) for column in columns.values())) for name in cells(saved))
    return _table(["Measure", *columns], rows)


def _of_study(found: StudyFindings) -> Tables:
    results, saved = found.results, found.design.saved
    chosen, titles = results["models"][saved], {name: MODELS[name].title for name in MODELS}
    yield "threshold", _thresholds(chosen["threshold"], chosen["guaranteed_threshold"])
    unused = (
        (name, sentence_case(c["reason"]))
        for name, c in found.cohort.columns.items()
        if c["reason"]
    )
    yield "unused-columns", _table(["Column", "Why it is not a predictor"], unused)
    aucs = (
        (
            sentence_case(titles[name]) + " (saved)" * (name == saved),
            _fixed(model["auc"].value),
            _interval(model["auc"]),
            f"{_fixed(min(model['fold_aucs']))} to {_fixed(max(model['fold_aucs']))}",
        )
        for name, model in results["models"].items()
    )
    yield "auc", _table(["Model", "Cross-validated AUC", CI, "Range over folds"], aucs)
    gaps = (
        (
            f"{sentence_case(titles[gap['first']])} minus {titles[gap['second']]}",
            _fixed(gap["auc"].value, "+"),
            _interval(gap["auc"]),
            _CONCLUSIONS.get(gap["verdict"], sentence_case(gap["verdict"])),
        )
        for gap in results["differences"]
    )
    yield "auc-differences", _table(["Comparison", "Difference in AUC", CI, "Conclusion"], gaps)
    impacts = (
        (f"{impact.column}: {label}", rows, percent(np.median(risks)), percent(event_rate))
        for impact in found.impacts
        for label, (rows, risks, event_rate) in impact.curves.items()
    )
    headings = ["Rows compared", "Rows", "Median predicted risk", "Observed event rate"]
    yield "impact", _table(headings, impacts)
    if found.explained and found.formula:
        name = "formula" if found.explained == saved else f"formula-of-unsaved-{found.explained}"
        yield name, _formula(found.formula, found.cohort, MODELS[found.explained].has_odds_ratios)
    if results["scorecard"]:
        yield from _card(results["scorecard"], found.saved.threshold, found.cohort)


def _formula(formula: Results, cohort: Cohort, with_odds_ratios: bool) -> pd.DataFrame:
    units = {rule.name: rule.unit for rule in cohort.rules}
    formula = as_log_odds(formula) if with_odds_ratios else formula
    rows = [("Intercept", digits(formula["intercept"]), "", "")]
    for term in formula["terms"]:
        column, unit = term["column"], units[term["column"]]
        if term["kind"] == "missing":
            name, if_missing = f"{column} (missing)", "Add this term as well"
        elif term["kind"] == "number":
            unit = "1, with 12% as 0.12" if unit == "%" else unit or "unit"
            name, if_missing = f"{column}, per {unit}", f"Use {digits(term['fill'])}"
        else:
            level = "any other value" if term["level"] == OTHER else term["level"]
            name = f"{column} = {level}" + " (reference)" * term["reference"]
            if_missing = "Use this category" * term["reference"]
        with np.errstate(over="ignore"):
            rows.append(
                (name, digits(term["weight"]), digits(np.exp(term["weight"]), 4), if_missing)
            )
    weight = "Coefficient (log-odds)" if with_odds_ratios else "Weight in the score"
    table = _table(["Term", weight, "Odds ratio", "If the value is missing"], rows)
    return table if with_odds_ratios else table.drop(columns="Odds ratio")


def _card(card: Results, threshold: float, cohort: Cohort) -> Tables:
    items = (
        (
            i["item"],
            _fixed(i["points"], "+", 0),
            "Add the points" if i["holds_if_missing"] else "Add nothing",
        )
        for i in card["items"]
    )
    yield "scorecard-items", _table(["Item", "Points", "If the value is missing"], items)
    risks = (
        (digits(total), percent(risk), "Positive" if total >= threshold else "Negative")
        for total, risk in zip(card["totals"], card["risks"], strict=True)
    )
    yield "scorecard-risks", _table(["Total", "Predicted risk", "Predicted class"], risks)
    rates = map(percent, card["sensitivities"]), map(percent, card["specificities"])
    totals = zip(map(digits, card["totals"]), card["rows"], card["events"], *rates, strict=False)
    headings = [
        "Total",
        "Rows" if cohort.group else "Patients",
        "Events",
        "Sensitivity",
        "Specificity",
    ]
    yield "scorecard-totals", _table(headings, totals)


def _of_validation(found: Findings) -> Tables:
    results, training = found.results, found.saved.training
    yield "threshold", _thresholds(results["threshold"] | {"achieved": results["at_threshold"]})
    aucs = {"This cohort": results["auc"]}
    if training:
        aucs["The study (cross-validated)"] = Estimate(training.auc, *training.auc_interval)
    yield "auc", _estimates(["Cohort", "AUC"], aucs)

    def moments(shift: Results, cohort: str) -> str:
        mean, sd = shift[f"{cohort}mean"], shift[f"{cohort}sd"]
        return f"{digits(mean, 4)} ({digits(sd, 4)})" if shift["level"] is None else _fraction(mean)

    shifts = (
        (
            shift["column"] + (", mean (SD)" if shift["level"] is None else f" = {shift['level']}"),
            *(moments(shift, cohort) for cohort in ("training_", "")),
            _fixed(shift["standardised_difference"], "+"),
            *(_fraction(shift[f"{cohort}missing_fraction"]) for cohort in ("training_", "")),
        )
        for shift in results["shifts"]
    )
    headings = "Training data", "This cohort", "SMD", "Missing in training", "Missing here"
    yield "shifts", _table(["Predictor", *headings], shifts)
