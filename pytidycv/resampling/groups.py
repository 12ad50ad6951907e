"""Groups: sets of rows, such as one patient's visits, that stay on one side of every split."""

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, warn
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun
from pytidycv.resampling.strata import Strata, read_strata


@frozen(eq=False)
class RowGroups:
    """Groups numbered in order of first appearance."""

    of_row: Ints
    sizes: Ints
    first_rows: Ints
    strata: Strata | None

    def __len__(self) -> int:
        return len(self.sizes)

    def draw_strata(self, stream: Stream) -> Ints:
        """Return each group's stratum. A pooled group goes whole, where its first row goes."""
        if self.strata is None:
            return np.zeros(len(self), np.int8)
        return self.strata.draw_codes(stream)[self.first_rows]


def read_groups(
    frame: pd.DataFrame, group: str | None, strata: str | None, pool: float
) -> RowGroups:
    """Read the column of groups, and the strata that they lie in."""
    table = Table.of(frame)
    column = table.column_for("group", group)
    if column.kind == "other":
        refuse("group", "a column of labels", group, f"It holds {column.holds}.")
    of_row = _number_values(column)
    sizes = np.bincount(of_row)
    if len(sizes) < 2:
        raise DataError(f"`{group}` has only one value. It takes 2 groups or more to hold one out.")
    if (missing := column.missing()) is not None:
        warn(f"`{group}` is missing in {count_noun(missing.sum(), 'row')}, which form one group.")
    first_rows = np.maximum.accumulate(of_row).searchsorted(np.arange(len(sizes)))
    classes = read_strata(frame, strata, None, pool)
    if strata is not None:
        values = _number_values(table[strata])
        differs = values != values[first_rows][of_row]
        if differs.any():
            raise DataError(
                f"`strata` must be constant within each group, but `{strata}` varies where "
                f"`{group}` is {column.take(differs.nonzero()[0][:1]).to_array()[0]}."
            )
    return RowGroups(of_row, sizes, first_rows, classes)


def _number_values(column: Column) -> Ints:
    values = column.values if column.exact is None else column.exact
    codes: Ints = pd.factorize(pd.Index(values, copy=False), use_na_sentinel=False)[0]
    return codes
