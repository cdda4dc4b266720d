"""Time the whole study, from a CSV to its three files: `python -m benchmarks.study [ROWS COLUMNS]`.

Each size runs the command in a process of its own, so start-up and imports count. Unix only.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

# The most seconds that each size may take on 2 cores, and the most memory that any may.
SECONDS = {(1000, 20): 30, (100_000, 30): 600}
MEGABYTES = 2000


def made_up_table(rows: int, columns: int) -> pd.DataFrame:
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


def run(rows: int, columns: int) -> tuple[float, float, float]:
    """The command's wall seconds, CPU seconds and peak megabytes."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        made_up_table(rows, columns).to_csv(table, index=False)
        command = [sys.executable, "-m", "roclib", "study", str(table), "--out", f"{folder}/out"]
        command += ["--target", "outcome", "--positive", "yes", "--group", "patient"]
        command += ["--sensitivity", "0.9", "--jobs", "2"]
        started = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise SystemExit(f"The study of {rows:,} × {columns} ended with {child.returncode}.")
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.study", description=__doc__)
    parser.add_argument("size", nargs="*", type=int, help="rows and columns, to run just that")
    size = parser.parse_args().size
    if len(size) not in (0, 2):
        parser.error("give both the rows and the columns, or neither")
    run(200, 5)  # Compiles the kernels, if this installation has not yet.
    print(f"{'Table':>14} {'Wall s':>8} {'CPU s':>8} {'Peak MB':>8}", flush=True)
    for rows, columns in [tuple(size)] if size else SECONDS:
        wall, cpu, peak = run(rows, columns)
        line = f"{f'{rows:,} × {columns}':>14} {wall:8.1f} {cpu:8.1f} {peak:8.0f}"
        if limit := SECONDS.get((rows, columns)):
            met = wall <= limit and peak <= MEGABYTES
            line += f"  (at most {limit} s and {MEGABYTES} MB: {'met' if met else 'MISSED'})"
        print(line, flush=True)


if __name__ == "__main__":
    main()
