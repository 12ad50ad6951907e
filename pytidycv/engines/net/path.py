"""glmnet's path: which penalties it has, where it stops, and how R reads between them."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats
from pytidycv.engines.net.problem import NetCoefficients, NetProblem
from pytidycv.engines.net.state import GAUSSIAN, GRAM, POISSON

# glmnet's defaults. Its first fit is at a huge penalty, which in ridge is not the one it reports.
_HUGE = 9.9e35
_SHORTEST = 5
_MOST_EXPLAINED = 0.999
_LEAST_GAIN = 1e-5
# Penalties solved between two looks at whether to stop.
_STRIDE = 10


@frozen(eq=False)
class PenaltyPath:
    # Falling.
    penalties: Floats
    coefficients: NetCoefficients
    # The share of the null deviance that each explains.
    explained: Floats
    # Per unit of weight.
    null_deviance: float

    def interpolate(self, amounts: Sequence[float] | Floats) -> NetCoefficients:
        """Mix the answers at the penalties on either side. Beyond an end, give that end's."""
        last, known = len(self.penalties) - 1, self.coefficients
        places = np.interp(-np.asarray(amounts), -self.penalties, np.arange(last + 1))
        above = places.astype(int)
        below, shares = np.minimum(above + 1, last), (places - above)[:, None]
        slopes = known.slopes[above] * (1 - shares[..., None])
        slopes += known.slopes[below] * shares[..., None]
        return evolve(
            known,
            constants=known.constants[above] * (1 - shares) + known.constants[below] * shares,
            slopes=slopes,
            converged=known.converged[above] & known.converged[np.ceil(places).astype(int)],
        )


def trace_path(problem: NetProblem, penalties: Floats, *, is_default: bool) -> PenaltyPath:
    """Solve at some falling penalties. glmnet's default ones end once the fit stops improving."""
    amounts = np.concatenate([[_HUGE], penalties[1:]]) if is_default else penalties
    descent, null = problem.start_descent(), problem.null_deviance()
    answers, explained, end = [], np.empty(0), None
    cheap = problem.loss.kind == GRAM and len(problem.loss.x) < 100
    stride = 10 * _STRIDE if cheap else _STRIDE
    while end is None and len(explained) < len(amounts):
        answers.append(descent.solve(amounts[len(explained) :][:stride]))
        deviances = problem.deviances(answers[-1][0])
        explained = np.concatenate([explained, (null - deviances) / (null or 1)])
        end = _find_end(problem.loss.kind, explained) if is_default else None
    points, converged = (np.concatenate(parts)[:end] for parts in zip(*answers, strict=True))
    coefficients = problem.unscale(points, converged, descent.steps)
    return PenaltyPath(penalties[:end], coefficients, explained[:end], null)


def _find_end(kind: int, explained: Floats) -> int | None:
    """Give the length at which glmnet stops the path, by its rule for each kind of outcome."""
    latest = explained[_SHORTEST - 1 :]
    back = _SHORTEST - 1 if kind == POISSON else 1
    gains = latest - explained[_SHORTEST - 1 - back :][: len(latest)]
    least = {GRAM: latest, GAUSSIAN: latest, POISSON: 10 * latest}.get(kind, 1) * _LEAST_GAIN
    done = (gains < least) | (latest > _MOST_EXPLAINED)
    return _SHORTEST + int(done.argmax()) if done.any() else None
