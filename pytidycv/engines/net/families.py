"""The likelihoods that a penalised model can have. Linear predictors are shaped (outputs, rows)."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.engines.classifiers.scores import softmax


@frozen(eq=False)
class Likelihood(ABC):
    """Training outcomes, and how far linear predictors are from them."""

    quadratic: ClassVar[bool] = False

    # They sum to one.
    weights: Floats

    @abstractmethod
    def constants(self) -> Floats:
        """Give intercepts to start from: the best ones, if there is no offset."""

    @abstractmethod
    def losses(self, linear: Floats) -> Floats:
        """Give half of each row's deviance."""

    @abstractmethod
    def residuals(self, linear: Floats) -> Floats:
        """Give outcomes minus means, which is minus the derivative of the losses."""

    @abstractmethod
    def variances(self, linear: Floats) -> Floats:
        """Give the second derivative of the losses."""

    def loss(self, linear: Floats) -> float:
        return float(self.losses(linear) @ self.weights)


@frozen(eq=False)
class Gaussian(Likelihood):
    quadratic: ClassVar[bool] = True

    y: Floats

    def constants(self) -> Floats:
        return np.array([self.y @ self.weights])

    def losses(self, linear: Floats) -> Floats:
        return np.square(self.residuals(linear)).ravel() / 2

    def residuals(self, linear: Floats) -> Floats:
        return self.y - linear

    def variances(self, linear: Floats) -> Floats:
        return np.ones_like(linear)


@frozen(eq=False)
class Poisson(Likelihood):
    y: Floats

    def constants(self) -> Floats:
        return np.log([self.y @ self.weights])

    def losses(self, linear: Floats) -> Floats:
        logs = np.log(np.where(self.y > 0, self.y, 1))
        losses: Floats = self.y * (logs - linear[0]) - self.residuals(linear)[0]
        return losses

    def residuals(self, linear: Floats) -> Floats:
        return self.y - np.exp(linear)

    def variances(self, linear: Floats) -> Floats:
        return np.exp(linear)


@frozen(eq=False)
class Binomial(Likelihood):
    # 1 for the second class, -1 for the first. Written so, tiny residuals keep their digits.
    signs: Floats

    def constants(self) -> Floats:
        return np.log([self.weights[self.signs > 0].sum() / self.weights[self.signs < 0].sum()])

    def losses(self, linear: Floats) -> Floats:
        against: Floats = -self.signs * linear[0]
        return np.maximum(against, 0) + np.log1p(np.exp(-abs(against)))

    def residuals(self, linear: Floats) -> Floats:
        return np.asarray(self.signs / (1 + np.exp(self.signs * linear)))

    def variances(self, linear: Floats) -> Floats:
        odds = np.exp(-abs(linear))
        return np.asarray(odds / np.square(1 + odds))


@frozen(eq=False)
class Multinomial(Likelihood):
    # Shaped (classes, rows).
    observed: Bools

    def constants(self) -> Floats:
        return np.log([self.weights[rows].sum() for rows in self.observed])

    def losses(self, linear: Floats) -> Floats:
        shifted = linear - linear.max(axis=0)
        losses: Floats = np.log(np.exp(shifted).sum(axis=0)) - (shifted * self.observed).sum(axis=0)
        return losses

    def residuals(self, linear: Floats) -> Floats:
        wrong = softmax(linear) * ~self.observed
        return np.where(self.observed, wrong.sum(axis=0), -wrong)

    def variances(self, linear: Floats) -> Floats:
        shares = softmax(linear)
        # The other classes' sum keeps the digits that one minus a probability would lose.
        return shares * ((1 - np.eye(len(shares))) @ shares)
