"""Figures for the chapter on what class weights change."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from rocbook.figures.comparisons import margin_band
from rocbook.theme import BALANCED, GUIDE, INK, PALETTE, STANDARD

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
