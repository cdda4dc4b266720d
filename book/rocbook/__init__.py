"""What only the book needs. Unlike roclib, this package may change in any release.

What every chapter shares is imported from here. `rocbook.figures` has a module for each chapter's
figures, and `rocbook.replication` holds the two papers' experiments.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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

# A name is imported when it is first used, so that a process which only runs experiments does not
# load matplotlib. Each is looked for in these modules, in this order.
_MODULES = "claims", "checkers", "tables", "theme", "sliders", "figures.differences"

if not TYPE_CHECKING:  # A type checker that saw `__getattr__` would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in __all__:
            for module in _MODULES:
                if hasattr(home := import_module(f"rocbook.{module}"), name):
                    return getattr(home, name)
        raise AttributeError(f"module 'rocbook' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
