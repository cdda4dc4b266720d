"""What users stored with a release still opens. See released/README.md."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from roclib import load_model, run_study

FOLDER = Path(__file__).with_name("released")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
# The classifiers' training set. Multiples of 1/4 are the same on every machine.
X = pd.DataFrame({f"x{step}": np.arange(24) * step % 13 / 4 - 1.5 for step in (3, 5, 7)})
Y = ((X["x3"] - X["x5"] > 0) ^ (X.index % 7 == 0)).to_numpy()


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_pickled_classifier_gives_the_same_bits_and_can_be_fitted_again(name):
    if "scorecard" in name and int(pd.__version__.split(".")[0]) < 3:
        pytest.skip("pandas 2 cannot read the strings in a DataFrame that pandas 3 pickled")
    model = pickle.loads((FOLDER / f"{name}.pkl").read_bytes())
    results = {method: getattr(model, method)(X).tolist() for method in EXPECTED[name]}
    assert results == EXPECTED[name]
    assert str(model) == str(pickle.loads(pickle.dumps(model)))
    if "scorecard" not in name:  # It keeps the settings with which it was made.
        assert clone(model).fit(X, Y).decision_function(X).tolist() == results["decision_function"]


@pytest.mark.filterwarnings("ignore:The study that fitted")
@pytest.mark.parametrize("kind", ["logistic", "scorecard"])
def test_version_2_of_model_json_gives_the_same_risks(kind):
    scored = load_model(FOLDER / "8c5f9c9" / f"{kind}.json").score(FOLDER / "clinic.csv")
    expected = pd.read_csv(FOLDER / "8c5f9c9" / "risks.csv")[kind]
    np.testing.assert_allclose(scored["risk"], expected, rtol=1e-12)


def key_paths(value):
    items = value.items() if isinstance(value, dict) else ()
    return {(key, *rest) for key, part in items for rest in key_paths(part) or [()]}


def test_a_study_replaces_version_1_of_results_json_with_all_its_keys(tmp_path):
    path = Path(shutil.copy(FOLDER / "a74462d" / "results.json", tmp_path))
    before = json.loads(path.read_bytes())
    options = {"group": "patient", "missing": "age=999", "model": "logistic", "out": tmp_path}
    run_study(FOLDER / "clinic.csv", target="outcome", positive="Event", **options)
    lost = key_paths(before) - key_paths(json.loads(path.read_bytes()))
    # The release's table had these two columns too.
    assert {keys[:2] for keys in lost} == {("columns", "record_id"), ("columns", "icu_days")}
