"""R's default quantiles, to the last bit: it decides the bin of a value that lies on an edge."""

import numpy as np

from pytidycv.core.arrays import Floats


def quantiles(values: Floats, shares: Floats) -> Floats:
    """Return quantiles of values of which none is missing, though they may be infinite."""
    ordered = np.sort(values)
    weight, rank = np.modf(1 + (len(ordered) - 1) * shares)
    below = ordered[rank.astype(np.intp) - 1]
    above = ordered[rank.astype(np.intp) - (weight == 0)]
    with np.errstate(invalid="ignore"):
        return np.where(below == above, below, (1 - weight) * below + weight * above)
