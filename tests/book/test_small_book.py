"""A book of one chapter, taken through the build, the handouts and the PDF."""

import io
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader

from _tools import commands
from _tools.execute import execute
from _tools.pages import BOOK
from _tools.pdf import print_book
from tests.book.faults import WIDTHS, find_faults

CHAPTER = """\
# Doubling

Back to [the start](index.md), with $x^2$.

```{code-cell} ipython3
import matplotlib.pyplot as plt
import pandas as pd
from rocbook import claim, function_checker, points, roc_panel, show_slider, show_table

show_table(pd.DataFrame([range(1000, 1030)]))  # LONG the_end_of_the_line
```

```{code-cell} ipython3
---
tags: [hide-input]
mystnb:
  figure:
    name: fig-point
    caption: A point, at {eval}`f"{'*1* <b> $x$'}"`.
  image: {alt: It rises.}
---
plt.rcParams["svg.fonttype"] = "none"
still = plt.figure()
still.suptitle("still".upper())
panel = roc_panel(moving=[[points(0.5, 0.2)], [points(0.5, 0.8)]])
show_slider([panel], name="Height", steps=["low", "high"], still=still)
```

```{code-cell} ipython3
:tags: [claims]

claim(1 + 1 == 2, "Twice one is two.")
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
def site(write_page):
    book = write_page(CHAPTER).parent
    shutil.copytree(BOOK / "_static", book / "_static")
    shutil.copy(BOOK / "conftest.py", book)
    (book / "index.md").write_text("# Start\n")
    (book / "slides").mkdir()
    (book / "slides/class.md").write_text("# A class\n\n![](fig-point)\n")
    (book.parent / "_toc.yml").write_text(
        "{format: jb-book, root: book/index, chapters: [file: book/chapter]}"
    )
    config = yaml.safe_load((BOOK / "_config.yml").read_text(encoding="utf-8"))
    config["repository"]["url"] = "https://github.com/no--such--owner/roclib"
    (book / "_config.yml").write_text(yaml.safe_dump(config))
    return commands.book([], book)


def text_of(path):
    return path.read_text(encoding="utf-8")


def test_the_page_offers_the_clean_notebook_the_handout_and_both_services(site):
    page = text_of(site / "book/chapter.html")
    for link in ["../notebooks/", "../handouts/", "lab/tree/book/", "blob/main/book/"]:
        assert f'{link}chapter.ipynb"' in page
    assert "_sources/book/chapter.ipynb" not in page
    assert "handouts/chapter.ipynb" in zipfile.ZipFile(site / "handouts.zip").namelist()


def test_the_download_holds_its_figure_and_says_how_to_install(site):
    notebook = nbformat.read(site / "notebooks/chapter.ipynb", as_version=4)
    assert 'pip install "roclib[book] @ git+https://' in notebook.cells[0].source
    assert "<svg" in text_of(site / "notebooks/chapter.ipynb")


def test_the_build_writes_the_slides_and_the_assignment(site):
    assert 'alt="It rises."' in text_of(site / "slides/class.html")
    assert not (site.parent / "source/book/slides").exists()
    assignment = text_of(site.parent / "handouts/assignment.ipynb")
    assert assignment == text_of(site / "handouts/assignment.ipynb")
    assert "handouts/assignment.ipynb" in zipfile.ZipFile(site / "handouts.zip").namelist()


def test_values_stay_text_and_claims_stay_off_the_page(site):
    page = BeautifulSoup(text_of(site / "book/chapter.html"), "html.parser").article.get_text()
    assert "It gives 8642." in page
    assert "A point, at *1* <b> $x$." in page
    assert "Twice one is two" in text_of(site / "notebooks/chapter.ipynb")
    assert "Twice one is two" not in page + text_of(site / "handouts/chapter.ipynb")


def test_one_command_carries_an_edit_to_the_page_the_notebooks_and_the_handouts(
    site, tmp_path, capsys
):
    project = shutil.copytree(site.parents[1], tmp_path / "project")
    chapter = project / "book/chapter.md"
    chapter.write_text(text_of(chapter).replace("Double a number.", "Double it."), "utf-8")
    commands.book([], project / "book")
    assert "1 unchanged, 0 to run" in capsys.readouterr().out
    copies = [project / "_build/html/book/chapter.html", *project.rglob("chapter.ipynb")]
    assert len(copies) >= 5
    assert all("Double it." in text_of(path) for path in copies)
    commands.book([], project / "book")
    assert "Building" not in capsys.readouterr().out


def test_a_page_without_code_gets_no_launcher_and_no_plotly(site):
    page = text_of(site / "book/index.html")
    assert "mybinder" not in page
    assert "plotly" not in page


def test_a_slider_is_not_stored_and_passes_nbval(site):
    notebook = site.parents[1] / "book/chapter.ipynb"
    assert "<Figure with a slider: Height, 2 steps>" in text_of(notebook)
    assert "vnd.plotly" not in text_of(notebook)
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", notebook.name]
    result = subprocess.run(command, cwd=notebook.parent, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_the_handout_gives_nothing_away_and_runs_untouched(site):
    full, handout = (text_of(site / f"{f}/chapter.ipynb") for f in ["notebooks", "handouts"])
    for text in ["secret", "4321", "8642", "Right.", "Solution to", "output_type"]:
        assert text in full
        assert text not in handout
    assert "index.md" not in full + handout
    notebook = nbformat.reads(handout, as_version=4)
    execute(notebook, site / "handouts", {})
    assert notebook.cells[-1].outputs[0].text.startswith("Not tried yet.")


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
    assert "Twice one is two" not in " ".join(pages)
    assert "STILL" in " ".join(pages)
    links = [link.get_object() for page in pdf.pages for link in page.annotations or []]
    assert any("/Dest" in link for link in links)
    assert all(link["/A"]["/URI"].startswith("https:") for link in links if "/A" in link)
