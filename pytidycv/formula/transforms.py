"""The functions that learn from training rows. Each returns the function that replays it."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from attrs import evolve

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_flag, check_number, check_whole, refuse
from pytidycv.core.column import MISSING, Column, level_name
from pytidycv.core.constant import clear_rounding, is_constant
from pytidycv.core.errors import DataError, warn
from pytidycv.core.matrix import MAX_COLUMNS
from pytidycv.core.wording import list_items
from pytidycv.formula.bases import (
    Basis,
    SplineBasis,
    check_basis_size,
    known_values,
    learn_bs,
    learn_ns,
    learn_poly,
)
from pytidycv.formula.cut import CutIntervals, even_breaks
from pytidycv.formula.values import (
    ColumnBlock,
    Value,
    numbers,
    per_level,
    with_levels,
    with_levels_of,
    without_rows,
)

Replay: TypeAlias = Callable[..., Value]

_MAX_POLY_VARIABLES = 10


def _names(setting: Any) -> tuple[str, ...]:
    given = setting if isinstance(setting, tuple) else (setting,)
    return tuple(level_name(each) for each in given if not pd.isna(each))


def _labels(setting: Any, count: int) -> tuple[str, ...]:
    labels = _names(setting)
    if len(labels) != count:
        refuse("labels", f"one for each of the {count:,} levels", setting)
    return labels


def _label_codes(codes: Ints, labels: tuple[str, ...], order: bool) -> Column:
    """Make a category, in which levels with the same label are one."""
    levels = tuple(dict.fromkeys(labels))
    return Column("category", Column("text", codes, labels).recode(levels)[0], levels, order)


def _scale_values(center: float, spread: float, was_constant: bool, x: Column) -> Column:
    deviations = numbers(x) - center
    return Column(
        "double", (clear_rounding(deviations, center) if was_constant else deviations) / spread
    )


def scale(x: Column, *, center: Any = True, scale: Any = True) -> Replay:
    values = known_values(numbers(x))
    if isinstance(center, bool):
        center = float(values[0] + (values - values[0]).mean()) if center else 0.0
    deviations = values - check_number("center", center)
    was_constant = bool(is_constant(min(values.min(), center), max(values.max(), center)))
    if scale is True:
        # In units of the largest, the squares neither overflow nor vanish.
        unit = float(abs(deviations).max()) or 1.0
        scale = unit * float(np.linalg.norm(deviations / unit)) / max(len(values) - 1, 1) ** 0.5
        if was_constant:
            warn("scale() was given a constant column, so it only centres it and does not divide.")
            scale = False
    spread = 1.0 if scale is False else check_number("scale", scale)
    if spread == 0:
        refuse("scale", "TRUE, FALSE or a number other than 0", scale)
    return partial(_scale_values, center, spread, was_constant)


def _expand_basis(basis: Basis, x: Column) -> Value:
    values = basis(numbers(x))
    if len(values) == 1:
        return Column("double", values[0])
    return ColumnBlock(values, tuple(map(str, range(1, len(values) + 1))))


def _cross_bases(
    bases: list[Basis], degrees: list[tuple[int, ...]], *columns: Column
) -> ColumnBlock:
    each = [basis(numbers(x)) for basis, x in zip(bases, columns, strict=True)]
    values = np.ones((len(degrees), len(columns[0])))
    for row, powers in zip(values, degrees, strict=True):
        for polynomials, power in zip(each, powers, strict=True):
            row *= polynomials[power - 1] if power else 1
    return ColumnBlock(values, tuple(".".join(map(str, powers)) for powers in degrees))


def poly(x: Column, *more: Column, degree: Any = 1, raw: Any = False) -> Replay:
    if len(more) >= _MAX_POLY_VARIABLES:
        raise DataError(f"It takes at most {_MAX_POLY_VARIABLES} variables.")
    bases = [learn_poly(numbers(each), degree, raw) for each in (x, *more)]
    if not more:
        return partial(_expand_basis, bases[0])
    degrees: list[tuple[int, ...]] = [()]
    for _ in bases:
        pairs = itertools.product(range(int(degree) + 1), degrees)
        degrees = [(*powers, last) for last, powers in pairs if sum(powers) + last <= degree]
        check_basis_size(len(x), len(degrees) - 1)
    return partial(_cross_bases, bases, degrees[1:])


def _extrapolate(basis: SplineBasis, x: Column) -> Value:
    values = numbers(x)
    if (values < basis.knots[0]).any() or (values > basis.knots[-1]).any():
        warn(
            "bs() was given values beyond its boundary knots, which by default are the ends of the "
            "training values. Predictions there can be far off; ns() continues in a straight line."
        )
    return _expand_basis(basis, x)


def bs(
    x: Column,
    *,
    df: Any = None,
    knots: Any = None,
    degree: Any = 3,
    intercept: Any = False,
    boundary_knots: Any = None,
) -> Replay:
    basis = learn_bs(numbers(x), df, knots, degree, intercept, boundary_knots)
    return partial(_extrapolate, basis)


def ns(
    x: Column,
    *,
    df: Any = None,
    knots: Any = None,
    intercept: Any = False,
    boundary_knots: Any = None,
) -> Replay:
    return partial(_expand_basis, learn_ns(numbers(x), df, knots, intercept, boundary_knots))


def _bin_values(
    intervals: CutIntervals, labels: tuple[str, ...] | None, order: bool, x: Column
) -> Column:
    codes = intervals.codes(numbers(x))
    if labels is None:
        return Column("integer", np.where(codes < 0, np.nan, codes + 1))
    return _label_codes(codes, labels, order)


def cut(
    x: Column,
    *,
    breaks: Any,
    labels: Any = None,
    include_lowest: Any = False,
    right: Any = True,
    dig_lab: Any = 3,
    ordered_result: Any = False,
) -> Replay:
    given = isinstance(breaks, tuple)
    if given:
        if not all(isinstance(each, int | float) and each == each for each in breaks):
            refuse("breaks", "numbers", breaks)
        ends = np.unique(np.array(breaks, dtype=np.float64))
        if len(ends) < len(breaks):
            refuse("breaks", "distinct", breaks)
    else:
        ends = even_breaks(numbers(x), check_whole("breaks", breaks, 2, MAX_COLUMNS))
    closed = check_flag("right", right), check_flag("include.lowest", include_lowest)
    intervals = CutIntervals(ends, *closed, open_ended=not given)
    names = None
    if labels is None:
        names = intervals.labels(check_whole("dig.lab", dig_lab, 1, 22))
    elif labels is not False:
        names = _labels(labels, len(ends) - 1)
    return partial(_bin_values, intervals, names, check_flag("ordered_result", ordered_result))


def _observed_levels(x: Column) -> Column:
    """Return a category without rows, whose levels are the values that occur."""
    # Counted first: naming and sorting the values of an identifier takes seconds.
    distinct = x.values if x.kind == "other" else pd.unique(x.values)
    if len(distinct) > MAX_COLUMNS:
        raise DataError(
            f"It would have {len(distinct):,} levels; the limit is {MAX_COLUMNS:,}. "
            "If the column is an identifier, leave it out."
        )
    few = x if x.exact is not None else evolve(x, values=distinct)
    return without_rows(few.as_factor() if few.is_numeric else with_levels(few).keep_observed())


def _as_learned(learned: Column, x: Column) -> Column:
    return with_levels_of(learned, with_levels(x))


def _as_declared(
    levels: tuple[str, ...], labels: tuple[str, ...], order: bool, x: Column
) -> Column:
    return _label_codes(with_levels(x).recode(levels)[0], labels, order)


def factor(x: Column, *, levels: Any = None, labels: Any = None, ordered: Any = None) -> Replay:
    order = x.ordered if ordered is None else check_flag("ordered", ordered)
    if levels is not None:
        names = _names(levels)
        if len(set(names)) < len(names):
            refuse("levels", "distinct", levels)
    else:
        found = _observed_levels(x)
        if labels is None:
            return partial(_as_learned, evolve(found, ordered=order))
        names = found.levels
    shown = names if labels is None else _labels(labels, len(names))
    return partial(_as_declared, names, shown, order)


def ordered(x: Column, *, levels: Any = None, labels: Any = None) -> Replay:
    return factor(x, levels=levels, labels=labels, ordered=True)


def as_factor(x: Column) -> Replay:
    return partial(_as_learned, without_rows(x)) if x.kind == "category" else factor(x)


def relevel(x: Column, *, ref: Any) -> Replay:
    if not x.is_nominal or x.ordered:
        held = "an ordered factor" if x.ordered else x.holds
        advice = "factor(x, ordered = FALSE)" if x.ordered else "factor(x)"
        raise DataError(f"It needs an unordered factor, not {held}. Use {advice} inside it.")
    levels = (x if x.kind == "category" else _observed_levels(x)).levels
    if not isinstance(ref, str):
        ref = levels[check_whole("ref", ref, 1, len(levels)) - 1]
    if ref not in levels:
        refuse("ref", f"one of the levels {list_items(levels)}", ref)
    first = (ref, *(level for level in levels if level != ref))
    return partial(_as_learned, Column("category", np.empty(0, np.int32), first))


def _positions(count: int, x: Column) -> Column:
    return Column(
        "double", np.where((x.values > MISSING) & (x.values < count), x.values + 1, np.nan)
    )


def _parse_numbers(x: Column) -> Column:
    if x.kind != "text":
        return Column("double", numbers(x))
    values = pd.to_numeric(np.array(x.levels, dtype=object), errors="coerce")
    return Column("double", per_level(x, list(values)))


def as_numeric(x: Column) -> Replay:
    return partial(_positions, len(x.levels)) if x.kind == "category" else _parse_numbers


def _truncate(to_numbers: Replay, x: Column) -> Column:
    return Column("integer", np.trunc(to_numbers(x).values))


def as_integer(x: Column) -> Replay:
    return partial(_truncate, as_numeric(x))
