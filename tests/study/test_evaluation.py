"""A study's results describe held-out rows, and carry over to new ones."""

import numpy as np
import pandas as pd
import pytest

from roclib import auc, run_study
from roclib.study import cross_validated_auc
from tests.study.cohorts import clinic

ROWS = 437
OPTIONS = {"group": "patient", "sensitivity": 0.8, "models": ["roger", "mlp", "logistic"]}


def study_of(X, y, models="logistic", **options):
    table = pd.DataFrame(X).rename(columns=str).assign(outcome=y)
    return run_study(table, target="outcome", positive=True, models=models, **options)


@pytest.fixture(scope="module")
def cohort():
    X, y = clinic(ROWS)
    return X.assign(patient=np.arange(ROWS) // 2), y


@pytest.fixture(scope="module")
def study(cohort):
    return study_of(*cohort, model="roger", jobs=2, **OPTIONS)


@pytest.fixture(scope="module")
def results(study):
    return study.to_dict()


def test_each_model_finds_the_signal_and_reports_the_mean_of_its_folds(study, results):
    aucs = study.aucs
    for name, (value, low, high) in aucs.iterrows():
        assert 0.55 < low < value < high < 0.9
        assert value == pytest.approx(np.mean(results["models"][name]["fold_aucs"]))
    assert len(results["differences"]) == 3
    for gap in results["differences"]:
        first, second = aucs.loc[gap["first"]], aucs.loc[gap["second"]]
        assert gap["auc"] == first["auc"] - second["auc"]
        assert np.ptp(gap["auc_interval"]) < first["high"] - first["low"]
    assert study.warnings.empty


def test_the_predictions_reproduce_the_reported_results(study, results):
    rows = study.predictions
    assert (rows.groupby("group")["fold"].nunique() == 1).all()
    for name, model in results["models"].items():
        aucs = [auc(part["outcome"], part[f"{name}_score"]) for _, part in rows.groupby("fold")]
        assert aucs == pytest.approx(model["fold_aucs"])
        brier = np.mean((rows[f"{name}_risk"] - rows["outcome"]) ** 2)
        assert brier == pytest.approx(model["calibration"]["brier"])


def test_the_headline_results_are_those_of_the_saved_model(results):
    saved = results["models"]["roger"]
    assert (results["saved_model"], results["auc"]) == ("roger", saved["auc"])
    assert results["at_threshold"] == saved["threshold"]["achieved"]
    assert results["calibration"] == saved["calibration"]
    settings = {name: list(model["settings"]) for name, model in results["models"].items()}
    assert settings == {"roger": ["margin"], "mlp": ["alpha"], "logistic": ["C"]}


def test_only_the_predictions_have_an_entry_for_each_row(results):
    def lengths(value):
        if isinstance(value, dict | list):
            yield len(value)
            for part in value.values() if isinstance(value, dict) else value:
                yield from lengths(part)

    assert not {ROWS, results["groups"], results["events"]} & set(lengths(results))


@pytest.mark.filterwarnings("ignore:.crp. is out of range")
def test_thresholds_and_risks_carry_over_to_new_rows(study, results):
    X, y = clinic(5000, seed=1)
    scored = study.model.score(X)
    assert scored["flag"][y].mean() == pytest.approx(0.8, abs=0.08)
    assert scored["risk"].mean() == pytest.approx(results["events"] / ROWS, abs=0.02)
    guaranteed = results["models"]["roger"]["guaranteed_threshold"]["score"]
    assert np.mean(scored["score"][y] >= guaranteed) >= 0.8
    for model in results["models"].values():
        plain, cautious = model["threshold"]["achieved"], model["guaranteed_threshold"]["achieved"]
        assert plain["sensitivity"] == pytest.approx(0.8, abs=0.08)
        assert cautious["sensitivity"] > plain["sensitivity"]
        assert model["calibration"]["brier"] < model["calibration"]["brier_of_event_rate"]
        assert sum(part["rows"] for part in model["calibration"]["bins"]) == ROWS


def test_a_table_too_large_for_inner_folds_still_meets_its_goal():
    model = study_of(*clinic(20_001), specificity=0.9).to_dict()["models"]["logistic"]
    assert model["threshold"]["achieved"]["specificity"] == pytest.approx(0.9, abs=0.02)
    assert model["guaranteed_threshold"]["achieved"]["specificity"] > 0.9
    assert model["calibration"]["observed_over_expected"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("wanted", [0.5, 0.6, 0.8, 0.9, 0.98])
@pytest.mark.filterwarnings("ignore:The study that fitted this model warned")
def test_a_threshold_does_not_cut_through_a_block_of_tied_rows(rng, wanted):
    X = pd.DataFrame({"grade": rng.integers(3, size=600)})
    y = rng.random(600) < 0.1 + 0.2 * X["grade"]
    assert study_of(X, y, sensitivity=wanted).model.score(X)["flag"][y].mean() >= wanted


def test_jobs_change_nothing(cohort, study, results):
    serial = study_of(*cohort, model="roger", jobs=1, **OPTIONS)
    assert serial.to_dict() == results
    pd.testing.assert_frame_equal(serial.predictions, study.predictions, check_exact=True)


@pytest.mark.parametrize("name", ["roger", "mlp", "logistic", "scorecard"])
def test_a_folds_model_and_risks_do_not_depend_on_its_test_rows(name):
    X, y = clinic(400)
    # Each patient has an event and a non-event, so swapping their outcomes keeps the folds.
    X = pd.concat([X[y][:60], X[~y][:60]], ignore_index=True).assign(patient=np.arange(120) % 60)
    y = np.arange(120) < 60
    before = study_of(X, y, name, group="patient").predictions
    is_test = before["fold"].to_numpy() == 0
    is_changed = is_test & y
    X.loc[is_changed, ["age", "crp", "noise"]] *= 1.2
    X.loc[is_changed, "smoking"], X.loc[is_changed, "sex"] = "never", np.nan

    after = study_of(X, y ^ is_test, name, group="patient").predictions

    assert after["fold"].equals(before["fold"])
    columns, is_same = [f"{name}_score", f"{name}_risk"], is_test & ~is_changed
    assert before.loc[is_same, f"{name}_risk"].nunique() > 1
    assert after.loc[is_same, columns].equals(before.loc[is_same, columns])
    assert not after.loc[~is_test, columns].equals(before.loc[~is_test, columns])


def test_random_outcomes_give_chance_only_if_a_patients_rows_stay_together(rng):
    patient = np.repeat(np.arange(100), 3)
    grouped, ungrouped = [], []
    for _ in range(4):
        X = pd.DataFrame(rng.normal(size=(100, 60))[patient] + rng.normal(0, 0.01, (300, 60)))
        y = rng.permutation(np.arange(100) < 50)[patient]
        grouped.append(study_of(X.assign(patient=patient), y, group="patient").to_dict()["auc"])
        ungrouped.append(study_of(X, y).to_dict()["auc"])
    # One such AUC has a deviation of about 0.07, so this is three standard errors.
    assert np.mean(grouped) == pytest.approx(0.5, abs=0.1)
    assert np.mean(ungrouped) > 0.75


@pytest.mark.filterwarnings("ignore:The study that fitted this model warned")
def test_a_network_that_memorises_noise_does_not_give_confident_risks(rng):
    X, y = pd.DataFrame(rng.normal(size=(100, 60))).rename(columns=str), np.arange(100) < 50
    scored = study_of(X, y, "mlp").model.score(X)
    assert auc(y, scored["score"]) > 0.99
    assert scored["risk"].between(0.2, 0.8).all()


def test_on_noise_refitting_about_doubles_the_variance_of_the_auc(rng):
    study = study_of(rng.normal(size=(200, 10)), np.arange(200) < 50)
    rows, (value, low, high) = study.predictions, study.aucs.loc["logistic"]
    fixed = cross_validated_auc(rows["outcome"], rows["logistic_score"], rows["fold"])
    assert value == fixed.auc
    assert 1.3 < ((high - low) / (fixed.high - fixed.low)) ** 2 < 3


def test_compared_scores_and_subgroups_use_the_held_out_predictions():
    X, y = clinic(200)
    study = study_of(X, y, compare="crp", subgroup="sex")
    scores, results = study.predictions["logistic_score"], study.to_dict()
    (crp,), (women, _) = results["compared"], results["subgroups"]
    known, female = X["crp"].notna(), X["sex"] == "F"
    assert crp["model_auc"] == auc(y[known], scores[known])
    assert women["auc"] == auc(y[female], scores[female])


@pytest.mark.parametrize("wild", [1e6, 1e300])
def test_one_wild_value_does_not_set_the_scale_of_the_scores(wild):
    X, y = clinic(300)
    X.loc[0, "noise"] = wild
    rows = study_of(X, y, keep="noise").predictions
    assert np.isfinite(rows[["logistic_score", "logistic_risk"]]).all(axis=None)
    assert np.ptp(rows["logistic_score"].quantile([0.25, 0.75])) == pytest.approx(1.35, abs=0.3)


def test_the_smallest_table_runs_with_warnings(rng, tmp_path):
    X = pd.DataFrame(rng.normal(size=(20, 8))).assign(rare=np.arange(20) == 0).astype(float)
    study = study_of(X, np.arange(20) < 10, None, sensitivity=0.9, impact="rare", out=tmp_path)
    assert {"rough_intervals", "many_weights", "no_impact"} <= set(study.warnings["kind"])
    assert study.to_dict()["models"]["roger"]["guaranteed_threshold"] is None
    assert "at least 29" in (tmp_path / "report.html").read_text("utf-8")


def test_a_column_that_is_constant_in_training_ranks_nothing():
    X = {"rare": (np.arange(60) == 59).astype(float)}
    study = study_of(X, np.arange(60) < 20, None, cost_ratio=0.01)
    assert study.aucs["auc"].to_dict() == {"roger": 0.5, "mlp": 0.5, "logistic": 0.5}
    assert {"flat_risk", "extreme_threshold"} <= set(study.warnings["kind"])


def test_huge_groups_and_perfect_ranking_get_warnings(rng):
    y = np.arange(400) % 3 == 0
    X = {"x": 9 * y + rng.normal(size=400), "site": np.minimum(np.arange(400) // 10, 11)}
    study = study_of(X, y, group="site", keep="x")
    assert {"uneven_folds", "large_groups", "near_perfect"} <= set(study.warnings["kind"])


def test_too_many_categories_are_refused(rng):
    alleles = [f"allele {letter}" for letter in "abcdefghijklmnopqrst"] * 20
    X = {f"gene{i}": rng.permutation(alleles) for i in range(201)}
    with pytest.raises(ValueError, match=r"4,020 features, over the limit of 4,000 .* --exclude"):
        study_of(X, np.arange(400) < 200)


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
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        study_of(*clinic(100), **options)
