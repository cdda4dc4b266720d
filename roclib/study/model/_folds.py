"""Split the rows into stratified folds that share no group, and each training set again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FOLDS = 5
MOST_ROWS_FOR_INNER_FOLDS = 20_000

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that one model may learn from, and how they are split for its inner fits."""

    rows: Rows
    inner: tuple[tuple[Rows, Rows], ...]  # rows to fit and rows held out, as positions in `rows`
    seed: int


def plan(y: NDArray[np.bool_], groups: Rows, seed: int) -> tuple[Rows, list[Training]]:
    """Each row's outer fold; and a training for each fold, then one on all rows."""
    generator = np.random.default_rng(seed)
    folds = split_into_folds(y, groups, generator)
    trainings = []
    for rows in *(np.flatnonzero(folds != fold) for fold in range(FOLDS)), np.arange(len(y)):
        parts = split_into_folds(y[rows], groups[rows], generator)
        held_out = list(range(FOLDS))
        if len(y) > MOST_ROWS_FOR_INNER_FOLDS:
            held_out = [int(np.argmin(abs(np.bincount(parts) - len(rows) / FOLDS)))]
        inner = tuple((np.flatnonzero(parts != k), np.flatnonzero(parts == k)) for k in held_out)
        trainings.append(Training(rows, inner, int(generator.integers(2**32))))
    return folds, trainings


def split_into_folds(y: NDArray[np.bool_], groups: Rows, generator: np.random.Generator) -> Rows:
    """A fold for each row. The folds' counts of groups that hold a class differ by at most 1.

    scikit-learn's StratifiedGroupKFold can leave a fold without events, and takes most of a
    minute over 100,000 groups.
    """
    codes = np.unique(groups, return_inverse=True)[1]
    rare = y if 2 * y.sum() <= len(y) else ~y
    sizes = np.column_stack([np.bincount(codes, rare), np.bincount(codes, ~rare)])
    # Groups of both classes go first and, within each kind, the largest: the rest even them out.
    order = np.lexsort(
        (generator.permutation(len(sizes)), -sizes[:, 1], -sizes[:, 0], ~sizes.all(axis=1))
    )
    fold_of_group = np.empty(len(sizes), np.intp)
    if len(sizes) == len(y):  # With one row in each group, the loop below only takes turns.
        turns = np.concatenate([np.arange(rare.sum()), np.arange((~rare).sum())])
        fold_of_group[order] = turns % FOLDS
        return fold_of_group[codes]
    # For each class and fold: the groups that hold the class, and its rows.
    loads = [[(0, 0.0)] * FOLDS, [(0, 0.0)] * FOLDS]
    for group, size in zip(order.tolist(), sizes[order].tolist(), strict=True):
        leading = loads[0 if size[0] else 1]
        fold_of_group[group] = fold = leading.index(min(leading))
        for load, rows in zip(loads, size, strict=True):
            load[fold] = (load[fold][0] + (rows > 0), load[fold][1] + rows)
    return fold_of_group[codes]


def places_in_groups(groups: Rows, generator: np.random.Generator) -> Rows:
    """Number each group's rows 0, 1, 2, ... by lot."""
    order = np.lexsort((generator.permutation(len(groups)), groups))
    places = np.empty(len(groups), np.intp)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places
