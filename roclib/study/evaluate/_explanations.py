"""What drives the score: the formula, the scorecard, weight profiles and impact curves."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.explain import WeightProfiles, impact
from roclib.study.columns._rules import ColumnRule
from roclib.study.evaluate._findings import Card, CardItem, ColumnImpact, Formula, ImpactCurve, Term
from roclib.study.model._fitting import Sample
from roclib.study.model._scorer import Calibrator, Feature, Scorer

FEWEST_ROWS = 5  # in a curve, or it would show single patients
_MOST_LEVELS = 6
_PERCENTILES = np.linspace(5, 95, 37)


def formula(scorer: Scorer, calibrator: Calibrator, sample: Sample) -> Formula | None:
    """A linear scorer in the columns' own units. It must have been fitted on all rows."""
    if scorer.hidden is not None or scorer.is_card:
        return None
    intercept, terms = float(scorer.output[0, -1]), list[Term]()
    bases: dict[int, float] = {}
    weighted = list(zip(scorer.features, _in_own_units(scorer), strict=True))
    for feature, weight in weighted:
        intercept -= weight * feature.centre
        if feature.is_reference:
            bases[feature.column] = weight
            intercept += weight
    for feature, weight in weighted:
        rule, is_level = sample.rules[feature.column], feature.kind == "level"
        if is_level and not (terms and terms[-1].column == rule.name):
            level = rule.levels[_commonest(sample.cells[:, feature.column])]
            terms.append(
                Term(column=rule.name, kind="level", weight=0.0, level=level, reference=True)
            )
        if not feature.is_reference:
            terms.append(
                Term(
                    column=rule.name,
                    kind=feature.kind,
                    weight=weight - bases.get(feature.column, 0) if is_level else weight,
                    level=rule.levels[feature.level] if is_level else None,
                    fill=feature.fill if feature.kind == "number" else None,
                )
            )
    return Formula(
        intercept=intercept,
        terms=tuple(terms),
        risk_slope=calibrator.slope,
        risk_offset=calibrator.offset,
    )


def card(scorer: Scorer, calibrator: Calibrator, sample: Sample, private: Collection[int]) -> Card:
    """A scorecard in its estimator's own words. It must have been fitted on all rows."""
    assert scorer.card is not None
    names = scorer.card._questions({rule.name: rule.unit for rule in sample.rules})
    points, table = scorer.card.items_["points"].tolist(), scorer.card.risk_table_
    events, others = table["positives"], table["rows"] - table["positives"]
    card = Card(
        items=tuple(
            CardItem(item=name, points=worth, holds_if_missing=feature.kind == "missing")
            for name, worth, feature in zip(names, points, scorer.features, strict=True)
        ),
        totals=tuple(table["total"].tolist()),
        risks=tuple(calibrator.risks(table["total"]).tolist()),
    )
    if any(feature.column in private for feature in scorer.features):
        return card
    return replace(
        card,
        rows=tuple(table["rows"].tolist()),
        events=tuple(events.tolist()),
        sensitivities=tuple((1 - (events.cumsum() - events) / events.sum()).tolist()),
        specificities=tuple(((others.cumsum() - others) / others.sum()).tolist()),
    )


def _in_own_units(scorer: Scorer) -> list[float]:
    weights = scorer.output[0, :-1].tolist()
    return [w / feature.scale for w, feature in zip(weights, scorer.features, strict=True)]


def _commonest(column: NDArray) -> int:
    return int(np.bincount(column[~np.isnan(column)].astype(np.intp)).argmax())


def profiles(runs: Sequence[Scorer], features: Sequence[Feature], sample: Sample) -> WeightProfiles:
    """Each run's weights, of length 1, restated on `features`, which hold no reference level."""
    levels = {f.column for f in features if f.kind == "level"}
    references = {column: _commonest(sample.cells[:, column]) for column in levels}
    weights = np.zeros((len(runs), len(features)))
    for row, run in zip(weights, runs, strict=True):
        keys = ((f.column, f.kind, f.level) for f in run.features)
        own = dict(zip(keys, _in_own_units(run), strict=True))
        for index, f in enumerate(features):
            # Only differences between levels count, and a run may have had another reference.
            base = own.get((f.column, f.kind, references[f.column]), 0) if f.kind == "level" else 0
            row[index] = (own.get((f.column, f.kind, f.level), 0) - base) * f.scale
        row /= np.sqrt(np.sum(row * row)) or 1
    names = [feature.name(sample.rules) for feature in features]
    return WeightProfiles(weights=pd.DataFrame(weights, columns=names).rename_axis("run"))


def heaviest_columns(scorer: Scorer, n_columns: int) -> list[int]:
    """The model's columns, by decreasing sum of their standardised features' squared weights."""
    weights = scorer.output[0, :-1]
    if scorer.hidden is not None:  # Add up the paths from each feature to the network's output.
        weights = abs(weights) @ abs(scorer.hidden[:, :-1])
    columns = np.array([feature.column for feature in scorer.features], np.intp)
    order = np.argsort(-np.bincount(columns, weights**2, n_columns), stable=True).tolist()
    return [column for column in order if column in columns]


def impact_rows(column: NDArray, rule: ColumnRule, seed: int) -> dict[str, NDArray[np.intp]]:
    """The labelled sets of rows to compare, or nothing if there are not two that are big enough."""
    known = column[~np.isnan(column)]
    values, counts = np.unique(known, return_counts=True)
    if rule.kind == "categorical" or len(values) <= 2:
        commonest = np.sort(np.argsort(-counts, stable=True)[:_MOST_LEVELS])
        sets = {
            rule.levels[int(value)] if rule.levels else f"{value:.12g}": np.flatnonzero(
                column == value
            )
            for value in values[commonest[counts[commonest] >= FEWEST_ROWS]]
        }
        return sets if len(sets) > 1 else {}
    if len(known) < 2 * FEWEST_ROWS:
        return {}
    fraction = max(0.1, FEWEST_ROWS / len(known))
    ends = impact(np.zeros(len(column)), column, fraction=fraction, random_state=seed)
    part = "tenth" if fraction == 0.1 else f"{fraction:.0%}"
    top, bottom = (
        float(f"{x:.4g}") for x in (column[ends.low_rows].max(), column[ends.high_rows].min())
    )
    return {
        f"Lowest {part} (up to {top:.12g})": ends.low_rows,
        f"Highest {part} (from {bottom:.12g})": ends.high_rows,
    }


def column_impact(
    sample: Sample, column: int, sets: dict[str, NDArray[np.intp]], risks: NDArray
) -> ColumnImpact:
    """`risks` are calibrated, which puts the folds' models on one scale."""
    curves = tuple(
        ImpactCurve(
            label=label,
            rows=len(rows),
            percentiles=_PERCENTILES.copy(),
            risks=np.percentile(risks[rows], _PERCENTILES),
            median_risk=float(np.median(risks[rows])),
            event_rate=float(sample.y[rows].mean()),
        )
        for label, rows in sets.items()
    )
    return ColumnImpact(
        column=sample.rules[column].name,
        kind=sample.rules[column].kind,
        curves=curves,
        median_risk=float(np.median(risks)),
        n_missing=int(np.isnan(sample.cells[:, column]).sum()),
    )
