"""Compiled products of chosen rows of a matrix, and a Cholesky factor that gains and loses rows.

Rows are taken four at a time, so that each number of the vector is loaded once for four products.
A factor is the lower triangle in the top left of a larger array.
"""

import math

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine

# Sums may be reordered, so that they are vectorised. Infinities and NaN keep their meaning.
REORDERED = {"reassoc", "contract"}


@subroutine(fastmath=REORDERED)
def dot(left: Floats, right: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += left[i] * right[i]
    return total


@subroutine(fastmath=REORDERED)
def add_multiple(factor: float, vector: Floats, length: int, out: Floats) -> None:
    for i in range(length):
        out[i] += factor * vector[i]


@subroutine(fastmath=REORDERED)
def dot_rows(matrix: Floats, rows: Ints, start: int, vector: Floats, out: Floats) -> None:
    """Add to `out[row]` the product of `vector` with that row, from column `start` on."""
    whole = len(rows) - len(rows) % 4
    for at in range(0, whole, 4):
        first, second = matrix[rows[at], start:], matrix[rows[at + 1], start:]
        third, fourth = matrix[rows[at + 2], start:], matrix[rows[at + 3], start:]
        a = b = c = d = 0.0
        for i in range(len(vector)):
            value = vector[i]
            a += first[i] * value
            b += second[i] * value
            c += third[i] * value
            d += fourth[i] * value
        out[rows[at]] += a
        out[rows[at + 1]] += b
        out[rows[at + 2]] += c
        out[rows[at + 3]] += d
    for at in range(whole, len(rows)):
        out[rows[at]] += dot(matrix[rows[at], start:], vector, len(vector))


@subroutine(fastmath=REORDERED)
def add_rows(matrix: Floats, rows: Ints, start: int, factors: Floats, out: Floats) -> None:
    """Add to `out` each row times `factors[row]`, from column `start` on."""
    whole = len(rows) - len(rows) % 4
    for at in range(0, whole, 4):
        first, second = matrix[rows[at], start:], matrix[rows[at + 1], start:]
        third, fourth = matrix[rows[at + 2], start:], matrix[rows[at + 3], start:]
        a, b = factors[rows[at]], factors[rows[at + 1]]
        c, d = factors[rows[at + 2]], factors[rows[at + 3]]
        for i in range(len(out)):
            out[i] += a * first[i] + b * second[i] + c * third[i] + d * fourth[i]
    for at in range(whole, len(rows)):
        add_multiple(factors[rows[at]], matrix[rows[at], start:], len(out), out)


@subroutine()
def solve_factored(lower: Floats, size: int, vector: Floats) -> None:
    """Divide a vector, in place, by `lower @ lower.T`."""
    for row in range(size):
        vector[row] = (vector[row] - dot(lower[row], vector, row)) / lower[row, row]
    for row in range(size - 1, -1, -1):
        vector[row] /= lower[row, row]
        add_multiple(-vector[row], lower[row], row, vector)


@subroutine(fastmath={"contract"})
def drop_from_factor(lower: Floats, size: int, dropped: int, turns: Floats) -> None:
    """Take a row and its column out of the factored matrix, by Givens rotations."""
    cosines, sines = turns[0, dropped:], turns[1, dropped:]
    for row in range(dropped + 1, size):
        for column in range(dropped):
            lower[row - 1, column] = lower[row, column]
        old, new, last = lower[row, dropped + 1 :], lower[row - 1, dropped:], row - 1 - dropped
        carried = lower[row, dropped]
        for at in range(last):
            value = old[at]
            new[at] = cosines[at] * value + sines[at] * carried
            carried = cosines[at] * carried - sines[at] * value
        new[last] = math.sqrt(old[last] * old[last] + carried * carried)
        cosines[last], sines[last] = old[last] / new[last], carried / new[last]


@subroutine(fastmath={"contract"})
def update_factor(lower: Floats, vector: Floats, sign: float, turns: Floats) -> None:
    """Add `sign` times a vector's outer product to a factored matrix that exceeds the identity."""
    for row in range(len(vector)):
        carried = vector[row]
        for at in range(row):
            value = lower[row, at]
            lower[row, at] = turns[0, at] * value + sign * turns[1, at] * carried
            carried = turns[0, at] * carried - turns[1, at] * value
        old = lower[row, row]
        new = lower[row, row] = math.sqrt(max(old * old + sign * carried * carried, 1.0))
        turns[0, row], turns[1, row] = old / new, carried / new
