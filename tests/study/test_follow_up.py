"""A study and a validation whose outcomes are censored, through the public interface."""

import json
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from roclib import censoring_weights, evaluate, load_model, run_study

OPTIONS = {"target": "died", "positive": "yes", "models": "logistic", "jobs": 1}
FOLLOW_UP = {"time": "years", "horizon": 5}


def true_risk(age):
    return 1 - np.exp(-0.5 * np.exp((age - 60) / 10))


def cohort(n=600, seed=0, closing=None):
    """Only age raises the risk. Follow-up ends by chance, or in the `closing` year."""
    rng = np.random.default_rng(seed)
    age, entry = rng.normal(60, 10, n).round(1), rng.uniform(2000, 2009, n).round(1)
    onset = rng.exponential(10 / np.exp((age - 60) / 10))
    leaving = rng.exponential(9, n) if closing is None else closing - entry
    return pd.DataFrame(
        {
            "age": age,
            "entry": entry,
            "sex": rng.choice(["F", "M"], n),
            "old_risk": true_risk(age + rng.normal(0, 8, n)).round(3),
            "years": np.minimum(onset, leaving).round(2),
            "died": np.where(onset <= leaving, "yes", "no"),
        }
    )


def run(table, **options):
    return run_study(table, **OPTIONS | FOLLOW_UP | options)


def at_horizon(table, horizon=5):
    return censoring_weights(table["years"], table["died"] == "yes", horizon)


def kaplan_meier_risk(table, horizon=5):
    data = stats.CensoredData.right_censored(table["years"], table["died"] == "no")
    return float(stats.ecdf(data).cdf.evaluate(horizon))


