"""Steps that put each value of a column through a function."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.recipes.arguments import argument
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import LearnedStep, Step, TrainingRows, add_built_in, in_place

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


class _Elementwise(Step):
    accepts, invariance = "numbers", Invariance.ROWS

    @abstractmethod
    def function(self, values: Floats) -> Floats: ...

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [in_place(name, partial(self._transform, name)) for name in names]
        return LearnedStep(names, changes)

    def _transform(self, name: str, column: Column) -> list[Column]:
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

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"base": self.base}

    def function(self, values: Floats) -> Floats:
        inside = np.maximum(abs(values), 1) if self.signed else values + self.offset
        logs: Floats = np.log10(inside) if self.base == 10 else np.log(inside) / math.log(self.base)
        return logs * np.sign(values) + 0.0 if self.signed else logs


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
    return add_built_in(Log, **locals())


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
    return add_built_in(SquareRoot, **locals())
