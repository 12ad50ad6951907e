"""A progress bar that costs a short run nothing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 2


def _is_in_notebook() -> bool:
    return type(sys.stderr).__module__.startswith("ipykernel")


def _is_watched() -> bool:
    """Whether stderr is a terminal or a notebook's cell, rather than a file or a pipe."""
    return _is_in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def show_progress(total: int, unit: str, verbose: bool) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the amount done so far. Only `verbose` puts a bar in a log."""
    due, bar = time.monotonic() + (0 if verbose else _QUIET_SECONDS), None

    def reached(done: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(done - bar.n)
        elif time.monotonic() >= due and done < total and (verbose or _is_watched()):
            # The bar in text: tqdm's notebook widget warns wherever ipywidgets is absent.
            from tqdm import tqdm

            # A notebook paints stderr red.
            file = sys.stdout if _is_in_notebook() else sys.stderr
            bar = tqdm(total=total, initial=done, unit=unit, leave=False, file=file)
            stack.enter_context(bar)

    with ExitStack() as stack:
        reached(0)
        yield reached
