"""The nearest training rows to each new row. Among equally near rows, the earlier comes first."""

from functools import cached_property
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints

# How many distances are held at once.
_BLOCK_CELLS = 2**16
_FEWEST_QUERIES = 8
# Measured: a k-d tree beats comparing with every row once there are this many times 2**columns.
_TREE_FROM = 24
# Distances this close, beside their size, may have been put in the wrong order by rounding.
_ROUNDING = 1e-9


@frozen(eq=False)
class NeighborSearch:
    points: Floats
    # What each column's differences are divided by.
    scale: Floats
    # Of the Minkowski distance.
    power: float

    def nearest(self, queries: Floats, count: int) -> tuple[Floats, Ints]:
        """Give the distances and positions of the `count` nearest points, nearest first.

        The first k are the same for any `count`, and a query's do not depend on the others.
        """
        distances = np.empty((len(queries), count))
        positions = np.empty((len(queries), count), dtype=np.intp)
        search, kept = self, np.arange(len(self.points))
        unsettled, asked = np.arange(len(queries)), count + 1
        while len(unsettled):
            asked = min(asked, len(kept))
            width = max(asked * queries.shape[1], 0 if search._uses_tree else len(kept))
            blocks = len(unsettled) // max(_BLOCK_CELLS // width, _FEWEST_QUERIES) + 1
            tied = []
            for rows in np.array_split(unsettled, blocks):
                far, found = search._sorted_candidates(queries[rows], asked)
                distances[rows], positions[rows] = far[:, :count], kept[found[:, :count]]
                tied.append(rows[far[:, -1] <= far[:, count - 1] * (1 + _ROUNDING)])
            if asked == len(kept):
                break
            # A point that was left out may be as near as the last one taken: ask for more.
            unsettled, asked = np.concatenate(tied), 2 * asked
            if len(unsettled) and search is self and asked > 4 * (count + 1):
                kept = np.flatnonzero(self._earlier_copies < count)
                search = NeighborSearch(self.points[kept], self.scale, self.power)
        return distances, positions

    @property
    def _uses_tree(self) -> bool:
        rows, columns = self.points.shape
        return self.power >= 1 and (self.power != 2 or rows >= _TREE_FROM * 2**columns)

    @cached_property
    def _centre(self) -> Floats:
        centre: Floats = self.points.mean(axis=0)
        return centre

    @cached_property
    def _standard(self) -> Floats:
        """The points scaled, and centred so that distances can come from inner products."""
        return (self.points - self._centre) / self.scale

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self._standard, leafsize=32, balanced_tree=False)

    @cached_property
    def _earlier_copies(self) -> Ints:
        """Count, for each point, the earlier points that are equal to it."""
        order = np.lexsort(self.points.T)
        ordered, places = self.points[order], np.arange(len(order))
        starts = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
        copies: Ints = np.empty_like(order)
        copies[order] = places - np.maximum.accumulate(places * starts)
        return copies

    @cached_property
    def _with_lengths(self) -> Floats:
        """Times a query and a 1, this gives squared distances, less the query's own length."""
        points = self._standard
        return np.vstack([-2 * points.T, np.einsum("ij,ij->i", points, points)])

    def _candidates(self, queries: Floats, count: int) -> Ints:
        queries = (queries - self._centre) / self.scale
        if self._uses_tree:
            found: Ints = self._tree.query(queries, count, p=self.power)[1]
            return found.reshape(len(queries), count)
        if self.power == 2:
            scores = np.column_stack([queries, np.ones(len(queries))]) @ self._with_lengths
        else:
            from scipy.spatial.distance import cdist

            scores = cdist(queries, self._standard, "minkowski", p=self.power)
        order: Ints = scores.argpartition(count - 1, axis=1)
        return order[:, :count]

    def _sorted_candidates(self, queries: Floats, count: int) -> tuple[Floats, Ints]:
        positions = np.sort(self._candidates(queries, count), axis=1)
        # Measured again, subtracting first, so that equal differences give equal distances.
        differences = self.points.take(positions, axis=0)
        differences -= queries[:, None]
        differences /= self.scale
        np.abs(differences, out=differences)
        differences **= self.power
        sums = differences.sum(axis=2)
        order = sums.argsort(axis=1, kind="stable")
        distances = np.take_along_axis(sums, order, axis=1) ** (1 / self.power)
        return distances, np.take_along_axis(positions, order, axis=1)
