"""A model's own formula, `add_model(spec, formula=)`, over a preprocessor's columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from attrs import evolve, frozen

from pytidycv.core.column import Column, make_codes
from pytidycv.core.design import (
    Design,
    Encoding,
    LearnedPreprocessor,
    Preprocessor,
    separate_unseen,
)
from pytidycv.core.stream import Stream
from pytidycv.core.table import Table
from pytidycv.core.tuning import Tunable
from pytidycv.fitting.variables import Variables, for_engine_formula
from pytidycv.formula.formula import Formula
from pytidycv.formula.syntax import without_backticks


def with_model_formula(preprocessor: Preprocessor, formula: Formula | None) -> Preprocessor:
    """Give the preprocessor that a workflow fits with."""
    if formula is None:
        return preprocessor
    if isinstance(preprocessor, Variables):
        return evolve(preprocessor, formula=formula)
    return WithModelFormula(preprocessor, formula)


def split_model_formula(preprocessor: Preprocessor) -> tuple[Preprocessor, Formula | None]:
    """Undo `with_model_formula`."""
    if isinstance(preprocessor, Variables):
        return evolve(preprocessor, formula=None), preprocessor.formula
    if isinstance(preprocessor, WithModelFormula):
        return preprocessor.preprocessor, preprocessor.formula
    return preprocessor, None


@frozen(eq=False)
class WithModelFormula(Preprocessor):
    """A recipe or a formula, and then a model formula."""

    preprocessor: Preprocessor
    formula: Formula

    @property
    def kind(self) -> str:
        return self.preprocessor.kind

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.preprocessor.outcome_columns

    def outline(self) -> str:
        return self.preprocessor.outline()

    def check(self, table: Table, encoding: Encoding) -> tuple[str, ...]:
        return self.preprocessor.check(table, _leave_uncoded(encoding))

    def learn(
        self, table: Table, encoding: Encoding, stream: Stream | None = None
    ) -> tuple["LearnedWithModelFormula", Design]:
        first, processed = self.preprocessor.learn(table, _leave_uncoded(encoding), stream)
        columns = _as_table(processed)
        if encoding.weights:
            weights, rows = table[encoding.weights.column], processed.rows
            columns = columns.assign(
                {encoding.weights.column: weights if rows is None else weights.take(rows)}
            )
        # The columns are known only now, so the formula cannot be checked sooner.
        encoding = for_engine_formula(encoding)
        self.formula.check(columns, encoding)
        second, design = self.formula.learn(columns, encoding)
        return LearnedWithModelFormula(first, second), _combine_designs(processed, design)

    def tunables(self) -> tuple[Tunable, ...]:
        return self.preprocessor.tunables()

    def finalize_marks(self, values: Mapping[str, Any]) -> "WithModelFormula":
        return evolve(self, preprocessor=self.preprocessor.finalize_marks(values))

    def drop_data(self) -> "WithModelFormula":
        return evolve(self, preprocessor=self.preprocessor.drop_data())


@frozen(eq=False)
class LearnedWithModelFormula:
    preprocessor: LearnedPreprocessor
    formula: LearnedPreprocessor

    def replay(self, table: Table, *, outcome: bool) -> Design:
        processed = self.preprocessor.replay(table, outcome=outcome)
        return _combine_designs(
            processed, self.formula.replay(_as_table(processed), outcome=outcome)
        )


def _leave_uncoded(encoding: Encoding) -> Encoding:
    """Leave categories whole, for the model formula to code."""
    return evolve(encoding, indicators="none", codes_categories=False, takes_smooths=False)


def _as_table(design: Design) -> Table:
    columns = {}
    for position, (name, values) in enumerate(zip(design.names, design.x.dense().T, strict=True)):
        column = Column("logical" if position in design.booleans else "double", values)
        if position in design.levels:
            column = Column(
                "category", make_codes(values), design.levels[position], position in design.ordered
            )
        columns[without_backticks(name)] = column
    if design.outcome is not None:
        columns[design.outcome_name] = design.outcome
    return Table(columns, design.n_rows)


def _combine_designs(processed: Design, design: Design) -> Design:
    """Keep what the preprocessor knew of the rows, where the model formula does not say."""
    offsets = [each.offset for each in (processed, design) if each.offset is not None]
    missing, unseen = design.missing, design.unseen
    if processed.unseen is not None and missing:
        # A new level reaches the model formula as a missing value, if it uses that column.
        missing, new = separate_unseen(missing, processed.unseen)
        unseen = new if unseen is None else new | unseen
    if processed.offset is not None and np.isnan(processed.offset).any():
        missing = {**missing, "offset": np.isnan(processed.offset)}
    return evolve(
        design,
        offset=np.sum(offsets, axis=0) if offsets else None,
        rows=processed.rows,
        missing=missing,
        unseen=unseen,
    )
