"""What a kind of model is: its modes, engines and tunable arguments."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import field, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import check_choice, check_type, refuse
from pytidycv.dials import Parameter
from pytidycv.engines.base import Engine

REGRESSION = ("regression",)
CLASSIFICATION = ("classification",)
BOTH_MODES = ("classification", "regression")


def check_engine(argument: str, engine: Any) -> type[Engine]:
    if not (isinstance(engine, type) and issubclass(engine, Engine)) or inspect.isabstract(engine):
        advice = "Pass the class itself, without calling it." if isinstance(engine, Engine) else ""
        refuse(argument, "a subclass of Engine with a `fit` method", engine, advice)
    return engine


def _check_modes(modes: Sequence[str]) -> tuple[str, ...]:
    each = modes if isinstance(modes, list | tuple) and modes else [modes]
    return tuple(check_choice("modes", mode, BOTH_MODES) for mode in each)


def _check_engines(engines: Mapping[str, type[Engine]]) -> Mapping[str, type[Engine]]:
    if not (isinstance(engines, Mapping) and engines):
        refuse("engines", 'a dict of engines by name, such as {"numpy": MyEngine}', engines)
    return {name: check_engine(f'engines["{name}"]', each) for name, each in engines.items()}


def _check_parameters(parameters: Mapping[str, Parameter]) -> Mapping[str, Parameter]:
    return {
        name: check_type(f'parameters["{name}"]', each, Parameter, "a parameter such as penalty()")
        for name, each in check_type("parameters", parameters, dict, "a dict").items()
    }


@frozen(eq=False)
class ModelKind(PublicObject):
    """What a function such as `linear_reg` knows of its model. `new_model_spec` makes specs of it.

    Parameters
    ----------
    name
        The function's name.
    title
        As printed: "Linear Regression".
    modes
        "regression", "classification", or a list of both.
    engines
        Subclasses of `Engine`, by the names that `set_engine` takes.
    parameters
        For an argument, what to tune it over, such as `penalty(range=(-3, 2))`. The default is
        the parameter that is named like the argument.

    Examples
    --------
    >>> class Unfinished(Engine):
    ...     def fit(self, training):
    ...         raise NotImplementedError
    >>> ModelKind("my_model", "My", "regression", {"numpy": Unfinished}).modes
    ('regression',)
    """

    name: str
    title: str
    modes: tuple[str, ...] = field(converter=_check_modes)
    engines: Mapping[str, type[Engine]] = field(converter=_check_engines)
    parameters: Mapping[str, Parameter] = field(factory=dict, converter=_check_parameters)
