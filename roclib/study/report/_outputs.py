"""The contents of results.json, and the writing of a study's files.

The keys of results.json are public, so each is named here and none is inferred. Files are written
all or none, and never over an input.
"""

import math
import os
import platform
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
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

_HIDDEN = ".roclib-"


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


def check_outputs(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    """Refuse now, and without leaving a trace, whatever would stop `write_outputs` later."""
    with _explained(folder):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not existing.is_dir():
            raise ValueError(f"'{existing}' is not a folder: choose another --out.")
        # Only an attempt tells: permissions say nothing of read-only disks or overlong names.
        # On Windows, tempfile would try new names almost for ever in a folder that denies writing.
        (trial := existing / f"{_HIDDEN}{secrets.token_hex(4)}").mkdir()
        try:
            for part in {*folder.relative_to(existing).parts} - {os.pardir}:
                (trial / part).mkdir()
        finally:
            shutil.rmtree(trial)
        # Resolved, since "new/../old" is nothing until "new" has been made.
        for name in names:
            _check_file(folder.resolve() / name, folder / name, inputs)


def write_outputs(folder: Path, contents: Mapping[str, bytes], inputs: Sequence[Path]) -> None:
    """Write each named file into the folder. After any failure, the earlier files are as before."""
    check_outputs(folder, contents, inputs)
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_HIDDEN, dir=folder) as staging:
            for name, content in contents.items():
                _stage(Path(staging, name), content, like=folder / name)
            _swap(folder, Path(staging), list(contents))


def _check_file(path: Path, shown: Path, inputs: Sequence[Path]) -> None:
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        problem = "is an input, and would be overwritten"
    elif path.is_symlink():
        problem = "is a link to another file"
    elif path.is_dir():
        problem = "is a folder, where a file must go"
    elif path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        problem = "is not a file that may be replaced"
    else:
        return
    raise ValueError(f"'{shown}' {problem}: choose another --out.")


def _stage(path: Path, content: bytes, like: Path) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Some disks admit only now that they are full.
    if like.exists():
        shutil.copymode(like, path)  # A file that was made private stays so.


def _swap(folder: Path, staging: Path, names: list[str]) -> None:
    if len(names) == 1:
        os.replace(staging / names[0], folder / names[0])
        return
    # Every old file leaves before a new one comes, so not even a killed process can mix them.
    earlier = Path(tempfile.mkdtemp(prefix=f"{_HIDDEN}earlier-", dir=folder))
    try:
        for name in names:
            if (folder / name).exists():
                os.replace(folder / name, earlier / name)
        for name in names:
            os.replace(staging / name, folder / name)
    except BaseException:
        for name in names:
            if not (staging / name).exists():
                (folder / name).unlink()
        for path in list(earlier.iterdir()):
            os.replace(path, folder / path.name)
        earlier.rmdir()
        raise
    shutil.rmtree(earlier)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise ValueError(f"Cannot write to '{folder}' ({cause}): check --out.") from error
