"""Splits and resamples made by hand."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints, bounds_of
from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.errors import DataError, warn
from pytidycv.core.folds import Listed
from pytidycv.core.table import Data, Table, as_frame
from pytidycv.core.wording import counted, listed
from pytidycv.resampling.lazy import Ids
from pytidycv.resampling.resamples import APPARENT, Resamples
from pytidycv.resampling.source import kept, same_data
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
        return _from_positions(x, data)
    if data is not None and assessment is not None:
        refuse("data", "left out when `x` and `assessment` are tables", data)
    first = as_frame(x, "x")
    second = as_frame(data if assessment is None else assessment, "assessment", allow_empty=True)
    frame = _stacked([first, second])
    return Split(frame, Table.of(frame), np.arange(len(first)), np.arange(len(first), len(frame)))


def _from_positions(x: Mapping[str, Any], data: Data) -> Split:
    frame, table = kept(data)
    fitted, held = (_positions(part, x[part], len(frame)) for part in ("analysis", "assessment"))
    if not len(fitted):
        refuse("analysis", "one row position or more", x["analysis"])
    if shared := int(np.isin(held, fitted).sum()):
        warn(
            f"The analysis set also has {counted(shared, 'row')} of the assessment set, so a "
            "model will score better there than on new data."
        )
    return Split(frame, table, fitted, held)


def _positions(name: str, given: Any, n_rows: int) -> Ints:
    rule = f"row positions from 0 to {n_rows - 1:,}"
    try:
        rows = np.array(given)
    except ValueError:
        refuse(name, rule, given)
    if rows.ndim != 1 or rows.dtype.kind not in "iuf":
        advice = "np.flatnonzero(mask) gives positions." if rows.dtype == bool else ""
        refuse(name, rule, given, advice)
    wrong = rows[(rows < 0) | (rows >= n_rows) | (rows != np.floor(rows))]
    if len(wrong):
        refuse(name, rule, wrong[0].item())
    return rows.astype(np.intp)


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Put tables end to end. A column of categories stays one, with the levels of them all."""
    first = frames[0]
    for frame in frames:
        Table.of(frame)
        if odd := first.columns.symmetric_difference(frame.columns, sort=False).tolist():
            raise DataError(
                f"The tables must have the same columns, but not all have {listed(odd)}."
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
    names = _checked_ids(ids, len(every))
    frames, owners = _distinct_frames(every)
    frame, table = every[0].frame, every[0].table
    pairs = [(split.in_id, split.out_id) for split in every]
    if len(frames) > 1:
        frame = _stacked(frames)
        table = Table.of(frame)
        offsets = bounds_of([len(each) for each in frames])[owners]
        pairs = [(a + offset, b + offset) for (a, b), offset in zip(pairs, offsets, strict=True)]
    lags = sorted({split.lag for split in every})
    if len(lags) > 1:
        refuse("splits", "splits that were all made with the same `lag`", lags)
    training, held = zip(*pairs, strict=True)
    folds = Listed(len(frame), training, held, lags[0])
    apparent = names.index(APPARENT) if APPARENT in names else None
    title = "Manual resampling"
    return Resamples(frame, table, folds, "manual_rset", title, Ids(given=names), apparent=apparent)


def _checked_ids(ids: Iterable[str], count: int) -> tuple[str, ...]:
    names = (ids,) if isinstance(ids, str) or not isinstance(ids, Iterable) else tuple(ids)
    if len(names) != count or not all(isinstance(name, str) for name in names):
        refuse("ids", f"{counted(count, 'string')}, one for each split", ids)
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        refuse("ids", "all different", ids, f"Rename {listed(repeated)}.")
    return tuple(map(str, names))


def _distinct_frames(splits: Sequence[Split]) -> tuple[list[pd.DataFrame], list[int]]:
    """Return the tables of the splits, a run of equal ones once, and which each split uses."""
    frames, owners = [splits[0].frame], []
    for split in splits:
        if not same_data(split.frame, frames[-1]):
            frames.append(split.frame)
        owners.append(len(frames) - 1)
    return frames, owners
