"""Figures for the chapter on outliers, wrong labels and the partial AUC."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import NDArray

from rocbook.figures.differences import intervals
from rocbook.replication.verdicts import Difference
from rocbook.tables import show_table
from rocbook.theme import GUIDE, INK, LOGISTIC, PALETTE, ROGER, SVM, roc_axes
from roclib import RocCurve

Gains = Mapping[str, Difference]


def crossing_curves(curves: Mapping[str, RocCurve], max_fpr: float) -> None:
    """Three test ROC curves, with the false positive rates up to `max_fpr` shaded."""
    ax = roc_axes()
    ax.axvspan(0, max_fpr, color=GUIDE, alpha=0.2, linewidth=0)
    styles = (LOGISTIC, "--"), (ROGER, ":"), (PALETTE[4], "-")
    for (name, curve), (colour, dashes) in zip(curves.items(), styles, strict=True):
        ax.plot(curve.fpr, curve.tpr, dashes, color=colour, label=name)
    ax.legend(loc="lower right", fontsize="small", frameon=True, edgecolor="w", framealpha=1)


def result_table(columns: Mapping[str, Gains]) -> None:
    """Each difference as its mean ± half the width of its interval, with its result."""

    def cell(gap: Difference) -> str:
        mean = round(gap.mean, 3) + 0.0  # Adding 0 turns a negative zero into a positive one.
        return f"{mean:+.3f} ± {gap.high - gap.mean:.3f} {gap.result()}".replace("-", "−")

    cells = {
        column: {row: cell(gap) for row, gap in gaps.items()} for column, gaps in columns.items()
    }
    show_table(pd.DataFrame(cells))


# Notebooks saved from earlier releases call the functions below.

_OPTIMUM = "best linear"
_STYLES = {
    "plain": (ROGER, "o"),
    "auto margin": (PALETTE[5], "D"),
    "margin 1": (SVM, "v"),
    "corner": (PALETTE[4], "^"),
    "clipped logistic": (LOGISTIC, "s"),
    "balanced logistic": (LOGISTIC, "s"),
    "RBF SVM": (SVM, "P"),
    "boosting": (PALETTE[3], "X"),
}


def doses(panels: Mapping[str, Mapping[float, Gains]], measure: str = "True AUC") -> None:
    """A panel for each kind of dose, named on its axis, with the learners' gains at each dose."""
    size = (8 if len(panels) > 1 else 7), 4.4
    figure, axes = plt.subplots(1, len(panels), figsize=size, sharey=True, squeeze=False)
    for ax, (name, by_dose) in zip(axes.flat, panels.items(), strict=True):
        ax.axhline(0, color=GUIDE, linewidth=1.2)
        steps, columns = np.arange(len(by_dose)), list(by_dose.values())
        ax.plot(steps, [gains[_OPTIMUM].mean for gains in columns], "--", color=INK, label=_OPTIMUM)
        learners = [learner for learner in columns[0] if learner != _OPTIMUM]
        for place, learner in enumerate(learners):
            beside = steps + 0.09 * (place - (len(learners) - 1) / 2)
            _trace(ax, beside, [gains[learner] for gains in columns], learner)
        ax.set_xticks(steps, [f"{dose:g}" for dose in by_dose])
        ax.set_xlabel(name)
    axes[0, 0].set_ylabel(f"{measure},\nless logistic regression's")
    handles, labels = axes[0, 0].get_legend_handles_labels()
    n_columns = len(labels) if len(labels) <= 4 else 3
    figure.legend(handles, labels, loc="outside lower center", ncols=n_columns)


def _trace(ax: Axes, x: NDArray, gaps: list[Difference], learner: str) -> None:
    colour, marker = _STYLES[learner]
    ax.plot(x, [gap.mean for gap in gaps], color=colour, linewidth=1.2)
    ax.plot([], [], color=colour, marker=marker, linewidth=1.2, label=learner)
    for at, gap in zip(x, gaps, strict=True):
        ax.plot([at, at], [gap.low, gap.high], color=colour)
        ax.plot(at, gap.mean, marker, color=colour, markerfacecolor=colour if gap.sign else "w")


def crossing(fpr: NDArray, tprs: Mapping[str, NDArray], reach: float) -> None:
    """Three true ROC curves, with the false positive rates up to `reach` shaded."""
    ax = roc_axes()
    ax.axvspan(0, reach, color=GUIDE, alpha=0.2, linewidth=0)
    styles = (INK, "--"), (ROGER, "-"), (_STYLES["corner"][0], "-.")
    for (name, tpr), (colour, dashes) in zip(tprs.items(), styles, strict=True):
        ax.plot(fpr, tpr, dashes, color=colour, label=name)
    ax.legend(loc="lower right", fontsize="small", frameon=True, edgecolor="w", framealpha=1)


def tables(rows: Mapping[str, Mapping[str, Gains]], measure: str = "Test AUC") -> None:
    """A row of panels for each state of the training rows, and a column for each table."""
    first = next(iter(rows.values()))
    heights = [len(next(iter(by_table.values()))) + 1 for by_table in rows.values()]
    figure, axes = plt.subplots(
        len(rows),
        len(first),
        figsize=(8, 1.2 + 0.32 * sum(heights)),
        height_ratios=heights,
        sharex="col",
        sharey="row",
        squeeze=False,
    )
    for panels, (state, by_table) in zip(axes, rows.items(), strict=True):
        for ax, gains in zip(panels, by_table.values(), strict=True):
            intervals(ax, gains, _STYLES)
            ax.tick_params(axis="x", labelsize="small")
        panels[0].set_ylabel(state, fontweight="bold")
    for ax, table in zip(axes[0], first, strict=True):
        ax.set_title(table)
    figure.align_ylabels()
    figure.supxlabel(f"{measure}, less logistic regression's", fontsize="medium")
