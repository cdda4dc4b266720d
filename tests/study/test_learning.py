from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from roclib import RogerClassifier, SplitErrorMLP, auc
from roclib._logistic import COSTS, chosen_cost, fixed_logistic, tuned_logistic
from roclib.study.evaluate._cross_validation import as_sample
from roclib.study.evaluate._decisions import choose_threshold
from roclib.study.evaluate._findings import Goal
from roclib.study.model._fitting import Sample, Training, fit_scorer, learn, plan, rows_for_margin
from roclib.study.model._scorer import MODEL_NAMES, learn_features, standardised
from tests.study.cohorts import clinic, cohort_of


def learnt_on_all_rows(name, sample):
    return learn(name, sample, plan(sample.y, sample.groups, 0)[1][-1:], jobs=1)[0]


def test_features_impute_encode_and_scale_on_the_given_rows():
    X = pd.DataFrame(
        {
            "dose": [1, 2, np.nan, 9, 1000, np.nan],
            "ward": pd.Categorical(["b", "b", "a", None, "c", "a"]),
            "flat": [7.0, 7, 7, 7, 8, 9],
        }
    )
    sample = as_sample(cohort_of(X, np.arange(6) < 3))
    features = learn_features(sample.cells, np.arange(4), sample.rules)
    assert [feature.name(sample.rules) for feature in features] == ["dose", "ward = a"]
    filled = np.array([[1, 2, 2, 9, 1000, 2], [0, 0, 1, 0, 0, 1]]).T
    expected = (filled - filled[:4].mean(axis=0)) / filled[:4].std(axis=0)
    assert standardised(sample.cells, np.arange(6), features) == pytest.approx(expected)


def test_each_of_three_levels_is_a_feature_and_a_gap_counts_as_the_commonest():
    ward = pd.Categorical(["a", "b", "b", "c", None])
    sample, rows = as_sample(cohort_of({"ward": ward}, np.arange(5) < 2)), np.arange(5)
    matrix = standardised(sample.cells, rows, learn_features(sample.cells, rows, sample.rules))
    assert np.array_equal(matrix > 0, np.eye(3)[[0, 1, 1, 2, 1]])


def test_a_column_that_is_often_missing_gets_a_feature_for_that():
    sample = as_sample(cohort_of(*clinic(400)))
    features = learn_features(sample.cells, np.arange(400), sample.rules)
    gaps = [feature.name(sample.rules) for feature in features if feature.kind == "missing"]
    assert gaps == ["crp (missing)", "smoking (missing)"]


@pytest.mark.parametrize(
    "estimator",
    [RogerClassifier(random_state=0), SplitErrorMLP(random_state=0), LogisticRegression()],
)
def test_a_scorer_is_its_estimator_on_a_standard_scale(estimator):
    sample, rows = as_sample(cohort_of(*clinic(300))), np.arange(300)
    scorer = fit_scorer(sample, rows[:200], estimator)
    scores = scorer.scores(sample.cells, rows)
    raw = estimator.decision_function(standardised(sample.cells, rows, scorer.features))
    slope, offset = np.polyfit(raw, scores, 1)
    assert slope > 0
    assert scores == pytest.approx(slope * raw + offset, abs=1e-9)
    assert (scores[:200].mean(), scores[:200].std()) == pytest.approx((0, 1), abs=0.15)


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_inner_scores_are_on_the_final_models_scale(name):
    sample = as_sample(cohort_of(*clinic(600)))
    learnt = learnt_on_all_rows(name, sample)
    final = learnt.scorer.scores(sample.cells, learnt.held_out)
    assert np.mean(learnt.held_out_scores) == pytest.approx(final.mean(), abs=0.05 * final.std())
    assert np.std(learnt.held_out_scores) == pytest.approx(final.std(), rel=0.1)


def test_inner_scores_come_from_models_that_did_not_see_their_rows(rng):
    sample = as_sample(cohort_of(rng.normal(size=(100, 60)), np.arange(100) < 50))
    learnt = learnt_on_all_rows("mlp", sample)
    y = sample.y[learnt.held_out]
    assert auc(y, learnt.scorer.scores(sample.cells, learnt.held_out)) > 0.99
    assert auc(y, learnt.held_out_scores) < 0.7


