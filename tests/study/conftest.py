import numpy as np
import openpyxl
import pandas as pd
import pytest

from roclib.study.read import _formats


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
def set_limit(monkeypatch):
    """Lower one of the reader's limits. No option does, and a file that reaches one is huge."""
    return lambda name, value: monkeypatch.setattr(_formats, name, value)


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
