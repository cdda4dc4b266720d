"""What a practitioner would try first. Each chooses its settings within its training rows."""

from typing import Self

from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from roclib.utils import held_out_auc, tuned_logistic


def inner_folds(n_splits: int) -> StratifiedKFold:
    return StratifiedKFold(n_splits, shuffle=True, random_state=0)


def logistic() -> LogisticRegressionCV:
    """Logistic regression, with C from 0.001 to 100 by four-fold cross-validation."""
    return tuned_logistic(inner_folds(4))


class TunedSVM(BaseEstimator):
    """An RBF SVM for standardised columns, with C and γ by three-fold cross-validation."""

    def fit(self, X: NDArray, y: NDArray) -> Self:
        grid = {"C": [0.3, 3, 30], "gamma": [share / X.shape[1] for share in (0.04, 0.2, 1)]}
        self.search_ = GridSearchCV(SVC(), grid, cv=inner_folds(3), scoring=held_out_auc).fit(X, y)
        return self

    def decision_function(self, X: NDArray) -> NDArray:
        return self.search_.decision_function(X)


def boosting() -> HistGradientBoostingClassifier:
    """A hundred trees, shallower and with smaller leaves than the defaults, for small tables."""
    return HistGradientBoostingClassifier(max_depth=3, min_samples_leaf=10, random_state=0)


def rivals() -> dict[str, BaseEstimator]:
    return {"logistic": logistic(), "RBF SVM": TunedSVM(), "boosting": boosting()}
