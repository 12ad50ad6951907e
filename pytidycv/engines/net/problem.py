"""Training rows, standardised as glmnet does it and kept in a form that any penalty can use."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError
from pytidycv.engines.likelihoods import (
    MULTINOMIAL_FAMILY,
    BinomialFamily,
    GaussianFamily,
    PoissonFamily,
)
from pytidycv.engines.net.solver import BARRED, NetLoss, PathSolver
from pytidycv.engines.net.state import BINOMIAL, GAUSSIAN, GRAM, MULTINOMIAL, POISSON

# With more columns than rows, a penalty is approached from above in steps of this ratio,
_APPROACH = 0.6
# and at most this many.
_MOST_APPROACHES = 25
# An eigenvalue below this share of the largest is rounding error.
_NULL = 1e-14
_FAMILIES = {GAUSSIAN: GaussianFamily(), BINOMIAL: BinomialFamily(), POISSON: PoissonFamily()}


@frozen(eq=False)
class ColumnScales:
    """How the columns in use are brought to a mean square of one. The others' slopes are zero."""

    # For every column; all zero without an intercept.
    centre: Floats
    used: Ints
    # For the columns in use: what each is divided by, and its standard deviation.
    scale: Floats
    spread: Floats

    @classmethod
    def of(cls, means: Floats, variances: Floats, usable: Bools, intercept: bool) -> "ColumnScales":
        refuse_overflow(variances)
        used = np.flatnonzero(usable & (variances > 0))
        spread = np.sqrt(variances[used])
        if intercept:
            return cls(means, used, spread, spread)
        return cls(np.zeros_like(means), used, np.hypot(spread, means[used]), spread)

    def unscale_slopes(self, scaled: Floats) -> Floats:
        """Turn the slopes of the scaled columns into those of all columns, as they were."""
        if len(self.used) == len(self.centre):
            return scaled / self.scale
        slopes = np.zeros((*scaled.shape[:-1], len(self.centre)))
        slopes[..., self.used] = scaled / self.scale
        return slopes


def refuse_overflow(values: Floats | float) -> None:
    if not np.isfinite(values).all():
        raise FitError(
            "The data holds numbers too large to fit. Rescale the largest columns, and check "
            "that an offset is on the scale of the linear predictor."
        )


@frozen(eq=False)
class NetCoefficients:
    """The answers at some penalties."""

    # Shaped (penalties, outputs): the linear predictor where the columns are at `centre`.
    constants: Floats
    # Shaped (penalties, outputs, columns).
    slopes: Floats
    centre: Floats
    converged: Bools
    steps: int

    def with_intercepts(self) -> Floats:
        """Give intercepts, then slopes, shaped (penalties, outputs, terms)."""
        intercepts = self.constants - self.slopes @ self.centre
        if intercepts.shape[1] > 1:
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        return np.concatenate([intercepts[..., None], self.slopes], axis=-1)


@frozen(eq=False)
class NetProblem:
    """A loss and a penalty: all that a fit needs but the amount of that penalty.

    The loss's first column is the intercept's: all ones, or all zeros if there is none to fit.
    """

    loss: NetLoss
    scales: ColumnScales
    mixture: float
    # For each column in use, what its scaled slope costs in a pure lasso, and in pure ridge.
    lasso: Floats
    ridge: Floats
    most_steps: int

    def solve(self, penalties: Sequence[Any]) -> NetCoefficients:
        """Solve at penalties in any order."""
        rising, positions = np.unique(np.asarray(penalties, dtype=float), return_inverse=True)
        descent = self.start_descent()
        points, converged = descent.solve(rising[::-1])
        order = len(rising) - 1 - positions
        return self.unscale(points[order], converged[order], descent.steps)

    def unscale(self, points: Floats, converged: Bools, steps: int) -> NetCoefficients:
        """Give the solver's answers for the columns as they were."""
        constants = points[..., 0] + self.loss.outcome_centre
        slopes = self.scales.unscale_slopes(points[..., 1:])
        return NetCoefficients(constants, slopes, self.scales.centre, converged, steps)

    def start_descent(self) -> "PenaltyDescent":
        lasso, ridge = self.mixture * self.lasso, (1 - self.mixture) * self.ridge
        return PenaltyDescent(self.loss, lasso, ridge, self.most_steps)

    def _fit_free(self, free: Bools) -> tuple[Floats, Floats]:
        """Fit some columns with no penalty. Give the answer, and the size of every slope there."""
        if self.loss.kind == GRAM and not free.any():
            return np.zeros((1, 1, len(self.loss.x))), abs(self.loss.y[0, 1:])
        solver = _start_solver(self.loss, np.where(free, 0, BARRED), np.zeros(len(free)), 100)
        return solver.solve(np.ones(1))[0], abs(solver.find_slopes()[:, 1:]).max(axis=0)

    def largest_penalty(self) -> float:
        """Give the penalty at which glmnet's path starts: the least that keeps every column out."""
        free = self.lasso == 0
        pulls = self._fit_free(free)[1][~free] / self.lasso[~free]
        return float(pulls.max(initial=0)) / max(self.mixture, 1e-3)

    def null_deviance(self) -> float:
        """Give the deviance without predictors, per unit of weight."""
        return float(self.deviances(self._fit_free(np.zeros(len(self.lasso), dtype=bool))[0])[0])

    def deviances(self, points: Floats) -> Floats:
        """Give the deviance, per unit of weight, of each of the solver's answers."""
        loss, used = self.loss, points.any(axis=(0, 1))
        x, some = (loss.x, points) if used.mean() > 0.5 else (loss.x[used], points[..., used])
        linear = (some.reshape(len(points) * len(loss.y), len(x)) @ x).reshape(-1, *loss.y.shape)
        if loss.kind == GRAM:
            return np.asarray(loss.typical**2 + ((linear - 2 * loss.y) * points).sum(axis=(1, 2)))
        linear += loss.offset
        if loss.kind == MULTINOMIAL:
            halves = [MULTINOMIAL_FAMILY.losses(each[1:] - each[0], loss.y[1:]) for each in linear]
            return 2 * np.array(halves) @ loss.weights
        family = _FAMILIES[loss.kind]
        return family.deviances(loss.y[0], family.mean(linear[:, 0])) @ loss.weights


