"""Carry {eval} values into a notebook's prose, through a cell that nbval can check."""

import ast
import re
from itertools import pairwise

import nbformat
from nbformat import NotebookNode

from _tools.pages import ChapterError, has_tag

TAG = "prose-values"
UNCHECKED = "nbval-ignore-output"

# Private-use characters, which no chapter contains.
_PLACEHOLDER = re.compile("\ue000(.*?)\ue001")
_MARKUP = re.compile(r"([\\`*_$|<\[])")


def placeholder(expression: str) -> str:
    """What stands in the prose until the expression has been run."""
    try:
        is_f_string = isinstance(ast.parse(expression, mode="eval").body, ast.JoinedStr)
    except SyntaxError:
        is_f_string = False
    if not is_f_string:
        raise ChapterError(f"{{eval}} takes one f-string, not {expression}")
    return f"\ue000{expression}\ue001"


def values_cells(passage: NotebookNode) -> list[NotebookNode]:
    """The cell that prints the passage's values, one to a line; none if it has no values."""
    prints = [f"print({expression})" for expression in _PLACEHOLDER.findall(passage.source)]
    if not prints:
        return []
    metadata: dict[str, object] = {"tags": [TAG, UNCHECKED], "jupyter": {"source_hidden": True}}
    if not is_unchecked(passage):
        metadata = {"tags": [TAG], "jupyter": {"source_hidden": True, "outputs_hidden": True}}
    source = "\n".join(["# The values in the text above", *prints])
    return [nbformat.v4.new_code_cell(source, metadata=metadata)]


def fill_in(notebook: NotebookNode) -> None:
    """Replace each placeholder by the line that the next cell printed for it."""
    for passage, cell in pairwise(notebook.cells):
        if not has_tag(cell, TAG):
            continue
        parts = _PLACEHOLDER.split(passage.source)
        count = len(parts) // 2
        if is_unchecked(cell):
            values = ["*(run the next cell)*"] * count
        else:
            printed = "".join(output.get("text", "") for output in cell.outputs)
            values = [_MARKUP.sub(r"\\\1", line) for line in printed.splitlines()]
        if len(values) != count:
            raise ChapterError(f"each {{eval}} must give one line:\n{cell.source}")
        parts[1::2] = values
        passage.source = "".join(parts)


def is_unchecked(cell: NotebookNode) -> bool:
    """Whether the cell's output differs from run to run, as a timing does."""
    return has_tag(cell, UNCHECKED)
