"""The operators of a (μ + λ) evolution strategy with self-adaptive mutation."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.elementary import exp
from roclib._kernels.jit import helper, kernel
from roclib._kernels.lanes import WIDTH, aligned, load, maximum, minimum, padded, store, where
from roclib._kernels.linear_scores import GROUP_SIZE
from roclib._kernels.random import fill_normal_pairs, new_generator, random_bits, uniform

# An individual is two rows: its genes, and the step size with which each gene mutates.
GENES, STEPS = 0, 1
# Step sizes drift freely on a plateau. Unbounded, they would overflow or turn into slow denormals.
SMALLEST_STEP, LARGEST_STEP = 1e-12, 1e12


class Population(NamedTuple):
    """The state of a search."""

    n_dimensions: int
    n_offspring: int
    crossover_rate: float
    shared_rate: float  # of the mutation that all step sizes of an individual share
    own_rate: float  # of each step size's own mutation; 0 leaves one step size per individual
    parents: NDArray  # (μ, 2, padded dimensions), the fittest first
    parent_fitness: NDArray  # (μ,)
    n_alive: NDArray  # (1,): the parents so far, since the first generations may not fill μ
    offspring: NDArray  # (2, padded λ × dimensions): end to end, so that short ones waste no lanes
    candidates: NDArray  # (λ, dimensions): a view of their genes
    generator: NDArray
    # Workspace for one generation's random numbers.
    choices: NDArray  # (3, padded λ)
    shared_noise: NDArray  # (2, padded λ)
    noise: NDArray  # like offspring


def new_population(
    n_dimensions: int,
    n_parents: int,
    n_offspring: int,
    crossover_rate: float,
    stream: np.random.SeedSequence,
    start: NDArray | None = None,
    *,
    initial_spread: float,
    initial_step: float,
    step_per_gene: bool,
) -> Population:
    """No parents yet, and a first generation drawn uniformly around `start` or the origin."""
    # Kernels read and write a little past the last individual.
    length = padded(padded(n_offspring, GROUP_SIZE) * n_dimensions + WIDTH)
    offspring = aligned((2, length))
    shared_rate, own_rate = _learning_rates(n_dimensions, step_per_gene)
    population = Population(
        n_dimensions=n_dimensions,
        n_offspring=n_offspring,
        crossover_rate=crossover_rate,
        shared_rate=shared_rate,
        own_rate=own_rate,
        parents=aligned((n_parents, 2, padded(n_dimensions))),
        parent_fitness=np.zeros(n_parents),
        n_alive=np.zeros(1, np.int64),
        offspring=offspring,
        candidates=offspring[GENES, : n_offspring * n_dimensions].reshape(n_offspring, -1),
        generator=new_generator(stream),
        choices=aligned((3, padded(n_offspring))),
        shared_noise=aligned((2, padded(n_offspring))),
        noise=aligned((2, length)),
    )
    draws = np.random.default_rng(stream.spawn(1)[0]).random((n_offspring, n_dimensions))
    genes = (2 * draws - 1) * initial_spread
    if start is not None:
        genes[0] = 0
        genes += start
    population.candidates[:] = genes
    offspring[STEPS] = initial_step
    return population


def _learning_rates(n_dimensions: int, step_per_gene: bool) -> tuple[float, float]:
    """Schwefel's learning rates: the shared one, and each step size's own."""
    if step_per_gene:
        return 1 / math.sqrt(2 * n_dimensions), 1 / math.sqrt(2 * math.sqrt(n_dimensions))
    return 1 / math.sqrt(n_dimensions), 0.0


def read_offspring(population: Population) -> NDArray[np.float64]:
    """A copy of the offspring's genes, one individual to a row."""
    # Not `candidates`: in a copy of the population, that view no longer follows the offspring.
    count, size = population.candidates.shape
    return population.offspring[GENES, : count * size].reshape(count, size).astype(np.float64)


def read_parents(population: Population, row: int) -> NDArray[np.float64]:
    """A copy of the parents' `GENES` or `STEPS`, the fittest first."""
    alive = population.parents[: population.n_alive[0]]
    return alive[:, row, : population.n_dimensions].astype(np.float64)


@kernel
def advance(population: Population, fitness: NDArray) -> None:
    select(population, fitness)
    breed(population)


@helper
def breed(population: Population) -> None:
    """Replace the offspring with new ones, crossed over and then mutated."""
    _cross_over(population)
    offspring, noise = population.offspring, population.noise
    fill_normal_pairs(population.generator, noise)
    for at in range(0, offspring.shape[1], WIDTH):
        # The step size mutates first, so that selection judges it by the step that it made.
        step = load(offspring, (STEPS, at))
        if population.own_rate > 0:
            step *= exp(population.own_rate * load(noise, (STEPS, at)))
        step = maximum(minimum(step, LARGEST_STEP), SMALLEST_STEP)
        store(offspring, (STEPS, at), step)
        store(
            offspring, (GENES, at), load(offspring, (GENES, at)) + step * load(noise, (GENES, at))
        )


@helper
def _cross_over(population: Population) -> None:
    """Each gene comes, with its step size, from either of two random parents."""
    parents, offspring, generator = population.parents, population.offspring, population.generator
    choices, shared = population.choices, population.shared_noise
    fill_normal_pairs(generator, shared)
    for at in range(0, choices.shape[1], WIDTH):
        store(shared, (0, at), exp(population.shared_rate * load(shared, (0, at))))
        for row in range(3):
            store(choices, (row, at), uniform(random_bits(generator)))

    n_alive, n_dimensions = population.n_alive[0], population.n_dimensions
    for child in range(population.n_offspring):
        mother = int(choices[0, child] * n_alive)
        crosses = choices[1, child] < population.crossover_rate
        father = int(choices[2, child] * n_alive) if crosses else mother
        father_of_steps = father if population.own_rate > 0 else mother
        # The last vector runs over into the next child, which then overwrites it.
        for at in range(0, n_dimensions, WIDTH):
            coin = random_bits(generator) >> 31
            genes = where(
                coin, load(parents, (mother, GENES, at)), load(parents, (father, GENES, at))
            )
            steps = where(
                coin,
                load(parents, (mother, STEPS, at)),
                load(parents, (father_of_steps, STEPS, at)),
            )
            store(offspring, (GENES, child * n_dimensions + at), genes)
            store(offspring, (STEPS, child * n_dimensions + at), steps * shared[0, child])


@helper
def select(population: Population, fitness: NDArray) -> None:
    """Keep the μ fittest of the parents and the first `len(fitness)` offspring.

    This is an insertion sort into the ranked parents. Among equals, the older stays ahead.
    """
    parents, ranked, n_alive = population.parents, population.parent_fitness, population.n_alive
    n_dimensions = population.n_dimensions
    for child in range(len(fitness)):
        if n_alive[0] < len(parents):
            n_alive[0] += 1
        elif fitness[child] <= ranked[-1]:
            continue
        place = n_alive[0] - 1
        while place > 0 and fitness[child] > ranked[place - 1]:
            ranked[place] = ranked[place - 1]
            for at in range(0, 2 * parents.shape[2], WIDTH):
                store(parents, (place, 0, at), load(parents, (place - 1, 0, at)))
            place -= 1
        ranked[place] = fitness[child]
        for row in range(2):
            for at in range(0, n_dimensions, WIDTH):
                inherited = load(population.offspring, (row, child * n_dimensions + at))
                store(parents, (place, row, at), inherited)
