"""Storing, resuming and checking a long experiment."""

import os
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster
from joblib import parallel_config

from rocbook.experiments import Experiment, all_experiments, grid
from rocbook.experiments import __main__ as command
from roclib import datasets


def toy_rows(dataset, fold):
    return [{"method": method, "auc": np.float32(0.5 + fold / 8)} for method in ("a", "b")]


TOY = Experiment("toy", partial(grid, dataset=["x", "NA"], fold=range(3)), toy_rows, ("auc",))


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "folder", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)
    with parallel_config(backend="sequential"):
        yield partial(command.run_all, journals=tmp_path / "journals", check=False)


def test_an_interrupted_run_resumes_without_repeating_a_finished_task(store, tmp_path):
    calls = []

    def interrupted_once(**task):
        calls.append(task)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return toy_rows(**task)

    experiment = replace(TOY, run=interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        store([experiment])
    assert not TOY.path.exists()
    with (tmp_path / "journals" / "toy.jsonl").open("a") as journal:
        journal.write('[3, [{"dataset": "N')
    store([experiment])
    assert calls == [*TOY.tasks()[:4], *TOY.tasks()[3:]]
    pd.testing.assert_frame_equal(TOY.stored(), TOY.recompute(), check_dtype=False)

    store([experiment])
    assert len(calls) == 7 + 6  # A finished run leaves nothing to resume.


@pytest.mark.parametrize(
    "change",
    [
        {"run": lambda dataset, fold: toy_rows(dataset, fold + 0.1)},
        {"run": lambda dataset, fold: toy_rows(dataset, fold or np.nan)},
        {"run": lambda **task: toy_rows(**task)[:1]},
        {"run": lambda **task: [row | {"size": 1} for row in toy_rows(**task)]},
        {"tasks": partial(grid, dataset=["x", "NA"], fold=range(2))},
        {"tasks": partial(grid, dataset=["x", "NA", "new"], fold=range(3))},
    ],
    ids=["a value", "NaN", "a lost method", "a new column", "a lost fold", "a new dataset"],
)
def test_a_check_notices_a_change_and_writes_nothing(store, change):
    store([TOY])
    before = TOY.path.read_bytes()
    assert store([TOY], check=True) == []
    assert store([replace(TOY, **change)], check=True) == ["toy"]
    assert TOY.path.read_bytes() == before
    store([replace(TOY, **change | {"run": None})])  # The new rows were kept.
    assert TOY.path.read_bytes() != before


def test_a_slice_matches_only_within_the_tolerance_of_its_method(store):
    store([TOY])
    fresh = TOY.recompute(dataset="x", fold=1)
    assert len(fresh) == 2
    assert TOY.matches(fresh.assign(auc=fresh["auc"] + 0.002))
    moved = fresh.assign(auc=fresh["auc"] + [0, 0.05])
    assert not TOY.matches(moved)
    assert not replace(TOY, wider_tolerances={"a": 0.1}).matches(moved)
    assert replace(TOY, wider_tolerances={"b": 0.1}).matches(moved)
    everywhere = TOY.stored().assign(auc=lambda rows: rows["auc"] + 0.05 * (rows["method"] == "b"))
    assert len(replace(TOY, wider_tolerances={"b": 0.1}).disagreements(everywhere, whole=True)) == 1
    with pytest.raises(ValueError, match="No task of toy has"):
        TOY.recompute(fold=3)


def test_the_command_runs_on_dask_workers(store, tmp_path, monkeypatch):
    on_workers = replace(TOY, run=lambda **_: [{"auc": os.getpid()}])
    monkeypatch.setattr(command, "all_experiments", lambda: {"toy": on_workers})
    with LocalCluster(
        n_workers=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path),
    ) as cluster:
        command.main(["--dask", cluster.scheduler_address])
        assert list(TOY.stored()["auc"]) == [cluster.workers[0].pid] * 6


def test_an_unknown_name_is_refused_with_the_known_ones(capsys):
    with pytest.raises(SystemExit):
        command.main(["loses"])
    assert "no experiment is called loses. Choose from" in capsys.readouterr().err


def test_the_stored_files_hold_exactly_the_tasks_of_the_experiments():
    experiments = all_experiments().values()
    assert {e.path for e in experiments} == set((datasets.folder() / "results").iterdir())
    for experiment in experiments:
        tasks, rows = pd.DataFrame(experiment.tasks()), experiment.stored()
        stored_tasks = rows[tasks.columns].drop_duplicates(ignore_index=True)
        pd.testing.assert_frame_equal(stored_tasks, tasks, check_dtype=False, obj=experiment.name)
        assert not rows.drop(columns=list(experiment.measures)).duplicated().any()