def read_json(path):
    return json.loads(path.read_text("utf-8"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("follow-up")


@pytest.fixture(scope="module")
def study(folder):
    return run(cohort(), compare="old_risk", subgroup="sex", out=folder, predictions=True)


def test_a_study_weights_the_rows_whose_outcome_is_known(study):
    (y, weights), found, rows = at_horizon(cohort()), study.to_dict(), study.predictions
    assert list(rows.index) == list(np.flatnonzero(weights))
    assert list(rows["outcome"]) == list(y[rows.index])
    assert list(rows["weight"]) == pytest.approx(weights[rows.index])
    assert list(found["rows_left_out"].values()) == [np.sum(weights == 0)]
    assert found["calibration"]["event_rate"] == pytest.approx(kaplan_meier_risk(cohort()))
    folds = [
        evaluate(fold["outcome"], fold["logistic_risk"], sample_weight=fold["weight"]).table["auc"]
        for _, fold in rows.groupby("fold")
    ]
    assert found["auc"] == pytest.approx(np.mean(folds))


def test_the_saved_model_gives_the_true_risks_and_needs_no_time():
    table = cohort(4000)
    model = run(table, predictors="age").model
    errors = model.score(table[["age"]])["risk"] - true_risk(table["age"])
    y, weights = at_horizon(table)
    assert abs(errors.mean()) < 0.03 < y[weights > 0].mean() - true_risk(table["age"]).mean()


def test_the_files_hold_the_horizon_the_weights_and_the_assumption(study, folder):
    for name in "model.json", "results.json":
        assert read_json(folder / name)["follow_up"].items() > FOLLOW_UP.items()
    assert study.to_dict()["columns"]["years"]["reason"] == "the follow-up time"
    weights = pd.read_csv(folder / "predictions.csv")["weight"]
    assert list(weights) == pytest.approx(list(study.predictions["weight"]))
    methods, report = (
        (folder / name).read_text("utf-8") for name in ("methods.txt", "report.html")
    )
    assert "horizon of 5 " in methods
    assert "assumes that censoring is unrelated to the predictors" in methods
    assert "died = yes by years = 5" in report
    assert f"the risk is {kaplan_meier_risk(cohort()):.0%}" in report


def test_the_decision_curve_shows_an_existing_risk(study, folder):
    assert "old_risk" in (folder / "figures" / "decision-curve.svg").read_text("utf-8")


def test_another_horizon_does_not_replace_a_study(study, folder):
    with pytest.raises(ValueError, match="another --horizon"):
        run(cohort(), horizon=3, out=folder)


def test_a_loaded_model_scores_new_rows_as_the_study_does(study, folder):
    new = cohort(50, seed=1).drop(columns=["years", "died"])
    scored = load_model(folder / "model.json").score(new)
    pd.testing.assert_frame_equal(scored, study.model.score(new))
    assert scored["risk"].between(0, 1).all()


@pytest.mark.parametrize("options", [{}, {"time": "months", "horizon": 60}])
def test_a_validation_agrees_with_evaluate(study, folder, options):
    table, model = cohort(seed=1), load_model(folder / "model.json")
    result = model.validate(table.assign(months=12 * table["years"]), **options)
    (y, weights), found = at_horizon(table), result.to_dict()
    assert found["follow_up"].items() > (FOLLOW_UP | options).items()
    assert found["warnings"] == []
    assert list(result.predictions["weight"]) == pytest.approx(weights[weights > 0])
    risks, threshold = model.score(table)["risk"], found["threshold"]["risk"]
    row = evaluate(y, risks, threshold=threshold, sample_weight=weights).table.iloc[0]
    found |= found["calibration"] | found["at_threshold"]
    for name in row.index[::3]:
        expected = row[[name, f"{name}_low", f"{name}_high"]]
        assert [found[name], *found[f"{name}_interval"]] == pytest.approx(list(expected)), name


@pytest.mark.parametrize(
    ("factor", "horizon"), [(1, 3), (1, 1), (12, None), (365, None), (365, 60)]
)
def test_a_validation_asks_about_another_horizon_or_unit(study, factor, horizon):
    table = cohort(seed=1)
    table["years"] *= factor
    with pytest.raises(ValueError, match=r"(?s)risks are for a horizon of 5,.*--keep years"):
        study.model.validate(table, horizon=horizon)


def test_another_horizon_can_be_confirmed(study):
    result = study.model.validate(cohort(seed=1), horizon=3, keep="years")
    assert result.to_dict()["follow_up"]["horizon"] == 3
    assert "other_horizon" in list(result.warnings["kind"])


def test_a_column_that_only_censored_rows_have_is_left_out():
    table = cohort()
    table["last_weight"] = (table["age"] + 10).where(at_horizon(table)[1] == 0)
    assert (
        run(table).to_dict()["columns"]["last_weight"]["reason"] == "values only in censored rows"
    )


def test_a_validation_needs_the_time(study):
    with pytest.raises(ValueError, match="Name the follow-up time with --time"):
        study.model.validate(cohort(seed=1).drop(columns="years"))
    with pytest.raises(ValueError, match="a predictor of the model"):
        study.model.validate(cohort(seed=1), time="age")


def test_the_command_takes_the_time_and_the_horizon(study, tmp_path, monkeypatch):
    def roclib(command):
        monkeypatch.setattr(sys, "argv", ["roclib", *command.split()])
        with pytest.raises(SystemExit, match=r"^0$"):
            runpy.run_module("roclib", run_name="__main__")

    monkeypatch.chdir(tmp_path)
    cohort().to_csv("first.csv", index=False)
    cohort(seed=1).rename(columns={"years": "followed"}).to_csv("second.csv", index=False)
    roclib(
        "study first.csv --target died --positive yes --time years --horizon 5 "
        "--exclude old_risk --models logistic --jobs 1 --out study"
    )
    assert read_json(tmp_path / "study/results.json")["auc"] == pytest.approx(
        study.to_dict()["auc"]
    )
    roclib("validate study/model.json second.csv --time followed --out validation")
    found = read_json(tmp_path / "validation/results.json")
    assert found["follow_up"].items() > {"time": "followed", "horizon": 5}.items()
    assert "Kaplan–Meier" in (tmp_path / "validation/methods.txt").read_text("utf-8")


def test_a_predictor_of_censoring_is_a_question(study):
    table, question = cohort(seed=1, closing=2010), "'entry' predicts whose follow-up ended early"
    with pytest.raises(ValueError, match=rf"(?s){question}.*--exclude entry.*--keep entry"):
        run(table)
    assert "censoring" not in list(run(table, exclude="entry").warnings["kind"])
    with pytest.raises(ValueError, match=question) as asked:
        study.model.validate(table)
    assert "--exclude" not in str(asked.value)
    assert "censoring" in list(study.model.validate(table, keep="entry").warnings["kind"])


def test_the_question_about_blank_outcomes_names_the_flags():
    table = cohort()
    table["died"] = table["died"].where(at_horizon(table)[1] > 0)
    with pytest.raises(ValueError, match="--time COLUMN --horizon NUMBER"):
        run_study(table, **OPTIONS, exclude="years")


def test_rows_without_a_time_are_a_question_and_then_left_out():
    table = cohort()
    table.loc[:149, "years"] = np.nan
    with pytest.raises(ValueError, match=r"(?s)'years' is empty in 150 rows.*--keep died"):
        run(table)
    found = run(table, keep="died").to_dict()
    assert found["rows_left_out"]["no follow-up time"] == 150
    assert found["calibration"]["event_rate"] == pytest.approx(kaplan_meier_risk(table[150:]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": None}, "--time and --horizon go together"),
        ({"horizon": None}, "--time and --horizon go together"),
        ({"horizon": -1}, "--horizon"),
        ({"horizon": "five"}, "--horizon"),
        ({"horizon": 1826}, "Nobody was followed to the horizon"),
        ({"horizon": 0.01}, "Too few events.*by the horizon"),
        ({"time": "months"}, "months"),
        ({"time": "sex"}, "does not hold numbers"),
        ({"time": "died"}, "another role"),
        ({"predictors": ["age", "years"]}, "the follow-up time"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        run(cohort(), **options)


@pytest.mark.parametrize(
    ("value", "message"), [(-0.3, "must not be negative"), (-99, "--missing"), (9999, "--missing")]
)
def test_an_impossible_time_is_refused(value, message):
    table = cohort()
    table.loc[:5, "years"] = value
    with pytest.raises(ValueError, match=message):
        run(table)
