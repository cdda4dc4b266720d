"""Scoring marks each row whose risk cannot be trusted, and leaves ordinary rows alone."""

import json
import math
import warnings
from dataclasses import replace
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from roclib import datasets
from roclib.study import _cli, load_model, run_study
from roclib.study.columns._rules import ColumnRule
from roclib.study.model._model_file import to_json
from roclib.study.model._ranges import find_out_of_range, summarize_columns
from roclib.study.model._scorer import learn_features

VERSION_1 = Path(__file__).with_name("version1")
RESULTS = ["score", "risk", "flag"]


def patients(rows, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.normal(60, 10, rows).round(),
            "weight": rng.normal(80, 14, rows).round(1),
            "crp": rng.lognormal(1.5, 1, rows).round(2),
            "diabetes": rng.integers(0, 2, rows),
            "sex": rng.choice(["F", "M"], rows),
        }
    )


@pytest.fixture(scope="module")
def training():
    table = patients(200, seed=0)
    table.loc[:9, "crp"] = np.nan
    return table.assign(died=np.random.default_rng(1).logistic(size=200) < (table.age - 65) / 8)


@pytest.fixture(scope="module")
def study(training):
    return run_study(training, target="died", positive=True, model="logistic", jobs=1)


@pytest.fixture(params=["version 1", "version 2"])
def model(request, study, tmp_path):
    saved = study.model._saved
    if request.param == "version 1":
        saved = replace(saved, training=None, notices=())
    (tmp_path / "model.json").write_text(to_json(saved))
    return load_model(tmp_path / "model.json")


@pytest.fixture
def new():
    return patients(60, seed=2)


def score(model, table):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return model.score(table), [str(warning.message) for warning in caught]


def test_ordinary_rows_get_no_mark_and_no_warning(model, new):
    new.loc[0, ["age", "sex"]] = None
    scored, messages = score(model, new)
    assert messages == []
    assert set(scored.out_of_range) == {""}
    assert scored.imputed.tolist() == [2] + [0] * 59
    assert scored.flag.dtype == bool


@pytest.mark.parametrize("age", [999, 600, -5])
@pytest.mark.parametrize("rows", [1, 60])
def test_an_impossible_value_marks_only_its_row(model, new, age, rows):
    new.loc[0, "age"] = age
    scored, (message,) = score(model, new.head(rows))
    assert scored.out_of_range.tolist() == ["age"] + [""] * (rows - 1)
    assert message.startswith("'age' is out of range in 1 row")
    assert f"Values seen: {age}." in message


@pytest.mark.parametrize(
    ("column", "factor"),
    [("age", 12), ("weight", 2.205), ("weight", 1 / 2.205), ("crp", 10), ("crp", 0.1)],
)
def test_a_column_in_other_units_marks_every_row(model, new, column, factor):
    scored, (message,) = score(model, new.assign(**{column: new[column] * factor}))
    assert set(scored.out_of_range) == {column}
    assert column in message


def test_when_most_rows_are_in_other_units_the_rest_are_not_marked(model, new):
    new.loc[:39, ["age", "weight"]] *= 12
    assert score(model, new)[0].out_of_range.tolist() == ["age; weight"] * 40 + [""] * 20


def test_one_elderly_patients_visits_are_not_a_change_of_units(model, new):
    assert score(model, new.assign(age=85))[1] == []


def test_a_binary_column_coded_one_and_two_is_noticed(model, new):
    scored, (message,) = score(model, new.assign(diabetes=new.diabetes + 1))
    assert (scored.out_of_range == "diabetes").tolist() == (new.diabetes == 1).tolist()
    assert "Values seen: 2." in message


@pytest.mark.parametrize("name", ["smart", "saheart"])
@pytest.mark.parametrize("has_ranges", [False, True])
def test_under_one_held_out_row_in_a_hundred_is_marked(name, has_ranges):
    X = datasets.load(name).X.select_dtypes("number").astype(float)
    rules, marked = [ColumnRule(column, "numeric") for column in X], 0
    for fold in range(3):
        train, test = X[X.index % 3 != fold], X[X.index % 3 == fold]
        features = learn_features(train.to_numpy(), np.arange(len(train)), rules)
        found = find_out_of_range(test, features, summarize_columns(train) if has_ranges else {})
        marked += np.any([rows for rows, _ in found], axis=0).sum()
    assert marked < len(X) / 100


