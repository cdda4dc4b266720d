"""Tables as other programs export them give the right values, or a question."""

import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest

from roclib.study import read_plain_table
from roclib.study.columns._rules import ColumnRule
from roclib.study.read import _formats
from tests.study.cohorts import read_new_rows, read_table


def assert_same(cohort, clean):
    pd.testing.assert_frame_equal(cohort.X, clean.X)
    assert cohort.y.tolist() == clean.y.tolist()


def labels(rule, cells):
    read = read_new_rows(pd.DataFrame({rule.name: cells}, dtype=object), [rule]).X[rule.name]
    return [None if pd.isna(label) else label for label in read]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("names", ["µg,°C,±", "âge,Größe,€", "€,±,°", "coding: latin-1,é,b"])
def test_the_encoding_is_found_and_named_unless_it_is_utf_8(text_file, names, encoding):
    table = read_table(text_file(names + "\n1,2,3\n", encoding))
    assert (",".join(table.columns), table.encoding) == (names, encoding)
    assert [encoding in n.message.lower() for n in table.notices] == [True] * (encoding != "utf-8")


def test_the_cohort_has_the_encoding(prepare, clinic, text_file):
    path = text_file(clinic.rename(columns={"age": "âge"}).to_csv(index=False), "cp1250")
    cohort = prepare(path, encoding="windows-1250")
    assert (cohort.encoding, [n.kind for n in cohort.notices]) == ("cp1250", ["encoding"])
    assert prepare(clinic).encoding is None


