"""Figures for the chapter on pitfalls."""

from collections.abc import Mapping
from itertools import cycle

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

from rocbook.theme import GUIDE, INK, LOGISTIC, PALETTE, roc_axes
from roclib.roc import RocCurve

_BLUE, _ORANGE, _, _, _VERMILION, _ = PALETTE
# The colours of a block and of its text.
_ROLES = {"Train": ("#DDDDDD", INK), "Test": (_BLUE, "white"), "Validate": (_ORANGE, INK)}


def hard_labels(of_scores: RocCurve, of_labels: RocCurve) -> None:
    """A score's curve, and the one corner that is left of it after thresholding."""
    ax = roc_axes()
    ax.plot(of_scores.fpr, of_scores.tpr, color=LOGISTIC, label="From scores")
    ax.plot(of_labels.fpr, of_labels.tpr, "o--", color=_VERMILION, label="From labels")
    ax.legend(loc="lower right")


def sensitivities(by_method: pd.DataFrame, wanted: float, rate: str = "Sensitivity") -> None:
    """A dot for each split, and a row for each column of `by_method`. `rate` names the values."""
    import seaborn as sns

    _, ax = plt.subplots(figsize=(7, 3.6))
    sns.swarmplot(by_method, orient="h", palette=[_VERMILION, _BLUE], size=7, ax=ax)
    ax.axvline(wanted, color=INK, linestyle="--", linewidth=1, zorder=0)
    ax.text(wanted, 1.02, "Target", ha="center", transform=ax.get_xaxis_transform())
    ax.set(xlabel=f"{rate} on the test set", ylabel="Threshold from")
    ax.set_yticks(range(by_method.shape[1]), by_method.columns.str.replace(" ", "\n"))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def precision(prevalence: NDArray, values: NDArray, measured: Mapping[str, list[float]]) -> None:
    """Precision against prevalence, with named (prevalence, precision) points."""
    _, ax = plt.subplots(figsize=(7, 4))
    ax.plot(prevalence, values, color=INK)
    for (name, (x, y)), marker in zip(measured.items(), cycle("os")):
        ax.plot(x, y, marker, color=_VERMILION, markersize=9, label=name)
    ax.legend(loc="upper left")
    ax.set(xscale="log", xlabel="Prevalence (logarithmic scale)", ylabel="Precision", ylim=(0, 1))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:.1%}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color=GUIDE, alpha=0.3)


def nested_cross_validation(n_outer: int, n_inner: int) -> None:
    """The outer splits, and below them the inner splits of the last outer training set."""
    _, ax = plt.subplots(figsize=(6.4, 5.6))
    training_width, inner_top = 1 - 1 / n_outer, n_outer + 2.3
    _splits(ax, n_outer, top=0, width=1, held_out="Test")
    _splits(ax, n_inner, top=inner_top, width=training_width, held_out="Validate")

    ax.text(0, -0.8, "Outer loop: estimate the AUC", weight="bold")
    ax.text(0, inner_top - 0.8, "Inner loop: select the hyperparameters", weight="bold")
    bracket, middle = n_outer - 0.3, training_width / 2
    ends = [0.005, 0.005, training_width - 0.005, training_width - 0.005]
    ax.plot(ends, [bracket - 0.15, bracket, bracket, bracket - 0.15], color=INK, linewidth=1.2)
    arrow = {"arrowstyle": "-|>", "color": INK, "linewidth": 1.2, "shrinkA": 0}
    ax.annotate("", (middle, inner_top - 1.3), (middle, bracket), arrowprops=arrow)
    ax.text(middle + 0.02, bracket + 0.65, "Split this training set again", va="center")
    ax.text(
        (1 + training_width) / 2,
        inner_top + (n_inner - 1) / 2,
        "Test fold\nnot used",
        color=_BLUE,
        ha="center",
        va="center",
    )
    ax.set(xlim=(-0.01, 1.01), ylim=(inner_top + n_inner - 0.4, -1.4))
    ax.set_axis_off()


def _splits(ax: Axes, n_folds: int, top: float, width: float, held_out: str) -> None:
    """A row of labelled blocks for each split of a cross-validation."""
    block = width / n_folds
    for split in range(n_folds):
        for fold in range(n_folds):
            role = held_out if fold == split else "Train"
            fill, ink = _ROLES[role]
            ax.barh(top + split, block, left=fold * block, height=0.85, color=fill, linewidth=2)
            ax.text((fold + 0.5) * block, top + split, role, color=ink, ha="center", va="center")