@pytest.mark.parametrize("line", ["P9,,,,,", "---,---,---,---,---,---", ",years,kg,mg/L,y/n,M/F"])
@pytest.mark.parametrize("place", [1, 61])
def test_a_row_without_data_gets_no_risk(model, new, text_file, line, place):
    lines = new.rename_axis("id").to_csv().splitlines()
    lines.insert(place, line)
    scored, (message,) = score(model, text_file("\n".join(lines)))
    assert f"1 row with no value for any predictor, starting at row {place + 1}." in message
    assert scored.loc[place - 1, RESULTS].isna().all()
    assert scored.imputed[place - 1] == 5
    assert scored.risk.dropna().tolist() == model.score(new).risk.tolist()


def test_an_unlabelled_sum_gets_no_risk(model, new):
    table = pd.concat([new, new.sum(numeric_only=True).to_frame().T])
    scored, (message,) = score(model, table)
    assert "row of units or of totals" in message
    assert scored.risk.isna().tolist() == [False] * 60 + [True]


def test_two_equal_rows_are_not_a_sum(model, new):
    scored, _ = score(model, new.iloc[[0, 0]].assign(age=999))
    assert scored.risk.notna().all()


def test_the_command_counts_only_the_rows_that_it_scored(model, new, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    new.loc[0, "age"], new.loc[1, "crp"] = 999, None
    flagged = score(model, new)[0].flag.sum()
    new.reindex(range(80)).to_csv("new.csv", index_label="id")
    assert _cli.main(["score", "model.json", "new.csv"]) == 0
    said = capsys.readouterr().out
    assert f"Scored 60 rows, and flagged {flagged} ({flagged / 60:.0%})." in said
    assert "out of range: 1. Rows with imputed values: 1. Rows with no data, not scored: 20" in said
    assert "Warning (out_of_range): 'age'" in said
    assert "Warning (no_data)" in said
    assert Path("risks.csv").read_text().splitlines()[-1] == "79,,,,,,,,,,5"


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text(
        "id;name;code;height;age;weight;crp;diabetes;sex\n"
        "007;Müller;345,1;1,8;63;80,5;<0,5;1;F\n"
        "12;=1+1;345,10;NA;71;1,234;2,5;0;M\n"
        "13;#N/A;1;-2;;;;;\n"
        "14;a\x0b_x000D_;2;;50;70;1;0;M\n",
        encoding="utf-8",
    )
    assert _cli.main(["score", "model.json", "new.csv", "--out", "risks.XLSX"]) == 0
    with Path("risks.XLSX").open("rb") as file:
        sheet = openpyxl.load_workbook(file).active
    _, *rows = sheet.values
    assert [row[:9] for row in rows[:3]] == [
        ("007", "Müller", "345,1", 1.8, 63, 80.5, "<0,5", 1, "F"),
        ("12", "=1+1", "345,10", "NA", 71, 1.234, 2.5, 0, "M"),
        ("13", "#N/A", "1", -2, None, None, None, None, None),
    ]
    assert {cell.data_type for cell in sheet["B"]} == {"s"}
    expected, _ = score(model, "new.csv")
    assert rows[0][9:] == pytest.approx((*expected.loc[0, RESULTS], None, 0))
    assert type(rows[0][11]) is bool
    assert rows[2][9:] == (None, None, None, None, 5)


def test_a_leak_is_repeated_by_the_saved_model(training, new, tmp_path):
    table = training.assign(weight=training.weight + 50 * training.died)
    text = to_json(run_study(table, target="died", positive=True, models="logistic").model._saved)
    (tmp_path / "model.json").write_text(text)
    _, (message, *_) = score(load_model(tmp_path / "model.json"), new)
    assert "'leak' warning: 'weight'" in message


def test_version_2_summarises_the_training_rows(study, training, tmp_path):
    stored = json.loads(text := to_json(study.model._saved))
    record, crp = stored["training"], training.crp
    assert (stored["format_version"], record["rows"]) == (2, 200)
    assert record["events"] == training.died.sum()
    assert [record["auc"], *record["auc_interval"]] == study.aucs.loc["logistic"].tolist()
    summary = record["columns"]["crp"]
    assert (summary["mean"], summary["sd"]) == pytest.approx((crp.mean(), crp.std(ddof=0)))
    assert summary["quartiles"] == pytest.approx(np.nanpercentile(crp, [25, 50, 75]))
    assert summary["missing_fraction"] == 0.05
    assert 0 < summary["range"][0] <= crp.min() < crp.max() < summary["range"][1]
    assert record["columns"]["sex"]["level_fractions"]["F"] == (training.sex == "F").mean()
    (tmp_path / "model.json").write_text(text)
    assert to_json(load_model(tmp_path / "model.json")._saved) == text


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([24, 97], (20, 100)),
        ([33, 1343], (30, 1400)),
        ([7.213, 7.587], (7.2, 7.6)),
        ([-3.27, -0.41], (-3.3, -0.4)),
        ([0, 1], (0, 1)),
        ([1e-300, 1e100], (1e-300, 1e100)),
    ],
)
def test_a_range_is_rounded_outwards(values, expected):
    assert summarize_columns(pd.DataFrame({"x": values}, dtype=float))["x"].range == expected


