"""What a study found, in plain sentences. The report, a notebook and a terminal share them."""

from collections.abc import Iterable, Iterator, Sequence

from roclib.study._messages import (
    Notice,
    WarningKind,
    counted,
    listing,
    percent,
    sentence_case,
    shorten,
)
from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate._findings import LEVEL, Difference, Evaluation, Goal
from roclib.study.model._scorer import MODEL_NAMES

RESEARCH_ONLY = "For research use only. This is not a basis for decisions about a patient."
_INTRODUCTIONS = {
    "roger": "The saved model, ROGER's weighted sum of the columns,",
    "mlp": "The saved model, the balanced network,",
    "logistic": "The saved model, logistic regression,",
}


def all_notices(cohort: Cohort, evaluation: Evaluation) -> list[Notice]:
    """Those that can void everything else come first."""
    notices = [*cohort.notices, *evaluation.notices]
    return sorted(notices, key=lambda n: (n.kind != WarningKind.LEAK, not n.suggests_group))


def outcome(cohort: Cohort) -> str:
    return f"{shorten(cohort.target)} = {shorten(cohort.positive)}"


def subject(model: str) -> str:
    """A model's name as it stands inside a sentence."""
    return f"the {MODEL_NAMES[model]}" if model == "mlp" else MODEL_NAMES[model]


def alerts(notices: Sequence[Notice]) -> Iterator[str]:
    """What must be read before any figure."""
    if leaks := _columns(notice for notice in notices if notice.kind == WarningKind.LEAK):
        yield (
            f"Suspected leak: {listing(leaks)} may give the outcome away. A column that is not "
            "known at the time of prediction makes every figure here too good. Check, and leave "
            "it out with --exclude."
        )
    else:  # Several columns can leak together where none does alone.
        yield from (notice.message for notice in notices if notice.kind == WarningKind.NEAR_PERFECT)
    if identifiers := _columns(notice for notice in notices if notice.suggests_group):
        yield (
            f"Patients may have several rows, to judge by {listing(identifiers)}. Without --group, "
            "the figures may be too good and their intervals too narrow."
        )


def sample(cohort: Cohort, evaluation: Evaluation) -> str:
    design = evaluation.design
    groups = f" in {counted(design.groups, 'group')}" if design.groups else ""
    return (
        f"The study used {counted(design.rows, 'row')}{groups}, and "
        f"{counted(len(cohort.rules), 'column')} to predict from. An event means "
        f"{outcome(cohort)}: there were {design.positives:,} "
        f"({percent(design.positives / design.rows)})."
    )


def ranking(evaluation: Evaluation) -> str:
    auc = evaluation.models[evaluation.chosen].auc
    figure = (
        f"{_INTRODUCTIONS[evaluation.chosen]} has an AUC of {auc.value:.2f} ({LEVEL:.0%} "
        f"confidence interval {auc.low:.2f} to {auc.high:.2f}). This is a cross-validated "
        "estimate: the model has not been tested on a separate cohort."
    )
    if not beats_chance(evaluation):
        return f"{figure} That is not clearly better than chance, which gets 0.50."
    return (
        f"{figure} Given one row with the event and one without, it ranks them correctly "
        f"{percent(auc.value)} of the time. Chance gets 50%."
    )


def beats_chance(evaluation: Evaluation) -> bool:
    return evaluation.models[evaluation.chosen].auc.low > 0.5


def auc_table(cohort: Cohort, evaluation: Evaluation) -> list[str]:
    """Lines of text, with no more digits than hold on any processor."""
    design = evaluation.design
    scope = " (cross-validated)" if design.includes_refitting else ", without refitting"
    return [
        f"Study of {outcome(cohort)}: {counted(design.rows, 'row')}, {design.positives:,} events",
        f"  {'':20} AUC   {LEVEL:.0%} interval{scope}",
        *(
            f"  {sentence_case(MODEL_NAMES[name]):20} {found.auc.value:.2f}  "
            f"{found.auc.low:.2f} to {found.auc.high:.2f}"
            for name, found in evaluation.models.items()
        ),
    ]


