"""The learners as scikit-learn estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from roclib import RogerClassifier, ScorecardClassifier, SplitErrorMLP, auc

LEARNERS = [
    RogerClassifier(max_evaluations=500, n_runs=2, random_state=0),
    SplitErrorMLP(n_epochs=300, random_state=0),
]


@pytest.fixture(params=LEARNERS, ids=["roger", "mlp"])
def model(request):
    return clone(request.param)


WITH_OPTIONS = [
    RogerClassifier(max_evaluations=500, init="means", margin="auto", random_state=0),
    RogerClassifier(max_evaluations=500, fpr_range=(0, 0.5), random_state=0),
    ScorecardClassifier(),
]


@parametrize_with_checks(LEARNERS + WITH_OPTIONS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("labels", [(-1, 1), (3, 7), (0.0, 1.0), ("ill", "well")])
def test_any_two_labels_will_do_and_the_second_is_positive(model, sample, labels):
    X, y = sample
    expected = model.fit(X, y).decision_function(X)
    model.fit(X, pd.Series(np.where(y, labels[1], labels[0])))
    assert tuple(model.classes_) == labels
    np.testing.assert_array_equal(model.decision_function(X), expected)
    np.testing.assert_array_equal(model.predict(X), np.where(expected > 0, labels[1], labels[0]))
    assert auc(y, expected) > 0.75


@pytest.mark.parametrize(
    "form",
    [np.float32, np.int16, np.asfortranarray, pd.DataFrame, np.ndarray.tolist],
    ids=lambda form: form.__name__,
)
def test_the_form_of_the_table_changes_no_bit(model, sample, form):
    X, y = np.round(4 * sample[0]), sample[1]
    expected = model.fit(X, y).decision_function(X)
    np.testing.assert_array_equal(model.fit(form(X), y).decision_function(form(X)), expected)


def test_a_rows_score_does_not_depend_on_its_neighbours(model, sample):
    X, y = sample
    together = model.fit(X, y).decision_function(X)
    assert [model.decision_function([row])[0] for row in X] == together.tolist()


def test_a_grid_search_over_a_pipeline_can_be_pickled(model, sample):
    X, y = pd.DataFrame(sample[0] * [1, 1e4, 1e8], columns=["a", "b", "c"]), sample[1]
    budget = "max_evaluations" if isinstance(model, RogerClassifier) else "n_epochs"
    pipeline = Pipeline([("scale", StandardScaler()), ("learn", model)])
    search = GridSearchCV(pipeline, {f"learn__{budget}": [1, 500]}, scoring="roc_auc", cv=3)
    search.fit(X, y)
    assert search.best_index_ == 1
    assert search.best_score_ > 0.7
    copy = pickle.loads(pickle.dumps(search))
    np.testing.assert_array_equal(copy.decision_function(X), search.decision_function(X))


def test_calibration_makes_probabilities(model, sample):
    X, y = sample
    risk = CalibratedClassifierCV(model, cv=3).fit(X, y).predict_proba(X)[:, 1]
    assert risk.mean() == pytest.approx(y.mean(), abs=0.05)
    assert auc(y, risk) > 0.75


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([1, 1, 1], r"y holds one class only \(3 of 1\)"),
        (["a", "b", "c"], "Only binary classification is supported, but y holds 3 classes"),
        (["a", "b", None], "y holds 1 missing label"),
        ([0, 1, np.nan], "y contains NaN"),
        ([0, 1], "inconsistent numbers of samples"),
    ],
)
def test_bad_labels_are_refused(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[0], [1], [2]], y)


def test_a_failed_refit_does_not_leave_old_weights_for_new_columns(model, sample):
    wider = np.ones((4, 50))
    model.fit(*sample)
    with pytest.raises(ValueError, match="one class only"):
        model.fit(wider, [1, 1, 1, 1])
    with pytest.raises(NotFittedError):
        model.predict(wider)
