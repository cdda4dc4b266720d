"""From a reader's table to the rows and columns that the study uses."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from os import PathLike
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._notice import Notice
from roclib.study._rules import ColumnRule

__all__ = ["Cohort", "ColumnReport", "Notice", "prepare_cohort"]


@dataclass(frozen=True)
class ColumnReport:
    """What became of a column. The counts are over the rows used.

    `reason` says why it was excluded, or is empty. `missing` counts its missing values, and
    `coded_missing` those among them that `--missing` declared.
    """

    name: str
    kind: Literal["numeric", "categorical", "excluded"]
    reason: str = ""
    missing: int = 0
    coded_missing: int = 0


@dataclass(frozen=True, eq=False)
class Cohort:
    """The usable part of a table.

    `X` is indexed from 0, and has float64 and categorical columns, with NaN where a value is
    missing; `rules` has an entry for each, in order. `groups` numbers the groups from 0.
    `columns` covers every column of the table, the target and the group too (as excluded).
    `rows_left_out` maps a reason, such as "no outcome", to a count above 0.
    """

    X: pd.DataFrame = field(repr=False)
    y: NDArray[np.bool_] = field(repr=False)
    groups: NDArray[np.intp] | None = field(repr=False)
    target: str
    positive: str
    group: str | None
    rules: tuple[ColumnRule, ...]
    columns: tuple[ColumnReport, ...]
    rows_read: int
    rows_left_out: dict[str, int]
    notices: tuple[Notice, ...]

    def resolve(self, name: object, option: str = "--impact") -> str:
        """The column of X that a user means by `name`. A ValueError says why there is none."""
        raise NotImplementedError


def prepare_cohort(
    table: pd.DataFrame | str | PathLike[str],
    *,
    target: object,
    positive: object,
    group: object = None,
    exclude: str | Iterable[object] = (),
    categorical: str | Iterable[object] = (),
    missing: object = (),
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Cohort:
    """Read, type and audit a table. Every argument is checked here, as the user gave it.

    Sheets and `header_row` count from 1. Each class has at least 10 rows, in at least 10 groups.
    """
    raise NotImplementedError
