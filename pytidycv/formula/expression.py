"""An R expression over columns: a variable of a formula, or the value of `step_mutate`."""

import functools
from enum import IntEnum
from functools import cached_property

import numpy as np
from attrs import frozen

from pytidycv.core.checks import check_type
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.table import Table
from pytidycv.formula.evaluation import (
    CONSTANTS,
    Computation,
    Constant,
    ReadColumn,
    evaluate,
    require_single,
)
from pytidycv.formula.functions import SUMMARIES
from pytidycv.formula.matching import MatchedCall, match_call
from pytidycv.formula.parser import parse
from pytidycv.formula.syntax import Call, Name, Node, strip_parentheses
from pytidycv.formula.values import ColumnBlock, NotNumbersError, Value, as_setting, without_rows

_NO_DATA = Table({}, 0)
_FACTORS = ("factor", "as.factor", "ordered", "relevel")
_LEARN_NUMBERS = ("cut", "scale", "poly", "bs", "ns")
_WITH_INTERCEPT = {"scale": Invariance.SCALE, "poly": Invariance.SPAN}


class _WhatIsLearned(IntEnum):
    NOTHING = 0
    # Each row keeps its level; only the set of levels depends on the training rows.
    LEVELS = 1
    VALUES = 2


def _names(node: Node) -> list[str]:
    return list(dict.fromkeys(each.name for each in node.walk() if isinstance(each, Name)))


def fixed_setting(matched: MatchedCall, name: str) -> object:
    """Return a setting that was written without any column, or else None."""
    node = matched.settings.get(name)
    if node is None or any(each not in CONSTANTS for each in _names(node)):
        return None
    computation = evaluate(node, _NO_DATA)[0]
    return as_setting(computation.value) if isinstance(computation, Constant) else None


def _learns(node: Node) -> _WhatIsLearned:
    node = strip_parentheses(node)
    inner = max(map(_learns, node.children), default=_WhatIsLearned.NOTHING)
    if not isinstance(node, Call):
        return _WhatIsLearned.VALUES if inner else inner
    matched = match_call(node)
    name, settings = matched.name, matched.settings
    if name == "I":
        return inner
    if name in _FACTORS:
        if fixed_setting(matched, "levels") is not None:
            return inner
        return max(inner, _WhatIsLearned.VALUES if "labels" in settings else _WhatIsLearned.LEVELS)
    fixed = (name == "poly" and fixed_setting(matched, "raw") is True) or (
        name == "cut" and isinstance(fixed_setting(matched, "breaks"), tuple)
    )
    learns = name in SUMMARIES or (name in _LEARN_NUMBERS and not fixed)
    return _WhatIsLearned.VALUES if inner or learns else inner


def _for_each_row(computation: Computation, value: Value, table: Table) -> Value:
    if isinstance(computation, Constant):
        return computation.value.take(np.zeros(table.n_rows, dtype=np.intp))
    return value


@frozen(eq=False)
class LearnedExpression:
    """An expression with all that it learned from the training rows, and none of the rows."""

    computation: Computation

    def replay_value(self, table: Table) -> Value:
        return _for_each_row(self.computation, self.computation.run(table), table)

    def replay(self, table: Table) -> Column:
        """Compute the column of other rows. Levels that are new follow the learned ones."""
        column = self.replay_value(table)
        assert isinstance(column, Column)
        return column


@frozen(eq=False)
class Expression:
    """A parsed expression. `str` prints it as R does."""

    node: Node

    def __str__(self) -> str:
        return self.label

    @cached_property
    def label(self) -> str:
        return str(self.node)

    @cached_property
    def name(self) -> str:
        """The label, without backticks if it is just a column."""
        return self.node.name if isinstance(self.node, Name) else self.label

    @cached_property
    def is_column(self) -> bool:
        """Whether it is just a name."""
        return isinstance(self.node, Name)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Every name in it. `pi`, `T` and `F` are columns only where the table has them."""
        return tuple(_names(self.node))

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that it cannot do without."""
        return tuple(name for name in self.names if name not in CONSTANTS)

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        """Its columns as an outcome, which has one even if that is called `T` or `pi`."""
        return self.columns or self.names

    @cached_property
    def _learning(self) -> _WhatIsLearned:
        return _learns(self.node)

    @property
    def row_wise(self) -> bool:
        """Whether it learns nothing from the training rows, not even the levels of a factor."""
        return self._learning is _WhatIsLearned.NOTHING

    @property
    def learns_only_levels(self) -> bool:
        """Whether it is a factor whose set of levels is all that it learns."""
        return self._learning is _WhatIsLearned.LEVELS

    def invariance(self, beside_intercept: bool) -> Invariance:
        """Say how it depends on the training rows, as a main effect beside an intercept or not."""
        if self._learning is not _WhatIsLearned.VALUES:
            return Invariance.ROWS
        node = self.node
        if beside_intercept and isinstance(node, Call) and not any(map(_learns, node.children)):
            return _WITH_INTERCEPT.get(match_call(node).name, Invariance.NONE)
        return Invariance.NONE

    def learn_value(self, table: Table) -> tuple[LearnedExpression, Value]:
        """Learn from training rows, and give their value, which may be several columns."""
        if self.is_column and self.name in table:
            column = table[self.name]
            return LearnedExpression(ReadColumn(self.name, without_rows(column))), column
        try:
            computation, value = evaluate(self.node, table)
        except NotNumbersError:
            # If numbers were read as text, the values that caused it say more.
            for name in filter(table.__contains__, self.names):
                refuse_numbers_as_text(name, table[name])
            raise
        require_single(self.node, computation)
        return LearnedExpression(computation), _for_each_row(computation, value, table)

    def learn(self, table: Table) -> tuple[LearnedExpression, Column]:
        """Learn from training rows, and give their column."""
        learned, value = self.learn_value(table)
        if isinstance(value, ColumnBlock):
            self.node.place.fail(f"`{self}` gives several columns, but only one can be used here.")
        return learned, value


def check_calls(node: Node) -> None:
    """Refuse unknown functions and wrong arguments, before there is any data."""
    for each in node.walk():
        if isinstance(each, Call):
            match_call(each)


@functools.lru_cache(maxsize=256)
def _parse_text(text: str) -> Expression:
    node = parse(text)
    check_calls(node)
    return Expression(strip_parentheses(node))


def parse_expression(text: str) -> Expression:
    """Read an expression, or raise an error that points at what is wrong with it."""
    return _parse_text(check_type("expression", text, str, 'a string, such as "log(x) / 2"'))
