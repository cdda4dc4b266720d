"""Learning in ROC space. The names in `__all__` are public, and later releases keep them."""

from roclib import _moved, datasets
from roclib.explain import Impact, WeightProfiles, impact, weight_profiles
from roclib.mlp import SplitErrorMLP, find_lambdas
from roclib.roc import (
    AucComparison,
    AucInterval,
    AverageCurve,
    OperatingPoint,
    RocBand,
    RocCurve,
    auc,
    auc_interval,
    compare_auc,
    guaranteed_threshold,
    mean_curve,
    median_curve,
    roc_band,
    roc_curve,
)
from roclib.roger import EvolutionStrategy, RogerClassifier
from roclib.study import RiskModel, StudyResult, load_model, run_study

__all__ = [
    "AucComparison",
    "AucInterval",
    "AverageCurve",
    "EvolutionStrategy",
    "Impact",
    "OperatingPoint",
    "RiskModel",
    "RocBand",
    "RocCurve",
    "RogerClassifier",
    "SplitErrorMLP",
    "StudyResult",
    "WeightProfiles",
    "auc",
    "auc_interval",
    "compare_auc",
    "datasets",
    "find_lambdas",
    "guaranteed_threshold",
    "impact",
    "load_model",
    "mean_curve",
    "median_curve",
    "roc_band",
    "roc_curve",
    "run_study",
    "weight_profiles",
]

_moved.forward_moved_modules()
