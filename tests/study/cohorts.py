"""A made-up cohort, and short ways to study, score and read a table through the public names."""

import contextlib
import io
import json
import re
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd

from roclib import load_model, run_study
from roclib.study.model._models import MODELS
from tests.study.running import main

ADDED = ["score", "risk", "flag", "out_of_range", "imputed", "not_scored"]
# These kinds of warning describe the fitted model. All others describe the table.
ABOUT_THE_FIT = {
    "near_perfect",
    "rough_intervals",
    "many_weights",
    "flat_risk",
    "extreme_threshold",
}
# A power of two divides exactly, and so large a scale makes every number a possible value.
SCALE = 2.0**60


def clinic(rows, seed=0):
    """Mixed columns with gaps, and an outcome that age, crp and smoking raise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.normal(60, 10, rows).round(),
            "crp": rng.lognormal(1, 0.7, rows).round(2),
            "noise": rng.normal(5000, 300, rows).round(1),
            "smoking": pd.Categorical(rng.choice(["never", "former", "current"], rows)),
            "sex": pd.Categorical(rng.choice(["F", "M"], rows)),
        }
    )
    log_odds = (X["age"] - 60) / 10 + 0.15 * X["crp"] + 1.2 * (X["smoking"] == "current") - 2.2
    y = rng.logistic(size=rows) < log_odds.to_numpy()
    for name, share in ("age", 0.02), ("crp", 0.15), ("smoking", 0.1):
        X[name] = X[name].mask(rng.random(rows) < share)
    return X, y


def fixed_weights(X, y, seed):
    """A different weight for each feature, so that every value that was read changes the score."""
    return SimpleNamespace(coef_=np.sqrt(np.arange(X.shape[1]) + 2), intercept_=0)


def study(table, **options):
    """A study for tests of reading. Its weights are fixed, because fitting them is slow."""
    defaults = {"target": "outcome", "positive": "Event", "models": "logistic", "jobs": 1}
    with patch.dict(MODELS, logistic=replace(MODELS["logistic"], fit=fixed_weights, tune=None)):
        return run_study(table, **defaults | options)


def notices(result):
    """The study's warnings and notes about its table."""
    return [row for row in result.warnings.itertuples() if row.kind not in ABOUT_THE_FIT]


def kinds(result, column):
    return {notice.kind for notice in notices(result) if notice.column == column}


def predictors(result):
    return [name for name, fate in result.to_dict()["columns"].items() if not fate["reason"]]


def values_used(result):
    """The predictors' values as the study read them. By design, no public name gives them."""
    return result._found.cohort.X


def column_rule(name, levels=(), **options):
    """An entry of "columns" in model.json."""
    kind = "categorical" if levels else "numeric"
    return {"name": name, "kind": kind, "levels": list(levels), **options}


def write_model(path, rules, shown=None):
    """Write a model.json that reads these columns, and whose score is the value of `shown`.

    For a label, that is its place among the levels. A missing value gives -SCALE.
    """
    features, weights = [], []
    if shown and shown["levels"]:
        features = [{"kind": "level", "level": level, "fill": 0} for level in shown["levels"]]
        features.append({"kind": "missing"})
        weights = [*range(len(shown["levels"])), -SCALE]
    elif shown:
        features, weights = [{"kind": "number", "fill": -SCALE}], [1]
    model = {
        "format": "roclib-model",
        "format_version": 1,
        "model": "logistic",
        "target": "outcome",
        "positive": "Event",
        "columns": rules,
        "features": [{"column": shown["name"], "centre": 0, "scale": SCALE} | f for f in features],
        "layers": [{"weights": [[weight * SCALE for weight in weights]], "biases": [0]}],
        "calibrator": {"slope": 1, "offset": 0},
        "threshold": 0,
    }
    path.write_text(json.dumps(model))
    return path


def model_with(*rules, shown=None):
    with tempfile.TemporaryDirectory() as folder:
        return load_model(write_model(Path(folder, "model.json"), rules, shown))


def score_quietly(model, table, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return model.score(table, **options)


def read_new_rows(table, rules, **options):
    """Each row's values as scoring reads them by these rules, with None for a missing one."""
    columns, names = [], [rule["name"] for rule in rules]
    for rule in rules:
        model, levels = model_with(*rules, shown=rule), rule["levels"]
        scores = score_quietly(model, table, keep=names, **options)["score"]
        columns.append([(levels[int(s)] if levels else s) if s > -SCALE else None for s in scores])
    return [list(row) for row in zip(*columns, strict=True)]


def any_labels(names):
    """Rules that need these columns, and accept whatever they hold."""
    return [column_rule(name, ["(other)"]) for name in names]


def read_cells(table, needed=("outcome",), **options):
    """The table's own columns, as scoring returns them. The model uses the `needed` ones."""
    scored = score_quietly(model_with(*any_labels(needed)), table, **options)
    return {name.strip(): cells.tolist() for name, cells in scored.drop(columns=ADDED).items()}


def score_command(table, rules, shown=None):
    """What `roclib score` prints, and the text of the CSV file that it writes."""
    with tempfile.TemporaryDirectory() as folder:
        model, out = (
            write_model(Path(folder, "model.json"), rules, shown),
            Path(folder, "risks.csv"),
        )
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            assert main(["score", str(model), str(table), "--out", str(out)]) == 0
        return printed.getvalue(), out.read_bytes().decode("utf-8-sig")


def file_notices(path, needed=("outcome",)):
    """For each kind of warning or note, what `roclib score` says of the file as a whole."""
    printed, _ = score_command(path, any_labels(needed))
    lines = re.findall(r"^(?:Warning|Note) \((\w+)\): (.*)", printed, re.M)
    return {kind: message for kind, message in lines if kind != "unseen_category"}
