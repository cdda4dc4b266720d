"""What every teaching chapter must have."""

import re

import pytest
import yaml

from _tools.convert import convert
from _tools.exercises import EXERCISE
from _tools.pages import ROOT, has_tag

PARTS = yaml.safe_load((ROOT / "_toc.yml").read_text(encoding="utf-8"))["parts"]
NUMBERED = [entry["file"] for part in PARTS if part.get("numbered") for entry in part["chapters"]]
TEACHING = [name for name in NUMBERED if not name.startswith("book/verdicts")]


@pytest.fixture(scope="module", params=TEACHING)
def cells(request):
    # Conversion itself refuses an exercise without a folded solution.
    return convert(ROOT / f"{request.param}.md").cells


def test_the_list_holds_the_chapters():
    assert {"book/roc-space", "book/atherosclerosis"} <= set(TEACHING)


def test_opens_with_goals_prerequisites_and_a_time_budget(cells):
    opening = next(cell.source for cell in cells if cell.source.startswith("# "))
    assert re.search(r"\*\*Goals\.\*\*\s+\S", opening)
    assert re.search(r"\*\*Prerequisites\.\*\*\s+\S", opening)
    assert re.search(r"\*\*Time\.\*\*.*(minutes|hour)", opening)


def test_has_take_aways(cells):
    assert any(re.search(r"^## Take-aways\n\n[^#\s]", cell.source, re.M) for cell in cells)


def test_has_an_exercise_of_each_kind_and_checks_those_in_code(cells):
    exercises = []
    for cell in cells:
        if has_tag(cell, EXERCISE):
            exercises.append(cell.source)
        elif exercises and cell.cell_type == "code":
            exercises[-1] += cell.source
    kinds = [re.match(r"### Exercise \d+ \(([^:\n]*)", text)[1] for text in exercises]
    assert {"By hand", "In code", "Open"} <= set(kinds)
    for kind, text in zip(kinds, exercises, strict=True):
        assert kind != "In code" or "_checker(" in text, text
