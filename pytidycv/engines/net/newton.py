"""The compiled solver: an active-set quasi-Newton method for a loss with lasso and ridge penalties.

It minimises loss + amount * (lasso @ abs(b) + ridge @ b**2 / 2) at each of some falling amounts.
Once it is known which coefficients are zero and what signs the others have, the objective is
smooth. Each step is Newton's on that guess, with a curvature that L-BFGS corrects and that is
renewed only when that pays. A coefficient leaves when it reaches zero, and enters when its slope
passes its penalty. So collinear columns, on which coordinate descent crawls, cost no more than any
others.

numba compiles a function again within each one that calls it, so calls are kept shallow.
"""

import math
from typing import Any

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.net.algebra import rotate_factor
from pytidycv.engines.net.curvature import (
    change_rank,
    divide_by_curvature,
    drop_active,
    finish_rows,
    hold_curvature,
    recall_steps,
    write_products,
)
from pytidycv.engines.net.losses import measure_move, screen_columns, try_step
from pytidycv.engines.net.state import GAUSSIAN, GRAM, LINEAR, TRIED

# The solver returns after about this many multiplications, so that Ctrl-C is heard.
_MOST_WORK = 5e8
# The held curvature is never out by more than the exponential of this.
_MOST_DRIFT = 3.0
# The slopes before a last step are within this share of their lasso penalties.
_SETTLED = 1e-5
# A factor that takes more multiplications than this is left to LAPACK, which is 4 times as quick.
_LAPACK_WORK = 4e5
# The rows that the factor gains at once.
_BLOCK = 12


@subroutine()
def _choose_working(status: Any, coefficients: Any, working: Ints, amount: float) -> None:
    """Move to a penalty, and work on the coefficients that are in use or may enter there.

    Those pass the strong rule of Tibshirani and others (2012), and their slopes over the penalty
    are not expected to stay well below it. `screen_columns` checks the others in the end.
    """
    last, count = status.amount, 0
    stride, moves = 1 / amount - 1 / last, amount != last
    least = max(2 * amount - last, amount / 2) if moves else 0.9 * amount
    for each in range(len(coefficients)):
        one = coefficients[each]
        if moves:
            # In least squares the ratio is linear in one over the penalty, until a column enters.
            ratio = abs(one.slope) / last
            trend = (ratio - one.ratio) * stride / status.stride if one.ratio else math.nan
            one.expected, one.ratio = ratio + trend if last < math.inf else math.inf, ratio
        near = abs(one.slope) >= least * one.lasso and not (
            moves and one.expected < 0.9 * one.lasso
        )
        one.is_working = one.is_active or one.value != 0 or near
        if one.is_working:
            working[count], one.is_redundant, one.reach = each, False, math.inf
            count += 1
    status.n_working, status.amount, status.overlooked = count, amount, False
    status.stride = stride if moves else status.stride


@subroutine()
def _find_downhill(amount: float, one: Any, value: float) -> float:
    """Give minus the objective's derivative in a coefficient, with the sign that is held."""
    return float(one.slope - amount * (one.ridge * value + one.lasso * one.sign))


@subroutine()
def _admit(status: Any, coefficients: Any, working: Ints, active: Ints, width: int) -> None:
    """Activate the coefficients whose slopes pass their penalties most."""
    size = unsettled = top = cut = 0.0
    for at in range(status.n_active):
        one = coefficients[active[at]]
        one.downhill = _find_downhill(status.amount, one, one.value)
        size, unsettled = size + abs(one.value), unsettled + abs(one.downhill)
    status.noise = status.tolerance + 1e-15 * size * status.held_variance
    # Those that may enter wait behind the active ones.
    first = stop = status.n_active
    status.waiting = False
    for at in range(status.n_working):
        one = coefficients[working[at]]
        if not one.is_active:
            # One that is not zero was to be made so, by a step that was cut short.
            one.sign = 1.0 if (one.value if one.value else one.slope) > 0 else -1.0
            one.downhill = _find_downhill(status.amount, one, one.value)
            excess, others = one.downhill * one.sign, 0
            # What all the classes share changes no probability.
            for each in range(one.column, len(coefficients) if excess > 0 else 0, width):
                others += coefficients[each].is_active
            one.is_redundant |= not one.ridge and 0 < others * width == len(coefficients) - width
            if one.value or excess > status.noise + 2 * unsettled * one.is_redundant:
                # Most slopes fall with the penalty, once the first step has been taken.
                if one.value or status.steps or one.expected > one.lasso:
                    active[stop], top, stop = working[at], max(top, excess), stop + 1
                else:
                    status.waiting = True
    # Correlated columns pull together, though few of them will stay.
    room, above = 8 + first // 2, stop - first
    while above > room and cut < 0.999 * top:
        cut, above = cut + (top - cut) / 8, 0
        for at in range(first, stop):
            above += abs(coefficients[active[at]].downhill) > cut
    for at in range(first, stop):
        one = coefficients[active[at]]
        if one.value or (abs(one.downhill) > cut and status.n_active < first + room):
            one.is_active, active[status.n_active] = True, active[at]
            status.n_active, status.n_pairs = status.n_active + 1, 0
    status.admitted, status.waiting = True, status.waiting or status.n_active < stop


