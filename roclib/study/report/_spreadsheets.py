"""Write a table as CSV or as a workbook, so that a spreadsheet never runs its text as a formula."""

import csv
import datetime
import io
import math
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from roclib.study.read._cells import Formatted, name_key

_SIGNED_NUMBER = re.compile(r"[+-][.,]?\d[\d.,' \u00a0\u202f]*(?:[eE][+-]?\d+)?%?", re.A)
_TYPESET_NUMBER = re.compile(r"^[−+]?[\d.]+(e[−+]\d+)?$")
# A spreadsheet that expects another separator starts a new cell or row at these places.
_INNER_FORMULA = re.compile(r'[;,\t\r\n] *(?="*[=+\-@])')
# XML cannot hold these characters. A workbook writes each as _xHHHH_, so that form is escaped too.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A CSV file without the index. An apostrophe marks what looks like a formula.

    The byte-order mark tells a spreadsheet that the file is UTF-8.
    """
    text = io.StringIO()
    csv.writer(text).writerows(map(_csv_cell, row) for row in _rows(table))
    return text.getvalue().encode("utf-8-sig")


def printed_csv_bytes(table: pd.DataFrame) -> bytes:
    """A table of the report, with its typeset minus signs as plain ones."""
    plain = table.map(lambda c: _TYPESET_NUMBER.sub(lambda n: n[0].replace("−", "-"), str(c)))
    return csv_bytes(plain)


def xlsx_bytes(table: pd.DataFrame) -> bytes:
    """A workbook of one sheet, without the index. Each cell keeps its type."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    class InMemory(ExcelWriter):
        """openpyxl's own writer uses a temporary file, where a crash would leave the rows."""

        def write_worksheet(self, ws: Any) -> None:
            ws.close()
            archive.writestr(ws.path[1:], ws._writer.read())
            self.manifest.append(ws)

    rows = [[_xlsx_value(cell) for cell in row] for row in _rows(table)]
    if len(rows) > _SHEET_ROWS:
        raise ValueError(f"A sheet holds at most {_SHEET_ROWS:,} rows. Write a CSV file instead.")
    book, content = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("Sheet1")
    sheet._writer = WorksheetWriter(sheet, io.BytesIO())
    sheet._writer.write_top()
    for row in rows:
        for place, value in enumerate(row):
            # openpyxl would store such a text as a formula or as an error.
            if isinstance(value, str) and value.startswith(("=", "#")):
                row[place] = cell = WriteOnlyCell(sheet, value)
                cell.data_type = "s"
            elif isinstance(value, Formatted):
                row[place] = cell = WriteOnlyCell(sheet, float(value))
                cell.number_format = value.format
        sheet.append(row)
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        InMemory(book, archive).save()
    return content.getvalue()


def _rows(table: pd.DataFrame) -> Iterator[list[object]]:
    yield list(table.columns)
    cells = table.astype(object).to_numpy()
    yield from map(list, np.where(pd.isna(cells), "", cells))


def _csv_cell(cell: object) -> str:
    text = cell.shown() if isinstance(cell, Formatted) else str(cell)
    if isinstance(cell, datetime.datetime):  # A workbook's dates all have a time.
        return text.removesuffix(" 00:00:00")
    if isinstance(cell, int | float) or _SIGNED_NUMBER.fullmatch(text):
        return text
    is_formula = not (text[:1].isalnum() or text.startswith("'")) and (
        text.startswith(("\t", "\r", "\n")) or name_key(text).startswith(tuple("=+-@"))
    )
    return ("'" if is_formula else "") + _INNER_FORMULA.sub(r"\g<0>'", text)


def _xlsx_value(cell: object) -> object:
    if isinstance(cell, float) and math.isinf(cell):
        return str(cell)
    if not isinstance(cell, str):
        return cell
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", cell)
    if len(text) > _CELL_CHARACTERS:
        raise ValueError(
            f"A cell holds at most {_CELL_CHARACTERS:,} characters. Write a CSV file instead."
        )
    return text or None
