"""The baseline that every comparison needs: logistic regression, fairly tuned."""

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV

from roclib.roc import auc

COSTS = tuple(10.0**power for power in range(-3, 3))
# Newton's method ends so near the optimum that the CPU's rounding leaves no mark.
_SOLVER, _TOLERANCE = "newton-cholesky", 1e-8
# From scikit-learn 1.10, the penalty is given as alpha = 1 / C.
_HAS_ALPHA = "alpha" in LogisticRegression().get_params()


def held_out_auc(model: BaseEstimator, X: NDArray, y: NDArray) -> float:
    """The AUC of a fitted model's `decision_function`, with the later label as positive.

    Give it as `scoring` to scikit-learn's searches, whose "roc_auc" takes longer than a small fit.
    """
    labels = np.asarray(y)
    return auc(labels == np.unique(labels)[-1], model.decision_function(X))


def tuned_logistic(cv: object = 4, *, scoring: object = "neg_log_loss") -> LogisticRegressionCV:
    """Logistic regression whose C has the lowest log loss in cross-validation.

    The model is returned unfitted. C is a power of ten from 0.001 to 100, and `cv` is a number of
    stratified folds or a scikit-learn splitter. `scoring` is as in scikit-learn. Tuning by the AUC
    gives a similar ranking, but it can choose a penalty that leaves the risks badly calibrated.
    The penalty treats the features alike if a `StandardScaler` comes before the model.
    """
    grid = {"alphas": [1 / cost for cost in COSTS]} if _HAS_ALPHA else {"Cs": COSTS}
    model = LogisticRegressionCV(**grid, cv=cv, scoring=scoring, solver=_SOLVER, tol=_TOLERANCE)
    # scikit-learn 1.8 and 1.9 warn unless these coming defaults are spelt out.
    if model.get_params().get("use_legacy_attributes") == "warn":
        model.set_params(use_legacy_attributes=False, l1_ratios=(0.0,))
    return model


def fixed_logistic(cost: float) -> LogisticRegression:
    penalty = {"alpha": 1 / cost} if _HAS_ALPHA else {"C": cost}
    return LogisticRegression(**penalty, solver=_SOLVER, tol=_TOLERANCE)
