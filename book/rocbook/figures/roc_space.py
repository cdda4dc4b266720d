"""Figures for the chapter on ROC space and costs."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from rocbook.sliders import Mark, Panel, line, points, roc_panel, show_slider
from rocbook.theme import GUIDE, INK, NEGATIVE, PALETTE, POSITIVE, roc_axes
from roclib.roc import OperatingPoint, RocCurve


def readings(ill: NDArray, healthy: NDArray, threshold: float) -> None:
    """Each class's readings along a line, with the flagged range shaded."""
    _, ax = plt.subplots(figsize=(7, 2.5))
    _readings(ax, ill, healthy, threshold)
    ax.text(threshold + 1, 1.45, "flagged", fontsize="small")


def moving_threshold(
    ill: NDArray, healthy: NDArray, curve: RocCurve, stills: Sequence[int]
) -> None:
    """A slider that lowers the threshold through both classes, and draws the curve as it goes."""
    thresholds = range(101)
    shelf = np.bincount(healthy // 10).max() + 1
    top = shelf + np.bincount(ill // 10).max() + 1
    flagged, pen, notes = [], [], []
    for t in thresholds:
        drawn = curve.thresholds >= t
        fpr, tpr = curve.fpr[drawn], curve.tpr[drawn]
        flagged.append(
            [
                *_pile(healthy, 0, t, NEGATIVE, "circle"),
                *_pile(ill, shelf, t, POSITIVE, "triangle-up"),
                line([t, t], [0, top], width=1.5, name="Threshold"),
            ]
        )
        pen.append([line(fpr, tpr), points(fpr[-1], tpr[-1], size=11)])
        notes.append(f"Flags {tpr[-1]:.0%} of the ill, {fpr[-1]:.0%} of the healthy")
    outlines = [
        line(*_histogram(ill, shelf), POSITIVE, width=1.5, name="Ill"),
        line(*_histogram(healthy, 0), NEGATIVE, width=1.5, name="Healthy"),
    ]
    rows = {shelf / 2: "Healthy", (shelf + top) / 2: "Ill"}
    show_slider(
        [
            Panel("Reading", "Patients", (0, 100), (0, top), outlines, flagged, yticks=rows),
            roc_panel([line(curve.fpr, curve.tpr, GUIDE, width=1)], pen),
        ],
        name="Threshold",
        steps=[str(t) for t in thresholds],
        start=thresholds.index(stills[0]),
        notes=notes,
        still=_threshold_stills(ill, healthy, curve, stills),
    )


def rolling_line(
    curve: RocCurve,
    ratios: NDArray,
    slopes: NDArray,
    best: Sequence[OperatingPoint],
    stills: Sequence[float],
) -> None:
    """A slider that raises the cost of a miss, and rolls the cheapest line over the hull."""
    hull, colour = curve.convex_hull(), PALETTE[0]
    corners = [(1 - point.specificity, point.sensitivity) for point in best]
    ends = np.array([-1, 2])
    rulers = [
        [
            line(ends, y + slope * (ends - x), colour, name="Cheapest line"),
            points(x, y, colour, size=13),
        ]
        for (x, y), slope in zip(corners, slopes, strict=True)
    ]
    fixed = [
        line(curve.fpr, curve.tpr, name="Curve", width=2),
        line(hull.fpr, hull.tpr, PALETTE[1], name="Hull", dash="dash"),
    ]

    still, axes = plt.subplots(1, len(stills), figsize=(8, 3.2), sharey=True)
    for ax, index in zip(axes, np.searchsorted(ratios, stills), strict=True):
        roc_axes(ax).plot(curve.fpr, curve.tpr, color=INK, linewidth=1.5)
        ax.plot(hull.fpr, hull.tpr, color=PALETTE[1], linestyle="--")
        ax.axline(corners[index], slope=slopes[index], color=colour)
        ax.plot(*corners[index], "o", color=colour, markersize=9)
        ax.set_title(f"r = {ratios[index]:g}")
        ax.label_outer()
    show_slider(
        [roc_panel(fixed, rulers)],
        name="Cost of a miss, r",
        steps=[f"{ratio:.3g}" for ratio in ratios],
        start=int(np.searchsorted(ratios, stills[0])),
        notes=[
            f"Slope {slope:.3g}, best threshold {point.threshold:.0f}"
            for slope, point in zip(slopes, best, strict=True)
        ],
        still=still,
    )


def _histogram(scores: NDArray, floor: float) -> tuple[NDArray, NDArray]:
    """The outline of the counts in tens."""
    counts, edges = np.histogram(scores, bins=range(0, 101, 10))
    return edges.repeat(2), floor + np.r_[0, counts.repeat(2), 0]


def _pile(scores: NDArray, floor: float, threshold: float, colour: str, symbol: str) -> list[Mark]:
    """Each patient at their reading, piled up within their ten: solid if flagged, else faint."""
    x = np.sort(scores)
    y = floor + np.arange(len(x)) - np.searchsorted(x, x // 10 * 10) + 0.5
    return [
        points(x[chosen], y[chosen], colour, symbol=symbol, opacity=opacity, size=9)
        for chosen, opacity in [(x < threshold, 0.3), (x >= threshold, 1.0)]
    ]


def _threshold_stills(
    ill: NDArray, healthy: NDArray, curve: RocCurve, thresholds: Sequence[float]
) -> Figure:
    rows = len(thresholds)
    figure, axes = plt.subplots(
        rows, 2, figsize=(7, 2.6 * rows), width_ratios=[1.7, 1], squeeze=False
    )
    for (left, right), threshold in zip(axes, thresholds, strict=True):
        _readings(left, ill, healthy, threshold)
        left.set_title(f"Threshold {threshold}")
        drawn = curve.thresholds >= threshold
        roc_axes(right).plot(curve.fpr, curve.tpr, color=GUIDE, linewidth=1, alpha=0.6)
        right.plot(curve.fpr[drawn], curve.tpr[drawn], color=INK, marker="o", markevery=[-1])
    return figure


def best_trade_off(curve: RocCurve, best: OperatingPoint, slope: float) -> None:
    """The curve, the line of equal cost through its best point, and two dearer lines."""
    _, ax = plt.subplots(figsize=(5.8, 5.8))
    roc_axes(ax).plot(curve.fpr, curve.tpr, color=INK, label="ROC curve")
    x, y, colour = 1 - best.specificity, best.sensitivity, PALETTE[0]
    ax.axline((x, y), slope=slope, color=colour, label="Best trade-off line")
    for drop, label in [(0.35, "Dearer lines"), (0.55, None)]:
        ax.axline((x, y - drop), slope=slope, color=colour, ls="--", lw=1, label=label)
    ax.plot(x, y, "o", color=colour, markersize=10, label="Best point")
    ax.plot(0, 1, "*", color=INK, markersize=15)
    ax.plot([0, 1], [0, 1], "s", color=INK)
    ax.text(0.04, 0.98, "Ideal")
    ax.text(0.04, -0.01, "Nobody flagged")
    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    ax.text(1.01, 0.97, "Everybody\nflagged", ha="right", va="top", bbox=box)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.07), fontsize="small")


def _readings(ax: Axes, ill: NDArray, healthy: NDArray, threshold: float) -> None:
    ax.axvspan(threshold, 100, color=GUIDE, alpha=0.15, linewidth=0)
    ax.axvline(threshold, color=INK, linewidth=1.2)
    ax.scatter(ill, np.ones(len(ill)), color=POSITIVE, marker="^", s=70)
    # Alternate heights keep neighbouring marks apart.
    heights = np.resize([-0.12, 0.12], len(healthy))
    ax.scatter(healthy, heights, color=NEGATIVE, edgecolor=INK, linewidth=0.4, s=45)
    ax.set(xlim=(0, 100), ylim=(-0.6, 1.8), xlabel="Reading")
    ax.set_yticks([0, 1], ["Healthy", "Ill"])