@pytest.mark.parametrize("name", ["roger", "mlp", "logistic"])
def test_a_version_1_file_warns_and_is_saved_again_as_it_was(name):
    model = load_model(VERSION_1 / f"{name}.json")
    assert json.loads(to_json(model._saved)) == json.loads(
        (VERSION_1 / f"{name}.json").read_bytes()
    )
    rows = pd.DataFrame({"age": [60, -5, 720], "crp": 3, "noise": 5000, "smoking": "never"})
    assert score(model, rows.assign(sex="F"))[0].out_of_range.tolist() == ["", "age", "age"]


def places(stored, path):
    yield path
    if isinstance(stored, dict | list):
        for key in stored if isinstance(stored, dict) else range(len(stored)):
            yield from places(stored[key], (*path, key))


def test_damage_to_any_new_entry_is_refused(study, tmp_path):
    warning = {"column": "age", "kind": "leak", "message": "A leak.", "suggests_group": False}
    whole = json.loads(to_json(study.model._saved)) | {"warnings": [warning]}
    file = tmp_path / "model.json"
    file.write_text(json.dumps(whole))
    assert load_model(file)._saved.notices[0].message == "A leak."
    for *path, last in [p for key in ("training", "warnings") for p in places(whole[key], [key])]:
        for damage in math.nan, [[]]:
            stored = json.loads(json.dumps(whole))
            reduce(getitem, path, stored)[last] = damage
            file.write_text(json.dumps(stored))
            with pytest.raises(ValueError, match="is damaged"):
                load_model(file)


@pytest.mark.parametrize(("column", "wrong"), [("age", 640), ("weight", 0.0001), ("weight", 8000)])
def test_one_wrong_training_value_does_not_hide_the_next(training, new, column, wrong):
    def with_error(table):
        return table.assign(**{column: [wrong, *table[column].iloc[1:]]})

    study = run_study(with_error(training), target="died", positive=True, models="logistic")
    assert study.warnings[["column", "kind"]].to_numpy().tolist() == [[column, "outliers"]]
    scored, _ = score(study.model, with_error(new))
    assert scored["out_of_range"].tolist() == [column] + [""] * (len(new) - 1)


def test_a_model_of_categories_alone_scores(training, new):
    options = {"target": "died", "positive": True, "models": "logistic"}
    scored, _ = score(run_study(training, predictors="sex", **options).model, new)
    assert scored.groupby("sex")["score"].nunique().tolist() == [1, 1]
    assert scored["score"].nunique() == 2
