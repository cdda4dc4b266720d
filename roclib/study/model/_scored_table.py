"""The input's cells with the results beside them, as text, as typed cells or as a DataFrame."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from roclib.study.columns._column import Column
from roclib.study.columns._rules import ColumnRule, read_numbers
from roclib.study.model._scoring import ScoredRows
from roclib.study.read._cells import Formatted, name_key

_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE][+-]\d+)?", re.A)
# As a number, such a code would lose some of its digits: 038.9, 250.00, or a very long one.
_CODE = re.compile(r"-?0\d+([.,]\d+)?|\d+[.,]\d+0|\d{16,}", re.A)


def with_results(cells: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """A copy of `cells` with more columns, by position. Its own `score` becomes `input_score`."""
    names = list(cells.columns)
    taken = {*map(name_key, names), *results}
    for place, name in enumerate(names):
        if name_key(name) in results:
            while name_key(name) in taken:
                name = f"input_{name.strip()}"
            names[place] = name
    renamed = cells.set_axis(pd.Index(names, tupleize_cols=False), axis=1)
    return pd.concat([renamed, results.set_axis(cells.index)], axis=1)


def typed_cells(rows: ScoredRows) -> pd.DataFrame:
    """A file's cells, with a text file's numbers as numbers. Labels and codes stay text."""
    grid = rows.table.cells.to_numpy(copy=True)
    if rows.table.encoding is None:
        return rows.table.cells  # A workbook's cells have their types already.
    kinds = {name_key(name): column.dtype.name for name, column in rows.X.items()}
    for place, (name, cells) in enumerate(rows.table.cells.items()):
        kind, texts = kinds.get(name_key(name)), cells.str.strip()
        if kind == "category" or (kind is None and texts.str.fullmatch(_CODE).any()):
            continue
        if kind is None and rows.table.expects_point and texts.str.contains(",").any():
            continue  # 1,2 may be a list of answers.
        rule, plain = ColumnRule(str(name), "numeric"), texts.str.fullmatch(_PLAIN_NUMBER)
        with suppress(ValueError):  # A column whose decimal mark is in doubt stays text.
            numbers = read_numbers(Column(rule.name, cells), rule, rows.mark)[0]
            # 250 and 250.0 in one column are two codes.
            if kind or len(set(numbers[plain])) == texts[plain].nunique():
                grid[:, place] = np.where(plain & ~np.isnan(numbers), numbers, cells)
    return pd.DataFrame(grid, columns=rows.table.cells.columns, dtype=object)


def as_frame(cells: pd.DataFrame) -> pd.DataFrame:
    """The typed cells, with a numeric type for each column that holds only numbers."""
    columns = []
    for _, column in cells.items():
        # A DataFrame has no formats, so only text can show 000042.
        column = column.map(_keeping_zeros).astype(object)
        distinct = Column("", column)
        if all(type(distinct.values[i]) in (int, float) for i in np.flatnonzero(distinct.filled)):
            numbers = column.mask(distinct.blank[distinct.positions]).astype(float)
            is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all()
            column = numbers.astype(np.int64) if is_whole else numbers
        columns.append(column)
    return pd.concat(columns, axis=1)


def _keeping_zeros(cell: object) -> object:
    if not isinstance(cell, Formatted):
        return cell
    return cell.shown() if cell.format.startswith("00") else float(cell)
