"""What `lm` and `glm` fits have in common: coefficients, their errors, and residuals."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_choice
from pytidycv.core.design import Design
from pytidycv.core.errors import warn
from pytidycv.core.wording import list_items
from pytidycv.engines.base import Model, Training
from pytidycv.engines.inputs import copy_training
from pytidycv.engines.likelihoods import Family, GaussianFamily
from pytidycv.engines.linear.inference import likelihood_columns, wald_bounds, wald_columns
from pytidycv.engines.linear.irls import GlmProblem
from pytidycv.engines.linear.least_squares import LeastSquaresSolution
from pytidycv.engines.linear.summary import ModelSummary, summarise_model
from pytidycv.engines.printing import format_named_numbers
from pytidycv.plots.residuals import plot_residual_checks

LEAST_SQUARES = GaussianFamily()
USE_CONF_INT = 'Use type="conf_int" for an interval around the mean.'
_RESIDUALS = ("deviance", "pearson", "working", "response")


def term_names(design: Design) -> tuple[str, ...]:
    return ("(Intercept)",) * design.intercept + design.names


def aliased_names(design: Design, solution: LeastSquaresSolution) -> list[str]:
    if len(solution.kept) == len(solution.coefficients):
        return []
    kept = set(solution.kept.tolist())
    return [name for column, name in enumerate(term_names(design)) if column not in kept]


def warn_of_aliased(design: Design, solution: LeastSquaresSolution) -> None:
    warn_of_rank_deficiency(aliased_names(design, solution))


def warn_of_rank_deficiency(aliased: Sequence[str]) -> None:
    if aliased:
        warn(
            f"No coefficient for {list_items(aliased)} (rank deficiency). In the "
            "training rows, each is constant or a combination of earlier columns, or there are "
            "too few rows. Predictions count the coefficient as 0."
        )


@frozen(eq=False)
class RegressionModel(Model):
    """A linear predictor fitted by (reweighted) least squares, with the rows that it was fitted to.

    All but the solution is worked out when it is asked for.
    """

    prints_call = True
    # What R's `residuals` gives by default.
    residual_type: ClassVar[str]

    family: Family
    training: Training
    solution: LeastSquaresSolution
    # Labels the training rows, once the model has its own copy of them.
    labels: "pd.Index[Any] | None" = field(default=None, kw_only=True)

    def keep_own_rows(self, index: "pd.Index[Any]") -> Self:
        design = self.training.design
        design = evolve(design, outcome=None, offset=copy(design.offset), learned_levels=())
        training = copy_training(evolve(self.training, design=design))
        labels = index if design.rows is None else index.take(design.rows)
        return evolve(self, training=training, labels=labels)

    @property
    def names(self) -> tuple[str, ...]:
        return term_names(self.training.design)

    @property
    def n_rows(self) -> int:
        return self.training.design.n_rows

    @property
    def rank(self) -> int:
        return len(self.solution.kept)

    @property
    def residual_df(self) -> int:
        return self.n_rows - self.rank

    @property
    def test_df(self) -> float:
        """Of the t distribution that tests use; infinite where the dispersion is known."""
        return self.residual_df if self.family.estimates_dispersion else math.inf

    @cached_property
    def problem(self) -> GlmProblem:
        return GlmProblem.of(self.family, self.training)

    @cached_property
    def training_link(self) -> Floats:
        return self.link(self.training.design)

    @cached_property
    def deviance(self) -> float:
        with np.errstate(over="ignore"):
            return float(self.problem.deviances(self.family.mean(self.training_link)).sum())

    @cached_property
    def dispersion(self) -> float:
        if not self.family.estimates_dispersion:
            return 1.0
        if not self.residual_df:
            return math.nan
        if self.family == LEAST_SQUARES:
            return self.deviance / self.residual_df
        squares = self.working_weights() * self.residual_values("working") ** 2
        return float(squares.sum()) / self.residual_df

    def working_weights(self) -> Floats | float:
        """Give the weights of the least squares that found the solution."""
        return self.problem.weights

    @abstractmethod
    def footer(self) -> str:
        """Give the lines that R's `summary` prints below the coefficients."""

    def likelihood_measures(self) -> dict[str, float]:
        """Give the columns that end `glance`."""
        problem, mean = self.problem, self.family.mean(self.training_link)
        log_likelihood = math.nan
        if not self.family.quasi:
            log_likelihood = self.family.log_likelihood(problem.y, mean, problem.weights)
        return {
            **likelihood_columns(log_likelihood, self.rank + self.family.has_scale, self.n_rows),
            "deviance": self.deviance,
            "df.residual": self.residual_df,
            "nobs": self.n_rows,
        }

    def link(self, design: Design) -> Floats:
        """Predict on the scale of the linear predictor."""
        linear = self.solution.predict(design.x)
        return linear if design.offset is None else linear + design.offset

    def link_errors(self, design: Design) -> Floats:
        """Give the standard error of each row's linear predictor."""
        return np.sqrt(self.dispersion * self.solution.predict_with_variance(design.x)[1])

    def interval(self, design: Design, level: float, *, prediction: bool) -> tuple[Floats, Floats]:
        errors, centre = self.link_errors(design), self.link(design)
        if prediction:
            if self.family != LEAST_SQUARES:
                raise self._lacks("prediction intervals", USE_CONF_INT)
            errors = np.sqrt(errors**2 + self.dispersion)
        # parsnip takes the t quantile, even where the dispersion is known.
        low, high = wald_bounds(centre, errors, self.residual_df, level)
        ends = self.family.mean(low), self.family.mean(high)
        if self.family.link == "inverse":
            # It falls, and has no bound where the linear predictor may be zero.
            return ends[1], np.where((low <= 0) & (high >= 0), np.inf, ends[0])
        return ends

    def standard_errors(self) -> Floats:
        return np.sqrt(self.solution.unscaled_variances() * self.dispersion)

    def coefficient_columns(self) -> dict[str, Floats]:
        return wald_columns(self.solution.estimates(), self.standard_errors(), self.test_df)

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        columns = {"term": _labels(self.names).array.copy(), **self.coefficient_columns()}
        if conf_level is not None:
            columns["conf.low"], columns["conf.high"] = self.coefficient_bounds(conf_level)
        table = pd.DataFrame(dict(enumerate(columns.values())), copy=False)
        table.columns = _labels(tuple(columns)).view()
        return table

    def coefficients(self, submodel: Any = None) -> "pd.Series[float]":
        terms = _labels(self.names, "term").view()
        return pd.Series(self.solution.estimates(), terms, name="estimate", copy=False)

    def coefficient_bounds(self, level: float) -> tuple[Floats, Floats]:
        return wald_bounds(self.solution.estimates(), self.standard_errors(), self.test_df, level)

    def importance(self) -> "pd.Series[float]":
        return self.importance_signs().abs()

    def importance_signs(self) -> "pd.Series[float]":
        statistics = self.coefficient_columns()["statistic"][int(self.solution.intercept) :]
        return pd.Series(statistics, list(self.training.design.names), dtype=float)

    def describe(self) -> str:
        return "Coefficients:\n" + format_named_numbers(self.names, self.solution.estimates())

    def summary(self, call: str) -> ModelSummary:
        return summarise_model(self, call)

    def by_row(self, values: Floats) -> "pd.Series[float]":
        return pd.Series(values, self.labels, copy=True)

    def fitted_values(self) -> "pd.Series[float]":
        return self.by_row(self.family.mean(self.training_link))

    def residuals(self, type: str | None = None) -> "pd.Series[float]":
        chosen = self.residual_type if type is None else check_choice("type", type, _RESIDUALS)
        return self.by_row(self.residual_values(chosen))

    def residual_values(self, type: str) -> Floats:
        problem, mean = self.problem, self.family.mean(self.training_link)
        residuals = problem.y - mean
        if type == "working":
            residuals /= self.family.slope(self.training_link, mean)
        elif type == "pearson":
            residuals *= np.sqrt(problem.weights / self.family.variance(mean))
        elif type == "deviance":
            np.copysign(np.sqrt(problem.deviances(mean).clip(0)), residuals, out=residuals)
        return residuals

    @cached_property
    def _leverages(self) -> Floats:
        variances = self.solution.predict_with_variance(self.training.design.x)[1]
        return self.working_weights() * variances

    def room(self) -> Floats:
        """Give one minus each row's leverage; NaN for a row that alone decides its fitted value."""
        return np.where(self._leverages < 1 - 1e-14, 1 - self._leverages, np.nan)

    @np.errstate(divide="ignore", invalid="ignore")
    def influence(self) -> dict[str, Floats]:
        """Give broom's columns of diagnostics for the training rows."""
        leverage, room = self._leverages.copy(), self.room()
        residual = self.residual_values("deviance")
        without_row = residual @ residual - np.nan_to_num(residual**2 / room)
        moves = (self.residual_values("pearson") / room) ** 2 * leverage
        return {
            ".fitted": self.training_link.copy(),
            ".resid": self.residual_values(self.residual_type),
            ".hat": leverage,
            ".sigma": np.sqrt(without_row / (self.residual_df - 1)),
            ".cooksd": moves / (self.dispersion * self.rank),
            ".std.resid": residual / np.sqrt(self.dispersion * room),
        }

    def plots(self) -> Mapping[str, Callable[..., Any]]:
        index = pd.RangeIndex(self.n_rows) if self.labels is None else self.labels
        is_glm = self.family != LEAST_SQUARES
        return {"residuals": lambda: plot_residual_checks(self.influence(), index, link=is_glm)}


@lru_cache(maxsize=32)
def _labels(names: tuple[str, ...], title: str | None = None) -> "pd.Index[str]":
    """An index of text takes pandas longer than a small fit takes, and a bootstrap needs many."""
    return pd.Index(names, name=title)
