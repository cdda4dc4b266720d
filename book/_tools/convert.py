"""Turn a chapter's Markdown into a notebook that has not been run."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from _tools.exercises import EXERCISE, FOLDED, SOLUTION, Exercises, Piece
from _tools.pages import ChapterError, figure_options, has_tag, read_cells
from _tools.plain_markdown import PlainMarkdown
from _tools.prose_values import UNCHECKED, values_cells
from _tools.repository import find_repository

# The tags that a code cell may have, and what JupyterLab folds away for each.
TAGS = {
    "hide-input": ["source_hidden"],
    "hide-output": ["outputs_hidden"],
    "hide-cell": ["source_hidden", "outputs_hidden"],
    "remove-input": ["source_hidden"],
    "remove-cell": ["source_hidden", "outputs_hidden"],
    "raises-exception": [],
    UNCHECKED: [],
}

# No version numbers: they would differ between machines.
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def convert(page: Path) -> NotebookNode:
    """The page as a notebook, with placeholders where its prose has {eval} values."""
    plain = PlainMarkdown(page)
    exercises = Exercises()
    cells: list[NotebookNode] = []
    figures = 0

    def add(new: list[NotebookNode]) -> None:
        if exercises.in_solution:
            for cell in new:
                cell.metadata.tags = [*cell.metadata.get("tags", []), SOLUTION]
        cells.extend(new)

    for cell in read_cells(page):
        if cell.cell_type == "code":
            exercises.note_content()
            add([_code_cell(cell)])
            if caption := figure_options(cell).get("caption"):
                figures += 1
                add(_passage(plain.rewrite(f"**Fig. {figures}.** {caption}"), {}))
        else:
            for piece in exercises.split(cell.source):
                add(_passage(plain.rewrite(piece.text), _metadata(piece, cell)))
    exercises.finish()
    if repository := find_repository(page.parent):
        first = next(index for index, cell in enumerate(cells) if cell.cell_type == "code")
        folded = {"jupyter": {"source_hidden": True}}
        cells.insert(first, new_code_cell(repository.install_cell(), metadata=folded))
    if references := plain.citations.references():
        cells += _passage("## References\n\n" + "\n".join(f"- {r}" for r in references), {})
    # Without a heading, this note would be folded away with a solution above it.
    rule = "## About this notebook" if has_tag(cells[-1], SOLUTION) else "---"
    cells += _passage(
        f"{rule}\n\n*Generated from `{page.name}` by `make refresh`. Figures and timings are not "
        "stored: run the cells to see them.*",
        {},
    )
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    return nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(METADATA))


def _metadata(piece: Piece, passage: NotebookNode) -> dict[str, object]:
    metadata = dict(passage.metadata)
    if piece.kind == "exercise":
        metadata["tags"] = [*metadata.get("tags", []), EXERCISE]
    elif piece.kind == "solution":
        metadata[FOLDED] = True
    return metadata


def _passage(text: str, metadata: dict[str, object]) -> list[NotebookNode]:
    passage = new_markdown_cell(text, metadata=metadata)
    return [passage, *values_cells(passage)] if text else []


def _code_cell(cell: NotebookNode) -> NotebookNode:
    metadata = dict(cell.metadata)
    for tag in metadata.get("tags", []):
        if tag not in TAGS:
            raise ChapterError(f"unknown cell tag {tag!r}; the tags are {', '.join(TAGS)}")
        for part in TAGS[tag]:
            metadata.setdefault("jupyter", {})[part] = True
    return new_code_cell(cell.source, metadata=nbformat.from_dict(metadata))
