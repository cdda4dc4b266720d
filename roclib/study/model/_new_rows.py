"""Read new rows by a saved model's rules, and put the results beside them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from roclib.study._messages import Notice, WarningKind, counted, listed, quoted
from roclib.study.columns._column import Column, Mask
from roclib.study.columns._rules import (
    OTHER,
    ColumnRule,
    DecimalMark,
    check_decimal,
    find_mark,
    read_labels,
    read_numbers,
)
from roclib.study.read._cells import name_key, suggestion
from roclib.study.read._table import Source, Table, read_table

ADDED = "score", "risk", "flag", "out_of_range", "imputed"
_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]\d+)?", re.A)
_CODE = re.compile(r"0\d+|\d{16,}", re.A)  # As a number, it would lose some of its digits.


@dataclass(frozen=True, eq=False)
class NewRows:
    """`table.cells` is the input as it came. `X` is like `Cohort.X`, but indexed by row number."""

    table: Table
    X: pd.DataFrame
    mark: DecimalMark
    notices: tuple[Notice, ...]


def read_new_rows(
    table: Source, rules: Sequence[ColumnRule], *, decimal: str | None = None, **reading: Any
) -> NewRows:
    """Every row, in order. An unseen category is counted, and is NaN or the pooled level."""
    decimal = check_decimal(decimal)
    return apply_rules(read_table(table, [rule.name for rule in rules], **reading), rules, decimal)


def apply_rules(read: Table, rules: Sequence[ColumnRule], decimal: str | None) -> NewRows:
    cells = _needed_cells(read, rules)
    columns = {rule: Column(rule.name, cells[rule], rule.missing) for rule in rules}
    for column in columns.values():
        column.check_computed()
    if (is_text := _text_rows(columns)).any() and not is_text.all():
        columns = {r: Column(r.name, cells[r].mask(is_text), r.missing) for r in rules}
    numeric = [column for rule, column in columns.items() if rule.kind == "numeric"]
    mark = find_mark(numeric, decimal, read.expects_point)

    X: dict[str, Any] = {}
    notices = [notice for notice in read.notices if notice.kind != WarningKind.UNNAMED]
    for rule, column in columns.items():
        if rule.kind == "numeric":
            X[rule.name], found = read_numbers(column, rule, mark)
        else:
            X[rule.name], found = _categories(column, rule)
        notices += found or _emptiness(rule.name, X[rule.name])
    return NewRows(read, pd.DataFrame(X, cells[rules[0]].index), mark, tuple(notices))


def _text_rows(columns: dict[ColumnRule, Column]) -> Mask:
    """Rows such as one of units: text in place of a number, and no number or known category."""
    has_text, has_value = [], []
    for rule, column in columns.items():
        if rule.kind == "numeric":
            valid = column.is_number | column.among({"0", "1"})  # FALSE and TRUE
        else:
            valid = ~read_labels(column, rule)[1]
        has_value.append((column.filled & valid)[column.positions])
        has_text.append((column.filled & ~valid & (rule.kind == "numeric"))[column.positions])
    return np.any(has_text, axis=0) & ~np.any(has_value, axis=0)


def _needed_cells(table: Table, rules: Sequence[ColumnRule]) -> dict[ColumnRule, pd.Series]:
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
    return {rule: table.columns[name] for rule, name in found.items()}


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


def with_scores(cells: pd.DataFrame, **added: Any) -> pd.DataFrame:
    """A copy of `cells` with more columns, by position. Its own `score` becomes `input_score`."""
    names = list(cells.columns)
    taken = {*map(name_key, names), *added}
    for place, name in enumerate(names):
        if name_key(name) in added:
            while name_key(name) in taken:
                name = f"input_{name.strip()}"
            names[place] = name
    renamed = cells.set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    return renamed.assign(**{name: pd.Series(values).array for name, values in added.items()})


def typed_cells(rows: NewRows) -> pd.DataFrame:
    """The input's cells, with a text file's numbers as numbers. Labels and codes stay text."""
    typed = rows.table.cells.copy()
    if pd.api.types.infer_dtype(typed.to_numpy().ravel()) != "string":
        return typed  # A workbook's cells have their types already.
    kinds = {name_key(name): column.dtype.name for name, column in rows.X.items()}
    for place, (name, cells) in enumerate(rows.table.cells.items()):
        plain, kind = cells.str.fullmatch(_PLAIN_NUMBER), kinds.get(name_key(name))
        if kind == "category" or (kind is None and cells.str.fullmatch(_CODE).any()):
            continue
        rule = ColumnRule(str(name), "numeric", has_words=True)
        with suppress(ValueError):  # A column whose decimal mark is in doubt stays text.
            numbers = read_numbers(Column(rule.name, cells), rule, rows.mark)[0]
            # 345.1 and 345.10 in one column are two codes.
            if kind or len(set(numbers[plain])) == cells[plain].nunique():
                typed.isetitem(place, np.where(plain & ~np.isnan(numbers), numbers, cells))
    return typed
