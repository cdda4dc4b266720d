"""The contents of results.json and predictions.csv. Their keys are public.

`as_json` takes its keys from the fields of the findings, so those fields cannot be renamed.
"""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd
from msgspec.structs import asdict

from roclib.study._notices import Notice
from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate._findings import LEVEL, Evaluation, as_json, verdict
from roclib.study.evaluate._validation import Validation

FORMAT_VERSION = 1

_OF_A_MODEL = "auc", "fold_aucs", "threshold", "calibration", "settings"
_OF_TRAINING = "rows", "events", "auc", "auc_interval"


def versions() -> dict[str, str]:
    packages = "roclib", "numpy", "scipy", "pandas", "scikit-learn", "numba"
    return {name: version(name) for name in packages} | {"python": platform.python_version()}


def of_study(cohort: Cohort, evaluation: Evaluation, notices: Sequence[Notice]) -> dict[str, Any]:
    models = {}
    for name, found in evaluation.models.items():
        models[name] = as_json(found, _OF_A_MODEL)
        models[name]["guaranteed_threshold"] = as_json(found.guaranteed)
    formula = evaluation.models[evaluation.chosen].formula
    return _shared(cohort, notices) | {
        "columns": {
            column.name: as_json(column, ("kind", "missing", "coded_missing"))
            | {"reason": column.reason or None}
            for column in cohort.columns
        },
        "goal": as_json(evaluation.goal),
        "saved_model": evaluation.chosen,
        "models": models,
        "differences": [
            as_json(gap) | {"clear": bool(gap.clear), "verdict": verdict(gap.auc)}
            for gap in evaluation.differences
        ],
        **evaluation.performance.to_dict(),
        "log_odds": formula and as_json(formula.log_odds(), ("intercept", "terms")),
        "scorecard": as_json(evaluation.card),
        "folds": int(evaluation.design.folds),
        "seed": int(evaluation.design.seed),
    }


def of_validation(validation: Validation) -> dict[str, Any]:
    saved = validation.saved
    return _shared(validation.cohort, validation.cohort.notices) | {
        "saved_model": saved.kind,
        "threshold": {
            "score": saved.threshold,
            "risk": float(saved.calibrator.risks(saved.threshold)),
        },
        "training": saved.training
        and {key: as_json(getattr(saved.training, key)) for key in _OF_TRAINING},
        **validation.performance.to_dict(),
        "shifts": as_json(validation.shifts),
    }


def _shared(cohort: Cohort, notices: Sequence[Notice]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "target": cohort.target,
        "positive": cohort.labels.positive[0],
        "labels": as_json(asdict(cohort.labels)),
        "group": cohort.group,
        "encoding": cohort.encoding,
        "rows_read": int(cohort.rows_read),
        "rows_used": len(cohort.y),
        "rows_left_out": as_json(cohort.rows_left_out),
        "positives": int(cohort.y.sum()),
        "groups": cohort.n_groups,
        "warnings": _warnings(notices),
        "interval_level": LEVEL,
        "versions": versions(),
    }


def _warnings(notices: Sequence[Notice]) -> list[dict[str, str | None]]:
    return [{"column": n.column, "kind": n.kind.value, "message": n.message} for n in notices]


def warning_table(notices: Sequence[Notice]) -> pd.DataFrame:
    return pd.DataFrame(_warnings(notices), columns=["column", "kind", "message"])


def predictions(cohort: Cohort, results: pd.DataFrame) -> pd.DataFrame:
    """A new table: each row's number, fold and outcome, then its results, and last its group."""
    first = {"row": cohort.rows.to_numpy(), "fold": results.get("fold"), "outcome": cohort.y}
    first = {name: values for name, values in first.items() if values is not None}
    table = results.assign(**first)[list(dict.fromkeys([*first, *results.columns]))]
    if cohort.groups is not None:
        table["group"] = cohort.groups
    return table.set_axis(cohort.rows.index)
