"""What a formula means for a given set of columns: its variables and their terms."""

import itertools
from collections.abc import Sequence
from functools import cached_property

from attrs import frozen

from pytidycv.core.design import Invariance, Smooth
from pytidycv.formula.expression import Expression
from pytidycv.formula.smooths import is_smooth, read_smooth
from pytidycv.formula.syntax import Chain, Literal, Name, Node, strip_parentheses
from pytidycv.formula.terms import Atom, expand, is_dot, is_offset


@frozen(eq=False)
class FormulaLayout:
    """Variables are known by their labels, as R prints them."""

    outcome: Expression | None
    predictors: dict[str, Expression]
    terms: tuple[tuple[str, ...], ...]
    intercept: bool
    offsets: tuple[Expression, ...]
    # Variables that are mentioned but stand in no term, as z in `. - z`.
    removed: tuple[Expression, ...]
    # The columns that any of the variables read, in the table's order.
    columns: tuple[str, ...]
    warnings: tuple[str, ...]
    # The columns that only the dot stands for.
    unnamed: frozenset[str]
    # The predictors that stand in `s()`, whose labels are "s(x)".
    smooths: dict[str, Smooth]

    @cached_property
    def crossed(self) -> set[str]:
        """The predictors that are part of an interaction."""
        return {label for term in self.terms if len(term) > 1 for label in term}

    @cached_property
    def invariance(self) -> Invariance:
        others = [*self.offsets, *([self.outcome] if self.outcome else [])]
        each = [variable.invariance(False) for variable in others] + [
            variable.invariance(self.intercept and label not in self.crossed)
            for label, variable in self.predictors.items()
        ]
        return min(each, default=Invariance.ROWS)

    @cached_property
    def inputs(self) -> frozenset[str]:
        """The names that a prediction reads."""
        return frozenset(
            x for each in (*self.predictors.values(), *self.offsets) for x in each.names
        )

    @cached_property
    def leak(self) -> Expression | None:
        """A variable that gives the outcome away. `I(after - before) ~ before` has none."""
        right = [*self.predictors.values(), *self.offsets]
        sources = set(self.outcome.outcome_columns if self.outcome else ())
        if not sources or not sources <= self.inputs:
            return None
        return [each for each in right if not sources.isdisjoint(each.names)][-1]


def lay_out(
    left: Node | None, right: Node, names: Sequence[str], weights: str | None
) -> FormulaLayout:
    """Work out a formula's terms. The dot stands for all names but the outcome's and weights'."""
    outcome = None if left is None else Expression(strip_parentheses(left))
    if outcome and not outcome.names:
        advice = f"If {outcome} is the name of a column, write it between backticks: `{outcome}`."
        if isinstance(outcome.node, Literal) and isinstance(outcome.node.value, str):
            advice = "Write a column's name without quotes, or between backticks."
        outcome.node.place.fail(f"The outcome must be a column, not a constant. {advice}")
    smooths: dict[str, Smooth] = {}
    variables = {outcome.label: outcome} if outcome else {}
    outcomes = tuple(variables)
    taken = {weights, *(outcome.names if outcome else ())}

    def resolve(atom: Atom) -> list[str]:
        if isinstance(atom, Chain) and atom.rest[0][0] in ("|", "||"):
            _refuse_grouping(atom)
        if is_smooth(atom):
            variable, smooth = read_smooth(atom)
            label = f"s({variable})"
            if smooths.setdefault(label, smooth) != smooth:
                atom.place.fail(f"The formula has {label} twice, with different arguments.")
            variables.setdefault(label, variable)
            return [label]
        nodes = [atom]
        if is_dot(atom):
            nodes = [Name(atom.place, name) for name in names if name not in taken]
        found = [Expression(node) for node in nodes]
        return [variables.setdefault(each.label, each).label for each in found]

    expanded = expand(outcomes, right, resolve)
    offsets = {label: each for label, each in variables.items() if is_offset(each.node)}
    terms = tuple(
        term for term in expanded.terms if term != outcomes and offsets.keys().isdisjoint(term)
    )
    used = set(itertools.chain(*terms))
    for label in (x for term in terms if len(term) > 1 for x in term if x in smooths):
        variables[label].node.place.fail(f"{label} cannot be part of an interaction.")
    warnings = [
        f"In a formula, `{power}` crosses a term with itself, which changes nothing. "
        f"For the power, write I({power})."
        for power in expanded.idle_powers
    ]
    if outcome and outcomes in expanded.terms:
        warnings.append(f"The outcome `{outcome.name}` is also on the right, where it is dropped.")
    idle = variables.keys() - used - offsets.keys() - set(outcomes)
    mentioned = {name for each in variables.values() for name in each.names}
    return FormulaLayout(
        outcome,
        {label: each for label, each in variables.items() if label in used},
        terms,
        expanded.intercept,
        tuple(offsets.values()),
        tuple(each for label, each in variables.items() if label in idle),
        tuple(name for name in names if name in mentioned or name == weights),
        tuple(warnings),
        frozenset(mentioned - {each.name for each in right.walk() if isinstance(each, Name)}),
        {label: smooth for label, smooth in smooths.items() if label in used},
    )


def _refuse_grouping(atom: Chain) -> None:
    """Refuse `(1 | g)` and `x | g`, which R's `lm` would silently read as a logical "or"."""
    if not any(isinstance(each, Chain) and each.rest[0][0][0] in "<>=!%" for each in atom.walk()):
        atom.place.fail('Random effects are not supported. For a logical "or", write I(a | b).')
