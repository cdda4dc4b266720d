"""Figures for the chapter that asks whether training on the AUC helps."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rocbook.benchmark import methods
from rocbook.figures.comparisons import margin_band
from rocbook.theme import INK, LOGISTIC, ROGER, SENSITIVE, SVM

_LOSS_STYLES = (INK, "-"), (ROGER, "--"), (SENSITIVE, "-."), (SVM, ":")
_METHOD_STYLES = {
    methods.LOGISTIC: (LOGISTIC, "s", ":"),
    methods.PAPER_ROGER: (SENSITIVE, "^", "--"),
    methods.RECOMMENDED_ROGER: (ROGER, "o", "-"),
}


def pair_losses(differences: NDArray, losses: Mapping[str, NDArray]) -> None:
    """Four losses of one positive-negative pair, against the difference of its two scores."""
    _, ax = plt.subplots(figsize=(6.5, 3.6))
    for (name, loss), (colour, dashes) in zip(losses.items(), _LOSS_STYLES, strict=True):
        ax.plot(differences, loss, color=colour, linestyle=dashes, label=name)
    ax.set(xlabel="$s^+ - s^-$: the positive's score minus the negative's", ylabel="Loss")
    ax.set(xlim=(differences.min(), differences.max()), ylim=(-0.1, 3), yticks=range(4))
    ax.legend(loc="upper right")


def learning_curves(means: pd.DataFrame, summaries: pd.DataFrame) -> None:
    """The mean test AUC by rows per weight, above the differences from logistic regression.

    `means` has a row for each size and a column for each method. `summaries` holds the tables of
    `rocbook.benchmark.summary`, indexed by size and method.
    """
    _, (top, bottom) = plt.subplots(2, sharex=True, figsize=(6.5, 6.4))
    sizes = means.index.to_numpy()
    for name, (colour, marker, dashes) in _METHOD_STYLES.items():
        top.plot(sizes, means[name], color=colour, marker=marker, linestyle=dashes, label=name)
    margin_band(bottom, horizontal=True)
    # The two series are moved apart a little, so that their intervals do not overlap.
    for name, shift in (methods.PAPER_ROGER, 0.97), (methods.RECOMMENDED_ROGER, 1.03):
        colour, marker, dashes = _METHOD_STYLES[name]
        gaps = summaries.xs(name, level=1)
        reach = np.abs([gaps["low"] - gaps["difference"], gaps["high"] - gaps["difference"]])
        bottom.errorbar(
            sizes * shift, gaps["difference"], reach, color=colour, marker=marker, linestyle=dashes
        )
    top.set_ylabel("Mean test AUC")
    top.legend(loc="lower right")
    bottom.set(xscale="log", xlabel="Training rows per weight")
    bottom.set_ylabel("Difference from\nlogistic regression")
    bottom.set_xticks(sizes, [str(size) for size in sizes])
    bottom.minorticks_off()
