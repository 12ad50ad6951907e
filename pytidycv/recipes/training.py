"""Trains the steps of a recipe, one after another."""

import copy
from collections import Counter
from collections.abc import Sequence

import numpy as np
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_type
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError, warn
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import list_items
from pytidycv.recipes.inputs import check_kinds, count_incomplete_rows, empty_like, type_of
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.step import Change, DerivingStep, LearnedStep, Step, TrainingRows, blame_step


@frozen(eq=False)
class AppliedStep:
    """A step of a trained recipe."""

    step: Step
    learned: LearnedStep
    # The columns that were made from an outcome, or are one, when the step is done.
    from_outcome: frozenset[str]


@frozen(eq=False)
class LearnedRecipe:
    """All that a recipe learned. Its columns have no rows, and only its outputs have levels."""

    inputs: Columns
    steps: tuple[AppliedStep, ...]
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
        last = self.steps[-1] if self.steps else None
        return last.learned.changes if last and last.step.only_scales else ()


@frozen(eq=False)
class ProcessedRows:
    """Rows that have been through the steps."""

    columns: Columns
    n_rows: int
    # The position of each in the input, if a step removed or repeated rows.
    rows: Ints | None = None
    # The columns whose levels were learned from these rows.
    learned_levels: tuple[Column, ...] = ()


