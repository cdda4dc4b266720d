"""The study's folds and its bootstrap interval, for scores from the user's own model."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from roclib._checks import check_count
from roclib.roc import AucInterval, auc
from roclib.roc._inputs import as_positive_mask, as_scores, as_vector, check_row_order
from roclib.study.columns._cohort import groups_by_class
from roclib.study.evaluate._intervals import (
    RESAMPLES,
    auc_estimate,
    bootstrap_aucs,
    cross_validated_interval,
    degrees_of_freedom,
)
from roclib.study.model._fitting import FOLDS, split_into_folds


def assign_folds(
    y: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    pos_label: object = None,
    seed: int | np.random.Generator = 0,
) -> NDArray[np.intp]:
    """Split rows into five stratified folds that share no group, as :func:`~roclib.run_study` does.

    Parameters
    ----------
    y : array-like of shape (n,)
        The labels. Each class must occur in at least five groups, so that every fold has both.
    groups : array-like of shape (n,), optional
        Each row's patient. By default each row is a group of its own.
    pos_label : optional
        The positive label, unless the labels are booleans, {0, 1} or {−1, 1}.
    seed : int or numpy.random.Generator
        Fixes the split. A generator is advanced, so repeated calls give different splits.

    Returns
    -------
    ndarray of shape (n,)
        Each row's fold, from 0 to 4.

    Examples
    --------
    >>> y = np.arange(50) < 10
    >>> np.bincount(assign_folds(y)[y]).tolist()
    [2, 2, 2, 2, 2]
    """
    check_row_order(y=y, groups=groups)
    positive = as_positive_mask(y, pos_label)
    codes = _group_codes(groups, len(positive))
    if not isinstance(seed, np.random.Generator):
        seed = check_count("seed", seed, least=0)
    if (count := min(groups_by_class(positive, codes))) < FOLDS:
        raise ValueError(
            f"Each class needs at least {FOLDS} rows, in different groups if groups is given, "
            f"but one class has {count}."
        )
    return split_into_folds(positive, codes, np.random.default_rng(seed))


def cross_validated_auc(
    y: ArrayLike,
    score: ArrayLike,
    folds: ArrayLike,
    *,
    groups: ArrayLike | None = None,
    pos_label: object = None,
    n_resamples: int = RESAMPLES,
    seed: int | np.random.Generator = 0,
) -> AucInterval:
    """The mean AUC over folds, with a 95% confidence interval.

    The interval is a percentile bootstrap that resamples whole groups within each fold. It is
    extended to include the score interval of :func:`~roclib.auc_interval` for the same variance,
    which matters near an AUC of 1. It describes the models that gave these scores.
    :func:`~roclib.run_study` widens it to include the variation from refitting them.

    Parameters
    ----------
    y : array-like of shape (n,)
        The labels.
    score : array-like of shape (n,)
        Each row's score, from a model that was not trained on that row's fold.
    folds : array-like of shape (n,)
        Each row's fold, as from :func:`assign_folds`. Every fold must hold both classes. With only
        one group of a class in a fold, the bootstrap cannot vary that class there.
    groups : array-like of shape (n,), optional
        Each row's patient. A group must lie within one fold. By default each row is a group.
    pos_label : optional
        The positive label, unless the labels are booleans, {0, 1} or {−1, 1}.
    n_resamples : int
        The number of bootstrap resamples.
    seed : int or numpy.random.Generator
        Fixes the resamples.

    Returns
    -------
    AucInterval
        Its ``variance`` is that of the mean AUC over the resamples.

    Examples
    --------
    >>> y = np.arange(200) < 50
    >>> score = np.random.default_rng(0).normal(size=200) + y
    >>> result = cross_validated_auc(y, score, assign_folds(y))
    >>> 0.5 < result.low < result.auc < result.high < 1
    True
    """
    check_row_order(y=y, score=score, folds=folds, groups=groups)
    positive = as_positive_mask(y, pos_label)
    scores = as_scores("score", score, len(positive))
    fold_codes, codes = _codes("folds", folds, len(positive)), _group_codes(groups, len(positive))
    n_resamples = check_count("n_resamples", n_resamples, least=2)
    if not isinstance(seed, np.random.Generator):
        seed = check_count("seed", seed, least=0)
    tests = [fold_codes == fold for fold in range(fold_codes.max() + 1)]
    if any(positive[rows].all() or not positive[rows].any() for rows in tests):
        raise ValueError("Every fold must hold both classes, but one holds a single class.")
    if sum(len(np.unique(codes[rows])) for rows in tests) > codes.max() + 1:
        raise ValueError("A group must lie within one fold, but one has rows in several folds.")

    value = float(np.mean([auc(positive[rows], scores[rows]) for rows in tests]))
    (resampled,) = bootstrap_aucs(
        positive, scores[np.newaxis], fold_codes, codes, resamples=n_resamples, seed=seed
    )
    found = auc_estimate(value, resampled, positive, scores, codes)
    freedom = degrees_of_freedom(positive, fold_codes, codes)
    ends = cross_validated_interval(found, resampled, freedom)
    return AucInterval(auc=value, variance=found.variance, low=ends.low, high=ends.high)


def _group_codes(groups: ArrayLike | None, length: int) -> NDArray[np.intp]:
    """In order of appearance, as in a study, so that their spelling changes no result."""
    return np.arange(length) if groups is None else _codes("groups", groups, length, sort=False)


def _codes(name: str, labels: ArrayLike, length: int, *, sort: bool = True) -> NDArray[np.intp]:
    codes = pd.factorize(as_vector(name, labels, length), sort=sort)[0]
    if missing := np.count_nonzero(codes < 0):
        raise ValueError(f"{name} holds {missing} missing value(s); drop those rows.")
    return codes
