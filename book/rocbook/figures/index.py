"""The figure of the front page and the README."""

import matplotlib.pyplot as plt
import pandas as pd

from rocbook.theme import BALANCED, GUIDE, ROGER, STANDARD, SVM

_STYLES = {
    "roger": ("ROGER", ROGER, "o"),
    "standard": ("Standard network", STANDARD, "s"),
    "balanced": ("Balanced network", BALANCED, "D"),
    "svm": ("SVM", SVM, "^"),
}


def at_a_glance(areas: pd.DataFrame, rates: pd.DataFrame) -> None:
    """Our figures against the papers', from the two judged tables."""
    _, axes = plt.subplots(1, 2, figsize=(8, 4.3))
    panels = (
        (areas, "auc", "Sebag et al.: test AUC", (0.6, 1.02)),
        (rates, "sensitivity", "Castro and Braga: sensitivity, %", (-5, 105)),
    )
    for ax, (table, column, title, limits) in zip(axes, panels, strict=True):
        ax.plot(limits, limits, color=GUIDE, linestyle=":", linewidth=1.2)
        for learner, (label, colour, marker) in _STYLES.items():
            rows = table[table.index.get_level_values("learner") == learner]
            if len(rows):
                points = rows[f"paper_{column}"], rows[column]
                ax.plot(*points, marker, color=colour, label=label, ms=8, mec="white", mew=0.7)
        ax.set(xlabel="In the paper", ylabel="In this book", title=title)
        ax.set(xlim=limits, ylim=limits, aspect="equal")
        ax.legend(loc="upper left", fontsize="small", handletextpad=0.1, frameon=True)
