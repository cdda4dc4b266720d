"""Confidence intervals that allow for correlation between the rows of a group."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.stats import norm, t

from roclib._parallel import run_jobs
from roclib._seeds import spawn_streams
from roclib.roc._curve import _wilson_interval
from roclib.roc._delong import effective_size, normal_quantile, student_quantile
from roclib.roc._score_interval import AucEstimate, difference_interval, estimate_auc
from roclib.study.columns._cohort import groups_by_class
from roclib.study.evaluate._findings import LEVEL, Estimate
from roclib.study.model._fitting import FOLDS

RESAMPLES = 2000
_RESAMPLES_IF_LARGE, _LARGE = 500, 20_000
_CELLS_AT_ONCE = 500_000
_Z = normal_quantile(LEVEL)


def resamples_for(rows: int) -> int:
    """Fewer for a large dataset, where resampling would take longer than logistic regression."""
    return _RESAMPLES_IF_LARGE if rows > _LARGE else RESAMPLES


def bootstrap_aucs(
    y: NDArray[np.bool_],
    scores: NDArray,
    folds: NDArray[np.intp],
    groups: NDArray[np.intp],
    *,
    resamples: int = RESAMPLES,
    seed: int | np.random.Generator = 0,
) -> NDArray[np.float64]:
    """Each model's mean AUC over the folds, in each resample of the groups within the folds.

    `scores` has a row per model, and so has the result. The models share the resamples, so the
    difference of two rows is a paired bootstrap.
    """
    names = np.unique(folds)

    def resample(task: tuple[int, np.random.SeedSequence]) -> NDArray:
        rows, generator = folds == task[0], np.random.default_rng(task[1])
        return _resample_fold(y[rows], scores[:, rows], groups[rows], resamples, generator)

    tasks = zip(names, spawn_streams(seed, len(names)), strict=True)
    return np.mean(run_jobs(resample, tasks, n_jobs=1, label="Resampling the folds"), axis=0)


def _resample_fold(
    y: NDArray, scores: NDArray, groups: NDArray, resamples: int, generator: np.random.Generator
) -> NDArray:
    codes = np.unique(groups, return_inverse=True)[1]
    # Groups with only events, only non-events and both are drawn apart, to keep both classes.
    kinds = (np.bincount(codes, y) > 0) + 2 * (np.bincount(codes, ~y) > 0)
    if np.any(np.bincount(kinds) == 1):  # A kind of one group would never vary.
        kinds = np.bincount(codes, y if 2 * y.sum() <= len(y) else ~y) > 0
    rankings = [_ranking(y, score, codes) for score in scores]
    parts, at_once = [], max(1, _CELLS_AT_ONCE // len(y))
    for first in range(0, resamples, at_once):
        weights = _draw(kinds, min(at_once, resamples - first), generator)
        parts.append([_weighted_aucs(weights, *ranking) for ranking in rankings])
    aucs = np.concatenate(parts, axis=1)
    # A resample can still lack the commoner class. It then repeats the fold's own AUC.
    whole = [_weighted_aucs(np.ones((1, len(kinds))), *ranking) for ranking in rankings]
    return np.where(np.isnan(aucs), whole, aucs)


def _draw(kinds: NDArray, resamples: int, generator: np.random.Generator) -> NDArray:
    """A weight for each group in each resample.

    Of m groups, m − 1 are drawn: drawing m would understate the variance by one part in m, which
    matters when a fold has a handful of events.
    """
    weights = np.ones((resamples, len(kinds)))
    for kind in np.unique(kinds):
        members = np.flatnonzero(kinds == kind)
        if (m := len(members)) > 1:
            draws = generator.integers(m, size=(resamples, m - 1))
            draws += m * np.arange(resamples)[:, np.newaxis]
            counts = np.bincount(draws.ravel(), minlength=resamples * m)
            weights[:, members] = counts.reshape(resamples, m) * (m / (m - 1))
    return weights


def _ranking(y: NDArray, score: NDArray, codes: NDArray) -> tuple[NDArray, ...]:
    """The groups of the sorted negatives and of the positives, and where each positive falls."""
    order = np.argsort(score[~y], stable=True)
    negatives = score[~y][order]
    below, up_to = (
        negatives.searchsorted(score[y], "left"),
        negatives.searchsorted(score[y], "right"),
    )
    return codes[~y][order], codes[y], below, up_to


def _weighted_aucs(
    weights: NDArray, negatives: NDArray, positives: NDArray, below: NDArray, up_to: NDArray
) -> NDArray:
    passed = np.zeros((len(weights), len(negatives) + 1))
    np.cumsum(weights.take(negatives, axis=1), axis=1, out=passed[:, 1:])
    of_positives = weights.take(positives, axis=1)
    wins = np.sum(of_positives * (passed.take(below, axis=1) + passed.take(up_to, axis=1)), axis=1)
    with np.errstate(invalid="ignore"):
        return np.minimum(wins / (2 * of_positives.sum(axis=1) * passed[:, -1]), 1.0)


def degrees_of_freedom(y: NDArray[np.bool_], folds: NDArray, groups: NDArray) -> int:
    """The groups that hold the scarcer class, less one for each fold."""
    return max(1, min(groups_by_class(y, groups)) - len(np.unique(folds)))


def percentile_interval(value: float, resampled: NDArray, freedom: int) -> Estimate:
    """The middle of the resamples, widened as Student's t widens a normal interval."""
    tail = norm.cdf(t.ppf((1 - LEVEL) / 2, freedom))
    low, high = np.quantile(resampled, [tail, 1 - tail])
    return Estimate(value, min(float(low), value), max(float(high), value))


