"""The functions that make selectors."""

import re
from collections.abc import Iterable

from pytidycv.core.checks import as_tuple, check_choice, check_flag, check_type, public
from pytidycv.recipes.selection import (
    TYPE_NAMES,
    NameSelector,
    PropertySelector,
    Selector,
    SelectorList,
    compile_pattern,
)


@public
def everything() -> Selector:
    """Select every column.

    Examples
    --------
    >>> rec = recipe("~ .", load_dataset("iris")).step_zv(everything())
    """
    return PropertySelector("everything()")


@public
def all_predictors() -> Selector:
    """Select the predictors.

    Examples
    --------
    >>> rec = recipe("Species ~ .", load_dataset("iris")).step_normalize(all_predictors())
    """
    return PropertySelector("all_predictors()", role="predictor")


@public
def all_outcomes() -> Selector:
    """Select the outcomes.

    Examples
    --------
    >>> rec = recipe("mpg ~ weight", load_dataset("Auto")).step_log(all_outcomes())
    """
    return PropertySelector("all_outcomes()", role="outcome")


@public
def all_numeric() -> Selector:
    """Select the columns of numbers, whatever their role.

    Examples
    --------
    >>> rec = recipe("mpg ~ .", load_dataset("Auto")).step_center(all_numeric(), -all_outcomes())
    """
    return PropertySelector("all_numeric()", type="numeric")


@public
def all_nominal() -> Selector:
    """Select the columns of text or categories, whatever their role.

    Examples
    --------
    >>> rec = recipe("mpg ~ .", load_dataset("Auto")).step_rm(all_nominal())
    """
    return PropertySelector("all_nominal()", type="nominal")


@public
def all_numeric_predictors() -> Selector:
    """Select the predictors that hold numbers.

    Examples
    --------
    >>> rec = recipe("mpg ~ .", load_dataset("Auto")).step_normalize(all_numeric_predictors())
    """
    return PropertySelector("all_numeric_predictors()", role="predictor", type="numeric")


@public
def all_nominal_predictors() -> Selector:
    """Select the predictors that hold text or categories.

    Examples
    --------
    >>> rec = recipe("Sales ~ .", load_dataset("Carseats")).step_dummy(all_nominal_predictors())
    """
    return PropertySelector("all_nominal_predictors()", role="predictor", type="nominal")


@public
def has_role(match: str = "predictor") -> Selector:
    """Select the columns with a role.

    Examples
    --------
    >>> rec = recipe("mpg ~ .", load_dataset("Auto")).update_role("name", new_role="id")
    >>> "name" in rec.step_rm(has_role("id")).prep().juice()
    False
    """
    check_type("match", match, str, "a string")
    return PropertySelector(f'has_role("{match}")', role=match)


@public
def has_type(match: str = "numeric") -> Selector:
    """Select the columns of one of the types that `summary` shows, such as "date" or "ordered".

    Examples
    --------
    >>> rec = recipe("mpg ~ .", load_dataset("Auto")).step_rm(has_type("string"))
    """
    return PropertySelector(f'has_type("{match}")', type=check_choice("match", match, TYPE_NAMES))


def _check_strings(argument: str, value: str | Iterable[str]) -> list[str]:
    return [check_type(argument, x, str, "a string or a list of strings") for x in as_tuple(value)]


def _select_by_name(
    function: str, match: str | Iterable[str], ignore_case: bool, form: str
) -> Selector:
    """Select by each match in turn. `form` wraps literal text; if empty, matches are patterns."""
    flags = re.IGNORECASE if check_flag("ignore_case", ignore_case) else re.NOFLAG
    parts = []
    for text in _check_strings("match", match):
        pattern = compile_pattern("match", form.format(re.escape(text)) if form else text, flags)
        parts.append(PropertySelector(f'{function}("{text}")', pattern=pattern))
    return SelectorList(tuple(parts))


@public
def starts_with(match: str | Iterable[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names start with some text.

    Examples
    --------
    >>> list(recipe("~ .", load_dataset("iris")).prep().juice(starts_with("Petal")))
    ['Petal.Length', 'Petal.Width']
    """
    return _select_by_name("starts_with", match, ignore_case, r"\A{}")


@public
def ends_with(match: str | Iterable[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names end with some text.

    Examples
    --------
    >>> list(recipe("~ .", load_dataset("iris")).prep().juice(ends_with("Width")))
    ['Sepal.Width', 'Petal.Width']
    """
    return _select_by_name("ends_with", match, ignore_case, r"{}\Z")


@public
def contains(match: str | Iterable[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names contain some text.

    Examples
    --------
    >>> list(recipe("~ .", load_dataset("iris")).prep().juice(contains(".L")))
    ['Sepal.Length', 'Petal.Length']
    """
    return _select_by_name("contains", match, ignore_case, "{}")


@public
def matches(match: str | Iterable[str], ignore_case: bool = True) -> Selector:
    """Select the columns whose names match a regular expression, in Python's syntax.

    Examples
    --------
    >>> list(recipe("~ .", load_dataset("iris")).prep().juice(matches("^S.*h$")))
    ['Sepal.Length', 'Sepal.Width']
    """
    return _select_by_name("matches", match, ignore_case, "")


@public
def all_of(x: str | Iterable[str]) -> Selector:
    """Select columns by name. It makes names into a selector, so that `-` can exclude them.

    Examples
    --------
    >>> list(recipe("mpg ~ year + name", load_dataset("Auto")).prep().juice(-all_of("name")))
    ['year', 'mpg']
    """
    return SelectorList(tuple(map(NameSelector, _check_strings("x", x))))


@public
def any_of(x: str | Iterable[str]) -> Selector:
    """Select those of some named columns that are there.

    Examples
    --------
    >>> list(recipe("~ .", load_dataset("Auto")).prep().juice(any_of(["year", "colour"])))
    ['year']
    """
    return SelectorList(
        tuple(NameSelector(name, required=False) for name in _check_strings("x", x))
    )
