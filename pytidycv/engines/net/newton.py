"""The compiled solver: an active-set quasi-Newton method for a loss with lasso and ridge penalties.

It minimises loss + penalty * (lasso @ abs(b) + ridge @ b**2 / 2) at each of some falling penalties.
Once it is known which coefficients are zero and what signs the others have, the objective is
smooth. Each step is Newton's on that guess, with a curvature that L-BFGS corrects and that is
renewed only when that pays. A coefficient leaves when it reaches zero, and enters when its slope
passes its penalty. So collinear columns, on which coordinate descent crawls, cost no more than any
others.

`follow_path` is the loop, and `state.py` explains its arguments. numba compiles a function again
within each one that calls it, so the loop itself makes the calls to the larger ones.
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
from pytidycv.engines.net.state import (
    DIRECTION,
    GAUSSIAN,
    GRAM,
    LEAVING,
    LINEAR,
    PAIR_WEIGHTS,
    TRIED,
)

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
# The size of a gradient: all rounding error, small beside the lasso penalties, or neither.
_VANISHED, _SMALL, _LARGE = range(3)


@subroutine()
def _choose_working(status: Any, coefficients: Any, working: Ints, penalty: float) -> None:
    """Move to a penalty, and work on the coefficients that are in use or may enter there.

    Those pass the strong rule of Tibshirani and others (2012), and their slopes over the penalty
    are not expected to stay well below it. `screen_columns` checks the others in the end.
    """
    last, count = status.penalty, 0
    stride, is_new = 1 / penalty - 1 / last, penalty != last
    least = max(2 * penalty - last, penalty / 2) if is_new else 0.9 * penalty
    for index in range(len(coefficients)):
        coefficient = coefficients[index]
        may_enter = abs(coefficient.slope) >= least * coefficient.lasso
        if is_new:
            # In least squares the ratio is linear in one over the penalty, until a column enters.
            ratio, before = abs(coefficient.slope) / last, coefficient.ratio
            trend = (ratio - before) * stride / status.stride if before else math.nan
            coefficient.expected = ratio + trend if last < math.inf else math.inf
            coefficient.ratio = ratio
            may_enter &= not coefficient.expected < 0.9 * coefficient.lasso
        coefficient.is_working = coefficient.is_active or coefficient.value != 0 or may_enter
        if coefficient.is_working:
            working[count], coefficient.is_redundant, coefficient.bound = index, False, math.inf
            count += 1
    status.n_working, status.penalty, status.overlooked = count, penalty, False
    status.stride = stride if is_new else status.stride


@subroutine()
def _find_downhill(penalty: float, coefficient: Any, step_size: float) -> float:
    """Give minus the objective's derivative in a coefficient, with the sign that is held."""
    value = coefficient.value + step_size * coefficient.step
    cost = coefficient.ridge * value + coefficient.lasso * coefficient.sign
    return float(coefficient.slope - penalty * cost)


@subroutine()
def _queue_entering(status: Any, coefficients: Any, working: Ints, active: Ints, width: int) -> int:
    """List behind the active coefficients those whose slopes pass their penalties.

    Gives the place in `active` where that list ends.
    """
    size = unsettled = 0.0
    for at in range(status.n_active):
        coefficient = coefficients[active[at]]
        coefficient.downhill = _find_downhill(status.penalty, coefficient, 0.0)
        size, unsettled = size + abs(coefficient.value), unsettled + abs(coefficient.downhill)
    status.noise = status.tolerance + 1e-15 * size * status.held_variance
    stop, status.waiting = status.n_active, False
    for at in range(status.n_working):
        coefficient = coefficients[working[at]]
        if coefficient.is_active:
            continue
        # One that is not zero was to be made so, by a step that was cut short.
        in_use = coefficient.value != 0
        coefficient.sign = 1.0 if (coefficient.value if in_use else coefficient.slope) > 0 else -1.0
        coefficient.downhill = _find_downhill(status.penalty, coefficient, 0.0)
        excess = coefficient.downhill * coefficient.sign
        if excess > 0 and not coefficient.ridge:
            # What all the classes share changes no probability, so the last of them adds nothing.
            others = 0
            for index in range(coefficient.column, len(coefficients), width):
                others += coefficients[index].is_active
            coefficient.is_redundant |= 0 < others * width == len(coefficients) - width
        if in_use or excess > status.noise + 2 * unsettled * coefficient.is_redundant:
            # Most slopes fall with the penalty, once the first step has been taken.
            if in_use or status.steps or coefficient.expected > coefficient.lasso:
                active[stop], stop = working[at], stop + 1
            else:
                status.waiting = True
    return int(stop)


