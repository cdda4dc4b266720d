"""The experiments that take too long to run in a chapter. Their results are in data/results.

Each module of this package defines one or more `Experiment`s, and `python make.py experiments`
runs them all.
"""

from rocbook.experiments._experiment import REPEATS, Experiment, Row, Task, all_experiments, grid

__all__ = ["REPEATS", "Experiment", "Row", "Task", "all_experiments", "grid"]
