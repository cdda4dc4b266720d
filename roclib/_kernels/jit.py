"""The two decorators that compile a function, and a cache that cannot stop a fit."""

import hashlib
import pickle
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels work in arrays that their callers own, so reference counting (NRT) is switched off.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # With no writable folder, or a Numba whose private classes have changed, there is no cache,
    # and each process compiles for itself.
    with suppress(Exception):
        compiled._cache = _SafeCache(function, compiled._cache)
    return compiled


def helper(function: Function) -> Function:
    """Compile a function that only kernels may call: it has no entry point for Python."""
    return numba.extending.register_jitable(forceinline=True, **_OPTIONS)(function)


@cache
def _digest_of_sources() -> bytes:
    """Numba watches one file per kernel, but ours include code from each other."""
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


class _SafeCache:
    """Numba's cache with our own files. Any failure to load or save only costs a compilation.

    Everything private to Numba is imported and called inside a guard, since any release may
    change it. The disk may also have filled up, or the folder gone, since import.
    """

    def __init__(self, function: Callable[..., Any], no_cache: Any) -> None:
        from numba.core.caching import FunctionCache

        self._no_cache = no_cache
        self._inner = inner = FunctionCache(function)
        # This fails if the attribute is renamed. Numba's own files would go stale unnoticed.
        del inner._cache_file
        inner._cache_file = _CheckedFiles(Path(inner.cache_path), inner._impl.filename_base)

    def load_overload(self, *args: Any, **kwargs: Any) -> Any:
        with suppress(Exception):
            return self._inner.load_overload(*args, **kwargs)
        return None

    def save_overload(self, *args: Any, **kwargs: Any) -> None:
        with suppress(Exception):
            self._inner.save_overload(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        """Whatever else Numba asks of a cache gets the answer of a cache that stores nothing."""
        return getattr(self._no_cache, name)


class _CheckedFiles:
    """A file per entry and no index, so that nothing is unpickled before its checksum passes.

    A damaged or stale entry counts as absent: damaged machine code would crash the process.
    """

    def __init__(self, folder: Path, prefix: str) -> None:
        self._folder, self._prefix = folder, prefix
        self._stamp = numba.__version__.encode() + _digest_of_sources()

    def save(self, key: Any, data: Any) -> None:
        from numba.core.serialize import dumps

        payload = dumps((key, data))
        # Another process may be reading the entry, so it is replaced in one step.
        draft = self._folder / f"{uuid.uuid4().hex}.tmp"
        try:
            draft.write_bytes(self._checksum(payload) + payload)
            draft.replace(self._path(key))
        finally:
            draft.unlink(missing_ok=True)

    def load(self, key: Any) -> Any:
        content = self._path(key).read_bytes()
        checksum, payload = content[:32], content[32:]
        if checksum != self._checksum(payload):
            return None
        stored_key, data = pickle.loads(payload)
        return data if stored_key == key else None

    def _path(self, key: Any) -> Path:
        name = hashlib.sha256(repr(key).encode()).hexdigest()[:16]
        return self._folder / f"{self._prefix}.{name}.nbc"

    def _checksum(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._stamp + payload).digest()
