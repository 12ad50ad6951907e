"""Steps that put each value of a column through a function."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.recipes.inputs import (
    complete_values,
    known_values,
)
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    LearnedStep,
    Step,
    TrainingRows,
    argument,
    frozen_list,
    in_place,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# R's tolerances: for the search, and for taking a power to be 0, 2 or one of the limits.
_SEARCH_TOLERANCE = 1e-4
_NEAR = 1e-3
# A power that squeezes a column into this share of its size would leave little but rounding.
_ROUNDING = 1e-12


class _Elementwise(Step):
    accepts, invariance = "numbers", Invariance.ROWS

    @abstractmethod
    def function(self, values: Floats) -> Floats: ...

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [in_place(name, partial(self._transformed, name)) for name in names]
        return LearnedStep(names, changes)

    def _transformed(self, name: str, column: Column) -> list[Column]:
        result = Column("double", self.function(column.values))
        if not result.all_finite and (np.isnan(result.values) & ~np.isnan(column.values)).any():
            warn(f"{self.call} met negative values in `{name}`, and made them missing.")
        return [result]


class SquareRoot(_Elementwise):
    name, title = "sqrt", "Square root transformation on"

    def function(self, values: Floats) -> Floats:
        return np.sqrt(values)


def _check_base(name: str, value: object) -> None:
    if check_number(name, value, 0, strict=True) == 1:
        refuse(name, "a number other than 1", value)


class Log(_Elementwise):
    name, title, tidy_columns = "log", "Log transformation on", ("base",)

    base: float = argument(_check_base)
    offset: float = argument(check_number)
    signed: bool = argument(check_flag)

    def __attrs_post_init__(self) -> None:
        if self.signed and self.offset:
            refuse("offset", "0 when `signed` is True", self.offset)

    def settings(self) -> dict[str, Any]:
        return {"base": self.base}

    def function(self, values: Floats) -> Floats:
        inside = np.maximum(abs(values), 1) if self.signed else values + self.offset
        logs: Floats = np.log10(inside) if self.base == 10 else np.log(inside) / math.log(self.base)
        return logs * np.sign(values) + 0.0 if self.signed else logs


def _powered(logs: Floats, power: float) -> Floats:
    """Return ((1 + x)^power - 1) / power, from log(1 + x)."""
    return logs if abs(power) < _NEAR else np.expm1(power * logs) / power


def _log_spread(logs: Floats, power: float) -> float:
    """Return the log of the variance of `_powered`, without losing it beside a large offset."""
    middle = logs.mean() if abs(power) >= _NEAR else 0.0
    return float(np.log(_powered(logs - middle, power).var()) + 2 * power * middle)


def _yeo_johnson(power: float, column: Column) -> list[Column]:
    logs = np.log1p(abs(column.values))
    values = np.where(column.values < 0, -_powered(logs, 2 - power), _powered(logs, power))
    return [Column("double", values)]


def _check_limits(name: str, value: Any) -> None:
    pair = isinstance(value, tuple) and len(value) == 2
    if not pair or check_number(name, value[0]) >= check_number(name, value[1]):
        refuse(name, "two numbers, the lower first", value)


class YeoJohnson(Step):
    name, title, accepts = "YeoJohnson", "Yeo-Johnson transformation on", "numbers"
    tidy_columns = ("value",)

    limits: Sequence[float] = argument(_check_limits, converter=frozen_list)
    num_unique: int = argument(check_whole, 0)
    na_rm: bool = argument(check_flag)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        powers = {
            name: power
            for name in names
            if (power := self._likeliest_power(name, data.columns[name])) is not None
        }
        changes = [in_place(name, partial(_yeo_johnson, power)) for name, power in powers.items()]
        return LearnedStep(tuple(powers), changes, tidy={"value": list(powers.values())})

    def _likeliest_power(self, name: str, column: Column) -> float | None:
        from scipy.optimize import minimize_scalar

        values = known_values(name, column)[0] if self.na_rm else complete_values(name, column)
        if len(pd.unique(values)) < max(self.num_unique, 2):
            return None
        above, below = np.log1p(values[values >= 0]), np.log1p(-values[values < 0])
        stretch = above.sum() - below.sum()

        def misfit(power: float) -> float:
            if len(above) and len(below):
                both = np.concatenate([_powered(above, power), -_powered(below, 2 - power)])
                spread = np.log(both.var())
            else:
                spread = _log_spread(above, power) if len(above) else _log_spread(below, 2 - power)
            return float(len(values) / 2 * spread - (power - 1) * stretch)

        low, high = self.limits
        options: Any = {"xatol": _SEARCH_TOLERANCE}
        power = minimize_scalar(misfit, bounds=(low, high), method="bounded", options=options).x
        ends = _yeo_johnson(power, Column("double", np.array([values.min(), values.max()])))[0]
        flattened = np.ptp(ends.values) <= _ROUNDING * abs(ends.values).max()
        return float(power) if low + _NEAR < power < high - _NEAR and not flattened else None


@public
def step_log(
    self: "Recipe",
    *selectors: Selection,
    base: float = math.e,
    offset: float = 0,
    signed: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Take logarithms.

    Parameters
    ----------
    offset
        A number to add first, so that zeros stay finite.
    signed
        Whether to take sign(x) * log(abs(x)), with 0 between -1 and 1.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 10, 1000]})
    >>> recipe("~ x", data).step_log("x", base=10).prep().juice().x.tolist()
    [0.0, 1.0, 3.0]
    """
    return self.add_step(
        Log(
            *selectors,
            base=base,
            offset=offset,
            signed=signed,
            skip=skip,
            id=id,
        )
    )


@public
def step_sqrt(
    self: "Recipe", *selectors: Selection, skip: bool = False, id: str | None = None
) -> "Recipe":
    """Take square roots.

    Examples
    --------
    >>> recipe("~ x", pd.DataFrame({"x": [4, 9]})).step_sqrt("x").prep().juice().x.tolist()
    [2.0, 3.0]
    """
    return self.add_step(SquareRoot(*selectors, skip=skip, id=id))


@public
def step_YeoJohnson(
    self: "Recipe",
    *selectors: Selection,
    limits: Sequence[float] = (-5, 5),
    num_unique: int = 5,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Make each column more symmetric, by the Yeo-Johnson power that fits it best.

    Parameters
    ----------
    limits
        The range of powers to search. A column whose best power is at an end is left alone.
    num_unique
        A column with fewer distinct values is left alone.
    na_rm
        Whether to pass over missing values in the training rows, rather than refuse them.

    Examples
    --------
    >>> rec = recipe("mpg ~ horsepower", load_dataset("Auto")).step_YeoJohnson("horsepower")
    >>> rec.prep().tidy(1).value.round(1).tolist()
    [-0.5]
    """
    return self.add_step(
        YeoJohnson(
            *selectors,
            limits=limits,
            num_unique=num_unique,
            na_rm=na_rm,
            skip=skip,
            id=id,
        )
    )
