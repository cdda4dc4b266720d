"""The look-up page keeps up with the code."""

import re
from pathlib import Path

import pytest

from roclib.study._cli import parse
from roclib.study._messages import WarningKind
from roclib.study.read import _formats

PAGE = (Path(__file__).parents[2] / "book" / "command-line.md").read_text(encoding="utf-8")


def test_it_lists_exactly_the_flags(capsys):
    with pytest.raises(SystemExit):
        parse(["study", "--help"])
    flags = set(re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.M))
    assert set(re.findall(r"^\| `(--[\w-]+)`", PAGE, re.M)) == flags


def test_it_states_the_limits():
    for size in _formats.MAX_FILE_BYTES, _formats.MAX_UNPACKED_BYTES:
        assert f"| {size // _formats.MEGABYTE:,} MB |" in PAGE
    for most in _formats.MAX_ROWS, _formats.MAX_COLUMNS, _formats.MAX_CELLS:
        assert f"| {most:,} |" in PAGE


def test_it_explains_the_kinds_of_warning():
    assert {"leak", "date"} <= set(WarningKind)
    assert [kind for kind in WarningKind if f"`{kind}`" not in PAGE] == []
