"""The compiled curvature of the objective in the active coefficients, as a Cholesky factor.

It is held while the coefficients move, and gains and loses rows as they enter and leave. Where
they far outnumber the data's rows, it is over those rows instead, by Woodbury's identity.
"""

import math
from typing import Any

from pytidycv.core.arrays import Floats
from pytidycv.core.compiled import subroutine
from pytidycv.engines.net.algebra import (
    add_multiple,
    add_rows,
    dot,
    dot_rows,
    drop_from_factor,
    solve_factored,
    update_factor,
)
from pytidycv.engines.net.state import GRAM, CoefficientArrays, CurvatureArrays, RowArrays

# The least share of its square that earlier columns leave of a column. A singular system then
# gives a long step in the direction that costs nothing, which ends where a coefficient is zero.
_DAMPING = 1e-14
# A column is redundant if those before it leave less than this share of its square.
_REDUNDANT = 1e-12


@subroutine()
def hold_curvature(status: Any, rows: RowArrays, curvature: CurvatureArrays) -> None:
    """Take the curvature at the point last tried. The factor is then made anew."""
    # Rows that are fitted perfectly keep a trace of curvature, which bounds the next step.
    least, total = status.tolerance / 100, 0.0
    for output in range(len(rows.y)):
        for row in range(len(rows.weights)):
            variance = rows.weights[row] * max(rows.variances[output, row], least)
            curvature.variances[output, row] = variance
            total += variance
            if len(rows.y) > 1:
                root = math.sqrt(rows.weights[row])
                curvature.shares[output, row] = rows.shares[output, row] * root
    status.held_amount, status.held_variance = status.amount, total
    status.drift = status.wasted = 0.0
    status.n_factored = status.n_pairs = 0


@subroutine()
def _write_products(rows: RowArrays, curvature: CurvatureArrays, first: int, last: int) -> None:
    """Add the loss's second derivatives to some rows of the factor's array."""
    (width, n_rows), n_outputs, count = rows.x.shape, len(rows.y), last - first
    block, sums, active = curvature.block, curvature.vectors[0], curvature.active
    for start in range(0, n_rows, block.shape[1]):
        stop = min(start + block.shape[1], n_rows)
        for output in range(n_outputs):
            for new in range(count):
                own, column = divmod(active[first + new], width)
                x, out = rows.x[column, start:stop], block[new]
                if own == output:
                    variances = curvature.variances[own, start:stop]
                    for row in range(len(x)):
                        out[row] = x[row] * variances[row]
                else:
                    one, other = curvature.shares[own, start:], curvature.shares[output, start:]
                    for row in range(len(x)):
                        out[row] = -x[row] * one[row] * other[row]
            for old in range(last):
                column = active[old] - output * width
                if 0 <= column < width:
                    x = rows.x[column, start:stop]
                    dot_rows(block, curvature.counting[:count], start - start, x, sums)
                    for new in range(count):
                        curvature.lower[first + new, old] += sums[new]
                        sums[new] = 0.0


@subroutine()
def extend_factor(
    status: Any, rows: RowArrays, values: CoefficientArrays, curvature: CurvatureArrays
) -> None:
    """Cover the next few active coefficients, and mark those that are redundant."""
    lower, active, sums = curvature.lower, curvature.active, curvature.vectors[0]
    first = status.n_factored
    last = status.n_factored = min(first + len(curvature.block), status.n_active)
    status.work += (last - first) * last * (len(rows.weights) + last)
    if status.woodbury_rounds:
        for new in range(first, last):
            update_factor(lower, curvature.root[active[new]], 1.0, curvature.turns)
        return
    for new in range(first, last):
        sums[new - first] = 0.0
        for old in range(last):
            lower[new, old] = rows.x[active[new], active[old]] if status.loss == GRAM else 0.0
    if status.loss != GRAM:
        _write_products(rows, curvature, first, last)
    for old in range(last):
        if old >= first:
            square = lower[old, old] + status.held_amount * values.ridge[active[old]]
            left = square - dot(lower[old], lower[old], old)
            values.is_redundant[active[old]] = not left > _REDUNDANT * square
            lower[old, old] = math.sqrt(max(left, 0.0) + _DAMPING * square + 1e-300)
        later = max(first, old + 1)
        for new in range(later, last):
            sums[new] = 0.0
        dot_rows(lower, curvature.counting[later:last], old - old, lower[old, :old], sums)
        inverse = 1 / lower[old, old]
        for new in range(later, last):
            lower[new, old] = (lower[new, old] - sums[new]) * inverse


@subroutine()
def deactivate(
    status: Any, values: CoefficientArrays, curvature: CurvatureArrays, position: int
) -> None:
    active = curvature.active
    values.is_active[active[position]] = False
    if status.woodbury_rounds:
        update_factor(curvature.lower, curvature.root[active[position]], -1.0, curvature.turns)
    else:
        drop_from_factor(curvature.lower, status.n_active, position, curvature.turns)
    status.n_active = status.n_factored = status.n_active - 1
    for at in range(position, status.n_active):
        active[at] = active[at + 1]


@subroutine()
def _divide_by_woodbury(status: Any, curvature: CurvatureArrays, vector: Floats) -> None:
    active, size = curvature.active[: status.n_active], curvature.root.shape[1]
    rest, mix, more = curvature.vectors[0], curvature.turns[0], curvature.turns[1, :size]
    for at in range(len(active)):
        rest[active[at]] = vector[at] * curvature.scale[active[at]]
    for row in range(size):
        mix[row] = 0.0
    # With a small ridge nearly all of it cancels: the later rounds take out the rounding.
    for _ in range(status.woodbury_rounds):
        for row in range(size):
            more[row] = -mix[row]
        add_rows(curvature.root, active, size - size, rest, more)
        solve_factored(curvature.lower, size, more)
        for row in range(size):
            mix[row] += more[row]
            more[row] = -more[row]
        dot_rows(curvature.root, active, size - size, more, rest)
    for at in range(len(active)):
        vector[at] = rest[active[at]] * curvature.scale[active[at]]


@subroutine()
def divide_by_curvature(status: Any, curvature: CurvatureArrays, vector: Floats) -> None:
    """Turn minus a gradient into a step, in place. L-BFGS corrects the curvature that is held."""
    size, steps, changes = status.n_active, curvature.past_steps, curvature.past_changes
    oldest, weights = max(status.n_pairs - len(steps), 0), curvature.vectors[1]
    for pair in range(status.n_pairs - 1, oldest - 1, -1):
        slot = pair % len(steps)
        weights[slot] = dot(steps[slot], vector, size)
        add_multiple(-weights[slot], changes[slot], size, vector)
    if status.woodbury_rounds:
        _divide_by_woodbury(status, curvature, vector)
    else:
        solve_factored(curvature.lower, size, vector)
    for pair in range(oldest, status.n_pairs):
        slot = pair % len(steps)
        add_multiple(weights[slot] - dot(changes[slot], vector, size), steps[slot], size, vector)
    status.work += size * size
