"""Paired differences with their intervals, a row to each."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from roclib.plots._theme import GUIDE, INK, ROGER
from roclib.replication.verdicts import Difference


def intervals(ax: Axes, differences: Mapping[str, Difference], colour: str = ROGER) -> None:
    """From the top down. The point is filled where the interval leaves out 0."""
    ax.axvline(0, color=INK, linewidth=1)
    for row, gap in enumerate(differences.values()):
        ax.plot([gap.low, gap.high], [row, row], color=colour, linewidth=1.8)
        ax.plot(gap.mean, row, "o", color=colour, markerfacecolor=colour if gap.sign else "white")
    ax.set_yticks(range(len(differences)), list(differences))
    ax.set_ylim(len(differences) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y", color=GUIDE, alpha=0.2)


def interval_panels(panels: Mapping[str, Mapping[str, Difference]], xlabel: str) -> None:
    """Titled panels side by side, which share their rows and their scale."""
    n_rows = len(next(iter(panels.values())))
    size = min(8, 3 + 2.5 * len(panels)), 1.4 + 0.34 * n_rows
    figure, _ = plt.subplots(1, len(panels), figsize=size, sharex=True, sharey=True)
    for ax, (title, differences) in zip(figure.axes, panels.items(), strict=True):
        intervals(ax, differences)
        ax.set_title(title, fontsize="medium")
    figure.supxlabel(xlabel, fontsize="medium")
