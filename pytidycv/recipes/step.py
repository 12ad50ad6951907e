"""What a step is, what it learns from, and what it has learned.

The built-in steps and a user's own are made of the same three classes: `Step`, `LearnedStep` and
`Change`.
"""

import string
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from attrs import NOTHING, Attribute, field, fields, frozen

from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.checks import as_tuple, check_flag, check_keywords
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import ArgumentError, DataError, PytidycvError
from pytidycv.core.random import stream_for
from pytidycv.core.reading import read_column
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.tuning import Tunable, fill_marks, find_marks
from pytidycv.core.wording import list_items
from pytidycv.recipes.arguments import argument, check_text
from pytidycv.recipes.inputs import Accepted, table_of
from pytidycv.recipes.selection import Columns, Roles, Selection, SelectorList

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_ID_CHARACTERS = string.ascii_lowercase + string.ascii_uppercase + string.digits
_STAND_IN = Column("double", np.empty(0))


@frozen(eq=False)
class TrainingRows:
    """The rows that a step learns from, as the earlier steps left them."""

    columns: Columns
    roles: Roles
    n_rows: int
    # Frequency weights.
    weights: Floats | None
    # R's stream. Inside resampling there is none, and nothing is drawn.
    stream: Stream | None

    @property
    def table(self) -> Table:
        return Table(self.columns, self.n_rows)

    def having(self, role: str) -> list[str]:
        """Name the columns that have a role."""
        return [name for name in self.columns if self.roles[name] == role]

    def frame(self, names: Iterable[str]) -> pd.DataFrame:
        """Copy some columns into a DataFrame."""
        return self.table.select(names).to_frame()


@frozen(eq=False)
class Change:
    """How a trained step makes some columns from others, for any rows.

    Make one with `Change.of_numbers` or `Change.of_frame`. Its function must treat each row by
    itself: whatever depends on other rows is learned beforehand, in `Step.learn`.

    Examples
    --------
    >>> Change.of_numbers("x", np.abs).writes
    ('x',)
    """

    reads: tuple[str, ...]
    writes: tuple[str, ...]
    # Takes the columns that are read.
    make: Callable[..., Sequence[Column]]
    # For columns in which a new level becomes a missing value: the levels that are not new.
    knows: Mapping[str, tuple[str, ...]] | None = None
    # Only if each column is remade from itself alone: gives the `make` for some positions.
    make_some: Callable[[list[int]], Callable[..., Sequence[Column]]] | None = None

    @classmethod
    def of_numbers(cls, name: str, function: Callable[[Floats], Any]) -> "Change":
        """Replace a column of numbers by a function of its values, a read-only array."""
        return in_place(name, partial(_call_on_numbers, name, function))

    @classmethod
    def of_frame(
        cls, reads: Sequence[str], writes: Sequence[str], function: Callable[[pd.DataFrame], Any]
    ) -> "Change":
        """Make the columns `writes` by a function of a DataFrame that has the columns `reads`."""
        reads, writes = as_tuple(reads), as_tuple(writes)
        return cls(reads, writes, partial(_call_on_frame, reads, writes, function))

    def narrow(self, names: Container[str]) -> "Change":
        """Return the part of a column-by-column change that concerns the named columns."""
        if self.make_some is None or all(name in names for name in self.reads):
            return self
        positions = [position for position, name in enumerate(self.reads) if name in names]
        kept = tuple(self.reads[position] for position in positions)
        return Change(kept, kept, self.make_some(positions))


def in_place(name: str, make: Callable[[Column], Sequence[Column]]) -> Change:
    return Change((name,), (name,), make)


