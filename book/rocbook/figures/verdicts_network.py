"""Figures and tables of the verdicts on Castro and Braga, from the stored experiments."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from rocbook.experiments import table4
from rocbook.experiments.table4 import MARGIN, ONE_HOT_CAR, OUR_CHOICES
from rocbook.figures.comparisons import label_right, margin_band
from rocbook.figures.imbalanced import pairs, title, titled
from rocbook.replication.castro import RATES, SHIPPED
from rocbook.replication.castro_claims import RAREST
from rocbook.replication.printed import printed
from rocbook.replication.verdicts import (
    AGREES,
    CLOSE,
    DIFFERS,
    NOT_TESTABLE,
    YARDSTICK_BOUNDS,
    tally,
)
from rocbook.theme import BLUE, INK, PAPER

GUESSES = {
    OUR_CHOICES: "Our choices",
    "rate 0.01": "Learning rate 0.01",
    "rate 0.1": "Learning rate 0.1",
    "range": "Features in [−1, 1]",
    "unscaled": "Features unscaled",
    "wide start": "Initial weights in [−1, 1]",
    "7:3": "Seven 7:3 splits",
}
# The fills also differ in lightness, so that they can be told apart without colour.
_FILLS = {AGREES: BLUE, CLOSE: "#9CCBEA", DIFFERS: "#FBE9D5"}


def in_paper(learner: str) -> pd.DataFrame:
    """One learner's entries in the paper's Table 4, for the six datasets that we have."""
    rows = printed("castro_table4").reset_index("learner")
    return rows[rows["learner"] == learner].reindex(list(SHIPPED))


def svm_in_paper() -> pd.DataFrame:
    """The SVM's entries, with Car's repeated as the target for its one-hot encoding."""
    rows = in_paper("svm")
    return pd.concat([rows, rows.loc[["car"]].set_axis([ONE_HOT_CAR])])


def svm_readings() -> dict[str, pd.DataFrame]:
    """The SVM's rates and verdicts under each reading, without and then with class weights."""
    readings = {
        "First reading": ("svm", None),
        "γ = 1/σ²": ("svm 1/sigma2", None),
        "C, σ swapped": ("svm swapped", None),
        "Scaled to [−1, 1]": ("svm", "range"),
        "Unscaled": ("svm", "unscaled"),
    }
    return {
        name + label: table4.entered_as("svm", method + suffix, guess)
        for suffix, label in (("", ""), (" weighted", ",\nweighted"))
        for name, (method, guess) in readings.items()
    }


def rates_grid(
    rows: Mapping[str, pd.DataFrame], xlabel: str = "Dataset", *, show_s: bool = False
) -> None:
    """A row of cells for each table. A cell has both rates, and the colour of their verdict.

    `show_s` adds the rule's s to each judged cell, from the table's own standard deviations.
    """
    columns = list(dict.fromkeys(name for table in rows.values() for name in table.index))
    _, ax = plt.subplots(figsize=(7.8, 1.4 + (0.6 if show_s else 0.44) * len(rows)))
    for height, table in enumerate(rows.values()):
        verdicts = table["verdict"].to_dict() if "verdict" in table else {}
        texts = pairs(table).str.replace(" ", "")
        if show_s and verdicts:
            s = table[[f"{rate}_sd" for rate in RATES]].clip(*YARDSTICK_BOUNDS["percent"])
            texts += [f"\ns = {first:.1f}/{second:.1f}" for first, second in s.to_numpy()]
        for name, text in texts.items():
            _cell(ax, columns.index(name), height, verdicts.get(name), text)
    labels = ["Car,\none-hot" if name == ONE_HOT_CAR else title(name) for name in columns]
    _finish_grid(ax, labels, list(rows), xlabel)


def seeds_grid(alone: pd.DataFrame, judged: pd.DataFrame) -> None:
    """The verdict on each entry from each seed alone, and from the mean of the seeds."""
    _, ax = plt.subplots(figsize=(7, 6))
    of_mean, labels = judged["verdict"].to_dict(), []
    for height, (name, learner) in enumerate(alone.index):
        for position, verdict in enumerate(alone.iloc[height]):
            _cell(ax, position, height, verdict)
        _cell(ax, alone.shape[1] + 1, height, of_mean[name, learner])
        labels.append(f"{title(name)}, {'SVM' if learner == 'svm' else learner}")
    _finish_grid(ax, [*map(str, alone.columns), "", "Mean"], labels, "Seed")


