"""Arguments that hold a value for each row of the data: outcomes, weights, offsets and strata."""

from collections.abc import Mapping, Set, Sized
from typing import Any

import pandas as pd

from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.reading import read_column
from pytidycv.core.table import as_frame


def read_vector(name: str, values: Any, rule: str, n_rows: int | None = None) -> Column:
    """Read a Series, an array, a list or a table of one column, by position.

    `rule` says what the argument must be. Any length passes if `n_rows` is None.
    """
    vector = convert_vector(name, values)
    is_ordered = isinstance(vector, Sized) and not isinstance(vector, str | Mapping | Set)
    column = read_column(vector) if is_ordered and getattr(vector, "ndim", 1) == 1 else None
    if column is None or column.kind == "other" or n_rows not in (None, len(column)):
        refuse(name, rule, values)
    return column


def convert_vector(name: str, values: Any) -> Any:
    """Turn a polars or Arrow vector, or a table of one column, into a Series. Leave the rest."""
    if isinstance(values, pd.Series):
        return values
    # As a table, a polars Series needs no pyarrow, and gets the levels that its column would.
    values = values.to_frame() if hasattr(type(values), "to_frame") else values
    if hasattr(type(values), "columns"):
        values = as_frame(values, name, allow_empty=True)
    elif hasattr(values, "to_pandas"):
        values = values.to_pandas()
    return pd.DataFrame(values).iloc[:, 0] if getattr(values, "shape", ())[1:] == (1,) else values


def refuse_other_index(name: str, values: object, frame: pd.DataFrame) -> None:
    if isinstance(values, pd.Series | pd.DataFrame) and not values.index.equals(frame.index):
        advice = "Use .reindex(data.index) to match by label, or .to_numpy() to match by position."
        refuse(name, "under the same index as the data", values, advice)
