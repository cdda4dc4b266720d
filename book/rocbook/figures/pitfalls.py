"""Figures for the chapter on pitfalls."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import NDArray

from rocbook.theme import GUIDE, INK, LOGISTIC, PALETTE, roc_axes
from roclib.roc import RocCurve

_BLUE, _VERMILION = PALETTE[0], PALETTE[4]


def hard_labels(of_scores: RocCurve, of_labels: RocCurve) -> None:
    """A score's curve, and the one corner that is left of it after thresholding."""
    ax = roc_axes()
    ax.plot(of_scores.fpr, of_scores.tpr, color=LOGISTIC, label="From scores")
    ax.plot(of_labels.fpr, of_labels.tpr, "o--", color=_VERMILION, label="From labels")
    ax.legend(loc="lower right")


def sensitivities(by_method: pd.DataFrame, wanted: float) -> None:
    """A dot for each split, and a row for each column of `by_method`."""
    import seaborn as sns

    _, ax = plt.subplots(figsize=(7, 3.6))
    sns.swarmplot(by_method, orient="h", palette=[_VERMILION, _BLUE], size=7, ax=ax)
    ax.axvline(wanted, color=INK, linestyle="--", linewidth=1, zorder=0)
    ax.text(wanted, 1.02, "Wanted", ha="center", transform=ax.get_xaxis_transform())
    ax.set(xlabel="Sensitivity on the test rows", ylabel="Threshold from")
    ax.set_yticks(range(by_method.shape[1]), by_method.columns.str.replace(" ", "\n"))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def precision(prevalence: NDArray, values: NDArray, measured: Mapping[str, list[float]]) -> None:
    """Precision against prevalence, with named (prevalence, precision) points."""
    _, ax = plt.subplots(figsize=(7, 4))
    ax.plot(prevalence, values, color=INK)
    for name, (x, y) in measured.items():
        ax.plot(x, y, "o", color=_VERMILION, markersize=9)
        ax.annotate(name, (x, y), (-10, 6), textcoords="offset points", ha="right")
    ax.set(xscale="log", xlabel="Prevalence (logarithmic scale)", ylabel="Precision", ylim=(0, 1))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:.1%}"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color=GUIDE, alpha=0.3)
