"""Labels with the groups and the sampling weights that every confidence interval must allow for."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from roclib._checks import check_positive
from roclib.roc._curve import Floats, wilson_interval
from roclib.roc._delong import Groups, effective_size, normal_quantile, student_quantile
from roclib.roc._inputs import (
    as_group_numbers,
    as_numbers,
    as_positive_mask,
    as_printed,
    as_two_of_each,
    as_vector,
    as_weights,
    check_row_order,
)

Mask = NDArray[np.bool_]
Z_95 = normal_quantile(0.95)


class Estimate(NamedTuple):
    """A value and its confidence interval. Whatever cannot be estimated is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def __bool__(self) -> bool:
        return not math.isnan(self.value)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """`groups` is None if each example is its own group, and `weights` if all weigh the same."""

    positive: Mask
    groups: Groups
    weights: Floats | None

    @classmethod
    def of(cls, positive: Mask, groups: Groups = None, weights: Floats | None = None) -> "Outcomes":
        """The outcomes, without groups or weights that make no difference. No weight may be 0."""
        if groups is not None:
            groups, distinct = pd.factorize(groups)
            groups = groups if len(distinct) < len(positive) else None
        if weights is not None:
            weights = weights / weights.mean() if len(weights) and np.ptp(weights) else None
        return cls(positive, groups, weights)

    @property
    def weight(self) -> Floats:
        """Each example's weight. Their mean is 1."""
        return np.ones(len(self.positive)) if self.weights is None else self.weights

    @property
    def group(self) -> NDArray[np.intp]:
        """Each example's group."""
        return np.arange(len(self.positive)) if self.groups is None else self.groups

    @property
    def fewest_groups(self) -> int:
        """The number of groups that hold the scarcer class."""
        return min(self.n_groups(self.positive), self.n_groups(~self.positive))

    def only(self, rows: NDArray) -> "Outcomes":
        groups, weights = (None if x is None else x[rows] for x in (self.groups, self.weights))
        return self.of(self.positive[rows], groups, weights)

    def n_groups(self, rows: Mask) -> int:
        """How many groups hold any of these rows."""
        return len(np.unique(self.group[rows]))

    def rate(self, hits: Mask, among: NDArray) -> Estimate:
        """The fraction of hits among some rows, with Wilson's interval at their effective size."""
        part, hits = self.only(among), hits[among]
        if not len(hits):
            return Estimate()
        rate = float(np.average(hits, weights=part.weights))
        size = effective_size(hits, part.groups, part.weights, Z_95)
        return Estimate(rate, *wilson_interval(rate, size))

    def robust_margin(self, influence: Floats, z: float) -> float:
        """The half-width of an interval, from each example's weighted effect on the estimate.

        The variance has the correction for few clusters that R's sandwich package applies, and the
        quantile is Student's.
        """
        sums = influence if self.groups is None else np.bincount(self.groups, influence)
        if (count := len(sums)) < 2:
            return 0.0
        return student_quantile(z, count - 1) * math.sqrt(count / (count - 1) * np.sum(sums**2))

    def ratio(self, above: NDArray, below: NDArray | float = 1.0) -> Estimate:
        """The ratio of two positive means, with an interval that is symmetric on the log scale."""
        above, below = self.weight * above, self.weight * below
        if not (above.sum() and below.sum()):
            return Estimate(0.0 if below.sum() else math.nan)
        value = float(above.sum() / below.sum())
        factor = math.exp(self.robust_margin(above / above.sum() - below / below.sum(), Z_95))
        return Estimate(value, value / factor, value * factor)


def as_outcomes(
    y: ArrayLike,
    pos_label: object,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    needs_two_for: str = "",
) -> tuple[Outcomes, Mask]:
    """The checked outcomes, and which of the caller's rows they are: those that weigh anything."""
    positive = as_positive_mask(y, pos_label)
    weights = (
        np.ones(len(positive)) if sample_weight is None else as_weights(sample_weight, positive)
    )
    kept = weights > 0
    if needs_two_for:
        as_two_of_each(needs_two_for, positive[kept], None)
    if groups is not None:
        groups = as_group_numbers(as_vector("groups", groups, len(kept))[kept], positive[kept])
    return Outcomes.of(positive[kept], groups, weights[kept]), kept


def censoring_weights(time: ArrayLike, event: ArrayLike, horizon: float) -> tuple[Mask, Floats]:
    """Whether each event occurred by a chosen time, and weights that allow for censoring.

    The chosen time is the *horizon*. An example is *censored* if its follow-up ended before then,
    without the event. To leave such examples out makes the event seem too common. Here they get the
    weight 0. Each other example gets 1 / p, where p is the estimated probability of being followed
    until its outcome was known. The weighted event rate is the Kaplan–Meier estimate of the risk.

    The weights assume that censoring is unrelated to the features and to the outcome. Competing
    risks, such as death from another cause, are not handled.

    Parameters
    ----------
    time : array-like of shape (n,)
        When each example's follow-up ended.
    event : array-like of shape (n,)
        True or 1 if it ended with the event, and otherwise False or 0.
    horizon : float
        In the unit of `time`. An event at the horizon counts. An example that was followed exactly
        to the horizon without the event is a negative.

    Returns
    -------
    y : ndarray of bool
        Whether the event occurred by the horizon.
    weights : ndarray
        To be given as `sample_weight`, for example to :func:`evaluate`.

    Examples
    --------
    >>> y, weights = censoring_weights([1, 2, 3, 9], [1, 0, 1, 0], horizon=5)
    >>> y.tolist(), weights.tolist(), float(np.average(y, weights=weights))
    ([True, False, True, False], [1.0, 0.0, 1.5, 1.5], 0.625)
    """
    check_row_order(time=time, event=event)
    times, horizon = as_printed(as_numbers("time", time)), check_positive("horizon", horizon)
    events = as_numbers("event", event, len(times))
    if not np.isin(events, (0, 1)).all():
        other = events[~np.isin(events, (0, 1))][0]
        raise ValueError(f"event must be True or 1 for the event and otherwise 0, not {other}.")
    if times.min() < 0:
        raise ValueError(f"time must not be negative, but holds {times.min():g}.")
    y, censored = (events == 1) & (times <= horizon), (events == 0) & (times < horizon)
    if censored[times == times.max()].any():
        raise ValueError(
            f"Nobody was followed to the horizon of {horizon:g}: the longest follow-up is "
            f"{times.max():g}. Choose an earlier horizon, in the same unit as the times."
        )
    # An event comes before a censoring at the same time, as in the Kaplan–Meier estimator.
    moments, leaving = np.unique(times[censored], return_counts=True)
    staying = len(times) - np.searchsorted(np.sort(times), moments, "right")
    uncensored = np.append(1.0, np.cumprod(staying / (staying + leaving)))
    return y, np.where(censored, 0.0, 1 / uncensored[np.searchsorted(moments, times)])
