"""The compiled gradient of each loss, on the coefficients that are in play."""

import math
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine
from pytidycv.engines.net.algebra import REORDERED, add_rows, dot_rows, exponential
from pytidycv.engines.net.state import (
    BINOMIAL,
    GAUSSIAN,
    GRAM,
    LINEAR,
    MULTINOMIAL,
    OFFSET,
    RESIDUALS,
    SCREENED,
    SHARES,
    TRIED,
    VARIANCES,
    WEIGHTS,
    Y,
)

# A block of this many cells stays in the cache between the two products that read it.
_BLOCK_CELLS = 40_000
# A column whose slope is surely below this share of its penalty is not looked at.
_SURELY_OUT = 0.95


@subroutine(fastmath={"contract"})
def _respond(loss: int, rows: Floats, start: int, stop: int) -> None:
    """Write the residuals and variances of some rows. Tiny ones keep their digits."""
    for row in range(np.uint64(start), np.uint64(stop)):
        linear, y = rows[TRIED, 0, row], rows[Y, 0, row]
        power = exponential(-abs(linear) if loss == BINOMIAL else linear)
        likely = 1 / (1 + power)
        first = power * likely if linear > 0 else likely
        second = likely if linear > 0 else power * likely
        residual = y - (linear if loss == GAUSSIAN else power)
        residual = y * first - (1 - y) * second if loss == BINOMIAL else residual
        variance = 1.0 if loss == GAUSSIAN else power
        rows[VARIANCES, 0, row] = first * second if loss == BINOMIAL else variance
        rows[RESIDUALS, 0, row] = rows[WEIGHTS, 0, row] * residual


@subroutine()
def _respond_in_classes(rows: Floats, start: int, stop: int) -> None:
    for row in range(np.uint64(start), np.uint64(stop)):
        best, others = 0, 0.0
        for output in range(rows.shape[1]):
            best = output if rows[TRIED, output, row] > rows[TRIED, best, row] else best
        for output in range(rows.shape[1]):
            if output != best:
                odds = math.exp(rows[TRIED, output, row] - rows[TRIED, best, row])
                rows[SHARES, output, row] = odds
                others += odds
        rows[SHARES, best, row] = 1.0
        for output in range(rows.shape[1]):
            share = rows[SHARES, output, row] = rows[SHARES, output, row] / (1 + others)
            rest = others * share if output == best else 1 - share
            residual = rest if rows[Y, output, row] else -share
            rows[VARIANCES, output, row] = share * rest
            rows[RESIDUALS, output, row] = rows[WEIGHTS, 0, row] * residual


@subroutine()
def _list_columns(
    status: Any, coefficients: Any, working: Ints, lists: Ints, scratch: Floats
) -> None:
    """List, for each output, the working columns and then those whose coefficients are not 0.

    Each list has its length in its last place. `scratch` gets the coefficients to try, and zeros.
    """
    n_outputs, width = len(lists) // 2, lists.shape[1] - 1
    for each in range(len(lists)):
        lists[each, width] = 0
    output = 0
    for at in range(status.n_working):
        each, one = working[at], coefficients[working[at]]
        while each >= (output + 1) * width:
            output += 1
        scratch[0, each], scratch[1, each] = one.value + status.share * one.step, 0.0
        for kept in range(output, len(lists) if scratch[0, each] else n_outputs, n_outputs):
            lists[kept, lists[kept, width]] = one.column
            lists[kept, width] += 1


@subroutine()
def try_step(
    status: Any,
    x: Floats,
    rows: Floats,
    coefficients: Any,
    working: Ints,
    lists: Ints,
    scratch: Floats,
) -> None:
    """Find the working slopes at `status.share` of the step."""
    (width, n_rows), n_outputs = x.shape, rows.shape[1]
    _list_columns(status, coefficients, working, lists, scratch)
    status.work += n_rows * (2 * status.n_working + 30 * n_outputs)
    length = max(_BLOCK_CELLS // min(status.n_working + 1, width), 512)
    length = n_rows if status.loss == GRAM else length
    for start in range(0, n_rows, length):
        stop = min(start + length, n_rows)
        for output in range(n_outputs):
            for row in range(np.uint64(start), np.uint64(stop)):
                rows[TRIED, output, row] = rows[OFFSET, 0, row]
            used = lists[n_outputs + output, : lists[n_outputs + output, width]]
            add_rows(x, used, start, scratch[0, output * width :], rows[TRIED, output, start:stop])
        if status.loss == MULTINOMIAL:
            _respond_in_classes(rows, start, stop)
        elif status.loss != GRAM:
            _respond(status.loss, rows, start, stop)
        for output in range(0 if status.loss == GRAM else n_outputs):
            used, residuals = (
                lists[output, : lists[output, width]],
                rows[RESIDUALS, output, start:stop],
            )
            dot_rows(x, used, start, residuals, scratch[1, output * width :])
    if status.loss == GRAM:
        for each in range(width):
            coefficients[each].slope = rows[Y, 0, each] - rows[TRIED, 0, each]
    else:
        for at in range(status.n_working):
            coefficients[working[at]].slope = scratch[1, working[at]]


@subroutine(fastmath=REORDERED)
def measure_move(rows: Floats) -> float:
    """Give the most that the point last tried has moved a linear predictor."""
    # The bits of positive numbers are in the numbers' order, and their maximum is vectorised.
    most = 0
    for output in range(rows.shape[1]):
        for row in range(rows.shape[2]):
            move = abs(rows[TRIED, output, row] - rows[LINEAR, output, row])
            most = max(most, int(np.float64(move).view(np.int64)))
    return float(np.int64(most).view(np.float64))


@subroutine(fastmath=REORDERED)
def _measure_residuals(rows: Floats, output: int, amount: float) -> float:
    """Give the distance that the residuals over the penalty have gone since it was last asked."""
    square = 0.0
    for row in range(rows.shape[2]):
        scaled = rows[RESIDUALS, output, row] * (1 / amount)
        change, rows[SCREENED, output, row] = scaled - rows[SCREENED, output, row], scaled
        square += change * change / rows[WEIGHTS, 0, row]
    return math.sqrt(square)


@subroutine()
def screen_columns(
    status: Any, x: Floats, rows: Floats, coefficients: Any, lists: Ints, scratch: Floats
) -> bool:
    """Find the slopes outside the working set, and say whether any of them passes its penalty.

    Columns have a mean square of one, so a slope over the penalty changes by no more than the
    residuals over the penalty do. A slope that is sure to be too small is set to 0 unseen.
    """
    overlooked, unsure, sums = False, lists[0], scratch[0]
    for output in range(rows.shape[1] if status.n_working < len(coefficients) else 0):
        distance, count = _measure_residuals(rows, output, status.amount), 0
        for column in range(len(x)):
            one = coefficients[output * len(x) + column]
            if not one.is_working:
                one.reach += distance
                one.slope *= status.loss == GRAM
                unsure[count], sums[column] = column, one.slope
                count += status.loss == GRAM or not one.reach < _SURELY_OUT * one.lasso
        if status.loss != GRAM:
            dot_rows(x, unsure[:count], count - count, rows[RESIDUALS, output], sums)
            status.work += count * x.shape[1]
        for at in range(count):
            one = coefficients[output * len(x) + unsure[at]]
            one.slope, one.reach = sums[unsure[at]], abs(sums[unsure[at]]) / status.amount
            overlooked |= abs(one.slope) > status.amount * one.lasso + status.tolerance
    return overlooked
