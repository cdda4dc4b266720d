"""Progress shows where a person is watching, and nowhere else."""

import os
import sys
from functools import partial

import pandas as pd
import pytest
from joblib import parallel_config
from joblib.parallel import ThreadingBackend
from tqdm import tqdm

from rocbook.replication import sebag
from roclib import RogerClassifier, _parallel


@pytest.fixture
def no_delay(monkeypatch):
    """A bar waits for a slow job, and these jobs are quick."""
    eager = {"delay": 0, "mininterval": 0, "ncols": 80, "nrows": 24}
    monkeypatch.setattr(_parallel, "tqdm", lambda *args, **kw: tqdm(*args, **kw | eager))


@pytest.fixture
def on_terminal(no_delay):
    """Call a function with a pseudo-terminal for stderr, and return what appears on it."""
    if not hasattr(os, "openpty"):
        pytest.skip("Windows has no pseudo-terminals")

    def watch(function):
        screen, device = os.openpty()
        with open(device, "w", encoding="utf-8") as stream, pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "stderr", stream)
            function()
            print("\0", end="", file=stream, flush=True)
            shown = b""
            while not shown.endswith(b"\0"):
                shown += os.read(screen, 4096)
        os.close(screen)
        return shown[:-1].decode()

    return watch


def fit(sample, n_runs=3, n_jobs=None):
    RogerClassifier(max_evaluations=50, n_runs=n_runs, n_jobs=n_jobs).fit(*sample)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_terminal_shows_the_runs(on_terminal, sample, n_jobs):
    shown = on_terminal(partial(fit, sample, n_jobs=n_jobs))
    assert "ROGER runs" in shown
    assert "2/3" in shown


def test_a_single_run_has_no_progress_to_show(on_terminal, sample):
    assert on_terminal(partial(fit, sample, n_runs=1)) == ""


def test_a_protocol_shows_its_splits_and_not_the_runs_within(on_terminal, sample):
    X, learners = (
        pd.DataFrame(sample[0]).rename(columns=str),
        {"r": sebag.roger(max_evaluations=50)},
    )
    shown = on_terminal(partial(sebag.study, X, sample[1], learners, n_jobs=2))
    assert "Splits" in shown
    assert "10/11" in shown
    assert "ROGER runs" not in shown


def test_a_backend_that_returns_all_results_at_once_works_on_a_terminal(on_terminal, sample):
    class AllAtOnce(ThreadingBackend):  # As joblib's "multiprocessing" backend does.
        supports_return_generator = False

    with parallel_config(backend=AllAtOnce()):
        assert "3/3" in on_terminal(partial(fit, sample, n_jobs=2))


def test_a_file_or_pipe_gets_nothing(no_delay, sample, capfd):
    fit(sample, n_jobs=2)
    assert capfd.readouterr() == ("", "")


def test_jupyter_shows_progress_only_if_the_client_offers_a_keyboard():
    pytest.importorskip("ipykernel")
    from jupyter_client import KernelManager
    from jupyter_client.kernelspec import KernelSpecManager

    cell = """
import time
from roclib.utils import run_jobs
run_jobs(time.sleep, [0.7, 0], n_jobs=2, label="Waiting");
"""
    # With no folders to search, the kernel is that of this interpreter.
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel()
    client = manager.client()

    def streams(allow_stdin):
        messages = []
        reply = client.execute_interactive(
            cell, allow_stdin=allow_stdin, output_hook=messages.append, timeout=300
        )
        assert reply["content"]["status"] == "ok"
        return [message["content"] for message in messages if message["msg_type"] == "stream"]

    try:
        client.start_channels()
        client.wait_for_ready(timeout=300)
        in_the_book, in_jupyterlab = streams(allow_stdin=False), streams(allow_stdin=True)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert in_the_book == []
    assert {stream["name"] for stream in in_jupyterlab} == {"stdout"}
    assert "Waiting" in "".join(stream["text"] for stream in in_jupyterlab)
