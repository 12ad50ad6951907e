"""Resamples from a window that slides along a column of times, which may be unevenly spaced."""

import datetime
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_choice, check_flag, check_number, check_whole, public, refuse
from pytidycv.core.errors import DataError
from pytidycv.core.folds import WindowFolds
from pytidycv.core.table import Data, Table
from pytidycv.resampling.checks import read_data
from pytidycv.resampling.resamples import Resamples
from pytidycv.resampling.rset import new_rset
from pytidycv.resampling.sliding import check_window, is_endless

# Each period as a numpy unit of time, and how many of those it lasts.
_PERIODS = {
    "year": ("Y", 1),
    "quarter": ("M", 3),
    "month": ("M", 1),
    "week": ("D", 7),
    "day": ("D", 1),
    "hour": ("s", 3600),
    "minute": ("s", 60),
    "second": ("s", 1),
    "millisecond": ("ms", 1),
}
_DURATIONS = (datetime.timedelta, np.timedelta64, pd.offsets.BaseOffset)


@public
def sliding_index(
    data: Data,
    index: str,
    *,
    lookback: Any = 0,
    assess_start: Any = 1,
    assess_stop: Any = 1,
    complete: bool = True,
    step: int = 1,
    skip: int = 0,
) -> Resamples:
    """Fit to the rows within a span before each row's time, and hold out a span after it.

    Parameters
    ----------
    data
        A table whose rows are in order of `index`.
    index
        A column of dates, times or numbers.
    lookback, assess_start, assess_stop
        As in `sliding_window`, but measured along `index`: a `pd.Timedelta`, a `pd.DateOffset` or
        a number. As in R, a number is days for dates, and seconds if any has a time of day.
    complete, step, skip
        As in `sliding_window`.

    Examples
    --------
    >>> sales = pd.DataFrame({"day": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-05"])})
    >>> sliding_index(sales, "day", lookback=1, assess_stop=3)
    # Sliding index resampling
    splits         id
    <split [2/1]>  Slice1
    """
    frame = read_data(data)
    times = _read_index(frame, index)
    earliest = _shift_times(times, "lookback", lookback, -1)
    first = _shift_times(times, "assess_start", assess_start, 1)
    last = _shift_times(times, "assess_stop", assess_stop, 1)
    if first is None or (first <= times).any():
        advice = "The held-out rows must come after those that are fitted to."
        refuse("assess_start", "above zero and finite", assess_start, advice)
    if last is not None and (last < first).any():
        refuse("assess_stop", "at least `assess_start`", assess_stop)
    folds = _find_windows(times, (earliest, times, first, last), complete, step, skip)
    return new_rset(frame, folds, "Slice", title="Sliding index resampling", scheme="sliding_index")


@public
def sliding_period(
    data: Data,
    index: str,
    period: str,
    *,
    lookback: float = 0,
    assess_start: int = 1,
    assess_stop: float = 1,
    complete: bool = True,
    step: int = 1,
    skip: int = 0,
    every: int = 1,
    origin: Any = None,
) -> Resamples:
    """Fit to each period of the calendar and those just before it, and hold out some that follow.

    Parameters
    ----------
    data
        A table whose rows are in order of `index`.
    index
        A column of dates or times.
    period
        "year", "quarter", "month", "week", "day", "hour", "minute", "second" or "millisecond".
    lookback, assess_start, assess_stop, complete, step, skip
        As in `sliding_window`, but counted in periods.
    every
        How many periods to take as one.
    origin
        The time from which periods are counted. By default it is the start of 1970, so that weeks
        start on a Thursday, as in R.

    Examples
    --------
    >>> sales = pd.DataFrame({"day": pd.date_range("2023-01-01", "2023-04-30")})
    >>> sliding_period(sales, "day", "month", lookback=1)
    # Sliding period resampling
    splits           id
    <split [59/31]>  Slice1
    <split [59/30]>  Slice2
    """
    frame = read_data(data)
    times = _read_index(frame, index)
    if not isinstance(times, pd.DatetimeIndex):
        refuse("index", "a column of dates or times", index, "For numbers, use sliding_index().")
    unit, length = _PERIODS[check_choice("period", period, _PERIODS)]
    length *= check_whole("every", every, 1, 2**31)
    periods = _count_units(times, unit, origin) // length
    back, start, stop = check_window(lookback, assess_start, assess_stop)
    now = np.unique(periods).astype(np.float64)
    earliest, last = None if back is None else now - back, None if stop is None else now + stop
    folds = _find_windows(periods, (earliest, now, now + start, last), complete, step, skip)
    title = "Sliding period resampling"
    return new_rset(frame, folds, "Slice", title=title, scheme="sliding_period")


