"""Read a reader's own delimited text file: as it is, or not at all.

A study of one's own table cleans it, and reports how. A replication has no report in which to
say so, and therefore refuses whatever would need cleaning.
"""

import re
from collections.abc import Sequence
from os import PathLike

import numpy as np
import pandas as pd

from roclib.study.columns._column import Column
from roclib.study.columns._rules import ColumnRule, DecimalMark, find_mark, read_numbers
from roclib.study.read._cells import is_number
from roclib.study.read._table import Row, Table, delimited_rows, from_rows, read_bytes

# The options that would settle a doubt are the study's, and a chapter has none of them.
_OPTION = re.compile(r", or give (its )?--[\w-]+| Give --decimal .*")
_PLAIN_NUMBERS = "Write plain numbers such as 1234.5, and leave missing values empty."


def read_own_table(
    path: str | PathLike[str], *, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """A table as numeric and categorical columns, with missing values as NaN.

    Commas, semicolons, tabs, bars or spaces may part the cells. If the line of names may be
    absent, give `names`: a first line with a number in it is then a row, and the columns take
    these names. A file that does have a header keeps its own names.

    Whatever could be misread raises a ValueError that says where and why.
    """
    content = read_bytes(path)
    try:
        table = _table(content, names)
        columns = [Column(name, cells) for name, cells in table.columns.items()]
        mark = find_mark(columns, None, table.expects_point)
        return pd.DataFrame({column.name: _typed(column, mark) for column in columns})
    except ValueError as error:
        raise ValueError(f"Cannot read {path}. {_OPTION.sub('', str(error))}") from None


def _table(content: bytes, names: Sequence[str] | None) -> Table:
    rows, separator = delimited_rows(content, None)
    header_row = None
    if rows and names is not None and any(map(is_number, first := rows[0].filled())):
        counts = list(map(str, range(len(first) + 1)))
        if first not in (counts[:-1], counts[1:]):  # These would be the columns' numbers.
            if len(rows[0].cells) < len(names) or len(first) > len(names):
                raise ValueError(f"It has {len(first)} columns, where {len(names)} were expected.")
            rows, header_row = [Row(0, names), *rows], 0
    table = from_rows(rows, rows[0].keys() if rows else (), header_row, separator)
    if any(map(is_number, table.columns)):
        raise ValueError("Its first line holds numbers. Begin it with the columns' names.")
    if table.notices:
        raise ValueError(f"It is not a plain table. {table.notices[0].message.split('. ')[0]}")
    return table


def _typed(column: Column, mark: DecimalMark) -> pd.Series:
    if column.filled.any() and not column.is_number.any():
        names, _ = column.labels()
        labels = np.array([names.get(key) for key in column.keys], dtype=object)
        return pd.Series(labels[column.positions].tolist(), dtype="category")
    is_finite = np.isfinite(np.fmax(column.point, column.comma))
    if (odd := column.filled & (~is_finite | column.is_bound | (column.units != ""))).any():
        raise ValueError(f"{column.example(odd)}, but seems to hold numbers. {_PLAIN_NUMBERS}")
    values, notices = read_numbers(column, ColumnRule(column.name, "numeric"), mark)
    if any(notice.kind in ("decimal", "thousands") for notice in notices):
        raise ValueError(f"The decimal mark of {column.name!r} is in doubt. {_PLAIN_NUMBERS}")
    is_whole = (values % 1 == 0).all() and (np.abs(values) < 2**53).all()
    return pd.Series(values, dtype=np.int64 if is_whole else np.float64)
