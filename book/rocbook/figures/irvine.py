"""Figures of the chapter on the Irvine benchmark."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from rocbook.replication.sebag import Study
from rocbook.theme import GUIDE, PAPER, ROGER, SVM, roc_axes
from roclib.roc import AverageCurve, RocCurve


def runs_and_median(runs: Sequence[RocCurve], median: AverageCurve, svm: RocCurve) -> None:
    ax = roc_axes()
    for run in runs:
        (thin,) = ax.plot(run.fpr, run.tpr, color=ROGER, alpha=0.25, linewidth=0.8)
    thin.set_label("One run of ROGER")
    ax.plot(median.fpr, median.tpr, color=ROGER, linewidth=2.5, label="Median curve")
    ax.plot(svm.fpr, svm.tpr, color=SVM, linestyle="--", label="SVM")
    ax.legend(loc="lower right")


def beside_the_paper(judged: pd.DataFrame, titles: pd.Series) -> None:
    """Our mean AUC and the paper's, each with its standard deviation, a panel to a learner."""
    figure, axes = plt.subplots(1, 2, figsize=(8, 4.8), sharex=True, sharey=True)
    learners = ("roger", "ROGER", ROGER), ("svm", "SVM", SVM)
    for ax, (learner, title, colour) in zip(axes, learners, strict=True):
        rows = judged.xs(learner, level="learner")
        at = np.arange(len(rows))
        for prefix, shift, style, label in (
            ("", -0.17, {"fmt": "o", "color": colour}, "Here"),
            ("paper_", 0.17, {"fmt": "s", "color": PAPER, "mfc": "white"}, "Paper"),
        ):
            mean, deviation = rows[f"{prefix}auc"], rows[f"{prefix}sd"]
            ax.errorbar(mean, at + shift, xerr=deviation, label=label, ms=5, lw=1.3, **style)
        ax.set_yticks(at, titles[rows.index])
        ax.set_yticks(at[1:] - 0.5, minor=True)
        ax.tick_params(axis="y", which="both", length=0)
        ax.grid(axis="y", which="minor", color=GUIDE, alpha=0.3)
        ax.set(title=title, xlabel="Test AUC", ylim=(len(rows) - 0.5, -0.5))
        ax.legend(loc="lower left", frameon=True)
    figure.supylabel("Dataset", fontsize="medium")


def median_curves(studies: Mapping[str, Study], titles: pd.Series) -> None:
    """A panel for each dataset, two to a row so that a phone can show them."""
    n_rows = (len(studies) + 1) // 2
    figure, axes = plt.subplots(n_rows, 2, figsize=(5.8, 2.6 * n_rows), sharex=True, sharey=True)
    for ax, (name, study) in zip(axes.flat, studies.items(), strict=False):
        roger, svm = study.curves["roger"], study.curves["svm"]
        roc_axes(ax)
        # Unequal widths keep both curves visible where they coincide.
        ax.plot(roger.fpr, roger.tpr, color=ROGER, linewidth=3.2, label="ROGER")
        ax.plot(svm.fpr, svm.tpr, color=SVM, linewidth=1.8, linestyle="--", label="SVM")
        ax.text(0.98, 0.04, titles[name], ha="right", weight="bold", size="small")
        ax.label_outer()
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


def cost_sweep(aucs: pd.DataFrame, roger: float) -> None:
    """`aucs` has a row for each split and a column for each of the SVM's costs."""
    _, ax = plt.subplots(figsize=(6.5, 4))
    costs = aucs.columns.astype(float)
    for _, split in aucs.iterrows():
        (thin,) = ax.plot(costs, split, color=SVM, alpha=0.35, linewidth=0.9)
    thin.set_label("SVM, one split")
    ax.plot(costs, aucs.mean(), "o-", color=SVM, linewidth=2.5, label="SVM, mean")
    ax.axhline(roger, color=ROGER, linestyle="--", label="ROGER, mean")
    ax.set(xscale="log", xlabel="The SVM's penalty C", ylabel="Test AUC")
    ax.legend(loc="lower left")
