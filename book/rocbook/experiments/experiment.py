"""What an experiment is, and how its stored results are read and checked."""

import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from roclib import datasets

Task = dict[str, Any]
Row = dict[str, Any]

DECIMALS = 5
# The columns that tell the repeats of one measurement apart.
REPEATS = "seed", "repetition", "fold", "split", "draw"


@dataclass(frozen=True)
class Experiment:
    """A list of independent tasks, each of which gives rows of results.

    `run(**task)` returns dicts with the task's results, and the task's own items are added to
    each. The results that `measures` names are numbers. The other columns identify a row.

    Linear algebra rounds differently on different CPUs. So a rerun agrees with the stored rows if
    the mean over the repeats of every measurement is within `tolerance`, which is relative for
    values above 1. `wider_tolerances` holds exceptions for single datasets, by `method`.
    """

    name: str
    tasks: Callable[[], list[Task]]
    run: Callable[..., list[Row]]
    measures: tuple[str, ...]
    tolerance: float = 0.003
    wider_tolerances: Mapping[str, float] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        return datasets.folder() / "results" / f"{self.name}.csv"

    def stored(self) -> pd.DataFrame:
        """The rows that `python make.py experiments` wrote."""
        return pd.read_csv(self.path, keep_default_na=False, na_values=[""])

    def rows_of(self, task: Task) -> list[Row]:
        """Run one task, on one thread so that the number of cores cannot change its sums."""
        with threadpool_limits(1):
            return [task | row for row in self.run(**task)]

    def table(self, rows: Iterable[Row]) -> pd.DataFrame:
        """Rows as they are stored."""
        return pd.DataFrame(list(rows)).round(dict.fromkeys(self.measures, DECIMALS))

    def recompute(self, **selection: object) -> pd.DataFrame:
        """Run afresh the tasks that have these values, such as ``dataset="bupa", fold=0``."""
        tasks = [task for task in self.tasks() if selection.items() <= task.items()]
        if not tasks:
            raise ValueError(f"No task of {self.name} has {selection}. One is {self.tasks()[0]}.")
        return self.table(row for task in tasks for row in self.rows_of(task))

    def matches(self, fresh: pd.DataFrame) -> bool:
        """Whether some recomputed rows agree with the stored ones."""
        return self.disagreements(fresh).empty

    def disagreements(self, fresh: pd.DataFrame, *, whole: bool = False) -> pd.DataFrame:
        """The measurements in which `fresh` and the stored rows differ, with both means.

        A row that is not stored differs. If `whole`, so does a stored row that `fresh` lacks.
        """
        measures = list(self.measures)
        keys = [column for column in fresh if column not in measures]
        if set(fresh) != set(stored := self.stored()):
            return pd.DataFrame({"fresh": [list(fresh)], "stored": [list(stored)]}, ["columns"])
        new = fresh.melt(keys, measures, "measure", "fresh")
        old = stored.melt(keys, measures, "measure", "stored")
        both = new.merge(old, "outer" if whole else "left", validate="1:1", indicator=True)
        both["unpaired"] = (both["_merge"] != "both") | (
            both["fresh"].isna() != both["stored"].isna()
        )
        labels = [key for key in keys if key not in REPEATS]
        beyond = self._beyond_tolerance(both, labels, self.wider_tolerances)
        if beyond.empty and whole:  # The effects of rounding cancel across datasets.
            return self._beyond_tolerance(both, [key for key in labels if key != "dataset"], {})
        return beyond

    def _beyond_tolerance(
        self, both: pd.DataFrame, labels: list[Any], exceptions: Mapping[str, float]
    ) -> pd.DataFrame:
        groups = both.groupby([*labels, "measure"], dropna=False)
        means = groups[["fresh", "stored"]].mean()
        methods = means.index.to_frame().get("method", [None] * len(means))
        tolerances = [exceptions.get(str(method), self.tolerance) for method in methods]
        allowed = means["stored"].abs().clip(lower=1) * tolerances
        too_far = (means["fresh"] - means["stored"]).abs() > allowed
        return means[too_far | groups["unpaired"].any()]


def grid(**choices: Iterable[object]) -> list[Task]:
    """A task for each combination of the choices.

    >>> grid(dataset=["bupa"], fold=range(2))
    [{'dataset': 'bupa', 'fold': 0}, {'dataset': 'bupa', 'fold': 1}]
    """
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def all_experiments() -> dict[str, Experiment]:
    """Every experiment of this package, by name."""
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    modules = [import_module(f"{__package__}.{m.name}") for m in found if m.name[0] != "_"]
    values = [value for module in modules for value in vars(module).values()]
    return {value.name: value for value in values if isinstance(value, Experiment)}
