"""The saved model: read new rows by its rules, score them, and write them as CSV."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from roclib.study._messages import Notice, WarningKind, counted, listed, quoted
from roclib.study.columns._column import Column
from roclib.study.columns._rules import (
    OTHER,
    ColumnRule,
    check_decimal,
    find_mark,
    read_labels,
    read_numbers,
)
from roclib.study.model._model_file import SavedModel, from_json, to_json
from roclib.study.model._scorer import MODEL_NAMES, as_cells
from roclib.study.read._cells import name_key, suggestion
from roclib.study.read._table import Source, Table, read_table

_LARGEST_FILE = 64 * 2**20

ADDED = "score", "risk", "flag"
_SIGNED_NUMBER = re.compile(r"[+-][.,]?\d[\d.,' \u00a0\u202f]*(?:[eE][+-]?\d+)?%?", re.A)


class RiskModel:
    """The model that a study fitted on all its rows. :func:`load_model` reads one from a file."""

    def __init__(self, saved: SavedModel) -> None:
        self._saved = saved

    def __repr__(self) -> str:
        saved = self._saved
        return (
            f"<RiskModel: {MODEL_NAMES[saved.kind]} for {saved.target!r} = {saved.positive!r}, "
            f"from {len(saved.rules)} column(s), flagging scores from {saved.threshold:.3f}>"
        )

    def score(
        self,
        table: pd.DataFrame | str | PathLike[str],
        *,
        sheet: str | int | None = None,
        decimal: str | None = None,
        header_row: int | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """Score new rows, which are read by the rules of the study's own table.

        Parameters
        ----------
        table : DataFrame or path
            It needs each column that the study used, in any order, and may have others.
        sheet, decimal, header_row, encoding
            As in :func:`run_study`.

        Returns
        -------
        DataFrame
            The table's rows, order, index and columns, and three more columns: ``score``, which
            ranks the rows; ``risk``, the calibrated chance of the event; and ``flag``, which says
            whether the score reaches the threshold.

        Warns
        -----
        UserWarning
            For each column with unseen categories or unreadable values, with their count.
        """
        scored, notices = self._score_table(
            table, sheet=sheet, decimal=decimal, header_row=header_row, encoding=encoding
        )
        for notice in notices:
            warnings.warn(notice.message, UserWarning, stacklevel=2)
        return scored

    def _score_table(
        self, table: pd.DataFrame | str | PathLike[str], **reading: Any
    ) -> tuple[pd.DataFrame, Sequence[Notice]]:
        """The scored table, and what was noticed in reading it."""
        saved = self._saved
        rows = read_new_rows(table, saved.rules, **reading)
        scores = saved.scorer.scores(as_cells(rows.X, saved.rules), np.arange(len(rows.X)))
        risks, flags = saved.calibrator.risks(scores), scores >= saved.threshold
        return with_scores(rows.cells, score=scores, risk=risks, flag=flags), rows.notices

    def _to_json(self) -> str:
        return to_json(self._saved)


def load_model(path: str | PathLike[str]) -> RiskModel:
    """Read the ``model.json`` that a study wrote. It is plain data, so reading it runs no code.

    Raises
    ------
    ValueError
        If the file cannot be read, is damaged, is not a model, or needs a newer roclib.
    """
    if not isinstance(path, str | PathLike):
        raise ValueError(f"load_model needs the path of a model.json, not {type(path).__name__}.")
    name = repr(fspath(path))
    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        hint = "Name the model.json inside it" if Path(path).is_dir() else error.strerror
        raise ValueError(f"Cannot read the model {name}. {hint}.") from None
    if len(content) > _LARGEST_FILE:
        raise ValueError(f"{name} is over {_LARGEST_FILE // 2**20} MB, too large to be a model.")
    return RiskModel(from_json(content, name))


@dataclass(frozen=True, eq=False)
class NewRows:
    """`cells` is the input as it came, with a DataFrame's own index. `X` is like `Cohort.X`."""

    cells: pd.DataFrame
    X: pd.DataFrame
    notices: tuple[Notice, ...]


