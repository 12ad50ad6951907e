"""The compiled solver: an active-set quasi-Newton method for a loss with lasso and ridge penalties.

It minimises loss + amount * (lasso @ abs(b) + ridge @ b**2 / 2) at each of some falling amounts.
Once it is known which coefficients are zero and what signs the others have, the objective is
smooth. Each step is Newton's on that guess, with a curvature that is renewed only when that pays;
a coefficient leaves when it reaches zero, and enters when its slope passes its penalty. So
collinear columns, on which coordinate descent crawls, cost no more than any others.
"""

import math
from typing import Any

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.net.curvature import (
    deactivate,
    divide_by_curvature,
    extend_factor,
    hold_curvature,
)
from pytidycv.engines.net.losses import screen_columns, try_step
from pytidycv.engines.net.state import GRAM, CoefficientArrays, CurvatureArrays, RowArrays

# The solver returns after about this many multiplications, so that Ctrl-C is heard.
_MOST_WORK = 5e8
# The held curvature is never out by more than the exponential of this.
_MOST_DRIFT = 3.0
# The slopes of a last step are within this share of their lasso penalties.
_SETTLED = 1e-5


@subroutine()
def _choose_working(status: Any, values: CoefficientArrays, width: int, amount: float) -> None:
    """Work on the coefficients that are active, or that would enter at this penalty."""
    count = 0
    for output in range(len(values.edges) - 1):
        for column in range(width):
            each = output * width + column
            in_use = values.is_active[each] or values.point[each] != 0
            if in_use or abs(values.slope[each]) >= amount * values.lasso[each]:
                values.working[count], values.columns[count] = each, column
                values.is_redundant[each] = False
                count += 1
        values.edges[output + 1] = count


@subroutine()
def _noise(status: Any, values: CoefficientArrays) -> float:
    """Give the rounding error that a slope may hold."""
    total = 0.0
    for at in range(values.edges[-1]):
        total += abs(values.point[values.working[at]])
    return float(status.tolerance + 1e-15 * total * status.held_variance)


@subroutine()
def _downhill(amount: float, values: CoefficientArrays, each: int) -> float:
    """Give minus the objective's derivative at the point last tried, with the sign that is held."""
    cost = values.ridge[each] * values.tried[each] + values.lasso[each] * values.signs[each]
    return float(values.slope[each] - amount * cost)


@subroutine()
def _admit(status: Any, values: CoefficientArrays, curvature: CurvatureArrays) -> None:
    """Activate the coefficients whose slopes pass their penalties most."""
    excesses, noise = curvature.vectors[0], _noise(status, values)
    count, unsettled, top, status.waiting = 0, 0.0, 0.0, False
    for at in range(status.n_active):
        unsettled += abs(_downhill(status.amount, values, curvature.active[at]))
    for at in range(values.edges[-1]):
        each = values.working[at]
        if values.is_active[each]:
            continue
        excess = abs(values.slope[each]) - status.amount * values.lasso[each]
        if values.point[each] != 0:
            # A step that was to bring it to zero was cut short.
            excess = math.inf
        elif excess > noise + 2 * unsettled * values.is_redundant[each]:
            top = max(top, excess)
        else:
            continue
        values.listed[count], excesses[count] = each, excess
        count += 1
    # Correlated columns pull together, though few of them will stay.
    room, cut, above = 8 + status.n_active // 2, 0.0, count
    while above > room and cut < 0.999 * top:
        cut, above = cut + (top - cut) / 8, 0
        for at in range(count):
            above += excesses[at] > cut
    for at in range(count):
        each = values.listed[at]
        if excesses[at] == math.inf or (excesses[at] > cut and room > 0):
            leading = values.point[each] if values.point[each] != 0 else values.slope[each]
            values.signs[each], values.is_active[each] = math.copysign(1.0, leading), True
            curvature.active[status.n_active] = each
            status.n_active += 1
            status.n_pairs, room = 0, room - 1
        else:
            status.waiting = True


