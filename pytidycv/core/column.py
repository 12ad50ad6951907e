"""One column of data, in the few forms that models need."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve, frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Bools, Ints, Rows
from pytidycv.core.collation import sort_key
from pytidycv.core.errors import DataError
from pytidycv.core.wording import number_text

Kind: TypeAlias = Literal[
    "double", "integer", "logical", "date", "datetime", "text", "category", "other"
]

SECONDS_PER_DAY = 86_400.0
MISSING = -1

_KIND_WORDS: dict[Kind, str] = {
    "double": "numbers",
    "integer": "numbers",
    "logical": "True/False values",
    "date": "dates",
    "datetime": "dates",
    "text": "text",
    "category": "categories",
    "other": "Python objects",
}
# Kinds that new data may have in place of each other.
_INTERCHANGEABLE = ({"double", "integer"}, {"text", "category"}, {"date", "datetime"})


@frozen(eq=False)
class Column:
    """Values by position. The arrays may be the user's own memory: never write to them.

    Text and categories hold integer codes into `levels`, with -1 for a missing value. The levels of
    a category are declared and in order; those of text are only a dictionary, in no order and
    possibly with entries from other rows (see `keep_observed`). "other" holds objects. The rest
    hold float64 with NaN for a missing value: dates as days, and datetimes as seconds, since 1970.
    """

    kind: Kind
    values: NDArray[Any]
    levels: tuple[str, ...] = ()
    ordered: bool = False
    # The user's own value for each level, where those are not strings.
    labels: tuple[Any, ...] | None = None
    timezone: Any = None
    # The original array, where float64 cannot hold the values: large identifiers.
    exact: Any = None

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_nominal(self) -> bool:
        return self.kind in ("text", "category")

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("double", "integer")

    @property
    def is_temporal(self) -> bool:
        return self.kind in ("date", "datetime")

    @property
    def holds(self) -> str:
        """What the column holds, in words for a message."""
        return _KIND_WORDS[self.kind]

    @cached_property
    def all_finite(self) -> bool:
        """Whether no value is missing or infinite."""
        if self.is_nominal:
            return bool(self.values.min(initial=0) >= 0)
        if self.kind == "other":
            return not pd.isna(self.values).any()
        # A sum of squares is the quickest pass; only where it overflows is a closer look needed.
        squares = np.vdot(self.values, self.values)
        return math.isfinite(squares) or bool(np.isfinite(self.values).all())

    def missing(self) -> Bools | None:
        """Mark the missing values; None if there are none."""
        if self.all_finite:
            return None
        missing: Bools = self.values < 0 if self.is_nominal else pd.isna(self.values)
        return missing if missing.any() else None

    def take(self, rows: Rows) -> "Column":
        exact = None if self.exact is None else self.exact[rows]
        values = self.values[rows] if isinstance(rows, slice) else self.values.take(rows)
        return Column(
            self.kind, values, self.levels, self.ordered, self.labels, self.timezone, exact
        )

    def counts(self) -> Ints:
        """Count the rows of each level."""
        codes = self.values if self.all_finite else self.values[self.values >= 0]
        return np.bincount(codes, minlength=len(self.levels))

    def keep_observed(self) -> "Column":
        """Return a category of the levels that occur: text in R's order, categories in theirs."""
        present = np.flatnonzero(self.counts()).tolist()
        if self.kind == "text":
            present.sort(key=lambda code: sort_key(self.levels[code]))
        new_codes = np.full(len(self.levels) + 1, MISSING, dtype=np.int32)
        new_codes[present] = np.arange(len(present))
        levels = tuple(self.levels[code] for code in present)
        labels = self.labels and tuple(self.labels[code] for code in present)
        return Column("category", new_codes.take(self.values), levels, self.ordered, labels)

    def as_factor(self) -> "Column":
        """Return a category: itself if it is one, or else its distinct values in R's order."""
        if self.kind == "category":
            return self
        if self.kind == "text":
            return self.keep_observed()
        if self.kind == "logical":
            codes = make_codes(self.values)
            return Column("category", codes, ("FALSE", "TRUE"), labels=(False, True))
        if self.kind == "other":
            raise DataError("A column of Python objects, such as lists, has no levels.")
        if self.is_numeric and self.exact is None:
            numbers = np.sort(pd.unique(self.values))
            numbers = numbers[~np.isnan(numbers)]
            codes = numbers.searchsorted(self.values)
            codes[codes == len(numbers)] = MISSING
            whole = self.kind == "integer" and self.all_finite
            return category(codes, (numbers.astype(np.int64) if whole else numbers).tolist())
        codes, distinct = pd.factorize(pd.Series(self.to_array()), sort=True)
        return category(codes, list(distinct))

    def recode(self, levels: Sequence[str]) -> tuple[Ints, Bools | None]:
        """Return codes into other levels, and mark the rows (if any) whose level is not there."""
        if self.levels == levels:
            return self.values, None
        position = {level: code for code, level in enumerate(levels)}
        table = [position.get(level, MISSING) for level in self.levels]
        codes = np.array([*table, MISSING], dtype=np.int32).take(self.values)
        unseen = (codes < 0) & (self.values >= 0)
        return codes, unseen if unseen.any() else None

    def to_array(self) -> Any:
        """Return a fresh array for a DataFrame."""
        if self.exact is not None:
            return self.exact.copy()
        if self.kind == "category":
            categories = pd.Index(self.labels or self.levels, tupleize_cols=False)
            return pd.Categorical.from_codes(self.values.copy(), categories, ordered=self.ordered)
        if self.kind == "text":
            return np.array([*self.levels, None], dtype=object).take(self.values)
        if self.is_temporal:
            seconds = self.values * SECONDS_PER_DAY if self.kind == "date" else self.values
            moments = pd.to_datetime(np.round(seconds * 1e6), unit="us", utc=True)
            return moments.tz_convert(self.timezone).array
        if self.kind == "logical":
            return self.values != 0 if self.all_finite else pd.array(self.values, dtype="boolean")
        if self.kind == "integer" and self.all_finite:
            return self.values.astype(np.int64)
        return self.values.copy()


