"""A saved model in another cohort: the right numbers, nothing refitted, and nothing in silence."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score

from roclib import ValidationResult, auc_interval, compare_auc, load_model, run_study
from tests.study.cohorts import clinic

VERSION_1 = Path(__file__).with_name("version1")


def cohort(rows, seed):
    X, y = clinic(rows, seed)
    X["crp"] = X["crp"].clip(upper=15)  # Its long tail would give an out_of_range warning.
    return X.assign(outcome=np.where(y, "Event", "No event"))


@pytest.fixture(scope="module")
def training():
    return cohort(500, 0)


@pytest.fixture(scope="module")
def model(training):
    return run_study(training, target="outcome", positive="Event", models="logistic").model


@pytest.fixture
def later():
    return cohort(600, 1)


def kinds(result):
    return set(result.warnings["kind"])


def test_the_results_are_those_of_the_unchanged_models_scores(model, later):
    scored, y = model.score(later), later["outcome"] == "Event"
    result = model.validate(later)
    found, risks = result.to_dict(), scored["risk"]
    pd.testing.assert_series_equal(result.predictions["risk"], risks)
    assert (found["rows_used"], found["positives"], found["warnings"]) == (600, y.sum(), [])
    assert found["auc"] == pytest.approx(roc_auc_score(y, risks))
    expected = auc_interval(y, risks)
    assert found["auc_interval"] == pytest.approx([expected.low, expected.high])
    assert found["at_threshold"]["sensitivity"] == pytest.approx(recall_score(y, scored["flag"]))

    calibration = found["calibration"]
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(logit(risks.to_numpy())[:, None], y)
    assert calibration["slope"] == pytest.approx(fit.coef_[0, 0], abs=1e-4)
    assert calibration["observed_over_expected"] == pytest.approx(y.sum() / risks.sum())
    moved = 1 / (1 + np.exp(-logit(risks) - calibration["intercept"]))
    assert moved.sum() == pytest.approx(y.sum())
    curve, treated = found["decision_curve"], risks >= 0.2
    benefit = ((treated & y).sum() - (treated & ~y).sum() / 4) / 600
    assert curve["net_benefit"][curve["thresholds"].index(0.2)] == pytest.approx(benefit)


def test_copies_of_a_patient_do_not_narrow_the_intervals(model, later):
    copies = pd.concat([later.assign(patient=[f"P{i:03}" for i in range(600)])] * 4)
    single, grouped = model.validate(later).to_dict(), model.validate(copies, group="patient")
    found = grouped.to_dict()
    assert found["groups"] == 600
    assert found["auc_interval"] == pytest.approx(single["auc_interval"], abs=0.002)
    for key in "slope_interval", "intercept_interval":
        assert found["calibration"][key] == pytest.approx(single["calibration"][key], abs=0.04)
    assert kinds(grouped) == set()
    with pytest.raises(ValueError, match="--group patient"):
        model.validate(copies)


def test_an_existing_score_and_subgroups(model, later, rng):
    table = later.assign(old=later["age"] + rng.normal(0, 10, 600))
    found = model.validate(table, compare="old", subgroup="sex").to_dict()
    known, y, risks = table["old"].notna(), table["outcome"] == "Event", model.score(table)["risk"]
    gap, (old,) = compare_auc(y[known], risks[known], table["old"][known]), found["compared"]
    assert old["rows"] == known.sum() < 600
    assert old["difference_interval"] == pytest.approx([gap.low, gap.high])
    for part in found["subgroups"]:
        rows = table["sex"] == part["label"]
        assert part["auc"] == pytest.approx(roc_auc_score(y[rows], risks[rows]))
    assert [part["label"] for part in found["subgroups"]] == ["F", "M"]


def test_shifts_compare_each_column_with_the_training_rows(model, training, later):
    older = later.assign(age=later["age"] + 7, sex="F")
    result = model.validate(older)
    shifts = {(s["column"], s["level"]): s for s in result.to_dict()["shifts"]}
    before, after = training["age"], older["age"]
    pooled = np.sqrt((before.var(ddof=0) + after.var(ddof=0)) / 2)
    expected = (after.mean() - before.mean()) / pooled
    assert shifts["age", None]["standardised_difference"] == pytest.approx(expected)
    assert shifts["crp", None]["missing_fraction"] == pytest.approx(older["crp"].isna().mean())
    women = shifts["sex", "F"]
    assert (women["training_mean"], women["mean"]) == ((training["sex"] == "F").mean(), 1)
    assert "deviations: &#39;age&#39; and &#39;sex&#39;." in result._repr_html_()


def test_the_report_records_a_column_that_was_kept(model, later, tmp_path):
    result = model.validate(later.assign(crp=later["crp"] * 100), keep="crp", out=tmp_path)
    assert result.warnings["kind"].tolist() == ["changed_column", "out_of_range"]
    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert "accepted the following. 'crp' is outside the training range" in page.text
    order = "summary warnings data curves calibration decisions threshold shifts method"
    assert [heading["id"] for heading in page("h2")] == order.split()
    stored = json.loads((tmp_path / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert stored == result.to_dict()


def test_rows_without_an_outcome_or_without_data_are_counted_and_left_out(model, later):
    table = later.assign(old=later["noise"])
    extra = pd.DataFrame({"outcome": ["Event", None, "UNK"], "age": [None, 50, 60]})
    options = {"compare": "old", "subgroup": "smoking"}
    found = model.validate(pd.concat([extra, table]), **options).to_dict()
    clean = model.validate(table, **options).to_dict()
    assert found["rows_left_out"] == {"no outcome": 2, "no data": 1}
    assert {"no_data", "unknown_outcome"} <= {warning["kind"] for warning in found["warnings"]}
    for key in "auc", "calibration", "compared", "subgroups", "shifts":
        assert found[key] == clean[key]


def test_another_file_format_outcome_and_missing_code_give_the_same(model, later, tmp_path):
    other = later.assign(AGE=later["age"].fillna(999), died=(later["outcome"] == "Event") * 1)
    other = other.drop(columns=["age", "outcome"]).iloc[:, ::-1]
    other.to_csv(path := tmp_path / "t.csv", sep=";", decimal=",", encoding="utf-16", index=False)
    found = model.validate(path, target="died", positive=1, missing="age=999")
    assert found.to_dict()["calibration"] == model.validate(later).to_dict()["calibration"]
    assert kinds(found) == {"encoding", "declared_missing"}


def test_an_outcome_that_is_coded_the_other_way_round_is_noticed(model, later):
    result = model.validate(later, positive="No event", keep="outcome")
    assert kinds(result) == {"reversed_outcome"}
    assert "events are rarer where the predicted risk is higher" in result._repr_html_()


def test_a_rare_outcome_gets_thresholds_below_its_event_rate(model, later):
    events = later[later["outcome"] == "Event"]
    found = model.validate(later.drop(index=events.index[3:])).to_dict()
    assert found["decision_curve"]["treat_all"][0] > 0


@pytest.mark.parametrize("dropped", [0, 1, 10])
def test_the_training_rows_are_a_question(model, training, dropped):
    rows = training.iloc[::-1].iloc[dropped:]
    with pytest.raises(ValueError, match=r"(?s)trained on.*--keep outcome"):
        model.validate(rows)
    assert kinds(model.validate(rows, keep="outcome")) == {"training_rows"}


def test_a_reversed_outcome_is_a_question(model, later):
    table = later.replace({"outcome": {"Event": "No event", "No event": "Event"}})
    with pytest.raises(ValueError, match='--positive "No event"'):
        model.validate(table)
    assert model.validate(table, positive="No event").to_dict()["auc"] > 0.7


@pytest.mark.parametrize("column", ["age", "smoking"])
def test_rows_without_a_risk_are_counted_and_above_5_percent_are_a_question(model, later, column):
    def spoilt(rows):
        return later.astype({column: object}).assign(
            **{column: [999] * rows + [*later[column][rows:]]}
        )

    assert model.validate(spoilt(30)).to_dict()["rows_left_out"] == {"an unusable value": 30}
    with pytest.raises(ValueError, match=f"no risk for 31 rows .*{column}"):
        model.validate(spoilt(31))
    for answer, rows in (
        ({"keep": "outcome"}, 569),
        ({"keep": column}, 600),
        ({"missing": 999}, 600),
    ):
        assert model.validate(spoilt(31), **answer).to_dict()["rows_used"] == rows


def test_the_model_remembers_its_group_labels_and_codes(tmp_path):
    def visits(seed):
        table = cohort(300, seed).rename_axis("who").reset_index()
        table.loc[::7, "outcome"] = table["outcome"].replace({"Event": "died", "No event": "well"})
        table.loc[::5, "outcome"] = "999"
        return pd.concat([table] * 2)

    options = {"positive": ["Event", "died"], "negative": ["No event", "well"], "group": "who"}
    options |= {"missing": "outcome=999", "target": "outcome"}
    run_study(visits(0), models="logistic", out=tmp_path, **options)
    model, later = load_model(tmp_path / "model.json"), visits(1)
    found = model.validate(later).to_dict()
    assert (found["groups"], found["rows_left_out"]) == (240, {"no outcome": 120})
    assert found["positives"] == later["outcome"].isin(["Event", "died"]).sum()
    assert model.validate(later.set_index("who")).to_dict() == found
    with pytest.raises(ValueError, match="--positive Event died lost"):
        model.validate(later.replace({"well": "lost"}))
    assert (
        model.validate(later.replace({"died": "Y"}), positive=["Event", "died", "Y"]).to_dict()[
            "auc"
        ]
        == found["auc"]
    )
    with pytest.raises(ValueError, match="--negative lost"):
        model.validate(later.replace({"well": "lost", "No event": "lost"}))
    single = later.drop_duplicates("who").drop(columns="who")
    with pytest.raises(ValueError, match="group was 'who'"):
        model.validate(single)
    assert model.validate(single, keep="outcome").to_dict()["groups"] is None


@pytest.mark.parametrize("events", [1, 2, 5])
def test_a_tiny_cohort_gets_a_warning_and_a_report(model, later, events, tmp_path):
    rows = later.groupby("outcome").head(events)
    result = model.validate(rows, subgroup="sex", compare="noise", out=tmp_path)
    assert "rough_intervals" in kinds(result)
    assert (result.to_dict()["auc"] is None) == (events == 1)
    assert "nan" not in repr(result) + (tmp_path / "tables" / "cohort.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t[t["outcome"] == "Event"], "no non-events"),
        (lambda t: t[t["outcome"] != "Event"], "'Event' does not occur"),
        (lambda t: t.drop(columns="crp"), "needs: 'crp'"),
        (lambda t: t.drop(columns="outcome"), "--target"),
        (lambda t: t.assign(**dict.fromkeys(t.columns[:-1])), "has no value in 100%"),
    ],
)
def test_a_cohort_that_cannot_be_used_is_refused(model, later, change, cause):
    with pytest.raises(ValueError, match=cause):
        model.validate(change(later))


@pytest.mark.parametrize("name", ["roger", "mlp", "logistic"])
def test_a_version_1_model_can_be_validated(name, later):
    stored = json.loads((path := VERSION_1 / f"{name}.json").read_bytes())
    labels = np.where(later["outcome"] == "Event", stored["positive"], "other")
    result = load_model(path).validate(later.assign(**{stored["target"]: labels}))
    found = result.to_dict()
    assert (found["training"], found["auc"] > 0.65) == (None, True)
    assert {shift["column"] for shift in found["shifts"]} == {c["name"] for c in stored["columns"]}
    assert "format version 1" in " ".join(result._repr_html_().split())


def test_the_result_survives_pickling(model, later):
    result = model.validate(later)
    again = pickle.loads(pickle.dumps(result))
    assert type(again) is ValidationResult
    assert (repr(again), again.to_dict()) == (repr(result), result.to_dict())
