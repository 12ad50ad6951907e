"""Confidence intervals by profile likelihood, interpolated on R's grid so that they equal R's."""

import math

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.errors import FitError
from pytidycv.core.matrix import Matrix
from pytidycv.engines.linear.irls import GlmProblem, irls
from pytidycv.engines.linear.least_squares import LeastSquaresSolution

_MOST_POINTS_A_SIDE = 9


def profile_bounds(
    problem: GlmProblem,
    solution: LeastSquaresSolution,
    dispersion: float,
    test_df: float,
    level: float,
) -> tuple[Floats, Floats]:
    """Give each coefficient's bounds; NaN if it is aliased, or if the profile is too flat."""
    from scipy import special

    cutoff = float(special.ndtri((1 + level) / 2))
    furthest = float(special.stdtrit(test_df, 1 - (1 - level) / 8))
    estimates, variances = solution.estimates(), dispersion * solution.unscaled_variances()
    columns = [np.ones(len(problem.y))] * problem.intercept + list(problem.x.dense().T)
    best = solution.predict(problem.x) + problem.offset
    least = problem.deviances(problem.family.mean(best)).sum()
    bounds = np.full((2, len(estimates)), np.nan)
    for held in solution.kept.tolist() if dispersion > 0 else ():
        free = [columns[k] for k in solution.kept if k != held and k >= problem.intercept]
        others = evolve(
            problem, x=Matrix.of_columns(free, len(best)), intercept=problem.intercept and held > 0
        )
        spacing = math.sqrt(variances[held]) * furthest / 5
        roots = {0: 0.0}
        for side in (-1, 1):
            linear = best
            for point in range(side, side * (_MOST_POINTS_A_SIDE + 1), side):
                offset = problem.offset + (estimates[held] + point * spacing) * columns[held]
                try:
                    fit = irls(evolve(others, offset=offset), start=linear)
                except FitError:
                    break
                excess = max(fit.deviance - least, 0) / dispersion
                linear, roots[point] = fit.linear, side * math.sqrt(excess)
                if abs(roots[point]) >= furthest:
                    break
        if len(points := sorted(roots)) < 3:
            continue
        places, curve = _trace_spline(np.array([roots[point] for point in points]))
        order = curve.argsort(kind="stable")
        found = np.interp([-cutoff, cutoff], curve[order], places[order], np.nan, np.nan)
        bounds[:, held] = estimates[held] + (found + points[0]) * spacing
    return bounds[0], bounds[1]


def _trace_spline(values: Floats) -> tuple[Floats, Floats]:
    """Trace the cubic spline through values at 0, 1, 2..., at three times as many places.

    At each end it has the third derivative of the cubic through the four nearest points
    (Forsythe, Malcolm and Moler), which scipy does not offer.
    """
    count = len(values)
    system = 4 * np.eye(count) + np.eye(count, k=1) + np.eye(count, k=-1)
    system[0, :2] = system[-1, -2:] = -1, 1
    third = np.diff(values, 3) if count > 3 else np.zeros(1)
    bends = np.linalg.solve(system, np.concatenate([third[:1], 6 * np.diff(values, 2), third[-1:]]))
    places = np.linspace(0, count - 1, 3 * count)
    left = np.minimum(places.astype(int), count - 2)
    ends = ((left, left + 1 - places), (left + 1, places - left))
    return places, np.sum([values[k] * t + bends[k] * (t**3 - t) / 6 for k, t in ends], axis=0)
