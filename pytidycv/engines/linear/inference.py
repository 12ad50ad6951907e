"""The tests, intervals and criteria that every model with a likelihood reports in one way."""

import math

import numpy as np

from pytidycv.core.arrays import Floats


def wald_columns(estimate: Floats, error: Floats, df: float) -> dict[str, Floats]:
    """Give broom's columns for the t tests of coefficients. With infinite `df` they are z tests."""
    from scipy import special

    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = estimate / error
    p = np.asarray(2 * special.stdtr(df, -abs(statistic)), float)
    return {"estimate": estimate, "std.error": error, "statistic": statistic, "p.value": p}


def wald_bounds(estimate: Floats, error: Floats, df: float, level: float) -> tuple[Floats, Floats]:
    from scipy import special

    reach = special.stdtrit(df, (1 + level) / 2) * error
    return estimate - reach, estimate + reach


def likelihood_columns(log_likelihood: float, parameters: float, n_rows: int) -> dict[str, float]:
    return {
        "logLik": log_likelihood,
        "AIC": 2 * parameters - 2 * log_likelihood,
        "BIC": math.log(n_rows) * parameters - 2 * log_likelihood,
    }
