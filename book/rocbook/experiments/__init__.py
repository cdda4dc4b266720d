"""The experiments that take too long to run in a chapter. Their results are in data/results.

Apart from `experiment` and `running`, each module defines one or more `Experiment`s.
`python make.py experiments` runs them all.
"""

from rocbook.experiments.experiment import REPEATS, Experiment, Row, Task, all_experiments, grid

__all__ = ["REPEATS", "Experiment", "Row", "Task", "all_experiments", "grid"]
