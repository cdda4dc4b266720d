from rocbook.replication import rivals
from roclib._logistic import chosen_cost


def test_the_cost_of_logistic_regression_follows_the_data(rng):
    X = rng.normal(size=(300, 2))
    X[:, 1] = X[:, 0] + 0.05 * X[:, 1]  # Only a weak penalty lets the two columns cancel.
    assert chosen_cost(rivals.logistic().fit(X, X[:, 1] > X[:, 0])) >= 1
