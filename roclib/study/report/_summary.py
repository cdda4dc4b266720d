"""The findings in sentences. The report, a notebook and a terminal share them."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

from roclib.study._messages import counted, listing, percent, printable, sentence_case, shorten
from roclib.study._notices import Kind, Notice, by_kind
from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate._findings import (
    EQUIVALENCE_MARGIN,
    LEVEL,
    Achieved,
    Calibration,
    Estimate,
    Evaluation,
    Goal,
    Performance,
    verdict,
)
from roclib.study.evaluate._validation import Validation
from roclib.study.model._scorer import MODEL_NAMES

RESEARCH_ONLY = "For research use only. This is not a basis for decisions about a patient."
CI = f"{LEVEL:.0%} CI"

_TEXT_WIDTH = 85
_LARGE_SHIFT = 0.25
_WITHOUT_A_WINNER = {
    "equivalent": "The AUC of {} is equivalent to that of {}: the confidence interval of the "
    f"difference lies within ±{EQUIVALENCE_MARGIN}.",
    "inconclusive": "The comparison with {} is inconclusive for {}: the confidence interval of the "
    "difference in AUC includes 0.",
}
_SUSPECTED_LEAK = (
    "Suspected leak: {} may reveal the outcome. A column that is unknown at the time of prediction "
    "makes every result optimistically biased. If it is unknown then, leave it out of the study "
    "with --exclude."
)


def source(table: object) -> str:
    return (
        f"The table was read from {Path(table).name}." if isinstance(table, str | PathLike) else ""
    )


def outcome(cohort: Cohort) -> str:
    return f"{shorten(cohort.target)} = {' or '.join(map(shorten, cohort.labels.positive))}"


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
    kinds = by_kind(notices)
    if leaks := [n for n in kinds.get(Kind.LEAK, []) if not n.answered_by]:
        yield _SUSPECTED_LEAK.format(_columns(leaks))
    if Kind.LEAK not in kinds:  # Several columns can leak together where none does alone.
        yield from (notice.message for notice in kinds.get(Kind.NEAR_PERFECT, []))
    for kind in Kind.TRAINING_ROWS, Kind.REVERSED_OUTCOME:
        yield from (notice.message for notice in kinds.get(kind, []))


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
        if (result := verdict(gap.auc)) in others:
            others[result].append(subject(other))
        else:
            way = "higher" if sign * gap.auc.value > 0 else "lower"
            sentences.append(
                f"{sentence_case(subject(other))} has a {way} AUC than {subject(baseline)}, by "
                f"{abs(gap.auc.value):.3f}."
            )
    for conclusion, names in others.items():
        if names:
            sentences.append(
                _WITHOUT_A_WINNER[conclusion].format(subject(baseline), listing(names))
            )
    if better := evaluation.better_model:
        sentences.append(
            f"To save {subject(better)}, which outperforms the saved model, run the study again "
            f"with --model {better}."
        )
    return " ".join(sentences) or "No other model was fitted for comparison."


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


def shortfall(evaluation: Evaluation) -> str:
    """How the rate in a new cohort can differ from the one that the threshold was chosen for."""
    rate = evaluation.goal.kind
    if evaluation.card:
        return f"A scorecard has few possible totals, so its {rate} can be far from the target."
    return f"In a new cohort, the {rate} can be below its target up to half of the time."


def study_threshold(evaluation: Evaluation) -> str:
    chosen, goal = evaluation.models[evaluation.chosen], evaluation.goal
    assert chosen.threshold.achieved is not None
    text = f"The threshold was chosen {purpose(goal)}. In the held-out rows, "
    text += _rates(chosen.threshold.achieved)
    if goal.kind in ("sensitivity", "specificity"):
        text += f" {shortfall(evaluation)} "
        if safer := chosen.guaranteed and chosen.guaranteed.achieved:
            text += f"With a threshold that reaches the target with {LEVEL:.0%} confidence, "
            text += _rates(safer, ppv=False)
        text += evaluation.no_guarantee or ""
    return text.strip()


def warning_list(notices: Sequence[Notice]) -> str:
    kinds = by_kind(notice for notice in notices if not notice.is_note)
    return f"Warnings: {kind_list(kinds)}." if kinds else "No warnings."


def kind_list(kinds: Mapping[Kind, Sequence[Notice]]) -> str:
    """Each kind with its columns, as in "leak ('icu_days'), rough_intervals"."""
    columns = {kind: _columns(notices) for kind, notices in kinds.items()}
    return ", ".join(f"{kind} ({names})" if names else kind for kind, names in columns.items())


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
