"""Ctrl-C stops a long fit. A child process starts fits that would take hours, one at a time."""

import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import roclib
from rocbook.replication import sebag
from roclib import RogerClassifier, ScorecardClassifier, SplitErrorMLP

PATIENCE = 180  # seconds

ROGER = RogerClassifier(max_evaluations=10**8, n_runs=4)
MLP = SplitErrorMLP(n_epochs=10**7, n_hidden=20)
LONG_FITS = {
    "roger": ROGER.fit,
    "roger on two threads": RogerClassifier(max_evaluations=10**8, n_runs=4, n_jobs=2).fit,
    "mlp": MLP.fit,
    "scorecard": ScorecardClassifier(n_items=20, max_points=20, n_cuts=100, beam_width=1000).fit,
    "protocol": lambda X, y: sebag.study(X, y, {"roger": ROGER}, n_jobs=1),
    "protocol of roger on two threads": lambda X, y: sebag.study(X, y, {"roger": ROGER}, n_jobs=2),
    "protocol of mlp on two threads": lambda X, y: sebag.study(X, y, {"mlp": MLP}, n_jobs=2),
}


@pytest.fixture(scope="module")
def child():
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "tests.test_interrupt"],
        cwd=Path(__file__).parents[1],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield process
        process.kill()


@pytest.mark.skipif(os.name != "posix", reason="needs SIGINT")
@pytest.mark.parametrize("name", LONG_FITS)
def test_ctrl_c_stops_every_thread(child, name):
    watchdog = threading.Timer(PATIENCE, child.kill)
    watchdog.start()
    try:
        print(name, file=child.stdin, flush=True)
        assert child.stdout.readline() == "computing\n"
        child.send_signal(signal.SIGINT)
        assert child.stdout.readline() == "stopped\n"
    finally:
        watchdog.cancel()


def threads_in(*functions):
    """How many threads are inside roclib, or inside one of the named functions of it."""
    return sum(
        any(
            frame.f_code.co_filename.startswith(roclib.__path__[0] + os.sep)
            and (not functions or frame.f_code.co_name in functions)
            for frame, _ in traceback.walk_stack(top)
        )
        for top in sys._current_frames().values()
    )


def announce(n_threads):
    while threads_in("run", "backpropagate", "best_card") < n_threads:
        time.sleep(0.01)
    time.sleep(0.05)  # Past the setting up, and into the kernel.
    print("computing")


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 10))).rename(columns=str)
    y = np.arange(len(X)) % 2 == 0
    for quick in (
        RogerClassifier(max_evaluations=1),
        SplitErrorMLP(n_epochs=1),
        ScorecardClassifier(),
    ):
        quick.fit(X, y)  # So that it is not the compiler that gets interrupted.
    for line in sys.stdin:
        threading.Thread(target=announce, args=[2 if "two" in line else 1], daemon=True).start()
        try:
            LONG_FITS[line.strip()](X, y)
        except KeyboardInterrupt:
            while threads_in():
                time.sleep(0.01)
            print("stopped")
