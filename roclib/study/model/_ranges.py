"""Summaries of the training columns, and the search for new values that do not fit them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtr

from roclib.study._messages import Notice, WarningKind, counted, quoted
from roclib.study.columns._audit import usual_range
from roclib.study.columns._column import Mask
from roclib.study.model._scorer import Feature

# The margin beyond a range, as a fraction of the distance from its end to the nearer quartile.
# It is below 1, so that a 2 is out of range in a column of 0 and 1.
_MARGIN = 0.95
# Limits for a model without ranges, in standard deviations (SDs).
_FEWEST_SDS, _MOST_SDS, _LOG_SDS, _SDS_ABOVE_ZERO = 6, 30, 5, 2
# A whole column is out of range if its median has moved by so many SDs, or by this factor.
_SHIFT_SDS, _SHIFT_FACTOR = 2, 2
_STANDARD_ERRORS, _SIGN_TEST_LEVEL = 6, 1e-4  # Strict, since every column of every file is tested.


@dataclass(frozen=True, kw_only=True)
class NumericSummary:
    missing_fraction: float
    range: tuple[float, ...]  # rounded outwards, because an exact extreme is one patient's value
    usual_range: tuple[float, ...]  # the same without outliers
    mean: float
    sd: float
    quartiles: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class CategoricalSummary:
    missing_fraction: float
    level_fractions: dict[str, float]  # of the values that are not missing


Summary = NumericSummary | CategoricalSummary


def summarize_columns(X: pd.DataFrame) -> dict[str, Summary]:
    """A summary of each column that has at least one value."""
    return {str(name): _summary(column) for name, column in X.items() if column.notna().any()}


def _summary(column: pd.Series) -> Summary:
    missing = float(column.isna().mean())
    if column.dtype == "category":
        fractions = column.value_counts(normalize=True, sort=False)
        levels = {str(level): float(fraction) for level, fraction in fractions.items()}
        return CategoricalSummary(missing_fraction=missing, level_fractions=levels)
    low, *quartiles, high = column.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
    return NumericSummary(
        missing_fraction=missing,
        range=_outwards(low, high),
        usual_range=_outwards(*usual_range(column.dropna().to_numpy())),
        mean=float(column.mean()),
        sd=float(column.std(ddof=0)),
        quartiles=tuple(quartiles),
    )


def _outwards(low: float, high: float) -> tuple[float, float]:
    return _rounded(low, high - low, ROUND_FLOOR), _rounded(high, high - low, ROUND_CEILING)


def _rounded(value: float, span: float, direction: str) -> float:
    """Round to a power of ten that is small beside the span, and keep the first digit's place."""
    exact = Decimal(repr(value))
    place = min(exact.adjusted(), Decimal(span / 3).adjusted()) if span else exact.adjusted()
    return float(exact.quantize(Decimal(1).scaleb(place), direction))


def find_out_of_range(
    X: pd.DataFrame, features: Sequence[Feature], summaries: dict[str, Summary]
) -> Iterator[tuple[Mask, Notice]]:
    """For each column with such values, their rows and a warning. X is indexed by row number."""
    for feature in {f.column: f for f in features if f.kind == "number"}.values():
        name, values = str(X.columns[feature.column]), X.iloc[:, feature.column].to_numpy()
        if isinstance(summary := summaries.get(name), NumericSummary):
            low, high = _limits_from_range(summary)
            training = "lay between {:.6g} and {:.6g}".format(*summary.usual_range)
            training += "" if summary.usual_range == summary.range else ", apart from outliers"
        else:
            low, high = _limits_from_moments(feature.centre, feature.scale)
            training = f"had mean {feature.centre:.4g} and standard deviation {feature.scale:.4g}"
        known, marked = ~np.isnan(values), (values < low) | (values > high)
        # The values within the limits must be shifted too, or only some rows are in other units.
        if _is_shifted(values[known], values[known & ~marked], feature):
            marked = known
            problem = (
                f"is out of range as a whole: its median is {np.median(values[known]):.4g}, and "
                f"the training median was {feature.fill:.4g}"
            )
        elif marked.any():
            rows = counted(marked.sum(), "row")
            problem = f"is out of range in {rows}, starting at row {X.index[marked][0]}"
        else:
            continue
        least, most = values[marked].min(), values[marked].max()
        seen = f"{least:.6g}" if least == most else f"{least:.6g} to {most:.6g}"
        finding = f"{quoted(name)} {problem}. Values seen: {seen}. The training values {training}."
        advice = (
            "Check the units, and look for typing errors and codes for missing values. The risk "
            "is unreliable in each row that has this column's name under 'out_of_range'."
        )
        yield marked, Notice(name, WarningKind.OUT_OF_RANGE, finding, advice)


def _limits_from_range(summary: NumericSummary) -> tuple[float, float]:
    """The range with a margin, because ordinary new patients often lie a little outside it."""
    (least, most), (lower, _, upper) = summary.usual_range, summary.quartiles
    high = most + _MARGIN * (most - upper)
    if least > 0:  # On a log scale, the margin never reaches zero.
        return least * (least / lower) ** _MARGIN, high
    return least - _MARGIN * (lower - least) if least < 0 else 0.0, high


def _limits_from_moments(mean: float, sd: float) -> tuple[float, float]:
    """Limits for a version 1 model. They allow for the long upper tail of a log-normal column."""
    if math.isclose(sd * sd, mean * (1 - mean)):  # as in a column of 0 and 1
        return 0.0, 1.0
    low, high = mean - _FEWEST_SDS * sd, mean + _FEWEST_SDS * sd
    if mean > 0:
        log_sd = math.sqrt(math.log1p(min(sd / mean, _MOST_SDS) ** 2))
        tail = mean * math.exp(_LOG_SDS * log_sd - log_sd**2 / 2)
        high = min(max(high, tail), mean + _MOST_SDS * sd)
    return max(low, 0.0) if mean > _SDS_ABOVE_ZERO * sd else low, high


def _is_shifted(values: NDArray, within_limits: NDArray, feature: Feature) -> bool:
    """Whether the values differ from the training ones as a change of units would make them.

    The difference must be both large and too consistent to be chance.
    """
    distinct = len(np.unique(values))  # A patient's repeated value is evidence only once.
    if distinct < 3 or len(within_limits) == 0:
        return False
    median, mean = float(np.median(within_limits)), float(within_limits.mean())
    shift = abs(median - feature.fill) / feature.scale
    if shift > _SHIFT_SDS and shift * math.sqrt(distinct) > _STANDARD_ERRORS:
        return True
    # A skewed column can shrink tenfold and move by less than one SD, so compare ratios too.
    if within_limits.min() < 0 or feature.centre <= 0:
        return False
    smaller = _SHIFT_FACTOR * median <= feature.fill and _SHIFT_FACTOR * mean <= feature.centre
    larger = median >= _SHIFT_FACTOR * feature.fill and mean >= _SHIFT_FACTOR * feature.centre
    contrary = np.sum(values >= feature.fill if smaller else values <= feature.fill)
    errors = abs(mean - feature.centre) / feature.scale * math.sqrt(len(within_limits))
    is_clear = bdtr(contrary, len(values), 0.5) < _SIGN_TEST_LEVEL or errors > _STANDARD_ERRORS
    return bool((smaller or larger) and is_clear)
