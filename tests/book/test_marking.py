"""A folder of good and broken submissions, marked once as a teacher would mark it."""

import csv
import io
import json
import re
import sys
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
import pytest

import make
from _tools.assignment.handout import assignment_notebook
from _tools.assignment.marking import MarkingError, Result, mark_folder, write_marks
from _tools.assignment.submission import run_cells
from _tools.pages import BOOK

# These take other routes than the marker's own answers do.
SOLUTIONS = {
    "answer_1": """
%matplotlib inline
import numpy as np, pandas as pd, roclib
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
ill, old, new = patients.ill == 1, patients.old_risk, patients.new_risk
(tn, fp), (fn, tp) = pd.crosstab(ill, new >= assignment.threshold).to_numpy()
answer_1 = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}""",
    "answer_2": "answer_2 = pd.Series({'old': roclib.auc(ill, old), 'new': roclib.auc(ill, new)})",
    "def mean_cost": """
def mean_cost(ill, risk, threshold):
    costs = assignment.false_negative_cost * ill, assignment.false_positive_cost * (1 - ill)
    return np.where(risk < threshold, *costs).mean()""",
    "answer_4": """
best = min(np.arange(1000) / 1000, key=lambda t: mean_cost(ill.to_numpy(), new.to_numpy(), t))
answer_4 = {"threshold": best, "mean_cost": mean_cost(ill, new, best)}""",
    "answer_5": """
def average_precision(risk):
    return np.mean([ill[risk >= value].mean() for value in risk[ill]])
answer_5 = {"old": average_precision(old), "new": average_precision(new)}""",
    "def screening_precision": """
def screening_precision(tpr, fpr):
    return 1 / (1 + fpr / tpr * (1 / assignment.screening_prevalence - 1))""",
    "answer_7": """
p, k = tp / (tp + fn), 1.96**2 / (tp + fn)
answer_7 = dict(zip(["low", "high"], sorted(np.roots([1 + k, -2 * p - k, p**2]))))""",
    "answer_8": """
comparison = roclib.compare_auc(ill, new, old)
answer_8 = {"low": comparison.low, "high": comparison.high}""",
    "answer_9": """
def slope(risk):
    return LogisticRegression(C=1e9).fit(logit(risk).to_frame(), ill).coef_
answer_9 = {"old": slope(old), "new": slope(new)}""",
    "answer_10": """
gain = np.where(ill, 1, assignment.threshold / (assignment.threshold - 1))
answer_10 = {"new": np.mean(gain * (new >= assignment.threshold)), "treat_all": gain.mean()}""",
}

START_CHILD = """
import subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(200)"]
answer_1 = {"tp": subprocess.Popen(sleep, start_new_session=%s).pid}
"""


def submission(number, **replaced):
    """The real handout, solved except for the cells that are replaced."""
    notebook = assignment_notebook(BOOK)
    cells = SOLUTIONS | {"student_number": f"student_number = {number}"} | replaced
    for cell in notebook.cells:
        cell.source = cells.get(re.split(r" =|\(", cell.source)[0], cell.source)
    notebook.metadata.kernelspec.name = "the-students-own"
    return nbformat.writes(notebook)


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    files = {
        "Zoë Li_17_file/WORK.IPYNB": "\ufeff" + submission('" 001 234 "'),
        "Zoë Li_17_file/.ipynb_checkpoints/WORK-checkpoint.ipynb": "{}",
        "__MACOSX/._WORK.ipynb": "",
        "essay.pdf": "",
        "=errors.ipynb": submission(
            1234, answer_2="input()", answer_5="def (", answer_7="raise SystemExit"
        ),
        "exits.ipynb": submission('"s77"', answer_2="import os; os._exit(0)"),
        "untouched.ipynb": nbformat.writes(assignment_notebook(BOOK)),
        "cut.ipynb": submission(5)[:500],
        "list.ipynb": json.dumps([1]),
    }
    folder = tmp_path_factory.mktemp("submissions")
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    mark_folder(folder, folder / "marks.csv", 300)
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"]: row for row in csv.DictReader(file)}


