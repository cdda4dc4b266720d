"""Score intervals for an AUC and for a difference, which hold their level in small samples.

DeLong's interval uses the variance at the estimate, which is too small exactly when the estimate is
too near 1. A score interval instead holds every true AUC from which the estimate is at most z of
*that AUC's* standard errors away, as Wilson's interval does for a proportion.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.stats import rankdata

from roclib.roc._delong import effective_size, half_points, mean_and_variance
from roclib.roc._outcomes import Outcomes

# Newcombe's formula weighs as much as a sample with this value of A (1 − A) × the smaller class.
_WEIGHT_OF_FORMULA = 3


@dataclass(frozen=True)
class AucEstimate:
    """An AUC with DeLong's variance, and a model of the variance at every other AUC."""

    auc: float
    variance: float
    scores: NDArray
    points: NDArray  # as from `half_points`
    sizes: tuple[float, float]  # the effective numbers of positives and negatives
    cautious_sizes: tuple[float, float]  # the same, with an allowance for few groups

    @cached_property
    def _factor(self) -> float:
        """The ratio of the model's variance to Newcombe's, which assumes one shape of ROC curve.

        A small sample may raise the variance freely, but lower it only as far as its evidence goes.
        """
        evidence = self.auc * (1 - self.auc) * min(self.sizes)
        ratio = self.variance / _newcombe_variance(self.auc, *self.sizes) if evidence else 0.0
        blend = (evidence * ratio + _WEIGHT_OF_FORMULA) / (evidence + _WEIGHT_OF_FORMULA)
        return max(ratio, blend)

    def interval(self, z: float) -> tuple[float, float]:
        return self.auc - self.reach(z, down=True), self.auc + self.reach(z, down=False)

    def reach(self, z: float, *, down: bool) -> float:
        """The distance from the estimate to the lower or the upper end of its interval."""
        room = self.auc if down else 1 - self.auc  # The model is symmetric about one half.

        def excess(end: float) -> float:
            variance = self._factor * _newcombe_variance(end, *self.cautious_sizes)
            return room - end - z * math.sqrt(variance)

        # An estimate of 1 is itself a root, since the variance there is 0.
        nearest = min(room, 1 - 1e-15)
        return room - brentq(excess, 0, nearest, xtol=1e-14) if excess(nearest) < 0 else 0.0


def estimate_auc(scores: NDArray, outcomes: Outcomes, z: float) -> AucEstimate:
    """The estimate, for an interval that reaches `z` standard errors to each side."""
    positive, ranks = outcomes.positive, np.unique(scores, return_inverse=True)[1]
    points = half_points(ranks, positive, outcomes.weights)
    auc, variance = mean_and_variance(points, positive, outcomes.groups, outcomes.weights)
    (m, cautious_m), (n, cautious_n) = (
        _class_size(ranks[rows], outcomes.only(rows), z) for rows in (positive, ~positive)
    )
    return AucEstimate(auc, variance, scores, points, (m, n), (cautious_m, cautious_n))


def _class_size(scores: NDArray, part: Outcomes, z: float) -> tuple[float, float]:
    """One class's effective size, and the same with an allowance for few groups."""
    if part.groups is None and part.weights is None:
        return len(scores), len(scores)
    # Unlike the placement values, the ranks within a class still vary under perfect separation.
    sample = rankdata(scores), part.groups, part.weights
    return effective_size(*sample), effective_size(*sample, z)


def _newcombe_variance(auc: float, m: float, n: float) -> float:
    """Hanley and McNeil's (1982) variance of the estimate, in Newcombe's (2006) symmetric form."""
    shared = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return auc * (1 - auc) * (1 + ((m + n) / 2 - 1) * shared) / (m * n)


def difference_interval(
    a: AucEstimate, b: AucEstimate, covariance: float, z: float
) -> tuple[float, float, float]:
    """The ends of an interval for a − b, and the signed z at which it would just reach 0.

    The reaches of the two score intervals are combined as standard errors would be (Zou and
    Donner, 2008).
    """
    spread = math.sqrt(a.variance * b.variance)
    correlation = min(max(covariance / spread, -1), 1) if spread else 0.0
    size, difference = min(*a.cautious_sizes, *b.cautious_sizes), a.auc - b.auc

    def reach(z: float, down: bool) -> float:
        of_a, of_b = a.reach(z, down=down), b.reach(z, down=not down)
        # A few examples can agree by chance, so a 95% interval adds about one that does not.
        trusted = correlation * size / (size + z * z / 4)
        return math.sqrt(max(of_a**2 + of_b**2 - 2 * trusted * of_a * of_b, 0))

    beyond = 4.0
    while reach(beyond, difference > 0) < abs(difference):
        beyond *= 4
    touching = brentq(lambda z: reach(z, difference > 0) - abs(difference), 0, beyond)
    ends = difference - reach(z, down=True), difference + reach(z, down=False)
    return *ends, math.copysign(touching, difference)
