"""The notebook that students fill in. Its text is in handout.md."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from _tools.convert import METADATA
from _tools.pages import read_cells
from _tools.repository import find_repository, how_to_install

ASSIGNMENT = "assignment.ipynb"


def assignment_notebook(book: Path) -> NotebookNode:
    """The assignment, with no student number and no answers."""
    repository = find_repository(book)
    cells = [new_markdown_cell(f"*{how_to_install(repository)}*")]
    if repository:
        cells.append(new_code_cell(repository.install_cell()))
    cells += read_cells(Path(__file__).with_name("handout.md"))
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index}"
    return nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(METADATA))
