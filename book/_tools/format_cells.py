"""Format chapters' code cells with ruff."""

import subprocess
import sys
import textwrap
from pathlib import Path

from _tools.checks import CLAIMS
from _tools.pages import BOOK, ChapterError, has_tag, read_cells


def format_cells(page: Path) -> None:
    """Rewrite the page's code cells, and leave every other character as it is."""
    done, rest = "", page.read_text(encoding="utf-8")
    for cell in read_cells(page):
        if cell.cell_type == "code" and cell.source:
            start = rest.index(cell.source, rest.index("```{code-cell}"))
            done += rest[:start] + _format(cell.source, has_tag(cell, CLAIMS))
            rest = rest[start + len(cell.source) :]
    page.write_text(done + rest, encoding="utf-8", newline="\n")


def _format(source: str, holds_claims: bool) -> str:
    if holds_claims:  # A notebook indents its claims, so they are formatted as a block.
        block = _format("with guard:\n" + textwrap.indent(source, "    "), holds_claims=False)
        return textwrap.dedent(block.partition("\n")[2])
    in_order = _ruff(source, "check", "--select=I", "--fix-only", "--quiet")
    return _ruff(in_order, "format").rstrip("\n")


def _ruff(source: str, *arguments: str) -> str:
    command = [sys.executable, "-m", "ruff", *arguments, "-"]
    result = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", cwd=BOOK)
    if result.returncode:
        raise ChapterError(f"ruff cannot format the cell\n\n{source}\n\n{result.stderr}")
    return result.stdout
