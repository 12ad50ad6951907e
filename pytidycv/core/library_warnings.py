"""Other libraries' warnings, passed on as our own so that resampling can note them."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any

from pytidycv.core.errors import warn

_caught: ContextVar[list[str] | None] = ContextVar("caught", default=None)


class _WarningRouter:
    """Sends each warning to the thread that caused it.

    Python has one set of warning filters for all threads, so blocks of `catch_warnings` that
    overlap restore each other's. Here the first thread in opens one block, and the last closes it.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._block = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._block.enter_context(warnings.catch_warnings(action="always"))
                self._show_as_before, warnings.showwarning = warnings.showwarning, self._show
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._block.close()

    def _show(self, message: Warning | str, *place: Any, **keywords: Any) -> None:
        if (caught := _caught.get()) is None:
            self._show_as_before(message, *place, **keywords)
        else:
            caught.append(str(message))


_ROUTER = _WarningRouter()


@contextmanager
def pass_on_warnings() -> Iterator[None]:
    """Hand the warnings that this thread causes to `warn`, once each."""
    caught: list[str] = []
    token = _caught.set(caught)
    try:
        with _ROUTER:
            yield
    finally:
        _caught.reset(token)
    for message in dict.fromkeys(caught):
        warn(message)
