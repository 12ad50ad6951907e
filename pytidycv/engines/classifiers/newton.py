"""Newton's method for the multinomial likelihood."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, row_blocks
from pytidycv.engines.likelihoods import MULTINOMIAL_FAMILY
from pytidycv.engines.linear.together import hessian_sums

# A last step that moves no linear predictor further than this leaves an error of its square.
_LAST_MOVE = 1e-5
# The likelihood is flat once a step promises less than this, for rows of average weight.
_FLAT = 1e-7
# Steps taken from there, to tell a slow approach to the optimum from a flight to infinity.
_PROBES = 8
_HALVINGS = 40
# A rough start is found from one row in this many.
_SAMPLING = 11
_SAMPLE_STEPS = 10


@frozen(eq=False)
class MultinomialObjective:
    """The negative log-likelihood, plus `c @ ridge @ c` for each class's coefficients `c`."""

    # Shaped (columns, rows): about orthonormal under the weights.
    columns: Floats
    # Indicators of the classes after the first.
    y: Floats
    weights: Floats
    ridge: Floats

    def value(self, coefficients: Floats, linear: Floats) -> float:
        penalty = ((coefficients @ self.ridge) * coefficients).sum()
        return float(MULTINOMIAL_FAMILY.losses(linear, self.y) @ self.weights + penalty)

    def derivatives(self, linear: Floats) -> tuple[Floats, Floats]:
        """Give the log-likelihood's gradient and its information matrix, with no penalty."""
        size = len(self.y) * len(self.columns)
        gradient, information = np.zeros((len(self.y), len(self.columns))), np.zeros((size, size))
        for rows in row_blocks(len(self.weights), 2 * size):
            columns, weights = self.columns[:, rows], self.weights[rows]
            mean = MULTINOMIAL_FAMILY.mean(linear[:, rows])
            gradient += ((self.y[:, rows] - mean) * weights) @ columns.T
            sums = hessian_sums(MULTINOMIAL_FAMILY, mean[None], weights[None], columns)
            information += sums.reshape(size, size)
        return gradient, information


@frozen(eq=False)
class MultinomialOptimum:
    # Shaped (classes after the first, columns).
    coefficients: Floats
    value: float
    # From just before the last step.
    information: Floats
    iterations: int
    converged: bool
    separated: bool = False


def find_optimum(objective: MultinomialObjective, maxit: int) -> MultinomialOptimum:
    """Find the optimum; if it is at infinity, stop where the likelihood becomes flat."""
    flat = None
    for optimum, promise in _take_steps(objective):
        if optimum.converged:
            break
        if flat is None and promise < _FLAT * objective.weights.mean():
            flat = optimum
        if flat is not None and optimum.iterations >= flat.iterations + _PROBES:
            return evolve(flat, converged=True, separated=not objective.ridge.any())
        if flat is None and optimum.iterations >= maxit:
            break
    return optimum


def _find_start(objective: MultinomialObjective) -> Floats:
    """Begin from zero or, where rows are plentiful, from the optimum of a sample of them."""
    zeros = np.zeros((len(objective.y), len(objective.columns)))
    if len(objective.weights) < _SAMPLING * max(50 * zeros.size, 1000):
        return zeros
    columns, y = objective.columns[:, ::_SAMPLING].copy(), objective.y[:, ::_SAMPLING].copy()
    weights = objective.weights[::_SAMPLING] * _SAMPLING
    rough = find_optimum(evolve(objective, columns=columns, y=y, weights=weights), _SAMPLE_STEPS)
    # A sample that misses a rare level knows nothing of it.
    known = np.linalg.eigvalsh(rough.information)[0] > 1e-3
    return rough.coefficients if rough.converged and known else zeros


def _take_steps(objective: MultinomialObjective) -> Iterator[tuple[MultinomialOptimum, float]]:
    """Yield where each step ends, and the gain that it promised."""
    outputs, width = len(objective.y), len(objective.columns)
    coefficients = _find_start(objective)
    linear = coefficients @ objective.columns
    value, iteration = objective.value(coefficients, linear), 0
    # The last term keeps a direction solvable after separation has flattened it.
    added = np.kron(np.eye(outputs), 2 * objective.ridge + 1e-15 * np.eye(width))
    while True:
        iteration += 1
        gradient, information = objective.derivatives(linear)
        gradient -= 2 * coefficients @ objective.ridge
        step = np.linalg.solve(information + added, gradient.ravel()).reshape(outputs, width)
        move, promise = step @ objective.columns, float(np.vdot(gradient, step))
        converged = bool(abs(move).max() < _LAST_MOVE)
        for _ in range(_HALVINGS):
            reached = objective.value(coefficients + step, linear + move)
            if reached <= value * (1 + 1e-12):
                break
            step, move = step / 2, move / 2
        coefficients, linear, value = coefficients + step, linear + move, reached
        yield MultinomialOptimum(coefficients, value, information, iteration, converged), promise
