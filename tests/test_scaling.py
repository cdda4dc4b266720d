"""ROGER and the network standardise their features, so the units do not matter."""

import tracemalloc

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from roclib import RogerClassifier, SplitErrorMLP, auc, datasets, reference, weight_profiles

ROGER = RogerClassifier(init="means", margin="auto", n_runs=2, random_state=0)
MLP = SplitErrorMLP(n_epochs=300, random_state=0)
each_learner = pytest.mark.parametrize("learner", [ROGER, MLP], ids=["roger", "mlp"])


def test_the_default_network_learns_unscaled_data():
    X, X_new, y, y_new = train_test_split(*load_breast_cancer(return_X_y=True), random_state=0)
    assert auc(y_new, SplitErrorMLP(random_state=0).fit(X, y).decision_function(X_new)) > 0.99


@each_learner
def test_clinical_features_give_the_scores_that_a_scaler_would(learner):
    heart = datasets.load("saheart")
    X = heart.X.drop(columns="famhist")
    scaled = make_pipeline(StandardScaler(), clone(learner).set_params(standardize=False))
    ours, expected = (m.fit(X, heart.y).decision_function(X) for m in (clone(learner), scaled))
    np.testing.assert_allclose(ours, expected, atol=0.02)


@each_learner
@pytest.mark.parametrize("units", [[2.0**-900, 1, 2.0**900], [2.0**20, 2.0**-20, 4]])
def test_the_units_change_no_score(learner, sample, units):
    X, y = sample
    scores = [clone(learner).fit(rows, y).decision_function(rows) for rows in (X, X * units)]
    np.testing.assert_allclose(*scores, rtol=1e-12)


@each_learner
def test_a_large_offset_changes_little(learner, sample):
    X, y = sample
    scores = [clone(learner).fit(rows, y).decision_function(rows) for rows in (X, X + 1e9)]
    np.testing.assert_allclose(*scores, atol=0.02)


def test_the_weights_apply_to_the_features_as_given_and_the_runs_to_standardised_ones(sample):
    X, y = sample[0] * [1, 100, 0.01] + 5, sample[1]
    roger, network = clone(ROGER).fit(X, y), clone(MLP).fit(X, y)
    np.testing.assert_allclose(roger.decision_function(X), X @ roger.coef_[0] + roger.intercept_)
    np.testing.assert_allclose(roger.scale_, X.std(axis=0))
    np.testing.assert_allclose(
        weight_profiles(roger).weights, clone(ROGER).fit(*sample).runs_, atol=0.01
    )
    by_hand = reference.network_score(X, (network.hidden_weights_, network.output_weights_))
    np.testing.assert_allclose(network.decision_function(X), by_hand, atol=1e-9)


@each_learner
@pytest.mark.parametrize("values", [[0.0, 0.0], [7.0, 7.0], [0.3, 0.1 + 0.2]])
def test_a_constant_feature_has_no_effect_on_new_rows(learner, sample, values):
    X, y = sample
    X[:, 2] = np.resize(values, len(X))
    model = clone(learner).fit(X, y)
    assert (
        model.decision_function(X + np.array([0, 0, 1e6])).tolist()
        == model.decision_function(X).tolist()
    )


@each_learner
@pytest.mark.parametrize("typed", [13_500, 999_999])
def test_one_wild_value_does_not_hide_its_feature(learner, rng, typed):
    y = rng.random(600) < 0.3
    X = np.column_stack([rng.normal(130, 15, 600) + 25 * y, rng.normal(size=600)])
    faulty = X.copy()
    faulty[5, 0] = typed
    assert auc(y, clone(learner).fit(faulty, y).decision_function(X)) > auc(y, X[:, 0]) - 0.01


def test_rare_categories_and_probabilities_keep_their_standard_deviations(rng):
    X = np.column_stack(
        [
            np.arange(100) == 0,
            np.where(np.arange(100) < 2, rng.random(100), 0),
            np.concatenate([np.logspace(-30, -10, 85), np.linspace(0.5, 1, 15)]),
        ]
    )
    np.testing.assert_allclose(clone(ROGER).fit(X, np.arange(100) % 2).scale_, X.std(axis=0))


@each_learner
def test_a_code_for_missing_that_would_drown_its_column_is_refused(learner, sample):
    X, y = sample
    X[7, 1] = -1e30
    with pytest.raises(ValueError, match=r"Column 1 of X holds the value -1e\+30"):
        clone(learner).fit(X, y)


@pytest.mark.parametrize("model", [RogerClassifier(max_evaluations=1), SplitErrorMLP(n_epochs=1)])
def test_standardising_takes_less_than_one_more_copy_and_leaves_the_input_alone(model, rng):
    X, y = rng.normal(size=(20_000, 30)), np.arange(20_000) % 2
    X.flags.writeable = False
    peaks = []
    for standardize in True, True, False:  # The first fit may compile.
        tracemalloc.start()
        clone(model).set_params(standardize=standardize).fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[2] < X.nbytes
