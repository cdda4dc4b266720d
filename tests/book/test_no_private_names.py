"""The book's code and the benchmarks use public names only, as a reader's program would."""

import ast
from pathlib import Path

import jupytext
import pytest
from IPython.core.inputtransformer2 import TransformerManager

ROOT = Path(__file__).parents[2]
FILES = [
    *sorted(ROOT.glob("book/*.md")),
    *sorted(ROOT.glob("book/rocbook/**/*.py")),
    *sorted(ROOT.glob("benchmarks/*.py")),
]
# Python's named tuples give their public methods a leading underscore.
OF_NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in OF_NAMED_TUPLES


def own_members(definition):
    """The names that a class defines, in its body or by assigning to an attribute."""
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
    for statement in definition.body:
        if isinstance(statement, ast.FunctionDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = getattr(statement, "targets", None) or [statement.target]
            yield from (ast.unparse(target) for target in targets)


def inherited_from_roclib():
    """The private members that a subclass of one of roclib's classes could use or override."""
    trees = (ast.parse(path.read_bytes()) for path in ROOT.glob("roclib/**/*.py"))
    classes = [node for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    members = {node.name: set(filter(is_private, own_members(node))) for node in classes}
    for node in classes:
        for base in node.bases:
            members[node.name] |= members.get(ast.unparse(base), set())
    return members


INHERITED = inherited_from_roclib()


def private_uses(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (prefix + alias.name for alias in node.names)
            yield from (name for name in names if any(map(is_private, name.split("."))))
        elif isinstance(node, ast.Attribute) and is_private(node.attr):
            if ast.unparse(node.value) not in ("self", "super()"):
                yield ast.unparse(node)
        elif isinstance(node, ast.ClassDef):
            attributes = (part.attr for part in ast.walk(node) if isinstance(part, ast.Attribute))
            used = {*own_members(node), *attributes}
            for base in node.bases:
                name = ast.unparse(base).rpartition(".")[2]
                yield from (f"{name}.{member}" for member in used & INHERITED.get(name, set()))


def sources(path):
    if path.suffix == ".py":
        return [path.read_text("utf-8")]
    cells = jupytext.read(path, fmt="md:myst").cells
    to_python = TransformerManager().transform_cell
    return [to_python(cell.source) for cell in cells if cell.cell_type == "code"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_no_private_name_is_used(path):
    assert [use for source in sources(path) for use in private_uses(source)] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import roclib._seeds", ["roclib._seeds"]),
        ("from roclib.roc._auc import auc", ["roclib.roc._auc.auc"]),
        ("from rocbook.theme import _SKY", ["rocbook.theme._SKY"]),
        ("model._resolve_lambdas(y)", ["model._resolve_lambdas"]),
        ("class A(SplitErrorMLP):\n def _initial_weights(): 0", ["SplitErrorMLP._initial_weights"]),
        ("class A(RogerClassifier):\n x = self._training_data", ["RogerClassifier._training_data"]),
        ("class A(SplitErrorMLP):\n def _own(self): self._own, self.__class__", []),
    ],
)
def test_each_kind_of_private_use_is_noticed(source, expected):
    assert list(private_uses(source)) == expected
