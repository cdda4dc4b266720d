"""ROC curves, their areas, averages, operating points and uncertainty. It knows no learner."""

from roclib.roc._auc import auc
from roclib.roc._average import AverageCurve, mean_curve, median_curve
from roclib.roc._curve import OperatingPoint, RocCurve, roc_curve
from roclib.roc._uncertainty import (
    AucComparison,
    AucInterval,
    RocBand,
    auc_interval,
    compare_auc,
    guaranteed_threshold,
    roc_band,
)

__all__ = [
    "AucComparison",
    "AucInterval",
    "AverageCurve",
    "OperatingPoint",
    "RocBand",
    "RocCurve",
    "auc",
    "auc_interval",
    "compare_auc",
    "guaranteed_threshold",
    "mean_curve",
    "median_curve",
    "roc_band",
    "roc_curve",
]
