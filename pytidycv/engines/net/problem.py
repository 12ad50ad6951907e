"""Training rows, standardised as glmnet does it and kept in a form that any penalty can use."""

import math
from abc import ABC, abstractmethod

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError
from pytidycv.engines.net.families import Likelihood
from pytidycv.engines.net.newton import TOLERANCE, Newton
from pytidycv.engines.net.quadratic import ActiveSet, Gram

# With more columns than rows, a penalty is approached from above in steps of this ratio,
_APPROACH = 0.6
# and at most this many.
_MOST_APPROACHES = 25
# An eigenvalue below this share of the largest is rounding error.
_NULL = 1e-14


@frozen(eq=False)
class Scaling:
    """How the columns in use are brought to a mean square of one. The others' slopes are zero."""

    # For every column; all zero without an intercept.
    centre: Floats
    used: Ints
    # For the columns in use: what each is divided by, and its standard deviation.
    scale: Floats
    spread: Floats

    @classmethod
    def of(cls, means: Floats, variances: Floats, allowed: Bools, intercept: bool) -> "Scaling":
        refuse_overflow(variances)
        used = np.flatnonzero(allowed & (variances > 0))
        spread = np.sqrt(variances[used])
        if intercept:
            return cls(means, used, spread, spread)
        return cls(np.zeros_like(means), used, np.hypot(spread, means[used]), spread)

    def slopes(self, scaled: Floats) -> Floats:
        """Turn the slopes of the scaled columns into those of all columns, as they were."""
        slopes = np.zeros((*scaled.shape[:-1], len(self.centre)))
        slopes[..., self.used] = scaled / self.scale
        return slopes


def refuse_overflow(values: Floats) -> None:
    if not np.isfinite(values).all():
        raise FitError(
            "The data holds numbers too large to fit. Rescale the largest columns, and check "
            "that an offset is on the scale of the linear predictor."
        )


@frozen(eq=False)
class Penalty:
    """For each scaled column, what its size and half its square cost at a penalty of one."""

    lasso: Floats
    ridge: Floats

    @property
    def is_even_ridge(self) -> bool:
        """Whether it is the same in every direction, so that the columns may be rotated."""
        return not self.lasso.any() and len(self.ridge) > 0 and not np.ptp(self.ridge)


@frozen(eq=False)
class Solved:
    # Shaped (penalties, outputs): the linear predictor at the centre.
    constants: Floats
    # Shaped (penalties, outputs, scaled columns).
    slopes: Floats
    converged: Bools
    steps: int


class Problem(ABC):
    """A loss in scaled columns. It owns its arrays."""

    __slots__ = ()

    @abstractmethod
    def solve(self, penalty: Penalty, amounts: Floats, most_steps: int) -> Solved:
        """Find the optimum at each of some falling amounts of a penalty."""

    @abstractmethod
    def pull(self, free: Bools) -> Floats:
        """Give the size of each column's gradient, once the `free` columns are fitted."""

    @abstractmethod
    def null_deviance(self) -> float:
        """Give the deviance without predictors, per unit of weight."""


def _barring(free: Bools) -> Floats:
    """Give a lasso penalty that keeps all other columns out."""
    return np.where(free, 0, 1e300)


@frozen(eq=False)
class GramProblem(Problem):
    """Least squares, from mean cross-products."""

    gram: Floats
    with_outcome: Floats
    outcome_centre: float
    outcome_scale: float

    def _search(self) -> ActiveSet:
        search = ActiveSet(Gram(self.gram))
        search.restart(np.zeros(len(self.gram)), self.with_outcome.copy())
        return search

    def solve(self, penalty: Penalty, amounts: Floats, most_steps: int) -> Solved:
        constants = np.full((len(amounts), 1), self.outcome_centre)
        converged = np.ones(len(amounts), dtype=bool)
        if penalty.is_even_ridge:
            values, vectors = _eigen(self.gram)
            shrunk = self.with_outcome @ vectors / (values + penalty.ridge[0] * amounts[:, None])
            return Solved(constants, (shrunk @ vectors.T)[:, None], converged, 1)
        search, tolerance = self._search(), TOLERANCE * self.outcome_scale
        slopes = np.empty((len(amounts), len(self.gram)))
        for position, amount in enumerate(amounts.tolist()):
            lasso, ridge = amount * penalty.lasso, amount * penalty.ridge
            converged[position] = search.minimise(lasso, ridge, tolerance, most_steps)
            slopes[position] = search.point
        return Solved(constants, slopes[:, None], converged, search.steps)

    def pull(self, free: Bools) -> Floats:
        search = self._search()
        search.minimise(_barring(free), np.zeros(len(free)), TOLERANCE * self.outcome_scale, 100)
        return abs(search.slope)

    def null_deviance(self) -> float:
        return self.outcome_scale**2


