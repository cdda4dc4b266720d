"""Figures for the chapter on the two Gaussians."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from rocbook.figures.imbalanced import roc_point
from rocbook.sliders import Panel, line, points, roc_panel, show_slider
from rocbook.theme import (
    BALANCED,
    GUIDE,
    INK,
    NEGATIVE,
    PAPER,
    POSITIVE,
    SENSITIVE,
    STANDARD,
    roc_axes,
)

_COLOURS = {"standard": STANDARD, "balanced": BALANCED, "sensitive": SENSITIVE}
_MARKERS = {"standard": "o", "balanced": "^", "sensitive": "D"}
_DASHES = {"standard": "--", "balanced": "-", "sensitive": "-."}


def surfaces(
    X: NDArray,
    y: NDArray[np.bool_],
    axis: NDArray,
    scores: Mapping[str, NDArray],
    boundaries: "pd.Series[float]",
) -> None:
    """The sample, where each network's scores on the grid `axis`² cross 0, and the Bayes lines."""
    _, ax = plt.subplots(figsize=(6.2, 6.9))
    _clouds(ax, X, y, axis)
    ax.plot([], [], color=INK, linewidth=1.8, linestyle=":", label="Bayes boundaries")
    for name, score in scores.items():
        colour, dashes = _COLOURS[name], _DASHES[name]
        ax.plot(axis, boundaries[name] - axis, color=colour, linewidth=1.8, linestyle=":")
        ax.contour(axis, axis, score, [0], colors=colour, linestyles=dashes, linewidths=2.5)
        ax.plot([], [], color=colour, linestyle=dashes, label=name.title())
    ax.figure.legend(loc="outside upper center", ncols=2, fontsize="small")


def dial(
    X: NDArray,
    y: NDArray[np.bool_],
    axis: NDArray,
    scores: Mapping[str, NDArray],
    landed: pd.DataFrame,
    aimed: pd.DataFrame,
    curve: pd.DataFrame,
    stills: Sequence[str],
) -> None:
    """A slider over λ⁻, whose values key `scores` and the networks' and Bayes rules' rates."""
    limits, steps = (axis[0], axis[-1]), list(scores)
    borders = {step: _border(axis, score) for step, score in scores.items()}
    ideals = {step: (axis[[0, -1]], aimed.boundary[step] - axis[[0, -1]]) for step in steps}
    dots, rings = (
        dict(zip(steps, zip(*roc_point(rates), strict=True), strict=True))
        for rates in (landed, aimed)
    )

    still, rows = plt.subplots(2, len(stills), figsize=(8, 5.6), sharey="row")
    for (plane, space), step in zip(rows.T, stills, strict=True):
        _clouds(plane, X, y, axis, size=0.4)
        plane.plot(*ideals[step], ":", color=INK)
        plane.plot(*borders[step], color=INK)
        plane.set_title(rf"$\lambda^-$ = {step}")
        roc_axes(space).plot(*roc_point(curve), color=GUIDE, linewidth=1.5)
        space.plot(*rings[step], "o", color=INK, markersize=12, mfc="none", clip_on=False)
        space.plot(*dots[step], "o", color=INK)
    for ax in rows[:, 1:].flat:
        ax.set_ylabel("")

    sample = [
        points(X[~y, 0], X[~y, 1], NEGATIVE, name="Negatives", symbol="circle-open", size=5),
        points(X[y, 0], X[y, 1], POSITIVE, name="Positives", symbol="cross", size=7),
    ]
    lines = [
        [line(*borders[s], name="Network"), line(*ideals[s], name="Bayes", dash="dot", width=1.5)]
        for s in steps
    ]
    marks = [[points(*rings[s], symbol="circle-open", size=15), points(*dots[s])] for s in steps]
    show_slider(
        [
            Panel("x₁", "x₂", limits, limits, sample, lines, square=True),
            roc_panel([line(*roc_point(curve), GUIDE, width=1.5)], marks),
        ],
        name="λ⁻",
        steps=steps,
        start=steps.index(stills[0]),
        notes=[
            f"Sensitivity {sensitivity:.0f}%, specificity {specificity:.0f}%"
            for sensitivity, specificity in zip(landed.sensitivity, landed.specificity, strict=True)
        ],
        still=still,
    )


def _clouds(ax: Axes, X: NDArray, y: NDArray[np.bool_], axis: NDArray, size: float = 1) -> None:
    ax.scatter(X[~y, 0], X[~y, 1], 16 * size, fc="none", ec=NEGATIVE, label="Negatives")
    ax.scatter(X[y, 0], X[y, 1], 45 * size, color=POSITIVE, marker="+", label="Positives")
    limits = axis[0], axis[-1]
    ax.set(xlim=limits, ylim=limits, aspect="equal", xlabel="$x_1$", ylabel="$x_2$")


def _border(axis: NDArray, score: NDArray) -> tuple[NDArray, NDArray]:
    """Where the scores on the grid `axis`² cross 0, with a NaN after each piece."""
    pieces = Figure().subplots().contour(axis, axis, score, [0]).allsegs[0]
    x, y = np.vstack([np.vstack([piece, [np.nan, np.nan]]) for piece in pieces]).T
    return x, y


def descent(losses: Mapping[str, NDArray], ideal: Mapping[str, float], stop: int) -> None:
    """Each network's loss by epoch, over that of the ideal output, and where we stop training."""
    _, ax = plt.subplots(figsize=(7, 3.8))
    for name, loss in losses.items():
        epochs = np.arange(1, len(loss) + 1)
        colour, dashes = _COLOURS[name], _DASHES[name]
        ax.loglog(epochs, loss / ideal[name], dashes, color=colour, label=name.title())
    ax.axhline(1, color=INK, linewidth=1, linestyle=":", label="Ideal output")
    ax.axvline(stop, color=GUIDE, linewidth=1)
    ax.text(stop, 0.97, " We stop", transform=ax.get_xaxis_transform(), va="top", size="small")
    ax.set(xlabel="Epoch", ylabel="Loss ÷ ideal output's loss", ylim=(0.5, 20))
    ax.set_yticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
    ax.minorticks_off()
    ax.legend(loc="upper right", bbox_to_anchor=(0.76, 1), fontsize="small")


def spread(
    samples: pd.DataFrame, theory: pd.DataFrame, paper: pd.DataFrame, curve: pd.DataFrame
) -> None:
    """The top left quarter of ROC space. Each table has both rates, in per cent."""
    _, ax = plt.subplots(figsize=(6, 6))
    roc_axes(ax).plot(*roc_point(curve), color=GUIDE, linewidth=1.5, zorder=1)
    for name, rows in samples.groupby("setting", sort=False):
        colour, marker = _COLOURS[str(name)], _MARKERS[str(name)]
        ax.plot(*roc_point(rows), marker, color=colour, alpha=0.6, ms=6, label=str(name).title())
    ax.plot(*roc_point(theory), "o", markersize=11, color=INK, markerfacecolor="none", mew=2)
    ax.plot(*roc_point(paper), "*", markersize=15, color=PAPER)
    ticks = np.arange(6) / 10
    ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    ax.set_yticks(ticks + 0.5, [f"{tick:g}" for tick in ticks + 0.5])
    ax.set(xlim=(-0.02, 0.52), ylim=(0.48, 1.02))
    keys = [
        Line2D([], [], color=GUIDE, marker="o", ms=11, mec=INK, mfc="none", mew=2, label="Bayes"),
        Line2D([], [], color=PAPER, marker="*", ms=15, linestyle="", label="Paper"),
    ]
    ax.legend(handles=[*ax.get_legend_handles_labels()[0], *keys], loc="lower right")
