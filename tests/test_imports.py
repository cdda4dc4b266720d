import ast
import inspect
import json
from pathlib import Path

import pytest

import roclib

PACKAGE = Path(roclib.__file__).parent


def imports_of(path):
    """The dotted name of everything that a file imports."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (prefix + alias.name for alias in node.names)


def test_importing_roclib_loads_neither_matplotlib_nor_jupyter(run_python):
    modules = json.loads(
        run_python("-c", "import json, roclib, sys; print(json.dumps([*sys.modules]))")
    )
    unwanted = "matplotlib", "seaborn", "IPython", "ipy", "jupy", "nb", "traitlets", "zmq", "sphinx"
    unwanted += "jinja2", "openpyxl"  # Only a report or a workbook needs them.
    assert "roclib.roger" in modules
    assert [name for name in modules if name.startswith(unwanted)] == []


def test_nothing_private_is_imported_from_scikit_learn():
    names = {name for path in PACKAGE.rglob("*.py") for name in imports_of(path)}
    from_sklearn = [name for name in names if name.startswith("sklearn.")]
    assert from_sklearn
    assert [name for name in from_sklearn if "._" in name] == []


@pytest.mark.parametrize(
    ("part", "may_use"),
    [
        ("roc", []),
        ("roger", ["roc"]),
        ("mlp", ["roc"]),
        ("explain.py", ["roc", "roger", "mlp"]),
        ("study", ["roc", "roger", "mlp", "explain", "datasets"]),
    ],
)
def test_imports_run_one_way(part, may_use):
    paths = [PACKAGE / part] if part.endswith(".py") else (PACKAGE / part).rglob("*.py")
    names = [name for path in paths for name in imports_of(path) if name.startswith("roclib.")]
    used = {name.split(".")[1] for name in names}
    assert used
    assert {name for name in used if not name.startswith("_")} <= {part, *may_use}


def test_every_public_name_exists_and_is_documented():
    assert [name for name in roclib.__all__ if not inspect.getdoc(getattr(roclib, name))] == []
