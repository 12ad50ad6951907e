"""Verbs that mean something different for each kind of object, like R's generic functions.

`verb(x, ...)` is `x.verb(...)`. The overloads let editors and mypy see each method's arguments.
"""

from typing import Any, overload

import pandas as pd

from pytidycv.core.checks import public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.table import Data
from pytidycv.core.wording import shown
from pytidycv.dials import Parameter, ParameterSet
from pytidycv.evaluation.results import Results
from pytidycv.fitting.model_fit import ModelFit, WorkflowFit
from pytidycv.fitting.summary import ModelSummary
from pytidycv.models.spec import ModelSpec
from pytidycv.recipes import Recipe
from pytidycv.scoring import ConfusionMatrix
from pytidycv.workflows.sets import WorkflowSet
from pytidycv.workflows.workflow import Workflow

__all__ = [
    "augment",
    "collect_metrics",
    "collect_notes",
    "collect_predictions",
    "extract_workflow",
    "summary",
    "tidy",
    "update",
]


def _method(x: object, verb: str, takes: str) -> Any:
    if not type(x).__module__.startswith("pytidycv."):
        raise ArgumentError(f"{verb}() takes {takes} as its first argument (got {shown(x)}).")
    try:
        return getattr(x, verb)
    except AttributeError as error:
        raise ArgumentError(f"{verb}() takes {takes}. {error}") from None


@overload
def tidy(
    x: ModelFit,
    conf_int: bool = ...,
    conf_level: float = ...,
    exponentiate: bool = ...,
    penalty: float | None = ...,
) -> pd.DataFrame: ...


@overload
def tidy(
    x: Recipe, number: int | None = ..., id: str | None = ..., *, type: str = ...
) -> pd.DataFrame: ...


@overload
def tidy(x: ConfusionMatrix) -> pd.DataFrame: ...


@public
def tidy(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Give a fitted model's coefficients, or a recipe's steps, as a table.

    A model takes `conf_int`, `conf_level`, `exponentiate` and `penalty`; a recipe takes `number`
    or `id`.

    Examples
    --------
    >>> list(tidy(lm("mpg ~ weight", load_dataset("Auto"))).term)
    ['(Intercept)', 'weight']
    """
    return _method(x, "tidy", "a fitted model, a recipe or a confusion matrix")(*args, **kwargs)


@overload
def summary(object: ModelFit) -> ModelSummary: ...


@overload
def summary(object: Recipe, original: bool = ...) -> pd.DataFrame: ...


@overload
def summary(object: ConfusionMatrix, *args: Any, **kwargs: Any) -> pd.DataFrame: ...


@public
def summary(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Give a model's coefficient table, a recipe's columns or a confusion matrix's metrics.

    Examples
    --------
    >>> round(summary(lm("mpg ~ weight", load_dataset("Auto"))).r_squared, 3)
    0.693
    """
    return _method(object, "summary", "a fitted model, a recipe or a confusion matrix")(
        *args, **kwargs
    )


@overload
def augment(x: ModelFit, new_data: Data = ..., *, newdata: Data = ...) -> pd.DataFrame: ...


@overload
def augment(x: Results, parameters: Any = ...) -> pd.DataFrame: ...


@public
def augment(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Put predictions beside the data: a fit's for `new_data`, or results' held-out ones.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> list(augment(linear_reg().fit("mpg ~ weight", auto), auto).columns[:3])
    ['.pred', '.resid', 'mpg']
    """
    return _method(x, "augment", "a fitted model or resampling results")(*args, **kwargs)


@overload
def update(object: ParameterSet, **parameters: Parameter) -> ParameterSet: ...


@overload
def update(object: ModelSpec, **arguments: Any) -> ModelSpec: ...


@public
def update(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Replace some of a parameter set's parameters, or of a model's arguments.

    Examples
    --------
    >>> spec = linear_reg(penalty=tune()).set_engine("glmnet")
    >>> chosen = update(extract_parameter_set_dials(spec), penalty=penalty((-3, 0)))
    """
    return _method(object, "update", "a parameter set or a model specification")(*args, **kwargs)


@overload
def collect_metrics(
    x: Results, summarize: bool = ..., type: str = ..., *, training: bool = ...
) -> pd.DataFrame: ...


@overload
def collect_metrics(x: WorkflowSet, summarize: bool = ...) -> pd.DataFrame: ...


@public
def collect_metrics(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the metrics of resampling results, or of a workflow set, as a table.

    It takes `summarize` (False: a row per resample), `type` ("long" or "wide") and `training`
    (True: the error on the training rows as well).

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> results = fit_resamples(linear_reg(), "mpg ~ weight", folds)
    >>> list(collect_metrics(results)[".metric"])
    ['rmse', 'rsq']
    """
    return _method(x, "collect_metrics", "resampling results or a workflow set")(*args, **kwargs)


@overload
def collect_predictions(
    x: Results, summarize: bool = ..., parameters: Any = ...
) -> pd.DataFrame: ...


@overload
def collect_predictions(x: WorkflowSet, summarize: bool = ...) -> pd.DataFrame: ...


@public
def collect_predictions(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the held-out predictions that `save_pred=True` kept.

    It takes `summarize` (True: average each row's predictions) and `parameters` (one candidate).

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> keep = control_resamples(save_pred=True)
    >>> len(collect_predictions(fit_resamples(linear_reg(), "mpg ~ weight", folds, control=keep)))
    392
    """
    return _method(x, "collect_predictions", "resampling results or a workflow set")(
        *args, **kwargs
    )


@public
def collect_notes(x: Results | WorkflowSet) -> pd.DataFrame:
    """Give the warnings and errors that each resample left, as a table.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> len(collect_notes(fit_resamples(linear_reg(), "mpg ~ weight", folds)))
    0
    """
    notes: pd.DataFrame = _method(x, "collect_notes", "resampling results or a workflow set")()
    return notes


@overload
def extract_workflow(x: Results) -> WorkflowFit: ...


@overload
def extract_workflow(x: WorkflowSet, id: str) -> Workflow: ...


@public
def extract_workflow(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the fitted workflow of `last_fit`, or the workflow of a set with this `id`.

    Examples
    --------
    >>> split = initial_split(load_dataset("Auto"), seed=1)
    >>> fitted = extract_workflow(last_fit(linear_reg(), "mpg ~ weight", split))
    """
    return _method(x, "extract_workflow", "resampling results or a workflow set")(*args, **kwargs)
