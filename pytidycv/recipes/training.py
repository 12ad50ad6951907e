"""Trains the steps of a recipe, one after another."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, PytidycvError
from pytidycv.core.random import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import listed
from pytidycv.recipes.inputs import emptied
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.step import Change, Learnt, Replacing, Step, Training


@frozen(eq=False)
class Stage:
    """A step and what it learned."""

    step: Step
    learnt: Learnt
    # The columns that were made from an outcome, or are one, when the step is done.
    from_outcome: frozenset[str]


@frozen(eq=False)
class Trained:
    """All that a recipe learned. Its columns have types and levels, but no rows."""

    inputs: Columns
    stages: tuple[Stage, ...]
    outputs: Columns
    roles: Roles
    from_outcome: frozenset[str]
    n_rows: int
    n_incomplete: int
    # For each category that the model codes itself: the levels that had training rows.
    model_levels: Columns = field(factory=dict)

    def having(self, role: str) -> list[str]:
        return [name for name in self.outputs if self.roles[name] == role]

    @property
    def last_scaling(self) -> Sequence[Change]:
        """The changes of the last step, if it gives new arrays that are shifted and scaled."""
        last = self.stages[-1] if self.stages else None
        return last.learnt.changes if last and last.step.only_scales else ()


@frozen(eq=False)
class Processed:
    """Rows that have been through the steps."""

    columns: Columns
    n_rows: int
    # The position of each in the input, if a step removed or repeated rows.
    rows: Ints | None = None

    def finished(self, trained: Trained) -> "Processed":
        """Apply the scaling that `prep` put off, and make a text outcome into a category."""
        with np.errstate(all="ignore"):
            scaled = {
                x.writes[0]: x.make(self.columns[x.reads[0]])[0] for x in trained.last_scaling
            }
        factors = {
            name: self.columns[name].as_factor()
            for name, form in trained.outputs.items()
            if form.kind == "category"
        }
        return evolve(self, columns={**self.columns, **scaled, **factors})


class Trainer:
    """Holds the training rows while the steps learn from them and change them."""

    def __init__(
        self,
        table: Table,
        roles: Roles,
        weights: Floats | None,
        stream: Stream | None,
        *,
        for_model: bool = False,
    ) -> None:
        self.inputs = {name: table[name] for name in roles}
        self.columns = dict(self.inputs)
        self.roles = dict(roles)
        self.untouched = set(roles)
        self.from_outcome = {name for name, role in roles.items() if role == "outcome"}
        self.n_inputs = self.n_rows = table.n_rows
        self.rows: Ints | None = None
        self.weights, self.stream, self.for_model = weights, stream, for_model
        self.stages: list[Stage] = []
        # The columns whose levels a step, or the model, may have taken from these rows.
        self.learned_levels: list[Column] = []

    def run(
        self, steps: Sequence[Step], earlier: Sequence[Stage] = (), *, put_off: bool = False
    ) -> tuple[Trained, Processed]:
        """Train the steps, but for the first few if `earlier` has what they learned.

        With `put_off`, the rows lack `Trained.last_scaling`, and so need not be held twice.
        """
        with np.errstate(all="ignore"):
            for position, step in enumerate(steps):
                try:
                    known = position < len(earlier) and not step.cross_fits
                    learnt = earlier[position].learnt if known else self._learn(step)
                    if put_off and step is steps[-1] and step.only_scales:
                        learnt = evolve(learnt, made=self._unscaled(learnt))
                    self._apply(step, learnt)
                except PytidycvError as error:
                    raise type(error)(f"{step.call}: {error}") from error.__cause__
        self.learned_levels += self._text_to_factors("predictor")
        factors = self._factors("outcome")
        gaps = [marks for column in self.inputs.values() if (marks := column.missing()) is not None]
        trained = Trained(
            inputs={name: emptied(column) for name, column in self.inputs.items()},
            stages=tuple(self.stages),
            outputs={name: emptied(each) for name, each in (self.columns | factors).items()},
            roles={name: self.roles[name] for name in self.columns},
            from_outcome=frozenset(self.from_outcome),
            n_rows=self.n_inputs,
            n_incomplete=int(np.logical_or.reduce(gaps).sum()) if gaps else 0,
        )
        return trained, Processed(self.columns, self.n_rows, self.rows)

    def _learn(self, step: Step) -> Learnt:
        names = tuple(step.selectors.pick(self.columns, self.roles))
        for name in names:
            step.accepts.check(name, self.columns[name])
        data = Training(
            self.columns, self.roles, self.n_rows, self.untouched, self.weights, self.stream
        )
        return step.learn(names, data)

    def _unscaled(self, learnt: Learnt) -> list[list[Column]]:
        return [[Column("double", self.columns[x.reads[0]].values)] for x in learnt.changes]

    def _apply(self, step: Step, learnt: Learnt) -> None:
        for position, change in enumerate(learnt.changes):
            self._write(step, change, None if learnt.made is None else learnt.made[position])
        for name in learnt.drops:
            del self.columns[name]
        if learnt.rows is not None:
            rows = learnt.rows(*(self.columns[name] for name in learnt.columns))
            if not (step.screens and len(rows) == self.n_rows):
                self._keep(rows)
        self.stages.append(Stage(step, evolve(learnt, made=None), frozenset(self.from_outcome)))

    def _write(self, step: Step, change: Change, made: Sequence[Column] | None) -> None:
        read = [self.columns[name] for name in change.reads]
        self.learned_levels += [column for column in read if column.kind == "text"]
        made = change.make(*read) if made is None else made
        if step.overwrites:
            self.learned_levels += [column for column in made if column.kind == "category"]
        elif isinstance(step, Replacing):
            self._refuse_taken(change)
        for name, column in zip(change.writes, made, strict=True):
            if name not in self.columns:
                self.roles[name] = step.role
            self.columns[name] = column
        self.untouched.difference_update(change.writes)
        if not self.from_outcome.isdisjoint(change.reads):
            self.from_outcome.update(change.writes)
        else:
            self.from_outcome.difference_update(change.writes)

    def _refuse_taken(self, change: Change) -> None:
        counts = Counter(change.writes)
        taken = [name for name, count in counts.items() if count > 1 or name in self.columns]
        if taken:
            raise DataError(
                f"Two columns would be named {listed(taken)}. Rename a column or a level, or "
                "have the step name its columns differently."
            )

    def _keep(self, rows: Ints) -> None:
        if not len(rows):
            raise DataError("No training rows are left. Look for a column that is all missing.")
        # As in R, a level stays one even if all of its rows go.
        self.learned_levels += self._text_to_factors("predictor")
        self.columns = {name: column.take(rows) for name, column in self.columns.items()}
        self.rows = rows if self.rows is None else self.rows[rows]
        self.weights = None if self.weights is None else self.weights[rows]
        self.n_rows = len(rows)

    def _needs_levels(self, name: str) -> bool:
        # `prep` leaves text that a step computed as text. A model cannot.
        return self.for_model or name in self.inputs

    def _factors(self, role: str) -> dict[str, Column]:
        return {
            name: column.observed()
            for name, column in self.columns.items()
            if column.kind == "text" and self.roles[name] == role and self._needs_levels(name)
        }

    def _text_to_factors(self, role: str) -> list[Column]:
        factors = self._factors(role)
        self.columns.update(factors)
        return list(factors.values())
