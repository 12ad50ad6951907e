"""Checks, made once before fitting, for the accidents of files that would spoil a model.

What is surely an accident is refused, and what may be meant gets a warning. Declared categories,
and identifiers that the user names, are taken at their word.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, warn
from pytidycv.core.misread import advise_category, check_text_values, column_code, levels_present
from pytidycv.core.wording import list_items

FORMULA_REMOVAL = "Leave it out by adding - {quoted} to the formula"

# With fewer rows than this, any column may have distinct values or add up by chance.
_FEW_ROWS = 10
_SPELLED_LEVELS = 2000
_COLUMNS_SEARCHED_FOR_TOTALS = 3
_TOO_LARGE_TO_ADD = 1e290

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
    if list(predictors) == ["X"]:
        # Alone, it is the x of a small example rather than R's saved row numbers.
        unnamed = ()
    for name, column in predictors.items():
        if column.kind == "text":
            _screen_text(name, column, name in unnamed, removal)
        elif name in unnamed and column.is_numeric and len(column) >= _FEW_ROWS:
            _screen_numbers(name, column, outcomes.values(), removal)
    _screen_totals({name: x for name, x in {**outcomes, **predictors}.items() if x.is_numeric})


def refuse_empty_columns(predictors: Mapping[str, Column]) -> None:
    """Refuse a column that would cost every row, if the model cannot take missing values."""
    for name, column in predictors.items():
        if (missing := column.missing()) is not None and missing.all():
            raise DataError(
                f"`{name}` is missing in every row, so no row could be fitted. Leave it out with "
                f"data.drop(columns={name!r}). If the file's lines end in a separator, read it "
                "with pd.read_csv(..., index_col=False)."
            )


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


def _screen_numbers(name: str, column: Column, outcomes: Iterable[Column], removal: str) -> None:
    values = column.values
    if _SAVED_INDEX.fullmatch(name) and _are_whole(values):
        raise DataError(
            f"Column `{name}` holds the row numbers that were saved with the file, which a model "
            "would take for a predictor. "
            f"{_advise_removal(name, removal)} Reading the file with pd.read_csv(..., index_col=0) "
            "also leaves it out."
        )
    by_name = _is_identifier(name, column)
    if not (by_name or _counts_rows(name, values)):
        return
    message = (
        f"Column `{name}` only numbers the rows, so it cannot predict new ones. "
        f"{_advise_removal(name, removal)}"
    )
    # Rows that were sorted, or gathered class by class, make an identifier look predictive.
    if (by_name or name == "X") and any(_are_correlated(values, each) for each in outcomes):
        raise DataError(message)
    warn(message)


def _is_identifier(name: str, column: Column) -> bool:
    if not (_IDENTIFIER.fullmatch(name) and _are_whole(column.values)):
        return False
    # A measure that is called "index" or "obs" is not packed as closely as row numbers are.
    if name.lower() in ("index", "obs") and np.ptp(column.values) > 2 * len(column):
        return False
    return len(np.unique(column.values if column.exact is None else column.exact)) == len(column)


def _counts_rows(name: str, values: Floats) -> bool:
    return (
        values[0] in (0, 1)
        and values[-1] == values[0] + len(values) - 1
        and len(values) >= 3 * _FEW_ROWS
        and not _TIME_OR_X.fullmatch(name)
        and bool((np.diff(values) == 1).all())
    )


def _are_correlated(values: Floats, outcome: Column) -> bool:
    """Whether the correlation is more than three standard errors from 0."""
    if outcome.kind == "other":
        return False
    with np.errstate(all="ignore"):
        correlation = np.corrcoef(values, _known_or_zero(outcome))[0, 1]
    return bool(correlation**2 * len(values) > 9)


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
            quoted, code = list_items(alike, mark='"'), column_code(name)
            code += '.str.normalize("NFKC")' * (not "".join(alike).isascii())
            code += '.str.split().str.join(" ")' if " " in word else ".str.strip()"
            code += ".str.lower()" * is_word
            return (
                f"Column `{name}` seems to spell one level in several ways, which count as "
                f"different levels: {quoted}. Make them one with {code}. {advise_category(name)}"
            )
    return ""


def _screen_totals(columns: Mapping[str, Column]) -> None:
    """Look for a row that is the sum of all the others."""
    for column in list(columns.values())[:_COLUMNS_SEARCHED_FOR_TOTALS]:
        row = _find_total(column)
        if row is None:
            continue
        summed = [name for name, each in columns.items() if _find_total(each) == row]
        message = (
            f"The row at position {row:,} seems to be a row of totals: in {list_items(summed)} it "
            f"is the sum of all other rows. Leave it out with data[np.arange(len(data)) != {row}]."
        )
        if len(summed) > 1:
            raise DataError(message)
        if row == len(column) - 1:
            warn(message)
            return


def _known_or_zero(column: Column) -> Floats:
    return column.values if column.all_finite else np.nan_to_num(column.values, posinf=0, neginf=0)


def _find_total(column: Column) -> int | None:
    """Find the total in the last row; or, if the rows have been shuffled, in the greatest."""
    if len(column) < _FEW_ROWS:
        return None
    values = _known_or_zero(column)
    greatest = int(values.argmax())
    if values.item(greatest) > _TOO_LARGE_TO_ADD:
        return None
    half = float(np.add.reduce(values)) / 2
    for row in len(values) - 1, greatest:
        # The margin allows for totals that were rounded.
        if abs(values.item(row) - half) < 1e-4 * abs(half):
            others = np.delete(values, row)
            # In 1, 2, 4, 8 and so on, too, the last is about the sum of the others.
            if np.count_nonzero(others) >= _FEW_ROWS - 1 and others.max() != values[row] / 2:
                return row
    return None
