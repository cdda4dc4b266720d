"""New features for a linear score. Each function learns from the training set of a split alone."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler

from rocbook.benchmark.folds import Split
from rocbook.benchmark.methods import INNER_FOLDS
from roclib.utils import held_out_auc

N_LANDMARKS = 50


def is_continuous(X: NDArray) -> NDArray[np.bool_]:
    """Whether each column has more than ten distinct values."""
    return np.array([len(np.unique(column)) > 10 for column in X.T])


def ranks(split: Split) -> Split:
    """Each value becomes its rank among the training values, with ties at their mean rank."""
    ordered = np.sort(split.X, axis=0).T

    def rank(rows: NDArray) -> NDArray:
        return np.column_stack(
            [
                np.searchsorted(known, new, "left") + np.searchsorted(known, new, "right")
                for known, new in zip(ordered, rows.T, strict=True)
            ]
        )

    return transformed(split, rank)


def clipped(split: Split) -> Split:
    """Each continuous feature is limited to the middle 95% of its training values."""
    low, high = np.quantile(split.X, [0.025, 0.975], axis=0)
    continuous = is_continuous(split.X)
    return transformed(split, lambda rows: np.where(continuous, np.clip(rows, low, high), rows))


def piecewise(split: Split) -> Split:
    """Each continuous feature is joined by its distances from its quartiles and its median."""
    continuous = is_continuous(split.X)
    knots = np.quantile(split.X[:, continuous], [0.25, 0.5, 0.75], axis=0)
    return transformed(
        split, lambda rows: np.hstack([rows, *(abs(rows[:, continuous] - knot) for knot in knots)])
    )


def kernel(split: Split) -> Split:
    """Nyström's approximation of a Gaussian kernel.

    A third method, ridge regression, chooses the kernel's width by cross-validation. Any two
    learners then get the same columns, and the choice favours neither.
    """
    n_rows, n_columns = split.X.shape
    candidates = []
    for sharpness in 0.1, 0.3, 1:
        nystroem = Nystroem(
            gamma=sharpness / n_columns,
            n_components=min(N_LANDMARKS, n_rows),
            random_state=split.seed,
        )
        candidates.append(transformed(split, nystroem.fit(split.X).transform))

    def inner_auc(candidate: Split) -> float:
        X, y = candidate.X, candidate.y
        return cross_val_score(RidgeClassifier(), X, y, cv=INNER_FOLDS, scoring=held_out_auc).mean()

    return max(candidates, key=inner_auc)


def transformed(split: Split, transform: Callable[[NDArray], NDArray]) -> Split:
    """The split with new columns, standardised and then rounded to multiples of 1/256.

    Their last digits can depend on the CPU, and one changed digit can change ROGER's search.
    """
    X, X_test = transform(split.X), transform(split.X_test)
    scaler = StandardScaler().fit(X)
    X, X_test = (np.round(256 * scaler.transform(rows)) / 256 for rows in (X, X_test))
    return replace(split, X=X, X_test=X_test)


FORMS: dict[str, Callable[[Split], Split]] = {
    "linear": lambda split: split,
    "ranks": ranks,
    "piecewise": piecewise,
    "kernel": kernel,
}