def _find_windows(
    times: Any, spans: tuple[Any, Any, Any, Any], complete: bool, step: int, skip: int
) -> WindowFolds:
    """`spans` is the first and last time that each fits to, then holds out. None is no limit."""
    earliest, now, first, last = spans
    step, skip = check_whole("step", step), check_whole("skip", skip, 0)
    edges = np.zeros((len(now), 4), np.intp)
    edges[:, 1] = times.searchsorted(now, "right")
    edges[:, 2] = times.searchsorted(first)
    edges[:, 3] = len(times) if last is None else times.searchsorted(last, "right")
    whole = np.ones(len(edges), bool) if last is None else last <= times[-1]
    check_flag("complete", complete)
    if earliest is not None:
        edges[:, 0] = times.searchsorted(earliest)
        whole &= (earliest >= times[0]) | (not complete)
    chosen = edges[whole][skip::step]
    if not (chosen[:, 3] > chosen[:, 2]).any():
        raise DataError(
            "No window has rows to hold out. Check that `lookback`, `assess_stop` and `skip` "
            "fit within the data, and that rows lie from `assess_start` to `assess_stop`."
        )
    return WindowFolds(len(times), chosen)


def _read_index(frame: pd.DataFrame, index: str) -> "pd.Index[Any]":
    table = Table.of(frame)
    column = table.column_for("index", index)
    if column.missing() is not None:
        raise DataError(f"`{index}` has missing values. Drop those rows, or fill in their times.")
    values = frame.iloc[:, table.names.index(index)]
    times: pd.Index[Any]
    if isinstance(values.dtype, pd.PeriodDtype):
        times = pd.PeriodIndex(values).to_timestamp()
    elif isinstance(first := values.iloc[0], datetime.date):
        zone = getattr(first, "tzinfo", None)
        times = pd.DatetimeIndex(pd.to_datetime(values, utc=True)).tz_convert(zone)
    elif column.kind in ("double", "integer"):
        times = pd.Index(column.values if column.exact is None else column.exact)
    else:
        advice = f"It holds {column.holds}. For dates written as text, use pd.to_datetime()."
        refuse("index", "a column of dates, times or numbers", index, advice)
    if not times.is_monotonic_increasing:
        raise DataError(f'The rows must be in order of time: use data.sort_values("{index}").')
    return times


def _shift_times(times: Any, name: str, span: Any, sign: int) -> Any:
    """Move the times by a span, or give None for a span without end."""
    if is_endless(span):
        return None
    if not isinstance(times, pd.DatetimeIndex):
        number = check_number(name, span, 0)
        return times + sign * (int(number) if number.is_integer() and number < 2**53 else number)
    try:
        if isinstance(span, _DURATIONS):
            moved = times + sign * span
        elif ((local := times.tz_localize(None)) == local.normalize()).all():
            # Days of the calendar, some of which are not 24 hours long.
            moved = local + pd.Timedelta(days=sign * check_number(name, span, 0))
            moved = moved.tz_localize(times.tz, nonexistent="shift_forward")
        else:
            moved = times + pd.Timedelta(seconds=sign * check_number(name, span, 0))
    except (OverflowError, pd.errors.OutOfBoundsDatetime, pd.errors.OutOfBoundsTimedelta):
        refuse(name, "a span that stays within the calendar", span, "For no limit, pass math.inf.")
    if (moved < times if sign > 0 else moved > times).any():
        refuse(name, "a span of time that is not negative", span)
    return moved


def _count_units(times: pd.DatetimeIndex, unit: str, origin: Any) -> Ints:
    """Count years, months or days by the local calendar, and shorter units as time elapsed."""
    given = "1970-01-01" if origin is None else origin
    is_time = isinstance(given, str | datetime.date | np.datetime64)
    if not is_time or pd.isna(start := pd.to_datetime(given, errors="coerce")):
        refuse("origin", "a date or a time", origin)
    start = start.tz_convert(times.tz) if start.tz and times.tz else start.tz_localize(times.tz)
    if unit in ("Y", "M", "D"):
        times, start = times.tz_localize(None), start.tz_localize(None)
    elif times.tz:
        times = times.tz_convert(None)
    kind = f"datetime64[{unit}]"
    elapsed = times.to_numpy().astype(kind) - start.to_datetime64().astype(kind)
    counts: Ints = elapsed.view(np.int64)
    return counts
