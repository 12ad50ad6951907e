"""The exact minimum of a quadratic with lasso and ridge penalties, by an active-set method.

Once it is known which coefficients are zero and what signs the others have, the minimum solves a
linear system. Each step solves one, then corrects that guess, and never raises the objective. So
collinear columns, on which coordinate descent crawls, cost no more than any others.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError

# Added to the diagonal, as a share of it. A singular system then gives a long step along the
# direction that costs nothing, which ends where a coefficient reaches zero.
_DAMPING = 1e-14
# A column is redundant if those before it leave less than this share of its square.
_REDUNDANT = 1e-11
# Below this many columns, factoring afresh is quicker than extending a factor.
_WORTH_EXTENDING = 48
# How far rounding may push the tolerance up before the search counts as failed.
_MOST_SLACK = 1e7


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  (its own BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def one_thread() -> AbstractContextManager[Any]:
    """Keep numpy's and scipy's BLAS from fighting for cores, which slows small steps 50-fold."""
    limit: AbstractContextManager[Any] = _thread_pools().limit(limits=1)
    return limit


def _cholesky(matrix: Floats, diagonal: Floats) -> Floats:
    """Factor a matrix that rounding may have left a little short of positive definite."""
    from scipy.linalg.lapack import dpotrf

    damping = _DAMPING * diagonal + 1e-300
    for _ in range(12):
        matrix.flat[:: len(matrix) + 1] += damping
        lower, failed = dpotrf(matrix.T, lower=1)
        if not failed:
            return np.asarray(lower)
        damping *= 30
    raise FitError("The fit ran into numbers too large to hold. Use a larger penalty.")


def _solve_factored(lower: Floats, right: Floats) -> Floats:
    from scipy.linalg.lapack import dpotrs

    return np.asarray(dpotrs(lower, right, lower=1)[0])


class Curvature(ABC):
    """The matrix of a quadratic."""

    def __init__(self, diagonal: Floats) -> None:
        # How much rounding error a unit step in each column may leave in the gradient.
        self.rounding = 1e-15 * np.sqrt(diagonal * diagonal.max(initial=0))

    @abstractmethod
    def times(self, vector: Floats) -> Floats: ...

    @abstractmethod
    def factor(self, columns: Ints, ridge: Floats) -> Bools:
        """Prepare to solve on some columns, `ridge` added to the diagonal. Mark the redundant."""

    @abstractmethod
    def solve(self, right: Floats) -> Floats: ...


class Gram(Curvature):
    """A matrix held whole. What it factored last is kept, as far as the columns stay the same."""

    def __init__(self, matrix: Floats) -> None:
        super().__init__(matrix.diagonal())
        self.matrix = matrix
        self._columns: Ints = np.arange(0)
        self._diagonal = np.empty(0)
        self._lower = np.empty((0, 0))

    def times(self, vector: Floats) -> Floats:
        return self.matrix @ vector

    def factor(self, columns: Ints, ridge: Floats) -> Bools:
        diagonal = self.matrix.diagonal()[columns] + ridge
        kept = min(len(columns), len(self._columns))
        if kept >= _WORTH_EXTENDING:
            changed = columns[:kept] != self._columns[:kept]
            changed |= diagonal[:kept] != self._diagonal[:kept]
            kept = int(changed.argmax()) if changed.any() else kept
        if kept < _WORTH_EXTENDING:
            kept = 0
        if kept == len(columns):
            self._lower = np.asfortranarray(self._lower[:kept, :kept])
        else:
            rows = self.matrix.take(columns[kept:], axis=0).take(columns, axis=1)
            rows.flat[kept :: len(columns) + 1] = diagonal[kept:]
            self._lower = self._extended(rows, kept) if kept else _cholesky(rows, diagonal)
        self._columns, self._diagonal = columns, diagonal
        return self._lower.diagonal() ** 2 < _REDUNDANT * diagonal

    def _extended(self, rows: Floats, kept: int) -> Floats:
        from scipy.linalg.blas import dsyrk, dtrsm

        old = np.asfortranarray(self._lower[:kept, :kept])
        cross = dtrsm(1.0, old, rows[:, :kept].T, lower=1)
        corner = rows[:, kept:]
        # Only the lower triangle of a factor is ever read.
        lower = np.empty((rows.shape[1],) * 2, order="F")
        lower[:kept, :kept] = old
        lower[kept:, :kept] = cross.T
        lower[kept:, kept:] = _cholesky(corner - dsyrk(1.0, cross, trans=1), corner.diagonal())
        return lower

    def solve(self, right: Floats) -> Floats:
        return _solve_factored(self._lower, right)


class LowRank(Curvature):
    """The matrix `root @ root.T` of a tall root, with a ridge. Woodbury's identity solves it."""

    def __init__(self, root: Floats) -> None:
        super().__init__(np.einsum("ij,ij->i", root, root))
        self.root = root

    def times(self, vector: Floats) -> Floats:
        return self.root @ (vector @ self.root)

    def factor(self, columns: Ints, ridge: Floats) -> Bools:
        # The identity divides by the ridge, so the columns with least of it borrow a little. That
        # only shortens a step, and the next one makes up for it.
        typical = np.sort(ridge)[min(self.root.shape[1], len(ridge) - 1)]
        self._scale = np.maximum(ridge, max(1e-6 * typical, _DAMPING)) ** -0.5
        self._scaled = self.root[columns]
        self._scaled *= self._scale[:, None]
        inner = self._scaled.T @ self._scaled
        inner.flat[:: len(inner) + 1] += 1
        self._lower = _cholesky(inner, inner.diagonal())
        return np.zeros(len(columns), dtype=bool)

    def solve(self, right: Floats) -> Floats:
        rest, mix = right * self._scale, np.zeros(len(self._lower))
        # With a small ridge nearly all of it cancels: the later rounds take out the rounding.
        for _ in range(3):
            more = _solve_factored(self._lower, rest @ self._scaled - mix)
            rest -= self._scaled @ more
            mix += more
        return rest * self._scale


