"""Summaries of the training columns, and the limits that they set for new values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Annotated

import pandas as pd
from msgspec import Meta, Struct

from roclib.study.columns._audit import usual_range
from roclib.study.model._scorer import Feature

# The bounds also refuse NaN.
Finite = Annotated[float, Meta(ge=-1e300, le=1e300)]
Fraction = Annotated[float, Meta(ge=0, le=1)]

# The margin beyond a range, as a fraction of the distance from its end to the nearer quartile.
_MARGIN = 0.95
# Limits for a model without ranges, in standard deviations (SDs).
_USUAL_SDS, _FEWEST_SDS, _MOST_SDS, _LOG_SDS, _SDS_ABOVE_ZERO = 3, 6, 30, 5, 2
# An impossible value is at least this many times the largest usual one, or as far below the least.
_LEAST_FACTOR, _MOST_FACTOR, _FACTOR_BELOW = 6, 30, 10


class NumericSummary(Struct, frozen=True, kw_only=True):
    missing_fraction: Fraction
    range: tuple[Finite, Finite]  # rounded outwards, since an exact extreme is one patient's value
    usual_range: tuple[Finite, Finite]  # the same without outliers
    mean: Finite
    sd: Finite
    quartiles: tuple[Finite, Finite, Finite]

    def __post_init__(self) -> None:
        rising = [self.usual_range[0], *self.quartiles, self.usual_range[1]]
        if rising != sorted(rising) or self.range[0] > self.range[1]:
            raise ValueError("A column's ranges and quartiles are not in ascending order")


class CategoricalSummary(Struct, frozen=True, kw_only=True):
    missing_fraction: Fraction
    level_fractions: dict[str, Fraction]  # of the values that are not missing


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
    low, lower, median, upper, high = column.quantile([0, 0.25, 0.5, 0.75, 1]).tolist()
    return NumericSummary(
        missing_fraction=missing,
        range=_outwards(low, high),
        usual_range=_outwards(*usual_range(column.dropna().to_numpy())),
        mean=float(column.mean()),
        sd=float(column.std(ddof=0)),
        quartiles=(lower, median, upper),
    )


def _outwards(low: float, high: float) -> tuple[float, float]:
    return _rounded(low, high - low, ROUND_FLOOR), _rounded(high, high - low, ROUND_CEILING)


def _rounded(value: float, span: float, direction: str) -> float:
    """Round to a power of ten that is small beside the span, and keep the first digit's place."""
    exact = Decimal(repr(value))
    place = min(exact.adjusted(), Decimal(span / 3).adjusted()) if span else exact.adjusted()
    return float(exact.quantize(Decimal(1).scaleb(place), direction))


@dataclass(frozen=True)
class Limits:
    """The ranges by which new values of a numeric column are judged."""

    usual: tuple[float, float]  # the training values, without outliers
    ordinary: tuple[float, float]  # beyond it, a value is marked as out of range
    possible: tuple[float, float]  # beyond it, a row gets no risk
    median: float
    is_binary: bool
    described: str  # completes "The training values ..."


def limits_of(summary: Summary | None, features: Sequence[Feature]) -> Limits | None:
    """The limits of a column with these features, or None if the model does not use its numbers."""
    if not (feature := next((f for f in features if f.kind == "number"), None)):
        return None
    if isinstance(summary, NumericSummary):
        mean, sd, median = summary.mean, summary.sd, summary.quartiles[1]
        seen, usual, ordinary = summary.range, summary.usual_range, _with_margin(summary)
        described = "lay between {:.6g} and {:.6g}".format(*usual)
        described += "" if usual == seen else ", apart from outliers"
    else:
        mean, sd, median = feature.centre, feature.scale, feature.fill
        seen = usual = ordinary = _from_moments(mean, sd)
        described = f"had mean {mean:.4g} and standard deviation {sd:.4g}"
    if is_binary := math.isclose(sd * sd, mean * (1 - mean)) and usual == (0, 1):
        return Limits(
            usual, usual, (0, max(seen[1], _LEAST_FACTOR)), median, is_binary, "were 0 and 1"
        )
    if summary is None:  # The bulk of the values stands in for their range.
        top = mean + _USUAL_SDS * sd if mean > _SDS_ABOVE_ZERO * sd else usual[1]
        seen = usual = max(usual[0], mean - _USUAL_SDS * sd), top
    low, high = _beyond_any_tail(*usual, median, sd)
    possible = min(low, seen[0]), max(high, seen[1], ordinary[1])
    ordinary = max(ordinary[0], possible[0]), ordinary[1]
    return Limits(usual, ordinary, possible, median, is_binary, described)


def _with_margin(summary: NumericSummary) -> tuple[float, float]:
    """The usual range with a margin, because ordinary new patients often lie a little outside."""
    (least, most), (lower, _, upper) = summary.usual_range, summary.quartiles
    high = most + _MARGIN * (most - upper)
    if least > 0:  # On a log scale, the margin never reaches zero.
        return least * (least / lower) ** _MARGIN, high
    return least - _MARGIN * (lower - least) if least < 0 else 0.0, high


def _from_moments(mean: float, sd: float) -> tuple[float, float]:
    """The ordinary range for a version 1 model. It allows for a log-normal upper tail."""
    if math.isclose(sd * sd, mean * (1 - mean)):  # as in a column of 0 and 1
        return 0.0, 1.0
    low, high = mean - _FEWEST_SDS * sd, mean + _FEWEST_SDS * sd
    if mean > 0:
        log_sd = math.sqrt(math.log1p(min(sd / mean, _MOST_SDS) ** 2))
        tail = mean * math.exp(_LOG_SDS * log_sd - log_sd**2 / 2)
        high = min(max(high, tail), mean + _MOST_SDS * sd)
    return max(low, 0.0) if mean > _SDS_ABOVE_ZERO * sd else low, high


def _beyond_any_tail(least: float, most: float, median: float, sd: float) -> tuple[float, float]:
    """The limits of the possible values. The longer a column's tail, the further they lie."""
    if least < 0:
        reach = _FACTOR_BELOW * (most - least)
        return least - reach, most + reach
    tail = min(most / median, _MOST_FACTOR) if median > 0 else _MOST_FACTOR
    # A blood pressure cannot be 0, but a concentration that varies widely can.
    low = least / _FACTOR_BELOW if median > _USUAL_SDS * sd else 0.0
    return low, most * min(max(tail**2, _LEAST_FACTOR), _MOST_FACTOR)
