"""What `lm` and `glm` fits have in common: coefficients with standard errors."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import warn
from pytidycv.core.wording import listed
from pytidycv.engines.base import Model, Training
from pytidycv.engines.linear.least_squares import Solution
from pytidycv.engines.printing import named_numbers


def term_names(design: Design) -> tuple[str, ...]:
    return ("(Intercept)",) * design.intercept + design.names


def warn_of_aliased(design: Design, solution: Solution) -> None:
    names = term_names(design)
    if len(solution.kept) < len(names):
        aliased = [names[column] for column in np.setdiff1d(range(len(names)), solution.kept)]
        warn(
            f"No coefficient for {listed(aliased)}: in the training rows, the columns before "
            "leave nothing to explain (rank deficiency). Predictions count it as 0."
        )


@frozen(eq=False)
class RegressionModel(Model):
    """A linear predictor, fitted by (reweighted) least squares."""

    names: tuple[str, ...]
    solution: Solution
    dispersion: float
    # Of the t distribution that tests use; infinite where the dispersion is known.
    test_df: float

    def link(self, design: Design) -> Floats:
        """Predict on the scale of the linear predictor."""
        linear = self.solution.predict(design.x)
        return linear if design.offset is None else linear + design.offset

    def mean(self, link: Floats) -> Floats:
        """Apply the inverse link. For two classes, the mean is the second's probability."""
        return link

    def response(self, design: Design) -> Floats:
        return self.mean(self.link(design))

    def unscaled_variance(self, design: Design) -> Floats:
        """Give the variance of each row's linear predictor, over the dispersion."""
        return self.solution.predict_with_variance(design.x)[1]

    def quantile(self, level: float) -> float:
        """Give the number of standard errors on each side of an interval."""
        from scipy import special

        return float(special.stdtrit(self.test_df, (1 + level) / 2))

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        from scipy import special

        estimate, variance = self.solution.unshifted()
        error = np.sqrt(variance * self.dispersion)
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = estimate / error
        columns = {
            "term": list(self.names),
            "estimate": estimate,
            "std.error": error,
            "statistic": statistic,
            "p.value": 2 * special.stdtr(self.test_df, -abs(statistic)),
        }
        if conf_level is not None:
            columns["conf.low"], columns["conf.high"] = self.coefficient_bounds(conf_level)
        return pd.DataFrame(columns, copy=False)

    def coefficient_bounds(self, level: float) -> tuple[Floats, Floats]:
        estimate, variance = self.solution.unshifted()
        reach = self.quantile(level) * np.sqrt(variance * self.dispersion)
        return estimate - reach, estimate + reach

    def importance(self) -> "pd.Series[float]":
        statistics = self.tidy(None).set_index("term")["statistic"]
        return statistics.iloc[int(self.solution.intercept) :].abs()

    def describe(self) -> str:
        return "Coefficients:\n" + named_numbers(self.names, self.solution.unshifted()[0])

    def variance(self, mean: Floats) -> Floats:
        """Give the family's variance function."""
        return np.ones_like(mean)

    def pearson_residuals(self, training: Training) -> Floats:
        mean = self.response(training.design)
        weights = 1.0 if training.weights is None else training.weights
        residuals: Floats = (training.y - mean) * np.sqrt(weights / self.variance(mean))
        return residuals

    def plain_residuals(self, training: Training) -> Floats:
        """Give what R's `residuals` gives."""
        return self.residuals(training)[0]

    @abstractmethod
    def footer(self) -> str:
        """Give the lines that R's `summary` prints below the coefficients."""

    @abstractmethod
    def residuals(self, training: Training) -> tuple[Floats, Floats]:
        """Give the training rows' deviance residuals, and their leverages."""
