"""What a formula or a recipe hands to a model, and the base of both."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, Literal, Protocol, Self

import numpy as np
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import Matrix
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.tuning import Tunable
from pytidycv.core.wording import count_noun


class Invariance(IntEnum):
    """How little a preprocessor's output depends on the rows that it learned from.

    This decides whether one design, made from all rows, may serve every resample. Levels of
    text are the exception that `Design.learned_levels` covers.
    """

    NONE = 0
    # With an intercept, the columns always span the same space: `poly` main effects.
    SPAN = 1
    # Each column is only shifted and scaled, or dropped if it is constant: `step_normalize`.
    SCALE = 2
    # A row's values are always the same.
    ROWS = 3


@frozen
class CaseWeights:
    """A column of weights. Frequency weights count in metrics too; importance weights do not."""

    column: str
    frequency: bool


@frozen
class Encoding:
    """How a model wants its predictors."""

    # "traditional": R's contrasts. "one_hot": a column per level of an unordered factor. "none": a
    # factor is one column of its codes, from 0 (see `Design.levels`).
    indicators: Literal["traditional", "one_hot", "none"] = "traditional"
    # A workflow keeps a category's unused levels, as columns of zeros; `lm` drops them.
    keep_unused_levels: bool = False
    # This column is never a predictor by default, nor needed to predict.
    weights: CaseWeights | None = None
    # Whether categories that a recipe leaves are given contrasts, as `lm` gives them, or refused.
    codes_categories: bool = False
    # Whether the model takes missing values. A level that training never saw is then one.
    takes_missing: bool = False
    # Whether the model fits a formula's `s(x)` terms (see `Design.smooths`).
    takes_smooths: bool = False
    # Whether a model that codes categories itself keeps, and so predicts, levels with no rows.
    codes_unused_levels: bool = False


@frozen
class Smooth:
    """The arguments of a formula's `s(x, k = 4, bs = "cr")`, under mgcv's names."""

    # The variable as R prints it, such as "log(x)".
    variable: str
    # The size of the basis; None leaves it to the engine.
    k: int | None = None
    bs: str = "tp"
    # Whether the curve is left without a penalty.
    fx: bool = False
    # The smoothing parameter; None has it estimated.
    sp: float | None = None


@frozen(eq=False)
class Design:
    """Predictors and outcome. Rows with missing values are still here, and marked."""

    x: Matrix
    names: tuple[str, ...]
    intercept: bool = True
    # As it was evaluated: `log(y)` is on the log scale, text is still text. None if not asked for.
    outcome: Column | None = None
    outcome_name: str = ""
    offset: Floats | None = None
    # The position of each row in the table, if a step removed or repeated rows; otherwise None.
    rows: Ints | None = None
    # For each predictor or offset with missing values, its name and the rows that have them.
    missing: Mapping[str, Bools] = field(factory=dict)
    # The rows with a level that training never saw, unless the model takes them as missing
    # values. The preprocessor has warned of them.
    unseen: Bools | None = None
    # With indicators="none": the levels of each column that holds codes, by its position.
    levels: Mapping[int, tuple[str, ...]] = field(factory=dict)
    # The positions, among those, of ordered factors.
    ordered: frozenset[int] = frozenset()
    # With indicators="none": the positions of True/False columns, which hold 0 and 1.
    booleans: frozenset[int] = frozenset()
    # The categories, row for row, whose levels were learned from the rows (text, `factor(x)`).
    # Training rows that lack one of their levels would have given another design.
    learned_levels: tuple[Column, ...] = ()
    # The columns that hold the x of an `s(x)` term, by position.
    smooths: Mapping[int, Smooth] = field(factory=dict)
    # From a formula: the label of each of the terms of `x`, such as "poly(x, 2):g".
    term_labels: tuple[str, ...] = ()

    @property
    def n_rows(self) -> int:
        return self.x.n_rows

    def take(self, rows: Ints) -> "Design":
        missing = {name: marks[rows] for name, marks in self.missing.items()}
        return evolve(
            self,
            x=self.x.take(rows),
            outcome=None if self.outcome is None else self.outcome.take(rows),
            offset=None if self.offset is None else self.offset[rows],
            rows=rows if self.rows is None else self.rows[rows],
            missing={name: marks for name, marks in missing.items() if marks.any()},
            unseen=None if self.unseen is None else self.unseen[rows],
            learned_levels=tuple(column.take(rows) for column in self.learned_levels),
        )


def separate_unseen(missing: Mapping[str, Bools], new: Bools) -> tuple[dict[str, Bools], Bools]:
    """Part the missing values that new levels became from the others, which keep their names."""
    unseen = new & np.logical_or.reduce(list(missing.values()))
    return {x: rest for x, marks in missing.items() if (rest := marks & ~unseen).any()}, unseen


def refuse_infinite(name: str, column: Column) -> None:
    """Refuse to train on infinite values."""
    if column.is_numeric and not column.all_finite and (count := np.isinf(column.values).sum()):
        raise DataError(
            f"`{name}` is infinite in {count_noun(int(count), 'row')}. Remove those rows, or make "
            "the values missing; if it is a logarithm or a ratio, look for zeros."
        )


class LearnedPreprocessor(Protocol):
    """What a preprocessor learned from training rows. It holds none of them, and it pickles."""

    def replay(self, table: Table, *, outcome: bool) -> Design:
        """Make the design of other rows: one for each, in order. `outcome` asks for that too."""
        ...


# What was learned, the design of the training rows, and that of the held-out rows.
Designs = tuple[LearnedPreprocessor, Design, Design]


class Preprocessor(ABC):
    """A formula, a recipe or a choice of columns."""

    __slots__ = ()

    @property
    @abstractmethod
    def kind(self) -> str:
        """What messages call it: "formula", "recipe" or "variables"."""

    @property
    @abstractmethod
    def outcome_columns(self) -> tuple[str, ...]:
        """The columns that the outcome is made from."""

    @abstractmethod
    def outline(self) -> str:
        """Describe it for a workflow's printout."""

    @abstractmethod
    def check(self, table: Table, encoding: Encoding) -> tuple[str, ...]:
        """Raise what would fail on any rows of this table, and name the columns that are used.

        It runs once, on all rows, before `learn`, which is then given only those columns.
        """

    @abstractmethod
    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple[LearnedPreprocessor, Design]:
        """Learn from training rows, and give their design with its outcome.

        A fit outside resampling passes R's stream, for whatever R would draw from it.
        """

    def invariance(self, table: Table, encoding: Encoding) -> Invariance:
        """Say how little the predictors depend on which of these rows are learned from."""
        return Invariance.NONE

    def tunables(self) -> tuple[Tunable, ...]:
        """List the arguments marked with `tune()`."""
        return ()

    def finalize_marks(self, values: Mapping[str, Any]) -> Self:
        """Put values in place of the `tune()` marks whose ids are given; ignore other ids."""
        return self

    def drop_data(self) -> Self:
        """Leave out any rows that it holds, so that a fit does not keep them."""
        return self

    def learn_each(
        self, candidates: Sequence[Self], training: Table, held_out: Table, encoding: Encoding
    ) -> Iterator[Callable[[], Designs]] | None:
        """Give a function that learns and replays each of its tuned versions, or decline.

        Neighbours share the work on which they agree, so order them by `tunables`.
        """
        return None

    def learn_leading(
        self, candidates: Sequence[Self], table: Table, rows: tuple[Ints, Ints], encoding: Encoding
    ) -> tuple[Design, Design, list[int]] | None:
        """Give designs of training and held-out `rows` that start with each candidate's columns.

        The list says how many columns are each one's. None if the candidates do not nest so.
        """
        return None
