"""Exponentials for kernels. Unlike the C library's, a loop over them is vectorised."""

import math

import numpy as np

from pytidycv.core.compiled import subroutine

_LARGEST = 700.0
# Taylor's series of (exp(x) - 1) / x, highest power first; and log(2), in two parts.
_SERIES = tuple(1 / math.factorial(power) for power in range(12, 0, -1))
_LOG_TWO = (0.693147180369123816490, 1.90821492927058770002e-10)
# Adding this rounds a number to a whole one, which is then in the lowest bits.
_ROUNDER = 1.5 * 2.0**52


@subroutine(fastmath={"contract"})
def _split_exponential(x: float) -> tuple[float, float]:
    """Write exp(x) as a power of two times 1 + excess, and give those two."""
    x = min(max(x, -_LARGEST), _LARGEST)
    rounded = x * (1 / math.log(2)) + _ROUNDER
    rest = x - (rounded - _ROUNDER) * _LOG_TWO[0] - (rounded - _ROUNDER) * _LOG_TWO[1]
    total = 0.0
    for term in _SERIES:
        total = total * rest + term
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    return power, total * rest


@subroutine(fastmath={"contract"})
def exponential(x: float) -> float:
    """Give exp(x) to a few units in the last place, for x cut off at -700 and 700."""
    power, excess = _split_exponential(x)
    return power * (1 + excess)


@subroutine(fastmath={"contract"})
def expm1(x: float) -> float:
    """Give `exponential(x) - 1`, keeping its digits near 0."""
    power, excess = _split_exponential(x)
    return power * excess + (power - 1)
