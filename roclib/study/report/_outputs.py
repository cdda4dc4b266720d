"""The contents of results.json. Its keys are public, so each is named here and none is inferred."""

import math
import platform
from importlib.metadata import version
from typing import Any

from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate._findings import (
    LEVEL,
    Achieved,
    Calibration,
    Estimate,
    Evaluation,
    ModelFindings,
    Threshold,
)
from roclib.study.report import _summary

FORMAT_VERSION = 1


def versions() -> dict[str, str]:
    packages = "roclib", "numpy", "scipy", "pandas", "scikit-learn", "numba"
    return {name: version(name) for name in packages} | {"python": platform.python_version()}


def results(cohort: Cohort, evaluation: Evaluation) -> dict[str, Any]:
    design = evaluation.design
    return {
        "format_version": FORMAT_VERSION,
        "target": cohort.target,
        "positive": cohort.positive,
        "group": cohort.group,
        "rows_read": int(cohort.rows_read),
        "rows_used": int(design.rows),
        "rows_left_out": {reason: int(rows) for reason, rows in cohort.rows_left_out.items()},
        "positives": int(design.positives),
        "groups": None if design.groups is None else int(design.groups),
        "columns": {
            column.name: {
                "kind": column.kind,
                "reason": column.reason or None,
                "missing": int(column.missing),
                "coded_missing": int(column.coded_missing),
            }
            for column in cohort.columns
        },
        "warnings": [
            {"column": notice.column, "kind": notice.kind.value, "message": notice.message}
            for notice in _summary.all_notices(cohort, evaluation)
        ],
        "goal": {"kind": evaluation.goal.kind, "value": _number(evaluation.goal.value)},
        "saved_model": evaluation.chosen,
        "models": {name: _model(found) for name, found in evaluation.models.items()},
        "differences": [
            {"first": gap.first, "second": gap.second}
            | _estimate("auc", gap.auc)
            | {"clear": bool(gap.clear)}
            for gap in evaluation.differences
        ],
        "interval_level": LEVEL,
        "folds": int(design.folds),
        "seed": int(design.seed),
        "versions": versions(),
    }


def _model(found: ModelFindings) -> dict[str, Any]:
    return _estimate("auc", found.auc) | {
        "fold_aucs": [_number(auc) for auc in found.fold_aucs],
        "threshold": _threshold(found.threshold),
        "guaranteed_threshold": found.guaranteed and _threshold(found.guaranteed),
        "calibration": _calibration(found.calibration),
    }


def _threshold(threshold: Threshold) -> dict[str, Any]:
    return {
        "score": _number(threshold.score),
        "risk": _number(threshold.risk),
        "achieved": threshold.achieved and _achieved(threshold.achieved),
    }


def _achieved(done: Achieved) -> dict[str, Any]:
    return {
        "true_positives": int(done.true_positives),
        "false_negatives": int(done.false_negatives),
        "false_positives": int(done.false_positives),
        "true_negatives": int(done.true_negatives),
        **_estimate("sensitivity", done.sensitivity),
        **_estimate("specificity", done.specificity),
        **_estimate("ppv", done.ppv),
        **_estimate("npv", done.npv),
    }


def _calibration(calibration: Calibration) -> dict[str, Any]:
    return {
        "mean_risk": _number(calibration.mean_risk),
        "brier": _number(calibration.brier),
        "bins": [
            {"rows": int(part.rows), "predicted": _number(part.predicted)}
            | _estimate("observed", part.observed)
            for part in calibration.bins
        ],
    }


def _estimate(name: str, estimate: Estimate | None) -> dict[str, Any]:
    return {
        name: estimate and _number(estimate.value),
        f"{name}_interval": estimate and [_number(estimate.low), _number(estimate.high)],
    }


def _number(value: float | None) -> float | None:
    """JSON has neither NaN nor infinity."""
    return float(value) if value is not None and math.isfinite(value) else None