def tidy_by_term(name: str, values: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
    """Lay out several values for each term as two columns of a `tidy` table, "terms" and `name`."""
    rows = [(term, value) for term, own in values.items() for value in own]
    return {"terms": [term for term, _ in rows], name: [value for _, value in rows]}


def _check_shape(writes: Sequence[str], shape: tuple[int, ...], wanted: tuple[int, ...]) -> None:
    if shape != wanted:
        raise DataError(
            f"The function that makes {list_items(writes)} must return values of shape {wanted} "
            f"(got shape {shape})."
        )


def _call_on_numbers(name: str, function: Callable[[Floats], Any], column: Column) -> list[Column]:
    values = np.asarray(function(read_only(column.values)), dtype=np.float64)
    _check_shape([name], values.shape, column.values.shape)
    return [Column("double", values)]


def _call_on_frame(
    reads: Sequence[str],
    writes: Sequence[str],
    function: Callable[[pd.DataFrame], Any],
    *columns: Column,
) -> list[Column]:
    made = pd.DataFrame(function(table_of(reads, columns).to_frame()))
    _check_shape(writes, made.shape, (len(columns[0]), len(writes)))
    if set(made.columns) == set(writes):
        made = made[list(writes)]
    if not made.index.is_monotonic_increasing:
        made = made.sort_index()
    return [read_column(values) for _, values in made.items()]


def _omit_idle(changes: Iterable[Change]) -> list[Change]:
    """Leave out what a step makes of no columns, when its selectors pick none."""
    return [change for change in changes if change.reads]


@frozen(eq=False)
class LearnedStep:
    """What `Step.learn` returns.

    Parameters
    ----------
    columns
        The columns that the step works on, as they are printed and listed by `tidy`.
    changes
        What it does to any rows, in order.
    drops
        The columns that it then removes.
    tidy
        The columns of its `tidy` table, each with a value for each of `columns`. A table of
        another length has its own "terms".

    Examples
    --------
    >>> LearnedStep(["x"], [Change.of_numbers("x", np.abs)], tidy={"largest": [3]}).columns
    ('x',)
    """

    columns: tuple[str, ...] = field(converter=as_tuple)
    changes: Sequence[Change] = field(default=(), converter=_omit_idle)
    drops: tuple[str, ...] = field(default=(), converter=as_tuple)
    tidy: Mapping[str, Any] = field(factory=dict)
    # A lower limit than `Step.invariance`, where these columns call for one.
    invariance: Invariance = Invariance.ROWS
    # Gives the rows to keep, from `columns`.
    rows: Callable[..., Ints] | None = None
    # What each change makes of the training rows, if learning gave that already. It is not kept.
    made: Sequence[Sequence[Column]] | None = None
    # If it invents training rows: the row that each is a copy of, and the columns in which they
    # differ from that. It is not kept.
    invented: tuple[Ints, Columns] | None = None


_with_arguments: Callable[[type], Any] = partial(
    frozen, kw_only=True, eq=False, init=False, slots=False
)


@_with_arguments
class Step(ABC):
    """The base of every step. Subclass it, and add an instance with `Recipe.add_step`.

    A subclass lists its arguments as annotated attributes, and defines `learn`. It is called with
    columns and selectors, then by name with those arguments and with `role`, `skip` and `id`.

    Attributes
    ----------
    name
        "log" for a step that is known as `step_log()`. By default, the class's name in lower case.
    title
        How it is printed, before its columns.
    accepts
        The columns that it may be given: "numbers", "categories" (text too), "dates", "values"
        (any of these, or True/False) or "any".
    effect
        "transforms" changes its columns or adds others. "replaces" removes them or makes something
        else of them, so they are not checked as predictors, and may write over any column.
        "imputes" fills missing values, and "omits" removes the rows that have them.
    tidy_columns
        The columns of its `tidy` table between `terms` and `id`, if they are to show before it is
        trained.

    Examples
    --------
    >>> class Absolute(Step):
    ...     accepts = "numbers"
    ...
    ...     def learn(self, names, data):
    ...         return LearnedStep(names, [Change.of_numbers(name, np.abs) for name in names])
    >>> rec = recipe("~ x", pd.DataFrame({"x": [-1, 2]})).add_step(Absolute("x"))
    >>> rec.prep().juice().x.tolist()
    [1.0, 2.0]
    """

    name: ClassVar[str]
    title: ClassVar[str]
    accepts: ClassVar[Accepted] = "any"
    effect: ClassVar[Literal["transforms", "replaces", "imputes", "omits"]] = "transforms"
    tidy_columns: ClassVar[tuple[str, ...]] = ()
    # The tables that `tidy(type=)` can ask `report` for.
    tidy_types: ClassVar[tuple[str, ...]] = ("coef",)

    selectors: SelectorList
    # The role of the columns that it adds.
    role: str | None = argument(check_text, default="predictor", optional=True)
    skip: bool = argument(check_flag, default=False)
    id: str | None = argument(check_text, default=None, optional=True)

    argument = staticmethod(argument)

    def __init_subclass__(cls) -> None:
        declared = fields(_with_arguments(cls))
        if taken := [x.name for x in declared if not x.inherited and x.name in _STEP_NAMES]:
            raise ArgumentError(
                f"{cls.__name__} cannot have an argument {list_items(taken)}, because every Step "
                "uses that name for something else. Choose another name."
            )
        cls.name = vars(cls).get("name", cls.__name__.lower())
        cls.title = vars(cls).get("title", f"{cls.__name__} on")

    def __init__(self, *columns: Selection, **arguments: Any) -> None:
        arguments.setdefault("selectors", SelectorList.of(*columns))
        declared = {str(each.alias): each.default for each in _list_arguments(self)}
        check_keywords(self.call, arguments, declared)
        if absent := [x for x in declared if declared[x] is NOTHING and x not in arguments]:
            raise ArgumentError(f"{self.call} needs a value for {list_items(absent)}.")
        with blame_step(self):
            self.__attrs_init__(**arguments)  # type: ignore[attr-defined]

    @abstractmethod
    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        """Learn from the selected columns, which `data.frame(names)` gives as a DataFrame."""

    @property
    def call(self) -> str:
        return f"step_{self.name}()"

    @property
    def invariance(self) -> Invariance:
        """How little, at best, its result depends on the rows that it learns from.

        A step that only shifts, scales or filters columns has SCALE, and can follow another such.
        """
        return Invariance.NONE

    @property
    def only_scales(self) -> bool:
        """Whether its changes, on any rows, shift and scale columns in place."""
        return self.invariance == Invariance.SCALE and not self.skip

    def named_columns(self) -> Set[str]:
        """Name the columns that the user wrote out."""
        return set(self.selectors.names())

    def original_columns(self, columns: Columns, roles: Roles) -> Sequence[str]:
        """Name those of the recipe's own columns that it might work on."""
        # A name that is not original belongs to a column that an earlier step makes.
        unknown = {name: _STAND_IN for name in self.selectors.names() if name not in columns}
        return self.selectors.pick({**columns, **unknown}, {**dict.fromkeys(unknown), **roles})

    def draw_defaults(self) -> Self:
        """Draw an id if there is none. R does, and so moves the stream that later folds use."""
        if self.id is not None:
            return self
        drawn = stream_for(None).sample(len(_ID_CHARACTERS), 5, True)
        return self.with_arguments(id=f"{self.name}_{''.join(_ID_CHARACTERS[x] for x in drawn)}")

    def terms(self) -> list[str]:
        """Say what it applies to, before training."""
        return self.selectors.texts()

    def heading(self, learned: LearnedStep | None) -> tuple[str, Sequence[str]]:
        """Return the two parts of its printed line."""
        return self.title, self.terms() if learned is None else learned.columns

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        """Return the columns of its `tidy` table that need no training, for some terms."""
        return {}

    def report(self, learned: LearnedStep, type: str) -> dict[str, Any]:
        """Return the columns of its `tidy` table that it learned."""
        return dict(learned.tidy)

    def arguments(self) -> dict[str, Any]:
        """Return the arguments that may be marked with `tune()`."""
        return dict(self._values)

    def with_arguments(self, **changed: Any) -> Self:
        return type(self)(**self._values | changed)

    @cached_property
    def _values(self) -> dict[str, Any]:
        return {str(each.alias): getattr(self, each.name) for each in _list_arguments(self)}

    @cached_property
    def tunables(self) -> list[Tunable]:
        parameters = {each.alias: each.metadata.get("parameter") for each in _list_arguments(self)}
        marks = find_marks(self.arguments())
        return [Tunable(name, id, parameters.get(name)) for name, id in marks.items()]

    def finalize_marks(self, values: Mapping[str, Any]) -> Self:
        return (
            self.with_arguments(**fill_marks(self.arguments(), values)) if self.tunables else self
        )


# An argument of one of these names would hide a method or a setting.
_STEP_NAMES = {*vars(Step), "name", "title"} - {"selectors", "role", "skip", "id"}


def _list_arguments(step: Any) -> "tuple[Attribute[Any], ...]":
    return tuple(fields(type(step)))


@contextmanager
def blame_step(step: Step) -> Iterator[None]:
    """Name the step in the errors that it raises, and leave it to notice NaN and overflow."""
    try:
        with np.errstate(all="ignore"):
            yield
    except PytidycvError as error:
        # Not made anew, since a user's subclass may take other arguments.
        error.args = (f"{step.call}: {error}",)
        raise error from error.__cause__


def add_built_in(
    kind: type[Step], /, self: "Recipe", selectors: Sequence[Selection] = (), **arguments: Any
) -> "Recipe":
    """Add a step with the arguments of its `step_` function, which passes its `locals()`."""
    return self.add_step(kind(*selectors, **arguments))


class DerivingStep(Step):
    """A step that adds columns, and drops those that they are made from unless told not to."""

    keep_original_cols: bool = argument(check_flag)

    def list_drops(self, names: Sequence[str]) -> Sequence[str]:
        return () if self.keep_original_cols else names
