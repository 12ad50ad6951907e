"""Searches for the subsets of least residual sum of squares, on the triangles of `triangle.py`.

Each keeps a table of the best found: `rss[size, place]`, rising with the place and infinite where
there is none yet, and `chosen[size, place, predictor]`. The first `start` columns stay in.
"""

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.subsets.triangle import (
    REDUNDANT,
    best_addition,
    cheapest_removal,
    move_column,
    residual_squares,
    set_redundant_aside,
)

# Branches with this many free columns repay sorting them.
_SORTED_FROM = 16


@subroutine()
def _is_better(value: float, than: float) -> bool:
    """Demand more than rounding error. The outcome has length 1."""
    return value * (1 + 1e-9) + 1e-26 < than


@subroutine()
def _enter_subset(order: Ints, size: int, value: float, rss: Floats, chosen: Bools) -> None:
    """Put the first `size` columns in the table, unless they are there already."""
    last = rss.shape[1] - 1
    for place in range(last):
        shared = 0
        for column in range(size):
            shared += chosen[size, place, order[column]]
        if shared == size:
            return
    while last and _is_better(value, rss[size, last - 1]):
        rss[size, last] = rss[size, last - 1]
        for predictor in range(chosen.shape[2]):
            chosen[size, last, predictor] = chosen[size, last - 1, predictor]
        last -= 1
    rss[size, last] = value
    for predictor in range(chosen.shape[2]):
        chosen[size, last, predictor] = False
    for column in range(size):
        chosen[size, last, order[column]] = True


@subroutine()
def _offer_leading(
    x: Floats, y: Floats, order: Ints, start: int, end: int, rss: Floats, chosen: Bools
) -> None:
    """Offer the table each run of leading columns that is longer than `start`."""
    longest = start
    while longest < min(end, len(x), len(rss) - 1) and abs(x[longest, longest]) > REDUNDANT:
        longest += 1
    value = residual_squares(y, longest)
    for size in range(longest, start, -1):
        if _is_better(value, rss[size, -1]):
            _enter_subset(order, size, value, rss, chosen)
        value += y[size - 1] ** 2


@subroutine()
def _sort_forward(
    x: Floats, y: Floats, order: Ints, start: int, stop: int, end: int, work: Floats
) -> None:
    """Fill the positions from `start` to `stop`, each with the column that adds most."""
    for size in range(start, stop):
        column, _ = best_addition(x, y, order, size, end, work)
        if column < 0:
            return
        move_column(x, y, order, column, size, start, end)


@kernel()
def search_stepwise(
    x: Floats, y: Floats, order: Ints, start: int, backward: bool, rss: Floats, chosen: Bools
) -> tuple[int, float]:
    """Add or remove one column at a time. Return the rank, and what all the columns leave."""
    rank, width = set_redundant_aside(x, y, order), len(order)
    least, work = residual_squares(y, rank), np.empty((2, width))
    if backward:
        for end in range(rank, start + 1, -1):
            move_column(x, y, order, cheapest_removal(x, y, start, end, work), end - 1, start, end)
    else:
        _sort_forward(x, y, order, start, min(rank, len(rss) - 1), width, work)
    _offer_leading(x, y, order, start, rank, rss, chosen)
    return rank, least


@subroutine()
def _can_improve(bound: float, smallest: int, largest: int, rss: Floats) -> bool:
    for size in range(smallest, min(largest + 1, len(rss))):
        if _is_better(bound, rss[size, -1]):
            return True
    return False


@kernel()
def search_branches(
    xs: Floats,
    ys: Floats,
    orders: Ints,
    ends: Ints,
    start: int,
    kept: int,
    steps: int,
    rss: Floats,
    chosen: Bools,
) -> int:
    """Take some steps of branch and bound (Gatu and Kontoghiorghes, 2006).

    Entry k of the stacks is a branch: the subsets of its first `ends[k]` columns that hold its
    first k. It splits into those that keep the next column, which are searched first, and those
    that drop it. None of them beats all those columns together, which is the bound. Sorting the
    strongest columns first makes the largest branches the ones with the worst bounds.

    `kept` is the branch to go on from. So is the result, which is below `start` at the end.
    """
    largest, work = len(rss) - 1, np.empty((2, orders.shape[1]))
    is_new = True
    while kept >= start and (steps > 0 or not is_new):
        steps -= 1
        x, y, order, end = xs[kept], ys[kept], orders[kept], ends[kept]
        bound = residual_squares(y, end)
        if end <= kept or not _can_improve(bound, kept + 1, end, rss):
            kept, is_new = kept - 1, False
        elif kept + 1 == largest and rss.shape[1] == 1:
            column, gain = best_addition(x, y, order, kept, end, work)
            if column >= 0 and residual_squares(y, kept) * (1 - 1e-12) - gain < rss[largest, 0]:
                move_column(x, y, order, column, kept, kept, end)
                _offer_leading(x, y, order, kept, end, rss, chosen)
            kept, is_new = kept - 1, False
        elif (
            is_new
            and abs(x[kept, kept]) > REDUNDANT
            and _can_improve(bound, kept + 2, end - 1, rss)
        ):
            _copy_branch(xs, ys, orders, kept, end)
            kept += 1
            ends[kept] = end
        else:
            end = ends[kept] = end - 1
            move_column(x, y, order, kept, end, kept, end + 1)
            is_new = True
            if _can_improve(residual_squares(y, end), kept + 1, end, rss):
                if end - kept >= _SORTED_FROM and kept + 2 < largest:
                    _sort_forward(x, y, order, kept, end - 1, end, work)
                _offer_leading(x, y, order, kept, end, rss, chosen)
    return kept


@subroutine()
def _copy_branch(xs: Floats, ys: Floats, orders: Ints, kept: int, end: int) -> None:
    for row in range(kept + 1, min(end, xs.shape[1])):
        for column in range(np.uintp(row), np.uintp(end)):
            xs[kept + 1, row, column] = xs[kept, row, column]
    for row in range(ys.shape[1]):
        ys[kept + 1, row] = ys[kept, row]
    for column in range(end):
        orders[kept + 1, column] = orders[kept, column]


@kernel()
def solve_subsets(x: Floats, y: Floats, chosen: Bools) -> Floats:
    """Give the coefficients of each row of `chosen`, with zeros for the predictors left out."""
    width = x.shape[1]
    order, slopes = np.arange(width), np.zeros(chosen.shape)
    for model in range(len(chosen)):
        size = 0
        for column in range(width):
            if chosen[model, order[column]]:
                move_column(x, y, order, column, size, 0, width)
                size += 1
        for row in range(size - 1, -1, -1):
            rest = y[row]
            for column in range(row + 1, size):
                rest -= x[row, column] * slopes[model, order[column]]
            slopes[model, order[row]] = rest / x[row, row]
    return slopes
