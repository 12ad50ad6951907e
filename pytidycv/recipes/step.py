"""What a step is, what it learns from, and what it has learned."""

import string
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from attrs import Attribute, evolve, field, fields, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_flag, check_type
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import ArgumentError
from pytidycv.core.random import Stream, stream_for
from pytidycv.core.table import Table
from pytidycv.core.tuning import Tunable, Tune, filled, marked
from pytidycv.recipes.inputs import ANY, Accepts
from pytidycv.recipes.selection import Columns, Roles, Sequenced

_ID_CHARACTERS = string.ascii_lowercase + string.ascii_uppercase + string.digits
_STAND_IN = Column("double", np.empty(0))


@frozen(eq=False)
class Training:
    """The training rows, as the earlier steps left them."""

    columns: Columns
    roles: Roles
    n_rows: int
    # The columns that are still the user's own: no step has written them.
    untouched: set[str]
    # Frequency weights.
    weights: Floats | None
    # R's stream. Inside resampling there is none, and nothing is drawn.
    stream: Stream | None

    @property
    def table(self) -> Table:
        return Table(self.columns, self.n_rows)


@frozen(eq=False)
class Change:
    """Makes some columns from others, row by row. `make` takes the columns that are read."""

    reads: tuple[str, ...]
    writes: tuple[str, ...]
    make: Callable[..., Sequence[Column]]
    # For columns in which a new level becomes a gap: the levels that are not new.
    knows: Mapping[str, tuple[str, ...]] | None = None


def in_place(name: str, make: Callable[[Column], Sequence[Column]]) -> Change:
    return Change((name,), (name,), make)


@frozen(eq=False)
class Learnt:
    """A trained step: its changes in order, then the columns that it drops."""

    columns: tuple[str, ...]
    changes: Sequence[Change] = ()
    drops: Sequence[str] = ()
    # The columns of its `tidy` table.
    found: Mapping[str, Any] = field(factory=dict)
    # How little its result depends on which of these rows it learns from.
    invariance: Invariance = Invariance.NONE
    # Gives the rows to keep, from `columns`.
    rows: Callable[..., Ints] | None = None
    # What each change makes of the training rows, if learning gave that already. It is not kept.
    made: Sequence[Sequence[Column]] | None = None


@frozen
class Rule:
    """Checks an argument of a step. With a `dial`, dials' name for it, it can be tuned."""

    check: Callable[..., object]
    limits: tuple[Any, ...] = ()
    dial: str | None = None
    range: tuple[float, float] | None = None
    optional: bool = False

    def __call__(self, step: "Step", attribute: "Attribute[Any]", value: object) -> None:
        if (value is None and self.optional) or (isinstance(value, Tune) and self.dial):
            return
        try:
            if isinstance(value, Tune):
                raise ArgumentError(f"`{attribute.name}` cannot be tuned. Give it a value.")
            self.check(attribute.name, value, *self.limits)
        except ArgumentError as error:
            raise ArgumentError(f"{step.call}: {error}") from None


def frozen_list(value: Any) -> Any:
    """Copy a list or an array into a tuple, and leave a single value alone."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else value


def options_of(options: Mapping[str, Any] | None) -> dict[str, Any]:
    """Copy a step's options. R's spellings, such as "Boundary.knots" and "scale.", work too."""
    given = check_type("options", {} if options is None else options, dict, "a dict")
    return {
        str(name).lower().replace(".", "_").rstrip("_"): frozen_list(value)
        for name, value in given.items()
    }


FLAG = Rule(check_flag)
TEXT = Rule(check_type, (str, "a string"))
OPTIONAL_TEXT = evolve(TEXT, optional=True)


@frozen(kw_only=True, eq=False)
class Step(ABC):
    """A step as the user wrote it."""

    name: ClassVar[str]
    # How it is printed, before its columns.
    title: ClassVar[str]
    accepts: ClassVar[Accepts] = ANY
    # The columns of its `tidy` table between `terms` and `id`.
    reports: ClassVar[tuple[str, ...]] = ()
    # Whether it ever learns something other than `Invariance.NONE`.
    shareable: ClassVar[bool] = False
    # Whether it only shifts, scales or filters columns, so that it can follow such a step.
    affine: ClassVar[bool] = False
    # Whether it drops or replaces what it selects, so that text may not get past it.
    consumes: ClassVar[bool] = False
    # Whether it may write over a column, where others refuse a name that is taken.
    overwrites: ClassVar[bool] = False
    # Whether it removes rows for their gaps, so that such a row has no prediction.
    screens: ClassVar[bool] = False
    # Whether it fills gaps. Skipped, it must not invent outcomes to score against.
    imputes: ClassVar[bool] = False
    # Whether it may treat its training rows unlike new ones, so that a replay cannot stand in.
    cross_fits: ClassVar[bool] = False

    selectors: Sequenced
    # The role of the columns that it adds.
    role: str | None = field(default="predictor", validator=OPTIONAL_TEXT)
    skip: bool = field(validator=FLAG)
    id: str | None = field(validator=OPTIONAL_TEXT)

    @abstractmethod
    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        """Learn from the selected columns."""

    @property
    def call(self) -> str:
        return f"step_{self.name}()"

    @property
    def can_share(self) -> bool:
        return self.shareable

    @property
    def only_scales(self) -> bool:
        """Whether each of its changes, on any rows, shifts and scales one column in place."""
        return self.affine and not self.skip

    def may_remove(self, columns: Columns, roles: Roles) -> Sequence[str]:
        """Name those of the original columns that it might drop or replace."""
        if not self.consumes:
            return ()
        # A name that is not original belongs to a column that an earlier step makes.
        unknown = {name: _STAND_IN for name in self.selectors.names() if name not in columns}
        return self.selectors.pick({**columns, **unknown}, {**dict.fromkeys(unknown), **roles})

    def identified(self) -> Self:
        """Draw an id if there is none. R does, and so moves the stream that later folds use."""
        if self.id is not None:
            return self
        drawn = stream_for(None).sample(len(_ID_CHARACTERS), 5, True)
        return evolve(self, id=f"{self.name}_{''.join(_ID_CHARACTERS[each] for each in drawn)}")

    def terms(self) -> list[str]:
        """Say what it applies to, before training."""
        return self.selectors.texts()

    def heading(self, learnt: Learnt | None) -> tuple[str, Sequence[str]]:
        """Return the two parts of its printed line."""
        return self.title, self.terms() if learnt is None else learnt.columns

    def settings(self) -> dict[str, Any]:
        """Return the columns of its `tidy` table that are known before training."""
        return {}

    def report(self, learnt: Learnt, type: str) -> dict[str, Any]:
        """Return the columns of its `tidy` table that it learned."""
        return dict(learnt.found)

    def arguments(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(type(self))}

    @cached_property
    def tunables(self) -> list[Tunable]:
        rules = {each.name: each.validator for each in fields(type(self))}
        found = []
        for name, id in marked(self.arguments()).items():
            rule = rules.get(name)
            dial = (rule.dial, rule.range) if isinstance(rule, Rule) else (None, None)
            found.append(Tunable(name, id, *dial))
        return found

    def finalized(self, values: Mapping[str, Any]) -> Self:
        return evolve(self, **filled(self.arguments(), values)) if self.tunables else self


@frozen(kw_only=True, eq=False)
class Replacing(Step):
    """A step that adds columns, and drops those that they are made from unless told not to."""

    keep_original_cols: bool = field(validator=FLAG)

    def dropped(self, names: Sequence[str]) -> Sequence[str]:
        return () if self.keep_original_cols else names
