"""Ridge, lasso and the elastic net on glmnet's scale, solved at the very penalty asked for."""

import math
from abc import abstractmethod
from collections.abc import Iterable
from functools import cache
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, refuse
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import ArgumentError, DataError, FitError
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import counted, listed
from pytidycv.engines.base import Engine, Shared, SharedJob, Training
from pytidycv.engines.basis import Basis
from pytidycv.engines.net_families import Binomial, Gaussian, Likelihood, Multinomial, Poisson
from pytidycv.engines.net_model import (
    BinomialModel,
    MultinomialModel,
    Net,
    NetModel,
    PoissonModel,
    checked_penalties,
    solved_or_warned,
)
from pytidycv.engines.net_problem import (
    GramProblem,
    Penalty,
    Problem,
    RowProblem,
    Scaling,
    refuse_overflow,
)
from pytidycv.engines.sharing import held_out_linear, training_cross_products

_LONGEST_PATH = 10_000
# A variance that is a smaller share than this of a shifted column's square has lost digits.
_CANCELLED = 1e-4
# Between these shares of its variance left by the other columns, a column is neither clearly
# redundant nor determined well enough for two ways of summing to agree.
_UNCLEAR = (1e-13, 1e-6)


def _numbers(name: str, values: Any) -> Floats:
    """Read numbers of at least zero. As in R, one number is a vector."""
    every = list(values) if isinstance(values, Iterable) and np.ndim(values) else [values]  # type: ignore[call-overload]
    if not (every and all(isinstance(each, Real) and float(each) >= 0 for each in every)):
        refuse(name, "a list of numbers of at least 0", values)
    return np.array(every, dtype=float)


@frozen(eq=False)
class _NetEngine(Engine):
    library: ClassVar[str] = "numpy and scipy"
    takes_weights: ClassVar[bool] = True
    takes_offset: ClassVar[bool] = True
    submodel: ClassVar[str | None] = "penalty"
    model: ClassVar[type[NetModel]]

    penalty: float | None = None
    mixture: float = 1.0
    standardize: bool = True
    intercept: bool = True
    penalty_factor: Any = None
    # These three only choose the penalties of `NetModel.path`.
    path_values: Any = None
    nlambda: int = 100
    lambda_min_ratio: float | None = None
    # Accepted for R's sake: every fit goes on until only rounding error is left.
    thresh: float = 1e-7
    maxit: int = 100_000

    def __attrs_post_init__(self) -> None:
        if self.penalty is not None:
            if isinstance(self.penalty, tuple | np.ndarray):
                advice = "To try several, use penalty=tune() and tune_grid()."
                refuse("penalty", "one number", self.penalty, advice)
            check_number("penalty", self.penalty, 0)
        check_number("mixture", self.mixture, 0, 1)
        check_flag("standardize", self.standardize)
        check_flag("intercept", self.intercept)
        factors = self.penalty_factor
        if factors is not None and not _numbers("penalty_factor", factors).any():
            refuse("penalty_factor", "above 0 for some predictor", factors, "Or use penalty=0.")
        if self.path_values is not None:
            check_number("path_values", _numbers("path_values", self.path_values).max(), 0)
        check_whole("nlambda", self.nlambda, 1, _LONGEST_PATH)
        if self.lambda_min_ratio is not None:
            check_number("lambda_min_ratio", self.lambda_min_ratio, 0, 1, strict=True)
        check_number("thresh", self.thresh, 0, strict=True)
        check_whole("maxit", self.maxit)

    @abstractmethod
    def _likelihood(self, training: Training, weights: Floats) -> Likelihood: ...

    def fit(self, training: Training) -> NetModel:
        if self.penalty is None:
            raise ArgumentError(
                'The engine "glmnet" needs a `penalty`. Give one, such as penalty=0.1, or mark it '
                "with penalty=tune() and search with tune_grid()."
            )
        design, weights = training.design, training.weights
        with np.errstate(over="ignore", invalid="ignore"):
            net = self._net_of(training)
        return self.model(
            net,
            design.names,
            float(self.penalty),
            solved_or_warned(net, [self.penalty]),
            design.n_rows,
            design.n_rows if weights is None else float(weights.sum()),
            self._path_values(design),
            self.path_values is None,
            training.classes,
            np.flatnonzero(np.bincount(training.y)) if training.classes else np.arange(0),
        )

    def _path_values(self, design: Design) -> Floats:
        if self.path_values is not None:
            return np.unique(_numbers("path_values", self.path_values))[::-1]
        ratio = self.lambda_min_ratio or (0.01 if design.n_rows < len(design.names) else 1e-4)
        return ratio ** np.linspace(0, 1, int(self.nlambda))

    def _factors(self, design: Design) -> tuple[Floats, Bools]:
        """Give each column's penalty factor, scaled to a mean of one, and whether it may enter."""
        count = len(design.names)
        if self.penalty_factor is None:
            return np.ones(count), np.ones(count, dtype=bool)
        factors = _numbers("penalty_factor", self.penalty_factor)
        if len(factors) != count:
            raise ArgumentError(
                f"`penalty_factor` has {counted(len(factors), 'value')}, but needs one for each "
                f"of the model's {counted(count, 'column')}: {listed(design.names)}."
            )
        allowed = np.isfinite(factors)
        factors[~allowed] = 1
        return factors / factors.mean(), allowed

    def _net(self, problem: Problem, scaling: Scaling, factors: Floats, y_scale: float) -> Net:
        """Put glmnet's penalty in terms of scaled columns. It scales a Gaussian outcome too."""
        units = (scaling.spread if self.standardize else 1) / scaling.scale
        lasso = factors[scaling.used] * units
        costs = Penalty(lasso, lasso * units / (y_scale or 1))
        return Net(problem, scaling, float(self.mixture), costs, int(self.maxit))

    def _net_of(self, training: Training) -> Net:
        design, intercept = training.design, self.intercept and training.design.intercept
        weights = np.ones(design.n_rows) if training.weights is None else training.weights
        weights = weights / weights.sum()
        factors, allowed = self._factors(design)
        x = np.empty((1 + len(design.names), design.n_rows))
        x[0] = intercept
        design.x.write(slice(None), x[1:])
        means, variances = _centre(x[1:], weights)
        scaling = Scaling.of(means, variances, allowed, intercept)
        if not intercept:
            x[1:] += means[:, None]
        if len(scaling.used) < len(means):
            x = x[np.concatenate([[0], 1 + scaling.used])]
        x[1:] /= scaling.scale[:, None]
        likelihood = self._likelihood(training, weights)
        y_scale = 1.0
        if likelihood.quadratic:
            (mean,), (variance,) = _centre(_target(training)[None].copy(), weights)
            y_scale = _outcome_scale(mean, variance, intercept)
        offset = None if design.offset is None else design.offset.copy()
        return self._net(RowProblem(x, offset, likelihood), scaling, factors, y_scale)


