"""Kernels are compiled once, and no state of the cache can stop them from running."""

import os
import shutil
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import caching, serialize
from numba.core.event import install_recorder

import roclib
from roclib._kernels import jit

PACKAGE = Path(roclib.__file__).parent

COUNT_COMPILATIONS = """
import numpy as np, roclib
from numba.core.event import install_recorder
with install_recorder("numba:compile") as recorder:
    {}
print(len(recorder.buffer))
"""
AUC = "assert roclib.auc([0, 1, 0, 1], [1, 2, 3, 4]) == 0.75"


def use_every_kernel(X):
    y = [0, 1, 0, 1]
    roclib.auc(y, X[:, 0])
    roclib.RogerClassifier(max_evaluations=60).fit(X, y).predict(X)
    roclib.SplitErrorMLP(n_epochs=1).fit(X, y).predict(X)
    strategy = roclib.EvolutionStrategy(X.shape[1])
    strategy.tell(strategy.ask()[:, 0])


def test_a_second_process_compiles_nothing_whatever_the_form_of_its_input(run_python):
    use_every_kernel(np.eye(4))
    code = (
        "from tests.test_compilation import use_every_kernel as use; X = np.eye(4); "
        "[use(form) for form in (X, X.T, X[:, :1], np.float32(X), np.broadcast_to(X, X.shape))]"
    )
    assert int(run_python("-c", COUNT_COMPILATIONS.format(code))) == 0


@pytest.mark.skipif(os.name == "nt", reason="no variable moves the user's cache folder on Windows")
def test_it_works_where_no_folder_is_writable(run_python, tmp_path):
    # Root ignores permissions, but nobody can make a folder where a file is in the way.
    copy = shutil.copytree(
        PACKAGE, tmp_path / "roclib", ignore=shutil.ignore_patterns("__pycache__")
    )
    for source in list(copy.rglob("*.py")):
        (source.parent / "__pycache__").touch()
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], copy / "__pycache__")
    code = COUNT_COMPILATIONS.format(f"{AUC}; assert roclib.__path__ == [{str(copy)!r}]")
    assert int(run_python("-c", code, cwd=tmp_path, **nowhere)) > 0
    assert not list(tmp_path.rglob("*.nb?"))


def cut_short(content, at):
    return content[:at]


def flip_a_bit(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_auc_survives_a_damaged_cache(run_python, tmp_path):
    code = COUNT_COMPILATIONS.format(AUC)
    from_scratch = run_python("-c", code, NUMBA_CACHE_DIR=tmp_path)
    files = sorted(tmp_path.rglob("*.nb?"))
    assert files
    for number, path in enumerate(files):
        damage = cut_short if number % 2 else flip_a_bit
        path.write_bytes(damage(path.read_bytes(), path.stat().st_size // 4))
    assert run_python("-c", code, NUMBA_CACHE_DIR=tmp_path) == from_scratch


def double(x):
    return 2 * x


def has_to_compile(x=21):
    """A new kernel knows only what is on disk, as in a new process."""
    with install_recorder("numba:compile") as recorder:
        assert jit.kernel(double)(x) == 2 * x
    return bool(recorder.buffer)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    assert has_to_compile()
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", [cut_short, flip_a_bit])
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_a_damaged_entry_is_replaced(cache, damage, share):
    (path,) = cache.rglob("*.nb?")
    path.write_bytes(damage(path.read_bytes(), int(share * (path.stat().st_size - 1))))
    assert [has_to_compile(), has_to_compile()] == [True, False]


def test_each_signature_has_its_own_entry(cache):
    assert [has_to_compile(x) for x in (0.25, 21, 0.25)] == [True, False, False]


def test_a_cache_that_goes_away_after_import_is_done_without(cache):
    compiled = jit.kernel(double)
    shutil.rmtree(cache)
    cache.touch()
    assert compiled(21) == 42


def test_a_change_to_any_file_of_compiled_code_makes_the_cache_stale(cache, tmp_path, monkeypatch):
    copy = shutil.copytree(
        PACKAGE, tmp_path / "roclib", ignore=shutil.ignore_patterns("__pycache__")
    )
    monkeypatch.setattr(jit, "__file__", str(copy / "_kernels" / "jit.py"))
    monkeypatch.setattr(jit, "_digest_of_sources", jit._digest_of_sources.__wrapped__)
    assert not has_to_compile()
    marks = b"\n@kernel", b"\n@helper", b"\n@intrinsic"
    sources = [path for path in copy.rglob("*.py") if any(m in path.read_bytes() for m in marks)]
    assert sources
    for path in sources:
        path.write_bytes(path.read_bytes() + b"\n")
        assert has_to_compile(), path


def takes_no_arguments():
    """A method whose signature no longer fits its callers."""


def forget_the_cache_file(cache, function, construct=caching.FunctionCache.__init__):
    construct(cache, function)
    cache._renamed_file = vars(cache).pop("_cache_file")


CHANGES_IN_NUMBA = {
    "no module": lambda patch: patch.setitem(sys.modules, "numba.core.caching", None),
    "no class": lambda patch: patch.delattr(caching, "FunctionCache"),
    "constructor": lambda patch: patch.setattr(caching.Cache, "__init__", takes_no_arguments),
    "attribute": lambda patch: patch.setattr(caching.Cache, "__init__", forget_the_cache_file),
    "no load": lambda patch: patch.delattr(caching.Cache, "_load_overload"),
    "load": lambda patch: patch.setattr(caching.Cache, "load_overload", takes_no_arguments),
    "save": lambda patch: patch.setattr(caching.Cache, "save_overload", takes_no_arguments),
    "file load": lambda patch: patch.setattr(
        caching.Cache, "_load_overload", lambda cache, *args: cache._cache_file.load(*args, 0)
    ),
    "file save": lambda patch: patch.setattr(
        caching.Cache, "_save_overload", lambda cache, *args: cache._cache_file.save(*args, 0)
    ),
    "no dumps": lambda patch: patch.setitem(sys.modules, serialize.__name__, None),
}


@pytest.mark.parametrize("change", CHANGES_IN_NUMBA)
def test_a_change_in_numbas_private_classes_costs_only_the_cache(cache, monkeypatch, change):
    CHANGES_IN_NUMBA[change](monkeypatch)
    assert [has_to_compile(0.25), has_to_compile(0.25)] == [True, True]


def test_a_method_that_numba_adds_to_its_caches_does_not_fail(cache, monkeypatch):
    monkeypatch.setattr(caching.NullCache, "added", lambda cache: "nothing stored", raising=False)
    assert jit.kernel(double)._cache.added() == "nothing stored"


def test_roclib_imports_and_computes_without_numbas_cache_module(run_python):
    remove = "import numba, sys; numba.njit(lambda: 0)(); sys.modules['numba.core.caching'] = None"
    assert int(run_python("-c", remove + COUNT_COMPILATIONS.format(AUC))) > 0
