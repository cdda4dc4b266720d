"""The look-up page keeps up with the code."""

import json
import re
from pathlib import Path

import pytest

from roclib import run_study
from roclib.study._cli import parse
from roclib.study._notices import Kind
from roclib.study.read import _formats

PAGE = (Path(__file__).parents[2] / "book" / "command-line.md").read_text(encoding="utf-8")


def test_it_lists_exactly_the_flags(capsys):
    for command in "study", "validate", "score":
        with pytest.raises(SystemExit):
            parse([command, "--help"])
    flags = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.M))
    assert set(re.findall(r"^\| `(--[\w-]+)`", PAGE, re.M)) == flags


def test_it_names_every_top_level_key(clinic, tmp_path):
    study = run_study(clinic, target="outcome", positive="Event", models="logistic", out=tmp_path)
    results, stored = study.to_dict(), json.loads((tmp_path / "model.json").read_bytes())
    keys = [
        *results,
        *results["models"]["logistic"],
        *study.model.validate(clinic, keep="outcome").to_dict(),
        *stored,
    ]
    assert [key for key in keys if f"`{key}`" not in PAGE] == []


def test_it_states_the_limits():
    for size in _formats.MAX_FILE_BYTES, _formats.MAX_UNPACKED_BYTES:
        assert f"| {size // _formats.MEGABYTE:,} MB |" in PAGE
    for most in _formats.MAX_ROWS, _formats.MAX_COLUMNS, _formats.MAX_CELLS:
        assert f"| {most:,} |" in PAGE


def test_it_explains_the_kinds_of_warning():
    assert {"leak", "date"} <= set(Kind)
    assert [kind for kind in Kind if f"`{kind}`" not in PAGE] == []
