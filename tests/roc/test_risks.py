"""Calibration and decision curves. risk.json holds the answers of R's glm, pROC and dcurves."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit

from roclib import calibration, compare_auc_unpaired, decision_curve
from tests.roc.samples import labelled

CASES = json.loads(Path(__file__).with_name("risk.json").read_bytes())["cases"]
Y, RISK = CASES[0]["y"], CASES[0]["risk"]
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


def near(value):
    return pytest.approx(value, rel=0, abs=1e-6)


@each_case
def test_calibration_matches_r(case):
    result = calibration(case["y"], case["risk"])
    for name in "intercept", "slope":
        assert getattr(result, name) == near(case[name])
        assert getattr(result, f"{name}_interval") == near(case[f"{name}_interval"])
    assert result.observed_over_expected == near(case["observed_over_expected"])
    assert result.brier == near(case["brier"])


@each_case
def test_net_benefit_matches_dcurves(case):
    result = decision_curve(case["y"], case["risk"], thresholds=case["thresholds"])
    assert result.thresholds.tolist() == case["thresholds"]
    assert result.net_benefit == near(case["net_benefit"])
    assert result.treat_all == near(case["treat_all"])


@each_case
def test_the_unpaired_test_matches_proc(case):
    y, risk, n = case["y"], case["risk"], case["first_rows"]
    samples = y[:n], risk[:n], y[n:], risk[n:]
    result = compare_auc_unpaired(*samples, method="delong")
    assert (result.z, result.p_value) == near((case["unpaired_z"], case["unpaired_p"]))
    for method in "score", "delong":
        p_value = compare_auc_unpaired(*samples, method=method).p_value
        touching = compare_auc_unpaired(*samples, method=method, level=1 - p_value)
        assert min(abs(touching.low), abs(touching.high)) == near(0)


def test_the_level_and_the_positive_label_are_used():
    usual = calibration(Y, RISK)
    other = calibration(np.where(Y, "ill", "well"), RISK, pos_label="ill", level=0.5)
    assert other.slope == usual.slope
    assert np.ptp(other.slope_interval) / np.ptp(usual.slope_interval) == near(0.67449 / 1.959964)


@pytest.mark.parametrize("function", [calibration, decision_curve])
@pytest.mark.parametrize(
    ("y", "risk", "message"),
    [
        ([0, 1, 0], [0.1, 0.2, 1.0000001], "between 0 and 1.* to 1.0000001"),
        ([0, 1, 0], [-0.1, 0.2, 0.3], "between 0 and 1"),
        ([0, 1, 0], [0.1, np.nan, 0.3], "risk must be finite"),
        ([1, 1, 1], [0.1, 0.2, 0.3], "one class only"),
        ([0, 1], [[0.9, 0.1], [0.2, 0.8]], "one value per row"),
    ],
)
def test_bad_input_is_refused(function, y, risk, message):
    with pytest.raises(ValueError, match=message):
        function(y, risk)


@pytest.mark.parametrize(
    ("risk", "cause"),
    [
        ([0.3, 0.3, 0.3, 0.3], "constant"),
        ([0.1, 0.2, 0.3, 0.4], "separate"),
        ([0.1, 0.2, 0.2, 0.4], "separate"),
        ([0.4, 0.3, 0.2, 0.1], "separate"),
        ([0, 0, 1, 1], "separate"),
    ],
)
def test_a_slope_that_does_not_exist_is_refused(risk, cause):
    with pytest.raises(ValueError, match=f"slope cannot be estimated: .*{cause}"):
        calibration([0, 0, 1, 1], risk)


def test_risks_that_are_wrongly_1_spoil_the_slope(rng):
    risk = rng.uniform(0.05, 0.6, 1000)
    y = rng.random(1000) < risk
    assert 0.8 < calibration(y, risk).slope < 1.2
    risk[:100] = 1
    result = calibration(y, risk)
    assert result.slope_interval[1] < 0.3
    assert result.intercept_interval[1] < 0


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("narrow", ["risk", "thresholds"])
def test_a_short_float_on_a_threshold_counts_as_equal(dtype, narrow):
    values = np.arange(1, 100) / 100
    given = {"y": np.arange(99) % 2, "risk": values, "thresholds": values}
    result = decision_curve(**given | {narrow: values.astype(dtype)})
    assert result.net_benefit.tolist() == decision_curve(**given).net_benefit.tolist()


@pytest.mark.filterwarnings("error")
def test_risks_that_are_rightly_0_or_1_hardly_change_the_regressions():
    y, risk = np.array([*Y, 0, 0, 1]), np.array([*RISK, 0, 0, 1])
    result, expected = calibration(y, risk), (CASES[0]["intercept"], CASES[0]["slope"])
    assert (result.intercept, result.slope) == pytest.approx(expected, abs=0.01)
    assert result.brier == near(np.mean((y - risk) ** 2))
    assert result.observed_over_expected == near(y.sum() / risk.sum())
    assert decision_curve([0, 1], [0, 1], thresholds=[0, 0.99]).net_benefit.tolist() == [0.5, 0.5]


@given(labelled(st.floats(0, 1, exclude_min=True, exclude_max=True, allow_subnormal=False)))
def test_any_risks_give_finite_numbers_or_an_explanation(sample):
    y, risk = sample
    try:
        result = calibration(y, risk)
    except ValueError as error:
        message = str(error)
    else:
        assert np.isfinite([*result.slope_interval, *result.curve()[1]]).all()
        assert expit(logit(risk) + result.intercept).sum() == near(y.sum())
        return
    assert message.startswith("The calibration slope cannot be estimated")


def test_the_smooth_curve_finds_the_true_one():
    rng = np.random.default_rng(0)
    risk = rng.random(20_000)
    risks, observed = calibration(rng.random(len(risk)) < risk**2, risk).curve()
    np.testing.assert_allclose(observed, risks**2, atol=0.03)


def test_the_curve_of_two_distinct_risks_gives_their_fractions_of_positives():
    curve = calibration([0] * 9 + [1, 0, 1], [0.2] * 10 + [0.7] * 2).curve()
    np.testing.assert_allclose(curve, [[0.2, 0.7], [0.1, 0.5]])


def test_thresholds_have_a_default_and_must_be_below_1():
    assert decision_curve(Y, RISK).thresholds.tolist() == [i / 100 for i in range(1, 100)]
    assert decision_curve(Y, RISK, thresholds=0.2).net_benefit == near([CASES[0]["net_benefit"][3]])
    for thresholds in [0.5, 1], [-0.1], [10, 20], [], [np.nan]:
        with pytest.raises(ValueError, match="thresholds"):
            decision_curve(Y, RISK, thresholds=thresholds)
