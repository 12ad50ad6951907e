"""How a step declares its arguments."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import NOTHING, Attribute, field

from pytidycv.core.checks import check_keywords, check_type
from pytidycv.core.errors import ArgumentError
from pytidycv.core.tuning import Tune
from pytidycv.dials.parameter import Parameter
from pytidycv.recipes.selection import Selector, SelectorList


def argument(
    check: Callable[..., object] | None = None,
    *limits: Any,
    default: Any = NOTHING,
    parameter: Parameter | None = None,
    optional: bool = False,
    converter: Callable[[Any], Any] | None = None,
) -> Any:
    """Declare an argument of a step.

    `check(name, value, *limits)` raises if a value is wrong; with `optional`, None passes.
    `parameter`, such as `threshold((0, 0.1))`, gives the range that a grid of a given size spans.
    """

    def validate(step: object, attribute: "Attribute[Any]", value: object) -> None:
        if check is None or (optional and value is None):
            return
        if not isinstance(value, Tune):
            check(attribute.name, value, *limits)
        elif parameter is None:
            raise ArgumentError(f"`{attribute.name}` cannot be tuned. Give it a value.")

    metadata = {"parameter": parameter}
    return field(default=default, validator=validate, converter=converter, metadata=metadata)


def selection_argument(default: Selector) -> Any:
    """Declare an argument that selects columns, and what None stands for."""
    return argument(converter=lambda given: SelectorList.of(default if given is None else given))


def options_argument(**checks: Callable[[str, Any], object] | None) -> Any:
    """Declare a dict of options, by its keys. Each has a check, or None if `learn` checks it."""

    def check_options(name: str, options: Mapping[str, Any]) -> None:
        check_keywords(f"`{name}`", options, checks)
        for key, value in options.items():
            if check := checks[key]:
                check(key, value)

    return argument(check_options, converter=_copy_options)


def _copy_options(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """R's spellings, such as "Boundary.knots" and "scale.", work too."""
    given = check_type("options", {} if options is None else options, dict, "a dict")
    return {
        str(name).lower().replace(".", "_").rstrip("_"): freeze_list(value)
        for name, value in given.items()
    }


def freeze_list(value: Any) -> Any:
    """Copy a list or an array into a tuple, and leave a single value alone."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else value


def check_text(name: str, value: object) -> None:
    check_type(name, value, str, "a string")


def check_function(name: str, value: object) -> None:
    check_type(name, value, Callable, "a function")  # type: ignore[arg-type]
