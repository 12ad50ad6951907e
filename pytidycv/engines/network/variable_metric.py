"""The variable metric method of Nash (Compact Numerical Methods, 1990, algorithm 21).

`nnet` stops it after a count of steps, long before a minimum. Another optimiser would then give
another model, and `epochs` would mean something else.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dnrm2, dsymv, dsyr2

from pytidycv.core.arrays import Floats

_SHORTENING, _ENOUGH_GAIN = 0.2, 1e-4
# A move that is lost when added to this is no move.
_YARDSTICK = 10.0


@np.errstate(over="ignore", invalid="ignore")
def minimise(
    evaluate: Callable[[Floats], float],
    differentiate: Callable[[Floats], Floats],
    point: Floats,
    most_gradients: int,
    abstol: float,
    reltol: float,
) -> tuple[Floats, float]:
    """Take BFGS steps with backtracking; give the last point and its value.

    The inverse Hessian starts afresh when a step fails or gains nothing, and after twice as many
    steps as there are unknowns. If a step from a fresh start fails too, the search is over.
    `differentiate` is only ever called for the point that was evaluated last.
    """
    value = evaluate(point)
    gradient, n_gradients, age = differentiate(point), 1, 0
    while n_gradients < most_gradients:
        if not age:
            inverse = np.eye(len(point), order="F")
        direction = dsymv(-1.0, inverse, gradient)
        slope, before, moved = float(direction @ gradient), value, False
        length = 1.0
        # Steps that are this short might be lost in rounding.
        doubtful = (
            1e-15 * (_YARDSTICK + dnrm2(point)) * len(point) / dnrm2(direction) if slope else 0
        )
        while -np.inf < slope < 0:
            trial = point + length * direction
            if length < doubtful and (_YARDSTICK + trial == _YARDSTICK + point).all():
                break
            reached = evaluate(trial)
            if moved := reached <= before + slope * length * _ENOUGH_GAIN:
                point, value = trial, reached
                break
            length *= _SHORTENING
        if not (moved and value > abstol and before - value > reltol * (abs(before) + reltol)):
            if not age:
                break
            age = 0
            continue
        step, change = length * direction, -gradient
        gradient, n_gradients = differentiate(point), n_gradients + 1
        change += gradient
        curvature = step @ change
        age = age + 1 if curvature > 0 and age < 2 * len(point) else 0
        if age:
            image = dsymv(1.0, inverse, change)
            other = (1 + image @ change / curvature) / 2 * step - image
            inverse = dsyr2(1 / curvature, step, other, a=inverse, overwrite_a=True)
    return point, value
