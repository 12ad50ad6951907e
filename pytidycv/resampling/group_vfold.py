"""V-fold cross-validation that keeps groups whole."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_choice, public, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.folds import Partition
from pytidycv.core.random import stream_for
from pytidycv.core.stream import Stream
from pytidycv.core.table import Data
from pytidycv.resampling.checks import read_data
from pytidycv.resampling.groups import RowGroups, read_groups
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.strata import rows_by_code
from pytidycv.resampling.vfold import allocate_labels, check_repeats, check_v, name_folds

# R chooses `v` from the smallest stratum only if that gives this many folds.
_FEWEST_CHOSEN_FOLDS = 5


@public
def group_vfold_cv(
    data: Data,
    group: str | None = None,
    v: int | None = None,
    repeats: int = 1,
    balance: str = "groups",
    *,
    strata: str | None = None,
    pool: float = 0.1,
    seed: int | None = None,
) -> Resamples:
    """Divide groups of rows at random into `v` folds, and hold out each in turn.

    Parameters
    ----------
    data
        A table.
    group
        The column that says which rows belong together.
    v
        The number of folds. By default each group is a fold; with `strata`, there are as many
        folds as the smallest stratum has groups.
    balance
        Give the folds about as many "groups" each, or about as many "observations".
    strata
        A column of classes, constant within each group, to spread evenly over the folds.
    repeats, pool, seed
        As in `vfold_cv`.

    Examples
    --------
    >>> len(group_vfold_cv(load_dataset("Auto"), "year"))
    13
    """
    frame = read_data(data)
    check_choice("balance", balance, ("groups", "observations"))
    groups = read_groups(frame, group, strata, pool)
    count = len(groups) if v is None else check_v(v, len(groups), "groups")
    repeats = check_repeats(repeats, len(frame), count == len(groups))
    stream = stream_for(seed)
    labels = allocate_labels(repeats, len(frame), count)
    for fold_of in labels:
        stratum = groups.draw_strata(stream)
        if v is None and strata is not None:
            count = _choose_v(stratum)
        if balance == "observations":
            folds = _balance_observations(stream, groups, stratum, count)
        elif strata is None:
            folds = stream.sample(len(groups)) % count
        else:
            folds = _balance_groups(stream, stratum, count)
        fold_of[:] = folds[groups.of_row]
    title = f"Group {count}-fold cross-validation"
    ids, id2 = name_folds("Resample", count, repeats)
    partition = Partition(labels, count)
    return new_rset(frame, partition, ids, id2=id2, title=title, scheme="group_vfold_cv")


def _choose_v(stratum: Ints) -> int:
    count = min(map(len, rows_by_code(stratum)))
    if count < _FEWEST_CHOSEN_FOLDS:
        raise ArgumentError(
            "Choose the number of folds with `v`. By default it is the number of groups in the "
            f"smallest stratum, but that has only {count} groups."
        )
    warn(f"`v` is set to {count:,}, the number of groups in the smallest stratum.")
    return count


def _balance_groups(stream: Stream, stratum: Ints, v: int) -> Ints:
    """Deal the folds to one stratum after another, in random order, then shuffle within each."""
    appearance, distinct = pd.factorize(stratum)
    turn = stream.sample(len(distinct)).argsort()[appearance]
    folds = np.empty(len(stratum), np.intp)
    folds[turn.argsort(kind="stable")] = np.arange(len(stratum)) % v
    for each in rows_by_code(stratum):
        folds[each] = folds[each][stream.sample(len(each))]
    return folds


def _balance_observations(stream: Stream, groups: RowGroups, stratum: Ints, v: int) -> Ints:
    """Fill the folds from each stratum's groups in random order, then shuffle the folds."""
    folds = np.empty(len(groups), np.intp)
    for each in rows_by_code(stratum):
        if len(each) < v:
            rule = f"at most the number of groups in the smallest stratum, {len(each):,}"
            refuse("v", rule, v, 'Lower it, or pass balance="groups".')
        shuffled = each[stream.sample(len(each))]
        folds[shuffled] = _fill_folds_evenly(groups.sizes[shuffled], v)
    return stream.sample(v)[pd.factorize(folds)[0]]


def _fill_folds_evenly(sizes: Ints, v: int) -> Ints:
    """Start each fold with one group. Add each later one where it brings a fold nearest 1 / v."""
    folds, filled, total = np.arange(len(sizes)), sizes[:v].astype(np.float64), float(sizes.sum())
    error = abs(filled / total - 1 / v)
    for position, size in enumerate(sizes[v:].tolist(), v):
        new_error = abs((filled + size) / total - 1 / v)
        folds[position] = best = (new_error - error).argmin()
        filled[best] += size
        error[best] = new_error[best]
    return folds
