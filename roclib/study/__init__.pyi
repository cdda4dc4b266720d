from ._risk_model import RiskModel as RiskModel
from ._risk_model import ValidationResult as ValidationResult
from ._risk_model import load_model as load_model
from ._study import StudyResult as StudyResult
from ._study import run_study as run_study
from .columns._plain_table import read_plain_table as read_plain_table
from .evaluate._intervals import assign_folds as assign_folds
from .evaluate._intervals import cross_validated_auc as cross_validated_auc
