"""Verbs that mean something different for each kind of object, like R's generic functions.

`verb(x, ...)` is `x.verb(...)`, so any class takes part by having a method of that name.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import pandas as pd

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import public
from pytidycv.core.errors import ArgumentError
from pytidycv.core.wording import show_value

__all__ = [
    "augment",
    "coef",
    "collect_metrics",
    "collect_notes",
    "collect_predictions",
    "extract_workflow",
    "fitted",
    "glance",
    "predict",
    "residuals",
    "summary",
    "tidy",
    "update",
    "vi",
]

_Result = TypeVar("_Result")
_RESULTS = "resampling results or a workflow set"
# Their `update` changes them in place, which no verb here may do.
_CONTAINERS = (dict, set, pd.DataFrame, pd.Series)


def _find_method(x: object, verb: str, takes: str) -> Callable[..., _Result]:
    advice = ""
    if isinstance(x, (type, *_CONTAINERS)):
        describes = verb == "summary" and hasattr(x, "describe")
        advice = "To summarise data, use its .describe()." * describes
    else:
        try:
            if callable(method := getattr(x, verb)):
                return cast(Callable[..., _Result], method)
        except AttributeError as error:
            own = f"Any other object needs a `{verb}` method."
            advice = str(error) if isinstance(x, PublicObject) else own
    raise ArgumentError(
        f"{verb}() takes {takes} as its first argument (got {show_value(x)}). {advice}".strip()
    )


@public
def predict(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Predict the outcome of each row of `new_data`.

    A fitted spec or workflow takes `type` ("numeric", "class", "prob", "conf_int", "pred_int"),
    `level` and `penalty`, and gives a table. A fit by `lm` or `glm` takes R's `type`, `interval`
    and `se_fit`. The object's own `predict` method has the details.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> predict(linear_reg().fit("mpg ~ weight", auto), auto.head(2))[".pred"].round(2).tolist()
    [19.42, 17.97]
    """
    return _find_method(object, "predict", "a fitted model or workflow")(*args, **kwargs)


@public
def tidy(x: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Give a fitted model's coefficients, a recipe's steps or another result as a table.

    A model takes `conf_int`, `conf_level`, `exponentiate` and `penalty`; a recipe takes `number`
    or `id`.

    Examples
    --------
    >>> list(tidy(lm("mpg ~ weight", load_dataset("Auto"))).term)
    ['(Intercept)', 'weight']
    """
    return _find_method(x, "tidy", "a fitted model, a recipe or a confusion matrix")(
        *args, **kwargs
    )


@public
def glance(x: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Summarise a fitted model in one row.

    Examples
    --------
    >>> round(glance(lm("mpg ~ weight", load_dataset("Auto")))["r.squared"].item(), 3)
    0.693
    """
    return _find_method(x, "glance", "a fitted model")(*args, **kwargs)


@public
def coef(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the coefficients of a fitted model, by term.

    Examples
    --------
    >>> round(float(coef(lm("mpg ~ weight", load_dataset("Auto")))["weight"]), 4)
    -0.0076
    """
    return _find_method(object, "coef", "a fitted model")(*args, **kwargs)


@public
def summary(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Give a model's coefficient table, a recipe's columns or a confusion matrix's metrics.

    Examples
    --------
    >>> round(summary(lm("mpg ~ weight", load_dataset("Auto"))).r_squared, 3)
    0.693
    """
    takes = "a fitted model, a recipe or a confusion matrix"
    return _find_method(object, "summary", takes)(*args, **kwargs)


@public
def augment(x: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Put predictions beside the data: a fit's for `new_data`, or results' held-out ones.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> list(augment(linear_reg().fit("mpg ~ weight", auto), auto).columns[:3])
    ['.pred', '.resid', 'mpg']
    """
    return _find_method(x, "augment", "a fitted model or resampling results")(*args, **kwargs)


@public
def fitted(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the fitted mean of each training row of a model fitted by "lm" or "glm".

    Examples
    --------
    >>> round(float(fitted(lm("mpg ~ weight", load_dataset("Auto"))).iloc[0]), 2)
    19.42
    """
    return _find_method(object, "fitted", "a fitted model")(*args, **kwargs)


@public
def residuals(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the residual of each training row of a model fitted by "lm" or "glm".

    It takes `type`: "response" (the default for "lm"), "deviance" (for "glm"), "pearson" or
    "working".

    Examples
    --------
    >>> round(float(residuals(lm("mpg ~ weight", load_dataset("Auto"))).iloc[0]), 2)
    -1.42
    """
    return _find_method(object, "residuals", "a fitted model")(*args, **kwargs)


@public
def vi(object: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Rank a fitted model's predictors by importance. With `scale=True`, the largest is 100.

    For a linear model, importance is the size of the t statistic ("lm", "glm") or of the
    coefficient at the fit's own penalty ("glmnet"), and `Sign` is "POS" or "NEG".

    Examples
    --------
    >>> vi(lm("mpg ~ year + weight", load_dataset("Auto")))["Variable"].tolist()
    ['weight', 'year']
    """
    return _find_method(object, "vi", "a fitted model")(*args, **kwargs)


@public
def update(object: Any, *args: Any, **kwargs: Any) -> Any:
    """Give a copy with some changes: of a parameter set, a model's arguments, or an `lm` fit.

    Examples
    --------
    >>> spec = linear_reg(penalty=tune()).set_engine("glmnet")
    >>> chosen = update(extract_parameter_set_dials(spec), penalty=penalty((-3, 0)))
    """
    takes = "a parameter set, a model specification, or a fit by lm() or glm()"
    return _find_method(object, "update", takes)(*args, **kwargs)


@public
def collect_metrics(x: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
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
    return _find_method(x, "collect_metrics", _RESULTS)(*args, **kwargs)


@public
def collect_predictions(x: Any, *args: Any, **kwargs: Any) -> pd.DataFrame:
    """Give the held-out predictions that `save_pred=True` kept.

    It takes `summarize` (True: average each row's predictions) and `parameters` (one candidate).

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> keep = control_resamples(save_pred=True)
    >>> len(collect_predictions(fit_resamples(linear_reg(), "mpg ~ weight", folds, control=keep)))
    392
    """
    return _find_method(x, "collect_predictions", _RESULTS)(*args, **kwargs)


@public
def collect_notes(x: Any) -> pd.DataFrame:
    """Give the warnings and errors that each resample left, as a table.

    Examples
    --------
    >>> folds = vfold_cv(load_dataset("Auto"), seed=1)
    >>> len(collect_notes(fit_resamples(linear_reg(), "mpg ~ weight", folds)))
    0
    """
    return _find_method(x, "collect_notes", _RESULTS)()


@public
def extract_workflow(x: Any, *args: Any, **kwargs: Any) -> Any:
    """Give the fitted workflow of `last_fit`, or the workflow of a set with this `id`.

    Examples
    --------
    >>> split = initial_split(load_dataset("Auto"), seed=1)
    >>> fitted = extract_workflow(last_fit(linear_reg(), "mpg ~ weight", split))
    """
    return _find_method(x, "extract_workflow", _RESULTS)(*args, **kwargs)
