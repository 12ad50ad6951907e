"""The kinds of column that steps take, and the forms in which they read them."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.column import Column, Kind
from pytidycv.core.design import refuse_infinite
from pytidycv.core.errors import DataError
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.table import Table
from pytidycv.core.wording import counted


@frozen
class Accepts:
    """Kinds of column, and their name in a message."""

    kinds: tuple[Kind, ...]
    words: str

    def check(self, name: str, column: Column) -> None:
        if column.kind in self.kinds:
            return
        refuse_numbers_as_text(name, column)
        raise DataError(
            f"Column `{name}` holds {column.holds}, but this step takes {self.words}. "
            f"{self._remedy(name, column)}"
        )

    def _remedy(self, name: str, column: Column) -> str:
        if column.kind == "other":
            return f'Remove it with step_rm("{name}").'
        if "double" not in self.kinds:
            if "text" not in self.kinds:
                return f'Convert it with pd.to_datetime(data["{name}"]).'
            add, instead = f'step_mutate({name}="factor({name})")', "all_nominal_predictors()"
        elif column.is_nominal:
            add, instead = f'step_dummy("{name}")', "all_numeric_predictors()"
        elif column.kind == "logical":
            add, instead = f'step_mutate({name}="as.numeric({name})")', "all_numeric_predictors()"
        else:
            add = f'step_date("{name}", keep_original_cols=False)'
            instead = "all_numeric_predictors()"
        return f"Add {add} before it, or select {instead}."


NUMBERS = Accepts(("double", "integer"), "numbers")
NOMINAL = Accepts(("text", "category"), "text or categories")
DATES = Accepts(("date", "datetime"), "dates")
VALUES = Accepts((*NUMBERS.kinds, *NOMINAL.kinds, *DATES.kinds, "logical"), "plain values")
ANY = Accepts((*VALUES.kinds, "other"), "any column")


def present(
    name: str, column: Column, weights: Floats | None = None
) -> tuple[Floats, Floats | None]:
    """Return the numbers that count (no gap, no zero weight), and their weights."""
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


def complete(name: str, column: Column) -> Floats:
    """Return the numbers of a column that must have no gaps."""
    refuse_infinite(name, column)
    if (gaps := column.missing()) is not None:
        raise DataError(
            f"Column `{name}` is missing in {counted(int(gaps.sum()), 'row')}. Add "
            f'step_impute_mean("{name}") or step_naomit("{name}") before this step.'
        )
    return column.values


def factor_of(name: str, column: Column) -> Column:
    """Return text as a category of the levels that occur, and a category as it is."""
    refuse_numbers_as_text(name, column)
    return column.as_factor()


def level_counts(factor: Column, weights: Floats | None) -> Floats | Ints:
    if weights is None:
        return factor.counts()
    there = factor.values >= 0
    return np.bincount(factor.values[there], weights[there], len(factor.levels))


def emptied(column: Column) -> Column:
    """Return the type and levels of a column, with none of its rows."""
    levels = column.levels if column.kind == "category" else ()
    return Column(column.kind, _NO_ROWS, levels, column.ordered, column.labels, column.timezone)


_NO_ROWS = np.empty(0, dtype=np.int32)


def with_codes(form: Column, codes: Ints) -> Column:
    """Return a category with the levels of `form`."""
    return Column("category", codes, form.levels, form.ordered, form.labels)


def relevelled(form: Column, column: Column) -> Column:
    """Return a column in the levels of `form`. Other levels become gaps."""
    return with_codes(form, column.recoded(form.levels)[0])


def table_of(names: Sequence[str], columns: Sequence[Column]) -> Table:
    return Table(dict(zip(names, columns, strict=True)), len(columns[0]))


def as_doubles(block: Floats) -> list[Column]:
    """View an array shaped (columns, rows) as columns."""
    return [Column("double", values) for values in block]
