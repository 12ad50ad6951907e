"""Evaluating a tree on training rows gives its value and a computation that replays it on others.

Whatever does not vary by row, such as `mean(x)`, becomes a constant of the computation.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from pytidycv.core.column import Column, as_learned
from pytidycv.core.errors import DataError, PytidycvError
from pytidycv.core.table import Table, describe_absent_column
from pytidycv.formula.functions import BY_ROW, FUNCTIONS, TRANSFORMS, VECTORS
from pytidycv.formula.matching import match_call, name_in_r
from pytidycv.formula.operators import BINARY, SUBTRACT_CENTRE, UNARY, is_all_at
from pytidycv.formula.syntax import Call, Chain, Literal, Name, Node, Unary, strip_parentheses
from pytidycv.formula.values import (
    ColumnBlock,
    Value,
    as_setting,
    constant,
    with_levels_of,
    without_rows,
)

# A column of the same name hides these.
CONSTANTS = {"pi": math.pi, "np.pi": math.pi, "T": True, "F": False}


@frozen(eq=False)
class Constant:
    value: Column

    def run(self, table: Table) -> Value:
        return self.value


@frozen(eq=False)
class ReadColumn:
    name: str
    learned: Column

    def run(self, table: Table) -> Value:
        column = as_learned(self.name, table[self.name], self.learned)
        if self.learned.kind == "category":
            return with_levels_of(self.learned, column)
        if self.learned.kind == "text" and column.kind == "category":
            return Column("text", column.values, column.levels)
        return column


@frozen(eq=False)
class Apply:
    node: Node
    function: Callable[..., Value]
    inputs: tuple["Computation", ...]

    def run(self, table: Table) -> Value:
        value: Value = _call(self.node, self.function, [each.run(table) for each in self.inputs])
        return value


@frozen(eq=False)
class ApplyInTurn:
    """Operators applied from the left, in a loop, so that a long sum needs no recursion."""

    node: Node
    first: "Computation"
    steps: tuple[tuple[str, "Computation"], ...]

    def run(self, table: Table) -> Value:
        value = self.first.run(table)
        for operator, operand in self.steps:
            value = _call(self.node, BINARY[operator], [value, operand.run(table)])
        return value


Computation: TypeAlias = Constant | ReadColumn | Apply | ApplyInTurn


def _call(node: Node, function: Callable[..., Any], values: Sequence[Value]) -> Any:
    """Call a function, and make its errors point at the node."""
    try:
        with np.errstate(all="ignore"):
            return function(*values)
    except PytidycvError as error:
        node.place.fail(f"`{str(node)[:80]}` cannot be computed. {error}", type(error))


def evaluate(node: Node, table: Table) -> tuple[Computation, Value]:
    """Learn from the rows of a table."""
    node = strip_parentheses(node)
    if isinstance(node, Name):
        if node.name in table:
            column = table[node.name]
            return ReadColumn(node.name, without_rows(column)), column
        refuse_unknown(node, table)
        return _constant(constant(CONSTANTS[node.name]))
    if isinstance(node, Literal):
        return _constant(constant(node.value))
    if isinstance(node, Unary):
        return _apply(node, UNARY[node.operator], [_evaluate_operand(node.operand, table)])
    if isinstance(node, Chain):
        return _evaluate_chain(node, table)
    assert isinstance(node, Call)
    return _evaluate_call(node, table)


def refuse_unknown(node: Node, table: Table) -> None:
    """Point at the first name that is neither a column nor a constant."""
    for each in node.walk():
        if isinstance(each, Name) and each.name not in table and each.name not in CONSTANTS:
            hint = " To use a Python variable, put its value in with an f-string."
            each.place.fail(describe_absent_column(each.name, table.names, hint), DataError)


def _constant(value: Column) -> tuple[Computation, Column]:
    return Constant(value), value


def _evaluate_operand(node: Node, table: Table) -> tuple[Computation, Column]:
    computation, value = evaluate(node, table)
    if isinstance(value, ColumnBlock):
        node.place.fail(f"`{node}` gives several columns, so it must be a term of its own.")
    return computation, value


def require_single(node: Node, computation: Computation) -> None:
    """Refuse to recycle constants over rows: a row's value would depend on its position."""
    if isinstance(computation, Constant) and len(computation.value) != 1:
        node.place.fail(
            f"One value or a column is needed here, not {len(computation.value):,} values. "
            "To test for any of several values, use %in%."
        )


def _check_lengths(node: Node, operands: Sequence[tuple[Computation, Column]]) -> bool:
    """Refuse operands whose lengths do not go together, and say whether all are constants."""
    constants = all(isinstance(computation, Constant) for computation, _ in operands)
    if not constants or len({len(value) for _, value in operands} - {1}) > 1:
        for computation, _ in operands:
            require_single(node, computation)
    return constants


def _apply(
    node: Node, function: Callable[..., Value], operands: Sequence[tuple[Computation, Column]]
) -> tuple[Computation, Value]:
    constants = _check_lengths(node, operands)
    value = _call(node, function, [value for _, value in operands])
    if constants:
        return _constant(value)
    return Apply(node, function, tuple(computation for computation, _ in operands)), value


def _require_constant(node: Node, computation: Computation, what: str) -> None:
    if not isinstance(computation, Constant):
        node.place.fail(f"{what} must be the same for all rows, so it cannot be a column.")


def _evaluate_chain(node: Chain, table: Table) -> tuple[Computation, Value]:
    first, value = _evaluate_operand(node.first, table)
    steps: list[tuple[str, Computation]] = []
    for operator, operand in node.rest:
        computation, right = _evaluate_operand(operand, table)
        # Once a column has been met, `first` stays that of a column.
        if operator == ":":
            what = "Inside a function, `:` makes a sequence, not an interaction. Each end"
            for side in (first, computation):
                _require_constant(node, side, what)
                require_single(node, side)
        elif operator == "%in%":
            _require_constant(operand, computation, "The right side of %in%")
        else:
            _check_lengths(node, [(first, value), (computation, right)])
        shifts_column = isinstance(computation, Constant) and not isinstance(first, Constant)
        if operator == "-" and shifts_column and is_all_at(value, right):
            operator = SUBTRACT_CENTRE
        left, value = value, _call(node, BINARY[operator], [value, right])
        if not isinstance(first, Constant):
            steps.append((operator, computation))
        elif isinstance(computation, Constant):
            first = Constant(value)
        else:
            first = Apply(node, BINARY[operator], (Constant(left), computation))
    return ApplyInTurn(node, first, tuple(steps)) if steps else first, value


def _evaluate_call(node: Call, table: Table) -> tuple[Computation, Value]:
    matched = match_call(node)
    operands = [_evaluate_operand(argument, table) for argument in matched.columns]
    settings = {}
    for name, argument in matched.settings.items():
        computation, value = _evaluate_operand(argument, table)
        _require_constant(argument, computation, f"`{name_in_r(name)}`")
        settings[name] = as_setting(value)
    function = partial(FUNCTIONS[matched.name], **settings)
    if matched.name in BY_ROW:
        return _apply(node, function, operands)
    for argument, (computation, _) in zip(matched.columns, operands, strict=True):
        if matched.name in VECTORS:
            _require_constant(argument, computation, f"Each value in {node.function}()")
        elif matched.name in TRANSFORMS and isinstance(computation, Constant):
            argument.place.fail(f"{node.function}() needs a column here, not a constant.")
    result = _call(node, function, [value for _, value in operands])
    return _apply(node, result, operands) if matched.name in TRANSFORMS else _constant(result)
