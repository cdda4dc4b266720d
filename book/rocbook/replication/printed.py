"""The figures that the papers print. They are compared with results, and never stand in for one."""

import pandas as pd

from roclib._datafiles import read_printed


def printed(name: str) -> pd.DataFrame:
    """A table of `data/papers`, such as "sebag_table3", indexed by its naming columns."""
    table = read_printed(name)
    return table.set_index([key for key in ("dataset", "learner", "setting") if key in table])
