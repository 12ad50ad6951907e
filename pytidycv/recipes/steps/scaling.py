"""Steps that shift and scale columns."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.constant import clear_rounding, is_constant
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.core.wording import list_items
from pytidycv.recipes.arguments import argument
from pytidycv.recipes.inputs import (
    SHORT_ROWS,
    as_doubles,
    complete_values,
    known_values,
    short_finite_block,
)
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.statistics import block_moments, moments
from pytidycv.recipes.step import Change, LearnedStep, Step, TrainingRows, add_built_in, in_place

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


@frozen(eq=False)
class _Rescaling:
    """Subtracts from each column its shift, and divides it by its scale."""

    shifts: Floats
    scales: Floats
    # The columns that were constant up to rounding, which must not be left as their only content.
    constant: Bools

    def __call__(self, *columns: Column) -> list[Column]:
        if len(columns[0]) <= SHORT_ROWS:
            block = np.array([column.values for column in columns])
            block -= self.shifts[:, None]
            block /= self.scales[:, None]
        else:
            # One array for all: getting memory column by column takes as long as the arithmetic.
            block = np.empty((len(columns), len(columns[0])))
            for place, column in enumerate(columns):
                np.subtract(column.values, self.shifts[place], out=block[place])
                block[place] /= self.scales[place]
        for place in np.flatnonzero(self.constant).tolist():
            clear_rounding(block[place], self.shifts[place])
        return as_doubles(block)

    def take(self, positions: list[int]) -> "_Rescaling":
        return _Rescaling(self.shifts[positions], self.scales[positions], self.constant[positions])


def _warn_of_constants(step: Step, names: Sequence[str]) -> None:
    if names:
        warn(
            f"{step.call} cannot scale {list_items(names)}: every training row has the same value. "
            "Add step_zv(all_predictors()) before it to remove such columns."
        )


class _Standardise(Step):
    accepts = "numbers"
    invariance = Invariance.SCALE

    na_rm: bool = argument(check_flag)

    def _learn_moments(self, names: Sequence[str], data: TrainingRows) -> tuple[Floats, Floats]:
        columns = [data.columns[name] for name in names]
        if data.weights is None and (block := short_finite_block(columns)) is not None:
            return block_moments(block)
        found = np.empty((2, len(names)))
        for place, (name, column) in enumerate(zip(names, columns, strict=True)):
            if not self.na_rm:
                complete_values(name, column)
            found[:, place] = moments(*known_values(name, column, data.weights))
        return found[0], found[1]

    def _choose_scales(self, names: Sequence[str], sds: Floats) -> Floats:
        _warn_of_constants(self, [names[place] for place in np.flatnonzero(sds == 0).tolist()])
        return np.where(sds == 0, 1.0, sds)


def _rescale(names: tuple[str, ...], rescaling: _Rescaling, **tidy: Any) -> LearnedStep:
    return LearnedStep(names, [Change(names, names, rescaling, None, rescaling.take)], tidy=tidy)


class Center(_Standardise):
    name, title, tidy_columns = "center", "Centering for", ("value",)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        means, sds = self._learn_moments(names, data)
        return _rescale(names, _Rescaling(means, np.ones(len(names)), sds == 0), value=means)


class Scale(_Standardise):
    name, title, tidy_columns = "scale", "Scaling for", ("value",)

    factor: float = argument(check_whole, 1, 2)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        sds = self._learn_moments(names, data)[1]
        scales = self.factor * self._choose_scales(names, sds)
        return _rescale(names, _Rescaling(np.zeros(len(names)), scales, sds == 0), value=scales)


class Normalize(_Standardise):
    name, title = "normalize", "Centering and scaling for"
    tidy_columns = ("statistic", "value")

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        means, sds = self._learn_moments(names, data)
        scales = self._choose_scales(names, sds)
        return _rescale(
            names,
            _Rescaling(means, scales, sds == 0),
            terms=names * 2,
            statistic=["mean"] * len(names) + ["sd"] * len(names),
            value=np.concatenate([means, scales]),
        )


class RangeScale(Step):
    name, title, accepts = "range", "Range scaling", "numbers"
    tidy_columns = ("min", "max")

    min: float = argument(check_number)
    max: float = argument(check_number)
    clipping: bool = argument(check_flag)

    def __attrs_post_init__(self) -> None:
        if self.max <= self.min:
            refuse("max", f"above `min`, which is {self.min}", self.max)

    def heading(self, learned: LearnedStep | None) -> tuple[str, Sequence[str]]:
        return f"{self.title} to [{self.min:g},{self.max:g}] for", super().heading(learned)[1]

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        values = [known_values(name, data.columns[name])[0] for name in names]
        lows, highs = [float(x.min()) for x in values], [float(x.max()) for x in values]
        spans = np.where(is_constant(lows, highs), 0, np.subtract(highs, lows))
        widths = dict(zip(names, spans.tolist(), strict=True))
        _warn_of_constants(self, [name for name in names if not widths[name]])
        changes = [
            in_place(name, partial(self._stretch, low, widths[name]))
            for name, low in zip(names, lows, strict=True)
        ]
        return LearnedStep(names, changes, tidy={"min": lows, "max": highs})

    def _stretch(self, low: float, width: float, column: Column) -> list[Column]:
        above = column.values - low
        if not width:
            clear_rounding(above, low)
        values = above * (self.max - self.min) / (width or 1.0) + self.min
        return [Column("double", values.clip(self.min, self.max) if self.clipping else values)]


class SpatialSign(Step):
    name, title, accepts = "spatialsign", "Spatial sign on", "numbers"
    invariance = Invariance.ROWS

    na_rm: bool = argument(check_flag)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        return LearnedStep(names, [Change(names, names, self._project)])

    def _project(self, *columns: Column) -> list[Column]:
        block = np.array([column.values for column in columns])
        lengths = np.sqrt(np.einsum("ij,ij->j", block, block))
        # Where a value is missing, or its square overflowed or vanished.
        if len(rows := np.flatnonzero(~((lengths > 1e-150) & (lengths < 1e150)))):
            odd = block[:, rows]
            lengths[rows] = np.hypot.reduce(np.where(self.na_rm & np.isnan(odd), 0, abs(odd)))
        block /= np.where(lengths == 0, 1, lengths)
        return as_doubles(block)


@public
def step_center(
    self: "Recipe",
    *selectors: Selection,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Subtract from each column its training mean.

    Parameters
    ----------
    na_rm
        Whether to pass over missing values in the training rows, rather than refuse them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 2, 6]})
    >>> recipe("~ x", data).step_center("x").prep().juice().x.tolist()
    [-2.0, -1.0, 3.0]
    """
    return add_built_in(Center, **locals())