def _start_solver(loss: NetLoss, lasso: Floats, ridge: Floats, most_steps: int) -> PathSolver:
    costs = np.zeros((2, len(loss.y), len(loss.x)))
    costs[0, :, 1:], costs[1, :, 1:] = lasso, ridge
    if loss.kind == MULTINOMIAL:
        # Adding one number to every class changes no probability.
        costs[0, 0, 0] = BARRED
    return PathSolver(loss, costs[0], costs[1], most_steps)


class PenaltyDescent:
    """Solves at falling penalties, a few at a time or all at once, by the route that suits."""

    def __init__(self, loss: NetLoss, lasso: Floats, ridge: Floats, most_steps: int) -> None:
        self._lasso, self._last = np.concatenate([[0], lasso]), math.inf
        self._solver: PathSolver | None = None
        self._rotate: Callable[[Floats], Floats] = lambda points: points
        # Penalties to pass through: far below the last, nearly every column would seem worth a try.
        self._stops = np.empty(0)
        even_ridge = not lasso.any() and len(ridge) > 0 and not np.ptp(ridge)
        wide = len(loss.x) - 1 > loss.x.shape[1]
        if even_ridge and loss.kind == GRAM:
            values, vectors = _decompose(loss.x[1:, 1:])
            self._spectrum = values, np.pad(vectors.T, ((0, 0), (1, 0))), loss.y[0], ridge[0]
            return
        if even_ridge and wide:
            loss, self._rotate = _move_to_row_space(loss)
            lasso, ridge = lasso[: len(loss.x) - 1], ridge[: len(loss.x) - 1]
        self._solver = _start_solver(loss, lasso, ridge, most_steps)
        if wide and lasso.any():
            pulls = abs(self._solver.find_slopes()[:, 1:]).max(axis=0)
            top = (pulls[lasso > 0] / lasso[lasso > 0]).max()
            self._stops = top * _APPROACH ** np.arange(1, _MOST_APPROACHES)

    @property
    def steps(self) -> int:
        return self._solver.steps if self._solver else 1

    def solve(self, penalties: Floats) -> tuple[Floats, Bools]:
        """Give scaled coefficients shaped (penalties, outputs, columns), and if each converged."""
        if self._solver is None:
            values, vectors, with_outcome, ridge = self._spectrum
            shrunk = vectors @ with_outcome / (values + ridge * penalties[:, None])
            return (shrunk @ vectors)[:, None], np.ones(len(penalties), dtype=bool)
        above = np.concatenate([[self._last], penalties[:-1]])[:, None]
        needed = (self._stops < 0.8 * above) & (0.8 * self._stops > penalties[:, None])
        if needed.any():
            every = np.sort(np.concatenate([penalties, self._stops[needed.any(axis=0)]]))[::-1]
            asked = np.arange(len(penalties)) + needed.sum(axis=1).cumsum()
            points, converged = (each[asked] for each in self._solver.solve(every))
        else:
            points, converged = self._solver.solve(penalties)
        points, self._last = self._rotate(points), penalties[-1]
        if points.shape[1] > 1:
            # Where the lasso does not settle what is added to every class, centre on zero.
            free = (np.outer(penalties, self._lasso) == 0) | (points.shape[1] == 2)
            points -= points.mean(axis=1, keepdims=True) * free[:, None]
        return points, converged


def _decompose(products: Floats) -> tuple[Floats, Floats]:
    """Give the eigenvalues that are not rounding error, and their vectors."""
    values, vectors = np.linalg.eigh(products)
    real = values > _NULL * values[-1]
    return values[real], vectors[:, real]


def _move_to_row_space(loss: NetLoss) -> tuple[NetLoss, Callable[[Floats], Floats]]:
    """Ridge slopes are a mix of the rows, so as many columns as there are rows will do.

    Gives the loss in those columns, and a function that turns its answers back.
    """
    columns = loss.x[1:]
    values, vectors = _decompose(columns.T @ columns)

    def rotate(points: Floats) -> Floats:
        mixes = points[..., 1:].reshape(-1, len(values)) @ (vectors / np.sqrt(values)).T
        slopes = (mixes @ columns.T).reshape(*points.shape[:2], -1)
        return np.concatenate([points[..., :1], slopes], axis=-1)

    x = np.ascontiguousarray(np.vstack([loss.x[0], (vectors * np.sqrt(values)).T]))
    return evolve(loss, x=x), rotate
