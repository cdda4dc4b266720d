"""Files are written all or none, and never over anything but the same analysis's own."""

import errno
import itertools
import json
import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from roclib import run_study
from roclib.study.report._saving import Analysis, write_folder
from tests.study.running import main, skip_figures

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and signals")

OPTIONS = {"target": "outcome", "positive": "Event", "models": "logistic"}
ANALYSIS = Analysis.of("study", None, "outcome", "Event")
OLD = {"report.html": b"old", "same.txt": b"same", "tables/by/sex.csv": b"old"}
NEW = {"report.html": b"new", "same.txt": b"same", "new/deep/a.csv": b"new"}
MOVES = 8  # four files out, and four in


def tree(folder):
    paths = Path(folder).rglob("*")
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}


@pytest.fixture(autouse=True)
def here(tmp_path, clinic, monkeypatch):
    monkeypatch.chdir(tmp_path)
    skip_figures(monkeypatch)
    clinic.to_csv("a.csv", index=False)


@pytest.fixture
def study():
    return run_study("a.csv", out="out", predictions=True, **OPTIONS)


@pytest.fixture
def folder(tmp_path):
    write_folder(tmp_path / "out", OLD, ANALYSIS, overwrite=False)
    (tmp_path / "out" / "notes.txt").write_bytes(b"mine")
    return tmp_path / "out"


def asks_then_overwrites(run, about):
    before = tree(".")
    with pytest.raises(ValueError, match=f"(?s){about}.*--overwrite"):
        run()
    assert tree(".") == before
    run(overwrite=True)
    assert tree(".") != before


def test_a_rerun_removes_what_is_left_of_its_own_files_and_nothing_else(study, clinic):
    Path("out/figures/mine.png").write_bytes(b"mine")
    clinic[5:].to_csv("a.csv", index=False)
    run_study("a.csv", out="out", exclude="crp", **OPTIONS)
    assert json.loads(Path("out/results.json").read_bytes())["rows_used"] == 115
    assert "predictions.csv" not in tree("out")
    assert tree("out")["figures/mine.png"] == b"mine"


@pytest.mark.parametrize(
    "name", ["report.html", "results.json", "roclib-files.json", "tables/auc.csv"]
)
@pytest.mark.parametrize("is_edited", [False, True])
def test_the_users_work_is_a_question(study, name, is_edited):
    if not is_edited:
        shutil.rmtree("out")
        Path("out", name).parent.mkdir(parents=True)
    Path("out", name).write_text("my notes on roclib")
    asks_then_overwrites(lambda **more: study.save("out", **more), f"did not write.*'{name}'")


@pytest.mark.parametrize(
    ("table", "change", "about"),
    [
        ("a.csv", {"target": "sex", "positive": "F"}, "'outcome' = 'Event'"),
        ("a.csv", {"positive": "No event"}, "'outcome' = 'Event'"),
        ("b.csv", {}, "another table, 'a'"),
    ],
)
def test_another_study_is_a_question(study, table, change, about):
    shutil.copy("a.csv", "b.csv")
    asks_then_overwrites(
        lambda **more: run_study(table, out="out", **OPTIONS | change | more), about
    )


def test_the_folders_question_comes_with_those_about_the_table(study, clinic):
    table = clinic.assign(died=clinic["outcome"], age=[999] * 9 + [*clinic["age"][9:]])
    with pytest.raises(ValueError, match=r"(?s)--missing age=999.*--overwrite"):
        run_study(table, target="died", positive="Event", out="out")


def test_an_example_replaces_only_another_example(study):
    example = "study", "--models", "logistic", "--example"
    assert [main([*example, name]) for name in ("saheart", "wpbc")] == [0, 0]
    assert main([*example, "saheart", "--out", "out"]) == 2


def test_a_study_and_a_validation_never_replace_each_other(study):
    validation = study.model.validate("a.csv", keep="outcome", out="out/v")
    validation.save("out/v")
    before = tree(".")
    with pytest.raises(ValueError, match="belongs to a study"):
        validation.save("out", overwrite=True)
    with pytest.raises(ValueError, match="belongs to a validation"):
        study.save("out/v", overwrite=True)
    assert tree(".") == before


