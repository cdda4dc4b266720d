"""Figures of the chapter on scorecards."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from rocbook.figures.comparisons import margin_band
from rocbook.live_card import show_card
from rocbook.theme import INK, POSITIVE, ROGER, roc_axes


def card_to_tick(card: dict[str, Any]) -> None:
    """The card of `card_data`, with its total, its risk and its point on the ROC curve."""
    items, totals = card["items"], card["totals"]
    total = sum(item["points"] for item in items if item["ticked"])
    chosen = next(row for row in totals if row["total"] == total)

    still, (form, ax) = plt.subplots(1, 2, figsize=(7.5, 3.7))
    for row, item in enumerate(items):
        box = "☑" if item["ticked"] else "☐"
        form.text(0, row, f"{box} {item['question']}", parse_math=False)
        form.text(0.95, row, f"{item['points']:+d}".replace("-", "−"), ha="right")
    form.text(0, len(items) + 0.3, f"Total {total}, risk {chosen['risk']}", weight="bold")
    form.set(ylim=(len(items) + 0.6, -0.8))
    form.set_axis_off()

    fpr, tpr = ([*(row[rate] for row in totals), 0] for rate in ("fpr", "tpr"))
    roc_axes(ax).plot(fpr, tpr, "o-", color=INK, markersize=4)
    mark = {"color": POSITIVE, "markersize": 11, "label": f"Total ≥ {total}"}
    ax.plot(chosen["fpr"], chosen["tpr"], "o", **mark)
    ax.legend(loc="lower right", handletextpad=0)
    show_card(card, still)


def against_positives(
    differences: Mapping[str, "pd.Series[float]"], positives: "pd.Series[int]"
) -> None:
    """A panel for each baseline: each dataset's difference against its number of positives."""
    figure, axes = plt.subplots(1, len(differences), figsize=(7.5, 3.4), sharey=True)
    for ax, (baseline, gaps) in zip(axes, differences.items(), strict=True):
        margin_band(ax, horizontal=True)
        ax.semilogx(positives[gaps.index], gaps, "o", color=ROGER, markersize=5)
        ax.set_xticks([10, 30, 100, 300], ["10", "30", "100", "300"])
        ax.minorticks_off()
        ax.set_title(baseline, fontsize="medium")
    axes[0].set_ylabel("Test AUC of our card\nminus that of the baseline")
    figure.supxlabel("Positives in the dataset (logarithmic scale)", fontsize="medium")
