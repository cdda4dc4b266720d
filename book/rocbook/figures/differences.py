"""Paired differences with their intervals, a row to each."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from rocbook.replication.verdicts import Difference
from rocbook.theme import GUIDE, ROGER


def intervals(
    ax: Axes, differences: Mapping[str, Difference], styles: Mapping[str, tuple[str, str]]
) -> None:
    """From the top down, in ROGER's colour unless `styles` gives a row's colour and marker.

    The marker is filled where the interval leaves out 0.
    """
    ax.axvline(0, color=GUIDE, linewidth=1.2)
    for row, (name, gap) in enumerate(differences.items()):
        colour, marker = styles.get(name, (ROGER, "o"))
        ax.plot([gap.low, gap.high], [row, row], color=colour)
        ax.plot(gap.mean, row, marker, color=colour, markerfacecolor=colour if gap.sign else "w")
    ax.set_yticks(range(len(differences)), list(differences))
    ax.set_ylim(len(differences) - 0.5, -0.5)
    ax.locator_params(axis="x", nbins=3)
    ax.xaxis.set_major_formatter(lambda x, _: f"{round(x, 6):g}".replace("-", "−"))


def interval_panels(panels: Mapping[str, Mapping[str, Difference]], xlabel: str) -> None:
    """Titled panels side by side, which share their rows and their scale."""
    n_rows = len(next(iter(panels.values())))
    size = min(8, 3 + 2.5 * len(panels)), 1.4 + 0.34 * n_rows
    figure, _ = plt.subplots(1, len(panels), figsize=size, sharex=True, sharey=True)
    for ax, (title, differences) in zip(figure.axes, panels.items(), strict=True):
        intervals(ax, differences, {})
        ax.grid(axis="y", color=GUIDE, alpha=0.2)
        ax.set_title(title, fontsize="medium")
    figure.supxlabel(xlabel, fontsize="medium")
