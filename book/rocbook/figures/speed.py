"""The figure of the page on speed."""

import matplotlib.pyplot as plt
import pandas as pd

from rocbook.theme import INK, ROGER, SVM


def scaling(by_rows: pd.DataFrame, by_columns: pd.DataFrame, n_log_n: pd.Series) -> None:
    """Both tables hold the seconds per evaluation of "roclib" and of the "floor"."""
    _, axes = plt.subplots(1, 2, figsize=(8, 4), sharey=True)
    for ax, table in zip(axes, (by_rows, by_columns), strict=True):
        ax.loglog(1e3 * table["floor"], "s--", color=SVM, ms=5, label="Scoring and sorting")
        ax.loglog(1e3 * table["roclib"], "o-", color=ROGER, ms=5, label="ROGER")
    axes[0].loglog(1e3 * n_log_n, ":", color=INK, zorder=3, lw=1.2, label="n log n")
    axes[0].set(xlabel="Rows, with 30 features", ylabel="Milliseconds per evaluation")
    axes[1].set(xlabel="Features, with 10,000 rows")
    axes[1].legend(*axes[0].get_legend_handles_labels(), loc="lower right", fontsize="small")
