"""The compiled gradient of each loss, on the coefficients that are in play."""

import math
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.compiled import subroutine
from pytidycv.engines.exponential import exponential
from pytidycv.engines.net.algebra import FIRST, REORDERED, add_rows, dot_rows
from pytidycv.engines.net.state import (
    BINOMIAL,
    GRAM,
    LINEAR,
    MULTINOMIAL,
    OFFSET,
    POISSON,
    PROBABILITIES,
    RESIDUALS,
    SCREENED,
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
def _write_residuals(loss: int, rows: Floats, start: int, stop: int) -> None:
    """Write the weighted residuals, and the variances, of some rows of one output.

    These are the derivatives of the families in `likelihoods.py`, but no mean is held away from 0
    or 1, so that tiny residuals keep their digits.
    """
    for row in range(np.uint64(start), np.uint64(stop)):
        linear, y = rows[TRIED, 0, row], rows[Y, 0, row]
        if loss == BINOMIAL:
            odds = exponential(-abs(linear))
            larger = 1 / (1 + odds)
            mean = larger if linear > 0 else odds * larger
            complement = odds * larger if linear > 0 else larger
            residual, variance = y * complement - (1 - y) * mean, mean * complement
        elif loss == POISSON:
            mean = exponential(linear)
            residual, variance = y - mean, mean
        else:
            residual, variance = y - linear, 1.0
        rows[VARIANCES, 0, row] = variance
        rows[RESIDUALS, 0, row] = rows[WEIGHTS, 0, row] * residual


@subroutine()
def _write_class_residuals(rows: Floats, start: int, stop: int) -> None:
    """Do the same for the multinomial, and write its probabilities too."""
    for row in range(np.uint64(start), np.uint64(stop)):
        best, others = 0, 0.0
        for output in range(rows.shape[1]):
            best = output if rows[TRIED, output, row] > rows[TRIED, best, row] else best
        for output in range(rows.shape[1]):
            if output != best:
                odds = math.exp(rows[TRIED, output, row] - rows[TRIED, best, row])
                rows[PROBABILITIES, output, row] = odds
                others += odds
        rows[PROBABILITIES, best, row] = 1.0
        for output in range(rows.shape[1]):
            mean = rows[PROBABILITIES, output, row] / (1 + others)
            complement = others * mean if output == best else 1 - mean
            residual = complement if rows[Y, output, row] else -mean
            rows[PROBABILITIES, output, row] = mean
            rows[VARIANCES, output, row] = mean * complement
            rows[RESIDUALS, output, row] = rows[WEIGHTS, 0, row] * residual


@subroutine()
def _list_columns(
    status: Any, coefficients: Any, working: Ints, lists: Ints, scratch: Floats
) -> None:
    """List each output's working columns, and then each output's that are not 0 at the step.

    Each list has its length in its last place. `scratch` gets the coefficients to try, and zeros.
    """
    n_outputs, width = len(lists) // 2, lists.shape[1] - 1
    for which in range(len(lists)):
        lists[which, width] = 0
    output = 0
    for at in range(status.n_working):
        index, coefficient = working[at], coefficients[working[at]]
        while index >= (output + 1) * width:
            output += 1
        value = coefficient.value + status.step_size * coefficient.step
        scratch[0, index], scratch[1, index] = value, 0.0
        for kind in range(2 if value else 1):
            which = kind * n_outputs + output
            lists[which, lists[which, width]] = coefficient.column
            lists[which, width] += 1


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
    """Find the working slopes at `status.step_size` times the step."""
    (width, n_rows), n_outputs = x.shape, rows.shape[1]
    _list_columns(status, coefficients, working, lists, scratch)
    values, slopes = scratch[0], scratch[1]
    status.work += n_rows * (2 * status.n_working + 30 * n_outputs)
    length = max(_BLOCK_CELLS // min(status.n_working + 1, width), 512)
    length = n_rows if status.loss == GRAM else length
    for start in range(0, n_rows, length):
        stop = min(start + length, n_rows)
        for output in range(n_outputs):
            for row in range(np.uint64(start), np.uint64(stop)):
                rows[TRIED, output, row] = rows[OFFSET, 0, row]
            used = lists[n_outputs + output, : lists[n_outputs + output, width]]
            add_rows(x, used, start, values[output * width :], rows[TRIED, output, start:stop])
        if status.loss == GRAM:
            # Cross-products give every slope with no second product.
            for index in range(width):
                coefficients[index].slope = rows[Y, 0, index] - rows[TRIED, 0, index]
            return
        if status.loss == MULTINOMIAL:
            _write_class_residuals(rows, start, stop)
        else:
            _write_residuals(status.loss, rows, start, stop)
        for output in range(n_outputs):
            used = lists[output, : lists[output, width]]
            dot_rows(x, used, start, rows[RESIDUALS, output, start:stop], slopes[output * width :])
    for at in range(status.n_working):
        coefficients[working[at]].slope = slopes[working[at]]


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
def _measure_residuals(rows: Floats, output: int, penalty: float) -> float:
    """Give the distance that the residuals over the penalty have gone since it was last asked."""
    square = 0.0
    for row in range(rows.shape[2]):
        scaled = rows[RESIDUALS, output, row] * (1 / penalty)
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
    if status.n_working == len(coefficients):
        return False
    overlooked, unsure, slopes = False, lists[0], scratch[0]
    # `try_step` has found all the slopes of cross-products.
    known = status.loss == GRAM
    for output in range(rows.shape[1]):
        distance, count = _measure_residuals(rows, output, status.penalty), 0
        for column in range(len(x)):
            coefficient = coefficients[output * len(x) + column]
            if not coefficient.is_working:
                coefficient.bound += distance
                coefficient.slope = coefficient.slope if known else 0.0
                unsure[count], slopes[column] = column, coefficient.slope
                count += known or not coefficient.bound < _SURELY_OUT * coefficient.lasso
        if not known:
            dot_rows(x, unsure[:count], FIRST, rows[RESIDUALS, output], slopes)
            status.work += count * x.shape[1]
        for at in range(count):
            coefficient, slope = coefficients[output * len(x) + unsure[at]], slopes[unsure[at]]
            coefficient.slope, coefficient.bound = slope, abs(slope) / status.penalty
            overlooked |= abs(slope) > status.penalty * coefficient.lasso + status.tolerance
    return overlooked
