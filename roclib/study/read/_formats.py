"""The rows of a delimited text file or of a workbook, and the limits on their size."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any

from roclib.study._messages import ReadingError, listed, quoted, tidy
from roclib.study.read._cells import name_key

# A larger table is refused before it can fill the memory.
MEGABYTE = 1_000_000
MAX_FILE_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ROWS = 1_048_576  # As many as a worksheet holds.
MAX_COLUMNS = 2_000
MAX_CELLS = 20_000_000

# The comma comes last: where two fit equally well, it is the decimal mark.
_SEPARATORS = "\t;|,"


def check_bytes(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise ValueError(
            f"{what} is over the limit of {limit // MEGABYTE:,} MB. Keep fewer rows or columns."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise ValueError(f"The table is over the limit of {MAX_COLUMNS:,} columns. Keep fewer.")
    check_counts(rows, rows * columns)


def check_counts(rows: int, cells: int) -> None:
    if rows > MAX_ROWS:
        raise ValueError(
            f"The table is over the limit of {MAX_ROWS:,} rows. Take a sample of them."
        )
    if cells > MAX_CELLS:
        raise ValueError(
            f"The table is over the limit of {MAX_CELLS:,} cells. Keep fewer rows or columns."
        )


def open_text(content: bytes, encoding: str | None) -> io.TextIOWrapper:
    if encoding is not None:
        tried = [encoding]
    elif content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        tried = ["utf-16"]
    else:
        tried = ["utf-8-sig", "cp1252"]
    for name in tried:
        try:
            if "\0" not in content.decode(name):
                return io.TextIOWrapper(io.BytesIO(content), name, newline="")
        except UnicodeError:
            continue
        except (LookupError, TypeError):
            raise ValueError(f"--encoding {quoted(name)} is not a known encoding.") from None
    raise ReadingError(
        f"The file is neither an XLSX workbook nor text in {' or '.join(tried)}.",
        remedy="Save it as XLSX or CSV",
        option="give its --encoding",
    )


def find_separator(text: io.TextIOWrapper) -> str:
    """The one that parts the most lines into equally many cells."""
    lines = [line[:100_000] for line in islice(filter(str.strip, text), 300)]
    text.seek(0)

    def agreement(separator: str, least: int = 2) -> int:
        widths = (len(next(csv.reader([line], **_dialect(separator)))) for line in lines)
        return max(Counter(width for width in widths if width >= least).values(), default=0)

    best = max(_SEPARATORS, key=agreement)
    if 2 * agreement(best) < len(lines) == agreement(" ", least=3):
        return " "
    return best if agreement(best) else ","


def check_size(content: bytes, separator: str) -> None:
    """Counting is far quicker than parsing up to a limit, and takes little memory."""

    def size(text: bytes) -> tuple[int, int]:
        rows = text.count(b"\n") or text.count(b"\r")
        return rows, rows + (0 if separator == " " else text.count(separator.encode()))

    rows, cells = size(content)
    if rows > MAX_ROWS or cells > MAX_CELLS:
        # Quoted cells may hold line ends and separators of their own.
        check_counts(*size(re.sub(rb'"[^"]*"', b"", content)))


def text_rows(text: io.TextIOWrapper, separator: str) -> Iterator[list[str]]:
    """Every row, the empty ones too, so that they are numbered as a spreadsheet shows them."""
    # Without `strict`, a stray quotation mark would swallow the rows after it.
    reader = csv.reader(text, strict=True, **_dialect(separator))
    line = 0
    try:
        for row in reader:
            line = reader.line_num
            yield row
    except csv.Error as error:
        raise ValueError(
            f"Line {line + 1} has a stray quotation mark or an overlong cell ({tidy(error)})."
        ) from None


def _dialect(separator: str) -> dict:
    return {"delimiter": separator, "skipinitialspace": True}


class Formula(str):
    """The text of a formula whose value the workbook does not store."""


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._content = content
        with _reading(), zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        check_bytes(unpacked, MAX_UNPACKED_BYTES, "Unpacked, the workbook")
        self._formulas = self._load(values=False)
        sheets = self._formulas.worksheets
        self.titles: list[str] = [sheet.title for sheet in sheets]
        self.visible: list[str] = [s.title for s in sheets if s.sheet_state == "visible"]

    def find(self, sheet: object) -> str:
        """The sheet of this title or, failing that, of this number, counted from 1."""
        numbered = {str(number): title for number, title in enumerate(self.titles, start=1)}
        known = numbered | {name_key(title): title for title in self.titles}
        if name_key(sheet) not in known:
            raise ValueError(
                f"--sheet {quoted(sheet)} is neither the title of a sheet nor its number, from 1. "
                f"The sheets are {listed(self.titles)}."
            )
        return known[name_key(sheet)]

    def rows(self, title: str) -> Iterator[list[object]]:
        """Every row, the empty ones too, up to its last value. An empty cell is ""."""
        with _reading():
            stored = None
            for position, cells in enumerate(_cells(self._formulas, title)):
                # openpyxl gives formulas or their values, and only both show a value to be absent.
                if stored is None and any(cell.data_type == "f" for cell in cells):
                    stored = islice(_cells(self._values, title), position, None)
                if stored is None:
                    row = [cell.value for cell in cells]
                else:
                    row = list(map(_value, cells, next(stored)))
                while row and row[-1] is None:
                    row.pop()
                yield ["" if value is None else value for value in row]

    @cached_property
    def _values(self) -> Any:
        return self._load(values=True)

    def _load(self, *, values: bool) -> Any:
        from openpyxl import load_workbook

        with _reading():
            return load_workbook(
                io.BytesIO(self._content), read_only=True, data_only=values, keep_links=False
            )


def _cells(book: Any, title: str) -> Iterator[tuple[Any, ...]]:
    sheet = book[title]
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    return sheet.iter_rows()


def _value(written: Any, stored: Any) -> object:
    # A formula that gives an empty text stores nothing either, but has a text's type.
    if written.data_type == "f" and stored.value is None and stored.data_type == "n":
        return Formula(getattr(written.value, "text", written.value))
    return stored.value


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # A damaged workbook can fail anywhere in zipfile or openpyxl.
        raise ValueError(
            "The file is damaged, or is not an XLSX workbook. Save it again as XLSX or CSV."
        ) from error


@contextmanager
def without_style_warnings() -> Iterator[None]:
    """openpyxl warns of the styles and extensions that it would lose in saving."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")
        yield
