"""Settings for nbval."""

import pytest


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Notebooks store only the line of text of a slider or a card to tick."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += (
            "application/javascript",
            "application/vnd.plotly.v1+json",
            "image/svg+xml",
        )