def make_codes(numbers: NDArray[Any]) -> Ints:
    """Make the codes of a category from whole numbers, with NaN for a missing value."""
    return np.where(np.isnan(numbers), MISSING, numbers).astype(np.int32)


def any_marked(marks: Iterable[Bools | None]) -> Bools | None:
    """Mark the rows that any of these marks. None, as from `Column.missing`, marks no row."""
    given = [each for each in marks if each is not None]
    return reduce(np.logical_or, given) if given else None


def level_name(label: object) -> str:
    """Name a level as R would. A whole number has one name, whatever its type."""
    if isinstance(label, bool | np.bool_):
        return "TRUE" if label else "FALSE"
    if isinstance(label, float | np.floating):
        whole = float(label).is_integer() and abs(float(label)) < 1e15
        return str(int(label)) if whole else number_text(float(label))
    if isinstance(label, pd.Timestamp) and label == label.normalize():
        return str(label.date())
    return str(label)


def category(codes: Ints, labels: Sequence[Any], ordered: bool = False) -> Column:
    """Make a category from codes and the value of each level."""
    if all(isinstance(label, str) for label in labels):
        return Column("category", codes, tuple(labels), ordered)
    names = tuple(map(level_name, labels))
    # Values with one name, such as 0.3 and 0.1 + 0.2, are one level, as in R.
    by_name = dict(zip(names, labels, strict=True))
    levels = tuple(by_name)
    codes = Column("text", codes, names).recode(levels)[0]
    return Column("category", codes, levels, ordered, tuple(by_name.values()))


def convert_dates(column: Column, kind: Kind) -> Column:
    """Return dates or datetimes as either of those two kinds."""
    if column.kind == kind:
        return column
    factor = SECONDS_PER_DAY if kind == "datetime" else 1 / SECONDS_PER_DAY
    return evolve(column, kind=kind, values=column.values * factor)


def as_learned(name: str, column: Column, learned: Column) -> Column:
    """Return a column of new data in the form that it had in training, or say how it differs."""
    if column.kind != learned.kind and {column.kind, learned.kind} not in _INTERCHANGEABLE:
        missing = column.missing()
        if len(column) and (missing is None or not missing.all()):
            raise DataError(
                f"Column `{name}` held {learned.holds} in training, but holds {column.holds} in "
                "the new data. Give it the same type in both."
            )
        # pandas cannot know the type of a column that holds nothing.
        nothing = MISSING if learned.is_nominal else np.nan
        column = Column(learned.kind, np.full(len(column), nothing))
    if not learned.is_temporal:
        return column
    zone = learned.timezone
    if (zone is None) != (column.timezone is None) and not np.isnan(column.values).all():
        raise DataError(
            f"Column `{name}` had {f'the time zone {zone}' if zone else 'no time zone'} in "
            f"training, but has {column.timezone or 'none'} in the new data. Make them agree "
            "with .dt.tz_localize()."
        )
    return evolve(convert_dates(column, learned.kind), timezone=zone)
