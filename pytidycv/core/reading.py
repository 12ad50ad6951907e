"""From the many dtypes that people bring to the few kinds of `Column`."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pytidycv.core.column import SECONDS_PER_DAY, Column, Kind, category, level_name

_EXACT_INTEGERS = 2.0**53

_INFERRED: dict[str, Kind] = {
    "floating": "double",
    "mixed-integer-float": "double",
    "decimal": "double",
    "empty": "double",
    "integer": "integer",
    "integer-na": "integer",
    "boolean": "logical",
    "date": "datetime",
    "datetime": "datetime",
    "datetime64": "datetime",
}


def read_column(values: Any) -> Column:
    """Read a Series, an array or a list, by position."""
    series = values if isinstance(values, pd.Series) else pd.Series(values)
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind == "f":
        return Column("double", np.ascontiguousarray(series.to_numpy(), dtype=np.float64))
    if isinstance(dtype, pd.CategoricalDtype):
        codes = pd.Categorical(series).codes
        return category(codes, dtype.categories.tolist(), bool(dtype.ordered))
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):
        return read_column(series.array.__arrow_array__().to_pandas())  # type: ignore[attr-defined]
    if isinstance(dtype, pd.PeriodDtype):
        return _read_moments(pd.Series(pd.PeriodIndex(series).to_timestamp()))
    if dtype.kind == "m":
        return read_column(series.dt.total_seconds())
    kind = _kind_of(series)
    if kind == "datetime":
        return _read_moments(series)
    if kind == "text":
        return _read_text(series)
    if kind == "other":
        return Column("other", series.to_numpy(dtype=object))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        numbers = series.to_numpy(dtype=np.float64)
    else:
        numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
    too_large = kind == "integer" and np.fmax.reduce(abs(numbers), initial=0) >= _EXACT_INTEGERS
    return Column(kind, numbers, exact=series.array if too_large else None)


def _kind_of(series: "pd.Series[Any]") -> Kind:
    by_dtype: dict[str, Kind] = {
        "b": "logical",
        "i": "integer",
        "u": "integer",
        "f": "double",
        "c": "other",
        "M": "datetime",
    }
    if series.dtype.kind in by_dtype:
        return by_dtype[series.dtype.kind]
    inferred = types.infer_dtype(series, skipna=True)
    if inferred in ("string", "bytes"):
        return "text"
    objects = series.dropna().astype(object)
    inferred = types.infer_dtype(objects)
    return _INFERRED.get(inferred, "text" if objects.map(types.is_scalar).all() else "other")


def _read_text(series: "pd.Series[Any]") -> Column:
    codes, distinct = pd.factorize(series)
    levels = distinct.tolist()
    if types.infer_dtype(distinct) not in ("string", "empty"):
        # 1 and "1" in one column are the same level.
        return _read_text(series.astype(object).map(level_name, na_action="ignore"))
    return Column("text", codes, tuple(levels))


def _read_moments(series: "pd.Series[Any]") -> Column:
    moments = pd.DatetimeIndex(series.astype(object) if series.dtype == object else series)
    universal = moments.tz_convert(None) if moments.tz else moments
    seconds = (universal.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    # pandas has no type for dates: it stores them as midnights without a time zone.
    if moments.tz is None and not np.any(seconds % SECONDS_PER_DAY > 0):
        return Column("date", seconds / SECONDS_PER_DAY)
    return Column("datetime", seconds, timezone=moments.tz)
