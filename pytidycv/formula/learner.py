"""Learning a formula's variables, their levels and their coding from training rows."""

import itertools
import math
from collections.abc import Mapping

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Bools
from pytidycv.core.column import Column, any_marked
from pytidycv.core.design import Design, Encoding, refuse_infinite
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import check_dummies, check_size
from pytidycv.core.table import Table
from pytidycv.core.wording import count_noun, list_items
from pytidycv.formula.contrasts import MAX_ORDERED_LEVELS, find_fully_coded
from pytidycv.formula.layout import FormulaLayout
from pytidycv.formula.learned import LearnedFormula, LearnedVariable, missing_by_name
from pytidycv.formula.values import ColumnBlock, Value

# Resamples may never use what their check leaves, so nothing large is left.
_REMEMBERED_ROWS = 10_000

_Terms = tuple[tuple[tuple[str, bool], ...], ...]


class FormulaLearner:
    """A formula's variables, evaluated on training rows."""

    def __init__(self, layout: FormulaLayout, table: Table, encoding: Encoding) -> None:
        self.layout, self.table, self.encoding = layout, table, encoding
        self.outcome = layout.outcome.learn(table) if layout.outcome else None
        self.predictors = {
            label: table.computed.pop(label, None) or each.learn_value(table)
            for label, each in layout.predictors.items()
        }
        self.values = {label: value for label, (_, value) in self.predictors.items()}
        self.offsets = [each.learn(table) for each in layout.offsets]
        self.as_codes = encoding.indicators == "none"
        # A model that takes codes takes True and False as numbers, outside interactions.
        self.coded = set(layout.crossed if self.as_codes else self.values)
        self.factors = {
            label: value
            for label, value in self.values.items()
            if isinstance(value, Column)
            and (value.is_nominal or (value.kind == "logical" and label in self.coded))
        }

    def check(self) -> None:
        """Raise what no choice of rows would mend."""
        for label, value in self.values.items():
            source = self.layout.predictors[label]
            if isinstance(value, Column) and value.kind == "other":
                source.node.place.fail(
                    f"`{source.name}` holds Python objects, such as lists, which a model cannot "
                    "use. Convert it, or leave it out.",
                    DataError,
                )
            if label in self.layout.smooths and (
                isinstance(value, ColumnBlock) or label in self.factors or value.kind == "logical"
            ):
                source.node.place.fail("s() needs one column of numbers.", DataError)
        for offset, (_, value) in zip(self.layout.offsets, self.offsets, strict=True):
            if value.is_nominal or value.kind == "other":
                offset.node.place.fail(f"An offset must be numbers, not {value.holds}.", DataError)
        self._check_size()

    def remember_values(self) -> None:
        """Spare a fit to the same rows the work of evaluating the predictors again."""
        if self.table.n_rows <= _REMEMBERED_ROWS:
            self.table.computed.clear()
            self.table.computed.update(self.predictors)

    def learn(self) -> tuple[LearnedFormula, Design]:
        layout = self.layout
        offsets = [value for _, value in self.offsets]
        names = [each.name for each in (*layout.predictors.values(), *layout.offsets)]
        values = [*self.values.values(), *offsets]
        for name, value in zip(names, values, strict=True):
            _refuse_infinite(name, value)
        outcome, truth = None, None
        if layout.outcome and self.outcome:
            expression, truth = self.outcome
            refuse_infinite(layout.outcome.name, truth)
            learns_levels = layout.outcome.learns_only_levels
            outcome = LearnedVariable(layout.outcome.name, expression, learns_levels=learns_levels)
        missing = missing_by_name(names, values)
        if not self.encoding.keep_unused_levels:
            # R's `lm` drops a row for a missing value even in a variable that the formula removes.
            removed = [each.learn_value(self.table)[1] for each in layout.removed]
            missing |= missing_by_name([each.name for each in layout.removed], removed)
        incomplete = self._incomplete(missing, truth) if self.factors else None
        learned = LearnedFormula(
            outcome,
            {label: self._predictor(label, incomplete) for label in self.predictors},
            tuple(
                LearnedVariable(offset.name, expression)
                for offset, (expression, _) in zip(layout.offsets, self.offsets, strict=True)
            ),
            self._code_terms(),
            layout.intercept,
            self.as_codes,
            self.encoding.takes_missing,
            layout.smooths,
            layout.inputs,
        )
        n_rows = self.table.n_rows
        return learned, learned.design(n_rows, self.values, offsets, truth, missing, training=True)

    def _incomplete(self, missing: Mapping[str, Bools], truth: Column | None) -> Bools | None:
        if self.encoding.takes_missing:
            missing = {}
        weights = self.encoding.weights
        others = [] if truth is None else [truth.missing()]
        if weights and weights.column in self.table:
            others.append(self.table[weights.column].missing())
        incomplete = any_marked([*missing.values(), *others])
        # With no complete row there is no fit, which missing values explain better than levels.
        return None if incomplete is None or incomplete.all() else incomplete

    def _keeps_levels(self, column: Column) -> bool:
        declared = column.kind == "category" and self.encoding.keep_unused_levels
        return declared or column.kind == "logical"

    def _count_levels(self, column: Column) -> int:
        if self._keeps_levels(column):
            return len(column.as_factor().levels)
        return int(np.count_nonzero(column.counts()))

    def _predictor(self, label: str, incomplete: Bools | None) -> LearnedVariable:
        source, (expression, _) = self.layout.predictors[label], self.predictors[label]
        if label not in self.factors:
            return LearnedVariable(source.name, expression)
        column = self.factors[label]
        if column.kind == "logical":
            return LearnedVariable(
                source.name, expression, column.take(slice(0)).as_factor().levels
            )
        counts = (
            column if incomplete is None else column.take(np.flatnonzero(~incomplete))
        ).counts()
        keeps = self._keeps_levels(column)
        if keeps:
            levels = column.levels
        else:
            # A workflow takes the levels of text from all training rows, even incomplete ones.
            from_all = self.encoding.keep_unused_levels and incomplete is not None
            present = column.counts() if from_all else counts
            levels = evolve(column, values=np.flatnonzero(present)).keep_observed().levels
        self._check_levels(label, levels, incomplete)
        unused: tuple[int, ...] = ()
        if self.encoding.keep_unused_levels and label in self.coded and not counts.all():
            empty = {column.levels[code] for code in np.flatnonzero(counts == 0).tolist()}
            unused = tuple(code for code, level in enumerate(levels) if level in empty)
        learns_levels = not keeps or source.learns_only_levels
        return LearnedVariable(
            source.name, expression, levels, column.ordered, learns_levels, unused
        )

    def _check_levels(self, label: str, levels: tuple[str, ...], incomplete: Bools | None) -> None:
        source, column = self.layout.predictors[label], self.factors[label]
        contrasted = label in self.coded and not self._is_one_hot(column)
        if not levels:
            source.node.place.fail(
                f"`{source.name}` is missing in every row. Leave it out.", DataError
            )
        if contrasted and len(levels) == 1:
            advice = "Leave it out of the formula."
            if incomplete is not None and np.count_nonzero(column.counts()) > 1:
                incomplete_names = (
                    name for name, (_, x) in self.predictors.items() if x.missing() is not None
                )
                advice = (
                    f"Only {(~incomplete).sum():,} of {len(incomplete):,} rows are complete: look "
                    f"at the missing values in {list_items(incomplete_names) or 'the outcome'}."
                )
            source.node.place.fail(
                f'`{source.name}` has only the level "{levels[0]}" in the training rows, and a '
                f"factor needs 2 or more. {advice}",
                DataError,
            )
        if contrasted and column.ordered and len(levels) > MAX_ORDERED_LEVELS:
            source.node.place.fail(
                f"`{source.name}` is ordered and has {len(levels):,} levels; the limit is "
                f"{MAX_ORDERED_LEVELS}. Use as.numeric(), or factor(x, ordered = FALSE).",
                DataError,
            )

    def _code_terms(self) -> _Terms:
        terms = self.layout.terms
        if not self.factors:
            return tuple([tuple([(label, False) for label in term]) for term in terms])
        one_hot = self.encoding.indicators == "one_hot"
        # R's one-hot coding has no intercept, and keeps contrasts for ordered and logical columns.
        full = find_fully_coded(terms, self.factors, self.layout.intercept and not one_hot)
        always = {label for label, each in self.factors.items() if self._is_one_hot(each)}
        return tuple(
            tuple([(label, label in always or (position, label) in full) for label in term])
            for position, term in enumerate(terms)
        )

    def _is_one_hot(self, column: Column) -> bool:
        return self.encoding.indicators == "one_hot" and column.is_nominal and not column.ordered

    def _check_size(self) -> None:
        counts = {label: self._count_levels(each) for label, each in self.factors.items()}
        terms = [term for term in self._code_terms() if len(term) > 1 or term[0][0] in self.coded]

        def width(label: str, full: bool) -> int:
            value = self.values[label]
            if isinstance(value, ColumnBlock):
                return len(value.suffixes)
            return max(counts[label] - (not full), 1) if label in counts else 1

        widths = [math.prod([width(*key) for key in term]) for term in terms]
        n_rows, total = self.table.n_rows, sum(widths)
        if not terms:
            return
        with_factors = (any(label in counts for label, _ in term) for term in terms)
        n_dummies = sum(itertools.compress(widths, with_factors))
        widest = [label for label, _ in terms[widths.index(max(widths))]]
        cause = f"The formula has {count_noun(len(terms), 'term')}"
        if len(widest) == 1 and widest[0] in counts:
            name = self.layout.predictors[widest[0]].name
            cause = (
                f"`{name}` has {count_noun(counts[widest[0]], 'level')}. If it is an identifier, "
                f"leave it out with `- {widest[0]}`; or pool its rare levels with step_other()"
            )
        elif max(widths) > 1:
            cause += f", and {list_items([':'.join(widest)])} alone has {max(widths):,} columns"
        check_size(n_rows, total, cause + ".")
        check_dummies(n_rows, n_dummies, cause + ".")


def _refuse_infinite(name: str, value: Value) -> None:
    if isinstance(value, ColumnBlock):
        # The last column is the highest power, which overflows first.
        value = Column("double", value.values[-1])
    refuse_infinite(name, value)
