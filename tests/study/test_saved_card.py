"""A study's scorecard: the printed card, model.json and scoring all agree."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from roclib import ScorecardClassifier, load_model, run_study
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
    options = {"model": "scorecard", "models": "logistic", "compare": "noise", "sensitivity": 0.8}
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


def is_rounded(text, share):
    """Whether a printed percentage is the share, to the digits that it shows."""
    digits = text.strip("<>%")
    return abs(float(digits) - 100 * share) <= (0.1 if "." in digits else 0.5) + 1e-9


def test_the_card_worked_by_hand_gives_the_scores_risks_and_flags(folder, table):
    totals, items = np.zeros(len(table), int), printed(folder, "items")
    for item, points, _ in items:
        name, sign, value = re.match(r"(\w+)(: | is | > )([\w.]+)", item).groups()
        column = table[name]
        answers = {"missing": column.isna(), "yes": column == 1}
        totals += int(points) * (
            column > float(value) if ">" in sign else answers.get(value, column == value)
        )
    assert {"crp is missing", "diabetes: yes", "smoking is current"} < {item for item, *_ in items}
    scored = load_model(folder / "model.json").score(table)
    assert scored["score"].tolist() == totals.tolist()
    risks = {int(total): rest for total, *rest in printed(folder, "risks")}
    for total, risk, flag in zip(totals, scored["risk"], scored["flag"], strict=True):
        assert is_rounded(risks[total][0], risk)
        assert risks[total][1:] == ["Positive" if flag else "Negative"]


def test_scoring_needs_only_the_cards_columns_and_checks_their_units(folder, table):
    model = load_model(folder / "model.json")
    needed = table[list({re.match(r"\w+", item)[0] for item, *_ in printed(folder, "items")})]
    assert "sex" not in needed
    pd.testing.assert_series_equal(model.score(needed)["risk"], model.score(table)["risk"])
    with pytest.raises(ValueError, match="'age' is outside the training range"):
        model.score(needed.assign(age=needed["age"] * 12))
    assert model.validate(table.head(400), keep="outcome").to_dict()["saved_model"] == "scorecard"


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


def test_the_card_is_the_estimators_own(folder, table):
    card = ScorecardClassifier(cv=None).fit(
        X := table.drop(columns=["noise", "outcome"]), table.outcome
    )
    assert (
        load_model(folder / "model.json").score(table)["score"].tolist() == card.points(X).tolist()
    )
    assert all(item in str(card) for item, *_ in printed(folder, "items"))


def test_a_table_gives_the_rates_at_every_total(folder, table):
    totals, y = load_model(folder / "model.json").score(table)["score"], table["outcome"]
    rows = printed(folder, "totals")
    assert [row[0] for row in rows] == [row[0] for row in printed(folder, "risks")]
    for total, *cells in rows:
        own, flagged = totals == int(total), totals >= int(total)
        assert cells[:-2] == [str(own.sum()), str(y[own].sum())]
        assert is_rounded(cells[-2], flagged[y].mean())
        assert is_rounded(cells[-1], 1 - flagged[~y].mean())
    assert "no safety margin" not in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("form", ["text", "workbook"])
def test_an_item_has_the_unit_of_its_column(form, rng, workbook):
    share, weight = rng.integers(1, 99, 400), rng.integers(50, 130, 400)
    y = rng.random(400) < 0.1 + 0.4 * (share > 40) + 0.4 * (weight > 90)
    table = pd.DataFrame(
        {"pct": [f"{s}%" for s in share], "w": [f"{w} kg" for w in weight], "y": y}
    )
    if form == "workbook":

        def as_percentages(book):
            for cell in book["data"]["A"]:
                cell.number_format = "0%"

        table = workbook(
            as_percentages, data=[list(table), *table.assign(pct=share / 100).to_numpy().tolist()]
        )
    study = run_study(table, target="y", positive=True, models="scorecard")
    by_hand = 0
    for item in study.to_dict()["scorecard"]["items"]:
        in_percent, in_kg = re.fullmatch(r"pct > ([\d.]+)%|w > ([\d.]+) kg", item["item"]).groups()
        by_hand += item["points"] * (
            share > float(in_percent) if in_percent else weight > float(in_kg)
        )
    assert study.model.score(table)["score"].tolist() == by_hand.tolist()


def test_a_row_with_other_data_is_scored_as_the_card_says(rng):
    def patients():
        y = rng.random(400) < 0.3
        lactate = np.where(rng.random(400) < 0.1 + 0.5 * y, np.nan, rng.gamma(4, 1, 400) + 2 * y)
        # The ward is the same in the two classes, so that the card has no use for it.
        ward = np.where(pd.Series(y).groupby(y).cumcount() % 2, "a", "b")
        table = pd.DataFrame({"lactate": lactate, "ward": ward, "y": y})
        table.loc[:3, ["lactate", "ward"]] = None
        return table

    study = run_study(table := patients(), target="y", positive=True, models="scorecard")
    stored = study.to_dict()
    assert "lactate is missing" in [item["item"] for item in stored["scorecard"]["items"]]
    assert study.model.score(table.dropna(subset="ward"))["risk"].notna().all()
    for found in stored, study.model.validate(patients()).to_dict():
        assert found["rows_left_out"] == {"no data": 4}


@pytest.mark.parametrize("version", [2, 3])
def test_a_card_that_has_lost_a_cut_is_refused(folder, tmp_path, version):
    released = Path(__file__).parents[1] / "released" / "8c5f9c9" / "scorecard.json"
    stored = json.loads((folder / "model.json" if version == 3 else released).read_bytes())
    del stored["features"][-1]["cut"]
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match=r"is damaged.* lacks its 'cut'"):
        load_model(tmp_path / "model.json")
