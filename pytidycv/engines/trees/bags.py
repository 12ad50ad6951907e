"""The sample of rows that each tree of a forest grows on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints

# Trees are drawn and grown in batches of about this many rows in all.
_BATCH_ROWS = 2**16


@frozen(eq=False)
class TreeSamples:
    """A tree's sample depends only on the seed and its place, not on how many trees follow."""

    seed: int
    n_rows: int
    n_trees: int
    # Rows to draw from, each set with the number to draw.
    strata: tuple[tuple[Ints, int], ...]
    replace: bool = True
    weights: Floats | None = None

    @property
    def size(self) -> int:
        return sum(size for _, size in self.strata)

    @property
    def batch_starts(self) -> range:
        return range(0, self.n_trees, max(_BATCH_ROWS // max(self.n_rows, self.size), 1))

    def draw_batches(self) -> Iterator[Any]:
        return map(self.draw_batch, self.batch_starts)

    def draw_batch(self, start: int) -> Any:
        """Count how often each tree of a batch draws each row, shaped (trees, rows)."""
        n_trees = min(self.batch_starts.step, self.n_trees - start)
        cells = []
        for place, (rows, size) in enumerate(self.strata):
            generator = np.random.default_rng([self.seed, start, place])
            drawn = self._draw_positions(generator, rows, n_trees, size)
            drawn = drawn if len(rows) == self.n_rows else rows[drawn]
            cells.append((drawn + self.n_rows * np.arange(n_trees)[:, None]).ravel())
        counts = np.bincount(np.concatenate(cells), minlength=n_trees * self.n_rows)
        return counts.reshape(n_trees, self.n_rows)

    def _draw_positions(
        self, generator: np.random.Generator, rows: Ints, n_trees: int, size: int
    ) -> Any:
        if not self.replace:
            # Give each row a waiting time whose rate is its weight, and take the shortest.
            times = generator.standard_exponential((n_trees, len(rows)))
            times = times if self.weights is None else times / self.weights[rows]
            return times.argpartition(size - 1, axis=1)[:, :size]
        if self.weights is None:
            return generator.integers(len(rows), size=(n_trees, size))
        bounds = self.weights[rows].cumsum()
        return bounds[:-1].searchsorted(np.sort(generator.random((n_trees, size))) * bounds[-1])
