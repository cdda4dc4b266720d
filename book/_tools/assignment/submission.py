"""Run one submitted notebook in a process and a folder of its own, and collect its answers."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from _tools.assignment.questions import QUESTIONS, Parts
from _tools.execute import core_limits

MEMORY_LIMIT_GB = 2


class UnreadableError(Exception):
    """A submitted file is not a notebook."""


@dataclass
class Submission:
    """What a notebook had answered when it ended, and what went wrong in it."""

    number: object = None
    answers: dict[str, Parts] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_code(path: Path) -> list[str]:
    """The source of each code cell. Outputs and the kernel's name do not matter."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except OSError as error:
        raise UnreadableError(f"the file cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"the file is not a notebook's JSON in UTF-8: {error}") from None
    except (LookupError, TypeError):
        raise UnreadableError("the file is JSON, but not a notebook of format 4") from None


def run_cells(cells: list[str], seconds: float) -> Submission:
    """Run the cells for at most `seconds` in all. This does not confine what they can do."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        job = {"cells": cells, "cases": {q.name: q.cases for q in QUESTIONS}, "seconds": seconds}
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        kernel = _start(folder)
        try:
            stopped = _wait(kernel, folder, seconds)
        finally:
            _kill(kernel)
        return _read_record(folder, stopped)


def _start(folder: Path) -> psutil.Popen:
    (work := folder / "work").mkdir()
    variables = dict.fromkeys(["TMPDIR", "IPYTHONDIR"], str(folder)) | {"MPLBACKEND": "agg"}
    return psutil.Popen(
        [sys.executable, "-P", Path(__file__).with_name("kernel.py"), folder],
        cwd=work,
        env=os.environ | core_limits(1) | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _wait(kernel: psutil.Popen, folder: Path, seconds: float) -> str | None:
    """Wait for the last cell, or else say what stopped the notebook."""
    deadline = time.monotonic() + seconds
    while not (folder / "finished").exists():
        if kernel.poll() is not None:
            return "the kernel died"
        if time.monotonic() > deadline:
            return f"the time limit of {seconds:g} s was reached"
        with suppress(psutil.Error):
            memory = sum(process.memory_info().rss for process in _family(kernel))
            if memory > MEMORY_LIMIT_GB * 2**30:
                return f"the memory limit of {MEMORY_LIMIT_GB} GB was reached"
        time.sleep(0.1)
    return None


def _family(kernel: psutil.Popen) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [kernel, *kernel.children(recursive=True)]
    return []


def _kill(kernel: psutil.Popen) -> None:
    family = _family(kernel)
    if sys.platform != "win32":
        # The group also holds the children of a kernel that has died.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(kernel.pid, signal.SIGKILL)
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    kernel.wait()


def _read_record(folder: Path, stopped: str | None) -> Submission:
    try:
        record = json.loads((folder / "record.json").read_bytes())
    except (OSError, ValueError):
        return Submission(problems=[f"{stopped or 'the kernel ended'} before any answer was saved"])
    problems = [f"{error} in {place}" for place, error in record["errors"].items()]
    if len(problems) > 3:
        problems[3:] = [f"errors in {len(problems) - 3} more places"]
    if stopped:
        problems.insert(0, f"{stopped} in {record['place']}")
    return Submission(record["number"], record["answers"], problems)
