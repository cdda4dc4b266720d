"""Apply a saved model to another cohort with outcomes, and measure how it performs there."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from msgspec.structs import replace as replace_fields
from scipy.stats import chi2

from roclib.study._messages import counted, listed, percent, quoted
from roclib.study._notices import Answer, Kind, Notice, keeping, settle
from roclib.study.columns._cohort import Cohort, cohort_from, groups_by_class
from roclib.study.columns._column import Column, Mask
from roclib.study.columns._outcome import LabelledRows, Roles, code_notices, labelled_rows
from roclib.study.columns._repeats import duplicate_rows, repeated_identifiers
from roclib.study.evaluate._cross_validation import FEW_EVENTS
from roclib.study.evaluate._findings import Performance
from roclib.study.evaluate._performance import measure
from roclib.study.model._model_file import SavedModel, TrainingRecord
from roclib.study.model._new_rows import needed_names
from roclib.study.model._ranges import CategoricalSummary, NumericSummary
from roclib.study.model._scoring import NO_DATA, ScoredRows, score_rows
from roclib.study.read._cells import label_key, name_key, one_or_many
from roclib.study.read._table import Reading, Source, read_table

_TOO_CLOSE = 1e-4  # the chance that another sample of the same population is as similar
_MOST_FREEDOM = 10  # Columns are correlated, so many of them give little further evidence.


@dataclass(frozen=True, kw_only=True)
class Shift:
    """A numeric column, or one level of a category, in the training rows and in the new cohort.

    A level's mean is its fraction of the values. A quantity that is unknown is NaN.
    """

    column: str
    level: str | None
    training_mean: float
    training_sd: float
    training_missing_fraction: float
    mean: float
    sd: float
    missing_fraction: float
    standardised_difference: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Validation:
    """`cohort.notices` holds every warning, and `scored` the columns that scoring adds."""

    saved: SavedModel
    cohort: Cohort
    scored: pd.DataFrame
    performance: Performance
    shifts: tuple[Shift, ...]


def validate(
    saved: SavedModel, table: Source, roles: Roles, reading: Reading, questions: Iterable[Notice]
) -> Validation:
    """A QuestionError asks the table's questions together with the caller's own `questions`."""
    labelled = _labelled_rows(saved, table, roles, reading)
    names = needed_names(labelled.table, saved.rules)
    rules = tuple(
        replace_fields(rule, missing=(*rule.missing, *labelled.codes.of_predictor(name)))
        for rule, name in zip(saved.rules, names, strict=True)
    )
    rows = score_rows(replace(saved, rules=rules), labelled.table, labelled.keep)
    notices = [*questions, *rows.notices, *labelled.notices, *_unscored(rows, labelled.target)]
    notices += _column_notices(saved, labelled, rows, names)

    reasons = rows.results["not_scored"].to_numpy()
    kept = labelled.without(reasons == NO_DATA, "no data")
    kept = kept.without(reasons[reasons != NO_DATA] != "", "an unusable value")
    X = rows.X[reasons == ""].reset_index(drop=True)
    scored = rows.results[reasons == ""].drop(columns="not_scored").astype({"flag": bool})
    if len(np.unique(kept.y)) < 2:
        settle(notices, kept.keep)  # The answers may bring the missing rows back.
    if X.empty:
        raise ValueError("No row with an outcome can be scored.")
    performance = measure(
        kept.y,
        *(scored[column].to_numpy() for column in ("score", "risk", "flag")),
        groups=kept.groups,
        compared=kept.compared,
        subgroups=kept.subgroups,
    )
    shifts = tuple(_shifts(saved, X))
    notices += [*performance.notices, *_cohort_notices(saved, kept, shifts)]
    if performance.auc and performance.auc.high < 0.5:
        notices.append(_reversed_outcome(kept, performance.auc.value))
    cohort = cohort_from(
        kept, X=X, rules=saved.rules, columns=(), notices=settle(notices, kept.keep)
    )
    return Validation(
        saved=saved, cohort=cohort, scored=scored, performance=performance, shifts=shifts
    )


def _labelled_rows(
    saved: SavedModel, table: Source, roles: Roles, reading: Reading
) -> LabelledRows:
    """The rows with an outcome. Where an option is not given, the model's study supplies it."""
    needed = [rule.name for rule in saved.rules]
    target = saved.target if roles.target is None else roles.target
    if name_key(target) in map(name_key, needed):
        raise ValueError(f"--target names {quoted(target)}, which is a predictor of the model.")
    wanted = [*needed, target, *one_or_many(roles.group)]
    read = read_table(table, wanted, reading, optional=one_or_many(saved.group))
    names = set(map(name_key, read.columns))
    if roles.target is None and name_key(target) not in names:
        raise ValueError(
            f"The table has no column {quoted(target)}, which was the study's outcome. Name the "
            "outcome with --target. For rows without outcomes, use 'roclib score'."
        )
    group = saved.group if roles.group is None and name_key(saved.group) in names else roles.group
    labelled = labelled_rows(read, replace(roles, target=target, group=group), saved.labels)
    if not len(labelled.y):
        raise ValueError("No row has both an outcome and a group.")
    return labelled


