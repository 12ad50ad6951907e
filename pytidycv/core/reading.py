"""From the many dtypes that people bring to the few kinds of `Column`."""

import datetime
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pytidycv.core.column import SECONDS_PER_DAY, Column, Kind, category, level_name
from pytidycv.core.conversion import as_plain_strings, is_string_view
from pytidycv.core.errors import DataError

EXACT_INTEGERS = 2.0**53

_BY_DTYPE: dict[str, Kind] = {
    "b": "logical",
    "i": "integer",
    "u": "integer",
    "f": "double",
    "c": "other",
    "M": "datetime",
}
_INFERRED: dict[str, Kind] = {
    "string": "text",
    "bytes": "text",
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
    "complex": "other",
}
# Objects that pandas has a type for, but leaves as they are in some columns.
_TYPED = ("timedelta", "timedelta64", "period", "interval")


def read_column(values: Any) -> Column:
    """Read a Series, an array or a list, by position."""
    series = values if isinstance(values, pd.Series) else pd.Series(values)
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        return _read_numbers(series, _BY_DTYPE[dtype.kind], np.asarray(series.values))
    if isinstance(dtype, pd.StringDtype):
        codes, distinct = series.array.factorize()
        return Column("text", codes, tuple(distinct.to_numpy(object).tolist()))
    if isinstance(dtype, pd.IntervalDtype):
        return read_column(series.astype("category"))
    if isinstance(dtype, pd.CategoricalDtype):
        codes = series.array.codes  # type: ignore[attr-defined]
        return category(codes, dtype.categories.tolist(), bool(dtype.ordered))
    if is_string_view(dtype):
        return read_column(as_plain_strings(series))
    if isinstance(dtype, pd.ArrowDtype) and hasattr(dtype.pyarrow_dtype, "index_type"):
        return read_column(series.array.__arrow_array__().to_pandas())  # type: ignore[attr-defined]
    if isinstance(dtype, pd.PeriodDtype):
        return _read_moments(pd.Series(pd.PeriodIndex(series).to_timestamp()))
    if dtype.kind == "m":
        return read_column(series.dt.total_seconds())
    inferred = "" if dtype.kind in _BY_DTYPE else _infer_type(series)
    if inferred == "time":
        return read_column(series.astype(object).map(_since_midnight, na_action="ignore"))
    if inferred in _TYPED and (typed := pd.Series(pd.array(series.tolist()))).dtype != object:
        return read_column(typed)
    kind = _BY_DTYPE.get(dtype.kind) or _INFERRED.get(inferred) or _kind_of_mixture(series)
    if kind == "datetime":
        return _read_moments(series)
    if kind == "text":
        return _read_text(series)
    if kind == "other":
        return Column("other", series.to_numpy(dtype=object))
    return _read_numbers(series, kind, series.to_numpy(dtype=np.float64, na_value=np.nan))


def _read_numbers(series: "pd.Series[Any]", kind: Kind, values: Any) -> Column:
    numbers = np.ascontiguousarray(values, dtype=np.float64)
    too_large = kind == "integer" and np.fmax.reduce(abs(numbers), initial=0) >= EXACT_INTEGERS
    return Column(kind, numbers, exact=series.array if too_large else None)


def _infer_type(series: "pd.Series[Any]") -> str:
    inferred = types.infer_dtype(series, skipna=True)
    if inferred in ("string", "bytes"):
        return inferred
    return types.infer_dtype(series.dropna().astype(object))


def _kind_of_mixture(series: "pd.Series[Any]") -> Kind:
    objects = series.dropna().tolist()
    if all(isinstance(each, Real | Decimal | np.bool_) for each in objects):
        return "double"
    return "text" if all(map(types.is_scalar, objects)) else "other"


def _since_midnight(time: datetime.time) -> float:
    return (time.hour * 60 + time.minute) * 60 + time.second + time.microsecond / 1e6


def _read_text(series: "pd.Series[Any]") -> Column:
    codes, distinct = pd.factorize(series)
    levels = distinct.tolist()
    if types.infer_dtype(distinct) not in ("string", "empty"):
        # 1 and "1" in one column are the same level.
        return _read_text(series.astype(object).map(level_name, na_action="ignore"))
    return Column("text", codes, tuple(levels))


def _read_moments(series: "pd.Series[Any]") -> Column:
    zones = set()
    if series.dtype == object:
        zones = {str(getattr(moment, "tzinfo", None)) for moment in series.dropna()}
    if "None" in zones and len(zones) > 1:
        raise DataError(
            f"Column `{series.name}` mixes times with and without a time zone. Give each one."
        )
    # Offsets differ in any text that spans a change to summer time.
    moments = pd.DatetimeIndex(pd.to_datetime(series, utc=True) if len(zones) > 1 else series)
    universal = moments.tz_convert(None) if moments.tz else moments
    seconds = (universal.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    # pandas has no type for dates: it stores them as midnights without a time zone.
    if moments.tz is None and not np.any(seconds % SECONDS_PER_DAY > 0):
        return Column("date", seconds / SECONDS_PER_DAY)
    return Column("datetime", seconds, timezone=moments.tz)
