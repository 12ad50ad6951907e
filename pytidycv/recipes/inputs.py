"""The kinds of column that steps take, and the forms in which they read them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Bools, Floats, Ints, Rows
from pytidycv.core.column import MISSING, Column, Kind, any_marked
from pytidycv.core.design import refuse_infinite
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import check_dummies
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun

Accepted: TypeAlias = Literal["numbers", "categories", "dates", "values", "any"]

# Up to this many rows, working on all columns as one array is quicker than one at a time.
SHORT_ROWS = 2048

_NO_ROWS = np.empty(0, dtype=np.int32)
_PLAIN_TYPES = {kind: Column(kind, _NO_ROWS) for kind in get_args(Kind)}
# The kinds of column that each word stands for, and their name in a message.
_ACCEPTED: dict[Accepted, tuple[set[Kind], str]] = {
    "numbers": ({"double", "integer"}, "numbers"),
    "categories": ({"text", "category"}, "text or categories"),
    "dates": ({"date", "datetime"}, "dates"),
    "values": (set(get_args(Kind)) - {"other"}, "numbers, text, categories or dates"),
    "any": (set(get_args(Kind)), "any column"),
}


def check_kinds(names: Iterable[str], columns: Mapping[str, Column], accepted: Accepted) -> None:
    """Refuse a column of a kind that a step does not take."""
    kinds, words = _ACCEPTED[accepted]
    for name in names:
        if (column := columns[name]).kind not in kinds:
            refuse_numbers_as_text(name, column)
            raise DataError(
                f"Column `{name}` holds {column.holds}, but this step takes {words}. "
                f"{_advise_conversion(name, column, accepted)}"
            )


def _advise_conversion(name: str, column: Column, accepted: Accepted) -> str:
    if column.kind == "other":
        return f'Remove it with step_rm("{name}").'
    if accepted == "dates":
        return f'Convert it with pd.to_datetime(data["{name}"]).'
    if accepted == "categories":
        add = f'step_mutate({name}="factor({name})")'
        return f"Add {add} before it, or select all_nominal_predictors()."
    if column.is_nominal:
        add = f'step_dummy("{name}")'
    elif column.kind == "logical":
        add = f'step_mutate({name}="as.numeric({name})")'
    else:
        add = f'step_date("{name}", keep_original_cols=False)'
    return f"Add {add} before it, or select all_numeric_predictors()."


def short_finite_block(columns: Sequence[Column]) -> Floats | None:
    """Copy short columns of finite numbers into an array shaped (columns, rows); or give None."""
    if len(columns) < 2 or len(columns[0]) > SHORT_ROWS:
        return None
    block = np.array([column.values for column in columns])
    return block if np.isfinite(block).all() else None


def mark_missing(column: Column) -> Bools:
    missing = column.missing()
    return np.zeros(len(column), dtype=bool) if missing is None else missing


def count_incomplete_rows(columns: Sequence[Column]) -> int:
    if short_finite_block([column for column in columns if column.is_numeric]) is not None:
        columns = [column for column in columns if not column.is_numeric]
    marks = any_marked(map(Column.missing, columns))
    return 0 if marks is None else int(marks.sum())


def known_values(
    name: str, column: Column, weights: Floats | None = None
) -> tuple[Floats, Floats | None]:
    """Return the numbers that count (not missing, no zero weight), and their weights."""
    if column.all_finite and weights is None:
        return column.values, None
    refuse_infinite(name, column)
    there = ~np.isnan(column.values)
    if weights is not None:
        there &= weights > 0
    if not there.any():
        raise all_missing(name)
    return column.values[there], None if weights is None else weights[there]


def all_missing(name: str) -> DataError:
    return DataError(
        f"Column `{name}` is missing in every training row. Add step_zv(all_predictors()) "
        "before this step."
    )


def complete_values(name: str, column: Column) -> Floats:
    """Return the numbers of a column that must have no missing values."""
    refuse_infinite(name, column)
    if (missing := column.missing()) is not None:
        raise DataError(
            f"Column `{name}` is missing in {count_noun(int(missing.sum()), 'row')}. Add "
            f'step_impute_mean("{name}") or step_naomit("{name}") before this step.'
        )
    return column.values


def factor_of(name: str, column: Column) -> Column:
    """Return text as a category of the levels that occur, and a category as it is."""
    refuse_numbers_as_text(name, column)
    return column.as_factor()


def refuse_single_level(factors: Mapping[str, Column]) -> None:
    for name, factor in factors.items():
        if len(factor.levels) < 2:
            raise DataError(
                f"Column `{name}` has fewer than 2 levels in the training rows, so no dummy "
                "column can be made of it. Remove it first, with step_zv(all_predictors())."
            )


def refuse_many_levels(columns: Mapping[str, Column], n_rows: int, *, coded_from: int = 0) -> None:
    """Refuse too many dummy columns. Each level gets one, from the position `coded_from` on."""
    if counts := {name: len(x.levels) for name, x in columns.items() if x.levels}:
        widest = max(counts, key=counts.__getitem__)
        advice = (
            f"Column `{widest}` has {counts[widest]:,} levels. Pool them with step_other(), or, "
            f'if it is an identifier, add update_role("{widest}", new_role="id").'
        )
        check_dummies(n_rows, sum(counts.values()) - coded_from * len(counts), advice)


def sum_by_level(factor: Column, values: Floats) -> Floats:
    # A missing level has the code -1.
    return np.asarray(np.bincount(factor.values + 1, values, len(factor.levels) + 1)[1:], float)


def count_levels(name: str, factor: Column, weights: Floats | None = None) -> Floats | Ints:
    """Count the rows of each level, of which there must be some."""
    counts = factor.counts() if weights is None else sum_by_level(factor, weights)
    if not counts.any():
        raise all_missing(name)
    return counts


def read_values(names: Sequence[str], columns: Mapping[str, Column]) -> dict[str, Column]:
    """Give columns of any usual kind, with text as categories and no infinite number."""
    check_kinds(names, columns, "values")
    read = {}
    for name in names:
        refuse_infinite(name, column := columns[name])
        read[name] = factor_of(name, column) if column.is_nominal else column
    return read


def type_of(column: Column) -> Column:
    """Return the type of a column, with none of its rows or levels."""
    if column.ordered or column.timezone is not None:
        return Column(column.kind, _NO_ROWS, ordered=column.ordered, timezone=column.timezone)
    return _PLAIN_TYPES[column.kind]


def empty_like(column: Column) -> Column:
    """Return the type and levels of a column, with none of its rows."""
    return with_codes(column, _NO_ROWS) if column.kind == "category" else type_of(column)


def imputed_values(column: Column, values: Any) -> Any:
    """Round what fills the missing values of integers, as R does, and of dates."""
    return np.rint(values) if column.kind in ("integer", "date") else values


def replace_values(column: Column, rows: Rows | Bools, values: Any) -> Column:
    """Return a copy of a column with other values, or codes, in some rows."""
    replaced = column.values.copy()
    replaced[rows] = values
    # New rows may hold as integers a column that had fractions in training.
    has_fractions = column.kind == "integer" and bool((replaced[rows] % 1 > 0).any())
    kind = "double" if has_fractions else column.kind
    return evolve(column, kind=kind, values=replaced, exact=None)


def missing_value_of(column: Column) -> float:
    return MISSING if column.is_nominal else np.nan


def with_codes(form: Column, codes: Ints) -> Column:
    """Return a category with the levels of `form`."""
    return Column("category", codes, form.levels, form.ordered, form.labels)


def relevel_to(form: Column, column: Column) -> Column:
    """Return a column in the levels of `form`. Other levels become missing."""
    return with_codes(form, column.recode(form.levels)[0])


def extend_levels(form: Column, column: Column) -> Column:
    """Return a column in the levels of `form`, followed by any others that it has rows of.

    Those are left for a later step, such as `step_novel`, to deal with.
    """
    codes, unseen = column.recode(form.levels)
    if unseen is None:
        return with_codes(form, codes)
    new = column.take(np.flatnonzero(unseen)).keep_observed()
    levels = form.levels + new.levels
    labels = (form.labels or new.labels) and (form.labels or form.levels) + (
        new.labels or new.levels
    )
    return Column("category", column.recode(levels)[0], levels, form.ordered, labels)


def table_of(names: Sequence[str], columns: Sequence[Column]) -> Table:
    return Table(dict(zip(names, columns, strict=True)), len(columns[0]))


def complete_block(names: Sequence[str], columns: Mapping[str, Column]) -> Floats:
    """Return a fresh array, shaped (columns, rows), of columns that must have no missing values."""
    block = short_finite_block([columns[name] for name in names])
    return np.array([complete_values(x, columns[x]) for x in names]) if block is None else block


def as_doubles(block: Floats) -> list[Column]:
    """View an array shaped (columns, rows) as columns."""
    return [Column("double", values) for values in block]
