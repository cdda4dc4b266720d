"""Figures for the chapter on what class weights change."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rocbook.figures.comparisons import margin_band
from rocbook.figures.imbalanced import title
from rocbook.theme import BALANCED, GUIDE, INK, LOGISTIC, PALETTE, STANDARD, SVM

# The models avoid blue and green, which stand for the two weightings in this chapter.
_MODELS = (PALETTE[1], "v"), (PALETTE[4], "o"), (PALETTE[3], "^"), (PALETTE[5], "D"), (INK, "s")
_WEIGHTS = {"standard": (STANDARD, "o"), "balanced": (BALANCED, "^")}


def gains_by_group(gains: pd.DataFrame, ylabel: str) -> None:
    """`Difference`s, with a row for each of five models and a column for each group of datasets."""
    figure, ax = plt.subplots(figsize=(7.5, 4.6))
    margin_band(ax, horizontal=True)
    groups = np.arange(gains.shape[1])
    for i, (model, row) in enumerate(gains.iterrows()):
        (colour, marker), places = _MODELS[i], groups + 0.14 * (i - 2)
        ax.vlines(places, [gain.low for gain in row], [gain.high for gain in row], color=colour)
        ax.plot(places, [gain.mean for gain in row], marker, color=colour, label=str(model))
    ax.set_xticks(groups, [str(group) for group in gains.columns])
    ax.set(xlabel="Datasets, by their percentage of positives", ylabel=ylabel)
    figure.legend(loc="outside upper center", ncols=3, handletextpad=0)


def auc_by_learning_rate(means: pd.DataFrame) -> None:
    """`auc` and `train_auc`, indexed by learning rate, with a column for each weighting."""
    figure, ax = plt.subplots(figsize=(7, 4.6))
    for weights, (colour, marker) in _WEIGHTS.items():
        name = weights.capitalize()
        ax.plot(means["auc"][weights], f"{marker}-", color=colour, label=f"{name}, test")
        training = means["train_auc"][weights]
        ax.plot(training, f"{marker}:", color=colour, mfc="white", label=f"{name}, training")
    ax.set(xscale="log", xlabel="Learning rate (the default is 0.03)", ylabel="AUC", ylim=(0.5, 1))
    ax.set_xticks(means.index, [f"{rate:g}" for rate in means.index])
    ax.minorticks_off()
    figure.legend(loc="outside upper center", ncols=2)


def sensitivities(reached: pd.DataFrame, target: float) -> None:
    """A dot for each dataset, in a row for each column of `reached`, which is (alpha, method)."""
    _, ax = plt.subplots(figsize=(7.5, 3.3))
    ax.axvline(target, color=GUIDE, linestyle=":")
    for row, (_, values) in enumerate(reached.items()):
        heights = row + np.resize([-0.14, 0, 0.14], len(values))
        ax.plot(values.sort_values(), heights, "o", color=INK, alpha=0.6, ms=6, mew=0)
    settings = reached.columns.to_frame().to_numpy()
    labels = [f"{method}, α = {alpha:g}" for alpha, method in settings]
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel="Test sensitivity", ylim=(len(labels) - 0.5, -0.5))


# Notebooks saved from earlier releases call the functions below.

_LEARNERS = {
    "standard": (STANDARD, "o"),
    "SMOTE": (INK, "D"),
    "logistic": (LOGISTIC, "v"),
    "RBF SVM": (SVM, "s"),
    "boosting": (PALETTE[3], "P"),
}


def _slope_axes(ax: Axes, ticks: Sequence[float], reach: float) -> None:
    limits, labels = (1 / reach, reach), [str(Fraction(tick)) for tick in ticks]
    ax.plot(limits, limits, ":", color=GUIDE, linewidth=1.5, zorder=0)
    ax.set(xscale="log", yscale="log", xlim=limits, ylim=limits, aspect="equal")
    ax.set_xticks(ticks, labels)
    ax.set_yticks(ticks, labels)
    ax.minorticks_off()
    ax.set(xlabel="Slope asked for", ylabel="Slope found")
    ax.label_outer()


def slopes_by_size(draws: pd.DataFrame, medians: "pd.Series[float]") -> None:
    """The slope `found` against the one `asked`, in a panel for each number of `positives`."""
    _, axes = plt.subplots(1, 3, figsize=(8, 3.2), sharey=True)
    for ax, (size, rows) in zip(axes, draws.groupby("positives"), strict=True):
        ax.plot(rows["asked"], rows["found"], "o", color=STANDARD, alpha=0.25, ms=5, mew=0)
        ax.plot(medians.xs(size), color=INK)
        _slope_axes(ax, [1 / 16, 1, 16], 100)
        ax.set_title(f"{size} positives")


def slopes_by_table(found: "pd.Series[float]") -> None:
    """Slopes indexed by table, by whether there was decay, and by the slope asked for."""
    figure, axes = plt.subplots(1, 2, figsize=(7, 4.5), sharey=True)
    for ax, name in zip(axes, found.index.unique("table"), strict=True):
        ax.plot(found[name, True], "o-", color=STANDARD, label="With decay")
        ax.plot(found[name, False], "s--", color=PALETTE[4], mfc="white", label="Without")
        _slope_axes(ax, [1 / 4, 1 / 2, 1, 2, 4], 7)
        ax.set_title(title(name))
    figure.legend(handles=axes[0].lines[:2], loc="outside upper center", ncols=2)


def decay_path(errors: pd.DataFrame) -> None:
    """`train` and `test` errors, indexed by table and by alpha's share of its limit."""
    _, axes = plt.subplots(1, 2, figsize=(8, 3.5), sharey=True)
    for ax, name in zip(axes, errors.index.unique("table"), strict=True):
        rows = errors.loc[name]
        ax.axhline(0.5, color=GUIDE, linestyle=":", linewidth=1.5)
        ax.plot(rows["test"], "o-", color=BALANCED, label="Test rows")
        ax.plot(rows["train"], "s--", color=INK, mfc="white", label="Training rows")
        ax.set(xscale="log", title=title(name), xlabel="α as a share of its limit", ylim=(0, 0.6))
        ax.set_xticks([0.001, 0.01, 0.1, 1], ["0.001", "0.01", "0.1", "1"])
        ax.minorticks_off()
    axes[0].set_ylabel("Balanced mean error")
    axes[0].legend(loc="lower right", fontsize="small")


