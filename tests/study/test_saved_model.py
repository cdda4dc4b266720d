"""model.json. The files in version1/ come from a made-up table, and must never be rewritten."""

import json
import math
import pickle
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from roclib import load_model
from tests.study.cohorts import clinic

VERSION_1 = Path(__file__).with_name("version1")
MODELS = ["roger", "mlp", "logistic"]
RESULTS = ["score", "risk", "flag"]


@pytest.fixture
def model():
    return load_model(VERSION_1 / "roger.json")


@pytest.fixture
def rows():
    return clinic(30, seed=5)[0]


def by_the_manual(stored, row):
    """A row's score and risk, from the file alone."""
    values = []
    for feature in stored["features"]:
        cell = row[feature["column"]]
        if feature["kind"] == "missing":
            value = pd.isna(cell)
        elif pd.isna(cell):
            value = feature["fill"]
        else:
            value = cell == feature["level"] if feature["kind"] == "level" else cell
        values.append((value - feature["centre"]) / feature["scale"])
    for layer in stored["layers"]:
        sums = np.dot(layer["weights"], values) + layer["biases"]
        values = np.tanh(sums)
    sigmoid = stored["calibrator"]
    return sums[0], 1 / (1 + math.exp(-(sigmoid["slope"] * sums[0] + sigmoid["offset"])))


@pytest.mark.parametrize("name", MODELS)
def test_a_version_1_file_still_gives_its_scores(name):
    with pytest.warns(UserWarning):  # noqa: PT030 (The rows hold several faults.)
        scored = load_model(VERSION_1 / f"{name}.json").score(
            VERSION_1 / "rows.csv", keep=["sex", "smoking"]
        )
    expected = pd.read_csv(VERSION_1 / "expected.csv").query("model == @name")
    assert scored[RESULTS].to_numpy(float) == pytest.approx(
        expected[RESULTS].to_numpy(float), abs=1e-9
    )


@pytest.mark.parametrize("name", MODELS)
def test_the_file_means_what_the_manual_says(name, rows):
    stored = json.loads((VERSION_1 / f"{name}.json").read_text("utf-8"))
    expected = np.array([by_the_manual(stored, row) for _, row in rows.iterrows()])
    scored = load_model(VERSION_1 / f"{name}.json").score(rows)
    assert scored[["score", "risk"]].to_numpy() == pytest.approx(expected, abs=1e-9)
    assert scored["flag"].tolist() == (expected[:, 0] >= stored["threshold"]).tolist()


def test_scoring_keeps_rows_order_index_and_other_columns(model, rows):
    expected = model.score(rows)[RESULTS].to_numpy()[::-1]
    table = rows.iloc[::-1, ::-1].assign(ward="A").set_axis(list("abcabc") * 5)
    before = table.copy()
    scored = model.score(table)
    pd.testing.assert_frame_equal(table, before)
    pd.testing.assert_frame_equal(
        scored.drop(columns=[*RESULTS, "out_of_range", "imputed", "not_scored"]), before
    )
    assert np.array_equal(scored[RESULTS].to_numpy(), expected)


def test_a_rows_score_does_not_depend_on_the_others(model, rows):
    row = rows.dropna().iloc[:1]
    assert model.score(row)["score"].item() == model.score(rows)["score"][row.index[0]]


def test_unseen_categories_are_counted(model, rows):
    with pytest.warns(UserWarning, match="'sex' has 2 rows with an unseen") as shown:
        scored = model.score(rows.assign(sex=["X", "Y"] + ["F"] * 28))
    assert [warning.filename for warning in shown] == [__file__]
    assert scored["risk"].isna().tolist() == [True] * 2 + [False] * 28


def test_a_missing_column_is_an_error(model, rows):
    with pytest.raises(ValueError, match=r"lacks 1 column .*'crp'"):
        model.score(rows.drop(columns="crp"))


@pytest.mark.filterwarnings("ignore:'age' is out")
@pytest.mark.parametrize("name", MODELS)
def test_absurd_values_give_finite_scores(name, rows):
    scored = load_model(VERSION_1 / f"{name}.json").score(
        rows.assign(age=1e99, crp=-1e99), keep=["age", "crp"]
    )
    assert np.isfinite(scored[["score", "risk"]]).all(axis=None)


def refusal(path):
    with pytest.raises(ValueError, match=path.name) as caught:
        load_model(path)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is not a model.json"),
        (b"age,sex\n50,F\n", "is not a model.json"),
        (pickle.dumps({"format_version": 1}), "is not a model.json"),
        (b'{"format_version": 1, "rows_used": 9}', "is not a model.json"),
        (b"[" * 100_000, "is not a model.json"),
        (b'{\n  "format": "roclib-model",\n  "format_ver', "cut short"),
        (b'{"format": "roclib-model", "format_version": 4}', "Upgrade roclib"),
    ],
    ids=["empty", "table", "pickle", "results", "nested", "cut", "newer"],
)
def test_a_foreign_cut_or_newer_file_is_refused(tmp_path, content, message):
    (tmp_path / "file.json").write_bytes(content)
    assert message in refusal(tmp_path / "file.json")


def test_a_path_that_is_no_model_is_refused(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.json")
    assert "inside it" in refusal(tmp_path)
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(65 * 2**20)
    assert "too large" in refusal(tmp_path / "huge.json")
    with pytest.raises(ValueError, match="needs the path"):
        load_model(0)


def places(stored, path=()):
    """The path to each entry, but for those within the reading rules, which have defaults."""
    if isinstance(stored, dict | list) and path != ("columns",):
        for key in stored if isinstance(stored, dict) else range(len(stored)):
            yield (*path, key)
            yield from places(stored[key], (*path, key))


@pytest.mark.parametrize("name", ["roger", "mlp"])
def test_damage_to_any_entry_is_refused(name, tmp_path):
    text, file = (VERSION_1 / f"{name}.json").read_text("utf-8"), tmp_path / "damaged.json"
    for *path, last in places(json.loads(text)):
        for damage in "lost", None, math.nan, 10**400, True, [[]]:
            stored = json.loads(text)
            holder = reduce(getitem, path, stored)
            holder[last] = damage
            if damage == "lost":
                del holder[last]
            file.write_text(json.dumps(stored))
            refusal(file)


@pytest.mark.parametrize(
    "change", [{"scale": 0}, {"column": "height"}, {"kind": "level", "level": "F"}]
)
def test_a_feature_that_makes_no_sense_is_refused(change, tmp_path):
    stored = json.loads((VERSION_1 / "roger.json").read_text("utf-8"))
    stored["features"][0] |= change
    (tmp_path / "model.json").write_text(json.dumps(stored))
    assert "is damaged" in refusal(tmp_path / "model.json")


@pytest.mark.parametrize(
    "rule",
    [
        "crp",
        {"name": "a", "kind": "date"},
        {"name": "a", "kind": "categorical"},
        {"name": "a", "kind": "categorical", "levels": ["m", "M"]},
        {"name": "a", "kind": "numeric", "missing": [999]},
        {"name": "a", "kind": "numeric", "scale": 2},
        {"name": "AGE", "kind": "numeric"},
    ],
)
def test_a_damaged_rule_is_refused(rule, tmp_path):
    stored = json.loads((VERSION_1 / "roger.json").read_bytes())
    (tmp_path / "model.json").write_text(
        json.dumps(stored | {"columns": [*stored["columns"], rule]})
    )
    assert "is damaged" in refusal(tmp_path / "model.json")
