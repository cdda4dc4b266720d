"""A small chapter, taken through refresh and nbval."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from _tools.pages import ChapterError
from _tools.refresh import is_fresh, refresh

CHAPTER = """\
# Sums

```{code-cell} ipython3
total = 1200 + 34
print(total)
```

Twice that is {eval}`f"{2 * total}"`, or {eval}`f"{'*' * 2}"`.

```{code-cell} ipython3
import pandas as pd
from rocbook import show_table

show_table(pd.DataFrame({"n": range(7000, 7100)}))
```

```{code-cell} ipython3
---
mystnb:
  figure: {caption: A line., name: fig-line}
  image: {alt: It rises.}
---
import matplotlib.pyplot as plt

plt.plot([0, 1])
plt.show()
```

```{code-cell} ipython3
:tags: [nbval-ignore-output]

import time

print(time.time())
```

+++ {"tags": ["nbval-ignore-output"]}

It is now {eval}`f"{time.time()}"`.
"""


@pytest.fixture(scope="module")
def refreshed(write_page):
    page = write_page(CHAPTER)
    refresh(page)
    return page


@pytest.fixture
def page(refreshed, tmp_path):
    return shutil.copytree(refreshed.parent, tmp_path / "book") / refreshed.name


def replace(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def nbval(notebook):
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", notebook.name]
    return subprocess.run(command, cwd=notebook.parent, capture_output=True, text=True)


def test_values_are_filled_in_and_images_left_out(page):
    notebook = page.with_suffix(".ipynb")
    sources = [cell.source for cell in nbformat.read(notebook, as_version=4).cells]
    assert r"Twice that is 2468, or \*\*." in sources
    assert "**Fig. 1.** A line." in sources
    assert "image/png" not in notebook.read_text()


def test_a_second_run_changes_nothing(page):
    before = page.with_suffix(".ipynb").read_bytes()
    assert refresh(page).read_bytes() == before


def test_the_unchanged_notebook_passes(page):
    assert is_fresh(page)
    result = nbval(page.with_suffix(".ipynb"))
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("old", "new"),
    [("1234", "1235"), ("2468", "2469"), ("7050", "7850")],
    ids=["printed", "in the prose", "in the middle of a long table"],
)
def test_a_changed_digit_fails_nbval(page, old, new):
    notebook = page.with_suffix(".ipynb")
    replace(notebook, old, new)
    result = nbval(notebook)
    assert "Cell outputs differ" in result.stdout
    assert "1 failed" in result.stdout


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".md", "Twice that", "Double that"),
        (".md", "1200 + 34", "1200 + 35"),
        (".md", "2 * total", "3 * total"),
        (".md", "A line.", "A ramp."),
        (".md", "# Sums", "# Sums\n\n+++\n\nMore."),
        (".ipynb", "that is 2468", "that is 2469"),
        (".ipynb", '"execution_count": 1,', '"execution_count": null,'),
    ],
)
def test_an_edit_on_one_side_makes_the_notebook_stale(page, suffix, old, new):
    replace(page.with_suffix(suffix), old, new)
    assert not is_fresh(page)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("assert 1 > 2", "AssertionError"),
        ("import warnings; warnings.warn('careful')", "stderr"),
        ("import pytest; print(pytest.__file__)", "path"),
        ("import matplotlib.pyplot as plt; plt.plot([0, 1]); plt.show()", "caption"),
    ],
)
def test_a_bad_cell_is_refused(write_page, code, message):
    page = write_page(f"# Bad\n\n```{{code-cell}} ipython3\n{code}\n```\n")
    with pytest.raises(ChapterError, match=message):
        refresh(page)
    assert not page.with_suffix(".ipynb").exists()
