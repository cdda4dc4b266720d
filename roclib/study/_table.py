"""A file or a DataFrame as named columns of cells, none of them interpreted yet."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from roclib._checks import check_count
from roclib.study import _layout, _limits
from roclib.study._delimited import check_size, find_separator, open_text, text_rows
from roclib.study._layout import Row
from roclib.study._notice import Notice
from roclib.study._spelling import counted, listed, name_key, quoted, tidy
from roclib.study._workbook import Workbook, without_style_warnings

Source = pd.DataFrame | str | PathLike[str]
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, eq=False)
class Table:
    """`cells` is as it came. `columns` has the named ones, indexed by their rows' numbers.

    `expects_point` says that, failing other evidence, 1.234 is less than 2.
    """

    cells: pd.DataFrame
    columns: dict[str, pd.Series]
    expects_point: bool
    notices: tuple[Notice, ...] = ()


def read_table(
    source: Source,
    wanted: Collection[object] = (),
    *,
    sheet: str | int | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Table:
    """The `wanted` names help to find the sheet and the header. They need not be there."""
    keys = {name_key(name) for name in wanted}
    if isinstance(source, pd.DataFrame):
        if (sheet, header_row, encoding) != (None, None, None):
            raise ValueError("--sheet, --header-row and --encoding are for files, not DataFrames.")
        return _from_frame(source, keys)
    if header_row is not None:
        header_row = check_count("--header-row", header_row)
    content = read_bytes(source)
    if content.startswith(_ZIP):
        with without_style_warnings():
            return _from_workbook(Workbook(content), keys, sheet, header_row)
    if sheet is not None:
        raise ValueError("--sheet is for workbooks, but the file is text.")
    rows, separator = delimited_rows(content, encoding)
    return from_rows(rows, keys, header_row, separator)


def read_bytes(path: object) -> bytes:
    if not isinstance(path, str | PathLike):
        raise ValueError(f"The table must be a DataFrame or a path, not {type(path).__name__}.")
    try:
        with (place := Path(path).expanduser()).open("rb") as file:
            _limits.check_bytes(place.stat().st_size, _limits.FILE_BYTES, "The file")
            content = file.read(_limits.FILE_BYTES + 1)  # A pipe has no size to check.
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise ValueError(f"Cannot read {str(path)!r}: {cause}.") from None
    _limits.check_bytes(len(content), _limits.FILE_BYTES, "The file")
    if content.startswith(_OLD_OFFICE):
        raise ValueError(
            "The file is an old XLS workbook, or has a password. Save it as plain XLSX or CSV."
        )
    return content


def delimited_rows(content: bytes, encoding: str | None) -> tuple[list[Row], str]:
    text = open_text(content, encoding)
    separator = find_separator(text)
    check_size(content, separator)
    return _layout.filled_rows(text_rows(text, separator)), separator


def from_rows(
    rows: list[Row], wanted: Collection[str], header_row: int | None, separator: str | None
) -> Table:
    """The table among the rows of a text file or, with no `separator`, of a sheet."""
    if not rows:
        raise ValueError("The file is empty.")
    position = _layout.find_header(rows, wanted, header_row)
    header, below = rows[position], rows[position + 1 :]
    if header_row is None and _layout.holds_data(header):
        raise ValueError(
            f"Row {header.number} holds numbers, not names. Put the columns' names above the "
            "data, or give --header-row."
        )
    body = _layout.without_footer(header, _layout.without_repeats(header, below), wanted)
    if not body:
        raise ValueError(f"The file has no rows of data below the names in row {header.number}.")

    notices = []
    if skipped := sorted({row.number for row in below} - {row.number for row in body}):
        message = f"Skipped as totals, notes or repeated names: {_rows_from(skipped)}."
        notices.append(Notice(None, "skipped_rows", message))
    if separator and (short := _layout.check_lengths(header, body)):
        message = (
            f"Shorter than the header: {_rows_from(short)}. The absent cells were taken to be "
            "the last ones, and read as missing."
        )
        notices.append(Notice(None, "short_rows", message))
    return _named(_frame(header, body), [row.number for row in body], separator == ",", notices)


def _rows_from(numbers: Sequence[int]) -> str:
    return f"{counted(len(numbers), 'row')}, starting at row {numbers[0]}"


def _frame(header: Row, body: Sequence[Row]) -> pd.DataFrame:
    """The cells as a rectangle, without the columns that have neither a name nor a value."""
    grid = np.full((1 + len(body), max(len(row.cells) for row in (header, *body))), "", object)
    for line, row in zip(grid, (header, *body), strict=True):
        line[: len(row.cells)] = row.cells
    grid = grid[:, [any(map(tidy, column)) for column in grid.T]]
    return pd.DataFrame(grid[1:], columns=[str(name) for name in grid[0]], dtype=object)


def _from_workbook(
    book: Workbook, wanted: Collection[str], sheet: object, header_row: int | None
) -> Table:
    title = _likely_sheet(book, wanted) if sheet is None else book.find(sheet)
    if not (rows := _layout.filled_rows(book.rows(title))):
        raise ValueError(f"The sheet {quoted(title)} is empty.")
    table = from_rows(rows, wanted, header_row, None)
    if sheet is None and len(book.visible) > 1:
        message = f"Of {len(book.visible)} sheets, only {quoted(title)} has the columns needed."
        return replace(table, notices=(Notice(None, "sheet", message), *table.notices))
    return table


def _likely_sheet(book: Workbook, wanted: Collection[str]) -> str:
    if len(book.visible) == 1:
        return book.visible[0]
    tops = {t: _layout.filled_rows(book.rows(t), _layout.HEADER_SEARCH) for t in book.visible}
    filled = {title: rows for title, rows in tops.items() if rows}
    if not filled:
        raise ValueError("The workbook is empty.")
    fitting = [
        title
        for title, rows in filled.items()
        if set(wanted) <= set(rows[_layout.find_header(rows, wanted, None)].keys())
    ]
    if len(choices := fitting or list(filled)) == 1:
        return choices[0]
    cause = "Several sheets have" if fitting else "No sheet has all of"
    raise ValueError(f"{cause} the columns needed. Choose one with --sheet: {listed(choices)}.")


def _from_frame(frame: pd.DataFrame, wanted: Collection[str]) -> Table:
    _limits.check_shape(*frame.shape)
    if frame.empty:
        raise ValueError("The table is empty.")
    numbers = range(1, len(frame) + 1)
    table = _named(frame, numbers, True, [])
    # An index of patients is a natural group, but no index is a predictor unless it is asked for.
    absent = set(wanted) - set(map(name_key, table.columns))
    for level, name in enumerate(frame.index.names):
        if name is not None and name_key(name) in absent:
            table.columns[tidy(name)] = pd.Series(frame.index.get_level_values(level), numbers)
    return table


def _named(
    cells: pd.DataFrame, numbers: Sequence[int], expects_point: bool, notices: list[Notice]
) -> Table:
    columns: dict[str, pd.Series] = {}
    seen, index = set(), pd.Index(numbers)
    for place, (label, column) in enumerate(cells.items(), start=1):
        name = tidy(" ".join(map(tidy, label)) if isinstance(label, tuple) else label)
        if not name:
            message = f"Column {place} has no name, and is not used."
            notices.append(Notice(None, "unnamed", message))
        elif name_key(name) in seen:
            raise ValueError(f"The column name {quoted(name)} is repeated. Rename one of them.")
        else:
            seen.add(name_key(name))
            columns[name] = column.set_axis(index)
    return Table(cells, columns, expects_point, tuple(notices))
