"""Checks that the schemes share: of the data, of shares, and of the limits on memory."""

import pandas as pd

from pytidycv.core.checks import check_number, check_whole, refuse
from pytidycv.core.errors import DataError
from pytidycv.core.table import Data, as_frame

MOST_TIMES = 1_000_000
# Random schemes store a position or a label for each row, each time.
MOST_POSITIONS = 1_000_000_000
# A table of the rows of every resample takes several times as much memory for each.
MOST_LISTED_ROWS = 100_000_000


def read_data(data: Data) -> pd.DataFrame:
    """Return the user's table, which is not to be changed or kept, if it can be divided."""
    frame = as_frame(data)
    if len(frame) < 2:
        raise DataError("`data` has only 1 row. It takes 2 or more to hold some out.")
    return frame


def check_times(name: str, value: object, n_rows: int) -> int:
    """Return how often to draw, unless the rows drawn would not fit in memory."""
    times = check_whole(name, value, 1, MOST_TIMES)
    if times * n_rows > MOST_POSITIONS:
        advice = f"Resamples can hold {MOST_POSITIONS:,} row positions in all."
        refuse(name, f"at most {MOST_POSITIONS // n_rows:,} for {n_rows:,} rows", value, advice)
    return times


def check_prop(prop: object) -> float:
    """Return the share of the rows to train on."""
    return check_number("prop", prop, 0, 1, strict=True)


def check_both_sides(prop: object, n_taken: int, n_rows: int) -> None:
    """Refuse a share that leaves one part of a split empty."""
    if not 0 < n_taken < n_rows:
        advice = f"It takes {n_taken:,} of {n_rows:,} rows."
        refuse("prop", "a share that leaves rows in every part of the split", prop, advice)


def is_same_data(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    """Whether two tables hold the same rows in the same order."""
    return first is second or first.equals(second)
