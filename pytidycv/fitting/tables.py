"""The tables that describe a fit."""

import numpy as np
import pandas as pd

from pytidycv.core.checks import check_flag, check_number, public
from pytidycv.core.table import Data, Table
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.engines.net.model import NetModel
from pytidycv.fitting.diagnostics import influence
from pytidycv.fitting.predicting import beside, prediction_columns, replayed, rows_to_predict
from pytidycv.fitting.state import FitState, checked_fit


@public
def tidy(
    x: FitState,
    conf_int: bool = False,
    conf_level: float = 0.95,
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
    table = x.model.tidy(
        level if check_flag("conf_int", conf_int) else None, x.submodel_at(penalty)
    )
    if check_flag("exponentiate", exponentiate):
        with np.errstate(over="ignore"):
            for name in table.columns.intersection(["estimate", "conf.low", "conf.high"]):
                table[name] = np.exp(table[name])
    return table


@public
def glance(x: FitState) -> pd.DataFrame:
    """Summarise a fitted model in one row.

    Examples
    --------
    >>> round(glance(lm("mpg ~ weight", load_dataset("Auto")))["r.squared"].item(), 3)
    0.693
    """
    return checked_fit("x", x).model.glance()


@public
def coef(object: FitState) -> "pd.Series[float]":
    """Give the coefficients of a fitted model, by term.

    Examples
    --------
    >>> round(float(coef(lm("mpg ~ weight", load_dataset("Auto")))["weight"]), 4)
    -0.0076
    """
    table = tidy(checked_fit("object", object))
    labels = [name for name in ("class", "y.level", "term") if name in table]
    return table.set_index(labels)["estimate"]


@public
def vi(object: FitState, scale: bool = False) -> pd.DataFrame:
    """Rank a fitted model's predictors by importance.

    Parameters
    ----------
    object
        A tree, forest or boosted model; or a linear one, where importance is the size of the t
        statistic ("lm", "glm") or of the coefficient at the fit's own penalty ("glmnet"), and
        `Sign` is "POS" or "NEG".
    scale
        Whether to make the largest importance 100.

    Examples
    --------
    >>> vi(lm("mpg ~ year + weight", load_dataset("Auto")))["Variable"].tolist()
    ['weight', 'year']
    """
    importance = checked_fit("object", object).model.importance()
    ranked = importance.sort_values(ascending=False, kind="stable")
    if check_flag("scale", scale):
        ranked = 100 * ranked / ranked.max()
    table = pd.DataFrame({"Variable": list(ranked.index), "Importance": ranked.to_numpy()})
    if isinstance(object.model, RegressionModel | NetModel):
        estimates = coef(object)
        if estimates.index.is_unique and estimates.index.nlevels == 1:
            table["Sign"] = np.where(estimates[ranked.index] > 0, "POS", "NEG")
    return table


@public
def augment(x: FitState, new_data: Data = None, *, newdata: Data = None) -> pd.DataFrame:
    """Put predictions beside the data, and residuals if it holds a numeric outcome.

    A fit by `lm` or `glm` gives broom's `.fitted` and `.resid` instead; with no data, it gives its
    own rows with `.hat`, `.sigma`, `.cooksd` and `.std.resid` too.

    Examples
    --------
    >>> auto = load_dataset("Auto")
    >>> list(linear_reg().fit("mpg ~ weight", auto).augment(auto).columns[:3])
    ['.pred', '.resid', 'mpg']
    """
    if x.call and new_data is None and newdata is None:
        rows, diagnostics = influence(x, "augment()")
        used = x.origin.checked(Table.of(rows))
        return beside(rows[[name for name in rows if str(name) in used]], diagnostics, first=False)
    frame = rows_to_predict(x, new_data, newdata)
    table = Table.of(frame)
    has_outcome = all(name in table for name in x.origin.preprocessor.outcome_columns)
    design = replayed(x, table, outcome=has_outcome and x.classes is None)
    types = {"class", "prob"} if x.engine.gives_probabilities else {"class"}
    columns = prediction_columns(x.predictions(design), x.classes, types)
    if design.outcome is not None and not design.outcome.is_nominal:
        columns[".resid"] = design.outcome.values - columns[".pred"]
    if x.call:
        residual = {".resid": columns[".resid"]} if ".resid" in columns else {}
        columns = {".fitted": x.regression("augment()").link(design), **residual}
    return beside(frame, columns, first=not x.call)