@subroutine()
def _check_gradient(status: Any, coefficients: Any, active: Ints, leaving: Floats) -> int:
    """Give 0 if the gradient is all rounding error, 1 if it is small beside the lasso, else 2.

    Mark as `leaving` each entering column that others can stand in for, unless it gains where
    they cannot. Of two copies of a column, the first is so the one that enters.
    """
    unsettled, grade = 0.0, 0
    for at in range(status.n_active):
        one = coefficients[active[at]]
        unsettled += abs(one.downhill) if one.value or not one.is_redundant else 0.0
    for at in range(status.n_active):
        one = coefficients[active[at]]
        size, lasso = abs(one.downhill), status.amount * one.lasso
        leaving[at] = one.is_redundant and not one.value and size <= 2 * unsettled
        if not (leaving[at] or size <= status.noise):
            grade = max(grade, 1 + (size > _SETTLED * lasso > 0))
    return grade


@subroutine()
def _extend_step(
    status: Any, coefficients: Any, active: Ints, direction: Floats, leaving: Floats
) -> float:
    """Add to the step the share of a direction that changes no sign, and give that share.

    Mark as `leaving` the coefficients that it brings to zero.
    """
    share = 1.0
    for at in range(status.n_active):
        one, leaving[at] = coefficients[active[at]], 2.0
        # Without a lasso penalty, a coefficient may pass through zero.
        if direction[at] * one.sign < 0 < status.amount * one.lasso:
            leaving[at] = abs((one.value + one.step) / direction[at])
            share = min(share, leaving[at])
    for at in range(status.n_active):
        one = coefficients[active[at]]
        leaving[at] = leaving[at] <= share < 1
        one.step = -one.value if leaving[at] else one.step + share * direction[at]
    return share


@subroutine()
def _judge_step(status: Any, coefficients: Any, working: Ints, active: Ints, past: Floats) -> None:
    """Keep the share that was tried if it surely went downhill, and tell L-BFGS; or shorten it.

    Along a step that moves no linear predictor by more than m, the curvature changes by a factor
    of exp(2 m) at most. The derivatives at both ends then show whether the objective fell.
    """
    share, fall, rise = status.share, 0.0, 0.0
    for at in range(status.n_working):
        one = coefficients[working[at]]
        if one.step:
            fall += one.step * one.downhill
            rise -= one.step * _find_downhill(status.amount, one, one.value + share * one.step)
    if not rise <= abs(fall) / (2 + 2 * status.move) and share > 1e-30:
        status.share *= min(0.6, 10 / status.move) if status.move < 1e30 else 1e-9
        return
    slot, bend = status.n_pairs % past.shape[1], share * (fall + rise)
    scale = 1 / math.sqrt(abs(bend))
    for at in range(status.n_active):
        one = coefficients[active[at]]
        now = _find_downhill(status.amount, one, one.value + share * one.step)
        past[0, slot, at], past[1, slot, at] = (
            share * one.step * scale,
            (one.downhill - now) * scale,
        )
    usable = bend > 0
    for at in range(status.n_working):
        one = coefficients[working[at]]
        usable &= one.is_active or not one.step
        one.value, one.step = one.value + share * one.step, 0.0
    status.n_pairs = status.n_pairs + 1 if usable else 0
    status.drift, status.share = status.drift + status.move, 0.0


@subroutine()
def _is_stale(status: Any, n_rows: int) -> bool:
    """Renew the curvature once the steps that it would have saved have cost as much as it does."""
    drift, count = status.drift, status.n_active
    if status.has_ridge and status.held_amount != status.amount:
        drift += math.log(status.held_amount / status.amount)
    size = min(count, status.most_columns)
    cost = count * (size * size / 6 + (0 if status.loss == GRAM else n_rows * (size / 2 + 8)))
    if status.steps > 2:
        status.wasted += n_rows * (2 * status.n_working + 30) + 2 * size * size + 20_000
    stale = drift > _MOST_DRIFT or (status.steps > 0 and drift > 0.02 and status.wasted > cost)
    # Many entering rows are quicker made with all the others than one by one.
    many = 4 * (count - status.n_factored) > count + _BLOCK
    status.wants_lapack = (stale or many) and cost > _LAPACK_WORK
    return bool(stale or status.wants_lapack)


