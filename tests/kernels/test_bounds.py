"""No kernel checks its bounds, so a child process fits with a forbidden page beside each array."""

import ctypes
import itertools
import mmap
import os
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.base import clone

from roclib import EvolutionStrategy, RogerClassifier, SplitErrorMLP
from roclib._kernels.lanes import aligned

CLASS_SIZES = [(1, 1), (15, 17), (16, 16), (16, 32), (48, 48), (49, 64), (64, 64), (129, 1025)]
CLASS_SIZES += [(80, 80), (81, 96), (272, 272)]  # The margin takes to buckets after 80.


def fenced(shape, dtype=np.float32, *, side):
    """Zeros that start, or end, right beside a page that the process may not touch."""
    count, page = int(np.prod(shape)), mmap.PAGESIZE
    size = count * np.dtype(dtype).itemsize
    room = -(-size // page) * page
    memory = np.frombuffer(mmap.mmap(-1, room + 2 * page), np.uint8)
    for fence in 0, page + room:
        address = ctypes.c_void_p(memory.ctypes.data + fence)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0) == 0
    start = page if side == "start" else page + room - size
    return memory[start : start + size].view(dtype).reshape(shape)


def fit_awkward_shapes():
    rng, results = np.random.default_rng(0), []
    for sizes, width in itertools.product(CLASS_SIZES, [1, 15, 16, 17]):
        y = np.repeat([True, False], sizes)
        noise = rng.normal(size=(len(y), width))
        # With constant rows, every score survives to the count and lands in one bucket.
        for X, n_offspring in itertools.product([noise, noise > 1, 0 * noise], [1, 7, 16]):
            roger = RogerClassifier(
                n_parents=3, n_offspring=n_offspring, max_evaluations=41, random_state=0
            )
            for options in {}, {"margin": 0.5}, {"fpr_range": (0.3, 1)}:
                results.append(clone(roger).set_params(**options).fit(X, y).history_)
        mlp = SplitErrorMLP(n_hidden=width, n_epochs=2, random_state=0)
        results.append(mlp.fit(noise, y).loss_curve_)

    X = rng.normal(size=(4096, 40))  # Large enough to be scored for many offspring at once.
    roger = RogerClassifier(n_offspring=31, max_evaluations=70, random_state=0)
    results.append(roger.fit(X, np.arange(4096) % 2).history_)
    for width, n_offspring in itertools.product([1, 16, 33], [1, 5, 80]):
        strategy = EvolutionStrategy(width, n_offspring=n_offspring, random_state=0)
        for _ in range(3):
            strategy.tell(strategy.ask()[:, 0])
        results.append(strategy.parents)
    return np.concatenate(results, axis=None)


@pytest.mark.skipif(os.name != "posix", reason="needs mprotect")
def test_no_kernel_touches_memory_outside_its_arrays(run_python):
    output = run_python("-X", "faulthandler", "-m", "tests.kernels.test_bounds")
    assert output.split() == ["start", "end"]


if __name__ == "__main__":
    users = [
        module
        for name, module in sys.modules.items()
        if name.startswith("roclib.") and getattr(module, "aligned", None) is aligned
    ]
    assert len(users) > 3
    results = []
    for side in "start", "end":
        for module in users:
            module.aligned = partial(fenced, side=side)
        results.append(fit_awkward_shapes())
        print(side)
    np.testing.assert_array_equal(*results)
