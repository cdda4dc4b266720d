"""The measures that a study and a validation share. The JSON files hold answers from R."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import t
from sklearn.linear_model import LogisticRegression

from roclib import auc, auc_interval, compare_auc
from roclib.study.evaluate._performance import measure

pytestmark = pytest.mark.filterwarnings("error")


def cases(name):
    stored = json.loads((Path(__file__).parents[1] / "roc" / name).read_bytes())
    return {case["name"]: case for case in stored["cases"]}


def measured(y, risks, **options):
    y, risks = np.asarray(y, bool), np.asarray(risks, float)
    return measure(y, risks, risks, risks >= 0.3, **options)


def as_json(performance):
    plain = performance.to_dict()
    assert json.loads(json.dumps(plain, allow_nan=False)) == plain
    return plain


@pytest.fixture
def sample(rng):
    risks = expit(rng.normal(-1, 1.2, 400))
    return rng.random(400) < risks, risks


@pytest.mark.parametrize("name", cases("risk.json"))
def test_calibration_and_net_benefit_match_r(name):
    case = cases("risk.json")[name]
    found = as_json(measured(case["y"], case["risk"]))
    for key in "intercept", "slope", "intercept_interval", "slope_interval", "brier":
        assert found["calibration"][key] == pytest.approx(case[key], abs=1e-6)
    ratio = found["calibration"]["observed_over_expected"]
    assert ratio == pytest.approx(case["observed_over_expected"])
    curve = found["decision_curve"]
    for key in "net_benefit", "treat_all":
        values = np.interp(case["thresholds"], curve["thresholds"], curve[key])
        assert values == pytest.approx(case[key], abs=1e-6)


@pytest.mark.parametrize("name", ["balanced", "heavy_ties", "ordinal5", "imbalance_1_50"])
def test_the_aucs_match_proc_and_have_the_librarys_intervals(name):
    case = cases("proc.json")[name]
    y, a, b = np.array(case["y"], bool), np.array(case["score_a"]), np.array(case["score_b"], float)
    found = as_json(measure(y, a, expit(a), a > 0, compared={"old": b}))
    (old,) = found["compared"]
    for ours, theirs, score in (found, case["a"], a), (old, case["b"], b):
        expected = auc_interval(y, score)
        assert ours["auc"] == pytest.approx(theirs["auc"])
        assert ours["auc_interval"] == [expected.low, expected.high]
    gap = compare_auc(y, a, b)
    assert old["difference_interval"] == [gap.low, gap.high]


def test_the_keys_are_fixed(sample):
    y, risks = sample
    found = as_json(measured(y, risks, compared={"old": risks}, subgroups={"sex": ["F"] * 400}))
    for part, keys in [
        (
            found,
            "rows events auc* roc_curve calibration decision_curve at_threshold compared subgroups",
        ),
        (
            found["calibration"],
            "bins mean_risk event_rate brier brier_of_event_rate observed_over_expected "
            "intercept* slope* curve note",
        ),
        (found["decision_curve"], "thresholds net_benefit treat_all"),
        (
            found["at_threshold"],
            "true_positives false_negatives false_positives true_negatives "
            "sensitivity* specificity* ppv* npv*",
        ),
        (found["compared"][0], "column rows events auc* model_auc* difference* roc_curve"),
        (
            found["subgroups"][0],
            "column label rows events auc* calibration sensitivity* specificity*",
        ),
    ]:
        intervals = {key.replace("*", "_interval") for key in keys.split()}
        assert set(part) == intervals | set(keys.replace("*", "").split())


def test_copies_of_a_patients_row_do_not_narrow_the_intervals(sample):
    y, risks = sample
    groups = np.repeat(np.arange(400), 4)
    once, copied = measured(y, risks), measured(y[groups], risks[groups], groups=groups)
    for get in (
        lambda p: p.auc,
        lambda p: p.calibration.intercept,
        lambda p: p.calibration.slope,
        lambda p: p.at_threshold.ppv,
    ):
        assert astuple(get(copied)) == pytest.approx(astuple(get(once)), abs=0.02)


def test_a_compared_score_is_paired_on_the_rows_that_have_it(sample, rng):
    y, risks = sample
    groups, known = np.arange(400) // 2, np.arange(400) >= 100
    old = np.where(known, risks + rng.normal(0, 0.2, 400), np.nan)
    found = measured(y, risks, groups=groups, compared={"old": old, "empty": old * np.nan})
    paired, empty = found.compared
    gap = compare_auc(y[known], risks[known], old[known], groups=groups[known])
    assert (paired.rows, paired.events) == (300, y[known].sum())
    assert paired.model_auc.value == auc(y[known], risks[known])
    assert astuple(paired.difference) == (gap.difference, gap.low, gap.high)
    assert (empty.rows, empty.auc, empty.difference, found.notices) == (0, None, None, ())
    assert as_json(found)["compared"][1]["auc_interval"] is None


@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_each_subgroup_is_measured_on_its_own_rows(sample, container):
    y, risks = sample
    labels = np.array(["b", None, "a", "a"] * 100)
    labels[np.flatnonzero(~y)[:16]] = "well"
    found = measured(y, risks, subgroups={"site": container(labels)})
    assert [part.label for part in found.subgroups] == ["a", "b", "well", None]
    assert sum(part["rows"] for part in as_json(found)["subgroups"]) == 400
    a, _, well, _ = found.subgroups
    rows = labels == "a"
    expected = auc_interval(y[rows], risks[rows])
    assert astuple(a.auc) == (expected.auc, expected.low, expected.high)
    assert a.calibration.slope == measured(y[rows], risks[rows]).calibration.slope
    assert a.sensitivity.value == np.mean(risks[rows & y] >= 0.3)
    assert (well.events, well.auc, well.sensitivity, well.calibration.slope) == (0, *[None] * 3)
    assert well.specificity.value == np.mean(risks[labels == "well"] < 0.3)


@pytest.mark.parametrize(("risk", "ratio"), [(0.0, None), (0.5, 0.5), (1.0, 0.25)])
def test_constant_risks_have_no_slope(risk, ratio):
    found = as_json(measured(np.arange(40) < 10, np.full(40, risk)))
    assert (found["auc"], found["calibration"]["observed_over_expected"]) == (0.5, ratio)
    assert found["calibration"]["slope"] is None
    assert "cannot be estimated" in found["calibration"]["note"]


def test_with_few_groups_the_slope_has_the_corrected_sandwich_interval(rng):
    groups, risks = np.arange(800) // 100, expit(rng.normal(-1, 1.2, 800))
    y = rng.random(800) < expit(rng.uniform(0.2, 1.8, 8)[groups] * logit(risks))
    X = np.column_stack([np.ones(800), logit(risks)])
    fit = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(X, y)
    fitted = fit.predict_proba(X)[:, 1]
    bread = np.linalg.inv(X.T * fitted * (1 - fitted) @ X)
    scores = pd.DataFrame(X * (y - fitted)[:, None]).groupby(groups).sum().to_numpy()
    error = np.sqrt(8 / 7 * (bread @ scores.T @ scores @ bread)[1, 1])
    slope = measured(y, risks, groups=groups).calibration.slope
    assert slope.high - slope.value == pytest.approx(t.ppf(0.975, 7) * error, rel=1e-4)


def test_risks_that_are_wrongly_0_and_1_count_in_the_slope(sample):
    y, risks = sample
    found = measured([*y, True, False], [*risks, 0, 1]).calibration
    rest = measured(y, risks).calibration
    assert found.slope.value < rest.slope.value - 0.1
    assert found.brier == pytest.approx((400 * rest.brier + 2) / 402)


def test_perfect_separation_of_a_few_rows_does_not_claim_certainty():
    found = measured(np.arange(20) >= 17, np.linspace(0.1, 0.9, 20))
    assert found.auc.low < 0.7 < found.auc.high == 1


def test_one_event_gives_no_auc_and_no_events_give_an_error(sample):
    risks = sample[1]
    found = as_json(measured(np.arange(400) == 7, risks))
    assert (found["events"], found["auc"], found["auc_interval"]) == (1, None, None)
    with pytest.raises(ValueError, match="no events"):
        measured(np.zeros(400), risks)
