"""The tables that the benchmark fits."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rocbook import benchmark
from rocbook.benchmark.folds import fold_of
from rocbook.replication.preparation import prepare
from rocbook.replication.printed import printed
from rocbook.replication.sebag import splits
from roclib import datasets

Problem = tuple[NDArray, NDArray[np.bool_]]


def gaussians(n_rows: int, n_attributes: int, positives: float = 0.1) -> Problem:
    """Two overlapping classes, whose best AUC is about 0.86."""
    rng = np.random.default_rng(0)
    y = rng.permutation(n_rows) < positives * n_rows
    X = rng.standard_normal((n_rows, n_attributes))
    X[y] += 1.5 / np.sqrt(n_attributes)
    return X, y


def first_split(X: pd.DataFrame, y: NDArray, n_train: int | None) -> tuple[Problem, Problem]:
    train, test = splits(y, n_train)[0]
    X_train, X_test = prepare(X.iloc[train], X.iloc[test])
    return (X_train, y[train]), (X_test, y[test])


def irvine_tables() -> Iterator[tuple[str, Problem]]:
    """One training set for each row of Sebag et al.'s Table 3."""
    for name, n_train in printed("sebag_table3")["train"].items():
        data = datasets.load(str(name))
        yield data.name, first_split(data.X, data.y, n_train)[0]


def benchmark_tables(scaling: str = "standard") -> Iterator[tuple[str, Problem]]:
    """The first training set of each dataset in the book's benchmark."""
    for name in benchmark.NAMES:
        split = fold_of(benchmark.load(name), 0, 0, scaling)
        yield name, (split.X, split.y)


def imbalanced_tables() -> Iterator[tuple[str, Problem, int, int]]:
    """Six sevenths of each shipped table of Castro and Braga, with its nodes and epochs."""
    for name, setting in printed("castro_table3").drop("diabetes").iterrows():
        data = datasets.load(str(name), keep_leaks=True)
        problem = first_split(data.X, data.y, 6 * len(data.y) // 7)[0]
        yield data.name, problem, int(setting["nodes"]), int(setting["epochs"])


def shuttle() -> tuple[Problem, Problem]:
    table = pd.read_csv(Path(__file__).parent / "data" / "shuttle.csv.gz")
    return first_split(table.drop(columns="Class"), (table["Class"] != "Rad.Flow").to_numpy(), None)
