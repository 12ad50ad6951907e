"""From what users pass as `param_info` and `grid` to ranges, and plain values by id."""

import itertools
import math
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import pandas as pd

from pytidycv.core.checks import check_type, check_whole, refuse
from pytidycv.core.errors import ArgumentError, record_warnings, warn
from pytidycv.core.table import Table, as_frame
from pytidycv.core.tuning import plain_value
from pytidycv.core.wording import list_items, offer_nearest
from pytidycv.dials import ParameterSet, grid_space_filling, parameter_set
from pytidycv.evaluation.candidates import Setting
from pytidycv.fitting.plan import Plan

MOST_CANDIDATES = 100_000
_RESULT_COLUMNS = ("id", "id2", "mean", "n", "std_err", "train_mean")


def read_parameters(plan: Plan, param_info: Any) -> ParameterSet:
    parameters = parameter_set(plan.tunables())
    if taken := [id for id in parameters if id in _RESULT_COLUMNS or id.startswith(".")]:
        raise ArgumentError(
            f"Tables of results have a column {list_items(taken)} of their own. Use another id, "
            f'as in tune("my_{taken[0]}").'
        )
    if not parameters:
        warn("No argument is marked with tune(), so there is one candidate, as in fit_resamples().")
    elif param_info is not None:
        given = check_type("param_info", param_info, ParameterSet, "a set from parameters()")
        parameters = parameters.update(**{id: given[id] for id in given if given.get(id)})
    return parameters


def read_grid(grid: Any, plan: Plan, parameters: ParameterSet, table: Table) -> list[Setting]:
    """Give the candidates of a table, of every combination in a dict, or of a size."""
    if isinstance(grid, Real):
        size = check_whole("grid", grid, 1, MOST_CANDIDATES)
        grid = grid_space_filling(finalize_ranges(parameters, plan, table), size=size)
    if isinstance(grid, Mapping):
        columns = {id: _read_values(id, values) for id, values in grid.items()}
        count, rows = math.prod(map(len, columns.values())), itertools.product(*columns.values())
    else:
        if not hasattr(grid, "shape"):
            refuse("grid", "a DataFrame, a dict of values for each parameter, or a size", grid)
        frame = as_frame(grid, "grid").drop(columns=".config", errors="ignore")
        columns = {name: values.tolist() for name, values in frame.items()}
        count, rows = len(frame), zip(*columns.values(), strict=True)  # type: ignore[assignment]
    _check_columns(columns, [tunable.id for tunable in plan.tunables()])
    if not 0 < count <= MOST_CANDIDATES:
        raise ArgumentError(
            f"`grid` must have from 1 to {MOST_CANDIDATES:,} candidates (got {count:,})."
        )
    return [dict(zip(columns, map(plain_value, row), strict=True)) for row in rows]


def _read_values(id: str, values: Any) -> list[Any]:
    if not pd.api.types.is_list_like(values):
        return [values]
    read = list(itertools.islice(values, MOST_CANDIDATES + 1))
    if len(read) > MOST_CANDIDATES:
        raise ArgumentError(
            f"`grid` has more than {MOST_CANDIDATES:,} values of `{id}`. Try fewer values."
        )
    return read


def _check_columns(columns: Collection[str], ids: list[str]) -> None:
    for name in columns:
        if name not in ids:
            raise ArgumentError(
                f"`grid` has a column `{name}`, but no argument is marked with tune() under that "
                f"name.{offer_nearest(name, ids)}"
            )
    if absent := [id for id in ids if id not in columns]:
        raise ArgumentError(
            f"`grid` has no column for {list_items(absent)}, which is marked with tune(). Add the "
            "column, or give the argument a value."
        )


def finalize_ranges(parameters: ParameterSet, plan: Plan, table: Table) -> ParameterSet:
    """Fill in the ends of ranges that depend on the number of predictors."""
    if not parameters.has_unknowns:
        return parameters
    if plan.preprocessor.tunables():
        raise ArgumentError(
            "A parameter's range depends on the number of predictors, which the recipe's own tuned "
            "arguments may change. Pass a grid, or `param_info` with both ends of each range."
        )
    with record_warnings():
        return parameters.finalize(len(plan.learn(table)[1].names))
