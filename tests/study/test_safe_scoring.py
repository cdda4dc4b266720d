"""Scoring gives no risk that must be wrong, marks a doubtful one, and leaves the rest alone."""

import json
import math
import re
import tempfile
import warnings
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from roclib import datasets, load_model, run_study
from tests.study.running import main, skip_figures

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


@pytest.fixture(scope="module", autouse=True)
def without_figures():
    with pytest.MonkeyPatch.context() as patch:
        skip_figures(patch)
        yield


@pytest.fixture(scope="module")
def training():
    table = patients(200, seed=0)
    table.loc[:9, "crp"] = np.nan
    return table.assign(died=np.random.default_rng(1).logistic(size=200) < (table.age - 65) / 8)


@pytest.fixture(scope="module")
def study(training):
    return run_study(training, target="died", positive=True, models="logistic", jobs=1)


@pytest.fixture(scope="module")
def stored(study, tmp_path_factory):
    study.save(folder := tmp_path_factory.mktemp("study"))
    return (folder / "model.json").read_text("utf-8")


def saved_as(version, stored, folder):
    added = ["training", "warnings"] * (version < 2) + ["labels", "group", "unused_predictors"] * (
        version < 3
    )
    kept = {key: value for key, value in json.loads(stored).items() if key not in added}
    (folder / "model.json").write_text(json.dumps(kept | {"format_version": version}))
    return load_model(folder / "model.json")


@pytest.fixture(params=[1, 3], ids="version {}".format)
def model(request, stored, tmp_path):
    return saved_as(request.param, stored, tmp_path)


@pytest.fixture
def new():
    return patients(60, seed=2)


def score(model, table, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return model.score(table, **options), [str(warning.message) for warning in caught]


def test_ordinary_rows_get_no_mark_and_no_warning(model, new):
    new.loc[0, ["age", "sex"]] = None
    scored, messages = score(model, new)
    assert messages == []
    assert set(scored.out_of_range) == {""}
    assert scored.imputed.tolist() == [2] + [0] * 59
    assert scored.flag.dtype == bool


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("age", 999, "is impossible"),
        ("age", 600, "is impossible"),
        ("age", -5, "is impossible"),
        ("weight", 0, "is impossible"),
        ("crp", 999, "is impossible"),
        ("diabetes", 9, "is impossible"),
        ("age", "sixty", "cannot be read"),
        ("age", "60%", "cannot be read"),
        ("age", np.inf, "cannot be read"),
        ("weight", "(80)", "cannot be read"),
        ("sex", "X", "has an unknown label"),
    ],
)
@pytest.mark.parametrize("rows", [1, 60])
def test_a_wrong_value_takes_the_risk_from_its_row_alone(model, new, column, value, reason, rows):
    table = new.assign(**{column: pd.Series([value, *new[column][1:]], dtype=object)}).head(rows)
    scored, messages = score(model, table)
    assert scored.not_scored.tolist() == [f"{column} {reason}"] + [""] * (rows - 1)
    assert scored.loc[0, RESULTS].isna().all()
    assert scored.risk[1:].tolist() == model.score(new).risk[1:rows].tolist()
    assert any(f"'{column}'" in message and "--keep" in message for message in messages)
    assert score(model, table, keep=column)[0].risk.notna().all()


@pytest.mark.parametrize(
    ("column", "value"), [("age", 140), ("weight", 500), ("diabetes", 2), ("crp", 600)]
)
def test_an_extreme_value_keeps_its_risk_and_is_marked(model, new, column, value):
    new.loc[0, column] = value
    scored, (message,) = score(model, new)
    assert scored.out_of_range.tolist() == [column] + [""] * 59
    assert scored.risk.notna().all()
    assert f"Values seen: {value}." in message


