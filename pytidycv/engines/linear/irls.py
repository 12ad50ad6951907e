"""Iteratively reweighted least squares, which takes R's steps and can tell separation."""

import math
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import islice

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.matrix import Matrix
from pytidycv.engines.inputs import own_rows
from pytidycv.engines.linear.families import SMALLEST_MEAN, Family
from pytidycv.engines.linear.least_squares import Solution, least_squares

EPSILON = 1e-8
MAXIT = 25
# Steps taken past R's last, to tell a slow approach to the optimum from a flight to infinity.
_PROBES = 10
_HALVINGS = 60


@frozen(eq=False)
class Problem:
    family: Family
    x: Matrix
    intercept: bool
    y: Floats
    # 1 and 0 where there are none.
    weights: Floats | float
    offset: Floats | float

    @cached_property
    def _saturated(self) -> Floats:
        return self.family.saturated(self.y)

    @cached_property
    def edge(self) -> Bools:
        return self.family.at_edge(self.y)

    def copied(self) -> "Problem":
        y, weights, offset = copy(self.y), copy(self.weights), copy(self.offset)
        return evolve(self, x=own_rows(self.x), y=y, weights=weights, offset=offset)

    def deviances(self, mean: Floats) -> Floats:
        deviances = self.family.kernel(self.y, mean)
        deviances -= self._saturated
        deviances *= -2 * self.weights
        return deviances

    def working(self, linear: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """Give the residuals and weights of the least squares that stands in for the likelihood."""
        variance = self.family.variance(mean)
        slope = self.family.slope(linear, variance)
        residuals, weights = self.y - mean, slope / variance
        residuals /= slope
        weights *= slope
        weights *= self.weights
        return residuals, weights


@frozen(eq=False)
class Fit:
    solution: Solution
    # Those that the solution was found with.
    weights: Floats
    # With the offset.
    linear: Floats
    deviance: float
    iterations: int
    converged: bool
    separated: bool = False


def irls(
    problem: Problem, epsilon: float = EPSILON, maxit: int = MAXIT, start: Floats | None = None
) -> Fit:
    """Stop where R does, unless the next steps show that it stops short of a finite optimum."""
    steps = _steps(problem, epsilon, start)
    stopped, move, residuals = next(
        step for step in steps if step[0].converged or step[0].iterations == maxit
    )
    fit, probes = stopped, islice(steps, _PROBES + max(MAXIT - stopped.iterations, 0) // 2)
    while True:
        # A step leaves weighted residuals that are orthogonal to the columns. If all keep their
        # signs, no direction can improve every row at once: the optimum is finite.
        gain = np.divide(move, residuals, out=np.zeros_like(move), where=problem.edge)
        if gain.max(initial=0) < 0.9 and len(fit.solution.kept) >= len(stopped.solution.kept):
            if fit.converged or not stopped.converged:
                return fit if stopped.converged else stopped
        elif _only_improves(problem, move, residuals):
            break
        if (probe := next(probes, None)) is None:
            break
        fit, move, residuals = probe
    return evolve(stopped, separated=True)


def _only_improves(problem: Problem, move: Floats, residuals: Floats) -> bool:
    """Whether a step harms no row, so that it could be repeated for ever."""
    harm = np.where(problem.edge, -move * np.sign(residuals), abs(move))
    return bool(harm.max() < 1e-10 * abs(move).max())


def _steps(
    problem: Problem, epsilon: float, start: Floats | None
) -> Iterator[tuple[Fit, Floats, Floats]]:
    """Yield each fit, its change in the linear predictor, and the residuals that it aimed at."""

    def assessed(linear: Floats) -> tuple[Floats, Floats, float]:
        mean = problem.family.mean(linear)
        return linear, mean, float(problem.deviances(mean).sum())

    linear, mean, deviance = assessed(
        problem.family.start(problem.y, problem.weights) if start is None else start
    )
    iteration, probing = 0, False
    while True:
        iteration += 1
        before, previous = linear, deviance
        residuals, weights = problem.working(linear, mean)
        if probing:
            # The floor under a weight would let one very far row hold the fit back.
            weights[problem.edge & (abs(problem.y - mean) < 2 * SMALLEST_MEAN)] *= SMALLEST_MEAN
        target = linear - problem.offset + residuals
        solution = least_squares(problem.x, target, weights, problem.intercept)
        linear, mean, deviance = assessed(solution.predict(problem.x) + problem.offset)
        converged = abs(deviance - previous) < epsilon * (abs(deviance) + 0.1)
        probing |= converged
        fit = Fit(solution, weights, linear, deviance, iteration, converged)
        yield fit, linear - before, residuals
        # R keeps a step that makes the fit worse, and can then fly off. The start is no model.
        limit = math.inf if iteration == 1 or converged else previous
        for _ in range(_HALVINGS):
            if deviance <= limit:
                break
            linear, mean, deviance = assessed((linear + before) / 2)


def null_deviance(problem: Problem) -> float:
    """Give the deviance with no predictors: only the intercept and the offset, if any."""
    y, family = problem.y, problem.family
    if not problem.intercept:
        mean = family.mean(np.zeros(len(y)) + problem.offset)
    elif isinstance(problem.offset, np.ndarray):
        return irls(evolve(problem, x=Matrix((), len(y)))).deviance
    else:
        average = np.average(y, weights=np.broadcast_to(problem.weights, y.shape))
        if family.at_edge(np.array([average]))[0] and (y == average).all():
            return 0.0
        mean = np.array([average])
    return float(problem.deviances(mean).sum())