@pytest.mark.parametrize("codes", [["0042", "042", "42"], ["250", "250.0", "345.1", "345.10"]])
def test_codes_stay_as_written(prepare, clinic, text_file, codes):
    cells = np.repeat(codes, 120 // len(codes)).tolist()
    cohort = prepare(text_file(clinic.assign(icd=cells).to_csv(index=False)), categorical="icd")
    assert cohort.X["icd"].tolist() == cells
    assert labels(cohort.rules[-1], codes) == codes


def test_a_new_code_matches_a_level_only_if_saving_could_have_changed_it():
    rule = ColumnRule("icd", "categorical", ("0042", "1", "2.50", "07", "007"), as_written=True)
    assert labels(rule, [42, "1.0", "2,50", "042", "2.5", 7]) == ["0042", "1", "2.50", *[None] * 3]


def test_a_version_1_rule_reads_labels_as_it_did():
    rule = ColumnRule("a", "categorical", ("42", ".b", "'+x", "+x", "(other)"))
    cells = ["0042", "042", ".b", ".c", "'+x", "+x", ""]
    assert labels(rule, cells) == ["42", "42", ".b", "(other)", "'+x", "+x", None]


def test_lists_of_answers_are_labels_or_a_question(prepare, clinic, text_file, workbook):
    answers = ["1", "2", "1,2", "2,4"] * 30
    table = clinic.assign(q=answers)
    assert prepare(text_file(table.to_csv(index=False))).X["q"].tolist() == answers
    table = table[["sex", "q", "outcome"]]
    path = text_file(table.to_csv(index=False))
    book = workbook(data=[list(table), *table.replace({"1": 1, "2": 2}).to_numpy().tolist()])
    for source in path, book:
        with pytest.raises(ValueError, match=r"'1,2' in row 4.*--decimal.*--categorical 'q'"):
            prepare(source)
    with pytest.raises(ValueError, match="list of answers"):
        read_plain_table(path)
    assert prepare(path, decimal=".").X["q"].tolist() == answers
    assert prepare(path, decimal=",").X["q"][:4].tolist() == [1, 2, 1.2, 2.4]


def test_quoted_decimal_commas_are_still_numbers(prepare, clinic, text_file):
    table = clinic.assign(dose=[0.5, 1.5] * 60)
    assert_same(prepare(text_file(table.to_csv(index=False, decimal=","))), prepare(table))


@pytest.mark.parametrize("unknown", [".a", ".Z", "UNK", "Unknown", "refused"])
def test_an_unknown_outcome_is_left_out_with_a_warning(prepare, clinic, kinds, unknown):
    cohort = prepare(clinic.assign(outcome=[unknown] * 2 + list(clinic["outcome"][2:])))
    assert_same(cohort, prepare(clinic[2:]))
    assert kinds(cohort, "outcome") == {"unknown_outcome"}
    assert cohort.rows_left_out == {"no outcome": 2}


def test_the_only_negative_label_is_never_unknown(prepare, clinic):
    assert_same(prepare(clinic.replace({"No event": "ND"})), prepare(clinic))


def test_a_surveys_extra_header_rows_are_left_out(prepare, clinic, text_file):
    header, body = clinic.to_csv(index=False).split("\n", 1)
    identifiers = ",".join(f'"{{""ImportId"":""QID{i}""}}"' for i in range(4))
    cohort = prepare(text_file(f"{header}\nAge?,CRP?,Sex?,Were you ill?\n{identifiers}\n{body}"))
    assert_same(cohort, prepare(clinic))
    assert [(n.kind, "2 rows" in n.message) for n in cohort.notices] == [("skipped_rows", True)]


@pytest.mark.parametrize("grades", [["1", "2", "3", "4"], ["I", "II", "III", "IV"]])
def test_statas_missing_values_are_missing(prepare, clinic, grades):
    cohort = prepare(clinic.assign(grade=[*grades, ".b"] * 24))
    assert_same(cohort, prepare(clinic.assign(grade=[*grades, ""] * 24)))
    assert cohort.X["grade"].isna().sum() == 24


def test_the_separator_makes_the_target_a_column(prepare, clinic, text_file):
    table = clinic[["outcome", "crp"]]
    text = table.to_csv(index=False, sep=";", decimal=",")
    assert_same(prepare(text_file(text + "Total;217,7\nSource: ward 3, 2024\n")), prepare(table))


@pytest.mark.parametrize(
    ("written", "given"), [("\t", "tab"), ("\t", "\\t"), ("\t", "\t"), (" ", "space"), (":", ":")]
)
def test_the_separator_may_be_given(prepare, clinic, text_file, written, given):
    path = text_file(clinic.to_csv(index=False, sep=written))
    assert_same(prepare(path, separator=given), prepare(clinic))


@pytest.mark.parametrize("separator", ["", ";;", "t", '"', 9])
def test_a_bad_separator_is_refused(text_file, separator):
    with pytest.raises(ValueError, match="--separator must be"):
        read_table(text_file("a,b\n1,2\n"), separator=separator)


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("columns", [["crp", "outcome"], ["age", "crp", "sex", "outcome"]])
def test_rs_row_names_are_not_a_column(prepare, clinic, text_file, separator, columns):
    table = clinic[columns].set_axis([str(i + 1) for i in range(120)])
    text = table.to_csv(sep=separator, index_label=False, quoting=csv.QUOTE_NONNUMERIC)
    assert_same(prepare(text_file(text)), prepare(table))


def test_a_repeated_name_matters_only_if_the_column_is_used(prepare, clinic, text_file):
    path = text_file(clinic.assign(a="x", b="y").to_csv(index=False).replace("a,b", "note,Note"))
    cohort = prepare(path, exclude="note")
    assert_same(cohort, prepare(clinic))
    assert_same(prepare(path, predictors=["age", "crp", "sex"]), cohort)
    pd.testing.assert_frame_equal(
        read_new_rows(path, cohort.rules).X.reset_index(drop=True), cohort.X
    )
    with pytest.raises(ValueError, match="'note' is repeated"):
        prepare(path)


def test_dates_saved_as_serial_numbers_get_a_warning(prepare, clinic, kinds):
    days = 45_000 + 7 * clinic["age"]
    cohort = prepare(clinic.assign(seen=days, salary=days))
    assert (kinds(cohort, "seen"), kinds(cohort, "salary")) == ({"date"}, set())


def test_the_limit_on_rows_counts_only_the_data(text_file, monkeypatch):
    monkeypatch.setattr(_formats, "MAX_ROWS", 3)
    text = "Ward 3\na,b\n" + "1,2\n" * 3
    assert len(read_table(text_file(text), ["a"]).cells) == 3
    with pytest.raises(ValueError, match="limit of 3 rows of data"):
        read_table(text_file(text + "1,2\n"), ["a"])


def test_a_polars_frame_is_read_like_a_pandas_one(prepare, clinic):
    table = clinic.assign(site=pd.Categorical(["1", "2"] * 60))
    frame = pl.DataFrame(table.to_dict("list")).cast({"site": pl.Categorical})
    assert_same(prepare(frame), prepare(table))
    who = pl.Series("who", [None, *range(10**18, 10**18 + 119)])
    assert prepare(frame.with_columns(who), group="who").groups.tolist() == list(range(119))


def test_guarding_apostrophes_change_no_label_name_or_number(prepare, clinic, text_file):
    def table(guard):
        values = [f"{guard}+ve", f"{guard}-ve", f"see;{guard}=1+1;", f"a,{guard}@b\t{guard}-c"]
        columns = {f"{guard}=test": values * 30, "change": [f"{guard}-1.5", "2"] * 60}
        return text_file(clinic.assign(**columns).to_csv(index=False))

    clean = prepare(table(""))
    assert_same(prepare(table("'")), clean)
    pd.testing.assert_frame_equal(
        read_new_rows(table("'"), clean.rules).X.reset_index(drop=True), clean.X
    )
    assert np.unique(clean.X["change"]).tolist() == [-1.5, 2]


def test_a_header_that_lacks_its_last_name_is_not_taken_for_rs(prepare, clinic, text_file):
    text = clinic.assign(last=1).rename_axis("id").to_csv().replace(",last", "")
    with pytest.raises(ValueError, match="has 6 cells, but the header in row 1 has 5"):
        prepare(text_file(text))


def test_codes_from_a_program_that_stores_floats_are_the_same_codes(prepare, clinic):
    cohort = prepare(clinic.assign(grade=["1", "2", "1.0", "2.0"] * 30), categorical="grade")
    assert cohort.X["grade"].tolist() == ["1", "2"] * 60


def test_few_decimal_commas_in_a_semicolon_file_are_numbers(prepare, clinic, text_file):
    table = clinic.assign(potassium=["3,5", "3,8", "4,1", "4"] * 30)
    cohort = prepare(text_file(table.to_csv(sep=";", index=False)))
    assert cohort.X["potassium"].tolist() == [3.5, 3.8, 4.1, 4] * 30