def _centre(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Centre columns in place and give their means and variances, exact for a constant one."""
    first = columns[:, 0].copy()
    columns -= first[:, None]
    means = columns @ weights
    columns -= means[:, None]
    return first + means, np.einsum("ij,ij,j->i", columns, columns, weights)


def _target(training: Training) -> Floats:
    offset = training.design.offset
    return np.asarray(training.y if offset is None else training.y - offset, dtype=float)


def _outcome_scale(mean: float, variance: float, intercept: bool) -> float:
    refuse_overflow(np.array(variance))
    return math.hypot(math.sqrt(max(variance, 0)), 0 if intercept else mean)


def _cross_products(basis: Basis) -> Floats:
    return sum((block @ block.T for _, block in basis.blocks()), np.zeros(()))


@frozen(eq=False)
class GaussianNet(_NetEngine):
    model: ClassVar[type[NetModel]] = NetModel

    @property
    def shares_from(self) -> Invariance:  # type: ignore[override]
        return Invariance.SCALE if self.standardize and self.intercept else Invariance.ROWS

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        return Gaussian(weights, np.array(training.y, dtype=float))

    def _net_of(self, training: Training) -> Net:
        design = training.design
        if len(design.names) >= design.n_rows:
            return super()._net_of(training)
        basis = Basis.of(design.x, _target(training), training.weights, True)
        return self._net_from(_cross_products(basis), basis, design)

    def _net_from(self, products: Floats, basis: Basis, design: Design) -> Net:
        intercept = self.intercept and design.intercept
        offsets = products[0, 1:] / products[0, 0]
        moments = products[1:, 1:] / products[0, 0] - np.outer(offsets, offsets)
        means, variances = basis.shift + offsets, moments.diagonal()
        factors, allowed = self._factors(design)
        scaling = Scaling.of(means[:-1], variances[:-1], allowed, intercept)
        y_scale = _outcome_scale(means[-1], variances[-1], intercept)
        if not intercept:
            moments = moments + np.outer(means, means)
        used = moments[scaling.used] / scaling.scale[:, None]
        gram = used.take(scaling.used, axis=1) / scaling.scale
        problem = GramProblem(gram, used[:, -1].copy(), means[-1] * intercept, y_scale)
        return self._net(problem, scaling, factors, y_scale)

    @np.errstate(over="ignore", invalid="ignore")
    def share(self, job: SharedJob) -> Shared | None:
        training, design = job.training, job.training.design
        amounts = [self.penalty] if job.submodels is None else job.submodels
        count = len(design.names)
        if (
            None in amounts
            or not 0 < count < design.n_rows
            # `shares_from` counted on an intercept.
            or (self.intercept and not design.intercept)
            or (self.penalty_factor is not None and np.size(self.penalty_factor) != count)
        ):
            return None
        amounts = checked_penalties(amounts)
        basis = Basis.of(design.x, _target(training), training.weights, True)
        whole = cache(lambda: _shape_of(_cross_products(basis)))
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
    triangle, _, rank, _ = dpstrf(correlations, tol=_UNCLEAR[0])
    return (len(varying), rank) if triangle[rank - 1, rank - 1] ** 2 > _UNCLEAR[1] else None


@frozen(eq=False)
class BinomialNet(_NetEngine):
    model: ClassVar[type[NetModel]] = BinomialModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        present = np.flatnonzero(np.bincount(training.y))
        if len(present) > 2:
            raise FitError(
                f"Logistic regression needs two classes, but `{training.design.outcome_name}` has "
                f"{len(present)}: {listed(training.classes[code] for code in present)}. "
                "Use multinom_reg()."
            )
        return Binomial(weights, np.where(training.y == present[1], 1.0, -1.0))


@frozen(eq=False)
class MultinomialNet(_NetEngine):
    takes_offset: ClassVar[bool] = False
    model: ClassVar[type[NetModel]] = MultinomialModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        return Multinomial(weights, training.y == np.unique(training.y)[:, None])


@frozen(eq=False)
class PoissonNet(_NetEngine):
    model: ClassVar[type[NetModel]] = PoissonModel

    def _likelihood(self, training: Training, weights: Floats) -> Likelihood:
        counts, name = np.array(training.y, dtype=float), training.design.outcome_name
        if counts.min() < 0:
            raise DataError(
                f"Poisson regression needs counts, but `{name}` is negative in "
                f"{counted(int((counts < 0).sum()), 'row')}."
            )
        if not counts.any():
            raise FitError(f"Poisson regression needs some counts, but `{name}` is always 0.")
        return Poisson(weights, counts)
