"""A book of one chapter, taken through refresh, the build, the handouts and the PDF."""

import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
import yaml
from pypdf import PdfReader

from _tools.execute import execute
from _tools.pages import BOOK, ROOT
from _tools.pdf import print_book
from _tools.refresh import refresh
from tests.book.faults import WIDTHS, find_faults

CHAPTER = """\
# Doubling

Back to [the start](index.md), with $x^2$.

```{code-cell} ipython3
import matplotlib.pyplot as plt
import pandas as pd
from rocbook import function_checker, points, roc_panel, show_slider, show_table

show_table(pd.DataFrame([range(1000, 1030)]))  # LONG the_end_of_the_line
```

```{code-cell} ipython3
---
tags: [hide-input]
mystnb:
  figure: {caption: A point.}
  image: {alt: It rises.}
---
plt.rcParams["svg.fonttype"] = "none"
still = plt.figure()
still.suptitle("still".upper())
panel = roc_panel(moving=[[points(0.5, 0.2)], [points(0.5, 0.8)]])
show_slider([panel], name="Height", steps=["low", "high"], still=still)
```

:::{exercise} In code: twice
:label: ex-twice

Double a number.
:::

```{code-cell} ipython3
def twice(x):
    pass


check = function_checker(lambda x: x + x, [(1,), (2,)], hint="Add.")
check(twice)
```

:::{solution-start} ex-twice
:class: dropdown
:::

```{code-cell} ipython3
def twice(secret):
    return 2 * secret


check(twice)
```

It gives {eval}`f"{twice(4321)}"`.

:::{solution-end}
:::
""".replace("LONG", "word " * 40)


@pytest.fixture(scope="module")
def site(write_page, tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    book = shutil.copytree(write_page(CHAPTER).parent, root / "book")
    shutil.copytree(BOOK / "_static", book / "_static")
    shutil.copy(BOOK / "conftest.py", book)
    (root / "tools").symlink_to(ROOT / "tools")
    (book / "index.md").write_text("# Start\n")
    (root / "_toc.yml").write_text(
        "{format: jb-book, root: book/index, chapters: [file: book/chapter]}"
    )
    config = yaml.safe_load((BOOK / "_config.yml").read_text(encoding="utf-8"))
    config["repository"]["url"] = "https://github.com/no--such--owner/roclib"
    (book / "_config.yml").write_text(yaml.safe_dump(config))
    refresh(book / "chapter.md")
    builder = Path(sys.executable).with_name("jupyter-book")
    command = [builder, "build", ".", "--config", "book/_config.yml", "-W", "-q"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return root / "_build" / "html"


def test_the_page_offers_the_clean_notebook_the_handout_and_both_services(site):
    page = (site / "book/chapter.html").read_text()
    for link in ["../notebooks/", "../handouts/", "lab/tree/book/", "blob/main/book/"]:
        assert f'{link}chapter.ipynb"' in page
    assert "_sources/book/chapter.ipynb" not in page
    stored = (site.parents[1] / "book/chapter.ipynb").read_text()
    assert (site / "notebooks/chapter.ipynb").read_text() == stored
    assert "handouts/chapter.ipynb" in zipfile.ZipFile(site / "handouts.zip").namelist()


def test_a_page_without_code_gets_no_launcher_and_no_plotly(site):
    page = (site / "book/index.html").read_text()
    assert "mybinder" not in page
    assert "plotly" not in page


def test_a_slider_is_not_stored_and_passes_nbval(site):
    notebook = site.parents[1] / "book/chapter.ipynb"
    assert "<Figure with a slider: Height, 2 steps>" in notebook.read_text()
    assert "vnd.plotly" not in notebook.read_text()
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", notebook.name]
    result = subprocess.run(command, cwd=notebook.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_handout_gives_nothing_away_and_runs_untouched(site):
    full, handout = ((site / f"{f}/chapter.ipynb").read_text() for f in ["notebooks", "handouts"])
    for text in ["secret", "4321", "8642", "Right.", "Solution to", "output_type", "index.md"]:
        assert text in full
        assert text not in handout
    notebook = nbformat.reads(handout, as_version=4)
    execute(notebook, site / "handouts")
    assert notebook.cells[-2].outputs[0].text.startswith("Not tried yet.")


def test_the_page_works_on_a_phone(browser, site):
    assert find_faults(browser, site / "book/chapter.html", WIDTHS["phone"]) == []


def test_the_keyboard_moves_the_slider_and_print_shows_the_still(browser, site):
    with browser.new_page(offline=True) as page:
        page.goto((site / "book/chapter.html").as_uri())
        slider, still = page.locator(".live .slider-plot"), page.get_by_alt_text("It rises.")
        slider.press("ArrowRight")
        assert slider.get_attribute("aria-valuetext").startswith("high")
        assert (slider.is_visible(), still.is_visible()) == (True, False)
        page.emulate_media(media="print")
        assert (slider.is_visible(), still.is_visible()) == (False, True)


def test_the_pdf_is_whole_and_links_to_no_file(browser, site):
    pdf = PdfReader(io.BytesIO(print_book(browser, site, "Small book", "Its authors")))
    pages = [" ".join(page.extract_text().split()) for page in pdf.pages]
    assert pages[0].startswith("Small book")
    assert "Doubling 4" in pages[1]
    assert "Doubling Back to the start" in pages[3]
    assert "Doubling" in [entry.title for entry in pdf.outline if not isinstance(entry, list)]
    for text in ["the_end_of_the_line", "1029", "show_slider([panel]", "2 * secret", "8642"]:
        assert text in " ".join(pages)
    assert "STILL" in " ".join(pages)
    links = [link.get_object() for page in pdf.pages for link in page.annotations or []]
    assert any("/Dest" in link for link in links)
    assert all(link["/A"]["/URI"].startswith("https:") for link in links if "/A" in link)
