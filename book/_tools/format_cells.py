"""Format chapters' code cells with ruff: python -m _tools.format_cells [CHAPTER ...]"""

import subprocess
import sys
from pathlib import Path

from _tools.pages import BOOK, ChapterError, chapters, read_cells


def format_cells(page: Path) -> None:
    """Rewrite the page's code cells, and leave every other character as it is."""
    done, rest = "", page.read_text(encoding="utf-8")
    for cell in read_cells(page):
        if cell.cell_type == "code" and cell.source:
            start = rest.index(cell.source, rest.index("```{code-cell}"))
            done += rest[:start] + _format(cell.source)
            rest = rest[start + len(cell.source) :]
    page.write_text(done + rest, encoding="utf-8")


def _format(source: str) -> str:
    command = [sys.executable, "-m", "ruff", "format", "-"]
    result = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", cwd=BOOK)
    if result.returncode:
        raise ChapterError(f"ruff cannot format the cell\n\n{source}\n\n{result.stderr}")
    return result.stdout.rstrip("\n")


if __name__ == "__main__":
    try:
        for chapter in chapters(sys.argv[1:]):
            format_cells(chapter)
    except ChapterError as error:
        sys.exit(f"Error: {error}")
