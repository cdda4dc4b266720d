"""Labels, scores and sizes that pandas or a slip of the hand can produce."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

import roclib
from roclib import EvolutionStrategy, RogerClassifier, SplitErrorMLP
from roclib.study import assign_folds, cross_validated_auc

RISK = pd.Series(np.arange(1, 41) / 41)
Y = pd.Series(np.random.default_rng(0).random(40) < RISK)
X = RISK.to_frame("risk")
ROGER = RogerClassifier(max_evaluations=100, random_state=0)
MLP = SplitErrorMLP(n_epochs=300, learning_rate=0.5, random_state=0)
FITS = [
    lambda y: ROGER.fit(X, y).predict(X).tolist(),
    lambda y: MLP.fit(X, y).predict(X).tolist(),
    lambda y: roclib.find_lambdas(MLP, X, y, sensitivity=0.7, cv=2),
]
OF_SCORES = [
    roclib.auc,
    roclib.auc_interval,
    lambda y, score: roclib.roc_curve(y, score).auc,
    lambda y, score: roclib.compare_auc(y, RISK.to_numpy() % 0.3, score),
    lambda y, score: roclib.compare_auc_unpaired(Y, RISK % 0.3, y, score),
    lambda y, score: roclib.roc_band(y, score, n_resamples=5, random_state=0).low.tolist(),
    lambda y, score: roclib.guaranteed_threshold(y, score, sensitivity=0.5),
    lambda y, score: roclib.summarize(y, {"score": score}).to_dict(),
    lambda y, score: cross_validated_auc(y, score, np.arange(40) % 2, n_resamples=5),
    lambda y, score: roclib.impact(y, score).high.tolist(),
    lambda y, score: roclib.impact(score, y).high.tolist(),
]


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("kind", [bool, int, float])
def test_booleans_and_numbers_held_as_objects_are_fitted(fit, kind):
    assert fit(Y.astype(kind).astype(object)) == fit(Y)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("missing", [pd.NA, np.nan, None])
@pytest.mark.parametrize("dtype", [None, object, "string", "category"])
def test_a_missing_text_label_is_named(fit, missing, dtype):
    labels = ["ill", "well"] * 19 + [missing, "ill"]
    with pytest.raises(ValueError, match=r"1 missing label.* at position 38"):
        fit(labels if dtype is None else pd.Series(labels, dtype=dtype))


def test_labels_that_mix_text_and_numbers_are_refused():
    with pytest.raises(ValueError, match="y mixes text with labels such as 0"):
        ROGER.fit(X, pd.Series(["ill", 0] * 20))


@pytest.mark.parametrize("function", OF_SCORES)
@pytest.mark.parametrize("levels", [[3, 2, 1], ["low", "mid", "high"]])
def test_an_ordered_categorical_is_ranked_by_its_order(function, levels):
    grade = (3 * RISK).astype(int)
    score = pd.Series(pd.Categorical.from_codes(grade, levels, ordered=True))
    assert function(Y, score) == function(Y, grade)


def test_rising_numeric_levels_stay_the_thresholds_and_a_missing_level_is_refused():
    rising = pd.Categorical([10, 30], ordered=True)
    assert roclib.roc_curve([0, 1], rising).best_point().threshold == 30
    with pytest.raises(ValueError, match="score must be finite"):
        roclib.auc([0, 1], pd.Categorical(["low", None], ordered=True))


@pytest.mark.parametrize(
    "function",
    [
        *OF_SCORES,
        lambda y, risk: roclib.calibration(y, risk).slope,
        lambda y, risk: roclib.decision_curve(y, risk).net_benefit.tolist(),
        lambda y, weight: roclib.auc(y, RISK.to_numpy(), sample_weight=weight),
        lambda y, groups: roclib.auc_interval(y, RISK.to_numpy(), groups=groups),
        lambda y, groups: assign_folds(y, groups=groups).tolist(),
        *(lambda y, _, fit=fit: fit(y) for fit in FITS),
    ],
)
def test_an_index_in_another_order_is_refused_and_another_index_is_ignored(function):
    with pytest.raises(ValueError, match=r"different orders.*\.reindex\(.*\.to_numpy\(\)"):
        function(Y.set_axis(Y.index[::-1]), RISK)
    assert function(Y, RISK) == function(Y.set_axis(Y.index + 1), RISK)


def test_two_scores_are_compared_even_if_the_labels_have_another_index():
    with pytest.raises(ValueError, match="score_a and score_b have the same index labels"):
        roclib.compare_auc(Y.set_axis(Y.index + 100), RISK, RISK[::-1])


@pytest.mark.parametrize("function", OF_SCORES)
def test_a_polars_enum_is_ranked_by_its_order(function):
    grade, levels = (3 * RISK).astype(int), ["low", "mid", "high"]
    score = pl.Series([levels[at] for at in grade], dtype=pl.Enum(levels))
    assert function(Y, score) == function(Y, grade)


@pytest.mark.parametrize(
    "call",
    [
        lambda seed: (
            clone(ROGER).set_params(random_state=seed).fit(X.assign(b=Y), Y).coef_.tolist()
        ),
        lambda seed: clone(MLP).set_params(random_state=seed).fit(X, Y).loss_curve_.tolist(),
        lambda seed: EvolutionStrategy(2, random_state=seed).ask().tolist(),
        lambda seed: roclib.roc_band(Y, RISK, n_resamples=5, random_state=seed).low.tolist(),
        lambda seed: roclib.impact(RISK, Y, random_state=seed).low_rows.tolist(),
    ],
)
def test_a_generator_will_do_as_a_random_state(call):
    generator = np.random.default_rng(0)
    assert call(np.random.default_rng(0)) == call(generator) != call(generator)


def fit_with(estimator, **parameters):
    estimator(**parameters).fit(X, Y)


@pytest.mark.parametrize(
    ("call", "names"),
    [
        (partial(fit_with, RogerClassifier), "n_runs n_parents n_offspring"),
        (partial(fit_with, SplitErrorMLP), "n_hidden n_epochs"),
        (partial(EvolutionStrategy, n_dimensions=2), "n_dimensions n_parents n_offspring"),
        (partial(roclib.roc_band, Y, RISK), "n_resamples"),
    ],
)
def test_an_absurd_count_is_refused_with_its_limit(call, names):
    for name in names.split():
        with pytest.raises(ValueError, match=f"{name} must be at most [0-9,]+, not 1,000,000,000"):
            call(**{name: 10**9})
