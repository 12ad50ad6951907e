"""Ridge, lasso and the elastic net on glmnet's scale, solved at the very penalty asked for."""

import math
from functools import cache

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import FitError
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import SharedJob, SharedPredictions, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.likelihoods import PoissonFamily, logistic, softmax
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.sharing import held_out_linear, training_cross_products
from pytidycv.engines.net.engine import NetEngine, centre_columns, find_constant, may_be_rounding
from pytidycv.engines.net.model import check_penalties
from pytidycv.engines.net.problem import ColumnScales, NetProblem, refuse_overflow
from pytidycv.engines.net.solver import NetLoss
from pytidycv.engines.net.state import BINOMIAL, GAUSSIAN, GRAM, MULTINOMIAL, POISSON

# A variance that is a smaller share than this of a shifted column's square has lost digits.
_CANCELLED = 1e-4
# Between these shares of its variance left by the other columns, a column is neither clearly
# redundant nor determined well enough for two ways of summing to agree.
_UNCLEAR = (1e-13, 1e-6)


@frozen(eq=False)
class GaussianNet(NetEngine):
    family = "gaussian"
    inverse_link = staticmethod(np.asarray)

    @property
    def shares_from(self) -> Invariance | None:  # type: ignore[override]
        if not self.exact:
            return None
        return Invariance.SCALE if self.standardize and self.intercept else Invariance.ROWS

    def _row_loss(self, training: Training, x: Floats, weights: Floats) -> NetLoss:
        y, intercept = np.array([training.y_less_offset], float), bool(x[0, 0])
        (mean,), (variance,) = centre_columns(y, weights, True)
        y += 0 if intercept else mean
        scale = _outcome_scale(mean, variance, intercept)
        offset = np.zeros(len(weights))
        return NetLoss(GAUSSIAN, x, y, weights, offset, np.zeros(1), scale, mean * intercept)

    def _pose(self, training: Training) -> NetProblem:
        design = training.design
        if len(design.names) >= design.n_rows:
            return super()._pose(training)
        basis = Basis.of(design.x, training.y_less_offset, training.weights, True)
        means, moments = _find_moments(basis.cross_products(), basis)
        constant = find_constant(design.x, means[:-1], moments.diagonal()[:-1])
        return self._pose_moments(means, moments, design, constant)

    def _pose_moments(
        self, means: Floats, moments: Floats, design: Design, constant: Bools
    ) -> NetProblem:
        """Pose least squares from the means and covariances of the predictors and the outcome."""
        intercept, variances = self.intercept and design.intercept, moments.diagonal()
        factors, allowed = self._column_factors(design)
        scales = ColumnScales.of(means[:-1], variances[:-1], allowed & ~constant, intercept)
        scale = _outcome_scale(means[-1], variances[-1], intercept)
        if not intercept:
            moments = moments + np.outer(means, means)
        if (count := len(scales.used)) < len(factors):
            kept = np.append(scales.used, -1)
            moments = moments[kept].take(kept, axis=1)
        gram, with_outcome = np.zeros((count + 1, count + 1)), np.zeros((1, count + 1))
        np.multiply(moments[:-1, :-1], 1 / scales.scale, out=gram[1:, 1:])
        gram[1:] *= 1 / scales.scale[:, None]
        with_outcome[0, 1:] = moments[-1, :-1] / scales.scale
        weights, offset = np.full(count + 1, 1 / (count + 1)), np.zeros(count + 1)
        centre = means[-1] * intercept
        loss = NetLoss(GRAM, gram, with_outcome, weights, offset, np.zeros(1), scale, centre)
        return self._penalise(loss, scales, factors)

    @np.errstate(over="ignore", invalid="ignore")
    def share(self, job: SharedJob) -> SharedPredictions | None:
        training, design = job.training, job.training.design
        count, given = len(design.names), [self.penalty] if job.submodels is None else job.submodels
        if (
            None in given
            or count >= design.n_rows
            # `shares_from` counted on an intercept.
            or (self.intercept and not design.intercept)
            or (self.penalty_factor is not None and len(self.penalty_factor) != count)
        ):
            return None
        amounts = check_penalties("penalty", given)
        basis = Basis.of(design.x, training.y_less_offset, training.weights, True)
        whole = cache(lambda: _find_moments(basis.cross_products(), basis))
        whole_rank = cache(lambda: _find_rank(whole()[1]))
        resamples, constants, slopes = [], [], []
        for some, stack in training_cross_products(job, basis):
            for resample, products in zip(some.tolist(), stack, strict=True):
                means, moments = _find_moments(products, basis)
                variances, squares = moments.diagonal(), products.diagonal()[1:] / products[0, 0]
                constant = variances[:-1] == 0
                # A column that is constant or redundant in these rows alone would change what a
                # recipe does, or leave the held-out predictions to chance.
                if (
                    not (np.isfinite(squares).all() and (variances >= _CANCELLED * squares).all())
                    or may_be_rounding(means, variances).any()
                    or (constant.any() and whole()[1].diagonal()[:-1][constant].any())
                ):
                    continue
                problem = self._pose_moments(means, moments, design, constant)
                least_ridge = min(amounts) * (1 - self.mixture) * problem.ridge.min(initial=1)
                if least_ridge < _UNCLEAR[1]:
                    rank = _find_rank(moments)
                    if rank is None or (rank < (~constant).sum() and rank != whole_rank()):
                        continue
                found = problem.solve(amounts)
                if found.converged.all():
                    resamples.append(resample)
                    slopes.append(found.slopes[:, 0])
                    at_shift = slopes[-1] @ (basis.shift[:-1] - found.centre)
                    constants.append(found.constants[:, 0] + at_shift)
        if not resamples:
            return None
        vouched = np.array(resamples)
        values = held_out_linear(
            job, vouched, np.array(constants), np.array(slopes), basis.shift[:-1]
        )
        return SharedPredictions(vouched, Predictions(values))


