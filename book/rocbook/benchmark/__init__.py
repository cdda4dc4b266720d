"""The book's benchmark of 30 datasets. The page "The benchmark's protocol" describes it.

`evaluate` runs any scikit-learn classifier on the benchmark's folds, and `compare` judges it
against another method.
"""

from rocbook.benchmark.comparisons import by_dataset, compare, differences, summary
from rocbook.benchmark.data import NAMES, describe, load
from rocbook.benchmark.folds import evaluate

__all__ = [
    "NAMES",
    "by_dataset",
    "compare",
    "describe",
    "differences",
    "evaluate",
    "load",
    "summary",
]
