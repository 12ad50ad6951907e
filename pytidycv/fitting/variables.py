"""Columns handed to a model as they are, chosen by name or by selector."""

from collections.abc import Mapping
from typing import Any, ClassVar

from attrs import evolve, frozen

from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Design, Encoding, Invariance, LearnedPreprocessor, Preprocessor
from pytidycv.core.errors import DataError
from pytidycv.core.misread import refuse_numbers_as_text
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.wording import list_items
from pytidycv.formula.formula import Formula, RFormula, parse_formula
from pytidycv.formula.syntax import add_backticks
from pytidycv.recipes.selection import Selector, SelectorList

_REMOVAL = "Leave it out of the predictors"


def for_engine_formula(encoding: Encoding) -> Encoding:
    """R's `lm` and its kin drop unused levels when they are the ones to read a formula."""
    drops = encoding.codes_categories and not encoding.codes_unused_levels
    return evolve(encoding, keep_unused_levels=False) if drops else encoding


@frozen(eq=False)
class Variables(Preprocessor):
    """The preprocessor of `add_variables` and `fit_xy`."""

    kind: ClassVar[str] = "variables"

    outcome: str
    predictors: Selector
    # A model formula over these columns; without one, each predictor is a term.
    formula: Formula | None = None

    @classmethod
    def of(cls, outcomes: Any, predictors: Any) -> "Variables":
        """Read the user's arguments."""
        for argument, value in ("outcomes", outcomes), ("predictors", predictors):
            if value is None or isinstance(value, int | float) or hasattr(value, "iloc"):
                refuse(argument, "column names, as strings, or selectors", value)
        outcome = SelectorList.of(outcomes).single_name()
        if outcome is None:
            refuse("outcomes", "the name of one column", outcomes)
        return cls(outcome, SelectorList.of(predictors))

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.formula.outcome_columns if self.formula else (self.outcome,)

    def outline(self) -> str:
        return f"Outcomes: {self.outcome}\nPredictors: {self.predictors}"

    def check(self, table: Table, encoding: Encoding) -> tuple[str, ...]:
        named = self.predictors.names()
        # This refuses absent names. One that starts with a minus may be a column's own.
        table.select([self.outcome, *(name for name in named if f"-{name}" not in table)])
        chosen, encoding = self._select(table, encoding), for_engine_formula(encoding)
        if self.formula:
            return self.formula.check(chosen, encoding)
        predictors = self._pick(table, encoding)
        if not predictors:
            raise DataError(f"`predictors` picks no column but the outcome: {self.predictors}.")
        if encoding.indicators != "none" and not encoding.codes_categories:
            _refuse_categories({name: table[name] for name in predictors})
        # Those that the user named are written out, so that they are taken at their word.
        formula = self._all_terms([name for name in named if name in predictors])
        return formula.check(chosen, encoding, _REMOVAL)

    def invariance(self, table: Table, encoding: Encoding) -> Invariance:
        formula = self.formula or self._all_terms([])
        return formula.invariance(self._select(table, encoding), for_engine_formula(encoding))

    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple[LearnedPreprocessor, Design]:
        formula = self.formula or self._all_terms([])
        return formula.learn(self._select(table, encoding), for_engine_formula(encoding), stream)

    def _all_terms(self, named: list[str]) -> RFormula:
        return parse_formula(
            " + ".join([f"{add_backticks(self.outcome)} ~ .", *map(add_backticks, named)])
        )

    def _pick(self, table: Table, encoding: Encoding) -> list[str]:
        # `learn` is not given the columns that were named only to be left out.
        columns = table.read(table.names)
        columns |= {x: table[self.outcome] for x in self.predictors.names() if x not in table}
        roles = dict.fromkeys(columns, "predictor") | {self.outcome: "outcome"}
        others = (self.outcome, encoding.weights and encoding.weights.column)
        return [x for x in self.predictors.pick(columns, roles) if x in table and x not in others]

    def _select(self, table: Table, encoding: Encoding) -> Table:
        weights = [encoding.weights.column] if encoding.weights else []
        return table.select([*self._pick(table, encoding), self.outcome, *weights])


def _refuse_categories(predictors: Mapping[str, Column]) -> None:
    if nominal := [name for name, column in predictors.items() if column.is_nominal]:
        for name in nominal:
            refuse_numbers_as_text(name, predictors[name])
        raise DataError(
            f"The model needs numbers, but there is text or a category in {list_items(nominal)}, "
            "and columns that are given without a formula reach it as they are. Use a formula, or "
            "a recipe with step_dummy(), to make dummy columns."
        )
