"""Resamples within resamples."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.errors import DataError, record_warnings, warn
from pytidycv.core.folds import Folds, Partition, WindowFolds
from pytidycv.core.random import with_seed
from pytidycv.core.table import Data, as_frame, lazy_copy
from pytidycv.resampling.checks import MOST_POSITIONS, is_same_data
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.split import Split

_Scheme = Callable[[pd.DataFrame], Resamples]
# An empty array takes as much memory as this many positions.
_POSITIONS_PER_ARRAY = 32
_SCHEME_RULE = "a function of the data that gives resamples, such as lambda d: vfold_cv(d, v=5)"


@frozen(eq=False)
class InnerFolds(Folds):
    """Folds of some of the rows, told in positions of the whole."""

    n_rows: int
    inner: Folds
    # The distinct rows that were divided, and how many copies of each there are.
    rows: Ints
    copies: Ints | None

    @property
    def lag(self) -> int:  # type: ignore[override]
        return self.inner.lag

    def __len__(self) -> int:
        return len(self.inner)

    def in_id(self, index: int) -> Ints:
        return self._find_in_whole(self.inner.in_id(index))

    def out_id(self, index: int) -> Ints:
        return self._find_in_whole(self.inner.out_id(index))

    def _find_in_whole(self, positions: Ints) -> Ints:
        rows = self.rows[positions]
        return rows if self.copies is None else rows.repeat(self.copies[positions])


@public
def nested_cv(
    data: Data, outside: Resamples | _Scheme, inside: _Scheme, *, seed: int | None = None
) -> Resamples:
    """Resample each resample's analysis rows again, to tune without its held-out rows.

    The inner resamples are in `.inner_resamples`, and their positions point into the whole data.
    Copies of a row in a bootstrap sample stay on one side of every inner split.

    Parameters
    ----------
    data
        A table.
    outside
        Resamples of `data`, or a function that makes them from it.
    inside
        A function that makes resamples of the table that it is given.
    seed
        Call the functions as if just after `set_seed(seed)`, and leave the global stream alone.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> nested = nested_cv(auto, vfold_cv(auto, v=4), lambda d: vfold_cv(d, v=3))
    >>> len(analysis(nested.inner_resamples[0].splits[0]))
    196
    """
    frame = as_frame(data)
    if not callable(inside):
        refuse("inside", _SCHEME_RULE, inside)
    with with_seed(seed):
        outer = _apply_scheme(frame, "outside", outside)
        with record_warnings() as notes:
            inner = tuple(_divide_each(outer, inside))
    # The inner schemes say much the same for each outer split.
    if notes:
        warn(f"In the inner resamples: {notes[0]}")
    title = f"Nested resampling:\n outer: {outer.title}\n inner: {inner[0].title}"
    return evolve(outer, title=title, inner_resamples=inner)


def _apply_scheme(frame: pd.DataFrame, name: str, scheme: Any) -> Resamples:
    made = scheme(lazy_copy(frame)) if callable(scheme) else scheme
    resamples = check_type(name, made, Resamples, _SCHEME_RULE)
    if resamples.inner_resamples is not None:
        refuse(name, "a scheme that is not nested itself", made)
    if not is_same_data(resamples.frame, frame):
        expected = "the table that it is given" if callable(scheme) else "`data`"
        raise DataError(
            f"`{name}` must divide {expected}, with the same rows and columns in the same order. "
            "Sort or filter the data before nested_cv()."
        )
    return resamples


def _divide_each(outer: Resamples, inside: _Scheme) -> Iterator[Resamples]:
    """Yield the inner resamples, unless those made so far show that all would not fit in memory."""
    stored = 0
    for position in range(len(outer)):
        inner = divide_rows(outer, outer.folds.in_id(position), inside)
        size = _count_positions(inner.folds)
        if (expected := stored + size * (len(outer) - position)) > MOST_POSITIONS:
            raise DataError(
                f"{len(outer):,} outer resamples with {len(inner):,} inside each would hold about "
                f"{expected:,} row positions, and the limit is {MOST_POSITIONS:,}. Make fewer "
                "in `outside` or `inside`."
            )
        stored += size
        yield inner


def _count_positions(folds: Folds) -> int:
    if isinstance(folds, InnerFolds):
        return _count_positions(folds.inner) + 4 * len(folds.rows) + 10 * _POSITIONS_PER_ARRAY
    if isinstance(folds, Partition):
        return folds.labels.size
    if isinstance(folds, WindowFolds):
        return 2 * folds.edges.size
    return len(folds) * (folds.n_rows + _POSITIONS_PER_ARRAY)


def divide_rows(whole: Resamples | Split, rows: Ints, inside: _Scheme) -> Resamples:
    """Resample some rows of the data. The copies of a row are divided as one."""
    codes, distinct = pd.factorize(rows)
    copies = np.bincount(codes) if len(distinct) < len(rows) else None
    inner = _apply_scheme(whole.frame.take(distinct), "inside", inside)
    if copies is not None and inner.folds.lag:
        raise DataError("`inside` cannot use `lag`, because `outside` draws rows more than once.")
    folds = InnerFolds(len(whole.frame), inner.folds, distinct, copies)
    repeated = None if copies is None else rows
    return evolve(inner, frame=whole.frame, table=whole.table, folds=folds, repeated_rows=repeated)
