import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from rocbook.benchmark.losses import PairwiseRanker, PartialRanker, RobustLogistic

RNG = np.random.default_rng(0)
Y = np.arange(60) < 20
X = RNG.normal(size=(60, 3)) + np.outer(Y, [1, 0.5, 0])
PAIRS = (X[Y][:, None] - X[~Y]).reshape(-1, 3)


@pytest.mark.parametrize(
    ("loss", "classifier"), [("logistic", LogisticRegression), ("squared hinge", LinearSVC)]
)
def test_a_pairwise_ranker_is_a_classifier_of_the_differences(loss, classifier):
    both_ways = np.vstack([PAIRS, -PAIRS])
    twin = classifier(C=1 / (0.05 * len(both_ways)), fit_intercept=False, tol=1e-10)
    twin.fit(both_ways, np.arange(len(both_ways)) < len(PAIRS))
    ours = PairwiseRanker(loss, alpha=0.05).fit(X, Y)
    np.testing.assert_allclose(ours.coef_, twin.coef_[0], atol=1e-4)


def test_the_partial_ranker_minimises_the_loss_against_the_highest_negatives():
    def loss(weights):
        leads = (X[Y] @ weights)[:, None] - np.sort(X[~Y] @ weights)[-20:]
        return np.logaddexp(0, -leads).mean() + 0.05 * weights @ weights / 2

    best = minimize(loss, np.ones(3), method="Nelder-Mead", tol=1e-9).fun
    assert loss(PartialRanker(0.5, alpha=0.05).fit(X, Y).coef_) == pytest.approx(best, abs=1e-4)


def test_robust_logistic_regression_without_errors_is_logistic_regression():
    twin = LogisticRegression(C=1 / (0.05 * len(X)), tol=1e-10).fit(X, Y)
    ours = RobustLogistic(error_rate=0, alpha=0.05).fit(X, Y)
    np.testing.assert_allclose(ours.coef_, twin.coef_[0], atol=1e-4)


def test_one_extreme_example_hardly_moves_robust_logistic_regression():
    spoilt = np.vstack([X, [30, 0, 0]]), np.append(Y, False)
    clean = RobustLogistic().fit(X, Y).coef_[0]
    assert RobustLogistic().fit(*spoilt).coef_[0] == pytest.approx(clean, rel=0.05)
    assert RobustLogistic(error_rate=0).fit(*spoilt).coef_[0] < clean / 3
