"""The tables and plots that describe a fit. Each verb asks the fit's `Model`."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_choice, check_flag, check_keywords, check_number, public
from pytidycv.core.errors import ArgumentError, warn
from pytidycv.fitting.boundary import plot_boundary
from pytidycv.fitting.predicting import DEFAULT_LEVEL, submodel_at
from pytidycv.plots.importance import vip
from pytidycv.plots.style import Plot

if TYPE_CHECKING:
    from pytidycv.fitting.model_fit import ModelFit


@public
def tidy(
    x: "ModelFit",
    conf_int: bool = False,
    conf_level: float = DEFAULT_LEVEL,
    exponentiate: bool = False,
    penalty: float | None = None,
) -> pd.DataFrame:
    """Give the coefficients as a table.

    Parameters
    ----------
    conf_int, conf_level
        Whether to add `conf.low` and `conf.high`, and at what level.
    exponentiate
        Whether to give odds or rate ratios: the exponential of estimates and their bounds.
    penalty
        For "glmnet", a penalty in place of the one that was fitted.

    Examples
    --------
    >>> list(lm("mpg ~ weight", load_dataset("Auto")).tidy(conf_int=True).columns[-2:])
    ['conf.low', 'conf.high']
    """
    level = check_number("conf_level", conf_level, 0, 1, strict=True)
    if not check_flag("conf_int", conf_int) and level != DEFAULT_LEVEL:
        warn("`conf_level` has no effect without conf_int=True.")
    table = x._model.tidy(level if conf_int else None, submodel_at(x, penalty))
    if check_flag("exponentiate", exponentiate):
        with np.errstate(over="ignore"):
            for name in table.columns.intersection(["estimate", "conf.low", "conf.high"]):
                table[name] = np.exp(table[name])
    return table


@public
def glance(x: "ModelFit") -> pd.DataFrame:
    """Summarise the fit in one row.

    Examples
    --------
    >>> lm("mpg ~ weight", load_dataset("Auto")).glance()["nobs"].item()
    392
    """
    return x._model.glance()


@public
def coef(object: "ModelFit", penalty: float | None = None) -> "pd.Series[float]":
    """Give the coefficients, by term. `penalty` is as in `tidy`.

    Examples
    --------
    >>> list(linear_reg().fit("mpg ~ weight", load_dataset("Auto")).coef().index)
    ['(Intercept)', 'weight']
    """
    return object._model.coefficients(submodel_at(object, penalty))


@public
def summary(object: "ModelFit") -> Any:
    """Give R's table of coefficients, for a model fitted by "lm", "glm" or "mgcv".

    Examples
    --------
    >>> lm("mpg ~ weight", load_dataset("Auto")).summary().coefficients.shape
    (2, 4)
    """
    return object._model.summary(object._call())


@public
def fitted(object: "ModelFit") -> "pd.Series[float]":
    """Give the fitted mean of each training row, for a model fitted by "lm" or "glm".

    Examples
    --------
    >>> round(float(lm("mpg ~ weight", load_dataset("Auto")).fitted().iloc[0]), 2)
    19.42
    """
    return object._model.fitted_values()


@public
def residuals(object: "ModelFit", type: str | None = None) -> "pd.Series[float]":
    """Give the residual of each training row, for a model fitted by "lm" or "glm".

    Parameters
    ----------
    type
        "response" (the default for "lm"), "deviance" (for "glm"), "pearson" or "working".

    Examples
    --------
    >>> round(float(lm("mpg ~ weight", load_dataset("Auto")).residuals().iloc[0]), 2)
    -1.42
    """
    return object._model.residuals(type)


@public
def vi(object: "ModelFit", scale: bool = False) -> pd.DataFrame:
    """Rank the predictors by importance. With `scale`, the largest is 100.

    Examples
    --------
    >>> lm("mpg ~ year + weight", load_dataset("Auto")).vi()["Sign"].tolist()
    ['NEG', 'POS']
    """
    importance = object._model.importance()
    order = np.argsort(-importance.to_numpy(float), kind="stable")
    ranked = importance.iloc[order]
    if check_flag("scale", scale):
        ranked = 100 * ranked / (ranked.max() or 1)
    table = pd.DataFrame({"Variable": list(ranked.index), "Importance": ranked.to_numpy()})
    if (signs := object._model.importance_signs()) is not None:
        table["Sign"] = np.where(signs[ranked.index] > 0, "POS", "NEG")
    return table


@public
def autoplot(object: "ModelFit", type: str | None = None, **options: Any) -> Plot:
    """Draw a fitted model.

    Parameters
    ----------
    type
        "residuals" for "lm" and "glm", "path" for "glmnet", "tree" for a decision tree,
        "smooths" for an additive model, or "importance". By default, the first of these that the
        model has. "boundary" draws the classes that a classifier of two numeric columns predicts.
    **options
        For a path: `min_penalty`, the least penalty to show; `best_penalty`, the one to mark; and
        `top_n`, how many of the largest terms to name. For importance: those of `vip`. For a
        boundary: `data`, the rows to draw, which alone makes it the default type.

    Examples
    --------
    >>> lasso = linear_reg(penalty=0.1).set_engine("glmnet")
    >>> lasso.fit("mpg ~ weight + year", load_dataset("Auto")).autoplot().labels.y
    'Coefficient'
    """

    def plot_importance(num_features: int = 10, geom: str = "col") -> Plot:
        try:
            ranked = vi(object)
        except ArgumentError as error:
            raise ArgumentError(
                f"{error} To draw its predictions, use autoplot() on augment(), conf_mat() or "
                "roc_curve()."
            ) from None
        return vip(ranked, num_features, geom)

    plots: dict[str, Callable[..., Plot]] = {
        **object._model.plots(),
        "importance": plot_importance,
        "boundary": partial(plot_boundary, object),
    }
    default = "boundary" if "data" in options else next(iter(plots))
    type = default if type is None else check_choice("type", type, plots)
    check_keywords(f'autoplot(type="{type}")', options, inspect.signature(plots[type]).parameters)
    return plots[type](**options)
