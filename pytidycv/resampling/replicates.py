"""A statistic's value in each bootstrap sample, read from whatever the user's function gives."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import refuse
from pytidycv.core.errors import DataError
from pytidycv.core.wording import list_items

STATISTIC_RULE = (
    "a function of a split that gives a number, a dict of numbers or a table from tidy()"
)
_STD_ERROR_NAMES = ("std.error", "std.err", "std_error", "std_err", "robust.se")


def read_replicates(
    results: Iterable[Any], with_errors: bool = False
) -> tuple[pd.DataFrame, Floats, Floats]:
    """Return the terms, sorted as in R, then their estimates and their standard errors.

    Each array is shaped (terms, samples), with NaN where a sample lacks a term.
    """
    rows: dict[tuple[Any, ...], int] = {}
    first_keys, found = None, []
    for result in results:
        keys, terms, numbers = _read_result(result, with_errors)
        first_keys = first_keys or keys
        if keys != first_keys or len(set(terms)) < len(terms):
            advice = "Give each term one row, and every table the same columns."
            refuse("statistic", STATISTIC_RULE, result, advice)
        found.append(([rows.setdefault(term, len(rows)) for term in terms], numbers))
    if not rows:
        raise DataError("`statistic` gave an empty result for every sample. Try it on one split.")
    values = np.full((2, len(rows), len(found)), np.nan)
    for sample, (positions, numbers) in enumerate(found):
        values[: len(numbers), positions, sample] = [list(map(_as_number, x)) for x in numbers]
    names = pd.DataFrame(list(rows), columns=first_keys).sort_values(first_keys or [])
    estimates, std_errors = values[:, names.index]
    return names.reset_index(drop=True), estimates, std_errors


def _as_number(value: Any) -> float:
    if value is None or value is pd.NA:
        return np.nan
    if not isinstance(value, float | Real | np.bool_):
        refuse("statistic", STATISTIC_RULE, value)
    return float(value)


def _read_result(
    result: Any, with_errors: bool
) -> tuple[list[str], list[tuple[Any, ...]], list[list[Any]]]:
    """Return the columns that name a term, the terms, and their estimates and perhaps errors."""
    is_table = isinstance(result, pd.DataFrame) or (isinstance(result, dict) and "term" in result)
    errors = [name for name in _STD_ERROR_NAMES if name in result][:1] if is_table else []
    if with_errors and not errors:
        rule = "a function that gives a table with `term`, `estimate` and `std.error`"
        refuse("statistic", rule, result, "Without standard errors, use int_pctl() or int_bca().")
    if not is_table and isinstance(result, Mapping | pd.Series):
        pairs = list(result.items())
        return ["term"], [(str(term),) for term, _ in pairs], [[value for _, value in pairs]]
    if not is_table:
        return ["term"], [("statistic",)], [[result]]
    if "term" not in result or "estimate" not in result:
        advice = f"The table needs `term` and `estimate`, and has {list_items(result)}."
        refuse("statistic", STATISTIC_RULE, result, advice)
    keys = ["term", *(name for name in result if str(name).startswith("."))]
    columns = [_as_list(result[name]) for name in [*keys, "estimate", *errors[:with_errors]]]
    if len(set(map(len, columns))) > 1:
        refuse("statistic", STATISTIC_RULE, result, "Give each column one value for each term.")
    return keys, list(zip(*columns[: len(keys)], strict=True)), columns[len(keys) :]


def _as_list(column: Any) -> list[Any]:
    if isinstance(column, pd.Series):
        return column.tolist()
    return list(column) if pd.api.types.is_list_like(column) else [column]
