"""The figures that the papers print. They are compared with results, and never stand in for one."""

import pandas as pd

from roclib import datasets


def printed(name: str) -> pd.DataFrame:
    """A table of `data/papers`, such as "sebag_table3", indexed by its naming columns.

    >>> printed("sebag_stulong")["auc"].to_dict()
    {'roger': 0.79, 'svm': 0.76}
    """
    entries = datasets.manifest()["papers"]
    if name not in entries:
        raise ValueError(f"{name!r} is not among the manifest's papers: {', '.join(entries)}.")
    # Some times are bounds, such as "<1", so all of them stay text.
    times = {"roger_seconds": str, "svm_seconds": str}
    table = pd.read_csv(datasets.folder() / entries[name]["file"], dtype=times)
    return table.set_index([key for key in ("dataset", "learner", "setting") if key in table])
