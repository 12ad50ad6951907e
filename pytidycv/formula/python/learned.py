"""What a formulaic formula learns from training rows, and how that turns any rows into a design.

Each factor is computed first, so that missing values and new levels can be marked. formulaic,
which would drop those rows or code them as the reference, then codes and multiplies the factors.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen
from formulaic import ModelSpec, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.column import Column, any_marked
from pytidycv.core.design import Design, Encoding, refuse_infinite
from pytidycv.core.errors import DataError, FormulaError
from pytidycv.core.matrix import Matrix, check_dummies, check_size
from pytidycv.core.table import Table
from pytidycv.core.wording import list_items
from pytidycv.formula.evaluation import ReadColumn
from pytidycv.formula.learned import warn_about_unseen
from pytidycv.formula.python.context import UserNames
from pytidycv.formula.python.factors import (
    PythonFactor,
    as_columns,
    as_series,
    is_categorical,
    with_values,
)
from pytidycv.formula.values import with_levels, without_rows

_PROBED_ROWS = 7


@frozen(eq=False)
class LearnedFactor:
    factor: PythonFactor
    inputs: tuple[ReadColumn, ...]
    user: UserNames
    # What its stateful transforms learned.
    state: dict[str, Any]
    # If it is coded by level: the user's own value for each level that training had, by name.
    levels: "pd.Series[Any] | None" = None

    @classmethod
    def learn(
        cls, factor: PythonFactor, user: UserNames, table: Table
    ) -> tuple["LearnedFactor", Any]:
        columns = {name: table[name] for name in factor.columns_in(table)}
        inputs = tuple(ReadColumn(name, without_rows(x)) for name, x in columns.items())
        learned = cls(factor, inputs, user, {})
        value = factor.evaluate(columns, user, learned.state)
        if not factor.is_known_to_be_by_row(user, with_state=True):
            learned._require_rows_alone(table, value)
        return learned, value

    def replay(self, table: Table) -> Any:
        columns = {each.name: _read_input(each, table) for each in self.inputs}
        return self.factor.evaluate(columns, self.user, self.state)

    def _require_rows_alone(self, table: Table, value: Any) -> None:
        """Compute a few rows again without the others, and refuse if their values change."""
        whole = as_columns(value)
        spread = np.linspace(table.n_rows - 1, 0, min(_PROBED_ROWS, table.n_rows)).astype(np.intp)
        greatest = pd.Series(whole[0].values, dtype=float).fillna(-np.inf).argmax()
        for rows in spread, np.array([greatest]):
            again = as_columns(self.replay(table.take(rows)))
            same = (_are_equal(x, rows, y) for x, y in zip(whole, again, strict=True))
            if len(again) != len(whole) or not all(same):
                raise FormulaError(
                    f"`{self.factor.text}` gives a row a value that depends on the rows beside "
                    "it, so its predictions would too. To learn from the training rows, use a "
                    "stateful transform, such as center(x). To look at earlier rows, compute a "
                    "column first."
                )


def _read_input(read: ReadColumn, table: Table) -> Column:
    column, labels = read.run(table), read.learned.labels
    assert isinstance(column, Column)
    # Beside a new level, the learned ones keep their own values, such as numbers.
    return evolve(column, labels=(*labels, *column.levels[len(labels) :])) if labels else column


def _are_equal(whole: Column, rows: Any, again: Column) -> bool:
    if whole.is_nominal or again.is_nominal:
        some = with_levels(whole.take(rows))
        return np.array_equal(some.values, with_levels(again).recode(some.levels)[0])
    size = np.abs(whole.values[np.isfinite(whole.values)]).max(initial=0)
    return np.allclose(whole.values[rows], again.values, 1e-7, 1e-12 * size, equal_nan=True)


@frozen(eq=False)
class LearnedPythonFormula:
    outcome: LearnedFactor | None
    predictors: tuple[LearnedFactor, ...]
    # Its factors are only names, for values that are computed here.
    spec: ModelSpec
    takes_missing: bool

    def replay(self, table: Table, *, outcome: bool) -> Design:
        """Make the design of other rows: one for each, in order. `outcome` asks for that too."""
        if not table.n_rows:
            truth = Column("double", np.empty(0)) if outcome else None
            return self.design(np.empty((len(self.spec.column_names), 0)), truth, {})
        values, missing, unseen = {}, {}, {}
        for each in self.predictors:
            text, value = each.factor.text, each.replay(table)
            if (marks := _mark_missing(value)) is not None:
                missing[text] = marks
            if each.levels is not None:
                value, column, new = _on_levels(value, each.levels)
                if new is not None:
                    warn_about_unseen(text, column, new, self.takes_missing)
                    unseen[text] = new
            values[text] = value
        unknown = {text: missing.get(text, False) | marks for text, marks in unseen.items()}
        columns = _materialize(self.spec, values, table.n_rows, missing | unknown)[1]
        truth = None
        if outcome and self.outcome:
            truth = _read_outcome(self.outcome.factor, self.outcome.replay(table), table)
        if self.takes_missing:
            return self.design(columns, truth, missing | unknown)
        return evolve(self.design(columns, truth, missing), unseen=any_marked(unseen.values()))

    def design(self, columns: Floats, truth: Column | None, missing: Mapping[str, Bools]) -> Design:
        slices = {x: at for x, at in self.spec.term_slices.items() if x.degree and at.stop}
        return Design(
            Matrix(tuple((columns[at],) for at in slices.values()), columns.shape[1]),
            tuple(name for at in slices.values() for name in self.spec.column_names[at]),
            any(not term.degree for term in self.spec.terms),
            truth,
            self.outcome.factor.text if self.outcome else "",
            missing=missing,
            term_labels=tuple(map(str, slices)),
        )


def learn_formula(
    outcome: PythonFactor | None,
    factors: Sequence[PythonFactor],
    terms: Sequence[Term],
    user: UserNames,
    table: Table,
    encoding: Encoding,
) -> tuple[LearnedPythonFormula, Design]:
    learned_outcome, truth = None, None
    if outcome:
        learned_outcome, value = LearnedFactor.learn(outcome, user, table)
        refuse_infinite(outcome.text, truth := _read_outcome(outcome, value, table))
    learned, values, missing, widths = {}, {}, {}, {}
    for factor in factors:
        text = factor.text
        learned[text], values[text] = LearnedFactor.learn(factor, user, table)
        widths[text] = len(columns := as_columns(values[text]))
        for column in columns:
            refuse_infinite(text, column)
        if (marks := _mark_missing(values[text])) is not None:
            missing[text] = marks
            if marks.all():
                raise DataError(f"`{text}` is missing in every training row.")
    fitted = _rows_to_fit(truth, missing, table, encoding)
    levels = {
        text: _learn_levels(value, fitted)
        for text, value in values.items()
        if is_categorical(value)
    }
    _check_width(terms, widths, {text: len(each) for text, each in levels.items()}, table.n_rows)
    values |= {text: _on_levels(values[text], each)[0] for text, each in levels.items()}
    named = SimpleFormula([Term(map(_as_name, term.factors)) for term in terms], _ordering="none")
    spec = ModelSpec(named, na_action="ignore", output="numpy")
    spec, matrix = _materialize(spec, values, table.n_rows, missing)
    for coded, contrasts in spec.factor_contrasts.items():
        if outside := [x for x in levels[coded.expr].tolist() if x not in contrasts.levels]:
            raise DataError(
                f"`{coded.expr}` has values outside its `levels`: {list_items(outside)}."
            )
        learned[coded.expr] = evolve(learned[coded.expr], levels=levels[coded.expr])
    result = LearnedPythonFormula(
        learned_outcome, tuple(learned.values()), spec, encoding.takes_missing
    )
    return result, result.design(matrix, truth, missing)


def _as_name(factor: Factor) -> Factor:
    is_number = factor.eval_method is Factor.EvalMethod.LITERAL
    return factor if is_number else Factor(factor.expr, eval_method="lookup")


def _read_outcome(factor: PythonFactor, value: Any, table: Table) -> Column:
    if factor.is_column:
        return table[factor.text]
    columns = as_columns(value)
    if len(columns) != 1:
        raise FormulaError(f"A model takes one outcome, but `{factor.text}` gives several columns.")
    return columns[0].as_factor() if is_categorical(value) else columns[0]


def _mark_missing(value: Any) -> Bools | None:
    return any_marked(map(Column.missing, as_columns(value)))


def _rows_to_fit(
    truth: Column | None, missing: Mapping[str, Bools], table: Table, encoding: Encoding
) -> Bools:
    """Mark the rows that a model will see, or all of them if it will see none."""
    dropped = [] if encoding.takes_missing else list(missing.values())
    if truth is not None and (marks := truth.missing()) is not None:
        dropped.append(marks)
    if encoding.weights and table[encoding.weights.column].is_numeric:
        dropped.append(~(table[encoding.weights.column].values > 0))
    left_out = any_marked(dropped)
    return np.ones(table.n_rows, bool) if left_out is None or left_out.all() else ~left_out


def _learn_levels(value: Any, rows: Bools) -> "pd.Series[Any]":
    """Give one value of each level that the marked rows have, under the level's name."""
    column = with_levels(as_columns(value)[0])
    known = column.values >= 0
    positions = np.flatnonzero(known & rows if (known & rows).any() else known)
    codes, first = np.unique(column.values[positions], return_index=True)
    return as_series(value).take(positions[first]).set_axis([column.levels[x] for x in codes])


