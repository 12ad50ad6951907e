"""The best subsets of the columns of one least squares problem."""

import math
from typing import NamedTuple

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError
from pytidycv.engines.subsets.kernels import search_branches, search_stepwise, solve_subsets

# Exhaustive search takes any sizes of this many independent columns, or else this many subsets.
_WIDEST, _MOST_SUBSETS = 50, 3 * 10**9
_MOST_CELLS = 2**28
_TOO_LARGE = "This search would not fit in memory. Lower `nvmax` or `nbest`."
# The compiled search comes back after about this much arithmetic, so that Ctrl-C can stop it.
_WORK_PER_CALL = 2 * 10**7


class FoundSubsets(NamedTuple):
    """A row for each subset, by size and then from best to worst."""

    chosen: Bools
    slopes: Floats
    rss: Floats
    # Of all the columns together.
    rank: int
    least_rss: float


def find_subsets(
    triangle: Floats, method: str, n_forced: int, nvmax: int, nbest: int, really_big: bool
) -> FoundSubsets:
    """Search a triangular factor whose last column is the outcome and whose first are forced in."""
    lengths = np.sqrt(np.einsum("ij,ij->j", triangle, triangle))
    lengths[lengths == 0] = 1
    scaled = triangle / lengths
    x, y, width = scaled[:, :-1], scaled[:, -1], len(lengths) - 1
    largest = min(nvmax, width, len(triangle))
    if (largest + 1) * nbest * width > _MOST_CELLS:
        raise FitError(_TOO_LARGE)
    rss = np.full((largest + 1, nbest), np.inf)
    chosen = np.zeros((largest + 1, nbest, width), bool)
    moved = x.copy(), y.copy(), np.arange(width)
    rank, least = search_stepwise(*moved, n_forced, method == "backward", rss, chosen)
    if method == "exhaustive" and rank > n_forced:
        largest = min(largest, rank)
        _refuse_hopeless(width - n_forced, rank - n_forced, largest - n_forced, really_big)
        _search_exhaustively(*moved, n_forced, rss[: largest + 1], chosen)
    found = np.isfinite(rss)
    slopes = solve_subsets(x.copy(), y.copy(), chosen[found]) * (lengths[-1] / lengths[:-1])
    total = lengths[-1] ** 2
    return FoundSubsets(chosen[found], slopes, rss[found] * total, rank, least * total)


def _refuse_hopeless(width: int, rank: int, largest: int, really_big: bool) -> None:
    # Where columns outnumber the rank by far, the bounds rule nothing out.
    if really_big or (width <= _WIDEST and math.comb(width, min(width - rank, width // 2)) < 10**8):
        return
    count = 0
    for size in range(1, largest + 1):
        count += math.comb(width, size)
        if count > _MOST_SUBSETS:
            raise FitError(
                f"An exhaustive search for up to {largest:,} of {width:,} columns could take hours "
                f'or years. Use method="forward", or an `nvmax` of {size - 1} or less. To try it '
                "anyway, pass really_big=True."
            )


def _search_exhaustively(
    x: Floats, y: Floats, order: Ints, start: int, rss: Floats, chosen: Bools
) -> None:
    depth = len(rss)
    if depth * x.size > _MOST_CELLS:
        raise FitError(_TOO_LARGE)
    xs, ys = x[None].repeat(depth, 0), y[None].repeat(depth, 0)
    orders = order[None].repeat(depth, 0)
    ends, kept, steps = np.full(depth, len(order)), start, _WORK_PER_CALL // x.size + 1
    while kept >= start:
        kept = search_branches(xs, ys, orders, ends, start, kept, steps, rss, chosen)
