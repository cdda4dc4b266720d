import errno
import itertools
import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from roclib.study.report._saving import MANIFEST, check_outputs, write_outputs

OLD = {"a.json": b"old a", "b.json": b"old b", "c.html": b"old c"}
NEW = {"a.json": b"new a", "b.json": b"new b", "c.html": b"new c"}
BYSTANDER = {"notes.txt": b"mine"}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and modes")


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(tmp_path):
    for name, content in (OLD | BYSTANDER).items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


def test_replaces_its_own_files_and_no_others(folder):
    write_outputs(folder, NEW, [])
    assert contents(folder) == NEW | BYSTANDER


def test_makes_the_folder_when_writing_but_not_when_checking(tmp_path):
    check_outputs(tmp_path / "a" / "b", NEW, [])
    assert contents(tmp_path) == {}
    write_outputs(tmp_path / "a" / "b", NEW, [])
    assert contents(tmp_path / "a" / "b") == NEW


@pytest.mark.parametrize("step", range(6))
@pytest.mark.parametrize("done", [False, True], ids=["before", "after"])
def test_ctrl_c_at_any_move_leaves_the_earlier_set(folder, monkeypatch, step, done):
    replace, seen = os.replace, []

    def interrupted(source, destination):
        seen.append({text[:3] for name, text in contents(folder).items() if name in OLD})
        if done or len(seen) != step + 1:
            replace(source, destination)
        if len(seen) == step + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_outputs(folder, NEW, [])
    assert contents(folder) == OLD | BYSTANDER
    assert {b"old", b"new"} not in seen


@pytest.mark.parametrize("room", range(3))
def test_a_full_disk_leaves_the_earlier_set(folder, monkeypatch, room):
    written = []

    def fill(descriptor):
        written.append(descriptor)
        if len(written) > room:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill)
    with pytest.raises(ValueError, match="no space left on device"):
        write_outputs(folder, NEW, [])
    assert contents(folder) == OLD | BYSTANDER


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_known_by_any_of_its_names(folder, link):
    link(folder / "b.json", folder / "table.csv")
    with pytest.raises(ValueError, match=r"b\.json' is an input"):
        write_outputs(folder, NEW, [folder / "table.csv"])
    with pytest.raises(ValueError, match=r"table\.csv' is an input"):
        write_outputs(folder, {"table.csv": b""}, [folder / "b.json"])
    assert (folder / "b.json").read_bytes() == OLD["b.json"]


def test_an_input_is_known_through_a_folder_that_does_not_exist_yet(folder):
    with pytest.raises(ValueError, match="is an input"):
        write_outputs(folder / "new" / "..", NEW, [folder / "a.json"])
    assert contents(folder) == OLD | BYSTANDER


@posix_only
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.symlink_to("notes.txt"), "is a link"),
        (lambda path: path.symlink_to("nowhere"), "is a link"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: os.mkfifo(path), "not a file that may be replaced"),
    ],
)
def test_only_plain_files_are_replaced(folder, make, cause):
    make(folder / "d")
    with pytest.raises(ValueError, match=cause):
        check_outputs(folder, ["d"], [])


@pytest.mark.parametrize(
    ("where", "cause"),
    [("notes.txt", "not a folder"), ("notes.txt/in", "not a folder"), ("a/" + "x" * 300, "Cannot")],
)
def test_a_folder_that_cannot_be_made_is_refused(folder, where, cause):
    with pytest.raises(ValueError, match=cause):
        check_outputs(folder / where, NEW, [])
    assert contents(folder) == OLD | BYSTANDER


@posix_only
def test_a_private_file_stays_private(folder):
    (folder / "a.json").chmod(0o600)
    write_outputs(folder, NEW, [])
    assert stat.S_IMODE((folder / "a.json").stat().st_mode) == 0o600


STUDY = {"report.html": b"study", "results.json": b"{}", "model.json": b"{}"}
EXTRAS = {"figures/roc.png": b"png", "tables/by/sex.csv": b"F,M", "predictions.csv": b"rows"}
VALIDATION = {"report.html": b"validation", "results.json": b"[]"}


