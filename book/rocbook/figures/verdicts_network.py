"""Figures and tables of the verdicts on Castro and Braga, from the stored experiments."""

from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from rocbook.experiments import table4
from rocbook.experiments.table4 import MARGIN, ONE_HOT_CAR, OUR_CHOICES
from rocbook.figures.imbalanced import pairs, title, titled
from rocbook.replication.castro import RATES, SHIPPED
from rocbook.replication.printed import printed
from rocbook.replication.verdicts import (
    AGREES,
    BETTER,
    CLOSE,
    DIFFERS,
    NOT_TESTABLE,
    WORSE,
    Difference,
    mean_interval,
    paired_difference,
    tally,
)
from rocbook.theme import BLUE, GUIDE, INK, PAPER

RAREST = ["car", "yeast", "abalone"]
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


def svm_readings() -> dict[str, pd.DataFrame]:
    """The SVM's rates and verdicts under each reading, without and then with class weights."""
    readings = {
        "As we read it": ("svm", None),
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


def rates_grid(rows: Mapping[str, pd.DataFrame], xlabel: str = "Dataset") -> None:
    """A row of cells for each table. A cell has both rates, and the colour of their verdict."""
    columns = list(dict.fromkeys(name for table in rows.values() for name in table.index))
    _, ax = plt.subplots(figsize=(7.8, 1.4 + 0.44 * len(rows)))
    for height, table in enumerate(rows.values()):
        verdicts = table["verdict"].to_dict() if "verdict" in table else {}
        for name, text in pairs(table).items():
            _cell(ax, columns.index(name), height, verdicts.get(name), text.replace(" ", ""))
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
            ax.axvspan(-MARGIN, MARGIN, color=GUIDE, alpha=0.2, linewidth=0)
            ax.axvline(0, color=GUIDE, linewidth=1)
            ax.hlines(heights, table[f"{rate}_low"], table[f"{rate}_high"], color=BLUE)
            ax.plot(table[rate], heights, "D", color=BLUE, ms=4.5)
            ax.plot(table[f"paper_{rate}"], heights, "o", color=PAPER, mfc="none", ms=11)
            ax.set(ylim=(len(table) - 0.5, -0.5), yticks=[])
        panels[0].set_yticks(heights, [title(name) for name in table.index])
        panels[0].set_title(f"Balanced minus {baseline}", loc="left", weight="bold")
        right = panels[1].secondary_yaxis("right")
        right.set_ticks(heights, list(table["verdict"]))
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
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


def claim_verdict(gaps: Iterable[Difference], margin: float = MARGIN) -> str:
    """The verdict on a claim which says that each of these differences is positive.

    >>> large, small, none = Difference(9, 8, 10), Difference(2, 1, 3), Difference(0, -1, 1)
    >>> [claim_verdict(gaps) for gaps in ([large], [large, none], [small], [none])]
    ['agrees', 'close', 'close', 'differs']
    """
    gaps = list(gaps)
    results = {gap.result(margin) for gap in gaps}
    if WORSE in results or all(gap.sign < 1 for gap in gaps):
        return DIFFERS
    return AGREES if results == {BETTER} else CLOSE


def prose_claims() -> pd.DataFrame:
    """A row for each claim in the paper's text, with our evidence and the verdict."""
    untestable = {
        "Table 3 gives the best settings of a grid search (§4.2).": (
            "The paper gives neither the grid nor the criterion."
        ),
        "The method's solutions are robust (§1).": "The paper does not define robustness.",
        "Resampling works, and genetic algorithms are slow and hard to tune (§1).": (
            "The paper cites other studies for these claims, and does not test them."
        ),
    }
    rows = _gaussian_claims() + _table4_claims()
    rows += [(statement, reason, NOT_TESTABLE) for statement, reason in untestable.items()]
    return pd.DataFrame(rows, columns=["Claim", "Evidence", "Verdict"])


def _gaussian_claims() -> list[tuple[str, str, str]]:
    def rows_of(setting: str, variant: str = OUR_CHOICES) -> pd.DataFrame:
        rows = table4.gaussian_samples(variant).set_index("sample")
        rows = rows[rows["setting"] == setting]
        return rows.assign(unevenness=(rows["specificity"] - rows["sensitivity"]).abs())

    def gap(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> Difference:
        return mean_interval((first[measure] - second[measure]).dropna())

    def row(statement: str, evidence: str, *gaps: Difference) -> tuple[str, str, str]:
        return statement, evidence.format(*(f"{gap:.1f}" for gap in gaps)), claim_verdict(gaps)

    standard, balanced, sensitive = map(rows_of, ("standard", "balanced", "sensitive"))
    equal = rows_of("standard", "equal classes")
    errors = [gap(other, standard, "overall_error") for other in (balanced, sensitive)]
    return [
        (
            "With λ⁺ = λ⁻ = 1, training minimises the overall error (§3.4).",
            f"The balanced network's error is higher by {errors[0]:.3f}, and the sensitive "
            f"network's by {errors[1]:.3f}.",
            # This error is not a rate, so the margin in points does not apply.
            claim_verdict(errors, margin=0),
        ),
        row(
            "λ⁺ and λ⁻ control the trade-off between the two rates (§3.4).",
            "Balancing raises the sensitivity by {} and lowers the specificity by {}.",
            gap(balanced, standard, "sensitivity"),
            gap(standard, balanced, "specificity"),
        ),
        row(
            "Class imbalance makes the standard network's two rates unequal (§4.1).",
            "With classes of equal size, the gap between the rates is smaller by {}.",
            gap(standard, equal, "unevenness"),
        ),
        row(
            "Balancing brings the two rates closer together (§4.1).",
            "The gap between the rates is smaller by {}.",
            gap(standard, balanced, "unevenness"),
        ),
        row(
            "λ⁻ = 100 gives the highest sensitivity and a low specificity (§4.1).",
            "Compared with balancing, sensitivity is higher by {} and specificity lower by {}.",
            gap(sensitive, balanced, "sensitivity"),
            gap(balanced, sensitive, "specificity"),
        ),
        row(
            "The operating point depends on the sizes of the classes (§5).",
            "With classes of equal size, the standard network's sensitivity is higher by {}.",
            gap(equal, standard, "sensitivity"),
        ),
        row(
            "A small sample can change the operating point (§5).",
            "With 20 positives, the balanced network's sensitivity is higher by only {}.",
            gap(rows_of("balanced", "20 positives"), balanced, "sensitivity"),
        ),
        row(
            "Unequal noise in the classes can change the operating point (§5).",
            "If the positives' standard deviation is doubled, the balanced network's sensitivity "
            "is lower by {}.",
            gap(balanced, rows_of("balanced", "noisy positives"), "sensitivity"),
        ),
    ]


def _table4_claims() -> list[tuple[str, str, str]]:
    seeds = table4.by_seed()

    def lean(method: str, names: Iterable[str]) -> dict[str, Difference]:
        own = seeds[seeds["method"] == method]
        parts = {name: own[own["dataset"] == name] for name in names}
        return {k: paired_difference(v["specificity"], v["sensitivity"]) for k, v in parts.items()}

    def row(statement: str, finding: str, gaps: Mapping[str, Difference]) -> tuple[str, str, str]:
        results = {title(name): gap.result(MARGIN) for name, gap in gaps.items()}
        others = [f"{name}: {result}." for name, result in results.items() if result != BETTER]
        count = f"{finding} on {len(gaps) - len(others)} of {len(gaps)} datasets."
        return statement, " ".join([count, *others]), claim_verdict(gaps.values())

    over = {baseline: table4.gaps("balanced", baseline) for baseline in ("standard", "svm")}
    gains = pd.DataFrame({k: {name: gap.mean for name, gap in v.items()} for k, v in over.items()})
    least, most = gains.loc[RAREST].min(), gains.drop(RAREST).max()
    return [
        row(
            "Standard training favours the common class (§1).",
            "The specificity is above the sensitivity",
            lean("standard", SHIPPED),
        ),
        row(
            "Balancing improves the network's performance (abstract).",
            "The balanced accuracy is higher",
            table4.gaps("balanced", "standard", "balanced_accuracy"),
        ),
        row(
            "The balanced network is always more sensitive than the standard one (§4.2).",
            "It is more sensitive",
            over["standard"],
        ),
        row(
            "The balanced network is always more sensitive than the SVM (§4.2).",
            "It is more sensitive",
            over["svm"],
        ),
        (
            "Its advantage is largest on the most imbalanced datasets (§4.2).",
            f"On Car, Yeast and Abalone, its sensitivity is at least {least['standard']:.0f} above "
            f"the standard network's and {least['svm']:.0f} above the SVM's. Elsewhere the largest "
            f"differences are {most['standard']:.0f} and {most['svm']:.0f}.",
            AGREES if (least > most).all() else DIFFERS,
        ),
        row(
            "Its two rates are closer together than the standard network's (§4.2).",
            "They are closer",
            table4.gaps("standard", "balanced", "unevenness"),
        ),
        row(
            "Its two rates are closer together than the SVM's (§4.2).",
            "They are closer",
            table4.gaps("svm", "balanced", "unevenness"),
        ),
        row(
            "Its test rates can still be unequal, as on Breast and Glass (§4.2).",
            "The specificity is above the sensitivity",
            lean("balanced", ["wpbc", "glass"]),
        ),
    ]
