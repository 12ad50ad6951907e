"""Checks of arguments. Each error gives the argument, the rule and the value."""

import functools
import inspect
import math
from collections.abc import Callable, Collection, Iterable, Mapping
from numbers import Real
from typing import Any, NoReturn, ParamSpec, TypeVar

import numpy as np

from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import did_you_mean, offer_nearest, show_value

_P = ParamSpec("_P")
_T = TypeVar("_T")


def public(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Make a call with the wrong arguments say what the function takes."""

    @functools.wraps(function)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            raised_inside = error.__traceback__ and error.__traceback__.tb_next
            if raised_inside:
                raise
            raise ArgumentError(_explain_call(function, args, kwargs, error)) from None

    return checked


def _explain_call(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any], error: TypeError
) -> str:
    parameters = inspect.signature(function).parameters
    # A metric is called as an object, but known by its own name.
    called = (
        getattr(args[0], "__name__", "metric_set")
        if function.__name__ == "__call__"
        else function.__name__
    )
    names = [name for name in parameters if name != "self"]
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        for keyword in kwargs:
            if keyword not in names:
                return f"{called}() has no argument `{keyword}`.{offer_nearest(keyword, names)}"
    problem = str(error).replace(function.__qualname__, called)
    return f"{problem}. Its arguments are ({', '.join(names)})."


def refuse(name: str, rule: str, value: object, advice: str = "") -> NoReturn:
    """Raise "`name` must be rule (got value). advice"."""
    if not advice and inspect.isfunction(value) and value.__module__.startswith("pytidycv."):
        advice = f"Call it: {value.__name__}()."
    raise ArgumentError(
        f"`{name}` must be {rule} (got {show_value(value)}). {advice.strip()}".strip()
    )


def _as_float(value: object) -> float:
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _range_rule(low: float, high: float, strict: bool = False) -> str:
    if high < math.inf:
        return f" strictly between {low:,} and {high:,}" if strict else f" from {low:,} to {high:,}"
    if low > -math.inf:
        return f" above {low:,}" if strict else f" of at least {low:,}"
    return ""


def check_whole(name: str, value: object, low: float = 1, high: float = math.inf) -> int:
    """Return a whole number within bounds. R code writes these as doubles, so 10.0 passes."""
    number = _as_float(value)
    if not (number.is_integer() and low <= number <= high):
        refuse(name, "a whole number" + _range_rule(low, high), value)
    return int(number)


def check_number(
    name: str,
    value: object,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    strict: bool = False,
) -> float:
    """Return a finite number within bounds, which `strict` excludes."""
    number = _as_float(value)
    if not (math.isfinite(number) and (low < number < high if strict else low <= number <= high)):
        refuse(name, "a number" + _range_rule(low, high, strict), value)
    return number


def check_flag(name: str, value: object) -> bool:
    """Return True or False."""
    if not isinstance(value, bool | np.bool_):
        refuse(name, "True or False", value)
    return bool(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return one of a few strings."""
    if not (isinstance(value, str) and value in choices):
        rule = "one of " + ", ".join(f'"{choice}"' for choice in choices)
        refuse(name, rule, value, did_you_mean(value, choices))
    return value


def check_type(name: str, value: object, kind: type[_T], rule: str) -> _T:
    """Return a value of the given class; `rule` says in the user's words what that is."""
    if not isinstance(value, kind):
        refuse(name, rule, value)
    return value


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Read an argument that is one value or several."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def check_keywords(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that `owner` does not take, and offer the nearest."""
    for keyword in given:
        if keyword not in known:
            raise ArgumentError(
                f"{owner} has no argument `{keyword}`.{offer_nearest(keyword, known)}"
            )
