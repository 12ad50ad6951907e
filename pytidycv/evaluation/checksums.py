"""A few sums that tell whether two scores measure the same thing."""

import zlib
from enum import IntEnum
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.evaluation.held_out import HeldOut


class Checksum(IntEnum):
    SCORED_COUNT = 0
    # Differs when other rows were left unscored.
    UNSCORED_ROWS = 1
    TRUTH = 2
    TRUTH_SIZE = 3
    WEIGHTS = 4


def compute_checksums(held: HeldOut) -> Floats:
    """Give each `Checksum`, for each candidate and resample."""
    sums = np.zeros((len(Checksum), len(held.candidates), len(held.resamples)))
    sums[Checksum.SCORED_COUNT] = held.bounds[1:] - held.bounds[:-1]
    if not (scorable := held.scorable()).all():
        sums[Checksum.SCORED_COUNT] -= _add_up(~scorable, held.bounds)
        sums[Checksum.UNSCORED_ROWS] = _add_up(~scorable * np.sqrt(held.rows + 2.0), held.bounds)
    truth = held.truth.values
    if held.truth.is_nominal:
        # By name, so that the order of the levels plays no part.
        numbers = [zlib.crc32(level.encode(errors="replace")) for level in held.truth.levels]
        truth = np.array([*numbers, 0.0]).take(truth)
    elif not held.truth.all_finite:
        truth = np.nan_to_num(truth)
    sums[Checksum.TRUTH] = _add_up(truth, held.bounds)
    sums[Checksum.TRUTH_SIZE] = _add_up(abs(truth), held.bounds)
    if held.weights is not None:
        sums[Checksum.WEIGHTS] = _add_up(
            (held.weights > 0) * np.nan_to_num(held.weights - 1), held.bounds
        )
    return sums


def _add_up(values: Any, bounds: Ints) -> Floats:
    sums = np.zeros((*values.shape[:-1], len(bounds) - 1))
    filled = bounds[1:] > bounds[:-1]
    sums[..., filled] = np.add.reduceat(values, bounds[:-1][filled], axis=-1, dtype=np.float64)
    return sums
