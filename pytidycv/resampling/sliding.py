"""Resamples from a window that slides along the rows."""

import math

import numpy as np

from pytidycv.core.checks import check_flag, check_whole, public
from pytidycv.core.errors import DataError
from pytidycv.core.folds import Windows
from pytidycv.core.table import Data
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.source import read_data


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
    start = check_whole("assess_start", assess_start)
    back, stop = (
        check_reach("lookback", lookback, 0),
        check_reach("assess_stop", assess_stop, start),
    )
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
    folds = Windows(n, edges.clip(0, n))
    title = "Sliding window resampling"
    return new_rset(frame, folds, "Slice", title=title, scheme="sliding_window")


def check_reach(name: str, value: object, low: int) -> int | None:
    """Return a number of rows or periods, or None for no limit."""
    return None if isinstance(value, float) and value == math.inf else check_whole(name, value, low)
