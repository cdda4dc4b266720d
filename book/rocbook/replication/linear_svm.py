"""Linear SVMs that give the same answer on every CPU."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linprog
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from roclib.utils import matrix_product

_FLOATS = [np.float64, np.float32]


class LinearSVM(ClassifierMixin, BaseEstimator):
    """`SVC(kernel="linear")`, but with its dot products summed in a fixed order.

    SVC takes them from BLAS, whose last digit depends on the CPU. At a high cost and a loose
    tolerance the solver then stops elsewhere, and a test AUC moves in its third decimal.
    """

    _class_weight: str | None = None

    def __init__(self, *, C: float, tol: float) -> None:
        self.C = C
        self.tol = tol

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        for name, value in {"C": self.C, "tol": self.tol}.items():
            if not 0 < value < np.inf:
                raise ValueError(f"{name} must be a finite number above 0, not {value!r}.")
        rows, labels = validate_data(self, X, y, dtype=_FLOATS)
        if len(classes := np.unique(labels)) != 2:
            raise ValueError(f"y must hold two classes, but holds {len(classes)}.")
        self.coef_, self.intercept_, self.n_iter_ = self._solve(rows, labels == classes[1])
        self.classes_ = classes
        return self

    def _solve(self, rows: NDArray, positive: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The weights, the intercept and libsvm's iterations, in scikit-learn's shapes."""
        products = matrix_product(rows, rows.T)
        solver = SVC(kernel="precomputed", C=self.C, tol=self.tol, class_weight=self._class_weight)
        solved = solver.fit(products, positive)
        weights = matrix_product(solved.dual_coef_, rows[solved.support_])
        return weights, solved.intercept_, solved.n_iter_

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self, "classes_")
        rows = validate_data(self, X, reset=False, dtype=_FLOATS)
        return matrix_product(rows, self.coef_.T)[:, 0] + self.intercept_

    def predict(self, X: ArrayLike) -> NDArray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class BalancedSVM(LinearSVM):
    """A `LinearSVM` in which the two classes weigh the same, whatever their sizes."""

    _class_weight = "balanced"


class CertifiedSVM(LinearSVM):
    """A `LinearSVM` that takes two short cuts, each only where a linear program allows it.

    Where the classes overlap, libsvm's steps grow with the cost, to millions, although the
    solution soon stops changing. So zero weights are tried first, and are exact: libsvm would
    return a residue that ranks the rows arbitrarily. Next comes the solution at a hundredth of
    the cost, which must meet libsvm's own rule for stopping at the full cost.
    """

    def _solve(self, rows: NDArray, positive: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        cost, tol = self.C, self.tol
        signs = np.where(positive, 1.0, -1.0)
        if zero_weights_are_optimal(rows, positive):
            return np.zeros((1, rows.shape[1])), np.sign([signs.sum()]), np.zeros(1, dtype=int)
        # A finer tolerance leaves room for the one that the certificate allows.
        cheaper = LinearSVM(C=cost / 100, tol=tol / 10).fit(rows, positive)
        if _solves(cheaper, rows, signs, cost, tol):
            return cheaper.coef_, cheaper.intercept_, cheaper.n_iter_
        return super()._solve(rows, positive)


def zero_weights_are_optimal(X: ArrayLike, y: ArrayLike) -> bool:
    """Whether the unweighted SVM gives every row one score, which does not depend on its cost.

    It does just when the common class's rows, each taken between 0 and 1 times, can match the
    rare class in number and in sum (Rifkin, Pontil and Verri, 1999). `y` is true for positives.

    >>> [zero_weights_are_optimal([[0], [2], [x]], [False, False, True]) for x in (1, 3)]
    [True, False]
    """
    positive = np.asarray(y, dtype=bool)
    rows = np.c_[X, np.ones(len(positive))]
    rare = positive if positive.mean() < 0.5 else ~positive
    return _can_sum_to(rows[rare].sum(axis=0), rows[~rare])


def _solves(model: LinearSVM, rows: NDArray, signs: NDArray, cost: float, tol: float) -> bool:
    """The Karush-Kuhn-Tucker conditions at `cost`, with libsvm's margin of thickness `tol`.

    Rows short of the margin pull on the weights with all their strength, and rows beyond it not
    at all. Those on it must be able to make up the rest.
    """
    pulls = signs[:, np.newaxis] * np.c_[rows, np.ones(len(rows))]
    shortfall = 1 - signs * model.decision_function(rows)
    rest = np.r_[model.coef_[0] / cost, 0] - pulls[shortfall > tol / 2].sum(axis=0)
    return _can_sum_to(rest, pulls[np.abs(shortfall) <= tol / 2])


def _can_sum_to(total: NDArray, rows: NDArray) -> bool:
    """Whether the rows add up to `total` when each is multiplied by some number from 0 to 1."""
    if len(rows) == 0:
        return not total.any()
    return bool(linprog(np.zeros(len(rows)), A_eq=rows.T, b_eq=total, bounds=(0, 1)).success)
