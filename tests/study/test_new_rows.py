import numpy as np
import pandas as pd
import pytest

from roclib.study.columns._rules import ColumnRule
from tests.study.cohorts import model_with, read_new_rows

RULES = (
    ColumnRule("crp", "numeric", missing=("999",)),
    ColumnRule("site", "categorical", ("1", "2.5")),
    ColumnRule("test", "categorical", ("+", "-", "(other)")),
)


def rows(new):
    return new.X.astype(object).where(new.X.notna(), None).to_numpy().tolist()


def test_the_training_file_is_read_as_it_was_in_training(prepare, clinic, text_file):
    table = clinic.astype(object).assign(weight=[f"{50 + i % 7} kg" for i in range(120)])
    table.loc[:2, "crp"] = ["<0.5", "clotted", 999]
    table.loc[:5, "sex"] = ["m ", *"abcde"]
    path = text_file(table.to_csv(index=False))
    cohort = prepare(path, missing=999)
    X = read_new_rows(path, cohort.rules).X
    pd.testing.assert_frame_equal(X.reset_index(drop=True), cohort.X)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("crp,site,test\n<0.5,1.0,-\n", [0.5, "1", "-"]),
        ("New patients\nTEST;id;Site ;CRP\n+;7;2,50;1.234,5\n", [1234.5, "2.5", "+"]),
        ("crp\tsite\ttest\n999,0\t01\t\n", [None, "1", None]),
        ("crp,site,test\nTRUE,TRUE,NA\n", [1, "1", None]),
    ],
)
def test_one_row_is_enough_in_any_form(text_file, content, expected):
    assert rows(read_new_rows(text_file(content), RULES)) == [expected]


def test_a_model_of_one_column_reads_a_file_of_one_column(text_file):
    rules = [ColumnRule("blood pressure", "numeric")]
    assert rows(read_new_rows(text_file("Blood pressure\n120\n"), rules)) == [[120]]
    with pytest.raises(ValueError, match="Row 2 has 2 cells"):
        read_new_rows(text_file("Blood pressure\n120,5\n"), rules)


def test_an_earlier_score_is_not_taken_for_a_predictor_of_that_name():
    scored = model_with(ColumnRule("age", "numeric")).score(pd.DataFrame({"Score": [7], "age": 60}))
    with pytest.raises(ValueError, match=r"scored already.*'input_Score'"):
        read_new_rows(scored, [ColumnRule("Score", "numeric")])
    assert rows(read_new_rows(scored, [ColumnRule("age", "numeric")])) == [[60]]


def test_unseen_categories_are_counted():
    frame = pd.DataFrame({"crp": 1, "site": [1, 9, 9], "test": ["Smith", "+", None]})
    new = read_new_rows(frame, RULES)
    assert rows(new) == [[1, "1", "(other)"], [1, None, "+"], [1, None, None]]
    site, test = new.notices
    assert new.results["risk"].isna().tolist() == [False, True, True]
    assert (site.kind, "2 rows" in site.message) == ("unseen_category", True)
    assert "1 row " in test.message


def test_a_frame_keeps_its_index_and_its_empty_rows():
    frame = pd.DataFrame({"crp": [np.nan, 2], "site": [None, 1], "test": None}, index=["b", "b"])
    new = read_new_rows(frame, RULES)
    pd.testing.assert_frame_equal(new.table.cells, frame)
    assert rows(new) == [[None, None, None], [2, "1", None]]
    assert new.results["not_scored"].tolist() == ["no data", ""]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("crp,sites,test\n1,1,+\n", "lacks 1 column .* 'site'. Did you mean 'sites'"),
        ("crp;site;test\n1,234;1;+\n", "--decimal"),
    ],
)
def test_what_cannot_be_read_as_in_training_is_refused(text_file, content, cause):
    with pytest.raises(ValueError, match=cause):
        read_new_rows(text_file(content), RULES)