class RecipeLearner:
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
        self.columns = table.read(roles)
        self.roles = dict(roles)
        self.inputs = {name: type_of(column) for name, column in self.columns.items()}
        self.from_outcome = frozenset(name for name, role in roles.items() if role == "outcome")
        self.n_inputs = self.n_rows = table.n_rows
        self.n_incomplete = count_incomplete_rows(list(self.columns.values()))
        self.rows: Ints | None = None
        self.weights, self.stream, self.for_model = weights, stream, for_model
        self.steps: tuple[AppliedStep, ...] = ()
        # The columns whose levels a step, or the model, may have taken from these rows.
        self.learned_levels: tuple[Column, ...] = ()
        # Changes that the columns have yet to get. See `run`.
        self.postponed: Sequence[Change] = ()

    def fork(self) -> "RecipeLearner":
        """Return a copy that can go on with other steps."""
        other = copy.copy(self)
        other.columns, other.roles, other.postponed = dict(self.columns), dict(self.roles), ()
        for change in self.postponed:
            with np.errstate(all="ignore"):
                made = change.make(*(self.columns[name] for name in change.reads))
            other.columns.update(zip(change.writes, made, strict=True))
        return other

    def run(self, steps: Sequence[Step], *, postpone: bool = False) -> "RecipeLearner":
        """Return a copy that has trained further steps.

        With `postpone`, a last step that only scales is applied by each `fork`, so that the rows
        need not be held twice.
        """
        learner = self.fork()
        for step in steps:
            learned = learner.learn(step)
            if postpone and step is steps[-1] and step.only_scales:
                learner.postponed = learned.changes
                unscaled = [
                    [Column("double", learner.columns[name].values) for name in change.reads]
                    for change in learned.changes
                ]
                learned = evolve(learned, made=unscaled)
            learner.apply(step, learned)
        return learner

    def learn(self, step: Step) -> LearnedStep:
        if not step.terms():
            warn(
                f"{step.call} was given no columns, so it does nothing. Name some, or select them "
                "with all_predictors() or the like."
            )
        with blame_step(step):
            names = tuple(step.selectors.pick(self.columns, self.roles))
            check_kinds(names, self.columns, step.accepts)
            data = TrainingRows(self.columns, self.roles, self.n_rows, self.weights, self.stream)
            learned = step.learn(names, data)
            return check_type("learn()", learned, LearnedStep, "written to return a LearnedStep")

    def apply(self, step: Step, learned: LearnedStep) -> None:
        with blame_step(step):
            for position, change in enumerate(learned.changes):
                made = None if learned.made is None else learned.made[position]
                self._apply_change(step, change, made)
            for name in learned.drops:
                del self.columns[name]
            if learned.rows is not None:
                rows = learned.rows(*(self.columns[name] for name in learned.columns))
                if not (step.effect == "omits" and len(rows) == self.n_rows):
                    self._keep_rows(rows)
            if learned.invented is not None:
                self._keep_rows(learned.invented[0])
                self.columns.update(learned.invented[1])
        if learned.made is not None or learned.invented is not None:
            learned = evolve(learned, made=None, invented=None)
        self.steps += (AppliedStep(step, learned, self.from_outcome),)

    def finish(self) -> tuple[LearnedRecipe, ProcessedRows]:
        """Give what was learned, and the training rows. Text predictors become categories."""
        predictors = self._convert_text("predictor")
        columns = self.columns | predictors
        outputs = columns | self._convert_text("outcome")
        # A model has no use for the levels of an identifier, so a fit does not keep them.
        unused = [x for x in outputs if self.roles[x] not in ("predictor", "outcome")]
        types = {name: type_of(outputs[name]) for name in unused if self.for_model}
        learned = LearnedRecipe(
            inputs=self.inputs,
            steps=self.steps,
            outputs={name: empty_like(x) for name, x in outputs.items()} | types,
            roles={name: self.roles[name] for name in self.columns},
            from_outcome=self.from_outcome,
            n_rows=self.n_inputs,
            n_incomplete=self.n_incomplete,
        )
        levels = (*self.learned_levels, *predictors.values())
        # A model reads its outcome as it came.
        columns = columns if self.for_model else outputs
        return learned, ProcessedRows(columns, self.n_rows, self.rows, levels)

    def _apply_change(self, step: Step, change: Change, made: Sequence[Column] | None) -> None:
        read = [self.columns[name] for name in change.reads]
        made = change.make(*read) if made is None else made
        if change.make_some is None:
            self._track_change(step, change, read, made)
        self.columns.update(zip(change.writes, made, strict=True))

    def _track_change(
        self, step: Step, change: Change, read: Sequence[Column], made: Sequence[Column]
    ) -> None:
        """Note the levels that a change learned, and the roles and sources of what it writes."""
        self.learned_levels += tuple(column for column in read if column.kind == "text")
        if step.effect == "replaces":
            self.learned_levels += tuple(column for column in made if column.kind == "category")
        else:
            replaceable = () if isinstance(step, DerivingStep) else change.reads
            self._refuse_taken(change.writes, replaceable)
        self.roles.update({name: step.role for name in change.writes if name not in self.columns})
        if self.from_outcome.isdisjoint(change.reads):
            self.from_outcome = self.from_outcome.difference(change.writes)
        else:
            self.from_outcome = self.from_outcome.union(change.writes)

    def _refuse_taken(self, names: Sequence[str], replaceable: Sequence[str]) -> None:
        if len(names) == 1 and names[0] in replaceable:
            return
        taken = [
            name
            for name, count in Counter(names).items()
            if count > 1 or (name in self.columns and name not in replaceable)
        ]
        if taken:
            raise DataError(
                f"Two columns would be named {list_items(taken)}. Rename a column or a level, or "
                "have the step name its columns differently."
            )

    def _keep_rows(self, rows: Ints) -> None:
        if not len(rows):
            raise DataError(
                "This step removes every training row. Check whether one of its columns is "
                "missing in every row."
            )
        # As in R, a level stays one even if all of its rows go.
        columns = self.columns | self._convert_text("predictor")
        self.columns = {name: column.take(rows) for name, column in columns.items()}
        self.rows = rows if self.rows is None else self.rows[rows]
        self.weights = None if self.weights is None else self.weights[rows]
        self.n_rows = len(rows)

    def _convert_text(self, role: str) -> dict[str, Column]:
        # `prep` leaves text that a step computed as text. A model cannot.
        return {
            name: column.keep_observed()
            for name, column in self.columns.items()
            if column.kind == "text"
            and self.roles[name] == role
            and (self.for_model or name in self.inputs)
        }
