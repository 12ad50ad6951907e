"""Compiled products of chosen rows of a matrix, and a Cholesky factor that gains and loses rows.

Rows are taken four at a time, so that each number of the vector is loaded once for four products.
A factor is the lower triangle in the top left of a larger array. Positions are made unsigned,
which spares numba its test for negative ones and lets loops be vectorised.
"""

import math
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine

# Sums may be reordered. Infinities and NaN keep their meaning.
REORDERED = {"reassoc", "contract"}
# Pass this in place of a literal 0, for which numba would compile the function once more.
FIRST: Any = np.int64(0)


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
def solve_factored(factor: Floats, size: int, vector: Floats) -> None:
    """Divide a vector, in place, by `factor @ factor.T`. Rows are taken two at a time."""
    if size % 2:
        vector[0] /= factor[0, 0]
    for row in range(size % 2, size, 2):
        first, second = vector[row], vector[row + 1]
        for i in range(row):
            first -= factor[row, i] * vector[i]
            second -= factor[row + 1, i] * vector[i]
        vector[row] = first = first / factor[row, row]
        vector[row + 1] = (second - first * factor[row + 1, row]) / factor[row + 1, row + 1]
    for row in range(size - 2, -1, -2):
        vector[row + 1] = second = vector[row + 1] / factor[row + 1, row + 1]
        vector[row] = first = (vector[row] - second * factor[row + 1, row]) / factor[row, row]
        for i in range(row):
            vector[i] -= first * factor[row, i] + second * factor[row + 1, i]
    if size % 2:
        vector[0] /= factor[0, 0]


@subroutine(fastmath={"contract"})
def rotate_factor(factor: Floats, first: int, size: int, sign: float, scratch: Floats) -> None:
    """Add `sign` times the outer product of `scratch[0]` to the factored matrix, from `first` on.

    Givens rotations do it, or hyperbolic ones. Only a matrix that stays above the identity may
    have a product taken from it.
    """
    # `scratch[1]` and `scratch[2]` keep each row's cosine and sine for the rows below it.
    for row in range(first, size):
        carried = scratch[0, row]
        for at in range(np.uint64(first), np.uint64(row)):
            cosine, sine, value = scratch[1, at], scratch[2, at], factor[row, at]
            factor[row, at] = cosine * value + sign * sine * carried
            carried = cosine * carried - sine * value
        old = factor[row, row]
        new = factor[row, row] = math.sqrt(max(old * old + sign * carried * carried, -sign))
        scratch[1, row], scratch[2, row] = old / new, carried / new
