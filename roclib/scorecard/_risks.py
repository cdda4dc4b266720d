"""The table from a card's total to a risk."""

from decimal import Context, Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit


def risk_table(possible: NDArray, totals: NDArray, positive: NDArray[np.bool_]) -> pd.DataFrame:
    """A logistic regression of the class on the total, with Platt's (1999) targets.

    These count each row a little towards the other class, so that no risk is 0 or 1. The fit is
    by Newton's method here, because scikit-learn's checks take as long as the search for a card.
    """
    places = possible.searchsorted(totals)
    rows, positives = (
        np.bincount(at, minlength=len(possible)) for at in (places, places[positive])
    )
    negatives = rows - positives
    targets = positives - positives / (positives.sum() + 2) + negatives / (negatives.sum() + 2)
    design, weights = np.column_stack([np.ones(len(possible)), possible]), np.zeros(2)
    ridge = np.diag([0, 0.01])  # A card may have only one total.
    for _ in range(1000):
        risks = expit(design @ weights)
        hessian = design.T * (rows * risks * (1 - risks)) @ design + ridge
        step = np.linalg.solve(hessian, design.T @ (targets - rows * risks) - ridge @ weights)
        change = np.abs(design @ step)[rows > 0].max()
        weights += step / max(1, change)  # A longer step could overshoot.
        if change < 1e-9:
            break
    # Rounding, and exp in software, give the same risks on every CPU.
    intercept, slope = weights.round(5)
    table = [1 / (1 + float(Context().exp(Decimal(-z)))) for z in intercept + slope * possible]
    # Constraints that contradict the data can make the slope negative.
    risk = table if slope > 0 else positive.mean()
    return pd.DataFrame({"total": possible, "risk": risk, "rows": rows, "positives": positives})
