"""The whole study on a reader's own table: read it, check it, compare models, and report.

Only the names in `__all__` are public. Every module and folder below this one is private, and may
change. The folders are the stages that a table passes, and each imports only from earlier ones:

    read/       from a file or a DataFrame to named columns of cells
    columns/    from cells to an outcome, groups and typed predictors
    model/      fit, save, load and apply a model
    evaluate/   cross-validation, external validation, confidence intervals and explanations
    report/     text, tables, figures, HTML and JSON

`_messages` serves them all. `_study` runs them for a study, and `_risk_model` for scoring and
validation. `_cli` parses the `roclib` command line, and `_commands` carries it out.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

__all__ = [
    "RiskModel",
    "StudyResult",
    "ValidationResult",
    "assign_folds",
    "cross_validated_auc",
    "load_model",
    "read_plain_table",
    "run_study",
]

# Each is imported when it is first used, so that the command can handle Ctrl-C from its start.
_EXPORTERS = "columns._plain_table", "evaluate._own_scores", "_risk_model", "_study"

if TYPE_CHECKING:
    from roclib.study._risk_model import RiskModel, ValidationResult, load_model
    from roclib.study._study import StudyResult, run_study
    from roclib.study.columns._plain_table import read_plain_table
    from roclib.study.evaluate._own_scores import assign_folds, cross_validated_auc
else:

    def __getattr__(name: str) -> object:
        if name in __all__:
            for exporter in _EXPORTERS:
                if hasattr(module := _import_module(f"{__name__}.{exporter}"), name):
                    return getattr(module, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