def _eigen(products: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(products)
    real = values > _NULL * values[-1]
    return values[real], vectors[:, real]


@frozen(eq=False)
class RowProblem(Problem):
    """Any likelihood, from the rows themselves."""

    # Shaped (1 + scaled columns, rows). The first is all ones, or zeros if there is no intercept.
    x: Floats
    offset: Floats | None
    likelihood: Likelihood

    def _start(self) -> Newton:
        newton = Newton(self.x, self.offset, self.likelihood)
        refuse_overflow(newton.slope)
        return newton

    @np.errstate(over="ignore", invalid="ignore")
    def solve(self, penalty: Penalty, amounts: Floats, most_steps: int) -> Solved:
        wide = len(self.x) - 1 > self.x.shape[1]
        if wide and penalty.is_even_ridge:
            return self._solve_in_row_space(penalty, amounts, most_steps)
        newton = self._start()
        lasso, ridge = (_flat(each, newton) for each in (penalty.lasso, penalty.ridge))
        points = np.empty((len(amounts), newton.n_outputs, len(self.x)))
        converged = np.empty(len(amounts), dtype=bool)
        # Far below the last penalty, nearly every column would seem worth a try.
        stops = np.empty(0)
        if wide and lasso.any():
            top = (abs(newton.slope[lasso > 0]) / lasso[lasso > 0]).max()
            stops = top * _APPROACH ** np.arange(1, _MOST_APPROACHES)
        last = math.inf
        for position, amount in enumerate(amounts.tolist()):
            for stop in stops[(stops < 0.8 * last) & (0.8 * stops > amount)].tolist():
                newton.minimise(stop * lasso, stop * ridge, most_steps)
            converged[position] = newton.minimise(amount * lasso, amount * ridge, most_steps)
            points[position].flat, last = newton.point, amount
        if newton.n_outputs > 1:
            # Adding one number to every class changes no probability. Where the lasso does not
            # settle that number, centre on zero.
            free = (np.outer(amounts, lasso[: len(self.x)]) == 0) | (newton.n_outputs == 2)
            points -= points.mean(axis=1, keepdims=True) * free[:, None]
        return Solved(points[..., 0], points[..., 1:], converged, newton.steps)

    def _solve_in_row_space(self, penalty: Penalty, amounts: Floats, most_steps: int) -> Solved:
        """Ridge slopes are a mix of the rows, so as many columns as there are rows will do."""
        columns = self.x[1:]
        values, vectors = _eigen(columns.T @ columns)
        rotated = evolve(self, x=np.vstack([self.x[0], (vectors * np.sqrt(values)).T]))
        few = Penalty(penalty.lasso[: len(values)], penalty.ridge[: len(values)])
        solved = rotated.solve(few, amounts, most_steps)
        mixes = solved.slopes.reshape(-1, len(values)) @ (vectors / np.sqrt(values)).T
        return evolve(solved, slopes=(mixes @ columns.T).reshape(*solved.constants.shape, -1))

    @np.errstate(over="ignore", invalid="ignore")
    def _fitted_on(self, free: Bools) -> Newton:
        newton = self._start()
        newton.minimise(_flat(_barring(free), newton), np.zeros(len(newton.point)), 100)
        return newton

    def pull(self, free: Bools) -> Floats:
        slope = self._fitted_on(free).slope
        largest: Floats = abs(slope).reshape(-1, len(self.x)).max(axis=0)
        return largest[1:]

    def null_deviance(self) -> float:
        none = np.zeros(len(self.x) - 1, dtype=bool)
        return 2 * self.likelihood.loss(self._fitted_on(none).linear)


def _flat(costs: Floats, newton: Newton) -> Floats:
    """Repeat the columns' costs for each output, after its intercept, which is free."""
    return np.tile(np.concatenate([[0.0], costs]), newton.n_outputs)
