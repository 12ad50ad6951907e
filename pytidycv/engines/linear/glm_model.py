"""What a fitted generalised linear model predicts and reports."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import align_numbers, number_text
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.linear.inference import wald_bounds
from pytidycv.engines.linear.irls import null_deviance
from pytidycv.engines.linear.profile import profile_bounds
from pytidycv.engines.linear.regression import LEAST_SQUARES, RegressionModel


def predictions_of(mean: Floats, classes: PresentClasses | None) -> Predictions:
    mean = mean[None]
    return Predictions(mean) if classes is None else classes.predictions_of_two(1 - mean, mean)


@frozen(eq=False)
class GlmModel(RegressionModel):
    residual_type = "deviance"

    classes: PresentClasses | None
    # The linear predictor that the last iteration started from; None for least squares.
    before: Floats | None
    iterations: int

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        return predictions_of(self.family.mean(self.link(design)), self.classes)

    def working_weights(self) -> Floats | float:
        if self.before is None:
            return self.problem.weights
        return self.problem.working(self.before, self.family.mean(self.before))[1]

    def interval(self, design: Design, level: float, *, prediction: bool) -> tuple[Floats, Floats]:
        low, high = RegressionModel.interval(self, design, level, prediction=prediction)
        return (low, high) if self.classes is None else self.classes.bounds_of_two(low, high)

    def coefficient_bounds(self, level: float) -> tuple[Floats, Floats]:
        if self.family == LEAST_SQUARES:
            # The profile is an exact parabola, which R cuts at the normal quantile.
            return wald_bounds(self.solution.estimates(), self.standard_errors(), math.inf, level)
        return profile_bounds(self.problem, self.solution, self.dispersion, self.test_df, level)

    @cached_property
    def measures(self) -> dict[str, float]:
        return {
            "null.deviance": null_deviance(self.problem),
            "df.null": self.n_rows - self.solution.intercept,
            **self.likelihood_measures(),
        }

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([self.measures])

    def describe(self) -> str:
        text = {name: _rounded_text(value, 4) for name, value in self.measures.items()}
        return (
            f"{RegressionModel.describe(self)}\n\n"
            f"Degrees of Freedom: {self.measures['df.null']} Total (i.e. Null);  "
            f"{self.residual_df} Residual\n"
            f"Null Deviance:     {text['null.deviance']}\n"
            f"Residual Deviance: {text['deviance']}    AIC: {text['AIC']}"
        )

    def footer(self) -> str:
        row = self.measures
        null, residual = align_numbers([row["null.deviance"], self.deviance], 5)
        width, df_width = max(len(null), len(residual)), len(str(row["df.null"]))
        lines = [
            f"{title:>8} deviance: {value:>{width}}  on {df:{df_width}}  degrees of freedom"
            for title, value, df in (
                ("Null", null, row["df.null"]),
                ("Residual", residual, self.residual_df),
            )
        ]
        # R takes a second step to see that the first was the last, unless that one was perfect.
        iterations = self.iterations + (self.before is None and self.deviance >= 1e-9)
        return (
            f"(Dispersion parameter for {self.family.name} family taken to be "
            f"{number_text(self.dispersion, 7)})\n\n"
            f"{lines[0]}\n{lines[1]}\nAIC: {align_numbers([row['AIC']], 5)[0]}\n\n"
            f"Number of Fisher Scoring iterations: {iterations}"
        )


def _rounded_text(value: float, digits: int) -> str:
    return align_numbers([float(f"{value:.{digits}g}")], digits)[0]