@pytest.mark.parametrize(
    "out", ["mine.csv", "mine.xlsx", "out/predictions.csv", "risks.csv", "others.csv"]
)
def test_scores_replace_only_earlier_scores(study, clinic, capsys, out):
    score = "score", "out/model.json", "a.csv", "--out"
    assert main([*score, "risks.csv"]) == 0
    clinic[::-1].to_csv("b.csv", index=False)
    assert main(["score", "out/model.json", "b.csv", "--out", "others.csv"]) == 0
    scored = Path("risks.csv").read_bytes()
    Path("risks.csv").write_bytes(scored.replace(b"not_scored", b"not_scored,my notes"))
    for name in "mine.csv", "mine.xlsx":
        Path(name).write_text("shopping,price\ntea,3\n")
    before = tree(".")
    assert main([*score, out]) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert tree(".") == before
    assert [main([*score, out, "--overwrite"]), main([*score, out])] == [0, 0]


@posix_only
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("notes.txt"), "is a link"),
        (lambda path: path.symlink_to("nowhere"), "is a link"),
        (lambda path: path.symlink_to("../a.csv"), "is an input"),
        (lambda path: path.hardlink_to("a.csv"), "is an input"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: os.mkfifo(path), "not a file that may be replaced"),
    ],
)
@pytest.mark.parametrize("out", ["out", "out/new/.."])
def test_only_plain_files_that_are_no_input_are_replaced(folder, make, cause, out):
    make(folder / "methods.txt")
    with pytest.raises(ValueError, match=cause):
        run_study("a.csv", out=out, overwrite=True, **OPTIONS)


@pytest.mark.parametrize(
    ("out", "cause"),
    [("a.csv", "not a folder"), ("a.csv/in", "not a folder"), ("a/" + "x" * 300, "Cannot")],
)
def test_a_folder_that_cannot_be_made_is_refused(out, cause):
    with pytest.raises(ValueError, match=cause):
        run_study("a.csv", out=out, **OPTIONS)
    assert list(tree(".")) == ["a.csv"]


def test_a_manifest_cannot_name_a_file_outside_its_folder(study):
    Path("out/roclib-files.json").write_text('{"kind": "study", "sha256": {"../b.csv": "0"}}')
    shutil.copy("a.csv", "b.csv")
    study.save("out", overwrite=True)
    assert Path("b.csv").exists()


@posix_only
def test_a_private_file_stays_private(study):
    Path("out/predictions.csv").chmod(0o600)
    study.save("out", predictions=True)
    assert stat.S_IMODE(Path("out/predictions.csv").stat().st_mode) == 0o600


@pytest.mark.parametrize("step", range(MOVES))
@pytest.mark.parametrize("done", [False, True], ids=["before", "after"])
def test_ctrl_c_at_any_move_leaves_the_earlier_files(folder, monkeypatch, step, done):
    before, replace, moves = tree(folder), os.replace, itertools.count()

    def interrupted(source, destination):
        shown = {content for name, content in tree(folder).items() if not name.startswith(".")}
        assert not {b"old", b"new"} <= shown
        if (move := next(moves)) != step or done:
            replace(source, destination)
        if move == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(folder, NEW, ANALYSIS, overwrite=False)
    assert tree(folder) == before


@pytest.mark.parametrize("room", range(5))
def test_a_full_disk_leaves_the_earlier_files(folder, monkeypatch, room):
    before, written = tree(folder), itertools.count()

    def fill(_):
        if next(written) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill)
    with pytest.raises(ValueError, match="no space left on device"):
        write_folder(folder, NEW, ANALYSIS, overwrite=False)
    assert tree(folder) == before


KILLED = """
import itertools, os, pathlib, signal, sys
from roclib.study.report._saving import Analysis, write_folder

def replace(*paths, move=os.replace, moves=itertools.count()):
    if next(moves) == {step}:
        os.kill(os.getpid(), signal.SIGKILL)
    move(*paths)

os.replace = replace
write_folder(pathlib.Path("out"), {new}, Analysis.of("study", None, "outcome", "Event"), False)
"""


@posix_only
@pytest.mark.parametrize("step", [0, 2, MOVES - 1])
def test_the_next_run_restores_what_a_killed_run_left(folder, step):
    before = tree(folder)
    child = subprocess.run([sys.executable, "-c", KILLED.format(step=step, new=NEW)])
    assert child.returncode == -signal.SIGKILL
    assert any(name.startswith(".") for name in tree(folder))
    with pytest.raises(ValueError, match="absent"):
        run_study("absent.csv", out=folder, **OPTIONS)
    assert tree(folder) == before


def test_runs_that_save_at_once_leave_one_whole_set(folder, monkeypatch):
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: time.sleep(0.005) or replace(*paths))

    def files(run):
        return dict.fromkeys(["report.html", f"{run}.csv"], run.encode())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda run: write_folder(folder, files(run), ANALYSIS, False), "abcd"))
    found = tree(folder)
    del found["roclib-files.json"], found["notes.txt"]
    assert found == files(found["report.html"].decode())
