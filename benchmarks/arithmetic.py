"""How many float32 operations the network needs, and how many one core can do in a second."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from benchmarks.measure import race
from roclib._kernels.jit import kernel
from roclib._kernels.lanes import WIDTH, full, total

_STEPS = 20_000_000


def operations(fit: Mapping[str, Any]) -> float:
    """The operations of one fit, as counted in `_kernels/backpropagation.py`.

    For each row, a hidden node needs 4 for each column, 16 for its tanh and 9 others. The output
    node needs 31 more.
    """
    return fit["epochs"] * fit["rows"] * (fit["nodes"] * (4 * fit["columns"] + 25) + 31)


def limit() -> float:
    """Operations per second, by the loop that best suits the processor's number of registers."""
    loops = {12: _twelve_chains, 6: _six_chains}
    times = race({str(n): partial(loop, 1.0) for n, loop in loops.items()}, 5)
    return max(n * WIDTH * _STEPS / times[str(n)] for n in loops)


@kernel
def _six_chains(one: float) -> float:
    x = full(one)
    a, b, c, d, e, f = x + 1, x + 2, x + 3, x + 4, x + 5, x + 6
    for _ in range(_STEPS):
        a, b, c, d, e, f = a * x, b * x, c * x, d + x, e + x, f + x
    return total(a + b + c + d + e + f)


@kernel
def _twelve_chains(one: float) -> float:
    x = full(one)
    a, b, c, d, e, f = x + 1, x + 2, x + 3, x + 4, x + 5, x + 6
    g, h, i, j, k, m = a + 6, b + 6, c + 6, d + 6, e + 6, f + 6
    for _ in range(_STEPS):
        a, b, c, d, e, f = a * x, b * x, c * x, d + x, e + x, f + x
        g, h, i, j, k, m = g * x, h * x, i * x, j + x, k + x, m + x
    return total(a + b + c + d + e + f + g + h + i + j + k + m)
