"""Figures and table layouts for Castro and Braga's sensitivities and specificities."""

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.lines import Line2D

from rocbook.theme import BALANCED, GUIDE, INK, PAPER, STANDARD, SVM

TITLES = {"wpbc": "Breast", "spectf": "Heart", "svm": "SVM"}
_STYLES = {"standard": (STANDARD, "o"), "svm": (SVM, "s"), "balanced": (BALANCED, "^")}


def title(name: str) -> str:
    """The paper's name for a dataset or a learner."""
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
    """Both rates of each learner on each dataset, with a line from the paper's value to ours."""
    by_dataset = judged.groupby("dataset", sort=False)
    figure, axes = plt.subplots(len(by_dataset), 2, figsize=(6.6, 8.6), sharex="col", sharey=True)
    for panels, (name, rows) in zip(axes, by_dataset, strict=True):
        rates = rows.droplevel("dataset")
        for ax, rate in zip(panels, ["sensitivity", "specificity"], strict=True):
            for height, (learner, (colour, marker)) in enumerate(_STYLES.items()):
                ours, paper = rates[rate][learner], rates[f"paper_{rate}"][learner]
                ax.plot([ours, paper], [height, height], color=colour)
                ax.plot(ours, height, marker, color=colour, ms=7)
                ax.plot(paper, height, "o", color=PAPER, mfc="none", ms=12)
            ax.set(xlim=(-7, 107), ylim=(2.6, -0.6), xticks=range(0, 101, 25))
            ax.grid(axis="x", color=GUIDE, alpha=0.3)
        panels[0].set_yticks(range(len(_STYLES)), [title(learner) for learner in _STYLES])
        panels[0].set_ylabel(title(str(name)), weight="bold")
    axes[-1, 0].set_xlabel("Sensitivity (%)")
    axes[-1, 1].set_xlabel("Specificity (%)")
    keys = [
        Line2D([], [], color=GUIDE, marker="o", ls="", ms=7, label="Ours (filled)"),
        Line2D([], [], color=PAPER, marker="o", mfc="none", ls="", ms=12, label="Paper"),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)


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
