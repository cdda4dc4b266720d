"""Read the files under data/. `roclib.datasets` makes these functions public."""

import json
from pathlib import Path
from typing import Any

import pandas as pd


def folder() -> Path:
    """Return the data folder, from which the paths in :func:`manifest` start."""
    # It is inside the package once installed, and beside it in a checkout.
    package = Path(__file__).resolve().parent
    installed = package / "_data"
    return installed if installed.is_dir() else package.parent / "data"


def manifest() -> dict[str, dict[str, dict[str, Any]]]:
    """Return each file's origin, terms and checksum, by name under "tables" and "papers".

    Every entry has a ``file``, ``sha256``, ``rows``, ``title``, ``description``, ``citation`` and
    ``terms``. Other keys may change.

    Examples
    --------
    >>> manifest()["tables"]["votes"]["rows"]
    435
    """
    return json.loads((folder() / "manifest.json").read_bytes())


def read_table(name: str) -> pd.DataFrame:
    """Return a dataset's whole file: every class and every column, the nominal ones categorical.

    Parameters
    ----------
    name : str
        One of :func:`names`.

    Examples
    --------
    >>> read_table("smart")[["time", "event"]].shape
    (3873, 2)
    """
    entries = manifest()["tables"]
    if not isinstance(name, str) or name not in entries:
        raise ValueError(f"{name!r} is not among the manifest's tables: {', '.join(entries)}.")
    levels = entries[name]["nominal"]
    return pd.read_csv(
        folder() / entries[name]["file"],
        dtype={column: pd.CategoricalDtype(levels[column]) for column in levels},
        # Only an empty cell is missing: "NA" and "None" can be labels.
        keep_default_na=False,
        na_values=[""],
    )
