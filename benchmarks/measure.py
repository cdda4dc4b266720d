"""How the benchmark times things, and what it records."""

import operator
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

Contenders = dict[str, Callable[[], object]]

_TESTS = {"at least": operator.ge, "at most": operator.le}


def race(contenders: Contenders, rounds: int) -> dict[str, float]:
    """Each contender's shortest time, in seconds.

    They take turns, so that a slow spell on a shared machine falls on all of them. The shortest
    time also leaves out any compilation in the first round.
    """
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            started = time.perf_counter()
            contender()
            times[name].append(time.perf_counter() - started)
    return {name: min(seconds) for name, seconds in times.items()}


def peak_memory(job: Callable[[], object]) -> int:
    """The most bytes in use at once. The kernels allocate nothing, so none is overlooked."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def speed_up(races: Iterable[Mapping[str, float]], peer: str) -> float:
    """The geometric mean of the peer's time over roclib's."""
    return statistics.geometric_mean(times[peer] / times["roclib"] for times in races)


@dataclass
class Report:
    """The headline figures, and the tables of times behind them."""

    headlines: list[dict[str, Any]] = field(default_factory=list)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def add(
        self, work: str, measure: str, value: float, target: tuple[str, float] | None = None
    ) -> None:
        goal = f"{target[0]} {target[1]:g}" if target else None
        met = bool(_TESTS[target[0]](value, target[1])) if target else None
        self.headlines.append(
            {"work": work, "measure": measure, "value": value, "target": goal, "met": met}
        )
        outcome = f"  ({goal}: {'met' if met else 'MISSED'})" if target else ""
        print(f"{work:<34} {measure:<42} {value:8.2f}{outcome}", flush=True)
