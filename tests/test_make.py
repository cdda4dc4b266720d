"""The entry point, as far as it goes without installing anything."""

import re
from pathlib import Path

import make

ROOT = Path(__file__).parents[1]


def test_the_makefile_offers_every_command_and_passes_chapters_to_those_that_take_them():
    text = (ROOT / "Makefile").read_text("utf-8").replace("\\\n", "")
    whole, by_chapter = (set(names.split()) for names in re.findall(r"^\w+ := (.*)", text, re.M))
    assert whole | by_chapter | {"mark", "experiments"} == set(make.COMMANDS)
    assert by_chapter == {n for n, f in make.COMMANDS.items() if "chapters" in f.__annotations__}


def test_without_a_command_it_lists_them_all(run_python):
    listed = run_python("make.py").split()
    assert set(make.COMMANDS) <= set(listed)


def test_the_environment_is_the_named_one_or_a_conda_one_called_roclib(monkeypatch, tmp_path):
    monkeypatch.delenv("VENV", raising=False)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "base"))
    assert make.environment() == make.ROOT / ".venv"
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path / "roclib"))
    assert make.environment() == tmp_path / "roclib"
    monkeypatch.setenv("VENV", str(tmp_path / "other"))
    assert make.environment() == tmp_path / "other"
