"""The fit at given smoothing parameters, and the score that judges them (Wood 2004, 2011).

Every penalty is diagonal: a row of `penalties` holds one, already times its smoothing parameter.
Derivatives are with respect to the logarithms of the smoothing parameters.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats

_MOST_STEPS = 100
_MOST_HALVINGS = 30
# A Newton step that promises to lower the deviance by less than this share is the last.
_SETTLED = 1e-9


@frozen(eq=False)
class PenalisedFit:
    penalties: Floats
    coefficients: Floats
    # X'WX, and the inverse of its sum with the penalties.
    information: Floats
    inverse: Floats
    deviance: float

    @property
    def edf(self) -> float:
        return float(np.vdot(self.inverse, self.information))


class SmoothingProblem(ABC):
    """A likelihood, with the score that trades its deviance against degrees of freedom."""

    def __init__(self, n_rows: int, gamma: float) -> None:
        self.n_rows, self.gamma = n_rows, gamma

    @abstractmethod
    def fit(self, penalties: Floats, near: PenalisedFit | None) -> PenalisedFit: ...

    @abstractmethod
    def score(self, fit: PenalisedFit) -> float: ...

    @abstractmethod
    def score_partials(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        """Give the score's gradient and Hessian in the deviance and the degrees of freedom."""

    def reweighting(self, fit: PenalisedFit, moves: Floats, spread: Floats) -> tuple[Any, Any, Any]:
        """Give what comes of working weights that follow the coefficients.

        `moves` are the coefficients' derivatives. The results are the derivatives of X'WX, and the
        gradient (in the coefficients) and Hessian (along `moves`) of the trace of `spread` X'WX.
        """
        return 0.0, 0.0, 0.0

    def derivatives(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        """Give the score's gradient and Hessian, by implicit differentiation of the fit."""
        penalties, inverse, beta = fit.penalties, fit.inverse, fit.coefficients
        count, total, own = len(penalties), penalties.sum(axis=0), np.arange(len(penalties))
        moves = -(penalties * beta) @ inverse
        spread = (inverse * total) @ inverse
        tilts, trace_gradient, trace_hessian = self.reweighting(fit, moves, spread)
        # The derivatives of the penalised information.
        changes = penalties[:, :, None] * np.eye(len(beta)) + tilts
        turns = -(moves @ changes + penalties * moves[:, None]) @ inverse
        turns[own, own] += moves

        pull = total * beta
        deviance_gradient = -2 * moves @ pull
        deviance_hessian = 2 * (moves @ fit.information @ moves.T - turns @ pull)

        # The degrees of freedom are the number of columns less the trace of `inverse` `total`.
        direct = penalties @ inverse.diagonal()
        edf_gradient = changes.reshape(count, -1) @ spread.ravel() - direct
        solved = inverse @ changes
        crossed = (solved * inverse).sum(axis=2) @ penalties.T
        paired = solved.reshape(count, -1) @ (changes @ spread).reshape(count, -1).T
        edf_hessian = crossed + crossed.T - paired - paired.T + trace_hessian
        edf_hessian += (turns * trace_gradient).sum(axis=2)
        edf_hessian[own, own] += penalties @ spread.diagonal() - direct

        first, second = self.score_partials(fit)
        gradients = np.array([deviance_gradient, edf_gradient])
        hessian = first[0] * deviance_hessian + first[1] * edf_hessian
        return first @ gradients, hessian + gradients.T @ second @ gradients


class GcvProblem(SmoothingProblem):
    """Least squares, scored by generalised cross-validation. It needs only the R of a QR."""

    def __init__(self, x: Floats, y: Floats, n_rows: int, gamma: float) -> None:
        super().__init__(n_rows, gamma)
        self.x, self.y, self.information, self.moments = x, y, x.T @ x, y @ x

    def fit(self, penalties: Floats, near: PenalisedFit | None) -> PenalisedFit:
        inverse = _penalised_inverse(self.information, penalties.sum(axis=0))
        beta = inverse @ self.moments
        residuals = self.y - self.x @ beta
        return PenalisedFit(penalties, beta, self.information, inverse, residuals @ residuals)

    def score(self, fit: PenalisedFit) -> float:
        left = self.n_rows - self.gamma * fit.edf
        return self.n_rows * fit.deviance / left**2 if left > 1e-8 else math.inf

    def score_partials(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        left = self.n_rows - self.gamma * fit.edf
        factor, rate = self.n_rows / left**2, 2 * self.gamma / left
        second = np.array([[0, rate], [rate, 1.5 * rate**2 * fit.deviance]])
        return factor * np.array([1, rate * fit.deviance]), factor * second


class UbreProblem(SmoothingProblem):
    """Logistic regression, scored by the unbiased risk estimate, which is a rescaled AIC."""

    def __init__(
        self, columns: Floats, y: Floats, weights: Floats, offset: Floats, gamma: float
    ) -> None:
        super().__init__(len(y), gamma)
        # A row for each column, so that weighting the rows of data runs along memory.
        self.columns = columns
        self.y, self.weights, self.offset = y, weights, offset

    def _evaluate(self, beta: Floats) -> tuple[Floats, Floats, float]:
        """Give the probabilities, their variances and the deviance."""
        linear = beta @ self.columns + self.offset
        odds = np.exp(-abs(linear))
        larger = 1 / (1 + odds)
        losses = np.log1p(odds) + np.maximum(linear, 0) - self.y * linear
        mean = np.where(linear > 0, larger, odds * larger)
        return mean, np.maximum(odds * larger**2, 1e-16), 2 * float(self.weights @ losses)

    def fit(self, penalties: Floats, near: PenalisedFit | None) -> PenalisedFit:
        total = penalties.sum(axis=0)
        beta = np.zeros(len(total)) if near is None else near.coefficients
        mean, variance, deviance = self._evaluate(beta)
        information = self._information(variance) if near is None else near.information
        for _ in range(_MOST_STEPS):
            gradient = self.columns @ (self.weights * (self.y - mean)) - total * beta
            step = _penalised_inverse(information, total) @ gradient
            before = deviance + total @ beta**2
            settled = step @ gradient < _SETTLED * (before + 0.1)
            for _ in range(_MOST_HALVINGS):
                mean, variance, deviance = self._evaluate(moved := beta + step)
                if settled or deviance + total @ moved**2 <= before:
                    break
                step /= 2
            beta, information = moved, self._information(variance)
            if settled:
                break
        inverse = _penalised_inverse(information, total)
        return PenalisedFit(penalties, beta, information, inverse, deviance)

    def _information(self, variance: Floats) -> Floats:
        rooted = self.columns * np.sqrt(self.weights * variance)
        return rooted @ rooted.T

    def score(self, fit: PenalisedFit) -> float:
        return (fit.deviance + 2 * self.gamma * fit.edf) / self.n_rows - 1

    def score_partials(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        return np.array([1, 2 * self.gamma]) / self.n_rows, np.zeros((2, 2))

    def reweighting(self, fit: PenalisedFit, moves: Floats, spread: Floats) -> tuple[Any, Any, Any]:
        columns, (mean, variance, _) = self.columns, self._evaluate(fit.coefficients)
        working = self.weights * variance
        slope, bend = working * (1 - 2 * mean), working * (1 - 6 * variance)
        shifts = moves @ columns
        tilts = np.array([(columns * (slope * shift)) @ columns.T for shift in shifts])
        leverage = np.einsum("ij,ij->j", spread @ columns, columns)
        return tilts, columns @ (leverage * slope), (shifts * (leverage * bend)) @ shifts.T


def _penalised_inverse(information: Floats, penalty: Floats) -> Floats:
    # Scaled to a unit diagonal, the matrix stays well conditioned however large a penalty is.
    matrix = information + np.diag(penalty)
    scale = matrix.diagonal() ** -0.5
    scales = scale[:, None] * scale
    matrix *= scales
    # This is below rounding, but keeps columns that coincide from making it exactly singular.
    matrix.flat[:: len(scale) + 1] += 1e-15
    inverse: Floats = np.linalg.inv(matrix) * scales
    return inverse
