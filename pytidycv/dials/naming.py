"""Parameters under their ids, however they were passed."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from pytidycv.core.checks import refuse
from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import did_you_mean
from pytidycv.dials.parameter import Parameter

# One parameter, a list of them, a dict of them by id, or a `ParameterSet`.
Parameters: TypeAlias = Parameter | Sequence[Parameter] | Mapping[str, Parameter]


def as_parameter(argument: str, value: object, keywords: Collection[str] = ()) -> Parameter:
    """Return a parameter. `keywords` are what a misspelt argument may have meant."""
    if isinstance(value, Parameter):
        return value
    advice = did_you_mean(argument, keywords)
    if not advice:
        if hasattr(value, "extract_parameter_set_dials"):
            advice = "Call extract_parameter_set_dials() on it first."
        elif callable(value) and hasattr(value, "__name__"):
            advice = f"Call it: {value.__name__}()."
    refuse(argument, "a parameter, such as penalty() or neighbors((1, 15))", value, advice)


def _pair_with_ids(given: Iterable[object]) -> Iterator[tuple[str, Parameter]]:
    for each in given:
        if isinstance(each, Mapping):
            yield from ((str(id), as_parameter(str(id), value)) for id, value in each.items())
        elif isinstance(each, list | tuple):
            yield from _pair_with_ids(each)
        elif each is not None:
            parameter = as_parameter("x", each)
            yield parameter.name, parameter


def read_parameters(
    given: Iterable[object], named: Mapping[str, object], keywords: Collection[str] = ()
) -> dict[str, Parameter]:
    """Give each parameter its keyword as its id, or else its own name."""
    found: dict[str, Parameter] = {}
    keyed = [(id, as_parameter(id, value, keywords)) for id, value in named.items()]
    for id, parameter in (*_pair_with_ids(given), *keyed):
        if not id or id in found:
            problem = f"Two parameters are named `{id}`" if id else "A parameter has no name"
            raise ArgumentError(f"{problem}. Name it with a keyword, as in my_name=penalty().")
        found[id] = parameter
    if not found:
        raise ArgumentError("There are no parameters. Give at least one, such as penalty().")
    return found
