"""R's functions for the uncertainty, fit and influence of an `lm` or `glm`."""

from typing import Any

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_choice, check_number, public, refuse
from pytidycv.core.errors import ArgumentError, FitError, warn
from pytidycv.core.matrix import Matrix, check_size
from pytidycv.core.vectors import read_vector
from pytidycv.core.wording import list_items, number_text
from pytidycv.engines.linear.regression import RegressionModel, aliased_names
from pytidycv.fitting.model_fit import find_fit
from pytidycv.formula.contrasts import factor_part


def find_regression(value: object, verb: str, argument: str = "object") -> RegressionModel:
    """Give the model of a fit by `lm` or `glm`, or of a spec or workflow with those engines."""
    fit = find_fit(value, argument)
    if not isinstance(fit._model, RegressionModel):
        raise ArgumentError(
            f'{verb}() needs a model fitted by "lm" or "glm" (got the engine '
            f'"{fit._plan.spec.engine}").'
        )
    return fit._model


def find_term_columns(model: RegressionModel) -> dict[str, range]:
    """Give each term's columns among the coefficients. Each column of a recipe is a term."""
    design = model.training.design
    labels = design.term_labels or design.names
    widths = design.x.term_widths if design.term_labels else [1] * len(labels)
    bounds = np.cumsum([design.intercept, *widths]).tolist()
    return dict(zip(labels, map(range, bounds, bounds[1:]), strict=True))


