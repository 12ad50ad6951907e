"""Draws with unequal probabilities, by the methods that give R's results."""

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.stream import Stream

# With more likely items than this, R draws with replacement from an alias table.
_ALIAS_ABOVE = 200


def weighted_sample(stream: Stream, weights: Floats, size: int, replace: bool) -> Ints:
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
