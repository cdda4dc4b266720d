"""Logistic regression on one score, which measures calibration and converts scores to risks."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logit


class Line(NamedTuple):
    """log-odds = intercept + slope × score."""

    intercept: float
    slope: float


def fit_line(scores: NDArray, positives: NDArray, negatives: NDArray) -> Line:
    """The line of greatest likelihood, by Newton's method. It is flat if the scores are constant.

    The last two arguments count the examples of each class at each score. They may be fractions.
    """
    counts = positives + negatives.astype(np.float64)
    overall = float(logit(positives.sum() / counts.sum()))
    if np.ptp(scores[counts > 0]) == 0:
        return Line(overall, 0.0)
    centre = counts @ scores / counts.sum()
    spread = math.sqrt(counts @ (scores - centre) ** 2 / counts.sum())
    x = (scores - centre) / spread

    def loss(log_odds: NDArray) -> float:
        return (negatives @ log_odds - counts @ log_expit(log_odds)) / counts.sum()

    intercept, slope = overall, 0.0
    least = loss(log_odds := np.full(len(x), overall))
    for _ in range(100):
        risks = expit(log_odds)
        weights, residuals = counts * risks * (1 - risks), positives - counts * risks
        # About the weighted mean of the scores, the two parameters can be updated separately.
        offsets = x - (pivot := weights @ x / weights.sum())
        if not (information := weights @ offsets**2) > 0:
            break
        rise, tilt = residuals.sum() / weights.sum(), residuals @ offsets / information
        if max(abs(rise), abs(tilt)) < 1e-9 * (1 + abs(intercept) + abs(slope)):
            return Line(float(intercept - slope * centre / spread), float(slope / spread))
        # A full step can overshoot.
        while (reached := loss(trial := log_odds + rise + tilt * offsets)) > least + 1e-12:
            rise, tilt = rise / 2, tilt / 2
        intercept, slope = intercept + rise - tilt * pivot, slope + tilt
        log_odds, least = trial, reached
    raise ValueError("The calibration slope cannot be estimated: the classes barely overlap.")


def fit_intercept(log_odds: NDArray, positives: NDArray, negatives: NDArray) -> float:
    """The shift of the log-odds at which the risks sum to the number of positives."""
    counts, total = positives + negatives.astype(np.float64), positives.sum()
    target = logit(total / counts.sum())
    bracket = target - log_odds.max() - 1, target - log_odds.min() + 1
    return float(brentq(lambda shift: counts @ expit(log_odds + shift) - total, *bracket))


def platt_counts(positives: NDArray, negatives: NDArray) -> tuple[NDArray, NDArray]:
    """The counts, with about one example of each class shared out to the other (Platt, 1999).

    No risk is then fitted as 0 or 1, and the slope stays finite under a perfect ranking.
    """
    moved = negatives / (negatives.sum() + 2) - positives / (positives.sum() + 2)
    return positives + moved, negatives - moved
