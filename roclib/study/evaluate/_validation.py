"""Apply a saved model to another cohort with outcomes, and measure how it performs there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from roclib.study._messages import Notice, WarningKind, by_importance, quoted
from roclib.study.columns._cohort import Cohort, cohort_from, groups_by_class
from roclib.study.columns._column import Column
from roclib.study.columns._outcome import LabelledRows, code_notices, labelled_rows
from roclib.study.columns._predictors import repeated_identifier
from roclib.study.columns._rules import check_decimal
from roclib.study.evaluate._cross_validation import FEW_EVENTS
from roclib.study.evaluate._findings import Performance
from roclib.study.evaluate._performance import measure
from roclib.study.model._model_file import SavedModel
from roclib.study.model._new_rows import apply_rules
from roclib.study.model._ranges import CategoricalSummary, NumericSummary
from roclib.study.model._scoring import score_rows
from roclib.study.read._cells import name_key
from roclib.study.read._table import Source, read_table

_OUT_OF_RANGE_ADVICE = (
    "Check the units, and look for typing errors and codes for missing values. These rows are "
    "included in the results."
)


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
    saved: SavedModel,
    table: Source,
    *,
    target: object,
    positive: object,
    group: object,
    compare: object,
    subgroup: object,
    missing: object,
    decimal: str | None,
    **reading: Any,
) -> Validation:
    decimal, needed = check_decimal(decimal), [rule.name for rule in saved.rules]
    outcome = saved.target if target is None else target
    if name_key(outcome) in map(name_key, needed):
        raise ValueError(f"--target names {quoted(outcome)}, which is a predictor of the model.")
    read = read_table(table, [*needed, outcome, *[group] * (group is not None)], **reading)
    names = {name_key(name): name for name in read.columns}
    if target is None and name_key(outcome) not in names:
        raise ValueError(
            f"The table has no column {quoted(outcome)}, which was the study's outcome. Name the "
            "outcome with --target. For rows without outcomes, use 'roclib score'."
        )
    kept = labelled_rows(
        read,
        target=outcome,
        positive=saved.positive if positive is None else positive,
        group=group,
        compare=compare,
        subgroup=subgroup,
        missing=missing,
        decimal=decimal,
    )
    if not len(kept.y):
        raise ValueError("No row has both an outcome and a group.")
    spelt = [names.get(name_key(name), "") for name in needed]
    rules = [
        replace(rule, missing=(*rule.missing, *kept.codes.of_predictor(name)))
        for rule, name in zip(saved.rules, spelt, strict=True)
    ]
    rows = apply_rules(kept.table, rules, decimal)
    results, notices = score_rows(saved, rows)
    notices += [*kept.notices, *_column_notices(kept, spelt)]

    no_data = results["score"].isna().to_numpy()
    kept, X = kept.without(no_data, "no data"), rows.X[~no_data].reset_index(drop=True)
    if X.empty:
        raise ValueError("No row with an outcome has a value in any column that the model uses.")
    scored = pd.DataFrame(results)[~no_data].astype({"flag": bool})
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
        finding = "The model's AUC is below 0.5, so the outcome may be coded in the opposite way."
        advice = f"Check that {quoted(kept.positive)} means an event here, or give --positive."
        notices.append(Notice(None, WarningKind.REVERSED_OUTCOME, finding, advice))
    notices = [
        replace(n, advice=_OUT_OF_RANGE_ADVICE) if n.kind == WarningKind.OUT_OF_RANGE else n
        for n in by_importance(dict.fromkeys(notices))
    ]
    cohort = cohort_from(kept, X=X, rules=saved.rules, columns=(), notices=tuple(notices))
    return Validation(
        saved=saved, cohort=cohort, scored=scored, performance=performance, shifts=shifts
    )


def _column_notices(kept: LabelledRows, predictors: list[str]) -> Iterator[Notice]:
    """What --missing matched, and any unused column that seems to name repeated patients."""
    for name, cells in kept.table.columns.items():
        if name in predictors and (codes := kept.codes.of_predictor(name)):
            yield from code_notices(kept.codes, [Column(name, cells, codes)])
        elif kept.group is None and name not in (*predictors, kept.target, *kept.compared):
            yield from repeated_identifier(Column(name, cells))


def _cohort_notices(
    saved: SavedModel, kept: LabelledRows, shifts: tuple[Shift, ...]
) -> Iterator[Notice]:
    events, others = groups_by_class(kept.y, kept.groups)
    count, kind = min((events, "an event"), (others, "no event"))
    if count < FEW_EVENTS:
        finding = f"The number of patients with {kind} is only {count}."
        advice = "The estimates are imprecise, and their confidence intervals may be too narrow."
        yield Notice(None, WarningKind.ROUGH_INTERVALS, finding, advice)
    counts = len(kept.y), int(kept.y.sum())
    same_size = saved.training and (saved.training.rows, saved.training.events) == counts
    if same_size and all(abs(shift.standardised_difference) < 1e-6 for shift in shifts):
        finding = "This cohort seems to be the one that the model was trained on."
        advice = "The results are then optimistically biased. A validation needs other patients."
        yield Notice(None, WarningKind.TRAINING_ROWS, finding, advice)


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
