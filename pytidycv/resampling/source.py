"""The data that a scheme divides, and the limits on what may be made of it."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_whole, refuse
from pytidycv.core.errors import DataError
from pytidycv.core.table import Data, Table, as_frame, snapshot

MOST_TIMES = 1_000_000
# Random schemes store a position or a label for each row, each time.
MOST_POSITIONS = 1_000_000_000


def kept(data: Data, fewest_rows: int = 2) -> tuple[pd.DataFrame, Table]:
    """Return a snapshot of the user's data, and its columns."""
    frame = snapshot(as_frame(data))
    if len(frame) < fewest_rows:
        raise DataError(f"`data` has too few rows to be divided: it needs {fewest_rows} or more.")
    return frame, Table.of(frame)


def check_times(name: str, value: object, n_rows: int) -> int:
    """Return how often to draw, unless the rows drawn would not fit in memory."""
    times = check_whole(name, value, 1, MOST_TIMES)
    if times * n_rows > MOST_POSITIONS:
        advice = f"Resamples can hold {MOST_POSITIONS:,} row positions in all."
        refuse(name, f"at most {MOST_POSITIONS // n_rows:,} for {n_rows:,} rows", value, advice)
    return times


def empty_positions(shape: tuple[int, ...], count: int) -> Ints:
    """Return room for numbers below `count`, in the narrowest signed type that holds it."""
    return np.empty(shape, np.min_scalar_type(-count - 1))
