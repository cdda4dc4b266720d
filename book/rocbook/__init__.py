"""What only the book needs. Unlike roclib, this package may change in any release.

What every chapter shares is imported from here. `rocbook.figures` has a module for each chapter's
figures, and `rocbook.replication` holds the two papers' experiments.
"""

from rocbook.checkers import function_checker, value_checker
from rocbook.claims import claim
from rocbook.figures.differences import interval_panels
from rocbook.sliders import Panel, line, points, roc_panel, show_slider
from rocbook.tables import show_table
from rocbook.theme import (
    BALANCED,
    GUIDE,
    INK,
    LOGISTIC,
    NEGATIVE,
    PALETTE,
    PAPER,
    POSITIVE,
    ROGER,
    SENSITIVE,
    STANDARD,
    SVM,
    roc_axes,
    use_theme,
)

__all__ = [
    "BALANCED",
    "GUIDE",
    "INK",
    "LOGISTIC",
    "NEGATIVE",
    "PALETTE",
    "PAPER",
    "POSITIVE",
    "ROGER",
    "SENSITIVE",
    "STANDARD",
    "SVM",
    "Panel",
    "claim",
    "function_checker",
    "interval_panels",
    "line",
    "points",
    "roc_axes",
    "roc_panel",
    "show_slider",
    "show_table",
    "use_theme",
    "value_checker",
]
