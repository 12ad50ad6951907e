"""Sets up the compiled solver, and does for it what takes memory or large matrix products."""

from contextlib import suppress
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, row_blocks
from pytidycv.core.errors import FitError
from pytidycv.engines.net import state

# A lasso penalty that no slope passes.
BARRED = 1e300
# Rounding leaves this share of a typical residual in a slope.
_ROUNDING = 1e-14
# The length of a last step, which leaves a smaller error yet. In least squares it is kept between
# two shares of the outcome's standard deviation.
_ACCURACY, _ACCURACY_SHARES = 5e-8, (1e-10, 1e-8)
_MOST_STEPS = 3000
_REMEMBERED_STEPS = 8
# The fewest rows that are weighed at once for the factor.
_WEIGHED_ROWS = 2048
_FIRST_FACTOR = 264
_MOST_FACTORED = 21_000
_MOST_ROOT_CELLS = 2**28


@frozen(eq=False)
class NetLoss:
    """What the solver minimises, before any penalty."""

    kind: int
    # Shaped (columns, rows) and (outputs, rows).
    x: Floats
    y: Floats
    # They sum to one.
    weights: Floats
    offset: Floats
    # Each output's first coefficient at the start.
    constants: Floats
    # The size of a residual there.
    typical: float
    # What was taken from the outcome, in least squares.
    outcome_centre: float = 0.0


