"""What every scheme returns: the data once, the rows of each resample, and their names."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from attrs import astuple, frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_choice, public
from pytidycv.core.display import PrintedAsTable, Printout, first_rows
from pytidycv.core.errors import ArgumentError, DataError
from pytidycv.core.folds import Folds
from pytidycv.core.table import Table, lazy_copy
from pytidycv.plots.splits import plot_resamples
from pytidycv.plots.style import Plot
from pytidycv.resampling.checks import MOST_LISTED_ROWS
from pytidycv.resampling.lazy import ComputedSequence, Ids
from pytidycv.resampling.split import (
    ANALYSIS_ASSESSMENT,
    TRAIN_VALIDATION,
    Split,
    SplitCell,
    list_rows,
)

APPARENT = "Apparent"


@frozen(eq=False, repr=False)
class Resamples(PrintedAsTable):
    """Several splits of one table. scikit-learn takes it as `cv=`.

    Attributes
    ----------
    splits
        The splits. Iterating over the resamples gives them too.
    id, id2
        The name of each split. With repeats, `id` names the repeat and `id2` the fold.
    data
        The rows that were divided.
    inner_resamples
        From `nested_cv`, the resamples inside each split.

    Examples
    --------
    >>> vfold_cv(load_dataset("Auto"), v=3)
    # 3-fold cross-validation
    splits             id
    <split [261/131]>  Fold1
    <split [261/131]>  Fold2
    <split [262/130]>  Fold3
    """

    # The snapshot of the user's data, and its columns. They are shared, so never change them.
    frame: pd.DataFrame
    table: Table
    folds: Folds
    # The function that made them, and R's words for it.
    scheme: str
    title: str
    id: Ids
    id2: Ids | None = None
    inner_resamples: "Sequence[Resamples] | None" = None
    # Inside a bootstrap sample, its rows with their copies. No one split shows how many there are.
    repeated_rows: Ints | None = None

    @cached_property
    def apparent(self) -> int | None:
        """The position of the resample that is fitted and scored on all the rows."""
        given = self.id.given
        return self.id.numbered + given.index(APPARENT) if APPARENT in given else None

    @property
    def data(self) -> pd.DataFrame:
        return lazy_copy(self.frame)

    @property
    def splits(self) -> Sequence[Split]:
        return ComputedSequence(len(self), self._split)

    def _split(self, index: int) -> Split:
        folds = self.folds
        parts = TRAIN_VALIDATION if self.scheme == "validation_set" else ANALYSIS_ASSESSMENT
        rows = folds.in_id(index), folds.out_id(index)
        return Split(self.frame, self.table, *rows, parts, folds.lag, self.repeated_rows)

    def __len__(self) -> int:
        return len(self.folds)

    def __iter__(self) -> Iterator[Split]:
        return iter(self.splits)

    def __getitem__(self, key: int | str) -> Any:
        """Give the split at a position, or a column of the printed table, as R's `[[` does."""
        if isinstance(key, int | np.integer):
            return self.splits[key]
        columns = ("splits", "id", "id2", "inner_resamples")
        present = [name for name in columns if getattr(self, name) is not None]
        return getattr(self, check_choice("key", key, present))

    def __setitem__(self, key: str, value: object) -> None:
        raise ArgumentError(
            f"Resamples cannot be changed. Make a table with to_frame(), and add `{key}` to that."
        )

    _internal = (
        "apparent",
        "folds",
        "frame",
        "id_columns",
        "repeated_rows",
        "scheme",
        "table",
        "title",
    )

    @public
    def to_frame(self) -> pd.DataFrame:
        """Give a plain table, with the columns `splits` and `id`, to add columns of your own to.

        Examples
        --------
        >>> table = vfold_cv(load_dataset("Auto"), v=2).to_frame()
        >>> table.assign(size=table["splits"].map(assessment).map(len))
                      splits     id  size
        0  <split [196/196]>  Fold1   196
        1  <split [196/196]>  Fold2   196
        """
        self._check_listable("to_frame")
        cells = (SplitCell(*astuple(split, recurse=False)) for split in self)
        columns = {"splits": np.fromiter(cells, object), **self.id_columns(np.arange(len(self)))}
        if self.inner_resamples is not None:
            inner = (_ResamplesCell(*astuple(x, recurse=False)) for x in self.inner_resamples)
            columns["inner_resamples"] = np.fromiter(inner, object)
        return pd.DataFrame(columns)

    @public
    def tidy(self, unique_ind: bool = True) -> pd.DataFrame:
        """Give the `Row` positions of every resample, with their part as `Data` and its name.

        `unique_ind=False` lists a row as often as it was drawn.

        Examples
        --------
        >>> vfold_cv(load_dataset("Auto"), v=3, seed=1).tidy().head(2)
           Row      Data   Fold
        0    0  Analysis  Fold1
        1    0  Analysis  Fold2
        """
        self._check_listable("tidy")
        table, owners = list_rows([(each.in_id, each.out_id) for each in self], unique_ind)
        ids = self.id_columns(np.arange(len(self))).values()
        single = ["Fold" if self.scheme == "vfold_cv" else "Resample"]
        for name, values in zip(["Repeat", "Fold"] if self.id2 else single, ids, strict=True):
            table[name] = pd.Index(values).take(owners)
        return table

    def _check_listable(self, verb: str) -> None:
        ends = {0, len(self) - 1}
        sizes = [len(self.folds.in_id(at)) + len(self.folds.out_id(at)) for at in ends]
        if (count := sum(sizes) * len(self) // len(ends)) > MOST_LISTED_ROWS:
            raise DataError(
                f"{verb}() would list about {count:,} rows, and the limit is "
                f"{MOST_LISTED_ROWS:,}. Loop over the splits instead: `for split in resamples`."
            )

    def id_columns(self, indices: Ints) -> dict[str, NDArray[np.object_]]:
        """Return the columns that name some resamples in a table of results."""
        columns = {"id": self.id, "id2": self.id2}
        return {name: ids.take(indices) for name, ids in columns.items() if ids is not None}

    @public
    def split(
        self, X: Any = None, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[Ints, Ints]]:
        """Give scikit-learn the positions of each split's two parts, without the apparent one.

        The training rows that `lag=` repeats are not among those held out.

        Examples
        --------
        >>> folds = vfold_cv(load_dataset("Auto"), v=2)
        >>> [(len(train), len(test)) for train, test in folds.split()]
        [(196, 196), (196, 196)]
        """
        n_rows = len(self.frame) if X is None else np.shape(X)[0]
        if n_rows != len(self.frame):
            raise DataError(
                f"These resamples divide {len(self.frame):,} rows, but `X` has {n_rows:,}. "
                "Make them from the same rows, in the same order."
            )
        splits = (each for index, each in enumerate(self) if index != self.apparent)
        return ((each.in_id, each.out_id[each.lag :]) for each in splits)

    @public
    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Tell scikit-learn how many splits `split` gives.

        Examples
        --------
        >>> vfold_cv(load_dataset("Auto"), v=5, repeats=2).get_n_splits()
        10
        """
        return len(self) - (self.apparent is not None)

    def _make_printout(self) -> Printout:
        inner = self.inner_resamples

        def row(index: int) -> list[str]:
            sizes = f"{len(self.folds.in_id(index))}/{len(self.folds.out_id(index))}"
            names = [ids[0] for ids in self.id_columns(np.array([index])).values()]
            nested = [_abbreviate(inner[index])] if inner else []
            return [f"<split [{sizes}]>", *names, *nested]

        header = ["splits", *self.id_columns(np.arange(0)), *(["inner_resamples"] if inner else [])]
        return Printout(self.title.splitlines(), header, *first_rows(len(self), row))

    @public
    def autoplot(self) -> Plot:
        """Draw which rows each resample fits to, and which it holds out.

        Examples
        --------
        >>> vfold_cv(load_dataset("Auto").head(30), v=3).autoplot().labels.title
        '3-fold cross-validation'
        """
        return plot_resamples(self.folds, self.id_columns, self.title)


def _abbreviate(resamples: Resamples) -> str:
    return f"<{resamples.scheme} [{len(resamples)}]>"


class _ResamplesCell(Resamples):
    """Inner resamples in a column of a DataFrame, where they have one line to print on."""

    __slots__ = ()
    __str__ = _abbreviate
