import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from rocbook.benchmark.optimisers import best_weights, cma_es, is_separable, training_aucs


def sample(seed, n_features, *, whole_numbers):
    rng, y = np.random.default_rng(seed), np.arange(11) < 4
    X = rng.normal(size=(11, n_features)) + 0.4 * y[:, None]
    return (X.round() if whole_numbers else X), y


@pytest.mark.parametrize("whole_numbers", [False, True], ids=["no ties", "ties"])
@pytest.mark.parametrize("n_features", [2, 3])
def test_no_direction_of_a_dense_random_search_beats_the_exact_one(n_features, whole_numbers):
    directions = np.random.default_rng(0).normal(size=(20_000, n_features))
    for seed in range(12):
        X, y = sample(seed, n_features, whole_numbers=whole_numbers)
        exact = roc_auc_score(y, (X * best_weights(X, y)).sum(axis=1))
        assert exact >= training_aucs(X, y, directions).max() - 1e-12
        assert is_separable(X, y) == (exact == 1)


def test_the_exact_search_copes_with_constant_and_repeated_features():
    column, y = np.array([3.0, 1, 2, 0, 1]), np.arange(5) < 2
    for X in np.column_stack([column, column, 0 * column]), np.column_stack([-column, 0 * column]):
        assert roc_auc_score(y, X @ best_weights(X, y)) == roc_auc_score(y, column)
    assert best_weights(np.ones((5, 3)), y).shape == (3,)
    with pytest.raises(ValueError, match="two or three features, not 4"):
        best_weights(np.ones((5, 4)), y)


def test_training_aucs_count_a_tie_as_one_half():
    X, y = sample(0, 3, whole_numbers=True)
    expected = [roc_auc_score(y, column) for column in X.T]
    np.testing.assert_allclose(training_aucs(X, y, np.eye(3)), expected)


def test_cma_es_improves_with_its_budget_and_is_seeded():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 8))
    y = X.sum(axis=1) > 0
    first, second = (np.array(list(cma_es(X, y, [50, 2000], seed=1))) for _ in range(2))
    np.testing.assert_array_equal(first, second)
    early, late = training_aucs(X, y, first)
    assert early < 0.99 < late