@subroutine()
def _admit_steepest(status: Any, coefficients: Any, active: Ints, stop: int) -> None:
    """Activate only some of the queue: correlated columns pull together, but few will stay."""
    first, steepest, cut = status.n_active, 0.0, 0.0
    for at in range(first, stop):
        steepest = max(steepest, coefficients[active[at]].downhill * coefficients[active[at]].sign)
    room, above = 8 + first // 2, stop - first
    while above > room and cut < 0.999 * steepest:
        cut, above = cut + (steepest - cut) / 8, 0
        for at in range(first, stop):
            above += abs(coefficients[active[at]].downhill) > cut
    for at in range(first, stop):
        coefficient = coefficients[active[at]]
        is_steep = abs(coefficient.downhill) > cut
        if coefficient.value or (is_steep and status.n_active < first + room):
            coefficient.is_active, active[status.n_active] = True, active[at]
            status.n_active, status.n_pairs = status.n_active + 1, 0
    status.admitted, status.waiting = True, status.waiting or status.n_active < stop


@subroutine()
def _grade_gradient(status: Any, coefficients: Any, active: Ints, leaving: Floats) -> int:
    """Say whether the gradient has `_VANISHED`, or is `_SMALL` or `_LARGE`.

    Mark as `leaving` each entering column that others can stand in for, unless it gains where
    they cannot. Of two copies of a column, the first is so the one that enters.
    """
    unsettled, grade = 0.0, _VANISHED
    for at in range(status.n_active):
        coefficient = coefficients[active[at]]
        if coefficient.value or not coefficient.is_redundant:
            unsettled += abs(coefficient.downhill)
    for at in range(status.n_active):
        coefficient = coefficients[active[at]]
        size, lasso = abs(coefficient.downhill), status.penalty * coefficient.lasso
        leaving[at] = coefficient.is_redundant and not coefficient.value and size <= 2 * unsettled
        if not (leaving[at] or size <= status.noise):
            grade = max(grade, _LARGE if size > _SETTLED * lasso > 0 else _SMALL)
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
        # For now `leaving` holds the share at which each reaches zero.
        coefficient, leaving[at] = coefficients[active[at]], math.inf
        # Without a lasso penalty, a coefficient may pass through zero.
        if direction[at] * coefficient.sign < 0 < status.penalty * coefficient.lasso:
            leaving[at] = abs((coefficient.value + coefficient.step) / direction[at])
            share = min(share, leaving[at])
    for at in range(status.n_active):
        coefficient = coefficients[active[at]]
        leaving[at] = leaving[at] <= share < 1
        if leaving[at]:
            coefficient.step = -coefficient.value
        else:
            coefficient.step += share * direction[at]
    return share


@subroutine()
def _judge_step(
    status: Any, coefficients: Any, working: Ints, active: Ints, history: Floats
) -> bool:
    """Keep the step that was tried if it surely went downhill, and tell L-BFGS; or shorten it.

    Along a step that moves no linear predictor by more than m, the curvature changes by a factor
    of exp(2 m) at most. The derivatives at both ends then show whether the objective fell.
    """
    step_size, fall, rise = status.step_size, 0.0, 0.0
    for at in range(status.n_working):
        coefficient = coefficients[working[at]]
        if coefficient.step:
            fall += coefficient.step * coefficient.downhill
            rise -= coefficient.step * _find_downhill(status.penalty, coefficient, step_size)
    if not rise <= abs(fall) / (2 + 2 * status.move) and step_size > 1e-30:
        status.step_size *= min(0.6, 10 / status.move) if status.move < 1e30 else 1e-9
        return False
    slot, bend = status.n_pairs % history.shape[1], step_size * (fall + rise)
    scale = 1 / math.sqrt(abs(bend))
    for at in range(status.n_active):
        coefficient = coefficients[active[at]]
        downhill = _find_downhill(status.penalty, coefficient, step_size)
        history[0, slot, at] = step_size * coefficient.step * scale
        history[1, slot, at] = (coefficient.downhill - downhill) * scale
    usable = bend > 0
    for at in range(status.n_working):
        coefficient = coefficients[working[at]]
        usable &= coefficient.is_active or not coefficient.step
        coefficient.value += step_size * coefficient.step
        coefficient.step = 0.0
    status.n_pairs = status.n_pairs + 1 if usable else 0
    status.drift, status.step_size = status.drift + status.move, 0.0
    return True


@subroutine()
def _is_stale(status: Any, n_rows: int) -> bool:
    """Renew the curvature once the steps that it would have saved have cost as much as it does."""
    drift, count = status.drift, status.n_active
    if status.has_ridge and status.held_penalty != status.penalty:
        drift += math.log(status.held_penalty / status.penalty)
    size = min(count, status.most_columns)
    cost = count * (size * size / 6 + (0 if status.loss == GRAM else n_rows * (size / 2 + 8)))
    if status.steps > 2:
        status.wasted += n_rows * (2 * status.n_working + 30) + 2 * size * size + 20_000
    stale = drift > _MOST_DRIFT or (status.steps > 0 and drift > 0.02 and status.wasted > cost)
    # Many entering rows are quicker made with all the others than one by one.
    many = 4 * (count - status.n_factored) > count + _BLOCK
    status.wants_lapack = (stale or many) and cost > _LAPACK_WORK
    return bool(stale or status.wants_lapack)


