"""The `roclib` command. Each flag has the name of the keyword that it sets."""

import argparse
import os
import shutil
import signal
import sys
import textwrap
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn, TextIO

import numpy as np
import pandas as pd

from roclib import _datafiles, datasets
from roclib.study._messages import Notice, counted, listing, percent, printable, shorten
from roclib.study._study import OUTPUTS, StudyResult, as_path, run_study
from roclib.study.model._risk_model import load_model, scored_csv
from roclib.study.report import _summary
from roclib.study.report._outputs import check_outputs, write_outputs

BAD_INPUT, INTERRUPTED = 2, 130

_MOST_WARNINGS = 8
_LONGEST_LINE = 1000
_NOT_CSV = {".json", ".ods", ".parquet", ".tsv", ".xls", ".xlsb", ".xlsm", ".xlsx"}

_STUDY_EXAMPLES = """\
examples:
  roclib study --example saheart
  roclib study cohort.xlsx --target outcome --positive Event \\
      --group patient_id --exclude icu_days --missing sbp=999 \\
      --sensitivity 0.9 --impact smoking crp --out results
"""
_SCORE_EXAMPLE = """\
example:
  roclib score results/model.json new_patients.csv --out risks.csv
"""


def main(arguments: list[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        with _sigterm_as_interrupt():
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
def _sigterm_as_interrupt() -> Iterator[None]:
    """Treat a scheduler's request to stop like Ctrl-C, so that half-written files are cleared."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(
            allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter, **options
        )

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message[0].upper()}{message[1:]}. See '{self.prog} --help'.")


class _Once(argparse.Action):
    """Refuse a second value, which argparse would silently put in place of the first."""

    def __call__(
        self, parser: argparse.ArgumentParser, given: argparse.Namespace, value: Any, *_: Any
    ) -> None:
        if getattr(given, self.dest, value) != value:
            parser.error(f"{self.option_strings[0]} takes one value, but was given two")
        setattr(given, self.dest, value)


def parse(arguments: list[str] | None) -> dict[str, Any]:
    """The command's name, and only the options that were given. A mistake is a ValueError."""
    parser = _Parser(
        prog="roclib",
        description="Rank patients by risk, and see how far the ranking can be trusted.\n"
        "For research use only.",
        epilog="To try it without a file:\n  roclib study --example saheart",
    )
    parser.add_argument("--version", action="version", version=f"roclib {version('roclib')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="{study,score}")
    for name, summary, examples, add_flags in [
        (
            "study",
            "compare three models on a table, and write a report",
            _STUDY_EXAMPLES,
            _add_study_flags,
        ),
        ("score", "apply a saved model to new rows", _SCORE_EXAMPLE, _add_score_flags),
    ]:
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=examples,
            argument_default=argparse.SUPPRESS,
        )
        add_flags(command)
        _add_reading_flags(command)
    given, unknown = parser.parse_known_args(arguments)
    if unknown:
        commands.choices[given.command].error(f"unknown flag or extra value {unknown[0]!r}")
    return vars(given)


def _add_study_flags(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s TABLE --target COLUMN --positive LABEL [options]\n"
        "       %(prog)s --example NAME [options]"
    )
    parser.add_argument(
        "table", nargs="?", default=None, metavar="TABLE", help="a CSV, TSV or XLSX file"
    )
    _one(parser, "--example", "NAME", "study a table that ships with roclib, such as saheart")

    group = parser.add_argument_group("the columns")
    _one(group, "--target", "COLUMN", "the outcome")
    _one(group, "--positive", "LABEL", "the outcome's value that counts as an event")
    _one(group, "--group", "COLUMN", "what identifies a patient, if one can have several rows")
    _many(group, "--exclude", "COLUMN", "leave out, such as what was recorded after the outcome")
    _many(group, "--categorical", "COLUMN", "read numbers as the names of categories")
    _many(group, "--missing", "CODE", "read as missing: sbp=999 in one column, or 999 in all")
    _many(group, "--impact", "COLUMN", "draw impact curves for these")

    group = parser.add_argument_group("the threshold (at most one; by default Youden's index)")
    _one(group, "--sensitivity", "RATE", "the share of events to flag, such as 0.9", float)
    _one(group, "--specificity", "RATE", "the share of non-events to leave unflagged", float)
    _one(group, "--cost-ratio", "RATIO", "how many false alarms one missed event is worth", float)

    group = parser.add_argument_group("the run")
    _one(group, "--model", "NAME", "which to save: roger (the default), mlp or logistic")
    _one(group, "--seed", "N", "fixes every random choice (default: 0)", int)
    _one(group, "--jobs", "N", "cores to use, which changes no result (default: all)", int)
    _one(group, "--out", "FOLDER", "for the report, results and model (default: results)")


def _add_score_flags(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL TABLE [options]"
    parser.add_argument("model", metavar="MODEL", help="a model.json from 'roclib study'")
    parser.add_argument("table", metavar="TABLE", help="a CSV, TSV or XLSX file")
    _one(parser, "--out", "FILE", "the rows, with score, risk and flag (default: risks.csv)")


def _add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the file (needed only when a message asks)")
    _one(group, "--sheet", "NAME", "the workbook's sheet")
    _one(group, "--decimal", "MARK", "the decimal mark: . or ,")
    _one(group, "--header-row", "N", "the row that names the columns, counting from 1", int)
    _one(group, "--encoding", "NAME", "the text's encoding, such as cp1250")


def _one(group: Any, flag: str, value: str, meaning: str, kind: type = str) -> None:
    group.add_argument(flag, action=_Once, type=kind, metavar=value, help=meaning)


def _many(group: Any, flag: str, value: str, meaning: str) -> None:
    group.add_argument(flag, action="extend", nargs="+", metavar=value, help=meaning)


@dataclass(frozen=True, eq=False)
class Example:
    table: pd.DataFrame
    target: str
    positive: str
    source: str


def load_example(name: str) -> Example:
    data, entry = datasets.load(name), _datafiles.manifest()["tables"][name]
    problem = datasets._PROBLEMS[name]
    positive = str(problem.positive)
    return Example(
        table=data.X.assign(**{problem.target: np.where(data.y, positive, "other")}),
        target=problem.target,
        positive=positive,
        source=f"This is roclib's example '{name}': {entry['title']}. An event is "
        f"{problem.meaning}. Credit: {entry['citation']}",
    )
