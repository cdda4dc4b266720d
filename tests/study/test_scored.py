import csv
import datetime
import io

import pandas as pd
import pytest

from roclib.study.columns._rules import ColumnRule
from roclib.study.model._scored_table import with_results
from roclib.study.report._spreadsheets import csv_bytes
from tests.study.cohorts import read_new_rows


def written(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"), newline="")))


def test_the_inputs_cells_come_out_as_they_went_in(text_file):
    path = text_file('id;X;note\n007;-1,50;"a,\nb "\n1e3;NA;\n')
    cells = read_new_rows(path, [ColumnRule("x", "numeric")]).table.cells
    results = pd.DataFrame({"score": [-0.1, 1 / 3], "risk": [0.5, 1e-20], "flag": [0, 1]})
    assert written(with_results(cells, results)) == [
        ["id", "X", "note", "score", "risk", "flag"],
        ["007", "-1,50", "a,\nb ", "-0.1", "0.5", "0"],
        ["1e3", "NA", "", repr(1 / 3), "1e-20", "1"],
    ]


def test_columns_named_like_the_results_lose_nothing():
    cells = pd.DataFrame([[1, 2, 3]], columns=["score", "input_score", "Risk"], index=["a"])
    scored = with_results(cells, pd.DataFrame({"score": [4], "risk": 5, "flag": 6}))
    assert scored.loc["a"].to_dict() == {
        "input_input_score": 1,
        "input_score": 2,
        "input_Risk": 3,
        "score": 4,
        "risk": 5,
        "flag": 6,
    }
    assert list(cells) == ["score", "input_score", "Risk"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\rx", "＝1"])
def test_no_name_or_value_becomes_a_formula(text):
    assert written(pd.DataFrame({text: [text]})) == [["'" + text], ["'" + text]]


@pytest.mark.parametrize("number", [-2, -1e-9, "-1.234,5", "+3", "-5%", 2**60 + 1])
def test_signed_numbers_stay_numbers(number):
    assert written(pd.DataFrame({"x": [number], "y": 0.5}))[1] == [str(number), "0.5"]


def test_a_date_gains_no_time_and_a_gap_no_text():
    frame = pd.DataFrame({"seen": [datetime.datetime(2024, 1, 31), None], "x": [None, 1.5]})
    assert written(frame)[1:] == [["2024-01-31", ""], ["", "1.5"]]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("inner", [",", ";", "\t", "\n", "; "])
@pytest.mark.parametrize("sign", "=+-@")
def test_no_formula_appears_under_another_separator(separator, inner, sign):
    frame = pd.DataFrame({"id": ["a"], "note": f"see{inner}{sign}A1{inner}"})
    assert written(frame)[1] == ["a", f"see{inner}'{sign}A1{inner}"]
    rows = csv.reader(io.StringIO(csv_bytes(frame).decode(), newline=""), delimiter=separator)
    assert not any(cell.lstrip().startswith(sign) for row in rows for cell in row)