@subroutine()
def _refuse_redundant(status: Any, values: CoefficientArrays, curvature: CurvatureArrays) -> None:
    """Keep out an entering column that others can stand in for, unless it gains where they cannot.

    Of two copies of a column, the first is so the one that enters.
    """
    unsettled = 0.0
    for at in range(status.n_active):
        each = curvature.active[at]
        if values.point[each] != 0 or not values.is_redundant[each]:
            unsettled += abs(_downhill(status.amount, values, each))
    for at in range(status.n_active - 1, -1, -1):
        each = curvature.active[at]
        suspect = values.is_redundant[each] and values.point[each] == 0
        if suspect and abs(_downhill(status.amount, values, each)) <= 2 * unsettled:
            deactivate(status, values, curvature, at)
            status.n_pairs = 0


@subroutine()
def _find_step(status: Any, values: CoefficientArrays, curvature: CurvatureArrays) -> None:
    """Find Newton's step. A coefficient that reaches zero on the way stays there."""
    active, direction, left = curvature.active, curvature.vectors[2], 1.0
    while True:
        for at in range(status.n_active):
            direction[at] = left * _downhill(status.amount, values, active[at])
        divide_by_curvature(status, curvature, direction)
        share, shares = 1.0, curvature.vectors[1]
        for at in range(status.n_active):
            each, shares[at] = active[at], 2.0
            # Without a lasso penalty, a coefficient may pass through zero.
            if direction[at] * values.signs[each] < 0 < status.amount * values.lasso[each]:
                shares[at] = max(-(values.point[each] + values.step[each]) / direction[at], 0.0)
                share = min(share, shares[at])
        if share < 1 and status.n_pairs:
            status.n_pairs = 0
            continue
        for at in range(status.n_active - 1, -1, -1):
            each = active[at]
            values.step[each] += share * direction[at]
            if shares[at] <= share < 1:
                values.step[each] = -values.point[each]
                deactivate(status, values, curvature, at)
        if not share < 1:
            return
        # What remains of the gradient is this share of it, in every coefficient.
        left *= 1 - share


@subroutine()
def _take_step(
    status: Any, rows: RowArrays, values: CoefficientArrays, curvature: CurvatureArrays
) -> None:
    """Take as much of the step as is sure to go downhill, and tell L-BFGS of it.

    Along a step that moves no linear predictor by more than m, the curvature changes by a factor
    of exp(2 m) at most. The derivatives at both ends then show whether the objective fell.
    """
    working, slot = values.working[: values.edges[-1]], status.n_pairs % len(curvature.past_steps)
    steps, changes, active = (
        curvature.past_steps[slot],
        curvature.past_changes[slot],
        curvature.active,
    )
    fall, share = 0.0, 1.0
    for at in range(len(working)):
        fall += values.step[working[at]] * _downhill(status.amount, values, working[at])
    for at in range(status.n_active):
        changes[at] = _downhill(status.amount, values, active[at])
    for _ in range(60):
        status.move, rise = try_step(status, rows, values, share), 0.0
        for at in range(len(working)):
            rise -= values.step[working[at]] * _downhill(status.amount, values, working[at])
        if rise <= abs(fall) / (2 + 2 * status.move):
            break
        share *= min(0.6, 10 / status.move) if status.move < math.inf else 1e-9
    bend, whole = 0.0, True
    for at in range(status.n_active):
        steps[at] = share * values.step[active[at]]
        changes[at] -= _downhill(status.amount, values, active[at])
        bend += steps[at] * changes[at]
    for at in range(len(working)):
        each = working[at]
        whole &= values.is_active[each] or values.step[each] == 0
        values.point[each], values.step[each] = values.tried[each], 0.0
    if whole and bend > 0:
        for at in range(status.n_active):
            steps[at] /= math.sqrt(bend)
            changes[at] /= math.sqrt(bend)
        status.n_pairs += 1
    else:
        status.n_pairs = 0
    for output in range(len(rows.y)):
        for row in range(len(rows.weights)):
            rows.linear[output, row] = rows.tried[output, row]
    status.drift += status.move


