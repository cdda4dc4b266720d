"""A study's scorecard: the printed card, model.json and scoring all agree."""

import json

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from roclib import load_model, run_study
from roclib.study._messages import percent
from tests.study.cohorts import clinic


@pytest.fixture(scope="module")
def table():
    X, y = clinic(900)
    rng = np.random.default_rng(1)
    # Each kind of item is worth having: a cut, a category, a 0/1 column and being missing.
    X["crp"] = X["crp"].mask(y & (rng.random(900) < 0.5))
    return X.assign(diabetes=(rng.random(900) < 0.1 + 0.4 * y) * 1, outcome=y)


@pytest.fixture(scope="module")
def folder(table, tmp_path_factory):
    options = {"model": "scorecard", "models": "logistic", "compare": "noise"}
    run_study(
        table,
        target="outcome",
        positive=True,
        out=(out := tmp_path_factory.mktemp("card")),
        **options,
    )
    return out


def printed(folder, name):
    page = BeautifulSoup((folder / "report.html").read_bytes(), "html.parser")
    rows = page.select(f"#table-scorecard-{name} tbody tr")
    return [[cell.text.replace("−", "-") for cell in row(["th", "td"])] for row in rows]


def test_the_card_worked_by_hand_gives_the_scores_risks_and_flags(folder, table):
    totals, items = np.zeros(len(table), int), printed(folder, "items")
    for item, points, if_missing in items:
        name, sign, *value = item.split()
        column = table[name]
        holds = column > float(value[0]) if sign == ">" else column.astype(str) == "".join(value)
        totals += int(points) * np.where(column.isna(), if_missing == "Add the points", holds)
    assert {"crp (missing)", "diabetes = 1", "smoking = current"} < {item for item, *_ in items}
    scored = load_model(folder / "model.json").score(table)
    assert scored["score"].tolist() == totals.tolist()
    risks = {int(total): rest for total, *rest in printed(folder, "risks")}
    for total, risk, flag in zip(totals, scored["risk"], scored["flag"], strict=True):
        assert risks[total] == [percent(risk), "Positive" if flag else "Negative"]


def test_scoring_needs_only_the_cards_columns_and_checks_their_units(folder, table):
    model = load_model(folder / "model.json")
    needed = table[list({item.split()[0] for item, *_ in printed(folder, "items")})]
    assert "sex" not in needed
    pd.testing.assert_series_equal(model.score(needed)["risk"], model.score(table)["risk"])
    with pytest.warns(UserWarning, match="'age' is out of range") as caught:
        model.score(needed.assign(age=needed["age"] * 12))
    assert len(caught) == 1
    assert model.validate(table.head(400)).to_dict()["saved_model"] == "scorecard"


def test_the_card_is_cross_validated_and_no_other_model_is_explained(folder):
    results = json.loads((folder / "results.json").read_bytes())
    assert list(results["models"]) == ["logistic", "scorecard"]
    assert results["auc"] == pytest.approx(results["models"]["logistic"]["auc"], abs=0.05)
    assert results["models"]["scorecard"]["threshold"]["score"] in results["scorecard"]["totals"]
    assert 0.8 < results["calibration"]["slope"] < 1.25
    assert [i["item"] for i in results["scorecard"]["items"]] == [
        i for i, *_ in printed(folder, "items")
    ]
    assert not [*folder.glob("*/weights*"), *folder.glob("*/formula*")]
