from dataclasses import astuple
from functools import partial

import numpy as np
import pytest
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_auc_score

from roclib import auc
from roclib.study.evaluate import _intervals
from roclib.study.evaluate._findings import Estimate
from roclib.study.evaluate._intervals import (
    bootstrap_aucs,
    degrees_of_freedom,
    percentile_interval,
    proportion_interval,
    with_refitting,
)
from roclib.study.model._fitting import plan, split_into_folds


def repeated_patients(rng):
    """300 patients with 1 to 5 similar visits, and two related scores whose AUCs are known."""
    groups = np.repeat(np.arange(300), rng.integers(1, 6, 300))
    y = (rng.random(300) < 0.2)[groups]
    noise = 0.8**0.5 * rng.normal(size=(2, 300))[:, groups]
    noise += 0.2**0.5 * rng.normal(size=noise.shape)
    shifts = np.array([1.1, 0.88])
    scores = np.array([noise[0], 0.8 * noise[0] + 0.6 * noise[1]]) + np.outer(shifts, y)
    return y, scores, groups, norm.cdf(shifts / 2**0.5)


def coverage(rng, studies, *, by_patient):
    """How often the intervals hold the first AUC, and the difference."""
    covered = []
    for seed in range(studies):
        y, scores, groups, truth = repeated_patients(rng)
        folds = split_into_folds(y, groups, rng)
        units = groups if by_patient else np.arange(len(y))
        resampled = bootstrap_aucs(y, scores, folds, units, resamples=300, seed=seed)
        aucs = np.mean([[auc(y[folds == k], s[folds == k]) for s in scores] for k in range(5)], 0)
        interval = partial(percentile_interval, freedom=degrees_of_freedom(y, folds, units))
        first, gap = (interval(aucs @ mix, mix @ resampled) for mix in np.array([[1, 0], [1, -1]]))
        covered.append(
            [first.low <= truth[0] <= first.high, gap.low <= truth[0] - truth[1] <= gap.high]
        )
    return np.mean(covered, axis=0)


def test_intervals_cover_the_truth_when_patients_repeat(rng):
    # Three standard errors of the simulation.
    assert coverage(rng, 300, by_patient=True) == pytest.approx([0.95, 0.95], abs=0.038)


def test_resampling_rows_would_not(rng):
    assert (coverage(rng, 80, by_patient=False) < 0.87).all()


def test_a_resample_is_the_mean_of_the_folds_weighted_aucs(rng, monkeypatch):
    weights = np.array([2.0, 0, 1, 3, 1, 0.5])
    monkeypatch.setattr(_intervals, "_draw", lambda kinds, count, _: np.tile(weights, (count, 1)))
    groups, y = np.arange(120) // 10, rng.random(120) < 0.4
    folds = groups // 6
    score = rng.integers(5, size=120) + y + 100 * folds
    expected = [
        roc_auc_score(y[rows], score[rows], sample_weight=weights[groups[rows] % 6])
        for rows in (folds == 0, folds == 1)
    ]
    resampled = bootstrap_aucs(y, score[np.newaxis], folds, groups, resamples=2)
    assert resampled == pytest.approx(np.full((1, 2), np.mean(expected)))


def test_models_share_their_resamples(rng):
    y, scores, groups, _ = repeated_patients(rng)
    same_ranks = np.array([scores[0], 3 * scores[0] + 1])
    first, second = bootstrap_aucs(
        y, same_ranks, split_into_folds(y, groups, rng), groups, resamples=50
    )
    assert first.std() > 0.01
    assert np.array_equal(first, second)


def test_a_resample_that_lacks_a_class_gives_no_nan():
    y = np.array([True, True, True, False, False, False, False])
    groups, score = np.array([0, 1, 2, 2, 2, 2, 2]), np.array([[3.0, 1, 5, 0, 2, 4, 6]])
    assert np.isfinite(bootstrap_aucs(y, score, np.zeros(7, int), groups, resamples=50)).all()


@pytest.mark.parametrize("hits", [0, 7, 40])
@pytest.mark.parametrize("copies", [1, 4])
def test_a_share_has_wilsons_interval_and_copies_add_nothing(hits, copies):
    groups = np.repeat(np.arange(40), copies)
    estimate = proportion_interval(groups < hits, groups)
    expected = binomtest(hits, 40).proportion_ci(method="wilson")
    assert estimate.value == hits / 40
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))


def test_refitting_restores_the_coverage_on_noise(rng):
    """The learner is the difference between the class means, and its true AUC is one half."""
    y, groups, covered = np.arange(200) < 50, np.arange(200), []
    for seed in range(200):
        X, (folds, trainings) = rng.normal(size=(200, 10)), plan(y, groups, seed)
        scores, aucs = np.empty(200), []
        for fold, training in enumerate(trainings[:-1]):
            test = folds == fold
            samples = [training.rows, *(training.rows[kept] for kept, _ in training.inner)]
            fits = [X[test] @ (X[s[y[s]]].mean(0) - X[s[~y[s]]].mean(0)) for s in samples]
            scores[test] = fits[0]
            aucs.append([auc(y[test], fit) for fit in fits])
        own, inner = np.hsplit(np.array(aucs), [1])
        (resampled,) = bootstrap_aucs(y, scores[np.newaxis], folds, groups, resamples=200)
        fixed = percentile_interval(own.mean(), resampled, degrees_of_freedom(y, folds, groups))
        widened = with_refitting(fixed, inner - own, lowest=0)
        covered.append([ends.low <= 0.5 <= ends.high for ends in (fixed, widened)])
    without, with_it = np.mean(covered, axis=0)
    assert without < 0.9
    assert with_it == pytest.approx(0.95, abs=0.046)  # Three standard errors of the simulation.


def test_refitting_adds_nothing_for_a_stable_model_and_keeps_within_the_limits():
    fixed = Estimate(0.8, 0.7, 0.85)
    assert astuple(with_refitting(fixed, np.zeros((5, 5)), 0)) == pytest.approx(astuple(fixed))
    assert with_refitting(fixed, np.ones((5, 1)), 0) == Estimate(0.8, 0, 1)