@public
def confint(object: Any, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """Give confidence intervals for the coefficients: for a `glm`, by profile likelihood.

    Parameters
    ----------
    object
        A model fitted by "lm" or "glm".
    parm
        The name of a coefficient, or a list of them; by default all.
    level
        The confidence level.

    Examples
    --------
    >>> confint(lm("mpg ~ year", load_dataset("Auto"))).round(2)
                 2.5 %  97.5 %
    (Intercept) -83.08  -56.95
    year          1.06    1.40
    """
    model = find_regression(object, "confint")
    level = check_number("level", level, 0, 1, strict=True)
    chosen = list(parm) if pd.api.types.is_list_like(parm) else [parm]
    for name in () if parm is None else chosen:
        check_choice("parm", name, model.names)
    headers = [f"{number_text(round(50 + side * 50 * level, 6))} %" for side in (-1, 1)]
    table = pd.DataFrame(np.column_stack(model.coefficient_bounds(level)), model.names, headers)
    return table if parm is None else table.loc[chosen]


@public
def vcov(object: Any) -> pd.DataFrame:
    """Give the covariance matrix of the coefficients of a model fitted by "lm" or "glm".

    Examples
    --------
    >>> round(float(vcov(lm("mpg ~ year", load_dataset("Auto"))).loc["year", "year"]), 5)
    0.00763
    """
    model = find_regression(object, "vcov")
    covariance = model.dispersion * model.solution.unscaled_covariance()
    return pd.DataFrame(covariance, model.names, model.names)


def _read_measure(value: object, name: str) -> float:
    row = find_fit(value, "object").glance()
    if name not in row:
        raise ArgumentError(f"This kind of model has no {name}. It has {list_items(row.columns)}.")
    return float(row[name].iloc[0])


@public
def logLik(object: Any) -> float:
    """Give the log-likelihood of a fitted model; NaN for a quasi family.

    Examples
    --------
    >>> round(logLik(lm("mpg ~ year", load_dataset("Auto"))), 2)
    -1280.63
    """
    return _read_measure(object, "logLik")


@public
def deviance(object: Any) -> float:
    """Give the deviance of a fitted model: for `lm`, the residual sum of squares.

    Examples
    --------
    >>> round(deviance(lm("mpg ~ year", load_dataset("Auto"))), 1)
    15791.3
    """
    return _read_measure(object, "deviance")


@public
def nobs(object: Any) -> int:
    """Count the rows that a model was fitted to.

    Examples
    --------
    >>> nobs(lm("mpg ~ year", load_dataset("Auto")))
    392
    """
    return int(_read_measure(object, "nobs"))


def _compute_criteria(name: str, fits: tuple[Any, ...], k: float | None) -> Any:
    """Give a criterion for one fit, or R's table for several. `k` replaces its own penalty."""

    def count_parameters(fit: Any) -> float:
        return float(np.round(_read_measure(fit, "AIC") / 2 + logLik(fit), 9))

    values = [
        _read_measure(fit, name) if k is None else k * count_parameters(fit) - 2 * logLik(fit)
        for fit in fits
    ]
    if len(fits) == 1:
        return values[0]
    if len(set(map(nobs, fits))) > 1:
        warn(f"The models were fitted to different numbers of rows, so {name} cannot compare them.")
    formulas = [find_fit(fit, "object")._plan.preprocessor.outline() for fit in fits]
    return pd.DataFrame({"df": list(map(count_parameters, fits)), name: values}, formulas)


@public
def AIC(object: Any, *others: Any, k: float = 2) -> Any:
    """Give Akaike's criterion of a fitted model, or a table for several. Lower is better.

    `k` is the penalty for each parameter.

    Examples
    --------
    >>> round(AIC(lm("mpg ~ year", load_dataset("Auto"))), 2)
    2567.26
    """
    return _compute_criteria("AIC", (object, *others), None if check_number("k", k, 0) == 2 else k)


@public
def BIC(object: Any, *others: Any) -> Any:
    """Give the Bayesian criterion of a fitted model, or a table for several. Lower is better.

    Examples
    --------
    >>> round(BIC(lm("mpg ~ year", load_dataset("Auto"))), 2)
    2579.18
    """
    return _compute_criteria("BIC", (object, *others), None)


@public
def hatvalues(model: Any) -> "pd.Series[float]":
    """Give the leverage of each training row of a model fitted by "lm" or "glm".

    Examples
    --------
    >>> round(float(hatvalues(lm("mpg ~ year", load_dataset("Auto"))).sum()), 6)
    2.0
    """
    regression = find_regression(model, "hatvalues", "model")
    return regression.by_row(regression.influence()[".hat"])


@public
def cooks_distance(model: Any) -> "pd.Series[float]":
    """Give Cook's distance of each training row: how far the fit would move without it.

    Examples
    --------
    >>> int(cooks_distance(lm("medv ~ lstat", load_dataset("Boston"))).idxmax())
    374
    """
    regression = find_regression(model, "cooks_distance", "model")
    return regression.by_row(regression.influence()[".cooksd"])


@public
def rstandard(model: Any, type: str = "deviance") -> "pd.Series[float]":
    """Give each training row's residual over its standard error.

    For a `glm`, `type` is "deviance" or "pearson".

    Examples
    --------
    >>> round(float(rstandard(lm("medv ~ lstat", load_dataset("Boston"))).max()), 3)
    3.946
    """
    regression = find_regression(model, "rstandard", "model")
    residuals = regression.residual_values(check_choice("type", type, ("deviance", "pearson")))
    return regression.by_row(residuals / np.sqrt(regression.dispersion * regression.room()))


@public
def rstudent(model: Any) -> "pd.Series[float]":
    """Give each training row's residual over its standard error in a fit without that row.

    Examples
    --------
    >>> round(float(rstudent(lm("medv ~ lstat", load_dataset("Boston"))).max()), 3)
    4.005
    """
    regression = find_regression(model, "rstudent", "model")
    residuals, pearson = map(regression.residual_values, ("deviance", "pearson"))
    # What the deviance would lose with the row, to the first step of a refit.
    lost = residuals**2 + pearson**2 * (1 / regression.room() - 1)
    scale = regression.influence()[".sigma"] if regression.family.estimates_dispersion else 1
    with np.errstate(divide="ignore", invalid="ignore"):
        return regression.by_row(np.copysign(np.sqrt(lost), residuals) / scale)


@public
def vif(mod: Any) -> Any:
    """Give the factor by which the other terms inflate the variance of each term's coefficient.

    Returns
    -------
    A Series by term. If a term has several columns, a table of generalised factors (`GVIF`) with
    `Df` and `GVIF^(1/(2*Df))`, as in R's car.

    Examples
    --------
    >>> vif(lm("mpg ~ weight + horsepower + year", load_dataset("Auto"))).round(2).tolist()
    [4.01, 4.39, 1.22]
    """
    model = find_regression(mod, "vif", "mod")
    terms, first = find_term_columns(model), int(model.solution.intercept)
    if len(terms) < 2:
        refuse("mod", "a model with two terms or more", list(terms))
    if aliased := aliased_names(model.training.design, model.solution):
        raise FitError(
            f"The variance inflation of {list_items(aliased)} is infinite: each is constant or a "
            "combination of earlier columns. Leave those out, and fit again."
        )
    if not first:
        warn(
            "The model has no intercept, so these factors may be large even for predictors that "
            "are not correlated. Fit it with an intercept to measure collinearity."
        )
    covariance = model.solution.unscaled_covariance()[first:, first:]
    errors = np.sqrt(covariance.diagonal())
    correlation = covariance / errors / errors[:, None]
    inverse = np.linalg.inv(correlation)
    blocks = [slice(each.start - first, each.stop - first) for each in terms.values()]
    factors = np.array([np.linalg.det(correlation[at, at] @ inverse[at, at]) for at in blocks])
    df = np.array([len(each) for each in terms.values()])
    if df.max() == 1:
        return pd.Series(factors, list(terms))
    columns = {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}
    return pd.DataFrame(columns, list(terms))


@public
def contrasts(x: Any) -> pd.DataFrame:
    """Show how a formula codes a column of categories or text: a row for each level.

    Examples
    --------
    >>> contrasts(load_dataset("Carseats")["ShelveLoc"])
            Good  Medium
    Bad      0.0     0.0
    Good     1.0     0.0
    Medium   0.0     1.0
    """
    rule = "a column of categories or text"
    column = read_vector("x", x, rule)
    if not (column.is_nominal or column.kind == "logical"):
        refuse("x", rule, x, 'Convert it with .astype("category").')
    levels = column.as_factor().levels
    check_size(len(levels), len(levels), "Pass a column with fewer levels as `x`.")
    part, names = factor_part(np.arange(len(levels)), levels, ordered=column.ordered, full=False)
    return pd.DataFrame(Matrix(((part,),), len(levels)).dense(), levels, names)
