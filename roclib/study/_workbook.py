"""The rows of a workbook's sheets."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any

from roclib.study import _limits
from roclib.study._spelling import listed, name_key, quoted


class Formula(str):
    """The text of a formula whose value the workbook does not store."""


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._content = content
        with _reading(), zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        _limits.check_bytes(unpacked, _limits.UNPACKED_BYTES, "Unpacked, the workbook")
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