class PathSolver:
    """Coefficients that move to the optimum at each of the falling penalties they are given."""

    def __init__(self, loss: NetLoss, lasso: Floats, ridge: Floats, most_steps: int) -> None:
        """`lasso` and `ridge` are shaped (outputs, columns)."""
        (n_outputs, width), count, has_ridge = lasso.shape, lasso.size, bool(ridge.any())
        self._status: Any = np.zeros(1, state.STATUS)[0]
        status, squares = self._status, loss.kind in (state.GRAM, state.GAUSSIAN)
        status["loss"], status["step_size"], status["n_working"] = loss.kind, 1, count
        status["penalty"] = status["held_penalty"] = np.inf
        status["tolerance"] = _ROUNDING * loss.typical
        least, most = (share * loss.typical for share in _ACCURACY_SHARES)
        status["accuracy"] = min(max(_ACCURACY, least), most) if squares else _ACCURACY
        status["most_steps"] = min(most_steps, _MOST_STEPS)
        status["has_ridge"] = has_ridge
        status["has_penalty"] = has_ridge or bool(((lasso > 0) & (lasso < BARRED)).any())
        by_rows = has_ridge and count * loss.y.size <= _MOST_ROOT_CELLS
        status["most_columns"] = 2 * loss.y.size if by_rows else count

        self._x = loss.x
        self._rows = rows = np.zeros((state.N_LAYERS, *loss.y.shape))
        rows[state.Y], rows[state.WEIGHTS], rows[state.OFFSET] = loss.y, loss.weights, loss.offset
        rows[state.VARIANCES] = 1
        self._working, self._active = np.arange(count), np.empty(count, dtype=np.int64)
        self._coefficients = every = np.zeros(count, state.COEFFICIENT)
        every["lasso"], every["ridge"], every["bound"] = lasso.ravel(), ridge.ravel(), np.inf
        every["value"][::width], every["column"] = loss.constants, self._working % width
        self._factor: Any = np.empty((min(count, _FIRST_FACTOR),) * 2)
        self._root: Floats = np.empty((0, 0))
        self._history = np.empty((2, _REMEMBERED_STEPS, count))
        self._lists = np.empty((2 * n_outputs, width + 1), dtype=np.int64)
        self._scratch = np.empty((state.N_SCRATCH, max(count, _WEIGHED_ROWS)))

    @property
    def steps(self) -> int:
        return int(self._status["all_steps"])

    def solve(self, penalties: Floats) -> tuple[Floats, Bools]:
        """Give coefficients shaped (penalties, outputs, columns), and whether each converged."""
        from pytidycv.engines.net.newton import follow_path

        points = np.zeros((len(penalties), len(self._coefficients)))
        converged = np.empty(len(penalties), dtype=bool)
        # A fresh array has the one layout that the kernel is compiled for.
        penalties = np.array(penalties, dtype=float)
        status = self._status
        status["position"] = 0
        while status["step_size"] or status["position"] < len(penalties):
            model = self._x, self._rows, self._coefficients, self._working, self._active
            curvature = self._factor, self._root, self._history
            room = self._lists, self._scratch
            if follow_path(status, *model, *curvature, *room, penalties, points, converged):
                if status["woodbury_rounds"] or status["n_active"] > status["most_columns"]:
                    self._factorise_over_rows()
                elif status["n_active"] > len(self._factor):
                    self._enlarge_factor()
                else:
                    self._factorise_columns()
        return points.reshape(len(penalties), self._rows.shape[1], len(self._x)), converged

    def find_slopes(self) -> Floats:
        """Give minus the loss's gradient in every coefficient, shaped (outputs, columns)."""
        self.solve(np.empty(0))
        if self._status["loss"] == state.GRAM or self._status["penalty"] == np.inf:
            return np.asarray(self._coefficients["slope"].reshape(-1, len(self._x)))
        return np.asarray(self._rows[state.RESIDUALS] @ self._x.T)

    def _enlarge_factor(self) -> None:
        needed, old = int(self._status["n_active"]), self._factor
        if needed > _MOST_FACTORED:
            raise FitError(
                f"This model would have more than {_MOST_FACTORED:,} coefficients that are not "
                "zero. Use a larger `penalty` or `mixture`, or fewer predictors or classes."
            )
        self._factor = np.empty((min(2 * needed + 1, len(self._coefficients), _MOST_FACTORED),) * 2)
        self._factor[: len(old), : len(old)] = old

    def _factorise_columns(self) -> None:
        """Factor the whole curvature. If a column is redundant, leave that to the kernel."""
        status = self._status
        status["wants_lapack"], active = False, self._active[: status["n_active"]]
        if status["loss"] == state.GRAM:
            matrix = self._x[active].take(active, axis=1)
        else:
            matrix = self._multiply_columns()
        matrix.flat[:: len(active) + 1] += (
            status["held_penalty"] * self._coefficients["ridge"][active]
        )
        # It is usually an entering one, and those come last.
        old = len(np.trim_zeros(self._coefficients["value"][active], "b"))
        for size in dict.fromkeys([len(active), old]):
            with suppress(np.linalg.LinAlgError):
                lower = np.linalg.cholesky(matrix[:size, :size])
                if (lower.diagonal() ** 2 > state.REDUNDANT * matrix.diagonal()[:size]).all():
                    self._factor[:size, :size], status["n_factored"] = lower, size
                    return

    def _multiply_columns(self) -> Floats:
        """Give the loss's second derivatives in the active coefficients."""
        outputs, columns = np.divmod(self._active[: self._status["n_active"]], len(self._x))
        shares = self._rows[state.HELD_PROBABILITIES]
        roots = np.sqrt(self._rows[state.HELD_VARIANCES])
        matrix = np.zeros((len(columns),) * 2)
        blocks = list(row_blocks(self._x.shape[1], 4 * len(columns)))
        if len(roots) > 1:
            for rows in blocks:
                block = self._x[columns, rows] * shares[outputs, rows]
                matrix -= block @ block.T
        for output, root in enumerate(roots):
            own, products = np.flatnonzero(outputs == output), np.zeros(())
            for rows in blocks:
                block = self._x[columns[own], rows]
                block *= root[rows]
                products = products + block @ block.T
            if len(roots) == 1:
                return products
            matrix[own[:, None], own] = products
        return matrix

    def _factorise_over_rows(self) -> None:
        """Factor I + root.T @ root, by which Woodbury's identity divides by the curvature."""
        status = self._status
        active = self._active[: status["n_active"]]
        if not (status["woodbury_rounds"] and status["n_factored"]):
            self._root = self._find_root()
        rows = self._root[active, :-1]
        inner = rows.T @ rows
        inner.flat[:: len(inner) + 1] += 1 + _ROUNDING * inner.diagonal()
        self._factor = np.linalg.cholesky(inner)
        status["n_factored"], status["n_pairs"] = len(active), 0

    def _find_root(self) -> Floats:
        status, rows, x = self._status, self._rows, self._x
        n_outputs, size, variance = rows.shape[1], rows[0].size, float(status["held_variance"])
        if n_outputs == 1:
            roots = np.sqrt(rows[state.HELD_VARIANCES])[None]
        else:
            weights = np.sqrt(rows[state.WEIGHTS])
            shares = rows[state.HELD_PROBABILITIES] / weights
            roots = (np.eye(n_outputs)[:, :, None] - shares[:, None]) * np.sqrt(shares) * weights
        # The identity divides by the ridge, so the columns with least of it borrow a little. That
        # only shortens a step, and the next one makes up for it.
        ridge = status["held_penalty"] * self._coefficients["ridge"]
        among_active = np.sort(ridge[self._active[: status["n_active"]]])
        typical = among_active[min(size, len(among_active) - 1)]
        status["woodbury_rounds"] = 1 if typical > 1e-4 * variance else 3
        root = np.ones((len(ridge), size + 1))
        root[:, :-1] = (roots[:, None] * x[:, None]).reshape(len(ridge), size)
        root *= np.maximum(ridge, max(1e-4 * typical, 1e-13 * variance))[:, None] ** -0.5
        return root
