import numpy as np
import pytest

from roclib import EvolutionStrategy, RogerClassifier, _parallel, auc, reference
from roclib.roger._classifier import _youden_cut
from tests import naive


def roger(**changes):
    """The search alone. tests/test_scaling.py covers the standardisation around it."""
    model = RogerClassifier(max_evaluations=500, standardize=False, random_state=0)
    return model.set_params(**changes)


@pytest.mark.parametrize("ties", ["half", "optimistic"])
@pytest.mark.parametrize(
    ("n_parents", "n_offspring", "budget"),
    [(10, 50, 500), (1, 1, 40), (3, 7, 100), (13, 4, 61), (5, 17, 3)],
)
def test_a_run_is_the_public_ask_and_tell_loop(sample, n_parents, n_offspring, budget, ties):
    X, y = sample[0].round(), sample[1]  # Equal rows, so that the tie rule matters.
    settings = {"n_parents": n_parents, "n_offspring": n_offspring, "crossover_rate": 0.3}
    strategy, history = EvolutionStrategy(3, **settings, random_state=0), []
    for spent in range(0, budget, n_offspring):
        fitness = np.array([reference.auc(y, (X * w).sum(axis=1), ties) for w in strategy.ask()])
        fitness[budget - spent :] = -np.inf
        strategy.tell(fitness)
        history.append(strategy.parent_fitness[0])

    model = roger(**settings, max_evaluations=budget, ties=ties).fit(X, y)
    assert model.history_.tolist() == [history]
    best = strategy.parents[0]
    np.testing.assert_allclose(model.runs_[0], best / np.linalg.norm(best), rtol=1e-14)


def test_it_finds_the_best_direction_in_the_plane(sample):
    X, y = sample[0][:, :2], sample[1]
    # The AUC changes only at the directions that tie a pair, so one between each two will do.
    gaps = (X[y][:, None] - X[~y]).reshape(-1, 2)
    edges = np.sort(np.arctan2(gaps[:, 0], -gaps[:, 1]) % np.pi)
    middles = (edges + np.append(edges[1:], edges[0] + np.pi)) / 2
    areas = np.array([np.mean(gaps @ [np.cos(angle), np.sin(angle)] > 0) for angle in middles])
    model = RogerClassifier(random_state=0).fit(X, y)
    assert model.history_.shape == (1, 200)
    assert model.history_[0, -1] == pytest.approx(np.maximum(areas, 1 - areas).max())
    assert model.history_[0, -1] == auc(y, model.decision_function(X))


def test_run_i_depends_on_neither_n_runs_nor_n_jobs(sample):
    many = roger(n_runs=5).fit(*sample)
    assert len(np.unique(many.runs_, axis=0)) == 5
    for n_runs, n_jobs in (1, None), (3, 2), (5, -1), (5, 7):
        few = roger(n_runs=n_runs, n_jobs=n_jobs).fit(*sample)
        np.testing.assert_array_equal(few.runs_, many.runs_[:n_runs])
        np.testing.assert_array_equal(few.history_, many.history_[:n_runs])


def test_pausing_for_ctrl_c_changes_nothing(sample, monkeypatch):
    whole = roger().fit(*sample)
    monkeypatch.setattr(_parallel, "_WORK_BETWEEN_CHECKS", 1)
    np.testing.assert_array_equal(roger().fit(*sample).runs_, whole.runs_)


def test_the_coefficients_are_the_mean_direction_of_the_runs(sample):
    X, y = sample
    model = roger(n_runs=4).fit(X, y)
    mean = model.runs_.mean(axis=0)
    np.testing.assert_allclose(np.linalg.norm(model.runs_, axis=1), 1)
    np.testing.assert_allclose(model.coef_, [mean / np.linalg.norm(mean)])
    np.testing.assert_allclose(model.decision_function(X), X @ model.coef_[0] + model.intercept_)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_zero_lies_midway_between_the_scores_at_youdens_point(sample, offset):
    X, y = sample[0] + offset, sample[1]
    model = roger(n_runs=3).fit(X, y)
    scores = model.decision_function(X)
    threshold = naive.best_threshold(y, scores)
    assert threshold == pytest.approx(-scores[scores < threshold].max(), abs=1e-8)
    np.testing.assert_array_equal(model.predict(X), scores >= threshold)


@pytest.mark.parametrize("low", [1.0, 1 + 2**-52, 0.0, -5e-324, 1.7e308])
def test_the_cut_separates_scores_with_no_number_between_them(low):
    high = np.nextafter(low, np.inf)
    assert low <= _youden_cut(np.array([False, True]), np.array([low, high])) < high


def test_a_constant_column_gets_no_weight(sample):
    X, y = sample
    X[:, 2] = 7
    model = roger(n_runs=3).fit(X, y)
    assert not model.runs_[:, 2].any()
    assert model.runs_[:, :2].all()


@pytest.mark.parametrize("column", [[5, 5, 5, 5], [0, 1, 0, 1]], ids=["constant", "useless"])
@pytest.mark.parametrize("seed", range(4))
def test_with_nothing_to_learn_every_row_is_called_negative(column, seed):
    X = np.array(column)[:, None]
    model = roger(n_runs=2, random_state=seed).fit(X, [0, 0, 1, 1])
    assert abs(model.coef_[0, 0]) == 1
    assert model.predict(X).tolist() == [0, 0, 0, 0]


def test_small_numpy_integers_will_do_as_settings(sample):
    settings = {"n_parents": 100, "n_offspring": 300, "max_evaluations": 250, "n_runs": 2}
    small = {name: np.min_scalar_type(value).type(value) for name, value in settings.items()}
    np.testing.assert_array_equal(*(roger(**s).fit(*sample).runs_ for s in (small, settings)))


@pytest.mark.parametrize(
    ("name", "value", "rule"),
    [
        ("n_parents", 0, "an integer of at least 1"),
        ("n_offspring", -1, "an integer of at least 1"),
        ("max_evaluations", 1e4, "an integer of at least 1"),
        ("n_runs", None, "an integer of at least 1"),
        ("crossover_rate", np.nan, "a number between 0 and 1"),
        ("ties", "mean", "'half' or 'optimistic'"),
        ("mutation", 0.1, "a Mutation or None"),
        ("n_jobs", 0, "None or an integer other than 0"),
        ("n_jobs", "all", "None or an integer other than 0"),
        (
            "random_state",
            0.5,
            "None, an integer of at least 0, or a numpy Generator or RandomState",
        ),
        ("standardize", "no", "True or False"),
    ],
)
def test_bad_settings_are_refused(sample, name, value, rule):
    with pytest.raises(ValueError, match=f"{name} must be {rule}, not {value!r}"):
        roger(**{name: value}).fit(*sample)
