"""The fit at given smoothing parameters, and its derivatives (Wood 2004, 2011).

Every penalty is diagonal: a row of `penalties` holds one, already times its smoothing parameter.
Derivatives are with respect to the logarithms of the smoothing parameters.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.engines.likelihoods import BinomialFamily, Family, GaussianFamily

_MOST_STEPS = 100
_MOST_HALVINGS = 30
# A Newton step that promises to lower the deviance by less than this share is the last.
_SETTLED = 1e-9
# Below this, what the rows say of an effect that separates the classes is lost to rounding.
_LEAST_VARIANCE = 1e-14


@frozen(eq=False)
class PenalisedFit:
    penalties: Floats
    coefficients: Floats
    # X'WX, and the inverse of its sum with the penalties.
    information: Floats
    inverse: Floats
    deviance: float

    @property
    def shrinking(self) -> Floats:
        """The map from the unpenalised coefficients to these. Its trace is the `edf`."""
        shrinking: Floats = np.eye(len(self.inverse)) - self.inverse * self.penalties.sum(axis=0)
        return shrinking

    @property
    def edf(self) -> float:
        return float(len(self.inverse) - self.inverse.diagonal() @ self.penalties.sum(axis=0))


class PenalisedLikelihood(ABC):
    family: ClassVar[Family]

    @abstractmethod
    def fit(self, penalties: Floats, near: PenalisedFit | None) -> PenalisedFit: ...

    def reweighting(self, fit: PenalisedFit, moves: Floats, spread: Floats) -> tuple[Any, Any, Any]:
        """Give what comes of working weights that follow the coefficients.

        `moves` are the coefficients' derivatives. The results are the derivatives of X'WX, and the
        gradient (in the coefficients) and Hessian (along `moves`) of the trace of `spread` X'WX.
        """
        return 0.0, 0.0, 0.0

    def differentiate(self, fit: PenalisedFit, spread: Floats) -> tuple[Floats, ...]:
        """Differentiate the fit implicitly. H is X'WX plus the penalties.

        The results are the first and the second derivatives of the coefficients, the first of H,
        and the traces of `spread` times the second of H.
        """
        penalties, inverse, beta = fit.penalties, fit.inverse, fit.coefficients
        moves, own = -(penalties * beta) @ inverse, np.arange(len(penalties))
        tilts, trace_gradient, trace_hessian = self.reweighting(fit, moves, spread)
        changes = penalties[:, :, None] * np.eye(len(beta)) + tilts
        turns = -(moves @ changes + penalties * moves[:, None]) @ inverse
        turns[own, own] += moves
        curving = np.diag(penalties @ spread.diagonal()) + (turns * trace_gradient).sum(axis=2)
        return moves, turns, changes, curving + trace_hessian


class PenalisedSquares(PenalisedLikelihood):
    """Least squares. The R of the rows' QR, with the outcome's column, can stand for them."""

    family = GaussianFamily()

    def __init__(self, x: Floats, y: Floats) -> None:
        self.x, self.y, self.information, self.moments = x, y, x.T @ x, y @ x

    def fit(self, penalties: Floats, near: PenalisedFit | None) -> PenalisedFit:
        inverse = _penalised_inverse(self.information, penalties.sum(axis=0))
        beta = inverse @ self.moments
        deviance = float(np.sum((self.y - self.x @ beta) ** 2))
        return PenalisedFit(penalties, beta, self.information, inverse, deviance)


class PenalisedLogistic(PenalisedLikelihood):
    family = BinomialFamily()

    def __init__(self, columns: Floats, y: Floats, weights: Floats, offset: Floats) -> None:
        # A row for each column, so that weighting the rows of data runs along memory.
        self.columns = columns
        self.y, self.weights, self.offset = y, weights, offset

    def _evaluate(self, beta: Floats) -> tuple[Floats, Floats, float]:
        """Give the probabilities, their variances and the deviance.

        The family's deviance is flat beyond log odds of 36, so one far row would stall the steps.
        """
        linear = beta @ self.columns + self.offset
        odds = np.exp(-abs(linear))
        larger = 1 / (1 + odds)
        losses = np.log1p(odds) + np.maximum(linear, 0) - self.y * linear
        mean = np.where(linear > 0, larger, odds * larger)
        return mean, np.maximum(odds * larger**2, _LEAST_VARIANCE), 2 * float(self.weights @ losses)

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
