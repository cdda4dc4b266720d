"""The results of a study or a validation. Only `Evaluation.held_out` describes single rows."""

from collections.abc import Collection
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.explain import WeightProfiles
from roclib.roc import AverageCurve, DecisionCurve
from roclib.study._notices import Notice
from roclib.study.model._model_file import SavedModel

LEVEL = 0.95  # of every confidence interval, and of the guarantee
EQUIVALENCE_MARGIN = 0.01  # A smaller difference in AUC is too small to matter.


@dataclass(frozen=True)
class Estimate:
    """A value and its confidence interval, which allows for groups."""

    value: float
    low: float
    high: float


def verdict(gap: Estimate) -> Literal["equivalent", "higher", "lower", "inconclusive"]:
    """What the confidence interval of a difference shows about the first of two AUCs."""
    if max(-gap.low, gap.high) < EQUIVALENCE_MARGIN:
        return "equivalent"
    return "higher" if gap.low > 0 else "lower" if gap.high < 0 else "inconclusive"


@dataclass(frozen=True)
class Difference:
    """The AUC of `first` minus that of `second`, which are keys of `MODEL_NAMES`."""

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
    """A confusion matrix and its rates. In a study, each fold uses its own threshold."""

    true_positives: int
    false_negatives: int
    false_positives: int
    true_negatives: int
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate | None  # None if no row is predicted positive
    npv: Estimate | None  # None if every row is


@dataclass(frozen=True, kw_only=True)
class Threshold:
    """The model fitted on all rows predicts positive if a row's score is at least `score`."""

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
    """Predicted risks against outcomes, as in `roclib.calibration`."""

    bins: tuple[CalibrationBin, ...]
    mean_risk: float
    event_rate: float
    brier: float
    brier_of_event_rate: float  # of giving every row the event rate
    observed_over_expected: float | None = None  # None if every risk is 0
    intercept: Estimate | None = None
    slope: Estimate | None = None
    curve: dict[str, NDArray[np.float64]] | None = None  # "predicted" and "observed"
    note: str | None = None  # why those three are None


@dataclass(frozen=True, kw_only=True)
class ComparedScore:
    """An existing score beside the model's, on the rows that have both."""

    column: str
    rows: int
    events: int | None  # None if subtraction might give a hidden subgroup's
    auc: Estimate | None = None  # None, like the next two, if a class is in fewer than two groups
    model_auc: Estimate | None = None
    difference: Estimate | None = None  # the model's AUC minus the existing score's
    roc_curve: dict[str, NDArray[np.float64]] | None = None


@dataclass(frozen=True, kw_only=True)
class Subgroup:
    """The rows with one label in a column. A value that is hidden, or unknown, is None."""

    column: str
    label: str | None  # None for the rows whose label is missing
    rows: int
    events: int | None = None
    auc: Estimate | None = None
    calibration: Calibration | None = None
    sensitivity: Estimate | None = None
    specificity: Estimate | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Performance:
    """How one model's predictions perform on rows that it was not trained on."""

    rows: int
    events: int
    auc: Estimate | None  # None if a class is in fewer than two groups
    roc_curve: dict[str, NDArray[np.float64]]  # "fpr" and "tpr"
    calibration: Calibration
    decision_curve: DecisionCurve
    at_threshold: Achieved
    compared: tuple[ComparedScore, ...]
    subgroups: tuple[Subgroup, ...]
    notices: tuple[Notice, ...]

    @property
    def private_columns(self) -> set[str]:
        """The columns with a hidden subgroup. No table may split their values by outcome."""
        return {part.column for part in self.subgroups if part.events is None}

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON, without the notices, which the caller lists among its own warnings."""
        return {key: value for key, value in as_json(self).items() if key != "notices"}


def as_json(value: Any, only: Collection[str] | None = None) -> Any:
    """Plain data, with None for NaN. An estimate `x` gives the keys `x` and `x_interval`.

    `only` chooses among the fields of a dataclass.
    """
    if is_dataclass(value):
        parts = {}
        for field in (field for field in fields(value) if only is None or field.name in only):
            parts[field.name] = part = getattr(value, field.name)
            if Estimate in (field.type, *get_args(field.type)):
                parts[field.name] = part and part.value
                parts[f"{field.name}_interval"] = part and (part.low, part.high)
        value = parts
    if isinstance(value, dict):
        return {key: as_json(part) for key, part in value.items() if not key.startswith("_")}
    if isinstance(value, tuple | np.ndarray):
        return [as_json(part) for part in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return float(value) if np.isfinite(value) else None
    return value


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

    def log_odds(self) -> Self:
        """The formula whose sum is the log-odds of the risk, so exp(weight) is an odds ratio."""
        slope = self.risk_slope
        terms = tuple(replace(term, weight=slope * term.weight) for term in self.terms)
        intercept = slope * self.intercept + self.risk_offset
        return replace(self, intercept=intercept, terms=terms, risk_slope=1.0, risk_offset=0.0)


@dataclass(frozen=True, kw_only=True)
class CardItem:
    """A line of a scorecard, such as "age > 55"."""

    item: str
    points: int
    holds_if_missing: bool


@dataclass(frozen=True, kw_only=True)
class Card:
    """A scorecard's items, and the calibrated risk of each possible total.

    The other fields describe the rows that the card was fitted to. Each total's rates are those of
    a threshold at that total. They are empty if they could describe a hidden subgroup.
    """

    items: tuple[CardItem, ...]
    totals: tuple[int, ...]
    risks: tuple[float, ...]
    rows: tuple[int, ...] = ()
    events: tuple[int, ...] = ()
    sensitivities: tuple[float, ...] = ()
    specificities: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelFindings:
    """One model's results."""

    auc: Estimate  # the mean of `fold_aucs`
    fold_aucs: tuple[float, ...]
    curve: AverageCurve  # the mean of the folds' curves; it may have 100,000 corners
    threshold: Threshold
    guaranteed: Threshold | None  # None if no rate was wanted, or see `Evaluation.no_guarantee`
    calibration: Calibration
    formula: Formula | None  # None for the network and the scorecard
    settings: dict[str, float]  # tuned on all rows: "margin", "alpha" (weight decay) or "C"
    fold_settings: tuple[dict[str, float], ...]  # tuned on each fold's training rows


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
    models: dict[str, ModelFindings]  # keyed as `MODEL_NAMES`, in the order requested
    differences: tuple[Difference, ...]  # every pair, starting with those against logistic
    chosen: str  # the model that is saved, and whose risks `impacts` shows
    no_guarantee: str | None  # a sentence, if a rate was wanted and the rows are too few
    impacts: tuple[ColumnImpact, ...]  # if none was asked for, the columns that weigh most
    profiles: WeightProfiles | None  # a run for each fit of `profiled`, on different rows
    notices: tuple[Notice, ...]  # to be shown after the cohort's own
    saved: SavedModel
    card: Card | None  # if the saved model is a scorecard
    # The saved model if it is linear. For the network, the first linear one that was compared.
    profiled: str | None
    performance: Performance  # of the saved model's held-out predictions
    held_out: pd.DataFrame  # the fold, and each model's score and risk

    @property
    def better_model(self) -> str | None:
        """The best of the models whose AUC is higher than the saved one's, by their verdict."""
        winners = [
            gap.first if gap.second == self.chosen else gap.second
            for gap in self.differences
            if (verdict(gap.auc), self.chosen) in (("higher", gap.second), ("lower", gap.first))
        ]
        return max(winners, key=lambda name: self.models[name].auc.value, default=None)
