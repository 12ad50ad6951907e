"""R's `sample`, and the methods that give its draws with unequal probabilities."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_flag, check_number, check_whole, public, refuse
from pytidycv.core.random import stream_for
from pytidycv.core.stream import MOST_DRAWS, Stream

# R's own limit on the items to draw from.
_MOST_ITEMS = 4_500_000_000_000_000
# With more likely items than this, R draws with replacement from an alias table.
_ALIAS_ABOVE = 200


@public
def sample(
    x: Any,
    size: float | None = None,
    replace: bool = False,
    prob: Any = None,
    *,
    seed: int | None = None,
) -> Any:
    """Draw the items that R's `sample` draws.

    Parameters
    ----------
    x
        A number n, for the positions 0 to n - 1; or a list, range, array or Series of items.
    size
        How many to draw; all of them by default. A fraction is cut off, as in R.
    replace
        Whether an item can be drawn again.
    prob
        A weight for each item. The weights need not sum to 1.
    seed
        Draw as if just after `set_seed(seed)`, and leave the global stream alone.

    Returns
    -------
    An array for a number or a range, a list for a list or tuple, and otherwise the type of `x`.

    Examples
    --------
    >>> sample(392, 4, seed=1).tolist()
    [323, 166, 128, 298]
    >>> sample(["heads", "tails"], 3, replace=True, seed=1)
    ['heads', 'tails', 'heads']
    """
    n = _count_items(x)
    count = n if size is None else int(check_number("size", size, 0))
    if check_flag("replace", replace) is False and count > n:
        advice = "Pass replace=True to draw an item more than once."
        refuse("size", f"at most the number of items, {n:,}", size, advice)
    if count > MOST_DRAWS:
        refuse("size", f"at most {MOST_DRAWS:,}", count)
    if count and not n:
        refuse("x", "one item or more", x)
    stream = stream_for(seed)
    if prob is None:
        positions = stream.sample(n, count, replace)
    else:
        weights = _check_weights(prob, n, 1 if replace else max(count, 1))
        positions = _sample_weighted(stream, weights, count, replace)
    if isinstance(x, Real):
        return positions
    if isinstance(x, range):
        return x.start + x.step * positions
    if isinstance(x, Sequence):
        return [x[position] for position in positions.tolist()]
    return x.take(positions)


def _count_items(x: Any) -> int:
    if isinstance(x, Real):
        return check_whole("x", x, 0, _MOST_ITEMS)
    if isinstance(x, pd.DataFrame):
        refuse(
            "x", "a number or a sequence", x, "For rows, use data.iloc[sample(len(data), size)]."
        )
    is_array = getattr(x, "ndim", None) == 1 and hasattr(x, "take")
    if isinstance(x, str) or not (is_array or isinstance(x, Sequence)):
        refuse("x", "a number, or a list, range, numpy array or pandas Series", x)
    return len(x)


def _check_weights(prob: Any, n: int, needed: int) -> Floats:
    try:
        weights = np.asarray(prob, dtype=np.float64)
    except (TypeError, ValueError):
        refuse("prob", "a sequence of numbers", prob)
    if weights.shape != (n,):
        refuse("prob", f"one weight for each of the {n:,} items", prob)
    with np.errstate(all="ignore"):
        if not (np.isfinite(weights.sum()) and (weights >= 0).all()):
            refuse("prob", "finite and not negative", prob)
    if np.count_nonzero(weights) < needed:
        refuse("prob", f"above zero for at least {needed:,} of the items", prob)
    return weights


def _sample_weighted(stream: Stream, weights: Floats, size: int, replace: bool) -> Ints:
    """Draw as R's `sample.int(len(weights), size, replace, weights) - 1`."""
    # Sums run from left to right, so that they round as R's do.
    chances = weights / weights.cumsum()[-1]
    if replace and np.count_nonzero(len(chances) * chances > 0.1) > _ALIAS_ABOVE:
        return _from_aliases(stream, chances, size)
    order = _likeliest_first(chances)
    chances = chances[order]
    if replace:
        places: Ints = chances.cumsum()[:-1].searchsorted(stream.uniform(size))
        return order[places]
    drawn, mass = np.empty(size, np.int64), 1.0
    for step, uniform in enumerate(stream.uniform(size).tolist()):
        place = chances[:-1].cumsum().searchsorted(mass * uniform)
        drawn[step] = order[place]
        mass -= chances[place]
        order, chances = np.delete(order, place), np.delete(chances, place)
    return drawn


def _likeliest_first(chances: Floats) -> Ints:
    """Order by heapsort, because the draws depend on the order in which it leaves ties."""
    chance = chances.tolist()
    heap = list(range(len(chance)))

    def sift_down(parent: int, end: int) -> None:
        while (child := 2 * parent + 1) < end:
            if child + 1 < end and chance[heap[child + 1]] < chance[heap[child]]:
                child += 1
            if chance[heap[parent]] <= chance[heap[child]]:
                return
            heap[parent], heap[child] = heap[child], heap[parent]
            parent = child

    for parent in reversed(range(len(heap) // 2)):
        sift_down(parent, len(heap))
    for end in reversed(range(1, len(heap))):
        heap[0], heap[end] = heap[end], heap[0]
        sift_down(0, end)
    return np.array(heap)


def _from_aliases(stream: Stream, chances: Floats, size: int) -> Ints:
    """Walker's method: n equal cells, each shared by its own item and one other."""
    n = len(chances)
    scaled = chances * n
    share, alias = scaled.tolist(), np.arange(n)
    short, ample = np.flatnonzero(scaled < 1).tolist(), np.flatnonzero(scaled >= 1).tolist()
    for cell in short:
        if not ample:
            break
        alias[cell] = donor = ample[-1]
        share[donor] += share[cell] - 1
        if share[donor] < 1:
            short.append(ample.pop())
    cells, within = stream.cells_and_places(n, size)
    return np.where(within < np.array(share)[cells], cells, alias[cells])
