"""The baseline that a practitioner would try first, and the folds in which it is tuned."""

from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedKFold

from roclib.utils import held_out_auc, tuned_logistic


def inner_folds(n_splits: int) -> StratifiedKFold:
    return StratifiedKFold(n_splits, shuffle=True, random_state=0)


def logistic() -> LogisticRegressionCV:
    """Logistic regression, with C from 0.001 to 100 by the AUC in four inner folds."""
    return tuned_logistic(inner_folds(4), scoring=held_out_auc)
