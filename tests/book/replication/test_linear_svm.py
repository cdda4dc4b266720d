from itertools import product

import numpy as np
import pytest
from sklearn.svm import SVC

from rocbook.replication.linear_svm import (
    BalancedSVM,
    CertifiedSVM,
    LinearSVM,
    zero_weights_are_optimal,
)
from roclib import auc


def made_up(shift, seed=0):
    """Eight positives among forty rows. The last column mirrors the first, as one-hot ones do."""
    y = np.arange(40) < 8
    X = np.random.default_rng(seed).normal(size=(40, 2)) + shift * y[:, np.newaxis]
    return np.c_[X, 1 - X[:, 0]], y


def libsvm(X, y, C, **options):
    return SVC(kernel="linear", C=C, tol=1e-5, max_iter=10**6, **options).fit(X, y)


@pytest.mark.parametrize("C", [0.1, 1])
@pytest.mark.parametrize("positives_are_rare", [True, False])
def test_the_zero_weight_rule_tells_when_libsvm_finds_none(C, positives_are_rare):
    said, found = [], []
    for seed in range(20):
        X, y = made_up(0.7, seed)
        y = y == positives_are_rare
        said.append(zero_weights_are_optimal(X, y))
        found.append(np.abs(libsvm(X, y, C).coef_).max() < 1e-3)
    assert said == found
    assert set(said) == {True, False}


@pytest.mark.parametrize("positives_are_rare", [True, False])
def test_a_collapsed_svm_gives_every_row_the_common_classs_score(positives_are_rare):
    X, y = made_up(0)
    y = y == positives_are_rare
    scores = CertifiedSVM(C=1, tol=0.01).fit(X, y).decision_function(X)
    assert set(scores) == {-1 if positives_are_rare else 1}
    assert auc(y, scores) == 0.5
    np.testing.assert_allclose(libsvm(X, y, 1).decision_function(X), scores, atol=1e-3)


def test_a_cheaper_solution_is_kept_only_if_it_solves_the_dearer_problem():
    def objective(model, X, y):
        margins = np.where(y, 1, -1) * model.decision_function(X)
        return (model.coef_**2).sum() / 2 + model.C * np.maximum(0, 1 - margins).sum()

    kept = []
    for seed, C in product(range(10), [1, 100]):
        X, y = made_up(1.5, seed)
        ours, plain = (kind(C=C, tol=0.01).fit(X, y) for kind in (CertifiedSVM, LinearSVM))
        assert objective(ours, X, y) < 1.005 * objective(plain, X, y)
        if ours.coef_.any():
            kept.append(not np.array_equal(ours.coef_, plain.coef_))
    assert set(kept) == {True, False}


@pytest.mark.parametrize(("shift", "C"), [(1.5, 1), (10, 0.01)])
def test_without_a_certificate_libsvm_runs_as_usual(shift, C):
    X, y = made_up(shift)
    ours, plain = (kind(C=C, tol=0.01).fit(X, y) for kind in (CertifiedSVM, LinearSVM))
    np.testing.assert_array_equal(ours.decision_function(X), plain.decision_function(X))


def test_balancing_the_classes_prevents_the_collapse():
    X, y = made_up(0)
    ours = BalancedSVM(C=1, tol=1e-5).fit(X, y)
    assert np.abs(ours.coef_).max() > 0.1
    np.testing.assert_allclose(ours.coef_, libsvm(X, y, 1, class_weight="balanced").coef_, 1e-3)


def test_a_cost_of_zero_is_refused_even_where_libsvm_is_not_called():
    with pytest.raises(ValueError, match="C must"):
        CertifiedSVM(C=0, tol=0.01).fit(*made_up(0))


def test_any_two_labels_will_do_and_no_other_number():
    X, y = made_up(10)
    model, labels = LinearSVM(C=1, tol=0.01), np.where(y, "ill", "healthy")
    assert model.fit(X, labels).predict(X).tolist() == labels.tolist()
    with pytest.raises(ValueError, match="y must hold two classes, but holds 3"):
        model.fit(X, np.arange(len(X)) % 3)
