"""Time the whole study, from a CSV to its files, and the reading of a workbook.

Each size runs the command in a process of its own, so start-up and imports count. Unix only.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measure import Report, race
from roclib import run_study

_MOST_SECONDS = {(1000, 20): 30, (100_000, 30): 600}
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


def _run(rows: int, columns: int, *flags: str) -> tuple[float, float]:
    """The command's seconds and peak megabytes."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        _made_up_table(rows, columns).to_csv(table, index=False)
        command = [sys.executable, "-m", "roclib", "study", str(table), "--out", f"{folder}/out"]
        command += ["--target", "outcome", "--positive", "yes", "--group", "patient"]
        command += ["--sensitivity", "0.9", "--jobs", "2", *flags]
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"The study of {rows:,} × {columns} ended with {child.returncode}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, usage.ru_maxrss * unit / 1e6


def whole_study(report: Report) -> None:
    _run(200, 5)  # Compiles the kernels, if this installation has not yet.
    for (rows, columns), limit in _MOST_SECONDS.items():
        seconds, megabytes = _run(rows, columns)
        work = f"roclib study, {rows:,} × {columns}"
        report.add(work, "seconds on two cores", seconds, ("at most", limit))
        report.add(work, "peak memory, MB", megabytes, ("at most", _MOST_MEGABYTES))
    seconds, _ = _run(100_000, 30, "--models", "logistic")
    work = "roclib study --models logistic, 100,000 × 30"
    report.add(work, "seconds on two cores", seconds, ("at most", 30))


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


SECTIONS = whole_study, workbook_beside_csv
