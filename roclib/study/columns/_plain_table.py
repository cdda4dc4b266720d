"""Read a delimited text file that needs no cleaning, and refuse any other."""

from collections.abc import Iterable, Sequence
from os import PathLike

import numpy as np
import pandas as pd

from roclib.study._messages import ReadingError
from roclib.study._notices import Kind
from roclib.study.columns._column import Column
from roclib.study.columns._rules import (
    ColumnRule,
    DecimalMark,
    find_mark,
    lists_of_choices,
    read_numbers,
)
from roclib.study.read._cells import is_number
from roclib.study.read._formats import decode, find_separator, text_rows
from roclib.study.read._table import Row, Table, filled_rows, from_rows, read_bytes

_PLAIN_NUMBERS = "Write plain numbers such as 1234.5, and leave missing values empty."


def read_plain_table(
    path: str | PathLike[str], *, names: Sequence[str] | None = None
) -> pd.DataFrame:
    """Read a delimited text file as it is, or raise an error.

    :func:`~roclib.run_study` cleans a dataset and reports how. This function has no report, so it
    refuses whatever would need cleaning, such as a row of totals, ``<0.5`` or ``70 kg``.

    Parameters
    ----------
    path : path
        Commas, semicolons, tabs, bars or spaces may separate the cells. The decimal mark may be a
        point or a comma, and the encoding UTF-8, UTF-16 or Windows-1252.
    names : list of str, optional
        The columns' names, for a file that may lack a header. A first line with a number in it is
        then a row of data. A file that does have a header keeps its own names.

    Returns
    -------
    DataFrame
        Each column is int64, float64 or categorical, with NaN for a missing value. Labels that
        differ only in capitals or spacing are one category.

    Raises
    ------
    ValueError
        If the file cannot be read or could be misread. The message says where and why.
    """
    if not isinstance(path, str | PathLike):
        raise ValueError(f"read_plain_table needs the path of a file, not {type(path).__name__}.")
    names = None if names is None else _check_names(names)
    content = read_bytes(path)
    try:
        table = _table(content, names)
        columns = [Column(name, table.column(name)) for name in table.columns]
        if lists := lists_of_choices(columns, None, table.expects_point):
            raise ValueError(f"The decimal mark of {lists[0].name!r} is in doubt. {_PLAIN_NUMBERS}")
        mark = find_mark(columns, None, table.expects_point)
        return pd.DataFrame({column.name: _typed(column, mark) for column in columns})
    except ValueError as error:
        cause = error.without_option() if isinstance(error, ReadingError) else error
        raise ValueError(f"Cannot read {path}. {cause}") from None


def _check_names(names: object) -> list[str]:
    given = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else []
    if not given or not all(isinstance(name, str) for name in given):
        raise ValueError(f"names must be a list of strings, one for each column, not {names!r}.")
    return given


def _table(content: bytes, names: Sequence[str] | None) -> Table:
    text, _ = decode(content, None)
    separator = find_separator(text, ())
    rows = filled_rows(text_rows(text, separator))
    header_row = None
    if rows and names is not None and any(map(is_number, first := rows[0].filled())):
        counts = list(map(str, range(len(first) + 1)))
        if first not in (counts[:-1], counts[1:]):  # These would be the columns' numbers.
            if len(rows[0].cells) < len(names) or len(first) > len(names):
                raise ValueError(f"It has {len(first)} columns, where {len(names)} were expected.")
            rows, header_row = [Row(0, names), *rows], 0
    table = from_rows(rows, rows[0].keys() if rows else (), header_row, separator, text)
    if any(map(is_number, table.columns)):
        raise ValueError("Its first line holds numbers. Begin it with the columns' names.")
    if table.notices:
        # The advice describes the study's cleaning, which does not happen here.
        notice = table.notices[0]
        finding = notice.finding.removesuffix(".") if notice.advice else notice.finding
        raise ValueError(f"It is not a plain table. {finding}")
    return table


def _typed(column: Column, mark: DecimalMark) -> pd.Series:
    if column.filled.any() and not column.is_number.any():
        names, _ = column.labels()
        labels = np.array([names.get(key) for key in column.keys], dtype=object)
        return pd.Series(labels[column.positions].tolist(), dtype="category")
    is_finite = np.isfinite(np.fmax(column.point, column.comma))
    is_marked = column.is_bound | column.has_doubtful_sign | (column.units != "")
    if (odd := column.filled & (~is_finite | is_marked)).any():
        raise ValueError(f"{column.example(odd)}, but seems to hold numbers. {_PLAIN_NUMBERS}")
    values, causes = read_numbers(column, ColumnRule(column.name, "numeric"), mark)
    if (causes[Kind.DECIMAL] | causes[Kind.THOUSANDS]).any():
        raise ValueError(f"The decimal mark of {column.name!r} is in doubt. {_PLAIN_NUMBERS}")
    is_whole = (values % 1 == 0).all() and (np.abs(values) < 2**53).all()
    return pd.Series(values, dtype=np.int64 if is_whole else np.float64)
