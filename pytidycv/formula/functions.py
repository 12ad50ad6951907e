"""The only functions that an expression may call.

A function's keyword-only parameters are its settings, which must be constants and arrive as
Python values. The others are columns.
"""

import functools
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, refuse
from pytidycv.core.column import MISSING, Column
from pytidycv.core.errors import DataError, FormulaError
from pytidycv.core.quantiles import quantiles
from pytidycv.formula import transforms
from pytidycv.formula.operators import MAX_SEQUENCE, calculate, sequence
from pytidycv.formula.values import as_text, constant, logical, numbers, on_shared_levels


def _same(x: Column) -> Column:
    return x


def _unary(function: np.ufunc, x: Column) -> Column:
    return calculate(function, x)


def _binary(function: np.ufunc, x: Column, y: Column) -> Column:
    return calculate(function, x, y)


def _log(x: Column, *, base: Any = None) -> Column:
    # The usual bases have their own functions, which are exact at their powers.
    if base in (None, 2, 10):
        return calculate({None: np.log, 2: np.log2, 10: np.log10}[base], x)
    return Column("double", np.log(numbers(x)) / np.log(check_number("base", base, 0, strict=True)))


def _round(x: Column, *, digits: Any = 0) -> Column:
    values, places = numbers(x), check_whole("digits", digits, -300, 300)
    if places <= 0:
        return Column("double", np.round(values, places))
    # Like R, take the nearer neighbour as floats measure it, and the even one in a tie.
    unit = 10.0**places
    steps = np.floor(values * unit)
    down, up = steps / unit, np.ceil(values * unit) / unit
    below, above = values - down, up - values
    rounded = np.where((below < above) | ((below == above) & (steps % 2 == 0)), down, up)
    return Column("double", np.where(abs(steps) < 1e15, rounded, values))


def _extreme(
    strict: np.ufunc, lenient: np.ufunc, x: Column, *more: Column, na_rm: Any = False
) -> Column:
    function = lenient if check_flag("na.rm", na_rm) else strict
    return Column("double", functools.reduce(function, map(numbers, more), numbers(x)))


def _ifelse(test: Column, yes: Column, no: Column) -> Column:
    truth = numbers(test)
    if yes.is_nominal or no.is_nominal:
        yes, no = on_shared_levels([yes, no])
        codes = np.where(np.isnan(truth), MISSING, np.where(truth != 0, yes.values, no.values))
        return evolve(yes, values=codes)
    values = np.where(np.isnan(truth), np.nan, np.where(truth != 0, numbers(yes), numbers(no)))
    return Column("logical" if yes.kind == no.kind == "logical" else "double", values)


def _is_na(x: Column) -> Column:
    missing = x.missing()
    return logical(np.zeros(len(x), dtype=bool) if missing is None else missing)


def _as_logical(x: Column) -> Column:
    return logical(numbers(x) != 0, x)


def _smooth(x: Column, *, k: Any = -1, fx: Any = False, bs: Any = "tp", sp: Any = None) -> Column:
    """Declare the arguments of mgcv's `s`, which `smooths.py` reads. The engine makes the basis."""
    raise FormulaError("s() can only be a term of its own in a model's formula, as in y ~ s(x).")


def _concatenate(*items: Column) -> Column:
    if not items:
        return constant(None)
    if sum(map(len, items)) > MAX_SEQUENCE:
        raise DataError(f"It may hold at most {MAX_SEQUENCE:,} values.")
    if any(item.is_nominal for item in items):
        texts = on_shared_levels(items)
        return evolve(texts[0], values=np.concatenate([text.values for text in texts]))
    kind = items[0].kind if len({item.kind for item in items}) == 1 else "double"
    return Column(kind, np.concatenate([numbers(item) for item in items]))


def _seq(*, from_: Any, to: Any, by: Any = None, length_out: Any = None) -> Column:
    start, stop = check_number("from", from_), check_number("to", to)
    if length_out is not None:
        if by is not None:
            refuse("by", "left out when `length.out` is given", by)
        count = check_whole("length.out", length_out, 1, MAX_SEQUENCE)
        return Column("double", np.linspace(start, stop, count))
    step = (1 if stop >= start else -1) if by is None else check_number("by", by)
    return sequence(start, stop, step)


