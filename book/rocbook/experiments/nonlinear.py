"""The experiment `features` on two problems that need a non-linear score.

Both were chosen because of that need, so they are examples and no part of the benchmark.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rocbook.benchmark.folds import Split, fold_of, fold_tasks
from rocbook.experiments import Experiment, Row, Task, grid
from rocbook.experiments.features import crossed
from roclib import auc, datasets
from roclib.datasets import Dataset

TRUE_RISK = "True risk"
N_TRAIN, N_TEST, N_DRAWS = 300, 2000, 20
N_CAR_REPETITIONS = 10


def u_score(X: NDArray) -> NDArray:
    """The best possible score for `u_sample`: the risk of a row rises with it."""
    return X[:, 0] ** 2 + X[:, 1] ** 2 / 2


def u_sample(n_rows: int, rng: np.random.Generator) -> tuple[NDArray, NDArray[np.bool_]]:
    """Five standard normal features, and labels whose risk is U-shaped in the first two."""
    X = rng.normal(size=(n_rows, 5))
    return X, u_score(X) + rng.normal(size=n_rows) > 1.5


def _u_tasks() -> list[Task]:
    return grid(dataset=["u-shaped"], draw=range(N_DRAWS))


def _u_shaped(dataset: str, draw: int) -> list[Row]:
    X, y = u_sample(N_TRAIN + N_TEST, np.random.default_rng(draw))
    train, test = np.split(np.arange(len(y)), [N_TRAIN])
    data = Dataset(dataset, pd.DataFrame(X).add_prefix("x"), y, "A synthetic U-shaped risk.")
    best = {
        "method": TRUE_RISK,
        "auc": auc(y[test], u_score(X[test])),
        "train_auc": auc(y[train], u_score(X[train])),
    }
    return [*crossed(Split.of(data, train, test, seed=draw)), best]


def _car_tasks() -> list[Task]:
    return fold_tasks(["car"], N_CAR_REPETITIONS)


def _car(dataset: str, repetition: int, fold: int) -> list[Row]:
    return crossed(fold_of(datasets.load(dataset), repetition, fold))


_MEASURES = "auc", "train_auc"
U_SHAPED = Experiment("features-u-shaped", _u_tasks, _u_shaped, _MEASURES, tolerance=0.01)
CAR = Experiment("features-car", _car_tasks, _car, _MEASURES, tolerance=0.01)
