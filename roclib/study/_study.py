"""The whole study in one call, and its result."""

from collections.abc import Iterable
from os import PathLike

import pandas as pd

from roclib.study._risk_model import RiskModel
from roclib.study.columns._cohort import prepare_cohort
from roclib.study.columns._outcome import Roles
from roclib.study.evaluate._cross_validation import check_design, cross_validate
from roclib.study.read._cells import one_or_many
from roclib.study.read._table import Reading
from roclib.study.report._report import Result
from roclib.study.report._saving import Analysis, check_folder


class StudyResult(Result):
    """What :func:`run_study` found.

    In Jupyter it shows its summary, its ROC curves and, folded, the whole report. Printed, it
    gives a few lines of text.
    """

    @property
    def model(self) -> RiskModel:
        """The chosen model, fitted on all the rows used. It is what model.json holds."""
        return RiskModel(self._found.saved)

    @property
    def aucs(self) -> pd.DataFrame:
        """``auc``, ``low`` and ``high``, with a row for each model, such as ``logistic``."""
        aucs = {name: tuple(model["auc"]) for name, model in self._found.results["models"].items()}
        return pd.DataFrame.from_dict(aucs, "index", columns=["auc", "low", "high"])


def run_study(
    table: pd.DataFrame | str | PathLike[str],
    *,
    target: object,
    positive: object,
    negative: object = (),
    group: object = None,
    time: object = None,
    horizon: float | None = None,
    exclude: str | Iterable[object] = (),
    predictors: str | Iterable[object] = (),
    compare: str | Iterable[object] = (),
    lower_is_worse: str | Iterable[object] = (),
    subgroup: str | Iterable[object] = (),
    keep: str | Iterable[object] = (),
    categorical: str | Iterable[object] = (),
    missing: object = (),
    impact: str | Iterable[object] = (),
    sensitivity: float | None = None,
    specificity: float | None = None,
    cost_ratio: float | None = None,
    model: str | None = None,
    models: str | Iterable[str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    out: str | PathLike[str] | None = None,
    predictions: bool = False,
    overwrite: bool = False,
) -> StudyResult:
    """Check a table, compare models on it by cross-validation, and fit one of them to all rows.

    Each keyword is the flag of ``roclib study`` with the same name, and messages name the flag:
    ``--cost-ratio`` is ``cost_ratio``. Where a list is wanted, a lone string is a list of one.

    Parameters
    ----------
    table : DataFrame or path
        One row for each patient or visit. A path names a CSV or TSV file, or a workbook.
    target : str
        The column that holds the outcome.
    positive : str, number, bool, or a list of them
        The outcome's labels that count as an event. They are never guessed.
    negative : str, number, bool, or a list of them
        The labels that count as a non-event. They are needed only if there are several.
    group : str, optional
        The column that identifies a patient. A patient's rows stay on one side of every split.
    time : str, optional
        The column that says when follow-up ended. `target` then says whether it ended with the
        event, and the study allows for censoring as :func:`censoring_weights` describes.
    horizon : float, optional
        With `time`, and in its unit: the model predicts whether the event occurs by this time.
    exclude : list of str
        Columns to leave out, such as any that was recorded after the outcome.
    predictors : list of str
        The only columns to predict from. By default, all that have no other role.
    compare : list of str
        Columns that hold existing scores, which rise with the risk. Each is compared with the
        saved model, and is not used as a predictor.
    lower_is_worse : list of str
        Existing scores to compare in which a lower value means a higher risk.
    subgroup : list of str
        Columns of up to 20 categories. The saved model's performance is reported in each category
        of at least 10 patients.
    keep : list of str
        Columns that you have checked, to be used as they are. Naming the target answers the
        questions about empty outcomes and about whole rows.
    categorical : list of str
        Columns whose numbers stand for categories.
    missing : dict, str, number, or a list of them
        Codes for a missing value: ``{"sbp": [999, -1]}`` or ``"sbp=999"`` for one column, and a
        bare ``999`` for all but the target and the group.
    impact : list of str
        Columns to draw impact curves for. By default, those that weigh most.
    sensitivity, specificity, cost_ratio : float, optional
        What the threshold is for: a rate to reach, or the cost of a false negative relative to a
        false positive. Give at most one. By default it maximises Youden's index.
    model : {"roger", "mlp", "logistic", "scorecard"}, optional
        The model to save, and to describe in the report. By default it is logistic regression, or
        the first of `models` if that is not among them.
    models : list of str, optional
        The models to compare, to which `model` is added. By default, all but the scorecard.
    sheet, decimal, header_row, encoding, separator : optional
        How to read a file, where it cannot be told. Sheets and rows count from 1.
    seed : int
        Fixes every random choice.
    jobs : int, optional
        Cores to use: by default all. It changes no result.
    out : path, optional
        A folder for :meth:`StudyResult.save`, checked before the work begins. By default
        nothing is written.
    predictions : bool
        Also write :attr:`StudyResult.predictions` into `out`. They hold patients' rows.
    overwrite : bool
        Replace files in `out` that are not this study's own.

    Raises
    ------
    ValueError
        For any bad input, with one line that names the cause. Also for a table that could give a
        wrong result, with a list of questions and the options that answer them.

    Examples
    --------
    >>> from roclib import datasets
    >>> heart = datasets.load("saheart")
    >>> result = run_study(heart.X.assign(chd=heart.y), target="chd", positive=True)
    >>> bool(result.aucs["low"].min() > 0.65)
    True
    """
    goals: dict[str, object] = {
        "sensitivity": sensitivity,
        "specificity": specificity,
        "cost_ratio": cost_ratio,
    }
    design = check_design(model, models, goals, seed, jobs)
    roles = Roles(
        target=target,
        positive=one_or_many(positive),
        negative=negative,
        group=group,
        compare=compare,
        lower_is_worse=lower_is_worse,
        subgroup=subgroup,
        missing=missing,
        keep=keep,
        time=time,
        horizon=horizon,
    )
    analysis = Analysis.of("study", table, target, roles.positive, sheet, horizon)
    cohort = prepare_cohort(
        table,
        roles,
        Reading(sheet, decimal, header_row, encoding, separator),
        exclude=exclude,
        predictors=predictors,
        categorical=categorical,
        questions=check_folder(out, predictions, analysis, overwrite),
    )
    result = StudyResult(cross_validate(cohort, design, impact), analysis, analysis.source)
    if out is not None:
        result.save(out, predictions=predictions, overwrite=overwrite)
    return result
