"""What the glmnet engines have in common: arguments, and glmnet's scale for the penalty."""

from abc import abstractmethod
from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from attrs import converters, field, frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_number, refuse
from pytidycv.core.constant import ROUNDING, is_constant
from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError
from pytidycv.core.matrix import Matrix
from pytidycv.core.wording import count_noun, list_items
from pytidycv.engines.arguments import flag, number, positive, whole
from pytidycv.engines.base import Engine, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.net.model import NetModel
from pytidycv.engines.net.problem import ColumnScales, NetProblem
from pytidycv.engines.net.solver import NetLoss

_LONGEST_PATH = 10_000


class _CoveringPenalty(float):
    """The largest of several penalties. `predict` solves at them all, so `fit` need not."""


def _check_one_penalty(value: object) -> float:
    if isinstance(value, _CoveringPenalty):
        return value
    if isinstance(value, list | tuple | np.ndarray):
        refuse(
            "penalty", "one number", value, "To try several, use penalty=tune() and tune_grid()."
        )
    return check_number("penalty", value, 0)


def _check_numbers(name: str, values: Any) -> Floats:
    """Read numbers of at least zero. As in R, one number is a vector."""
    every = np.atleast_1d(np.asarray(values, dtype=object)).tolist()
    if not (every and all(isinstance(each, Real) and float(each) >= 0 for each in every)):
        refuse(name, "a list of numbers of at least 0", values)
    return np.array(every, dtype=float)


def _check_factors(values: object) -> Floats:
    factors = _check_numbers("penalty_factor", values)
    if not factors.any():
        refuse(
            "penalty_factor", "above 0 for some column", values, "For no penalty, use penalty=0."
        )
    return factors


def read_penalties(name: str, values: object) -> Floats:
    """Read one penalty or several."""
    penalties = _check_numbers(name, values)
    check_number(name, penalties.max(), 0)
    return penalties


def _check_path(values: object) -> Floats:
    penalties = np.sort(read_penalties("path_values", values))[::-1]
    if len(penalties) > _LONGEST_PATH:
        raise ArgumentError(
            f"A path has at most {_LONGEST_PATH:,} penalties, but {len(penalties):,} were given."
        )
    return penalties


