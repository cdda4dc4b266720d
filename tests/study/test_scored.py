import csv
import datetime
import io

import pandas as pd
import pytest

from tests.study.cohorts import ADDED, column_rule, model_with, score_command

RULES = [column_rule("x")]


def parsed(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))


def written(path):
    """The input's own cells in the file that `roclib score` writes."""
    return [row[: -len(ADDED)] for row in parsed(score_command(path, RULES)[1])]


def quoted(name, value):
    return f'"x","{name}"\n"1","{value}"\n'


def test_the_inputs_cells_come_out_as_they_went_in(text_file):
    path = text_file('id;X;note\n007;-1,50;"a,\nb "\n1e3;NA;\n')
    assert written(path) == [["id", "X", "note"], ["007", "-1,50", "a,\nb "], ["1e3", "NA", ""]]


def test_the_results_are_written_in_full(text_file):
    path = text_file(f"x\n-0.1\n{1 / 3}\n1e-20\n")
    names, *rows = parsed(score_command(path, RULES, shown=RULES[0])[1])
    assert names == ["x", *ADDED]
    assert [row[1] for row in rows] == ["-0.1", repr(1 / 3), "1e-20"]


def test_columns_named_like_the_results_lose_nothing():
    cells = pd.DataFrame([[0, 1, 2, 3]], columns=["x", "score", "input_score", "Risk"], index=["a"])
    scored = model_with(*RULES).score(cells)
    assert scored.loc["a", :"flag"].to_dict() == {
        "x": 0,
        "input_input_score": 1,
        "input_score": 2,
        "input_Risk": 3,
        "score": 0,
        "risk": 0.5,
        "flag": True,
    }
    assert list(cells) == ["x", "score", "input_score", "Risk"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\ty", "\ry", "＝1"])
def test_no_name_or_value_becomes_a_formula(text_file, text):
    assert written(text_file(quoted(text, text))) == [["x", "'" + text], ["1", "'" + text]]


@pytest.mark.parametrize("number", [-2, -1e-9, "-1.234,5", "+3", "-5%", str(2**60 + 1)])
def test_signed_numbers_stay_numbers(workbook, number):
    assert written(workbook(data=[["change", "x"], [number, 0.5]]))[1] == [str(number), "0.5"]


def test_a_date_gains_no_time_and_a_gap_no_text(workbook):
    path = workbook(data=[["seen", "x"], [datetime.datetime(2024, 1, 31), None], [None, 1.5]])
    assert written(path)[1:] == [["2024-01-31", ""], ["", "1.5"]]


@pytest.mark.parametrize("inner", [",", ";", "\t", "\n", "; "])
@pytest.mark.parametrize("sign", "=+-@")
def test_no_formula_appears_under_another_separator(text_file, inner, sign):
    _, text = score_command(text_file(quoted("note", f"see{inner}{sign}A1{inner}")), RULES)
    assert parsed(text)[1][:2] == ["1", f"see{inner}'{sign}A1{inner}"]
    for separator in ",;\t":
        cells = [cell for row in parsed(text, separator) for cell in row]
        assert not any(cell.lstrip().startswith(sign) for cell in cells)
