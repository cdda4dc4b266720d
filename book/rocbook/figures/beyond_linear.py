"""Figures for the chapter on non-linear scores."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from rocbook.benchmark.features import FORMS
from rocbook.experiments.features import BOOSTING
from rocbook.theme import GUIDE, INK, LOGISTIC, PALETTE, ROGER


def risk_curves(predicted: pd.DataFrame, truth: "pd.Series[float]") -> None:
    """A line for each column of `predicted`, whose index holds the values of the first feature."""
    figure, ax = plt.subplots(figsize=(7, 3.8))
    ax.plot(truth, color=GUIDE, linewidth=6, alpha=0.5, label="true risk")
    styles = (INK, ":"), (PALETTE[1], "-."), (PALETTE[0], "-"), (PALETTE[3], "--")
    for name, (colour, dashes) in zip(predicted, styles, strict=True):
        ax.plot(predicted[name], color=colour, linestyle=dashes, label=name)
    ax.set(xlabel="First feature, $x_1$", ylabel="Risk", ylim=(0, 1.03))
    figure.legend(loc="outside right center")


def aucs_by_form(aucs: pd.DataFrame, best: float | None = None) -> None:
    """A row for each form of the features, and one for boosting, with a mark for each repeat.

    `aucs` has a row for each repeat and a column for each method. `best` is drawn as a line.
    """
    figure, ax = plt.subplots(figsize=(7.5, 3.9))
    rows = np.arange(len(FORMS))
    series = {
        "Logistic regression": ([f"Logistic, {f}" for f in FORMS], rows - 0.16, LOGISTIC, "s"),
        "ROGER": ([f"ROGER, {f}" for f in FORMS], rows + 0.16, ROGER, "o"),
        "": ([BOOSTING], np.array([len(FORMS)]), PALETTE[3], "^"),
    }
    for label, (methods, heights, colour, marker) in series.items():
        x, y = aucs[methods].to_numpy().ravel(), np.tile(heights, len(aucs))
        ax.scatter(x, y, 30, colour, marker=marker, alpha=0.6, linewidths=0, label=label)
    if best is not None:
        ax.axvline(best, color=INK, linestyle="--", linewidth=1.2, label="Best possible mean")
    ax.set_yticks(range(len(FORMS) + 1), [*FORMS, "boosting"])
    ax.set_yticks(rows + 0.5, minor=True)
    ax.tick_params(axis="y", which="both", length=0)
    ax.grid(axis="y", which="minor", color=GUIDE, alpha=0.3)
    ax.set(xlabel="Test AUC", ylim=(len(FORMS) + 0.5, -0.5))
    figure.legend(loc="outside upper center", ncols=3, handletextpad=0.3, columnspacing=1)
