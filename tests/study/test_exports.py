"""Tables as other programs export them give the right values, or a question."""

import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest

from roclib.study import read_plain_table
from tests.study.cohorts import (
    column_rule,
    file_notices,
    kinds,
    notices,
    read_cells,
    read_new_rows,
    score_quietly,
    study,
    values_used,
)


def assert_same(result, clean):
    pd.testing.assert_frame_equal(values_used(result), values_used(clean))
    assert result.predictions["outcome"].tolist() == clean.predictions["outcome"].tolist()


def labels(rule, cells):
    frame = pd.DataFrame({rule["name"]: cells}, dtype=object)
    return [label for (label,) in read_new_rows(frame, [rule])]


def assert_scored_as_studied(result, table):
    scores = [
        score_quietly(result.model, t)["score"].tolist() for t in (table, values_used(result))
    ]
    assert scores[0] == scores[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("names", ["µg,°C,±", "âge,Größe,€", "€,±,°", "coding: latin-1,é,b"])
def test_the_encoding_is_found_and_named_unless_it_is_utf_8(text_file, names, encoding):
    path, needed = text_file(names + "\n1,2,3\n", encoding), names.split(",")[:1]
    assert ",".join(read_cells(path, needed)) == names
    messages = file_notices(path, needed).values()
    assert [encoding in message.lower() for message in messages] == [True] * (encoding != "utf-8")


def test_the_cohort_has_the_encoding(clinic, text_file):
    path = text_file(clinic.rename(columns={"age": "âge"}).to_csv(index=False), "cp1250")
    result = study(path, encoding="windows-1250")
    assert (result.to_dict()["encoding"], [n.kind for n in notices(result)]) == (
        "cp1250",
        ["encoding"],
    )
    assert study(clinic).to_dict()["encoding"] is None


@pytest.mark.parametrize("codes", [["0042", "042", "42"], ["250", "250.0", "345.1", "345.10"]])
def test_codes_stay_as_written(clinic, text_file, codes):
    cells = np.repeat(codes, 120 // len(codes)).tolist()
    result = study(text_file(clinic.assign(icd=cells).to_csv(index=False)), categorical="icd")
    assert values_used(result)["icd"].tolist() == cells
    new = pd.DataFrame({"age": 60, "crp": 3, "sex": "F", "icd": codes})
    assert score_quietly(result.model, new)["not_scored"].tolist() == [""] * len(codes)
    assert labels(column_rule("icd", codes, as_written=True), codes) == codes


def test_a_new_code_matches_a_level_only_if_saving_could_have_changed_it():
    rule = column_rule("icd", ("0042", "1", "2.50", "07", "007"), as_written=True)
    assert labels(rule, [42, "1.0", "2,50", "042", "2.5", 7]) == ["0042", "1", "2.50", *[None] * 3]


def test_a_version_1_rule_reads_labels_as_it_did():
    rule = column_rule("a", ("42", ".b", "'+x", "+x", "(other)"))
    cells = ["0042", "042", ".b", ".c", "'+x", "+x", ""]
    assert labels(rule, cells) == ["42", "42", ".b", "(other)", "'+x", "+x", None]


def test_lists_of_answers_are_labels_or_a_question(clinic, text_file, workbook):
    answers = ["1", "2", "1,2", "2,4"] * 30
    table = clinic.assign(q=answers)
    assert values_used(study(text_file(table.to_csv(index=False))))["q"].tolist() == answers
    table = table[["sex", "q", "outcome"]]
    path = text_file(table.to_csv(index=False))
    book = workbook(data=[list(table), *table.replace({"1": 1, "2": 2}).to_numpy().tolist()])
    for source in path, book:
        with pytest.raises(ValueError, match=r"'1,2' in row 4.*--decimal.*--categorical 'q'"):
            study(source)
    with pytest.raises(ValueError, match="list of answers"):
        read_plain_table(path)
    assert values_used(study(path, decimal="."))["q"].tolist() == answers
    assert values_used(study(path, decimal=","))["q"][:4].tolist() == [1, 2, 1.2, 2.4]


def test_quoted_decimal_commas_are_still_numbers(clinic, text_file):
    table = clinic.assign(dose=[0.5, 1.5] * 60)
    assert_same(study(text_file(table.to_csv(index=False, decimal=","))), study(table))


@pytest.mark.parametrize("unknown", [".a", ".Z", "UNK", "Unknown", "refused"])
def test_an_unknown_outcome_is_left_out_with_a_warning(clinic, unknown):
    result = study(clinic.assign(outcome=[unknown] * 2 + list(clinic["outcome"][2:])))
    assert_same(result, study(clinic[2:]))
    assert kinds(result, "outcome") == {"unknown_outcome"}
    assert result.to_dict()["rows_left_out"] == {"no outcome": 2}


def test_the_only_negative_label_is_never_unknown(clinic):
    assert_same(study(clinic.replace({"No event": "ND"})), study(clinic))


def test_a_surveys_extra_header_rows_are_left_out(clinic, text_file):
    header, body = clinic.to_csv(index=False).split("\n", 1)
    identifiers = ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(4))
    result = study(text_file(f"{header}\nAge?,CRP?,Sex?,Were you ill?\n{identifiers}\n{body}"))
    assert_same(result, study(clinic))
    assert [(n.kind, "2 rows" in n.message) for n in notices(result)] == [("skipped_rows", True)]


@pytest.mark.parametrize("grades", [["1", "2", "3", "4"], ["I", "II", "III", "IV"]])
def test_statas_missing_values_are_missing(clinic, grades):
    result = study(clinic.assign(grade=[*grades, ".b"] * 24))
    assert_same(result, study(clinic.assign(grade=[*grades, ""] * 24)))
    assert values_used(result)["grade"].isna().sum() == 24


def test_the_separator_makes_the_target_a_column(clinic, text_file):
    table = clinic[["outcome", "crp"]]
    text = table.to_csv(index=False, sep=";", decimal=",")
    assert_same(study(text_file(text + "Total;217,7\nSource: ward 3, 2024\n")), study(table))


@pytest.mark.parametrize(
    ("written", "given"), [("\t", "tab"), ("\t", "\\t"), ("\t", "\t"), (" ", "space"), (":", ":")]
)
def test_the_separator_may_be_given(clinic, text_file, written, given):
    path = text_file(clinic.to_csv(index=False, sep=written))
    assert_same(study(path, separator=given), study(clinic))


@pytest.mark.parametrize("separator", ["", ";;", "t", '"', 9])
def test_a_bad_separator_is_refused(text_file, separator):
    with pytest.raises(ValueError, match="--separator must be"):
        study(text_file("a,b\n1,2\n"), separator=separator)


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("columns", [["crp", "outcome"], ["age", "crp", "sex", "outcome"]])
def test_rs_row_names_are_not_a_column(clinic, text_file, separator, columns):
    table = clinic[columns].set_axis([str(i + 1) for i in range(120)])
    text = table.to_csv(sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC)
    assert_same(study(text_file(text)), study(table))


def test_a_repeated_name_matters_only_if_the_column_is_used(clinic, text_file):
    path = text_file(clinic.assign(a="x", b="y").to_csv(index=False).replace("a,b", "note,Note"))
    result = study(path, exclude="note")
    assert_same(result, study(clinic))
    assert_same(study(path, predictors=["age", "crp", "sex"]), result)
    assert_scored_as_studied(result, path)
    with pytest.raises(ValueError, match="'note' is repeated"):
        study(path)


def test_dates_saved_as_serial_numbers_get_a_warning(clinic):
    days = 45_000 + 7 * clinic["age"]
    result = study(clinic.assign(seen=days, salary=days))
    assert (kinds(result, "seen"), kinds(result, "salary")) == ({"date"}, set())


def test_the_limit_on_rows_counts_only_the_data(text_file, set_limit):
    set_limit("MAX_ROWS", 3)
    text = "Ward 3\na,b\n" + "1,2\n" * 3
    assert len(read_cells(text_file(text), ["a"])["a"]) == 3
    with pytest.raises(ValueError, match="limit of 3 rows of data"):
        read_cells(text_file(text + "1,2\n"), ["a"])


def test_a_polars_frame_is_read_like_a_pandas_one(clinic):
    table = clinic.assign(site=pd.Categorical(["1", "2"] * 60))
    frame = pl.DataFrame(table.to_dict("list")).cast({"site": pl.Categorical})
    assert_same(study(frame), study(table))
    who = pl.Series("who", [None, *range(10**18, 10**18 + 119)])
    assert study(frame.with_columns(who), group="who").predictions["group"].tolist() == list(
        range(119)
    )


def test_guarding_apostrophes_change_no_label_name_or_number(clinic, text_file):
    def table(guard):
        values = [f"{guard}+ve", f"{guard}-ve", f"see;{guard}=1+1;", f"a,{guard}@b\t{guard}-c"]
        columns = {f"{guard}=test": values * 30, "change": [f"{guard}-1.5", "2"] * 60}
        return text_file(clinic.assign(**columns).to_csv(index=False))

    clean = study(table(""))
    assert_same(study(table("'")), clean)
    assert_scored_as_studied(clean, table("'"))
    assert np.unique(values_used(clean)["change"]).tolist() == [-1.5, 2]


def test_a_header_that_lacks_its_last_name_is_not_taken_for_rs(clinic, text_file):
    text = clinic.assign(last=1).rename_axis("id").to_csv().replace(",last", "")
    with pytest.raises(ValueError, match="has 6 cells, but the header in row 1 has 5"):
        study(text_file(text))


def test_codes_from_a_program_that_stores_floats_are_the_same_codes(clinic):
    result = study(clinic.assign(grade=["1", "2", "1.0", "2.0"] * 30), categorical="grade")
    assert values_used(result)["grade"].tolist() == ["1", "2"] * 60


def test_few_decimal_commas_in_a_semicolon_file_are_numbers(clinic, text_file):
    table = clinic.assign(potassium=["3,5", "3,8", "4,1", "4"] * 30)
    result = study(text_file(table.to_csv(sep=";", index=False)))
    assert values_used(result)["potassium"].tolist() == [3.5, 3.8, 4.1, 4] * 30
