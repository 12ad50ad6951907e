"""Checks, made once before fitting, for the accidents of files that would spoil a model.

What is surely an accident is refused, and what may be meant gets a warning. Declared categories,
and identifiers that the user names, are taken at their word.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, warn
from pytidycv.core.misread import advise_category, check_text_values, column_code, levels_present
from pytidycv.core.wording import listed

FORMULA_REMOVAL = "Leave it out by adding - {quoted} to the formula"

# With fewer rows than this, any column may have distinct values or add up by chance.
_FEW_ROWS = 10
_SPELLED_LEVELS = 2000
_COLUMNS_SEARCHED_FOR_TOTALS = 3

# What pandas, polars, readr and Arrow call the row numbers that were saved with a table.
_SAVED_INDEX = re.compile(r"|Unnamed: 0(\.\d+)?|\.\.\.1|__index_level_0__")
_IDENTIFIER = re.compile(
    r".*[a-z]I[dD]|(?i:(.*[_. ])?(id|key)|id[_. ].*|index|idx|level_0|obs|#"
    r"|row[_. ]?(id|n[or]?|num(ber)?|names?)?)"
)
# These count up on purpose. "X" is not among them, being R's name for saved row numbers.
_TIME_OR_X = re.compile(
    r"x|(?i:t|x\d+|.*(time|trend|period|step|sec|minute|hour|day|week|month|quarter|year|age).*)"
)
# Short labels, such as the genotypes "Aa" and "aa", differ by case on purpose. These do not.
_SHORT_WORDS = frozenset(["no", "ok", "us", "uk", "y", "n", "m", "f"])


def screen_columns(
    outcomes: Mapping[str, Column],
    predictors: Mapping[str, Column],
    unnamed: Collection[str] = (),
    removal: str = FORMULA_REMOVAL,
) -> None:
    """Check the user's own columns, on all rows, as they are about to reach a model.

    `unnamed` are the predictors that a dot or a selector caught. `removal` says how to leave one
    out, with `{quoted}` for its name as a formula has it, or `{name}` for the name alone.
    """
    for name, column in outcomes.items():
        if column.kind == "text" and (message := _describe_spellings(name, levels_present(column))):
            raise DataError(message)
    for name, column in predictors.items():
        if column.kind == "text":
            _screen_text(name, column, name in unnamed, removal)
        elif name in unnamed and column.is_numeric and len(column) >= _FEW_ROWS:
            _screen_numbers(name, column, len(predictors) == 1, removal)
    _screen_totals({name: x for name, x in {**outcomes, **predictors}.items() if x.is_numeric})


def _advise_removal(name: str, removal: str) -> str:
    advice = removal.format(name=name, quoted=name if name.isidentifier() else f"`{name}`")
    return f"{advice}, or name it as a predictor if it is meant to be one."


def _screen_text(name: str, column: Column, unnamed: bool, removal: str) -> None:
    levels = levels_present(column)
    check_text_values(name, levels, len(column))
    if unnamed and len(levels) >= max(0.9 * len(column), _FEW_ROWS):
        raise DataError(
            f"Column `{name}` has {len(levels):,} different values in {len(column):,} rows, so it "
            f"identifies rows and cannot predict new ones. {_advise_removal(name, removal)}"
        )
    if message := _describe_spellings(name, levels):
        warn(message)


def _screen_numbers(name: str, column: Column, alone: bool, removal: str) -> None:
    values, n_rows = column.values, len(column)
    counts_rows = values[0] in (0, 1) and values[-1] == values[0] + n_rows - 1
    counts_rows = counts_rows and bool((np.diff(values) == 1).all())
    if _SAVED_INDEX.fullmatch(name) and _are_whole(values):
        raise DataError(
            f"Column `{name}` holds the row numbers that were saved with the file, which a model "
            "would take for a predictor. Read the file with pd.read_csv(..., index_col=0). Or: "
            f"{_advise_removal(name, removal)}"
        )
    if _IDENTIFIER.fullmatch(name) and _are_whole(values):
        distinct = len(np.unique(values if column.exact is None else column.exact))
        # A measure that is called "index" or "obs" is not packed as closely as row numbers are.
        if distinct == n_rows and (
            name.lower() not in ("index", "obs") or np.ptp(values) < 2 * n_rows
        ):
            raise DataError(
                f"Column `{name}` has a different whole number in every row, so it identifies rows "
                f"and cannot predict new ones. {_advise_removal(name, removal)}"
            )
    if counts_rows and not alone and n_rows >= 3 * _FEW_ROWS and not _TIME_OR_X.fullmatch(name):
        warn(
            f"Column `{name}` only numbers the rows, and is used as a predictor. "
            f"{_advise_removal(name, removal)}"
        )


def _are_whole(values: Floats) -> bool:
    return bool((np.floor(values) == values).all())


def _describe_spellings(name: str, levels: Sequence[str]) -> str:
    """Describe levels that differ only in case or spaces; give "" if there are none."""
    spellings = defaultdict(list)
    for level in levels[:_SPELLED_LEVELS]:
        spellings[" ".join(unicodedata.normalize("NFKC", level).casefold().split())].append(level)
    for word, alike in spellings.items():
        if len(alike) == 1:
            continue
        is_word = len(word) > 2 or (word in _SHORT_WORDS and len(spellings) <= 4)
        by_case = len({level.strip() for level in alike}) == len(alike)
        if is_word or not by_case:
            quoted = listed(alike, mark='"')
            return (
                f"Column `{name}` seems to spell one level in several ways, which count as "
                f"different levels: {quoted}. Make them one with {column_code(name)}.str.strip()"
                f"{'.str.lower()' * is_word}. {advise_category(name)}"
            )
    return ""


def _screen_totals(columns: Mapping[str, Column]) -> None:
    """Look for a row that is the sum of all the others."""
    for column in list(columns.values())[:_COLUMNS_SEARCHED_FOR_TOTALS]:
        if len(column) < _FEW_ROWS:
            return
        values = _known_or_zero(column)
        # A total is the last row; or, if the rows have been shuffled, the greatest.
        for row in {len(values) - 1, int(values.argmax())}:
            if not _is_total(values, row):
                continue
            summed = [name for name, x in columns.items() if _is_total(_known_or_zero(x), row)]
            message = (
                f"The row at position {row:,} seems to be a row of totals: in {listed(summed)} it "
                "is the sum of all other rows. Leave it out with "
                f"data[np.arange(len(data)) != {row}]."
            )
            if len(summed) > 1:
                raise DataError(message)
            if row == len(values) - 1:
                warn(message)
                return


def _known_or_zero(column: Column) -> Floats:
    return column.values if column.all_finite else np.nan_to_num(column.values, posinf=0, neginf=0)


def _is_total(values: Floats, row: int) -> bool:
    total = float(values[row])
    with np.errstate(all="ignore"):
        # The margin allows for totals that were rounded.
        if not abs(float(values.sum()) - 2 * total) < 1e-4 * abs(total):
            return False
    # In 1, 2, 4, 8 and so on, too, the last is about the sum of the others.
    others = np.delete(values, row)
    return np.count_nonzero(others) >= _FEW_ROWS - 1 and others.max() != total / 2