def tree(folder):
    paths = folder.rglob("*")
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in paths}


def test_a_new_set_removes_what_is_left_of_the_earlier_one_and_nothing_else(tmp_path):
    write_outputs(tmp_path, STUDY | EXTRAS, [], "study")
    assert tree(tmp_path).items() >= (STUDY | EXTRAS).items()
    (tmp_path / "figures" / "mine.png").write_bytes(b"mine")
    write_outputs(tmp_path, STUDY, [], "study")
    (tmp_path / MANIFEST).unlink()
    assert tree(tmp_path) == STUDY | {"figures": False, "figures/mine.png": b"mine"}


@pytest.mark.parametrize("earlier", [STUDY, STUDY | EXTRAS], ids=["the user's", "edited"])
def test_a_file_with_the_users_work_is_never_replaced(tmp_path, earlier):
    write_outputs(tmp_path, earlier, [], "study")
    (tmp_path / "predictions.csv").write_bytes(b"my notes")
    before = tree(tmp_path)
    with pytest.raises(ValueError, match=r"predictions\.csv' was edited, or was not written by"):
        write_outputs(tmp_path, STUDY | EXTRAS, [], "study")
    assert tree(tmp_path) == before


def test_an_earlier_file_that_is_edited_or_an_input_is_found_before_the_work(tmp_path):
    write_outputs(tmp_path, STUDY | EXTRAS, [], "study")
    with pytest.raises(ValueError, match="is an input"):
        check_outputs(tmp_path, STUDY, [tmp_path / "predictions.csv"], "study")
    (tmp_path / "predictions.csv").write_bytes(b"my notes")
    with pytest.raises(ValueError, match="was edited"):
        check_outputs(tmp_path, STUDY, [], "study")


@pytest.mark.parametrize("study", [STUDY, STUDY | EXTRAS])
def test_a_study_and_a_validation_never_replace_each_other(tmp_path, study):
    for _ in range(2):
        write_outputs(tmp_path / "s", study, [], "study")
        write_outputs(tmp_path / "s" / "v", VALIDATION, [], "validation")
    before = tree(tmp_path)
    with pytest.raises(ValueError, match="belongs to a study"):
        write_outputs(tmp_path / "s", VALIDATION, [], "validation")
    with pytest.raises(ValueError, match="belongs to a validation"):
        write_outputs(tmp_path / "s" / "v", study, [], "study")
    assert tree(tmp_path) == before


@pytest.mark.parametrize("text", ["", "[]", '{"kind": "study", "sha256": {"../mine.txt": "0"}}'])
def test_a_damaged_manifest_is_refused(tmp_path, text):
    (tmp_path / MANIFEST).write_text(text)
    with pytest.raises(ValueError, match="is damaged"):
        write_outputs(tmp_path, STUDY, [], "study")


@pytest.mark.parametrize("step", range(12))
def test_ctrl_c_restores_the_subfolders_too(tmp_path, monkeypatch, step):
    write_outputs(tmp_path, STUDY | EXTRAS, [], "study")
    before, replace, moves = tree(tmp_path), os.replace, itertools.count()

    def interrupted(source, destination):
        replace(source, destination)
        if next(moves) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_outputs(tmp_path, STUDY | {"new/deep/a.csv": b""}, [], "study")
    assert tree(tmp_path) == before


def test_runs_that_save_at_once_leave_one_whole_set(tmp_path, monkeypatch):
    replace = os.replace
    monkeypatch.setattr(os, "replace", lambda *paths: time.sleep(0.005) or replace(*paths))

    def save(run):
        names = [*STUDY, f"{run}.csv"]
        write_outputs(tmp_path, dict.fromkeys(names, run.encode()), [], "study")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, "abcd"))
    found = tree(tmp_path)
    del found[MANIFEST]
    run = found["model.json"]
    assert found == dict.fromkeys([*STUDY, f"{run.decode()}.csv"], run)
