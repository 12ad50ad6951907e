"""The one rule for whether a column is constant, which everything that scales a column uses."""

import numpy as np
from numpy.typing import ArrayLike

from pytidycv.core.arrays import Bools, Floats

# A range below this share of the values' size (256 units in the last place) is rounding error.
# Timestamps a millisecond apart differ by ten times as much.
ROUNDING = 2.0**-44


def is_constant(least: ArrayLike, greatest: ArrayLike) -> Bools:
    """Say, from their least and greatest values, which columns are constant up to rounding.

    0.3 and 0.1 + 0.2 are one value: scaling would turn their difference into a predictor.
    A column with NaN or an infinite value at either end is not constant.
    """
    size = np.minimum(np.abs(least), np.abs(greatest))
    with np.errstate(invalid="ignore", over="ignore"):
        constant: Bools = np.subtract(greatest, least) <= ROUNDING * size
    return constant


def constant_columns(values: Floats, axis: int = 0) -> Bools:
    """Apply `is_constant` along the axis of the rows, passing over missing values."""
    return is_constant(
        np.fmin.reduce(values, axis, initial=np.nan), np.fmax.reduce(values, axis, initial=np.nan)
    )


def clear_rounding(deviations: Floats, centre: float) -> Floats:
    """Set to 0, in place, what is only rounding error in a constant column less its centre."""
    deviations[abs(deviations) <= ROUNDING * abs(centre)] = 0
    return deviations
