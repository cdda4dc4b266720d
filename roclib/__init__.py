"""Learning in ROC space. To read the algorithms, start with `roclib/reference.py`.

The names in `__all__` are public, as are those in the `__all__` of `roclib.datasets`,
`roclib.reference` and `roclib.utils`. Later releases keep them.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from roclib import _moved

__all__ = [
    "AucComparison",
    "AucInterval",
    "AverageCurve",
    "Calibration",
    "DecisionCurve",
    "EvolutionStrategy",
    "Impact",
    "Mutation",
    "OperatingPoint",
    "RiskModel",
    "RocBand",
    "RocCurve",
    "RogerClassifier",
    "ScorecardClassifier",
    "SplitErrorMLP",
    "StudyResult",
    "ValidationResult",
    "WeightProfiles",
    "auc",
    "auc_interval",
    "calibration",
    "compare_auc",
    "compare_auc_unpaired",
    "datasets",
    "decision_curve",
    "find_lambdas",
    "guaranteed_threshold",
    "impact",
    "load_model",
    "mean_curve",
    "median_curve",
    "roc_band",
    "roc_curve",
    "run_study",
    "summarize",
    "weight_profiles",
]

# Each is imported when it is first used, so that the command can handle Ctrl-C from its start.
# The first of `_EXPORTERS` that has a name of `__all__` provides it.
_EXPORTERS = "roc", "roger", "mlp", "scorecard", "explain", "study"
_MODULES = *_EXPORTERS, "datasets", "reference", "utils"

if TYPE_CHECKING:
    from roclib import datasets
    from roclib import reference as reference
    from roclib import study as study
    from roclib import utils as utils
    from roclib.explain import Impact, WeightProfiles, impact, weight_profiles
    from roclib.mlp import SplitErrorMLP, find_lambdas
    from roclib.roc import (
        AucComparison,
        AucInterval,
        AverageCurve,
        Calibration,
        DecisionCurve,
        OperatingPoint,
        RocBand,
        RocCurve,
        auc,
        auc_interval,
        calibration,
        compare_auc,
        compare_auc_unpaired,
        decision_curve,
        guaranteed_threshold,
        mean_curve,
        median_curve,
        roc_band,
        roc_curve,
        summarize,
    )
    from roclib.roger import EvolutionStrategy, Mutation, RogerClassifier
    from roclib.scorecard import ScorecardClassifier
    from roclib.study import RiskModel, StudyResult, ValidationResult, load_model, run_study
else:  # A type checker that saw `__getattr__` would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _MODULES:
            return _import_module(f"roclib.{name}")
        if name in __all__:
            for module in map(__getattr__, _EXPORTERS):
                if hasattr(module, name):
                    return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'roclib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_MODULES, *__all__})


_moved.forward_moved_modules()