def _outcome_scale(mean: float, variance: float, intercept: bool) -> float:
    refuse_overflow(variance)
    return math.hypot(math.sqrt(max(variance, 0)), 0 if intercept else mean)


def _find_moments(products: Floats, basis: Basis) -> tuple[Floats, Floats]:
    """Give the means and covariances of the predictors, then the outcome."""
    offsets = products[0, 1:] / products[0, 0]
    moments = np.outer(offsets, -products[0, 1:])
    moments += products[1:, 1:]
    moments *= 1 / products[0, 0]
    return basis.shift + offsets, moments


def _find_rank(moments: Floats) -> int | None:
    """Give the rank of the predictors; None if precision is too short to tell."""
    varying = np.flatnonzero(moments.diagonal()[:-1] > 0)
    if not (len(varying) and np.isfinite(moments).all()):
        return None
    spread = np.sqrt(moments.diagonal()[varying])
    correlations = moments[varying].take(varying, axis=1) / spread / spread[:, None]
    try:
        if np.linalg.cholesky(correlations).diagonal().min() ** 2 > _UNCLEAR[1]:
            return len(varying)
    except np.linalg.LinAlgError:
        pass
    values = np.linalg.eigvalsh(correlations)
    real = values[values > _UNCLEAR[0]]
    return len(real) if real[0] > _UNCLEAR[1] else None


def _likelihood_loss(
    kind: int, training: Training, x: Floats, y: Floats, weights: Floats, constants: Floats
) -> NetLoss:
    """Start from `constants`, the best intercepts if there is no offset."""
    given = training.design.offset
    offset = np.zeros(len(weights)) if given is None else np.array(given, dtype=float)
    constants = (constants - offset @ weights) * x[0, 0]
    if kind == POISSON:
        typical = abs(y[0] - np.exp(constants + offset)) @ weights + 0.01 * (y[0] @ weights)
        refuse_overflow(typical)
    else:
        shares = y @ weights
        typical = 2 * (shares * (1 - shares)).max()
    return NetLoss(kind, x, y, weights, offset, constants, float(typical))


@frozen(eq=False)
class BinomialNet(NetEngine):
    family = "binomial"
    inverse_link = staticmethod(logistic)

    def _row_loss(self, training: Training, x: Floats, weights: Floats) -> NetLoss:
        y = (training.y == PresentClasses.two_of(training).present[1])[None].astype(float)
        log_odds = np.log(y @ weights / ((1 - y) @ weights))
        return _likelihood_loss(BINOMIAL, training, x, y, weights, log_odds)


@frozen(eq=False)
class MultinomialNet(NetEngine):
    family = "multinomial"
    inverse_link = staticmethod(softmax)
    takes_offset = False

    def _row_loss(self, training: Training, x: Floats, weights: Floats) -> NetLoss:
        y = (training.y == PresentClasses.of(training).present[:, None]).astype(float)
        logs = np.log(y @ weights)
        return _likelihood_loss(MULTINOMIAL, training, x, y, weights, logs - logs[0])


@frozen(eq=False)
class PoissonNet(NetEngine):
    family = "poisson"

    @staticmethod
    def inverse_link(linear: Floats, /) -> Floats:
        return np.exp(linear)

    def _row_loss(self, training: Training, x: Floats, weights: Floats) -> NetLoss:
        counts, name = np.array([training.y], dtype=float), training.design.outcome_name
        # As in glmnet, the counts need not be whole.
        PoissonFamily(quasi=True).check_outcome(name, counts[0], weights)
        if not counts.any():
            raise FitError(f"Poisson regression needs some counts, but `{name}` is always 0.")
        return _likelihood_loss(POISSON, training, x, counts, weights, np.log(counts @ weights))
