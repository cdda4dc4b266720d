"""What needs a second core, or a process of its own."""

import os
import subprocess
import sys
import tempfile
from functools import partial

from benchmarks import problems
from benchmarks.measure import Report, race, speed_up
from roclib import RogerClassifier

_FIRST_FIT = """
import time, numpy, roclib
X = numpy.random.default_rng(0).normal(size=(100, 5))
started = time.perf_counter()
roclib.{learner}().fit(X, X[:, 0] > 0)
print(time.perf_counter() - started)
"""


def two_cores(report: Report) -> None:
    groups = {
        "21 runs, Irvine datasets": [problem for _, problem in problems.irvine_tables()],
        "21 runs, 3,000 × 30": [problems.gaussians(3000, 30)],
    }
    alone, shared = (RogerClassifier(n_runs=21, n_jobs=n, random_state=0) for n in (1, 2))
    for work, tables in groups.items():
        races = [
            race({"one core": partial(alone.fit, *table), "roclib": partial(shared.fit, *table)}, 7)
            for table in tables
        ]
        report.add(
            work, "speed-up from a second core", speed_up(races, "one core"), ("at least", 1.7)
        )


def start_up(report: Report) -> None:
    for work, learner in ("ROGER", "RogerClassifier"), ("Network", "SplitErrorMLP"):
        command = [sys.executable, "-c", _FIRST_FIT.format(learner=learner)]
        with tempfile.TemporaryDirectory() as empty_cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty_cache}
            for measure, limit in ("seconds, compiling", 10), ("seconds, from the cache", 1):
                seconds = float(subprocess.check_output(command, env=environment))
                report.add(f"{work}, first fit of a process", measure, seconds, ("at most", limit))


SECTIONS = two_cores, start_up
