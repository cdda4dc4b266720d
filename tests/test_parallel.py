import threading

import numpy as np
import pytest
from joblib import parallel_config

from roclib import RogerClassifier
from roclib._parallel import in_slices, run_jobs


@pytest.mark.parametrize("n_jobs", [None, 1, 2, -1])
@pytest.mark.parametrize("count", [0, 1, 9])
def test_results_come_in_the_order_of_the_items(n_jobs, count):
    assert run_jobs(str, iter(range(count)), n_jobs=n_jobs) == list(map(str, range(count)))


@pytest.mark.parametrize(("n_jobs", "config"), [(2, {}), (None, {"n_jobs": 2})])
def test_two_jobs_run_at_once_on_threads(n_jobs, config):
    meeting = threading.Barrier(2, timeout=60)
    with parallel_config(**config):
        assert sorted(run_jobs(lambda _: meeting.wait(), "ab", n_jobs=n_jobs)) == [0, 1]


def test_a_job_inside_a_job_runs_on_one_thread_unless_it_asks_for_more():
    def stays_on_its_thread(n_jobs):
        used = run_jobs(lambda _: threading.get_ident(), "ab", n_jobs=n_jobs)
        return threading.get_ident() in used

    with parallel_config(n_jobs=2):
        assert run_jobs(stays_on_its_thread, [None, 2], n_jobs=None) == [True, False]


@pytest.mark.parametrize("failing", [[True, False], [False, True]])
def test_a_job_that_fails_reports_its_own_error_and_stops_the_other(failing):
    meeting, stopped = threading.Barrier(2, timeout=60), threading.Event()
    never, finished = threading.Event(), []

    def job(fails):
        meeting.wait()
        if fails:
            raise KeyError("the cause")
        try:
            for _ in in_slices(6000, 10**12):
                never.wait(0.01)
            finished.append(True)
        finally:
            stopped.set()

    with pytest.raises(KeyError, match="the cause"):
        run_jobs(job, failing, n_jobs=2)
    assert stopped.wait(120)
    assert not finished
    assert list(in_slices(1, 1)) == [slice(0, 1)]  # Later work is not taken for abandoned.


@pytest.mark.parametrize("work", [1, 3 * 10**8, 10**15])
@pytest.mark.parametrize("steps", [0, 1, 10])
def test_slices_cover_every_step_once(steps, work):
    covered = [step for part in in_slices(steps, work) for step in range(99)[part]]
    assert covered == list(range(steps))


def test_processes_give_the_same_bits_as_threads(sample):
    model = RogerClassifier(max_evaluations=300, n_runs=3, n_jobs=2, random_state=0)
    on_threads = model.fit(*sample).runs_
    with parallel_config(backend="loky"):
        np.testing.assert_array_equal(model.fit(*sample).runs_, on_threads)
