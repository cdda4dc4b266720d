"""Vertical averages of ROC curves: exact, with no grid to round off their steps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from roclib.roc._curve import Floats, Polyline, RocCurve, area, bottom, top

_HEIGHTS_AT_ONCE = 2_000_000
# Up to this many curves, the median has a point wherever two of them cross. The number of crossings
# grows as the square, so with more curves only those near the median are kept.
_FEW_CURVES = 100
_FINE_GRID = np.arange(4097) / 4096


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
    rates = _corners(lines)
    if any((np.diff(line.fpr) * np.diff(line.tpr)).any() for line in lines):  # Ties make slopes.
        if len(lines) > _FEW_CURVES:
            rates = np.union1d(rates, _FINE_GRID)  # Few curves near the median cross in each step.
        crossings = [_crossings(lines, block) for block in _blocks(rates, len(lines))]
        rates = np.union1d(rates, np.concatenate(crossings))
    return _average(lines, rates, np.median)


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


def _blocks(rates: Floats, n_lines: int) -> list[Floats]:
    """Runs of rates whose heights fit in memory. Each starts with the last of the one before."""
    size = max(1, _HEIGHTS_AT_ONCE // n_lines)
    return [rates[first : first + size + 1] for first in range(0, len(rates) - 1, size)]


def _crossings(lines: list[Polyline], rates: Floats) -> Floats:
    """Where sloping segments cross between the rates: the median can change lines there."""
    feet, tops = _heights(lines, rates)
    found = [np.empty(0)]
    for step in np.flatnonzero((tops[:, :-1] != feet[:, 1:]).any(axis=0)):
        left, right = tops[:, step], feet[:, step + 1]
        if len(lines) > _FEW_CURVES:
            # Lines only rise, so one that ends below the middle ones' start is never the median,
            # and neither is one that starts above their end.
            middle = len(lines) // 2
            near = (right >= np.sort(left)[middle - 1]) & (left <= np.sort(right)[middle])
            distinct = np.unique(left[near] + 1j * right[near])
            left, right = distinct.real, distinct.imag
        left_gap, right_gap = left[:, None] - left, right[:, None] - right
        crosses = (left_gap > 0) & (right_gap < 0)
        share = left_gap[crosses] / (left_gap - right_gap)[crosses]
        found.append(np.unique(rates[step] + share * (rates[step + 1] - rates[step])))
    return np.concatenate(found)


def _average(lines: list[Polyline], rates: Floats, combine: Callable[..., Floats]) -> AverageCurve:
    parts = [
        np.array([combine(heights, axis=0) for heights in _heights(lines, block)])
        for block in _blocks(rates, len(lines))
    ]
    foot, peak = np.hstack([parts[0], *(part[:, 1:] for part in parts[1:])])
    keep = np.column_stack([foot != peak, np.ones(len(rates), dtype=bool)]).ravel()
    fpr = np.repeat(rates, 2)[keep]
    # The running maximum only mends a last digit that interpolation rounded the wrong way.
    tpr = np.maximum.accumulate(np.column_stack([foot, peak]).ravel()[keep])
    return AverageCurve(fpr, tpr, min(area(fpr, tpr), 1.0))
