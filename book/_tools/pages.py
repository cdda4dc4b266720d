"""Find and read the book's Markdown pages."""

import copy
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jupytext
import nbformat
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.mdit import create_md_parser
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[2]
BOOK = ROOT / "book"

# The extensions that book/_config.yml enables.
_PARSER = create_md_parser(
    MdParserConfig(enable_extensions={"colon_fence", "dollarmath"}), RendererHTML
)
_OPTION = re.compile(r":([\w-]+):(.*)\n")


class ChapterError(Exception):
    """A chapter breaks one of the rules in book/writing.md."""


@dataclass(frozen=True)
class Directive:
    """The parts of a MyST directive."""

    name: str
    argument: str
    options: dict[str, str]
    body: str


def find_page(name: str, book: Path = BOOK) -> Path:
    """The page that `name` stands for: "auc", "auc.md" and "book/auc.md" are the same."""
    page = book / f"{Path(name).stem}.md"
    if not page.is_file():
        known = ", ".join(sorted(other.stem for other in book.glob("*.md")))
        raise ChapterError(f"there is no page called {name!r}; the pages are {known}")
    return page


def has_code(page: Path) -> bool:
    """Whether the page is a chapter with code, and so has a notebook."""
    text = page.read_text(encoding="utf-8")
    # The manual for authors shows code cells as examples, but has no front matter.
    return text.startswith("---") and "```{code-cell}" in text


def chapters(names: Sequence[str] = (), book: Path = BOOK) -> list[Path]:
    """The named pages that have code, or all such pages if none is named."""
    pages = [find_page(name, book) for name in names] or sorted(book.glob("*.md"))
    return [page for page in pages if has_code(page)]


def read_cells(page: Path) -> list[NotebookNode]:
    """The page's code cells and the passages between them, still in MyST."""
    text = page.read_text(encoding="utf-8")
    if not has_code(page):
        return [nbformat.v4.new_markdown_cell(text)]
    return copy.deepcopy(_cells_in(text))


@cache  # Every cross-reference looks into the page that it points at.
def _cells_in(text: str) -> list[NotebookNode]:
    return list(jupytext.reads(text, fmt="md:myst").cells)


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """The notebook's code cells, in order."""
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def build_folder(book: Path) -> Path:
    """Where everything that is built from a book goes."""
    return book.parent / "_build"


def parse(text: str) -> list[Token]:
    """The block tokens of a MyST passage."""
    return _PARSER.parse(text)


def directive(token: Token) -> Directive | None:
    """The directive that a block token holds, if it holds one."""
    if token.type != "colon_fence" and not (token.type == "fence" and token.info.startswith("{")):
        return None
    name, _, argument = token.info.strip().removeprefix("{").partition("}")
    options, body = {}, token.content
    while option := _OPTION.match(body):
        options[option[1]], body = option[2].strip(), body[option.end() :]
    return Directive(name, argument.strip(), options, body)


def has_tag(cell: NotebookNode, tag: str) -> bool:
    """Whether the cell carries the tag."""
    return tag in cell.metadata.get("tags", [])


def figure_options(cell: NotebookNode) -> dict[str, str]:
    """The caption, name and alt that a code cell gives its figure, as far as it does."""
    options = cell.metadata.get("mystnb", {})
    return {**options.get("figure", {}), **options.get("image", {})}
