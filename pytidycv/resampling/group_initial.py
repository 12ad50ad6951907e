"""A training set and a test set that share no group."""

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import public
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data
from pytidycv.resampling.checks import check_both_sides, check_prop, read_data
from pytidycv.resampling.groups import read_groups
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.split import TRAIN_TEST, Split
from pytidycv.resampling.strata import rows_by_code


@public
def group_initial_split(
    data: Data,
    group: str,
    prop: float = 3 / 4,
    *,
    strata: str | None = None,
    pool: float = 0.1,
    seed: int | None = None,
) -> Split:
    """Split groups of rows at random into a training set and a test set.

    Parameters
    ----------
    data
        A table.
    prop
        The share of the rows to train on, as nearly as whole groups allow.
    group, strata, pool, seed
        As in `group_vfold_cv`.

    Examples
    --------
    >>> split = group_initial_split(load_dataset("Auto"), "year", seed=1)
    >>> set(training(split)["year"]) & set(testing(split)["year"])
    set()
    """
    frame = read_data(data)
    prop = check_prop(prop)
    groups = read_groups(frame, group, strata, pool)
    stream = stream_for(seed)
    is_chosen = np.zeros(len(groups), bool)
    for each in rows_by_code(groups.draw_strata(stream)):
        shuffled = each[stream.sample(len(each))]
        is_chosen[shuffled[: _count_nearest(groups.sizes[shuffled], prop)]] = True
    # R goes on to shuffle its list of splits, which costs a draw although there is only one.
    stream.sample(1)
    trains = is_chosen[groups.of_row]
    check_both_sides(prop, int(trains.sum()), len(frame))
    return evolve(new_rset(frame, [(np.flatnonzero(trains), None)]).splits[0], parts=TRAIN_TEST)


def _count_nearest(sizes: Ints, prop: float) -> int:
    """Count the first groups, one at least, whose share is nearest `prop`. A tie takes more."""
    distance = abs(sizes.cumsum() / sizes.sum() - prop)
    return len(sizes) - int(distance[::-1].argmin())
