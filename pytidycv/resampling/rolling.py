"""Resamples whose origin rolls forward through time."""

import numpy as np

from pytidycv.core.checks import check_flag, check_whole, public
from pytidycv.core.errors import DataError
from pytidycv.core.folds import WindowFolds
from pytidycv.core.table import Data
from pytidycv.resampling.checks import read_data
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset


@public
def rolling_origin(
    data: Data,
    initial: int = 5,
    assess: int = 1,
    cumulative: bool = True,
    skip: int = 0,
    lag: int = 0,
) -> Resamples:
    """Fit to the rows up to a point and hold out the next, then move the point on.

    Parameters
    ----------
    data
        A table whose rows are in order of time.
    initial
        The number of rows that the first resample fits to.
    assess
        The number of rows held out.
    cumulative
        Whether the rows fitted to grow from the start, or stay `initial` in number.
    skip
        The number of points to pass over between resamples.
    lag
        Start the held-out rows this many rows early, for predictors that look back. Those rows
        are not scored.

    Examples
    --------
    >>> rolling_origin(load_dataset("Auto"), initial=300, assess=40, skip=39)
    # Rolling origin forecast resampling
    splits            id
    <split [300/40]>  Slice1
    <split [340/40]>  Slice2
    """
    frame = read_data(data)
    n = len(frame)
    initial, assess = check_whole("initial", initial), check_whole("assess", assess)
    skip, lag = check_whole("skip", skip, 0), check_whole("lag", lag, 0, initial)
    if initial + assess > n:
        raise DataError(
            f"`initial` and `assess` need {initial + assess:,} rows, but `data` has {n:,}. "
            "Lower one of them."
        )
    origins = np.arange(initial, n - assess + 1, min(skip + 1, n))
    starts = np.zeros_like(origins) if check_flag("cumulative", cumulative) else origins - initial
    folds = WindowFolds(n, np.column_stack([starts, origins, origins - lag, origins + assess]), lag)
    title = "Rolling origin forecast resampling"
    return new_rset(frame, folds, "Slice", title=title, scheme="rolling_origin")