def _on_levels(value: Any, levels: "pd.Series[Any]") -> tuple[Any, Column, Bools | None]:
    """Put a learned level wherever there is none, and mark the rows that had a new one."""
    column = with_levels(as_columns(value)[0])
    codes, unseen = column.recode(tuple(levels.index))
    return with_values(value, levels.take(codes.clip(0)).reset_index(drop=True)), column, unseen


def _check_width(
    terms: Sequence[Term], widths: Mapping[str, int], n_levels: Mapping[str, int], n_rows: int
) -> None:
    total, n_dummies = 0, 0
    for term in terms:
        texts = [factor.expr for factor in term.factors]
        total += (width := math.prod(n_levels.get(x) or widths.get(x, 1) for x in texts))
        n_dummies += width * any(text in n_levels for text in texts)
    cause = "Ask for fewer interactions."
    if n_levels:
        most = max(n_levels, key=n_levels.__getitem__)
        cause = f"`{most}` has {n_levels[most]:,} levels. If it is an identifier, leave it out."
    check_size(n_rows, total, cause)
    check_dummies(n_rows, n_dummies, cause)


def _materialize(
    spec: ModelSpec, values: Mapping[str, Any], n_rows: int, unknown: Mapping[str, Bools]
) -> tuple[ModelSpec, Floats]:
    """Have formulaic make the columns, shaped (columns, rows), with NaN where `unknown` says."""
    try:
        made = spec.get_model_matrix(pd.DataFrame(index=pd.RangeIndex(n_rows)), context=values)
        columns = np.array(np.asarray(made).T, dtype=np.float64, order="C")
    except (FormulaicError, TypeError, ValueError) as error:
        raise FormulaError(
            f"formulaic cannot make the columns of `{spec.formula}`. {error}"
        ) from error
    for term, at in made.model_spec.term_slices.items():
        for factor in term.factors:
            if factor.expr in unknown:
                columns[at, unknown[factor.expr]] = np.nan
    return made.model_spec, columns
