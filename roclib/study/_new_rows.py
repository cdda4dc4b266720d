"""Read rows to be scored, by the rules of the table that the model was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike

import pandas as pd

from roclib.study._notice import Notice
from roclib.study._rules import ColumnRule


@dataclass(frozen=True, eq=False)
class NewRows:
    """`cells` is the input as it came, with a DataFrame's own index. `X` is like `Cohort.X`."""

    cells: pd.DataFrame
    X: pd.DataFrame
    notices: tuple[Notice, ...]


def read_new_rows(
    table: pd.DataFrame | str | PathLike[str],
    rules: Sequence[ColumnRule],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> NewRows:
    """Every row, in order. An unseen category is counted, and is NaN or the pooled level."""
    raise NotImplementedError
