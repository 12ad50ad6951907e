"""What a formula learned from training rows, and how that turns any rows into a design."""

import functools
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.column import Column, any_marked
from pytidycv.core.design import Design, Smooth
from pytidycv.core.errors import warn
from pytidycv.core.matrix import Matrix, Part, Term
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, list_items
from pytidycv.formula.contrasts import factor_part
from pytidycv.formula.expression import LearnedExpression
from pytidycv.formula.values import ColumnBlock, Value, levels_at, per_level, with_levels


@frozen(eq=False)
class LearnedVariable:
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


def warn_about_new_levels(name: str, column: Column, rows: Bools, consequence: str) -> None:
    levels = levels_at(column, rows)
    quoted = list_items(levels, mark='"')
    warn(
        f"`{name}` has {'a level' if len(levels) == 1 else 'levels'} that the training rows did "
        f"not have: {quoted}. {consequence.format(count_noun(int(rows.sum()), 'row'))}"
    )


def warn_about_unseen(name: str, column: Column, rows: Bools, takes_missing: bool) -> None:
    fate = "That leaves {} without a prediction."
    if takes_missing:
        fate = "In {}, it is treated as a missing value."
    warn_about_new_levels(name, column, rows, fate)


@frozen(eq=False)
class LearnedFormula:
    """Predictors are known by their labels, as R prints them."""

    outcome: LearnedVariable | None
    predictors: dict[str, LearnedVariable]
    offsets: tuple[LearnedVariable, ...]
    # The label of each variable of each term, and whether it has a column for every level.
    terms: tuple[tuple[tuple[str, bool], ...], ...]
    intercept: bool
    # Whether a factor is one column of codes. In an interaction it is coded all the same.
    as_codes: bool
    takes_missing: bool
    smooths: Mapping[str, Smooth]
    # The names that a prediction reads.
    inputs: frozenset[str]

    def replay(self, table: Table, *, outcome: bool) -> Design:
        """Make the design of other rows: one for each, in order. `outcome` asks for that too."""
        table.read_ahead(self.inputs)
        values = {key: each.expression.replay_value(table) for key, each in self.predictors.items()}
        offsets = [each.expression.replay(table) for each in self.offsets]
        truth = self.outcome.expression.replay(table) if outcome and self.outcome else None
        names = [each.name for each in (*self.predictors.values(), *self.offsets)]
        missing = missing_by_name(names, [*values.values(), *offsets])
        return self.design(table.n_rows, values, offsets, truth, missing, training=False)

    def design(
        self,
        n_rows: int,
        values: Mapping[str, Value],
        offsets: Sequence[Column],
        outcome: Column | None,
        missing: Mapping[str, Bools],
        *,
        training: bool,
    ) -> Design:
        """Put evaluated variables together."""
        coded, missing, unseen, learned_levels = dict(values), dict(missing), [], []
        for label, variable in self.predictors.items():
            value = values[label]
            if not (variable.levels and isinstance(value, Column)):
                continue
            named = with_levels(value)
            codes, new = named.recode(variable.levels)
            coded[label] = column = Column("category", codes, variable.levels, variable.ordered)
            learned_levels += [column] if variable.learns_levels else []
            if new is not None and self.takes_missing:
                missing[variable.name] = codes < 0
            elif new is not None:
                unseen.append(new)
            # A training row's level is lost only through a missing value, which is reported.
            if new is not None and not training:
                warn_about_unseen(variable.name, named, new, self.takes_missing)
            if variable.unused and not training and (rare := np.isin(codes, variable.unused)).any():
                fate = (
                    "The model could learn nothing of it, and predicts {} without an effect for it."
                )
                warn_about_new_levels(variable.name, named, rare, fate)
        if outcome is not None and self.outcome and self.outcome.learns_levels:
            learned_levels.append(outcome)
        terms, names = self._columns(coded)
        alone = self._variables_by_position(names) if self.as_codes or self.smooths else {}
        in_codes = {
            position: value
            for position, label in alone.items()
            if self.as_codes and isinstance(value := coded[label], Column)
        }
        return Design(
            Matrix(terms, n_rows),
            names,
            self.intercept,
            outcome,
            self.outcome.name if self.outcome else "",
            offset=_add_offsets(offsets) if offsets else None,
            missing=missing,
            unseen=any_marked(unseen),
            levels={position: x.levels for position, x in in_codes.items() if x.is_nominal},
            ordered=frozenset(position for position, x in in_codes.items() if x.ordered),
            booleans=frozenset(position for position, x in in_codes.items() if x.kind == "logical"),
            learned_levels=tuple(learned_levels),
            smooths={
                at: self.smooths[label] for at, label in alone.items() if label in self.smooths
            },
            term_labels=self._term_labels,
        )

    @functools.cached_property
    def _term_labels(self) -> tuple[str, ...]:
        return tuple([":".join([label for label, _ in term]) for term in self.terms])

    def _variables_by_position(self, names: Sequence[str]) -> dict[int, str]:
        """Find the columns that hold one variable as it is."""
        return {position: name for position, name in enumerate(names) if name in self.predictors}

    def _columns(self, values: Mapping[str, Value]) -> tuple[tuple[Term, ...], tuple[str, ...]]:
        terms: list[Term] = []
        names: list[str] = []
        for term in self.terms:
            as_codes = self.as_codes and len(term) == 1
            coded = [_code_variable(values[label], label, full, as_codes) for label, full in term]
            terms.append(tuple([part for part, _ in coded]))
            if len(term) == 1:
                names += coded[0][1]
            else:
                # The first variable varies fastest.
                crossed = itertools.product(*(own for _, own in reversed(coded)))
                names += [":".join(reversed(each)) for each in crossed]
        return tuple(terms), tuple(names)


def _code_variable(value: Value, label: str, full: bool, as_codes: bool) -> tuple[Part, list[str]]:
    if isinstance(value, ColumnBlock):
        return value.values, [label + suffix for suffix in value.suffixes]
    if not value.is_nominal:
        return value.values, [label]
    if as_codes:
        return per_level(value, range(len(value.levels))), [label]
    part, suffixes = factor_part(value.values, value.levels, ordered=value.ordered, full=full)
    return part, [label + suffix for suffix in suffixes]


def missing_by_name(names: Sequence[str], values: Sequence[Value]) -> dict[str, Bools]:
    found = zip(names, (value.missing() for value in values), strict=True)
    return {name: missing for name, missing in found if missing is not None}


def _add_offsets(offsets: Sequence[Column]) -> Floats:
    with np.errstate(all="ignore"):
        return functools.reduce(np.add, (each.values for each in offsets))
