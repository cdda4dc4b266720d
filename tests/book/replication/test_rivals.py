import pytest

from rocbook.replication import rivals
from roclib import auc
from roclib._logistic import chosen_cost


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("name", "bends"), [("logistic", 0), ("RBF SVM", 1), ("boosting", 1)])
def test_all_rank_a_slope_and_only_the_flexible_ones_a_valley(rng, name, bends):
    X, X_new = rng.normal(size=(2, 300, 2))

    def area(rule):
        model = rivals.rivals()[name].fit(X, rule(X))
        return auc(rule(X_new), model.decision_function(X_new))

    assert area(lambda rows: rows[:, 0] > 0.5) > 0.95
    assert (area(lambda rows: abs(rows[:, 0]) > 1) > 0.9) == bends


def test_the_cost_of_logistic_regression_follows_the_data(rng):
    X = rng.normal(size=(300, 2))
    X[:, 1] = X[:, 0] + 0.05 * X[:, 1]  # Only a weak penalty lets the two columns cancel.
    assert chosen_cost(rivals.logistic().fit(X, X[:, 1] > X[:, 0])) >= 1