class ActiveSet:
    """A point on a quadratic, which moves to the minimum under each penalty that it is given."""

    def __init__(self, curvature: Curvature) -> None:
        self.curvature = curvature
        # The coefficients that are not zero, with those least likely to leave first.
        self.active: Ints = np.arange(0)
        self.steps = 0

    def restart(self, point: Floats, slope: Floats) -> None:
        """Start from a point, given minus the quadratic's gradient there. Both will be changed."""
        self.point, self.slope, self._noise = point, slope, 0.0
        count = np.count_nonzero(point)
        if not count == len(self.active) == np.count_nonzero(point[self.active]):
            self.active = np.argsort(-abs(point), kind="stable")[:count]

    def minimise(self, lasso: Floats, ridge: Floats, tolerance: float, most_steps: int) -> bool:
        """Move until the optimality (KKT) conditions hold, and say whether they came to."""
        slack, blocked = 1.0, False
        for _ in range(min(most_steps, 1000 + 50 * len(lasso))):
            pull = self.slope - ridge * self.point
            signs = np.sign(self.point)
            at_zero = signs == 0
            excess = abs(pull - lasso * signs) - lasso * at_zero
            unmet = excess > tolerance * slack + self._noise
            if not np.count_nonzero(unmet):
                return True
            settled = not np.count_nonzero(unmet[self.active])
            if blocked and not settled:
                # Reach the minimum on the columns that are left first, or the search could cycle.
                entering = self.active[:0]
            else:
                entering = (unmet & at_zero).nonzero()[0]
                # Rounded, so that of two copies of a column it is the first that enters.
                entering = entering[np.argsort(-_rounded(excess[entering]), kind="stable")]
                signs[entering] = np.sign(pull[entering])
            # Without a lasso penalty, a coefficient may pass through zero.
            held_signs = signs * (lasso > 0)
            columns, step = self._newton_step(
                entering, pull - lasso * signs, ridge, held_signs, settled
            )
            entered = len(columns) > len(self.active)
            blocked = self._move(columns, step, held_signs[columns])
            if not (entered or blocked):
                # The same system again: only rounding is being chased.
                slack *= 2
            if slack > _MOST_SLACK:
                break
        return False

    def _newton_step(
        self, entering: Ints, downhill: Floats, ridge: Floats, signs: Floats, settled: bool
    ) -> tuple[Ints, Floats]:
        """Solve on the active columns, and those entering ones that move the way they should."""
        old = len(self.active)
        while True:
            columns = np.concatenate([self.active, entering])
            if not len(columns):
                return columns, np.empty(0)
            refused = self.curvature.factor(columns, ridge[columns])[old:]
            if settled:
                # A redundant column that still gains must take the place of an active one.
                refused[:1] = False
            if not np.count_nonzero(refused):
                step = self.curvature.solve(downhill[columns])
                refused = step[old:] * signs[entering] < 0
                if not np.count_nonzero(refused):
                    return columns, step
            entering = entering[~refused]

    def _move(self, columns: Ints, step: Floats, signs: Floats) -> bool:
        """Take the step, or stop where a coefficient reaches zero and say so."""
        start = self.point[columns]
        end = start + step
        crossing = (end * signs < 0).nonzero()[0]
        if len(crossing):
            shares = -start[crossing] / step[crossing]
            end = start + shares.min() * step
            end[crossing[shares.argmin()]] = 0
            end[end * signs < 0] = 0
        change = np.zeros(len(self.point))
        change[columns] = end - start
        self.point[columns] = end
        self.slope -= self.curvature.times(change)
        self._noise += float(abs(change) @ self.curvature.rounding)
        self.active = columns[end != 0]
        self.steps += 1
        return bool(len(crossing))


def _rounded(values: Floats) -> Floats:
    """Keep the leading 24 bits of each number."""
    return (values.view(np.int64) & -(1 << 29)).view(np.float64)
