"""The dual problem of a support vector machine, solved in slices that Ctrl-C can come between.

Minimise `b'Kb / 2 - targets'b` over coefficients `b` that lie within bounds and add up to 0. The
residuals `targets - Kb` are its downhill slopes. Steps, stopping rule and the single precision of
`K` are those that Chang and Lin (2011) describe for LIBSVM, on which kernlab is built.
"""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError, warn
from pytidycv.engines.inputs import LARGEST_SINGLE
from pytidycv.engines.svm.kernels import KernelFunction
from pytidycv.engines.svm.smo import KernelRows, add_rows, fill_rows, take_steps

_CACHED_CELLS = 2**26
# With this many columns, one product of matrices makes all rows sooner than they come singly.
_WIDE, _ROWS_AT_ONCE = 24, 96
# Steps between looks at which coefficients can be set aside; fewer if they would take a second.
_SLICE_STEPS, _LONG_SLICE_CELLS, _MOST_SLICE_CELLS = 1000, 10**6, 2**30
_MOST_STEPS = 10**8
# Scores whose whole range is below this many tolerances are put in order by the stopping rule.
_FAINT = 10
_LEAST_TOLERANCE = 1e-14
# Where the best scores are all equal, as for a useless linear machine, refining would never end.
_REFINING_STEPS_PER_ROW = 20


@frozen(eq=False)
class KernelMachine:
    """A row's score is the intercept, plus its kernel with each support row times a coefficient."""

    # Positions among the training rows. In regression one may come twice.
    support: Ints
    coefficients: Floats
    intercept: float
    # Whether the scores hardly differ, as with a tiny cost or a nearly constant kernel.
    faint: bool


class DualSolver:
    """Fits machines to any of the training rows. They share the rows of the kernel matrix."""

    def __init__(self, function: KernelFunction, x: Floats, cost: float, tolerance: float) -> None:
        self.cost, self.tolerance = cost, tolerance
        left, right = function.factorise(x, x)
        with np.errstate(over="ignore"):
            diagonal = function.evaluate(np.einsum("ij,ji->i", left, right))
        if not diagonal.max() < LARGEST_SINGLE:
            raise FitError(
                "The support vector machine's kernel gives numbers too large to compute with. "
                "Rescale the predictors, or in svm_poly() lower `degree` or `scale_factor`."
            )
        # A constant in the kernel changes no solution, but could use up all of single precision.
        nearly_constant = function.scale * np.einsum("ij,ij->i", x, x).max() < 1e-3
        constant = float(nearly_constant and (function.offset or not function.degree))
        self.diagonal = diagonal - constant
        slots = min(len(x), max(_CACHED_CELLS // len(x), 2))
        values = np.empty((slots, len(x)), np.float32)
        slot_of, row_in = np.full(len(x), -1), np.full(slots, -1)
        left, next_slot = np.ascontiguousarray(left), np.zeros(1, np.intp)
        self.cache = KernelRows(
            left, right, function.degree, constant, values, slot_of, row_in, next_slot
        )
        if slots == len(x) and x.shape[1] >= _WIDE:
            for start in range(0, slots, _ROWS_AT_ONCE):
                fill_rows(self.cache, start, left[start : start + _ROWS_AT_ONCE] @ right)

    def separate(self, rows: Ints, is_positive: Bools) -> KernelMachine:
        """Fit a classifier whose scores are positive for the marked rows."""
        return self._solve(rows, np.where(is_positive, 1.0, -1.0), is_positive)

    def regress(self, y: Floats, margin: float) -> KernelMachine:
        """Fit a regression. Each row has one coefficient for each side of the margin."""
        rows = np.tile(np.arange(len(y)), 2)
        return self._solve(rows, np.append(y - margin, y + margin), np.arange(len(rows)) < len(y))

    def score(self, machine: KernelMachine, rows: Ints) -> Floats:
        """Give a machine's scores for some training rows."""
        return self._combine_rows(machine.support, machine.coefficients)[rows] + machine.intercept

    def _solve(self, rows: Ints, targets: Floats, is_positive: Bools) -> KernelMachine:
        upper = self.cost * is_positive
        state = np.array([0 * targets, targets, upper - self.cost, upper, self.diagonal[rows]])
        coefficients, residuals, lower, upper, _ = state
        tolerance = self.tolerance
        converged = self._descend(rows, state, tolerance, _MOST_STEPS)
        if not converged:
            warn(
                f"The support vector machine did not converge in {_MOST_STEPS:,} steps. Lower "
                "`cost`, or rescale the predictors."
            )
        while converged and tolerance > _LEAST_TOLERANCE:
            if not 0 < (spread := np.ptp(targets - residuals)) < _FAINT * tolerance:
                break
            tolerance = max(spread * min(self.tolerance, 1e-3), _LEAST_TOLERANCE)
            converged = self._descend(rows, state, tolerance, _REFINING_STEPS_PER_ROW * len(rows))
        free = (lower < coefficients) & (coefficients < upper)
        intercept = residuals[free].mean() if free.any() else np.mean(_extreme_residuals(state))
        used = coefficients != 0
        return KernelMachine(
            rows[used], coefficients[used], float(intercept), tolerance != self.tolerance
        )

    def _descend(self, rows: Ints, state: Floats, tolerance: float, most_steps: int) -> bool:
        """Take steps until the stopping rule holds, and say whether they converged.

        Coefficients that seem settled are set aside. All come back once when the end is near, and
        whenever those that remain have converged.
        """
        steps, end_is_near, count = 0, False, min(len(rows), _SLICE_STEPS)
        allowed = count = min(count, _MOST_SLICE_CELLS // self.cache.left.size + 1)
        active, part, reached = np.arange(len(rows)), state.copy(), state[0].copy()
        while steps < most_steps:
            taken = take_steps(self.cache, rows[active].astype(np.uintp), part, tolerance, allowed)
            steps, reached[active] = steps + taken, part[0]
            greatest, least = _extreme_residuals(part)
            converged, near = taken < allowed, greatest - least <= 10 * tolerance
            if converged or (near and not end_is_near) or steps >= most_steps:
                if len(active) < len(rows):
                    state[1] -= self._combine_rows(rows, reached - state[0])[rows]
                state[0], state[1, active] = reached, part[1]
                if converged and np.subtract(*_extreme_residuals(state)) < tolerance:
                    return True
                active, part = np.arange(len(rows)), state.copy()
            if converged:
                allowed = 1
                continue
            end_is_near |= near
            coefficients, residuals, lower, upper, _ = part
            settled = (coefficients == upper) & (residuals > greatest)
            settled |= (coefficients == lower) & (residuals < least)
            part, active = part.compress(~settled, axis=1), active[~settled]
            # A long run on few coefficients would otherwise spend its time here, in Python.
            allowed = max(count, min(steps // 50, _LONG_SLICE_CELLS // len(active)))
        return False

    def _combine_rows(self, rows: Ints, times: Floats) -> Floats:
        totals, used = np.zeros(len(self.diagonal)), np.flatnonzero(times)
        slices = len(used) * self.cache.left.size // _MOST_SLICE_CELLS + 1
        for some in np.array_split(used, slices):
            add_rows(self.cache, rows[some], times[some], totals)
        return totals


def _extreme_residuals(state: Floats) -> tuple[float, float]:
    """Give the greatest of the coefficients that can rise, and the least of those that can fall."""
    coefficients, residuals, lower, upper, _ = state
    return (
        residuals[coefficients < upper].max(initial=-np.inf),
        residuals[coefficients > lower].min(initial=np.inf),
    )
