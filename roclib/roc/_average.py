"""Vertical averages of ROC curves: exact, with no grid to round off their steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from roclib.roc._curve import Floats, Polyline, RocCurve, area, bottom, top


@dataclass(frozen=True, eq=False, repr=False)
class AverageCurve(Polyline):
    """The result of :func:`mean_curve` or :func:`median_curve`.

    It has no thresholds, because each of its points blends several classifiers.

    Attributes
    ----------
    fpr : ndarray
        The false positive rates of its corners. One occurs twice at a vertical step.
    tpr : ndarray
        Their true positive rates.
    auc : float
        The area under this curve.
    """


def mean_curve(curves: Iterable[RocCurve | AverageCurve]) -> AverageCurve:
    """The mean true positive rate at each false positive rate. Its AUC is the mean AUC.

    Examples
    --------
    >>> from roclib import roc_curve
    >>> mean_curve([roc_curve([0, 1], [1, 2]), roc_curve([0, 1], [5, 5])]).auc
    0.75
    """
    lines = _as_list(curves)
    return _average(lines, _corners(lines), np.mean)


def median_curve(curves: Iterable[RocCurve | AverageCurve]) -> AverageCurve:
    """The median true positive rate at each false positive rate, as in Sebag et al.

    Its AUC need not be the median AUC: each stretch may come from a different curve.

    Examples
    --------
    >>> from roclib import roc_curve
    >>> scores = [1, 2], [11, 12], [2, 1]
    >>> median_curve(roc_curve([0, 1], score) for score in scores).auc
    1.0
    """
    lines = _as_list(curves)
    corners = _corners(lines)
    return _average(lines, np.union1d(corners, _crossings(lines, corners)), np.median)


def _as_list(curves: Iterable[Polyline]) -> list[Polyline]:
    lines = list(curves) if isinstance(curves, Iterable) else []
    if not lines or not all(isinstance(line, Polyline) for line in lines):
        raise ValueError("curves must be a non-empty collection of RocCurve or AverageCurve.")
    return lines


def _corners(lines: list[Polyline]) -> Floats:
    return np.unique(np.concatenate([line.fpr for line in lines]))


def _heights(lines: list[Polyline], fpr: Floats) -> tuple[Floats, Floats]:
    """The foot and the top of every line's step at each rate, shaped (lines, rates)."""
    return (
        np.array([bottom(line.fpr, line.tpr, fpr) for line in lines]),
        np.array([top(line.fpr, line.tpr, fpr) for line in lines]),
    )


def _crossings(lines: list[Polyline], corners: Floats) -> Floats:
    """Where sloping segments cross between corners: the median can change lines there."""
    feet, tops = _heights(lines, corners)
    sloping = np.flatnonzero((tops[:, :-1] != feet[:, 1:]).any(axis=0))
    left, right = tops[:, sloping], feet[:, sloping + 1]
    found = []
    for i in range(len(lines)):
        left_gap, right_gap = left[:i] - left[i], right[:i] - right[i]
        crosses = left_gap * right_gap < 0
        share = left_gap[crosses] / (left_gap - right_gap)[crosses]
        segment = sloping[np.nonzero(crosses)[1]]
        found.append(corners[segment] + share * (corners[segment + 1] - corners[segment]))
    return np.concatenate(found)


def _average(lines: list[Polyline], rates: Floats, combine: Callable[..., Floats]) -> AverageCurve:
    foot, peak = (combine(heights, axis=0) for heights in _heights(lines, rates))
    keep = np.column_stack([foot != peak, np.ones(len(rates), dtype=bool)]).ravel()
    fpr = np.repeat(rates, 2)[keep]
    # The running maximum only mends a last digit that interpolation rounded the wrong way.
    tpr = np.maximum.accumulate(np.column_stack([foot, peak]).ravel()[keep])
    return AverageCurve(fpr, tpr, min(area(fpr, tpr), 1.0))