@pytest.mark.parametrize(
    ("column", "change", "shown"),
    [
        ("age", lambda age: age * 12, r"Found: \d{3} to \d+. The training values"),
        ("weight", lambda kg: kg * 2.205, "Check the unit"),
        ("weight", lambda kg: kg.astype(str) + " lb", "lb'"),
        ("diabetes", lambda yes: (yes.index < 12) + 1, "Found: 1 to 2. .* 0 and 1"),
        ("sex", lambda sex: sex.map({"F": "Female", "M": "Male"}), "'Male'.* Expected: 'F', 'M'"),
        ("sex", lambda sex: np.where(sex.index < 20, "Male", "F"), "Found: 'Male'"),
        ("crp", lambda crp: None, "no value in 100%"),
        ("sex", lambda sex: sex.where(sex.index < 20), "no value in 67%"),
    ],
)
def test_a_column_that_has_changed_is_a_question(model, new, column, change, shown):
    table = new.assign(**{column: change(new[column])})
    with pytest.raises(ValueError, match=f"(?s)1 question.*{shown}.*--keep {column}$"):
        model.score(table)
    assert score(model, table, keep=column)[0].risk.notna().all()
    assert len(score(model, table.head(9))[0]) == 9


def test_a_large_shift_within_the_range_is_a_warning_and_beyond_it_a_question(study, new):
    scored, (message,) = score(study.model, new.assign(crp=25 + new.crp / 10))
    assert set(scored.out_of_range) == {""}
    assert "times its median in training" in message
    with pytest.raises(ValueError, match="--keep crp"):
        study.model.score(new.assign(crp=new.crp * 10))


def test_a_word_is_missing_if_training_had_words_but_a_marked_number_is_not(training, new):
    table = training.assign(weight=["not weighed", *training.weight[1:]])
    model = run_study(table, target="died", positive=True, models="logistic").model
    scored, _ = score(model, new.head(2).assign(weight=["too ill", "160 H"]))
    assert scored.not_scored.tolist() == ["", "weight cannot be read"]


def test_a_sicker_cohort_marks_no_row_and_each_result_is_the_rows_own(model, training):
    sicker = training.drop(columns="died").nlargest(25, "age")
    scored = model.score(sicker)
    assert set(scored.out_of_range) == set(scored.not_scored) == {""}
    alone = pd.concat(model.score(sicker.iloc[[row]]) for row in range(25))
    pd.testing.assert_frame_equal(scored, alone)


def test_an_unseen_label_joins_the_rare_ones_and_a_column_may_stay_as_empty_as_it_was(
    training, new
):
    table = training.assign(
        ward=[*"abcdef", *["x", "y"] * 97], test=training.weight.where(training.index < 20) + 0.5
    )
    model = run_study(table, target="died", positive=True, models="logistic").model
    scored, _ = score(model, new.assign(ward=["z"] + ["x", "y"] * 29 + ["x"], test=np.nan))
    assert scored.risk.notna().all()


@pytest.mark.parametrize("name", ["smart", "saheart", "wpbc"])
def test_real_patients_get_their_risks_and_few_are_marked(name, tmp_path):
    data = datasets.load(name)
    table = data.X.select_dtypes("number").assign(y=data.y)
    run_study(table[::2], target="y", positive=True, models="logistic", out=tmp_path)
    stored = (tmp_path / "model.json").read_text("utf-8")
    for version in 1, 3:
        scored, _ = score(saved_as(version, stored, tmp_path), table[1::2])
        assert scored.risk.notna().all()
        assert np.mean(scored.out_of_range != "") < 0.002 * table.shape[1]


@pytest.mark.parametrize("line", ["P9,,,,,", "---,---,---,---,---,---", ",years,kg,mg/L,y/n,M/F"])
@pytest.mark.parametrize("place", [1, 61])
def test_a_row_without_data_gets_no_risk(model, new, text_file, line, place):
    lines = new.rename_axis("id").to_csv().splitlines()
    lines.insert(place, line)
    scored, messages = score(model, text_file("\n".join(lines)))
    assert f"starting at row {place + 1}." in messages[0]
    assert scored.loc[place - 1, RESULTS].isna().all()
    assert scored.imputed[place - 1] == 5
    assert scored.risk.dropna().tolist() == model.score(new).risk.tolist()


def test_an_unlabelled_sum_gets_no_risk(model, new):
    table = pd.concat([new, new.sum(numeric_only=True).to_frame().T])
    scored, _ = score(model, table)
    assert scored.risk.isna().tolist() == [False] * 60 + [True]


