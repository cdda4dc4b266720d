"""A shipped data set as an analyst would hold it: one table, with the outcome in a column."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from roclib import _datafiles, datasets


@dataclass(frozen=True, eq=False)
class Example:
    table: pd.DataFrame
    target: str
    positive: str
    source: str


def load_example(name: str) -> Example:
    data, entry = datasets.load(name), _datafiles.manifest()["tables"][name]
    problem = datasets._PROBLEMS[name]
    positive = str(problem.positive)
    return Example(
        table=data.X.assign(**{problem.target: np.where(data.y, positive, "other")}),
        target=problem.target,
        positive=positive,
        source=f"This is roclib's example '{name}': {entry['title']}. An event is "
        f"{problem.meaning}. Credit: {entry['citation']}",
    )
