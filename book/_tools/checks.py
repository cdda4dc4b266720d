"""The cells that check a chapter's prose: its claims, and the values that it quotes by {eval}."""

import ast
import re
import textwrap
from itertools import pairwise

import nbformat
from nbformat import NotebookNode

from _tools.pages import ChapterError, has_tag
from rocbook.claims import VALUES_MIME

CLAIMS = "claims"
VALUES = "prose-values"
UNCHECKED = "nbval-ignore-output"

# Private-use characters, which no chapter contains.
_PLACEHOLDER = re.compile("\ue000(.*?)\ue001")
_MARKUP = re.compile(r"([\\`*_$|<\[])")


def is_check(cell: NotebookNode) -> bool:
    """Whether the cell only checks the prose, so that pages and handouts leave it out."""
    return has_tag(cell, CLAIMS) or has_tag(cell, VALUES)


def is_unchecked(cell: NotebookNode) -> bool:
    """Whether the cell's output differs from run to run, as a timing does."""
    return has_tag(cell, UNCHECKED)


def claims_source(cell: NotebookNode) -> str:
    """The code of a cell of claims, guarded so that it cannot stop a reader's notebook."""
    return _guarded("Check the statements in the text.", "checking_the_text", cell.source)


def refuse_misplaced_checks(cell: NotebookNode) -> None:
    """Refuse an assert, and a claim that a reader would see."""
    if re.search(r"^\s*assert\b", cell.source, re.M):
        problem = "holds an assert, which would stop a reader who changes a setting: use claim"
    elif re.search(r"(?<![\w.])claim\(", cell.source) and not has_tag(cell, CLAIMS):
        problem = f"makes a claim, which belongs in a cell of its own with the tag {CLAIMS}"
    else:
        return
    raise ChapterError(f"the cell\n\n{cell.source}\n\n{problem}")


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
    """The cell that records the passage's values; none if it has no values."""
    expressions = _PLACEHOLDER.findall(passage.source)
    if not expressions:
        return []
    call = "record_values(\n" + "".join(f"    {text},\n" for text in expressions) + ")"
    source = _guarded("Record the values in the text.", "checking_the_text, record_values", call)
    tags = [VALUES, UNCHECKED] if is_unchecked(passage) else [VALUES]
    metadata = {"tags": tags, "jupyter": {"source_hidden": True}}
    return [nbformat.v4.new_code_cell(source, metadata=metadata)]


def recorded_values(passage: NotebookNode, cell: NotebookNode) -> dict[str, str]:
    """The value of each expression in a passage, from the executed cell that follows it."""
    expressions = _PLACEHOLDER.findall(passage.source)
    recorded = "".join(output.get("data", {}).get(VALUES_MIME, "") for output in cell.outputs)
    if len(values := recorded.split("\n")) != len(expressions):
        raise ChapterError(f"each {{eval}} must give one line:\n{cell.source}")
    return dict(zip(expressions, values, strict=True))


def fill_in(notebook: NotebookNode) -> None:
    """Replace each placeholder by the value that the next cell recorded for it."""
    for passage, cell in pairwise(notebook.cells):
        if not has_tag(cell, VALUES):
            continue
        if len(parts := _PLACEHOLDER.split(passage.source)) == 1:
            continue
        if is_unchecked(cell) and not cell.outputs:
            parts[1::2] = ["*(varies by machine)*"] * (len(parts) // 2)
        else:
            values = recorded_values(passage, cell)
            parts[1::2] = [_MARKUP.sub(r"\\\1", values[text]) for text in parts[1::2]]
        passage.source = "".join(parts)


def _guarded(comment: str, names: str, code: str) -> str:
    return (
        f"# {comment}\nfrom rocbook.claims import {names}\n\n"
        f"with checking_the_text():\n{textwrap.indent(code, '    ')}"
    )
