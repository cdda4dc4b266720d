"""What users saved with the first release still works. See released/README.md."""

import dataclasses
import json
import pickle
import sys
from importlib import import_module

import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone

import roclib
from roclib import _moved
from tests.released.library.make import FOLDER, X, Y, observe

EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())
BOOK_NAMES = json.loads((FOLDER / "book_names.json").read_bytes())


def load(name):
    if name in ("dataset", "weight_profiles") and int(pd.__version__.split(".")[0]) < 3:
        pytest.skip("pandas 2 cannot read the strings in a DataFrame that pandas 3 pickled")
    return pickle.loads((FOLDER / f"{name}.pkl").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_pickle_loads_prints_and_gives_the_same_bits(name):
    value = load(name)
    assert EXPECTED[name]["class"] in repr(value)
    copy = pickle.loads(pickle.dumps(value))
    assert observe(value) == observe(copy) == EXPECTED[name]["observed"]
    if dataclasses.is_dataclass(value):
        assert all(hasattr(value, field.name) for field in dataclasses.fields(value))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "roger" in name or "mlp" in name])
def test_a_pickled_estimator_can_be_cloned_and_fitted_again(name):
    model = load(name)
    assert isinstance(model, BaseEstimator)
    copy = clone(model)
    assert (repr(copy), copy.get_params()) == (repr(model), model.get_params())
    assert type(model).__name__ in model._repr_html_()
    assert observe(copy.fit(X, Y)) == observe(model.fit(X, Y))


def test_a_pickled_variant_of_roger_keeps_its_mutation():
    assert clone(load("book_roger_mutating")).mutation == roclib.Mutation(initial_step=0.1)


def test_a_pickled_curve_has_its_methods():
    curve = load("roc_curve")
    assert curve.best_point() == load("operating_point")
    assert roclib.mean_curve([curve, load("average_curve")]).tpr_at(1) == 1


@pytest.mark.parametrize("name", BOOK_NAMES)
def test_the_books_code_is_found_under_its_earlier_names(name):
    module = import_module(name)
    assert [public for public in BOOK_NAMES[name].split() if not hasattr(module, public)] == []


@pytest.mark.parametrize(("old", "new"), _moved._MODULES.items())
def test_an_earlier_name_gives_the_same_module_and_not_a_copy(old, new):
    assert import_module(old) is import_module(new)
    assert sys.modules[new].__spec__.name == new


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("roclib._datafiles", "benchmark_results manifest read_table"),
        ("roclib.roger._strategy", "Mutation"),
        ("roclib.study._folds", "deal"),
        ("roclib.study._intervals", "bootstrap_aucs degrees_of_freedom percentile_interval"),
    ],
)
def test_the_private_names_that_released_notebooks_import(module, names):
    assert all(callable(getattr(import_module(module), name)) for name in names.split())


def test_a_module_that_never_existed_is_not_found():
    with pytest.raises(ModuleNotFoundError, match=r"roclib\.plots\.absent"):
        import_module("roclib.plots.absent")


def test_a_folder_that_git_left_behind_does_not_hide_a_moved_package(tmp_path, monkeypatch):
    (tmp_path / "plots" / "__pycache__").mkdir(parents=True)
    monkeypatch.setattr(roclib, "__path__", [*roclib.__path__, str(tmp_path)])
    monkeypatch.delitem(sys.modules, "roclib.plots", raising=False)
    assert import_module("roclib.plots").show_table is import_module("rocbook").show_table
