"""A study's thresholds meet their goals in new rows, and its risks are calibrated there."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

from roclib import run_study

pytestmark = pytest.mark.filterwarnings("ignore:The study that fitted this model warned")

SHIFT = 1.5  # The marker is standard normal, plus this much for an event.


def study(y, marker, patient=None, **options):
    table = pd.DataFrame({"marker": marker, "y": y})
    if patient is not None:
        table, options = table.assign(patient=patient), options | {"group": "patient"}
    options = {"models": "logistic", "keep": ["marker", "y"], "jobs": 1} | options
    return run_study(table, target="y", positive=True, **options)


def scored(result, markers):
    return result.model.score(pd.DataFrame({"marker": markers}), keep="marker")


def thresholds(result):
    found = result.to_dict()["models"]["logistic"]
    return found["threshold"], found["guaranteed_threshold"]


def true_rates(result, threshold):
    """The sensitivity and specificity in the population, where the score is linear."""
    at_0, at_1 = scored(result, [0.0, 1.0])["score"]
    marker = (threshold["score"] - at_0) / (at_1 - at_0)
    return {"sensitivity": norm.sf(marker - SHIFT), "specificity": norm.cdf(marker)}


@pytest.fixture(scope="module")
def large():
    """A quarter of the rows are events."""
    y = np.arange(3000) % 4 == 0
    return y, np.random.default_rng(0).normal(size=3000) + SHIFT * y


@pytest.mark.parametrize("kind", ["sensitivity", "specificity"])
def test_the_threshold_reaches_the_wanted_rate(large, kind):
    result = study(*large, **{kind: 0.9})
    usual, guaranteed = thresholds(result)
    assert result.to_dict()["goal"] == {"kind": kind, "value": 0.9}
    assert usual["achieved"][kind] == pytest.approx(0.9, abs=0.02)
    assert true_rates(result, usual)[kind] == pytest.approx(0.9, abs=0.03)
    assert true_rates(result, guaranteed)[kind] > true_rates(result, usual)[kind]
    new = scored(result, np.linspace(-2, 3, 101))
    assert new["flag"].tolist() == (new["score"] >= usual["score"]).tolist()
    assert new["flag"].tolist() == (new["risk"] >= usual["risk"]).tolist()


@pytest.mark.parametrize("ratio", [None, 0.5, 10])
def test_the_threshold_has_nearly_the_least_cost(large, ratio):
    result = study(*large, cost_ratio=ratio)
    usual, guaranteed = thresholds(result)
    # Youden's index, the default, gives both classes the same total weight.
    weight = 1 if ratio is None else ratio / 3
    rates, cuts = true_rates(result, usual), np.linspace(-3, 5, 801)
    least = np.min(weight * norm.cdf(cuts - SHIFT) + norm.sf(cuts))
    assert weight * (1 - rates["sensitivity"]) + 1 - rates["specificity"] < 1.04 * least
    assert guaranteed is None


@pytest.mark.parametrize(("ratio", "flag"), [(1e-6, False), (1e6, True)])
def test_flagging_no_row_or_every_row_takes_a_finite_threshold(ratio, flag):
    y = np.arange(200) < 100
    marker = np.random.default_rng(0).normal(size=200) + SHIFT * y
    marker[:5], marker[-5:] = -4, 5.5  # Both ends hold the wrong class.
    result = study(y, marker, cost_ratio=ratio)
    assert np.isfinite(thresholds(result)[0]["score"])
    assert set(result.model.score(pd.DataFrame({"marker": marker}))["flag"]) == {flag}
    assert "extreme_threshold" in set(result.warnings["kind"])


@pytest.mark.parametrize("kind", ["sensitivity", "specificity"])
def test_repeated_rows_do_not_make_the_guarantee_bolder(rng, kind):
    y, patient = np.arange(120) < 60, np.arange(960) // 8
    marker = rng.normal(size=120) + SHIFT * y
    result = study(y[patient], marker[patient], patient, **{kind: 0.8})
    flags = scored(result, marker)["score"] >= thresholds(result)[1]["score"]
    errors = (flags != y)[y if kind == "sensitivity" else ~y].sum()
    # At 95% confidence, 60 patients allow 6 errors. As 480 independent rows they would allow 10.
    assert errors == pytest.approx(6, abs=1)


@pytest.mark.parametrize("events", [28, 29])
def test_a_guarantee_needs_enough_patients(rng, events):
    patient = np.arange(300) // 3
    y = patient < events
    result = study(y, rng.normal(size=300) + SHIFT * y, patient, sensitivity=0.9)
    reason = "at least 29 independent events among the held-out rows, and there are 28"
    assert (thresholds(result)[1] is None) == (events == 28)
    assert (reason in result._repr_html_()) == (events == 28)


def test_the_risks_are_the_true_ones_despite_a_wild_value(large):
    y, marker = large
    result = study(np.append(y, False), np.append(marker, 40))
    grid = np.linspace(-1, 3, 9)
    expected = expit(SHIFT * (grid - SHIFT / 2) - np.log(3))
    assert scored(result, grid)["risk"].to_numpy() == pytest.approx(expected, abs=0.05)


def test_the_risks_do_not_depend_on_the_unit_of_a_column(large):
    y, marker = (column[:300] for column in large)
    first, second = (study(y, values).predictions for values in (marker, 7000 * marker + 12))
    assert first["logistic_risk"].to_numpy() == pytest.approx(second["logistic_risk"], abs=1e-6)


def test_perfect_ranking_does_not_claim_certainty():
    y = np.arange(40) < 20
    risks = scored(study(y, y * 1.0), [0.0, 1.0])["risk"]
    assert risks.tolist() == pytest.approx([1 / 22, 21 / 22])  # Platt's targets


def test_a_useless_marker_gives_every_row_the_event_rate():
    # Each value has the same event rate, so the held-out rows contradict every fitted slope.
    result = study(np.arange(120) % 4 == 0, np.arange(120) // 4 / 7)
    assert scored(result, [0.0, 4.0])["risk"].tolist() == pytest.approx([0.25, 0.25])
    assert "flat_risk" in set(result.warnings["kind"])
