"""Reading the matrix and the vectors that `glmnet` takes in place of a formula and a table."""

from typing import Any

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Design
from pytidycv.core.errors import DataError, FitError
from pytidycv.core.matrix import Matrix, check_size
from pytidycv.core.table import Table, as_frame, refuse_reordered
from pytidycv.core.vectors import read_vector
from pytidycv.core.wording import count_noun, list_items
from pytidycv.engines.base import Training

_MATRIX = "a DataFrame or a two-dimensional array of numbers"
_FROM_FORMULA = 'Make one with model_matrix("y ~ .", data).iloc[:, 1:].'


def read_matrix(name: str, x: Any) -> tuple[Floats, tuple[str, ...] | None, "pd.Index[Any]"]:
    """Give numbers shaped (columns, rows), the columns' names if they have any, and an index."""
    if hasattr(x, "columns"):
        frame = as_frame(x, name)
        table = Table.of(frame)
        if all(isinstance(each, np.dtype) and each.kind in "fiub" for each in set(frame.dtypes)):
            return frame.to_numpy(float).T, table.names, frame.index
        columns = table.read(table.names)
        for label, column in columns.items():
            if not (column.is_numeric or column.kind == "logical"):
                raise DataError(
                    f"`{name}` must hold only numbers, but its column `{label}` holds "
                    f"{column.holds}. {_FROM_FORMULA}"
                )
        return np.array([each.values for each in columns.values()]), table.names, frame.index
    if hasattr(x, "toarray"):
        check_size(x.shape[0], x.shape[1], "A sparse matrix is written out in full here.")
        x = x.toarray()
    try:
        values = np.asarray(x, dtype=float)
    except (TypeError, ValueError):
        refuse(name, _MATRIX, x, _FROM_FORMULA)
    if values.ndim != 2 or not values.size:
        advice = "For one row, write x.iloc[[0]]; for one column, x.iloc[:, [0]]."
        refuse(name, _MATRIX, x, advice if values.ndim == 1 else "")
    return values.T, None, pd.RangeIndex(len(values))


def read_complete(name: str, values: Any, n_rows: int, matrix: str = "x") -> Column:
    """Read one value for each row, by position, with none missing."""
    rule = f"a Series, an array or a list with one value for each row of `{matrix}`"
    column = read_vector(name, values, rule)
    if len(column) != n_rows:
        raise DataError(
            f"`{name}` has {count_noun(len(column), 'value')}, but `{matrix}` has "
            f"{count_noun(n_rows, 'row')}. If rows with missing values were left out of one, use "
            "data.dropna() before making either."
        )
    if not column.all_finite:
        raise DataError(f"`{name}` has missing or infinite values. Leave those rows out.")
    return column


def read_numbers(name: str, values: Any, n_rows: int, matrix: str = "x") -> Floats:
    column = read_complete(name, values, n_rows, matrix)
    if not (column.is_numeric or column.kind == "logical"):
        advice = ' For classes, pass family="binomial" or family="multinomial".' * (name == "y")
        raise DataError(f"`{name}` must be numbers, but it holds {column.holds}.{advice}")
    return np.asarray(column.values, dtype=float)


def read_training(
    x: Any, y: Any, family: str, weights: Any, offset: Any
) -> tuple[Training, Column | None, bool]:
    """Give all the rows, even those of weight 0; the classes; and whether the columns had names."""
    values, given_names, index = read_matrix("x", x)
    if isinstance(x, pd.DataFrame):
        for name, given in {"y": y, "weights": weights, "offset": offset}.items():
            refuse_reordered(name, given, index)
    n_rows = values.shape[1]
    check_size(n_rows, len(values), "Use fewer columns or rows of `x`.")
    names = given_names or tuple(f"V{number + 1}" for number in range(len(values)))
    if not (finite := np.isfinite(values).all(axis=1)).all():
        columns = list_items(np.array(names)[~finite].tolist())
        raise DataError(
            f"`x` has missing or infinite values in {columns}. Leave those rows out of `x` and "
            "`y`, or impute them in a recipe."
        )
    if offset is not None and family == "multinomial":
        refuse("offset", 'left out with family="multinomial"', offset)
    offset = None if offset is None else read_numbers("offset", offset, n_rows)
    if weights is not None:
        weights = read_numbers("weights", weights, n_rows)
        if weights.min() < 0 or not weights.any():
            refuse("weights", "at least 0, and above 0 for some row", float(weights.min()))
    matrix = Matrix(((np.ascontiguousarray(values),),), n_rows)
    design = Design(matrix, names, outcome_name="y", offset=offset)
    if family in ("gaussian", "poisson"):
        numbers = read_numbers("y", y, n_rows)
        return Training(design, numbers, weights=weights), None, bool(given_names)
    classes = read_complete("y", y, n_rows).as_factor()
    count = np.count_nonzero(classes.counts())
    if family == "binomial" and count > 2:
        raise DataError(
            f'family="binomial" needs two classes, but `y` has {count:,}. Use '
            'family="multinomial" for more classes, or "gaussian" for numbers.'
        )
    if count > max(n_rows / 2, 20):
        raise DataError(
            f"`y` has {count:,} classes in {count_noun(n_rows, 'row')}. If it holds measurements, "
            'use family="gaussian".'
        )
    training = Training(design, classes.values.astype(np.intp), classes.levels, weights)
    return training, classes.take(np.arange(0)), bool(given_names)


def drop_weightless(training: Training, rows: str = "every row") -> Training:
    """Give the rows that count, and refuse them if the outcome does not vary there."""
    if training.weights is not None and not training.weights.all():
        training = training.take(np.flatnonzero(training.weights))
    offset = training.design.offset
    if not len(training.y) or (not np.ptp(training.y) and (training.classes or offset is None)):
        raise FitError(f"`y` is the same in {rows}, so there is nothing to predict.")
    return training


def read_new_rows(
    newx: Any, newoffset: Any, names: tuple[str, ...], by_name: bool, has_offset: bool
) -> tuple[Design, "pd.Index[Any]"]:
    """Match columns by name where both have names, and otherwise by position."""
    if by_name and hasattr(newx, "columns"):
        frame = as_frame(newx, "newx")
        if (given := Table.of(frame).names) != names:
            positions = {name: position for position, name in enumerate(given)}
            if absent := [name for name in names if name not in positions]:
                raise DataError(
                    f"`newx` lacks {list_items(absent)}. It needs the columns that the model was "
                    "fitted to, dummies included, as model_matrix() or bake() gives them."
                )
            newx = frame.iloc[:, [positions[name] for name in names]]
    values, _, index = read_matrix("newx", newx)
    if len(values) != len(names):
        raise DataError(
            f"`newx` has {count_noun(len(values), 'column')}, but the model has {len(names):,}."
        )
    if has_offset != (newoffset is not None):
        rule = "given if the model was fitted with `offset`, and otherwise left out"
        refuse("newoffset", rule, newoffset)
    design = Design(Matrix(((values,),), len(index)), names)
    if has_offset:
        design = evolve(design, offset=read_numbers("newoffset", newoffset, len(index), "newx"))
    return design, index
