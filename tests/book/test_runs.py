"""A chapter runs again when, and only when, something that it depends on has changed."""

import os

import pytest

from _tools import dependencies
from _tools.pages import ChapterError
from _tools.runs import Run, current_runs

CHAPTER = """\
# Inputs

```{code-cell} ipython3
import subprocess, sys, tempfile
from pathlib import Path

import helper

subprocess.run([sys.executable, "-c", "open('../data/for_worker.txt').read()"], check=True)
Path(OWN_FILE).read_text()
names = [path.name for path in Path("../data/results").iterdir()]
try:
    open("../data/optional.txt")
except OSError:
    pass
with tempfile.TemporaryDirectory() as scratch:
    Path(scratch, "temporary.txt").write_text("x")
    Path(scratch, "temporary.txt").read_text()
```

The helper gives {eval}`f"{helper.NUMBER}"`.
"""


@pytest.fixture(scope="module")
def page(write_page, tmp_path_factory, run_python):
    own_file = tmp_path_factory.mktemp("elsewhere") / "own.csv"
    page = write_page(CHAPTER.replace("OWN_FILE", repr(str(own_file))))
    project = page.parents[1]
    (project / "data/results").mkdir(parents=True)
    for path in own_file, project / "data/for_worker.txt", project / "data/unused.txt":
        path.write_text("1")
    for name in "helper", "unused":
        (project / f"book/{name}.py").write_text("NUMBER = 1\n")
    # The kernel will read the compiled file, and never open the source.
    run_python("-m", "py_compile", project / "book/helper.py")
    current_runs([page])
    return page


@pytest.fixture
def change(page):
    """Append to a file for the length of one test."""
    originals = {}

    def append(path, text="\n# More\n"):
        originals[path] = path.read_bytes() if path.exists() else None
        path.write_bytes((originals[path] or b"") + text.encode())

    yield append
    for path, content in originals.items():
        path.unlink() if content is None else path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "still_current"),
    [
        ("book/helper.py", False),
        ("data/for_worker.txt", False),
        ("data/results/new.csv", False),
        ("data/optional.txt", False),
        ("../elsewhere0/own.csv", False),
        ("book/unused.py", True),
        ("data/unused.txt", True),
        ("book/another-chapter.md", True),
        ("book/chapter.md", True),
    ],
)
def test_only_what_the_chapter_read_makes_it_stale(page, change, name, still_current):
    assert Run(page).is_current
    change(page.parents[1] / name)
    assert Run(page).is_current == still_current


@pytest.mark.parametrize("text", ["\n```{code-cell} ipython3\n1\n```\n", '\n{eval}`f"{1}"`\n'])
def test_new_code_or_a_new_value_makes_it_stale(page, change, text):
    change(page, text)
    assert not Run(page).is_current


def test_another_version_of_a_package_makes_it_stale(page, monkeypatch):
    monkeypatch.setattr(dependencies, "digest_of_environment", lambda: "another")
    assert not Run(page).is_current


def test_a_damaged_record_makes_it_stale(page, change):
    change(page.parents[1] / "_build/runs/chapter.json")
    assert not Run(page).is_current


def test_a_file_edited_during_the_run_never_counts_as_unchanged(tmp_path):
    (path := tmp_path / "code.py").write_text("x = 1")
    os.utime(path, (100, 100))
    assert dependencies.is_unchanged(dependencies.snapshot([path], read_since=101))
    assert not dependencies.is_unchanged(dependencies.snapshot([path], read_since=99))


def test_a_failed_chapter_is_named_and_the_others_are_kept(write_page, capsys):
    broken = write_page("```{code-cell} ipython3\n1 / 0\n```\n", "broken")
    sound = write_page("```{code-cell} ipython3\n1 / 2\n```\n", "sound", beside=broken)
    with pytest.raises(ChapterError, match=r"(?s)in broken\.md.*ZeroDivisionError"):
        current_runs([broken, sound])
    progress = capsys.readouterr().out
    assert "broken FAILED" in progress
    assert "sound ran in" in progress
    assert (Run(broken).is_current, Run(sound).is_current) == (False, True)
