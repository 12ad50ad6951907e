"""Compiling with numba. Import this, and any module of kernels, only where a kernel is called."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[_Function], _Function]:
    """Compile a function at its first call, and cache it on disk. `options` go to `numba.njit`."""
    compile: Any = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
    return compile  # type: ignore[no-any-return]
