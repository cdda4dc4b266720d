"""Log every file that a chapter reads, so that the build knows what its results depend on.

The build puts this folder on PYTHONPATH. Python then runs this module as it starts, both in the
chapter's kernel and in any worker process that the kernel starts.
"""

import gc
import os
import sys
from typing import Any


def _watch(log: str) -> None:
    file = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    seen: set[str] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in {"open", "os.listdir", "os.scandir"}:
            return
        only_written = event == "open" and arguments[2] & os.O_WRONLY
        if only_written or not isinstance(arguments[0], str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(arguments[0]))
        if path not in seen:
            seen.add(path)
            os.write(file, os.fsencode(path) + b"\n")

    sys.addaudithook(note)


if log := os.environ.get("ROCLIB_READ_LOG"):
    _watch(log)
    # Importing the scientific libraries starts thousands of collections that find nothing.
    gc.set_threshold(100_000)
