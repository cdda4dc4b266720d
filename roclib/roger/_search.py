"""One run of ROGER: where it starts, what it maximises, and the compiled loop between."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.lanes import WIDTH, aligned, padded
from roclib._parallel import in_slices
from roclib.roger._fitness import Columns, new_table, new_workspace, summarise
from roclib.roger._kernels.evolution import GENES
from roclib.roger._kernels.margin import Margin
from roclib.roger._kernels.partial import Window
from roclib.roger._kernels.search import evolve
from roclib.roger._strategy import Mutation, new_population

# Float32 scores cannot resolve a narrower margin, so it counts as none.
_NARROWEST_MARGIN = 1e-5
# Around a good start, small steps of one size reach a higher training fitness than the paper's.
_NEARBY = Mutation(initial_spread=0.3, initial_step=0.3, step_per_gene=False)


@dataclass(frozen=True)
class Settings:
    n_parents: int
    n_offspring: int
    max_evaluations: int
    crossover_rate: float
    ties: str
    init: str
    fpr_range: tuple[float, float] | None
    mutation: Mutation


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
            mutation,
            stream,
            start,
        )
        room, flattening = (None, 1.0) if margin is None else self._margin(margin)
        problem = table, new_workspace(table, n_offspring), room, self._window()

        whole, left_over = divmod(settings.max_evaluations, n_offspring)
        history, fitness = np.empty(whole + (left_over > 0)), np.empty(n_offspring)
        work = n_offspring * (table.n_low + table.n_high + 100) * (n_attributes + 100)
        for generations in in_slices(whole, work):
            evolve(population, *problem, fitness, history[generations])
        if left_over:
            evolve(population, *problem, fitness[:left_over], history[whole:])
        if flattening > 1:
            history = 0.5 + (history - 0.5) / flattening
        return population.parents[0, GENES, :n_attributes].astype(np.float64), history

    @cached_property
    def _columns(self) -> Columns:
        return summarise(self._table)

    def _start(self) -> tuple[Mutation, NDArray | None]:
        if self._settings.init == "random" or not (gap := self._columns.mean_gap).any():
            return self._settings.mutation, None
        return _NEARBY, gap / math.sqrt(np.mean(gap * gap))  # Genes of about 1, as at random.

    def _margin(self, margin: float) -> tuple[Margin, float]:
        """The kernel's margin, and how many times wider the one asked for is.

        Once no pair can reach it, a wider margin only flattens the fitness, and costs digits.
        """
        columns = self._columns
        varies = aligned(padded(len(columns.varies)))
        varies[: len(columns.varies)] = columns.varies
        sums_above = np.zeros(self._table.n_low + 1)
        if margin < _NARROWEST_MARGIN or not columns.varies.any():
            return Margin(0.0, varies, sums_above), 1.0
        width = min(margin, columns.diameter / columns.spread)
        return Margin(width * columns.spread, varies, sums_above), margin / width

    def _window(self) -> Window | None:
        if self._settings.fpr_range is None:
            return None
        start, stop = (rate * self._table.n_low for rate in self._settings.fpr_range)
        return Window(start, stop, aligned(self._table.high_start + WIDTH))
