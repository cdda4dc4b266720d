"""The whole study on a reader's own table: read it, check it, compare models, and report."""

from roclib.study._study import StudyResult, run_study
from roclib.study.model._risk_model import RiskModel, load_model

__all__ = ["RiskModel", "StudyResult", "load_model", "run_study"]
