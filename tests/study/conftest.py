import numpy as np
import openpyxl
import pandas as pd
import pytest

from roclib.study.columns._cohort import prepare_cohort
from roclib.study.columns._outcome import Roles
from roclib.study.read._table import Reading


@pytest.fixture
def clinic():
    """A clean table of 120 rows, a third of them events."""
    rng, n = np.random.default_rng(0), 120
    return pd.DataFrame(
        {
            "age": rng.normal(60, 10, n).round(),
            "crp": rng.lognormal(1, 1, n).round(1) + 1,
            "sex": rng.choice(["F", "M"], n),
            "outcome": np.where(np.arange(n) % 3 == 0, "Event", "No event"),
        }
    ).round(1)


@pytest.fixture
def prepare():
    def prepare(table, **options):
        options = {"target": "outcome", "positive": "Event"} | options
        roles, reading = (
            kind(**{key: options.pop(key) for key in kind.__annotations__ if key in options})
            for kind in (Roles, Reading)
        )
        return prepare_cohort(table, roles, reading, **options)

    return prepare


@pytest.fixture
def kinds():
    """The kinds of notice that a reading has for a column."""
    return lambda read, column: {n.kind for n in read.notices if n.column == column}


@pytest.fixture
def text_file(tmp_path):
    def text_file(content, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return text_file


@pytest.fixture
def workbook(tmp_path):
    """Save each keyword's rows as a sheet. `edit` may change the workbook first."""

    def workbook(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(path := tmp_path / "table.xlsx")
        return path

    return workbook
