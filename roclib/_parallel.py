"""Spread independent jobs over cores or machines, show progress, and stop on Ctrl-C."""

import multiprocessing
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from numbers import Integral
from typing import Any, TextIO, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import ThreadingBackend, get_active_backend
from tqdm import tqdm

Item = TypeVar("Item")
Result = TypeVar("Result")

# About a tenth of a second of a kernel's multiplications and additions.
_WORK_BETWEEN_CHECKS = 10**9


@dataclass
class _Batch:
    """The jobs of one `run_jobs` call. Ctrl-C reaches only the main thread, which tells them."""

    outer: "_Batch | None"
    abandoned: bool = False


_current_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)


def run_jobs(
    job: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    n_jobs: int | None,
    label: str | None = None,
) -> list[Result]:
    """``[job(item) for item in items]`` in parallel, with a progress bar if it has a label.

    Threads are the default, since the kernels release the GIL and threads start at once.
    `joblib.parallel_config` can choose processes or a Dask cluster instead. `n_jobs` is as in
    joblib. The bar appears only in a terminal or an interactive notebook. Ctrl-C, or an error in
    one job, also stops the fits of roclib's estimators in the other threads.
    """
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}.")
    todo = list(items)
    # Resolved here, since joblib forgets the n_jobs of `parallel_config` when it picks threads.
    workers = effective_n_jobs(n_jobs) if len(todo) > 1 else 1
    batch = _Batch(_current_batch.get())
    screen = _screen() if label and len(todo) > 1 and batch.outer is None else None
    try:
        if workers == 1:
            results: Iterable[Result] = (_run(batch, job, item) for item in todo)
        elif type(backend := get_active_backend(prefer="threads")[0]) is ThreadingBackend:
            results = _on_threads(batch, job, todo, workers, backend)
        else:
            lazily = screen and backend.supports_return_generator
            pool = Parallel(workers, prefer="threads", return_as="generator" if lazily else "list")
            results = pool(delayed(_run)(batch, job, item) for item in todo)
        if screen:
            results = tqdm(results, label, len(todo), leave=False, file=screen, delay=0.5)
        return list(results)
    finally:
        batch.abandoned = True


def in_slices(steps: int, work_per_step: int) -> Iterator[slice]:
    """Cut a compiled loop, which Ctrl-C cannot interrupt, into calls that return soon."""
    size = max(1, _WORK_BETWEEN_CHECKS // work_per_step)
    for first in range(0, steps, size):
        batch = _current_batch.get()
        while batch is not None:
            if batch.abandoned:
                raise CancelledError
            batch = batch.outer
        yield slice(first, min(first + size, steps))


def _run(batch: _Batch, job: Callable[[Item], Result], item: Item) -> Result:
    token = _current_batch.set(batch)
    try:
        return job(item)
    finally:
        _current_batch.reset(token)


def _on_threads(
    batch: _Batch,
    job: Callable[[Item], Result],
    items: list[Item],
    workers: int,
    backend: ThreadingBackend,
) -> Iterator[Result]:
    """The results in order. joblib's own threads are polled every 10 ms, as long as a small fit."""
    # As in joblib, a job that is itself parallel uses threads, and deeper ones run in sequence.
    nested_backend, nested_jobs = backend.get_nested_backend()

    def work(index: int) -> tuple[int, Result]:
        with parallel_config(nested_backend, n_jobs=nested_jobs):
            return index, _run(batch, job, items[index])

    results: dict[int, Result] = {}
    # This pool does not wait for its threads, so an error or Ctrl-C is reported at once.
    with ThreadPool(min(workers, len(items))) as pool:
        finished = pool.imap_unordered(work, range(len(items)))
        for index in range(len(items)):
            while index not in results:
                # On Windows, Ctrl-C cannot end a wait.
                with suppress(multiprocessing.TimeoutError):
                    results.update([finished.next(timeout=0.1)])
            yield results.pop(index)


def _screen() -> TextIO | Any | None:
    """Where a person is watching, if one is."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(kernel := getattr(shell, "kernel", None), "get_parent"):
        # JupyterLab offers a cell the keyboard. The book's build and nbval do not.
        request = kernel.get_parent().get("content", {})  # type: ignore[union-attr]
        return sys.stdout if request.get("allow_stdin") else None
    return sys.stderr if sys.stderr is not None and sys.stderr.isatty() else None
