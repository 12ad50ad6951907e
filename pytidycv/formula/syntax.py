"""The tree that a formula or an expression is read into. `str(node)` prints it as R does."""

import re
from collections.abc import Iterator
from typing import Any, NoReturn

from attrs import frozen

from pytidycv.core.errors import FormulaError, PytidycvError

_SYNTACTIC = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")
_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN"
    r"|NA(_(integer|real|character|complex)_)?"
)
_UNSPACED = frozenset(["^", "/", ":", "%%", "%/%"])
_CONTEXT = 40


def quote_name(name: str) -> str:
    """Put a name between backticks if R would."""
    if _SYNTACTIC.fullmatch(name) and not _RESERVED.fullmatch(name):
        return name
    return add_backticks(name)


def add_backticks(name: str) -> str:
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def without_backticks(label: str) -> str:
    """Give the name of the column that a label stands for, or else the label."""
    name = re.sub(r"\\(.)", r"\1", label[1:-1])
    return name if add_backticks(name) == label else label


@frozen
class TextSpan:
    """A stretch of the user's text."""

    text: str
    start: int
    end: int

    def fail(self, message: str, error: type[PytidycvError] = FormulaError) -> NoReturn:
        """Raise the message, followed by the text with this stretch marked."""
        first = max(self.start - _CONTEXT, 0)
        end = min(self.end, self.start + _CONTEXT)
        before = ("..." if first else "") + self.text[first : self.start]
        after = self.text[self.start : end + _CONTEXT]
        after += "..." if end + _CONTEXT < len(self.text) else ""
        line = re.sub(r"\s", " ", before + after)
        marks = " " * len(before) + "^" * max(end - self.start, 1)
        raise error(f"{message}\n  {line}\n  {marks}") from None


@frozen(eq=False)
class Node:
    """A part of the tree."""

    place: TextSpan

    @property
    def children(self) -> tuple["Node", ...]:
        return ()

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, from left to right."""
        yield self
        for child in self.children:
            yield from child.walk()


@frozen(eq=False)
class Name(Node):
    """The name of a column, or the dot."""

    name: str

    def __str__(self) -> str:
        return quote_name(self.name)


@frozen(eq=False)
class Literal(Node):
    """A number, a string, TRUE or FALSE, NA (as NaN) or NULL (as None)."""

    value: float | str | bool | None
    text: str

    def __str__(self) -> str:
        return self.text


@frozen(eq=False)
class Parenthesised(Node):
    """Parentheses."""

    inner: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.inner,)

    def __str__(self) -> str:
        return f"({self.inner})"


@frozen(eq=False)
class Unary(Node):
    """A sign or `!` before an operand."""

    operator: str
    operand: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.operand,)

    def __str__(self) -> str:
        return f"{self.operator}{self.operand}"


@frozen(eq=False)
class Chain(Node):
    """Operators of one precedence, applied from the left. It is flat, so sums may be long."""

    first: Node
    rest: tuple[tuple[str, Node], ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.first, *(operand for _, operand in self.rest))

    def __str__(self) -> str:
        return str(self.first) + "".join(
            f"{operator}{operand}" if operator in _UNSPACED else f" {operator} {operand}"
            for operator, operand in self.rest
        )


@frozen(eq=False)
class Call(Node):
    """A function with its arguments. The keyword of an unnamed argument is ""."""

    function: str
    arguments: tuple[tuple[str, Node], ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(argument for _, argument in self.arguments)

    def literal_arguments(self) -> tuple[list[Any], dict[str, Any]]:
        """Return the unnamed and the named arguments as Python values. A name is its string."""
        unnamed = [_literal(node) for keyword, node in self.arguments if not keyword]
        named = {key.replace(".", "_"): _literal(node) for key, node in self.arguments if key}
        return unnamed, named

    def __str__(self) -> str:
        arguments = (f"{key} = {node}" if key else str(node) for key, node in self.arguments)
        return f"{self.function}({', '.join(arguments)})"


def _literal(node: Node) -> Any:
    if isinstance(node, Literal):
        return node.value
    if isinstance(node, Name):
        return node.name
    if isinstance(node, Call) and node.function == "c":
        return tuple(map(_literal, node.children))
    node.place.fail("Only a string, a number or a name can stand here.")


def strip_parentheses(node: Node) -> Node:
    """Return what stands inside any parentheses."""
    while isinstance(node, Parenthesised):
        node = node.inner
    return node
