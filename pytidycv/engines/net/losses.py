"""The compiled gradient of each loss, on the coefficients that are in play."""

import math
from typing import Any

from pytidycv.core.compiled import subroutine
from pytidycv.engines.net.algebra import add_rows, dot_rows
from pytidycv.engines.net.state import (
    BINOMIAL,
    GAUSSIAN,
    GRAM,
    MULTINOMIAL,
    CoefficientArrays,
    RowArrays,
)

# A block of this many cells stays in the cache between the two products that read it.
_BLOCK_CELLS = 40_000
# A column whose slope is surely below this share of its penalty is not looked at.
_SURELY_OUT = 0.95


@subroutine()
def _respond(loss: int, rows: RowArrays, start: int, stop: int) -> None:
    """Write the residuals and variances of some rows. Tiny ones keep their digits."""
    linear, y, weights = rows.tried[0, start:stop], rows.y[0, start:stop], rows.weights[start:stop]
    residuals, variances = rows.residuals[0, start:stop], rows.variances[0, start:stop]
    for row in range(len(y)):
        if loss == BINOMIAL:
            odds = math.exp(-abs(linear[row]))
            likely = 1 / (1 + odds)
            first, second = (odds * likely, likely) if linear[row] > 0 else (likely, odds * likely)
            residual, variance = y[row] * first - (1 - y[row]) * second, first * second
        elif loss == GAUSSIAN:
            residual, variance = y[row] - linear[row], 1.0
        else:
            variance = math.exp(linear[row])
            residual = y[row] - variance
        residuals[row], variances[row] = weights[row] * residual, variance


@subroutine()
def _respond_in_classes(rows: RowArrays, start: int, stop: int) -> None:
    linear, shares = rows.tried, rows.shares
    for row in range(start, stop):
        best = 0
        for output in range(len(linear)):
            if linear[output, row] > linear[best, row]:
                best = output
        others = 0.0
        for output in range(len(linear)):
            odds = 0.0 if output == best else math.exp(linear[output, row] - linear[best, row])
            shares[output, row] = odds
            others += odds
        top = 1 / (1 + others)
        for output in range(len(linear)):
            share = top if output == best else shares[output, row] * top
            rest = others * top if output == best else 1 - share
            shares[output, row], rows.variances[output, row] = share, share * rest
            rows.residuals[output, row] = rows.weights[row] * (
                rest if rows.y[output, row] else -share
            )


@subroutine()
def try_step(status: Any, rows: RowArrays, values: CoefficientArrays, share: float) -> float:
    """Find the working slopes at a share of the step. Give the most that a prediction moves."""
    (width, n_rows), n_outputs = rows.x.shape, len(rows.y)
    edges, listed, listed_edges, count = values.edges, values.listed, values.listed_edges, 0
    for output in range(n_outputs):
        for at in range(edges[output], edges[output + 1]):
            each = values.working[at]
            values.tried[each] = values.point[each] + share * values.step[each]
            values.slope[each] = 0.0
            if values.tried[each] != 0:
                listed[count] = values.columns[at]
                count += 1
        listed_edges[output + 1] = count
    status.work += n_rows * (count + edges[n_outputs] + 30 * n_outputs)
    length = n_rows if status.loss == GRAM else max(_BLOCK_CELLS // (edges[n_outputs] + 1), 512)
    move = 0.0
    for start in range(0, n_rows, length):
        stop = min(start + length, n_rows)
        for output in range(n_outputs):
            linear, offset = rows.tried[output, start:stop], rows.offset[start:stop]
            for row in range(len(linear)):
                linear[row] = offset[row]
            used = listed[listed_edges[output] : listed_edges[output + 1]]
            add_rows(rows.x, used, start, values.tried[output * width :], linear)
            before = rows.linear[output, start:stop]
            for row in range(len(linear) if status.loss > GAUSSIAN else 0):
                move = max(move, abs(linear[row] - before[row]))
        if status.loss == GRAM:
            for column in range(width):
                values.slope[column] = rows.y[0, column] - rows.tried[0, column]
            break
        if status.loss == MULTINOMIAL:
            _respond_in_classes(rows, start, stop)
        else:
            _respond(status.loss, rows, start, stop)
        for output in range(n_outputs):
            working = values.columns[edges[output] : edges[output + 1]]
            residuals = rows.residuals[output, start:stop]
            dot_rows(rows.x, working, start, residuals, values.slope[output * width :])
    return move


@subroutine()
def screen_columns(status: Any, rows: RowArrays, values: CoefficientArrays) -> bool:
    """Find the slopes outside the working set, and say whether any of them passes its penalty.

    Columns have a mean square of one, so a slope over the penalty changes by no more than the
    residuals over the penalty do. A slope that is sure to be too small is set to 0 unseen.
    """
    width, n_rows = rows.x.shape
    overlooked = False
    for output in range(len(rows.y)):
        at, stop = values.edges[output], values.edges[output + 1]
        square, count = 0.0, 0
        for row in range(n_rows):
            scaled = rows.residuals[output, row] / status.amount
            change, rows.screened[output, row] = scaled - rows.screened[output, row], scaled
            square += change * change / rows.weights[row]
        distance, first = math.sqrt(square), output * width
        slope, reach, lasso = values.slope[first:], values.reach[first:], values.lasso[first:]
        for column in range(width):
            if at < stop and values.columns[at] == column:
                at += 1
                reach[column] = math.inf
                continue
            if status.loss == GRAM:
                overlooked |= abs(slope[column]) > status.amount * lasso[column] + status.tolerance
                continue
            reach[column] += distance
            slope[column] = 0.0
            if not reach[column] < _SURELY_OUT * lasso[column]:
                values.listed[count] = column
                count += 1
        dot_rows(rows.x, values.listed[:count], output - output, rows.residuals[output], slope)
        status.work += count * n_rows
        for at in range(count):
            column = values.listed[at]
            reach[column] = abs(slope[column]) / status.amount
            overlooked |= abs(slope[column]) > status.amount * lasso[column] + status.tolerance
    return overlooked
