"""The first split of a project: training rows and test rows."""

import numpy as np
from attrs import evolve

from pytidycv.core.checks import check_whole, public
from pytidycv.core.folds import WindowFolds
from pytidycv.core.table import Data
from pytidycv.resampling.checks import check_both_sides, check_prop, read_data
from pytidycv.resampling.monte_carlo import mc_cv
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.split import TRAIN_TEST, Split


@public
def initial_split(
    data: Data,
    prop: float = 3 / 4,
    strata: str | None = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: int | None = None,
) -> Split:
    """Split the rows at random into a training set and a test set.

    Parameters
    ----------
    data
        A table.
    prop
        The share of the rows to train on. The count is rounded down, in each stratum.
    strata, breaks, pool, seed
        As in `vfold_cv`.

    Examples
    --------
    >>> split = initial_split(load_dataset("Auto"), prop=0.5, seed=1)
    >>> len(training(split)), len(testing(split))
    (196, 196)
    """
    return evolve(mc_cv(data, prop, 1, strata, breaks, pool, seed=seed).splits[0], parts=TRAIN_TEST)


@public
def initial_time_split(data: Data, prop: float = 3 / 4, lag: int = 0) -> Split:
    """Train on the first rows and test on the rest. The rows must be in order of time.

    Parameters
    ----------
    data
        A table.
    prop
        The share of the rows to train on. The count is rounded down.
    lag
        Start the test set this many rows early, for predictors that look back. Those rows are not
        scored.

    Examples
    --------
    >>> initial_time_split(load_dataset("Auto")).out_id[:3].tolist()
    [294, 295, 296]
    """
    frame = read_data(data)
    n = len(frame)
    n_train = int(n * check_prop(prop))
    check_both_sides(prop, n_train, n)
    lag = check_whole("lag", lag, 0, n_train)
    folds = WindowFolds(n, np.array([[0, n_train, n_train - lag, n]]), lag)
    return evolve(new_rset(frame, folds).splits[0], parts=TRAIN_TEST)
