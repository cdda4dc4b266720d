"""What drives the score: the formula, the scorecard, weight profiles and impact curves."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.explain import WeightProfiles, impact
from roclib.roc import roc_curve
from roclib.study._messages import quoted
from roclib.study._notices import Kind, Notice
from roclib.study.evaluate._findings import Results
from roclib.study.model._fitting import FittedModel, Sample
from roclib.study.model._folds import Rows
from roclib.study.model._scorer import Feature, Scorer

FEWEST_ROWS = 5  # in a curve, or it would show single patients
PERCENTILES = np.linspace(5, 95, 37)
_MOST_LEVELS, _IMPACTS_BY_DEFAULT = 6, 3


def formula(fit: FittedModel, sample: Sample) -> Results:
    """A linear model of all rows in its columns' own units: an intercept, terms and a calibrator.

    A term of the kind "number" adds `weight` times the value, or times `fill` if that is missing.
    A "level" adds `weight` if the value is `level`. Each column's commonest level comes first, as
    the `reference`, and stands in for a missing value. "missing" adds `weight` as well.
    """
    intercept, terms = float(fit.scorer.output[0, -1]), list[Results]()
    weights = dict(zip(fit.scorer.features, _in_own_units(fit.scorer), strict=True))
    bases = {feature.column: weight for feature, weight in weights.items() if feature.is_reference}
    intercept += sum(bases.values()) - sum(w * feature.centre for feature, w in weights.items())
    for feature, weight in weights.items():
        rule = sample.rules[feature.column]
        term: Results = {"column": rule.name, "kind": feature.kind, "weight": weight}
        term |= {"level": None, "fill": None, "reference": False}
        if feature.kind != "level":
            terms.append(term | {"fill": feature.fill if feature.kind == "number" else None})
            continue
        if not terms or terms[-1]["column"] != rule.name:
            level = rule.levels[_commonest(sample.cells[:, feature.column])]
            terms.append(term | {"weight": 0.0, "level": level, "reference": True})
        if not feature.is_reference:
            weight -= bases.get(feature.column, 0)
            terms.append(term | {"weight": weight, "level": rule.levels[feature.level]})
    return {"intercept": intercept, "terms": terms, "calibrator": fit.calibrator}


def as_log_odds(formula: Any) -> Results:
    """The formula whose sum is the log-odds of the risk, so that exp(weight) is an odds ratio."""
    slope, offset = formula["calibrator"].slope, formula["calibrator"].offset
    terms = [term | {"weight": slope * term["weight"]} for term in formula["terms"]]
    return {"intercept": slope * formula["intercept"] + offset, "terms": terms}


def card(fit: FittedModel, sample: Sample, private: Collection[str]) -> Results:
    """A scorecard of all rows in its estimator's own words, and what each total means.

    A total's rates are those of a threshold at that total, in the rows that the card was fitted to.
    They and its counts are left out if they could describe a hidden subgroup.
    """
    scorer, outcomes = fit.scorer, sample.outcomes
    assert scorer.card is not None
    names = scorer.card._questions({rule.name: rule.unit for rule in sample.rules})
    chosen, table = scorer.card.items_, scorer.card.risk_table_
    scores = scorer.scores(sample.cells, np.arange(len(sample.cells)))
    curve = roc_curve(outcomes.positive, scores, sample_weight=outcomes.weights)
    described = table[:0] if set(chosen["feature"]) & set(private) else table
    points = [curve.point_at(total) for total in described["total"]]
    return {
        "items": [
            {"item": name, "points": worth, "holds_if_missing": item.kind == "missing"}
            for name, worth, item in zip(names, chosen["points"], scorer.features, strict=True)
        ],
        "totals": table["total"].tolist(),
        "risks": fit.calibrator.risks(table["total"]),
        "rows": described["rows"].tolist(),
        "events": described["positives"].tolist(),
        "sensitivities": [point.sensitivity for point in points],
        "specificities": [point.specificity for point in points],
    }


def _in_own_units(scorer: Scorer) -> list[float]:
    weights = scorer.output[0, :-1].tolist()
    return [w / feature.scale for w, feature in zip(weights, scorer.features, strict=True)]


def _commonest(column: NDArray) -> int:
    return int(np.bincount(column[~np.isnan(column)].astype(np.intp)).argmax())


def profiles(
    fits: Sequence[FittedModel], features: Sequence[Feature], sample: Sample
) -> WeightProfiles:
    """Each scorer's weights, of length 1, restated on `features`, which hold no reference level."""
    runs = [scorer for fit in fits for scorer in (fit.scorer, *fit.inner_scorers)]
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


