"""The input's rows with their scores, and their CSV, in which nothing is a formula."""

import pandas as pd
from numpy.typing import ArrayLike


def with_scores(
    cells: pd.DataFrame, *, score: ArrayLike, risk: ArrayLike, flag: ArrayLike
) -> pd.DataFrame:
    """A copy of `cells` with three more columns. Its own `score` becomes `input_score`."""
    raise NotImplementedError


def scored_csv(scored: pd.DataFrame) -> str:
    """The text of the CSV, without the index. Write it as UTF-8, with `newline=""`."""
    raise NotImplementedError
