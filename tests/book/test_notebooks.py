"""A small chapter, taken through a run, its stored notebook and nbval."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from _tools import commands
from _tools.execute import execute
from _tools.notebooks import is_fresh
from _tools.pages import ChapterError, code_cells
from _tools.runs import current_runs

CHAPTER = """\
# Sums

```{code-cell} ipython3
from rocbook import claim

total = 1200 + 34
print(total)
```

```{code-cell} ipython3
:tags: [claims]

claim(total > 1000, "The total is over a thousand.")
claim({1234: True}[total], "The total is known.")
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


def refresh(page):
    commands.refresh([page.stem], page.parent)
    return page.with_suffix(".ipynb")


@pytest.fixture(scope="module")
def refreshed(write_page):
    page = write_page(CHAPTER)
    refresh(page)
    return page


@pytest.fixture
def page(refreshed, tmp_path):
    """A copy of the chapter, with its notebook and its run."""
    return shutil.copytree(refreshed.parents[1], tmp_path / "project") / "book" / refreshed.name


def replace(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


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
    commands.clean([], page.parent)
    page.with_suffix(".ipynb").unlink()
    assert refresh(page).read_bytes() == before


def test_the_unchanged_notebook_passes(page):
    assert is_fresh(page)
    result = nbval(page.with_suffix(".ipynb"))
    assert result.returncode == 0, result.stdout


def test_a_changed_digit_or_a_false_claim_fails_nbval(page):
    notebook = page.with_suffix(".ipynb")
    # In turn: a printed number, a claim, a value in the prose, and the middle of a long table.
    for change in ("1234\\n", "1235\\n"), ("> 1000", "> 2000"), ("2468", "2469"), ("7050", "7850"):
        replace(notebook, *change)
    result = nbval(notebook).stdout
    assert result.count("Cell outputs differ") >= 4
    assert "4 failed" in result


def test_a_reader_who_changes_a_number_is_told_calmly_and_sees_no_stray_values(page):
    notebook = nbformat.read(page.with_suffix(".ipynb"), as_version=4)
    first, claims, values, *_, last = code_cells(notebook)
    first.source = first.source.replace("1200", "12")
    execute(notebook, page.parent, {})
    assert claims.outputs[0].text.splitlines() == [
        "The text describes the original settings. "
        "This no longer holds: The total is over a thousand.",
        "The text describes the original settings. "
        "It cannot be checked against these results (KeyError: 46).",
    ]
    assert [cell.outputs[0].data["text/plain"] for cell in (values, last)] == ["", ""]


def test_a_changed_result_is_stored_only_by_refresh(page, capsys):
    replace(page.parents[1] / "_build/runs/chapter.json", "1234\\n", "4321\\n")
    with pytest.raises(ChapterError, match="differ from their chapters' runs: chapter"):
        commands.check([], page.parent)
    commands.write_notebooks(current_runs([page]))
    assert "make.py refresh chapter" in capsys.readouterr().out
    assert "4321" not in page.with_suffix(".ipynb").read_text("utf-8")
    assert "4321" in refresh(page).read_text("utf-8")
    commands.check([], page.parent)


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        (commands.handouts, "_build/handouts"),
        (commands.copy_notebooks, "notebooks"),
        (commands.refresh, "book"),
    ],
)
def test_a_notebook_is_replaced_only_until_a_student_changes_it(page, command, folder, capsys):
    path = page.parents[1] / folder / "chapter.ipynb"
    command([], page.parent)
    replace(page, "Twice that", "Double that")
    refresh(page)
    command([], page.parent)
    replace(path, "Double that", "My own notes")
    for later in command, commands.clean:
        later([], page.parent)
        assert "My own notes" in path.read_text("utf-8")
    assert f"Kept {path}" in capsys.readouterr().out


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


BAD_CELLS = {
    "import pytest; print(pytest.__file__)": "shows a path",
    "import matplotlib.pyplot as plt; plt.plot([0, 1]); plt.show()": "needs a caption",
    ":tags: [claims]\n\nfrom rocbook import claim; claim(1 > 2, 'Up.')": "no longer holds: Up.",
    ":tags: [claims]\n\nunknown_name": "cannot be checked",
}


def test_every_bad_cell_is_reported_each_time(write_page):
    page = write_page("".join(f"```{{code-cell}} ipython3\n{code}\n```\n" for code in BAD_CELLS))
    for _ in range(2):
        with pytest.raises(ChapterError) as refusal:
            refresh(page)
        assert [said for said in BAD_CELLS.values() if said not in str(refusal.value)] == []
    assert not page.with_suffix(".ipynb").exists()


def test_a_warning_fails_the_check_but_only_stays_out_of_a_readers_notebook(write_page, capsys):
    code = "import warnings; warnings.warn('care' + 'ful'); print('done')"
    page = write_page(f"```{{code-cell}} ipython3\n{code}\n```\n")
    stored = refresh(page).read_text("utf-8")
    assert "gave a warning" in capsys.readouterr().out
    assert ("done\\n" in stored, "careful" in stored) == (True, False)
    with pytest.raises(ChapterError, match=r"writes to stderr:\n.*careful"):
        commands.check([page.stem], page.parent)
