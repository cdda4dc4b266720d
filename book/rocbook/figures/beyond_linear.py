"""Figures for the chapter on bent scores and chosen attributes."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd

from rocbook.figures.differences import intervals
from rocbook.replication.verdicts import Difference
from rocbook.theme import GUIDE, INK, LOGISTIC, PALETTE, ROGER, SVM

_RIVALS = {"logistic": (LOGISTIC, "s"), "RBF SVM": (SVM, "s"), "boosting": (PALETTE[3], "s")}


def shapes(
    fitted: Mapping[str, pd.DataFrame], truth: Mapping[str, pd.Series] | None = None
) -> None:
    """A panel for each attribute. A frame has the attribute's values down it, and fits across."""
    n_rows = -(-len(fitted) // 3)
    figure, axes = plt.subplots(n_rows, 3, figsize=(8, 0.7 + 2.5 * n_rows), sharey=True)
    for ax, (name, fits) in zip(axes.flat, fitted.items(), strict=True):
        lines = ax.plot(fits.index, fits.to_numpy(), color=ROGER, alpha=0.4, linewidth=1.2)
        lines[0].set_label("One fit")
        if truth is None:
            ax.plot(fits.median(axis=1), color=INK, label="Median")
        else:
            ax.plot(truth[name], "--", color=INK, label="True risk")
        ax.set_xlabel(name)
    figure.supylabel("Part of the score", fontsize="medium")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)


def gains(by_table: Mapping[str, Mapping[str, Difference]], baseline: str) -> None:
    """A panel for each table, with each learner's gain in test AUC and its interval."""
    n_columns = min(3, len(by_table))
    n_rows, n_learners = -(-len(by_table) // n_columns), len(next(iter(by_table.values())))
    size = 8, 0.5 + n_rows * (0.9 + 0.33 * n_learners)
    figure, axes = plt.subplots(
        n_rows, n_columns, figsize=size, sharey=True, gridspec_kw={"wspace": 0.1}
    )
    for ax, (name, differences) in zip(axes.flat, by_table.items(), strict=False):
        intervals(ax, differences, _RIVALS)
        ax.set_title(name)
    for ax in axes.flat[len(by_table) :]:
        ax.remove()
    figure.supxlabel(f"Test AUC, less that of {baseline}", fontsize="medium")


def trade_offs(draws: Sequence[pd.DataFrame], pairs: Mapping[str, tuple[str, str]]) -> None:
    """A panel for each pair of attributes, with a point for each fit. The first draw is dark."""
    _, axes = plt.subplots(1, len(pairs), figsize=(8, 3))
    others, limits, ticks = pd.concat(draws[1:]), (-0.65, 0.95), [-0.5, 0, 0.5]
    for ax, (title, (first, second)) in zip(axes, pairs.items(), strict=True):
        ax.axhline(0, color=GUIDE, linewidth=1, zorder=0)
        ax.axvline(0, color=GUIDE, linewidth=1, zorder=0)
        ax.scatter(others[first], others[second], 8, ROGER, alpha=0.25, linewidths=0)
        ax.scatter(draws[0][first], draws[0][second], 10, INK, linewidths=0)
        ax.set(title=title, xlabel=f"Weight of {first}", ylabel=f"Weight of {second}")
        ax.set(xlim=limits, ylim=limits, xticks=ticks, yticks=ticks, aspect="equal")
