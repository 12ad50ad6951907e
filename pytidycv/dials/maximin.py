"""Latin hypercubes whose points keep far apart, for sizes that no stored design covers."""

from functools import lru_cache

import numpy as np

from pytidycv.core.arrays import Floats, Ints, read_only

# The most arithmetic to spend on judging one starting design, or on one pass of swaps.
_MOST_WORK = 1_000_000
_PASSES = 6
_STARTS = 24
_IMPROVED_STARTS = 3


@lru_cache(maxsize=32)
def maximin_hypercube(size: int, dimensions: int) -> Ints:
    """Return `size` rows in which each column holds every rank once; the first is in order."""
    if dimensions == 1 or size**2 * dimensions > _MOST_WORK:
        return read_only(_make_start(size, dimensions, 0))
    starts = sorted((_make_start(size, dimensions, n) for n in range(_STARTS)), key=_total_crowding)
    if size**3 * dimensions > _MOST_WORK:
        return read_only(starts[0])
    best = min(map(_swap_ranks, starts[:_IMPROVED_STARTS]), key=_total_crowding)
    return read_only(best[best[:, 0].argsort()])


def _make_start(size: int, dimensions: int, variant: int) -> Ints:
    """Rank points that step round the unit cube by powers of a generalised golden ratio."""
    ratio = 2.0
    for _ in range(60):
        ratio = (1 + ratio) ** (1 / max(dimensions, 2))
    steps = (variant + 1) / ratio ** np.arange(1, dimensions)
    points = (0.5 + np.arange(size)[:, None] * steps) % 1
    return np.column_stack([np.arange(size), points.argsort(axis=0).argsort(axis=0)])


def _squared_distances(design: Ints) -> Floats:
    distances: Floats = np.square(design[:, None] - design).sum(axis=-1, dtype=np.float64)
    np.fill_diagonal(distances, np.inf)
    return distances


def _crowding(squared_distances: Floats) -> Floats:
    """A steep penalty, so that lowering its sum mostly parts the nearest pairs."""
    crowding: Floats = np.square(np.square(np.square(1 / squared_distances)))
    return crowding


def _total_crowding(design: Ints) -> float:
    return float(_crowding(_squared_distances(design)).sum())


def _swap_ranks(design: Ints) -> Ints:
    """Swap ranks within columns for as long as that lowers the crowding."""
    size, dimensions = design.shape
    distances = _squared_distances(design)
    for _ in range(_PASSES):
        before = design.copy()
        for row in range(size):
            for column in range(1, dimensions):
                partner = _find_best_partner(distances, design[:, column], row)
                if partner != row:
                    design[[row, partner], column] = design[[partner, row], column]
                    distances = _squared_distances(design)
        if (design == before).all():
            break
    return design


def _find_best_partner(distances: Floats, ranks: Ints, row: int) -> int:
    """Find the row with which swapping ranks gains most: the row itself, if none gains."""
    along = np.square(ranks[:, None] - ranks)
    # How the squared distance from `row` to each point changes, for each partner.
    change = along - along[row]
    # The two that swap stay as far from each other as they were.
    change[:, row] = 0
    np.fill_diagonal(change, 0)
    now = _crowding(distances).sum(axis=1)
    after = (_crowding(distances[row] + change) + _crowding(distances - change)).sum(axis=1)
    gain = (now + now[row]) * (1 - 1e-9) - after
    return int(gain.argmax()) if gain.max() > 0 else row
