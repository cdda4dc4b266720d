"""The numbers of a study. All are summaries: none is a row of the table."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from roclib.explain import WeightProfiles
from roclib.roc import AverageCurve
from roclib.study._messages import Notice
from roclib.study.model._risk_model import RiskModel

LEVEL = 0.95  # of every interval, and of the guarantee


@dataclass(frozen=True)
class Estimate:
    """A figure from the test rows. Its interval allows for groups, and leaves out refitting."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference:
    """The AUC of `first` less that of `second`, which are keys of `MODEL_NAMES`."""

    first: str
    second: str
    auc: Estimate

    @property
    def clear(self) -> bool:
        return self.auc.low > 0 or self.auc.high < 0


@dataclass(frozen=True)
class Goal:
    """What the threshold is for. Youden's index, the default, has no value."""

    kind: Literal["sensitivity", "specificity", "cost_ratio", "youden"]
    value: float | None


@dataclass(frozen=True, kw_only=True)
class Achieved:
    """What each fold's own threshold did on that fold's test rows, added over the folds."""

    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate | None  # None if no row was flagged
    npv: Estimate | None  # None if every row was


@dataclass(frozen=True, kw_only=True)
class Threshold:
    """The model fitted on all rows flags a row whose score is at least `score`."""

    score: float
    risk: float  # the calibrated risk at that score
    achieved: Achieved | None  # None only for a guarantee that the smaller folds could not give


@dataclass(frozen=True, kw_only=True)
class CalibrationBin:
    """Test rows of similar risk. There are at most ten bins."""

    rows: int
    predicted: float
    observed: Estimate


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """Risks on the test rows, against what happened."""

    bins: tuple[CalibrationBin, ...]
    mean_risk: float
    event_rate: float
    brier: float
    brier_of_event_rate: float  # of giving every row the event rate


@dataclass(frozen=True, kw_only=True)
class Term:
    """One line of a formula.

    - "number": add `weight` times the value, or times `fill` if the value is missing.
    - "level": add `weight` if the value is `level`. Each column's commonest level comes first,
      with the weight 0 and `reference` set; a missing value counts as that level.
    - "missing": add `weight` as well if the value is missing.
    """

    column: str
    kind: Literal["number", "level", "missing"]
    weight: float
    level: str | None = None
    fill: float | None = None
    reference: bool = False


@dataclass(frozen=True, kw_only=True)
class Formula:
    """score = intercept + the terms; risk = 1 / (1 + exp(−(risk_slope × score + risk_offset)))."""

    intercept: float
    terms: tuple[Term, ...]
    risk_slope: float
    risk_offset: float


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelFindings:
    """One model's results."""

    auc: Estimate  # the mean of `fold_aucs`
    fold_aucs: tuple[float, ...]
    curve: AverageCurve  # the mean of the folds' curves; it may have 100,000 corners
    threshold: Threshold
    guaranteed: Threshold | None  # None if no rate was wanted, or see `Evaluation.no_guarantee`
    calibration: Calibration
    formula: Formula | None  # None for the network
    settings: dict[str, float]  # chosen on all rows: {"margin": ...}, {"C": ...} or nothing


@dataclass(frozen=True, eq=False, kw_only=True)
class ImpactCurve:
    """The spread of held-out risk among some rows: `risks[i]` is its `percentiles[i]`-th."""

    label: str  # "Lowest tenth (up to 3.2)", or a level as the file spells it
    rows: int
    percentiles: NDArray[np.float64]
    risks: NDArray[np.float64]
    median_risk: float
    event_rate: float


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnImpact:
    """The low and then the high end of a numeric column, or up to six levels of a category."""

    column: str
    kind: Literal["numeric", "categorical"]
    curves: tuple[ImpactCurve, ...]
    median_risk: float  # of all rows
    n_missing: int


@dataclass(frozen=True, kw_only=True)
class Design:
    """How the rows were split."""

    rows: int
    positives: int
    groups: int | None
    folds: int
    inner_folds: int  # 1 stands for one held-out part
    resamples: int
    seed: int


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """Everything that the report shows of the models."""

    design: Design
    goal: Goal
    models: dict[str, ModelFindings]  # keyed and ordered as `MODEL_NAMES`
    differences: tuple[Difference, ...]  # roger − logistic, mlp − logistic, roger − mlp
    chosen: str  # the model that is saved, and whose risks `impacts` shows
    no_guarantee: str | None  # a sentence, if a rate was wanted and the rows are too few
    impacts: tuple[ColumnImpact, ...]  # if none was asked for, the columns that weigh most
    profiles: WeightProfiles  # a run for each fit of ROGER, each to a different part of the rows
    notices: tuple[Notice, ...]  # to be shown after the cohort's own
    risk_model: RiskModel  # `risk_model._to_json()` is the text of model.json