def test_each_notebook_has_a_row_and_loses_only_its_own_marks(rows):
    assert {name: (row["student_number"], row["total"]) for name, row in rows.items()} == {
        "Zoë Li_17_file/WORK.IPYNB": ("'001234", "10"),
        "'=errors.ipynb": ("1234", "7"),
        "exits.ipynb": ("S77", "1"),
        "untouched.ipynb": ("", "0"),
        "cut.ipynb": ("", "0"),
        "list.ipynb": ("", "0"),
    }
    assert [rows["'=errors.ipynb"][q] for q in ("q1_confusion_matrix", "q2_auc")] == ["1", "0"]


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("Zoë Li_17_file/WORK.IPYNB", "same student number as =errors.ipynb"),
        ("'=errors.ipynb", "EOFError in code cell 4; SyntaxError in code cell 7"),
        ("'=errors.ipynb", "no answer to q2, q5, q7"),
        ("exits.ipynb", "the kernel died in code cell 4"),
        ("untouched.ipynb", "the student number is missing"),
        ("cut.ipynb", "not a notebook"),
        ("list.ipynb", "not a notebook"),
    ],
)
def test_the_note_says_what_went_wrong(rows, name, note):
    assert note in rows[name]["note"]


@pytest.mark.parametrize(
    ("detached", "last_cell", "seconds", "problem"),
    [
        (True, "while True: print('x' * 10**6)", 10, "the time limit of 10 s was reached"),
        pytest.param(
            False,
            "import os; os.kill(os.getpid(), 9)",
            300,
            "the kernel died",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="no process groups"),
        ),
    ],
)
def test_a_stopped_notebook_keeps_its_answers_and_leaves_nothing(
    detached, last_cell, seconds, problem
):
    where = "import os; open('mine', 'w'); student_number = os.getcwd()"
    result = run_cells([where, START_CHILD % detached, last_cell], seconds)
    assert result.problems == [f"{problem} in code cell 3"]
    assert not Path(result.number).exists()
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int(result.answers["answer_1"]["tp"]))
        with suppress(psutil.TimeoutExpired):
            child.wait(1)
        assert child.status() == psutil.STATUS_ZOMBIE


def test_a_notebook_that_uses_too_much_memory_is_stopped(monkeypatch):
    monkeypatch.setattr("_tools.assignment.submission.MEMORY_LIMIT_GB", 0.005)
    (problem,) = run_cells(["import time; time.sleep(200)"], 300).problems
    assert problem.startswith("the memory limit")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t=1", "007", "12E3", "1" * 16])
def test_text_stays_text_in_a_spreadsheet(text):
    write_marks([Result(text, text, notes=[text])], file := io.StringIO())
    row = next(csv.DictReader(io.StringIO(file.getvalue())))
    assert row["file"] == row["student_number"] == row["note"] == f"'{text}"


@pytest.mark.parametrize(
    ("folder", "output", "seconds", "message"),
    [
        ("missing", "new.csv", 9, "is not a folder"),
        ("empty", "new.csv", 9, "there is no .ipynb file"),
        (".", "old.csv", 9, "exists"),
        (".", "missing/new.csv", 9, "cannot write"),
        (".", "new.csv", 0, "time limit"),
        (".", "new.csv", float("nan"), "time limit"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, folder, output, seconds, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.ipynb").touch()
    (tmp_path / "old.csv").write_text("marks")
    with pytest.raises(MarkingError, match=message):
        mark_folder(tmp_path / folder, tmp_path / output, seconds)
    assert [path.read_text() for path in tmp_path.rglob("*.csv")] == ["marks"]


def test_the_command_takes_paths_from_where_it_was_typed(tmp_path, monkeypatch):
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(make, "python", lambda *arguments: calls.append(arguments[2:]))
    monkeypatch.setattr(sys, "argv", ["make.py", "mark", "week 5", "--time-limit", "30"])
    make.main()
    assert calls == [(str(tmp_path / "week 5"), str(tmp_path / "marks.csv"), "30.0")]


def test_the_help_warns_that_marking_runs_code(run_python):
    text = " ".join(run_python("make.py", "mark", "--help").split())
    assert "runs the students' code with your permissions" in text