def _cell(ax: Axes, x: int, y: int, verdict: str | None, text: str = "") -> None:
    fill = _FILLS[verdict] if verdict else "white"
    ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="white", lw=2))
    ink, weight = "white" if verdict == AGREES else INK, "normal" if verdict else "bold"
    ax.text(x, y, text, ha="center", va="center", color=ink, weight=weight, fontsize=11.5)


def _finish_grid(ax: Axes, columns: list[str], rows: list[str], xlabel: str) -> None:
    ax.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(rows) - 0.5, -0.5), xlabel=xlabel)
    ax.set_xticks(range(len(columns)), columns)
    ax.set_yticks(range(len(rows)), rows)
    ax.tick_params(length=0, labelsize=11.5)
    ax.spines[:].set_visible(False)
    keys = [Patch(color=fill, label=verdict.capitalize()) for verdict, fill in _FILLS.items()]
    ax.legend(handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def differences(by_baseline: Mapping[str, pd.DataFrame]) -> None:
    """A row of two panels for each table of `table4.difference_verdicts`."""
    figure, axes = plt.subplots(len(by_baseline), 2, figsize=(7.5, 6.2), sharex="col")
    for panels, (baseline, table) in zip(axes, by_baseline.items(), strict=True):
        heights = np.arange(len(table))
        for ax, rate in zip(panels, RATES, strict=True):
            margin_band(ax, MARGIN)
            ax.hlines(heights, table[f"{rate}_low"], table[f"{rate}_high"], color=BLUE)
            ax.plot(table[rate], heights, "D", color=BLUE, ms=4.5)
            ax.plot(table[f"paper_{rate}"], heights, "o", color=PAPER, mfc="none", ms=11)
            ax.set(ylim=(len(table) - 0.5, -0.5), yticks=[])
        panels[0].set_yticks(heights, [title(name) for name in table.index])
        panels[0].set_title(f"Balanced minus {baseline}", loc="left", weight="bold")
        label_right(panels[1], list(table["verdict"]))
    for ax, rate in zip(axes[-1], RATES, strict=True):
        ax.set_xlabel(f"{rate.capitalize()} (points)")
    keys = [
        Line2D([], [], color=BLUE, marker="D", ms=4.5, label="Ours, with 95% interval"),
        Line2D([], [], color=PAPER, marker="o", mfc="none", ls="", ms=11, label="Paper"),
    ]
    figure.legend(handles=keys, loc="outside upper center", ncols=2)


def entries(judged: pd.DataFrame) -> pd.DataFrame:
    """The testable rows of `table4.verdicts`, as text."""
    rows = judged[judged["verdict"] != NOT_TESTABLE]
    errors = rows[[f"{rate}_se" for rate in RATES]].to_numpy()
    columns = {
        "paper": pairs(rows, "paper_", sd=True),
        "ours": pairs(rows),
        "standard error": [f"{first:.1f} / {second:.1f}" for first, second in errors],
        "verdict": rows["verdict"],
    }
    return titled(pd.DataFrame(columns))


def dataset_sizes(judged: pd.DataFrame) -> pd.DataFrame:
    """The paper's counts and our verdicts, from `castro.judge_table2`."""
    names = {"attributes": "features", "positives": "positives", "negatives": "negatives"}
    columns = {new: judged[f"paper_{old}"] for old, new in names.items()}
    return titled(pd.DataFrame(columns).assign(verdict=judged["verdict"]))


def guess_effects() -> pd.DataFrame:
    """For each guess, the networks' verdicts, the gain from balancing and the unstable fits."""
    stored, rows = table4.TABLE4_GUESSES.stored(), {}
    for guess, label in GUESSES.items():
        judged = table4.networks_under(guess)
        sensitivity = judged["sensitivity"].unstack()
        gain = (sensitivity.loc["balanced"] - sensitivity.loc["standard"])[RAREST].mean()
        unstable = stored["loss_rose"][stored["guess"] == guess].sum()
        counts = tally(judged["verdict"]).drop(NOT_TESTABLE).to_dict()
        rows[label] = {**counts, "gain": gain, "unstable": unstable}
    return pd.DataFrame.from_dict(rows, orient="index")
