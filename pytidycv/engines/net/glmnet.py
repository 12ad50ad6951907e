"""Ridge, lasso and the elastic net on glmnet's scale, solved at the very penalty asked for."""

from functools import cache
from typing import ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Shared, SharedJob, Training
from pytidycv.engines.classifiers.scores import Classes
from pytidycv.engines.linear.basis import Basis
from pytidycv.engines.linear.glm import refuse_negative_counts
from pytidycv.engines.linear.sharing import held_out_linear, training_cross_products
from pytidycv.engines.net.engine import NetEngine, outcome_scale, without_offset
from pytidycv.engines.net.families import Binomial, Gaussian, Likelihood, Multinomial, Poisson
from pytidycv.engines.net.model import (
    BinomialModel,
    MultinomialModel,
    Net,
    NetModel,
    PoissonModel,
)
from pytidycv.engines.net.problem import (
    GramProblem,
    Scaling,
)
from pytidycv.engines.net.quadratic import one_thread

# A variance that is a smaller share than this of a shifted column's square has lost digits.
_CANCELLED = 1e-4
# Between these shares of its variance left by the other columns, a column is neither clearly
# redundant nor determined well enough for two ways of summing to agree.
_UNCLEAR = (1e-13, 1e-6)


@frozen(eq=False)
class GaussianNet(NetEngine):
    model: ClassVar[type[NetModel]] = NetModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        return Gaussian(weights, np.array(training.y, dtype=float))

    def _net_of(self, training: Training) -> Net:
        design = training.design
        if len(design.names) >= design.n_rows:
            return super()._net_of(training)
        basis = Basis.of(design.x, without_offset(training), training.weights, True)
        return self._net_from(basis.cross_products(), basis, design)

    def _net_from(self, products: Floats, basis: Basis, design: Design) -> Net:
        intercept = self.intercept and design.intercept
        offsets = products[0, 1:] / products[0, 0]
        moments = products[1:, 1:] / products[0, 0] - np.outer(offsets, offsets)
        means, variances = basis.shift + offsets, moments.diagonal()
        factors, allowed = self._column_factors(design)
        scaling = Scaling.of(means[:-1], variances[:-1], allowed, intercept)
        y_scale = outcome_scale(means[-1], variances[-1], intercept)
        if not intercept:
            moments = moments + np.outer(means, means)
        used = moments[scaling.used] / scaling.scale[:, None]
        gram = used.take(scaling.used, axis=1) / scaling.scale
        problem = GramProblem(gram, used[:, -1].copy(), means[-1] * intercept, y_scale)
        return self._net(problem, scaling, factors, y_scale)

    @np.errstate(over="ignore", invalid="ignore")
    def _share_tall(self, job: SharedJob, amounts: list[float]) -> Shared | None:
        training, design = job.training, job.training.design
        count = len(design.names)
        basis = Basis.of(design.x, without_offset(training), training.weights, True)
        whole = cache(lambda: _shape_of(basis.cross_products()))
        resamples, constants, slopes = [], [], []
        for some, stack in training_cross_products(job, basis):
            for resample, products in zip(some.tolist(), stack, strict=True):
                # A column that is constant or redundant in these rows alone would leave the
                # held-out predictions to chance, or change what a recipe does.
                shape = _shape_of(products)
                if shape is None or (shape != (count, count) and shape != whole()):
                    continue
                net = self._net_from(products, basis, design)
                solved = net.solve(amounts)
                if solved.converged.all():
                    resamples.append(resample)
                    slopes.append(solved.slopes[:, 0])
                    at_shift = slopes[-1] @ (basis.shift[:-1] - net.scaling.centre)
                    constants.append(solved.constants[:, 0] + at_shift)
        if not resamples:
            return None
        vouched = np.array(resamples)
        values = held_out_linear(
            job, vouched, np.array(constants), np.array(slopes), basis.shift[:-1]
        )
        return Shared(vouched, Predictions(values))


def _shape_of(products: Floats) -> tuple[int, int] | None:
    """Count the predictors that vary, and their rank. None if precision is too short to tell."""
    from scipy.linalg.lapack import dpstrf

    if not (np.isfinite(products).all() and products[0, 0] > 0):
        return None
    moments = products[1:, 1:] - np.outer(products[0, 1:], products[0, 1:] / products[0, 0])
    squares, variances = products.diagonal()[1:], moments.diagonal()
    varying = np.flatnonzero(squares[:-1])
    if (variances < _CANCELLED * squares).any() or not len(varying):
        return None
    spread = np.sqrt(variances[varying])
    correlations = moments[varying].take(varying, axis=1) / spread / spread[:, None]
    with one_thread():
        triangle, _, rank, _ = dpstrf(correlations, tol=_UNCLEAR[0])
    return (len(varying), rank) if triangle[rank - 1, rank - 1] ** 2 > _UNCLEAR[1] else None


@frozen(eq=False)
class BinomialNet(NetEngine):
    model: ClassVar[type[NetModel]] = BinomialModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        second = Classes.two_of(training).present[1]
        return Binomial(weights, np.where(training.y == second, 1.0, -1.0))


@frozen(eq=False)
class MultinomialNet(NetEngine):
    takes_offset: ClassVar[bool] = False
    model: ClassVar[type[NetModel]] = MultinomialModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        return Multinomial(weights, training.y == Classes.of(training).present[:, None])


@frozen(eq=False)
class PoissonNet(NetEngine):
    model: ClassVar[type[NetModel]] = PoissonModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        counts, name = np.array(training.y, dtype=float), training.design.outcome_name
        refuse_negative_counts(training)
        if not counts.any():
            raise FitError(f"Poisson regression needs some counts, but `{name}` is always 0.")
        return Poisson(weights, counts)
