"""The built book in a browser. ROCLIB_SITE names another build, such as one of `make page`."""

import os
from pathlib import Path

import pytest
from sphinx_external_toc.parsing import parse_toc_yaml

from _tools.pages import ROOT
from tests.book.faults import WIDTHS, find_faults

SITE = Path(os.environ.get("ROCLIB_SITE", ROOT / "_build" / "html")).resolve()
CHAPTERS = list(parse_toc_yaml(ROOT / "_toc.yml"))


@pytest.fixture(scope="module")
def site(skip_or_fail):
    if not (SITE / "book" / "index.html").is_file():
        skip_or_fail("the book is not built, so its pages were not tested: run make book")
    return SITE


@pytest.mark.parametrize("device", WIDTHS)
@pytest.mark.parametrize("name", [*CHAPTERS, "genindex", "search"])
def test_page_has_no_faults(site, browser, name, device):
    assert find_faults(browser, site / f"{name}.html", WIDTHS[device]) == []


def test_every_slider_of_the_notebooks_is_on_its_page(site):
    stored, built = {}, {}
    for notebook in (site / "notebooks").glob("*.ipynb"):
        page = (site / "book" / f"{notebook.stem}.html").read_text(encoding="utf-8")
        stored[notebook.stem] = notebook.read_text(encoding="utf-8").count("<Figure with a slider")
        built[notebook.stem] = page.count('class="slider-figure')
        assert ("plotly.min.js" in page) == bool(built[notebook.stem])
    assert built == stored
    assert sum(built.values()) >= 4
