"""Learning in ROC space. The names in `__all__` are public, and later releases keep them."""

from roclib import datasets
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

__all__ = [
    "AucComparison",
    "AucInterval",
    "AverageCurve",
    "EvolutionStrategy",
    "Impact",
    "OperatingPoint",
    "RocBand",
    "RocCurve",
    "RogerClassifier",
    "SplitErrorMLP",
    "WeightProfiles",
    "auc",
    "auc_interval",
    "compare_auc",
    "datasets",
    "find_lambdas",
    "guaranteed_threshold",
    "impact",
    "mean_curve",
    "median_curve",
    "roc_band",
    "roc_curve",
    "weight_profiles",
]
