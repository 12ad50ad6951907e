"""Decides whether a recipe trained once, on all rows, can stand in for one trained per resample."""

from collections.abc import Sequence

from pytidycv.core.design import Encoding, Invariance
from pytidycv.core.errors import PytidycvError, record_warnings
from pytidycv.core.table import Table
from pytidycv.recipes.modelling import start_learning
from pytidycv.recipes.selection import Roles
from pytidycv.recipes.step import Step
from pytidycv.recipes.training import AppliedStep


def find_invariance(
    steps: Sequence[Step], roles: Roles, table: Table, encoding: Encoding
) -> Invariance:
    if any(step.invariance == Invariance.NONE or step.tunables for step in steps):
        return Invariance.NONE
    # Only training tells which columns the selectors pick. Its errors and warnings are left to
    # the resamples, which meet them in their own rows.
    try:
        with record_warnings():
            learner = start_learning(roles, table, encoding).run(steps)
    except PytidycvError:
        return Invariance.NONE
    # The columns whose values, or whose presence, depend on the training rows.
    varying: dict[str, Invariance] = {}
    filtered: set[str] = set()
    for applied in learner.steps:
        if not _keeps_invariance(applied, varying, filtered):
            return Invariance.NONE
        learned = applied.learned
        invariance = min(applied.step.invariance, learned.invariance)
        affected = [name for change in learned.changes for name in change.writes]
        if not learned.changes and invariance < Invariance.ROWS:
            affected = list(learned.columns)
            filtered.update(affected)
        if invariance < Invariance.ROWS:
            if not applied.from_outcome.isdisjoint(affected):
                return Invariance.NONE
            for name in affected:
                varying[name] = min(invariance, varying.get(name, Invariance.ROWS))
    return min(varying.values(), default=Invariance.ROWS)


def _keeps_invariance(
    applied: AppliedStep, varying: dict[str, Invariance], filtered: set[str]
) -> bool:
    step, learned = applied.step, applied.learned
    if learned.invariance == Invariance.NONE:
        return False
    # A column that a filter may drop in one resample cannot be asked for by name.
    if not filtered.isdisjoint(step.selectors.names()):
        return False
    # A skipped step would set training rows apart from held-out ones, except in their outcome.
    if step.skip and not all(applied.from_outcome.issuperset(x.writes) for x in learned.changes):
        return False
    # Part of a polynomial's basis does not span what the whole does.
    if any(varying.get(name) == Invariance.SPAN for name in learned.drops):
        return False
    touched = (name for change in learned.changes for name in (*change.reads, *change.writes))
    return step.invariance == Invariance.SCALE or varying.keys().isdisjoint(touched)
