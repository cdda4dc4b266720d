"""Write the files in this folder. It runs only with the first release's roclib."""

import ast
import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

import roclib

FOLDER = Path(__file__).parent
# Multiples of 1/4, which are the same on every machine.
X = pd.DataFrame({f"x{step}": np.arange(24) * step % 13 / 4 - 1.5 for step in (3, 5, 7)})
Y = ((X["x3"] - X["x5"] > 0) ^ (X.index % 7 == 0)).to_numpy()


def advance(strategy, generations):
    for _ in range(generations):
        candidates = strategy.ask()
        strategy.tell(-abs(candidates[:, 0] - 2) - abs(candidates[:, -1]))
    return strategy


def observe(value):
    """What a user can see of an object, in lists and dictionaries. A strategy is run further."""
    if isinstance(value, BaseEstimator):
        if not hasattr(value, "classes_"):
            return None
        rows = X if hasattr(value, "feature_names_in_") else X.to_numpy()
        return observe([value.decision_function(rows), value.predict(rows)])
    if isinstance(value, roclib.EvolutionStrategy):
        advance(value, 10)
        return observe([value.parents, value.step_sizes, value.parent_fitness, value.ask()])
    if dataclasses.is_dataclass(value):
        return observe(vars(value))
    if isinstance(value, pd.DataFrame):
        return value.to_csv(lineterminator="\n")
    if isinstance(value, dict):
        return {name: observe(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [observe(item) for item in value]
    return np.asarray(value).tolist()


def objects():
    from roclib.plots import Panel, line
    from roclib.replication import linear_svm, sebag, verdicts

    from roclib.roger._strategy import Mutation

    def roger(**options):
        return roclib.RogerClassifier(max_evaluations=200, random_state=0, **options)

    rows, score = X.to_numpy(), X["x3"]
    curves = [roclib.roc_curve(Y, X[name]) for name in X]
    named = roger(n_runs=3).fit(X, np.where(Y, "ill", "healthy"))
    votes = roclib.datasets.load("votes")
    mutating = sebag.roger_mutating(Mutation(initial_step=0.1))
    return {
        "roger_unfitted": roger(n_runs=2),
        "roger_named": named,
        "roger_margin": roger(init="means", margin="auto").fit(rows, Y),
        "roger_partial": roger(fpr_range=(0, 0.5), ties="optimistic").fit(rows, Y),
        "mlp_unfitted": roclib.SplitErrorMLP(n_epochs=20, random_state=0),
        "mlp": roclib.SplitErrorMLP(n_epochs=20, lambdas=(1, 3), random_state=0).fit(X, Y),
        "strategy": advance(
            roclib.EvolutionStrategy(3, n_parents=3, n_offspring=7, random_state=0), 4
        ),
        "roc_curve": curves[0],
        "operating_point": curves[0].best_point(),
        "average_curve": roclib.median_curve(curves),
        "auc_interval": roclib.auc_interval(Y, score),
        "auc_comparison": roclib.compare_auc(Y, score, X["x7"]),
        "roc_band": roclib.roc_band(Y, score, random_state=0),
        "impact": roclib.impact(score, X["x5"]),
        "weight_profiles": roclib.weight_profiles(named),
        "dataset": dataclasses.replace(votes, X=votes.X.iloc[:5, :3].copy(), y=votes.y[:5]),
        "book_panel": Panel("x", "y", (0, 1), (0, 1), moving=[[line([0, 1], [0, 1])]]),
        "book_difference": verdicts.Difference(0.5, 0.25, 0.75),
        "book_svm": linear_svm.BalancedSVM(C=1, tol=0.01).fit(rows, Y),
        "book_roger_mutating": mutating.set_params(
            n_runs=1, max_evaluations=200, random_state=0
        ).fit(rows, Y),
    }


def public_names(path):
    """The names that a module defines, or that a package's `__init__.py` imports."""
    names = []
    for statement in ast.parse(path.read_bytes()).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.append(statement.name)
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            found = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            names += [node.id for node in found if isinstance(node.ctx, ast.Store)]
        elif isinstance(statement, ast.ImportFrom) and path.stem == "__init__":
            names += [alias.name for alias in statement.names]
    return " ".join(name for name in names if not name.startswith("_"))


def write_json(name, entries):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    with open(FOLDER / name, "x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    expected, modules = {}, {}
    for name, value in objects().items():
        with open(FOLDER / f"{name}.pkl", "xb") as file:
            pickle.dump(value, file)
        expected[name] = {"class": type(value).__name__, "observed": observe(value)}
    write_json("expected.json", expected)
    for package in "plots", "replication":
        for path in sorted(Path(roclib.__file__).with_name(package).glob("*.py")):
            module = f"roclib.{package}.{path.stem}".removesuffix(".__init__")
            modules[module] = public_names(path)
    write_json("book_names.json", modules)
