"""R's arithmetic, comparison and logic, on float64 and with R's rules for missing values."""

import functools
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.collation import sort_key
from pytidycv.core.column import Column, convert_dates
from pytidycv.core.constant import ROUNDING, clear_rounding, constant_columns
from pytidycv.core.errors import DataError, FormulaError
from pytidycv.core.reading import read_column
from pytidycv.core.wording import list_items
from pytidycv.formula.values import NotNumbersError, logical, numbers, on_shared_levels, per_level

MAX_SEQUENCE = 100_000

# Stands for `-` between a constant column and its centre, where a model would fit the rounding.
SUBTRACT_CENTRE = "- centre"


def calculate(function: np.ufunc, *columns: Column) -> Column:
    return Column("double", function(*map(numbers, columns)))


@np.errstate(all="ignore")
def is_all_at(column: Column, centre: Column) -> bool:
    """Whether every known number of a column is one given number, up to rounding."""
    if not (column.is_numeric and centre.is_numeric and len(column)):
        return False
    # The first row usually settles it.
    if abs(column.values[0] - centre.values[0]) > ROUNDING * abs(centre.values[0]):
        return False
    return bool(constant_columns(np.append(column.values, centre.values)))


def _subtract_centre(column: Column, centre: Column) -> Column:
    return Column("double", clear_rounding(numbers(column) - centre.values, centre.values[0]))


def _power(base: Column, exponent: Column) -> Column:
    # A few products are many times quicker than a general power.
    if len(exponent) == 1 and exponent.is_numeric and exponent.values[0] in (2, 3, 4):
        copies = [numbers(base)] * int(exponent.values[0])
        return Column("double", functools.reduce(np.multiply, copies))
    return calculate(np.power, base, exponent)


def _as_moments(text: Column, like: Column) -> Column:
    try:
        moments = pd.to_datetime(text.to_array(), format="ISO8601").tz_localize(like.timezone)
    except (ValueError, TypeError):
        raise DataError('A date can be compared only with text such as "2020-01-31".') from None
    return convert_dates(read_column(moments), like.kind)


def _make_comparable(one: Column, other: Column) -> Column:
    """Put text or another kind of date on the scale of the dates that it is compared with."""
    if other.is_temporal and one.kind == "text":
        return _as_moments(one, other)
    if (one.kind, other.kind) == ("date", "datetime"):
        return convert_dates(one, "datetime")
    return one


def _rank_levels(left: Column, right: Column) -> list[Column]:
    """Replace levels by their ranks: an ordered factor's own, or else in the order of text."""
    texts = on_shared_levels([left, right])
    scale = next((side for side in (left, right) if side.kind == "category"), None)
    if scale is not None and not scale.ordered:
        raise DataError("Categories without an order can be compared only with `==` and `!=`.")
    order = sorted(texts[0].levels, key=sort_key) if scale is None else scale.levels
    rank = {level: position for position, level in enumerate(order)}
    if unknown := [level for level in texts[0].levels if level not in rank]:
        raise DataError(
            f"The ordered levels are {list_items(order)}, which do not include "
            f"{list_items(unknown)}."
        )
    ranks = [rank[level] for level in texts[0].levels]
    return [Column("double", per_level(text, ranks)) for text in texts]


def _compare(function: np.ufunc, left: Column, right: Column) -> Column:
    left, right = _make_comparable(left, right), _make_comparable(right, left)
    if not (left.is_nominal or right.is_nominal):
        return logical(function(numbers(left), numbers(right)), left, right)
    if function in (np.equal, np.not_equal):
        left, right = on_shared_levels([left, right])
    elif left.ordered or right.ordered or (left.is_nominal and right.is_nominal):
        left, right = _rank_levels(left, right)
    else:
        # R would compare the digits as text, so that "9" > 10.
        raise NotNumbersError(
            "It compares text with numbers. If the text or the categories stand for numbers, "
            "convert them with as.numeric(as.character(x))."
        )
    return logical(function(left.values, right.values), left, right)


def _connect(deciding: bool, left: Column, right: Column) -> Column:
    """Apply `|`, which one TRUE decides even beside NA, or `&`, which one FALSE decides."""
    one, other = np.sign(abs(numbers(left))), np.sign(abs(numbers(right)))
    decided = (one == deciding) | (other == deciding)
    return Column("logical", np.where(decided, float(deciding), one * other))


def _negate(column: Column) -> Column:
    return logical(numbers(column) == 0, column)


def _is_in(column: Column, choices: Column) -> Column:
    choices = _make_comparable(choices, column)
    if column.is_nominal or choices.is_nominal:
        column, choices = on_shared_levels([column, choices])
        return logical(np.isin(column.values, choices.values))
    found = np.isin(numbers(column), numbers(choices))
    return logical(found | np.isnan(column.values) if choices.missing() is not None else found)


def sequence(start: float, stop: float, step: float) -> Column:
    steps = np.divide(stop - start, step) + 1e-10
    if not 0 <= steps < MAX_SEQUENCE:
        raise FormulaError(
            f"Steps of {step:g} from {start:g} do not reach {stop:g} within {MAX_SEQUENCE:,} "
            "steps, which is the limit. Check the ends, and the size and sign of the step."
        )
    return Column("double", start + step * np.arange(int(steps) + 1.0))


def _range(start: Column, stop: Column) -> Column:
    first, last = numbers(start)[0], numbers(stop)[0]
    return evolve(sequence(first, last, 1 if last >= first else -1), kind="integer")


UNARY: dict[str, Callable[..., Column]] = {
    "-": partial(calculate, np.negative),
    "+": partial(calculate, np.positive),
    "!": _negate,
}
BINARY: dict[str, Callable[..., Column]] = {
    "+": partial(calculate, np.add),
    "-": partial(calculate, np.subtract),
    SUBTRACT_CENTRE: _subtract_centre,
    "*": partial(calculate, np.multiply),
    "/": partial(calculate, np.divide),
    "^": _power,
    "%%": partial(calculate, np.mod),
    "%/%": partial(calculate, np.floor_divide),
    "<": partial(_compare, np.less),
    "<=": partial(_compare, np.less_equal),
    ">": partial(_compare, np.greater),
    ">=": partial(_compare, np.greater_equal),
    "==": partial(_compare, np.equal),
    "!=": partial(_compare, np.not_equal),
    **dict.fromkeys(["&", "&&"], partial(_connect, False)),
    **dict.fromkeys(["|", "||"], partial(_connect, True)),
    "%in%": _is_in,
    ":": _range,
}
