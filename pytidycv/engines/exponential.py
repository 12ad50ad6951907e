"""An exponential for kernels. Unlike the library's, a loop over it is done several at a time."""

import math

from pytidycv.core.compiled import subroutine

_LARGEST, _HALVINGS = 40.0, 7
_TAYLOR = tuple(1 / math.factorial(order) for order in range(12, 0, -1))


@subroutine(fastmath={"contract"})
def expm1(x: float) -> float:
    """Give `exp(x) - 1` to 13 digits, for x cut off at -40 and 40.

    A Taylor series gives it for x / 128. Each doubling of x turns m into m (m + 2).
    """
    small, series = min(max(x, -_LARGEST), _LARGEST) / (1 << _HALVINGS), 0.0
    for coefficient in _TAYLOR:
        series = series * small + coefficient
    series *= small
    for _ in range(_HALVINGS):
        series *= series + 2
    return series
