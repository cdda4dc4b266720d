"""The findings in sentences. The report, a notebook and a terminal share them."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from roclib.study._messages import (
    Notice,
    WarningKind,
    counted,
    listing,
    percent,
    printable,
    sentence_case,
    shorten,
)
from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate._findings import (
    LEVEL,
    Achieved,
    Calibration,
    Estimate,
    Evaluation,
    Goal,
    Performance,
)
from roclib.study.evaluate._validation import Validation
from roclib.study.model._scorer import MODEL_NAMES

RESEARCH_ONLY = "For research use only. This is not a basis for decisions about a patient."
CI = f"{LEVEL:.0%} CI"
EQUIVALENCE_MARGIN = 0.01  # of AUC

_TEXT_WIDTH = 85
_LARGE_SHIFT = 0.25
_WITHOUT_A_WINNER = {
    "equivalent": "The AUC of {} is equivalent to that of {}: the confidence interval of the "
    f"difference lies within ±{EQUIVALENCE_MARGIN}.",
    "inconclusive": "The comparison with {} is inconclusive for {}: the confidence interval of the "
    "difference in AUC includes 0.",
}
_ALERTS = {
    WarningKind.LEAK: "Suspected leak: {} may reveal the outcome. A column that is unknown at the "
    "time of prediction makes every result optimistically biased. If it is unknown then, leave it "
    "out of the study with --exclude.",
    WarningKind.OUT_OF_RANGE: "Some values of {} are far outside the training data. Check for "
    "other units and typing errors before you use these results.",
}


def source(inputs: Sequence[Path]) -> str:
    return f"The table was read from {inputs[0].name}." if inputs else ""


def outcome(cohort: Cohort) -> str:
    return f"{shorten(cohort.target)} = {shorten(cohort.positive)}"


def subject(model: str) -> str:
    """A model's name as it stands inside a sentence."""
    return f"the {MODEL_NAMES[model]}" if model in ("mlp", "scorecard") else MODEL_NAMES[model]


def with_interval(estimate: Estimate, form: str = ".2f") -> str:
    return f"{estimate.value:{form}} ({CI} {estimate.low:{form}} to {estimate.high:{form}})"


def as_text(table: Iterable[str], sentences: Iterable[str], notices: Sequence[Notice]) -> str:
    paragraphs = (textwrap.wrap(text, _TEXT_WIDTH) for text in (*sentences, warning_list(notices)))
    return "\n".join(map(printable, [*table, *(line for lines in paragraphs for line in lines)]))


def alerts(notices: Sequence[Notice]) -> Iterator[str]:
    """The warnings that must be read before any result."""
    kinds = {notice.kind for notice in notices}
    for kind, text in _ALERTS.items():
        if kind in kinds:
            yield text.format(_columns(notice for notice in notices if notice.kind == kind))
    for notice in notices:
        # Several columns can leak together where none does alone.
        is_hidden_leak = notice.kind == WarningKind.NEAR_PERFECT and WarningKind.LEAK not in kinds
        if is_hidden_leak or notice.kind in (
            WarningKind.TRAINING_ROWS,
            WarningKind.REVERSED_OUTCOME,
        ):
            yield notice.message
    if identifiers := _columns(notice for notice in notices if notice.suggests_group):
        yield (
            f"Patients may have several rows, because values of {identifiers} repeat. Without "
            "--group, the results may be biased and their confidence intervals too narrow."
        )


def study_findings(cohort: Cohort, evaluation: Evaluation) -> list[str]:
    chosen = evaluation.models[evaluation.chosen]
    return [
        _sample(cohort),
        f"The saved model is {subject(evaluation.chosen)}. The cross-validated estimate of its AUC "
        f"is {with_interval(chosen.auc)}. {_against_chance(chosen.auc)}The model has not been "
        "tested in a separate cohort.",
        comparison(evaluation),
        *existing_scores(evaluation.performance),
        _calibration(chosen.calibration),
        study_threshold(evaluation),
    ]


