"""Figures of the chapter on overfitting, the margin and the optimiser."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rocbook.benchmark.sizes import FEW
from rocbook.figures.comparisons import margin_band
from rocbook.theme import GUIDE, INK, NEGATIVE, PALETTE, POSITIVE, ROGER


def by_evaluations(training: pd.DataFrame, test: pd.DataFrame) -> None:
    """Two searches' AUCs, from a row for each number of evaluations and a column for each."""
    _, axes = plt.subplots(1, 2, figsize=(7.5, 4), sharey=True)
    styles = (ROGER, "o-"), (PALETTE[1], "s--")
    for ax, title, means in zip(axes, ("Training set", "Test set"), (training, test), strict=True):
        for name, (colour, style) in zip(means, styles, strict=True):
            ax.plot(means.index, means[name], style, color=colour, label=name)
        ax.set(title=title, xlabel="Evaluations", xscale="log")
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.grid(axis="y", color="0.9")
    axes[0].set_ylabel("Mean AUC")
    axes[0].legend(loc="lower right")


def gain_by_size(
    gains: Mapping[str, "pd.Series[float]"], sizes: "pd.Series[float]", labels: Mapping[str, str]
) -> None:
    """Two groups of datasets' gains against their positives per weight. `labels` names a few."""
    _, ax = plt.subplots(figsize=(7, 4.2))
    margin_band(ax, horizontal=True)
    styles = (PALETTE[1], "s"), (ROGER, "o")
    for (group, values), (colour, marker) in zip(gains.items(), styles, strict=True):
        ax.plot(sizes[values.index], values, marker, color=colour, label=group)
        for name in values.index.intersection(list(labels)):
            point = sizes[name], values[name]
            ax.annotate(labels[name], point, (8, 0), textcoords="offset points", va="center")
    ax.set(xlabel="Training positives per weight", ylabel="Gain in test AUC", xscale="log")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.axvline(FEW, color=GUIDE, linestyle=":", linewidth=1.2, zorder=0)
    ax.legend(loc="upper right", frameon=True)


def plateau(X: NDArray, y: NDArray, degrees: NDArray, fitness: Mapping[float, NDArray]) -> None:
    """Two classes with the directions that rank them perfectly, and each margin's fitness."""
    _, (plane, ax) = plt.subplots(
        1, 2, figsize=(8, 3.6), width_ratios=[1, 1.3], gridspec_kw={"wspace": 0.1}
    )
    perfect = degrees[fitness[0] == 1]
    wedge = np.radians(perfect)
    plane.fill(np.append(0, 9 * np.cos(wedge)), np.append(0, 9 * np.sin(wedge)), color="0.9")
    plane.plot(*X[y].T, "^", color=POSITIVE)
    plane.plot(*X[~y].T, "o", color=NEGATIVE)
    plane.set(xlabel="$x_1$", ylabel="$x_2$", xlim=(-2.3, 2.3), ylim=(-2.3, 2.3), aspect="equal")

    if perfect.size:  # There is no such direction if a reader makes the classes overlap.
        ax.axvspan(perfect.min(), perfect.max(), color="0.9", linewidth=0)
    styles = (INK, "-"), (ROGER, "--"), (PALETTE[3], "-.")
    for (margin, values), (colour, dashes) in zip(fitness.items(), styles, strict=True):
        label = f"m = {margin:g}" if margin else "AUC"
        ax.plot(degrees, values, dashes, color=colour, label=label)
    ax.set(xlabel="Direction of the weights, degrees", ylabel="Training fitness")
    ax.legend(loc="lower center")
