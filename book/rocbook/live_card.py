"""A scorecard whose items can be ticked. A script builds it, and a still stands in on paper."""

import io
import json
import sys
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rocbook.theme import POSITIVE

if TYPE_CHECKING:  # The book's tools import this module, and do not need scikit-learn.
    from roclib import ScorecardClassifier

# JupyterLab runs this form of an output, and prefers it to a picture.
SCRIPT_MIME = "application/javascript"


def card_data(
    model: "ScorecardClassifier", X: pd.DataFrame, y: ArrayLike, *, row: int = 0
) -> dict[str, Any]:
    """The card as it is printed, with the answers of the row of `X` at position `row` ticked.

    Each possible total has its risk, and the rates on `X` and `y` of the rule that predicts
    positive from that total upwards.
    """
    if model.items_.empty:
        raise ValueError("the card has no item to tick")
    if X.select_dtypes(["number", "bool"]).dropna().shape != X.shape:
        raise ValueError("a card to tick needs numeric features without missing values")
    totals, positive = model.points(X), np.asarray(y) == model.classes_[1]
    questions, risks = (table.splitlines()[1:] for table in str(model).split("\n\n"))
    return {
        "items": [
            {
                "question": question.rsplit(maxsplit=1)[0],
                "feature": feature,
                "cut": cut,
                "points": points,
                "ticked": bool(X[feature].iloc[row] > cut),
            }
            for question, (feature, cut, points) in zip(questions, model.items_.values, strict=True)
        ],
        "totals": [
            {
                "total": int(total),
                "risk": risk,
                "fpr": float(np.mean(totals[~positive] >= int(total))),
                "tpr": float(np.mean(totals[positive] >= int(total))),
            }
            for total, risk in map(str.split, risks)
        ],
    }


def card_script(card: dict[str, Any]) -> str:
    """A script that builds the card beside its own tag, or in the output of a notebook's cell."""
    code, style = (
        files("rocbook").joinpath(f"live_card.{kind}").read_text("utf-8") for kind in ("js", "css")
    )
    # A feature's name must not be able to close the script's tag.
    arguments = json.dumps(card | {"style": style, "colour": POSITIVE}).replace("<", "\\u003c")
    return (
        f"{{\n{code}\nbuildCard(document.currentScript?.parentElement ?? element, {arguments});}}"
    )


def show_card(card: dict[str, Any], still: Figure) -> None:
    """Display the card of `card_data` as the one output of a cell. `still` is closed here."""
    from IPython.display import display

    plt.close(still)
    drawing = io.StringIO()
    still.savefig(drawing, format="svg", bbox_inches="tight", metadata={"Date": None})
    forms = {
        "image/svg+xml": drawing.getvalue(),
        "text/plain": f"<Figure with a card to tick: {len(card['items'])} items>",
    }
    if "google.colab" not in sys.modules:  # The script needs JupyterLab's `element`.
        forms[SCRIPT_MIME] = card_script(card)
    display(forms, raw=True)
