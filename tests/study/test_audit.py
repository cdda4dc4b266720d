import numpy as np
import pandas as pd
import pytest

from roclib import datasets
from tests.study.cohorts import notices, study

RNG = np.random.default_rng(0)
Y = np.arange(300) % 5 == 0
PRESSURE = RNG.normal(130, 15, 300).round()


def found(y=Y, **columns):
    table = pd.DataFrame(columns).assign(outcome=y)
    return [notice.kind for notice in notices(study(table, positive=True, keep=list(table)))]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (PRESSURE, 999),
        (PRESSURE, -99),
        (PRESSURE, 0),
        (RNG.integers(0, 2, 300), 9),
        (RNG.integers(0, 30, 300), -1),
        (RNG.integers(0, 3000, 300), 999),
    ],
)
def test_a_code_that_stands_out_is_reported(values, code):
    assert found(x=values * 1.0) == []
    assert found(x=np.where(np.arange(300) < 15, code, values * 1.0)) == ["missing_code"]


@pytest.mark.parametrize(
    "values",
    [RNG.integers(90, 101, 300), RNG.integers(-1, 2, 300), RNG.integers(0, 10, 300)],
)
def test_a_value_among_its_neighbours_is_no_code(values):
    assert found(x=values * 1.0) == []


@pytest.mark.parametrize(
    "values",
    [
        PRESSURE + 70 * Y,
        PRESSURE - 70.5 * Y,
        np.where(Y, PRESSURE, np.nan),
        pd.Categorical(np.where(Y, "died", RNG.choice(["home", "ward"], 300))),
    ],
    ids=["rising", "falling", "gaps", "labels"],
)
def test_a_column_that_gives_the_outcome_away_is_reported(values):
    assert "leak" in found(x=values, pressure=PRESSURE)


def test_a_good_predictor_and_many_labels_are_no_leak():
    labels = pd.Categorical(RNG.permutation(300) % 50)
    assert found(np.arange(300) < 10, x=labels) == found(x=PRESSURE + 20 * Y) == []


def test_copies_are_reported_only_where_chance_cannot_explain_them():
    rich = {name: np.tile(RNG.normal(size=150), 2) for name in "abcd"}
    assert found(**rich) == ["duplicate_rows"]
    assert found(**{name: (values > 0) * 1.0 for name, values in rich.items()}) == []


@pytest.mark.parametrize("name", ["saheart", "smart", "german", "spectf", "vehicle"])
def test_real_tables_raise_no_false_alarm(name):
    data = datasets.load(name)
    assert notices(study(data.X.assign(outcome=data.y), positive=True)) == []