def _unscored(rows: ScoredRows, target: str) -> Iterator[Notice]:
    reasons = rows.results["not_scored"]
    if unscored := int((reasons != "").sum()):
        share, commonest = unscored / len(reasons), reasons[reasons != ""].value_counts().index
        yield Notice(
            None,
            Kind.UNSCORED_ROWS,
            f"The model gives no risk for {counted(unscored, 'row')} ({percent(share)}). Reasons: "
            f"{listed(commonest.tolist(), 5)}.",
            "These rows were left out.",
            size=share,
            seen="Declare any code with --missing. To score a column as it is, give it to --keep.",
            answers=(keeping("To leave these rows out", target),),
        )


def _column_notices(
    saved: SavedModel, labelled: LabelledRows, rows: ScoredRows, predictors: list[str]
) -> Iterator[Notice]:
    """What --missing matched, and any sign that patients repeat."""
    columns, target = labelled.table.columns, labelled.target
    for name in predictors:
        if codes := labelled.codes.of_predictor(name):
            yield from code_notices(labelled.codes, [Column(name, columns[name], codes)])
    if labelled.group is not None:
        return
    used = {*predictors, target, *labelled.compared}
    others = (Column(name, cells) for name, cells in columns.items() if name not in used)
    yield from repeated_identifiers(others, rows.X, labelled.y, can_exclude=False)
    yield from duplicate_rows(rows.X, target)
    if saved.group is not None:
        yield Notice(
            None,
            Kind.UNKNOWN_GROUP,
            f"The study's group was {quoted(saved.group)}, but the table has no such column.",
            size=1,
            seen="If another column identifies the patients, name it with --group.",
            answers=(keeping("If each patient has one row", target),),
        )


def _reversed_outcome(kept: LabelledRows, auc: float) -> Notice:
    present = set(map(label_key, kept.table.columns[kept.target].unique()))
    positive, negative = (
        tuple(label for label in labels if label_key(label) in present)
        for labels in (kept.labels.positive, kept.labels.negative)
    )
    return Notice(
        None,
        Kind.REVERSED_OUTCOME,
        f"The model's AUC is only {auc:.2f}, so the outcome may be coded in the opposite way.",
        size=1,
        answers=(
            Answer(f"If {listed(negative)} means an event", "--positive", negative),
            keeping(f"If {listed(positive)} does", kept.target),
        ),
    )


