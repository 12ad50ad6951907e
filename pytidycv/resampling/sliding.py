"""Resamples from a window that slides along the rows."""

import math

import numpy as np

from pytidycv.core.checks import check_flag, check_whole, public
from pytidycv.core.errors import DataError
from pytidycv.core.folds import WindowFolds
from pytidycv.core.table import Data
from pytidycv.resampling.checks import read_data
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset


@public
def sliding_window(
    data: Data,
    *,
    lookback: float = 0,
    assess_start: int = 1,
    assess_stop: float = 1,
    complete: bool = True,
    step: int = 1,
    skip: int = 0,
) -> Resamples:
    """Fit to each row and those just before it, and hold out some that follow.

    Parameters
    ----------
    data
        A table whose rows are in order of time.
    lookback
        The number of earlier rows to fit to as well; `math.inf` for all of them.
    assess_start, assess_stop
        The first and last row held out, counted on from the current row. The last may be
        `math.inf`.
    complete
        Whether to leave out the first windows, which have fewer than `lookback` earlier rows.
    step
        Keep one window in this many.
    skip
        The number of windows to drop from the start, before `step` applies.

    Examples
    --------
    >>> sliding_window(load_dataset("Auto"), lookback=199, assess_stop=50, step=100)
    # Sliding window resampling
    splits            id
    <split [200/50]>  Slice1
    <split [200/50]>  Slice2
    """
    frame = read_data(data)
    n = len(frame)
    back, start, stop = check_window(lookback, assess_start, assess_stop)
    step, skip = check_whole("step", step), check_whole("skip", skip, 0)
    first = skip + ((back or 0) if check_flag("complete", complete) else 0)
    end = n - (stop or 0)
    if first >= end:
        raise DataError(
            f"The first window needs {n + first - end + 1:,} rows, but `data` has {n:,}. "
            "Lower `lookback`, `assess_stop` or `skip`."
        )
    current = np.arange(first, end, min(step, n))
    earliest = current - (n if back is None else min(back, n))
    edges = np.column_stack(
        [earliest, current + 1, current + min(start, n), current + (stop or n) + 1]
    )
    folds = WindowFolds(n, edges.clip(0, n))
    title = "Sliding window resampling"
    return new_rset(frame, folds, "Slice", title=title, scheme="sliding_window")


def check_window(
    lookback: object, assess_start: object, assess_stop: object
) -> tuple[int | None, int, int | None]:
    """Return each as a number of rows or periods, or as None for no limit."""
    start = check_whole("assess_start", assess_start)
    back = None if is_endless(lookback) else check_whole("lookback", lookback, 0)
    stop = None if is_endless(assess_stop) else check_whole("assess_stop", assess_stop, start)
    return back, start, stop


def is_endless(span: object) -> bool:
    return isinstance(span, float) and span == math.inf
