"""What do the margin and the start gain on the eight datasets on which they were developed?

This experiment is not part of the benchmark's protocol. It uses the splits and the training sizes
of Sebag et al.'s Table 3.
"""

from rocbook.benchmark.folds import Split
from rocbook.benchmark.methods import LOGISTIC, PAPER_ROGER, RECOMMENDED_ROGER, linear_methods
from rocbook.experiments import Experiment, Row, Task, grid
from rocbook.replication.printed import printed
from rocbook.replication.sebag import N_SPLITS, splits
from roclib import datasets

START, MARGIN = "ROGER with the start", "ROGER with the margin"
N_SEEDS = 3


def split_of(dataset: str, seed: int, split: int) -> Split:
    """One of the 11 splits that a seed gives, at the paper's training size."""
    data, n_train = datasets.load(dataset), printed("sebag_table3")["train"][dataset]
    train, test = splits(data.y, n_train, seed=seed)[split]
    return Split.of(data, train, test, seed=N_SPLITS * seed + split)


def _tasks() -> list[Task]:
    return grid(dataset=printed("sebag_table3").index, seed=range(N_SEEDS), split=range(N_SPLITS))


def _development(dataset: str, seed: int, split: int) -> list[Row]:
    names = LOGISTIC, PAPER_ROGER, START, MARGIN, RECOMMENDED_ROGER
    return split_of(dataset, seed, split).aucs({name: linear_methods()[name] for name in names})


DEVELOPMENT = Experiment("development", _tasks, _development, ("auc", "train_auc"))
