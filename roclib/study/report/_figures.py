"""The report's figures, each as the address of an SVG image. None uses pyplot or a display."""

import base64
import functools
import io
import warnings
from collections.abc import Callable, Sequence
from typing import Concatenate, ParamSpec

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from roclib._drawing import BLUE, VERMILION
from roclib.study._messages import sentence_case, shorten
from roclib.study.evaluate._findings import Calibration, ColumnImpact, Evaluation
from roclib.study.model._scorer import MODEL_NAMES

MOST_WEIGHTS = 25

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
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "svg.fonttype": "none",  # The browser sets the text, so any script that it knows is shown.
    "svg.hashsalt": "roclib",  # The same study gives the same bytes.
    "text.parse_math": False,
}

Arguments = ParamSpec("Arguments")


def _image(draw: Callable[Concatenate[Axes, Arguments], None]) -> Callable[Arguments, str]:
    """Give `draw` new axes, in a style that owes nothing to the user's, and encode the result."""

    @functools.wraps(draw)
    def render(*args: Arguments.args, **kwargs: Arguments.kwargs) -> str:
        svg = io.BytesIO()
        with matplotlib.style.context(_STYLE, after_reset=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(figsize=(_WIDTH, _WIDTH), layout="constrained")
            draw(figure.add_subplot(), *args, **kwargs)
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            figure.savefig(svg, format="svg", metadata=metadata)
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()

    return render


@_image
def roc_curves(ax: Axes, evaluation: Evaluation) -> None:
    _square(ax, 1, "Other rows flagged (1 − specificity)", "Events flagged (sensitivity)")
    # A grid keeps the file small, and leaves no corner that belongs to one patient.
    fpr = np.linspace(0, 1, 201)
    for (name, found), (colour, dashes) in zip(evaluation.models.items(), _LINES, strict=False):
        ax.plot(
            [0, *fpr],
            np.append(0, found.curve.tpr_at(fpr)),
            color=colour,
            linestyle=dashes,
            label=f"{sentence_case(MODEL_NAMES[name])}, {found.auc.value:.2f}",
            zorder=3 if name == evaluation.chosen else 2,
        )
    if done := evaluation.models[evaluation.chosen].threshold.achieved:
        point = 1 - done.specificity.value, done.sensitivity.value
        ax.plot(*point, "ko", markeredgecolor="white", markersize=9, label="Threshold", zorder=4)
    ax.legend(loc="lower right", fontsize="small", frameon=True, edgecolor="none")


@_image
def calibration(ax: Axes, found: Calibration) -> None:
    predicted = [part.predicted for part in found.bins]
    observed = [part.observed for part in found.bins]
    top = max(*predicted, *(rate.high for rate in observed))
    _square(ax, min(1, 1.1 * top), "Predicted risk", "Share that had the event")
    ax.vlines(predicted, [r.low for r in observed], [r.high for r in observed], BLUE, linewidth=1)
    ax.plot(predicted, [rate.value for rate in observed], "o", color=BLUE)


@_image
def impact(ax: Axes, column: ColumnImpact, neighbours: Sequence[ColumnImpact]) -> None:
    """On the same scale as its neighbours, so that their gaps can be compared."""
    top = max(curve.risks.max() for other in neighbours for curve in other.curves)
    _set_height(ax, 2.7 + 0.21 * (len(column.curves) + 1))
    lines = [
        ax.plot(curve.percentiles, curve.risks, color=colour, linestyle=dashes)[0]
        for curve, (colour, dashes) in zip(column.curves, _LINES, strict=False)
    ]
    lines.append(ax.axhline(column.median_risk, color=_GREY, linestyle=":", linewidth=1.2))
    ax.set(xlabel="Percentile within the group", ylabel="Predicted risk", xlim=(0, 100))
    ax.set_ylim(0, 1.04 * top)
    ax.yaxis.set_major_formatter(_percent)
    # Legends skip a label that starts with an underscore, so the names are put in afterwards.
    legend = ax.figure.legend(lines, ["?"] * len(lines), loc="outside upper left", fontsize="small")
    names = [*(curve.label for curve in column.curves), "Median of all rows"]
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(_label(name, 44))


@_image
def weight_profiles(ax: Axes, weights: pd.DataFrame) -> None:
    medians = np.median(weights.to_numpy(), axis=0)
    heaviest = np.argsort(-np.abs(medians), stable=True)[:MOST_WEIGHTS]
    shown = heaviest[np.argsort(medians[heaviest], stable=True)]
    heights = np.arange(len(shown))
    _set_height(ax, 1.2 + 0.24 * len(shown))
    ax.axvline(0, color=_GREY, linewidth=1)
    runs = ax.plot(weights.to_numpy()[:, shown].T, heights, ".-", color=BLUE, alpha=0.3, lw=0.8)
    (median,) = ax.plot(medians[shown], heights, "ko", markersize=4.5)
    ax.set_yticks(heights, [_label(str(weights.columns[i]), 26) for i in shown], fontsize="small")
    ax.set(xlabel="Weight", ylim=(-0.6, len(shown) - 0.4))
    ax.grid(axis="y", color="#e6e6e6")
    ax.figure.legend(
        [runs[0], median],
        ["One fit", "Median"],
        loc="outside upper right",
        ncols=2,
        fontsize="small",
    )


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
