"""Changes of origin and unit, for numbers that xgboost's single precision would blur.

Numbers that it can hold are left as they are, so that the fit is R's and its Booster is the user's.
"""

from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.constant import ROUNDING
from pytidycv.engines.inputs import LARGEST_SINGLE, spreads_of


@frozen(eq=False)
class PowerOfTwoUnits:
    """For each column, or for the outcome. A unit is a power of two, which changes no digits."""

    origin: Floats
    unit: Floats

    @classmethod
    def of_predictors(cls, x: Floats) -> "PowerOfTwoUnits":
        """Move columns whose values would merge (timestamps), and rescale tiny and huge ones."""
        low, high = (np.nan_to_num(end.reduce(x, axis=0)) for end in (np.fmin, np.fmax))
        nearest_zero, span = np.clip(0, low, high), high - low
        span[span <= ROUNDING * abs(nearest_zero)] = 0
        origin = np.zeros(len(span))
        for column in np.flatnonzero((span > 0) & (abs(nearest_zero) / 8 > span)):
            values = np.unique(x[:, column])
            steps = np.diff(values) / abs(values[1:])
            if ((steps > ROUNDING) & (steps < 2.0**-22)).any():
                origin[column] = nearest_zero[column]
        power = np.frexp(span)[1]
        return cls(origin, np.where((power < -10) | (power > 64), np.ldexp(1.0, power - 20), 1.0))

    @classmethod
    def of_outcome(cls, y: Floats, *, shift: bool, rescale: bool) -> "PowerOfTwoUnits":
        """Centre an outcome far from zero, and rescale a tiny or huge one.

        xgboost makes no split that gains less than 1e-6, in the outcome's squared units.
        """
        centre, spread = np.mean(y), spreads_of(y[:, None].astype(float))[0]
        power = np.frexp(spread)[1]
        origin = centre if shift and abs(centre) > 2**12 * spread > 0 else 0.0
        unit = np.ldexp(1.0, power) if rescale and not -5 <= power <= 32 else 1.0
        return cls(np.array(origin), np.array(unit))

    @property
    def changed(self) -> Bools:
        changed: Bools = (self.origin != 0) | (self.unit != 1)
        return changed

    def convert(self, values: NDArray[Any]) -> NDArray[np.float32]:
        with np.errstate(over="ignore"):
            if self.changed.any():
                values = (values - self.origin) / self.unit
            single = values.astype(np.float32, order="C")
        return single.clip(-LARGEST_SINGLE, LARGEST_SINGLE, out=single)

    def restore(self, values: Floats) -> Floats:
        return values * self.unit + self.origin
