"""Figures for the two chapters on uncertainty."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from rocbook.theme import GUIDE, INK, PALETTE, roc_axes
from roclib.roc import AverageCurve, RocCurve

_BLUE, _ORANGE, _, _, _VERMILION, _ = PALETTE


def intervals(studies: Mapping[str, pd.DataFrame], truth: float) -> None:
    """A panel for each table of studies, whose columns are auc, low, high and Covers."""
    figure, axes = plt.subplots(1, len(studies), figsize=(7.5, 4.2), sharey=True)
    kinds = [(True, "Covers", _BLUE, "."), (False, "Misses", _VERMILION, "X")]
    for ax, (title, table) in zip(axes, studies.items(), strict=True):
        for covers, label, colour, marker in kinds:
            rows = table[table["Covers"] == covers]
            ax.vlines(rows.index + 1, rows["low"], rows["high"], color=colour, linewidth=1)
            ax.plot(rows.index + 1, rows["auc"], marker, color=colour, label=label)
        ax.axhline(truth, color=INK, linewidth=1, linestyle="--", label="True AUC")
        ax.set(title=title, xlabel="Study")
    axes[0].set_ylabel("AUC, with 95% interval")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)


def band_coverage(fpr: NDArray, pointwise: NDArray, whole: float, level: float) -> None:
    """How often a band holds the true curve at each rate, and at all of them together."""
    _, ax = plt.subplots(figsize=(7, 3.8))
    ax.plot(fpr, pointwise, color=_BLUE, label="At each rate separately")
    ax.axhline(level, color=GUIDE, linestyle=":", label="Nominal coverage", zorder=0)
    ax.axhline(whole, color=_VERMILION, linestyle="--", label="At all rates together")
    ax.set(xlabel="False positive rate", ylabel="Coverage", xlim=(0, 1), ylim=(0, 1.02))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower center")


def averages(panels: Mapping[str, tuple[Sequence[RocCurve], AverageCurve, RocCurve]]) -> None:
    """A panel for each triple of the folds' curves, their vertical mean and the pooled curve."""
    figure, axes = plt.subplots(1, len(panels), figsize=(7.5, 4.5), sharey=True)
    for ax, (title, (folds, vertical, pooled)) in zip(axes, panels.items(), strict=True):
        roc_axes(ax).set_title(title)
        for i, fold in enumerate(folds):
            ax.plot(fold.fpr, fold.tpr, color=GUIDE, linewidth=0.7, label=None if i else "Folds")
        ax.plot(vertical.fpr, vertical.tpr, color=_BLUE, label="Vertical average")
        ax.plot(pooled.fpr, pooled.tpr, color=_ORANGE, linestyle=(0, (3, 1)), label="Pooled")
        ax.label_outer()
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
