"""Imports within the study run one way, counting those in functions and under TYPE_CHECKING."""

import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import roclib.study

FOLDER = Path(roclib.study.__file__).parent
# The empty name is the package's own __init__.py.
ORDER = [
    "_messages",
    "_notices",
    "read",
    "columns",
    "model",
    "evaluate",
    "report",
    "_risk_model",
    "_study",
    "",
    "_commands",
    "_cli",
]


def dotted(path):
    return ".".join(["roclib", "study", *path.relative_to(FOLDER).with_suffix("").parts])


MODULES = {dotted(path).removesuffix(".__init__"): path for path in FOLDER.rglob("*.py")}


def imported_by(path):
    package = dotted(path).rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield name if (name := f"{source}.{alias.name}") in MODULES else source


IMPORTS = {name: set(imported_by(path)) & MODULES.keys() for name, path in MODULES.items()}


def stage(module):
    return ORDER.index([*module.split("."), ""][2])


def test_no_import_makes_a_cycle():
    assert (
        "roclib.study.report._figures" in IMPORTS["roclib.study.report._report"]
    )  # It is inside a method.
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(MODULES)


def test_no_stage_imports_a_later_one():
    assert {stage(module) for module in MODULES} == set(range(len(ORDER)))
    backwards = [(a, b) for a in IMPORTS for b in IMPORTS[a] if stage(b) > stage(a)]
    assert backwards == []


def test_the_command_starts_without_the_libraries_for_reports_and_workbooks(run_python):
    loaded = run_python("-c", "import sys, roclib.study._commands; print(*sys.modules)").split()
    assert "roclib.study._commands" in loaded
    assert {"jinja2", "matplotlib", "openpyxl"}.isdisjoint(loaded)
