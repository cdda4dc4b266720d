"""Figures for the chapter on backpropagation with the error split by class."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from rocbook.theme import GUIDE, NEGATIVE, POSITIVE


def losses(curves: Mapping[str, NDArray]) -> None:
    """A panel for each network's `loss_curve_`."""
    figure, axes = plt.subplots(1, len(curves), figsize=(8, 4), sharey=True)
    for ax, (name, curve) in zip(axes, curves.items(), strict=True):
        epochs = np.arange(1, len(curve) + 1)
        ax.semilogx(epochs, curve[:, 0], color=POSITIVE, label="Positives")
        ax.semilogx(epochs, curve[:, 1], "--", color=NEGATIVE, label="Negatives")
        ax.axhline(0.5, color=GUIDE, linestyle=":", label="An output of 0")
        ax.set(title=name.capitalize(), xlabel="Epoch", ylim=(0, 2))
        ax.xaxis.set_major_formatter("{x:.0f}")
    axes[0].set_ylabel("Mean error of the class")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
