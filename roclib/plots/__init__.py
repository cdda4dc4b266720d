"""Figures and tables for the book. This package serves the book, and may change in any release.

It draws results and computes none. What every chapter shares is imported from here; a chapter's
own figures are in a module named after it, such as ``roclib.plots.roc_space``.
"""

from roclib.plots._checker import function_checker, value_checker
from roclib.plots._differences import interval_panels
from roclib.plots._slider import Panel, line, points, roc_panel, show_slider
from roclib.plots._table import show_table
from roclib.plots._theme import (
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
