import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

from roclib.study.evaluate._decisions import (
    choose_threshold,
    fit_calibrator,
    guarantee,
)
from roclib.study.evaluate._findings import Goal
from roclib.study.evaluate._performance import measure_calibration, measure_flags

Y = np.array([0, 0, 1, 0, 0, 1, 1, 0, 1], bool)
SCORES = np.arange(9.0)


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        (Goal("youden", None), 4.5),
        (Goal("sensitivity", 0.9), 1.5),
        (Goal("specificity", 0.9), 7.5),
        (Goal("cost_ratio", 10), 1.5),
        (Goal("cost_ratio", 0.1), 7.5),
    ],
)
def test_the_threshold_lies_in_the_gap_that_meets_the_goal(goal, expected):
    assert choose_threshold(Y, SCORES, goal) == expected


def test_flagging_no_row_or_every_row_takes_a_finite_threshold():
    assert choose_threshold(~Y, SCORES, Goal("specificity", 0.9)) == 9
    assert choose_threshold(~Y, SCORES, Goal("sensitivity", 0.9)) == -1


def test_the_calibrator_finds_the_true_sigmoid_despite_a_wild_score(rng):
    scores = rng.normal(size=5000)
    y = rng.random(5000) < expit(1.5 * scores - 2)
    scores[0], y[0] = 1e6, False
    fitted = fit_calibrator(y, scores)
    assert (fitted.slope, fitted.offset) == pytest.approx((1.5, -2), abs=0.15)


def test_the_calibrator_gives_the_same_risks_on_any_scale_of_scores(rng):
    points = rng.integers(25, size=500)
    y, scores = rng.random(500) < expit(points / 5 - 3), (points - 12) / 7
    expected = fit_calibrator(y, scores).risks(scores)
    assert fit_calibrator(y, points).risks(points) == pytest.approx(expected, abs=1e-6)


def test_perfect_ranking_does_not_claim_certainty():
    y = np.arange(20) < 10
    assert fit_calibrator(y, y * 2.0 - 1).risks([-1, 1]) == pytest.approx([1 / 12, 11 / 12])


@pytest.mark.parametrize("scores", [-SCORES, 0 * SCORES])
def test_a_useless_score_gets_the_event_rate(scores):
    assert fit_calibrator(Y, scores).risks([-3, 3]) == pytest.approx([4 / 9, 4 / 9])


@pytest.mark.parametrize("kind", ["sensitivity", "specificity"])
def test_the_guarantee_holds_when_patients_repeat(rng, kind):
    groups = np.repeat(np.arange(200), 6)
    y = groups < 100

    def kept(units):
        scores = rng.normal(size=200)[groups]
        threshold, _ = guarantee(y, scores, units, Goal(kind, 0.8), seed=0)
        return (norm.sf if kind == "sensitivity" else norm.cdf)(threshold) >= 0.8

    assert np.mean([kept(groups) for _ in range(200)]) >= 0.92
    assert np.mean([kept(np.arange(len(y))) for _ in range(200)]) < 0.85


def test_too_few_patients_get_a_reason_in_place_of_a_guarantee(rng):
    groups, scores, goal = np.arange(300) // 3, rng.normal(size=300), Goal("sensitivity", 0.9)
    threshold, reason = guarantee(groups < 28, scores, groups, goal, seed=0)
    assert threshold is None
    assert "at least 29 independent events" in reason
    assert "there are 28" in reason
    assert guarantee(groups < 29, scores, groups, goal, seed=0)[1] is None


def test_achieved_rates_come_from_the_four_counts():
    result = measure_flags(Y, SCORES >= 6, np.arange(9))
    assert (result.true_positives, result.false_negatives) == (2, 2)
    assert (result.false_positives, result.true_negatives) == (1, 4)
    rates = result.sensitivity, result.specificity, result.ppv, result.npv
    assert [rate.value for rate in rates] == pytest.approx([2 / 4, 4 / 5, 2 / 3, 4 / 6])
    assert measure_flags(Y, SCORES > 99, np.arange(9)).ppv is None
    assert measure_flags(Y, SCORES > -1, np.arange(9)).npv is None


def test_calibration_bins_keep_tied_risks_together_in_a_file_sorted_by_outcome():
    y = np.arange(400) < 100
    risks = np.where(np.arange(400) % 2, 0.2, 0.3)
    result = measure_calibration(y, risks, np.arange(400))
    assert [(b.rows, b.observed.value) for b in result.bins] == [(200, 0.25), (200, 0.25)]
    assert [b.predicted for b in result.bins] == pytest.approx([0.2, 0.3])
    assert (result.brier, result.brier_of_event_rate) == pytest.approx((0.19, 0.1875))
