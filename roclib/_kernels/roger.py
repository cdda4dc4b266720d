"""ROGER's loop over generations, with the AUC or a variant of it as the fitness."""

from typing import NamedTuple

from numpy.typing import NDArray

from roclib._kernels.evolution import Population, breed, select
from roclib._kernels.jit import kernel
from roclib._kernels.lanes import WIDTH, aligned, padded
from roclib._kernels.linear_scores import BLOCK_SIZE, GROUP_SIZE, Table, score_rows
from roclib._kernels.margin import Margin, lost_within_margin
from roclib._kernels.pair_counts import Buckets, count_lost, keep_overlap, new_buckets
from roclib._kernels.partial_auc import Window, won_within_window

# Dropping the scores outside the overlap takes two more passes, which pay only within the cache.
_MOST_ROWS_TO_TRIM = 4096


class Workspace(NamedTuple):
    scores: NDArray  # (weight vectors scored in one pass, padded rows and a spare vector)
    buckets: Buckets


def new_workspace(table: Table, n_offspring: int) -> Workspace:
    """The scratch arrays of one run."""
    n_blocks, n_attributes, _ = table.blocks.shape
    # A table that outgrows the cache is scored for more offspring per trip to memory, but
    # never so many that the scores take more memory than the table.
    groups = 1 if table.blocks.nbytes < 2**19 else max(1, n_attributes // (GROUP_SIZE + 1))
    n_vectors = min(groups * GROUP_SIZE, padded(n_offspring, GROUP_SIZE))
    return Workspace(
        scores=aligned((n_vectors, n_blocks * BLOCK_SIZE + WIDTH)),
        buckets=new_buckets(table.high_start),
    )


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
            for i in range(len(candidates)):
                low = scores[i, : table.n_low]
                high = scores[i, table.high_start : table.high_start + table.n_high]
                if margin is not None and margin.width > 0:
                    lost = lost_within_margin(low, high, candidates[i], margin, buckets)
                    won = n_pairs - lost
                elif window is not None:
                    won = won_within_window(low, high, window, table.tie_cost, buckets)
                else:
                    if table.n_low + table.n_high <= _MOST_ROWS_TO_TRIM:
                        n_low, n_high = keep_overlap(low, high)
                        low, high = low[:n_low], high[:n_high]
                    won = n_pairs - count_lost(low, high, table.tie_cost, buckets)
                fitness[first + i] = won / n_pairs
        select(population, fitness)
        history[generation] = population.parent_fitness[0]
        breed(population)
