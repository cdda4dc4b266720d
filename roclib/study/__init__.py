"""The whole study on a reader's own table: read it, check it, compare models, and report."""

from roclib.study._model import RiskModel, load_model
from roclib.study._study import StudyResult, run_study

__all__ = ["RiskModel", "StudyResult", "load_model", "run_study"]
