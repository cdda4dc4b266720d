"""Search for the λs that bring a network to a wanted sensitivity or specificity."""

import math
import warnings
from collections.abc import Callable
from decimal import Context, Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import column_or_1d, indexable

from roclib._checks import check_count
from roclib._classifier import as_labels
from roclib._parallel import run_jobs
from roclib.mlp._network import SplitErrorMLP
from roclib.roc._curve import wanted_rate
from roclib.roc._inputs import check_row_order

# A *tilt* is the logarithm of the target class's total weight over the other's: 0 is balanced.
_WIDEST_TILT = 9.210340371976184  # 10,000 to 1
_LONGEST_STEP = 3.0
_MOST_TRIALS = 8


class _Trial(NamedTuple):
    tilt: float
    rate: float  # on the held-out rows
    step: float  # the change of tilt that would reach the target, if the network were ideal
    close: bool


def find_lambdas(
    mlp: SplitErrorMLP | Pipeline,
    X: ArrayLike,
    y: ArrayLike,
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    cv: Any = 5,
) -> tuple[float, float]:
    """Find the λs that give a network a target sensitivity or specificity on new data.

    Multiplying λ⁻ by *k* adds ½ ln *k* to an ideal network's score. So the search cross-validates
    the balanced network, sees how far the held-out scores would have to move, changes λ⁻ to
    match, and repeats until the rate is within about half a standard error of the target. That
    usually takes two or three cross-validations, and never more than eight.

    The rate is not guaranteed: on new data it is below the target about half of the time, with
    a standard error near √(rate × (1 − rate) / examples of its class). For a guarantee, see
    :func:`guaranteed_threshold`.

    Parameters
    ----------
    mlp : SplitErrorMLP, or a Pipeline that ends in one
        It is copied, and its own `lambdas` are ignored. The answer holds for its other settings
        only. If it has a seed, the answer is always the same.
    X, y : array-like or DataFrame
        The training set. Of the two labels, the later in sorted order is positive.
    sensitivity, specificity : float
        The target, strictly between 0 and 1. Give exactly one.
    cv : int, splitter or iterable of (train, test) row numbers
        An integer asks for that many stratified folds, shuffled in a fixed way. To fit the
        folds in parallel, call this within `joblib.parallel_config`.

    Returns
    -------
    (float, float)
        λ⁺, which is 1, and λ⁻: a value for `lambdas`.

    Warns
    -----
    UserWarning
        If the class has too few examples to measure such a rate, or if no λs that were tried came
        near it; the nearest are then returned. One class may outweigh the other by up to 10,000
        to 1.

    Examples
    --------
    >>> y = np.arange(2200) < 200
    >>> X = np.random.RandomState(0).normal(size=(2200, 2)) + np.where(y, 1, -1)[:, None]
    >>> mlp = SplitErrorMLP(n_epochs=500, learning_rate=0.3, random_state=0)
    >>> lambdas = find_lambdas(mlp, X, y, sensitivity=0.8)
    >>> print(f"{mlp.set_params(lambdas=lambdas).fit(X, y).predict(X[y]).mean():.1f}")
    0.8
    """
    _network_of(mlp)
    name, target = wanted_rate(sensitivity, specificity, ends=False)
    of_positives = name == "sensitivity"
    sign, cases = (1, "positives") if of_positives else (-1, "negatives")
    check_row_order(X=X, y=y)
    table, labels = indexable(X, column_or_1d(as_labels(y)))
    table = table if hasattr(table, "shape") else np.asarray(table)
    positive = _positive_rows(labels)
    counted, folds = positive == of_positives, _folds(cv, table, labels, positive)

    held_out = np.concatenate([test for _, test in folds])
    n_cases = int(counted[np.unique(held_out)].sum())
    if n_cases == 0:
        raise ValueError(f"cv holds out no {cases}, so the {name} cannot be measured.")
    # On average, 1 / (n + 1) of new cases lie beyond the most extreme of n.
    if n_cases < (needed := math.ceil(1 / min(target, 1 - target) - 1 - 1e-9)):
        warnings.warn(
            f"Measuring a {name} of {target:g} takes at least {needed} {cases}, but there are "
            f"{n_cases}. Expect to miss it.",
            stacklevel=2,
        )
    error = math.sqrt(target * (1 - target) / n_cases)
    balance = float((~positive).sum() / positive.sum())

    def lambdas_at(tilt: float) -> tuple[float, float]:
        # Unlike math.exp, this has the same last digit on every machine.
        return 1.0, balance * float(Decimal(sign * tilt).exp(Context()))

    def attempt(tilt: float) -> _Trial:
        model = clone(mlp)
        _network_of(model).set_params(lambdas=lambdas_at(tilt))
        job = partial(_held_out_scores, model, table, labels)
        margins = sign * np.concatenate(run_jobs(job, folds, n_jobs=None))[counted[held_out]]
        low, cut, high = (
            _smooth_quantile(margins, 1 - target + errors * error, n_cases)
            for errors in (-0.5, 0, 0.5)
        )
        return _Trial(tilt, float(np.mean(margins > 0)), -2 * cut, low <= 0 <= high)

    trials = _search(attempt)
    if trials[-1].close:
        return lambdas_at(_next_tilt(trials))
    nearest = min(trials, key=lambda trial: (abs(trial.rate - target), abs(trial.step)))
    if abs(nearest.rate - target) > error + 0.5 / n_cases:
        warnings.warn(
            f"A {name} of {target:g} seems out of this network's reach: the nearest in "
            f"cross-validation was {nearest.rate:.3f}, and its λs are returned. Try other "
            "values of alpha and n_epochs.",
            stacklevel=2,
        )
    return lambdas_at(nearest.tilt)


