"""The timings that `make bench` stores, and that the chapter on speed reports."""

import json
from pathlib import Path
from typing import Any

from roclib import datasets


def results_file() -> Path:
    """The file that holds the timings."""
    return datasets.folder() / "speed.json"


def benchmark_results() -> dict[str, Any]:
    """What `make bench` last measured."""
    return json.loads(results_file().read_bytes())
