"""The baseline that every comparison needs: logistic regression, fairly tuned."""

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegressionCV

from roclib.roc import auc

COSTS = tuple(10.0**power for power in range(-3, 3))


def held_out_auc(model: BaseEstimator, X: NDArray, y: NDArray) -> float:
    """A scorer for scikit-learn's searches, whose own "roc_auc" takes longer than a small fit."""
    return auc(np.asarray(y) == np.max(y), model.decision_function(X))


def tuned_logistic(cv: object = 4) -> LogisticRegressionCV:
    """Logistic regression whose C has the best AUC in a cross-validation of the training rows."""
    # Newton's method ends so near the optimum that the CPU's rounding leaves no mark.
    model = LogisticRegressionCV(
        Cs=COSTS, cv=cv, scoring=held_out_auc, solver="newton-cholesky", tol=1e-8
    )
    # scikit-learn 1.8 and 1.9 warn unless these coming defaults are spelt out.
    if model.get_params().get("use_legacy_attributes") == "warn":
        model.set_params(use_legacy_attributes=False, l1_ratios=(0.0,))
    return model
