"""Steps that fill missing values with one value, and the base of those that use other columns."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_number, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument, selection_argument
from pytidycv.recipes.inputs import (
    count_levels,
    empty_like,
    factor_of,
    imputed_values,
    known_values,
    replace_values,
)
from pytidycv.recipes.selection import Selection, SelectorList
from pytidycv.recipes.selectors import all_predictors
from pytidycv.recipes.statistics import mean_of
from pytidycv.recipes.step import Change, LearnedStep, Step, TrainingRows, add_built_in, in_place
from pytidycv.recipes.steps.levels import fill_missing_level

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _fill(value: float, column: Column) -> list[Column]:
    missing = column.missing()
    return [column if missing is None else replace_values(column, missing, value)]


class _Imputing(Step):
    tidy_columns = ("value",)
    effect, invariance = "imputes", Invariance.ROWS

    @abstractmethod
    def learn_filling(self, name: str, data: TrainingRows) -> tuple[Any, Change]: ...

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        fillings = [self.learn_filling(name, data) for name in names]
        idle = all(data.columns[name].all_finite for name in names)
        return LearnedStep(
            names,
            [change for _, change in fillings],
            tidy={"value": [value for value, _ in fillings]},
            invariance=Invariance.ROWS if idle else Invariance.NONE,
        )


class _ImputingNumbers(_Imputing):
    accepts = "numbers"

    @abstractmethod
    def find_centre(self, values: Floats, weights: Floats | None) -> float: ...

    def learn_filling(self, name: str, data: TrainingRows) -> tuple[Any, Change]:
        value = self.find_centre(*known_values(name, data.columns[name], data.weights))
        value = float(imputed_values(data.columns[name], value))
        return value, in_place(name, partial(_fill, value))


class ImputeMean(_ImputingNumbers):
    name, title = "impute_mean", "Mean imputation for"

    trim: float = argument(check_number, 0, 0.5, parameter=dials.trim_amount())

    def find_centre(self, values: Floats, weights: Floats | None) -> float:
        if not self.trim:
            return mean_of(values, weights)
        order = values.argsort()
        ends = np.arange(1.0, len(values) + 1) if weights is None else weights[order].cumsum()
        cut = min(math.floor(ends[-1] * self.trim), (ends[-1] - 1) // 2)
        return mean_of(values[order], np.diff(ends.clip(cut, ends[-1] - cut), prepend=cut))


class ImputeMedian(_ImputingNumbers):
    name, title = "impute_median", "Median imputation for"

    def find_centre(self, values: Floats, weights: Floats | None) -> float:
        if weights is None:
            return float(np.median(values))
        order = values.argsort()
        ends = weights[order].cumsum()
        # The two middle values, if each row were repeated as often as its weight says.
        middle = [ends.searchsorted(ends[-1] / 2, side) for side in ("left", "right")]
        return float(values[order[middle]].mean())


class ImputeMode(_Imputing):
    name, title, accepts = "impute_mode", "Mode imputation for", "categories"

    def learn_filling(self, name: str, data: TrainingRows) -> tuple[Any, Change]:
        factor = factor_of(name, data.columns[name])
        counts = count_levels(name, factor, data.weights)
        tied = np.flatnonzero(counts == counts.max())
        # R draws even among one, and what is drawn afterwards depends on that.
        code = int(tied[data.stream.sample(len(tied), 1)[0] if data.stream else 0])
        return factor.levels[code], fill_missing_level(name, empty_like(factor), code)


class ImputeFromOthers(Step):
    """A step that fills missing values from the other columns of their rows."""

    effect = "imputes"

    impute_with: SelectorList = selection_argument(all_predictors())

    def split_outcomes(self, names: Sequence[str], data: TrainingRows) -> list[tuple[str, ...]]:
        """Part the outcomes from the others, which must be filled without them.

        Outcomes go first, so that each column is filled from the others as they came.
        """
        outcomes = tuple(name for name in names if data.roles[name] == "outcome")
        return [x for x in (outcomes, tuple(name for name in names if name not in outcomes)) if x]


@public
def step_impute_mean(
    self: "Recipe",
    *selectors: Selection,
    trim: float = 0,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Fill missing values with the training mean. As in R, it is rounded for integer dtypes.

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
    return add_built_in(ImputeMean, **locals())


@public
def step_impute_median(
    self: "Recipe", *selectors: Selection, skip: bool = False, id: str | None = None
) -> "Recipe":
    """Fill missing values with the training median. As in R, it is rounded for integer dtypes.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, None, 2, 9]})
    >>> recipe("~ x", data).step_impute_median("x").prep().juice().x.tolist()
    [1.0, 2.0, 2.0, 9.0]
    """
    return add_built_in(ImputeMedian, **locals())


@public
def step_impute_mode(
    self: "Recipe", *selectors: Selection, skip: bool = False, id: str | None = None
) -> "Recipe":
    """Fill the missing values of text and categories with the commonest training level.

    Of tied levels, `prep` draws one as R does; inside a fit it is the first.

    Examples
    --------
    >>> data = pd.DataFrame({"g": ["a", "b", "b", None]})
    >>> recipe("~ g", data).step_impute_mode("g").prep().juice().g.tolist()
    ['a', 'b', 'b', 'b']
    """
    return add_built_in(ImputeMode, **locals())
