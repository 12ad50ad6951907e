"""Strata: the classes of rows within which a scheme draws, formed as R forms them."""

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints, bounds_of
from pytidycv.core.checks import check_number, check_whole, refuse
from pytidycv.core.collation import sort_key
from pytidycv.core.column import MISSING, Column
from pytidycv.core.errors import warn
from pytidycv.core.quantiles import quantiles
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, list_items, number_text

# A numeric column with no more distinct values than this holds classes.
_FEW_VALUES = 5
_ROWS_PER_BIN = 20


@frozen(eq=False)
class Strata:
    """Each row's stratum, or -1 for a row that joins one at random."""

    codes: Ints
    count: int

    def draw_codes(self, stream: Stream) -> Ints:
        """Return a stratum for every row."""
        codes = self.codes.copy()
        loose = np.flatnonzero(codes < 0)
        codes[loose] = stream.sample(self.count, len(loose), replace=True)
        return codes

    def draw_members(self, stream: Stream) -> list[Ints]:
        """Return the rows of each stratum."""
        return rows_by_code(self.draw_codes(stream))


def rows_by_code(codes: Ints) -> list[Ints]:
    """Return the positions that hold each of the codes that occur, in order."""
    sizes = np.bincount(codes)
    # A narrow type sorts fast.
    order = codes.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")
    return np.split(order, bounds_of(sizes[sizes > 0])[1:-1])


def read_strata(
    frame: pd.DataFrame, name: str | None, breaks: int | None, pool: float
) -> Strata | None:
    """Form strata from a column. With `breaks` None, numbers are classes however many they are."""
    bins = None if breaks is None else check_whole("breaks", breaks)
    pool = check_number("pool", pool, 0, 1)
    if name is None:
        return None
    column = Table.of(frame).column_for("strata", name)
    if column.kind == "other":
        refuse("strata", "a column of classes or numbers", name, f"It holds {column.holds}.")
    if bins is None or column.is_nominal or _has_few_values(column.values):
        strata = _stratify_by_class(name, column, pool)
    else:
        strata = _stratify_by_bin(name, column.values, bins)
    return strata or Strata(np.zeros(len(frame), np.int8), 1)


def _has_few_values(values: Floats) -> bool:
    # The first rows nearly always settle it.
    parts = (values[:100], values)
    return all(len(np.unique(part[~np.isnan(part)])) <= _FEW_VALUES for part in parts)


def _stratify_by_class(name: str, column: Column, pool: float) -> Strata | None:
    factor = column if column.is_nominal else column.as_factor()
    counts = factor.counts()
    is_common = (counts > 0) & (counts / len(column) >= pool)
    if not is_common.any():
        warn(
            f"The rows are not stratified: each value of `{name}` is in less than {100 * pool:g}% "
            "of them. Lower `pool`, or stratify by a column with fewer values."
        )
        return None

    def as_text(code: int) -> tuple[str, str, str]:
        # R orders strata as text, whatever the order of the levels or numbers.
        if column.kind == "double" and factor.labels:
            return sort_key(number_text(factor.labels[code]))
        return sort_key(factor.levels[code])

    common = sorted(np.flatnonzero(is_common).tolist(), key=as_text)
    recoded = np.full(len(counts) + 1, MISSING, np.int32)
    recoded[common] = np.arange(len(common))
    rare = np.flatnonzero((counts > 0) & ~is_common)
    notes = _describe_missing(name, len(column) - counts.sum())
    if len(rare):
        notes.append(
            f"`{name}` has rare values, each in less than {100 * pool:g}% of the rows: "
            f"{list_items(factor.levels[code] for code in rare)}. Their "
            f"{count_noun(counts[rare].sum(), 'row')} were pooled with the other strata at random, "
            "as in R. Pass pool=0 to stratify them too."
        )
    _warn_together(notes)
    return Strata(recoded.take(factor.values), len(common))


def _stratify_by_bin(name: str, values: Floats, breaks: int) -> Strata | None:
    count = min(breaks, len(values) // _ROWS_PER_BIN)
    too_few = f"{len(values):,} rows are too few for {breaks:,} bins of {_ROWS_PER_BIN} rows"
    if count < 2:
        cause = too_few if breaks > 1 else "`breaks` is 1"
        warn(f"The rows are not stratified by `{name}`: {cause}.")
        return None
    missing = np.isnan(values)
    edges = np.unique(quantiles(values[~missing], np.arange(count + 1) / count))
    codes = edges[1:-1].searchsorted(values)
    codes[missing] = MISSING
    notes = [f"`{name}` is cut into {count} bins: {too_few}."] if count < breaks else []
    _warn_together(notes + _describe_missing(name, missing.sum()))
    return Strata(codes, len(edges) - 1)


def _describe_missing(name: str, count: int) -> list[str]:
    note = f"`{name}` is missing in {count_noun(count, 'row')}, which joined the strata at random."
    return [note] if count else []


def _warn_together(notes: list[str]) -> None:
    if notes:
        warn(" ".join(notes))
