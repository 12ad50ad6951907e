"""Steps that fill the gaps of a column with one value."""

import math
from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.recipes.inputs import (
    NOMINAL,
    NUMBERS,
    all_missing,
    emptied,
    factor_of,
    level_counts,
    present,
)
from pytidycv.recipes.rounding import Rounding
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.statistics import mean_of
from pytidycv.recipes.step import Change, Learnt, Rule, Step, Training, in_place
from pytidycv.recipes.steps.levels import filling_gaps

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _filled(value: float, column: Column) -> list[Column]:
    if (gaps := column.missing()) is None:
        return [column]
    return [Column(column.kind, np.where(gaps, value, column.values))]


@frozen(kw_only=True, eq=False)
class _Imputing(Step):
    reports = ("value",)
    shareable = imputes = True

    @abstractmethod
    def filling(self, name: str, data: Training) -> tuple[Any, Change]: ...

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        fillings = [self.filling(name, data) for name in names]
        idle = all(data.columns[name].all_finite for name in names)
        return Learnt(
            names,
            [change for _, change in fillings],
            found={"value": [value for value, _ in fillings]},
            invariance=Invariance.ROWS if idle else Invariance.NONE,
        )


@frozen(kw_only=True, eq=False)
class _ImputingNumbers(_Imputing):
    accepts = NUMBERS

    rounding: Rounding

    @abstractmethod
    def centre(self, values: Floats, weights: Floats | None) -> float: ...

    def filling(self, name: str, data: Training) -> tuple[Any, Change]:
        value = self.centre(*present(name, data.columns[name], data.weights))
        value = float(round(value)) if self.rounding.applies_to(name, data) else value
        return value, in_place(name, partial(_filled, value))


@frozen(kw_only=True, eq=False)
class ImputeMean(_ImputingNumbers):
    name, title = "impute_mean", "Mean imputation for"

    trim: float = field(validator=Rule(check_number, (0, 0.5), "trim_amount"))

    def centre(self, values: Floats, weights: Floats | None) -> float:
        if not self.trim:
            return mean_of(values, weights)
        order = values.argsort()
        ends = np.arange(1.0, len(values) + 1) if weights is None else weights[order].cumsum()
        cut = min(math.floor(ends[-1] * self.trim), (ends[-1] - 1) // 2)
        return mean_of(values[order], np.diff(ends.clip(cut, ends[-1] - cut), prepend=cut))


@frozen(kw_only=True, eq=False)
class ImputeMedian(_ImputingNumbers):
    name, title = "impute_median", "Median imputation for"

    def centre(self, values: Floats, weights: Floats | None) -> float:
        if weights is None:
            return float(np.median(values))
        order = values.argsort()
        ends = weights[order].cumsum()
        return float(values[order[ends.searchsorted(ends[-1] / 2, "right")]])


@frozen(kw_only=True, eq=False)
class ImputeMode(_Imputing):
    name, title, accepts = "impute_mode", "Mode imputation for", NOMINAL

    def filling(self, name: str, data: Training) -> tuple[Any, Change]:
        factor = factor_of(name, data.columns[name])
        counts = level_counts(factor, data.weights)
        if not counts.any():
            raise all_missing(name)
        tied = np.flatnonzero(counts == counts.max())
        # R draws even among one, and what is drawn afterwards depends on that.
        code = int(tied[data.stream.sample(len(tied), 1)[0] if data.stream else 0])
        return factor.levels[code], filling_gaps(name, emptied(factor), code)


@public
def step_impute_mean(
    self: "Recipe",
    *selectors: Selection,
    trim: float = 0,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Fill gaps with the training mean, which for a column of integers is rounded, as in R.

    Parameters
    ----------
    trim
        The share of the values to leave out at each end.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1.5, None, 3.5]})
    >>> recipe("~ x", data).step_impute_mean("x").prep().juice().x.tolist()
    [1.5, 2.5, 3.5]
    """
    chosen, rounding = Sequenced.of(*selectors), Rounding.of(self)
    return self._with(ImputeMean(selectors=chosen, rounding=rounding, trim=trim, skip=skip, id=id))


@public
def step_impute_median(
    self: "Recipe", *selectors: Selection, skip: bool = False, id: str | None = None
) -> "Recipe":
    """Fill gaps with the training median, which for a column of integers is rounded, as in R.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, None, 2, 9]})
    >>> recipe("~ x", data).step_impute_median("x").prep().juice().x.tolist()
    [1.0, 2.0, 2.0, 9.0]
    """
    chosen, rounding = Sequenced.of(*selectors), Rounding.of(self)
    return self._with(ImputeMedian(selectors=chosen, rounding=rounding, skip=skip, id=id))


@public
def step_impute_mode(
    self: "Recipe", *selectors: Selection, skip: bool = False, id: str | None = None
) -> "Recipe":
    """Fill the gaps of text and categories with the commonest training level.

    Of tied levels, `prep` draws one as R does; inside a fit it is the first.

    Examples
    --------
    >>> data = pd.DataFrame({"g": ["a", "b", "b", None]})
    >>> recipe("~ g", data).step_impute_mode("g").prep().juice().g.tolist()
    ['a', 'b', 'b', 'b']
    """
    return self._with(ImputeMode(selectors=Sequenced.of(*selectors), skip=skip, id=id))
