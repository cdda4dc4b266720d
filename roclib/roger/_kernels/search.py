"""The loop over generations, with the AUC or a variant of it as the fitness."""

from typing import NamedTuple

from numpy.typing import NDArray

from roclib._kernels.jit import kernel
from roclib.roger._kernels.buckets import Buckets, count_lost
from roclib.roger._kernels.evolution import Population, breed, select
from roclib.roger._kernels.margin import Margin, lost_within_margin
from roclib.roger._kernels.pairs import keep_overlap
from roclib.roger._kernels.partial import Window, won_within_window
from roclib.roger._kernels.scoring import score_rows

# Dropping the scores outside the overlap takes two more passes, which pay only within the cache.
_MOST_ROWS_TO_TRIM = 4096


class Table(NamedTuple):
    """Training rows, signed so that one class should score low and the other high."""

    blocks: NDArray  # (blocks, attributes, 32): the low class, then the high, each padded with NaN
    high_start: int
    n_low: int
    n_high: int
    tie_cost: float  # what a tied pair loses, where a pair in the wrong order loses 1


class Workspace(NamedTuple):
    scores: NDArray  # (weight vectors scored in one pass, padded rows and a spare vector)
    buckets: Buckets


@kernel
def evolve(
    population: Population,
    table: Table,
    workspace: Workspace,
    margin: Margin | None,
    window: Window | None,
    fitness: NDArray,
    history: NDArray,
) -> None:
    """Run `len(history)` generations of `len(fitness)` offspring, noting each one's best fitness.

    Numba leaves out the branch of an option that is None, so the plain AUC compiles no others.
    """
    scores, buckets = workspace
    n_pairs = table.n_low * table.n_high
    for generation in range(len(history)):
        for first in range(0, len(fitness), len(scores)):
            candidates = population.candidates[first : min(first + len(scores), len(fitness))]
            score_rows(table.blocks, candidates, scores)
            for member in range(len(candidates)):
                low = scores[member, : table.n_low]
                high = scores[member, table.high_start : table.high_start + table.n_high]
                if margin is not None and margin.width > 0:
                    lost = lost_within_margin(low, high, candidates[member], margin, buckets)
                    won = n_pairs - lost
                elif window is not None:
                    won = won_within_window(low, high, window, table.tie_cost, buckets)
                else:
                    if table.n_low + table.n_high <= _MOST_ROWS_TO_TRIM:
                        n_low, n_high = keep_overlap(low, high)
                        low, high = low[:n_low], high[:n_high]
                    won = n_pairs - count_lost(low, high, table.tie_cost, buckets)
                fitness[first + member] = won / n_pairs
        select(population, fitness)
        history[generation] = population.parent_fitness[0]
        breed(population)
