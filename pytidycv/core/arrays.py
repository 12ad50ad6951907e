"""Names for the array types, and how arrays are handed out and walked through."""

from collections.abc import Iterator
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = Ints | slice

_Array = TypeVar("_Array", bound=NDArray[Any])

# A block of this many numbers stays in the processor's cache.
_BLOCK_CELLS = 2**19


def read_only(array: _Array) -> _Array:
    """Return a view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Cut rows into slices that fit the cache, yet are tall enough for matrix products."""
    step = max(_BLOCK_CELLS // max(width, 1), 4096)
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


def bounds_of(sizes: Ints | list[int]) -> Ints:
    """Return where each of several runs of the given sizes starts, then where the last ends."""
    bounds = np.zeros(len(sizes) + 1, dtype=np.intp)
    np.cumsum(sizes, out=bounds[1:])
    return bounds
