"""The mark that leaves an argument open for tuning."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.checks import check_type, public, refuse
from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import list_items


@frozen(repr=False)
class Tune:
    """Stands where a value will be."""

    id: str = ""

    def __repr__(self) -> str:
        return f'tune("{self.id}")' if self.id else "tune()"


@public
def tune(id: str = "") -> Any:
    """Mark an argument of a model or a step as one to tune.

    Parameters
    ----------
    id
        The name of its column in a grid; by default, the argument's name.

    Examples
    --------
    >>> spec = linear_reg(penalty=tune(), mixture=1).set_engine("glmnet")
    """
    return Tune(check_type("id", id, str, "a string"))


@frozen
class Tunable:
    """An argument marked with `tune()`."""

    name: str
    id: str
    # Its `dials.Parameter`. None stands for the one named like the argument, if there is one.
    parameter: Any = None


def find_marks(arguments: Mapping[str, Any]) -> dict[str, str]:
    """Return the id of each argument that is marked with `tune()`."""
    return {name: mark.id or name for name, mark in arguments.items() if isinstance(mark, Tune)}


def fill_marks(arguments: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the marked arguments whose ids have a value, with that value."""
    return {name: values[id] for name, id in find_marks(arguments).items() if id in values}


def plain_value(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def read_candidate(parameters: Any, ids: Collection[str]) -> dict[str, Any]:
    """Read one candidate, and keep the values of the given ids."""
    if isinstance(parameters, pd.DataFrame):
        if len(parameters) != 1:
            raise ArgumentError(
                f"`parameters` must have one row (got {len(parameters)}). Use select_best()."
            )
        parameters = {name: values.tolist()[0] for name, values in parameters.items()}
    if not isinstance(parameters, Mapping | pd.Series):
        refuse("parameters", "a dict, or a one-row table such as select_best() gives", parameters)
    values = {str(id): plain_value(value) for id, value in parameters.items() if id in ids}
    if ids and not values:
        raise ArgumentError(
            f"`parameters` has no value for {list_items(ids)}. Give one for each tune() mark."
        )
    return values
