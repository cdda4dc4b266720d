"""Censoring weights against Kaplan–Meier, and in a simulation whose true risks are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from roclib import (
    auc_interval,
    calibration,
    censoring_weights,
    compare_auc,
    decision_curve,
    evaluate,
)

HORIZON, THRESHOLD = 5, 0.4


def kaplan_meier_risk(time, event, horizon):
    data = stats.CensoredData.right_censored(time, ~event)
    return float(stats.ecdf(data).cdf.evaluate(horizon))


def true_risk(x):
    return 1 - np.exp(-0.1 * np.exp(x) * HORIZON)


def cohort(rng, n):
    """Times, events and two models' risks. A third of the rows are censored, by chance alone."""
    x = rng.normal(size=n)
    onset, leaving = rng.exponential(10 / np.exp(x)), rng.exponential(9, n)
    risks = {"true": true_risk(x), "noisy": true_risk((x + rng.normal(size=n)) / 2)}
    return np.minimum(onset, leaving), onset <= leaving, risks


def true_measures():
    """The measures in the population, in which each x is an event with the weight of its risk."""
    x = stats.norm.ppf((np.arange(20_000) + 0.5) / 20_000)

    def population(x, given):
        y = np.repeat([True, False], len(x))
        return y, np.tile(x, 2), np.concatenate([given, 1 - given])

    y, risks, weight = population(true_risk(x), true_risk(x))
    # Given the noisy model's input, x is normal with a variance of one half.
    nodes, shares = np.polynomial.hermite.hermgauss(30)
    noisy = population(x, true_risk(x[:, None] / np.sqrt(2) + nodes) @ shares / shares.sum())
    auc, flags = metrics.roc_auc_score(y, risks, sample_weight=weight), risks >= THRESHOLD
    rates = {"sensitivity": y, "specificity": ~y, "ppv": flags, "npv": ~flags}
    return pd.Series(
        {
            "auc": auc,
            "slope": 1,
            "intercept": 0,
            "observed_over_expected": 1,
            "brier": metrics.brier_score_loss(y, risks, sample_weight=weight),
            "log_loss": metrics.log_loss(y, risks, sample_weight=weight),
            **{name: np.average(flags == y, weights=weight * rows) for name, rows in rates.items()},
            "difference": auc - metrics.roc_auc_score(*noisy[:2], sample_weight=noisy[2]),
        }
    )


def simulate(samples, n, seed=0):
    """Each measure's bias, the standard deviation of its estimates, and its intervals' coverage."""
    rng, truth, found = np.random.default_rng(seed), true_measures(), []
    for _ in range(samples):
        time, event, risks = cohort(rng, n)
        y, weights = censoring_weights(time, event, HORIZON)
        result = evaluate(y, risks, threshold=THRESHOLD, sample_weight=weights)
        gap = result.differences[["difference", "low", "high"]].to_numpy()
        found.append(np.vstack([result.table.to_numpy()[0].reshape(-1, 3), gap]))
    assert list(result.table.columns[::3]) == list(truth.index[:-1])
    errors, low, high = np.moveaxis(np.array(found) - truth.to_numpy()[:, None], 2, 0)
    covered = (low <= 0) & (high >= 0)
    summary = {"bias": errors.mean(0), "sd": errors.std(0), "coverage": covered.mean(0)}
    return pd.DataFrame({"truth": truth, **summary})


@pytest.mark.parametrize("horizon", [1, 2.5, 5, 9])
@pytest.mark.parametrize("rounding", [np.asarray, np.ceil, np.floor])
def test_the_weighted_event_rate_is_the_kaplan_meier_risk(rng, rounding, horizon):
    time, event, _ = cohort(rng, 300)
    time = rounding(time)  # Whole times tie events with censorings, and both with the horizon.
    y, weights = censoring_weights(time, event, horizon)
    assert np.average(y, weights=weights) == pytest.approx(kaplan_meier_risk(time, event, horizon))
    assert weights.mean() == pytest.approx(1)
    assert np.array_equal(weights == 0, ~event & (time < horizon))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("horizon", [5, 0.7, 0.1])
