import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from tests.study.cohorts import kinds, notices, predictors, study, values_used


def planted(table, name, values):
    """A copy whose column begins with these values."""
    return table.assign(**{name: [*values, *table[name][len(values) :]]})


def as_rows(table):
    return [list(table), *table.to_numpy().tolist()]


def report(result, name):
    return result.to_dict()["columns"][name]


def test_a_clean_table_is_used_whole_and_without_a_warning(clinic):
    result = study(clinic, target=" OUTCOME", positive="event ")
    pd.testing.assert_frame_equal(
        values_used(result), clinic.iloc[:, :3].astype({"sex": "category"})
    )
    assert result.predictions["outcome"].tolist() == (clinic["outcome"] == "Event").tolist()
    found = result.to_dict()
    assert (found["target"], found["labels"]["positive"], notices(result)) == (
        "outcome",
        ["Event"],
        [],
    )
    assert [c["kind"] for c in found["columns"].values()] == [
        "numeric",
        "numeric",
        "categorical",
        "excluded",
    ]


def test_rows_with_no_outcome_or_group_are_left_out_and_counted(clinic):
    table = planted(clinic, "outcome", ["", None, "NA"]).assign(who=np.arange(120) // 2)
    result = study(planted(table, "who", [None] * 5), group="who")
    found = result.to_dict()
    assert (found["rows_read"], found["rows_left_out"]) == (120, {"no outcome": 3, "no group": 2})
    assert values_used(result)["age"].tolist() == clinic["age"][5:].tolist()
    assert result.predictions["group"].tolist() == (np.arange(5, 120) // 2 - 2).tolist()


def test_groups_ignore_spelling_and_keep_every_digit(clinic):
    long = [str(10**19 + i) for i in range(120)]
    table = planted(clinic.assign(who=long), "who", ["p1", "P1 ", 7, "007", 7.0])
    assert study(table, group="who").predictions["group"].iloc[:7].tolist() == [0, 0, 1, 1, 1, 2, 3]


@pytest.mark.parametrize(
    ("yes", "no", "positive"),
    [(1, 0, "1"), (1.0, 0.0, 1), ("1,0", "0,0", 1), (True, False, "true"), ("+", "-", "+")],
)
def test_the_positive_label_may_be_of_any_type(clinic, yes, no, positive):
    y = clinic["outcome"] == "Event"
    result = study(clinic.assign(outcome=np.where(y, yes, no)), positive=positive)
    assert result.predictions["outcome"].tolist() == y.tolist()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target": "outcom"}, "--target names 'outcom'.* Did you mean 'outcome'"),
        ({"group": "zzz"}, "--group .* The columns are 'age', 'crp'"),
        ({"exclude": ["age", "cpr"]}, "--exclude .* 'crp'"),
        ({"categorical": "sexe"}, "--categorical .* 'sex'"),
        ({"missing": "ag=9"}, "--missing .* 'age'"),
        ({"positive": "yes"}, "labels are 'No event', 'Event'"),
        ({"target": "crp"}, "different values"),
        ({"group": "outcome"}, "cannot also be the group"),
        ({"group": "sex"}, "Too few groups"),
        ({"exclude": ["age", "crp", "sex"]}, "No column is left"),
        ({"missing": {"outcome": "No event"}}, "Too few rows without the event"),
        ({"decimal": ";"}, "--decimal must be"),
        ({"sheet": 1}, "for files"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(clinic, options, cause):
    with pytest.raises(ValueError, match=cause):
        study(clinic, **options)


def test_ten_events_are_the_fewest(clinic):
    assert study(clinic[:28]).predictions["outcome"].sum() == 10
    with pytest.raises(ValueError, match=r"Too few events.* 9 rows"):
        study(clinic[:27])


def test_a_name_is_resolved_to_a_predictor(clinic):
    # The column has too few smokers for impact curves, and the warning gives its true name.
    result = study(clinic.assign(smoker=[1] * 2 + [0] * 118), impact="SMOKER ")
    assert kinds(result, "smoker") == {"no_impact"}
    with pytest.raises(ValueError, match=r"--impact names 'age'.*--exclude"):
        study(clinic, exclude="age", impact="age")


def test_labels_ignore_spelling_and_none_is_one(clinic):
    table = clinic.assign(tx=["None", "oral", "Oral ", "oral", "N/A", "-"] * 20)
    result = study(table)
    assert values_used(result)["tx"].value_counts().to_dict() == {"oral": 60, "None": 20}
    assert report(result, "tx")["missing"] == 40


def test_codes_are_numbers_unless_declared_categorical(clinic):
    table = clinic.assign(site=[1, 2.0, "10", 2] * 30)
    assert values_used(study(table))["site"].dtype == float
    assert list(values_used(study(table, categorical="Site"))["site"].cat.categories) == [
        "1",
        "2",
        "10",
    ]
    assert report(study(table.astype({"site": "category"})), "site")["kind"] == "categorical"


@pytest.mark.parametrize(
    ("cell", "value", "kind"),
    [
        ("<0.5", 0.5, {"bound"}),
        ("≥ 200", 200, {"bound"}),
        ("haemolysed", np.nan, {"not_a_number"}),
        (datetime.date(2024, 5, 1), np.nan, {"not_a_number"}),
        ("#DIV/0!", np.nan, {"error_cell"}),
        (-np.inf, np.nan, {"infinite"}),
        ("1e300", np.nan, {"infinite"}),
        ("unknown", np.nan, set()),
    ],
)
def test_an_odd_cell_leaves_its_column_numeric(clinic, cell, value, kind):
    result = study(planted(clinic, "crp", [cell]))
    np.testing.assert_equal(values_used(result)["crp"].to_numpy(), [value, *clinic["crp"][1:]])
    assert kinds(result, "crp") == kind


@pytest.mark.parametrize(
    "missing",
    [{"age": 999}, {"AGE": [999.0, -1]}, "age=999", 999, "999", ["crp=-1", {"age": "999"}]],
)
def test_a_missing_code_may_be_declared_in_many_ways(clinic, missing):
    result = study(planted(clinic, "age", [999, "999.0", None]), missing=missing)
    assert (report(result, "age")["missing"], report(result, "age")["coded_missing"]) == (3, 2)
    assert kinds(result, "age") == {"declared_missing"}


def test_a_bare_code_spares_the_target_and_the_group(clinic):
    table = clinic.assign(outcome=[999, 0] * 60, who=range(900, 1020))
    table = planted(planted(table, "age", [999] * 2), "sex", ["999"] * 7)
    result = study(table, positive=999, group="who", missing=999)
    assert result.to_dict()["rows_left_out"] == {}
    assert [report(result, name)["coded_missing"] for name in table] == [2, 0, 7, 0, 0]


def test_a_code_matches_only_its_own_value(clinic):
    result = study(planted(clinic, "crp", ["9.999", "<=5"]), missing=["crp=9999", "<=5", "age=1"])
    np.testing.assert_equal(values_used(result)["crp"][:2].tolist(), [9.999, np.nan])
    assert kinds(result, "age") == {"unused_code"}


def test_a_code_may_be_written_with_a_thousands_mark(clinic):
    result = study(planted(clinic, "age", ["9.999"]), missing=9999, decimal=",")
    assert (report(result, "age")["missing"], report(result, "age")["coded_missing"]) == (1, 1)


def test_rare_labels_are_pooled_and_never_named(clinic):
    result = study(planted(clinic, "sex", ["Smith", "Jones", "Jones", "Li", "Roy"]))
    assert values_used(result)["sex"][:5].tolist() == ["(other)"] * 5
    assert b"Jones" not in pickle.dumps(result)
    assert values_used(study(planted(clinic, "sex", ["Smith"])))["sex"].isna().sum() == 1


def test_declared_categories_are_capped(clinic):
    table = pd.concat([clinic] * 5).assign(ward=np.arange(600) % 100)
    assert values_used(study(table, categorical="ward"))["ward"].nunique() == 51


def test_a_frame_of_any_dtypes_and_index_is_read_and_left_alone(clinic):
    age = clinic["age"]
    table = clinic.assign(
        nullable=age.astype("Int64").mask(age > 70),
        single=age.astype("float32").mask(age > 70, 99.9),
        exact=age.map(Decimal).mask(age > 70),
        text=age.astype("string").mask(age > 70),
        sparse=age.mask(age > 70).astype(pd.SparseDtype(float)),
        truth=(age > 60).astype("boolean"),
        when=pd.date_range("2024", periods=120, tz="UTC"),
        lists=[[i] for i in range(120)],
    ).rename(columns={"crp": 7})
    table.index = pd.MultiIndex.from_arrays([np.arange(120) // 2, [0] * 120], names=["who", None])
    before = table.copy()
    result = study(table, group="who", missing="single=99.9")
    pd.testing.assert_frame_equal(table, before)
    assert predictors(result)[:3] == ["age", "7", "sex"]
    for name in "nullable", "single", "exact", "text", "sparse":
        np.testing.assert_equal(values_used(result)[name].to_numpy(), age.mask(age > 70).to_numpy())
    assert [report(result, name)["kind"] for name in ("truth", "when", "lists")] == [
        "categorical",
        "excluded",
        "excluded",
    ]
    assert result.predictions["group"].max() == 59


def test_a_workbooks_dates_truths_and_errors_keep_their_meaning(clinic, workbook):
    table = planted(clinic, "crp", ["#N/A", "#VALUE!"])
    table = table.assign(seen=pd.date_range("2024", periods=120), smoker=[True, False] * 60)
    result = study(workbook(data=as_rows(table)))
    assert (kinds(result, "seen"), report(result, "crp")["missing"]) == ({"date"}, 2)
    assert values_used(result)["smoker"][:2].tolist() == ["True", "False"]


def test_a_formula_with_no_stored_value_is_refused_only_where_needed(clinic, workbook):
    rows = as_rows(planted(clinic, "crp", [1, "=A3/2"]))
    path = workbook(data=[*rows, ["Total", "=SUM(B2:B121)"]])
    with pytest.raises(ValueError, match=r"'crp' has '=A3/2' in row 3, a formula"):
        study(path)
    assert predictors(study(path, exclude="crp")) == ["age", "sex"]
