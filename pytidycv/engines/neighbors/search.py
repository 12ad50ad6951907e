"""The training rows nearest to each new row. Equally near rows share their places."""

from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats
from pytidycv.engines.neighbors.scan import (
    KdTree,
    NeighborBuffers,
    scan_all,
    scan_tree,
    split_nodes,
)

# How many distances are held at once.
_BLOCK_CELLS, _FEWEST_QUERIES = 2**19, 32
# Measured: a tree always wins up to this many columns. With more it may, if the points lie in few
# directions, and from this many queries on it is worth growing one to see.
_FEW_COLUMNS, _MANY_QUERIES, _TRIAL_QUERIES = 6, 500, 16
_LARGEST = np.finfo(float).max


@frozen(eq=False)
class NeighborSearch:
    # The distinct rows, how often each occurs, and the sums of their targets.
    points: Floats
    sizes: Floats
    totals: Floats
    # Of the Minkowski distance.
    power: float

    @classmethod
    def of(cls, x: Floats, targets: Floats, power: float) -> "NeighborSearch":
        """Merge equal rows, so that a search's work does not grow with their number."""
        x, targets = np.ascontiguousarray(x), np.array(targets, order="C")
        keys = np.einsum("ij,j->i", x, np.sin(np.arange(1.0, x.shape[1] + 1)))
        if np.diff(np.sort(keys)).all():
            return cls(x, np.ones(len(x)), targets, power)
        order = keys.argsort()
        x = x[order]
        starts = np.flatnonzero(np.append(True, (x[1:] != x[:-1]).any(axis=1)))
        sizes = np.diff(starts, append=len(x)).astype(float)
        return cls(x[starts], sizes, np.add.reduceat(targets[order], starts), power)

    def find(self, queries: Floats, count: int) -> tuple[Floats, Floats]:
        """Give the distance at each of the first `count` places, and the mean targets there.

        The first k places are the same for any `count`.
        """
        queries = np.ascontiguousarray(queries)
        distances = np.empty((len(queries), count))
        means = np.empty((len(queries), count, self.totals.shape[1]))

        def places(rows: slice) -> NeighborBuffers:
            return NeighborBuffers(self.sizes, self.totals, distances[rows], means[rows])

        by_tree = self.power != 2 or queries.shape[1] <= _FEW_COLUMNS
        if not by_tree and len(queries) >= _MANY_QUERIES:
            trial = slice(_TRIAL_QUERIES)
            measured = scan_tree(self._tree, queries[trial], self.power, places(trial))
            by_tree = 4 * measured < _TRIAL_QUERIES * len(self.points)
        step = max(_BLOCK_CELLS // len(self.points), _FEWEST_QUERIES)
        for start in range(0, len(queries), step):
            rows = slice(start, start + step)
            if by_tree:
                scan_tree(self._tree, queries[rows], self.power, places(rows))
            else:
                floors = _widen(queries[rows], left=True) @ self._widened.T
                scan_all(self.points, queries[rows], floors, places(rows))
        with np.errstate(over="ignore"):
            return np.minimum(distances ** (1 / self.power), _LARGEST), means

    @cached_property
    def _tree(self) -> KdTree:
        n_points, n_columns = self.points.shape
        nodes = np.zeros((n_points // 8 + 1, 3), np.intp)
        nodes[0, 1] = n_points
        boxes = np.empty((len(nodes), 2, n_columns))
        tree = KdTree(self.points.T.copy(), np.arange(n_points), nodes, boxes)
        size = split_nodes(tree)
        return tree._replace(nodes=nodes[:size], boxes=boxes[:size])

    @cached_property
    def _widened(self) -> NDArray[np.float32]:
        return _widen(self.points, left=False)


def _widen(x: Floats, *, left: bool) -> NDArray[np.float32]:
    """Give factors whose product is a squared distance, less all that rounding could add to it."""
    widened = np.ones((len(x), x.shape[1] + 2), np.float32)
    widened[:, 2:] = -2 * x if left else x
    widened[:, int(left)] = np.einsum("ij,ij->i", x, x) * (1 - (x.shape[1] + 8) * 2.0**-23)
    return widened
