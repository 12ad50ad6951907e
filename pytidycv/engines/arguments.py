"""Fields for an engine's arguments. Each checks its value and keeps it as a plain Python one."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from attrs import converters, field

from pytidycv.core.checks import check_choice, check_flag, check_number, check_whole
from pytidycv.core.errors import warn

# The largest count that the libraries' own integers hold.
LARGEST_COUNT = 2**31 - 1
MOST_TREES = 1_000_000


def _make_field(default: object, check: Callable[[object], Any]) -> Any:
    return field(default=default, converter=converters.optional(check))


def whole(name: str, default: int | None = None, low: int = 1, high: float = math.inf) -> Any:
    return _make_field(default, partial(check_whole, name, low=low, high=high))


def number(name: str, default: float | None = None, high: float = math.inf, low: float = 0) -> Any:
    return _make_field(default, partial(check_number, name, low=low, high=high))


def positive(name: str, default: float | None = None, high: float = math.inf) -> Any:
    def check(value: object) -> float:
        return check_number(name, check_number(name, value, 0, strict=True), 0, high)

    return _make_field(default, check)


def flag(name: str, default: bool | None = None) -> Any:
    return _make_field(default, partial(check_flag, name))


def choice(name: str, default: str | None, choices: Collection[str]) -> Any:
    return _make_field(default, partial(check_choice, name, choices=choices))


def capped(name: str, value: int, limit: int, reason: str) -> int:
    """Lower an argument to what the data allows, with a warning, as parsnip does."""
    if value > limit:
        warn(f"`{name}` is {value:,}, but there are only {reason}; {limit:,} is used.")
    return min(value, limit)
