import errno
import os
import stat

import pytest

from roclib.study.report._saving import check_outputs, write_outputs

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
