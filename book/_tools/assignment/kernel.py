"""The program that runs one student's cells, and saves their answers after each cell.

submission.py starts it as a script. It is given no right answers. It stands in for Jupyter's kernel
because outputs can then be discarded as they are written, however many there are.
"""

import ast
import asyncio
import faulthandler
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class Shell(InteractiveShell):
    """IPython without windows, in which %matplotlib still works."""

    def enable_gui(self, gui: str | None = None) -> None:
        pass


class Recorder:
    """What is known so far of a notebook's answers and errors."""

    def __init__(self, path: Path, cases: dict[str, list[list[Any]]]) -> None:
        self.path, self.cases = path, cases
        self.called: dict[str, object] = {}
        self.record: dict[str, Any] = {"number": None, "answers": {}, "errors": {}, "place": ""}

    @contextmanager
    def attempting(self, place: str) -> Iterator[None]:
        """Save first, since the student's code may never return. Its errors are only noted."""
        self.record["place"] = place
        self.record["errors"].pop(place, None)
        self.save()
        try:
            yield
        except BaseException as error:
            self.record["errors"][place] = type(error).__name__

    def collect(self, variables: dict[str, Any], is_last: bool = False) -> None:
        """Read the answers. A function is called when it is new, and once more at the end."""
        number = variables.get("student_number")
        with suppress(Exception):
            is_text = isinstance(number, str | Integral)
            self.record["number"] = str(number)[:100] if is_text else _as_number(number)
        answers = self.record["answers"]
        answers |= {n: _parts(variables.get(n)) for n, cases in self.cases.items() if not cases}
        for name, cases in self.cases.items():
            function = variables.get(name)
            if cases and callable(function) and (is_last or function is not self.called.get(name)):
                self.called[name], results = function, {}
                with self.attempting(f"{name}()"):
                    results = {i: _call(function, case) for i, case in enumerate(cases)}
                answers[name] = _parts(results)

    def save(self) -> None:
        """Replace the record in one step, since this process may be killed at any moment."""
        partial = self.path.with_suffix(".partial")
        partial.write_text(json.dumps(self.record), encoding="utf-8")
        partial.replace(self.path)


def _call(function: Callable[..., object], case: list[Any]) -> object:
    return function(*(np.array(value) if isinstance(value, list) else value for value in case))


def _as_number(value: Any) -> float | None:
    """Any form of one number is accepted, such as the 1 × 1 array in a model's coef_."""
    with suppress(Exception):
        return float(np.asarray(value).item())
    return None


def _parts(answer: Any) -> dict[str, float]:
    with suppress(Exception):
        numbers = {str(part): _as_number(value) for part, value in list(answer.items())[:20]}
        return {part: number for part, number in numbers.items() if number is not None}
    return {}


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_bytes())
    # The marker ends this process. If the marker itself is killed, this timer does.
    faulthandler.dump_traceback_later(job["seconds"] + 30, exit=True)
    shell = Shell.instance(config=Config(HistoryManager={"enabled": False}))
    recorder = Recorder(folder / "record.json", job["cases"])
    sys.path.insert(0, "")  # As in Jupyter, a notebook can import a module that it has written.
    for count, source in enumerate(job["cells"], start=1):
        with recorder.attempting(f"code cell {count}"):
            python = shell.transform_cell(source)
            code = compile(python, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            if awaitable := eval(code, shell.user_ns):
                asyncio.run(awaitable)
        recorder.collect(shell.user_ns)
    recorder.collect(shell.user_ns, is_last=True)
    recorder.save()
    (folder / "finished").touch()
    # While this process lives, the marker can find the processes that the notebook started.
    time.sleep(30)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
