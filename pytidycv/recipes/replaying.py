"""Applies trained steps to new rows."""

import copy
from collections.abc import Iterable, Sequence

import numpy as np

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.column import Column, as_learned
from pytidycv.core.errors import DataError, warn
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, did_you_mean, list_items
from pytidycv.recipes.inputs import relevel_to
from pytidycv.recipes.selection import Columns
from pytidycv.recipes.step import Change, blame_step
from pytidycv.recipes.training import AppliedStep, LearnedRecipe, ProcessedRows


def _changes_of(applied: AppliedStep, outcome: bool) -> Sequence[Change]:
    """Return the changes that new rows get. A truth is put on the training scale regardless."""
    if not applied.step.skip:
        return applied.learned.changes
    if not outcome or applied.step.effect == "imputes":
        return ()
    changes = (change.narrow(applied.from_outcome) for change in applied.learned.changes)
    return [change for change in changes if applied.from_outcome.issuperset(change.writes)]


def _list_omitting_columns(applied: AppliedStep) -> list[str]:
    """Name the columns in which a missing value leaves a new row without a prediction."""
    if applied.step.skip or applied.step.effect != "omits":
        return []
    return [name for name in applied.learned.columns if name not in applied.from_outcome]


def sources_of(learned: LearnedRecipe, outputs: Iterable[str], outcome: bool) -> set[str]:
    """Work back from some results to the columns that they are made from."""
    wanted = set(outputs)
    for applied in reversed(learned.steps):
        wanted.update(_list_omitting_columns(applied))
        for change in reversed(_changes_of(applied, outcome)):
            if change.make_some is None and not wanted.isdisjoint(change.writes):
                wanted.difference_update(change.writes)
                wanted.update(change.reads)
    return wanted


def require_columns(learned: LearnedRecipe, table: Table, *, outcome: bool) -> list[str]:
    """Name the columns of new rows that their design is made from, which the table must have."""
    wanted = learned.having("predictor") + (learned.having("outcome") if outcome else [])
    sources = sources_of(learned, wanted, outcome)
    needed = [name for name in learned.inputs if name in sources]
    if absent := [name for name in needed if name not in table]:
        others = [name for name in table.names if name not in learned.inputs]
        raise DataError(
            f"The new data lacks {list_items(absent)}, which the recipe needs."
            + did_you_mean(absent[0], others)
        )
    return needed


class Replayer:
    """Holds new rows while the steps change them. What cannot be made is left out."""

    def __init__(self, inputs: Columns, table: Table, names: Sequence[str]) -> None:
        given = table.read(names)
        self.columns = {name: as_learned(name, given[name], inputs[name]) for name in names}
        self.n_rows = table.n_rows
        self.rows: Ints | None = None
        # The rows in which a level that training never saw became a missing value.
        self.unseen: tuple[Bools, ...] = ()
        # The missing values for which `step_naomit` would remove rows.
        self.omitted: dict[str, Bools] = {}

    def run(self, steps: Sequence[AppliedStep], outcome: bool) -> "Replayer":
        """Return a copy that has been through further steps, with every row still in place."""
        other = copy.copy(self)
        other.columns, other.omitted = dict(self.columns), dict(self.omitted)
        for applied in steps:
            other._apply_step(applied, outcome)
            for name in _list_omitting_columns(applied):
                if (missing := other.columns[name].missing()) is not None:
                    other.omitted[name] = missing
        return other

    def bake(self, learned: LearnedRecipe) -> ProcessedRows:
        for applied in learned.steps:
            if applied.step.skip:
                continue
            self._apply_step(applied, outcome=False)
            there = [self.columns[name] for name in applied.learned.columns if name in self.columns]
            if applied.learned.rows is not None and there:
                rows = applied.learned.rows(*there)
                self.columns = {name: each.take(rows) for name, each in self.columns.items()}
                self.rows, self.n_rows = rows if self.rows is None else self.rows[rows], len(rows)
        return self.finish(learned.outputs)

    def finish(self, forms: Columns) -> ProcessedRows:
        """Give categories the levels of their forms."""
        for name, form in forms.items():
            column = self.columns.get(name)
            if form.levels and column is not None and column.is_nominal:
                self._note_unseen(name, column, form.levels)
                self.columns[name] = relevel_to(form, column)
        return ProcessedRows(self.columns, self.n_rows, self.rows)

    def _apply_step(self, applied: AppliedStep, outcome: bool) -> None:
        with blame_step(applied.step):
            for change in _changes_of(applied, outcome):
                self._apply_change(change.narrow(self.columns))
        if not applied.step.skip:
            for name in applied.learned.drops:
                self.columns.pop(name, None)

    def _apply_change(self, change: Change) -> None:
        read = [self.columns[name] for name in change.reads if name in self.columns]
        if not read or len(read) < len(change.reads):
            for name in change.writes:
                self.columns.pop(name, None)
            return
        for name, levels in (change.knows or {}).items():
            self._note_unseen(name, self.columns[name], levels)
        self.columns.update(zip(change.writes, change.make(*read), strict=True))

    def _note_unseen(self, name: str, column: Column, levels: tuple[str, ...]) -> None:
        if not column.is_nominal or (unseen := column.recode(levels)[1]) is None:
            return
        self.unseen += (unseen,)
        new = list_items((column.levels[x] for x in np.unique(column.values[unseen])), mark='"')
        warn(
            f"Column `{name}` has levels that training never saw ({new}) in "
            f"{count_noun(int(unseen.sum()), 'row')}; they become missing values. To give them a "
            f'level, start the recipe with step_novel("{name}") or step_other("{name}").'
        )
