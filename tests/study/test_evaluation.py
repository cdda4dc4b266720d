import _thread
import dataclasses
import io
import queue
import re
import signal
import threading
import warnings
from concurrent.futures import CancelledError

import numpy as np
import pandas as pd
import pytest
from msgspec import Struct
from msgspec.structs import asdict
from scipy.special import expit
from tqdm import tqdm

from roclib import RogerClassifier, ScorecardClassifier, _parallel, auc
from roclib.study import RiskModel
from roclib.study.columns._rules import ColumnRule
from roclib.study.evaluate._cross_validation import as_sample, cross_validate, evaluate
from roclib.study.evaluate._explanations import impact_rows, profiles
from roclib.study.evaluate._findings import Estimate, Goal
from roclib.study.model import _fitting
from roclib.study.model._fitting import plan
from roclib.study.model._scorer import DEFAULT_MODELS, MODEL_NAMES, Feature, Scorer
from roclib.study.report._summary import comparison
from tests.study.cohorts import clinic, cohort_of, worked_by_hand

ROWS = 437
OPTIONS = {"sensitivity": 0.8, "impact": ["age", "smoking"]}


@pytest.fixture(scope="module")
def cohort():
    return cohort_of(*clinic(ROWS), groups=np.arange(ROWS) // 2)


@pytest.fixture(scope="module")
def study(cohort):
    return evaluate(cohort, jobs=2, model="roger", **OPTIONS)


@pytest.fixture
def short_fits(monkeypatch):
    """For tests of what happens around the learners."""
    monkeypatch.setattr(_fitting, "WEIGHT_DECAYS", (0.1, 0.01))
    for name, length in ("RogerClassifier", "max_evaluations"), ("SplitErrorMLP", "n_epochs"):
        learner = getattr(_fitting, name)
        defaults = learner.__init__.__kwdefaults__ | {length: 300}
        monkeypatch.setattr(learner.__init__, "__kwdefaults__", defaults)


def leaves(value):
    """Every number, word and array in a result."""
    if isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    elif isinstance(value, Struct):
        yield from leaves(asdict(value))
    elif isinstance(value, ScorecardClassifier):
        yield np.asarray(str(value))
    elif hasattr(value, "__dict__") and not isinstance(value, pd.DataFrame):
        yield from leaves(vars(value))
    else:
        yield np.asarray(value)


def same(first, second):
    pairs = zip(leaves(first), leaves(second), strict=True)
    return all(np.array_equal(a, b, equal_nan=a.dtype == float) for a, b in pairs)


def test_each_model_finds_the_signal_and_reports_the_mean_of_its_folds(study):
    assert list(study.models) == list(DEFAULT_MODELS)
    for model in study.models.values():
        assert 0.55 < model.auc.low < model.auc.value < model.auc.high < 0.9
        assert model.auc.value == pytest.approx(np.mean(model.fold_aucs))
        assert model.curve.auc == pytest.approx(model.auc.value)
    for gap in study.differences:
        first, second = study.models[gap.first].auc, study.models[gap.second].auc
        assert gap.auc.value == first.value - second.value
        assert gap.auc.high - gap.auc.low < first.high - first.low
    assert study.notices == ()


@pytest.mark.filterwarnings("ignore:.crp. is out of range")
def test_thresholds_and_risks_carry_over_to_new_rows(study, cohort):
    X, y = clinic(5000, seed=1)
    scored = RiskModel(study.saved).score(X)
    assert scored["flag"][y].mean() == pytest.approx(0.8, abs=0.08)
    assert scored["risk"].mean() == pytest.approx(cohort.y.mean(), abs=0.02)
    assert np.mean(scored["score"][y] >= study.models["roger"].guaranteed.score) >= 0.8
    for model in study.models.values():
        plain, sure = model.threshold, model.guaranteed
        assert plain.achieved.sensitivity.value == pytest.approx(0.8, abs=0.08)
        assert sure.achieved.sensitivity.value > plain.achieved.sensitivity.value
        assert model.calibration.brier < model.calibration.brier_of_event_rate
        assert sum(part.rows for part in model.calibration.bins) == ROWS


@pytest.mark.usefixtures("short_fits")
def test_one_held_out_part_is_enough_for_a_large_table(monkeypatch):
    monkeypatch.setattr(_fitting, "MOST_ROWS_FOR_INNER_FOLDS", 2000)
    study = evaluate(cohort_of(*clinic(3000)), specificity=0.9)
    assert study.design.inner_folds == 1
    for model in study.models.values():
        assert model.threshold.achieved.specificity.value == pytest.approx(0.9, abs=0.03)
        assert model.guaranteed.achieved.specificity.value > 0.9
        assert model.calibration.mean_risk == pytest.approx(model.calibration.event_rate, abs=0.02)


def test_the_formula_gives_the_saved_models_scores_from_raw_values(study, cohort):
    formula, X = study.models["roger"].formula, cohort.X
    score = worked_by_hand(formula, X)
    scored = RiskModel(study.saved).score(X)
    assert scored["score"].to_numpy() == pytest.approx(score.to_numpy(), abs=1e-9)
    risks = expit(formula.risk_slope * score.to_numpy() + formula.risk_offset)
    assert scored["risk"].to_numpy() == pytest.approx(risks, abs=1e-9)
    references = {term.column: term.level for term in formula.terms if term.reference}
    assert references == {name: X[name].mode()[0] for name in ("smoking", "sex")}
    assert study.models["mlp"].formula is None


def test_impacts_and_profiles_show_what_was_planted(study):
    age, smoking = study.impacts
    low, high = age.curves
    assert (low.rows, low.label[:12]) == (high.rows, "Lowest tenth")
    assert (high.risks > low.risks).all()
    assert max(smoking.curves, key=lambda curve: curve.median_risk).label == "current"
    weights = study.profiles.weights
    assert weights.median().idxmax() == "age"
    assert (weights**2).sum(axis=1).to_numpy() == pytest.approx(1)


def test_only_the_predictions_have_an_entry_for_each_row(study):
    summaries = dataclasses.replace(study, held_out=None)
    events = study.design.positives
    assert not {ROWS, ROWS // 2 + 1, events} & {leaf.size for leaf in leaves(summaries)}


def test_the_predictions_reproduce_the_reported_results(study, cohort):
    table = study.held_out.assign(outcome=cohort.y)
    for name, model in study.models.items():
        aucs = [auc(part["outcome"], part[f"{name}_score"]) for _, part in table.groupby("fold")]
        assert aucs == pytest.approx(model.fold_aucs)
        brier = np.mean((table[f"{name}_risk"] - table["outcome"]) ** 2)
        assert brier == pytest.approx(model.calibration.brier)


def test_the_performance_and_the_settings_are_those_of_the_saved_model(study):
    saved = study.models["roger"]
    assert study.performance.auc == saved.auc
    assert study.performance.at_threshold == saved.threshold.achieved
    assert study.performance.calibration.slope == saved.calibration.slope
    for name, setting in {"roger": "margin", "mlp": "alpha", "logistic": "C"}.items():
        found = study.models[name]
        assert [list(s) for s in (found.settings, *found.fold_settings)] == [[setting]] * 6


@pytest.mark.parametrize(
    ("aucs", "saved", "better"),
    [
        ((0.70, 0.75, 0.80), "roger", "logistic"),
        ((0.70, 0.80, 0.75), "roger", "mlp"),
        ((0.80, 0.70, 0.75), "logistic", "roger"),
        ((0.80, 0.70, 0.75), "roger", None),
        ((0.79, 0.70, 0.80), "roger", None),
    ],
)
def test_the_summary_says_how_to_save_a_better_model(study, aucs, saved, better):
    def around(value):
        return Estimate(value, value - 0.02, value + 0.02)

    aucs, replace = dict(zip(study.models, aucs, strict=True)), dataclasses.replace
    other = replace(
        study,
        chosen=saved,
        models={name: replace(m, auc=around(aucs[name])) for name, m in study.models.items()},
        differences=[
            replace(d, auc=around(aucs[d.first] - aucs[d.second])) for d in study.differences
        ],
    )
    assert re.findall(r"--model (\w+)", comparison(other)) == ([better] if better else [])


@pytest.mark.usefixtures("short_fits")
def test_jobs_change_nothing_and_no_warning_escapes(cohort, monkeypatch):
    def complaining(*arguments, fit=_fitting.fit_scorer):
        warnings.warn("The solver is unhappy.", stacklevel=1)
        return fit(*arguments)

    monkeypatch.setattr(_fitting, "fit_scorer", complaining)
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        one, three = (evaluate(cohort, jobs=jobs, model="mlp", **OPTIONS) for jobs in (1, 3))
    assert same(one, three)
    assert shown == []


@pytest.mark.usefixtures("short_fits")
def test_a_watcher_sees_a_bar_for_each_model(cohort, monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(_parallel, "_screen", lambda: screen)
    monkeypatch.setattr(_parallel, "tqdm", lambda *a, **kw: tqdm(*a, **kw | {"delay": 0}))
    evaluate(cohort, jobs=2)
    for label in *map(MODEL_NAMES.get, DEFAULT_MODELS), "Resampling the folds":
        assert f"{label}:   0%" in screen.getvalue()


def test_ctrl_c_stops_the_fits_in_other_threads(cohort, monkeypatch, request):
    both_started, cancelled = threading.Barrier(2, _thread.interrupt_main), queue.Queue()

    def endless(sample, rows, _, fit=_fitting.fit_scorer):
        both_started.wait(timeout=120)
        try:
            fit(sample, rows, RogerClassifier(max_evaluations=10**9))
        except CancelledError as error:
            cancelled.put(error)
            raise

    monkeypatch.setattr(_fitting, "fit_scorer", endless)
    # A background job ignores the signal.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    with pytest.raises(KeyboardInterrupt):
        evaluate(cohort, jobs=2)
    assert all(cancelled.get(timeout=120) for _ in range(2))


@pytest.mark.usefixtures("short_fits")
@pytest.mark.parametrize("name", MODEL_NAMES)
def test_nothing_fitted_for_a_fold_depends_on_its_test_rows(cohort, name):
    sample, goal = as_sample(cohort), Goal("sensitivity", 0.8)
    folds, trainings = plan(sample.y, sample.groups, seed=0)
    test = folds == 0
    cells = sample.cells.copy()
    cells[test, :3] = 3 * cells[test, :3] + 100
    cells[test, 3], cells[test, 4] = 0, np.nan
    spoilt = dataclasses.replace(sample, cells=cells, y=sample.y ^ test)

    before, after = (cross_validate(name, s, folds, trainings, goal, 1) for s in (sample, spoilt))

    # The features, setting, weights, inner scores, calibrator and both thresholds.
    assert same((before.learnt[0], before.decisions[0]), (after.learnt[0], after.decisions[0]))
    assert before.decisions[1] != after.decisions[1]
    own = before.learnt[0].scorer.scores(sample.cells, np.flatnonzero(test))
    assert np.array_equal(before.scores[test], own)
    assert np.array_equal(before.risks[test], before.decisions[0].calibrator.risks(own))


def patients_with_shuffled_labels(rng):
    groups = np.repeat(np.arange(150), 3)
    return rng.normal(size=(150, 20))[groups], rng.permutation(np.arange(150) < 75)[groups], groups


@pytest.mark.usefixtures("short_fits")
def test_shuffled_labels_give_chance(rng):
    studies = [evaluate(cohort_of(*patients_with_shuffled_labels(rng))) for _ in range(4)]
    for name in DEFAULT_MODELS:
        # One such AUC has a deviation of about 0.06, so this is three standard errors.
        mean = np.mean([study.models[name].auc.value for study in studies])
        assert mean == pytest.approx(0.5, abs=0.09)


def test_without_groups_the_same_patients_would_be_learnt_by_heart(rng):
    X, y, _ = patients_with_shuffled_labels(rng)
    sample = as_sample(cohort_of(X, y))
    folds, trainings = plan(y, sample.groups, seed=0)
    leaky = cross_validate("mlp", sample, folds, trainings, Goal("youden", None), 1)
    assert auc(y, leaky.scores) > 0.8


@pytest.mark.usefixtures("short_fits")
def test_the_smallest_table_runs_with_warnings(rng):
    X = pd.DataFrame(rng.normal(size=(20, 8))).assign(rare=np.arange(20.0) == 0).astype(float)
    study = evaluate(cohort_of(X, np.arange(20) < 10), sensitivity=0.9, impact="rare")
    assert {"rough_intervals", "many_weights", "no_impact"} <= {n.kind for n in study.notices}
    assert study.models["roger"].guaranteed is None
    assert "at least 29" in study.no_guarantee


@pytest.mark.usefixtures("short_fits")
def test_a_column_that_is_constant_in_training_ranks_nothing():
    X = {"rare": (np.arange(60) == 59).astype(float)}
    study = evaluate(cohort_of(X, np.arange(60) < 20), cost_ratio=0.01, model="logistic")
    assert [model.auc.value for model in study.models.values()] == [0.5] * 3
    assert {"flat_risk", "extreme_threshold"} <= {notice.kind for notice in study.notices}


@pytest.mark.usefixtures("short_fits")
def test_huge_groups_and_perfect_ranking_get_warnings(rng):
    groups, y = np.minimum(np.arange(400) // 10, 11), np.arange(400) % 3 == 0
    study = evaluate(cohort_of({"x": 9 * y + rng.normal(size=400)}, y, groups))
    assert {"uneven_folds", "large_groups", "near_perfect"} <= {n.kind for n in study.notices}
    assert [impact.column for impact in study.impacts] == ["x"]


def test_too_many_categories_are_refused():
    X = {f"gene{i}": pd.Categorical(np.arange(100) % 50).rename_categories(str) for i in range(81)}
    with pytest.raises(ValueError, match=r"4,050 features, over the limit of 4,000 .* --exclude"):
        evaluate(cohort_of(X, np.arange(100) < 50))


def test_profiles_restate_a_run_that_had_another_reference_level():
    sample = as_sample(cohort_of({"sex": pd.Categorical(list("FFM"))}, [True, False, True]))
    male, female = (Feature(0, "level", scale=0.5, level=level) for level in (1, 0))
    runs = [
        Scorer((male,), None, np.array([[2.0, 0]])),
        Scorer((female,), None, np.array([[-3.0, 0]])),
    ]
    assert profiles(runs, [male], sample).weights.to_dict("list") == {"sex = M": [1, 1]}


def test_impact_compares_the_two_values_of_a_binary_number_and_hides_tiny_levels():
    sets = impact_rows(np.repeat([0, 1, np.nan], [90, 6, 4]), ColumnRule("x", "numeric"), seed=0)
    assert {label: len(rows) for label, rows in sets.items()} == {"0": 90, "1": 6}
    rule = ColumnRule("x", "categorical", ("a", "b", "c"))
    assert list(impact_rows(np.repeat([0.0, 1, 2], [9, 4, 9]), rule, seed=0)) == ["a", "c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitivity": 90}, "--sensitivity must be a number strictly between 0 and 1"),
        ({"specificity": float("nan")}, "--specificity must be"),
        ({"cost_ratio": 0}, "--cost-ratio must be"),
        ({"sensitivity": 0.9, "cost_ratio": 2}, "only one of"),
        ({"model": "svm"}, "--model must be 'roger' or 'mlp' or 'logistic'"),
        ({"models": ["logistic", "svm"]}, "--models must be .* not 'svm'"),
        ({"models": []}, "--models needs at least one"),
        ({"seed": -1}, "--seed must be"),
        ({"jobs": 0}, "--jobs must be"),
        ({"impact": "smokng"}, "smoking"),
    ],
)
def test_a_bad_option_is_refused_before_any_fit(cohort, monkeypatch, options, message):
    monkeypatch.delattr(_fitting, "LEARNERS")
    with pytest.raises(ValueError, match=message):
        evaluate(cohort, **options)