def _network_of(model: object) -> SplitErrorMLP:
    while isinstance(model, Pipeline) and model.steps:
        model = model[-1]
    if not isinstance(model, SplitErrorMLP):
        raise ValueError(
            f"mlp must be a SplitErrorMLP or a Pipeline that ends in one, but found {model!r}."
        )
    return model


def _positive_rows(labels: NDArray) -> NDArray[np.bool_]:
    """By the network's own rule, and with its errors for bad labels."""
    return SplitErrorMLP()._training_data(np.zeros((len(labels), 1)), labels)[1]


def _folds(cv: Any, X: Any, y: NDArray, positive: NDArray) -> list[tuple[NDArray, NDArray]]:
    """Drawn once, so that every trial sees the same ones."""
    if isinstance(cv, str) or not (hasattr(cv, "split") or np.iterable(cv)):
        n_folds = check_count("cv, unless it is a splitter,", cv, least=2)
        if min(positive.sum(), (~positive).sum()) < n_folds:
            raise ValueError(
                f"y has {positive.sum()} positives and {(~positive).sum()} negatives, but "
                f"{n_folds} folds need at least {n_folds} of each."
            )
        cv = StratifiedKFold(n_folds, shuffle=True, random_state=0)
    rows = np.arange(len(y))
    folds = [(rows[train], rows[test]) for train, test in check_cv(cv).split(X, y)]
    if not folds:
        raise ValueError("cv gave no splits. A generator of splits can be used only once.")
    if any(len(np.unique(positive[train])) < 2 for train, _ in folds):
        raise ValueError("cv leaves one class out of a training set; use stratified folds.")
    return folds


def _held_out_scores(model: Any, X: Any, y: NDArray, fold: tuple[NDArray, NDArray]) -> NDArray:
    (train, test), rows = fold, getattr(X, "iloc", X)
    return clone(model).fit(rows[train], y[train]).decision_function(rows[test])


def _smooth_quantile(values: NDArray, share: float, n_cases: int) -> float:
    """A mean of the quantiles within two standard errors, which is steadier than any one."""
    share = min(max(share, 0), 1)
    reach = min(2 * math.sqrt(share * (1 - share) / n_cases), share, 1 - share)
    offsets = np.arange(-10, 11) / 10
    quantiles = np.quantile(values, share + reach * offsets, method="weibull")
    return float(np.average(quantiles, weights=1 - offsets * offsets))


def _search(attempt: Callable[[float], _Trial]) -> list[_Trial]:
    trials = [attempt(0.0)]
    while not trials[-1].close and len(trials) < _MOST_TRIALS:
        if (tilt := _next_tilt(trials)) == trials[-1].tilt:
            break
        trials.append(attempt(tilt))
    return trials


def _next_tilt(trials: list[_Trial]) -> float:
    """Interpolate once the target has been passed. Until then, follow the slope relation."""
    last = trials[-1]
    if beyond := [trial for trial in trials if trial.step * last.step < 0]:
        other = beyond[-1]
        share = last.step / (last.step - other.step)
        if not last.close:  # A lopsided bracket would otherwise shrink too slowly.
            share = min(max(share, 0.2), 0.8)
        return last.tilt + share * (other.tilt - last.tilt)
    step = last.step
    if len(trials) > 1 and not last.close:
        # A real network moves less than an ideal one, so see how far the last step took it.
        before = trials[-2]
        step /= min(max((before.step - last.step) / (last.tilt - before.tilt), 0.25), 1)
    step = min(max(step, -_LONGEST_STEP), _LONGEST_STEP)
    return min(max(last.tilt + step, -_WIDEST_TILT), _WIDEST_TILT)
