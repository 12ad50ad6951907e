"""Steps that shift and scale columns."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import field, frozen

from pytidycv.core.checks import check_number, check_whole, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.core.wording import listed
from pytidycv.recipes.inputs import NUMBERS, complete, present
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.statistics import moments
from pytidycv.recipes.step import FLAG, Learnt, Rule, Step, Training, in_place

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _standardised(shift: float, scale: float, column: Column) -> list[Column]:
    values = column.values - shift
    values /= scale
    return [Column("double", values)]


def _warn_of_constants(step: Step, names: Sequence[str]) -> None:
    if names:
        warn(
            f"{step.call} cannot scale {listed(names)}: every training row has the same value. "
            "Add step_zv(all_predictors()) before it to remove such columns."
        )


@frozen(kw_only=True, eq=False)
class _Standardise(Step):
    accepts = NUMBERS
    shareable = affine = True

    na_rm: bool = field(validator=FLAG)

    def _moments(self, names: Sequence[str], data: Training) -> tuple[list[float], list[float]]:
        means, sds = [], []
        for name in names:
            column = data.columns[name]
            if not self.na_rm:
                complete(name, column)
            mean, sd = moments(*present(name, column, data.weights))
            means.append(mean)
            sds.append(sd)
        return means, sds

    def _divisors(self, names: Sequence[str], sds: list[float]) -> list[float]:
        _warn_of_constants(self, [name for name, sd in zip(names, sds, strict=True) if not sd])
        return [sd or 1.0 for sd in sds]


def _scaled(
    names: tuple[str, ...], shifts: Sequence[float], scales: Sequence[float], **found: Any
) -> Learnt:
    changes = [
        in_place(name, partial(_standardised, shift, scale))
        for name, shift, scale in zip(names, shifts, scales, strict=True)
    ]
    return Learnt(names, changes, found=found, invariance=Invariance.SCALE)


@frozen(kw_only=True, eq=False)
class Center(_Standardise):
    name, title, reports = "center", "Centering for", ("value",)

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        means, _ = self._moments(names, data)
        return _scaled(names, means, [1.0] * len(names), value=means)


@frozen(kw_only=True, eq=False)
class Scale(_Standardise):
    name, title, reports = "scale", "Scaling for", ("value",)

    factor: float = field(validator=Rule(check_whole, (1, 2)))

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        sds = [self.factor * sd for sd in self._divisors(names, self._moments(names, data)[1])]
        return _scaled(names, [0.0] * len(names), sds, value=sds)


@frozen(kw_only=True, eq=False)
class Normalize(_Standardise):
    name, title = "normalize", "Centering and scaling for"
    reports = ("statistic", "value")

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        means, sds = self._moments(names, data)
        sds = self._divisors(names, sds)
        statistics = ["mean"] * len(names) + ["sd"] * len(names)
        return _scaled(names, means, sds, terms=names * 2, statistic=statistics, value=means + sds)


@frozen(kw_only=True, eq=False)
class Range(Step):
    name, title, accepts = "range", "Range scaling", NUMBERS
    reports = ("min", "max")

    min: float = field(validator=Rule(check_number))
    max: float = field(validator=Rule(check_number))
    clipping: bool = field(validator=FLAG)

    def __attrs_post_init__(self) -> None:
        if self.max <= self.min:
            refuse("max", f"above `min`, which is {self.min}", self.max)

    def heading(self, learnt: Learnt | None) -> tuple[str, Sequence[str]]:
        return f"{self.title} to [{self.min:g},{self.max:g}] for", super().heading(learnt)[1]

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        values = [present(name, data.columns[name])[0] for name in names]
        lows, highs = [float(x.min()) for x in values], [float(x.max()) for x in values]
        widths = {name: high - low for name, low, high in zip(names, lows, highs, strict=True)}
        _warn_of_constants(self, [name for name in names if not widths[name]])
        changes = [
            in_place(name, partial(self._stretched, low, widths[name] or 1.0))
            for name, low in zip(names, lows, strict=True)
        ]
        return Learnt(names, changes, found={"min": lows, "max": highs})

    def _stretched(self, low: float, width: float, column: Column) -> list[Column]:
        values = (column.values - low) * (self.max - self.min) / width + self.min
        return [Column("double", values.clip(self.min, self.max) if self.clipping else values)]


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
        Whether to pass over gaps in the training rows, rather than refuse them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 2, 6]})
    >>> recipe("~ x", data).step_center("x").prep().juice().x.tolist()
    [-2.0, -1.0, 3.0]
    """
    return self._with(Center(selectors=Sequenced.of(*selectors), na_rm=na_rm, skip=skip, id=id))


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
        Whether to pass over gaps in the training rows, rather than refuse them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [2, 4, 6]})
    >>> recipe("~ x", data).step_scale("x").prep().juice().x.tolist()
    [1.0, 2.0, 3.0]
    """
    return self._with(
        Scale(selectors=Sequenced.of(*selectors), factor=factor, na_rm=na_rm, skip=skip, id=id)
    )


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
        Whether to pass over gaps in the training rows, rather than refuse them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [2, 4, 6]})
    >>> recipe("~ x", data).step_normalize("x").prep().juice().x.tolist()
    [-1.0, 0.0, 1.0]
    """
    return self._with(Normalize(selectors=Sequenced.of(*selectors), na_rm=na_rm, skip=skip, id=id))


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
    return self._with(
        Range(
            selectors=Sequenced.of(*selectors),
            min=min,
            max=max,
            clipping=clipping,
            skip=skip,
            id=id,
        )
    )
