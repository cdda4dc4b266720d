"""Figures for the chapter on calibration and decisions."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
from numpy.typing import NDArray

from rocbook.sliders import Panel, line, roc_panel, show_slider
from rocbook.theme import GUIDE, INK, PALETTE, roc_axes
from roclib import Calibration, RocCurve

_DASHES = "--", "-", "-."
_RISK, _OBSERVED = "Predicted risk", "Fraction of positives"


def changed_risks(
    name: str, results: Mapping[float, Calibration], roc: RocCurve, stills: Sequence[float]
) -> None:
    """A slider over changes to the log-odds, which move the calibration curve but not the ROC."""
    curves = {value: result.curve() for value, result in results.items()}
    still, (left, right) = plt.subplots(1, 2, figsize=(8, 4.6))
    roc_axes(left).set(xlabel=_RISK, ylabel=_OBSERVED)
    for value, colour, dashes in zip(stills, PALETTE, _DASHES, strict=False):
        left.plot(*curves[value], dashes, color=colour, label=f"{value:g}")
    still.legend(title=name, loc="outside lower center", ncols=len(stills))
    roc_axes(right).plot(roc.fpr, roc.tpr, color=INK)

    limits = (-0.03, 1.03)
    diagonal = line([0, 1], [0, 1], GUIDE, dash="dot", width=1.2)
    moving = [[line(*curve, PALETTE[0], name="Calibration curve")] for curve in curves.values()]
    roc_line = line(roc.fpr, roc.tpr, name="ROC curve")
    show_slider(
        [
            Panel(_RISK, _OBSERVED, limits, limits, [diagonal], moving, square=True),
            roc_panel([roc_line]),
        ],
        name=name,
        steps=[f"{value:g}" for value in results],
        start=list(results).index(stills[1]),
        notes=[f"Intercept {r.intercept:z.2f}, slope {r.slope:.2f}" for r in results.values()],
        still=still,
    )


def recalibration_maps(scores: NDArray, risks: Mapping[str, NDArray]) -> None:
    """The risk that each method gives to each score."""
    _, ax = plt.subplots(figsize=(6.5, 4))
    for (name, risk), colour, dashes in zip(risks.items(), PALETTE[1:], _DASHES, strict=False):
        ax.plot(scores, risk, dashes, color=colour, label=name)
    ax.set(xlabel="Score of the weighted model", ylabel="Predicted risk")
    ax.legend(loc="upper left")
