"""The compiled curvature of the objective in the active coefficients, as a Cholesky factor.

It is held while the coefficients move, and gains and loses rows as they enter and leave. Where
they far outnumber the data's rows, it is over those rows instead, by Woodbury's identity. `root`
then has each coefficient's row of the curvature's root, over the root of its ridge, and in its
last column one over that root.
"""

import math
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine
from pytidycv.engines.net.algebra import (
    REORDERED,
    add_rows,
    dot_rows,
    rotate_factor,
    solve_factored,
)
from pytidycv.engines.net.state import (
    DAMPING,
    GRAM,
    HELD_SHARES,
    HELD_VARIANCES,
    REDUNDANT,
    SHARES,
    VARIANCES,
    WEIGHTS,
)


@subroutine()
def hold_curvature(status: Any, rows: Floats) -> None:
    """Take the curvature at the point last tried. The factor is then made anew."""
    # Rows that are fitted perfectly keep a trace of curvature, which bounds the next step.
    least, total = status.tolerance / 100, 0.0
    for output in range(rows.shape[1]):
        for row in range(rows.shape[2]):
            weight = rows[WEIGHTS, 0, row]
            rows[HELD_VARIANCES, output, row] = weight * max(rows[VARIANCES, output, row], least)
            total += rows[HELD_VARIANCES, output, row]
            if rows.shape[1] > 1:
                rows[HELD_SHARES, output, row] = rows[SHARES, output, row] * math.sqrt(weight)
    status.held_amount, status.held_variance = status.amount, total
    status.drift = status.wasted = 0.0
    status.n_factored = status.n_pairs = 0


@subroutine()
def _weigh_column(x: Floats, rows: Floats, each: int, output: int, start: int, out: Floats) -> None:
    """Write a coefficient's column times the second derivative in its output and another."""
    own, column = each // len(x), each % len(x)
    for at in range(len(out)):
        row = np.uint64(start + at)
        between = -rows[HELD_SHARES, own, row] * rows[HELD_SHARES, output, row]
        out[at] = x[column, row] * (rows[HELD_VARIANCES, own, row] if own == output else between)


@subroutine()
def write_products(
    status: Any, x: Floats, rows: Floats, active: Ints, lower: Floats, lists: Ints, scratch: Floats
) -> None:
    """Write the loss's second derivatives in the next row of the factor's array."""
    new, (width, n_rows) = status.n_factored, x.shape
    status.work += new * (n_rows + new)
    for output in range(rows.shape[1]):
        count, columns, sums = 0, lists[0], scratch[0]
        for old in range(new + 1):
            column = active[old] - output * width
            if 0 <= column < width:
                columns[count], lists[1, count], sums[column] = column, old, 0.0
                count += 1
        for start in range(0, 0 if status.loss == GRAM else n_rows, scratch.shape[1]):
            weighed = scratch[1, : n_rows - start]
            _weigh_column(x, rows, active[new], output, start, weighed)
            dot_rows(x, columns[:count], start, weighed, sums)
        for at in range(count):
            product = x[active[new], columns[at]] if status.loss == GRAM else sums[columns[at]]
            lower[new, lists[1, at]] = product


@subroutine(fastmath=REORDERED)
def finish_rows(status: Any, coefficients: Any, active: Ints, lower: Floats, first: int) -> None:
    """Turn the rows of products from `first` on into the factor's, and mark those redundant."""
    last = status.n_factored - 1
    for old in range(last + 1):
        if old >= first:
            one = coefficients[active[old]]
            left = square = lower[old, old] + status.held_amount * one.ridge
            for i in range(old):
                left -= lower[old, i] * lower[old, i]
            one.is_redundant = not left > REDUNDANT * square
            lower[old, old] = math.sqrt(max(left, 0.0) + DAMPING * square + 1e-300)
        inverse = 1 / lower[old, old]
        for top in range(max(first, old + 1), last + 1, 3):
            middle, bottom = min(top + 1, last), min(top + 2, last)
            a, b, c = lower[top, old], lower[middle, old], lower[bottom, old]
            for i in range(old):
                a -= lower[top, i] * lower[old, i]
                b -= lower[middle, i] * lower[old, i]
                c -= lower[bottom, i] * lower[old, i]
            lower[top, old], lower[middle, old] = a * inverse, b * inverse
            lower[bottom, old] = c * inverse


@subroutine()
def drop_active(
    status: Any, coefficients: Any, active: Ints, lower: Floats, position: int, column: Floats
) -> None:
    """Take a coefficient out, with any row and column of the factor. `column` gets that column."""
    coefficients[active[position]].is_active = False
    status.n_active = status.n_factored = status.n_active - 1
    status.n_pairs = 0
    for row in range(position, status.n_active):
        active[row] = active[row + 1]
        if not status.woodbury_rounds:
            column[row] = lower[row + 1, position]
            for at in range(position):
                lower[row, at] = lower[row + 1, at]
            for at in range(np.uint64(position), np.uint64(row + 1)):
                lower[row, at] = lower[row + 1, at + np.uint64(1)]


@subroutine()
def change_rank(lower: Floats, root: Floats, each: int, sign: float, scratch: Floats) -> None:
    """Add a coefficient to the factor over the rows, or take it out."""
    for row in range(len(lower)):
        scratch[0, row] = root[each, row]
    rotate_factor(lower, each - each, len(lower), sign, scratch)


@subroutine()
def divide_by_curvature(
    status: Any, active: Ints, lower: Floats, root: Floats, vector: Floats, scratch: Floats
) -> None:
    size = root.shape[1] - 1 if status.woodbury_rounds else status.n_active
    status.work += size * status.n_active
    if not status.woodbury_rounds:
        solve_factored(lower, size, vector)
    else:
        rest, more, members = scratch[0], scratch[1, :size], active[: status.n_active]
        for at in range(status.n_active):
            rest[active[at]] = vector[at] * root[active[at], size]
        for row in range(size):
            more[row] = scratch[2, row] = 0.0
        # With a small ridge nearly all of it cancels: the later rounds take out the rounding.
        for _ in range(status.woodbury_rounds):
            for row in range(size):
                more[row] = scratch[2, row]
            add_rows(root, members, size - size, rest, more)
            solve_factored(lower, size, more)
            for row in range(size):
                more[row] = -more[row]
                scratch[2, row] += more[row]
            dot_rows(root, members, size - size, more, rest)
        for at in range(status.n_active):
            vector[at] = rest[active[at]] * root[active[at], size]


@subroutine(fastmath=REORDERED)
def recall_steps(status: Any, past: Floats, vector: Floats, weights: Floats, back: bool) -> None:
    """Run one of L-BFGS's two loops: the one before dividing by the curvature, or the one back.

    `past` has the last steps and the changes of gradient that they made, with products of one.
    """
    count, side = min(status.n_pairs, past.shape[1]), int(back)
    for age in range(count):
        slot = (status.n_pairs - (count - age if back else age + 1)) % past.shape[1]
        product = 0.0
        for at in range(status.n_active):
            product += past[side, slot, at] * vector[at]
        weights[slot] = product - weights[slot] if back else product
        for at in range(status.n_active):
            vector[at] -= weights[slot] * past[1 - side, slot, at]
