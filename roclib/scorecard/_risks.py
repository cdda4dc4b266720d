"""From a card's total to a risk, shrunk by as much as the search overfits."""

from collections.abc import Callable
from decimal import Context, Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.roc._log_odds import fit_intercept, fit_line, platt_counts

# A higher total always has a higher risk, so that the risks rank the rows as the totals do.
_LEAST_SLOPE = 1e-3
_LEAST_SHRINKAGE = 0.01
_GOLDEN_RATIO_BITS = np.uint64(0x9E3779B97F4A7C15)

Mask = NDArray[np.bool_]


def risk_line(totals: NDArray, positive: Mask, shrinkage: float = 1.0) -> tuple[float, float]:
    """The intercept and slope of a logistic regression on the total, with its slope shrunk."""
    possible = np.arange(totals.min(), totals.max() + 1)
    counts = platt_counts(*_counts(possible, totals, positive))
    # Rounding gives the same line on every CPU.
    slope = round(max(shrinkage * fit_line(possible, *counts).slope, _LEAST_SLOPE), 5)
    return round(fit_intercept(slope * possible, *counts), 5), slope


def held_out_shrinkage(
    X: NDArray, positive: Mask, n_folds: int, totals_of: Callable[[Mask], NDArray]
) -> float:
    """The calibration slope of the risks that cards give to rows held out of their search.

    ``totals_of(training)`` finds a card on those rows, and returns the totals of all rows.
    """
    n_folds = min(n_folds, int(positive.sum()), int((~positive).sum()))
    if n_folds < 2:  # A class of one row gives no evidence that the card predicts anything.
        return _LEAST_SHRINKAGE
    folds, log_odds = _folds(X, positive, n_folds), np.empty(len(X))
    for training in folds != np.arange(n_folds)[:, None]:
        totals = totals_of(training)
        intercept, slope = risk_line(totals[training], positive[training])
        log_odds[~training] = (intercept + slope * totals[~training]).round(5)
    # Where the classes do not overlap, the slope has no finite estimate.
    if log_odds[positive].max() <= log_odds[~positive].min():
        return _LEAST_SHRINKAGE
    if log_odds[positive].min() >= log_odds[~positive].max():
        return 1.0
    distinct = np.unique(log_odds)
    slope = fit_line(distinct, *_counts(distinct, log_odds, positive)).slope
    return min(max(slope, _LEAST_SHRINKAGE), 1.0)


def _folds(X: NDArray, positive: Mask, n_folds: int) -> NDArray[np.intp]:
    """Each row's stratified fold, which does not depend on the order of the rows.

    The rows are sorted, and then mixed in a fixed way. Taking turns in sorted order would make the
    folds resemble each other more than new rows resemble them, and so hide the overfitting.
    """
    order = np.lexsort([positive, *X.T])
    labels, starts = positive[order], _starts_of_units(X[order], positive[order], n_folds)
    numbers = np.arange(np.count_nonzero(starts))
    mixed = np.lexsort([numbers.astype(np.uint64) ** 2 * _GOLDEN_RATIO_BITS, labels[starts]])
    of_units, folds = np.empty(len(numbers), np.intp), np.empty(len(X), np.intp)
    of_units[mixed] = numbers % n_folds
    folds[order] = of_units[starts.cumsum() - 1]
    return folds


def _starts_of_units(X: NDArray, positive: Mask, n_folds: int) -> Mask:
    """Which of the sorted rows are not copies of the row before, and so may go to another fold.

    Copies, as from oversampling, always share their label. Rows that are equal by chance do not.
    """
    is_new = np.append(
        True, ((X[1:] != X[:-1]) & ~(np.isnan(X[1:]) & np.isnan(X[:-1]))).any(axis=1)
    )
    by_chance = (~is_new[1:] & (positive[1:] != positive[:-1])).any()
    too_few = np.bincount(positive[is_new], minlength=2).min() < n_folds
    return is_new | by_chance | too_few


def risk_table(
    possible: NDArray, totals: NDArray, positive: Mask, intercept: float, slope: float
) -> pd.DataFrame:
    # An exp in software gives the same risks on every CPU.
    risks = [1 / (1 + float(Context().exp(Decimal(-z)))) for z in intercept + slope * possible]
    positives, negatives = _counts(possible, totals, positive)
    return pd.DataFrame(
        {"total": possible, "risk": risks, "rows": positives + negatives, "positives": positives}
    )


def _counts(possible: NDArray, values: NDArray, positive: Mask) -> list[NDArray]:
    """The numbers of positives and of negatives that have each of the possible values."""
    places = possible.searchsorted(values)
    return [np.bincount(places[rows], minlength=len(possible)) for rows in (positive, ~positive)]
