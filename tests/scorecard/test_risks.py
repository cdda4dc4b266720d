"""A card's risks, which cross-validation shrinks."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.multiclass import OneVsRestClassifier

from roclib import ScorecardClassifier, auc, calibration


def sample(seed, n_rows, strength=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 10))
    return X, rng.random(n_rows) < expit(strength * X[:, :3] @ [0.8, 0.6, 0.4] - 1)


def test_shrinking_mends_the_slope_on_new_rows():
    X_new, y_new = sample(100, 5000)
    slopes = [
        [
            calibration(y_new, card.fit(*sample(seed, 200)).predict_proba(X_new)[:, 1]).slope
            for card in (ScorecardClassifier(), ScorecardClassifier(cv=None))
        ]
        for seed in range(20)
    ]
    shrunk, unshrunk = np.median(slopes, axis=0)
    assert unshrunk < 0.7 < 0.85 < shrunk < 1.4


def test_on_noise_the_risks_stay_near_the_prevalence():
    ranges = [
        [
            np.ptp(ScorecardClassifier(cv=cv).fit(*sample(seed, 200, 0)).risk_table_["risk"])
            for cv in (5, None)
        ]
        for seed in range(15)
    ]
    shrunk, unshrunk = np.median(ranges, axis=0)
    assert shrunk < 0.15 < 0.5 < unshrunk


@pytest.mark.parametrize("strength", [0, 1, 100])
@pytest.mark.parametrize("seed", range(3))
def test_shrinking_changes_neither_the_items_nor_the_ranking(seed, strength):
    X, y = sample(seed, 100, strength)
    shrunk, plain = (ScorecardClassifier(cv=cv).fit(X, y) for cv in (5, None))
    assert shrunk.items_.equals(plain.items_)
    risks = shrunk.predict_proba(X)[:, 1]
    assert auc(y, risks) == auc(y, shrunk.decision_function(X)) == auc(y, plain.points(X))
    assert risks.mean() == pytest.approx(y.mean(), abs=0.02)


def test_copies_of_rows_do_not_pass_for_held_out_evidence():
    samples = ([part.repeat(4, axis=0) for part in sample(seed, 60, 0)] for seed in range(9))
    ranges = [np.ptp(ScorecardClassifier().fit(*pair).risk_table_["risk"]) for pair in samples]
    assert np.median(ranges) < 0.2


def test_held_out_risks_that_only_just_tie_are_no_error():
    X = np.transpose([[2, 2, 1, 1, 1, 1, 0, 1], [2, 0, 0, 1, 1, 0, 1, 2]])
    assert ScorecardClassifier().fit(X, [0, 0, 1, 1, 0, 0, 0, 0]).predict_proba(X).min() > 0


def test_the_order_of_the_rows_changes_no_risk(rng):
    X, y = sample(0, 150)
    order = rng.permutation(150)
    first, second = (ScorecardClassifier().fit(X[rows], y[rows]) for rows in (order, order[::-1]))
    assert first.risk_table_.equals(second.risk_table_)


@pytest.mark.parametrize("n_positives", [1, 2, 4])
def test_a_small_class_gets_fewer_folds(n_positives):
    X, y = sample(0, 40)[0], np.arange(40) < n_positives
    X[:, 0] = np.arange(40) == 0  # It is constant in one training set.
    risks = ScorecardClassifier(required=[0]).fit(X, y).risk_table_["risk"]
    assert 0 < risks.min() < risks.max() < 0.6


def test_one_against_the_rest_predicts_the_most_probable_class(rng):
    y = rng.choice(3, 400, p=[0.6, 0.3, 0.1])
    X = rng.normal(size=(400, 3)) + np.eye(3)[y]
    model = OneVsRestClassifier(ScorecardClassifier()).fit(X, y)
    assert model.predict(X).tolist() == model.predict_proba(X).argmax(axis=1).tolist()
