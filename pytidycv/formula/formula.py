"""A model formula, as a preprocessor."""

import functools
from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from pytidycv.core.checks import refuse
from pytidycv.core.design import Design, Encoding, Invariance
from pytidycv.core.errors import recorded_warnings, warn
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.tuning import Tunable
from pytidycv.formula.evaluation import refuse_unknown
from pytidycv.formula.expression import Expression, check_calls
from pytidycv.formula.layout import Layout, lay_out
from pytidycv.formula.learned import LearnedFormula
from pytidycv.formula.parser import LOOKALIKES, parse_sides
from pytidycv.formula.syntax import Node, Place, ungrouped
from pytidycv.formula.training import Training

_RULE = 'a formula in a string, such as "y ~ x + z"'


@frozen(repr=False)
class Formula:
    """A parsed formula. `text` is as the user wrote it; `str` prints it as R does."""

    text: str
    left: Node | None = field(eq=False)
    right: Node = field(eq=False)

    def __str__(self) -> str:
        return f"~{self.right}" if self.left is None else f"{self.left} ~ {self.right}"

    def __repr__(self) -> str:
        return str(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return as_formula, (self.text,)

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        """The names of the columns on the left."""
        if self.left is None:
            return ()
        outcome = Expression(self.left)
        # An outcome has a column, even if it is called `T` or `pi`.
        return outcome.columns or outcome.names

    @property
    def outcome_name(self) -> str:
        """The left side as R prints it, without backticks if it is just a column."""
        return "" if self.left is None else Expression(ungrouped(self.left)).name

    def check(self, table: Table, encoding: Encoding) -> tuple[str, ...]:
        """Raise what would fail on any rows of this table, and name the columns that are used."""
        self._require_outcome()
        return checked_layout(self, table, encoding).columns

    def invariance(self, table: Table, encoding: Encoding) -> Invariance:
        return _layout_for(self, table, encoding).invariance

    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple[LearnedFormula, Design]:
        """Learn from training rows, and give their design with its outcome."""
        self._require_outcome()
        return Training(_layout_for(self, table, encoding), table, encoding).learn()

    def outline(self) -> str:
        return str(self)

    def tunables(self) -> tuple[Tunable, ...]:
        return ()

    def finalized(self, values: Mapping[str, Any]) -> "Formula":
        return self

    def _require_outcome(self) -> None:
        if self.left is None:
            start = self.text.index("~")
            Place(self.text, start, start + 1).fail("A model needs an outcome left of the `~`.")


@functools.lru_cache(maxsize=64)
def _layout(formula: Formula, names: tuple[str, ...], weights: str | None) -> Layout:
    return lay_out(formula.left, formula.right, names, weights)


def _layout_for(formula: Formula, table: Table, encoding: Encoding) -> Layout:
    return _layout(formula, table.names, encoding.weights.column if encoding.weights else None)


def checked_layout(formula: Formula, table: Table, encoding: Encoding) -> Layout:
    """Evaluate a formula on all rows, and raise what no choice of rows would mend."""
    layout = _layout_for(formula, table, encoding)
    for variable in layout.removed:
        refuse_unknown(variable.node, table)
    # Learning gives these warnings again, for the rows that they concern.
    with recorded_warnings():
        Training(layout, table, encoding).check()
    for message in layout.warnings:
        warn(message)
    return layout


@functools.lru_cache(maxsize=256)
def _parsed(text: str) -> Formula:
    left, right = parse_sides(text)
    for side in (right,) if left is None else (left, right):
        check_calls(side)
    return Formula(text, left, right)


def as_formula(value: object, argument: str = "formula") -> Formula:
    """Parse a formula, or raise an error that points at what is wrong with it."""
    if isinstance(value, Formula):
        return value
    if not isinstance(value, str):
        is_table = hasattr(value, "columns")
        refuse(argument, _RULE, value, "The formula comes before the data." if is_table else "")
    if not any(mark in value for mark in "~" + LOOKALIKES["~"]):
        refuse(argument, _RULE, value, "Put a `~` between the outcome and the predictors.")
    return _parsed(value)
