"""Linear regression by least squares: R's `lm`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, row_blocks
from pytidycv.core.design import Design, Invariance
from pytidycv.core.folds import Partition
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import number_text
from pytidycv.engines.base import Engine, SharedJob, SharedPredictions, Training
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.least_squares import (
    MARGIN,
    ROUNDING,
    LeastSquaresSolution,
    least_squares,
    solve_cross_products,
)
from pytidycv.engines.linear.regression import LEAST_SQUARES, RegressionModel, warn_of_aliased
from pytidycv.engines.linear.sharing import (
    LinearPredictions,
    add_refits,
    share_linear,
    split_constants,
    training_cross_products,
)
from pytidycv.engines.printing import format_p_values


@frozen(eq=False)
class LeastSquaresModel(RegressionModel):
    residual_type = "response"

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        return Predictions(self.link(design)[None])

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def _measures(self) -> dict[str, float]:
        from scipy import special

        first, df = int(self.solution.intercept), self.residual_df
        model_df, explained = self.rank - first, np.square(self.solution.effects()[first:]).sum()
        r_squared = explained / (explained + self.deviance) if model_df else 0.0
        statistic = explained / model_df / self.dispersion if model_df else np.nan
        return {
            "r.squared": r_squared,
            "adj.r.squared": 1 - (1 - r_squared) * (self.n_rows - first) / df if df else np.nan,
            "sigma": math.sqrt(self.dispersion),
            "statistic": statistic,
            "p.value": float(special.fdtrc(model_df, df, statistic)),
            "df": model_df or np.nan,
            **self.likelihood_measures(),
        }

    def glance(self) -> pd.DataFrame:
        return pd.DataFrame([self._measures()])

    def footer(self) -> str:
        row, df = self._measures(), self.residual_df
        text = {name: number_text(value, 4) for name, value in row.items()}
        lines = [f"Residual standard error: {text['sigma']} on {df} degrees of freedom"]
        if row["df"] > 0:
            lines += [
                f"Multiple R-squared: {text['r.squared']}, "
                f"Adjusted R-squared: {text['adj.r.squared']}",
                f"F-statistic: {text['statistic']} on {row['df']} and {df} DF, "
                f"p-value: {format_p_values(np.array([row['p.value']]), 4)[0]}",
            ]
        return "\n".join(lines)


@frozen
class Lm(Engine):
    codes_categories = True
    takes_weights = True
    takes_offset = True
    shares_from = Invariance.SPAN
    shares_leading = True

    def fit(self, training: Training) -> LeastSquaresModel:
        solution = _solve_training(training)
        warn_of_aliased(training.design, solution)
        return LeastSquaresModel(LEAST_SQUARES, training, solution)

    def predict_leading(
        self, training: Training, design: Design, widths: Sequence[int]
    ) -> Predictions | None:
        """The first k orthonormal columns span the first k of the design: each adds one term."""
        if not design.intercept or design.offset is not None:
            return None
        solution = _solve_training(training)
        if not solution.clear_rank or len(solution.kept) < len(solution.coefficients):
            return None
        terms = solution.effects()[:, None] * solution.whiten(design.x)
        return Predictions(solution.shift[-1] + terms.cumsum(axis=0)[list(widths)])

    def share(self, job: SharedJob) -> SharedPredictions | None:
        return add_refits(self._share(job), self, job)

    def _share(self, job: SharedJob) -> SharedPredictions | None:
        training, design = job.training, job.training.design
        width = design.intercept + len(design.names)
        if not 0 < width < design.n_rows:
            return None
        if isinstance(job.folds, Partition) and job.folds.leave_one_out:
            return _leave_one_out(job, job.folds)
        if width > design.n_rows / 2 and width >= len(job.folds.in_id(len(job.folds) - 1)):
            return None
        basis = Basis.of_training(training)
        total = design.n_rows if training.weights is None else training.weights.sum()
        sizes = np.concatenate([[0.0] * design.intercept, abs(basis.shift[:-1])]) * math.sqrt(total)
        coefficients, sound, empty = _solve_all(job, basis, MARGIN * ROUNDING * sizes)
        if not sound.all() and (sound | (empty & ~empty.all(axis=0)).any(axis=1)).mean() < 0.5:
            # Most fail, and not for a column that they alone lose. So the columns are aliased
            # or nearly so: use orthonormal ones of the same span.
            solution = _solve_training(training)
            if not (solution.clear_rank and len(solution.kept)):
                return None
            warn_of_aliased(design, solution)
            whitened = evolve(basis, rotation=solution.whitening)
            coefficients, sound, _ = _solve_all(job, whitened, np.array([1 / MARGIN]))
            coefficients = coefficients @ solution.whitening
        return share_linear(job, np.flatnonzero(sound), coefficients[sound], basis.shift)


def _solve_training(training: Training) -> LeastSquaresSolution:
    design = training.design
    return least_squares(design.x, training.y_less_offset, training.weights, design.intercept)


def _solve_all(job: SharedJob, basis: Basis, floor: Floats) -> tuple[Floats, Bools, Bools]:
    """Give each resample's coefficients, whether they are right, and its columns of zeros."""
    parts = [
        (*solve_cross_products(each, floor), each.diagonal(axis1=1, axis2=2) == 0)
        for _, each in training_cross_products(job, basis)
    ]
    coefficients, sound, empty = map(np.concatenate, zip(*parts, strict=True))
    return coefficients, sound, empty


def _leave_one_out(job: SharedJob, folds: Partition) -> SharedPredictions | None:
    """Leaving a row out divides its residual by one minus its leverage."""
    training = job.training
    solution = _solve_training(training)
    if not solution.clear_rank:
        return None
    warn_of_aliased(training.design, solution)
    values, variance = solution.predict_with_variance(job.design.x)
    # How hard each row pulls on the fit: its weight times its held-out residual.
    pull, sound = np.zeros(len(values)), np.ones(len(values), dtype=bool)
    target = training.y_less_offset
    with np.errstate(divide="ignore", invalid="ignore"):
        for run in row_blocks(len(target), 8):
            trained = run if job.training_rows is None else job.training_rows[run]
            weights = 1.0 if training.weights is None else training.weights[run]
            room = 1 - weights * variance[trained]
            sound[trained] = room > MARGIN**-2
            pull[trained] = weights * (target[run] - values[trained]) / room
            values[trained] -= pull[trained] * variance[trained]
    if job.design.offset is not None:
        values += job.design.offset
    # In the order of the rows, which spares a shuffle of every array.
    resamples, rows = folds.labels[0].astype(np.intp), np.arange(len(values))
    if not sound.all():
        resamples, rows, values = resamples[sound], rows[sound], values[sound]

    def coefficients() -> Floats:
        whitened = np.nan_to_num(solution.whiten(job.design.x.take(rows)))
        moves = (whitened * pull[rows]).T @ solution.whitening
        moved = solution.coefficients - moves
        return np.column_stack(split_constants(moved, solution.intercept, solution.shift))

    predictions, shift = Predictions(values[None]), solution.shift[:-1]
    return LinearPredictions(resamples, predictions, rows, coefficients=coefficients, shift=shift)
