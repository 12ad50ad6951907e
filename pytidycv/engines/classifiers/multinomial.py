"""Multinomial regression: the model of R's `nnet::multinom`, solved to convergence."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import FitError
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun, number_text
from pytidycv.engines.arguments import number, whole
from pytidycv.engines.base import Engine, Model, SharedJob, SharedPredictions, Training
from pytidycv.engines.classifiers.newton import (
    MultinomialObjective,
    MultinomialOptimum,
    find_optimum,
)
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.likelihoods import MULTINOMIAL_FAMILY
from pytidycv.engines.linear.glm import (
    CLASSES_SEPARATED,
    warn_of_no_convergence,
    warn_of_separation,
)
from pytidycv.engines.linear.inference import wald_bounds, wald_columns
from pytidycv.engines.linear.least_squares import LeastSquaresSolution, least_squares
from pytidycv.engines.linear.regression import term_names, warn_of_aliased
from pytidycv.engines.linear.sharing import held_out_linear, split_constants
from pytidycv.engines.linear.together import WholeFit, move_together, worth_moving
from pytidycv.engines.printing import format_matrix

# nnet's own limit is 1,000.
MAX_COEFFICIENTS = 3_000


@frozen(eq=False)
class MultinomialModel(Model):
    names: tuple[str, ...]
    classes: PresentClasses
    # The least squares of the design. It has the shift and the aliased columns, and its whitening
    # gives the columns that `optimum` is in.
    layout: LeastSquaresSolution
    optimum: MultinomialOptimum
    penalised: bool
    n_rows: int

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        coefficients = self.optimum.coefficients @ self.layout.whitening
        return _predictions(self.classes, self.layout.combine_columns(design.x, coefficients))

    def _map_to_terms(self) -> Floats:
        """Map the optimum's coefficients to those of the terms; NaN for an aliased one."""
        mapping = self.layout.unshifted_whitening()
        return mapping if self.penalised else self.layout.blank_aliased(mapping.T).T

    def tidy(self, conf_level: float | None, submodel: Any = None) -> pd.DataFrame:
        mapping, (outputs, width) = self._map_to_terms(), self.optimum.coefficients.shape
        covariance = np.linalg.pinv(self.optimum.information, 1e-15, hermitian=True)
        blocks = covariance.reshape(outputs, width, outputs, width)
        estimate = (self.optimum.coefficients @ mapping).ravel()
        variances = [((blocks[k, :, k] @ mapping) * mapping).sum(axis=0) for k in range(outputs)]
        with np.errstate(invalid="ignore"):
            error = np.sqrt(np.concatenate(variances))
        columns = {
            "y.level": [level for level in self.classes.names[1:] for _ in self.names],
            "term": list(self.names) * outputs,
            **wald_columns(estimate, error, math.inf),
        }
        if conf_level is not None:
            low, high = wald_bounds(estimate, error, math.inf, conf_level)
            columns |= {"conf.low": low, "conf.high": high}
        return pd.DataFrame(columns)

    def glance(self) -> pd.DataFrame:
        edf = len(self.optimum.coefficients) * len(self.layout.kept)
        # nnet counts the penalty as part of the deviance.
        deviance = 2 * self.optimum.value
        row = {"edf": edf, "deviance": deviance, "AIC": deviance + 2 * edf, "nobs": self.n_rows}
        return pd.DataFrame([row])

    def describe(self) -> str:
        estimates, row = self.optimum.coefficients @ self._map_to_terms(), self.glance().iloc[0]
        return (
            f"Coefficients:\n{format_matrix(self.classes.names[1:], self.names, estimates)}\n\n"
            f"Residual Deviance: {number_text(row['deviance'], 7)}\n"
            f"AIC: {number_text(row['AIC'], 7)}"
        )


