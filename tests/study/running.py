"""The `roclib` command, and two ways to skip the slow parts of a study."""

from importlib.metadata import entry_points

from roclib.study.evaluate import _cross_validation
from roclib.study.report import _figures

main = entry_points(group="console_scripts")["roclib"].load()


class FittingBeganError(Exception):
    """The study accepted its table and its options."""


def stop_before_fitting(monkeypatch):
    """Make a study raise FittingBeganError when it has checked its input."""

    def stop(*_):
        raise FittingBeganError

    monkeypatch.setattr(_cross_validation, "plan", stop)


def skip_figures(monkeypatch):
    """Make a report write a placeholder for each of its figures."""

    def render(found, formats, most):
        return {name: {"svg": b"figure"} for name, *_ in _figures._figures(found, most)}

    monkeypatch.setattr(_figures, "render", render)
