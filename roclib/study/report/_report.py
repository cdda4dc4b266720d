"""Assemble a report: its page, and its figures and tables as files. All text is escaped."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from roclib.study._messages import percent, printable, sentence_case, shorten
from roclib.study._notices import Notice, line_for_each_kind
from roclib.study.columns._cohort import Cohort
from roclib.study.evaluate._findings import (
    EQUIVALENCE_MARGIN,
    LEVEL,
    Estimate,
    Evaluation,
    Performance,
    Threshold,
)
from roclib.study.evaluate._performance import on_grid
from roclib.study.evaluate._validation import Validation
from roclib.study.model._scorer import MODEL_NAMES
from roclib.study.report import _methods, _summary, _tables
from roclib.study.report._spreadsheets import csv_bytes, printed_csv_bytes

_MOST_WEIGHTS = 25
_LAST_BRACKETS = re.compile(r"\([^()]{1,30}\)$")
_NUMBER = re.compile(r"[−+<>(]*\d|–?$")


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """`tables` and `figures` are keyed by the names of their files.

    A figure is the name of a function in `_figures`, and its arguments. `context` is whatever
    else the template needs.
    """

    template: str
    title: str
    notices: Sequence[Notice]
    findings: Sequence[str]
    methods: Sequence[str]
    tables: Mapping[str, pd.DataFrame]
    figures: Mapping[str, tuple[Any, ...]]
    context: Mapping[str, object]

    def files(self, results: dict[str, Any], predictions: pd.DataFrame | None) -> dict[str, bytes]:
        images = self._images("svg", "png")
        texts = {
            "report.html": self._fill(self.template, images, links=True),
            "results.json": json.dumps(results, indent=2, allow_nan=False),
            "methods.txt": "\n\n".join(map(printable, self.methods)),
        }
        files = {name: f"{text}\n".encode() for name, text in texts.items()}
        for name, formats in images.items():
            files |= {f"figures/{name}.{suffix}": image for suffix, image in formats.items()}
        for name, table in self._filled_tables().items():
            files[f"tables/{name}.csv"] = printed_csv_bytes(table)
        return files if predictions is None else files | {"predictions.csv": csv_bytes(predictions)}

    def for_notebook(self) -> str:
        """The summary in the notebook's own style, and the whole report in a frame."""
        images = self._images("svg")
        # In a frame, a link to a section would load the page around it.
        page = self._fill(self.template, images, links=False)
        return self._fill("notebook.html", images, page=Markup.escape(page))

    def _filled_tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for name, table in self.tables.items() if len(table)}

    def _images(self, *formats: str) -> dict[str, dict[str, bytes]]:
        from roclib.study.report import _figures  # Scoring should not wait for matplotlib.

        return {
            name: _figures.render(getattr(_figures, function), arguments, formats)
            for name, (function, *arguments) in self.figures.items()
        }

    def _fill(self, template: str, images: dict[str, dict[str, bytes]], **more: object) -> str:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "_templates"),
            autoescape=True,
            finalize=lambda value: printable(value) if type(value) is str else value,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {"cell": _cell, "digits": _tables.digits, "percent": percent}
        environment.filters |= {"shorten": shorten, "with_flags": _with_flags}
        environment.tests["numbers"] = lambda cells: all(_NUMBER.match(str(c)) for c in cells)
        return environment.get_template(template).render(
            report=self,
            tables=self._filled_tables(),
            images={
                name: base64.b64encode(image["svg"]).decode() for name, image in images.items()
            },
            warnings=line_for_each_kind(n for n in self.notices if not n.is_note),
            notes=line_for_each_kind(n for n in self.notices if n.is_note),
            margin=EQUIVALENCE_MARGIN,
            level=f"{LEVEL:.0%}",
            most_weights=_MOST_WEIGHTS,
            say=_summary,
            **self.context,
            **more,
        )