def validation_findings(validation: Validation) -> list[str]:
    found, training = validation.performance, validation.saved.training
    ranking = f"The model is {subject(validation.saved.kind)}, and it was not refitted. "
    if found.auc:
        ranking += f"Its AUC is {with_interval(found.auc)}. {_against_chance(found.auc)}"
    else:
        ranking += "The cohort has too few events or non-events to estimate its AUC. "
    if training:
        ranking += f"The study's cross-validated estimate was {training.auc:.2f}."
    return [_sample(validation.cohort), ranking.strip(), *validation_details(validation)]


def validation_details(validation: Validation) -> list[str]:
    found = validation.performance
    shifted = dict.fromkeys(
        f"'{shorten(shift.column)}'"
        for shift in validation.shifts
        if abs(shift.standardised_difference) >= _LARGE_SHIFT
    )
    return [
        *existing_scores(found),
        _calibration(found.calibration),
        f"At the saved threshold, {_rates(found.at_threshold)}",
        f"Predictors whose mean differs from the training data by at least {_LARGE_SHIFT:g} "
        f"standard deviations: {listing([*shifted]) or 'none'}.",
    ]


def auc_table(cohort: Cohort, evaluation: Evaluation) -> list[str]:
    """Lines of text, with no more digits than hold on any processor."""
    rows = {MODEL_NAMES[name]: found.auc for name, found in evaluation.models.items()}
    return [
        f"Study of {_counts(cohort)}",
        f"  {'':20}  AUC  {CI} (cross-validated)",
        *(_line(sentence_case(name), auc) for name, auc in rows.items()),
    ]


def validation_table(validation: Validation) -> list[str]:
    found = validation.performance
    rows = {
        "AUC": found.auc,
        "Calibration intercept": found.calibration.intercept,
        "Calibration slope": found.calibration.slope,
        "Sensitivity": found.at_threshold.sensitivity,
        "Specificity": found.at_threshold.specificity,
    }
    return [
        f"Validation of {subject(validation.saved.kind)} for {_counts(validation.cohort)}",
        f"  {'':17} Estimate  {CI}",
        *(_line(name, estimate, width=21) for name, estimate in rows.items()),
        f"  {'Observed/expected':21} {found.calibration.observed_over_expected or math.inf:5.2f}",
    ]


def comparison(evaluation: Evaluation) -> str:
    """Each model against logistic regression or, without it, against the saved model."""
    baseline = "logistic" if "logistic" in evaluation.models else evaluation.chosen
    sentences, others = [], {result: list[str]() for result in _WITHOUT_A_WINNER}
    for gap in (gap for gap in evaluation.differences if baseline in (gap.first, gap.second)):
        other, sign = (gap.first, 1) if gap.second == baseline else (gap.second, -1)
        if gap.clear:
            way = "higher" if sign * gap.auc.value > 0 else "lower"
            size = abs(gap.auc.value)
            amount = f"{size:.3f}" if size >= 0.001 else "less than 0.001"
            sentences.append(
                f"{sentence_case(subject(other))} has a {way} AUC than {subject(baseline)}, by "
                f"{amount}."
            )
        else:
            others[verdict(gap.auc)].append(subject(other))
    for result, names in others.items():
        if names:
            sentences.append(_WITHOUT_A_WINNER[result].format(subject(baseline), listing(names)))
    if better := evaluation.better_model:
        sentences.append(
            f"To save {subject(better)}, which outperforms the saved model, run the study again "
            f"with --model {better}."
        )
    return " ".join(sentences) or "No other model was fitted for comparison."


def verdict(gap: Estimate) -> str:
    """What the confidence interval of a difference shows about the first of two AUCs."""
    if gap.low <= 0 <= gap.high:
        return "equivalent" if max(-gap.low, gap.high) < EQUIVALENCE_MARGIN else "inconclusive"
    return "higher" if gap.low > 0 else "lower"


def existing_scores(performance: Performance) -> Iterator[str]:
    for other in performance.compared:
        if other.auc and other.difference:
            way = verdict(other.difference)
            yield (
                f"The existing score '{shorten(other.column)}' has an AUC of "
                f"{other.auc.value:.2f}. The difference, model minus score, is "
                f"{with_interval(other.difference, '+.3f')}. "
                f"The {'comparison' if way == 'inconclusive' else 'AUC of the model'} is {way}."
            )


