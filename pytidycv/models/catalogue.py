"""Which engines each kind of model has."""

import inspect
from collections.abc import Callable
from typing import Any

import pandas as pd

from pytidycv import models
from pytidycv.core.checks import check_choice, check_type, public
from pytidycv.models.spec import ModelSpec


def _makes_a_spec(function: Any) -> bool:
    """Whether this is like `linear_reg`: a function that needs no arguments."""
    if not inspect.isfunction(function):
        return False
    parameters = inspect.signature(function).parameters.values()
    return all(each.default is not each.empty for each in parameters)


@public
def show_engines(x: str | Callable[[], ModelSpec] | ModelSpec) -> pd.DataFrame:
    """List a model's engines with their modes, and the library that does each one's work.

    Parameters
    ----------
    x
        A model specification, the function that makes it, or the name of a built-in one.

    Examples
    --------
    >>> show_engines("logistic_reg")["engine"].tolist()
    ['glm', 'glmnet']
    """
    if isinstance(x, str):
        built_in = [name for name in models.__all__ if _makes_a_spec(getattr(models, name))]
        x = getattr(models, check_choice("x", x, built_in))
    spec = x() if callable(x) and _makes_a_spec(x) else x
    kind = check_type("x", spec, ModelSpec, "a model such as linear_reg(), or its name").kind
    rows = [
        (name, mode, engine.library) for name, engine in kind.engines.items() for mode in kind.modes
    ]
    return pd.DataFrame(rows, columns=["engine", "mode", "library"])