def auc_estimate(
    value: float, resampled: NDArray, y: NDArray[np.bool_], scores: NDArray, groups: NDArray
) -> AucEstimate:
    """A mean AUC over folds with its bootstrap variance, from which a score interval follows."""
    found = estimate_auc(scores, y, groups if np.bincount(groups).max() > 1 else None, _Z)
    return replace(found, auc=value, variance=float(resampled.var(ddof=1)))


def cross_validated_interval(found: AucEstimate, resampled: NDArray, freedom: int) -> Estimate:
    """The percentile interval, extended to the score interval.

    Resamples cannot show errors that the sample lacks, so near an AUC of 1 they vary too little.
    """
    ends, (low, high) = percentile_interval(found.auc, resampled, freedom), found.interval(_Z)
    return Estimate(found.auc, min(ends.low, low), max(ends.high, high))


def cross_validated_difference(
    a: AucEstimate, b: AucEstimate, resampled: NDArray, freedom: int
) -> Estimate:
    """The percentile interval of a − b, unless a model made no error that could be resampled."""
    if 1 in (a.auc, b.auc):
        return Estimate(a.auc - b.auc, *difference_interval(a, b, 0.0, _Z)[:2])
    return percentile_interval(a.auc - b.auc, resampled, freedom)


def with_refitting(fixed: Estimate, changes: NDArray, lowest: float) -> Estimate:
    """Widen the interval of a mean over folds by the variance that is due to the training rows.

    Each row is tested in one fold and trains the models of all the others, so the folds' AUCs are
    correlated. To second order, their covariances add at most as much variance as the training
    rows cause in the folds separately. A delete-a-group jackknife estimates that: `changes[k, j]`
    is the change in fold k's result when inner fold j is left out of its training rows.
    """
    variance = (FOLDS - 1) * np.mean(changes**2) / len(changes)
    added, value = _Z * np.sqrt(variance), fixed.value
    below, above = np.hypot([value - fixed.low, fixed.high - value], added).tolist()
    return Estimate(value, max(lowest, value - below), min(1.0, value + above))


def with_groups(
    value: float, ends: tuple[float, float], influence: NDArray, groups: NDArray[np.intp]
) -> Estimate:
    """A Wald interval, widened to the cluster-robust one where groups have several rows.

    `influence` is each row's effect on the estimate. The variance has the correction for few
    clusters that R's sandwich package applies, and the quantile is Student's.
    """
    margin = ends[1] - value
    if 1 < (n_groups := len(np.unique(groups))) < len(groups):
        variance = n_groups / (n_groups - 1) * np.sum(np.bincount(groups, influence) ** 2)
        margin = max(margin, student_quantile(_Z, n_groups - 1) * float(np.sqrt(variance)))
    return Estimate(value, value - margin, value + margin)


def proportion_interval(hits: NDArray[np.bool_], groups: NDArray[np.intp]) -> Estimate:
    """The fraction of hits, with Wilson's interval at the effective sample size."""
    rate = float(hits.mean())
    return Estimate(rate, *_wilson_interval(rate, effective_size(hits, groups, _Z)))