def purpose(goal: Goal) -> str:
    """What completes "The threshold was chosen ..."."""
    if goal.value is None:
        return "to maximise the sum of sensitivity and specificity (Youden's index)"
    if goal.kind == "cost_ratio":
        return (
            f"to minimise the cost, with a false negative {goal.value:g} times as costly as a "
            "false positive"
        )
    return f"for a {goal.kind} of {100 * goal.value:g}%"


def study_threshold(evaluation: Evaluation) -> str:
    chosen, goal = evaluation.models[evaluation.chosen], evaluation.goal
    assert chosen.threshold.achieved is not None
    text = f"The threshold was chosen {purpose(goal)}. In the held-out rows, "
    text += _rates(chosen.threshold.achieved)
    if goal.kind in ("sensitivity", "specificity"):
        text += (
            f" In a new cohort, the {goal.kind} can be below its target up to half of the time. "
        )
        if safer := chosen.guaranteed and chosen.guaranteed.achieved:
            text += f"With a threshold that reaches the target with {LEVEL:.0%} confidence, "
            text += _rates(safer, ppv=False)
        text += evaluation.no_guarantee or ""
    return text.strip()


def warning_list(notices: Sequence[Notice]) -> str:
    named = dict.fromkeys(
        notice.kind if notice.column is None else f"{notice.kind} ({shorten(notice.column, 30)})"
        for notice in notices
    )
    return (
        f"{counted(len(notices), 'warning')}: {listing([*named])}." if notices else "No warnings."
    )


def _sample(cohort: Cohort) -> str:
    groups = (
        f", from {cohort.n_groups:,} values of '{shorten(cohort.group)}'," if cohort.group else ""
    )
    return (
        f"The analysis used {counted(len(cohort.y), 'row')}{groups} and "
        f"{counted(len(cohort.rules), 'predictor')}. An event means {outcome(cohort)}, which "
        f"occurred in {counted(cohort.y.sum(), 'row')} ({percent(cohort.y.mean())})."
        + "".join(f" Rows left out with {why}: {n:,}." for why, n in cohort.rows_left_out.items())
    )


def _counts(cohort: Cohort) -> str:
    text = f"{outcome(cohort)}: {counted(len(cohort.y), 'row')}, {counted(cohort.y.sum(), 'event')}"
    left_out = [f"{rows:,} with {reason}" for reason, rows in cohort.rows_left_out.items()]
    return f"{text} (left out: {', '.join(left_out)})" if left_out else text


def _line(name: str, estimate: Estimate | None, width: int = 19) -> str:
    if estimate is None:
        return f"  {name:{width}} cannot be estimated"
    return f"  {name:{width}} {estimate.value:z5.2f}  {estimate.low:z.2f} to {estimate.high:z.2f}"


def _against_chance(auc: Estimate) -> str:
    if auc.low > 0.5:
        return ""
    if auc.high < 0.5:
        return "This is worse than chance, whose AUC is 0.50. "
    return "This does not show that the model is better than chance, whose AUC is 0.50. "


def _calibration(found: Calibration) -> str:
    text = (
        f"The mean predicted risk is {percent(found.mean_risk)}, and the observed event rate is "
        f"{percent(found.event_rate)}."
    )
    if (shift := found.intercept) and not shift.low <= 0 <= shift.high:
        text += f" The predicted risks are too {'low' if shift.low > 0 else 'high'} on average."
    if slope := found.slope:
        text += f" The calibration slope is {with_interval(slope)}"
        if slope.high < 0:
            text += ", so events are rarer where the predicted risk is higher"
        elif slope.high < 1 or slope.low > 1:
            text += f", so the predicted risks vary too {'much' if slope.high < 1 else 'little'}"
        text += "."
    return text


def _rates(done: Achieved, *, ppv: bool = True) -> str:
    text = (
        f"the sensitivity was {percent(done.sensitivity.value)} and the specificity was "
        f"{percent(done.specificity.value)}."
    )
    if ppv and done.ppv:
        text += f" Of the rows predicted positive, {percent(done.ppv.value)} had the event."
    return text


def _columns(notices: Iterable[Notice]) -> str:
    names = dict.fromkeys(notice.column for notice in notices)
    return listing([f"'{shorten(name)}'" for name in names if name is not None])
