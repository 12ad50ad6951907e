"""`new_rset`: the one way from a scheme's rows to resamples."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from pytidycv.core.arrays import Ints, read_only
from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.folds import Folds, ListedFolds
from pytidycv.core.table import Data, Table, snapshot
from pytidycv.core.wording import count_noun, list_items
from pytidycv.resampling.checks import MOST_POSITIONS, MOST_TIMES, read_data
from pytidycv.resampling.lazy import Ids
from pytidycv.resampling.resamples import Resamples

_PAIRS = "pairs of row positions, as in [(analysis, assessment), ...]"


@public
def new_rset(
    data: Data,
    splits: Iterable[tuple[Any, Any]] | Folds,
    ids: str | Iterable[str] = "Resample",
    *,
    id2: Iterable[str] | None = None,
    title: str = "Manual resampling",
    scheme: str = "rset",
) -> Resamples:
    """Make resamples from row positions. Every scheme, yours or built in, ends with this.

    Parameters
    ----------
    data
        A table. The resamples hold one copy of it.
    splits
        For each resample, a pair: the positions of the rows to fit to, and of those to hold out.
        None holds out all the other rows. A scikit-learn splitter's `split()` gives such pairs.
    ids
        A prefix to number, or a name for each resample. One named "Apparent" is left out of means.
    id2
        A second name for each, such as the fold within a repeat.
    title, scheme
        The heading that is printed, and the name of the function that makes these resamples.

    Examples
    --------
    >>> new_rset(load_dataset("Auto"), [(range(300), None)], "Start", title="Early cars")
    # Early cars
    splits            id
    <split [300/92]>  Start1
    """
    frame = read_data(data)
    check_type("title", title, str, "a string")
    check_type("scheme", scheme, str, "a string")
    folds = splits if isinstance(splits, Folds) else _read_pairs(splits, len(frame))
    names = read_names(Ids(ids, len(folds)) if isinstance(ids, str) else ids, id2, len(folds))
    frame = snapshot(frame)
    return Resamples(frame, Table.of(frame), folds, scheme, title, *names)


def read_names(ids: Iterable[str], id2: Iterable[str] | None, count: int) -> tuple[Ids, Ids | None]:
    """Return `id` and `id2`, which together must tell the resamples apart."""
    first = _read_ids("ids", ids, count)
    second = None if id2 is None else _read_ids("id2", id2, count)
    names = first.given if second is None else zip(first.given, second.given, strict=False)
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        refuse("ids", "all different", ids, f"Rename {list_items(repeated)}.")
    return first, second


def _read_ids(argument: str, ids: Iterable[str], count: int) -> Ids:
    if isinstance(ids, Ids) and len(ids) == count:
        return ids
    names = (ids,) if isinstance(ids, str) or not isinstance(ids, Iterable) else tuple(ids)
    if len(names) != count or not all(isinstance(name, str) for name in names):
        refuse(argument, f"{count_noun(count, 'string')}, one for each split", ids)
    return Ids(given=tuple(map(str, names)))


def _read_pairs(splits: Any, n_rows: int) -> ListedFolds:
    """Check and copy the positions of each resample's two parts."""
    if not isinstance(splits, Iterable):
        refuse("splits", _PAIRS, splits)
    training, held, stored, shared = [], [], 0, 0
    for pair in splits:
        if not (isinstance(pair, list | tuple) and len(pair) == 2):
            advice = "To gather splits, use manual_rset()." * hasattr(pair, "in_id")
            refuse("splits", _PAIRS, pair, advice)
        fitted = _read_positions("analysis", pair[0], n_rows)
        scored = None if pair[1] is None else _read_positions("assessment", pair[1], n_rows)
        if not len(fitted):
            refuse("analysis", "one row position or more", pair[0])
        training.append(fitted)
        held.append(scored)
        stored += len(fitted)
        if scored is not None:
            stored += len(scored)
            shared = max(shared, int(np.isin(scored, fitted, kind="table").sum()))
        if stored > MOST_POSITIONS or len(training) > MOST_TIMES:
            raise ArgumentError(
                f"`splits` can hold at most {MOST_TIMES:,} resamples and {MOST_POSITIONS:,} row "
                "positions. Make fewer resamples."
            )
    if not training:
        refuse("splits", f"one or more {_PAIRS}", splits)
    if shared:
        warn(
            f"The analysis set also has {count_noun(shared, 'row')} of the assessment set, so a "
            "model will score better there than on new data."
        )
    return ListedFolds(n_rows, tuple(training), tuple(held))


def _read_positions(name: str, given: Any, n_rows: int) -> Ints:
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
    return read_only(rows.astype(np.int32))
