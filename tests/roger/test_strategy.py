import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from roclib import EvolutionStrategy, Mutation, reference
from roclib._kernels.evolution import GENES, STEPS, advance, new_population


def sphere(candidates):
    return -np.sum((candidates - 2) ** 2, axis=1)


def search(strategy, fitness, generations):
    for _ in range(generations):
        strategy.tell(fitness(strategy.ask()))
    return strategy


@pytest.mark.parametrize("n_dimensions", [1, 5, 17])
def test_it_finds_the_centre_of_a_sphere_by_shrinking_its_steps(n_dimensions):
    strategy = search(EvolutionStrategy(n_dimensions, random_state=0), sphere, 1000)
    np.testing.assert_allclose(strategy.parents[0], 2, atol=1e-3)
    assert np.median(strategy.step_sizes) < 0.01


@given(
    n_dimensions=st.sampled_from([1, 2, 15, 16, 17, 33]),
    n_parents=st.integers(1, 13),
    n_offspring=st.integers(1, 19),
    seed=st.integers(0, 99),
)
def test_the_fittest_ever_seen_survive_and_the_elder_wins_a_tie(
    n_dimensions, n_parents, n_offspring, seed
):
    rng, seen, fitness = np.random.default_rng(seed), [], []
    strategy = EvolutionStrategy(
        n_dimensions, n_parents=n_parents, n_offspring=n_offspring, random_state=seed
    )
    for _ in range(6):
        seen.extend(strategy.ask())
        fitness.extend(rng.choice([-np.inf, -1, 0, 1e-300, 1, np.inf], n_offspring))
        strategy.tell(fitness[-n_offspring:])
        best = reference._select(fitness, n_parents)
        np.testing.assert_array_equal(strategy.parents, np.array(seen)[best])
        np.testing.assert_array_equal(strategy.parent_fitness, np.array(fitness)[best])


def offspring_of(genes, steps, *, crossover_rate=0.6, step_per_gene=True, count=4000):
    """The genes and step sizes of children whose parents are the rows of `genes`."""
    n_parents, width = genes.shape
    mutation, stream = Mutation(step_per_gene=step_per_gene), np.random.SeedSequence(0)
    population = new_population(width, n_parents, count, crossover_rate, stream, **vars(mutation))
    rows = population.offspring[:, : count * width].reshape(2, count, width)
    rows[GENES, :n_parents], rows[STEPS, :n_parents] = genes, steps
    advance(population, np.zeros(count))
    return rows[GENES].astype(float), rows[STEPS].astype(float)


def test_steps_mutate_at_schwefels_rates_and_then_move_the_genes():
    genes, steps = offspring_of(np.full((1, 20), 3.0), 0.5)
    covariance = np.cov(np.log(steps / 0.5).T)
    shared = covariance[np.triu_indices(20, 1)].mean()
    assert shared == pytest.approx(1 / (2 * 20), rel=0.1)
    assert covariance.diagonal().mean() - shared == pytest.approx(1 / (2 * 20**0.5), rel=0.03)
    assert np.median(steps) == pytest.approx(0.5, rel=0.02)
    assert stats.kstest(((genes - 3) / steps).ravel(), "norm").pvalue > 0.001


def test_one_step_size_per_individual_stays_one_through_crossover():
    _, steps = offspring_of(np.zeros((2, 20)), [[1.0], [1e6]], step_per_gene=False)
    assert (steps == steps[:, :1]).all()
    assert np.log(steps[steps[:, 0] < 1e3, 0]).var() == pytest.approx(1 / 20, rel=0.1)


@pytest.mark.parametrize("rate", [0.0, 0.6, 1.0])
def test_crossover_takes_each_gene_with_its_step_from_either_of_two_parents(rate):
    parent = np.arange(4.0)[:, None]
    genes, steps = offspring_of(parent.repeat(20, 1), 1e-3 ** (1 + parent), crossover_rate=rate)
    source = genes.round()
    np.testing.assert_array_equal(np.round(np.log10(steps) / -3 - 1), source)
    np.testing.assert_allclose(
        np.bincount(source.astype(int).ravel()) / source.size, 0.25, atol=0.02
    )

    n_sources = np.array([len(set(child)) for child in source])
    assert n_sources.max() <= 2
    assert np.mean(n_sources == 2) == pytest.approx(rate * 3 / 4, abs=0.02)  # Or one parent twice.
    assert np.mean(source[:, 1:] != source[:, :-1]) == pytest.approx(rate * 3 / 8, abs=0.02)