@subroutine()
def _is_stale(status: Any, n_rows: int, n_working: int) -> bool:
    """Renew the curvature once the steps that it would have saved have cost as much as it does."""
    drift = status.drift
    if status.has_ridge and status.held_amount != status.amount:
        drift += math.log(status.held_amount / status.amount)
    size = float(min(status.n_active, status.most_columns))
    cost = size**3 / 6 + (0 if status.loss == GRAM else n_rows * size * size / 2)
    if status.steps > 1:
        status.wasted += 2 * (n_rows * (2 * n_working + 30) + size * size) + 20_000
    return bool(drift > _MOST_DRIFT or (status.steps > 0 and drift > 0.02 and status.wasted > cost))


@subroutine()
def _check_gradient(status: Any, values: CoefficientArrays, curvature: CurvatureArrays) -> float:
    """Give 0 if the gradient is all rounding error, 1 if it is small beside the lasso, else 2."""
    noise, grade = _noise(status, values), 0.0
    for at in range(status.n_active):
        each = curvature.active[at]
        size, lasso = (
            abs(_downhill(status.amount, values, each)),
            status.amount * values.lasso[each],
        )
        if not size <= noise:
            grade = max(grade, 1.0 if lasso == 0 or size <= _SETTLED * lasso else 2.0)
    return grade


@kernel()
def follow_path(
    status: Any,
    rows: RowArrays,
    values: CoefficientArrays,
    curvature: CurvatureArrays,
    amounts: Floats,
    points: Floats,
    converged: Bools,
) -> bool:
    """Write the optimum at each amount, from `status.position` on. Call it until all are done.

    It gives True if it stopped because it cannot extend the factor itself.
    """
    (width, n_rows), status.work = rows.x.shape, 0.0
    if not status.started:
        status.started = True
        try_step(status, rows, values, status.work)
    while status.position < len(amounts) and status.work < _MOST_WORK:
        amount = amounts[status.position]
        if amount != status.amount:
            if status.amount == math.inf:
                status.amount = amount
                hold_curvature(status, rows, curvature)
            # The strong rule of Tibshirani and others (2012), which `screen_columns` checks.
            _choose_working(status, values, width, max(2 * amount - status.amount, amount / 2))
            status.amount = amount
        if not status.admitted:
            if _is_stale(status, n_rows, values.edges[-1]):
                hold_curvature(status, rows, curvature)
            _admit(status, values, curvature)
            status.admitted = True
        if status.n_factored < status.n_active:
            if status.woodbury_rounds:
                if not status.n_factored or status.n_active - status.n_factored > 48:
                    return True
            elif status.n_active > min(len(curvature.lower), status.most_columns):
                return True
            extend_factor(status, rows, values, curvature)
            continue
        status.admitted = False
        _refuse_redundant(status, values, curvature)
        grade, length = _check_gradient(status, values, curvature), 0.0
        if grade:
            _find_step(status, values, curvature)
        for at in range(values.edges[-1]):
            length = max(length, abs(values.step[values.working[at]]))
        reached = grade < 2 and length <= status.accuracy and not status.waiting
        if not reached and status.steps < status.most_steps:
            _take_step(status, rows, values, curvature)
            status.steps, status.all_steps = status.steps + 1, status.all_steps + 1
            continue
        for each in range(len(values.point)):
            points[status.position, each] = values.point[each] + reached * values.step[each]
            values.step[each] = 0.0
        if screen_columns(status, rows, values) and reached:
            _choose_working(status, values, width, amount * 0.9)
            continue
        # A gradient that vanishes in full stride, with no penalty, has its optimum at infinity.
        unbounded = not (grade or (amount and status.has_penalty)) and status.move > 0.3
        converged[status.position] = reached and not unbounded
        status.position, status.steps = status.position + 1, 0
    return False
