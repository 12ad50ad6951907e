"""The scores that judge smoothing parameters, with derivatives in the logarithms of those.

`gamma` is how much each degree of freedom counts.
"""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.engines.additive.penalised import PenalisedFit, PenalisedLikelihood


@frozen(eq=False)
class Criterion(ABC):
    name: ClassVar[str]

    likelihood: PenalisedLikelihood
    n_rows: int
    gamma: float

    @abstractmethod
    def score(self, fit: PenalisedFit) -> float:
        """Give a score to minimise: infinite if the rows are too few for this fit."""

    @abstractmethod
    def derivatives(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        """Give the score's gradient and Hessian."""

    def _deviance_and_edf(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        """Give the gradients, and the Hessians, of the deviance and the degrees of freedom."""
        penalties, inverse = fit.penalties, fit.inverse
        total = penalties.sum(axis=0)
        spread, pull = (inverse * total) @ inverse, total * fit.coefficients
        moves, turns, changes, curving = self.likelihood.differentiate(fit, spread)
        deviance_hessian = 2 * (moves @ fit.information @ moves.T - turns @ pull)

        # The degrees of freedom are the number of columns less the trace of `inverse` `total`.
        direct, solved = penalties @ inverse.diagonal(), inverse @ changes
        edf_gradient = _flatten(changes) @ spread.ravel() - direct
        half = (solved * inverse).sum(axis=2) @ penalties.T
        half -= _flatten(solved) @ _flatten(changes @ spread).T
        edf_hessian = half + half.T + curving - np.diag(direct)
        gradients = np.array([-2 * moves @ pull, edf_gradient])
        return gradients, np.array([deviance_hessian, edf_hessian])


def _flatten(matrices: Floats) -> Floats:
    return matrices.reshape(len(matrices), -1)


@frozen(eq=False)
class Gcv(Criterion):
    """Generalised cross-validation, for when the scale is unknown."""

    name = "GCV"

    def score(self, fit: PenalisedFit) -> float:
        left = self.n_rows - self.gamma * fit.edf
        return self.n_rows * fit.deviance / left**2 if left > 1e-8 else math.inf

    def derivatives(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        gradients, hessians = self._deviance_and_edf(fit)
        left = self.n_rows - self.gamma * fit.edf
        factor, rate = self.n_rows / left**2, 2 * self.gamma / left
        first = factor * np.array([1, rate * fit.deviance])
        second = factor * np.array([[0, rate], [rate, 1.5 * rate**2 * fit.deviance]])
        return first @ gradients, hessians.T @ first + gradients.T @ second @ gradients


@frozen(eq=False)
class Ubre(Criterion):
    """The unbiased risk estimate, for when the scale is 1. It is a rescaled AIC."""

    name = "UBRE"

    def score(self, fit: PenalisedFit) -> float:
        return (fit.deviance + 2 * self.gamma * fit.edf) / self.n_rows - 1

    def derivatives(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        gradients, hessians = self._deviance_and_edf(fit)
        first = np.array([1, 2 * self.gamma]) / self.n_rows
        return first @ gradients, hessians.T @ first


@frozen(eq=False)
class Reml(Criterion):
    """Minus the log of the restricted likelihood (Wood 2011), with any scale profiled out."""

    name = "REML"

    # What the choice of columns, and the weights, add to the score.
    constant: float

    def _misfit(self, fit: PenalisedFit) -> tuple[float, float, float]:
        """Give the part that depends on the penalised deviance, and two derivatives in that."""
        total = fit.penalties.sum(axis=0)
        misfit, n_plain = fit.deviance + total @ fit.coefficients**2, np.count_nonzero(total == 0)
        gamma, left = self.gamma, self.n_rows / self.gamma - n_plain
        if not self.likelihood.family.has_scale:
            return (misfit / gamma - n_plain * math.log(2 * math.pi / gamma)) / 2, 0.5 / gamma, 0
        if left <= 0:
            return math.inf, 0, 0
        misfit = max(misfit, 1e-150)
        value = left * (1 + math.log(2 * math.pi * misfit / (gamma * left)))
        return (value + n_plain * math.log(gamma)) / 2, left / misfit / 2, -left / misfit**2 / 2

    def score(self, fit: PenalisedFit) -> float:
        total = fit.penalties.sum(axis=0)
        volume = (
            np.linalg.slogdet(fit.information + np.diag(total))[1] - np.log(total[total > 0]).sum()
        )
        return float(self._misfit(fit)[0] + volume / 2 + self.constant)

    def derivatives(self, fit: PenalisedFit) -> tuple[Floats, Floats]:
        moves, _, changes, curving = self.likelihood.differentiate(fit, fit.inverse)
        pulls, solved = fit.penalties * fit.coefficients, fit.inverse @ changes
        rises, (_, first, second) = pulls @ fit.coefficients, self._misfit(fit)
        # No two penalties share a column, so each adds its rank to the slope of log |S|.
        volumes = np.trace(solved, axis1=1, axis2=2) - np.count_nonzero(fit.penalties, axis=1)
        hessian = first * (np.diag(rises) + 2 * pulls @ moves.T) + second * np.outer(rises, rises)
        hessian += (curving - _flatten(solved) @ _flatten(solved.transpose(0, 2, 1)).T) / 2
        return first * rises + volumes / 2, hessian
