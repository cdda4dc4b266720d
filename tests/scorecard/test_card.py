"""The scorecard as its user sees it."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from roclib import ScorecardClassifier


def cohort(n_rows=600, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.uniform(25, 85, n_rows),
            "smoker": rng.random(n_rows) < 0.3,
            "hdl": rng.normal(1.3, 0.3, n_rows).round(1),
            "noise": rng.lognormal(size=n_rows),
        }
    )
    log_odds = 2 * (X["age"] > 60) + 2 * X["smoker"] - 2 * (X["hdl"] > 1.2) - 1
    return X, (rng.random(n_rows) < expit(log_odds)).to_numpy()


def read_card(text, row):
    """What a person gets from the printed card: the total, and the risk beside it."""
    items, risks = text.split("\n\n")
    total = 0
    for name, cut, points in re.findall(r"^(\w+)(?:: yes| > (\S+)) +([+-]\d+)$", items, re.M):
        total += int(points) * bool(row[name] > float(cut) if cut else row[name] == 1)
    return total, dict(line.split() for line in risks.splitlines())[str(total)]


def test_a_planted_card_is_recovered():
    items = ScorecardClassifier(n_items=3).fit(*cohort(20_000)).items_
    assert items[["feature", "cut"]].values.tolist() == [["age", 60], ["smoker", 0], ["hdl", 1.2]]
    assert np.sign(items["points"]).tolist() == [1, 1, -1]


def test_the_card_is_applied_as_printed():
    model, new = ScorecardClassifier(n_items=6).fit(*cohort()), cohort(seed=1)[0].round({"age": 0})
    text = str(model)
    assert "smoker: yes" in text
    expected = zip(model.points(new), model.predict_proba(new)[:, 1], strict=True)
    by_hand = [read_card(text, row) for row in new.to_dict("records")]
    assert by_hand == [(total, f"{risk:.1%}") for total, risk in expected]
    np.testing.assert_allclose(expit(model.decision_function(new)), model.predict_proba(new)[:, 1])
    assert (model.predict(new) == (model.points(new) > model.threshold_)).all()
    assert (model.predict(new) == (model.predict_proba(new)[:, 1] > 0.5)).all()


@pytest.mark.parametrize("narrow", [np.float32, {"hdl": np.float32}], ids=["all", "one"])
def test_a_32_bit_value_on_a_cut_is_not_above_it(narrow):
    X, y = cohort(5000)
    model = ScorecardClassifier(n_items=3, cv=None).fit(X, y)
    assert 1.2 in model.items_["cut"].tolist()
    assert float(np.float32(1.2)) > 1.2
    assert (model.points(X.astype(narrow)) == model.points(X)).all()
    assert str(ScorecardClassifier(n_items=3, cv=None).fit(X.astype(narrow), y)) == str(model)


@pytest.mark.parametrize("power", [-15, -3, 0, 4, 15])
def test_cuts_are_round_in_any_unit(power):
    X, y = cohort()
    cuts = ScorecardClassifier().fit(X[["age"]] * 10.0**power, y).cuts_[0]
    assert len(cuts) == 7
    assert set(cuts) <= {float(f"{age}e{power}") for age in range(25, 85, 5)}


@pytest.mark.parametrize(
    "values", [(0, 1), (-1, 0), (1e9, 1e9 + 1), (1e-300, 2e-300), (-1e300, 1e300), (1, 1 + 2e-16)]
)
def test_any_two_values_are_told_apart(values):
    X, y = np.repeat(values, 5)[:, None], np.repeat([0, 1], 5)
    model = ScorecardClassifier().fit(X, y)
    assert model.points(X).tolist() == model.predict(X).tolist() == y.tolist()
    assert 0 < model.risk_table_["risk"].min() < model.risk_table_["risk"].max() < 1


def test_without_folds_the_risks_are_a_logistic_regression_on_the_total():
    X, y = cohort(3000)
    model = ScorecardClassifier(cv=None).fit(X, y)
    table, totals = model.risk_table_, model.points(X)[:, None]
    assert (np.diff(table["risk"]) > 0).all()
    assert table[["rows", "positives"]].sum().tolist() == [len(y), y.sum()]
    expected = LogisticRegression().fit(totals, y).predict_proba(totals)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=0.003)


@pytest.mark.parametrize(("n_items", "max_points"), [(1, 1), (3, 2), (8, 10)])
def test_the_card_keeps_within_its_limits(n_items, max_points):
    items = ScorecardClassifier(n_items=n_items, max_points=max_points).fit(*cohort()).items_
    assert 1 <= len(items) <= n_items
    assert items["points"].abs().between(1, max_points).all()
    assert not items.duplicated(["feature", "cut"]).any()


@pytest.mark.parametrize("required", [["noise"], "noise", [3], np.array([3]), {"noise"}])
def test_a_required_feature_appears(required):
    X, y = cohort()
    assert "noise" not in ScorecardClassifier(n_items=2).fit(X, y).items_["feature"].tolist()
    model = ScorecardClassifier(n_items=2, required=required).fit(X, y)
    assert "noise" in model.items_["feature"].tolist()


def test_a_sign_is_kept_even_against_the_data():
    model = ScorecardClassifier(required=["hdl"], signs={"hdl": 1, "age": 1})
    with pytest.warns(UserWarning, match=r"contradict signs=\{'hdl': 1\}.* class True"):
        model.fit(*cohort())
    assert (model.items_.query("feature == 'hdl'")["points"] > 0).tolist() == [True]


@pytest.mark.parametrize("required", [None, "age"])
def test_signs_that_leave_no_useful_card_are_refused_with_the_class(required):
    X, died = cohort()
    model = ScorecardClassifier(n_items=1, signs={"age": 1, "smoker": 1}, required=required)
    with pytest.raises(ValueError, match=r"signs=\{'age': 1, 'smoker': 1\}.* class 'survived'"):
        model.fit(X.loc[:, ["age", "smoker"]].round(-1), np.where(died, "died", "survived"))


def test_the_table_names_its_class_unless_the_labels_mark_the_event():
    X, y = cohort()
    for labels, heading in [
        (np.where(y, "died", "survived"), "Probability of 'survived'"),
        (y + 1, "Probability of 2"),
        (y, "Risk"),
        (2 * y - 1, "Risk"),
    ]:
        model = ScorecardClassifier(cv=None).fit(X, labels)
        assert re.search(f"Total +{heading}\n", str(model))
        assert heading in model._repr_html_()


@pytest.mark.parametrize(
    ("cut", "values", "dtype"),
    [
        (5000000.3, [5000000.2, 5000000.3, 5000000.4, 5000000.5, 5000000.6], float),
        (2000000.2, [2000000.1, 2000000.2, 2000000.25], float),
        (0.1, [0.1, 0.1000001, 0.2], np.float32),
        (3e15, [3e15, 3.1e15], np.float32),
    ],
)
def test_an_item_holds_exactly_when_the_printed_value_is_above_the_printed_cut(cut, values, dtype):
    X = np.repeat([cut, np.nextafter(cut, np.inf)], 5)[:, None]
    model = ScorecardClassifier().fit(X, X[:, 0] > cut)
    assert model.items_["cut"].tolist() == [cut]
    assert model.points(np.array(values, dtype)[:, None]).tolist() == [v > cut for v in values]


@pytest.mark.parametrize("usual", [0, 50, np.nan], ids=["zero", "imputed", "missing"])
def test_a_value_that_most_rows_share_leaves_the_cuts_to_the_others(rng, usual):
    x = np.where(rng.random(5000) < 0.9, usual, rng.uniform(0, 100, 5000))
    y = rng.random(5000) < np.where(x > 75, 0.6, 0.2)
    model = ScorecardClassifier().fit(x[:, None], y)
    assert len(model.cuts_[0]) == 7
    assert model.items_["cut"].between(70, 80).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_items": 0}, "n_items must be an integer"),
        ({"n_items": 10**9}, "n_items must be at most 20"),
        ({"max_points": 10**9}, "max_points must be at most 20"),
        ({"n_cuts": 10**9}, "n_cuts must be at most 100"),
        ({"beam_width": 10**9}, "beam_width must be at most"),
        ({"cv": 1}, "cv must be an integer of at least 2"),
        ({"smoothing": np.nan}, "smoothing must be a number"),
        ({"fpr_range": (0.5, 0.1)}, "fpr_range must be"),
        ({"n_items": 1, "required": ["age", "hdl"]}, "2 required features do not fit"),
        (
            {"required": ["weight"]},
            "required has 'weight'.* are 'age', 'smoker', 'hdl', 'noise', 'site'",
        ),
        ({"required": [5]}, "required has 5"),
        ({"required": ["site"]}, "'site' is constant"),
        ({"signs": {"weight": 1}}, "signs has 'weight'.* are 'age', 'smoker'"),
        ({"signs": {"age": "+"}}, "signs must be a dict"),
        ({"signs": [1, 1, -1, 1]}, "signs must be a dict"),
        ({"signs": {"age": 1, 0: -1}}, "signs gives 'age' both"),
    ],
)
def test_impossible_settings_are_refused(options, message):
    X, y = cohort()
    with pytest.raises(ValueError, match=message):
        ScorecardClassifier(**options).fit(X.assign(site=1), y)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1], [np.inf]], "infinity"),
        ([[1], [1]], "constant"),
        (np.eye(2, 20_000), "limit of 100,000"),
    ],
)
def test_unusable_data_is_refused(X, message):
    with pytest.raises(ValueError, match=message):
        ScorecardClassifier().fit(X, [0, 1])


def test_a_notebook_shows_the_card_with_names_as_text():
    X, y = cohort()
    name = "<b>age</b> at the first visit to the clinic, in completed years since birth"
    model = ScorecardClassifier(n_items=3)
    assert str(model) == "ScorecardClassifier(n_items=3)"
    assert "ScorecardClassifier" in model._repr_mimebundle_()["text/html"]
    shown = pickle.loads(pickle.dumps(model.fit(X.rename(columns={"age": name}), y)))
    shown = shown._repr_mimebundle_(include=None, exclude=None)
    assert f"{name} > 60" in shown["text/plain"]
    assert "&lt;b&gt;age&lt;/b&gt;" in shown["text/html"]
    assert "birth &gt; 60" in shown["text/html"]
