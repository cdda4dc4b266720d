"""What each command does. It takes the parsed options, and returns the lines to print."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from roclib import _datafiles, datasets
from roclib.study._messages import Notice, counted, listing, percent, shorten
from roclib.study._risk_model import load_model
from roclib.study._study import run_study
from roclib.study.model._new_rows import read_new_rows, typed_cells, with_scores
from roclib.study.model._scoring import score_rows
from roclib.study.report import _summary
from roclib.study.report._saving import (
    as_path,
    check_folder,
    check_outputs,
    input_paths,
    write_outputs,
)
from roclib.study.report._spreadsheets import csv_bytes, xlsx_bytes

_MOST_WARNINGS = 8
_LONGEST_WARNING = 1000
_OTHER_FORMATS = {".json", ".ods", ".parquet", ".tsv", ".xls", ".xlsb", ".xlsm"}


def run(command: str, **options: Any) -> list[str]:
    commands: dict[str, Callable[..., list[str]]]
    commands = {"study": _study, "validate": _validate, "score": _score}
    return commands[command](**options)


def _study(
    table: str | None,
    example: str | None = None,
    out: str = "results",
    predictions: bool = False,
    **options: Any,
) -> list[str]:
    if table is not None and example is not None:
        raise ValueError("Give either a table or --example, not both.")
    if example is not None:
        shipped = load_example(example)
        check_folder(out, predictions, (), "study")
        options = {"target": shipped.target, "positive": shipped.positive} | options
        result = replace(run_study(shipped.table, **options), _source=shipped.source)
        result.save(out, predictions=predictions)
    elif table is None:
        raise ValueError(
            "Name the table first, as in 'roclib study cohort.xlsx --target outcome --positive "
            "Event', or try 'roclib study --example saheart'."
        )
    elif lacking := [f"--{name}" for name in ("target", "positive") if name not in options]:
        raise ValueError(
            f"Give {listing(lacking)}. Neither the outcome's column nor the value that counts as "
            "an event is ever guessed."
        )
    else:
        result = run_study(table, out=out, predictions=predictions, **options)
    cohort, evaluation = result._cohort, result._evaluation
    findings = [
        *_summary.auc_table(cohort, evaluation),
        "",
        _summary.comparison(evaluation),
        *_summary.existing_scores(evaluation.performance),
        _summary.study_threshold(evaluation),
    ]
    return _printed(findings, result._notices(), out, ["model.json"], predictions)


def _validate(
    model: str, table: str, out: str = "validation", predictions: bool = False, **options: Any
) -> list[str]:
    inputs = *input_paths(table), *input_paths(model)
    check_folder(out, predictions, inputs, "validation")
    result = load_model(os.path.expanduser(model)).validate(table, **options)
    replace(result, _inputs=inputs).save(out, predictions=predictions)
    found = result._validation
    findings = [*_summary.validation_table(found), "", *_summary.validation_details(found)]
    return _printed(findings, found.cohort.notices, out, [], predictions)


def _printed(
    findings: list[str], notices: Sequence[Notice], out: str, files: list[str], predictions: bool
) -> list[str]:
    lines = [line for alert in _summary.alerts(notices) for line in (alert, "")]
    lines += [*findings, _summary.RESEARCH_ONLY]
    if notices:
        lines += ["", *_warnings(notices[:_MOST_WARNINGS])]
    if len(notices) > _MOST_WARNINGS:
        lines.append(f"The report has {counted(len(notices) - _MOST_WARNINGS, 'more warning')}.")
    files = ["results.json", *files, *["predictions.csv"] * predictions, "methods.txt"]
    written = listing([*files, "figures/", "tables/"], most=6)
    return [*lines, "", f"Wrote {Path(out, 'report.html')}, with {written}."]


def _score(model: str, table: str, out: str = "risks.csv", **reading: Any) -> list[str]:
    path = as_path(out)
    inputs = [Path(os.path.expanduser(name)) for name in (model, table)]
    if out.endswith(("/", os.sep)):
        raise ValueError(f"--out must name a file, such as '{path / 'risks.csv'}'.")
    check_outputs(path.parent, [path.name], inputs)
    if (suffix := path.suffix.lower()) in _OTHER_FORMATS:
        raise ValueError(f"The scores are written as CSV or XLSX, so --out cannot end in {suffix}.")
    saved = load_model(inputs[0])._saved
    rows = read_new_rows(table, saved.rules, **reading)
    results, notices = score_rows(saved, rows)
    if suffix == ".xlsx":
        content = xlsx_bytes(with_scores(typed_cells(rows), **results))
    else:
        content = csv_bytes(with_scores(rows.table.cells, **results))
    write_outputs(path.parent, {path.name: content}, inputs)
    return [*_warnings(notices), f"{_counts(results)} Wrote {path}.", _summary.RESEARCH_ONLY]


def _counts(results: dict[str, pd.Series]) -> str:
    scored = results["score"].notna()
    flagged = int(results["flag"].sum())
    share = f" ({percent(flagged / scored.sum())})" if scored.any() else ""
    others = {
        "Rows with values out of range": results["out_of_range"] != "",
        "Rows with imputed values": scored & (results["imputed"] > 0),
        "Rows with no data, not scored": ~scored,
    }
    details = "".join(f" {what}: {rows.sum():,}." for what, rows in others.items() if rows.any())
    return f"Scored {counted(scored.sum(), 'row')}, and flagged {flagged:,}{share}.{details}"


def _warnings(notices: Sequence[Notice]) -> list[str]:
    return [f"Warning ({n.kind}): {shorten(n.message, _LONGEST_WARNING)}" for n in notices]


@dataclass(frozen=True, eq=False)
class Example:
    table: pd.DataFrame
    target: str
    positive: str
    source: str


def load_example(name: str) -> Example:
    data, entry = datasets.load(name), _datafiles.manifest()["tables"][name]
    problem = datasets._PROBLEMS[name]
    positive = str(problem.positive)
    return Example(
        table=data.X.assign(**{problem.target: np.where(data.y, positive, "other")}),
        target=problem.target,
        positive=positive,
        source=f"This is roclib's example '{name}': {entry['title']}. An event is "
        f"{problem.meaning}. Credit: {entry['citation']}",
    )
