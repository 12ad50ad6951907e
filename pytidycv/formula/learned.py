"""What a formula learned from training rows, and how that turns any rows into a design."""

import functools
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.column import Column
from pytidycv.core.design import Design
from pytidycv.core.errors import warn
from pytidycv.core.matrix import Matrix, Part, Term
from pytidycv.core.table import Table
from pytidycv.core.wording import counted, listed
from pytidycv.formula.contrasts import factor_part
from pytidycv.formula.expression import LearnedExpression
from pytidycv.formula.values import Block, Value, levels_at, per_level, with_levels


@frozen(eq=False)
class Variable:
    """One learned variable of a formula."""

    name: str
    expression: LearnedExpression
    # Empty unless it is a predictor and a factor.
    levels: tuple[str, ...] = ()
    ordered: bool = False
    # Whether other training rows could have given other levels.
    learns_levels: bool = False
    # The codes of declared levels that no complete training row had.
    unused: tuple[int, ...] = ()

    def on_levels(self, column: Column, *, quietly: bool) -> tuple[Column, Bools | None]:
        """Code a factor by the learned levels, and mark the rows that have another."""
        named = with_levels(column)
        codes, unseen = named.recoded(self.levels)
        if unseen is not None and not quietly:
            self._warn(named, unseen, "without a prediction")
        if self.unused and not quietly and (rare := np.isin(codes, self.unused)).any():
            self._warn(named, rare, "predicted without an effect for the level")
        return Column("category", codes, self.levels, self.ordered), unseen

    def _warn(self, column: Column, rows: Bools, consequence: str) -> None:
        levels = levels_at(column, rows)
        quoted = listed(levels, mark='"')
        warn(
            f"`{self.name}` has {'a level' if len(levels) == 1 else 'levels'} that the training "
            f"rows did not have: {quoted}. "
            f"That leaves {counted(int(rows.sum()), 'row')} {consequence}."
        )


@frozen(eq=False)
class LearnedFormula:
    """Predictors are known by their labels, as R prints them."""

    outcome: Variable | None
    predictors: dict[str, Variable]
    offsets: tuple[Variable, ...]
    # The label of each variable of each term, and whether it has a column for every level.
    terms: tuple[tuple[tuple[str, bool], ...], ...]
    intercept: bool
    # Whether a factor is one column of codes.
    as_codes: bool

    def replay(self, table: Table, *, outcome: bool) -> Design:
        """Make the design of other rows: one for each, in order. `outcome` asks for that too."""
        values = {key: each.expression.replay_value(table) for key, each in self.predictors.items()}
        offsets = [each.expression.replay(table) for each in self.offsets]
        truth = self.outcome.expression.replay(table) if outcome and self.outcome else None
        names = [each.name for each in (*self.predictors.values(), *self.offsets)]
        gaps = missing_by_name(names, [*values.values(), *offsets])
        return self.design(table.n_rows, values, offsets, truth, gaps, training=False)

    def design(
        self,
        n_rows: int,
        values: Mapping[str, Value],
        offsets: Sequence[Column],
        outcome: Column | None,
        gaps: Mapping[str, Bools],
        *,
        training: bool,
    ) -> Design:
        """Put evaluated variables together."""
        coded, unseen, learned_levels = dict(values), [], []
        for label, variable in self.predictors.items():
            value = values[label]
            if variable.levels and isinstance(value, Column):
                # A training row's level is lost only through a gap, which the user is told of.
                column, new = variable.on_levels(value, quietly=training)
                coded[label] = column
                unseen += [] if new is None else [new]
                learned_levels += [column] if variable.learns_levels else []
        if outcome is not None and self.outcome and self.outcome.learns_levels:
            learned_levels.append(outcome)
        terms, names = self._columns(coded)
        in_codes = self._factors_by_position(names) if self.as_codes else {}
        return Design(
            Matrix(terms, n_rows),
            names,
            self.intercept,
            outcome,
            self.outcome.name if self.outcome else "",
            offset=_total(offsets) if offsets else None,
            missing=gaps,
            unseen=any_marked(unseen),
            levels={position: each.levels for position, each in in_codes.items()},
            ordered=frozenset(position for position, each in in_codes.items() if each.ordered),
            learned_levels=tuple(learned_levels),
        )

    def _factors_by_position(self, names: Sequence[str]) -> dict[int, Variable]:
        factors = {label: each for label, each in self.predictors.items() if each.levels}
        return {position: factors[name] for position, name in enumerate(names) if name in factors}

    def _columns(self, values: Mapping[str, Value]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
        used = dict.fromkeys(itertools.chain(*self.terms))
        coded = {key: self._coded(values[key[0]], *key) for key in used}
        names: list[str] = []
        for term in self.terms:
            if len(term) == 1:
                names += coded[term[0]][1]
            else:
                # The first variable varies fastest.
                crossed = itertools.product(*(coded[key][1] for key in reversed(term)))
                names += [":".join(reversed(each)) for each in crossed]
        return tuple(tuple([coded[key][0] for key in term]) for term in self.terms), tuple(names)

    def _coded(self, value: Value, label: str, full: bool) -> tuple[Part, list[str]]:
        if isinstance(value, Block):
            return value.values, [label + suffix for suffix in value.suffixes]
        if not value.is_nominal:
            return value.values, [label]
        if self.as_codes:
            return per_level(value, range(len(value.levels))), [label]
        part, suffixes = factor_part(value.values, value.levels, ordered=value.ordered, full=full)
        return part, [label + suffix for suffix in suffixes]


def missing_by_name(names: Sequence[str], values: Sequence[Value]) -> dict[str, Bools]:
    found = zip(names, (value.missing() for value in values), strict=True)
    return {name: gaps for name, gaps in found if gaps is not None}


def any_marked(marks: Sequence[Bools]) -> Bools | None:
    return functools.reduce(np.logical_or, marks) if marks else None


def _total(offsets: Sequence[Column]) -> Floats:
    with np.errstate(all="ignore"):
        return functools.reduce(np.add, (each.values for each in offsets))
