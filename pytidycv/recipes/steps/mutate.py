"""The step that computes columns."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_type, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.reading import read_column
from pytidycv.core.table import Table, snapshot
from pytidycv.core.wording import counted, listed
from pytidycv.formula.expression import Expression, LearnedExpression, parse_expression
from pytidycv.recipes.inputs import table_of
from pytidycv.recipes.selection import Columns, Roles, Sequenced
from pytidycv.recipes.step import Change, Learnt, Step, Training

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_Function = Callable[[pd.DataFrame], Any]
# About how many rows the batches are chosen from, on which a function is tried again.
_TRIAL_ROWS = 200


def _evaluated(learned: LearnedExpression, reads: Sequence[str], *columns: Column) -> list[Column]:
    return [learned.replay(table_of(reads, columns))]


def _called(name: str, function: _Function, reads: Sequence[str], *columns: Column) -> list[Column]:
    return [_result(name, function, table_of(reads, columns).to_frame())]


def _result(name: str, function: _Function, frame: pd.DataFrame) -> Column:
    n_rows, result = len(frame), function(frame)
    if np.ndim(result) == 0:
        return read_column([result]).take(np.zeros(n_rows, dtype=np.intp))
    if np.shape(result) != (n_rows,):
        raise DataError(
            f"The function for `{name}` must return one value for each of the "
            f"{counted(n_rows, 'row')} (got shape {np.shape(result)})."
        )
    if isinstance(result, pd.Series) and not result.index.is_monotonic_increasing:
        result = result.sort_index()
    return read_column(result)


@frozen(kw_only=True, eq=False)
class Mutate(Step):
    name, title, reports = "mutate", "Variable mutation for", ("value",)
    overwrites = True

    inputs: Mapping[str, Expression | _Function]

    @property
    def can_share(self) -> bool:
        return all(
            isinstance(each, Expression) and (each.row_wise or each.learns_only_levels)
            for each in self.inputs.values()
        )

    def terms(self) -> list[str]:
        return list(self.inputs)

    def settings(self) -> dict[str, Any]:
        return {"value": [getattr(x, "__name__", None) or str(x) for x in self.inputs.values()]}

    def heading(self, learnt: Learnt | None) -> tuple[str, Sequence[str]]:
        return self.title, self.settings()["value"]

    def may_remove(self, columns: Columns, roles: Roles) -> Sequence[str]:
        return list(self.inputs)

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        columns, roles = dict(data.columns), dict(data.roles)
        changes, made = [], []
        for name, source in self.inputs.items():
            if isinstance(source, Expression):
                learned, column = source.learn(Table(columns, data.n_rows))
                reads = tuple(each for each in source.names if each in columns)
                # A constant reads one column all the same, for the number of rows.
                reads = reads or _widening(columns, roles)[0][:1]
                change = Change(reads, (name,), partial(_evaluated, learned, reads))
            else:
                change, column = _first_call(name, source, columns, roles)
            changes.append(change)
            made.append([column])
            columns[name] = column
            roles.setdefault(name, self.role)
        invariance = Invariance.ROWS if self.can_share else Invariance.NONE
        return Learnt(tuple(self.inputs), changes, invariance=invariance, made=made)


def _widening(columns: Columns, roles: Roles) -> list[tuple[str, ...]]:
    """List the predictors, then all but the outcomes, then every column."""
    choices = (
        tuple(name for name in columns if roles[name] == "predictor"),
        tuple(name for name in columns if roles[name] != "outcome"),
        tuple(columns),
    )
    return [names for names in dict.fromkeys(choices) if names]


def _first_call(
    name: str, function: _Function, columns: Columns, roles: Roles
) -> tuple[Change, Column]:
    """Find the fewest columns that a function works with, since new rows will need them all."""
    for reads in _widening(columns, roles):
        frame = table_of(reads, [columns[each] for each in reads]).to_frame()
        try:
            # The function may write to its table.
            made = _result(name, function, snapshot(frame))
        except (KeyError, AttributeError, NameError) as error:
            failure = error
        else:
            _check_row_wise(name, function, frame, made)
            return Change(reads, (name,), partial(_called, name, function, reads)), made
    raise DataError(
        f"The function for `{name}` failed with {failure!r}. The columns are {listed(columns)}."
    ) from failure


def _trial_rows(made: Column) -> list[Ints]:
    """Choose two batches that are unlike the whole: rows with low results, and rows with high."""
    rows = np.arange(0, len(made), max(len(made) // _TRIAL_ROWS, 1))
    if made.kind != "other":
        rows = rows[made.values[rows].argsort(kind="stable")]
    # Every other row, so that groups are broken up too.
    return [half[::2] for half in np.array_split(rows, 2) if len(half)]


def _check_row_wise(name: str, function: _Function, frame: pd.DataFrame, made: Column) -> None:
    """Refuse a function that would learn again from whichever rows are being predicted."""
    for rows in _trial_rows(made):
        try:
            again = _result(name, function, frame.take(rows).reset_index(drop=True))
        except (AttributeError, LookupError, TypeError, ValueError):
            # If such new rows ever come, the failure will be in plain sight.
            continue
        if not _agree(again, made.take(rows)):
            raise DataError(
                f"The function for `{name}` gives a row a value that depends on the other rows, "
                "or on chance, so new rows would be treated differently. Write an R expression, "
                'such as "x - mean(x)", which learns from the training rows; or use '
                "step_sklearn(); or make the column before the recipe."
            )


def _agree(one: Column, other: Column) -> bool:
    if one.is_nominal and other.is_nominal:
        return np.array_equal(one.recoded(other.levels)[0], other.values)
    if one.is_numeric and other.is_numeric:
        # Vectorised arithmetic may round by position, in single precision too.
        size = np.abs(other.values[np.isfinite(other.values)]).max(initial=0)
        return np.allclose(one.values, other.values, 0, 1e-6 * size, equal_nan=True)
    # pandas guesses the other types from the values at hand.
    return one.kind != other.kind or pd.Series(one.values).equals(pd.Series(other.values))


def _source(name: str, value: object) -> Expression | _Function:
    if callable(value):
        return value
    if isinstance(value, bool | int | float):
        value = str(value)
    return parse_expression(
        check_type(name, value, str, "an R expression in a string, or a function")
    )


@public
def step_mutate(
    self: "Recipe",
    /,
    *,
    role: str = "predictor",
    skip: bool = False,
    id: str | None = None,
    **inputs: str | float | _Function,
) -> "Recipe":
    """Add or replace columns, in order, so that each can use those before it.

    Parameters
    ----------
    inputs
        For each column, an R expression in a string, in which `mean(x)` and the like are learned
        from the training rows. Or a function from a DataFrame to a value for each row, which
        learns nothing, and so is refused unless it treats each row by itself.

    Examples
    --------
    >>> rec = recipe("~ x", pd.DataFrame({"x": [1, 2, 3]}))
    >>> rec.step_mutate(a="x^2", b=lambda data: data.a + 1).prep().juice().b.tolist()
    [2.0, 5.0, 10.0]
    """
    sources = {name: _source(name, value) for name, value in inputs.items()}
    return self._with(Mutate(selectors=Sequenced(()), inputs=sources, role=role, skip=skip, id=id))
