"""Compiled products of chosen rows of a matrix, and a Cholesky factor that gains and loses rows.

Rows are taken four at a time, so that each number of the vector is loaded once for four products.
A factor is the lower triangle in the top left of a larger array. Positions are made unsigned,
which spares numba its test for negative ones and lets loops be vectorised.
"""

import math

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine

# Sums may be reordered. Infinities and NaN keep their meaning.
REORDERED = {"reassoc", "contract"}


@subroutine(fastmath=REORDERED)
def dot_rows(matrix: Floats, rows: Ints, start: int, vector: Floats, out: Floats) -> None:
    """Add to `out[row]` the product of `vector` with that row, from column `start` on."""
    last = len(rows) - 1
    for at in range(0, len(rows), 4):
        first, second = rows[at], rows[min(at + 1, last)]
        third, fourth = rows[min(at + 2, last)], rows[min(at + 3, last)]
        a, b, c, d = out[first], out[second], out[third], out[fourth]
        for i in range(len(vector)):
            column = np.uint64(start + i)
            a += matrix[first, column] * vector[i]
            b += matrix[second, column] * vector[i]
            c += matrix[third, column] * vector[i]
            d += matrix[fourth, column] * vector[i]
        out[first], out[second], out[third], out[fourth] = a, b, c, d


@subroutine(fastmath=REORDERED)
def add_rows(matrix: Floats, rows: Ints, start: int, factors: Floats, out: Floats) -> None:
    """Add to `out` each row times `factors[row]`, from column `start` on."""
    last = len(rows) - 1
    for at in range(0, len(rows), 4):
        first, second = rows[at], rows[min(at + 1, last)]
        third, fourth = rows[min(at + 2, last)], rows[min(at + 3, last)]
        a, b = factors[first], factors[second] * (second != first)
        c, d = factors[third] * (third != second), factors[fourth] * (fourth != third)
        for i in range(len(out)):
            column = np.uint64(start + i)
            pair = a * matrix[first, column] + b * matrix[second, column]
            out[i] += pair + c * matrix[third, column] + d * matrix[fourth, column]


@subroutine(fastmath=REORDERED)
def solve_factored(lower: Floats, size: int, vector: Floats) -> None:
    """Divide a vector, in place, by `lower @ lower.T`. Rows are taken two at a time."""
    if size % 2:
        vector[0] /= lower[0, 0]
    for row in range(size % 2, size, 2):
        first, second = vector[row], vector[row + 1]
        for i in range(row):
            first -= lower[row, i] * vector[i]
            second -= lower[row + 1, i] * vector[i]
        vector[row] = first = first / lower[row, row]
        vector[row + 1] = (second - first * lower[row + 1, row]) / lower[row + 1, row + 1]
    for row in range(size - 2, -1, -2):
        vector[row + 1] = second = vector[row + 1] / lower[row + 1, row + 1]
        vector[row] = first = (vector[row] - second * lower[row + 1, row]) / lower[row, row]
        for i in range(row):
            vector[i] -= first * lower[row, i] + second * lower[row + 1, i]
    if size % 2:
        vector[0] /= lower[0, 0]


@subroutine(fastmath={"contract"})
def rotate_factor(lower: Floats, first: int, size: int, sign: float, scratch: Floats) -> None:
    """Add `sign` times the outer product of `scratch[0]` to the factored matrix, from `first` on.

    Givens rotations do it, or hyperbolic ones. Only a matrix that stays above the identity may
    have a product taken from it.
    """
    for row in range(first, size):
        carried = scratch[0, row]
        for at in range(np.uint64(first), np.uint64(row)):
            cosine, sine, value = scratch[1, at], scratch[2, at], lower[row, at]
            lower[row, at] = cosine * value + sign * sine * carried
            carried = cosine * carried - sine * value
        old = lower[row, row]
        new = lower[row, row] = math.sqrt(max(old * old + sign * carried * carried, -sign))
        scratch[1, row], scratch[2, row] = old / new, carried / new


# Taylor's series of the exponential, highest power first; and log(2), in two parts.
_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
_LOG_TWO = (0.693147180369123816490, 1.90821492927058770002e-10)
# Adding this rounds a number to a whole one, which is then in the lowest bits.
_ROUNDER = 1.5 * 2.0**52


@subroutine(fastmath={"contract"})
def exponential(x: float) -> float:
    """Give exp(x) to two units in the last place. Unlike the C library's, it is vectorised."""
    x = min(max(x, -700.0), 700.0)
    rounded = x * (1 / math.log(2)) + _ROUNDER
    rest = x - (rounded - _ROUNDER) * _LOG_TWO[0] - (rounded - _ROUNDER) * _LOG_TWO[1]
    total = 0.0
    for term in _SERIES:
        total = total * rest + term
    return total * np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