@frozen
class MultinomialEngine(Engine):
    codes_categories = True
    keeps_unused_levels = True
    takes_weights = True
    shares_from = Invariance.SPAN

    # nnet's `decay`: it multiplies the sum of all squared coefficients, the intercepts included.
    penalty: float = number("penalty", 0.0)
    maxit: int = whole("maxit", 100)
    # R code passes these to steer nnet's optimiser and its output. None changes the optimum.
    reltol: Any = None
    abstol: Any = None
    trace: Any = None
    MaxNWts: Any = None

    def _solve(self, training: Training) -> tuple[MultinomialModel, MultinomialObjective]:
        design, classes = training.design, PresentClasses.of(training)
        names = term_names(design)
        if not 0 < (count := (len(classes.present) - 1) * len(names)) <= MAX_COEFFICIENTS:
            raise FitError(
                f"{len(classes.present):,} classes of `{design.outcome_name}` and "
                f"{count_noun(len(names), 'term')} make {count:,} coefficients, but this engine "
                f'fits from 1 to {MAX_COEFFICIENTS:,}. For more, use set_engine("glmnet").'
            )
        layout = least_squares(
            design.x, np.zeros(design.n_rows), training.weights, design.intercept
        )
        weights = np.ones(design.n_rows) if training.weights is None else training.weights
        if self.penalty:
            layout = _whiten_with_penalty(layout, design, weights, self.penalty)
        if not len(layout.whitening):
            raise FitError("There is nothing to fit: every predictor is 0, with no intercept.")
        mapping = layout.unshifted_whitening()
        objective = MultinomialObjective(
            layout.whiten(design.x),
            (training.y == classes.present[1:, None]).astype(float),
            weights,
            self.penalty * mapping @ mapping.T,
        )
        optimum = find_optimum(objective, self.maxit)
        model = MultinomialModel(names, classes, layout, optimum, self.penalty > 0, design.n_rows)
        return model, objective

    def fit(self, training: Training) -> MultinomialModel:
        model, _ = self._solve(training)
        model.classes.warn_of_empty()
        if not self.penalty:
            warn_of_aliased(training.design, model.layout)
        if model.optimum.separated:
            warn_of_separation(CLASSES_SEPARATED)
        elif not model.optimum.converged:
            warn_of_no_convergence(model.optimum.iterations)
        return model

    def share(self, job: SharedJob) -> SharedPredictions | None:
        design, outputs = job.training.design, len(job.training.classes) - 1
        # A penalty depends on the columns themselves, not only on their span.
        if self.penalty or not worth_moving(job, outputs * len(term_names(design))):
            return None
        try:
            model, objective = self._solve(job.training)
        except FitError:
            return None
        optimum = model.optimum
        if optimum.separated or 2 * optimum.iterations > self.maxit or not model.layout.clear_rank:
            return None
        model.classes.warn_of_empty()
        warn_of_aliased(design, model.layout)
        linear = optimum.coefficients @ objective.columns
        whole_fit = WholeFit(MULTINOMIAL_FAMILY, objective.columns, objective.y, linear)
        resamples, moves = move_together(job, whole_fit)
        coefficients = (optimum.coefficients + moves) @ model.layout.whitening
        constants, slopes = split_constants(coefficients, design.intercept, model.layout.shift)
        held = held_out_linear(job, resamples, constants, slopes, model.layout.shift[:-1])
        return SharedPredictions(resamples, _predictions(model.classes, held))


def _predictions(classes: PresentClasses, linear: Floats) -> Predictions:
    return classes.predictions(np.vstack([np.zeros(linear.shape[1]), linear])[None])


def _whiten_with_penalty(
    layout: LeastSquaresSolution, design: Design, weights: Floats, penalty: float
) -> LeastSquaresSolution:
    """Make the columns orthonormal with the penalty as further rows: then none is aliased."""
    plain = evolve(layout, whitening=np.eye(len(layout.coefficients)))
    rows = plain.whiten(design.x) * np.sqrt(weights)
    stacked = np.hstack([rows, np.sqrt(penalty) * plain.unshifted_whitening()])
    return evolve(layout, whitening=np.linalg.inv(np.linalg.qr(stacked.T, mode="r")).T)
