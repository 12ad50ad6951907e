"""The distributions and links of generalised linear models."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats

# Means stay this far from 0 and 1, as in R, so that no row's weight vanishes.
SMALLEST_MEAN = float(np.finfo(float).eps)
_LARGEST_LOGIT = -math.log(SMALLEST_MEAN)
# The exponential of this can still be squared.
_LARGEST_LOG = 300.0


class Family(ABC):
    """Every method works number by number. `weights` is 1 where there are none."""

    __slots__ = ()

    @abstractmethod
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        """Give a linear predictor near the outcome, to begin from."""

    @abstractmethod
    def mean(self, linear: Floats) -> Floats: ...

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    def slope(self, linear: Floats, variance: Floats) -> Floats:
        """Give the derivative of the mean. For a canonical link it is the variance."""
        return variance

    @abstractmethod
    def kernel(self, y: Floats, mean: Floats) -> Floats:
        """Give the part of the log-likelihood that depends on the mean."""

    @abstractmethod
    def at_edge(self, y: Floats) -> Bools:
        """Mark the outcomes that only an infinite linear predictor fits exactly."""

    @abstractmethod
    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float: ...

    def saturated(self, y: Floats) -> Floats:
        """Give the kernel of a perfect fit."""
        result, inside = np.zeros(len(y)), ~self.at_edge(y)
        result[inside] = self.kernel(y[inside], y[inside])
        return result


@frozen
class Logit(Family):
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        odds: Floats = weights * y + 0.5
        odds /= weights + 1 - odds
        np.log(odds, out=odds)
        return odds

    def mean(self, linear: Floats) -> Floats:
        odds = linear.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        np.exp(odds, out=odds)
        odds /= odds + 1
        return odds

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def kernel(self, y: Floats, mean: Floats) -> Floats:
        if not self.at_edge(y).all():
            return y * np.log(mean) + (1 - y) * np.log(1 - mean)
        # Only the chance of what happened counts, which takes one logarithm and one array.
        chances: Floats = 1 - y
        chances -= mean
        np.log(np.abs(chances, out=chances), out=chances)
        return chances

    def at_edge(self, y: Floats) -> Bools:
        edge: Bools = (y == 0) | (y == 1)
        return edge

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        trials = np.round(weights)
        if self.at_edge(y).all():
            return float((trials * self.kernel(y, mean)).sum())
        hits = np.round(weights * y)
        ways = _log_factorial(trials) - _log_factorial(hits) - _log_factorial(trials - hits)
        return float((ways + hits * np.log(mean) + (trials - hits) * np.log(1 - mean)).sum())


@frozen
class Probit(Logit):
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        from scipy import special

        return np.asarray(special.ndtri((weights * y + 0.5) / (weights + 1)))

    def mean(self, linear: Floats) -> Floats:
        from scipy import special

        return np.asarray(special.ndtr(linear)).clip(SMALLEST_MEAN, 1 - SMALLEST_MEAN)

    def slope(self, linear: Floats, variance: Floats) -> Floats:
        return np.maximum(np.exp(linear**2 / -2) / math.sqrt(2 * math.pi), SMALLEST_MEAN)


@frozen
class Poisson(Family):
    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return np.log(y + 0.1)

    def mean(self, linear: Floats) -> Floats:
        mean = linear.clip(-_LARGEST_LOGIT, _LARGEST_LOG)
        np.exp(mean, out=mean)
        return mean

    def variance(self, mean: Floats) -> Floats:
        return mean

    def kernel(self, y: Floats, mean: Floats) -> Floats:
        # Measured from the perfect fit, or large counts would cancel the deviance's digits.
        logs: Floats = np.log(mean / np.where(y > 0, y, 1))
        return y * logs + (y - mean)

    def at_edge(self, y: Floats) -> Bools:
        edge: Bools = y == 0
        return edge

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        if not are_whole(y):
            return -math.inf
        return float((weights * (y * np.log(mean) - mean - _log_factorial(y))).sum())


def are_whole(values: Floats, tolerance: float = 1e-7) -> bool:
    return bool((abs(values - values.round()) <= tolerance).all())


def _log_factorial(counts: Any) -> Any:
    from scipy import special

    return special.gammaln(counts + 1)
