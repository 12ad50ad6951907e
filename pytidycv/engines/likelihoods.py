"""The likelihoods of generalised linear models, penalised or not, and their links."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from pytidycv.core.absent import Guided
from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_choice

# Means stay this far from 0 and 1, as in R, so that no row's weight vanishes.
SMALLEST_MEAN = float(np.finfo(float).eps)
_LARGEST_LOGIT = -math.log(SMALLEST_MEAN)
# The exponential of this can still be squared.
_LARGEST_LOG = 300.0


def _import_special() -> Any:
    from scipy import special

    return special


def _logistic(linear: Floats) -> Floats:
    odds = _exponential(linear, _LARGEST_LOGIT)
    odds /= odds + 1
    return odds


def _exponential(linear: Floats, largest: float = _LARGEST_LOG) -> Floats:
    mean: Floats = np.maximum(linear, -_LARGEST_LOGIT)
    np.exp(np.minimum(mean, largest, out=mean), out=mean)
    return mean


def _clip_probability(values: Floats) -> Floats:
    return values.clip(SMALLEST_MEAN, 1 - SMALLEST_MEAN)


@frozen
class Link:
    linear: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    # The derivative of the mean, from the linear predictor and the mean.
    slope: Callable[[Floats, Floats], Floats]


LINKS = {
    "identity": Link(np.copy, np.copy, lambda x, _: np.ones_like(x)),
    "log": Link(np.log, _exponential, lambda _, mean: mean),
    "sqrt": Link(np.sqrt, np.square, lambda x, _: 2 * x),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda _, mean: -(mean**2)),
    "logit": Link(lambda p: np.log(p / (1 - p)), _logistic, lambda _, p: p * (1 - p)),
    "probit": Link(
        lambda p: _import_special().ndtri(p),
        lambda x: _clip_probability(_import_special().ndtr(x)),
        lambda x, _: np.maximum(np.exp(x**2 / -2) / math.sqrt(2 * math.pi), SMALLEST_MEAN),
    ),
    "cloglog": Link(
        lambda p: np.log(-np.log1p(-p)),
        lambda x: _clip_probability(-np.expm1(-_exponential(x))),
        lambda x, _: np.maximum(np.exp(x - _exponential(x)), SMALLEST_MEAN),
    ),
    "cauchit": Link(
        lambda p: np.where(p % 1 == 0, (p - 0.5) * np.inf, np.tan(np.pi * (p - 0.5))),
        lambda x: _clip_probability(np.arctan2(1, -x) / np.pi),
        lambda x, _: np.maximum(1 / (np.pi * (1 + x**2)), SMALLEST_MEAN),
    ),
}


@frozen(repr=False)
class Family(Guided, ABC):
    """A distribution and a link. Every method works number by number, on arrays of any shape.

    `weights` is 1 where there are none.
    """

    # R's name for it.
    distribution: ClassVar[str]
    # The canonical one comes first.
    links: ClassVar[tuple[str, ...]]
    # Whether the variance has a factor of its own, which the likelihood counts as a parameter.
    has_scale: ClassVar[bool] = False

    link: str = field()
    # Whether the dispersion is estimated although the distribution fixes it.
    quasi: bool = False

    def __dir__(self) -> list[str]:
        return ["link", "name"]

    @link.default
    def _canonical_link(self) -> str:
        return self.links[0]

    @link.validator
    def _check_link(self, _: object, value: object) -> None:
        check_choice("link", value, self.links)

    @property
    def name(self) -> str:
        return "quasi" * self.quasi + self.distribution

    @property
    def is_canonical(self) -> bool:
        return self.link == self.links[0]

    @property
    def slope_is_variance(self) -> bool:
        """True for the logit, and for Poisson's log."""
        return self.is_canonical and not self.has_scale

    @property
    def estimates_dispersion(self) -> bool:
        return self.has_scale or self.quasi

    def __repr__(self) -> str:
        return self.name if self.is_canonical else f'{self.name}(link = "{self.link}")'

    def linear(self, mean: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return LINKS[self.link].linear(mean)

    def mean(self, linear: Floats) -> Floats:
        return LINKS[self.link].mean(linear)

    def slope(self, linear: Floats, mean: Floats) -> Floats:
        """Give the derivative of the mean."""
        return LINKS[self.link].slope(linear, mean)

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        """Give R's first guess at the means."""
        return y

    def at_edge(self, y: Floats) -> Bools:
        """Mark the outcomes that only an infinite linear predictor fits exactly."""
        edge: Bools = np.isinf(self.linear(y))
        return edge

    def allows(self, mean: Floats) -> bool:
        """Whether these means are all possible. Some links can give others."""
        return bool(mean.min() > 0)

    @abstractmethod
    def variance(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def deviances(self, y: Floats, mean: Floats) -> Floats:
        """Give each row's deviance, unweighted, in a fresh array."""

    @abstractmethod
    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        """Give R's `logLik` of one fit, with R's estimate of any scale."""


@frozen(repr=False)
class GaussianFamily(Family):
    distribution: ClassVar[str] = "gaussian"
    links: ClassVar[tuple[str, ...]] = ("identity", "log", "inverse")
    has_scale: ClassVar[bool] = True

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        # R asks for starting values where the link of an outcome is not finite.
        return np.where(np.isfinite(self.linear(y)), y, abs(y).mean())

    def allows(self, mean: Floats) -> bool:
        return True

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        return np.square(y - mean)

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        with np.errstate(divide="ignore", over="ignore"):
            variance = (weights * self.deviances(y, mean)).mean()
            return float(len(y) * (np.mean(np.log(weights)) - np.log(2 * np.pi * variance) - 1) / 2)


@frozen(repr=False)
class BinomialFamily(Family):
    """Outcomes are 0 and 1, or proportions of `weights` trials."""

    distribution: ClassVar[str] = "binomial"
    links: ClassVar[tuple[str, ...]] = ("logit", "probit", "cloglog", "cauchit", "log")

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return (weights * y + 0.5) / (weights + 1)

    def allows(self, mean: Floats) -> bool:
        return bool(mean.max() < 1)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        if (y * (1 - y)).any():
            return 2 * (_log_ratios(y, mean) + _log_ratios(1 - y, 1 - mean))
        # Only the chance of what happened counts, which takes one logarithm and one array.
        chances: Floats = 1 - y - mean
        np.log(np.abs(chances, out=chances), out=chances)
        chances *= -2
        return chances

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        trials = np.round(weights)
        if not (y * (1 - y)).any():
            return float((trials * self.deviances(y, mean)).sum() / -2)
        hits, log_gamma = np.round(weights * y), _import_special().gammaln
        ways = log_gamma(trials + 1) - log_gamma(hits + 1) - log_gamma(trials - hits + 1)
        return float((ways + hits * np.log(mean) + (trials - hits) * np.log(1 - mean)).sum())


@frozen(repr=False)
class PoissonFamily(Family):
    distribution: ClassVar[str] = "poisson"
    links: ClassVar[tuple[str, ...]] = ("log", "identity", "sqrt")

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y + 0.1

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        return 2 * (_log_ratios(y, mean) - (y - mean))

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        if not are_whole(y):
            return -math.inf
        return float((weights * (y * np.log(mean) - mean - _import_special().gammaln(y + 1))).sum())


@frozen(repr=False)
class GammaFamily(Family):
    distribution: ClassVar[str] = "Gamma"
    links: ClassVar[tuple[str, ...]] = ("inverse", "log", "identity")
    has_scale: ClassVar[bool] = True

    def variance(self, mean: Floats) -> Floats:
        return np.square(mean)

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        deviances: Floats = 2 * ((y - mean) / mean - np.log(y / mean))
        return deviances

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        weights = np.broadcast_to(weights, y.shape)
        with np.errstate(divide="ignore", invalid="ignore"):
            shape = weights.sum() / (weights @ self.deviances(y, mean))
            scaled = shape * y / mean
            densities = (
                shape * np.log(scaled) - scaled - np.log(y) - _import_special().gammaln(shape)
            )
        return float(weights @ densities)


@frozen
class MultinomialFamily:
    """Arrays are shaped (..., classes after the first, rows). The first class's score is 0."""

    def _parts(self, linear: Floats) -> tuple[Floats, Floats, Floats]:
        top = linear.max(axis=-2, keepdims=True, initial=0.0)
        odds = linear - top
        np.exp(odds, out=odds)
        return top, odds, odds.sum(axis=-2, keepdims=True) + np.exp(-top)

    def mean(self, linear: Floats) -> Floats:
        _, odds, total = self._parts(linear)
        odds /= total
        return odds

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def losses(self, linear: Floats, y: Floats) -> Floats:
        """Give each row's negative log-likelihood, which is half its deviance."""
        top, _, total = self._parts(linear)
        losses: Floats = top[0] - np.einsum("ij,ij->j", linear, y) + np.log(total[0])
        return losses


def _log_ratios(y: Floats, mean: Floats) -> Floats:
    """Give y log(y / mean), which is 0 where y is. One logarithm keeps large counts' digits."""
    ratios: Floats = y * np.log(np.where(y > 0, y, 1) / mean)
    return ratios


def are_whole(values: Floats, tolerance: float = 1e-7) -> bool:
    return bool((abs(values - values.round()) <= tolerance).all())
