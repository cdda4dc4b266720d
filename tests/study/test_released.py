"""Pickles made by release 0.1.0 still load, and score, print and save the same results."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest

from roclib.study import RiskModel, StudyResult, load_model
from roclib.study._messages import WarningKind

RELEASED = Path(__file__).with_name("released")
pytestmark = pytest.mark.parametrize("name", ["roger", "mlp", "logistic"])


def unpickle(stem):
    return pickle.loads((RELEASED / f"{stem}.pickle").read_bytes())


@pytest.fixture
def expected(name):
    return json.loads((RELEASED / f"{name}.json").read_bytes())


@pytest.fixture
def study(name, expected):
    if (made_with := expected["results.json"]["versions"]["pandas"]) != pd.__version__:
        try:
            unpickle("pandas")
        except Exception as error:
            pytest.skip(f"pandas {pd.__version__} cannot load pickles of {made_with}: {error!r}")
    return unpickle(f"{name}_study")


def assert_same_scores(model, expected):
    scored = model.score(RELEASED / "rows.csv")
    for column, values in expected["scores"].items():
        assert scored[column].tolist() == pytest.approx(values, abs=1e-12)


def with_the_keys_of(before, now):
    """Later releases may add keys."""
    if isinstance(before, dict):
        return {key: with_the_keys_of(value, now[key]) for key, value in before.items()}
    return now


def test_a_model_scores_and_prints_the_same(name, expected):
    model = unpickle(f"{name}_model")
    assert type(model) is RiskModel
    assert repr(model) == expected["model_text"]
    assert_same_scores(model, expected)


def test_a_study_scores_the_same_and_prints_the_same_numbers(study, expected):
    assert type(study) is StudyResult
    assert repr(study) == repr(pickle.loads(pickle.dumps(study)))
    now, before = (text.splitlines() for text in (repr(study), expected["study_text"]))
    assert [now[i].split() for i in (0, 2, 3, 4, -1)] == [
        before[i].split() for i in (0, 2, 3, 4, -1)
    ]
    with pytest.raises(ValueError, match="Run the study again"):
        _ = study.predictions
    assert_same_scores(study.model, expected)


def test_a_study_saves_the_same(study, name, expected, tmp_path):
    study.save(tmp_path)
    results = json.loads((tmp_path / "results.json").read_bytes())
    before = expected["results.json"] | {"versions": results["versions"]}
    assert with_the_keys_of(before, results) == before
    assert json.loads((tmp_path / "model.json").read_bytes()) == expected["model.json"]
    assert_same_scores(load_model(tmp_path / "model.json"), expected)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert ("Suspected leak" in report) == (name != "logistic")
    assert "omit the variance due to refitting" in report
    assert "It had no weight decay" in report
    assert ("not the saved model" in report) == (name != "roger")
    assert ("Patients may have several rows" in report) == (name == "mlp")


def test_old_warnings_gain_their_kinds_and_users_see_plain_strings(study, name):
    notices = study._cohort.notices
    assert {type(notice.kind) for notice in notices} == {WarningKind}
    assert [n.column for n in notices if n.suggests_group] == (["patient"] if name == "mlp" else [])
    assert {type(warning["kind"]) for warning in study.to_dict()["warnings"]} == {str}
    assert set(map(type, study.warnings["kind"])) == {str}
