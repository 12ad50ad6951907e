"""The arguments of `lm` and `glm`: data, `subset` and `weights`, and fitting a spec to them."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.design import CaseWeights, Design, Encoding, Invariance, LearnedPreprocessor
from pytidycv.core.errors import DataError, PytidycvError, record_warnings
from pytidycv.core.outcome import is_indicator
from pytidycv.core.reading import read_column
from pytidycv.core.table import Data, Table, as_frame, lazy_copy
from pytidycv.core.vectors import read_vector, refuse_other_index
from pytidycv.engines.likelihoods import Family
from pytidycv.fitting.fit import fit_table
from pytidycv.fitting.model_fit import ModelFit
from pytidycv.fitting.plan import Plan, Spec
from pytidycv.formula.expression import Expression, parse_expression
from pytidycv.formula.formula import Formula, FormulaLike, as_formula
from pytidycv.formula.parser import parse_sides
from pytidycv.formula.syntax import Call, Name

# The weights get a column of their own, so that `y ~ .` keeps the user's, as it does in R.
_WEIGHTS = CaseWeights("(weights)", frequency=False)
_Fit = TypeVar("_Fit", bound=ModelFit)


@frozen(eq=False)
class LinearCall:
    """The arguments of `lm` or `glm`, kept for `update` and `cv_glm`."""

    formula: Formula
    data: pd.DataFrame
    # Positions.
    subset: Ints | None
    # The name of a column, the numbers, or the trials of a `cbind` outcome.
    weights: str | Floats | Expression | None
    # None for `lm`.
    family: Family | None = None

    def refuse_other_rows(self, data: Data, arguments: Collection[str]) -> None:
        """Refuse to carry `weights` or `subset`, which go by position, over to other rows."""
        same_rows = as_frame(data).index.equals(self.data.index)
        for name in arguments:
            if isinstance(getattr(self, name), np.ndarray) and not same_rows:
                raise DataError(
                    f"The model's `{name}` belongs to the rows that it was fitted to, and `data` "
                    "has other rows or another order. Fit the model to this data first."
                )


def rewrite_as_proportions(formula: FormulaLike, weights: Any) -> tuple[FormulaLike, Any]:
    """Rewrite R's outcome `cbind(successes, failures)` as a proportion weighted by its trials."""
    if not (isinstance(formula, str) and formula.lstrip().startswith("cbind")):
        return formula, weights
    left, right = parse_sides(formula)
    if not (isinstance(left, Call) and left.function == "cbind" and len(left.children) == 2):
        return formula, weights
    if weights is not None:
        refuse("weights", "left out when the outcome is cbind(successes, failures)", weights)
    hits, misses = (x if isinstance(x, Name) else f"({x})" for x in left.children)
    return f"I({hits} / ({hits} + {misses})) ~ {right}", parse_expression(f"{hits} + {misses}")


def check_call(
    formula: FormulaLike, data: Data, subset: Any, weights: Any, family: Family | None = None
) -> LinearCall:
    parsed, frame = as_formula(formula), as_frame(data)
    rows = None if subset is None else _read_subset(subset, frame)
    if weights is not None and not isinstance(weights, str | Expression):
        refuse_other_index("weights", weights, frame)
        rule = f"a column's name, or a number for each of the {len(frame):,} rows"
        weights = np.array(read_vector("weights", weights, rule, len(frame)).to_array())
    return LinearCall(parsed, lazy_copy(frame), rows, weights, family)


def fit_spec(kind: type[_Fit], spec: Spec, call: LinearCall, table: Table) -> _Fit:
    plan = Plan(call.formula, spec, None if call.weights is None else _WEIGHTS, as_workflow=False)
    index, rows = call.data.index, call.subset
    if rows is None:
        return fit_table(kind, plan, plan.check_table(table), index)[0]
    chosen = plan.check_table(table.take(rows))
    preprocessed = _learn_common_basis(plan, table.select(chosen.names), rows)
    return fit_table(kind, plan, chosen, index.take(rows), preprocessed=preprocessed)[0]


def _learn_common_basis(
    plan: Plan, table: Table, rows: Ints
) -> tuple[LearnedPreprocessor, Design] | None:
    """Learn `poly` or `scale` from all rows, as R does, where no prediction can depend on that.

    The coefficients of different subsets, such as a bootstrap's, then mean the same.
    """
    if plan.preprocessor.invariance(table, plan.encoding) in (Invariance.NONE, Invariance.ROWS):
        return None
    with suppress(PytidycvError), record_warnings() as warnings:
        learned, design = plan.learn(table)
        design = evolve(design.take(rows), rows=None)
        if not warnings and all(factor.counts().all() for factor in design.learned_levels):
            return learned, design
    return None


def has_classes(call: LinearCall, table: Table) -> bool:
    """Whether a binomial outcome is classes rather than proportions."""
    formula, table = call.formula, table.drop([_WEIGHTS.column])
    table = table if call.subset is None else table.take(call.subset)
    if formula.outcome_name in table:
        outcome: Column | None = table[formula.outcome_name]
    else:
        with record_warnings():
            formula.check(table, Encoding())
            outcome = formula.learn(table, Encoding())[1].outcome
    assert outcome is not None
    return not outcome.is_numeric or is_indicator(outcome)


def make_weighted_table(frame: pd.DataFrame, weights: Any) -> Table:
    table = Table.of(frame)
    if weights is None:
        return table
    if isinstance(weights, Expression):
        column = weights.learn(table)[1]
    elif isinstance(weights, str):
        column = table.column_for("weights", weights)
    else:
        column = read_column(weights)
    return table.assign({_WEIGHTS.column: column})


def _read_subset(subset: Any, frame: pd.DataFrame) -> Ints:
    count = len(frame)
    rule = f"positions from 0 to {count - 1:,}, or True or False for each row"
    try:
        rows = np.array(subset)
    except ValueError:
        refuse("subset", rule, subset)
    if rows.dtype == bool and rows.shape == (count,):
        refuse_other_index("subset", subset, frame)
        rows = np.flatnonzero(rows)
    elif isinstance(subset, pd.Index) and not frame.index.equals(pd.RangeIndex(count)):
        refuse("subset", "positions, not labels", subset, "For labels, pass data.loc[labels].")
    if not rows.size:
        raise DataError("`subset` chooses no rows, so there is nothing to fit.")
    if not (rows.dtype.kind in "iu" and rows.ndim == 1 and 0 <= rows.min() <= rows.max() < count):
        refuse("subset", rule, subset)
    return rows
