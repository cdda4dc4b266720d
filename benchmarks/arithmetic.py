"""How many float32 operations the network needs, and how many one core can do in a second."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import cgutils
from numba.extending import intrinsic

from benchmarks.measure import race

_STEPS, _LANES = 20_000_000, 16


def operations(fit: Mapping[str, Any]) -> float:
    """The operations of one fit, as counted in `_kernels/backpropagation.py`.

    For each row, a hidden node needs 4 for each column, 16 for its tanh and 9 others. The output
    node needs 31 more.
    """
    return fit["epochs"] * fit["rows"] * (fit["nodes"] * (4 * fit["columns"] + 25) + 31)


def limit() -> float:
    """Operations per second, by the loop that best suits the processor's number of registers."""
    sizes = 6, 12, 24
    times = race({str(n): partial(_loop(n), np.float32(1)) for n in sizes}, 5)
    return max(n * _LANES * _STEPS / times[str(n)] for n in sizes)


def _loop(n_vectors: int) -> Callable[[np.float32], float]:
    """A compiled loop that keeps multiplying half of its vectors, and adding to the others."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, lanes = ir.VectorType(ir.FloatType(), _LANES), map(ir.IntType(32), range(_LANES))
        x, places = vector([1.0] * _LANES), list(lanes)
        for place in places:  # Distinct lanes, so that the compiler must compute them all.
            value = builder.fmul(arguments[0], ir.FloatType()(1 + 2.0**-23 * place.constant))
            x = builder.insert_element(x, value, place)
        starts = (builder.fadd(x, vector([float(n)] * _LANES)) for n in range(n_vectors))
        slots = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, ir.IntType(64)(_STEPS)):
            for number, slot in enumerate(slots):
                operation = builder.fmul if number % 2 else builder.fadd
                builder.store(operation(builder.load(slot), x), slot)
        total = arguments[0]
        for slot in slots:
            for place in places:
                total = builder.fadd(total, builder.extract_element(builder.load(slot), place))
        return total

    run = intrinsic(lambda typing_context, one: (one(one), build))
    return njit(lambda one: run(one))
