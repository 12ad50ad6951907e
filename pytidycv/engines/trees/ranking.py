"""Ranks each column of the training rows once, for all the trees that grow on them."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.compiled import kernel
from pytidycv.core.design import Design
from pytidycv.engines.base import Training
from pytidycv.engines.trees.layout import RankedRows


def power_of_two_near(values: Floats) -> float:
    """Give a unit in which squares neither overflow nor vanish, and which changes no digits."""
    return math.ldexp(1.0, math.frexp(float(np.abs(values).max()))[1] - 1)


def outcome_unit(training: Training) -> float:
    """Give what the outcome is divided by while trees grow."""
    return 1.0 if training.classes else power_of_two_near(training.y)


def unordered_factors(design: Design) -> list[int]:
    """List the columns that hold the codes of an unordered factor."""
    return [column for column in design.levels if column not in design.ordered]


def order_levels(training: Training, x: Floats, factors: Collection[int]) -> dict[int, Floats]:
    """Give each level its place by mean outcome; among classes, along the shares' first component.

    A level without rows is placed with the missing values, which come last, at NaN.
    """
    n_classes, y, places = len(training.classes), training.y, {}
    amounts = np.ones(len(y)) if n_classes else y / outcome_unit(training)
    labels, width = (y, n_classes) if n_classes else (0, 1)
    for column in factors:
        n_levels = len(training.design.levels[column])
        codes = np.fmin(x[:, column], n_levels).astype(np.intp)
        sizes = np.bincount(codes, minlength=n_levels + 1)[:-1]
        present = np.flatnonzero(sizes)
        cells = np.where(codes < n_levels, present.searchsorted(codes), len(present)) * width
        totals = np.bincount(cells + labels, amounts, (len(present) + 1) * width)
        totals, sizes = totals.reshape(-1, width)[:-1], sizes[present]
        deviations = totals / sizes[:, None] - totals.sum(axis=0) / max(sizes.sum(), 1)
        direction = np.linalg.eigh((deviations.T * sizes) @ deviations)[1][:, -1]
        places[column] = np.full(n_levels + 1, np.nan)
        places[column][present] = (deviations @ direction).argsort(kind="stable").argsort()
    return places


def recode_levels(x: Floats, places: Mapping[int, Floats]) -> Floats:
    """Replace the codes of levels by their places, in the array itself."""
    for column, own in places.items():
        x[:, column] = own[np.fmin(x[:, column], len(own) - 1).astype(np.intp)]
    return x


def rank_rows(
    training: Training, x: Floats, unordered: Collection[int], *, entropy: bool = False
) -> RankedRows:
    """Rank predictors shaped (rows, columns), with equal weights. A factor's codes are ranks.

    A numeric outcome is divided by its `outcome_unit`.
    """
    (n_rows, n_columns), levels = x.shape, training.design.levels
    ranks = np.empty((n_columns, n_rows), np.int32)
    values, starts = np.empty(x.size + sum(map(len, levels.values())) + n_columns), [0]
    for column, own in enumerate(np.ascontiguousarray(x.T)):
        free = values[starts[-1] :]
        if column in levels:
            count = len(levels[column])
            ranks[column], free[:count] = np.fmin(own, count), np.arange(count)
        else:
            # numpy sorts far faster when it meets no NaN.
            count = _rank_column(own, np.fmin(own, np.inf).argsort(), ranks[column], free)
        free[count] = np.nan
        starts.append(starts[-1] + count + 1)
    n_classes, outcome = len(training.classes), training.y / outcome_unit(training)
    is_unordered, ones = np.zeros(n_columns, np.int8), np.ones(n_rows)
    is_unordered[list(unordered)] = 1
    return RankedRows(
        n_rows=n_rows,
        n_columns=n_columns,
        ranks=ranks.ravel(),
        values=values[: starts[-1]].copy(),
        value_starts=np.array(starts, np.int64),
        unordered=is_unordered,
        outcome=outcome,
        n_classes=n_classes if n_classes > 2 or entropy else 0,
        response=(outcome == 0).astype(float) if n_classes else outcome,
        class_scales=np.ones(n_classes),
        weights=ones,
        case_weights=ones,
    )


@kernel()
def _rank_column(column: Any, order: Any, ranks: Any, distinct: Any) -> int:
    """Write each row's rank and each rank's value, and count the values. NaN is last in order."""
    count, previous = 0, np.nan
    for row in order:
        value = column[row]
        if np.isnan(value):
            ranks[row] = count
        else:
            count += value != previous
            ranks[row], distinct[count - 1], previous = count - 1, value, value
    return count
