"""A design matrix that is written out a block of rows at a time, so it need never exist whole."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints, Rows, row_blocks
from pytidycv.core.errors import DataError

MAX_COLUMNS = 20_000
MAX_CELLS = 2_000_000_000
# One column of text can ask for any number of dummies, so their limits are lower.
MAX_DUMMIES = 5_000
MAX_DUMMY_CELLS = 250_000_000
# Up to this many are no sign of a mistake, however many rows there are.
_FEW_DUMMIES = 250


def check_size(n_rows: int, n_columns: int, cause: str) -> None:
    """Refuse a design past the stated limits. `cause` is a sentence on what made it so wide."""
    if n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise DataError(
            f"The design matrix would have {n_rows:,} rows and {n_columns:,} columns; the limits "
            f"are {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. {cause}"
        )


def check_dummies(n_rows: int, n_dummies: int, cause: str) -> None:
    """Refuse more dummy columns than the stated limits. `cause` is a sentence on their source."""
    most = max(min(MAX_DUMMIES, MAX_DUMMY_CELLS // max(n_rows, 1)), _FEW_DUMMIES)
    if n_dummies > most:
        raise DataError(
            f"The design matrix would have {n_dummies:,} dummy columns; the limit for {n_rows:,} "
            f"rows is {most:,}. {cause}"
        )


@frozen(eq=False)
class Indicators:
    """One 0/1 column for each level from `first` on. A negative code gives NaN."""

    codes: Ints
    n_levels: int
    first: int = 0


@frozen(eq=False)
class Contrasts:
    """Columns whose values for each level are a row of `coding`. A negative code gives NaN."""

    codes: Ints
    coding: Floats


# An array is one column, shaped (rows,), or several, shaped (columns, rows).
Part: TypeAlias = Floats | Indicators | Contrasts
# Every product of one column from each part; the first part varies fastest.
Term: TypeAlias = tuple[Part, ...]


def width_of(part: Part) -> int:
    if isinstance(part, Indicators):
        return part.n_levels - part.first
    if isinstance(part, Contrasts):
        return int(part.coding.shape[1])
    return 1 if part.ndim == 1 else len(part)


def _write_part(part: Part, rows: Rows, out: Floats) -> None:
    if isinstance(part, np.ndarray):
        if isinstance(rows, slice):
            out[:] = part[..., rows]
        else:
            # "clip" writes straight into `out`; the default mode goes through a buffer.
            part.take(rows, axis=-1, out=out[0] if part.ndim == 1 else out, mode="clip")
        return
    codes = part.codes[rows]
    if isinstance(part, Indicators):
        out[:] = codes == np.arange(part.first, part.n_levels, dtype=np.int32)[:, None]
    else:
        part.coding.T.take(codes, axis=1, out=out, mode="clip")
    if codes.min(initial=0) < 0:
        out[:, codes < 0] = np.nan


def _write_term(term: Term, rows: Rows, out: Floats) -> None:
    if len(term) == 1:
        _write_part(term[0], rows, out)
        return
    count = out.shape[1]
    last = np.empty((width_of(term[-1]), count))
    earlier = np.empty((math.prod(map(width_of, term[:-1])), count))
    _write_part(term[-1], rows, last)
    _write_term(term[:-1], rows, earlier)
    with np.errstate(invalid="ignore", over="ignore"):
        for position, factor in enumerate(last):
            start = position * len(earlier)
            np.multiply(earlier, factor, out=out[start : start + len(earlier)])


@frozen(eq=False)
class Matrix:
    """Terms side by side. It has no intercept column."""

    terms: tuple[Term, ...]
    n_rows: int
    # Which rows of the terms these are; None for all of them.
    source_rows: Ints | None = None

    @classmethod
    def of_columns(cls, columns: Sequence[Floats], n_rows: int) -> "Matrix":
        return cls(tuple((column,) for column in columns), n_rows)

    @cached_property
    def term_widths(self) -> list[int]:
        return [math.prod(map(width_of, term)) for term in self.terms]

    @property
    def n_columns(self) -> int:
        return sum(self.term_widths)

    def compact(self, n_columns: int | None = None) -> "Matrix":
        """Copy all the columns, or the first few, into one array, from which rows come quickly."""
        return Matrix(((self.dense().T[:n_columns],),), self.n_rows)

    def take(self, rows: Ints) -> "Matrix":
        source_rows = rows if self.source_rows is None else self.source_rows[rows]
        return Matrix(self.terms, len(rows), source_rows)

    def write(self, rows: Rows, out: Floats) -> None:
        """Write some rows, transposed, into an array shaped (columns, rows)."""
        if self.source_rows is not None:
            rows = self.source_rows[rows]
        start = 0
        for term, width in zip(self.terms, self.term_widths, strict=True):
            _write_term(term, rows, out[start : start + width])
            start += width

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """Yield runs of rows, each with a fresh array shaped (columns, rows)."""
        for rows in row_blocks(self.n_rows, self.n_columns):
            block = np.empty((self.n_columns, rows.stop - rows.start))
            self.write(rows, block)
            yield rows, block

    def dense(self) -> Floats:
        """Return a fresh array shaped (rows, columns), stored column by column."""
        out = np.empty((self.n_columns, self.n_rows))
        self.write(slice(None), out)
        return out.T
