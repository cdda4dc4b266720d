import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest

SCRIPT = entry_points(group="console_scripts")["roclib"]
# Ctrl-C arrives inside an import that swallows exceptions, as some compiled libraries do.
INTERRUPT = """
import contextlib, runpy, signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == "numpy":
            with contextlib.suppress(BaseException):
                signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
sys.argv = ["roclib", "score", "model.json", "new.csv"]
"""


@pytest.mark.parametrize(
    "start",
    [
        f"from {SCRIPT.module} import {SCRIPT.attr} as main; sys.exit(main())",
        "runpy.run_module('roclib', run_name='__main__')",
    ],
)
def test_ctrl_c_while_the_libraries_load_gives_one_line(start):
    command = [sys.executable, "-c", INTERRUPT + start]
    child = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (child.returncode, child.stderr) == (130, "roclib: interrupted.\n")
