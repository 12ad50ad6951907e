"""Training, validation and test rows."""

from collections.abc import Sequence

import numpy as np

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_number, check_type, public, refuse
from pytidycv.core.errors import record_warnings, warn
from pytidycv.core.folds import WindowFolds
from pytidycv.core.random import stream_for
from pytidycv.core.table import Data, Table, snapshot
from pytidycv.resampling.checks import check_both_sides, check_prop, read_data
from pytidycv.resampling.draws import draw_rows
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.split import ThreeWaySplit
from pytidycv.resampling.strata import read_strata


@public
def initial_validation_split(
    data: Data,
    prop: Sequence[float] = (0.6, 0.2),
    strata: str | None = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: int | None = None,
) -> ThreeWaySplit:
    """Split the rows at random into a training set, a validation set and a test set.

    Parameters
    ----------
    data
        A table.
    prop
        The shares of the rows for training and for validation. The rest are for testing.
    strata, breaks, pool, seed
        As in `vfold_cv`.

    Examples
    --------
    >>> split = initial_validation_split(load_dataset("Auto"), prop=(0.5, 0.25))
    >>> len(training(split)), len(validation(split)), len(testing(split))
    (196, 98, 98)
    """
    frame = snapshot(read_data(data))
    for_training, for_validation = _check_shares(prop)
    pool = check_number("pool", pool, 0, 1)
    stream = stream_for(seed)

    def divide(rows: Ints, share: float, pool: float) -> tuple[Ints, Ints, list[str]]:
        with record_warnings() as notes:
            part = frame if strata is None else frame.take(rows)
            classes = read_strata(part, strata, breaks, pool)
        taken = draw_rows(stream, len(rows), classes, share, 1, replace=False)[0]
        check_both_sides(prop, len(taken), len(rows))
        return np.sort(rows[taken]), np.delete(rows, taken), notes

    train, rest, notes = divide(np.arange(len(frame)), for_training, pool)
    # R scales `pool`, like the share to draw, by the share of the rows that is left.
    left = 1 - for_training
    valid, test, later_notes = divide(rest, for_validation / left, min(pool / left, 1))
    if notes or later_notes:
        warn(notes[0] if notes else f"In splitting off the test rows: {later_notes[0]}")
    return ThreeWaySplit(frame, Table.of(frame), train, test, valid, (for_training, for_validation))


def _check_shares(prop: Sequence[float]) -> tuple[float, float]:
    if not isinstance(prop, list | tuple | np.ndarray) or len(prop) != 2:
        refuse("prop", "two shares, for training and validation, such as (0.6, 0.2)", prop)
    first, second = map(check_prop, prop)
    if first + second >= 1:
        refuse("prop", "two shares that sum to less than 1, to leave rows for testing", prop)
    return first, second


@public
def validation_set(split: ThreeWaySplit) -> Resamples:
    """Make one resample that fits to the training rows and holds out the validation rows.

    Its data is those rows, in that order: the test rows are out of its reach.

    Examples
    --------
    >>> validation_set(initial_validation_split(load_dataset("Auto")))
    # Validation Set (0.75/0.25)
    splits            id
    <split [235/78]>  validation
    """
    check_type("split", split, ThreeWaySplit, "a split from initial_validation_split()")
    frame = split.frame.take(np.concatenate([split.in_id, split.validation_id]))
    n, n_train = len(frame), len(split.in_id)
    folds = WindowFolds(n, np.array([[0, n_train, n_train, n]]))
    share = split.prop[0] / sum(split.prop)
    title = f"Validation Set ({share:.2g}/{1 - share:.2g})"
    return new_rset(frame, folds, ["validation"], title=title, scheme="validation_set")