@pytest.mark.parametrize("rate", [0.0, 0.6])
def test_offspring_are_distributed_as_those_of_the_reference(rng, rate):
    genes, steps = 5 * rng.normal(size=(3, 4)), rng.uniform(0.1, 2, (3, 4))
    parents = list(zip(genes, steps, strict=True))
    children = [
        reference._mutate(reference._cross_over(parents, rate, rng), rng) for _ in range(4000)
    ]

    def summaries(genes, steps):
        """Single genes, and sums that depend on which genes and step sizes occur together."""
        logs = np.log(steps)
        return *genes.T, *logs.T, genes.sum(axis=1), logs.sum(axis=1), genes[:, 0] * logs[:, 0]

    compiled = summaries(*offspring_of(genes, steps, crossover_rate=rate))
    plain = summaries(*np.swapaxes(children, 0, 1))
    assert stats.ks_2samp(compiled, plain, axis=1).pvalue.min() > 1e-4


@pytest.mark.parametrize(("sign", "bound"), [(1, 1e12), (-1, 1e-12)])
def test_step_sizes_are_bounded(sign, bound):
    _, steps = offspring_of(np.zeros((1, 3)), bound)
    assert sign * np.max(sign * steps) == np.float32(bound)


@pytest.mark.parametrize("start", [None, [10.0, -20.0, 0.5]])
def test_the_first_generation_is_uniform_around_the_start(start):
    first = EvolutionStrategy(3, n_offspring=500, start=start, random_state=0).ask()
    assert stats.kstest((first - (start or 0)).ravel(), "uniform", (-1, 2)).pvalue > 0.001
    assert start is None or first[0].tolist() == start


def test_the_defaults_are_the_papers():
    table_2 = EvolutionStrategy(2, n_parents=10, n_offspring=50, crossover_rate=0.6, random_state=0)
    np.testing.assert_array_equal(
        search(EvolutionStrategy(2, random_state=0), sphere, 3).parents,
        search(table_2, sphere, 3).parents,
    )


def test_what_it_hands_out_are_copies():
    strategy, untouched = (search(EvolutionStrategy(3, random_state=0), sphere, 2) for _ in "ab")
    for array in strategy.ask(), strategy.parents, strategy.step_sizes, strategy.parent_fitness:
        array[:] = 99
    np.testing.assert_array_equal(
        search(strategy, sphere, 2).ask(), search(untouched, sphere, 2).ask()
    )


def test_there_are_no_parents_before_the_first_tell():
    strategy = EvolutionStrategy(3)
    assert strategy.parents.shape == strategy.step_sizes.shape == (0, 3)
    assert strategy.parent_fitness.shape == (0,)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))])
def test_a_copy_made_in_mid_search_carries_on_alike(duplicate):
    strategy = search(EvolutionStrategy(7, random_state=0), sphere, 5)
    fitness = sphere(strategy.ask())
    twins = strategy, duplicate(strategy)
    for twin in twins:
        twin.tell(fitness)
    np.testing.assert_array_equal(*(search(twin, sphere, 5).parents for twin in twins))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"n_dimensions": 0}, "n_dimensions must be an integer of at least 1, not 0"),
        ({"n_parents": 2.0}, "n_parents must be an integer"),
        ({"n_offspring": True}, "n_offspring must be an integer"),
        ({"crossover_rate": 1.5}, "crossover_rate must be a number between 0 and 1, not 1.5"),
        ({"start": [1, 2, 3]}, "start must be 2 finite float32 numbers"),
        ({"start": [1, np.nan]}, "start must be 2 finite float32 numbers"),
        ({"start": [1, 1e39]}, "start must be 2 finite float32 numbers"),
        ({"random_state": -1}, "random_state must be None, an integer of at least 0"),
    ],
)
def test_bad_settings_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        EvolutionStrategy(**{"n_dimensions": 2} | change)


def test_each_tell_needs_an_ask():
    strategy = EvolutionStrategy(2, n_offspring=1)
    for generations in 0, 1:
        with pytest.raises(ValueError, match=r"call ask\(\) first"):
            search(strategy, sphere, generations).tell([0])


@pytest.mark.parametrize(
    ("fitness", "message"),
    [
        ([1, 2, 3], r"fitness must hold 2 values, but has shape \(3,\)"),
        ([[1], [2]], "fitness must hold 2 values"),
        ([1, np.nan], "fitness holds NaN; give -inf"),
    ],
)
def test_a_bad_fitness_is_refused_and_can_be_put_right(fitness, message):
    strategy = EvolutionStrategy(3, n_offspring=2, random_state=0)
    candidates = strategy.ask()
    with pytest.raises(ValueError, match=message):
        strategy.tell(fitness)
    strategy.tell([1, 2])
    np.testing.assert_array_equal(strategy.parents, candidates[::-1])
