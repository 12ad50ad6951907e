"""R's `set.seed`, and the stream that a `seed=` argument asks for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pytidycv.core.checks import check_choice, check_whole, public
from pytidycv.core.stream import Stream

_LARGEST_SEED = 2**31 - 1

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
