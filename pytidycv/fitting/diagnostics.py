"""Residuals and influence of the training rows, for `lm` and `glm`."""

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import public
from pytidycv.core.errors import ArgumentError, recorded_warnings
from pytidycv.core.table import Table
from pytidycv.engines.base import Training
from pytidycv.fitting.state import FitState, checked_fit
from pytidycv.fitting.training import prepare


def training_rows(fit: FitState, purpose: str) -> tuple[pd.DataFrame, Training]:
    """Give the rows that were fitted, as the user's frame and as the engine saw them."""
    fit.regression(purpose)
    if fit.frame is None:
        raise ArgumentError(f"{purpose} needs the training rows, which this fit did not keep.")
    table = Table.of(fit.frame)
    with recorded_warnings():
        _, design = fit.origin.preprocessor.learn(fit.origin.checked(table), fit.origin.encoding)
    training = prepare(fit.origin, fit.engine, design, table, seed=0).training
    rows = training.design.rows
    return fit.frame if rows is None else fit.frame.iloc[rows], training


def influence(fit: FitState, purpose: str) -> tuple[pd.DataFrame, dict[str, Floats]]:
    """Give the rows that were fitted, and broom's columns of diagnostics for them."""
    frame, training = training_rows(fit, purpose)
    model = fit.regression(purpose)
    residual, leverage = model.residuals(training)
    rank, link = len(model.solution.kept), model.link(training.design)
    with np.errstate(divide="ignore", invalid="ignore"):
        room = np.where(leverage < 1 - 1e-14, 1 - leverage, np.nan)
        without_row = residual @ residual - np.nan_to_num(residual**2 / room)
        pearson = model.pearson_residuals(training)
        return frame, {
            ".fitted": link,
            ".resid": model.plain_residuals(training),
            ".hat": leverage,
            ".sigma": np.sqrt(without_row / (len(residual) - rank - 1)),
            ".cooksd": (pearson / room) ** 2 * leverage / (model.dispersion * rank),
            ".std.resid": residual / np.sqrt(model.dispersion * room),
        }


@public
def fitted(object: FitState) -> "pd.Series[float]":
    """Give the fitted mean of each training row of a model fitted by "lm" or "glm".

    Examples
    --------
    >>> round(float(fitted(lm("mpg ~ weight", load_dataset("Auto"))).iloc[0]), 2)
    19.42
    """
    frame, training = training_rows(checked_fit("object", object), "fitted()")
    return pd.Series(object.regression("fitted()").response(training.design), frame.index)


@public
def residuals(object: FitState) -> "pd.Series[float]":
    """Give the residual of each training row: for `glm`, the deviance residual.

    Examples
    --------
    >>> round(float(residuals(lm("mpg ~ weight", load_dataset("Auto"))).iloc[0]), 2)
    -1.42
    """
    frame, training = training_rows(checked_fit("object", object), "residuals()")
    return pd.Series(object.regression("residuals()").plain_residuals(training), frame.index)
