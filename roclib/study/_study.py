"""The whole study in one call, and its result."""

import json
import os
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from roclib.study._messages import printable
from roclib.study.columns._cohort import Cohort, prepare_cohort
from roclib.study.evaluate._cross_validation import check_options, evaluate
from roclib.study.evaluate._findings import Evaluation
from roclib.study.model._model_file import TrainingRecord
from roclib.study.model._ranges import summarize_columns
from roclib.study.model._risk_model import RiskModel
from roclib.study.report import _summary
from roclib.study.report._outputs import results
from roclib.study.report._saving import MAIN_FILES, as_path, check_outputs, write_outputs

_TEXT_WIDTH = 85


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """What :func:`run_study` found.

    In Jupyter it shows its summary, its ROC curves and, folded, the whole report. Printed, it
    gives a few lines of text.
    """

    _cohort: Cohort
    _evaluation: Evaluation
    _source: str  # what the report says of where the table came from
    _inputs: tuple[Path, ...]

    @property
    def model(self) -> RiskModel:
        """The chosen model, fitted on all the rows used. It is what model.json holds."""
        return self._evaluation.risk_model

    @property
    def aucs(self) -> pd.DataFrame:
        """``auc``, ``low`` and ``high``, for the rows ``roger``, ``mlp`` and ``logistic``."""
        aucs = {name: found.auc for name, found in self._evaluation.models.items()}
        return pd.DataFrame(
            [(auc.value, auc.low, auc.high) for auc in aucs.values()],
            index=list(aucs),
            columns=["auc", "low", "high"],
        )

    @property
    def warnings(self) -> pd.DataFrame:
        """A row for each warning, with its ``column``, ``kind`` and ``message``."""
        return pd.DataFrame(self.to_dict()["warnings"], columns=["column", "kind", "message"])

    def to_dict(self) -> dict[str, Any]:
        """Return what results.json holds."""
        return results(self._cohort, self._evaluation)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write report.html, results.json and model.json into a folder, which is made if need be.

        The files of an earlier study are replaced, all or none. No other file is touched, and the
        table that was studied is never overwritten.
        """
        from roclib.study.report import _html  # It loads matplotlib and jinja2.

        texts = (
            _html.page(self._cohort, self._evaluation, self._source),
            json.dumps(self.to_dict(), indent=2, allow_nan=False) + "\n",
            self.model._to_json(),
        )
        contents = {name: text.encode() for name, text in zip(MAIN_FILES, texts, strict=True)}
        write_outputs(as_path(folder), contents, self._inputs, "study")

    def __repr__(self) -> str:
        cohort, evaluation = self._cohort, self._evaluation
        notices = _summary.all_notices(cohort, evaluation)
        lines = [
            *_summary.auc_table(cohort, evaluation),
            *textwrap.wrap(_summary.comparison(evaluation), _TEXT_WIDTH),
            *textwrap.wrap(_summary.warning_list(notices), _TEXT_WIDTH),
        ]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        from roclib.study.report import _html

        return _html.for_notebook(self._cohort, self._evaluation, self._source)


def run_study(
    table: pd.DataFrame | str | PathLike[str],
    *,
    target: object,
    positive: object,
    group: object = None,
    exclude: str | Iterable[object] = (),
    categorical: str | Iterable[object] = (),
    missing: object = (),
    impact: str | Iterable[object] = (),
    sensitivity: float | None = None,
    specificity: float | None = None,
    cost_ratio: float | None = None,
    model: str = "roger",
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
) -> StudyResult:
    """Check a table, and compare ROGER, the balanced network and logistic regression on it.

    Each keyword is the flag of ``roclib study`` with the same name, and messages name the flag:
    ``--cost-ratio`` is ``cost_ratio``. Where a list is wanted, a lone string is a list of one.

    Parameters
    ----------
    table : DataFrame or path
        One row for each patient or visit. A path names a CSV, TSV or XLSX file.
    target : str
        The column that holds the outcome.
    positive : str, number or bool
        The outcome's value that counts as an event. It is never guessed.
    group : str, optional
        The column that identifies a patient. A patient's rows stay on one side of every split.
    exclude : list of str
        Columns to leave out, such as any that was recorded after the outcome.
    categorical : list of str
        Columns whose numbers stand for categories.
    missing : dict, str, number, or a list of them
        Codes for a missing value: ``{"sbp": [999, -1]}`` or ``"sbp=999"`` for one column, and a
        bare ``999`` for all but the target and the group.
    impact : list of str
        Columns to draw impact curves for. By default, those that weigh most.
    sensitivity, specificity, cost_ratio : float, optional
        What the threshold is for: a rate to reach, or how many false alarms a missed event is
        worth. Give at most one. By default it maximises Youden's index.
    model : {"roger", "mlp", "logistic"}
        The model to save, and to describe in the report.
    sheet, decimal, header_row, encoding : optional
        How to read a file, where it cannot be told. Sheets and rows count from 1.
    seed : int
        Fixes every random choice.
    jobs : int, optional
        Cores to use: by default all. It changes no result.
    out : path, optional
        A folder for :meth:`StudyResult.save`, checked before the work begins. By default
        nothing is written.

    Raises
    ------
    ValueError
        For any bad input, with one line that names the cause.

    Examples
    --------
    >>> from roclib import datasets
    >>> heart = datasets.load("saheart")
    >>> result = run_study(heart.X.assign(chd=heart.y), target="chd", positive=True)
    >>> bool(result.aucs["low"].min() > 0.65)
    True
    """
    options: dict[str, Any] = {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "cost_ratio": cost_ratio,
        "model": model,
        "seed": seed,
        "jobs": jobs,
    }
    check_options(**options)
    inputs: tuple[Path, ...] = ()
    source = ""
    if isinstance(table, str | PathLike):
        # Absolute, since a notebook may change its folder before it saves.
        path = Path(os.path.expanduser(table)).absolute()
        inputs, source = (path,), f"The table was read from {path.name}."
    if out is not None:
        check_outputs(as_path(out), MAIN_FILES, inputs, "study")
    cohort = prepare_cohort(
        table,
        target=target,
        positive=positive,
        group=group,
        exclude=exclude,
        categorical=categorical,
        missing=missing,
        sheet=sheet,
        decimal=decimal,
        header_row=header_row,
        encoding=encoding,
    )
    evaluation = _with_training_record(evaluate(cohort, impact=impact, **options), cohort)
    result = StudyResult(cohort, evaluation, source, inputs)
    if out is not None:
        result.save(out)
    return result


def _with_training_record(evaluation: Evaluation, cohort: Cohort) -> Evaluation:
    """Give the saved model what scoring and validation need to know about the study."""
    auc = evaluation.models[evaluation.chosen].auc
    training = TrainingRecord(
        rows=len(cohort.y),
        events=int(cohort.y.sum()),
        auc=auc.value,
        auc_interval=(auc.low, auc.high),
        columns=summarize_columns(cohort.X),
    )
    notices = tuple(_summary.all_notices(cohort, evaluation))
    saved = replace(evaluation.risk_model._saved, training=training, notices=notices)
    return replace(evaluation, risk_model=RiskModel(saved))
