"""R's `set.seed` and `sample`, and the global stream behind them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import (
    check_choice,
    check_flag,
    check_number,
    check_whole,
    public,
    refuse,
)
from pytidycv.core.stream import Stream
from pytidycv.core.weighted import weighted_sample

__all__ = ["Stream", "reseed", "sample", "set_seed", "stream_for", "with_seed"]

_LARGEST_SEED = 2**31 - 1
# R's own limit on the items to draw from.
_MOST_ITEMS = 4_500_000_000_000_000
_MOST_DRAWS = 500_000_000

_global_stream = Stream(int.from_bytes(os.urandom(4)))
# Stands in for the global stream inside `with_seed`, in that thread alone.
_local_stream: ContextVar[Stream | None] = ContextVar("local_stream", default=None)


def _check_seed(seed: object) -> int:
    return check_whole("seed", seed, -_LARGEST_SEED, _LARGEST_SEED)


def stream_for(seed: int | None) -> Stream:
    """Return the stream that a `seed=` argument asks for: the global one, or a fresh one."""
    if seed is not None:
        return Stream(_check_seed(seed))
    return _local_stream.get() or _global_stream


def reseed(stream: Stream, seed: int) -> None:
    """Restart a stream in place, as R functions that call `set.seed` themselves do."""
    stream.restart(seed)


@contextmanager
def with_seed(seed: int | None) -> Iterator[None]:
    """Apply a `seed=` argument to code that draws from the global stream, in this thread."""
    if seed is None:
        yield
        return
    token = _local_stream.set(stream_for(seed))
    try:
        yield
    finally:
        _local_stream.reset(token)


@public
def set_seed(seed: int, sample_kind: str | None = None) -> None:
    """Start the global random stream where R's `set.seed(seed)` starts it.

    The streams of numpy and of Python's `random` are left alone.

    Parameters
    ----------
    seed
        A whole number that R accepts: at most 2,147,483,647 in size.
    sample_kind
        "Rejection" (the default at every call) is R's sampler since 3.6. "Rounding" is the one
        before it, which older course notes need.

    Examples
    --------
    >>> set_seed(1)
    >>> sample(10, 3).tolist()
    [8, 3, 6]
    """
    if sample_kind is not None:
        check_choice("sample_kind", sample_kind, ("Rejection", "Rounding"))
    seed, stream = _check_seed(seed), stream_for(None)
    stream.rounding = sample_kind == "Rounding"
    stream.restart(seed)


@public
def sample(
    x: Any,
    size: float | None = None,
    replace: bool = False,
    prob: Any = None,
    *,
    seed: int | None = None,
) -> Any:
    """Draw the items that R's `sample` draws.

    Parameters
    ----------
    x
        A number n, for the positions 0 to n - 1; or a list, range, array or Series of items.
    size
        How many to draw; all of them by default. A fraction is cut off, as in R.
    replace
        Whether an item can be drawn again.
    prob
        A weight for each item. The weights need not sum to 1.
    seed
        Draw as if just after `set_seed(seed)`, and leave the global stream alone.

    Returns
    -------
    An array for a number or a range, a list for a list or tuple, and otherwise the type of `x`.

    Examples
    --------
    >>> sample(392, 4, seed=1).tolist()
    [323, 166, 128, 298]
    >>> sample(["heads", "tails"], 3, replace=True, seed=1)
    ['heads', 'tails', 'heads']
    """
    n = _count_items(x)
    count = n if size is None else int(check_number("size", size, 0))
    if check_flag("replace", replace) is False and count > n:
        advice = "Pass replace=True to draw an item more than once."
        refuse("size", f"at most the number of items, {n:,}", size, advice)
    if count > _MOST_DRAWS:
        refuse("size", f"at most {_MOST_DRAWS:,}", count)
    if count and not n:
        refuse("x", "one item or more", x)
    stream = stream_for(seed)
    if prob is None:
        positions = stream.sample(n, count, replace)
    else:
        weights = _check_weights(prob, n, 1 if replace else max(count, 1))
        positions = weighted_sample(stream, weights, count, replace)
    if isinstance(x, Real):
        return positions
    if isinstance(x, range):
        return x.start + x.step * positions
    if isinstance(x, Sequence):
        return [x[position] for position in positions.tolist()]
    return x.take(positions)


def _count_items(x: Any) -> int:
    if isinstance(x, Real):
        return check_whole("x", x, 0, _MOST_ITEMS)
    if isinstance(x, pd.DataFrame):
        refuse(
            "x", "a number or a sequence", x, "For rows, use data.iloc[sample(len(data), size)]."
        )
    is_array = getattr(x, "ndim", None) == 1 and hasattr(x, "take")
    if isinstance(x, str) or not (is_array or isinstance(x, Sequence)):
        refuse("x", "a number, or a list, range, numpy array or pandas Series", x)
    return len(x)


def _check_weights(prob: Any, n: int, needed: int) -> Floats:
    try:
        weights = np.asarray(prob, dtype=np.float64)
    except (TypeError, ValueError):
        refuse("prob", "a sequence of numbers", prob)
    if weights.shape != (n,):
        refuse("prob", f"one weight for each of the {n:,} items", prob)
    with np.errstate(all="ignore"):
        if not (np.isfinite(weights.sum()) and (weights >= 0).all()):
            refuse("prob", "finite and not negative", prob)
    if np.count_nonzero(weights) < needed:
        refuse("prob", f"above zero for at least {needed:,} of the items", prob)
    return weights
