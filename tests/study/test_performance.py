"""The measures that a study, a validation and `evaluate` share. The JSON files are from R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest, t
from sklearn.linear_model import LogisticRegression

from roclib import auc, auc_interval, compare_auc, evaluate, load_model

pytestmark = pytest.mark.filterwarnings("error")


def cases(name):
    stored = json.loads((Path(__file__).parents[1] / "roc" / name).read_bytes())
    return {case["name"]: case for case in stored["cases"]}


def estimate(y, risks, name, **options):
    """A measure from `evaluate`, and the ends of its interval."""
    row = evaluate(y, risks, threshold=0.3, **options).table.iloc[0]
    return row[[name, f"{name}_low", f"{name}_high"]].tolist()


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    """Validate a model whose log-odds are given. It flags the risks of at least 0.3."""
    column = {"levels": [], "missing": [], "unit": "", "has_words": False}
    stored = {
        "format": "roclib-model",
        "format_version": 1,
        "model": "logistic",
        "target": "y",
        "positive": "True",
        "columns": [{"name": "x", "kind": "numeric", **column}],
        "features": [{"column": "x", "kind": "number", "fill": 0, "centre": 0, "scale": 1}],
        "layers": [{"weights": [[1]], "biases": [0]}],
        "calibrator": {"slope": 1, "offset": 0},
        "threshold": logit(0.3),
    }
    path = tmp_path_factory.mktemp("identity") / "model.json"
    path.write_text(json.dumps(stored), "utf-8")
    model = load_model(path)

    def validated(y, log_odds, columns=None, **options):
        table = pd.DataFrame({"y": np.asarray(y, bool), "x": log_odds, **(columns or {})})
        found = model.validate(table, keep=list(table), **options).to_dict()
        assert json.loads(json.dumps(found, allow_nan=False)) == found
        return found

    return validated


@pytest.fixture
def sample(rng):
    risks = expit(rng.normal(-1, 1.2, 400))
    return rng.random(400) < risks, risks


@pytest.mark.parametrize("name", cases("risk.json"))
def test_calibration_and_net_benefit_match_r(validated, name):
    case = cases("risk.json")[name]
    found = validated(case["y"], logit(case["risk"]))
    row = evaluate(case["y"], case["risk"]).table.iloc[0]
    for key in "intercept", "slope", "brier", "observed_over_expected":
        assert [found["calibration"][key], row[key]] == pytest.approx([case[key]] * 2, abs=1e-6)
    for key in "intercept", "slope":
        expected = pytest.approx(case[f"{key}_interval"], abs=1e-6)
        assert found["calibration"][f"{key}_interval"] == expected
        assert [row[f"{key}_low"], row[f"{key}_high"]] == expected
    curve = found["decision_curve"]
    for key in "net_benefit", "treat_all":
        values = np.interp(case["thresholds"], curve["thresholds"], curve[key])
        assert values == pytest.approx(case[key], abs=1e-6)


@pytest.mark.parametrize("name", ["balanced", "heavy_ties", "ordinal5", "imbalance_1_50"])
def test_the_aucs_match_proc_and_have_the_librarys_intervals(validated, name):
    case = cases("proc.json")[name]
    y, a, b = np.array(case["y"], bool), np.array(case["score_a"]), np.array(case["score_b"], float)
    found = validated(y, a, {"old": b}, compare="old")
    (old,) = found["compared"]
    for ours, theirs, score in (found, case["a"], a), (old, case["b"], b):
        expected = auc_interval(y, score)
        assert ours["auc"] == pytest.approx(theirs["auc"])
        assert ours["auc_interval"] == pytest.approx([expected.low, expected.high])
    gap = compare_auc(y, a, b)
    assert old["difference_interval"] == pytest.approx([gap.low, gap.high])


def test_the_keys_are_fixed(validated, sample):
    y, risks = sample
    columns = {"old": risks, "sex": ["F", "M"] * 200}
    found = validated(y, logit(risks), columns, compare="old", subgroup="sex")
    assert {"rows", "events", "auc", "auc_interval", "roc_curve"} <= set(found)
    for part, keys in [
        (
            found["calibration"],
            "bins mean_risk event_rate brier* brier_of_event_rate log_loss* "
            "observed_over_expected* intercept* slope* curve note",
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


def test_the_rates_come_from_the_four_counts(validated):
    y, steps = [0, 0, 1, 0, 0, 1, 1, 0, 1], np.arange(9) / 10
    found = validated(y, logit(0.3) + steps - 0.55)["at_threshold"]
    assert (found["true_positives"], found["false_negatives"]) == (2, 2)
    assert (found["false_positives"], found["true_negatives"]) == (1, 4)
    rates = [found[key] for key in ("sensitivity", "specificity", "ppv", "npv")]
    assert rates == pytest.approx([2 / 4, 4 / 5, 2 / 3, 4 / 6])
    assert validated(y, steps - 3)["at_threshold"]["ppv"] is None
    assert validated(y, steps)["at_threshold"]["npv"] is None


@pytest.mark.parametrize("hits", [0, 7, 40])
@pytest.mark.parametrize("copies", [1, 4])
def test_a_rate_has_wilsons_interval_and_copies_add_nothing(hits, copies):
    groups = np.repeat(np.arange(80), copies)
    found = estimate(groups < 40, np.where(groups < hits, 0.6, 0.1), "sensitivity", groups=groups)
    expected = binomtest(hits, 40).proportion_ci(method="wilson")
    assert found == pytest.approx([hits / 40, *expected])


@pytest.mark.parametrize("name", ["auc", "intercept", "slope", "ppv"])
def test_copies_of_a_patients_row_do_not_narrow_the_intervals(sample, name):
    (y, risks), groups = sample, np.repeat(np.arange(400), 4)
    copied = estimate(y[groups], risks[groups], name, groups=groups)
    assert copied == pytest.approx(estimate(y, risks, name), abs=0.02)


def test_calibration_bins_keep_tied_risks_together_in_a_file_sorted_by_outcome(validated):
    risks = np.where(np.arange(400) % 2, 0.2, 0.3)
    found = validated(np.arange(400) < 100, logit(risks))["calibration"]
    assert [(part["rows"], part["observed"]) for part in found["bins"]] == [(200, 0.25)] * 2
    assert [part["predicted"] for part in found["bins"]] == pytest.approx([0.2, 0.3])
    assert (found["brier"], found["brier_of_event_rate"]) == pytest.approx((0.19, 0.1875))


def test_a_compared_score_is_paired_on_the_rows_that_have_it(validated, sample, rng):
    y, risks = sample
    groups, known = np.arange(400) // 2, np.arange(400) >= 100
    old = np.where(known, risks + rng.normal(0, 0.2, 400), np.nan)
    columns = {"old": old, "patient": groups}
    (paired,) = validated(y, logit(risks), columns, group="patient", compare="old")["compared"]
    gap = compare_auc(y[known], risks[known], old[known], groups=groups[known])
    assert (paired["rows"], paired["events"]) == (300, y[known].sum())
    assert paired["model_auc"] == pytest.approx(auc(y[known], risks[known]))
    assert paired["difference"] == pytest.approx(gap.difference)
    assert paired["difference_interval"] == pytest.approx([gap.low, gap.high])
    with pytest.raises(ValueError, match="in rows with and without the event"):
        validated(y, logit(risks), {"old": np.where(y, old, np.nan)}, compare="old")


def test_each_subgroup_is_measured_on_its_own_rows(validated, sample):
    y, risks = sample
    labels = np.array(["b", None, "a", "a"] * 100)
    labels[np.flatnonzero(~y)[:16]] = "well"
    parts = validated(y, logit(risks), {"site": labels}, subgroup="site")["subgroups"]
    assert [part["label"] for part in parts] == ["a", "b", "well", None]
    assert sum(part["rows"] for part in parts) == 400
    (a, _, well, _), rows = parts, labels == "a"
    assert [a["auc"], *a["auc_interval"]] == pytest.approx(estimate(y[rows], risks[rows], "auc"))
    assert a["calibration"]["slope"] == pytest.approx(estimate(y[rows], risks[rows], "slope")[0])
    assert a["sensitivity"] == np.mean(risks[rows & y] >= 0.3)
    assert well["events"] == 0
    assert [well["auc"], well["sensitivity"], well["calibration"]["slope"]] == [None] * 3
    assert well["specificity"] == np.mean(risks[labels == "well"] < 0.3)


@pytest.mark.parametrize(("log_odds", "ratio"), [(-800.5, None), (0.0, 0.5), (800.5, 0.25)])
def test_constant_risks_have_no_slope(validated, log_odds, ratio):
    found = validated(np.arange(40) < 10, np.full(40, log_odds))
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
    slope, _, high = estimate(y, risks, "slope", groups=groups)
    assert high - slope == pytest.approx(t.ppf(0.975, 7) * error, rel=1e-4)


def test_risks_that_are_wrongly_0_and_1_count_in_the_slope(sample):
    y, risks = sample
    found = evaluate([*y, True, False], [*risks, 0, 1]).table.iloc[0]
    rest = evaluate(y, risks).table.iloc[0]
    assert found["slope"] < rest["slope"] - 0.1
    assert found["brier"] == pytest.approx((400 * rest["brier"] + 2) / 402)


def test_perfect_separation_of_a_few_rows_does_not_claim_certainty():
    _, low, high = estimate(np.arange(20) >= 17, np.linspace(0.1, 0.9, 20), "auc")
    assert low < 0.7 < high == 1


def test_one_event_gives_no_auc(validated, sample):
    found = validated(np.arange(400) == 7, logit(sample[1]))
    assert (found["events"], found["auc"], found["auc_interval"]) == (1, None, None)
