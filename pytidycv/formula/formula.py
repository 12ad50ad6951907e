"""A model formula, as a preprocessor."""

import functools
import sys
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, ClassVar, TypeAlias

from attrs import field, frozen

from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Design, Encoding, Invariance, Preprocessor
from pytidycv.core.errors import record_warnings, warn
from pytidycv.core.matrix import check_size
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.screening import FORMULA_REMOVAL, refuse_empty_columns, screen_columns
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.formula.evaluation import refuse_unknown
from pytidycv.formula.expression import Expression, check_calls
from pytidycv.formula.layout import FormulaLayout, lay_out
from pytidycv.formula.learned import LearnedFormula
from pytidycv.formula.learner import FormulaLearner
from pytidycv.formula.parser import LOOKALIKES, parse_sides
from pytidycv.formula.syntax import Node, TextSpan, strip_parentheses

# A string in R's dialect, or a `formulaic.Formula`.
FormulaLike: TypeAlias = Any

_RULE = 'a formula in a string, such as "y ~ x + z"'


class Formula(Preprocessor):
    """A formula in either dialect. `str` prints it."""

    kind: ClassVar[str] = "formula"

    @property
    @abstractmethod
    def outcome_name(self) -> str:
        """The left side as it is printed, without backticks if it is just a column."""

    @abstractmethod
    def preview(self, table: Table, encoding: Encoding) -> Design:
        """Give a design that no model will be fitted to, and so needs no outcome."""

    def __repr__(self) -> str:
        return str(self)

    def outline(self) -> str:
        return str(self)

    def _describe_leak(self) -> str:
        return (
            f"The outcome `{self.outcome_name}` is used on the right of the `~` too, but it is "
            "not known when predicting. Leave it out there."
        )


@frozen(repr=False)
class RFormula(Formula):
    """A formula in R's dialect. `text` is as the user wrote it; `str` prints it as R does."""

    text: str
    left: Node | None = field(eq=False)
    right: Node = field(eq=False)

    def __str__(self) -> str:
        return f"~{self.right}" if self.left is None else f"{self.left} ~ {self.right}"

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_formula, (self.text,)

    @functools.cached_property
    def _outcome(self) -> Expression | None:
        return None if self.left is None else Expression(strip_parentheses(self.left))

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self._outcome.outcome_columns if self._outcome else ()

    @property
    def outcome_name(self) -> str:
        return self._outcome.name if self._outcome else ""

    def check(
        self, table: Table, encoding: Encoding, removal: str = FORMULA_REMOVAL
    ) -> tuple[str, ...]:
        """`removal` says how to leave out a column that the dot should not have caught."""
        self._require_outcome()
        layout = self._layout(table, encoding)
        if layout.leak:
            layout.leak.node.place.fail(self._describe_leak())
        table.read_ahead(layout.columns)
        if layout.outcome and layout.outcome.name not in table:
            # If the file was misread as a whole, this is where it shows.
            refuse_unknown(layout.outcome.node, table)
        outcomes = _plain_columns([layout.outcome] if layout.outcome else [], table)
        predictors = _plain_columns(layout.predictors.values(), table)
        screen_columns(outcomes, predictors, layout.unnamed, removal)
        if not encoding.takes_missing:
            refuse_empty_columns(predictors)
        _check_layout(layout, table, encoding)
        return layout.columns

    def invariance(self, table: Table, encoding: Encoding) -> Invariance:
        return self._layout(table, encoding).invariance

    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple[LearnedFormula, Design]:
        self._require_outcome()
        return FormulaLearner(self._layout(table, encoding), table, encoding).learn()

    def preview(self, table: Table, encoding: Encoding) -> Design:
        layout = self._layout(table, encoding)
        table.read_ahead(layout.columns)
        for name, column in _plain_columns(layout.predictors.values(), table).items():
            refuse_numbers_as_text(name, column)
        _check_layout(layout, table, encoding)
        return FormulaLearner(layout, table, encoding).learn()[1]

    def _layout(self, table: Table, encoding: Encoding) -> FormulaLayout:
        return _layout(self, table.names, encoding.weights.column if encoding.weights else None)

    def _require_outcome(self) -> None:
        if self.left is None:
            start = self.text.index("~")
            TextSpan(self.text, start, start + 1).fail("A model needs an outcome left of the `~`.")


@functools.lru_cache(maxsize=64)
def _layout(formula: RFormula, names: tuple[str, ...], weights: str | None) -> FormulaLayout:
    return lay_out(formula.left, formula.right, names, weights)


def _plain_columns(variables: Iterable[Expression], table: Table) -> dict[str, Column]:
    """Give the columns that stand as they are. A call, such as `factor(x)`, says what is meant."""
    return {x.name: table[x.name] for x in variables if x.is_column and x.name in table}


def _check_layout(layout: FormulaLayout, table: Table, encoding: Encoding) -> None:
    """Evaluate a formula on all rows, and raise what no choice of rows would mend."""
    for label in () if encoding.takes_smooths else layout.smooths:
        variable = layout.predictors[label]
        variable.node.place.fail(
            f"Only gen_additive_mod() fits {label}. For a smooth curve in another model, write "
            f"ns({variable}, 4)."
        )
    for variable in layout.removed:
        refuse_unknown(variable.node, table)
    variables = [*layout.predictors.values(), *layout.offsets, *filter(None, [layout.outcome])]
    if all(x.is_column and x.name in table and table[x.name].is_numeric for x in variables):
        check_size(table.n_rows, len(layout.terms), "Use fewer columns or fewer interactions.")
    else:
        # Learning gives these warnings again, for the rows that they concern.
        with record_warnings() as warnings:
            learner = FormulaLearner(layout, table, encoding)
            learner.check()
        if not warnings:
            learner.remember_values()
    for message in layout.warnings:
        warn(message)


@functools.lru_cache(maxsize=256)
def parse_formula(text: str) -> RFormula:
    """Parse R's dialect, or raise an error that points at what is wrong."""
    left, right = parse_sides(text)
    for side in (right,) if left is None else (left, right):
        check_calls(side)
    return RFormula(text, left, right)


def is_formula(value: object) -> bool:
    """Whether `as_formula` is the one to read a value."""
    # Whoever has made a `formulaic.Formula` has imported formulaic; others need not wait for it.
    formulaic = sys.modules.get("formulaic")
    return isinstance(value, str | Formula) or bool(
        formulaic and isinstance(value, formulaic.Formula)
    )


def as_formula(value: FormulaLike, argument: str = "formula") -> Formula:
    """Read the user's formula. Call it at once: a `formulaic.Formula` sees its caller's names."""
    if isinstance(value, Formula):
        return value
    if not is_formula(value):
        is_table = hasattr(value, "columns")
        refuse(argument, _RULE, value, "The formula comes before the data." if is_table else "")
    if not isinstance(value, str):
        from pytidycv.formula.python.formula import PythonFormula

        return PythonFormula.of(value)
    if "~" not in value and not any(mark in value for mark in LOOKALIKES["~"]):
        refuse(argument, _RULE, value, "Put a `~` between the outcome and the predictors.")
    return parse_formula(value)
