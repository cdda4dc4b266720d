"""Write chapters' notebooks from their Markdown: python -m _tools.refresh [CHAPTER ...]"""

import sys
from pathlib import Path

import nbformat

from _tools.convert import convert
from _tools.execute import execute
from _tools.exercises import check_verdicts
from _tools.pages import ChapterError, chapters
from _tools.prose_values import fill_in


def refresh(page: Path) -> Path:
    """Run the page, write its notebook beside it, and return the notebook's path."""
    notebook = convert(page)
    execute(notebook, page.parent)
    check_verdicts(notebook)
    fill_in(notebook)
    path = page.with_suffix(".ipynb")
    nbformat.write(notebook, path)
    return path


def is_fresh(page: Path) -> bool:
    """Whether the notebook is what `refresh` would write, if its stored outputs are right."""
    if not page.with_suffix(".ipynb").is_file():
        return False
    stored = nbformat.read(page.with_suffix(".ipynb"), as_version=4)
    expected = convert(page)
    if [cell.cell_type for cell in expected.cells] != [cell.cell_type for cell in stored.cells]:
        return False
    for cell, stored_cell in zip(expected.cells, stored.cells, strict=True):
        if cell.cell_type == "code":
            # nbval passes a cell that was never run, whatever it prints.
            if cell.source != stored_cell.source or stored_cell.execution_count is None:
                return False
            cell.outputs, cell.execution_count = stored_cell.outputs, stored_cell.execution_count
    fill_in(expected)
    return bool(expected == stored)


def main(names: list[str]) -> None:
    for page in chapters(names):
        print(f"Refreshing {page.stem}", flush=True)
        refresh(page)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except ChapterError as error:
        sys.exit(f"Error: {error}")
