"""The benchmark's cross-validation, and the evaluation of classifiers on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedKFold

from rocbook.benchmark.data import NAMES, load
from rocbook.experiments import Row, Task, grid
from rocbook.replication.preparation import prepare
from roclib import auc
from roclib.datasets import Dataset
from roclib.utils import run_jobs, seeded_clone

N_REPETITIONS, N_FOLDS = 3, 5

Methods = Mapping[str, BaseEstimator]


@dataclass(frozen=True, eq=False)
class Split:
    """A training set and a test set, encoded and scaled, and the seed for their models."""

    X: NDArray
    y: NDArray[np.bool_]
    X_test: NDArray
    y_test: NDArray[np.bool_]
    seed: int

    @classmethod
    def of(
        cls, data: Dataset, train: NDArray, test: NDArray, seed: int, scaling: str = "standard"
    ) -> "Split":
        X, X_test = prepare(data.X.iloc[train], data.X.iloc[test], scaling)
        return cls(X, data.y[train], X_test, data.y[test], seed)

    def fit(self, method: BaseEstimator) -> BaseEstimator:
        return seeded_clone(method, self.seed).fit(self.X, self.y)

    def aucs(self, methods: Methods) -> list[Row]:
        """Each method's AUC on the test set and on the training set."""
        fitted = {name: self.fit(method) for name, method in methods.items()}
        return [
            {
                "method": name,
                "auc": auc(self.y_test, scores_of(model, self.X_test)),
                "train_auc": auc(self.y, scores_of(model, self.X)),
            }
            for name, model in fitted.items()
        ]


def fold_tasks(names: Iterable[str] = NAMES, n_repetitions: int = N_REPETITIONS) -> list[Task]:
    return grid(dataset=names, repetition=range(n_repetitions), fold=range(N_FOLDS))


def fold_of(data: Dataset, repetition: int, fold: int, scaling: str = "standard") -> Split:
    """One fold of one repetition of the stratified cross-validation."""
    splitter = StratifiedKFold(N_FOLDS, shuffle=True, random_state=repetition)
    train, test = list(splitter.split(data.y, data.y))[fold]
    return Split.of(data, train, test, seed=N_FOLDS * repetition + fold, scaling=scaling)


def scores_of(model: BaseEstimator, X: NDArray) -> NDArray:
    """A fitted classifier's score for each row, higher for the positive class."""
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    return model.predict_proba(X)[:, 1]


def evaluate(
    methods: Methods,
    names: Iterable[str] = NAMES,
    *,
    n_repetitions: int = N_REPETITIONS,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """The test and training AUC of scikit-learn classifiers on the benchmark's folds.

    `methods` maps a name to an unfitted classifier with a `decision_function` or a
    `predict_proba`. The rows have the form of the stored results, so the two can be concatenated.
    """
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError('methods must be a dict of named classifiers, as in {"Mine": model}.')
    for name, method in methods.items():
        if not (hasattr(method, "decision_function") or hasattr(method, "predict_proba")):
            raise ValueError(f"{name!r} has neither a decision_function nor a predict_proba.")
    data = {name: load(name) for name in ([names] if isinstance(names, str) else names)}

    def run(task: Task) -> list[Row]:
        split = fold_of(data[task["dataset"]], task["repetition"], task["fold"])
        return [task | row for row in split.aucs(methods)]

    results = run_jobs(run, fold_tasks(data, n_repetitions), n_jobs=n_jobs, label="Folds")
    return pd.DataFrame([row for rows in results for row in rows])
