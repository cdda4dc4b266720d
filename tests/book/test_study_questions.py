"""Questions are rare on clean data. Only the book has the benchmark's datasets."""

import pytest

from rocbook.benchmark import data as benchmark
from roclib import datasets, run_study

SOURCES = (datasets, datasets.names()), (benchmark, benchmark.NAMES)


def test_only_three_clean_datasets_get_a_question(monkeypatch):
    class NothingAskedError(Exception):
        pass

    def stop(*_, **__):
        raise NothingAskedError

    monkeypatch.setattr("roclib.study._study.evaluate", stop)
    tables = [(name, source.load(name)) for source, names in SOURCES for name in names]
    asked = []
    for name, data in tables:
        with pytest.raises((ValueError, NothingAskedError)) as raised:
            run_study(data.X.assign(outcome=data.y), target="outcome", positive=True)
        asked += [name] * (raised.type is not NothingAskedError)
    assert (len(tables), asked) == (46, ["ada", "dermatology", "kc1"])
