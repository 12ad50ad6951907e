"""Least squares under changes to the order of the columns.

`x` is the upper triangular factor of unit-length predictors, and `y` the outcome in the same
basis, so the first k columns leave a residual sum of squares of `sum(y[k:] ** 2)`. `order` says
which predictor each column is. Plane rotations keep all this true as columns move, without
forming cross-products. `x` has fewer rows than columns if the data has.

Inner loops count with unsigned integers, which spares numba a check for negative positions.
"""

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine

# A column is redundant if those before it leave less than this share of its length, as in `lm`.
REDUNDANT = 1e-7
# Closer than this, two gains are a tie, which the earlier predictor wins.
_TIED = 1e-12


@subroutine()
def move_column(
    x: Floats, y: Floats, order: Ints, source: int, target: int, top: int, end: int
) -> None:
    """Move a column past its neighbours. Rows above `top` and columns from `end` on go stale."""
    for step in range(abs(target - source)):
        column = source + step if target > source else source - step - 1
        after = column + 1
        order[column], order[after] = order[after], order[column]
        for row in range(np.uintp(top), np.uintp(min(after + 1, len(x)))):
            x[row, column], x[row, after] = x[row, after], x[row, column]
        if after >= len(x):
            continue
        length = np.sqrt(x[column, column] ** 2 + x[after, column] ** 2)
        if length < 1e-100:
            continue
        cos, sin = x[column, column] / length, x[after, column] / length
        x[column, column], x[after, column] = length, 0.0
        for j in range(np.uintp(after), np.uintp(end)):
            upper, lower = x[column, j], x[after, j]
            x[column, j], x[after, j] = cos * upper + sin * lower, cos * lower - sin * upper
        y[column], y[after] = cos * y[column] + sin * y[after], cos * y[after] - sin * y[column]


@subroutine()
def residual_squares(y: Floats, size: int) -> float:
    total = 0.0
    for row in range(size, len(y)):
        total += y[row] ** 2
    return total


@subroutine()
def best_addition(
    x: Floats, y: Floats, order: Ints, size: int, end: int, work: Floats
) -> tuple[int, float]:
    """Find the column that adds most to the first `size`, and its gain; -1 if all are redundant."""
    for column in range(size, end):
        work[0, column] = work[1, column] = 0.0
    for row in range(size, min(end, len(x))):
        for j in range(np.uintp(row), np.uintp(end)):
            work[0, j] += x[row, j] * y[row]
            work[1, j] += x[row, j] ** 2
    best, most = -1, -1.0
    for column in range(size, end):
        if work[1, column] > REDUNDANT**2:
            gain = work[0, column] ** 2 / work[1, column]
            tied = abs(gain - most) <= _TIED * most
            if order[column] < order[best] if tied else gain > most:
                best, most = column, gain
    return best, most


@subroutine()
def cheapest_removal(x: Floats, y: Floats, start: int, end: int, work: Floats) -> int:
    """Find the column whose removal costs least: its squared coefficient over that's variance."""
    best, least, inverse_row = -1, np.inf, work[0]
    for column in range(start, end):
        for j in range(column, end):
            inverse_row[j] = 1.0 if j == column else 0.0
        coefficient = variance = 0.0
        for row in range(column, end):
            entry = inverse_row[row] / x[row, row]
            coefficient += entry * y[row]
            variance += entry**2
            for j in range(np.uintp(row), np.uintp(end)):
                inverse_row[j] -= entry * x[row, j]
        if coefficient**2 / variance <= least * (1 + _TIED):
            best, least = column, coefficient**2 / variance
    return best


@subroutine()
def set_redundant_aside(x: Floats, y: Floats, order: Ints) -> int:
    """Put last each column that the ones before it explain, and return the count of the others."""
    width, rank = len(order), 0
    for column in range(width):
        squares = 0.0
        for row in range(rank, min(column + 1, len(x))):
            squares += x[row, column] ** 2
        if squares > REDUNDANT**2:
            move_column(x, y, order, column, rank, 0, width)
            rank += 1
    return rank
