"""From the operators of a formula to its terms, in R's order."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from attrs import frozen

from pytidycv.core.matrix import MAX_COLUMNS
from pytidycv.formula.parser import parse_sides
from pytidycv.formula.syntax import Call, Chain, Literal, Name, Node, Unary, strip_parentheses

MAX_TERMS = MAX_COLUMNS
MAX_TERM_DEGREE = 50
# The pairs of terms that all the products of one formula may multiply, repeats included.
_MAX_PAIRS = 3 * MAX_TERMS

# A name (the dot is the name "."), a call, or a comparison such as `(x > 30)`.
Atom: TypeAlias = Node
Resolve: TypeAlias = Callable[[Atom], Sequence[str]]
# An ordered set of terms, each the rising positions of its variables.
_Sum: TypeAlias = dict[tuple[int, ...], None]

_TERM_OPERATORS = frozenset(["+", "-", ":", "*", "/", "^", "%in%"])


@frozen
class Terms:
    """A formula with its operators worked out."""

    outcomes: tuple[str, ...]
    # By degree, then as written. Within a term, names stand in the order of their first mention.
    terms: tuple[tuple[str, ...], ...]
    intercept: bool
    # Powers of one variable, such as `x^2`, which mean just that variable.
    idle_powers: tuple[str, ...]


def _multiply(left: _Sum, right: _Sum) -> _Sum:
    return {tuple(sorted({*one, *other})): None for one in left for other in right}


def _as_one_term(terms: _Sum) -> _Sum:
    return {tuple(sorted(set(itertools.chain(*terms)))): None}


class _TermExpansion:
    def __init__(self, resolve: Resolve) -> None:
        self.resolve = resolve
        self.positions: dict[str, int] = {}
        self.intercept = True
        self.idle_powers: list[str] = []
        self.pairs = 0

    def named(self, names: Iterable[str]) -> _Sum:
        return {(self.positions.setdefault(name, len(self.positions)),): None for name in names}

    def expand(self, node: Node, adding: bool = True) -> _Sum:
        node = strip_parentheses(node)
        if isinstance(node, Literal):
            if node.value is None:
                return {}
            if node.value not in (0, 1):
                advice = (
                    "Write a column's name without quotes, or between backticks."
                    if isinstance(node.value, str)
                    else "Put arithmetic inside I(), as in I(2 * x)."
                )
                node.place.fail(f"{node} cannot be a term: only 0 and 1 can. {advice}")
            self.intercept = adding == (node.value == 1)
            return {}
        if isinstance(node, Unary) and node.operator != "!":
            terms = self.expand(node.operand, adding == (node.operator == "+"))
            return terms if node.operator == "+" else {}
        if not (isinstance(node, Chain) and all(op in _TERM_OPERATORS for op, _ in node.rest)):
            return self.named(self.resolve(node))
        terms = self.expand(node.first, adding)
        for operator, operand in node.rest:
            if operator == "+":
                terms.update(self.expand(operand, adding))
            elif operator == "-":
                for term in self.expand(operand, not adding):
                    terms.pop(term, None)
            elif operator == "^":
                terms = self.power(node, terms, operand)
            else:
                terms = self.product(node, operator, terms, self.expand(operand, adding))
            _check_count(node, len(terms))
        return terms

    def product(self, node: Node, operator: str, left: _Sum, right: _Sum) -> _Sum:
        if not left or not right:
            return {} if operator == ":" else left
        if operator == "%in%":
            right = _as_one_term(right)
        if operator == "*" and set(itertools.chain(*left)).isdisjoint(itertools.chain(*right)):
            # No product can repeat, so the count is known before the work is done.
            _check_count(node, (len(left) + 1) * (len(right) + 1) - 1)
        self.pairs += len(right) * (1 if operator == "/" else len(left))
        if self.pairs > _MAX_PAIRS:
            node.place.fail(
                f"This multiplies more than {_MAX_PAIRS:,} pairs of terms, which is the limit. "
                "Ask for fewer interactions."
            )
        if operator == "/":
            terms = left | _multiply(_as_one_term(left), right)
        else:
            terms = (left | right if operator == "*" else {}) | _multiply(left, right)
        if max(map(len, terms)) > MAX_TERM_DEGREE:
            node.place.fail(f"A term may cross at most {MAX_TERM_DEGREE} variables.")
        return terms

    def power(self, node: Chain, base: _Sum, exponent: Node) -> _Sum:
        power = exponent.value if isinstance(exponent, Literal) else None
        if not (isinstance(power, float) and power.is_integer() and power >= 1):
            exponent.place.fail(
                "In a formula `^` crosses terms, and takes a whole number of at least 1. "
                f"For arithmetic, write I({node})."
            )
        if len(base) == 1 and power > 1 and str(node.first) != ".":
            self.idle_powers.append(str(node))
        degrees = range(1, min(int(power), len(base)) + 1)
        if all(len(term) == 1 for term in base):
            # Counted first, and listed without the repeats that multiplying out would give.
            for count in itertools.accumulate(math.comb(len(base), each) for each in degrees):
                _check_count(node, count)
            positions = [term[0] for term in base]
            chosen = (itertools.combinations(positions, degree) for degree in degrees)
            return dict.fromkeys(tuple(sorted(term)) for term in itertools.chain(*chosen))
        terms = base
        for _ in degrees[1:]:
            terms = self.product(node, ":", base, terms)
        return terms


def _check_count(node: Node, count: int) -> None:
    if count > MAX_TERMS:
        node.place.fail(
            f"This expands to more than {MAX_TERMS:,} terms, which is the limit. "
            "Use fewer columns or fewer interactions."
        )


def expand(outcomes: Sequence[str], right: Node, resolve: Resolve) -> Terms:
    """Work out the right side of a formula. `resolve` gives the variables of each atom."""
    expansion = _TermExpansion(resolve)
    expansion.named(outcomes)
    positions = sorted(expansion.expand(right), key=len)
    _check_count(right, len(positions))
    names = tuple(expansion.positions)
    terms = tuple(tuple(names[position] for position in term) for term in positions)
    return Terms(tuple(outcomes), terms, expansion.intercept, tuple(expansion.idle_powers))


def expand_terms(text: str, resolve: Resolve) -> Terms:
    """Work out a formula whose atoms stand for columns: `resolve` names those of each atom.

    The left side may be a sum too. The dot on the right leaves out the outcomes.
    """
    left, right = parse_sides(text)
    on_left = () if left is None else expand((), left, resolve).terms
    outcomes = dict.fromkeys(itertools.chain(*on_left))

    def on_right(atom: Atom) -> Sequence[str]:
        names = resolve(atom)
        return [name for name in names if name not in outcomes] if is_dot(atom) else names

    return expand(tuple(outcomes), right, on_right)


def is_dot(atom: Atom) -> bool:
    return isinstance(atom, Name) and atom.name == "."


def is_offset(atom: Atom) -> bool:
    return isinstance(atom, Call) and atom.function == "offset"