def read_new_rows(
    table: Source,
    rules: Sequence[ColumnRule],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> NewRows:
    """Every row, in order. An unseen category is counted, and is NaN or the pooled level."""
    decimal = check_decimal(decimal)
    wanted = [rule.name for rule in rules]
    read = read_table(table, wanted, sheet=sheet, header_row=header_row, encoding=encoding)
    columns = _needed_columns(read, rules)
    numeric = [column for rule, column in columns.items() if rule.kind == "numeric"]
    mark = find_mark(numeric, decimal, read.expects_point)

    X: dict[str, Any] = {}
    notices = [notice for notice in read.notices if notice.kind != WarningKind.UNNAMED]
    for rule, column in columns.items():
        column.check_computed()
        if rule.kind == "numeric":
            X[rule.name], found = read_numbers(column, rule, mark)
        else:
            X[rule.name], found = _categories(column, rule)
        notices += found or _emptiness(rule.name, X[rule.name])
    return NewRows(read.cells, pd.DataFrame(X), tuple(notices))


def _needed_columns(table: Table, rules: Sequence[ColumnRule]) -> dict[ColumnRule, Column]:
    spare = {name_key(name): name for name in table.columns}
    found = {rule: spare.pop(name_key(rule.name), "") for rule in rules}
    if absent := [rule.name for rule, name in found.items() if not name]:
        raise ValueError(
            f"The table lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(absent)}.{suggestion(absent[0], list(spare.values()))}"
        )
    for key in map(name_key, found.values()):
        if key in ADDED and (renamed := spare.get(f"input_{key}")):
            raise ValueError(
                f"The table seems to have been scored already: the model needs {quoted(key)}, "
                f"which may now be {quoted(renamed)}. Score the original, or remove the wrong one."
            )
    return {
        rule: Column(rule.name, table.columns[name], rule.missing) for rule, name in found.items()
    }


def _emptiness(name: str, values: Any) -> list[Notice]:
    """One patient may lack a value. If all do, the column was probably lost on the way."""
    known = pd.Series(values).notna()
    if len(known) == 1 or known.any():
        return []
    return [Notice(name, WarningKind.EMPTY, f"{quoted(name)} is missing in every row.")]


def _categories(column: Column, rule: ColumnRule) -> tuple["pd.Categorical[str]", list[Notice]]:
    values, unknown = read_labels(column, rule)
    if not unknown.any():
        return values, []
    finding = (
        f"{quoted(rule.name)} has an unseen or rare category in "
        f"{counted(column.count(unknown), 'row')}, starting at row {column.first_row(unknown)}."
    )
    advice = f"Each was read as {quoted(OTHER) if OTHER in rule.levels else 'missing'}."
    return values, [Notice(rule.name, WarningKind.UNSEEN_CATEGORY, finding, advice)]


def with_scores(
    cells: pd.DataFrame, *, score: ArrayLike, risk: ArrayLike, flag: ArrayLike
) -> pd.DataFrame:
    """A copy of `cells` with three more columns. Its own `score` becomes `input_score`."""
    added = dict(zip(ADDED, (score, risk, flag), strict=True))
    names = list(cells.columns)
    taken = {*map(name_key, names), *added}
    for place, name in enumerate(names):
        if name_key(name) in added:
            while name_key(name) in taken:
                name = f"input_{name.strip()}"
            names[place] = name
    renamed = cells.set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    return renamed.assign(**{name: np.asarray(values) for name, values in added.items()})


def scored_csv(scored: pd.DataFrame) -> str:
    """The text of the CSV, without the index. Write it as UTF-8, with `newline=""`."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, scored.columns))
    cells = scored.to_numpy(dtype=object)
    writer.writerows(map(_as_text, row) for row in np.where(pd.isna(cells), "", cells))
    return text.getvalue()


def _as_text(cell: object) -> str:
    text = str(cell)
    if isinstance(cell, datetime.datetime):  # A workbook's dates all have a time.
        return text.removesuffix(" 00:00:00")
    if text[:1].isalnum() or _SIGNED_NUMBER.fullmatch(text):
        return text
    # Spreadsheets take a cell that begins with an apostrophe for text.
    is_formula = text.startswith(("\t", "\r", "\n")) or name_key(text).startswith(tuple("=+-@"))
    return "'" + text if is_formula else text
