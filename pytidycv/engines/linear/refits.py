"""R's iterations for many resamples at once, so that each model is the one that a refit gives.

Standard errors come from the weights of the step at which R stops, so reaching the optimum by
another path would not give them. The steps do not depend on the basis of the columns.
"""

from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats, Ints
from pytidycv.engines.base import SharedJob
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.linear.glm_model import GlmModel
from pytidycv.engines.linear.irls import MAXIT, SAFE_GAIN, GlmProblem, has_converged
from pytidycv.engines.linear.least_squares import LeastSquaresSolution
from pytidycv.engines.linear.together import count_rows, hessian_sums

# The most rows times columns times resamples that are worked on at once.
_BATCH_CELLS = 2**16


def refit_in_batches(
    job: SharedJob,
    resamples: Ints,
    problem: GlmProblem,
    whole: LeastSquaresSolution,
    classes: PresentClasses | None,
    epsilon: float,
) -> Callable[[int], GlmModel | None]:
    """Give a function from a position in `resamples` to its model; None if it needs a plain fit."""
    # Most runs ask for no model, so nothing is computed until one does.
    whiten = cache(lambda: whole.whiten(job.training.design.x))
    origin = np.append(whole.shift[:-1], 0.0)
    size = max(_BATCH_CELLS // (len(whole.whitening) * len(problem.y)), 1)

    @lru_cache(maxsize=1)
    def batch(number: int) -> tuple[Ints, Floats, Floats, Floats]:
        columns = whiten()
        counts = count_rows(job, resamples[number * size : (number + 1) * size]).astype(float)
        steps, before, after, hessians = _iterate_batch(
            problem, columns, counts * problem.weights, epsilon
        )
        whitening = np.linalg.inv(np.linalg.cholesky(hessians)) @ whole.whitening
        return steps, before @ columns + problem.offset, after @ whole.whitening, whitening

    def model(position: int) -> GlmModel | None:
        try:
            parts = batch(position // size)
        except np.linalg.LinAlgError:
            return None
        steps, before, coefficients, whitening = (part[position % size] for part in parts)
        if not steps:
            return None
        rows = job.training_positions(resamples[position])
        solution = evolve(whole, shift=origin, coefficients=coefficients, whitening=whitening)
        training = job.training.take(rows)
        return GlmModel(problem.family, training, solution, classes, before[rows], int(steps))

    return model


@np.errstate(all="ignore")
def _iterate_batch(
    problem: GlmProblem, columns: Floats, weights: Floats, epsilon: float
) -> tuple[Ints, Floats, Floats, Floats]:
    """Give each resample's number of steps, and its last step's start, end and Hessian.

    The number is 0 where a plain fit would halve a step, or look further for separation.
    """
    family, y, (count, width) = problem.family, problem.y, (len(weights), len(columns))
    steps, hessians = np.zeros(count, dtype=int), np.tile(np.eye(width), (count, 1, 1))
    before, after = np.zeros((2, count, width))
    mean, active = family.mean(problem.start()), np.arange(count)
    deviance = weights @ family.deviances(y, mean)
    # The start is no model, so the first step aims at all of it and not only at the residuals.
    pulls = y - mean + family.variance(mean) * (problem.start() - problem.offset)
    means = np.broadcast_to(mean, weights.shape)
    for step in range(1, MAXIT + 1):
        hessian = hessian_sums(family, means[:, None], weights, columns).reshape(-1, width, width)
        moves = np.linalg.solve(hessian, ((weights * pulls) @ columns.T)[..., None])[..., 0]
        before[active] = after[active]
        after[active] += moves
        previous, earlier = deviance, means
        means = family.mean(after[active] @ columns + problem.offset)
        deviance = np.einsum("ij,ij->i", weights, family.deviances(y, means))
        converged = has_converged(deviance, previous, epsilon)
        if step > 1 and converged.any():
            aims = (y - earlier[converged]) / family.variance(earlier[converged])
            counted = problem.edge & (weights[converged] > 0)
            gains = (moves[converged] @ columns / aims).max(axis=1, where=counted, initial=0)
            steps[active[converged]] = step * (gains < SAFE_GAIN)
            hessians[active[converged]] = hessian[converged]
        going = ~converged & ((deviance <= previous) | (step == 1))
        if not going.any():
            break
        if not going.all():
            active, weights, means, deviance = (
                x[going] for x in (active, weights, means, deviance)
            )
        pulls = y - means
    return steps, before, after, hessians