def differences(gaps: pd.DataFrame) -> None:
    """A panel for each column of `Difference`s, whose rows are indexed by table and learner."""
    figure, axes = plt.subplots(1, gaps.shape[1], figsize=(8, 6.4), sharey=True)
    tables, learners = gaps.index.unique(0), gaps.index.unique(1)
    pitch = len(learners) + 1
    for ax, measure in zip(axes, gaps, strict=True):
        ax.axvline(0, color=GUIDE, linewidth=1.2)
        for i, name in enumerate(tables):
            if i % 2 == 0:
                ax.axhspan(i * pitch - 1, (i + 1) * pitch - 1, color=GUIDE, alpha=0.12, lw=0)
            for j, learner in enumerate(learners):
                gap, height = gaps[measure][name, learner], i * pitch + j
                colour, marker = _LEARNERS[learner]
                ax.plot([gap.low, gap.high], [height, height], color=colour)
                label = title(learner) if i == 0 and ax is axes[0] else None
                ax.plot(gap.mean, height, marker, color=colour, ms=7, label=label)
        ax.set(title=measure, ylim=(len(tables) * pitch - 1, -1))
        ax.tick_params(left=False)
    middles = np.arange(len(tables)) * pitch + (len(learners) - 1) / 2
    axes[0].set_yticks(middles, [title(name) for name in tables])
    figure.legend(loc="outside upper center", ncols=5, handletextpad=0, columnspacing=0.8)
    figure.supxlabel("Lead over the balanced network, in points", size="medium")


def reliability(bins: Mapping[str, Mapping[str, pd.DataFrame]]) -> None:
    """For each table, three estimates' `observed` share of positives against the `stated` one."""
    figure, axes = plt.subplots(1, 2, figsize=(7, 4.5), sharey=True)
    styles = [("o-", STANDARD, STANDARD), ("^--", BALANCED, "white"), ("^-", BALANCED, BALANCED)]
    for ax, (name, curves) in zip(axes, bins.items(), strict=True):
        for (label, rows), (style, colour, fill) in zip(curves.items(), styles, strict=True):
            ax.plot(rows["stated"], rows["observed"], style, color=colour, mfc=fill, label=label)
        ax.plot([0, 1], [0, 1], ":", color=GUIDE, linewidth=1.5, zorder=0)
        ax.set(title=title(name), xlabel="Stated risk", aspect="equal")
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    axes[0].set_ylabel("Share of positives")
    figure.legend(handles=axes[0].lines[:3], loc="outside upper center", ncols=3)
