"""Figures for the chapter on non-linear scores."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from rocbook.benchmark.features import FORMS
from rocbook.experiments.features import BOOSTING
from rocbook.figures.differences import intervals
from rocbook.replication.verdicts import Difference
from rocbook.theme import GUIDE, INK, LOGISTIC, PALETTE, ROGER, SVM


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


# Notebooks saved from earlier releases call the functions below.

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
