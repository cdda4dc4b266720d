"""A second surrogate for the partial AUC, on the folds of `partial-auc`. It is exploratory.

The protocol's surrogate is smallest at zero weights unless some linear score puts the mean of the
positives above the mean of the highest-scoring negatives. Weights of a fixed length cannot vanish.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from rocbook.benchmark.folds import fold_of
from rocbook.benchmark.methods import tuned
from rocbook.experiments import Experiment, Row
from rocbook.experiments.partial_auc import MAX_FPR, PARTIAL_AUC, load_large, mean_sensitivity
from roclib import roc_curve

FIXED_LENGTH_SURROGATE = "Fixed-length surrogate"
LENGTHS = 0.1, 0.3, 1.0, 3.0, 10.0


class FixedLengthRanker(ClassifierMixin, BaseEstimator):
    """The loss of `PartialRanker`, over weights of a given `length` and without a penalty."""

    def __init__(self, max_fpr: float = MAX_FPR, length: float = 1.0) -> None:
        self.max_fpr = max_fpr
        self.length = length

    def fit(self, X: NDArray, y: NDArray[np.bool_]) -> Self:
        positives, negatives = X[y], X[~y]
        n_top = max(1, round(self.max_fpr * len(negatives)))

        def objective(vector: NDArray) -> tuple[float, NDArray]:
            norm = np.linalg.norm(vector)
            direction = vector / norm
            weights = self.length * direction
            top = negatives[np.argpartition(negatives @ weights, -n_top)[-n_top:]]
            right = expit(np.subtract.outer(positives @ weights, top @ weights))
            wrong = 1 - right
            gradient = (wrong.sum(axis=0) @ top - wrong.sum(axis=1) @ positives) / wrong.size
            # Only the part of the gradient that turns the weights can change the loss.
            turning = gradient - (gradient @ direction) * direction
            loss = -np.log(np.maximum(right, np.finfo(float).tiny)).mean()
            return loss, turning * self.length / norm

        start = positives.mean(axis=0) - negatives.mean(axis=0)
        best = minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-7).x
        self.coef_, self.classes_ = self.length * best / np.linalg.norm(best), np.unique(y)
        return self

    def decision_function(self, X: NDArray) -> NDArray:
        # Not a matrix product, which can give two equal rows different last digits.
        return (X * self.coef_).sum(axis=1)


def fixed_length_surrogate() -> BaseEstimator:
    """The ranker, with its length tuned for the partial AUC."""
    return tuned(FixedLengthRanker(), "length", LENGTHS, mean_sensitivity)


def _fixed_length(dataset: str, repetition: int, fold: int) -> list[Row]:
    split = fold_of(load_large(dataset), repetition, fold)
    model = split.fit(fixed_length_surrogate())
    curve = roc_curve(split.y_test, model.decision_function(split.X_test))
    return [
        {
            "method": FIXED_LENGTH_SURROGATE,
            "partial": mean_sensitivity(model, split.X_test, split.y_test),
            "train_partial": mean_sensitivity(model, split.X, split.y),
            "sensitivity": curve.tpr_at(MAX_FPR),
            "auc": curve.auc,
        }
    ]


# The loss has corners, so rounding affects where the search ends.
PARTIAL_FIXED_LENGTH = Experiment(
    "partial-fixed-length", PARTIAL_AUC.tasks, _fixed_length, PARTIAL_AUC.measures, tolerance=0.03
)
