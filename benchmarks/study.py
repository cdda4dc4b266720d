"""Time the whole study, from a CSV to its files, and the reading of a workbook.

Each size runs the command in a process of its own, so start-up and imports count. Unix only.
"""

import json
import os
import subprocess
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.measure import Report, race
from benchmarks.release import RELEASE, ROOT, checkout
from roclib import run_study

_LOGISTIC = "--models", "logistic"
_MOST_MEGABYTES = 2000


def _made_up_table(rows: int, columns: int) -> pd.DataFrame:
    """Repeated patients, gaps, and a fifth of the columns in five categories; then an outcome."""
    rng = np.random.default_rng(0)
    patients = rng.integers(rows, size=rows)
    values = 0.8 * rng.normal(size=(rows, columns))[patients]
    values += 0.6 * rng.normal(size=(rows, columns))
    log_odds = values @ rng.normal(scale=1.3 / columns**0.5, size=columns) - 2.3
    table = pd.DataFrame((50 + 10 * values).round(2)).add_prefix("x")
    for name in table.columns[::5]:
        table[name] = pd.qcut(table[name], 5, labels=list("abcde"))
    table = table.mask(rng.random(table.shape) < 0.03)
    outcome = np.where(rng.logistic(size=rows) < log_odds, "yes", "no")
    return table.assign(patient=patients, outcome=outcome)


def _wide_table(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, columns))
    log_odds = values @ rng.normal(scale=1.3 / columns**0.5, size=columns) - 2.3
    table = pd.DataFrame((50 + 10 * values).round(2)).add_prefix("x")
    return table.assign(outcome=np.where(rng.logistic(size=rows) < log_odds, "yes", "no"))


class _Run(NamedTuple):
    seconds: float
    megabytes: float
    aucs: pd.Series


def _run(table: pd.DataFrame, *flags: str, code: Path = ROOT) -> _Run:
    """One study by the command, with the version of roclib that is in the folder `code`."""
    with TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "table.csv"), index=False)
        command = [sys.executable, "-m", "roclib", "study", str(path), "--out", f"{folder}/out"]
        command += ["--target", "outcome", "--positive", "yes"]
        command += ["--group", "patient"] if "patient" in table else []
        command += ["--sensitivity", "0.9", "--jobs", "2", *flags]
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=code)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise SystemExit(f"The study of shape {table.shape} ended with {child.returncode}.")
        models = json.loads(Path(folder, "out", "results.json").read_bytes())["models"]
    unit = 1 if sys.platform == "darwin" else 1024
    aucs = pd.Series({name: model["auc"] for name, model in models.items()})
    return _Run(seconds, usage.ru_maxrss * unit / 1e6, aucs)


def whole_study(report: Report) -> None:
    with checkout(RELEASE) as released:
        for code in ROOT, released:
            _run(_made_up_table(200, 5), code=code)  # Compiles the kernels.
        for rows, columns, limit in (1000, 20, 30), (100_000, 30, 600):
            run = _run(table := _made_up_table(rows, columns))
            work = f"roclib study, {rows:,} × {columns}"
            report.add(work, "seconds on two cores", run.seconds, ("at most", limit))
            report.add(work, "peak memory, MB", run.megabytes, ("at most", _MOST_MEGABYTES))
        before = _run(table, code=released)
    report.add(work, f"time over {RELEASE}'s", run.seconds / before.seconds, ("at most", 0.5))
    report.add(work, f"memory over {RELEASE}'s", run.megabytes / before.megabytes, ("at most", 1))
    change = 1000 * (run.aucs - before.aucs).abs().max()
    report.add(work, "largest change in an AUC, in thousandths", change, ("at most", 2))
    work = "roclib study --models logistic, 100,000 × 30"
    report.add(work, "seconds on two cores", _run(table, *_LOGISTIC).seconds, ("at most", 30))


def wide_study(report: Report) -> None:
    widths = 20, 100, 700, 1999
    seconds = {width: _run(_wide_table(2000, width), *_LOGISTIC).seconds for width in widths}
    with checkout(RELEASE) as released:
        _run(_wide_table(200, 5), *_LOGISTIC, code=released)  # Compiles the kernels.
        before = _run(_wide_table(2000, 700), *_LOGISTIC, code=released)
    report.tables["wide_study"] = [{"columns": n, "seconds": seconds[n]} for n in widths]
    growth = max(seconds[more] / seconds[few] / (more / few) for few, more in pairwise(widths))
    work = "roclib study --models logistic, 2,000 rows"
    report.add(work, "seconds with 1,999 columns", seconds[1999])
    report.add(work, "growth in time over growth in columns, at worst", growth, ("at most", 1))
    report.add(work, f"time over {RELEASE}'s, with 700 columns", seconds[700] / before.seconds)


def workbook_beside_csv(report: Report) -> None:
    """Scoring reads the whole file, and does little else."""
    table = _made_up_table(20_000, 30)
    options: dict[str, Any] = {"target": "outcome", "positive": "yes", "group": "patient"}
    model = run_study(table, models="logistic", **options).model
    with TemporaryDirectory() as folder:
        table.to_csv(text := Path(folder, "table.csv"), index=False)
        table.to_excel(workbook := Path(folder, "table.xlsx"), index=False)
        times = race({"xlsx": partial(model.score, workbook), "csv": partial(model.score, text)}, 3)
    ratio = times["xlsx"] / times["csv"]
    work = "Scoring a workbook, 20,000 × 30"
    report.add(work, "time ÷ the time for the same table as CSV", ratio, ("at most", 2))


SECTIONS = whole_study, wide_study, workbook_beside_csv
