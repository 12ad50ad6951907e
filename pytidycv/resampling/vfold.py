"""V-fold cross-validation."""

import numpy as np

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_whole, public, refuse
from pytidycv.core.errors import warn
from pytidycv.core.folds import Partition
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data
from pytidycv.resampling.checks import check_times, read_data
from pytidycv.resampling.lazy import Ids
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.strata import read_strata


@public
def vfold_cv(
    data: Data,
    v: int = 10,
    repeats: int = 1,
    strata: str | None = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: int | None = None,
) -> Resamples:
    """Divide the rows at random into `v` folds, and hold out each in turn.

    Parameters
    ----------
    data
        A table.
    v
        The number of folds, from 2 to the number of rows, which is leave-one-out.
    repeats
        How many times to divide the rows afresh.
    strata
        A column whose values are to be spread evenly over the folds.
    breaks
        The number of quantile bins that a numeric `strata` is cut into.
    pool
        Classes of `strata` with a smaller share of the rows join the others at random.
    seed
        Draw as if just after `set_seed(seed)`, and leave the global stream alone.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), v=5, strata="mpg", seed=1)
    >>> folds.id
    ['Fold1', 'Fold2', 'Fold3', 'Fold4', 'Fold5']
    """
    frame = read_data(data)
    n = len(frame)
    v = check_v(v, n, "rows")
    repeats = check_repeats(repeats, n, v == n)
    classes = read_strata(frame, strata, breaks, pool)
    stream = stream_for(seed)
    labels = allocate_labels(repeats, n, v)
    for fold_of in labels:
        if classes is None:
            fold_of[:] = stream.sample(n) % v
        else:
            for rows in classes.draw_members(stream):
                fold_of[rows] = stream.sample(len(rows)) % v
    if classes is not None:
        v = _count_filled_folds(labels, v)
    title = f"{v}-fold cross-validation"
    title += f" repeated {repeats} times" * (repeats > 1)
    title += " using stratification" * (strata is not None)
    ids, id2 = name_folds("Fold", v, repeats)
    return new_rset(frame, Partition(labels, v), ids, id2=id2, title=title, scheme="vfold_cv")


def _count_filled_folds(labels: Ints, v: int) -> int:
    """Each stratum is dealt from the first fold on, so small strata do not reach the last."""
    reached = labels.max(axis=1).astype(np.intp) + 1
    filled = int(reached.min())
    if filled < 2 or filled < reached.max():
        advice = "Lower it, or leave out `strata`."
        refuse("v", f"at most the size of the largest stratum, {filled:,}", v, advice)
    if filled < v:
        warn(f"There are {filled:,} folds, not {v:,}: no stratum has more rows than that.")
    return filled


def check_v(v: object, count: int, units: str) -> int:
    """Return a number of folds that so many rows or groups can fill."""
    folds = check_whole("v", v, 2)
    if folds > count:
        refuse("v", f"at most the number of {units}, {count:,}", v)
    return folds


def check_repeats(repeats: object, n_rows: int, one_by_one: bool) -> int:
    """Return a number of repeats, unless they could only be copies of each other."""
    times = check_times("repeats", repeats, n_rows)
    if times > 1 and one_by_one:
        advice = "Every repeat would have the same folds. Choose a smaller `v`."
        refuse("repeats", "1 when each fold is one row or one group", repeats, advice)
    return times


def allocate_labels(repeats: int, n_rows: int, v: int) -> Ints:
    """Return room for each row's fold, in the narrowest signed type that also holds `v`."""
    return np.empty((repeats, n_rows), np.min_scalar_type(-v - 1))


def name_folds(prefix: str, v: int, repeats: int) -> tuple[Ids, Ids | None]:
    """Return `id` and `id2`."""
    folds = Ids(prefix, v, times=repeats)
    return (Ids("Repeat", repeats, each=v), folds) if repeats > 1 else (folds, None)
