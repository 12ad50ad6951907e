"""Sequential minimal optimisation, compiled. `solver.py` states the problem."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.exponential import expm1

_LEAST_CURVATURE = 1e-12


class KernelRows(NamedTuple):
    """Rows of the kernel matrix less a constant, made when first asked for."""

    # The kernel function's factors, shaped (rows, terms) and (terms, rows), and its degree.
    left: Floats
    right: Floats
    degree: int
    constant: float
    # Shaped (slots, rows).
    values: NDArray[np.float32]
    # Each row's slot or -1, each slot's row or -1, and the one slot to fill next.
    slot_of: NDArray[np.intp]
    row_in: NDArray[np.intp]
    next_slot: NDArray[np.intp]


@subroutine()
def _find_slot(cache: KernelRows, row: int, spared: int) -> int:
    """Give the slot that holds a row. A new row replaces the oldest, unless that is spared."""
    slot = int(cache.slot_of[row])
    if slot >= 0:
        return slot
    slot = int(cache.next_slot[0])
    if slot == spared:
        slot = (slot + 1) % len(cache.row_in)
    cache.next_slot[0] = (slot + 1) % len(cache.row_in)
    if cache.row_in[slot] >= 0:
        cache.slot_of[cache.row_in[slot]] = -1
    cache.row_in[slot], cache.slot_of[row] = row, slot
    _fill_row(cache, np.dot(cache.left[row], cache.right), cache.values[slot])
    return slot


@subroutine()
def _fill_row(cache: KernelRows, products: Floats, values: NDArray[np.float32]) -> None:
    degree, constant = cache.degree, cache.constant
    if degree:
        for other in range(len(products)):
            values[other] = products[other] ** degree - constant
    else:
        for other in range(len(products)):
            values[other] = expm1(products[other]) + (1 - constant)


@kernel()
def fill_rows(cache: KernelRows, first: int, products: Floats) -> None:
    """Put consecutive rows, given as products of factors, in the slots of their own numbers."""
    for row in range(first, first + len(products)):
        cache.slot_of[row] = cache.row_in[row] = row
        _fill_row(cache, products[row - first], cache.values[row])


@kernel()
def add_rows(cache: KernelRows, rows: Ints, times: Floats, totals: Floats) -> None:
    """Add multiples of some rows of the kernel matrix to `totals`."""
    for place in range(len(rows)):
        values = cache.values[_find_slot(cache, rows[place], -1)]
        for other in range(len(totals)):
            totals[other] += times[place] * values[other]


@kernel()
def take_steps(
    cache: KernelRows, rows: NDArray[np.uintp], state: Floats, tolerance: float, most_steps: int
) -> int:
    """Move pairs of coefficients until none gains more than `tolerance`; count the steps.

    `state` has five rows: coefficients, residuals, lower and upper bounds, and the kernel's
    diagonal. Each step raises the coefficient with the greatest residual, and lowers the one that
    then gains most (Fan, Chen and Lin, 2005). Of equals, the last is taken.
    """
    coefficients, residuals, diagonal = state[0], state[1], state[4]
    lower, upper = state[2], state[3]
    # Adding these to the residuals puts a coefficient that is at its bound out of the running.
    bar_rising, bar_falling = np.empty(len(rows)), np.empty(len(rows))
    gains, kernel_raised = np.empty(len(rows)), np.empty(len(rows))
    for each in range(len(rows)):
        bar_rising[each] = 0.0 if coefficients[each] < upper[each] else -np.inf
        bar_falling[each] = 0.0 if coefficients[each] > lower[each] else np.inf
    for step in range(most_steps):
        for each in range(len(rows)):
            gains[each] = residuals[each] + bar_rising[each]
        raised = _last_greatest(gains)
        greatest, own, violators = gains[raised], diagonal[raised], 0
        slot = _find_slot(cache, int(np.intp(rows[raised])), -1)
        values = cache.values[slot]
        for each in range(len(rows)):
            kernel_raised[each] = values[rows[each]]
        for each in range(len(rows)):
            slope = max(greatest - residuals[each] - bar_falling[each], 0.0)
            curvature = own + diagonal[each] - 2 * kernel_raised[each]
            gains[each] = slope * slope / (curvature if curvature > 0 else _LEAST_CURVATURE)
            violators += slope >= tolerance
        if not violators:
            return step
        lowered = _last_greatest(gains)
        slope = greatest - residuals[lowered]
        headroom = upper[raised] - coefficients[raised]
        legroom = coefficients[lowered] - lower[lowered]
        move = min(gains[lowered] / slope, headroom, legroom)
        coefficients[raised] = upper[raised] if move == headroom else coefficients[raised] + move
        coefficients[lowered] = lower[lowered] if move == legroom else coefficients[lowered] - move
        for moved in (raised, lowered):
            bar_rising[moved] = 0.0 if coefficients[moved] < upper[moved] else -np.inf
            bar_falling[moved] = 0.0 if coefficients[moved] > lower[moved] else np.inf
        values = cache.values[_find_slot(cache, int(np.intp(rows[lowered])), slot)]
        for each in range(len(rows)):
            residuals[each] -= move * (kernel_raised[each] - values[rows[each]])
    return most_steps


@subroutine()
def _last_greatest(values: Floats) -> int:
    place, greatest = len(values) - 1, values[-1]
    for each in range(len(values) - 2, -1, -1):
        if values[np.uintp(each)] > greatest:
            place, greatest = each, values[each]
    return place
