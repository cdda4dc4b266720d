"""Tables that a reader sees whole, and that nbval compares cell by cell."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

# pandas cannot style one column without a Styler, whose ids are random. So text is marked with
# private-use characters, and the marks are then turned into attributes.
_TEXT, _PROSE = "\ue000", "\ue001"
_ATTRIBUTES = {
    _TEXT: ' style="text-align: left"',
    _PROSE: ' style="text-align: left" class="prose"',
}
_LONGEST_UNWRAPPED = 30


def show_table(
    frame: pd.DataFrame,
    formats: str | Mapping[Hashable, str] = ".3f",
    *,
    index: bool = True,
) -> None:
    """Display every row and column of `frame` in a notebook, as HTML and as text.

    Parameters
    ----------
    frame : DataFrame
        Missing values are shown as a dash.
    formats : str or dict, default ".3f"
        A format specification for all floats, or one for each named column.
    index : bool, default True
        Whether to show the row labels.
    """
    from IPython.display import display

    cells = _as_strings(frame, formats)
    text = cells.to_string(index=index)
    display({"text/plain": text, "text/html": _as_html(cells, frame, index)}, raw=True)


def _as_strings(frame: pd.DataFrame, formats: str | Mapping[Hashable, str]) -> pd.DataFrame:
    default, by_column = (formats, {}) if isinstance(formats, str) else (".3f", formats)
    if unknown := [name for name in by_column if name not in list(frame.columns)]:
        raise ValueError(f"formats names columns that the table lacks: {unknown}")
    rows = [
        [
            _as_string(value, by_column.get(name, default if pd.api.types.is_float(value) else ""))
            for name, value in zip(frame.columns, row, strict=True)
        ]
        for row in frame.itertuples(index=False, name=None)
    ]
    return pd.DataFrame(rows, index=frame.index, columns=frame.columns, dtype=object)


def _as_string(value: Any, specification: str) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, str):
        return value
    text = format(value, specification)
    # Which side of zero a rounding error falls on differs between machines.
    if text.startswith("-") and not text.strip("-0.%"):
        return format(0.0, specification)
    return text


def _as_html(cells: pd.DataFrame, frame: pd.DataFrame, index: bool) -> str:
    marked, headings = cells.copy(), list(cells.columns)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = list(cells.iloc[:, position])
            mark = _PROSE if any(len(text) > _LONGEST_UNWRAPPED for text in column) else _TEXT
            marked.iloc[:, position] = [mark + text for text in column]
            headings[position] = f"{_TEXT}{headings[position]}"
    if cells.columns.nlevels == 1:
        marked.columns = pd.Index(headings, name=cells.columns.name)
    html = marked.to_html(index=index, border=0)
    for mark, attributes in _ATTRIBUTES.items():
        html = html.replace(f">{mark}", f"{attributes}>")
    return html
