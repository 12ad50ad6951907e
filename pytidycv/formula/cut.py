"""Numbers into intervals, with R's breaks and labels."""

import itertools

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.column import MISSING
from pytidycv.core.constant import is_constant
from pytidycv.formula.bases import known_values

_MOST_DIGITS = 12


def even_breaks(x: Floats, count: int) -> Floats:
    """Cut the range into equal intervals, and move each end out by a thousandth of it."""
    values = known_values(x)
    low, high = values.min(), values.max()
    if is_constant(low, high):
        margin = (abs(low) or 1) / 1000
        return np.linspace(low - margin, high + margin, count + 1)
    breaks = np.linspace(low, high, count + 1)
    breaks[[0, -1]] += np.array([low - high, high - low]) / 1000
    return breaks


@frozen(eq=False)
class CutIntervals:
    """The intervals between rising breaks."""

    breaks: Floats
    # Whether an interval holds its right end rather than its left.
    right: bool = True
    # Whether the outermost open end is closed too.
    include_lowest: bool = False
    # Whether values beyond the breaks fall into the nearest interval rather than none.
    open_ended: bool = False

    def codes(self, x: Floats) -> Ints:
        """Return the interval of each value, or -1."""
        codes = self.breaks[1:-1].searchsorted(x, "left" if self.right else "right")
        low, high = self.breaks[0], self.breaks[-1]
        if self.open_ended:
            inside = ~np.isnan(x)
        elif self.include_lowest:
            inside = (x >= low) & (x <= high)
        else:
            inside = (x > low) & (x <= high) if self.right else (x >= low) & (x < high)
        codes[~inside] = MISSING
        return codes

    def labels(self, digits: int = 3) -> tuple[str, ...]:
        """Name the intervals, with more digits if those asked for do not tell breaks apart."""
        numbers = (self.breaks + 0.0).tolist()
        for precision in range(digits, max(digits, _MOST_DIGITS) + 1):
            ends = [f"{number:.{precision}g}".replace("inf", "Inf") for number in numbers]
            if len(set(ends)) == len(ends):
                break
        else:
            return tuple(f"Range_{number}" for number in range(1, len(numbers)))
        if ends[0] == "-Inf" and ends[-1] == "Inf":
            # R pads the two to one width.
            ends[-1] = " Inf"
        opener, closer = "(]" if self.right else "[)"
        labels = [f"{opener}{low},{high}{closer}" for low, high in itertools.pairwise(ends)]
        if self.include_lowest:
            outermost = 0 if self.right else -1
            labels[outermost] = f"[{labels[outermost][1:-1]}]"
        return tuple(labels)
