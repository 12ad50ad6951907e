"""Splits and resamples made by hand."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import bounds_of
from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.errors import DataError
from pytidycv.core.folds import ListedFolds
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import list_items
from pytidycv.resampling.checks import is_same_data
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset, read_names
from pytidycv.resampling.split import Split


@public
def make_splits(
    x: Mapping[str, Any] | Data, data: Data | None = None, *, assessment: Data | None = None
) -> Split:
    """Make a split from row positions, or from two tables.

    Parameters
    ----------
    x
        A dict of positions, from 0, under "analysis" and "assessment". Or the table to fit to.
    data
        The table that the positions point into.
    assessment
        The table to hold out, when `x` is a table. It may be given second, without its name.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> make_splits({"analysis": range(300), "assessment": range(300, 392)}, auto)
    <Analysis/Assess/Total>
    <300/92/392>
    >>> len(assessment(make_splits(auto.iloc[:300], auto.iloc[300:])))
    92
    """
    if isinstance(x, list | tuple | Mapping):
        if not isinstance(x, Mapping) or set(x) != {"analysis", "assessment"}:
            refuse("x", 'a dict such as {"analysis": [0, 1], "assessment": [2]}, or a table', x)
        if assessment is not None:
            refuse("assessment", "left out when `x` gives positions", assessment)
        return new_rset(data, [(x["analysis"], x["assessment"])]).splits[0]
    if data is not None and assessment is not None:
        refuse("data", "left out when `x` and `assessment` are tables", data)
    first = as_frame(x, "x")
    second = as_frame(data if assessment is None else assessment, "assessment", allow_empty=True)
    frame = _stack_frames([first, second])
    return Split(frame, Table.of(frame), np.arange(len(first)), np.arange(len(first), len(frame)))


def _stack_frames(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Put tables end to end. A column of categories stays one, with the levels of them all."""
    first = frames[0]
    for frame in frames:
        Table.of(frame)
        if odd := first.columns.symmetric_difference(frame.columns, sort=False).tolist():
            raise DataError(
                f"The tables must have the same columns, but not all have {list_items(odd)}."
            )
    types = {}
    for label in first.columns:
        columns = [frame[label].array for frame in frames]
        factors = [each for each in columns if isinstance(each, pd.Categorical)]
        if len(factors) == len(columns):
            levels = dict.fromkeys(level for each in factors for level in each.categories)
            types[label] = pd.CategoricalDtype(list(levels), factors[0].ordered)
    return pd.concat([frame.astype(types) for frame in frames if len(frame)])


@public
def manual_rset(splits: Iterable[Split], ids: Iterable[str]) -> Resamples:
    """Gather splits into resamples.

    Splits of one table share it. Splits of different tables are put end to end.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> manual_rset([initial_time_split(auto, 0.5), initial_time_split(auto, 0.9)], ["a", "b"])
    # Manual resampling
    splits             id
    <split [196/196]>  a
    <split [352/40]>   b
    """
    rule = "a list of splits, such as make_splits() gives"
    if not isinstance(splits, Iterable) or not (every := list(splits)):
        refuse("splits", rule, splits)
    for split in every:
        check_type("splits", split, Split, rule)
    names = read_names(ids, None, len(every))
    frames, owners = _find_distinct_frames(every)
    frame, table = every[0].frame, every[0].table
    pairs = [(split.in_id, split.out_id) for split in every]
    if len(frames) > 1:
        frame = _stack_frames(frames)
        table = Table.of(frame)
        offsets = bounds_of([len(each) for each in frames])[owners]
        pairs = [(a + offset, b + offset) for (a, b), offset in zip(pairs, offsets, strict=True)]
    lags = sorted({split.lag for split in every})
    if len(lags) > 1:
        refuse("splits", "splits that were all made with the same `lag`", lags)
    training, held = zip(*pairs, strict=True)
    folds = ListedFolds(len(frame), training, held, lags[0])
    # The splits own their data already, so it is not copied again.
    return Resamples(frame, table, folds, "manual_rset", "Manual resampling", *names)


def _find_distinct_frames(splits: Sequence[Split]) -> tuple[list[pd.DataFrame], list[int]]:
    """Return the tables of the splits, a run of equal ones once, and which each split uses."""
    frames, owners = [splits[0].frame], []
    for split in splits:
        if not is_same_data(split.frame, frames[-1]):
            frames.append(split.frame)
        owners.append(len(frames) - 1)
    return frames, owners
