"""A file or a DataFrame as named columns of cells, none of them interpreted yet.

In a file, the table lies below any titles, and above any totals and notes.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from roclib._checks import check_count
from roclib.study._messages import Notice, ReadingError, WarningKind, counted, listed, quoted, tidy
from roclib.study.read import _formats
from roclib.study.read._cells import is_number, label_key, name_key
from roclib.study.read._formats import (
    Workbook,
    check_size,
    find_separator,
    open_text,
    text_rows,
    without_style_warnings,
)

HEADER_SEARCH = 100
_LONGEST_FOOTER = 30
_DIGIT = re.compile(r"\d")
_EXTREME = re.compile(r"min|max")
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|median|count|sd|min|max)(:| ?\(.*\))?"
)

Source = pd.DataFrame | str | PathLike[str]
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: Sequence[object]

    def filled(self) -> list[object]:
        return [cell for cell in self.cells if tidy(cell)]

    def first_place(self) -> int:
        return next(place for place, cell in enumerate(self.cells) if tidy(cell))

    def at(self, place: int) -> object:
        return self.cells[place] if place < len(self.cells) else ""

    def keys(self) -> list[str]:
        return [name_key(cell) for cell in self.cells]

    def words(self) -> int:
        """How many different cells could be names."""
        return len({c for c in self.filled() if isinstance(c, str) and not is_number(c)})


def filled_rows(rows: Iterable[Sequence[object]], most: int | None = None) -> list[Row]:
    """The rows that hold anything, numbered from 1 with the empty ones counted."""

    def numbered() -> Iterable[Row]:
        width = count = 0
        for number, cells in enumerate(rows, start=1):
            if number > _formats.MAX_ROWS:
                _formats.check_shape(number, width)
            if any(cell != "" and tidy(cell) for cell in cells):
                width, count = max(width, len(cells)), count + 1
                _formats.check_shape(count, width)
                yield Row(number, cells)

    return list(islice(numbered(), most))


def find_header(rows: Sequence[Row], wanted: Collection[str], header_row: int | None) -> int:
    """The position of the row of names, which should hold some of the `wanted` keys."""
    if header_row is not None:
        for position, row in enumerate(rows):
            if row.number == header_row:
                return position
        raise ValueError(f"--header-row is {header_row}, but that row is empty. Rows count from 1.")
    top = rows[:HEADER_SEARCH]
    words = [row.words() for row in top]
    for position, row in enumerate(top):
        if not set(wanted).isdisjoint(row.keys()) and _heads(top, words, position):
            return position
    return words.index(max(words))


def _heads(rows: Sequence[Row], words: Sequence[int], position: int) -> bool:
    """A title may mention a wanted name, and so may a row of data. Neither is the header."""
    row, below = rows[position], rows[position + 1 :]
    is_title = bool(below) and (
        2 * len(row.filled()) <= len(below[len(below) // 2].filled())
        or (set(row.keys()) & set(below[0].keys()) - {""} and words[position + 1] > words[position])
    )
    is_data = any(
        len(above.cells) == len(row.cells) and count >= max(words[position], 2)
        for above, count in zip(rows[:position], words, strict=False)
    )
    return not is_title and not is_data


def holds_data(header: Row) -> bool:
    """Whether the supposed names are mostly numbers, other than rising ones such as years."""
    numbers = [label_key(cell) for cell in header.filled() if is_number(cell)]
    whole = [int(number) for number in numbers if number.isdecimal()]
    rising = len(whole) == len(numbers) and whole == sorted(set(whole))
    return 2 * len(numbers) > len(header.filled()) and not rising


def without_repeats(header: Row, body: Sequence[Row]) -> list[Row]:
    """Files that were joined end to end repeat their header."""
    first, names = header.first_place(), header.filled()
    return [row for row in body if row.at(first) != names[0] or row.filled() != names]


def without_footer(header: Row, body: list[Row], wanted: Collection[str]) -> list[Row]:
    start, earliest = len(body), max(1, len(body) - _LONGEST_FOOTER)
    while start > earliest and _looks_like_footer(body[start - 1], len(header.filled())):
        start -= 1
    above, names = body[:start], dict(enumerate(header.keys()))
    for position, row in enumerate(body[start:], start):
        place = row.first_place()
        label, last = name_key(row.cells[place]), tidy(above[-1].at(place))
        # "Total" may be a kind of hip replacement, and "Max" a patient.
        is_value = (
            any(earlier.at(place) == row.cells[place] for earlier in above)
            or (names.get(place) in wanted and " " not in label and not _DIGIT.search(last))
            or _EXTREME.fullmatch(label)
        )
        if not is_value:
            return body[:position]
    return body


def _looks_like_footer(row: Row, width: int) -> bool:
    first, *others = row.filled()
    if not isinstance(first, str) or is_number(first) or width < 2:
        return False
    text = name_key(first)
    if _SUMMARY.fullmatch(text):
        return all(is_number(cell) or str(cell).startswith(("=", "#")) for cell in others)
    if others:
        return len(others) == 1 and text.endswith(":")
    # A lone word with a digit in it is rather the identifier of a patient with no values.
    return row.first_place() == 0 and (" " in text or not _DIGIT.search(text))


def check_lengths(header: Row, body: Sequence[Row]) -> list[int]:
    """Refuse a text file's rows whose cells may have moved right. Give the short rows' numbers."""
    width = len(header.cells)
    last = max(place for place, cell in enumerate(header.cells) if tidy(cell))
    long = [row for row in body if len(row.cells) > width]
    # An empty cell at the end may have been pushed there, if the last column has empty cells.
    doubtful = 0 < 2 * len(long) < len(body) and any(
        not tidy(row.cells[last]) for row in body if len(row.cells) > last
    )
    for row in long:
        if doubtful or any(map(tidy, row.cells[width:])):
            raise ReadingError(
                f"Row {row.number} has {len(row.cells)} cells, but the header in row "
                f"{header.number} has {width}.",
                remedy="Put quotation marks round cells that hold the separator, name every column",
                option="give --header-row",
            )
    return [row.number for row in body if len(row.cells) <= last]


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
            _formats.check_bytes(place.stat().st_size, _formats.MAX_FILE_BYTES, "The file")
            content = file.read(_formats.MAX_FILE_BYTES + 1)  # A pipe has no size to check.
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise ValueError(f"Cannot read {str(path)!r}: {cause}.") from None
    _formats.check_bytes(len(content), _formats.MAX_FILE_BYTES, "The file")
    if content.startswith(_OLD_OFFICE):
        raise ValueError(
            "The file is an old XLS workbook, or has a password. Save it as plain XLSX or CSV."
        )
    return content


def delimited_rows(content: bytes, encoding: str | None) -> tuple[list[Row], str]:
    text = open_text(content, encoding)
    separator = find_separator(text)
    check_size(content, separator)
    return filled_rows(text_rows(text, separator)), separator


def from_rows(
    rows: list[Row], wanted: Collection[str], header_row: int | None, separator: str | None
) -> Table:
    """The table among the rows of a text file or, with no `separator`, of a sheet."""
    if not rows:
        raise ValueError("The file is empty.")
    position = find_header(rows, wanted, header_row)
    header, below = rows[position], rows[position + 1 :]
    if header_row is None and holds_data(header):
        raise ReadingError(
            f"Row {header.number} holds numbers, not names.",
            remedy="Put the columns' names above the data",
            option="give --header-row",
        )
    body = without_footer(header, without_repeats(header, below), wanted)
    if not body:
        raise ValueError(f"The file has no rows of data below the names in row {header.number}.")

    notices = []
    if skipped := sorted({row.number for row in below} - {row.number for row in body}):
        message = f"Skipped as totals, notes or repeated names: {_rows_from(skipped)}."
        notices.append(Notice(None, WarningKind.SKIPPED_ROWS, message))
    if separator and (short := check_lengths(header, body)):
        finding = f"Shorter than the header: {_rows_from(short)}."
        advice = "The absent cells were taken to be the last ones, and read as missing."
        notices.append(Notice(None, WarningKind.SHORT_ROWS, finding, advice))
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
    if not (rows := filled_rows(book.rows(title))):
        raise ValueError(f"The sheet {quoted(title)} is empty.")
    table = from_rows(rows, wanted, header_row, None)
    if sheet is None and len(book.visible) > 1:
        message = f"Of {len(book.visible)} sheets, only {quoted(title)} has the columns needed."
        return replace(table, notices=(Notice(None, WarningKind.SHEET, message), *table.notices))
    return table


def _likely_sheet(book: Workbook, wanted: Collection[str]) -> str:
    if len(book.visible) == 1:
        return book.visible[0]
    tops = {t: filled_rows(book.rows(t), HEADER_SEARCH) for t in book.visible}
    filled = {title: rows for title, rows in tops.items() if rows}
    if not filled:
        raise ValueError("The workbook is empty.")
    fitting = [
        title
        for title, rows in filled.items()
        if set(wanted) <= set(rows[find_header(rows, wanted, None)].keys())
    ]
    if len(choices := fitting or list(filled)) == 1:
        return choices[0]
    cause = "Several sheets have" if fitting else "No sheet has all of"
    raise ValueError(f"{cause} the columns needed. Choose one with --sheet: {listed(choices)}.")


def _from_frame(frame: pd.DataFrame, wanted: Collection[str]) -> Table:
    _formats.check_shape(*frame.shape)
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
            notices.append(Notice(None, WarningKind.UNNAMED, message))
        elif name_key(name) in seen:
            raise ValueError(f"The column name {quoted(name)} is repeated. Rename one of them.")
        else:
            seen.add(name_key(name))
            columns[name] = column.set_axis(index)
    return Table(cells, columns, expects_point, tuple(notices))
