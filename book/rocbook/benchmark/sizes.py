"""How many training positives a dataset has for each weight of a linear score."""

import pandas as pd

from rocbook.benchmark.data import NAMES, load
from rocbook.benchmark.folds import N_FOLDS
from rocbook.replication.preparation import preparation
from rocbook.replication.printed import printed
from rocbook.replication.verdicts import Difference, mean_interval
from roclib import datasets
from roclib.datasets import Dataset

FEW = 5  # The protocol divides the datasets at this many positives per weight.


def count_weights(data: Dataset) -> int:
    """The number of columns after one-hot encoding."""
    return preparation().fit_transform(data.X).shape[1]


def positives_per_weight() -> "pd.Series[float]":
    """For the benchmark's training folds, and the training sizes of Sebag et al.'s Table 3."""
    sizes = {name: _of_all_rows(load(name)) * (1 - 1 / N_FOLDS) for name in NAMES}
    for name, n_train in printed("sebag_table3")["train"].items():
        data = datasets.load(str(name))
        sizes[data.name] = _of_all_rows(data) * n_train / len(data.y)
    return pd.Series(sizes)


def by_size(gaps: "pd.Series[float]", sizes: "pd.Series[float]") -> tuple[Difference, Difference]:
    """The mean difference over the datasets with few positives per weight, and over the rest."""
    few = sizes[gaps.index] < FEW
    return mean_interval(gaps[few]), mean_interval(gaps[~few])


def _of_all_rows(data: Dataset) -> float:
    return float(data.y.sum() / count_weights(data))
