import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, RepeatedStratifiedKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from roclib import SplitErrorMLP, find_lambdas

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def clouds(seed=0, n_positives=100, ratio=3):
    y = np.arange((1 + ratio) * n_positives) < n_positives
    return np.random.default_rng(seed).normal(size=(len(y), 2)) + np.where(y, 1, -1)[:, None], y


def mlp(**changes):
    return SplitErrorMLP(n_epochs=300, learning_rate=0.3, random_state=0).set_params(**changes)


@pytest.fixture
def fits(monkeypatch):
    """The rows of every fit."""
    seen, fit = [], SplitErrorMLP.fit
    monkeypatch.setattr(SplitErrorMLP, "fit", lambda net, X, y: seen.append(X) or fit(net, X, y))
    return seen


@pytest.mark.parametrize(
    ("name", "target"), [("sensitivity", 0.7), ("sensitivity", 0.95), ("specificity", 0.8)]
)
def test_the_mean_miss_on_fresh_cases_is_within_three_points(name, target):
    X_new, y_new = clouds(99, 10_000, 1)
    counted, misses = y_new == (name == "sensitivity"), []
    for seed in range(20):
        X, y = clouds(seed, 200)
        model = mlp(lambdas=find_lambdas(mlp(), X, y, **{name: target})).fit(X, y)
        misses.append(model.score(X_new[counted], y_new[counted]) - target)
    assert np.abs(misses).mean() < 0.03
    assert abs(np.mean(misses)) < 0.015


def test_a_large_sample_gives_the_closed_form_in_few_fits(fits):
    # Unweighted, the Bayes rule for these clouds at ten to one has a sensitivity of 0.726.
    positive, negative = find_lambdas(mlp(n_epochs=600), *clouds(0, 1000, 10), sensitivity=0.726)
    assert positive == 1
    assert 0.8 < negative < 1.25
    assert len(fits) <= 4 * 5


def test_the_network_is_untouched_and_its_lambdas_are_ignored():
    X, y = clouds()
    model = mlp(lambdas=(9, 1), random_state=np.random.RandomState(0)).fit(X, y)
    before = pickle.dumps(model)
    found = find_lambdas(model, X, y, sensitivity=0.8)
    assert pickle.dumps(model) == before
    assert find_lambdas(model.set_params(lambdas="standard"), X, y, sensitivity=0.8) == found
    assert [type(value) for value in found] == [float, float]


def test_the_form_of_the_input_and_the_number_of_workers_change_nothing():
    X, y = clouds()
    expected, index = find_lambdas(mlp(), X, y, sensitivity=0.8), np.arange(len(y))[::-1]
    for rows, labels in [
        (X.tolist(), np.where(y, 1, -1).tolist()),
        (pd.DataFrame(X, index, ["a", "b"]), pd.Series(np.where(y, "sick", "fit"), index)),
        (X, pd.Categorical(np.where(y, 7, 3))),
    ]:
        assert find_lambdas(mlp(), rows, labels, sensitivity=0.8) == expected
    with joblib.parallel_config(n_jobs=2):
        assert find_lambdas(mlp(), X, y, sensitivity=0.8) == expected


def test_swapping_the_classes_swaps_the_rates():
    X, y = clouds()
    one = find_lambdas(mlp(), X, y, sensitivity=0.75)
    other = find_lambdas(mlp(), X, ~y, specificity=0.75)
    assert one[1] == pytest.approx(1 / other[1], rel=0.2)


def test_a_pipeline_is_fitted_afresh_in_each_fold(fits):
    X, y = clouds()
    table = pd.DataFrame(1000 * X).rename(columns=str).assign(kind=["a", "b"] * 200)
    columns = make_column_transformer((StandardScaler(), ["0", "1"]), (OneHotEncoder(), ["kind"]))
    pipeline = make_pipeline(columns, make_pipeline(mlp()))
    lambdas = find_lambdas(pipeline, table, y, sensitivity=0.8)
    assert all(len(rows) == 320 and abs(rows[:, 0].mean()) < 1e-12 for rows in fits)
    assert pipeline[-1][-1].lambdas == "balanced"
    pipeline[-1][-1].set_params(lambdas=lambdas)
    assert pipeline.fit(table, y).predict(table[y]).mean() == pytest.approx(0.8, abs=0.05)


def test_cv_may_be_a_count_a_splitter_or_splits():
    X, y = clouds()
    splitter = StratifiedKFold(3, shuffle=True, random_state=0)
    repeated = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)
    count, same, once, twice = (
        find_lambdas(mlp(), X, y, sensitivity=0.8, cv=cv)
        for cv in (3, splitter, splitter.split(X, y), repeated)
    )
    assert count == same == once != twice
    assert twice == pytest.approx(count, rel=0.3)


def test_too_few_cases_for_the_target_bring_a_warning():
    find_lambdas(mlp(), *clouds(0, 19), sensitivity=0.95)
    with pytest.warns(UserWarning, match="takes at least 19 positives, but there are 18"):
        find_lambdas(mlp(), *clouds(0, 18), sensitivity=0.95)


@pytest.mark.parametrize("change", [{"learning_rate": 1e-9}, {"alpha": 3}])
def test_a_network_that_cannot_be_steered_brings_a_warning(change, fits):
    with pytest.warns(UserWarning, match="sensitivity of 0.7 seems out of this network's reach"):
        lambdas = find_lambdas(mlp(**change), *clouds(), sensitivity=0.7)
    assert 3e-4 * 0.99 < lambdas[1] < 3e4 * 1.01
    assert len(fits) <= 8 * 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sensitivity": None}, "Give exactly one of sensitivity and specificity"),
        ({"specificity": 0.5}, "Give exactly one of sensitivity and specificity"),
        ({"sensitivity": 1}, "sensitivity must be a number strictly between 0 and 1"),
        ({"sensitivity": 80}, "sensitivity must be a number strictly between 0 and 1"),
        ({"mlp": LogisticRegression()}, "mlp must be a SplitErrorMLP or a Pipeline"),
        ({"mlp": make_pipeline(StandardScaler())}, "ends in one, but found StandardScaler"),
        ({"mlp": mlp(n_hidden=0)}, "n_hidden must be an integer"),
        ({"X": np.full((400, 2), np.nan)}, "contains NaN"),
        ({"y": [0, 1]}, "inconsistent numbers of samples"),
        ({"y": np.zeros(400)}, "one class only"),
        ({"y": np.arange(400) % 3}, "y holds 3 classes"),
        ({"y": np.arange(400) < 4}, "4 positives and 396 negatives, but 5 folds need at least 5"),
        *(({"cv": cv}, "must be an integer of at least 2") for cv in (1, 2.5, "5", None)),
        ({"cv": []}, "cv gave no splits"),
        ({"cv": KFold(2)}, "cv leaves one class out of a training set"),
        ({"cv": [(range(300), range(300, 400))]}, "cv holds out no positives"),
    ],
)
def test_bad_input_is_refused(change, message):
    X, y = clouds()
    with pytest.raises(ValueError, match=message):
        find_lambdas(**{"mlp": mlp(), "X": X, "y": y, "sensitivity": 0.8} | change)
