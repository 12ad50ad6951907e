"""Compiling with numba. Import this, and any module of kernels, only where a kernel is called."""

import functools
import inspect
import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
# For each module of compiled code, a checksum of its source and of the compiled code it imports.
_checksums: dict[str, int] = {}
# For each kernel, what to say when it is not in the cache.
_notices: dict[Any, str] = {}

_CACHED = "pytidycv is compiling this model's code. It takes some seconds, the first time only."
_UNCACHED = (
    "pytidycv is compiling this model's code, which takes some seconds. To keep the result for "
    "next time, set the environment variable NUMBA_CACHE_DIR to a folder that you can write to."
)


def kernel(**options: Any) -> Callable[[_Function], _Function]:
    """Compile a function at its first call, and cache it on disk. `options` go to `numba.njit`.

    In a read-only installation numba keeps the cache in the user's own cache folder.
    """

    def decorate(function: _Function) -> _Function:
        # numba names the cache after the function, and renews it only when its own file changes.
        function.__qualname__ += f"_{_module_checksum(function):x}"
        njit: Any = functools.partial(numba.njit, **_OPTIONS | options)
        try:
            compiled, notice = njit(cache=True)(function), _CACHED
        except RuntimeError:
            # There is no folder to write a cache to.
            compiled, notice = njit()(function), _UNCACHED
        _notices[compiled] = notice
        return cast(_Function, compiled)

    return decorate


def subroutine(**options: Any) -> Callable[[_Function], _Function]:
    """Mark a function that only kernels call. It compiles sooner, and is cached within them."""

    def decorate(function: _Function) -> _Function:
        _module_checksum(function)
        return register_jitable(**_OPTIONS | options)(function)

    return decorate


def _module_checksum(function: Callable[..., Any]) -> int:
    module = function.__module__
    if module not in _checksums:
        imported = {getattr(each, "__module__", None) for each in function.__globals__.values()}
        others = sorted(checksum for name, checksum in _checksums.items() if name in imported)
        source = Path(inspect.getfile(function)).read_bytes()
        _checksums[module] = zlib.crc32(source + repr(others).encode())
    return _checksums[module]


@functools.cache
def _say_once(notice: str) -> None:
    print(notice, file=sys.stderr, flush=True)


class _CompileListener(event.Listener):
    """Explains the wait. numba's Event API reports only what it did not find in the cache."""

    def on_start(self, compiling: Any) -> None:
        if notice := _notices.get(compiling.data["dispatcher"]):
            _say_once(notice)

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())  # type: ignore[no-untyped-call]
