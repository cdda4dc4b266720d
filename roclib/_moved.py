"""Keep the earlier names of modules that have moved: saved notebooks and pickles hold them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

# Each package, with the new homes of its own names and of its modules.
_PACKAGES = {
    "roclib.plots": ("rocbook", "rocbook.figures"),
    "roclib.replication": ("rocbook.replication", "rocbook.replication"),
}
# Each module that was moved or merged, with its new name.
_MODULES = {
    "roclib.mlp._classifier": "roclib.mlp._network",
    "roclib.mlp._search": "roclib.mlp._lambdas",
    "roclib.plots._checker": "rocbook.checkers",
    "roclib.plots._differences": "rocbook.figures.differences",
    "roclib.plots._slider": "rocbook.sliders",
    "roclib.plots._table": "rocbook.tables",
    "roclib.plots._theme": "rocbook.theme",
    "roclib.roc._band": "roclib.roc._uncertainty",
    "roclib.roc._delong": "roclib.roc._uncertainty",
    "roclib.roc._guarantee": "roclib.roc._uncertainty",
    "roclib.roc._polyline": "roclib.roc._curve",
    "roclib.roger._kernels.evolution": "roclib._kernels.evolution",
    "roclib.study._cohort": "roclib.study.columns._cohort",
    "roclib.study._features": "roclib.study.model._scorer",
    "roclib.study._findings": "roclib.study.evaluate._findings",
    "roclib.study._folds": "roclib.study.model._fitting",
    "roclib.study._intervals": "roclib.study.evaluate._intervals",
    "roclib.study._model": "roclib.study._risk_model",
    "roclib.study._model_file": "roclib.study.model._model_file",
    "roclib.study._notice": "roclib.study._messages",
    "roclib.study._rules": "roclib.study.columns._rules",
    "roclib.study._scorer": "roclib.study.model._scorer",
}
# Python imports a module's package first, so these remain, with nothing in them.
_EMPTY_PACKAGES = {"roclib.roger._kernels"}


class _Forwarder(MetaPathFinder, Loader):
    """Finds an earlier name, and loads the module that has replaced it."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, _, module = name.rpartition(".")
        if name in _MODULES:
            return ModuleSpec(name, self, loader_state=_MODULES[name])
        if name in _EMPTY_PACKAGES:
            return ModuleSpec(name, self, is_package=True)
        if name in _PACKAGES:
            return ModuleSpec(name, self, loader_state=_PACKAGES[name][0], is_package=True)
        if package in _PACKAGES and find_spec(home := f"{_PACKAGES[package][1]}.{module}"):
            return ModuleSpec(name, self, loader_state=home)
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ in _EMPTY_PACKAGES:
            return
        assert module.__spec__ is not None
        home = import_module(module.__spec__.loader_state)
        if module.__name__ in _PACKAGES:
            vars(module).update(
                {name: getattr(home, name) for name in vars(home).get("__all__", [])}
            )
        else:
            sys.modules[module.__name__] = home


def forward_moved_modules() -> None:
    # First, because `git pull` leaves a moved package's __pycache__ behind, and Python would take
    # that folder for an empty package.
    sys.meta_path.insert(0, _Forwarder())
