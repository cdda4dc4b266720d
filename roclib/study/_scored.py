"""The input's rows with their scores, and their CSV, in which nothing is a formula."""

import csv
import datetime
import io
import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from roclib.study._spelling import name_key

ADDED = "score", "risk", "flag"
_SIGNED_NUMBER = re.compile(r"[+-][.,]?\d[\d.,' \u00a0\u202f]*(?:[eE][+-]?\d+)?%?", re.A)


def with_scores(
    cells: pd.DataFrame, *, score: ArrayLike, risk: ArrayLike, flag: ArrayLike
) -> pd.DataFrame:
    """A copy of `cells` with three more columns. Its own `score` becomes `input_score`."""
    added = dict(zip(ADDED, (score, risk, flag), strict=True))
    names = list(cells.columns)
    taken = {*map(name_key, names), *added}
    for place, name in enumerate(names):
        if name_key(name) in added:
            while name_key(name) in taken:
                name = f"input_{name.strip()}"
            names[place] = name
    renamed = cells.set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    return renamed.assign(**{name: np.asarray(values) for name, values in added.items()})


def scored_csv(scored: pd.DataFrame) -> str:
    """The text of the CSV, without the index. Write it as UTF-8, with `newline=""`."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, scored.columns))
    cells = scored.to_numpy(dtype=object)
    writer.writerows(map(_as_text, row) for row in np.where(pd.isna(cells), "", cells))
    return text.getvalue()


def _as_text(cell: object) -> str:
    text = str(cell)
    if isinstance(cell, datetime.datetime):  # A workbook's dates all have a time.
        return text.removesuffix(" 00:00:00")
    if text[:1].isalnum() or _SIGNED_NUMBER.fullmatch(text):
        return text
    # Spreadsheets take a cell that begins with an apostrophe for text.
    is_formula = text.startswith(("\t", "\r", "\n")) or name_key(text).startswith(tuple("=+-@"))
    return "'" + text if is_formula else text
