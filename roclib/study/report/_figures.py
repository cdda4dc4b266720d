"""The report's figures, each as an image in several formats. None uses pyplot or a display."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from numpy.typing import NDArray

from roclib._drawing import BLUE, VERMILION
from roclib.roc import DecisionCurve
from roclib.study._messages import shorten
from roclib.study.evaluate._findings import Achieved, Calibration, ColumnImpact

_WIDTH = 4.2  # inches: the type can still be read on a phone
_GREY, _GREEN = "#767676", "#009E73"
_LINES = [
    (BLUE, "-"),
    (VERMILION, "--"),
    (_GREEN, "-."),
    ("#CC79A7", (0, (5, 1))),
    ("#E69F00", (0, (3, 1, 1, 1, 1, 1))),
    ("#222222", (0, (1, 1))),
]
_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10.5,
    "legend.edgecolor": "none",
    "legend.fontsize": "small",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",  # The browser sets the text, so any script that it knows is shown.
    "svg.hashsalt": "roclib",  # The same study gives the same bytes.
    "text.parse_math": False,
}
_METADATA = {"svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]), "png": {"Software": None}}


def render(
    draw: Callable[..., None], arguments: Sequence[Any], formats: Iterable[str]
) -> dict[str, bytes]:
    """Give `draw` new axes, in a style that owes nothing to the user's, and save the figure."""
    images = {}
    with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure = Figure(figsize=(_WIDTH, _WIDTH), layout="constrained")
        draw(figure.add_subplot(), *arguments)
        for name in formats:
            figure.savefig(image := io.BytesIO(), format=name, dpi=300, metadata=_METADATA[name])
            images[name] = image.getvalue()
    return images


def roc_curves(
    ax: Axes, curves: Sequence[tuple[str, float | None, Mapping[str, NDArray]]], done: Achieved
) -> None:
    """Each curve has a name and an AUC. The first is the saved model's."""
    _square(ax, 1, "False positive rate (1 − specificity)", "True positive rate (sensitivity)")
    lines = [
        ax.plot(curve["fpr"], curve["tpr"], color=colour, linestyle=dashes)[0]
        for (_, _, curve), (colour, dashes) in zip(curves, cycle(_LINES))
    ]
    lines[0].set_zorder(3)
    point = 1 - done.specificity.value, done.sensitivity.value
    lines += ax.plot(*point, "ko", markeredgecolor="white", markersize=9, zorder=4)
    legend = ax.legend(lines, ["?"] * len(lines), loc="lower right", frameon=True)
    names = [_label(name, 22) + (f" (AUC {auc:.2f})" if auc else "") for name, auc, _ in curves]
    _name(legend, [*names, "Saved threshold"])


def calibration(ax: Axes, found: Calibration) -> None:
    predicted = [part.predicted for part in found.bins]
    observed = [part.observed for part in found.bins]
    top = max(*predicted, *(rate.high for rate in observed))
    _square(ax, min(1, 1.1 * top), "Predicted risk", "Observed event rate")
    ax.lines[0].set_label("Perfect calibration")
    if curve := found.curve:
        ax.plot(curve["predicted"], curve["observed"], color=VERMILION, label="Loess curve")
    ax.vlines(predicted, [r.low for r in observed], [r.high for r in observed], BLUE, linewidth=1)
    ax.plot(predicted, [r.value for r in observed], "o", color=BLUE, label="Bins of similar risk")
    ax.figure.legend(loc="outside upper right", ncols=2)
    _set_height(ax, _WIDTH + 0.2)


def decision_curve(ax: Axes, curve: DecisionCurve) -> None:
    curve.plot(ax=ax, label="Model", color=BLUE)
    top = ax.get_ylim()[1]  # a little above the event rate
    useful = curve.thresholds[curve.net_benefit > 0.05 * top]
    ax.set(xlabel="Threshold probability", xlim=(0, min(1, 1.2 * max([top, *useful]) + top / 2)))
    ax.xaxis.set_major_formatter(_percent)
    _set_height(ax, _WIDTH - 0.6)


def impact(ax: Axes, column: ColumnImpact, neighbours: Sequence[ColumnImpact]) -> None:
    """On the same scale as its neighbours, so that their gaps can be compared."""
    top = max(curve.risks.max() for other in neighbours for curve in other.curves)
    _set_height(ax, 2.9 + 0.21 * (len(column.curves) + 1))
    lines = [
        ax.plot(curve.percentiles, curve.risks, color=colour, linestyle=dashes)[0]
        for curve, (colour, dashes) in zip(column.curves, _LINES, strict=False)
    ]
    lines.append(ax.axhline(column.median_risk, color=_GREY, linestyle=":", linewidth=1.2))
    ax.set(xlabel="Percentile of predicted risk", ylabel="Predicted risk", xlim=(0, 100))
    ax.set_ylim(0, 1.04 * top)
    ax.yaxis.set_major_formatter(_percent)
    legend = ax.figure.legend(lines, ["?"] * len(lines), loc="outside upper left")
    legend.set_title(_label(column.column, 40))
    legend.get_title().set_fontweight("bold")
    legend.set_alignment("left")
    _name(legend, [*(_label(curve.label, 44) for curve in column.curves), "Median of all rows"])


def weight_profiles(ax: Axes, weights: pd.DataFrame, model: str, most: int) -> None:
    medians = np.median(weights.to_numpy(), axis=0)
    heaviest = np.argsort(-np.abs(medians), stable=True)[:most]
    shown = heaviest[np.argsort(medians[heaviest], stable=True)]
    heights = np.arange(len(shown))
    _set_height(ax, 1.4 + 0.24 * len(shown))
    ax.axvline(0, color=_GREY, linewidth=1)
    runs = ax.plot(weights.to_numpy()[:, shown].T, heights, ".-", color=BLUE, alpha=0.3, lw=0.8)
    (median,) = ax.plot(medians[shown], heights, "ko", markersize=4.5)
    ax.set_yticks(heights, [_label(str(weights.columns[i]), 26) for i in shown], fontsize="small")
    ax.set(xlabel="Standardised weight", ylim=(-0.6, len(shown) - 0.4))
    ax.grid(axis="y", color="#e6e6e6")
    names = ["One fit", "Median"]
    ax.figure.legend([runs[0], median], names, loc="outside upper right", ncols=2, title=model)


def _name(legend: Legend, names: Iterable[str]) -> None:
    """A legend skips a label that starts with an underscore, so names are put in afterwards."""
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def _square(ax: Axes, top: float, xlabel: str, ylabel: str) -> None:
    ax.plot([0, top], [0, top], color=_GREY, linestyle=":", linewidth=1.2)
    limits = -0.02 * top, 1.02 * top
    ax.set(xlim=limits, ylim=limits, aspect="equal", xlabel=xlabel, ylabel=ylabel)
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
    for axis in ax.xaxis, ax.yaxis:
        axis.set_major_formatter(_percent)
    _set_height(ax, _WIDTH - 0.2)


def _percent(share: float, _position: float) -> str:
    return f"{round(100 * share, 6) + 0:g}%"


def _set_height(ax: Axes, inches: float) -> None:
    assert isinstance(ax.figure, Figure)
    ax.figure.set_figheight(inches)


def _label(name: str, width: int) -> str:
    """At most as wide as `width` ordinary letters, so that it leaves room for the axes."""
    length = width
    while sum(map(_letter_width, label := shorten(name, length))) > width:
        length -= 1
    return label


def _letter_width(letter: str) -> float:
    if letter in "MWmw@%" or letter > "\u052f":  # past Latin, Greek and Cyrillic
        return 1.8
    return 1.25 if letter.isupper() else 1
