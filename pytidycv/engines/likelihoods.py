"""The likelihoods of generalised linear models, penalised or not, and their links."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from attrs import field, frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_choice
from pytidycv.core.errors import DataError, warn
from pytidycv.core.wording import count_noun

# Means stay this far from 0 and 1, as in R, so that no row's weight vanishes.
SMALLEST_MEAN = float(np.finfo(float).eps)
_LARGEST_LOGIT = -math.log(SMALLEST_MEAN)
# The exponential of this can still be squared.
_LARGEST_LOG = 300.0


def _import_special() -> Any:
    from scipy import special

    return special


def logistic(linear: Floats) -> Floats:
    """Turn log odds into probabilities. Tiny ones keep their digits."""
    shares: Floats = np.negative(linear)
    with np.errstate(over="ignore"):
        np.exp(shares, out=shares)
    shares += 1
    return np.reciprocal(shares, out=shares)


def softmax(scores: Floats, *, reference: bool = False) -> Floats:
    """Turn scores, shaped (..., classes, rows), into probabilities.

    With `reference` there is one more class, whose score is 0 and whose probability is left out.
    """
    _, odds, total = _compare_with_best(scores, reference)
    odds /= total
    return odds


def _compare_with_best(scores: Floats, reference: bool) -> tuple[Floats, Floats, Floats]:
    """Give each row's best score, each class's odds against that, and the sum of the odds."""
    best = scores.max(axis=-2, keepdims=True, initial=0.0 if reference else -np.inf)
    odds = scores - best
    np.exp(odds, out=odds)
    total = odds.sum(axis=-2, keepdims=True)
    return best, odds, total + np.exp(-best) if reference else total


def _exponential(linear: Floats) -> Floats:
    mean: Floats = np.maximum(linear, -_LARGEST_LOGIT)
    np.exp(np.minimum(mean, _LARGEST_LOG, out=mean), out=mean)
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
    "logit": Link(
        lambda p: np.log(p / (1 - p)),
        lambda x: logistic(x.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)),
        lambda _, p: p * (1 - p),
    ),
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
class Family(PublicObject, ABC):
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

    def check_outcome(self, name: str, y: Floats, weights: Floats | float) -> None:
        """Refuse values that the family cannot have, and warn of those that it should not."""
        return None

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

    def check_outcome(self, name: str, y: Floats, weights: Floats | float) -> None:
        _refuse_outcomes(name, y[(y < 0) | (y > 1)], "A binomial", "from 0 to 1")
        if not (self.quasi or _are_whole((y * weights)[(y > 0) & (y < 1)], 1e-3)):
            warn(
                f"`{name}` holds proportions that are not whole numbers of successes. Give "
                "the numbers of trials as `weights`, or the standard errors will be wrong."
            )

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

    def check_outcome(self, name: str, y: Floats, weights: Floats | float) -> None:
        _refuse_outcomes(name, y[y < 0], "A Poisson", "counts, not negative")
        if not (self.quasi or _are_whole(y)):
            warn(
                f"`{name}` holds numbers that are not counts, so the Poisson model has no "
                "likelihood or AIC. For a rate, model the count with offset(log(exposure))."
            )

    def start(self, y: Floats, weights: Floats | float) -> Floats:
        return y + 0.1

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, y: Floats, mean: Floats) -> Floats:
        return 2 * (_log_ratios(y, mean) - (y - mean))

    def log_likelihood(self, y: Floats, mean: Floats, weights: Floats | float) -> float:
        if not _are_whole(y):
            return -math.inf
        return float((weights * (y * np.log(mean) - mean - _import_special().gammaln(y + 1))).sum())


@frozen(repr=False)
class GammaFamily(Family):
    distribution: ClassVar[str] = "Gamma"
    links: ClassVar[tuple[str, ...]] = ("inverse", "log", "identity")
    has_scale: ClassVar[bool] = True

    def check_outcome(self, name: str, y: Floats, weights: Floats | float) -> None:
        _refuse_outcomes(name, y[y <= 0], "A Gamma", "above 0")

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

    def mean(self, linear: Floats) -> Floats:
        return softmax(linear, reference=True)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def losses(self, linear: Floats, y: Floats) -> Floats:
        """Give each row's negative log-likelihood, which is half its deviance."""
        best, _, total = _compare_with_best(linear, reference=True)
        losses: Floats = best[0] - np.einsum("ij,ij->j", linear, y) + np.log(total[0])
        return losses


MULTINOMIAL_FAMILY = MultinomialFamily()


def _refuse_outcomes(name: str, impossible: Floats, model: str, rule: str) -> None:
    if len(impossible):
        raise DataError(
            f"{model} model needs outcomes that are {rule}, but `{name}` has other values in "
            f"{count_noun(len(impossible), 'row')}, such as {impossible[0]:g}."
        )


def _log_ratios(y: Floats, mean: Floats) -> Floats:
    """Give y log(y / mean), which is 0 where y is. One logarithm keeps large counts' digits."""
    ratios: Floats = y * np.log(np.where(y > 0, y, 1) / mean)
    return ratios


def _are_whole(values: Floats, tolerance: float = 1e-7) -> bool:
    return bool((abs(values - values.round()) <= tolerance).all())
