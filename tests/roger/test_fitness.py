"""The compiled fitness equals a count over all pairs, to the last bit.

Attributes and weights are whole numbers whose sums float32 holds exactly, or else there is one
attribute, so that rounding cannot excuse a difference.
"""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from roclib import Mutation, reference
from roclib._kernels.evolution import new_population
from roclib._kernels.linear_scores import new_table
from roclib._kernels.roger import evolve, new_workspace

both_rules = pytest.mark.parametrize("ties", ["half", "optimistic"])
EITHER_WAY = np.array([[1], [-1], [0]])
# Around whole vectors and blocks, and around the change from comparing pairs to buckets.
SIZES = [1, 2, 15, 16, 17, 31, 32, 33, 47, 48, 49, 63, 64, 65, 127, 128, 129]


def fitness_of(X, y, weights, ties="half"):
    table, count = new_table(X, y, ties), len(weights)
    stream = np.random.SeedSequence(0)
    population = new_population(X.shape[1], 1, count, 0.6, stream, **vars(Mutation()))
    population.candidates[:] = weights
    fitness, best = np.empty(count), np.empty(1)
    evolve(population, table, new_workspace(table, count), None, None, fitness, best)
    assert best[0] == fitness.max()
    return fitness.tolist()


def expected(X, y, weights, ties="half"):
    return [reference.auc(y, X @ w, ties) for w in weights]


def shuffled_labels(rng, n_positive, n_negative):
    return rng.permutation(np.repeat([True, False], [n_positive, n_negative]))


def whole_numbers(rng, reach, *shape):
    return rng.integers(-reach, reach + 1, shape).astype(float)


@both_rules
@pytest.mark.parametrize("reach", [1, 1000], ids=["tied", "spread"])
def test_every_pair_of_awkward_class_sizes(rng, reach, ties):
    for sizes in itertools.product(SIZES, SIZES):
        y = shuffled_labels(rng, *sizes)
        X, weights = whole_numbers(rng, reach, len(y), 2), whole_numbers(rng, 3, 6, 2)
        assert fitness_of(X, y, weights, ties) == expected(X, y, weights, ties), sizes


@given(
    sizes=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    width=st.integers(1, 35),
    count=st.integers(1, 23),
    reach=st.sampled_from([1, 5, 1000]),
    gap=st.sampled_from([0, 1, 3]),
    ties=st.sampled_from(["half", "optimistic"]),
    seed=st.integers(0, 99),
)
def test_any_shape_and_any_overlap(sizes, width, count, reach, gap, ties, seed):
    rng = np.random.default_rng(seed)
    y = shuffled_labels(rng, *sizes)
    X = whole_numbers(rng, reach, len(y), width) + gap * reach * y[:, None]
    weights = whole_numbers(rng, 4, count, width)
    assert fitness_of(X, y, weights, ties) == expected(X, y, weights, ties)


@both_rules
def test_every_size_of_the_range_that_the_classes_share(rng, ties):
    y = np.repeat([False, True], [150, 160])
    for shared in range(152):
        X = np.append(np.arange(150.0), np.arange(160) + 150 - shared)[:, None]
        assert fitness_of(X, y, EITHER_WAY, ties) == expected(X, y, EITHER_WAY, ties), shared


SCORES = {
    "two values": lambda rng, n: rng.integers(0, 2, n),
    "buckets near one vector": lambda rng, n: rng.integers(0, n // 36, n),
    "one value and a few others": lambda rng, n: (rng.random(n) < 0.05) * rng.integers(-9, 9, n),
    "far clusters": lambda rng, n: rng.integers(0, 99, n) + 2**22 * rng.integers(-1, 2, n),
    "outliers": lambda rng, n: np.where(rng.random(n) < 0.01, 1e30, rng.integers(0, 999, n)),
    "many magnitudes": lambda rng, n: rng.permutation(
        np.resize(np.outer([-1, 0, 1], 2.0 ** np.arange(-10, 10)), n)
    ),
    "constant": lambda rng, n: np.full(n, 3),
}


@both_rules
@pytest.mark.parametrize("sizes", [(500, 700), (1023, 200), (200, 1024), (2049, 100)])
@pytest.mark.parametrize("kind", SCORES)
def test_crowded_buckets(rng, kind, sizes, ties):
    y = shuffled_labels(rng, *sizes)
    X = SCORES[kind](rng, len(y)).astype(float)[:, None]
    assert fitness_of(X, y, EITHER_WAY, ties) == expected(X, y, EITHER_WAY, ties)


@pytest.mark.parametrize(("n_rows", "width", "count"), [(150_000, 2, 3), (5000, 40, 33)])
def test_large_tables_agree_with_scikit_learn(rng, n_rows, width, count):
    y = rng.random(n_rows) < 0.5
    X = whole_numbers(rng, 9999, n_rows, width) + 999 * y[:, None]
    weights = whole_numbers(rng, 4, count, width)
    areas = [roc_auc_score(y, X @ w) for w in weights]
    assert fitness_of(X, y, weights) == pytest.approx(areas, rel=0, abs=1e-14)


@pytest.fixture(params=[(20, 30), (300, 200)], ids=["pairs", "buckets"])
def problem(request, rng):
    y = shuffled_labels(rng, *request.param)
    return whole_numbers(rng, 50, len(y), 3), y, whole_numbers(rng, 4, 11, 3)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda X: X + np.array([1e15, -1.7e9, 0]), id="huge offsets"),
        pytest.param(lambda X: X * 2.0**1017, id="huge scale"),
        pytest.param(lambda X: X * 2.0**-1070, id="denormal scale"),
        pytest.param(lambda X: X.astype(np.float32), id="float32"),
        pytest.param(lambda X: X.astype(np.float32) * 2**121, id="huge float32"),
        pytest.param(np.asfortranarray, id="Fortran order"),
        pytest.param(lambda X: X.repeat(2, axis=1)[:, ::2], id="strided"),
        pytest.param(lambda X: np.broadcast_to(X, X.shape), id="read-only"),
    ],
)
def test_offset_scale_and_layout_change_nothing(problem, change):
    X, y, weights = problem
    assert fitness_of(change(X), y, weights) == expected(X, y, weights)


@pytest.mark.parametrize("factor", [2.0**-60, 2.0**60])
def test_the_length_of_the_weights_changes_nothing(problem, factor):
    X, y, weights = problem
    assert fitness_of(X, y, weights * factor) == expected(X, y, weights)


def test_a_constant_column_changes_nothing(problem):
    X, y, weights = problem
    X[:, 0] = 1e20
    assert fitness_of(X, y, weights) == expected(X[:, 1:], y, weights[:, 1:])


def test_an_outlier_does_not_blur_the_other_rows(problem):
    X, y, weights = problem
    X[0, 0] = np.finfo(np.float32).max
    assert fitness_of(X, y, weights) == expected(X, y, weights)


def test_a_value_beyond_float32_is_handled_or_refused(problem):
    X, y, weights = problem
    X[0, 0] = 1e99
    try:
        outcome = fitness_of(X, y, weights)
    except ValueError as error:
        outcome = str(error)
    assert "1e+99" in outcome or outcome == expected(X, y, weights)
