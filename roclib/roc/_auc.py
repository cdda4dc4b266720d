"""The area under the ROC curve, as a count of well-ordered pairs."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roclib._checks import check_choice
from roclib._kernels.sorted_auc import count_sorted_pairs, split_classes
from roclib.roc._curve import roc_curve
from roclib.roc._inputs import as_positive_mask, as_scores, check_row_order

TIE_RULES = ("half", "optimistic")


def auc(
    y: ArrayLike,
    score: ArrayLike,
    *,
    pos_label: object = None,
    sample_weight: ArrayLike | None = None,
    ties: Literal["half", "optimistic"] = "half",
) -> float:
    """The area under the ROC curve (AUC).

    It is the probability that a random positive has a higher score than a random negative.
    Scores are never reversed, so one that is lower for positives has an AUC below 0.5.

    Parameters
    ----------
    y : array-like of shape (n,)
        Two classes: booleans, {0, 1}, {−1, 1}, or any two labels with `pos_label`.
    score : array-like of shape (n,)
        Finite numbers, or an ordered categorical.
    pos_label : optional
        The label of the positive class.
    sample_weight : array-like of shape (n,), optional
        A weight of k counts as k copies of the example.
    ties : {"half", "optimistic"}
        How much a tied pair counts: one half, or 1 as in Table 1 of Sebag et al. With the
        latter, a constant score has an AUC of 1.

    Returns
    -------
    float

    Examples
    --------
    >>> auc([0, 0, 1, 1], [1, 2, 2, 3])
    0.875
    >>> auc([0, 0, 1, 1], [1, 2, 2, 3], ties="optimistic")
    1.0
    """
    check_choice("ties", ties, TIE_RULES)
    check_row_order(y=y, score=score, sample_weight=sample_weight)
    positive = as_positive_mask(y, pos_label)
    scores = as_scores("score", score, len(positive))
    if sample_weight is not None:
        curve = roc_curve(positive, scores, sample_weight=sample_weight)
        if ties == "half":
            return curve.auc
        return min(float(np.sum(np.diff(curve.fpr) * curve.tpr[1:])), 1.0)

    by_class = np.empty(len(scores))
    n_negative = split_classes(_as_float64(scores), positive, by_class)
    negatives, positives = by_class[:n_negative], by_class[n_negative:]
    negatives.sort()
    positives.sort()
    wins, wins_and_ties = count_sorted_pairs(positives, negatives)
    half_points = wins_and_ties + (wins if ties == "half" else wins_and_ties)
    return half_points / (2 * len(positives) * len(negatives))


def _as_float64(scores: NDArray) -> NDArray[np.float64]:
    """The scores or, where float64 would round some of them together, their ranks."""
    huge_integers = scores.dtype.kind in "iu" and max(int(scores.max()), -int(scores.min())) > 2**53
    if huge_integers or scores.dtype.itemsize > 8:
        scores = np.unique(scores, return_inverse=True)[1]
    # Always read-only, or Numba would compile the kernel once for each kind of array.
    view = np.ascontiguousarray(scores, dtype=np.float64).view()
    view.flags.writeable = False
    return view
