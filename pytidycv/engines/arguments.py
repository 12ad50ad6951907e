"""Fields for an engine's arguments. Each checks its value and keeps it as a plain Python one."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
from attrs import converters, field

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice, check_flag, check_number, check_whole, refuse
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.core.wording import count_noun, list_items

# The largest count that the libraries' own integers hold.
LARGEST_COUNT = 2**31 - 1
MOST_TREES = 1_000_000


def _make_field(default: object, check: Callable[[object], Any]) -> Any:
    return field(default=default, converter=converters.optional(check))


def whole(name: str, default: int | None = None, low: int = 1, high: float = math.inf) -> Any:
    return _make_field(default, partial(check_whole, name, low=low, high=high))


def number(name: str, default: float | None = None, high: float = math.inf, low: float = 0) -> Any:
    return _make_field(default, partial(check_number, name, low=low, high=high))


def check_positive(name: str, value: object, high: float = math.inf) -> float:
    """Return a number above 0, and at most `high`."""
    return check_number(name, check_number(name, value, 0, strict=True), 0, high)


def positive(name: str, default: float | None = None, high: float = math.inf) -> Any:
    return _make_field(default, partial(check_positive, name, high=high))


def flag(name: str, default: bool | None = None) -> Any:
    return _make_field(default, partial(check_flag, name))


def choice(name: str, default: str | None, choices: Collection[str]) -> Any:
    return _make_field(default, partial(check_choice, name, choices=choices))


def read_numbers(name: str, rule: str, value: Any, n_dimensions: int = 1) -> Floats:
    """Read a list, or a list of lists, of finite numbers that are not negative."""
    try:
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError):
        refuse(name, rule, value)
    if numbers.ndim != n_dimensions or not (np.isfinite(numbers) & (numbers >= 0)).all():
        refuse(name, rule, value)
    return numbers


def check_one_per_class(name: str, values: Sequence[Any] | None, classes: Sequence[str]) -> None:
    """Refuse an argument that should have an item for each class, in the order of the levels."""
    if values is not None and not classes:
        raise ArgumentError(
            f"`{name}` gives a value for each class, but a regression has no classes. Leave it out."
        )
    if values is not None and len(values) != len(classes):
        raise ArgumentError(
            f"`{name}` has {count_noun(len(values), 'item')}, but it needs one for each of the "
            f"{len(classes)} classes, in this order: {list_items(classes)}."
        )


def cap_argument(name: str, value: int, count: int, noun: str, most: int | None = None) -> int:
    """Lower an argument to the `count` of rows or predictors, or to `most`, as parsnip does."""
    most = count if most is None else most
    if value > most:
        warn(f"`{name}` is {value:,}, too many for {count_noun(count, noun)}; {most:,} is used.")
    return min(value, most)
