"""Random sets of training rows, for bootstraps and random splits."""

import numpy as np

from pytidycv.core.arrays import Ints, bounds_of, read_only
from pytidycv.core.stream import Stream
from pytidycv.resampling.strata import Strata

_DRAWS_AT_ONCE = 2**16


def draw_rows(
    stream: Stream, n_rows: int, strata: Strata | None, prop: float, times: int, replace: bool
) -> Ints:
    """Draw a share of the rows, or of each stratum, several times. Shaped (times, rows drawn)."""
    if strata is None:
        return read_only(_draw_positions(stream, n_rows, int(n_rows * prop), times, replace))
    strata_rows = strata.draw_members(stream)
    bounds = bounds_of([int(len(rows) * prop) for rows in strata_rows])
    drawn = np.empty((times, bounds[-1]), np.int32)
    for rows, start, stop in zip(strata_rows, bounds[:-1], bounds[1:], strict=True):
        positions = _draw_positions(stream, len(rows), int(stop - start), times, replace)
        positions.sort()
        drawn[:, start:stop] = rows.astype(np.int32)[positions]
    return read_only(drawn)


def _draw_positions(stream: Stream, n: int, size: int, times: int, replace: bool) -> Ints:
    drawn = np.empty((times, size), np.int32)
    # Draws with replacement do not depend on each other, so many samples come from one call.
    step = max(_DRAWS_AT_ONCE // n, 1) if replace else 1
    for start in range(0, times, step):
        block = drawn[start : start + step]
        block[:] = stream.sample(n, block.size, replace).reshape(block.shape)
    return drawn
