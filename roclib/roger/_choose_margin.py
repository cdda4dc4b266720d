"""Choose ROGER's margin by short runs in a cross-validation of the training rows."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.affine import affine
from roclib._parallel import run_jobs
from roclib._seeds import spawn_streams
from roclib.roc import auc
from roclib.roger._search import Search, Settings

MARGINS = (10.0, 3.0, 1.0, 0.3, 0.0)  # Among equals the first wins, as the least apt to overfit.
_N_FOLDS = 4
# Twenty trials of a tenth each. A margin's fitness costs up to three AUCs, so with the final run
# this stays within eight plain fits.
_SHARE_OF_BUDGET = 10


def choose_margin(
    X: NDArray,
    positive: NDArray[np.bool_],
    settings: Settings,
    stream: np.random.SeedSequence,
    n_jobs: int | None,
) -> float:
    """The margin with the best mean AUC on held-out folds; 0 if a class has just one row."""
    n_folds = min(_N_FOLDS, int(positive.sum()), int((~positive).sum()))
    if n_folds < 2:
        return 0.0
    # The stream's first child belongs to the run that shares it.
    _, dealer, *streams = spawn_streams(stream, n_folds + 2)
    shuffled = np.random.default_rng(dealer).permutation(len(X))
    fold_of = np.empty(len(X), np.intp)
    fold_of[shuffled[np.argsort(positive[shuffled], stable=True)]] = np.arange(len(X)) % n_folds

    short = replace(settings, max_evaluations=max(1, settings.max_evaluations // _SHARE_OF_BUDGET))
    folds = [(fold_of == fold, stream) for fold, stream in enumerate(streams)]
    areas = run_jobs(partial(_held_out_areas, X, positive, short), folds, n_jobs=n_jobs)
    return MARGINS[np.argmax(np.sum(areas, axis=0))]


def _held_out_areas(
    X: NDArray,
    positive: NDArray[np.bool_],
    settings: Settings,
    fold: tuple[NDArray[np.bool_], np.random.SeedSequence],
) -> list[float]:
    held_out, stream = fold
    rows = X[~held_out]
    search, varies = Search(rows, positive[~held_out], settings), (rows != rows[0]).any(axis=0)
    # The same random numbers for every margin, so that less of the difference is luck.
    weights = [search.run(margin, spawn_streams(stream, 1)[0])[0] * varies for margin in MARGINS]
    scores = affine(X[held_out], np.array(weights), np.zeros(len(weights)))
    return [auc(positive[held_out], column) for column in scores.T]
