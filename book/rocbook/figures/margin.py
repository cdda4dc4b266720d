"""Figures of the chapter on ROGER's margin."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rocbook.theme import INK, NEGATIVE, PALETTE, POSITIVE, ROGER


def plateau(X: NDArray, y: NDArray, degrees: NDArray, fitness: Mapping[float, NDArray]) -> None:
    """Two classes with the directions that rank them perfectly, and each margin's fitness."""
    _, (plane, ax) = plt.subplots(1, 2, figsize=(8, 3.9), width_ratios=[1, 1.3])
    perfect = degrees[fitness[0] == 1]
    wedge = np.radians(perfect)
    plane.fill(np.append(0, 9 * np.cos(wedge)), np.append(0, 9 * np.sin(wedge)), color="0.9")
    plane.plot(*X[y].T, "^", color=POSITIVE)
    plane.plot(*X[~y].T, "o", color=NEGATIVE)
    plane.set(xlabel="$x_1$", ylabel="$x_2$", xlim=(-2.3, 2.3), ylim=(-2.3, 2.3), aspect="equal")

    if perfect.size:  # There is no such direction if a reader makes the classes overlap.
        ax.axvspan(perfect.min(), perfect.max(), color="0.9", linewidth=0)
    styles = (INK, "-"), (ROGER, "--"), (PALETTE[3], "-.")
    for (margin, values), (colour, dashes) in zip(fitness.items(), styles, strict=True):
        label = f"m = {margin:g}" if margin else "AUC"
        ax.plot(degrees, values, dashes, color=colour, label=label)
    ax.set(xlabel="Direction of the weights, degrees", ylabel="Training fitness")
    ax.legend(loc="lower center")


def perfect_runs(plain: pd.DataFrame, wide: pd.DataFrame) -> None:
    """Each run's test AUC against its training fitness under a margin of 1."""
    _, ax = plt.subplots(figsize=(6, 4.2))
    ax.plot(plain["fitness"], plain["test"], "o", color=INK, alpha=0.4, ms=5, label="No margin")
    ax.plot(wide["fitness"], wide["test"], "s", color=ROGER, alpha=0.5, ms=5, label="m = 1")
    ax.set(xlabel="Training fitness with m = 1", ylabel="Test AUC")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
