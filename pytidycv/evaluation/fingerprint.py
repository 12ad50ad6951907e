"""A few sums that tell whether two scores measure the same thing."""

import zlib
from enum import IntEnum
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.evaluation.held_out import HeldOut


class Mark(IntEnum):
    UNSCORED_COUNT = 0
    UNSCORED_ROWS = 1
    TRUTH = 2
    TRUTH_SIZE = 3
    WEIGHTS = 4


def fingerprint(held: HeldOut) -> Floats:
    """Give each `Mark`, for each candidate and resample."""
    marks = np.zeros((len(Mark), len(held.candidates), len(held.resamples)))
    if not (scorable := held.scorable()).all():
        marks[Mark.UNSCORED_COUNT] = _sums(~scorable, held.bounds)
        marks[Mark.UNSCORED_ROWS] = _sums(~scorable * np.sqrt(held.rows + 2.0), held.bounds)
    truth = held.truth.values
    if held.truth.is_nominal:
        # By name, so that the order of the levels plays no part.
        numbers = [zlib.crc32(level.encode(errors="replace")) for level in held.truth.levels]
        truth = np.array([*numbers, 0.0]).take(truth)
    elif not held.truth.all_finite:
        truth = np.nan_to_num(truth)
    marks[Mark.TRUTH] = _sums(truth, held.bounds)
    marks[Mark.TRUTH_SIZE] = _sums(abs(truth), held.bounds)
    if held.weights is not None:
        marks[Mark.WEIGHTS] = _sums(
            (held.weights > 0) * np.nan_to_num(held.weights - 1), held.bounds
        )
    return marks


def _sums(values: Any, bounds: Ints) -> Floats:
    sums = np.zeros((*values.shape[:-1], len(bounds) - 1))
    filled = bounds[1:] > bounds[:-1]
    sums[..., filled] = np.add.reduceat(values, bounds[:-1][filled], axis=-1, dtype=np.float64)
    return sums