def comparison(evaluation: Evaluation) -> str:
    gaps = [gap for gap in evaluation.differences if gap.second == "logistic"]
    sentences = [f"{sentence_case(subject(gap.first))} {_verdict(gap)}." for gap in gaps]
    if [gap.first for gap in gaps] == ["roger", "mlp"] and not any(gap.clear for gap in gaps):
        sentences = [
            "There is no clear difference from logistic regression, for ROGER or for the network."
        ]
    if better := evaluation.better_model:
        sentences.append(
            f"{sentence_case(subject(better))} has a higher AUC than the saved model. "
            f"To save it instead, run the study again with --model {better}."
        )
    return " ".join(sentences) or "Logistic regression was not compared with another model."


def only_just(gap: Difference) -> bool:
    """Whether an interval a third wider would reach zero. Refitting can add about that much."""
    low, high = gap.auc.low, gap.auc.high
    return gap.clear and min(abs(low), abs(high)) < (high - low) / 6


def purpose(goal: Goal) -> str:
    """What completes "The threshold was set ..."."""
    if goal.value is None:
        return "for the greatest sum of sensitivity and specificity"
    if goal.kind == "cost_ratio":
        return f"for the least cost, counting a missed event as {goal.value:g} times a false alarm"
    return f"for a {goal.kind} of {100 * goal.value:g}%"


def flagging(evaluation: Evaluation) -> str:
    done = evaluation.models[evaluation.chosen].threshold.achieved
    assert done is not None
    flagged = (
        f"Among the flagged rows, {percent(done.ppv.value)} had the event."
        if done.ppv
        else "So it flagged nobody."
    )
    return (
        f"With its threshold set {purpose(evaluation.goal)}, {subject(evaluation.chosen)} flagged "
        f"{percent(done.sensitivity.value)} of the events and "
        f"{percent(1 - done.specificity.value)} of the other rows. {flagged}"
    )


def shortfall(goal: Goal) -> str | None:
    if goal.value is None or goal.kind == "cost_ratio":
        return None
    return f"About half of new samples will fall short of the wanted {goal.kind}."


def guarantee(evaluation: Evaluation) -> str | None:
    safer = evaluation.models[evaluation.chosen].guaranteed
    if safer is None or safer.achieved is None:
        return evaluation.no_guarantee
    return (
        f"The guaranteed threshold flagged {percent(safer.achieved.sensitivity.value)} of the "
        f"events and {percent(1 - safer.achieved.specificity.value)} of the other rows."
    )


def pointer(notices: Sequence[Notice]) -> str:
    """Send the reader of a summary to the warnings."""
    columns = _columns(notices)
    which = "the warning" if len(notices) == 1 else f"the {len(notices):,} warnings"
    check = f", and check {listing(columns)}" if columns else ""
    return f"Before you rely on any of this, read {which}{check}."


def warning_list(notices: Sequence[Notice]) -> str:
    named = dict.fromkeys(
        notice.kind if notice.column is None else f"{notice.kind} ({shorten(notice.column, 30)})"
        for notice in notices
    )
    return (
        f"{counted(len(notices), 'warning')}: {listing([*named])}." if notices else "No warnings."
    )


def _columns(notices: Iterable[Notice]) -> list[str]:
    names = dict.fromkeys(notice.column for notice in notices)
    return [f"'{shorten(name)}'" for name in names if name is not None]


def _verdict(gap: Difference) -> str:
    if not gap.clear:
        return "shows no clear difference from logistic regression"
    way, size = "better" if gap.auc.low > 0 else "worse", abs(gap.auc.value)
    amount = f"{size:.3f}" if size >= 0.001 else "less than 0.001"
    doubt = ", but that is only just clear and may be luck" if only_just(gap) else ""
    return f"ranks {way} than logistic regression, by {amount} in AUC{doubt}"
