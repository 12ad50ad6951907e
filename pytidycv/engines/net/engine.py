"""What the glmnet engines have in common: arguments, and glmnet's scale for the penalty."""

import math
from abc import abstractmethod
from contextlib import suppress
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from attrs import converters, evolve, field, frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_number, refuse
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import ArgumentError, PytidycvError, recorded_warnings
from pytidycv.core.matrix import Matrix
from pytidycv.core.wording import counted, listed
from pytidycv.engines.arguments import flag, number, positive, whole
from pytidycv.engines.base import Engine, Shared, SharedJob, Training
from pytidycv.engines.classifiers.scores import Classes
from pytidycv.engines.net.families import Likelihood
from pytidycv.engines.net.model import (
    Net,
    NetModel,
    checked_penalties,
    solved_or_warned,
)
from pytidycv.engines.net.problem import (
    Penalty,
    Problem,
    RowProblem,
    Scaling,
    refuse_overflow,
)
from pytidycv.engines.outputs import concatenate_predictions

_LONGEST_PATH = 10_000


def _one_penalty(value: object) -> float:
    if isinstance(value, list | tuple | np.ndarray):
        refuse(
            "penalty", "one number", value, "To try several, use penalty=tune() and tune_grid()."
        )
    return check_number("penalty", value, 0)


def _numbers(name: str, values: Any) -> Floats:
    """Read numbers of at least zero. As in R, one number is a vector."""
    every = np.atleast_1d(np.asarray(values, dtype=object)).tolist()
    if not (every and all(isinstance(each, Real) and float(each) >= 0 for each in every)):
        refuse(name, "a list of numbers of at least 0", values)
    return np.array(every, dtype=float)


def _factors(values: object) -> Floats:
    factors = _numbers("penalty_factor", values)
    if not factors.any():
        refuse(
            "penalty_factor", "above 0 for some column", values, "For no penalty, use penalty=0."
        )
    return factors


def _falling(values: object) -> Floats:
    penalties = np.unique(_numbers("path_values", values))[::-1]
    check_number("path_values", penalties[0], 0)
    return penalties


@frozen(eq=False)
class NetEngine(Engine):
    """Keeps the standardised rows, so that the model can be solved at any penalty later."""

    library: ClassVar[str] = "numpy and scipy"
    takes_weights: ClassVar[bool] = True
    takes_offset: ClassVar[bool] = True
    submodel: ClassVar[str | None] = "penalty"
    model: ClassVar[type[NetModel]]

    penalty: float | None = field(default=None, converter=converters.optional(_one_penalty))
    mixture: float = number("mixture", 1.0, high=1)
    standardize: bool = flag("standardize", True)
    intercept: bool = flag("intercept", True)
    penalty_factor: Floats | None = field(default=None, converter=converters.optional(_factors))
    # These three only choose the penalties of `NetModel.path`.
    path_values: Floats | None = field(default=None, converter=converters.optional(_falling))
    nlambda: int = whole("nlambda", 100, high=_LONGEST_PATH)
    lambda_min_ratio: float | None = positive("lambda_min_ratio", high=1)
    # Accepted for R's sake: every fit goes on until little but rounding error is left.
    thresh: float = positive("thresh", 1e-7)
    maxit: int = whole("maxit", 100_000)

    @property
    def shares_from(self) -> Invariance:  # type: ignore[override]
        return Invariance.SCALE if self.standardize and self.intercept else Invariance.ROWS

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
            self.penalty,
            solved_or_warned(net, [self.penalty]),
            design.n_rows,
            design.n_rows if weights is None else float(weights.sum()),
            self._path_values(design),
            self.path_values is None,
            Classes.of(training) if training.classes else Classes((), np.arange(0)),
        )

    def share(self, job: SharedJob) -> Shared | None:
        design = job.training.design
        amounts = [self.penalty] if job.submodels is None else job.submodels
        count = len(design.names)
        if (
            None in amounts
            # `shares_from` counted on an intercept.
            or (self.intercept and not design.intercept)
            or (self.penalty_factor is not None and len(self.penalty_factor) != count)
        ):
            return None
        route = self._share_tall if count < design.n_rows else self._share_wide
        return route(job, checked_penalties(amounts))

    def _share_tall(self, job: SharedJob, amounts: list[float]) -> Shared | None:
        return None

    def _share_wide(self, job: SharedJob, amounts: list[float]) -> Shared | None:
        """Share the design alone: with thousands of columns, it costs more than the fit."""
        columns = job.design.x.dense().T
        design = evolve(job.design, x=Matrix(((columns,),), job.design.n_rows))
        trained = np.arange(design.n_rows) if job.training_rows is None else job.training_rows
        training = evolve(job.training, design=design.take(trained))
        positions = np.full(design.n_rows, -1)
        positions[trained] = np.arange(len(trained))
        varying = np.count_nonzero(np.ptp(columns[:, trained], axis=1))
        engine, vouched = evolve(self, penalty=max(amounts)), {}
        for resample in range(len(job.folds)):
            rows = positions[job.folds.in_id(resample)]
            part = training.take(rows[rows >= 0])
            if not len(part.y) or (part.classes and not np.ptp(part.y)):
                continue
            with suppress(PytidycvError), recorded_warnings() as warnings:
                model = engine.fit(part)
                # A column that is constant in these rows alone may change what a recipe does.
                if len(model.net.scaling.used) < varying:
                    continue
                predictions = model.predict(design.take(job.folds.out_id(resample)), amounts)
                if not warnings:
                    vouched[resample] = predictions
        return concatenate_predictions(vouched)

    def _path_values(self, design: Design) -> Floats:
        if self.path_values is not None:
            return self.path_values
        ratio = self.lambda_min_ratio or (0.01 if design.n_rows < len(design.names) else 1e-4)
        return ratio ** np.linspace(0, 1, self.nlambda)

    def _column_factors(self, design: Design) -> tuple[Floats, Bools]:
        """Give each column's penalty factor, scaled to a mean of one, and whether it may enter."""
        count = len(design.names)
        if self.penalty_factor is None:
            return np.ones(count), np.ones(count, dtype=bool)
        factors = self.penalty_factor.copy()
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
        return Net(problem, scaling, self.mixture, costs, self.maxit)

    def _net_of(self, training: Training) -> Net:
        design, intercept = training.design, self.intercept and training.design.intercept
        weights = np.ones(design.n_rows) if training.weights is None else training.weights
        weights = weights / weights.sum()
        factors, allowed = self._column_factors(design)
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
            (mean,), (variance,) = _centre(without_offset(training)[None].copy(), weights)
            y_scale = outcome_scale(mean, variance, intercept)
        offset = None if design.offset is None else design.offset.copy()
        return self._net(RowProblem(x, offset, likelihood), scaling, factors, y_scale)


def _centre(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Centre columns in place and give their means and variances, exact for a constant one."""
    first = columns[:, 0].copy()
    columns -= first[:, None]
    means = columns @ weights
    columns -= means[:, None]
    return first + means, np.einsum("ij,ij,j->i", columns, columns, weights)


def without_offset(training: Training) -> Floats:
    offset = training.design.offset
    return np.asarray(training.y if offset is None else training.y - offset, dtype=float)


def outcome_scale(mean: float, variance: float, intercept: bool) -> float:
    refuse_overflow(np.array(variance))
    return math.hypot(math.sqrt(max(variance, 0)), 0 if intercept else mean)
