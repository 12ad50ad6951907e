"""The columns whose cross-products a linear model needs, written a block of rows at a time."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints, Rows, row_blocks
from pytidycv.core.matrix import Matrix
from pytidycv.engines.base import Training

_SAMPLED_ROWS = 65
# From this many rows on, a call for each column costs less than a second pass over them all.
_TALL = 2048


def write_shifted(x: Matrix, rows: Rows, shift: Floats, out: Floats) -> None:
    """Write some rows less a shift, transposed, into an array shaped (columns, rows)."""
    if out.shape[1] >= _TALL and isinstance(rows, slice) and x.source_rows is None:
        columns = [term[0] for term in x.terms if len(term) == 1]
        plain = [each for each in columns if isinstance(each, np.ndarray) and each.ndim == 1]
        if len(plain) == len(x.terms):
            for column, amount, line in zip(plain, shift, out, strict=True):
                np.subtract(column[rows], amount, out=line)
            return
    x.write(rows, out)
    out -= shift[:, None]


def reuse_buffer(buffer: Floats | None, *shape: int) -> Floats:
    """Give the last block's memory if it fits: fresh pages cost as much as writing them."""
    return buffer if buffer is not None and buffer.shape == shape else np.empty(shape)


def short_row_blocks(n_rows: int, width: int) -> Iterator[slice]:
    """Cut rows so that a block and its products stay in the cache together."""
    return row_blocks(n_rows, 4 * width)


@frozen(eq=False)
class Basis:
    """A column of ones if there is an intercept, then shifted predictors, then a shifted outcome.

    The shift keeps a large offset from swamping the digits that matter.
    """

    x: Matrix
    y: Floats
    weights: Floats | None
    intercept: bool
    # For each predictor, then for the outcome. All zero without an intercept.
    shift: Floats
    # Maps the ones and the shifted predictors to other columns; shaped (new, old).
    rotation: Floats | None = None

    @classmethod
    def of(cls, x: Matrix, y: Floats, weights: Floats | None, intercept: bool) -> "Basis":
        if not intercept:
            return cls(x, y, weights, intercept, np.zeros(x.n_columns + 1))
        # A median, so that no outlier moves it.
        rows = slice(None, None, max(x.n_rows // _SAMPLED_ROWS, 1))
        outcomes = y[rows]
        sample = np.empty((x.n_columns + 1, len(outcomes)))
        x.write(rows, sample[:-1])
        sample[-1] = outcomes
        sample.sort()
        shift = sample[:, len(outcomes) // 2].copy()
        return cls(x, y, weights, intercept, shift)

    @classmethod
    def of_training(cls, training: Training) -> "Basis":
        design = training.design
        return cls.of(design.x, training.y_less_offset, training.weights, design.intercept)

    @property
    def width(self) -> int:
        """The number of columns, the outcome included."""
        predictors = self.intercept + self.x.n_columns
        return 1 + (predictors if self.rotation is None else len(self.rotation))

    def block(self, rows: Rows, buffer: Floats | None = None) -> Floats:
        """Return some rows, each times the root of its weight, shaped (width, rows)."""
        y = self.y[rows]
        block = reuse_buffer(buffer, self.intercept + self.x.n_columns + 1, len(y))
        if self.intercept:
            block[0] = 1
            write_shifted(self.x, rows, self.shift[:-1], block[1:-1])
            np.subtract(y, self.shift[-1], out=block[-1])
        else:
            self.x.write(rows, block[:-1])
            block[-1] = y
        if self.rotation is not None:
            block = np.vstack([self.rotation @ block[:-1], block[-1]])
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows])
        return block

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield runs of rows, each with a block that the next one overwrites."""
        block = None
        for rows in short_row_blocks(self.x.n_rows, self.width):
            block = self.block(rows, block)
            yield rows, block

    def cross_products(self) -> Floats:
        return sum((block @ block.T for _, block in self.blocks()), np.zeros(()))


def blocks_by_fold(
    labels: Ints, v: int, width: int
) -> Iterator[tuple[Ints, list[tuple[int, slice]]]]:
    """Walk through the rows once, in runs that fit the cache, each sorted by fold.

    Yields a run's rows, and the slice of them that each fold holds out.
    """
    for run in row_blocks(len(labels), width):
        stops = np.bincount(labels[run], minlength=v).cumsum().tolist()
        edges = zip([0, *stops], stops, strict=False)
        slices = [
            (fold, slice(start, stop)) for fold, (start, stop) in enumerate(edges) if stop > start
        ]
        yield np.argsort(labels[run], kind="stable") + run.start, slices
