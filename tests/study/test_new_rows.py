import numpy as np
import pandas as pd
import pytest

from tests.study.cohorts import (
    column_rule,
    model_with,
    read_new_rows,
    score_quietly,
    study,
    values_used,
)

RULES = (
    column_rule("crp", missing=["999"]),
    column_rule("site", ["1", "2.5"]),
    column_rule("test", ["+", "-", "(other)"]),
)


def test_the_training_file_is_read_as_it_was_in_training(clinic, text_file):
    table = clinic.astype(object).assign(weight=[f"{50 + i % 7} kg" for i in range(120)])
    table.loc[:2, "crp"] = ["<0.5", "clotted", 999]
    table.loc[:5, "sex"] = ["m ", *"abcde"]
    path = text_file(table.to_csv(index=False))
    result = study(path, missing=999)
    scores = [score_quietly(result.model, t)["score"].tolist() for t in (path, values_used(result))]
    assert scores[0] == scores[1]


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
    assert read_new_rows(text_file(content), RULES) == [expected]


def test_a_model_of_one_column_reads_a_file_of_one_column(text_file):
    rules = [column_rule("blood pressure")]
    assert read_new_rows(text_file("Blood pressure\n120\n"), rules) == [[120]]
    with pytest.raises(ValueError, match="Row 2 has 2 cells"):
        read_new_rows(text_file("Blood pressure\n120,5\n"), rules)


def test_an_earlier_score_is_not_taken_for_a_predictor_of_that_name():
    scored = model_with(column_rule("age")).score(pd.DataFrame({"Score": [7], "age": 60}))
    with pytest.raises(ValueError, match=r"scored already.*'input_Score'"):
        read_new_rows(scored, [column_rule("Score")])
    assert read_new_rows(scored, [column_rule("age")]) == [[60]]


def test_unseen_categories_are_counted():
    frame = pd.DataFrame({"crp": 1, "site": [1, 9, 9], "test": ["Smith", "+", None]})
    assert read_new_rows(frame, RULES) == [[1, "1", "(other)"], [1, None, "+"], [1, None, None]]
    with pytest.warns(UserWarning, match="'site' has 2 rows .*unseen.*'test' has 1 row .*unseen"):
        scored = model_with(*RULES).score(frame)
    assert scored["risk"].isna().tolist() == [False, True, True]


def test_a_frame_keeps_its_index_and_its_empty_rows():
    frame = pd.DataFrame({"crp": [np.nan, 2], "site": [None, 1], "test": None}, index=["b", "b"])
    scored = score_quietly(model_with(*RULES), frame)
    pd.testing.assert_frame_equal(scored[list(frame)], frame)
    assert read_new_rows(frame, RULES) == [[None, None, None], [2, "1", None]]
    assert scored["not_scored"].tolist() == ["no data", ""]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("crp,sites,test\n1,1,+\n", "lacks 1 column .* 'site'. Did you mean 'sites'"),
        ("crp;site;test\n1,234;1;+\n", "--decimal"),
    ],
)
def test_what_cannot_be_read_as_in_training_is_refused(text_file, content, cause):
    with pytest.raises(ValueError, match=cause):
        model_with(*RULES).score(text_file(content))
