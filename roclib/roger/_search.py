"""One run of ROGER, and the choice of its margin by cross-validation."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.affine import affine
from roclib._kernels.evolution import GENES, new_population, read_parents
from roclib._kernels.linear_scores import Columns, new_table, summarise
from roclib._kernels.margin import Margin, new_margin
from roclib._kernels.partial_auc import new_window
from roclib._kernels.roger import evolve, new_workspace
from roclib._parallel import in_slices, run_jobs
from roclib._seeds import spawn_streams
from roclib.roc import auc
from roclib.roger._strategy import Mutation

# Float32 scores cannot resolve a narrower margin, so it counts as none.
_NARROWEST_MARGIN = 1e-5
# Around a good start, small steps of one size reach a higher training fitness than the paper's.
_NEARBY = Mutation(initial_spread=0.3, initial_step=0.3, step_per_gene=False)
# A search with a margin ends when so many evaluations raise no parent by more than this share of
# the best fitness's lead over 1/2.
_EVALUATIONS_PER_CHECK, _TOLERANCE = 500, 1e-4

MARGINS = (10.0, 3.0, 1.0, 0.3, 0.0)  # Among equals the first wins, as the least apt to overfit.
_N_FOLDS = 4
# Twenty trials share one run's budget. Their population is halved, which chooses as well as the
# whole population does with twice the evaluations.
_SHARE_OF_BUDGET = 20


@dataclass(frozen=True)
class Settings:
    n_parents: int
    n_offspring: int
    max_evaluations: int
    crossover_rate: float
    ties: str
    init: str
    fpr_range: tuple[float, float] | None
    mutation: Mutation | None


class Search:
    """Training rows laid out for the kernels, on which any number of runs can go at once."""

    def __init__(self, X: NDArray, positive: NDArray[np.bool_], settings: Settings) -> None:
        self._settings = settings
        negatives_low = settings.fpr_range is not None
        self._table = new_table(X, positive, settings.ties, negatives_low=negatives_low)

    def run(self, margin: float | None, stream: np.random.SeedSequence) -> tuple[NDArray, NDArray]:
        """The best weights, and the best fitness after each generation.

        This is the loop of `EvolutionStrategy.ask` and `tell`, compiled as a whole. A margin of
        None and one of 0 give the same result, but only None spares compiling the margin's code.
        """
        table, settings = self._table, self._settings
        n_attributes, n_offspring = table.blocks.shape[1], settings.n_offspring
        mutation, start = self._start()
        population = new_population(
            n_attributes,
            settings.n_parents,
            n_offspring,
            settings.crossover_rate,
            stream,
            start,
            **vars(mutation),
        )
        kernel_margin, flattening = (None, 1.0) if margin is None else self._margin(margin)
        window = None if settings.fpr_range is None else new_window(settings.fpr_range, table.n_low)
        problem = table, new_workspace(table, n_offspring), kernel_margin, window

        whole, left_over = divmod(settings.max_evaluations, n_offspring)
        history, fitness = np.empty(whole + (left_over > 0)), np.empty(n_offspring)
        work = n_offspring * (table.n_low + table.n_high + 100) * (n_attributes + 100)
        # The AUC can rise again after a long plateau, so only a search with a margin ends early.
        may_end = kernel_margin is not None and kernel_margin.width > 0
        period = math.ceil(_EVALUATIONS_PER_CHECK / n_offspring) if may_end else len(history)
        for first in range(0, whole, period):
            stage = history[first : min(first + period, whole)]
            before = population.parent_fitness.copy()
            for generations in in_slices(len(stage), work):
                evolve(population, *problem, fitness, stage[generations])
            if may_end and len(stage) == period and _converged(before, population.parent_fitness):
                history[first + period :], left_over = stage[-1], 0
                break
        if left_over:
            evolve(population, *problem, fitness[:left_over], history[whole:])
        if flattening > 1:
            history = 0.5 + (history - 0.5) / flattening
        return read_parents(population, GENES)[0], history

    @cached_property
    def _columns(self) -> Columns:
        return summarise(self._table)

    def _start(self) -> tuple[Mutation, NDArray | None]:
        mutation = self._settings.mutation
        if self._settings.init == "random" or not (gap := self._columns.mean_gap).any():
            return mutation or Mutation(), None
        # The genes are scaled to about 1, as those of a random start are.
        return mutation or _NEARBY, gap / math.sqrt(np.mean(gap * gap))

    def _margin(self, margin: float) -> tuple[Margin, float]:
        """The kernel's margin, and how many times wider the one asked for is.

        Once no pair can reach it, a wider margin only flattens the fitness, and costs digits.
        """
        columns, n_low = self._columns, self._table.n_low
        if margin < _NARROWEST_MARGIN or not columns.varies.any():
            return new_margin(0.0, columns.varies, n_low), 1.0
        width = min(margin, columns.diameter / columns.spread)
        return new_margin(width * columns.spread, columns.varies, n_low), margin / width


def _converged(before: NDArray, after: NDArray) -> bool:
    """Whether the parents' fitness, compared rank by rank, has almost stopped rising.

    The best alone would not do: a good start can stay ahead while the others close in on it.
    """
    return bool((after - before).max() <= _TOLERANCE * (after[0] - 0.5))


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
    _, fold_stream, *streams = spawn_streams(stream, n_folds + 2)
    shuffled = np.random.default_rng(fold_stream).permutation(len(X))
    fold_of = np.empty(len(X), np.intp)
    fold_of[shuffled[np.argsort(positive[shuffled], stable=True)]] = np.arange(len(X)) % n_folds

    short = replace(
        settings,
        n_parents=math.ceil(settings.n_parents / 2),
        n_offspring=math.ceil(settings.n_offspring / 2),
        max_evaluations=max(1, settings.max_evaluations // _SHARE_OF_BUDGET),
    )
    folds = [(fold_of == fold, stream) for fold, stream in enumerate(streams)]
    aucs = run_jobs(partial(_held_out_aucs, X, positive, short), folds, n_jobs=n_jobs)
    return MARGINS[np.argmax(np.sum(aucs, axis=0))]


def _held_out_aucs(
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
