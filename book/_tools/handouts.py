"""Write notebooks for students, without solutions or outputs: python -m _tools.handouts"""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from _tools.exercises import SOLUTION
from _tools.pages import ROOT, ChapterError, chapters, has_tag
from _tools.prose_values import TAG, is_unchecked
from _tools.refresh import is_fresh

_LINK_TO_PAGE = re.compile(r"\[([^\[\]]*)\]\([\w-]+\.md(?:#[^\s)]*)?\)")


def handout(path: Path) -> NotebookNode:
    """A chapter's stored notebook, as a student should get it."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if _is_for_students(cell)]
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        else:
            # Pages without code have no handout to link to.
            cell.source = _LINK_TO_PAGE.sub(r"\1 (in the book)", cell.source)
    notebook.cells[-1].source = (
        "---\n\n*Run the cells in order. The folded cell under each answer checks it, and the "
        "solutions are in the book.*"
    )
    return notebook


def write_handouts(notebooks: Iterable[Path], folder: Path) -> None:
    """Write the handouts side by side, so that the links between them work."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in notebooks:
        nbformat.write(handout(path), folder / path.name)


def _is_for_students(cell: NotebookNode) -> bool:
    # The prose already holds its values, except the timings.
    return not has_tag(cell, SOLUTION) and (not has_tag(cell, TAG) or is_unchecked(cell))


def main(names: list[str]) -> None:
    pages, folder = chapters(names), ROOT / "_build" / "handouts"
    if stale := " ".join(page.stem for page in pages if not is_fresh(page)):
        raise ChapterError(f'some notebooks are out of date: run make refresh CHAPTERS="{stale}"')
    write_handouts([page.with_suffix(".ipynb") for page in pages], folder)
    print(f"The handouts are in {folder}")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except ChapterError as error:
        sys.exit(f"Error: {error}")
