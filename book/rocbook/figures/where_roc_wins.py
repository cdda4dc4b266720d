"""Figures for the chapter on outliers, wrong labels and the partial AUC."""

from collections.abc import Mapping

import pandas as pd

from rocbook.replication.verdicts import Difference
from rocbook.tables import show_table
from rocbook.theme import GUIDE, LOGISTIC, PALETTE, ROGER, roc_axes
from roclib import RocCurve

Gains = Mapping[str, Difference]


def crossing_curves(curves: Mapping[str, RocCurve], max_fpr: float) -> None:
    """Three test ROC curves, with the false positive rates up to `max_fpr` shaded."""
    ax = roc_axes()
    ax.axvspan(0, max_fpr, color=GUIDE, alpha=0.2, linewidth=0)
    styles = (LOGISTIC, "--"), (ROGER, ":"), (PALETTE[4], "-")
    for (name, curve), (colour, dashes) in zip(curves.items(), styles, strict=True):
        ax.plot(curve.fpr, curve.tpr, dashes, color=colour, label=name)
    ax.legend(loc="lower right", fontsize="small", frameon=True, edgecolor="w", framealpha=1)


def result_table(columns: Mapping[str, Gains]) -> None:
    """Each difference as its mean ± half the width of its interval, with its result."""

    def cell(gap: Difference) -> str:
        mean = round(gap.mean, 3) + 0.0  # Adding 0 turns a negative zero into a positive one.
        return f"{mean:+.3f} ± {gap.high - gap.mean:.3f} {gap.result()}".replace("-", "−")

    cells = {
        column: {row: cell(gap) for row, gap in gaps.items()} for column, gaps in columns.items()
    }
    show_table(pd.DataFrame(cells))
