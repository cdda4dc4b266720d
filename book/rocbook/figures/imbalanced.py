"""Figures and table layouts for Castro and Braga's sensitivities and specificities."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.lines import Line2D

from rocbook.theme import BALANCED, GUIDE, INK, PAPER, STANDARD, SVM, roc_axes

TITLES = {"wpbc": "Breast", "spectf": "Heart", "svm": "SVM"}
_STYLES = {"standard": (STANDARD, "o"), "svm": (SVM, "s"), "balanced": (BALANCED, "^")}


def title(name: str) -> str:
    """The paper's name for a data set or a learner."""
    # A capital would make another symbol of a Greek letter.
    return TITLES.get(name, name[:1].upper() + name[1:] if name[:1].isascii() else name)


def titled(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the paper's names on its rows and columns."""
    table = table.rename(index=title, columns=title).rename_axis(columns=None)
    return table.set_axis(table.index.set_names([None] * table.index.nlevels))


def pairs(table: pd.DataFrame, prefix: str = "", *, sd: bool = False) -> "pd.Series[str]":
    """Each row as "sensitivity / specificity", from the columns that start with `prefix`."""

    def rate(row: pd.Series, name: str) -> str:
        return f"{row[name]:.0f}" + (f" ± {row[f'{name}_sd']:.0f}" if sd else "")

    names = [f"{prefix}sensitivity", f"{prefix}specificity"]
    known = table.dropna(subset=names)
    texts = [" / ".join(rate(row, name) for name in names) for _, row in known.iterrows()]
    return pd.Series(texts, index=known.index, dtype=object).reindex(table.index)


def beside_paper(judged: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 4, ours and the verdicts, from `castro.judge_table4`."""
    columns = {
        "paper": pairs(judged, "paper_", sd=True),
        "ours": pairs(judged, sd=True).fillna("data withdrawn"),
        "verdict": judged["verdict"],
    }
    return titled(pd.DataFrame(columns))


def roc_point(rates: pd.DataFrame, prefix: str = "") -> tuple[pd.Series, pd.Series]:
    """Sensitivities and specificities in per cent, as coordinates in ROC space."""
    return 1 - rates[f"{prefix}specificity"] / 100, rates[f"{prefix}sensitivity"] / 100


def points(judged: pd.DataFrame) -> None:
    """A ROC space for each of six data sets, with a line from each printed point to ours."""
    figure, axes = plt.subplots(2, 3, figsize=(8, 6.4), sharex=True, sharey=True)
    for ax, (name, rows) in zip(axes.flat, judged.groupby("dataset", sort=False), strict=True):
        roc_axes(ax).set(title=title(str(name)), xlim=(-0.07, 1.03), ylim=(-0.07, 1.07))
        for learner, (colour, marker) in _STYLES.items():
            row = rows.loc[[(name, learner)]]
            (x, y), (paper_x, paper_y) = roc_point(row), roc_point(row, "paper_")
            ax.plot([x, paper_x], [y, paper_y], color=colour, linewidth=1.2)
            ax.plot(x, y, marker, color=colour, ms=8, zorder=4 if learner == "standard" else 3)
            ax.plot(paper_x, paper_y, marker, color=PAPER, mfc="none", ms=10, zorder=5)
        ax.set(xlabel="", ylabel="")
    keys = [
        Line2D([], [], color=colour, marker=marker, linestyle="", ms=8, label=title(learner))
        for learner, (colour, marker) in _STYLES.items()
    ]
    keys.append(Line2D([], [], color=PAPER, marker="o", mfc="none", ls="", ms=10, label="Paper"))
    figure.legend(handles=keys, loc="outside upper center", ncols=4)
    figure.supxlabel("False positive rate", size="medium")
    figure.supylabel("True positive rate", size="medium")


def longer_training(folds: pd.DataFrame, paper_epochs: int, paper_sensitivity: float) -> None:
    """Sensitivity in each fold, and its mean, against a `learner` column that holds epochs."""
    _, ax = plt.subplots(figsize=(7, 3.8))
    epochs = folds["learner"].astype(int)
    means = folds["sensitivity"].groupby(epochs).mean()
    ax.plot(epochs, folds["sensitivity"], "o", color=GUIDE, alpha=0.5, ms=5, label="One fold")
    ax.plot(means, "o-", color=STANDARD, label="Mean")
    ax.plot(paper_epochs, paper_sensitivity, "*", color=INK, ms=15, label="Paper")
    ax.set(xscale="log", xlabel="Epochs", ylabel="Test sensitivity (%)", ylim=(-6, 104))
    ax.set_xticks(means.index, [f"{count:,}" for count in means.index])
    ax.minorticks_off()
    ax.legend(loc="upper left")
