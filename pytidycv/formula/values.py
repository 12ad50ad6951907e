"""The values of expressions. A constant is a short `Column`, which numpy broadcasts."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError


class NotNumbersError(DataError):
    """Arithmetic met text, categories or objects."""


@frozen(eq=False)
class ColumnBlock:
    """Several columns of numbers, as `poly` gives, and what follows the name in each one's."""

    # Shaped (columns, rows).
    values: Floats
    suffixes: tuple[str, ...]

    def missing(self) -> Bools | None:
        missing = np.asarray(np.isnan(self.values).any(axis=0))
        return missing if missing.any() else None


Value: TypeAlias = Column | ColumnBlock

_NO_NUMBERS = {"double": Column("double", np.empty(0)), "integer": Column("integer", np.empty(0))}


def constant(value: float | str | bool | None) -> Column:
    """Return the value of a literal. NULL is empty, and NA is logical, as in R."""
    if value is None:
        return Column("logical", np.empty(0))
    if isinstance(value, str):
        return Column("text", np.zeros(1, dtype=np.int32), (value,))
    is_logical = isinstance(value, bool) or math.isnan(value)
    return Column("logical" if is_logical else "double", np.array([value], dtype=np.float64))


def as_setting(column: Column) -> Any:
    """Return a constant as Python has it: None, one value, or a tuple."""
    if column.kind == "double" and len(column) == 1:
        return column.values.item()
    as_objects = column.all_finite or column.is_nominal
    values = (column.to_array() if as_objects else column.values).tolist()
    return tuple(values) if len(values) > 1 else next(iter(values), None)


def numbers(column: Column) -> Floats:
    """Return numbers, True/False values or dates as floats."""
    if column.is_nominal or column.kind == "other":
        raise NotNumbersError(f"It needs numbers, not {column.holds}.")
    return column.values


def logical(truth: Bools, *sources: Column) -> Column:
    """Return True/False values that are missing wherever one of their sources is."""
    values = truth.astype(np.float64)
    for source in sources:
        if (missing := source.missing()) is not None:
            values[np.broadcast_to(missing, values.shape)] = np.nan
    return Column("logical", values)


def with_levels(column: Column) -> Column:
    """Return text and categories as they are, and anything else as a category."""
    return column if column.is_nominal else column.as_factor()


def as_text(x: Column) -> Column:
    """Return each value's name."""
    named = with_levels(x)
    return Column("text", named.values, named.levels)


def on_shared_levels(columns: Sequence[Column]) -> list[Column]:
    """Return the columns as text, with codes into one dictionary."""
    texts = [as_text(column) for column in columns]
    levels = tuple(dict.fromkeys(level for text in texts for level in text.levels))
    return [Column("text", text.recode(levels)[0], levels) for text in texts]


def without_rows(column: Column) -> Column:
    """Keep a column's kind, time zone and declared levels, and nothing that tells of its rows."""
    if column.is_numeric:
        return _NO_NUMBERS[column.kind]
    if column.kind != "category":
        return Column(column.kind, np.empty(0), timezone=column.timezone)
    return Column("category", np.empty(0, np.int32), column.levels, column.ordered, column.labels)


def with_levels_of(learned: Column, column: Column) -> Column:
    """Return a category with the learned levels in their order, then any new ones that occur."""
    codes, unseen = column.recode(learned.levels)
    if unseen is None:
        return Column("category", codes, learned.levels, learned.ordered, learned.labels)
    levels = (*learned.levels, *levels_at(column, unseen))
    return Column("category", column.recode(levels)[0], levels, learned.ordered)


def levels_at(column: Column, rows: Bools) -> list[str]:
    """Name the levels that the marked rows have."""
    return [column.levels[code] for code in np.unique(column.values[rows]).tolist()]


def per_level(column: Column, values: Sequence[float]) -> Floats:
    """Give each row the value of its level, and NaN to a missing value."""
    return np.array([*values, np.nan]).take(column.values)
