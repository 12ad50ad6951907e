"""Iteratively reweighted least squares, which takes R's steps and can tell separation."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.errors import FitError
from pytidycv.core.matrix import Matrix
from pytidycv.engines.base import Training
from pytidycv.engines.likelihoods import SMALLEST_MEAN, Family
from pytidycv.engines.linear.least_squares import LeastSquaresSolution, least_squares

EPSILON = 1e-8
MAXIT = 25
# A step that moves a row by less than this share of its residual has not changed its sign.
SAFE_GAIN = 0.9
# Steps taken past R's last, to tell a slow approach to the optimum from a flight to infinity.
_PROBES = 10
_HALVINGS = 60
# A design this small is written out once, not term by term in every step.
_COPIED_CELLS = 2**18


@frozen(eq=False)
class GlmProblem:
    family: Family
    x: Matrix
    intercept: bool
    y: Floats
    # 1 and 0 where there are none.
    weights: Floats | float
    offset: Floats | float

    @classmethod
    def of(cls, family: Family, training: Training) -> "GlmProblem":
        """Of two classes, the second is 1."""
        design = training.design
        y = (training.y == training.y.max()).astype(float) if training.classes else training.y
        weights = 1.0 if training.weights is None else training.weights
        offset = 0.0 if design.offset is None else design.offset
        return cls(family, design.x, design.intercept, y, weights, offset)

    @cached_property
    def edge(self) -> Bools:
        return self.family.at_edge(self.y)

    def start(self) -> Floats:
        return self.family.linear(self.family.start(self.y, self.weights))

    def deviances(self, mean: Floats) -> Floats:
        deviances = self.family.deviances(self.y, mean)
        deviances *= self.weights
        return deviances

    def working(self, linear: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """Give the residuals and weights of the least squares that stands in for the likelihood."""
        slope = self.family.slope(linear, mean)
        residuals = self.y - mean
        residuals /= slope
        if self.family.slope_is_variance:
            return residuals, slope * self.weights
        return residuals, np.square(slope) / self.family.variance(mean) * self.weights


@frozen(eq=False)
class IrlsStep:
    """Where one iteration ends."""

    solution: LeastSquaresSolution
    # The linear predictor that it started from, which gave its working weights.
    before: Floats
    # With the offset.
    linear: Floats
    # Infinite if a mean is impossible.
    deviance: float
    iterations: int
    converged: bool
    separated: bool = False


def irls(
    problem: GlmProblem, epsilon: float = EPSILON, maxit: int = MAXIT, start: Floats | None = None
) -> IrlsStep:
    """Stop where R does, unless the next steps show that it stops short of a finite optimum."""
    steps = _take_steps(problem, epsilon, start)
    stopped, move, residuals = next(
        step for step in steps if step[0].converged or step[0].iterations == maxit
    )
    if math.isinf(stopped.deviance):
        raise FitError(
            f'With link="{problem.family.link}", the model gives some rows a mean that the '
            f"{problem.family.name} family cannot have. Use a link that keeps the means in range: "
            '"logit" for the binomial family, "log" for the others.'
        )
    if not problem.edge.any():
        return stopped
    fit, probes = stopped, islice(steps, _PROBES + max(MAXIT - stopped.iterations, 0) // 2)
    while True:
        # A step leaves weighted residuals that are orthogonal to the columns. If all keep their
        # signs, no direction can improve every row at once: the optimum is finite.
        gain = np.divide(move, residuals, out=np.zeros_like(move), where=problem.edge)
        if gain.max(initial=0) < SAFE_GAIN and len(fit.solution.kept) >= len(stopped.solution.kept):
            if fit.converged or not stopped.converged:
                return fit if stopped.converged else stopped
        elif _only_improves(problem, move, residuals):
            break
        if (probe := next(probes, None)) is None:
            break
        fit, move, residuals = probe
    return evolve(stopped, separated=True)


def has_converged(deviance: Any, previous: Any, epsilon: float) -> Any:
    """Apply R's rule to one deviance, or to many."""
    return abs(deviance - previous) < epsilon * (abs(deviance) + 0.1)


def _only_improves(problem: GlmProblem, move: Floats, residuals: Floats) -> bool:
    """Whether a step harms no row, so that it could be repeated for ever."""
    harm = np.where(problem.edge, -move * np.sign(residuals), abs(move))
    return bool(harm.max() < 1e-10 * abs(move).max())


def _take_steps(
    problem: GlmProblem, epsilon: float, start: Floats | None
) -> Iterator[tuple[IrlsStep, Floats, Floats]]:
    """Yield each fit, its change in the linear predictor, and the residuals that it aimed at."""

    def assess(linear: Floats) -> tuple[Floats, Floats, float]:
        mean = problem.family.mean(linear)
        possible = problem.family.allows(mean)
        return linear, mean, float(problem.deviances(mean).sum()) if possible else math.inf

    linear, mean, deviance = assess(problem.start() if start is None else start)
    iteration, probing, x = 0, False, problem.x
    if x.n_rows * x.n_columns <= _COPIED_CELLS:
        x = x.compact()
    while True:
        iteration += 1
        before, previous = linear, deviance
        residuals, weights = problem.working(linear, mean)
        if probing:
            # The floor under a weight would let one very far row hold the fit back.
            weights[problem.edge & (abs(problem.y - mean) < 2 * SMALLEST_MEAN)] *= SMALLEST_MEAN
        target = linear - problem.offset + residuals
        solution = least_squares(x, target, weights, problem.intercept)
        linear, mean, deviance = assess(solution.predict(x) + problem.offset)
        converged = has_converged(deviance, previous, epsilon)
        probing |= converged
        fit = IrlsStep(solution, before, linear, deviance, iteration, converged)
        yield fit, linear - before, residuals
        # R keeps a step that makes the fit worse, and can then fly off. The start is no model.
        limit = math.inf if iteration == 1 or converged else previous
        for _ in range(_HALVINGS):
            if deviance <= limit and deviance < math.inf:
                break
            linear, mean, deviance = assess((linear + before) / 2)


def null_deviance(problem: GlmProblem) -> float:
    """Give the deviance with no predictors: only the intercept and the offset, if any."""
    y, family = problem.y, problem.family
    if not problem.intercept:
        with np.errstate(divide="ignore"):
            mean = family.mean(np.zeros(len(y)) + problem.offset)
    elif isinstance(problem.offset, np.ndarray):
        return irls(evolve(problem, x=Matrix((), len(y)))).deviance
    else:
        average = np.average(y, weights=np.broadcast_to(problem.weights, y.shape))
        if (y == y[0]).all():
            return 0.0
        mean = np.array([average])
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(problem.deviances(mean).sum())