@frozen(eq=False)
class NetEngine(Engine):
    """Keeps the standardised rows, so that the model can be solved at any penalty later."""

    library = "numba"
    takes_weights = True
    takes_offset = True
    submodel = "penalty"
    # glmnet's name for the kind of outcome.
    family: ClassVar[str]

    penalty: float | None = field(default=None, converter=converters.optional(_check_one_penalty))
    mixture: float = number("mixture", 1.0, high=1)
    standardize: bool = flag("standardize", True)
    intercept: bool = flag("intercept", True)
    penalty_factor: Floats | None = field(
        default=None, converter=converters.optional(_check_factors)
    )
    # False reads each penalty's answer off the path, as parsnip does.
    exact: bool = flag("exact", True)
    # These three choose the penalties of the path.
    path_values: Floats | None = field(default=None, converter=converters.optional(_check_path))
    nlambda: int = whole("nlambda", 100, high=_LONGEST_PATH)
    lambda_min_ratio: float | None = positive("lambda_min_ratio", high=1)
    # The error that R may leave. Every fit here leaves less: little but rounding error.
    thresh: float = positive("thresh", 1e-7)
    maxit: int = whole("maxit", 100_000)

    @abstractmethod
    def _row_loss(self, training: Training, x: Floats, weights: Floats) -> NetLoss:
        """Give the loss in these scaled columns."""

    @staticmethod
    @abstractmethod
    def inverse_link(linear: Floats, /) -> Floats:
        """Turn linear predictors into means or probabilities of the same shape."""

    def fit(self, training: Training) -> NetModel:
        if self.penalty is None:
            raise ArgumentError(
                'The engine "glmnet" needs a `penalty`. Give one, such as penalty=0.1, or mark it '
                "with penalty=tune() and search with tune_grid()."
            )
        model = self.prepare_model(training)
        if not isinstance(self.penalty, _CoveringPenalty):
            model.find_coefficients()
        return model

    def find_covering(self, submodels: Sequence[Any]) -> Any:
        return _CoveringPenalty(max(submodels))

    def prepare_model(self, training: Training) -> NetModel:
        """Give a model that has yet to be solved at any penalty."""
        design, weights = training.design, training.weights
        with np.errstate(over="ignore", invalid="ignore"):
            problem = self._pose(training)
        return NetModel(
            self,
            problem,
            design.names,
            design.n_rows,
            design.n_rows if weights is None else float(weights.sum()),
            PresentClasses.of(training) if training.classes else None,
            design.offset is not None,
        )

    def _column_factors(self, design: Design) -> tuple[Floats, Bools]:
        """Give each column's penalty factor, scaled to a mean of one, and whether it may enter."""
        count = len(design.names)
        if self.penalty_factor is None:
            return np.ones(count), np.ones(count, dtype=bool)
        factors = self.penalty_factor.copy()
        if len(factors) != count:
            raise ArgumentError(
                f"`penalty_factor` has {count_noun(len(factors), 'value')}, but needs one for each "
                f"of the model's {count_noun(count, 'column')}: {list_items(design.names)}."
            )
        allowed = np.isfinite(factors)
        factors[~allowed] = 1
        return factors / factors.mean(), allowed

    def _penalise(self, loss: NetLoss, scales: ColumnScales, factors: Floats) -> NetProblem:
        """Put glmnet's penalty in terms of scaled columns. It scales a Gaussian outcome too."""
        units = (scales.spread if self.standardize else 1) / scales.scale
        lasso = factors[scales.used] * units
        outcome_scale = loss.typical if self.family == "gaussian" and loss.typical else 1
        ridge = lasso * units / outcome_scale
        return NetProblem(loss, scales, self.mixture, lasso, ridge, self.maxit)

    def _pose(self, training: Training) -> NetProblem:
        design, intercept = training.design, self.intercept and training.design.intercept
        weights = np.ones(design.n_rows) if training.weights is None else training.weights
        weights = weights / weights.sum()
        factors, allowed = self._column_factors(design)
        x = np.empty((1 + len(design.names), design.n_rows))
        x[0] = intercept
        design.x.write(slice(None), x[1:])
        means, variances = centre_columns(x[1:], weights, training.weights is not None)
        usable = allowed & ~find_constant(design.x, means, variances)
        scales = ColumnScales.of(means, variances, usable, intercept)
        if not intercept:
            x[1:] += means[:, None]
        if len(scales.used) < len(means):
            x = x[np.concatenate([[0], 1 + scales.used])]
        x[1:] *= 1 / scales.scale[:, None]
        return self._penalise(self._row_loss(training, x, weights), scales, factors)


def centre_columns(columns: Floats, weights: Floats, uneven: bool) -> tuple[Floats, Floats]:
    """Centre columns in place and give their means and variances, exact for a constant one."""
    first = columns[:, 0].copy()
    columns -= first[:, None]
    means = columns @ weights
    columns -= means[:, None]
    if uneven:
        return first + means, np.einsum("ij,ij,j->i", columns, columns, weights)
    return first + means, np.vecdot(columns, columns) * weights[0]


def may_be_rounding(means: Floats, variances: Floats) -> Bools:
    """Mark the columns that vary, but so little that their range must be looked at."""
    return (variances > 0) & (np.sqrt(abs(variances)) <= ROUNDING * abs(means))


def find_constant(x: Matrix, means: Floats, variances: Floats) -> Bools:
    """Mark the columns whose variance is only rounding error."""
    if not (suspects := may_be_rounding(means, variances)).any():
        return suspects
    ends = np.array([(block.min(axis=1), block.max(axis=1)) for _, block in x.blocks()])
    return is_constant(ends[:, 0].min(axis=0), ends[:, 1].max(axis=0))
