"""A card on a DataFrame as it is, with categories, text and missing values."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

from roclib import ScorecardClassifier

STAGES = ["mild", "moderate", "grave"]  # not in alphabetical order


@pytest.fixture(scope="module")
def cohort():
    rng, n = np.random.default_rng(0), 3000
    X = pd.DataFrame(
        {
            "ldl": np.where(rng.random(n) < 0.3, np.nan, rng.integers(1, 9, n)),
            "famhist": rng.choice(["Absent", "Present", "Unknown"], n),
            "stage": pd.Categorical(rng.choice(STAGES, n), STAGES, ordered=True),
        }
    )
    effects = X["ldl"].isna(), X["ldl"] > 6, X["famhist"] == "Present", X["stage"] > "mild"
    return X, rng.random(n) < expit(2 * sum(effects) - 3)


@pytest.fixture(scope="module")
def card(cohort):
    return ScorecardClassifier(n_items=4).fit(*cohort)


def questions(card):
    return [line.rsplit(maxsplit=1)[0] for line in str(card).split("\n\n")[0].splitlines()[1:]]


def test_the_planted_items_are_found_and_printed(card):
    assert questions(card) == [
        "ldl > 6",
        "ldl is missing",
        "famhist is Present",
        "stage is moderate to grave",
    ]
    assert card.items_["cut"].fillna("missing").tolist() == [6, "missing", "Present", "mild"]
    assert card.cuts_[1].tolist() == ["Absent", "Present", "Unknown"]


def test_a_missing_value_satisfies_only_is_missing_and_a_new_level_nothing(card):
    new = pd.DataFrame(
        {
            "ldl": [np.nan, 1, 9],
            "famhist": [None, "Adopted", "Present"],
            "stage": [None, *STAGES[::2]],
        }
    )
    high, missing, present, stage = card.items_["points"]
    assert card.points(new).tolist() == [missing, 0, high + present + stage]
    assert [card.points(new[at : at + 1])[0] for at in range(3)] == card.points(new).tolist()
    assert card.points(new.assign(ldl=None, famhist=np.nan, stage=np.nan)).tolist() == [missing] * 3


def test_the_table_has_exactly_the_totals_that_can_occur(card, cohort):
    assert card.risk_table_["total"].tolist() == sorted(set(card.points(cohort[0])))


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.astype({"famhist": object, "ldl": object}),
        lambda X: X.astype({"famhist": "string", "ldl": "Int64"}),
        lambda X: X.astype({"famhist": "category", "ldl": "Float32"}),
        lambda X: pl.DataFrame(
            {name: X[name].astype(object).where(X[name].notna(), None).tolist() for name in X},
            schema_overrides={"stage": pl.Enum(STAGES), "famhist": pl.Categorical},
        ),
    ],
    ids=["objects", "nullable", "category", "polars"],
)
def test_the_types_of_the_columns_change_nothing(card, cohort, form):
    X, y = cohort
    assert str(ScorecardClassifier(n_items=4).fit(form(X), y)) == str(card)
    assert card.points(form(X)).tolist() == card.points(X).tolist()


def test_a_sign_does_not_bind_is_missing_and_is_missing_does_not_meet_a_requirement(cohort):
    X, y = cohort
    signed = ScorecardClassifier(signs={"ldl": 1, "stage": 1}).fit(X, y ^ X["ldl"].isna()).items_
    assert signed.loc[signed["cut"].isna(), "points"].item() < 0
    required = ScorecardClassifier(n_items=1, required="ldl").fit(X, y)
    assert questions(required)[0].startswith("ldl > ")
    with pytest.raises(ValueError, match="'famhist', whose categories have no order"):
        ScorecardClassifier(signs={"famhist": 1}).fit(X, y)


def test_names_and_empty_columns_give_no_items(cohort):
    X, y = cohort[0][:60], cohort[1][:60]
    model = ScorecardClassifier().fit(X.assign(name=X.index.map("P{}".format), empty=None), y)
    assert [len(cuts) for cuts in model.cuts_[3:]] == [0, 0]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([*map(str, range(29)), "n/a"], "seems to hold numbers, but has text such as 'n/a'"),
        (
            [f"{value},5%" for value in range(30)],
            "seems to hold numbers, but has text such as '0,5%'",
        ),
        (pd.date_range("2020", periods=30), "has the type datetime"),
    ],
)
def test_a_column_that_could_be_misread_is_refused(column, message):
    with pytest.raises(ValueError, match=f"Column 'x' {message}"):
        ScorecardClassifier().fit(pd.DataFrame({"x": column}), np.arange(30) % 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X: X.assign(famhist=1), "'famhist' holds 1, but its levels in training were 'Abs"),
        (lambda X: X.assign(famhist=pd.Categorical([1] * len(X))), "'famhist' holds 1"),
        (lambda X: X.assign(famhist="present "), "'famhist' holds 'present '"),
        (lambda X: X.assign(stage="terminal"), "'stage' holds 'terminal'"),
        (lambda X: X.assign(ldl="high"), "'ldl' should hold numbers"),
        (lambda X: X.iloc[:, ::-1], "must be in the same order"),
        (lambda X: X.to_numpy(), "must be a DataFrame"),
    ],
)
def test_new_rows_in_another_coding_are_refused(card, cohort, change, message):
    with pytest.raises(ValueError, match=message):
        card.predict(change(cohort[0]))


def test_numbered_categories_match_booleans_but_not_text():
    X = pd.DataFrame({"smoker": pd.Categorical([0, 1] * 10)})
    model = ScorecardClassifier().fit(X, X["smoker"])
    assert model.predict(X.astype(bool)).tolist() == X["smoker"].tolist()
    with pytest.raises(ValueError, match="holds '0', but its levels in training were 0, 1"):
        model.predict(X.astype(str))