@subroutine()
def _needs_new_factor(status: Any, room: int) -> bool:
    """Whether the entering coefficients call for a larger factor, or for one that LAPACK makes."""
    if status.woodbury_rounds:
        return bool(not status.n_factored or status.n_active - status.n_factored > _BLOCK)
    return bool(status.wants_lapack or status.n_active > min(room, status.most_columns))


@subroutine()
def _is_last_step(status: Any, coefficients: Any, working: Ints) -> bool:
    # A curvature that is out of date may be too large, and the step then too short.
    accuracy = status.accuracy / (1 + status.drift)
    if status.has_ridge and status.penalty > 0:
        accuracy *= status.penalty / status.held_penalty
    is_short = True
    for at in range(status.n_working):
        is_short &= abs(coefficients[working[at]].step) <= accuracy
    return is_short and not status.waiting


@kernel()
def follow_path(
    status: Any,
    x: Floats,
    rows: Floats,
    coefficients: Any,
    working: Ints,
    active: Ints,
    factor: Floats,
    root: Floats,
    history: Floats,
    lists: Ints,
    scratch: Floats,
    penalties: Floats,
    points: Floats,
    converged: Bools,
) -> bool:
    """Write the optimum at each penalty, from `status.position` on. Call it until all are done.

    It gives True if it stopped because it needs a factor that is larger, or made by LAPACK.
    """
    direction, leaving, weights = scratch[DIRECTION], scratch[LEAVING], scratch[PAIR_WEIGHTS]
    status.work = 0.0
    while status.work < _MOST_WORK:
        # 1. Try the step that has been found, shorter each time, until it goes downhill.
        if status.step_size:
            try_step(status, x, rows, coefficients, working, lists, scratch)
            is_quadratic = status.loss == GRAM or status.loss == GAUSSIAN
            status.move = measure_move(rows) if status.all_steps and not is_quadratic else 0.0
            if _judge_step(status, coefficients, working, active, history):
                for output in range(rows.shape[1]):
                    for row in range(rows.shape[2]):
                        rows[LINEAR, output, row] = rows[TRIED, output, row]
            continue
        if status.position == len(penalties):
            break

        # 2. Choose the coefficients that may move.
        penalty, is_first = penalties[status.position], status.penalty == math.inf
        if penalty != status.penalty or status.overlooked:
            _choose_working(status, coefficients, working, penalty)
        if not status.admitted:
            stop = _queue_entering(status, coefficients, working, active, len(x))
            _admit_steepest(status, coefficients, active, stop)
            if _is_stale(status, x.shape[1]) or is_first:
                hold_curvature(status, rows)

        # 3. Add them to the factor, a block at a time.
        first = status.n_factored
        if first < status.n_active:
            if _needs_new_factor(status, len(factor)):
                return True
            while status.n_factored < min(first + _BLOCK, status.n_active):
                if status.woodbury_rounds:
                    change_rank(factor, root, active[status.n_factored], 1.0, scratch)
                else:
                    write_products(status, x, rows, active, factor, lists, scratch)
                status.n_factored += 1
            if not status.woodbury_rounds:
                finish_rows(status, coefficients, active, factor, first)
            continue

        # 4. Find Newton's step. A coefficient that reaches zero on the way stays there, and what
        # is left of the gradient is then the same share of it in all the others.
        status.admitted, left = False, 1.0
        grade = _grade_gradient(status, coefficients, active, leaving)
        while left:
            for at in range(status.n_active - 1, -1, -1):
                if leaving[at]:
                    index = active[at]
                    drop_active(status, coefficients, active, factor, at, scratch[0])
                    if status.woodbury_rounds:
                        change_rank(factor, root, index, -1.0, scratch)
                    else:
                        rotate_factor(factor, at, status.n_active, 1.0, scratch)
            if grade == _VANISHED:
                break
            for at in range(status.n_active):
                direction[at] = left * coefficients[active[at]].downhill
            # A loop, so that `recall_steps` is compiled once.
            for back in range(2):
                if back:
                    divide_by_curvature(status, active, factor, root, direction, scratch)
                recall_steps(status, history, direction, weights, back > 0)
            left *= 1 - _extend_step(status, coefficients, active, direction, leaving)
        reached = grade != _LARGE and _is_last_step(status, coefficients, working)
        if not reached and status.steps < status.most_steps:
            status.step_size = 1.0
            status.steps, status.all_steps = status.steps + 1, status.all_steps + 1
            continue

        # 5. Write the optimum, unless a coefficient outside the working set should have entered.
        any_passes = screen_columns(status, x, rows, coefficients, lists, scratch)
        status.overlooked = any_passes and reached
        for at in range(status.n_working):
            coefficient = coefficients[working[at]]
            if not status.overlooked:
                value = coefficient.value + reached * coefficient.step
                points[status.position, working[at]] = value
            coefficient.step = 0.0
        if not status.overlooked:
            # A gradient that vanishes in full stride, with no penalty, has its optimum at infinity.
            is_penalised = penalty > 0 and status.has_penalty
            is_unbounded = grade == _VANISHED and not is_penalised and status.move > 0.3
            converged[status.position] = reached and not is_unbounded
            status.position, status.steps = status.position + 1, 0
    return False