@kernel()
def follow_path(
    status: Any,
    x: Floats,
    rows: Floats,
    coefficients: Any,
    working: Ints,
    active: Ints,
    lower: Floats,
    root: Floats,
    past: Floats,
    lists: Ints,
    scratch: Floats,
    amounts: Floats,
    points: Floats,
    converged: Bools,
) -> bool:
    """Write the optimum at each amount, from `status.position` on. Call it until all are done.

    It gives True if it stopped because it needs a factor that is larger, or made by LAPACK.
    """
    direction, leaving, weights, status.work = scratch[3], scratch[4], scratch[5], 0.0
    while status.work < _MOST_WORK:
        if status.share:
            try_step(status, x, rows, coefficients, working, lists, scratch)
            status.move = measure_move(rows) if status.all_steps and status.loss > GAUSSIAN else 0.0
            _judge_step(status, coefficients, working, active, past)
            for output in range(0 if status.share else rows.shape[1]):
                for row in range(rows.shape[2]):
                    rows[LINEAR, output, row] = rows[TRIED, output, row]
            continue
        if status.position == len(amounts):
            break

        amount, fresh = amounts[status.position], status.amount == math.inf
        if amount != status.amount or status.overlooked:
            _choose_working(status, coefficients, working, amount)
        if not status.admitted:
            _admit(status, coefficients, working, active, len(x))
            if _is_stale(status, x.shape[1]) or fresh:
                hold_curvature(status, rows)

        first = status.n_factored
        if first < status.n_active:
            if status.woodbury_rounds:
                if not first or status.n_active - first > _BLOCK:
                    return True
            elif status.wants_lapack or status.n_active > min(len(lower), status.most_columns):
                return True
            while status.n_factored < min(first + _BLOCK, status.n_active):
                if status.woodbury_rounds:
                    change_rank(lower, root, active[status.n_factored], 1.0, scratch)
                else:
                    write_products(status, x, rows, active, lower, lists, scratch)
                status.n_factored += 1
            if not status.woodbury_rounds:
                finish_rows(status, coefficients, active, lower, first)
            continue

        # Find Newton's step. A coefficient that reaches zero on the way stays there, and what
        # is left of the gradient is then the same share of it in all the others.
        status.admitted, left = False, 1.0
        grade = _check_gradient(status, coefficients, active, leaving)
        while left:
            for at in range(status.n_active - 1, -1, -1):
                if leaving[at]:
                    each = active[at]
                    drop_active(status, coefficients, active, lower, at, scratch[0])
                    if status.woodbury_rounds:
                        change_rank(lower, root, each, -1.0, scratch)
                    else:
                        rotate_factor(lower, at, status.n_active, 1.0, scratch)
            if not grade:
                break
            for at in range(status.n_active):
                direction[at] = left * coefficients[active[at]].downhill
            for back in range(2):
                if back:
                    divide_by_curvature(status, active, lower, root, direction, scratch)
                recall_steps(status, past, direction, weights, back > 0)
            left *= 1 - _extend_step(status, coefficients, active, direction, leaving)

        # A curvature that is out of date may be too large, and the step then too short.
        accuracy = status.accuracy / (1 + status.drift)
        if status.has_ridge and amount > 0:
            accuracy *= amount / status.held_amount
        reached = grade < 2 and not status.waiting
        for at in range(status.n_working):
            reached &= abs(coefficients[working[at]].step) <= accuracy
        if not reached and status.steps < status.most_steps:
            status.share, status.steps, status.all_steps = (
                1.0,
                status.steps + 1,
                status.all_steps + 1,
            )
            continue
        for at in range(status.n_working):
            one = coefficients[working[at]]
            points[status.position, working[at]], one.step = one.value + reached * one.step, 0.0
        status.overlooked = (
            screen_columns(status, x, rows, coefficients, lists, scratch) and reached
        )
        if status.overlooked:
            for at in range(status.n_working):
                points[status.position, working[at]] = 0.0
        else:
            # A gradient that vanishes in full stride, with no penalty, has its optimum at infinity.
            unbounded = not (grade or (amount > 0 and status.has_penalty)) and status.move > 0.3
            converged[status.position] = reached and not unbounded
            status.position, status.steps = status.position + 1, 0
    return False
