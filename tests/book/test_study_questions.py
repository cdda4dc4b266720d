"""Questions are rare on clean data. Only the book has the benchmark's datasets."""

import pytest

from rocbook.benchmark import data as benchmark
from roclib import datasets, run_study
from tests.study.running import FittingBeganError, stop_before_fitting

SOURCES = (datasets, datasets.names()), (benchmark, benchmark.NAMES)


def test_only_three_clean_datasets_get_a_question(monkeypatch):
    stop_before_fitting(monkeypatch)
    tables = [(name, source.load(name)) for source, names in SOURCES for name in names]
    asked = []
    for name, data in tables:
        with pytest.raises((ValueError, FittingBeganError)) as raised:
            run_study(data.X.assign(outcome=data.y), target="outcome", positive=True)
        asked += [name] * (raised.type is not FittingBeganError)
    assert (len(tables), asked) == (46, ["ada", "dermatology", "kc1"])
