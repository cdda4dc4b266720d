"""Does a loss that uses only ranks protect ROGER against outliers and wrong labels?"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rocbook.benchmark.data import NAMES, load
from rocbook.benchmark.features import clipped, is_continuous, ranks, transformed
from rocbook.benchmark.folds import Split, fold_of, fold_tasks
from rocbook.benchmark.losses import RobustLogistic
from rocbook.benchmark.methods import (
    LOGISTIC,
    PAPER_ROGER,
    RECOMMENDED_ROGER,
    logistic,
    recommended_roger,
    roger,
    tuned,
)
from rocbook.experiments import Experiment, Row, Task
from rocbook.replication.preparation import preparation
from roclib import auc

CLEAN, WRONG_LABELS = "clean", "wrong labels"
TRAINING_OUTLIERS, ALL_OUTLIERS = "outliers in training", "outliers in both"
OUTLIER_RATE, OUTLIER_SIZE = 0.02, 30
SWAPPED_SHARE = 0.2


def with_outliers(X: NDArray, columns: NDArray[np.bool_], rng: np.random.Generator) -> NDArray:
    """Add or subtract 30 in 2% of the cells of these standardised columns."""
    hit = (rng.random(X.shape) < OUTLIER_RATE) & columns
    return X + hit * rng.choice([-OUTLIER_SIZE, OUTLIER_SIZE], X.shape)


def with_wrong_labels(y: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Exchange the labels of 20% of the positives with those of as many negatives."""
    count = round(SWAPPED_SHARE * y.sum())
    swapped = [rng.choice(np.flatnonzero(rows), count, replace=False) for rows in (y, ~y)]
    return y ^ np.isin(np.arange(len(y)), swapped)


def _tasks() -> list[Task]:
    def n_continuous(name: str) -> int:
        return is_continuous(preparation().fit_transform(load(name).X)).sum()

    return fold_tasks([name for name in NAMES if n_continuous(name) >= 3], n_repetitions=2)


def _test_scores(split: Split, *, all_methods: bool = True) -> dict[str, NDArray]:
    # A user would standardise the corrupted data, not knowing the clean data's scale.
    plain = transformed(split, lambda rows: rows)
    methods = {
        LOGISTIC: (plain, logistic()),
        PAPER_ROGER: (plain, roger()),
        RECOMMENDED_ROGER: (plain, recommended_roger()),
        "Robust logistic": (plain, tuned(RobustLogistic())),
    }
    if all_methods:
        ranked = ranks(split)
        methods |= {
            "Logistic, clipped": (clipped(split), logistic()),
            "Logistic, ranks": (ranked, logistic()),
            "ROGER, ranks": (ranked, recommended_roger()),
        }
    return {
        name: features.fit(method).decision_function(features.X_test)
        for name, (features, method) in methods.items()
    }


def _corruption(dataset: str, repetition: int, fold: int) -> list[Row]:
    split = fold_of(load(dataset), repetition, fold)
    rng, columns = np.random.default_rng(split.seed), is_continuous(split.X)
    X, X_test = (with_outliers(rows, columns, rng) for rows in (split.X, split.X_test))
    # One fit on the outliers scores the clean test rows, and then their corrupted copies.
    twice = _test_scores(replace(split, X=X, X_test=np.vstack([split.X_test, X_test])))
    mislabelled = replace(split, y=with_wrong_labels(split.y, rng))
    scores = {
        CLEAN: _test_scores(split),
        TRAINING_OUTLIERS: {name: both[: len(X_test)] for name, both in twice.items()},
        ALL_OUTLIERS: {name: both[len(X_test) :] for name, both in twice.items()},
        WRONG_LABELS: _test_scores(mislabelled, all_methods=False),
    }
    return [
        {"condition": condition, "method": method, "auc": auc(split.y_test, test_scores)}
        for condition, by_method in scores.items()
        for method, test_scores in by_method.items()
    ]


CORRUPTION = Experiment("corruption", _tasks, _corruption, ("auc",), tolerance=0.01)