class ImpactCurve(NamedTuple):
    rows: int
    risks: NDArray[np.float64]  # the held-out risks of those rows, at each of `PERCENTILES`
    event_rate: float


@dataclass(frozen=True, eq=False)
class ColumnImpact:
    """The low and then the high end of a numeric column, or up to six levels of a category."""

    column: str
    curves: dict[str, ImpactCurve]  # by a label such as "Lowest tenth (up to 3.2)"
    n_missing: int


def impacts(
    sample: Sample, scorer: Scorer, risks: NDArray, asked: list[str], private: list[str], seed: int
) -> list[ColumnImpact]:
    """The impacts of the columns that were asked for, or else of those that weigh most."""
    names, y, weight = (
        [r.name for r in sample.rules],
        sample.outcomes.positive,
        sample.outcomes.weight,
    )
    heaviest = [
        names[column] for column in _heaviest_columns(scorer) if names[column] not in private
    ]
    found = []
    for name in asked or heaviest[:_IMPACTS_BY_DEFAULT]:
        cells, levels = sample.cells[:, names.index(name)], sample.rules[names.index(name)].levels
        curves = {
            label: ImpactCurve(
                len(rows),
                np.percentile(risks[rows], PERCENTILES),
                np.average(y[rows], None, weight[rows]),
            )
            for label, rows in _impact_rows(cells, levels, seed).items()
        }
        if len(curves) > 1 and name not in private:
            found.append(ColumnImpact(name, curves, int(np.isnan(cells).sum())))
    return found


def lacking_impacts(asked: list[str], found: list[ColumnImpact]) -> Iterator[Notice]:
    for name in (name for name in asked if name not in [each.column for each in found]):
        finding = (
            f"{quoted(name)} has no impact curves: it does not give two sets of at least "
            f"{FEWEST_ROWS} rows to compare, or it has a hidden subgroup."
        )
        yield Notice(name, Kind.NO_IMPACT, finding)


def _heaviest_columns(scorer: Scorer) -> list[int]:
    """The model's columns, by decreasing sum of their standardised features' squared weights."""
    weights = scorer.output[0, :-1]
    if scorer.hidden is not None:  # Add up the paths from each feature to the network's output.
        weights = abs(weights) @ abs(scorer.hidden[:, :-1])
    totals = pd.Series(weights**2).groupby([feature.column for feature in scorer.features]).sum()
    return totals.sort_values(ascending=False, kind="stable").index.tolist()


def _impact_rows(column: NDArray, levels: Sequence[str], seed: int) -> dict[str, Rows]:
    """The labelled sets of rows to compare, without any that is too small."""
    known = column[~np.isnan(column)]
    values, counts = np.unique(known, return_counts=True)
    if levels or len(values) <= 2:
        commonest = np.sort(np.argsort(-counts, stable=True)[:_MOST_LEVELS])
        return {
            levels[int(value)] if levels else f"{value:.12g}": np.flatnonzero(column == value)
            for value in values[commonest[counts[commonest] >= FEWEST_ROWS]]
        }
    if len(known) < 2 * FEWEST_ROWS:
        return {}
    fraction = max(0.1, FEWEST_ROWS / len(known))
    ends = impact(np.zeros(len(column)), column, fraction=fraction, random_state=seed)
    part = "tenth" if fraction == 0.1 else f"{fraction:.0%}"
    top, bottom = column[ends.low_rows].max(), column[ends.high_rows].min()
    return {
        f"Lowest {part} (up to {float(f'{top:.4g}'):.12g})": ends.low_rows,
        f"Highest {part} (from {float(f'{bottom:.4g}'):.12g})": ends.high_rows,
    }
