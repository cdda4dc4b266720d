"""The `roclib` command."""

import os
import shutil
import signal
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from roclib.study import _summary
from roclib.study._arguments import parse
from roclib.study._examples import load_example
from roclib.study._model import load_model
from roclib.study._notice import Notice
from roclib.study._outputs import check_outputs, write_outputs
from roclib.study._scored import scored_csv
from roclib.study._spelling import counted
from roclib.study._study import OUTPUTS, StudyResult, as_path, run_study
from roclib.study._wording import listing, percent, printable, shorten

BAD_INPUT, INTERRUPTED = 2, 130

_MOST_WARNINGS = 8
_LONGEST_LINE = 1000
_NOT_CSV = {".json", ".ods", ".parquet", ".tsv", ".xls", ".xlsb", ".xlsm", ".xlsx"}


def main(arguments: list[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        with _stopping_tidily():
            options = parse(arguments)
            lines = _study(**options) if options.pop("command") == "study" else _score(**options)
    except (ValueError, OSError) as error:
        _say(sys.stderr, [f"roclib: error: {shorten(str(error), _LONGEST_LINE)}"])
        return BAD_INPUT
    except MemoryError:
        _say(sys.stderr, ["roclib: error: Out of memory. Try fewer rows or columns, or --jobs 1."])
        return BAD_INPUT
    except KeyboardInterrupt:
        _say(sys.stderr, ["roclib: interrupted."])
        return INTERRUPTED
    _say(sys.stdout, _wrapped(lines) if sys.stdout and sys.stdout.isatty() else lines)
    return 0


def _study(
    table: str | None, example: str | None = None, out: str = "results", **options: Any
) -> list[str]:
    if table is not None and example is not None:
        raise ValueError("Give either a table or --example, not both.")
    if example is not None:
        shipped = load_example(example)
        check_outputs(as_path(out), OUTPUTS, ())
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
    return [*_findings(result), "", f"Wrote {Path(out, OUTPUTS[0])}, with {listing(OUTPUTS[1:])}."]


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
    if path.suffix.lower() in _NOT_CSV:
        raise ValueError(f"The scores are written as CSV, so --out cannot end in {path.suffix}.")
    scored, notices = load_model(inputs[0])._score_table(table, **reading)
    write_outputs(path.parent, {path.name: scored_csv(scored).encode()}, inputs)
    flagged = int(scored["flag"].sum())
    share = f" ({percent(flagged / len(scored))})" if len(scored) else ""
    return [
        *_warnings(notices),
        f"Scored {counted(len(scored), 'row')}, and flagged {flagged:,}{share}. Wrote {path}.",
        _summary.RESEARCH_ONLY,
    ]


def _warnings(notices: Sequence[Notice]) -> list[str]:
    return [f"Warning ({n.kind}): {shorten(n.message, _LONGEST_LINE)}" for n in notices]


def _wrapped(lines: Iterable[str]) -> Iterator[str]:
    width = min(max(shutil.get_terminal_size().columns, 64), 100)
    for line in map(printable, lines):
        yield from textwrap.wrap(
            line, width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
        ) or [""]


def _say(stream: TextIO | None, lines: Iterable[str]) -> None:
    if stream is None:
        return
    text = "".join(f"{printable(line)}\n" for line in lines)
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError:
        # Nobody is reading, as after `| head`. Python would complain of it again on leaving.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """Treat a scheduler's request to stop like Ctrl-C, so that half-written files are cleared."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
