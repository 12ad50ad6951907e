"""From polars and Arrow to the pandas types that everything else reads."""

from typing import Any

import pandas as pd

from pytidycv.core.checks import refuse


def convert_table(data: Any, argument: str) -> pd.DataFrame:
    """Convert any table that narwhals knows."""
    import narwhals.stable.v1 as nw

    wrapped = nw.from_native(data, eager_only=True, pass_through=True)
    if not isinstance(wrapped, nw.DataFrame):
        advice = "For its training rows, pass training(split)." * hasattr(type(data), "training")
        refuse(argument, "a pandas DataFrame, or a polars or pyarrow table", data, advice)
    if wrapped.implementation.is_polars():
        # polars' own `to_pandas` needs pyarrow.
        columns = {each.name: _convert_polars(each) for each in wrapped.to_native().get_columns()}
        return pd.DataFrame(columns, copy=False)
    frame: pd.DataFrame = wrapped.to_pandas()
    return frame


def _convert_polars(column: Any) -> Any:
    import polars as pl

    dtype = column.dtype
    if dtype == pl.Enum:
        # An Enum is R's factor. A Categorical declares no order of levels, so it is text.
        codes = column.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(codes, dtype.categories.to_list())
    if dtype == pl.Datetime and dtype.time_zone:
        return pd.DatetimeIndex(column.to_numpy(), tz="UTC").tz_convert(dtype.time_zone)
    if dtype.is_integer() and column.has_nulls():
        missing = column.is_null().to_numpy()
        return pd.arrays.IntegerArray(column.fill_null(0).to_numpy(writable=True), missing)
    if dtype.is_nested():
        return pd.Series(column.to_list(), dtype=object)
    return column.to_numpy()


def is_string_view(dtype: object) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and str(dtype.pyarrow_dtype) == "string_view"


def as_plain_strings(series: "pd.Series[Any]") -> "pd.Series[Any]":
    """Convert Arrow's `string_view`, whose rows pandas can neither pick nor compare."""
    strings = series.array.__arrow_array__().cast("large_string")
    return pd.Series(pd.arrays.ArrowExtensionArray(strings), series.index, name=series.name)


def without_string_views(frame: pd.DataFrame) -> pd.DataFrame:
    views = [place for place, dtype in enumerate(frame.dtypes.tolist()) if is_string_view(dtype)]
    if views:
        frame = frame.copy(deep=False)
        for place in views:
            frame.isetitem(place, as_plain_strings(frame.iloc[:, place]).array)
    return frame
