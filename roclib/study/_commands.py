"""What each command does. It takes the parsed options, and returns the lines to print."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from roclib import _datafiles, datasets
from roclib.study._messages import Notice, counted, listing, percent, shorten
from roclib.study._study import StudyResult, run_study
from roclib.study.model._new_rows import read_new_rows, typed_cells, with_scores
from roclib.study.model._risk_model import load_model, score_rows
from roclib.study.report import _summary
from roclib.study.report._saving import MAIN_FILES, as_path, check_outputs, write_outputs
from roclib.study.report._tables import csv_bytes, xlsx_bytes

_MOST_WARNINGS = 8
_LONGEST_WARNING = 1000
_OTHER_FORMATS = {".json", ".ods", ".parquet", ".tsv", ".xls", ".xlsb", ".xlsm"}


def run(command: str, **options: Any) -> list[str]:
    return _study(**options) if command == "study" else _score(**options)


def _study(
    table: str | None, example: str | None = None, out: str = "results", **options: Any
) -> list[str]:
    if table is not None and example is not None:
        raise ValueError("Give either a table or --example, not both.")
    if example is not None:
        shipped = load_example(example)
        check_outputs(as_path(out), MAIN_FILES, (), "study")
        options = {"target": shipped.target, "positive": shipped.positive} | options
        result = replace(run_study(shipped.table, **options), _source=shipped.source)
        result.save(out)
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
        result = run_study(table, out=out, **options)
    report, *others = MAIN_FILES
    return [*_findings(result), "", f"Wrote {Path(out, report)}, with {listing(others)}."]


def _findings(result: StudyResult) -> Iterator[str]:
    notices = _summary.all_notices(result._cohort, result._evaluation)
    for alert in _summary.alerts(notices):
        yield from (alert, "")
    yield from _summary.auc_table(result._cohort, result._evaluation)
    yield ""
    yield _summary.comparison(result._evaluation)
    yield _summary.flagging(result._evaluation)
    if shortfall := _summary.shortfall(result._evaluation.goal):
        yield f"{shortfall} {_summary.guarantee(result._evaluation) or ''}".rstrip()
    yield _summary.RESEARCH_ONLY
    if notices:
        yield ""
        yield from _warnings(notices[:_MOST_WARNINGS])
    if len(notices) > _MOST_WARNINGS:
        yield f"The report has {counted(len(notices) - _MOST_WARNINGS, 'more warning')}."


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
