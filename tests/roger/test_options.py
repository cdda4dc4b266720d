"""`init`, `margin` and `fpr_range`. A fit with one evaluation shows the fitness of any weights."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roclib import Mutation, RogerClassifier, auc, roc_curve
from roclib.roger import _search
from roclib.roger._search import Search
from tests import naive
from tests.roger.test_fitness import SCORES, shuffled_labels, whole_numbers


def fit(X, y, **options):
    model = RogerClassifier(max_evaluations=500, standardize=False, random_state=0)
    return model.set_params(**options).fit(X, y)


def assert_margin_fitness(X, y, margin, tolerance=1e-6, **options):
    model = fit(X, y, margin=margin, **{"max_evaluations": 1} | options)
    expected = naive.margin_fitness(X, y, model.coef_[0], margin)
    assert model.history_[0, -1] == pytest.approx(expected, abs=tolerance)


@given(
    sizes=st.tuples(st.integers(1, 500), st.integers(1, 500)),
    width=st.integers(1, 35),
    margin=st.sampled_from([0.001, 0.1, 1, 10]),
    budget=st.sampled_from([1, 57]),
    seed=st.integers(0, 99),
)
def test_the_margins_fitness_is_a_mean_over_all_pairs(sizes, width, margin, budget, seed):
    rng = np.random.default_rng(seed)
    y = shuffled_labels(rng, *sizes)
    X = (rng.normal(size=(len(y), width)) + y[:, None]) * rng.uniform(1, 9, width) + 1000
    assert_margin_fitness(X, y, margin, max_evaluations=budget, random_state=seed)


@pytest.mark.parametrize("margin", [1e-5, 0.01, 1])
@pytest.mark.parametrize("sizes", [(80, 200), (81, 200), (1023, 700), (600, 2049)])
@pytest.mark.parametrize("kind", [kind for kind in SCORES if kind != "constant"])
def test_the_margin_on_crowded_and_scattered_scores(rng, kind, sizes, margin):
    y = shuffled_labels(rng, *sizes)
    X = SCORES[kind](rng, len(y)).astype(float)[:, None]
    # The scores are float32, whose rounding counts for more the narrower the margin is.
    assert_margin_fitness(X, y, margin, tolerance=1e-6 + 1e-9 / margin)


def test_the_margin_on_many_rows(rng):
    y = rng.random(60_000) < 0.5
    X = (rng.integers(0, 50, len(y)) + 9.0 * y)[:, None]
    model = fit(X, y, margin=0.5, init="means", max_evaluations=1)
    counts = [np.bincount(X[rows, 0].astype(int), minlength=59) / rows.sum() for rows in (y, ~y)]
    gaps = np.subtract.outer(range(59), range(59)) / (0.5 * X.std())
    expected = (1 + counts[0] @ np.clip(gaps, -1, 1) @ counts[1]) / 2
    assert model.history_[0, 0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("change", [lambda X: X * 2.0**70, lambda X: X * 2.0**-70 + 2.0**-50])
@pytest.mark.parametrize("margin", [1, "auto"])
def test_the_margin_ignores_a_common_scale_and_a_shift(sample, change, margin):
    X, y = np.round(64 * sample[0]), sample[1]
    plain, changed = (fit(rows, y, margin=margin, init="means") for rows in (X, change(X)))
    np.testing.assert_array_equal(plain.coef_, changed.coef_)


def test_a_constant_column_counts_in_the_unit_but_not_in_the_length(sample):
    X, y = sample
    X[:, 2] = 7
    assert_margin_fitness(X, y, 1)


@pytest.mark.parametrize("margin", [1e-300, 1e-6])
def test_a_vanishing_margin_is_the_auc(sample, margin):
    np.testing.assert_array_equal(fit(*sample, margin=margin).history_, fit(*sample).history_)


@pytest.mark.parametrize("margin", [30, 1e9, 1e300])
def test_a_wide_margin_leads_to_the_class_means(sample, margin):
    X, y = sample
    means = fit(X, y, init="means", max_evaluations=1)
    wide = fit(X, y, margin=margin, max_evaluations=5000)
    np.testing.assert_allclose(wide.coef_, means.coef_, atol=0.01)
    assert_margin_fitness(X, y, margin)


@pytest.fixture
def evaluations(monkeypatch):
    """How many weight vectors each call of the kernel evaluates."""
    counts, evolve = [], _search.evolve

    def counting(*arguments):
        fitness, history = arguments[-2:]
        counts.append(len(fitness) * len(history))
        evolve(*arguments)

    monkeypatch.setattr(_search, "evolve", counting)
    return counts


@pytest.mark.parametrize("init", ["random", "means"])
@pytest.mark.parametrize("n_offspring", [7, 50, 600])
def test_a_converged_margin_ends_early(sample, evaluations, monkeypatch, init, n_offspring):
    options = {"margin": 1, "init": init, "n_offspring": n_offspring, "max_evaluations": 30_001}
    early = fit(*sample, **options).history_[0]
    ended = sum(evaluations) // n_offspring
    monkeypatch.setattr(_search, "_TOLERANCE", -1)
    whole = fit(*sample, **options).history_[0]
    assert ended < len(whole) / 2
    assert len(early) == len(whole)
    np.testing.assert_array_equal(early[:ended], whole[:ended])
    assert (early[ended:] == early[ended - 1]).all()
    assert early[-1] == pytest.approx(whole[-1], abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"margin": 1e-6}, {"fpr_range": (0, 0.5)}])
def test_without_a_margin_the_whole_budget_is_spent(evaluations, options):
    fit([[0], [1]], [0, 1], max_evaluations=3001, **options)
    assert sum(evaluations) == 3001


def test_a_margin_tells_perfect_rankings_apart():
    X = np.array([[1, 0.1], [1, -0.1], [-1, 0.1], [-1, -0.1]])
    y = X[:, 0] > 0
    plain, wide = (fit(X, y, margin=m, n_runs=9, max_evaluations=3000) for m in (0, 3))
    assert (plain.history_[:, -1] == 1).all()
    assert plain.runs_[:, 0].min() < 0.9 < 0.999 < wide.runs_[:, 0].min()


@pytest.mark.parametrize("sizes", [(20, 30), (30, 20), (3000, 2500)])
def test_the_first_candidate_is_the_difference_of_the_class_means(rng, sizes):
    y = shuffled_labels(rng, *sizes)
    X = rng.normal(size=(len(y), 4)) * [1, 2, 3, 4] + 1e6
    gap = X[y].mean(axis=0) - X[~y].mean(axis=0)
    model = fit(X, y, init="means", max_evaluations=1)
    np.testing.assert_allclose(model.coef_[0], gap / np.linalg.norm(gap), atol=1e-5)
    assert fit(X, y, init="means").history_[0, 0] >= model.history_[0, 0]


@pytest.mark.parametrize("column", [[5, 5, 5, 5], [-1, 1, -2, 2]], ids=["constant", "same means"])
@pytest.mark.parametrize("margin", [0, 1, "auto"])
def test_equal_class_means_still_give_a_direction(column, margin):
    model = fit(np.array(column)[:, None], [0, 0, 1, 1], init="means", margin=margin)
    assert (abs(model.coef_[0, 0]), model.history_[0, -1]) == (1, pytest.approx(0.5))


def test_auto_takes_a_margin_when_the_plain_fit_would_overfit(rng):
    y = np.arange(2060) % 2 == 0
    X = rng.normal(size=(len(y), 100)) + 0.25 * y[:, None]
    plain, auto = fit(X[:60], y[:60]), fit(X[:60], y[:60], init="means", margin="auto")
    assert (plain.margin_, auto.margin_ >= 1) == (0, True)
    plain_area, auto_area = (auc(y[60:], m.decision_function(X[60:])) for m in (plain, auto))
    assert auto_area > plain_area + 0.05


def test_auto_takes_none_when_any_margin_would_hide_the_signal(rng):
    X = rng.normal(size=(400, 2))
    y = X[:, 1] > 0
    X[:, 1] = X[:, 0] + 0.01 * X[:, 1]
    assert fit(X, y, init="means", margin="auto", max_evaluations=10_000).margin_ == 0


def test_auto_can_be_repeated_with_the_margin_that_it_chose(sample):
    auto = fit(*sample, margin="auto", n_runs=3, n_jobs=2)
    np.testing.assert_array_equal(fit(*sample, margin=auto.margin_, n_runs=3).runs_, auto.runs_)
    np.testing.assert_array_equal(fit(*sample, margin="auto").runs_, auto.runs_[:1])


def test_auto_spends_two_budgets(sample, monkeypatch):
    spent, run = [], Search.run
    monkeypatch.setattr(
        Search, "run", lambda s, *a: spent.append(s._settings.max_evaluations) or run(s, *a)
    )
    fit(*sample, margin="auto", max_evaluations=800)
    assert sum(spent) == 2 * 800


@pytest.mark.parametrize("n_positive", [1, 2, 3])
def test_auto_copes_with_very_few_positives(n_positive):
    X = np.arange(12.0)[:, None]
    model = fit(X, X[:, 0] < n_positive, margin="auto")
    assert (model.coef_[0, 0], model.margin_ == 0) == (-1, n_positive == 1)


RANGES = [(0, 0.1), (0, 1e-9), (0.05, 0.3), (0.5, 0.501), (0.9, 1), (0, 1)]


@given(
    sizes=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    reach=st.sampled_from([0, 1, 5, 1000]),
    fpr_range=st.sampled_from(RANGES),
    ties=st.sampled_from(["half", "optimistic"]),
    seed=st.integers(0, 99),
)
def test_the_partial_fitness_is_the_area_under_the_curve(sizes, reach, fpr_range, ties, seed):
    rng = np.random.default_rng(seed)
    y = shuffled_labels(rng, *sizes)
    X = whole_numbers(rng, reach, len(y), 1)
    model = fit(X, y, fpr_range=fpr_range, ties=ties, max_evaluations=1, random_state=seed)
    expected = naive.partial_area(y, X @ model.coef_[0], fpr_range, ties)
    assert model.history_[0, 0] == pytest.approx(expected, rel=1e-9, abs=1e-15)


@pytest.mark.parametrize("fpr_range", RANGES)
@pytest.mark.parametrize("kind", SCORES)
def test_the_partial_fitness_on_crowded_and_scattered_scores(rng, kind, fpr_range):
    y = shuffled_labels(rng, 700, 5000)
    X = SCORES[kind](rng, len(y)).astype(float)[:, None]
    model = fit(X, y, fpr_range=fpr_range, max_evaluations=9)
    expected = roc_curve(y, X @ model.coef_[0]).partial_auc(fpr_range=fpr_range)
    assert model.history_[0, 0] == pytest.approx(expected, abs=1e-12)


def test_the_whole_range_is_the_plain_fit(sample):
    np.testing.assert_array_equal(fit(*sample, fpr_range=[0, 1]).runs_, fit(*sample).runs_)


def test_a_range_wins_in_its_corner_and_loses_overall(rng):
    y = np.arange(3000) % 2 == 0
    X = rng.normal(size=(len(y), 2))
    X[y] = X[y] * [0.3, 3] + [1.2, 1.5]
    whole, corner = (
        roc_curve(y, fit(X, y, fpr_range=rates).decision_function(X)) for rates in (None, (0, 0.02))
    )
    assert corner.tpr_at(0.01) > whole.tpr_at(0.01) + 0.05
    assert whole.auc > corner.auc + 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"init": "mean"}, "init must be 'random' or 'means', not 'mean'"),
        *[
            ({"margin": bad}, "margin must be 'auto' or a finite number of at least 0")
            for bad in (-1, np.nan, np.inf, "wide", "1", None, True, [1], np.ones(2))
        ],
        *[
            ({"fpr_range": bad}, r"fpr_range must be \(low, high\)")
            for bad in (0.1, (0.2, 0.1), (0, 2), (0, 0), (0, 0.1, 0.2), "01")
        ],
        ({"margin": 1, "fpr_range": (0, 0.1)}, "margin=1 cannot be combined with fpr_range"),
        ({"margin": "auto", "fpr_range": (0, 1)}, "'auto' cannot be combined with fpr_range"),
        ({"margin": 1, "ties": "optimistic"}, "cannot be combined with ties='optimistic'"),
    ],
)
def test_bad_options_are_refused(sample, options, message):
    with pytest.raises(ValueError, match=message):
        fit(*sample, **options)


@pytest.mark.parametrize(
    ("init", "default"),
    [
        ("random", Mutation()),
        ("means", Mutation(initial_spread=0.3, initial_step=0.3, step_per_gene=False)),
    ],
)
def test_each_start_has_a_default_mutation_and_each_setting_changes_it(sample, init, default):
    plain = fit(*sample, init=init).runs_.tolist()
    assert fit(*sample, init=init, mutation=default).runs_.tolist() == plain
    changes = {"initial_spread": 2, "initial_step": 2, "step_per_gene": not default.step_per_gene}
    for name, value in changes.items():
        changed = replace(default, **{name: value})
        assert fit(*sample, init=init, mutation=changed).runs_.tolist() != plain


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_the_most_extreme_mutations_still_rank_well(sample, size):
    model = fit(*sample, mutation=Mutation(initial_spread=size, initial_step=size))
    assert auc(sample[1], model.decision_function(sample[0])) > 0.75


@pytest.mark.parametrize("name", ["initial_spread", "initial_step", "step_per_gene"])
@pytest.mark.parametrize("value", [0, -1, np.nan, 1e13, "1", None])
def test_a_bad_mutation_is_refused(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .*, not {value!r}"):
        Mutation(**{name: value})
