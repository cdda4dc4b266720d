"""Turn a table with categories into numbers, by the same rules for training rows and new ones."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_string_dtype

from roclib.roc._inputs import as_pandas, column_as_printed

_MOST_NUMBERS_AS_LABELS = 10
_WRITTEN_NUMBER = r"[<>$€£\s]*-?\d[\d.,]*\s*%?"  # such as 0,98 or 31%

Categories = Mapping[int, pd.CategoricalDtype]  # by the position of the column


def as_frame(X: Any) -> Any:
    """A DataFrame of pandas for one of polars; anything else unchanged."""
    if isinstance(X, pd.DataFrame) or not hasattr(X, "columns"):
        return X
    columns = {name: as_pandas(X[name]) for name in X.columns}
    return pd.DataFrame(
        {name: c if isinstance(c, pd.Categorical) else np.asarray(c) for name, c in columns.items()}
    )


def find_categories(X: Any) -> Categories:
    """The levels of each column that holds categories or text."""
    found = {}
    for position, dtype in enumerate(X.dtypes if isinstance(X, pd.DataFrame) else ()):
        if isinstance(dtype, pd.CategoricalDtype):
            found[position] = dtype
        elif is_string_dtype(dtype) and len(labels := _labels(X.iloc[:, position])):
            found[position] = pd.CategoricalDtype(sorted(labels, key=str))
    return found


def _labels(column: pd.Series) -> pd.Series:
    """The distinct values of a column of text or objects, or none if all are numbers."""
    distinct = column.dropna().drop_duplicates()
    with suppress(ValueError, TypeError):
        return distinct.astype(float)[:0]
    is_number = pd.to_numeric(distinct, errors="coerce").notna()
    looks_numeric = is_number | distinct.astype(str).str.fullmatch(_WRITTEN_NUMBER)
    if looks_numeric.sum() > max(_MOST_NUMBERS_AS_LABELS, len(distinct) / 2):
        raise ValueError(
            f"Column {column.name!r} seems to hold numbers, but has text such as "
            f"{distinct[~is_number].iloc[0]!r}. Replace the text with a number or NaN. If the "
            'numbers are categories, use astype("category").'
        )
    return distinct


def with_codes(X: Any, categories: Categories) -> Any:
    """A table of float64, with NaN for missing and a category's position among its levels.

    A level that was not seen in training gets the code −1. Anything but a DataFrame is unchanged.
    """
    if not isinstance(X, pd.DataFrame) or (not categories and (X.dtypes == np.float64).all()):
        return X
    cells = np.empty(X.shape, order="F")
    for position, (_, column) in enumerate(X.items()):
        levels = categories.get(position)
        cells[:, position] = _numbers(column) if levels is None else _codes(column, levels)
    return pd.DataFrame(cells, X.index, X.columns, copy=False)


def _numbers(column: pd.Series) -> NDArray[np.float64]:
    if column.dtype.kind in "mMc":
        raise ValueError(f"Column {column.name!r} has the type {column.dtype}; give real numbers.")
    try:
        return column_as_printed(column)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} should hold numbers, but {error}.") from None


def _codes(column: pd.Series, dtype: pd.CategoricalDtype) -> NDArray[np.float64]:
    """A new level answers no to every item, which would be wrong for a rank or another coding."""
    levels = dtype.categories.tolist()
    positions, values = pd.factorize(column.astype(object))
    known = {level: code for code, level in enumerate(levels)}
    spellings = {str(level).strip().casefold() for level in levels}
    for value in (value for value in values if value not in known):
        is_recoded = all(isinstance(level, str) != isinstance(value, str) for level in levels)
        if dtype.ordered or is_recoded or str(value).strip().casefold() in spellings:
            raise ValueError(
                f"Column {column.name!r} holds {value!r}, but its levels in training were "
                f"{', '.join(map(repr, levels[:10]))}{', ...' * (len(levels) > 10)}."
            )
    return np.array([*(known.get(value, -1) for value in values), np.nan])[positions]
