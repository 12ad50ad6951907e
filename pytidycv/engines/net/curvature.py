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
    FIRST,
    REORDERED,
    add_rows,
    dot_rows,
    rotate_factor,
    solve_factored,
)
from pytidycv.engines.net.state import (
    DAMPING,
    GRAM,
    HELD_PROBABILITIES,
    HELD_VARIANCES,
    PROBABILITIES,
    REDUNDANT,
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
                probability = rows[PROBABILITIES, output, row]
                rows[HELD_PROBABILITIES, output, row] = probability * math.sqrt(weight)
    status.held_penalty, status.held_variance = status.penalty, total
    status.drift = status.wasted = 0.0
    status.n_factored = status.n_pairs = 0


@subroutine()
def _weigh_column(
    x: Floats, rows: Floats, index: int, output: int, start: int, out: Floats
) -> None:
    """Write a coefficient's column times the second derivative in its output and another."""
    own, column = index // len(x), index % len(x)
    for at in range(len(out)):
        row = np.uint64(start + at)
        between = -rows[HELD_PROBABILITIES, own, row] * rows[HELD_PROBABILITIES, output, row]
        out[at] = x[column, row] * (rows[HELD_VARIANCES, own, row] if own == output else between)


@subroutine()
def write_products(
    status: Any, x: Floats, rows: Floats, active: Ints, factor: Floats, lists: Ints, scratch: Floats
) -> None:
    """Write the loss's second derivatives in the next row of the factor's array."""
    new, (width, n_rows) = status.n_factored, x.shape
    status.work += new * (n_rows + new)
    columns, positions, sums = lists[0], lists[1], scratch[0]
    for output in range(rows.shape[1]):
        # This output's active columns, and their positions in the factor.
        count = 0
        for old in range(new + 1):
            column = active[old] - output * width
            if 0 <= column < width:
                columns[count], positions[count], sums[column] = column, old, 0.0
                count += 1
        if status.loss == GRAM:
            for at in range(count):
                sums[columns[at]] = x[active[new], columns[at]]
        else:
            for start in range(0, n_rows, scratch.shape[1]):
                weighed = scratch[1, : n_rows - start]
                _weigh_column(x, rows, active[new], output, start, weighed)
                dot_rows(x, columns[:count], start, weighed, sums)
        for at in range(count):
            factor[new, positions[at]] = sums[columns[at]]


@subroutine(fastmath=REORDERED)
def finish_rows(status: Any, coefficients: Any, active: Ints, factor: Floats, first: int) -> None:
    """Turn the rows of products from `first` on into the factor's, and mark those redundant."""
    last = status.n_factored - 1
    for old in range(last + 1):
        if old >= first:
            coefficient = coefficients[active[old]]
            left = square = factor[old, old] + status.held_penalty * coefficient.ridge
            for i in range(old):
                left -= factor[old, i] * factor[old, i]
            coefficient.is_redundant = not left > REDUNDANT * square
            factor[old, old] = math.sqrt(max(left, 0.0) + DAMPING * square + 1e-300)
        # Three rows at a time, so that each number of row `old` is loaded once for them.
        inverse = 1 / factor[old, old]
        for top in range(max(first, old + 1), last + 1, 3):
            middle, bottom = min(top + 1, last), min(top + 2, last)
            a, b, c = factor[top, old], factor[middle, old], factor[bottom, old]
            for i in range(old):
                a -= factor[top, i] * factor[old, i]
                b -= factor[middle, i] * factor[old, i]
                c -= factor[bottom, i] * factor[old, i]
            factor[top, old], factor[middle, old] = a * inverse, b * inverse
            factor[bottom, old] = c * inverse


@subroutine()
def drop_active(
    status: Any, coefficients: Any, active: Ints, factor: Floats, position: int, column: Floats
) -> None:
    """Take a coefficient out, with any row and column of the factor. `column` gets that column."""
    coefficients[active[position]].is_active = False
    status.n_active = status.n_factored = status.n_active - 1
    status.n_pairs = 0
    for row in range(position, status.n_active):
        active[row] = active[row + 1]
        if not status.woodbury_rounds:
            column[row] = factor[row + 1, position]
            for at in range(position):
                factor[row, at] = factor[row + 1, at]
            for at in range(np.uint64(position), np.uint64(row + 1)):
                factor[row, at] = factor[row + 1, at + np.uint64(1)]


@subroutine()
def change_rank(factor: Floats, root: Floats, index: int, sign: float, scratch: Floats) -> None:
    """Add a coefficient to the factor over the rows, or take it out."""
    for row in range(len(factor)):
        scratch[0, row] = root[index, row]
    rotate_factor(factor, FIRST, len(factor), sign, scratch)


@subroutine()
def divide_by_curvature(
    status: Any, active: Ints, factor: Floats, root: Floats, vector: Floats, scratch: Floats
) -> None:
    """Divide, in place, a vector that is in the order of `active`."""
    size = root.shape[1] - 1 if status.woodbury_rounds else status.n_active
    status.work += size * status.n_active
    if not status.woodbury_rounds:
        solve_factored(factor, size, vector)
        return
    # What is left of the vector, by index; and over the rows, one round's part and all the parts.
    rest, part, total = scratch[0], scratch[1, :size], scratch[2]
    members = active[: status.n_active]
    for at in range(status.n_active):
        rest[active[at]] = vector[at] * root[active[at], size]
    for row in range(size):
        total[row] = 0.0
    # With a small ridge nearly all of it cancels: the later rounds take out the rounding.
    for _ in range(status.woodbury_rounds):
        for row in range(size):
            part[row] = total[row]
        add_rows(root, members, FIRST, rest, part)
        solve_factored(factor, size, part)
        for row in range(size):
            part[row] = -part[row]
            total[row] += part[row]
        dot_rows(root, members, FIRST, part, rest)
    for at in range(status.n_active):
        vector[at] = rest[active[at]] * root[active[at], size]


@subroutine(fastmath=REORDERED)
def recall_steps(status: Any, history: Floats, vector: Floats, weights: Floats, back: bool) -> None:
    """Run one of L-BFGS's two loops: the one before dividing by the curvature, or the one back.

    Each pair in `history` is scaled so that its step times its change of gradient is one.
    """
    count, side = min(status.n_pairs, history.shape[1]), int(back)
    for age in range(count):
        slot = (status.n_pairs - (count - age if back else age + 1)) % history.shape[1]
        product = 0.0
        for at in range(status.n_active):
            product += history[side, slot, at] * vector[at]
        weights[slot] = product - weights[slot] if back else product
        for at in range(status.n_active):
            vector[at] -= weights[slot] * history[1 - side, slot, at]
