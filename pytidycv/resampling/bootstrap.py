"""The bootstrap."""

import numpy as np

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_flag, public
from pytidycv.core.folds import ListedFolds
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data
from pytidycv.resampling.checks import check_times, read_data
from pytidycv.resampling.draws import draw_rows
from pytidycv.resampling.lazy import Ids
from pytidycv.resampling.resamples import APPARENT, Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.strata import read_strata


@public
def bootstraps(
    data: Data,
    times: int = 25,
    strata: str | None = None,
    breaks: int = 4,
    pool: float = 0.1,
    apparent: bool = False,
    *,
    seed: int | None = None,
) -> Resamples:
    """Draw as many rows as there are, with replacement, and hold out those never drawn.

    Parameters
    ----------
    data
        A table.
    times
        The number of samples.
    strata, breaks, pool, seed
        As in `vfold_cv`.
    apparent
        Add a last resample, "Apparent", that is fitted and scored on all the rows.

    Examples
    --------
    >>> bootstraps(load_dataset("Auto"), times=2, apparent=True).id
    ['Bootstrap1', 'Bootstrap2', 'Apparent']
    """
    frame = read_data(data)
    n = len(frame)
    times, apparent = check_times("times", times, n), check_flag("apparent", apparent)
    classes = read_strata(frame, strata, breaks, pool)
    drawn = draw_rows(stream_for(seed), n, classes, 1, times, replace=True)
    whole: list[Ints] = [np.arange(n)] if apparent else []
    folds = ListedFolds(n, (*drawn, *whole), (*[None] * times, *whole))
    title = "Bootstrap sampling" + " using stratification" * (strata is not None)
    title += " with apparent sample" * apparent
    ids = Ids("Bootstrap", times, (APPARENT,) * apparent)
    return new_rset(frame, folds, ids, title=title, scheme="bootstraps")
