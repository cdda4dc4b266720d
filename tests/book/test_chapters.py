"""The committed chapters and notebooks. Nothing is executed here: nbval does that."""

import nbformat
import pytest
from sphinx_external_toc.parsing import parse_toc_yaml

from _tools.notebooks import is_fresh
from _tools.pages import BOOK, ROOT, figure_options, has_code

PAGES = [ROOT / f"{name}.md" for name in parse_toc_yaml(ROOT / "_toc.yml")]
CHAPTERS = [page for page in PAGES if has_code(page)]
each_chapter = pytest.mark.parametrize("page", CHAPTERS, ids=lambda page: page.stem)


def test_every_page_is_in_the_table_of_contents():
    assert set(BOOK.glob("*.md")) == set(PAGES)


def test_the_notebooks_are_those_of_the_chapters_with_code():
    assert CHAPTERS
    assert set(BOOK.glob("*.ipynb")) == {page.with_suffix(".ipynb") for page in CHAPTERS}


@each_chapter
def test_notebook_agrees_with_its_markdown(page):
    assert is_fresh(page), f"run: python make.py page {page.stem}"


@each_chapter
def test_notebook_opens_by_saying_how_to_install_the_library(page):
    assert "pip install" in nbformat.read(page.with_suffix(".ipynb"), as_version=4).cells[0].source


@each_chapter
def test_figures_have_a_caption_and_alternative_text(page):
    for cell in nbformat.read(page.with_suffix(".ipynb"), as_version=4).cells:
        drawn = "<Figure size" in str(cell.get("outputs")) or "plt.show()" in cell.source
        if cell.cell_type == "code" and drawn:
            options = figure_options(cell)
            assert options.get("caption"), cell.source
            assert options.get("alt"), cell.source
