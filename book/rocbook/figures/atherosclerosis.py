"""Figures for the chapter on atherosclerosis."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from numpy.typing import NDArray

from rocbook.replication.sebag import Study
from rocbook.theme import BLUE, GUIDE, INK, LOGISTIC, ROGER, SVM, VERMILION, roc_axes
from roclib.explain import Impact, WeightProfiles

_LEARNERS = {
    "ROGER": (ROGER, "-"),
    "SVM": (SVM, "--"),
    "Balanced SVM": (INK, "-."),
    "Logistic": (LOGISTIC, ":"),
}


def curves(studies: Mapping[str, Study]) -> None:
    """A column for each cohort: its average curves, above a close-up of their start."""
    width = 3.8 * len(studies) + 0.4
    figure, axes = plt.subplots(2, len(studies), figsize=(width, 7.6), squeeze=False)
    for (whole, start), (name, study) in zip(axes.T, studies.items(), strict=True):
        for ax in roc_axes(whole), roc_axes(start):
            for learner, (colour, dashes) in _LEARNERS.items():
                curve = study.curves[learner]
                ax.plot(curve.fpr, curve.tpr, dashes, color=colour, label=learner)
        whole.set_title(name)
        whole.axvspan(0, 0.1, color=GUIDE, alpha=0.2, linewidth=0)
        top = max(float(curve.tpr_at(0.1)) for curve in study.curves.values())
        start.set_xticks([0, 0.05, 0.1], ["0", "0.05", "0.1"])
        start.yaxis.set_major_locator(plt.MultipleLocator(0.1))
        start.yaxis.set_major_formatter("{x:g}")
        start.set(aspect="auto", box_aspect=1, xlim=(-0.003, 0.1), ylim=(0, top + 0.05))
    keys = axes[0, 0].get_legend_handles_labels()
    figure.legend(*keys, loc="outside lower center", ncols=2 * len(studies))


def impacts(by_habit: Mapping[str, Sequence[Impact]]) -> None:
    """A panel for each habit, with the first split bold and the others faint."""
    figure, axes = plt.subplots(1, len(by_habit), figsize=(8, 4.4), sharey=True)
    for ax, (habit, results) in zip(axes, by_habit.items(), strict=True):
        for split, result in enumerate(results):
            low, high = result.low - result.median, result.high - result.median
            style: Any = (
                {"alpha": 0.25, "linewidth": 1, "marker": "None"} if split else {"zorder": 3}
            )
            replace(result, low=low, high=high, median=0).plot(ax=ax, label="10%", **style)
        ax.legend().remove()
        ax.set(title=habit.capitalize(), ylabel="")
    axes[0].set_ylabel("Score minus the median score")
    lines, labels = axes[0].get_legend_handles_labels()
    figure.legend(lines[:3], [*labels[:2], "Median score"], loc="outside lower center", ncols=3)


def confounding(companion: pd.Series, scores: NDArray, result: Impact) -> None:
    """Scores against another feature, with the two groups of an impact study marked."""
    figure, ax = plt.subplots(figsize=(7, 4.6))
    values = companion.to_numpy()
    high, low = values[result.high_rows], values[result.low_rows]
    ax.scatter(high, result.high, 60, VERMILION, marker="^", label="Most tobacco", zorder=2)
    ax.scatter(low, result.low, 60, BLUE, marker="v", label="Least tobacco", zorder=2)
    ax.scatter(values, scores, 12, GUIDE, label="Others", zorder=1)
    name = str(companion.name).replace("$", r"\$")  # Or matplotlib would read it as mathematics.
    ax.set(xlabel=name.capitalize(), ylabel="Score")
    figure.legend(loc="outside lower center", ncols=3, handletextpad=0.2)


def profiles(by_cohort: Mapping[str, WeightProfiles]) -> None:
    """A panel of weight profiles for each cohort, with a row for each feature."""
    heights = [2 + 0.22 * result.weights.shape[1] for result in by_cohort.values()]
    figure, _ = plt.subplots(len(heights), figsize=(6.6, sum(heights)), height_ratios=heights)
    for ax, (cohort, result) in zip(figure.axes, by_cohort.items(), strict=True):
        result.plot(ax=ax, horizontal=True, color=ROGER).legend().remove()
        ax.set_title(cohort)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
