"""A table that could give a wrong result gets a question, and the answer gives the right one."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from roclib import auc, run_study
from tests.study.running import main, skip_figures


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    skip_figures(monkeypatch)


@pytest.fixture
def table(rng):
    y = np.arange(600) % 4 == 0
    return pd.DataFrame(
        {
            "sbp": (rng.normal(130, 15, 600) + 16 * y).round(),
            "crp": rng.lognormal(1, 0.7, 600).round(2),
            "sex": rng.choice(["F", "M"], 600),
            "y": np.where(y, "yes", "no"),
        }
    )


def study(table, **options):
    return run_study(table, **{"target": "y", "positive": "yes", "models": "logistic"} | options)


def question(table, **options):
    with pytest.raises(ValueError, match=r"Please answer \d+ question") as asked:
        study(table, **options)
    return str(asked.value)


def planted(table, name, values):
    """A copy whose column begins with these values."""
    return table.assign(**{name: pd.Series([*values, *table[name][len(values) :]], dtype=object)})


def methods(result, folder):
    result.save(folder)
    return (folder / "methods.txt").read_text("utf-8")


def test_a_clean_table_saves_logistic_regression_and_compares_three_models(table):
    found = study(table[:200], models=None).to_dict()
    assert (found["saved_model"], list(found["models"])) == (
        "logistic",
        ["roger", "mlp", "logistic"],
    )
    assert found["warnings"] == []


@pytest.mark.parametrize("name", ["patient_id", "animal"])
@pytest.mark.parametrize("ids", ["in order", "shuffled", "sparse", "words"])
@pytest.mark.parametrize("constant", ["outcome", "predictors"])
def test_patients_with_several_visits(rng, name, ids, constant):
    who = np.repeat(np.arange(80), 6)
    X = rng.normal(size=(480, 6)) * 0.1 + rng.normal(size=(80, 6))[who] * (constant != "outcome")
    y = rng.random(80)[who] if constant == "outcome" else rng.random(480)
    labels = {
        "sparse": rng.choice(5000, 80, replace=False),
        "words": np.char.add("a", np.arange(80).astype(str)),
    }
    table = pd.DataFrame(X).assign(
        **{name: labels.get(ids, np.arange(80))[who]}, y=np.where(y < 0.5, "yes", "no")
    )
    table = table if ids == "in order" else table.sample(frac=0.9, random_state=0)
    assert f"--group {name}" in question(table)
    assert f"--group {name}" in question(table, predictors=[0, 1, 2])


def test_each_answer_about_an_identifier_is_followed(table):
    table = table.assign(patient=np.arange(600) // 2)
    assert study(table, group="patient").to_dict()["groups"] == 300
    for answer, kind in ("exclude", "excluded"), ("keep", "numeric"):
        found = study(table, **{answer: "patient"}).to_dict()
        assert (found["groups"], found["columns"]["patient"]["kind"]) == (None, kind)
        assert f"answered with --{answer} patient" in found["warnings"][0]["message"]


def test_an_identifier_is_found_with_decimals_in_the_index_and_beside_a_useless_group(table):
    patients = np.arange(600) // 3
    assert "--group patient_id" in question(table.assign(patient_id=patients + 0.1))
    assert "--group patient_id" in question(
        table.assign(patient_id=patients, n=range(600)), group="n"
    )
    indexed = table.set_axis(pd.Index(patients, name="patient_id"))
    assert "--group patient_id" in question(indexed)
    assert study(indexed, exclude="patient_id").to_dict()["groups"] is None


def test_copies_are_found_among_a_few_rounded_columns(table):
    assert "equal to an earlier one" in question(
        table.loc[table.index[:80].repeat(6)].assign(
            crp=lambda t: t.crp + 0.001,
            sbp=lambda t: t.sbp + 0.5,
            age=np.repeat(np.arange(80) * 7 % 41, 6) + 40.5,
        )
    )


def test_a_wild_value_among_grades(table, rng):
    assert "--missing nyha=4444" in question(table.assign(nyha=[4444, *rng.integers(1, 5, 599)]))


def test_groups_that_differ_in_a_final_zero_are_two(table):
    visits = [f"{row // 20}.{row % 20 + 1}" for row in range(600)]
    assert study(table.assign(id=visits), group="id").to_dict()["groups"] == 600


def test_a_group_that_is_often_empty(table):
    table = table.assign(id=np.where(np.arange(600) % 2, np.nan, np.arange(600)))
    assert "'id' is empty in 300 rows" in question(table, group="id")
    assert study(table, group="id", keep="y").to_dict()["rows_left_out"] == {"no group": 300}


def test_duplicate_rows_are_a_question_above_a_quarter(table, rng):
    table = table.assign(a=rng.normal(size=600), b=rng.normal(size=600))
    few, many = (pd.concat([table, table[:copies]]) for copies in (200, 201))
    assert "--keep y" in question(many)
    for result in study(few), study(many, keep="y"):
        assert result.warnings["kind"].tolist() == ["duplicate_rows"]


def test_every_label_of_the_outcome_needs_a_meaning(table, tmp_path):
    table = planted(table, "y", ["y"] * 30 + ["Yes please"] * 20 + ["lost"] * 90 + [999, "n"])
    asked = question(table, keep="y")
    for part in "'y' (30 rows)", '--positive yes "Yes please"', "--negative no", "--missing y=999":
        assert part in asked
    answers = {"positive": ["yes", "y", "Yes please"], "missing": ["y=lost", "y=999"]}
    assert "'n' (1 row)." in question(table, negative="no", **answers)
    result = study(table, negative=["no", "n"], **answers)
    found = result.to_dict()
    assert (found["rows_used"], found["positives"]) == (
        509,
        table["y"].isin(answers["positive"]).sum(),
    )
    text = methods(result, tmp_path)
    for part in "y = yes or y or Yes please", "no and n were counted as non-events", "lost and 999":
        assert part in text


def test_the_labels_are_asked_before_the_events_are_counted(table):
    assert "--positive yes y" in question(planted(table.replace({"yes": "y"}), "y", ["yes"]))


@pytest.mark.parametrize("blank", [None, "", "unknown"])
def test_empty_outcomes_are_a_question_above_a_tenth(table, blank, tmp_path):
    assert study(planted(table, "y", [blank] * 60)).to_dict()["rows_used"] == 540
    table = planted(table, "y", [blank] * 246)
    assert re.search(r"(?s)246 rows \(41%\).*follow-up.*--keep y$", question(table))
    assert "accepted the following. 'y' is empty" in methods(study(table, keep="y"), tmp_path)


def test_unlabelled_counts_and_fractions_are_no_patients(table):
    table = table.assign(y=(table["y"] == "yes") * 1, sex=(table["sex"] == "F") * 1)
    table = pd.concat([table, table.agg(["sum", "mean"])])
    assert "--missing y=0.25" in question(table, positive=1)
    assert study(table, positive=1, missing={"y": [150, 0.25]}).to_dict()["rows_used"] == 600


@pytest.mark.parametrize(
    "wrong", [[999] * 30, [13500], [999] * 30 + [13500], [13.5e-3], [555] * 30, [13500] * 90]
)
def test_codes_and_wild_values(table, wrong):
    spoilt = planted(table, "sbp", wrong)
    codes = re.findall(r"--missing (\S+)", asked := question(spoilt))
    assert codes == [f"sbp={value}" for value in dict.fromkeys(wrong)]
    assert "Its other values lie between" in asked
    clean = study(planted(table, "sbp", [None] * len(wrong))).aucs
    pd.testing.assert_frame_equal(study(spoilt, missing=codes).aucs, clean)
    assert study(spoilt, keep="sbp").to_dict()["columns"]["sbp"]["missing"] == 0


@pytest.mark.parametrize("cell", ["(1.5)", "4.4-"])
def test_a_number_that_may_be_negative(table, cell):
    table = planted(table, "crp", [2, cell])
    assert f"starting at row 2. Found: '{cell}'" in question(table)
    assert study(table, missing=f"crp={cell}").to_dict()["columns"]["crp"]["missing"] == 1
    model, negative = (
        study(table, keep="crp").model,
        planted(table, "crp", [2, "-" + cell.strip("()-")]),
    )
    with pytest.warns(UserWarning, match="read as a negative number"):
        assert model.score(table)["risk"][1] == model.score(negative)["risk"][1]


def test_unreadable_cells_are_a_question_above_a_tenth(table):
    assert study(planted(table, "sbp", ["135 H"] * 60)).warnings["kind"].tolist() == [
        "not_a_number"
    ]
    assert '--missing "sbp=135 H"' in question(planted(table, "sbp", ["135 H"] * 61))


def test_a_leak_warns_from_95_and_asks_from_99_and_is_never_dropped_unasked(table, rng, tmp_path):
    y, noise = table["y"] == "yes", rng.normal(size=600)
    assert 0.95 < auc(y, noise + 2.7 * y) < 0.99 < auc(y, noise + 4 * y)
    strong = study(table.assign(days=noise + 2.7 * y))
    assert strong.warnings["kind"].tolist() == ["leak"]
    table = table.assign(days=noise + 4 * y)
    assert re.search(r"(?s)--exclude days.*--keep days", question(table))
    assert study(table, keep="days").aucs["auc"].item() > 0.99
    assert "We left out these columns: days." in methods(study(table, exclude="days"), tmp_path)


def test_an_existing_score_in_which_low_means_ill(table, rng, tmp_path):
    table = table.assign(gcs=rng.normal(size=600) - 2 * (table["y"] == "yes"))
    assert "--lower-is-worse gcs" in question(table, compare="gcs")
    (kept,) = study(table, compare="gcs", keep="gcs").to_dict()["compared"]
    result = study(table, lower_is_worse="gcs")
    assert result.to_dict()["compared"][0]["auc"] == pytest.approx(1 - kept["auc"])
    assert "a lower value meant a higher risk: gcs" in methods(result, tmp_path)
    assert "remove --lower-is-worse" in question(table.assign(gcs=-table.gcs), lower_is_worse="gcs")
    assert "--missing gcs=999" in question(planted(table, "gcs", [999] * 9), lower_is_worse="gcs")


def test_a_useless_existing_score_is_no_question(table):
    useless = np.arange(600) // 4 - (table["y"] == "yes") * 0.5
    assert (
        study(table.assign(old=useless), compare="old").warnings["kind"].item() == "reversed_score"
    )


@pytest.mark.parametrize("name", ["days in ICU", "-x", "it's $5", 'a "b"', "âge (ans)", "a=b"])
def test_an_answer_can_be_pasted_whatever_the_name(table, tmp_path, capsys, name):
    planted(table, "sbp", [999] * 30).rename(columns={"sbp": name}).to_csv(
        tmp_path / "t.csv", index=False
    )
    command = [
        "study",
        str(tmp_path / "t.csv"),
        "--out",
        str(tmp_path / "out"),
        "--models",
        "logistic",
    ]
    command += ["--target", "y", "--positive", "yes"]
    assert main(command) == 2
    answers = re.findall(r":  (--.*)", capsys.readouterr().err)
    assert [main([*command, *shlex.split(answer)]) for answer in answers] == [0, 0]


def test_many_questions_of_one_kind_share_their_answers(table, rng):
    more = {f"x{i}": np.where(np.arange(600) % 9, rng.normal(size=600), -99) for i in range(30)}
    asked = question(table.assign(**more))
    assert asked.count("--missing") == 1
    assert study(table.assign(**more), missing=re.findall(r"x\d+=-99", asked)).aucs.shape == (1, 3)


def test_each_kind_of_warning_gets_one_line_and_the_gravest_is_first(table, rng, tmp_path, capsys):
    sparse = {
        f"x{i}": np.where(rng.random(600) < 0.6, np.nan, rng.normal(size=600)) for i in range(20)
    }
    table = table.assign(**sparse, days=rng.normal(size=600) + 2.7 * (table["y"] == "yes"), one=1)
    table.to_csv(path := tmp_path / "t.csv", index=False)
    options = "--target y --positive yes --models logistic --out"
    assert main(["study", str(path), *options.split(), str(tmp_path)]) == 0
    assert re.findall(r"Warning \((\w+)\)", capsys.readouterr().out) == ["leak", "mostly_missing"]
    page = BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser")
    assert [kind.text for kind in page.select(".warnings .kind")] == ["leak", "mostly missing"]
    assert [kind.text for kind in page.select(".notes .kind")] == ["constant"]
    assert len(json.loads((tmp_path / "results.json").read_bytes())["warnings"]) == 22


@pytest.mark.parametrize("small", [["tiny"], ["tiny"] * 9, [None], ["tiny"] * 5 + ["wee"] * 6])
def test_a_small_subgroup_has_no_figures_even_by_subtraction(table, small, tmp_path):
    table = planted(table.assign(site=np.repeat(["a", "b", "c"], [100, 200, 300])), "site", small)
    result = study(table, subgroup=["site", "sex"], impact=["site", "sbp"], out=tmp_path)
    for found in (
        result.to_dict(),
        result.model.validate(table, subgroup=["site", "sex"], keep=["y", "site"]).to_dict(),
    ):
        hidden = [part for part in found["subgroups"] if part["events"] is None]
        assert {part["label"] for part in hidden} == {*small, *["a"] * (len(small) < 10)}
        for part in hidden:
            assert {key for key, value in part.items() if value} <= {"column", "label", "rows"}
    cohort = pd.read_csv(tmp_path / "tables" / "cohort.csv", index_col=0)
    assert set(cohort.filter(like="site", axis=0).iloc[:, 1:3].to_numpy().ravel()) == {"–"}
    assert "site" not in (tmp_path / "tables" / "impact.csv").read_text("utf-8")


def test_a_subgroup_counts_patients_and_cannot_be_found_from_another_column(table):
    sites = np.repeat(["tiny", "a", "b", "c"], [12, 288, 100, 200])
    table = table.assign(id=np.arange(600) // 2, site=sites, region=np.arange(600) < 300)
    found = study(table, group="id", subgroup=["site", "region"]).to_dict()["subgroups"]
    shown = {part["label"] for part in found if part["events"] is not None}
    assert "tiny" not in shown
    assert not {"a", "True"} <= shown
    assert not {"a", "False"} <= shown


def test_neither_a_cards_totals_nor_an_existing_score_reveal_a_small_subgroup(table):
    table = table.assign(site=np.where((table.index < 36) & (table["y"] == "yes"), "tiny", "big"))
    table["old"] = table["sbp"].where(table["site"] == "big")
    found = study(table, models="scorecard", subgroup="site", compare="old").to_dict()
    assert any("site" in item["item"] for item in found["scorecard"]["items"])
    assert (found["scorecard"]["events"], found["compared"][0]["events"]) == ([], None)