@public
def step_scale(
    self: "Recipe",
    *selectors: Selection,
    factor: float = 1,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Divide each column by its training standard deviation.

    Parameters
    ----------
    factor
        1, or 2 to divide by two standard deviations.
    na_rm
        Whether to pass over missing values in the training rows, rather than refuse them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [2, 4, 6]})
    >>> recipe("~ x", data).step_scale("x").prep().juice().x.tolist()
    [1.0, 2.0, 3.0]
    """
    return add_built_in(Scale, **locals())


@public
def step_normalize(
    self: "Recipe",
    *selectors: Selection,
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Center and scale each column. A constant one is only centered, with a warning.

    Parameters
    ----------
    na_rm
        Whether to pass over missing values in the training rows, rather than refuse them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [2, 4, 6]})
    >>> recipe("~ x", data).step_normalize("x").prep().juice().x.tolist()
    [-1.0, 0.0, 1.0]
    """
    return add_built_in(Normalize, **locals())


@public
def step_range(
    self: "Recipe",
    *selectors: Selection,
    min: float = 0,
    max: float = 1,
    clipping: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Map each column's training range onto the range from `min` to `max`.

    Parameters
    ----------
    clipping
        Whether new values beyond the training range stop at `min` or `max`.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [2, 3, 6]})
    >>> recipe("~ x", data).step_range("x").prep().juice().x.tolist()
    [0.0, 0.25, 1.0]
    """
    return add_built_in(RangeScale, **locals())


@public
def step_spatialsign(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    na_rm: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Divide each row of the columns by its length, to tame outliers. Put `step_normalize` first.

    Parameters
    ----------
    na_rm
        Whether a row's length passes over its missing values, rather than being missing.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [3, 0], "z": [4, -2]})
    >>> recipe("~ .", data).step_spatialsign("x", "z").prep().juice().z.tolist()
    [0.8, -1.0]
    """
    return add_built_in(SpatialSign, **locals())
