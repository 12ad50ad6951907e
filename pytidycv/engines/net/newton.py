"""Penalised likelihood by proximal Newton steps, on the few columns that are in play."""

import math

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints, row_blocks
from pytidycv.engines.classifiers.scores import softmax
from pytidycv.engines.net.families import Likelihood
from pytidycv.engines.net.quadratic import ActiveSet, Curvature, Gram, LowRank

# Optimality conditions hold to this share of a typical residual.
TOLERANCE = 1e-14
# Variances change by about the share that linear predictors move. Up to this, the old ones serve.
_MOST_DRIFT = 0.03
# A step that moves no linear predictor further than this is sure to go downhill.
_SAFE_MOVE = 0.5
# The error that may be left in a linear predictor.
_ACCURACY = 1e-9
_MOST_STEPS = 300


class Newton:
    """Coefficients that move to the optimum under each penalty that they are given.

    `x` is shaped (columns, rows), and its first column is the intercept's. Coefficients and
    penalties are flat, with the columns of one output after those of another.
    """

    def __init__(self, x: Floats, offset: Floats | None, likelihood: Likelihood) -> None:
        self.x, self.likelihood = x, likelihood
        constants = likelihood.constants() * x[0, 0]
        self.n_outputs = len(constants)
        self.linear = np.repeat(constants[:, None], x.shape[1], axis=1)
        if offset is not None:
            centre = offset @ likelihood.weights * x[0, 0]
            self.linear += offset - centre
            constants -= centre
        self.point = np.zeros(self.n_outputs * len(x))
        self.point[:: len(x)] = constants
        self._update_slope()
        typical = abs(likelihood.residuals(self.linear)).max(axis=0) @ likelihood.weights
        self.tolerance = TOLERANCE * float(typical)
        self.steps = 0
        self._working: Ints = np.arange(0)
        self._drift = math.inf

    def _update_slope(self) -> None:
        residuals = self.likelihood.residuals(self.linear) * self.likelihood.weights
        self.slope = (residuals @ self.x.T).ravel()

    def minimise(self, lasso: Floats, ridge: Floats, most_steps: int) -> bool:
        """Move to the optimum, and say whether it was reached."""
        error, solved, moved = math.inf, True, 0.0
        for _ in range(min(most_steps, _MOST_STEPS)):
            overlooked = abs(self.slope) - lasso > 10 * self.tolerance
            overlooked[self._working] = False
            widen = np.count_nonzero(overlooked)
            if error < _ACCURACY and not widen:
                return solved
            if widen or self._drift > _MOST_DRIFT:
                self._approximate(lasso, ridge)
            working, search = self._working, self._search
            search.restart(self.point[working], self.slope[working])
            solved = search.minimise(lasso[working], ridge[working], self.tolerance, most_steps)
            step = search.point - self.point[working]
            before, moved = moved, self._advance(step, lasso, ridge)
            if before > _SAFE_MOVE and not (moved or lasso.any() or ridge.any()):
                # The gradient vanished in full stride: the optimum is at infinity.
                return False
            self._drift += moved
            error = moved * self._drift
        return False

    def _approximate(self, lasso: Floats, ridge: Floats) -> None:
        """Choose the columns to work on, and take the loss's curvature in them."""
        chosen: Bools = (self.point != 0) | (lasso == 0)
        near = (~chosen & (abs(self.slope) > 0.8 * lasso)).nonzero()[0]
        room = 32 + np.count_nonzero(chosen) // 2
        if len(near) > room:
            # In single precision, so that copies of a column tie and the first is taken.
            urgency = (lasso[near] / abs(self.slope[near])).astype(np.float32)
            near = near[np.argsort(urgency, kind="stable")[:room]]
        chosen[near] = True
        self._working = chosen.nonzero()[0]
        wide = len(self._working) > 2 * self.linear.size and ridge.any()
        self._search = ActiveSet(self._low_rank() if wide else self._gram())
        self._drift = 0.0

    def _variances(self) -> Floats:
        # Rows that are fitted perfectly keep a trace of curvature, which bounds the next step.
        return np.maximum(self.likelihood.variances(self.linear), self.tolerance / 100)

    def _gram(self) -> Curvature:
        outputs, columns = np.divmod(self._working, len(self.x))
        weights = self.likelihood.weights
        matrix = np.zeros((len(columns),) * 2)
        if self.n_outputs > 1:
            shares = softmax(self.linear) * np.sqrt(weights)
            for rows in row_blocks(len(weights), len(columns)):
                block = self.x[columns, rows] * shares[outputs, rows]
                matrix -= block @ block.T
        edges = outputs.searchsorted(np.arange(self.n_outputs + 1)).tolist()
        for output, root in enumerate(np.sqrt(self._variances() * weights)):
            own = slice(edges[output], edges[output + 1])
            matrix[own, own] = 0
            for rows in row_blocks(len(weights), len(columns)):
                block = self.x[columns[own], rows]
                block *= root[rows]
                matrix[own, own] += block @ block.T
        return Gram(matrix)

    def _low_rank(self) -> Curvature:
        outputs, columns = np.divmod(self._working, len(self.x))
        if self.n_outputs == 1:
            roots = np.sqrt(self._variances())[None]
        else:
            shares = softmax(self.linear)
            roots = (np.eye(self.n_outputs)[:, :, None] - shares[:, None]) * np.sqrt(shares)
        roots *= np.sqrt(self.likelihood.weights)
        return LowRank((roots[outputs] * self.x[columns, None]).reshape(len(columns), -1))

    def _advance(self, step: Floats, lasso: Floats, ridge: Floats) -> float:
        """Take as much of a step as goes downhill. Give its length, where curvature varies."""
        if not np.count_nonzero(step):
            return 0.0
        change = np.zeros(len(self.point))
        change[self._working] = step
        by_output = change.reshape(self.n_outputs, -1)
        if 4 * len(step) < len(self.x):
            used = by_output.any(axis=0)
            move = by_output[:, used] @ self.x[used]
        else:
            move = by_output @ self.x
        length = 0.0 if self.likelihood.quadratic else float(abs(move).max())

        def objective(share: float) -> float:
            point = self.point + share * change
            penalty = float(lasso @ abs(point) + ridge @ point**2 / 2)
            return self.likelihood.loss(self.linear + share * move) + penalty

        share = 1.0
        if length > _SAFE_MOVE:
            ceiling = objective(0) * (1 + TOLERANCE)
            while share * length > _SAFE_MOVE and not objective(share) <= ceiling:
                share /= 2
        self.point += share * change
        self.linear += move if share == 1 else share * move
        self._update_slope()
        self.steps += 1
        return length
