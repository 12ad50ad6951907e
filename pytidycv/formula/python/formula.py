"""A `formulaic.Formula`, as a preprocessor."""

import ast
from collections.abc import Iterable
from typing import Any

from attrs import frozen
from formulaic import SimpleFormula
from formulaic.parser.types import Factor, Term

from pytidycv.core.column import Column
from pytidycv.core.design import Design, Encoding, Invariance
from pytidycv.core.errors import FormulaError, warn
from pytidycv.core.screening import screen_columns
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.formula.formula import Formula
from pytidycv.formula.python.context import BUILT_IN, UserNames
from pytidycv.formula.python.factors import PythonFactor
from pytidycv.formula.python.learned import LearnedPythonFormula, learn_formula


@frozen(eq=False, repr=False)
class PythonFormula(Formula):
    """A formula in formulaic's dialect, with the user's own names that it mentions."""

    outcome: PythonFactor | None
    predictors: tuple[PythonFactor, ...]
    terms: tuple[Term, ...]
    user: UserNames

    @classmethod
    def of(cls, formula: Any) -> "PythonFormula":
        left, right = getattr(formula, "lhs", SimpleFormula([])), getattr(formula, "rhs", formula)
        if not (isinstance(left, SimpleFormula) and isinstance(right, SimpleFormula)):
            raise FormulaError(
                "A model's formula has one right side. Leave out any `|` or second `~`."
            )
        outcomes, predictors = _read_factors(left), _read_factors(right)
        if len(outcomes) > 1:
            raise FormulaError(f"A model takes one outcome, but the formula has `{left}`.")
        names = [name for each in (*outcomes, *predictors) for name in each.names]
        return cls(next(iter(outcomes), None), predictors, tuple(right), UserNames.of_caller(names))

    def __str__(self) -> str:
        terms = [str(term) for term in self.terms if term.degree]
        intercept = len(terms) < len(self.terms)
        right = (" + ".join(terms) or "1") + ("" if intercept else " - 1")
        return f"{self.outcome_name} ~ {right}".lstrip()

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        names = self.outcome.values if self.outcome else ()
        # A column may share its name with one of the user's variables, or with a transform.
        columns = tuple(name for name in names if name not in BUILT_IN) or names
        return tuple(name for name in columns if name not in self.user) or columns

    @property
    def outcome_name(self) -> str:
        return self.outcome.text if self.outcome else ""

    @property
    def _factors(self) -> tuple[PythonFactor, ...]:
        return (self.outcome, *self.predictors) if self.outcome else self.predictors

    def check(self, table: Table, encoding: Encoding) -> tuple[str, ...]:
        if self.outcome is None:
            raise FormulaError(f"A model needs an outcome left of the `~` in `{self}`.")
        self._check_factors(table)
        on_left = set(self.outcome.columns_in(table))
        on_right = {name for each in self.predictors for name in each.columns_in(table)}
        if on_left <= on_right:
            raise FormulaError(self._describe_leak())
        screen_columns(
            _plain_columns([self.outcome], table), _plain_columns(self.predictors, table)
        )
        return tuple(name for name in table.names if name in on_left or name in on_right)

    def _check_factors(self, table: Table) -> None:
        for factor in self._factors:
            factor.require_columns(table)
            if ast.BitXor in factor.syntax:
                warn(f"In `{factor.text}`, `^` is Python's exclusive or. For a power, write `**`.")

    def invariance(self, table: Table, encoding: Encoding) -> Invariance:
        """Only arithmetic on numbers is known to learn nothing."""
        for factor in self._factors:
            if "C" in factor.calls or not factor.is_known_to_be_by_row(self.user, with_state=False):
                return Invariance.NONE
        columns = (table[name] for each in self.predictors for name in each.columns_in(table))
        return Invariance.ROWS if all(x.is_numeric for x in columns) else Invariance.NONE

    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple[LearnedPythonFormula, Design]:
        return learn_formula(self.outcome, self.predictors, self.terms, self.user, table, encoding)

    def preview(self, table: Table, encoding: Encoding) -> Design:
        self._check_factors(table)
        return self.learn(table, encoding)[1]


def _read_factors(terms: Iterable[Term]) -> tuple[PythonFactor, ...]:
    factors = dict.fromkeys(factor for term in terms for factor in term.factors)
    return tuple(PythonFactor.of(x) for x in factors if x.eval_method != Factor.EvalMethod.LITERAL)


def _plain_columns(factors: Iterable[PythonFactor], table: Table) -> dict[str, Column]:
    return {factor.text: table[factor.text] for factor in factors if factor.is_column}
