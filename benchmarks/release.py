"""The last release, for timings beside today's code. It needs the repository's history."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import Report

RELEASE = "8c5f9c9"
ROOT = Path(__file__).resolve().parents[1]


@contextmanager
def checkout(commit: str) -> Iterator[Path]:
    """A temporary clone of the repository at a commit."""
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=folder, check=True)
        yield Path(folder)


def continuous_integration(report: Report) -> None:
    """Each commit's `.ci/run`, from a new clone and so with its installation."""
    seconds = {}
    for commit in "HEAD", RELEASE:
        with checkout(commit) as folder:
            started = time.perf_counter()
            subprocess.run([folder / ".ci" / "run"], check=True)
            seconds[commit] = time.perf_counter() - started
    report.add(".ci/run", "seconds on two cores", seconds["HEAD"])
    ratio = seconds["HEAD"] / seconds[RELEASE]
    report.add(".ci/run", f"time over {RELEASE}'s", ratio, ("at most", 0.7))


SECTIONS = (continuous_integration,)
