"""Choosing the smoothing parameters: Newton's method on their logarithms (Wood 2004, 2011)."""

import math

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.errors import DataError, warn
from pytidycv.engines.additive.criteria import Criterion, Gcv
from pytidycv.engines.additive.penalised import PenalisedFit

_MOST_STEPS = 200
_MOST_HALVINGS = 15
_LONGEST_STEP = 5.0
# How far a logarithm may go from its start: well past a straight line, and past no penalty.
_REACH = 35.0


@frozen(eq=False)
class _Trial:
    logs: Floats
    fit: PenalisedFit
    score: float


@frozen(eq=False)
class SmoothnessSearch:
    criterion: Criterion
    # A row for each penalty, at its starting or its given smoothing parameter.
    penalties: Floats
    # Which of them are to be estimated.
    free: Bools

    def run(self) -> PenalisedFit:
        best = self._start()
        if not self.free.any():
            return best.fit
        descend = self._descend_gcv if isinstance(self.criterion, Gcv) else self._descend_newton
        return descend(best).fit

    def _try(self, logs: Floats, near: _Trial | None) -> _Trial:
        logs, penalties = logs.clip(-_REACH, _REACH), self.penalties.copy()
        penalties[self.free] *= np.exp(logs)[:, None]
        fit = self.criterion.likelihood.fit(penalties, near.fit if near else None)
        return _Trial(logs, fit, self.criterion.score(fit))

    def _start(self) -> _Trial:
        """Smooth more heavily than planned, if the rows are too few for a score."""
        for level in np.arange(0, _REACH, 2):
            trial = self._try(np.full(self.free.sum(), level), None)
            if math.isfinite(trial.score) or not self.free.any():
                return trial
        raise DataError(
            f"{self.criterion.n_rows:,} rows are too few to choose the smoothness of this model. "
            "Use fewer terms, or a lower `adjust_deg_free`."
        )

    def _derivatives(self, trial: _Trial) -> tuple[Floats, Floats]:
        gradient, hessian = self.criterion.derivatives(trial.fit)
        return gradient[self.free], hessian[self.free][:, self.free]

    def _step_downhill(
        self, best: _Trial, step: Floats, tries: int = _MOST_HALVINGS
    ) -> _Trial | None:
        """Halve a step until it lowers the score."""
        step = step * min(1, _LONGEST_STEP / abs(step).max())
        for halvings in range(tries):
            trial = self._try(best.logs + step / 2**halvings, best)
            if trial.score < best.score:
                return trial
        return None

    def _descend_gcv(self, best: _Trial) -> _Trial:
        """Take Newton's step where the score is convex, and the steepest where not (Wood 2004)."""
        for _ in range(_MOST_STEPS):
            gradient, hessian = self._derivatives(best)
            if not gradient.any():
                return best
            curvatures, axes = np.linalg.eigh(hessian)
            trial = None
            if curvatures[0] > 0:
                trial = self._step_downhill(best, -axes @ (gradient @ axes / curvatures), 3)
            trial = trial or self._step_downhill(best, -gradient / abs(gradient).max())
            if trial is None:
                break
            gain, best = best.score - trial.score, trial
            # The first bound is mgcv's tolerance; the second holds for outcomes in small units.
            if gain < min(1e-7 * (1 + best.score), 1e-5 * best.score):
                break
        # Newton's method only creeps towards a parameter whose best value is infinite.
        for direction in -2 * np.diag(np.sign(self._derivatives(best)[0])):
            for _ in range(5):
                if (trial := self._try(best.logs + direction, best)).score >= best.score:
                    break
                best = trial
        return best

    def _descend_newton(self, best: _Trial) -> _Trial:
        """Take Newton's steps, with any negative curvature turned positive (Wood 2011)."""
        gain = math.inf
        for _ in range(_MOST_STEPS):
            gradient, hessian = self._derivatives(best)
            tolerance = 1e-6 * (1 + abs(best.score))
            if not gradient.any() or (abs(gradient).max() < tolerance and gain < tolerance):
                return best
            curvatures, axes = np.linalg.eigh(hessian)
            sizes = np.maximum(abs(curvatures), abs(curvatures).max() * 1e-11)
            trial = self._step_downhill(best, -axes @ (gradient @ axes / sizes))
            if trial is None:
                return best
            gain, best = best.score - trial.score, trial
        warn("The search for the best smoothness did not converge. Use fewer terms or a lower `k`.")
        return best
