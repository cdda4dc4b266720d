"""Warnings that only the folds and the fitted models can give."""

from collections.abc import Iterator

import numpy as np

from roclib.study._explaining import FEWEST_ROWS
from roclib.study._findings import ModelFindings
from roclib.study._folds import Rows
from roclib.study._learning import Sample
from roclib.study._notice import Notice

_FEW_EVENTS = 30
_EVENTS_PER_WEIGHT = 2
_LARGEST_FOLD = 0.35
_MOST_PAIRS_WITHIN_GROUPS = 0.1
_NEAR_PERFECT = 0.99


def about_the_design(sample: Sample, folds: Rows, n_features: int) -> Iterator[Notice]:
    count, kind = min(
        (len(np.unique(sample.groups[sample.y])), "events"),
        (len(np.unique(sample.groups[~sample.y])), "non-events"),
    )
    if count < _FEW_EVENTS:
        yield Notice(
            None,
            "rough_intervals",
            f"With only {count} independent {kind}, the intervals are likely to be too narrow, "
            "and the threshold is unsteady.",
        )
    if count < _EVENTS_PER_WEIGHT * n_features:
        yield Notice(
            None,
            "many_weights",
            f"The models fit {n_features:,} weights or more to {count:,} independent {kind}, so "
            "single weights mean little. The AUCs are still from held-out rows.",
        )
    if (largest := np.bincount(folds).max() / len(folds)) > _LARGEST_FOLD:
        yield Notice(
            None,
            "uneven_folds",
            f"Large groups put {largest:.0%} of the rows into one fold. Each fold counts equally "
            "in an AUC, and each row in the other figures.",
        )
    if (inside := _pairs_within_groups(sample, folds)) > _MOST_PAIRS_WITHIN_GROUPS:
        yield Notice(
            None,
            "large_groups",
            f"The groups are so large that {inside:.0%} of the pairs that an AUC compares lie "
            "within one group. Across new groups, the AUC may fall outside its interval.",
        )


def _pairs_within_groups(sample: Sample, folds: Rows) -> float:
    """The mean share of a fold's pairs of an event and a non-event that come from one group."""
    shares = []
    for fold in np.unique(folds):
        groups, y = sample.groups[folds == fold], sample.y[folds == fold]
        events, others = np.bincount(groups, y), np.bincount(groups, ~y)
        shares.append(np.sum(events * others) / (events.sum() * others.sum()))
    return float(np.mean(shares))


def about_the_model(findings: ModelFindings, slope: float) -> Iterator[Notice]:
    if slope == 0:
        yield Notice(
            None,
            "flat_risk",
            "Held-out rows with higher scores had no more events, so the saved model gives every "
            "row the same risk, and its flags mean nothing.",
        )
    if findings.auc.value >= _NEAR_PERFECT:
        yield Notice(
            None,
            "near_perfect",
            "The ranking is almost perfect. Check that no column was recorded after the outcome, "
            "and that --group names the patient if patients repeat.",
        )
    achieved = findings.threshold.achieved
    if achieved is not None and (achieved.ppv is None or achieved.npv is None):
        yield Notice(
            None,
            "extreme_threshold",
            f"The threshold flagged {'none' if achieved.ppv is None else 'all'} of the test rows: "
            "on this table, no other choice met the goal better.",
        )


def no_impact(column: str) -> Notice:
    return Notice(
        column,
        "no_impact",
        f"{column!r} has no impact curves: it does not give two sets of at least {FEWEST_ROWS} "
        "rows to compare.",
    )