def _pool_values(columns: tuple[Column, ...], na_rm: Any) -> Floats:
    skips = check_flag("na.rm", na_rm)
    values = np.concatenate([numbers(column) for column in columns])
    known = values[~np.isnan(values)]
    usable = len(known) and (skips or len(known) == len(values))
    return known if usable else np.array([np.nan])


def _summary(function: Callable[[Floats], Any], x: Column, *, na_rm: Any = True) -> Column:
    return _joint_summary(function, x, na_rm=na_rm)


def _joint_summary(
    function: Callable[[Floats], Any], x: Column, *more: Column, na_rm: Any = True
) -> Column:
    return Column("double", np.atleast_1d(function(_pool_values((x, *more), na_rm))))


def _variance(values: Floats) -> float:
    return float(values.var(ddof=1)) if len(values) > 1 else np.nan


def _quantile(x: Column, *, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: Any = True) -> Column:
    given = probs if isinstance(probs, tuple) else (probs,)
    shares = np.array([check_number("probs", each, 0, 1) for each in given])
    return Column("double", quantiles(_pool_values((x,), na_rm), shares))


_ELEMENTWISE: dict[str, np.ufunc] = {
    **{name: getattr(np, name) for name in ["log2", "log10", "log1p", "exp", "expm1", "sqrt"]},
    **{name: getattr(np, name) for name in ["abs", "sign", "floor", "trunc"]},
    **{name: getattr(np, name) for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh"]},
    **{name: getattr(np, name) for name in ["asin", "acos", "atan", "asinh", "acosh", "atanh"]},
    "ceiling": np.ceil,
}
_Functions: TypeAlias = dict[str, Callable[..., Any]]

# These map each row alone.
BY_ROW: _Functions = {
    **{name: partial(_unary, function) for name, function in _ELEMENTWISE.items()},
    "I": _same,
    "offset": _same,
    "s": _smooth,
    "log": _log,
    "round": _round,
    "atan2": partial(_binary, np.atan2),
    # An f-string writes a list of numpy's numbers with their types.
    "np.float64": partial(_unary, np.positive),
    "np.power": partial(_binary, np.power),
    "np.square": partial(_unary, np.square),
    "pmin": partial(_extreme, np.minimum, np.fmin),
    "pmax": partial(_extreme, np.maximum, np.fmax),
    "ifelse": _ifelse,
    "is.na": _is_na,
    "as.logical": _as_logical,
    "as.character": as_text,
}
# These make a constant from constants.
VECTORS: _Functions = {"c": _concatenate, "seq": _seq}
# These make a constant from the training rows.
SUMMARIES: _Functions = {
    "mean": partial(_summary, np.mean),
    "median": partial(_summary, np.median),
    "var": partial(_summary, _variance),
    "sd": partial(_summary, lambda values: _variance(values) ** 0.5),
    "min": partial(_joint_summary, np.min),
    "max": partial(_joint_summary, np.max),
    "sum": partial(_joint_summary, np.sum),
    "quantile": _quantile,
}
# These learn from the training rows, and return a function that maps each row alone.
TRANSFORMS: _Functions = {
    "as.numeric": transforms.as_numeric,
    "as.integer": transforms.as_integer,
    "factor": transforms.factor,
    "ordered": transforms.ordered,
    "as.factor": transforms.as_factor,
    "relevel": transforms.relevel,
    "cut": transforms.cut,
    "scale": transforms.scale,
    "poly": transforms.poly,
    "bs": transforms.bs,
    "ns": transforms.ns,
}
FUNCTIONS = BY_ROW | VECTORS | SUMMARIES | TRANSFORMS
OTHER_SPELLINGS = {
    "C": "as.factor",
    "as.double": "as.numeric",
    "as.ordered": "ordered",
    "droplevels": "factor",
    "if_else": "ifelse",
    "polym": "poly",
    "np.int64": "trunc",
    "np.where": "ifelse",
    "np.minimum": "pmin",
    "np.maximum": "pmax",
    "np.ceil": "ceiling",
    "np.isnan": "is.na",
    **{f"np.{name}": name for name in [*_ELEMENTWISE, "log", "round", "mean", "median"]},
    **{f"np.{name}": name for name in ["min", "max", "sum"]},
    **{f"np.arc{name[1:]}": name for name in ["asin", "acos", "atan", "atan2"]},
    **{f"np.arc{name[1:]}": name for name in ["asinh", "acosh", "atanh"]},
}
