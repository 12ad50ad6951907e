"""What a fitted generalised linear model predicts and reports."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import number_text
from pytidycv.engines.base import Training
from pytidycv.engines.classifiers.scores import Classes
from pytidycv.engines.linear.families import Poisson
from pytidycv.engines.linear.irls import Fit, Problem, null_deviance
from pytidycv.engines.linear.lm import LeastSquaresModel
from pytidycv.engines.linear.profile import profile_bounds
from pytidycv.engines.linear.regression import RegressionModel
from pytidycv.engines.printing import aligned_numbers


@frozen
class Deviances:
    """The figures that R prints for any glm."""

    family: str
    null: float
    residual: float
    log_likelihood: float
    n_rows: int
    iterations: int

    def glance(self, model: RegressionModel) -> pd.DataFrame:
        rank = len(model.solution.kept)
        parameters = rank + (self.family == "gaussian")
        row = {
            "null.deviance": self.null,
            "df.null": self.n_rows - model.solution.intercept,
            "logLik": self.log_likelihood,
            "AIC": 2 * parameters - 2 * self.log_likelihood,
            "BIC": math.log(self.n_rows) * parameters - 2 * self.log_likelihood,
            "deviance": self.residual,
            "df.residual": self.n_rows - rank,
            "nobs": self.n_rows,
        }
        return pd.DataFrame([row])

    def describe(self, model: RegressionModel) -> str:
        row = self.glance(model).iloc[0]
        text = {name: number_text(float(f"{value:.4g}")) for name, value in row.items()}
        return (
            f"{RegressionModel.describe(model)}\n\n"
            f"Degrees of Freedom: {row['df.null']:.0f} Total (i.e. Null);  "
            f"{row['df.residual']:.0f} Residual\n"
            f"Null Deviance:     {text['null.deviance']}\n"
            f"Residual Deviance: {text['deviance']}    AIC: {text['AIC']}"
        )

    def footer(self, model: RegressionModel) -> str:
        row = self.glance(model).iloc[0]
        null, residual = aligned_numbers([self.null, self.residual], 5)
        width, df_width = max(len(null), len(residual)), len(f"{row['df.null']:.0f}")
        lines = [
            f"{title:>8} deviance: {value:>{width}}  on {row[df]:{df_width}.0f}  degrees of freedom"
            for title, value, df in (
                ("Null", null, "df.null"),
                ("Residual", residual, "df.residual"),
            )
        ]
        return (
            f"(Dispersion parameter for {self.family} family taken to be "
            f"{number_text(model.dispersion, 7)})\n\n"
            f"{lines[0]}\n{lines[1]}\nAIC: {number_text(row['AIC'], 5)}\n\n"
            f"Number of Fisher Scoring iterations: {self.iterations}"
        )


@frozen(eq=False)
class GaussianModel(LeastSquaresModel):
    null_squares: float

    @property
    def _deviances(self) -> Deviances:
        log_likelihood = float(LeastSquaresModel.glance(self)["logLik"].iloc[0])
        # R takes a second step to see that the first was the last, unless that one was perfect.
        steps = 1 if self.residual_squares < 1e-9 else 2
        squares = self.null_squares, self.residual_squares
        return Deviances("gaussian", *squares, log_likelihood, self.n_rows, steps)

    def coefficient_bounds(self, level: float) -> tuple[Floats, Floats]:
        # The profile is an exact parabola, which R cuts at the normal quantile.
        return RegressionModel.coefficient_bounds(evolve(self, test_df=math.inf), level)

    def plain_residuals(self, training: Training) -> Floats:
        return self.pearson_residuals(training)

    def glance(self) -> pd.DataFrame:
        return self._deviances.glance(self)

    def describe(self) -> str:
        return self._deviances.describe(self)

    def footer(self) -> str:
        return self._deviances.footer(self)


def predictions(mean: Floats, classes: Classes | None) -> Predictions:
    mean = mean[None]
    return Predictions(mean) if classes is None else classes.predictions_of_two(1 - mean, mean)


@frozen(eq=False)
class GlmModel(RegressionModel):
    # The training rows: a profile of the likelihood fits them again.
    problem: Problem
    classes: Classes | None
    fit: Fit

    def mean(self, link: Floats) -> Floats:
        return self.problem.family.mean(link)

    def variance(self, mean: Floats) -> Floats:
        return self.problem.family.variance(mean)

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        return predictions(self.response(design), self.classes)

    def interval(self, design: Design, level: float, *, prediction: bool) -> tuple[Floats, Floats]:
        if prediction:
            raise self._lacks('prediction intervals; type="conf_int" bounds the mean')
        # parsnip takes the t quantile, although the dispersion is known.
        df = len(self.problem.y) - len(self.solution.kept)
        reach = evolve(self, test_df=df).quantile(level) * np.sqrt(self.unscaled_variance(design))
        centre = self.link(design)
        low, high = self.mean(centre - reach), self.mean(centre + reach)
        if self.classes is None:
            return low, high
        return self.classes.spread([1 - high, low]), self.classes.spread([1 - low, high])

    def coefficient_bounds(self, level: float) -> tuple[Floats, Floats]:
        return profile_bounds(self.problem, self.solution, level)

    @cached_property
    def _deviances(self) -> Deviances:
        problem, family = self.problem, self.problem.family
        return Deviances(
            "poisson" if isinstance(family, Poisson) else "binomial",
            null_deviance(problem),
            self.fit.deviance,
            family.log_likelihood(problem.y, self.mean(self.fit.linear), problem.weights),
            len(problem.y),
            self.fit.iterations,
        )

    def glance(self) -> pd.DataFrame:
        return self._deviances.glance(self)

    def describe(self) -> str:
        return self._deviances.describe(self)

    def footer(self) -> str:
        return self._deviances.footer(self)

    def pearson_residuals(self, training: Training) -> Floats:
        return RegressionModel.pearson_residuals(self, evolve(training, y=self.problem.y))

    def residuals(self, training: Training) -> tuple[Floats, Floats]:
        mean = self.mean(self.fit.linear)
        residuals = np.copysign(
            np.sqrt(self.problem.deviances(mean).clip(0)), self.problem.y - mean
        )
        return residuals, self.fit.weights * self.unscaled_variance(training.design)
