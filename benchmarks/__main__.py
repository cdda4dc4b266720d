"""Run every section of the benchmark, or only the ones named, and record it in data/speed.json."""

# ruff: noqa: E402
import os

# Thread pools are sized when their libraries load, so this comes before the other imports.
for _library in "OMP", "OPENBLAS", "MKL", "RAYON":
    os.environ[f"{_library}_NUM_THREADS"] = "1"
os.environ["POLARS_MAX_THREADS"] = os.environ["NPROC"] = "1"
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import json
import platform
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from llvmlite.binding import get_host_cpu_name

from benchmarks import one_thread, release, scorecards, study, whole_machine
from benchmarks.measure import Report
from rocbook.timings import benchmark_results, results_file

_PACKAGES = "numba", "numpy", "scikit-learn", "jax", "cma", "rapidstats"


def _machine() -> dict[str, object]:
    processor = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line.split(": ")[1] for line in lines if line.startswith("model name"))
    return {
        "processor": f"{processor} ({get_host_cpu_name()})",
        "cores": os.cpu_count(),
        "system": platform.system(),
        "versions": {"Python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
    }


def main(wanted: list[str]) -> None:
    # The study is first: a child's peak memory starts from its parent's, which later grows.
    modules = study, whole_machine, one_thread, scorecards, release
    sections = {job.__name__: job for module in modules for job in module.SECTIONS}
    if unknown := set(wanted) - set(sections):
        sys.exit(f"No section {', '.join(sorted(unknown))}; there are {', '.join(sections)}.")
    report = Report()
    for name in (name for name in sections if name in wanted or not wanted):
        sections[name](report)
    # Five digits are more than any timing holds.
    record = json.loads(json.dumps(vars(report)), parse_float=lambda x: float(f"{float(x):.5g}"))
    record = {"machine": _machine()} | record
    if wanted:
        stored = benchmark_results()
        if stored["machine"] != record["machine"]:  # The Speed page marks these rows.
            for row in record["headlines"]:
                row["machine"] = record["machine"]
        rows = {(row["work"], row["measure"]): row for row in stored["headlines"]}
        rows |= {(row["work"], row["measure"]): row for row in record["headlines"]}
        record = stored | {
            "headlines": [*rows.values()],
            "tables": stored["tables"] | record["tables"],
        }
    text = json.dumps(record, indent=1, ensure_ascii=False)
    results_file().write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
