"""Sets up the compiled solver, and does for it what takes memory or large matrix products."""

import math
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.errors import FitError
from pytidycv.engines.net.state import (
    GAUSSIAN,
    GRAM,
    STATUS,
    CoefficientArrays,
    CurvatureArrays,
    RowArrays,
)

# A lasso penalty that no slope passes.
BARRED = 1e300
# Rounding leaves this share of a typical residual in a slope.
_ROUNDING = 1e-14
# The length of a last step: in standard deviations of the outcome, or on the scale of the link.
_ACCURACY_OF_SQUARES, _ACCURACY_OF_LIKELIHOODS = 1e-10, 1e-8
_MOST_STEPS = 3000
_REMEMBERED_STEPS = 8
# The coefficients that the factor gains at once, and the rows that it reads at once.
_BLOCK = (12, 264)
_FIRST_FACTOR = 264
_MOST_FACTORED = 21_000
_MOST_ROOT_CELLS = 2**28


@frozen(eq=False)
class NetLoss:
    """What the solver minimises, before any penalty. `RowArrays` describes the arrays."""

    kind: int
    x: Floats
    y: Floats
    weights: Floats
    offset: Floats
    # Each output's first coefficient at the start.
    constants: Floats
    # The size of a residual there.
    typical: float


class PathSolver:
    """Coefficients that move to the optimum at each of the falling penalties they are given."""

    def __init__(self, loss: NetLoss, lasso: Floats, ridge: Floats, most_steps: int) -> None:
        """`lasso` and `ridge` are shaped (outputs, columns)."""
        count, shape = lasso.size, loss.y.shape
        self._status: Any = np.zeros(1, STATUS)[0]
        status, has_ridge = self._status, bool(ridge.any())
        status["loss"], status["amount"] = loss.kind, math.inf
        status["tolerance"] = _ROUNDING * loss.typical
        status["accuracy"] = (
            _ACCURACY_OF_LIKELIHOODS
            if loss.kind > GAUSSIAN
            else _ACCURACY_OF_SQUARES * loss.typical
        )
        status["most_steps"] = min(most_steps, _MOST_STEPS)
        status["has_ridge"] = has_ridge
        status["has_penalty"] = has_ridge or bool(((lasso > 0) & (lasso < BARRED)).any())
        by_rows = has_ridge and count * loss.y.size <= _MOST_ROOT_CELLS
        status["most_columns"] = 2 * loss.y.size if by_rows else count

        over_rows = np.zeros((8, *shape))
        over_rows[0] = loss.constants[:, None] + loss.offset
        over_rows[3] = 1
        self._rows = RowArrays(loss.x, loss.y, loss.weights, loss.offset, *over_rows[:6])

        numbers = np.zeros((6, count))
        numbers[0, :: len(loss.x)] = loss.constants
        numbers[5] = math.inf
        self._values = CoefficientArrays(
            lasso.ravel(),
            ridge.ravel(),
            *numbers,
            *np.zeros((2, count), dtype=bool),
            np.arange(count),
            np.arange(count) % len(loss.x),
            np.arange(len(lasso) + 1) * len(loss.x),
            np.empty(count, dtype=np.int64),
            np.zeros(len(lasso) + 1, dtype=np.int64),
        )
        room = max(count, _BLOCK[0])
        self._curvature = CurvatureArrays(
            np.empty(count, dtype=np.int64),
            np.empty((min(count, _FIRST_FACTOR),) * 2),
            *over_rows[6:],
            np.empty((0, 0)),
            np.empty(0),
            *np.empty((2, _REMEMBERED_STEPS, count)),
            np.empty(_BLOCK),
            np.empty((3, room)),
            np.empty((2, count)),
            np.arange(room),
        )

    @property
    def steps(self) -> int:
        return int(self._status["all_steps"])

    def solve(self, amounts: Floats) -> tuple[Floats, Bools]:
        """Give coefficients shaped (amounts, outputs, columns), and whether each converged."""
        points = np.empty((len(amounts), len(self._values.point)))
        converged, amounts = np.empty(len(amounts), dtype=bool), np.array(amounts, dtype=float)
        self._status["position"] = 0
        while self._status["position"] < len(amounts):
            if self._follow(amounts, points, converged):
                if self._status["woodbury_rounds"] or (
                    self._status["n_active"] > self._status["most_columns"]
                ):
                    self._factor_over_rows()
                else:
                    self._enlarge_factor()
        return points.reshape(len(amounts), len(self._rows.y), -1), converged

    def find_slopes(self) -> Floats:
        """Give minus the loss's gradient in every coefficient, shaped (outputs, columns)."""
        if self._status["amount"] == math.inf:
            self._follow(np.empty(0), np.empty((0, 0)), np.empty(0, dtype=bool))
        if self._status["loss"] == GRAM or self._status["amount"] == math.inf:
            return self._values.slope.reshape(len(self._rows.y), -1)
        return self._rows.residuals @ self._rows.x.T

    def _follow(self, amounts: Floats, points: Floats, converged: Bools) -> bool:
        from pytidycv.engines.net.newton import follow_path

        arrays = self._rows, self._values, self._curvature
        return follow_path(self._status, *arrays, amounts, points, converged)

    def _enlarge_factor(self) -> None:
        needed, old = int(self._status["n_active"]), self._curvature.lower
        if needed > _MOST_FACTORED:
            raise FitError(
                f"This model would have more than {_MOST_FACTORED:,} coefficients that are not "
                "zero. Use a larger `penalty` or `mixture`, or fewer predictors or classes."
            )
        lower = np.empty((min(2 * needed + 1, len(self._values.point), _MOST_FACTORED),) * 2)
        lower[: len(old), : len(old)] = old
        self._curvature = self._curvature._replace(lower=lower)

    def _factor_over_rows(self) -> None:
        """Factor I + root.T @ root, by which Woodbury's identity divides by the curvature."""
        status, curvature = self._status, self._curvature
        active = curvature.active[: status["n_active"]]
        if not (status["woodbury_rounds"] and status["n_factored"]):
            curvature = self._with_root()
        rows = curvature.root[active]
        inner = rows.T @ rows
        inner.flat[:: len(inner) + 1] += 1 + _ROUNDING * inner.diagonal()
        self._curvature = curvature._replace(lower=np.linalg.cholesky(inner))
        status["n_factored"], status["n_pairs"] = len(active), 0

    def _with_root(self) -> CurvatureArrays:
        status, curvature, x = self._status, self._curvature, self._rows.x
        n_outputs, variance = len(self._rows.y), float(status["held_variance"])
        if n_outputs == 1:
            roots = np.sqrt(curvature.variances)[None]
        else:
            weights = np.sqrt(self._rows.weights)
            shares = curvature.shares / weights
            roots = (np.eye(n_outputs)[:, :, None] - shares[:, None]) * np.sqrt(shares) * weights
        # The identity divides by the ridge, so the columns with least of it borrow a little. That
        # only shortens a step, and the next one makes up for it.
        ridge = status["held_amount"] * self._values.ridge
        among_active = np.sort(ridge[curvature.active[: status["n_active"]]])
        typical = among_active[min(self._rows.y.size, len(among_active) - 1)]
        ridge = np.maximum(ridge, max(1e-4 * typical, 1e-13 * variance))
        status["woodbury_rounds"] = 1 if typical > 1e-4 * variance else 3
        scale = ridge**-0.5
        root = (roots[:, None] * x[:, None]).reshape(len(scale), -1)
        root *= scale[:, None]
        return curvature._replace(root=root, scale=scale)
