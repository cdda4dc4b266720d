"""How well does ROGER's search maximise the training AUC, and does a better search help?"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from rocbook.benchmark.data import NAMES, load
from rocbook.benchmark.folds import Split, fold_of, fold_tasks
from rocbook.benchmark.optimisers import best_weights, cma_es, is_separable, training_aucs
from rocbook.experiments import Experiment, Row, grid
from roclib import RogerClassifier, auc

STRATEGY, CMA_ES, EXACT = "ROGER's search", "CMA-ES", "Exact"
BUDGETS = 100, 300, 1000, 3000, 10_000
_SMALL_SAMPLE = 20, 40  # The most positives and negatives for the exact search.


def _roger(split: Split, budget: int) -> NDArray:
    return split.fit(RogerClassifier(max_evaluations=budget, standardize=False)).coef_[0]


def _row(split: Split, method: str, weights: NDArray) -> Row:
    # As in ROGER, a feature that is constant in training gets no weight.
    weights = (weights * (np.ptp(split.X, axis=0) > 0))[None]
    return {
        "method": method,
        "auc": training_aucs(split.X_test, split.y_test, weights)[0],
        "train_auc": training_aucs(split.X, split.y, weights)[0],
    }


def _by_budget(dataset: str, repetition: int, fold: int) -> list[Row]:
    split = fold_of(load(dataset), repetition, fold)
    found = {
        STRATEGY: [_roger(split, budget) for budget in BUDGETS],
        CMA_ES: list(cma_es(split.X, split.y, BUDGETS, split.seed)),
    }
    separable = is_separable(split.X, split.y)
    return [
        {"separable": separable, "evaluations": budget} | _row(split, method, weights)
        for method, series in found.items()
        for budget, weights in zip(BUDGETS, series, strict=True)
    ]


def _against_optimum(dataset: str, draw: int) -> list[Row]:
    data, rng = load(dataset), np.random.default_rng(draw)
    classes = np.flatnonzero(data.y), np.flatnonzero(~data.y)
    train = np.concatenate(
        [
            rng.choice(rows, min(most, len(rows) // 2), replace=False)
            for rows, most in zip(classes, _SMALL_SAMPLE, strict=True)
        ]
    )
    whole = Split.of(data, train, np.setdiff1d(np.arange(len(data.y)), train), seed=draw)
    strength = [round(abs(auc(whole.y, column) - 0.5), 9) for column in whole.X.T]
    strongest = np.argsort(np.negative(strength), stable=True)
    rows = []
    for n_features in 2, 3:
        chosen = strongest[:n_features]
        split = replace(whole, X=whole.X[:, chosen], X_test=whole.X_test[:, chosen])
        exact = _row(split, EXACT, best_weights(split.X, split.y))
        [searched] = cma_es(split.X, split.y, BUDGETS[-1:], draw, optimum=exact["train_auc"])
        others = _row(split, STRATEGY, _roger(split, BUDGETS[-1])), _row(split, CMA_ES, searched)
        rows += [{"features": n_features} | row for row in (exact, *others)]
    return rows


# Both factorise a matrix. Another CPU can then lead them to other weights, as another seed would.
_new = partial(
    Experiment,
    measures=("auc", "train_auc"),
    tolerance=0.01,
    wider_tolerances={CMA_ES: 0.1, EXACT: 0.03},
)
OPTIMISERS = _new("optimisers", partial(fold_tasks, n_repetitions=2), _by_budget)
OPTIMUM = _new("optimum", partial(grid, dataset=NAMES, draw=range(5)), _against_optimum)
