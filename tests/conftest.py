import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

# The same examples on every run, and no deadline: a first example may have to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def sample():
    """Ninety rows of three attributes. A third are positive, and no line separates them."""
    y = np.arange(90) % 3 == 0
    return np.random.default_rng(1).normal(size=(90, 3)) + np.outer(y, [1.0, -0.7, 0.0]), y


@pytest.fixture
def pyplot():
    import matplotlib.pyplot as plt

    plt.switch_backend("agg")
    yield plt
    plt.close("all")


@pytest.fixture(scope="session")
def run_python():
    """Run a new interpreter to its end, with extra environment variables, and return its output."""

    # Windows would otherwise write to a pipe in its local code page.
    defaults = {"PYTHONIOENCODING": "utf-8"}

    def run(*arguments, cwd=ROOT, **variables):
        child = subprocess.run(
            [sys.executable, *arguments],
            cwd=cwd,
            env=os.environ | {name: str(value) for name, value in (defaults | variables).items()},
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert (child.returncode, child.stderr) == (0, ""), child.stdout + child.stderr
        return child.stdout

    return run