def _cohort_notices(
    saved: SavedModel, kept: LabelledRows, shifts: tuple[Shift, ...]
) -> Iterator[Notice]:
    events, others = groups_by_class(kept.y, kept.groups)
    count, kind = min((events, "an event"), (others, "no event"))
    if count < FEW_EVENTS:
        finding = f"The number of patients with {kind} is only {count}."
        advice = "The estimates are imprecise, and their confidence intervals may be too narrow."
        yield Notice(None, Kind.ROUGH_INTERVALS, finding, advice)
    if saved.training and _is_training_set(saved.training, kept.y, shifts):
        yield Notice(
            None,
            Kind.TRAINING_ROWS,
            "This cohort seems to be the one that the model was trained on, which would make the "
            "results optimistically biased.",
            size=1,
            seen=f"It has {len(kept.y):,} rows and {kept.y.sum():,} events, and the study had "
            f"{saved.training.rows:,} and {saved.training.events:,}. Their predictors agree more "
            "closely than chance allows. A validation needs other patients.",
            answers=(keeping("To go on with these rows", kept.target),),
        )


def _is_training_set(training: TrainingRecord, y: Mask, shifts: Iterable[Shift]) -> bool:
    """Whether the means, deviations and event rate agree too well for a separate sample."""
    rate = training.events / training.rows
    gaps = [(y.mean() - rate) / math.sqrt(rate * (1 - rate))]
    last_column = None
    for shift in (shift for shift in shifts if shift.training_sd > 0):
        # A category's first level follows from the others, as a 0/1 deviation does from its mean.
        if shift.level is None or shift.column == last_column:
            gaps.append(shift.standardised_difference)
        if not math.isclose(shift.training_sd**2, shift.training_mean * (1 - shift.training_mean)):
            gaps.append(math.sqrt(2) * (shift.sd / shift.training_sd - 1))
        last_column = shift.column
    # In a separate sample each square is about 1. One extreme row must not hide the agreement.
    squares = np.fmin(np.square(gaps) / (1 / len(y) + 1 / training.rows), 1)
    freedom = min(len(squares), _MOST_FREEDOM)
    limit = chi2.ppf(_TOO_CLOSE, freedom) / freedom
    if abs(len(y) - training.rows) <= 0.05 * training.rows:
        limit = max(limit, 3 / training.rows)  # what one different row can cause
    return bool(squares.mean() < limit)


def _shifts(saved: SavedModel, X: pd.DataFrame) -> Iterator[Shift]:
    for index, rule in enumerate(saved.rules):
        known = X[rule.name].dropna()
        for level, mean, sd, missing in _training_moments(saved, index):
            values = known if level is None else known == level
            new_mean, new_sd = float(values.mean()), float(values.std(ddof=0))
            gap, pooled = new_mean - mean, math.hypot(sd, new_sd) / math.sqrt(2)
            yield Shift(
                column=rule.name,
                level=level,
                training_mean=mean,
                training_sd=sd,
                training_missing_fraction=missing,
                mean=new_mean,
                sd=new_sd,
                missing_fraction=1 - len(known) / len(X),
                standardised_difference=gap / pooled if pooled else math.nan if gap else 0.0,
            )


def _training_moments(
    saved: SavedModel, index: int
) -> Iterator[tuple[str | None, float, float, float]]:
    """A column's level, mean, standard deviation and missing fraction, for each of its shifts."""
    rule = saved.rules[index]
    match saved.training and saved.training.columns[rule.name]:
        case NumericSummary(mean=mean, sd=sd, missing_fraction=missing):
            yield None, mean, sd, missing
        case CategoricalSummary(level_fractions=fractions, missing_fraction=missing):
            for level, fraction in fractions.items():
                yield level, fraction, math.sqrt(abs(fraction * (1 - fraction))), missing
        case _:  # A version 1 model has only its features' moments, which include imputed values.
            for feature in (f for f in saved.scorer.features if f.column == index):
                if feature.kind == "number":
                    yield None, feature.centre, feature.scale, math.nan
                elif feature.kind == "level":
                    sd = math.sqrt(abs(feature.centre * (1 - feature.centre)))
                    yield rule.levels[feature.level], feature.centre, sd, math.nan
