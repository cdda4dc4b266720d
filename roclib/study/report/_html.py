"""Fill the report's templates. Whatever goes into them is escaped."""

import re
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from roclib.study._messages import WarningKind, counted, percent, printable, sentence_case, shorten
from roclib.study.columns._cohort import Cohort
from roclib.study.columns._rules import OTHER
from roclib.study.evaluate._findings import LEVEL, Evaluation
from roclib.study.model._scorer import MODEL_NAMES
from roclib.study.report import _figures, _summary
from roclib.study.report._outputs import versions


def page(cohort: Cohort, evaluation: Evaluation, source: str, *, links: bool = True) -> str:
    """The text of report.html."""
    # The network has no formula, so that of a linear model is shown, if one was compared.
    linear = (
        evaluation.chosen if evaluation.models[evaluation.chosen].formula else evaluation.profiled
    )
    css = (files(__package__) / "_templates" / "report.css").read_text(encoding="utf-8")
    return _fill(
        "report.html",
        cohort,
        evaluation,
        css=Markup(css),
        linear=linear,
        links=links,
        pooled=OTHER,
        rules={rule.name: rule for rule in cohort.rules},
        source=source,
        versions=versions(),
    )


def for_notebook(cohort: Cohort, evaluation: Evaluation, source: str) -> str:
    """The summary in the notebook's own style, and the whole report shut in a frame."""
    # In a frame, a link to a section would load the page around it.
    report = page(cohort, evaluation, source, links=False)
    return _fill("notebook.html", cohort, evaluation, report=Markup.escape(report))


def _fill(template: str, cohort: Cohort, evaluation: Evaluation, **more: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "_templates"),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "count": counted,
        "digits": _digits,
        "fixed": _fixed,
        "percent": percent,
        "sentence_case": sentence_case,
        "shorten": shorten,
        "thousands": "{:,}".format,
        "with_flags": _with_flags,
    }
    return environment.get_template(template).render(
        cohort=cohort,
        evaluation=evaluation,
        chosen=evaluation.models[evaluation.chosen],
        notices=_summary.all_notices(cohort, evaluation),
        kinds=WarningKind,
        names=MODEL_NAMES,
        level=f"{LEVEL:.0%}",
        draw=_figures,
        say=_summary,
        **more,
    )


def _printable(value: Any) -> Any:
    return printable(value) if type(value) is str else value


def _with_flags(message: str) -> Markup:
    """Set flags as code, which also keeps a line from breaking after their dashes."""
    escaped = str(Markup.escape(printable(message)))
    return Markup(re.sub(r"(?<= )--[a-z][a-z-]*", r"<code>\g<0></code>", escaped))


def _fixed(value: float, sign: str = "") -> str:
    # An interval that stops just short of zero must not seem to end on it.
    decimals = 4 if 0 < abs(value) < 0.0005 else 3
    return f"{value:{sign}.{decimals}f}".replace("-", "−")


def _digits(value: float, sign: str = "") -> str:
    """Enough of them to work the formula by hand."""
    return f"{value + 0.0:{sign}.6g}".replace("-", "−")
