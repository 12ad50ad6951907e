"""A progress bar that costs a short run nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 2


@contextmanager
def progress(total: int, unit: str, verbose: bool) -> Iterator[Callable[[int], None]]:
    """Give a function to call with the amount done so far."""
    due, bar = time.monotonic() + (0 if verbose else _QUIET_SECONDS), None

    def reached(done: int) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(done - bar.n)
        elif time.monotonic() >= due and done < total:
            from tqdm import tqdm

            bar = stack.enter_context(tqdm(total=total, initial=done, unit=unit, leave=False))

    with ExitStack() as stack:
        reached(0)
        yield reached
