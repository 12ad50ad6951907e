"""Applies trained steps to new rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from pytidycv.core.arrays import Bools, Ints
from pytidycv.core.column import Column, as_learned
from pytidycv.core.errors import DataError, PytidycvError, warn
from pytidycv.core.table import Table
from pytidycv.core.wording import counted, listed, nearest
from pytidycv.recipes.inputs import relevelled
from pytidycv.recipes.step import Change
from pytidycv.recipes.training import Processed, Stage, Trained


def _changes_of(stage: Stage, outcome: bool) -> Sequence[Change]:
    """Return the changes that new rows get. A truth is put on the training scale regardless."""
    if not stage.step.skip:
        return stage.learnt.changes
    if not outcome or stage.step.imputes:
        return ()
    return [each for each in stage.learnt.changes if stage.from_outcome.issuperset(each.writes)]


def _screened(stage: Stage) -> list[str]:
    """Name the columns in which a gap leaves a new row without a prediction."""
    if stage.step.skip or not stage.step.screens:
        return []
    return [name for name in stage.learnt.columns if name not in stage.from_outcome]


def sources_of(trained: Trained, outputs: Iterable[str], outcome: bool) -> set[str]:
    """Work back from some results to the columns that they are made from."""
    wanted = set(outputs)
    for stage in reversed(trained.stages):
        wanted.update(_screened(stage))
        for change in reversed(_changes_of(stage, outcome)):
            if not wanted.isdisjoint(change.writes):
                wanted.difference_update(change.writes)
                wanted.update(change.reads)
    return wanted


def require(trained: Trained, table: Table, needed: set[str]) -> None:
    absent = [name for name in trained.inputs if name in needed and name not in table]
    if absent:
        others = [name for name in table.names if name not in trained.inputs]
        offer = nearest(absent[0], others)
        raise DataError(
            f"The new data lacks {listed(absent)}, which the recipe needs."
            + (offer if "Did you mean" in offer else "")
        )


class Replayer:
    """Holds new rows while the steps change them. What cannot be made is left out."""

    def __init__(self, trained: Trained, table: Table, names: Iterable[str]) -> None:
        self.trained = trained
        self.columns = {name: as_learned(name, table[name], trained.inputs[name]) for name in names}
        self.n_rows = table.n_rows
        self.rows: Ints | None = None
        # The rows in which a level that training never saw became a gap.
        self.unseen: list[Bools] = []
        # The gaps for which `step_naomit` would remove rows.
        self.omitted: dict[str, Bools] = {}

    def for_model(self, outcome: bool) -> Processed:
        """Give one row for each input row."""
        for stage in self.trained.stages:
            self._change(stage, outcome)
            for name in _screened(stage):
                if (gaps := self.columns[name].missing()) is not None:
                    self.omitted[name] = gaps
        return self._finished(self.trained.having("predictor"))

    def baked(self) -> Processed:
        for stage in self.trained.stages:
            if stage.step.skip:
                continue
            self._change(stage, outcome=False)
            learnt = stage.learnt
            there = [self.columns[name] for name in learnt.columns if name in self.columns]
            if learnt.rows is not None and there:
                rows = learnt.rows(*there)
                self.columns = {name: each.take(rows) for name, each in self.columns.items()}
                self.rows, self.n_rows = rows if self.rows is None else self.rows[rows], len(rows)
        return self._finished(self.trained.outputs)

    def _change(self, stage: Stage, outcome: bool) -> None:
        try:
            with np.errstate(all="ignore"):
                for change in _changes_of(stage, outcome):
                    self._write(change)
        except PytidycvError as error:
            raise type(error)(f"{stage.step.call}: {error}") from error.__cause__
        if not stage.step.skip:
            for name in stage.learnt.drops:
                self.columns.pop(name, None)

    def _write(self, change: Change) -> None:
        read = [self.columns[name] for name in change.reads if name in self.columns]
        if len(read) < len(change.reads):
            for name in change.writes:
                self.columns.pop(name, None)
            return
        for name, levels in (change.knows or {}).items():
            self._note_unseen(name, self.columns[name], levels)
        self.columns.update(zip(change.writes, change.make(*read), strict=True))

    def _note_unseen(self, name: str, column: Column, levels: tuple[str, ...]) -> None:
        if not column.is_nominal or (unseen := column.recoded(levels)[1]) is None:
            return
        self.unseen.append(unseen)
        new = listed((column.levels[code] for code in np.unique(column.values[unseen])), mark='"')
        warn(
            f"Column `{name}` has levels that training never saw ({new}) in "
            f"{counted(int(unseen.sum()), 'row')}; they become missing. To keep those rows, start "
            f'the recipe with step_novel("{name}") or step_other("{name}").'
        )

    def _finished(self, names: Iterable[str]) -> Processed:
        for name in names:
            form, column = self.trained.outputs[name], self.columns.get(name)
            if form.kind == "category" and column is not None and column.is_nominal:
                self._note_unseen(name, column, form.levels)
                self.columns[name] = relevelled(form, column)
        return Processed(self.columns, self.n_rows, self.rows)