def test_a_threshold_does_not_cut_through_a_block_of_tied_rows(rng):
    grade = rng.integers(3, size=600).astype(float)
    sample = as_sample(cohort_of({"grade": grade}, rng.random(600) < 0.1 + 0.2 * grade))
    learnt = learnt_on_all_rows("logistic", sample)
    flags = learnt.scorer.scores(sample.cells, np.arange(600))
    for wanted in np.linspace(0.5, 0.98, 13):
        goal = Goal("sensitivity", wanted)
        threshold = choose_threshold(sample.y[learnt.held_out], learnt.held_out_scores, goal)
        assert np.mean(flags[sample.y] >= threshold) >= wanted


@pytest.mark.parametrize("wild", [1e6, 1e300])
def test_one_wild_value_does_not_set_the_scale(wild):
    X, y = clinic(300)
    X.loc[0, "noise"] = wild
    learnt = learnt_on_all_rows("logistic", as_sample(cohort_of(X, y)))
    assert np.isfinite(learnt.held_out_scores).all()
    assert np.ptp(np.percentile(learnt.held_out_scores, [25, 75])) == pytest.approx(1.35, abs=0.3)


def test_the_margin_is_chosen_once_for_each_training_and_then_fixed(monkeypatch):
    fits = []

    def watched_fit(model, X, y, fit=RogerClassifier.fit):
        fit(model.set_params(max_evaluations=500), X, y)
        fits.append((model.init, model.margin, len(X), model.margin_))
        return model

    monkeypatch.setattr(RogerClassifier, "fit", watched_fit)
    learnt = learnt_on_all_rows("roger", as_sample(cohort_of(*clinic(6000))))
    margin = learnt.settings["margin"]
    assert fits[0] == ("means", "auto", 5000, margin)
    assert [fit[:2] for fit in fits[1:]] == [("means", margin)] * 6


def test_weight_decay_is_weak_for_an_interaction_and_strong_for_a_noisy_sum(rng):
    X = rng.normal(size=(300, 20))
    interaction = as_sample(cohort_of(X[:, :2], X[:, 0] * X[:, 1] > 0))
    noisy_sum = as_sample(cohort_of(X, X.sum(axis=1) / 4 > rng.logistic(size=300)))
    assert learnt_on_all_rows("mlp", interaction).settings["alpha"] <= 0.01
    assert learnt_on_all_rows("mlp", noisy_sum).settings["alpha"] >= 0.03


def test_the_margin_sees_a_patient_once_and_a_tenth_of_a_site():
    rows = np.arange(1200)
    patients = Sample(np.empty((1200, 0)), rows < 300, rows // 4, ())
    training = Training(rows[100:], (), seed=0)
    assert sorted(patients.groups[rows_for_margin(patients, training)]) == list(range(25, 300))
    sites = replace(patients, groups=rows // 100)
    assert np.bincount(sites.groups[rows_for_margin(sites, training)]).tolist() == [0] + [10] * 11


def test_the_margins_sample_keeps_rare_events():
    rows = np.arange(50_000)
    sample = Sample(np.empty((len(rows), 0)), rows < 40, rows, ())
    chosen = rows_for_margin(sample, Training(rows, (), seed=0))
    assert (len(chosen), sample.y[chosen].sum()) == (5000, 40)


@pytest.mark.filterwarnings("error")
def test_the_chosen_cost_refits_the_tuned_model_with_no_deprecated_name():
    X = np.random.default_rng(0).normal(size=(200, 4))
    y = X[:, 0] + X[:, 3] > 0
    tuned = tuned_logistic().fit(X[:, :3], y)
    refitted = fixed_logistic(chosen_cost(tuned)).fit(X[:, :3], y)
    assert chosen_cost(tuned) in COSTS
    np.testing.assert_allclose(refitted.coef_, tuned.coef_, atol=1e-5)