def test_the_command_counts_only_the_rows_that_it_scored(model, new, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    new.loc[0, "age"], new.loc[1, "crp"] = 140, None
    flagged = score(model, new)[0].flag.sum()
    new.reindex(range(80)).to_csv("new.csv", index_label="id")
    assert main(["score", "model.json", "new.csv"]) == 0
    said = capsys.readouterr().out
    assert f"Scored 60 rows, and flagged {flagged} ({flagged / 60:.0%})." in said
    assert "out of range: 1. Rows with missing values: 1. Rows with no risk" in said
    assert "Warning (out_of_range): 'age'" in said
    assert "Warning (no_data)" in said
    assert Path("risks.csv").read_text("utf-8").splitlines()[-1] == "79,,,,,,,,,,5,no data"


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text(
        "id;name;code;height;age;weight;crp;diabetes;sex\n"
        "007;Müller;345,1;1,8;63;80,5;<0,5;1;F\n"
        "12;=1+1;345,10;NA;71;81,234;2,5;0;M\n"
        "13;#N/A;1;-2;;;;;\n"
        "14;a\x0b_x000D_;2;;50;70;1;0;M\n",
        encoding="utf-8",
    )
    assert main(["score", "model.json", "new.csv", "--out", "risks.XLSX"]) == 0
    with Path("risks.XLSX").open("rb") as file:
        sheet = openpyxl.load_workbook(file).active
    _, *rows = sheet.values
    assert [row[:9] for row in rows[:3]] == [
        ("007", "Müller", "345,1", 1.8, 63, 80.5, "<0,5", 1, "F"),
        ("12", "=1+1", "345,10", "NA", 71, 81.234, 2.5, 0, "M"),
        ("13", "#N/A", "1", -2, None, None, None, None, None),
    ]
    assert {cell.data_type for cell in sheet["B"]} == {"s"}
    expected, _ = score(model, "new.csv")
    assert rows[0][9:] == pytest.approx((*expected.loc[0, RESULTS], None, 0, None))
    assert type(rows[0][11]) is bool
    assert rows[2][9:] == (None, None, None, None, 5, "no data")


def test_a_leak_is_repeated_by_the_saved_model(training, new, tmp_path):
    table = training.assign(weight=training.weight + 80 * training.died)
    run_study(table, target="died", positive=True, models="logistic", keep="weight", out=tmp_path)
    _, (message, *_) = score(load_model(tmp_path / "model.json"), new)
    assert "warned: 'weight' may leak" in message


def test_the_file_summarises_the_training_rows_and_scores_as_the_study_does(
    study, stored, training, tmp_path
):
    pd.testing.assert_frame_equal(
        saved_as(3, stored, tmp_path).score(training), study.model.score(training), check_exact=True
    )
    stored = json.loads(stored)
    record, crp = stored["training"], training.crp
    assert (stored["format_version"], record["rows"]) == (3, 200)
    assert record["events"] == training.died.sum()
    assert [record["auc"], *record["auc_interval"]] == study.aucs.loc["logistic"].tolist()
    summary = record["columns"]["crp"]
    assert (summary["mean"], summary["sd"]) == pytest.approx((crp.mean(), crp.std(ddof=0)))
    assert summary["quartiles"] == pytest.approx(np.nanpercentile(crp, [25, 50, 75]))
    assert summary["missing_fraction"] == 0.05
    assert 0 < summary["range"][0] <= crp.min() < crp.max() < summary["range"][1]
    assert record["columns"]["sex"]["level_fractions"]["F"] == (training.sex == "F").mean()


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
def test_a_range_is_rounded_outwards(training, tmp_path, values, expected):
    table = training[["age", "died"]].assign(x=values * 100)
    run_study(table, target="died", positive=True, models="logistic", keep="x", out=tmp_path)
    summaries = json.loads((tmp_path / "model.json").read_bytes())["training"]["columns"]
    assert tuple(summaries["x"]["range"]) == expected


@pytest.mark.parametrize("name", ["roger", "mlp", "logistic"])
def test_a_version_1_file_has_limits_too(name):
    model = load_model(VERSION_1 / f"{name}.json")
    rows = pd.DataFrame({"age": [60, -5, 720], "crp": 3, "noise": 5000, "smoking": "never"})
    assert score(model, rows.assign(sex="F"))[0].out_of_range.tolist() == ["", "age", "age"]


def places(stored, path):
    yield path
    if isinstance(stored, dict | list):
        for key in stored if isinstance(stored, dict) else range(len(stored)):
            yield from places(stored[key], (*path, key))


def test_damage_to_any_new_entry_is_refused(stored, new, tmp_path):
    warning = {"column": "age", "kind": "leak", "message": "A leak.", "suggests_group": False}
    whole = json.loads(stored) | {"warnings": [warning]}
    file = tmp_path / "model.json"
    file.write_text(json.dumps(whole))
    assert "A leak." in score(load_model(file), new)[1][0]
    for *path, last in [
        p
        for key in ("training", "warnings", "labels", "group", "unused_predictors")
        for p in places(whole[key], [key])
    ]:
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

    options = {"target": "died", "positive": True, "models": "logistic", "keep": column}
    study = run_study(with_error(training), **options)
    assert study.warnings[["column", "kind"]].to_numpy().tolist() == [[column, "outliers"]]
    scored, _ = score(study.model, with_error(new))
    assert scored["out_of_range"].tolist() == [column] + [""] * (len(new) - 1)


def test_a_model_of_categories_alone_scores(training, new):
    options = {"target": "died", "positive": True, "models": "logistic"}
    scored, _ = score(run_study(training, predictors="sex", **options).model, new)
    assert scored.groupby("sex")["score"].nunique().tolist() == [1, 1]
    assert scored["score"].nunique() == 2


def test_codes_that_are_only_copied_stay_unchanged(model, new, workbook, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = new.head(2).assign(a=["038.9", "401.9"], b=["250.00", "1.5"], name="Müller")
    table.to_csv("new.csv", index=False)
    assert main(["score", "model.json", "new.csv", "--out", "text.xlsx"]) == 0
    assert list(openpyxl.load_workbook("text.xlsx").active.values)[1][5:7] == ("038.9", "250.00")
    assert model.score("new.csv").loc[0, ["a", "b"]].tolist() == ["038.9", "250.00"]

    def with_formats(book):
        for place, code in {"F2": "000000", "G2": "0.00", "G3": "0.00", "H2": "0%"}.items():
            book["data"][place].number_format = code

    table = new.head(2).assign(a=[42, 7], b=[250, 1.234], c=[0.6, 0.07], name="Müller")
    path = str(workbook(with_formats, data=[list(table), *table.to_numpy().tolist()]))
    for out in "risks.csv", "risks.xlsx":
        assert main(["score", "model.json", path, "--out", out]) == 0
    text = Path("risks.csv").read_bytes().decode()
    assert text.startswith("\ufeffage,")
    assert re.search(r"(?s),000042,250.00,60%,Müller,.*,7,1.234,0.07,", text)
    cell = openpyxl.load_workbook("risks.xlsx").active["F2"]
    assert (cell.value, cell.number_format) == (42, "000000")
    assert model.score(path)["a"][0] == "000042"


@pytest.mark.parametrize("form", [{}, {"sep": ";", "decimal": ",", "na_rep": "NA"}])
def test_a_files_numbers_come_back_as_numbers(model, new, text_file, form):
    table = new.assign(crp=new.crp.mask(new.index == 3), id=new.index, height=new.weight / 64 + 1)
    scored = model.score(text_file(table.to_csv(index=False, **form)))
    assert "".join(scored[name].dtype.kind for name in table) == "iffiOif"
    pd.testing.assert_frame_equal(scored[list(table)], table, check_dtype=False)


@pytest.mark.filterwarnings("error")
def test_a_wide_workbook_needs_no_temporary_file_and_gives_no_warning(
    model, new, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    new.join(pd.DataFrame(np.ones((60, 200))).add_prefix("x")).to_csv("new.csv", index=False)
    assert main(["score", "model.json", "new.csv", "--out", "risks.xlsx"]) == 0
    assert model.score("risks.xlsx").shape == (60, 217)