def study_report(
    cohort: Cohort, evaluation: Evaluation, notices: Sequence[Notice], source: str
) -> Report:
    name, chosen = evaluation.chosen, evaluation.models[evaluation.chosen]
    cuts = {"Saved threshold": chosen.threshold}
    cuts |= {"Guaranteed threshold": chosen.guaranteed} if chosen.guaranteed else {}
    curves = [
        (sentence_case(MODEL_NAMES[key]), found.auc.value, on_grid(found.curve))
        for key, found in ({name: chosen} | evaluation.models).items()
    ]
    tables, figures = _shared(cohort, evaluation.performance, curves, cuts)
    tables |= {
        "unused-columns": _tables.unused_columns(cohort),
        "auc": _tables.aucs(evaluation),
        "auc-differences": _tables.differences(evaluation),
        "impact": _tables.impacts(evaluation.impacts),
    }
    for number, column in enumerate(evaluation.impacts, 1):
        figures[f"impact-{number}"] = "impact", column, evaluation.impacts
    if evaluation.profiles:
        # A file must say by itself that it describes a model other than the saved one.
        weights = evaluation.profiles.weights
        whose = sentence_case(MODEL_NAMES[evaluation.profiled or name])
        whose += "" if evaluation.profiled == name else " (not the saved model)"
        figures["weights"] = "weight_profiles", weights, whose, _MOST_WEIGHTS
    linear = name if chosen.formula else evaluation.profiled
    formula = evaluation.models[linear].formula if linear else None
    if formula:
        table = _tables.formula(formula, cohort.rules, as_log_odds=linear == "logistic")
        tables["formula" if linear == name else f"formula-of-unsaved-{linear}"] = table
    if evaluation.card:
        tables["scorecard-items"] = _tables.card_items(evaluation.card)
        tables["scorecard-risks"] = _tables.card_risks(evaluation.card, chosen.threshold.score)
        unit = "Rows" if cohort.group else "Patients"
        tables["scorecard-totals"] = _tables.card_totals(evaluation.card, unit)
    return Report(
        template="study.html",
        title=f"Risk study: {_summary.outcome(cohort)}",
        notices=notices,
        findings=_summary.study_findings(cohort, evaluation),
        methods=_methods.of_study(cohort, evaluation),
        tables=tables,
        figures=figures,
        context={"cohort": cohort, "source": source, "calibration": chosen.calibration}
        | {"evaluation": evaluation, "chosen": chosen, "linear": linear, "formula": formula},
    )


def validation_report(validation: Validation, source: str) -> Report:
    saved, cohort, found = validation.saved, validation.cohort, validation.performance
    risk = float(saved.calibrator.risks(saved.threshold))
    cuts = {
        "Saved threshold": Threshold(score=saved.threshold, risk=risk, achieved=found.at_threshold)
    }
    curve = sentence_case(MODEL_NAMES[saved.kind]), found.auc and found.auc.value, found.roc_curve
    tables, figures = _shared(cohort, found, [curve], cuts)
    study = Estimate(saved.training.auc, *saved.training.auc_interval) if saved.training else None
    tables["auc"] = _tables.validated_auc(found.auc, study)
    tables["shifts"] = _tables.shifts(validation.shifts)
    return Report(
        template="validation.html",
        title=f"Validation: {_summary.outcome(cohort)}",
        notices=cohort.notices,
        findings=_summary.validation_findings(validation),
        methods=_methods.of_validation(validation),
        tables=tables,
        figures=figures,
        context={"cohort": cohort, "source": source, "calibration": found.calibration}
        | {"is_version_1": saved.training is None},
    )


def _shared(
    cohort: Cohort,
    performance: Performance,
    curves: list[Any],
    cuts: dict[str, Threshold],
) -> tuple[dict[str, pd.DataFrame], dict[str, tuple[Any, ...]]]:
    """The tables and figures of both reports."""
    tables = {
        "rows": _tables.row_counts(cohort),
        "cohort": _tables.characteristics(cohort, performance.private_columns),
        "threshold": _tables.thresholds(cuts),
        "calibration": _tables.calibration(performance.calibration),
        "net-benefit": _tables.net_benefit(performance.decision_curve),
        "existing-scores": _tables.existing_scores(performance),
        "subgroups": _tables.subgroups(performance),
    }
    figures: dict[str, tuple[Any, ...]] = {
        "calibration": ("calibration", performance.calibration),
        "decision-curve": ("decision_curve", performance.decision_curve),
    }
    curves = curves + [(o.column, o.auc.value, o.roc_curve) for o in performance.compared if o.auc]
    figures["roc"] = "roc_curves", curves, cuts["Saved threshold"].achieved
    return tables, figures


def _cell(value: object) -> Markup:
    """A table's cell. A line may break before the last brackets, but not inside them."""
    text = _with_flags(shorten(value, 200) if isinstance(value, str) else f"{value:,}")
    return Markup(_LAST_BRACKETS.sub(r'<span class="interval">\g<0></span>', str(text)))


def _with_flags(message: str) -> Markup:
    """Set flags as code, which also keeps a line from breaking after their dashes."""
    escaped = str(Markup.escape(printable(message)))
    return Markup(re.sub(r"(?<= )--[a-z][a-z-]*", r"<code>\g<0></code>", escaped))
