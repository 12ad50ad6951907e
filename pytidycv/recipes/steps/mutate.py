"""The step that computes columns."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from pytidycv.core.checks import check_type, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.table import Table
from pytidycv.core.wording import list_items
from pytidycv.formula.expression import Expression, LearnedExpression, parse_expression
from pytidycv.recipes.inputs import table_of
from pytidycv.recipes.row_function import RowFunction
from pytidycv.recipes.selection import Columns, Roles
from pytidycv.recipes.step import Change, LearnedStep, Step, TrainingRows

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_Function = Callable[[pd.DataFrame], Any]


def _evaluate(learned: LearnedExpression, reads: Sequence[str], *columns: Column) -> list[Column]:
    return [learned.replay(table_of(reads, columns))]


class Mutate(Step):
    name, title, tidy_columns = "mutate", "Variable mutation for", ("value",)
    effect = "replaces"

    inputs: Mapping[str, Expression | _Function]

    @property
    def invariance(self) -> Invariance:
        row_wise = all(
            isinstance(each, Expression) and (each.row_wise or each.learns_only_levels)
            for each in self.inputs.values()
        )
        return Invariance.ROWS if row_wise else Invariance.NONE

    def terms(self) -> list[str]:
        return list(self.inputs)

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"value": [getattr(x, "__name__", None) or str(x) for x in self.inputs.values()]}

    def heading(self, learned: LearnedStep | None) -> tuple[str, Sequence[str]]:
        return self.title, self.settings(self.terms())["value"]

    def original_columns(self, columns: Columns, roles: Roles) -> Sequence[str]:
        return list(self.inputs)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if not data.columns:
            raise DataError("The earlier steps removed every column. Put this step before them.")
        columns, roles = dict(data.columns), dict(data.roles)
        changes, made = [], []
        for name, source in self.inputs.items():
            if isinstance(source, Expression):
                learned, column = source.learn(Table(columns, data.n_rows))
                reads = tuple(each for each in source.names if each in columns)
                # A constant reads one column all the same, for the number of rows.
                reads = reads or _column_choices(columns, roles)[0][:1]
                change = Change(reads, (name,), partial(_evaluate, learned, reads))
            else:
                change, column = _learn_function(name, source, columns, roles)
            changes.append(change)
            made.append([column])
            columns[name] = column
            roles.setdefault(name, self.role)
        return LearnedStep(tuple(self.inputs), changes, made=made)


def _column_choices(columns: Columns, roles: Roles) -> list[tuple[str, ...]]:
    """List the predictors, then all but the outcomes, then every column."""
    choices = (
        tuple(name for name in columns if roles[name] == "predictor"),
        tuple(name for name in columns if roles[name] != "outcome"),
        tuple(columns),
    )
    return [names for names in dict.fromkeys(choices) if names]


def _learn_function(
    name: str, function: _Function, columns: Columns, roles: Roles
) -> tuple[Change, Column]:
    """Find the fewest columns that a function works with, since new rows will need them all."""
    for reads in _column_choices(columns, roles):
        read = [columns[each] for each in reads]
        try:
            row_function, made = RowFunction.learn(name, function, reads, read)
        except (KeyError, AttributeError, NameError) as error:
            failure = error
        else:
            return Change(reads, (name,), row_function), made
    raise DataError(
        f"The function for `{name}` failed with {failure!r}. The columns are {list_items(columns)}."
    ) from failure


def _read_input(name: str, value: object) -> Expression | _Function:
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
    sources = {name: _read_input(name, value) for name, value in inputs.items()}
    return self.add_step(Mutate(inputs=sources, role=role, skip=skip, id=id))
