"""Figures and tables of the verdicts on Sebag et al."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.legend_handler import HandlerTuple

from rocbook.figures.comparisons import margin_band, signed
from rocbook.replication.verdicts import Difference
from rocbook.tables import show_table
from rocbook.theme import GUIDE, INK, LOGISTIC, PAPER, ROGER, SVM

# The label of each row of `table3.guess_effects` that covers all the datasets.
GUESSES = {
    "One shared step size": ("roger", "one step size"),
    "Initial step size 0.1": ("roger", "small steps"),
    "Initial weights ±0.1": ("roger", "small weights"),
    "The paper's ties": ("roger", "printed ties"),
    "Scaled to [−1, 1]": ("roger", "range scaling"),
    "Not scaled": ("roger", "no scaling"),
    "SVM, scaled to [−1, 1]": ("svm", "range scaling"),
}


def auc_tables(judged: pd.DataFrame, titles: pd.Series) -> None:
    """A table for each learner of `table3.verdicts`."""
    for learner in "roger", "svm":
        rows = judged.xs(learner, level="learner")
        columns = {
            "Here": rows["auc"].map("{:.3f}".format) + rows["se"].map(" ({:.4f})".format),
            "Paper": rows["paper_auc"].map("{:.3f}".format)
            + rows["paper_sd"].map(" ± {:g}".format),
            "Verdict": rows["verdict"],
            "Changes": rows["changed"],
        }
        show_table(
            pd.DataFrame(columns).set_axis(list(titles)).rename_axis(columns=learner.upper())
        )


def difference_table(judged: pd.DataFrame, titles: pd.Series) -> None:
    """`judged` comes from `table3.difference_verdicts`."""
    columns = {
        "Here": judged["difference"].map(signed),
        "ROGER is": judged["result"],
        "Paper": judged["paper"].map(signed),
        "Verdict": judged["verdict"],
        "Sign": judged["same_sign"].map({True: "same", False: "opposite"}),
    }
    table = pd.DataFrame(columns).set_axis(list(titles))
    show_table(table.rename_axis(columns="ROGER − SVM"))


def noise_table(saved: Mapping[tuple[str, float], Difference], baseline: str) -> None:
    """`saved` comes from `table3.stability`, and `baseline` is the heading."""
    rows = {
        f"{kind.title()}, {dose:g}": {
            "Mean": signed(gap.mean),
            "95% interval": f"{signed(gap.low)} to {signed(gap.high)}",
            "Result": gap.result(),
        }
        for (kind, dose), gap in saved.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index")
    show_table(table.rename_axis(columns=baseline))


def size_table(ours: pd.DataFrame, paper: pd.DataFrame) -> None:
    """Our counts, followed by the paper's where they differ."""
    theirs = paper[ours.columns]
    table = ours.astype(str) + theirs.map(" ({})".format).where(ours != theirs, "")
    table = table.set_axis(["Features", "Weights", "Training", "Test"], axis=1)
    show_table(table.set_axis(list(paper["title"])))


def _verdict_bands(ax: Axes, titles: pd.Series) -> None:
    for reach in 1, 2:
        ax.axvspan(-reach, reach, color=GUIDE, alpha=0.17, linewidth=0)
    ax.axvline(0, color=GUIDE, linewidth=1)
    ax.set_yticks(range(len(titles)), titles)
    ax.set_ylim(len(titles) - 0.5, -0.5)


def seeds(distances: pd.DataFrame, titles: pd.Series) -> None:
    """`distances` has a row for each dataset and seed, and the columns "roger" and "svm"."""
    figure, axes = plt.subplots(1, 2, figsize=(7.5, 4.6), sharex=True, sharey=True)
    learners = ("roger", "ROGER", ROGER), ("svm", "SVM", SVM)
    at, dots = np.arange(len(titles)), []
    for ax, (learner, title, colour) in zip(axes, learners, strict=True):
        _verdict_bands(ax, titles)
        values = distances[learner].unstack("seed").reindex(titles.index)
        dots += ax.plot(values, at + 0.16, "o", color=colour, alpha=0.6, ms=5, mew=0)[:1]
        (means,) = ax.plot(values.mean(axis=1), at - 0.16, "D", color=INK, ms=5)
        ax.set(title=title, xticks=range(-4, 3))
    handles: list[Any] = [means, tuple(dots)]
    figure.legend(
        handles,
        ["Mean", "One seed"],
        handler_map={tuple: HandlerTuple(ndivide=None)},
        loc="outside upper center",
        ncols=2,
    )
    figure.supxlabel("Our AUC − reported AUC, in units of s", fontsize="medium")


def control(distances: pd.DataFrame, titles: pd.Series) -> None:
    """As for `seeds`, but with the columns "roger" and "control"."""
    figure, ax = plt.subplots(figsize=(7, 4.4))
    _verdict_bands(ax, titles)
    means, at = distances.groupby("dataset").mean().reindex(titles.index), np.arange(len(titles))
    ax.plot(means["roger"], at - 0.1, "o", color=ROGER, label="ROGER")
    ax.plot(means["control"], at + 0.1, "^", color=LOGISTIC, label="Logistic regression")
    ax.set_xlabel("Our AUC − ROGER's reported AUC, in units of s")
    figure.legend(loc="outside upper center", ncols=2)


def differences(judged: pd.DataFrame, titles: pd.Series) -> None:
    """`judged` comes from `table3.difference_verdicts`."""
    figure, ax = plt.subplots(figsize=(7, 4.4))
    margin_band(ax)
    at, reach = np.arange(len(judged)), judged["high"] - judged["difference"]
    ax.errorbar(
        judged["difference"], at - 0.14, xerr=reach, fmt="o", color=ROGER, ms=4, label="Here"
    )
    ax.plot(judged["paper"], at + 0.14, "s", color=PAPER, mfc="white", ms=6, label="Paper")
    ax.set_yticks(at, titles[judged.index])
    ax.set_yticks(at[1:] - 0.5, minor=True)
    ax.tick_params(axis="y", which="both", length=0)
    ax.grid(axis="y", which="minor", color=GUIDE, alpha=0.3)
    ax.set(xlabel="Test AUC of ROGER − test AUC of the SVM", ylim=(len(at) - 0.5, -0.5))
    ax.locator_params(axis="x", nbins=6)
    figure.legend(loc="outside upper center", ncols=2)


def noise(aucs: Mapping[str, pd.DataFrame]) -> None:
    """A panel for each axis label. Its table has a row for each dose and a column per method."""
    figure, axes = plt.subplots(1, len(aucs), figsize=(7.5, 4.4), sharey=True)
    styles = {
        "roger": ("ROGER", ROGER, "o-"),
        "tuned logistic": ("Tuned logistic regression", LOGISTIC, "^-"),
        "svm": ("SVM, C = 100", SVM, "s--"),
        "svm, C = 1": ("SVM, C = 1", SVM, "x:"),
    }
    for ax, (xlabel, means) in zip(axes, aucs.items(), strict=True):
        for method, (label, colour, style) in styles.items():
            ax.plot(means.index, means[method], style, color=colour, label=label)
        ax.set_xticks(means.index, [f"{dose:g}" for dose in means.index])
        ax.set_xlabel(xlabel)
    axes[0].set_ylabel("Mean test AUC")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
