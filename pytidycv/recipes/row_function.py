"""Holds a user's function to treating each row by itself, in training and ever after."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.reading import read_column
from pytidycv.core.wording import count_noun
from pytidycv.recipes.inputs import (
    empty_like,
    extend_levels,
    missing_value_of,
    relevel_to,
    replace_values,
    table_of,
)

# About how many rows the batches are chosen from, on which the function is tried again.
_TRIAL_ROWS = 200
# An extreme value is this many times the largest in training.
_FAR = 100
# What a function may raise on rows that it was not written for. That is in plain sight.
_FAILURES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@frozen(eq=False)
class RowFunction:
    """A function of a DataFrame, which sees categories with their training levels."""

    name: str
    function: Callable[[pd.DataFrame], Any]
    reads: tuple[str, ...]
    forms: tuple[Column, ...]

    @classmethod
    def learn(
        cls,
        name: str,
        function: Callable[[pd.DataFrame], Any],
        reads: tuple[str, ...],
        columns: Sequence[Column],
    ) -> tuple["RowFunction", Column]:
        """Give the function's result for the training rows, unless it looks at other rows."""
        # Integers with missing values are shown as floats, so they must be in every batch.
        columns = [
            _as_floats(x) if x.kind == "integer" and not x.all_finite else x for x in columns
        ]
        self = cls(name, function, reads, tuple(map(empty_like, columns)))
        made = self._compute(columns)
        self._try_batches(columns, made)
        self._try_odd_rows(columns, made)
        return self, made

    def __call__(self, *given: Column) -> list[Column]:
        columns = [_conform(form, x) for form, x in zip(self.forms, given, strict=True)]
        made = self._compute(columns)
        self._try_batches(columns, made)
        for place, (form, column) in enumerate(zip(self.forms, columns, strict=True)):
            if len(column.levels) > len(form.levels) > 0:
                made = self._blank_guesses(columns, place, made)
        return [made]

    def _compute(self, columns: Sequence[Column]) -> Column:
        n_rows, result = len(columns[0]), self.function(table_of(self.reads, columns).to_frame())
        if np.ndim(result) == 0:
            return read_column([result]).take(np.zeros(n_rows, dtype=np.intp))
        if np.shape(result) != (n_rows,):
            raise DataError(
                f"The function for `{self.name}` must return one value for each of the "
                f"{count_noun(n_rows, 'row')} (got shape {np.shape(result)})."
            )
        if isinstance(result, pd.Series) and not result.index.is_monotonic_increasing:
            result = result.sort_index()
        return read_column(result)

    def _attempt(self, columns: Sequence[Column]) -> Column | None:
        try:
            return self._compute(columns)
        except _FAILURES:
            return None

    def _try_batches(self, columns: Sequence[Column], made: Column) -> None:
        for rows in _unlike_batches(made) if len(made) > 1 else ():
            again = self._attempt([column.take(rows) for column in columns])
            if again is not None:
                self._require_same(again, made.take(rows))

    def _try_odd_rows(self, columns: Sequence[Column], made: Column) -> None:
        """Try missing and extreme values, which training may lack, beside two other batches."""
        results = []
        for rows in _unlike_batches(made):
            batch = [_with_odd_values(column, rows) for column in columns]
            if (result := self._attempt(batch)) is not None:
                results.append(result.take(len(rows) + np.arange(0, 5, 2)))
        if len(results) == 2:
            # One at a time, or the extreme values would hide a difference in the others.
            for row in range(len(results[0])):
                self._require_same(*(each.take(np.array([row])) for each in results))

    def _blank_guesses(self, columns: Sequence[Column], place: int, made: Column) -> Column:
        """Make a result missing if it depends on where a new level is put among the known ones."""
        column, n_known = columns[place], len(self.forms[place].levels)
        reverse = evolve(
            column, levels=column.levels[::-1], labels=column.labels and column.labels[::-1]
        )
        again = self._attempt(
            [*columns[:place], relevel_to(reverse, column), *columns[place + 1 :]]
        )
        if again is None or made.kind == "other":
            return made
        guessed = _differ(again, made) & (column.values >= n_known)
        return replace_values(made, guessed, missing_value_of(made)) if guessed.any() else made

    def _require_same(self, one: Column, other: Column) -> None:
        if _differ(one, other).any():
            raise DataError(
                f"The function for `{self.name}` gives a row a value that depends on the other "
                "rows, or on chance, so new rows would be treated differently. Write an R "
                'expression, such as "x - mean(x)", which learns from the training rows; or use a '
                "step such as step_impute_mean(); or make the column before the recipe."
            )


def _as_floats(column: Column) -> Column:
    return Column("double", column.values)


def _conform(form: Column, column: Column) -> Column:
    if form.kind == "category":
        return extend_levels(form, column)
    return _as_floats(column) if form.kind == "double" else column


def _unlike_batches(made: Column) -> Iterator[Ints]:
    """Choose two batches that are unlike the whole: rows with low results, and rows with high."""
    rows = np.arange(0, len(made), max(len(made) // _TRIAL_ROWS, 1))
    if made.kind != "other":
        rows = rows[made.values[rows].argsort(kind="stable")]
    # Every other row, so that groups are broken up too.
    return (half[::2] for half in np.array_split(rows, 2) if len(half))


def _with_odd_values(column: Column, rows: Ints) -> Column:
    """Return some rows of a column, then a missing, a very low and a very high value among them."""
    batch = column.take(np.concatenate([rows, [0, rows[0]] * 3]))
    odd = batch.values[len(rows) :: 2]
    if column.kind != "other":
        odd[0] = missing_value_of(column)
    if column.is_numeric:
        finite: Floats = column.values[np.isfinite(column.values)]
        odd[1:] = np.array([-_FAR, _FAR]) * (abs(finite).max(initial=0) + 1)
    return evolve(batch, exact=None) if column.kind != "other" else batch


def _differ(one: Column, other: Column) -> Any:
    """Mark the rows in which two results differ."""
    if one.is_nominal and other.is_nominal:
        codes, unseen = one.recode(other.levels)
        return (codes != other.values) | (False if unseen is None else unseen)
    if one.is_numeric and other.is_numeric:
        # Vectorised arithmetic may round by position, in single precision too.
        size = np.abs(other.values[np.isfinite(other.values)]).max(initial=0)
        return ~np.isclose(one.values, other.values, 0, 1e-6 * size, equal_nan=True)
    if one.kind != other.kind or one.kind == "other":
        # pandas guesses these types from the values at hand.
        return np.zeros(len(one), dtype=bool)
    return (one.values != other.values) & ~(np.isnan(one.values) & np.isnan(other.values))
