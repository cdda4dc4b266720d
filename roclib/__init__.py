"""Learning in ROC space. To read the algorithms, start with `roclib/reference.py`.

The names in `__all__` are public, as are those in the `__all__` of `roclib.datasets`,
`roclib.reference` and `roclib.utils`. Later releases keep them.
"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

from roclib import _moved, datasets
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

# These are imported when they are first used.
_LAZY_MODULES = "reference", "study", "utils"
_STUDY_NAMES = "RiskModel", "StudyResult", "load_model", "run_study"

if TYPE_CHECKING:
    from roclib import reference as reference
    from roclib import study as study
    from roclib import utils as utils
    from roclib.study import RiskModel, StudyResult, load_model, run_study
else:  # A type checker that saw `__getattr__` would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return _import_module(f"roclib.{name}")
        if name in _STUDY_NAMES:
            return getattr(_import_module("roclib.study"), name)
        raise AttributeError(f"module 'roclib' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY_MODULES, *_STUDY_NAMES})


_moved.forward_moved_modules()