def test_a_row_followed_exactly_to_the_horizon_is_known(horizon, dtype):
    time = np.array([horizon / 2, horizon, horizon, 2 * horizon], dtype)
    y, weights = censoring_weights(time, [0, 0, 1, 1], horizon)
    assert y.tolist() == [False, False, True, False]
    assert weights == pytest.approx([0, 4 / 3, 4 / 3, 4 / 3])


def test_without_censoring_every_weight_is_one():
    y, weights = censoring_weights([1, 3, 5, 5], [True, True, False, False], 5)
    assert (y.tolist(), weights.tolist()) == ([True, True, False, False], [1, 1, 1, 1])


@pytest.mark.parametrize(
    ("time", "event", "horizon", "message"),
    [
        ([1, -2, 9], [1, 0, 0], 5, "must not be negative"),
        ([1, np.nan, 9], [1, 0, 0], 5, "time"),
        ([1, 2, 9], [1, 2, 0], 5, "event must be True or 1"),
        ([1, 2, 9], [1, 0], 5, "event"),
        ([1, 2, 9], [1, 0, 0], 0, "horizon"),
        ([1, 2, 9], [1, 0, 0], 365, "Nobody was followed to the horizon of 365"),
        ([], [], 5, "time"),
    ],
)
def test_bad_input_is_refused(time, event, horizon, message):
    with pytest.raises(ValueError, match=message):
        censoring_weights(time, event, horizon)


def test_each_function_agrees_with_evaluate_whatever_the_scale_of_the_weights(rng):
    time, event, risks = cohort(rng, 300)
    y, weights = censoring_weights(time, event, HORIZON)
    result = evaluate(y, risks, sample_weight=weights)
    row, scaled = result.table.loc["true"], {"sample_weight": 1000 * weights}
    area, fit = auc_interval(y, risks["true"], **scaled), calibration(y, risks["true"], **scaled)
    assert (area.auc, area.low, area.high) == pytest.approx(list(row.filter(like="auc")))
    assert (fit.slope, *fit.slope_interval) == pytest.approx(list(row.filter(like="slope")))
    assert fit.brier == pytest.approx(row["brier"])
    gap = compare_auc(y, *risks.values(), **scaled)
    assert (gap.low, gap.high) == pytest.approx(list(result.differences.loc[0, ["low", "high"]]))


def test_the_net_benefit_of_treating_all_uses_the_kaplan_meier_risk(rng):
    time, event, risks = cohort(rng, 300)
    y, weights = censoring_weights(time, event, HORIZON)
    curve = decision_curve(y, risks["true"], thresholds=0.2, sample_weight=weights)
    risk, treated = kaplan_meier_risk(time, event, HORIZON), risks["true"] >= 0.2
    assert curve.treat_all == pytest.approx(risk - (1 - risk) / 4)
    assert curve.net_benefit == pytest.approx(np.mean(weights * treated * np.where(y, 1, -1 / 4)))


def test_leaving_out_the_censored_rows_makes_the_event_seem_too_common(rng):
    time, event, risks = cohort(rng, 5000)
    y, weights = censoring_weights(time, event, HORIZON)
    weighted, left_out = (
        evaluate(y, risks["true"], sample_weight=w).table.iloc[0] for w in (weights, weights > 0)
    )
    assert weighted["observed_over_expected"] == pytest.approx(1, abs=0.05)
    assert left_out["intercept_low"] > 0


@pytest.mark.parametrize("samples", [300, pytest.param(2000, marks=pytest.mark.slow)])
def test_weighted_estimates_are_unbiased_and_their_intervals_cover(samples):
    found = simulate(samples, n=500)
    # A fitted slope has a bias of order 1/n without censoring too, so 0.15 SD is allowed.
    assert (found["bias"].abs() < found["sd"] * (0.15 + 3 / np.sqrt(samples))).all(), found
    assert (found["coverage"] >= 0.92).all(), found
