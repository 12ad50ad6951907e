"""Steps that turn numbers into categories."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, public, refuse
from pytidycv.core.column import MISSING, Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError, warn
from pytidycv.core.quantiles import quantiles
from pytidycv.core.wording import count_noun, number_names
from pytidycv.dials import of_steps as dials
from pytidycv.formula.bases import MAX_KNOTS
from pytidycv.formula.cut import CutIntervals
from pytidycv.recipes.arguments import argument, check_function, freeze_list, options_argument
from pytidycv.recipes.inputs import known_values
from pytidycv.recipes.row_function import RowFunction
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.statistics import varies_enough
from pytidycv.recipes.step import (
    LearnedStep,
    Step,
    TrainingRows,
    add_built_in,
    in_place,
    tidy_by_term,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _check_breaks(name: str, value: Any) -> None:
    for each in value if isinstance(value, tuple) and value else [value]:
        if each not in (-math.inf, math.inf):
            check_number(name, each)


def _bin(intervals: CutIntervals, labels: tuple[str, ...], column: Column) -> list[Column]:
    return [Column("category", intervals.codes(column.values), labels)]


class CutAtBreaks(Step):
    name, title, accepts, tidy_columns = "cut", "Cut numeric for", "numbers", ("value",)

    breaks: Any = argument(_check_breaks, converter=freeze_list)
    include_outside_range: bool = argument(check_flag)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes, cuts = [], {}
        for name in names:
            breaks = self._choose_breaks(name, known_values(name, data.columns[name])[0])
            intervals = CutIntervals(
                breaks, include_lowest=True, open_ended=self.include_outside_range
            )
            changes.append(in_place(name, partial(_bin, intervals, self._name_bins(intervals))))
            cuts[name] = breaks.tolist()
        return LearnedStep(names, changes, tidy=tidy_by_term("value", cuts))

    def _choose_breaks(self, name: str, values: Floats) -> Floats:
        given = np.atleast_1d(self.breaks)
        ends = [min(values.min(), given.min()), max(values.max(), given.max())]
        breaks: Floats = np.union1d(given, ends).astype(np.float64)
        if len(breaks) < 2:
            raise DataError(f"Column `{name}` has a single value, so it cannot be cut.")
        return breaks

    def _name_bins(self, intervals: CutIntervals) -> tuple[str, ...]:
        labels = list(intervals.labels())
        if self.include_outside_range:
            labels[0] = "[min," + labels[0].partition(",")[2]
            labels[-1] = labels[-1].partition(",")[0] + ",max]"
        return tuple(labels)


def _bin_after_missing(
    intervals: CutIntervals, labels: tuple[str, ...], column: Column
) -> list[Column]:
    codes = intervals.codes(column.values)
    codes = np.where(np.isnan(column.values), 0, np.where(codes < 0, MISSING, codes + 1))
    return [Column("category", codes, labels)]


class Discretize(Step):
    name, title = "discretize", "Discretize numeric variables from"
    accepts, tidy_columns = "numbers", ("value",)

    num_breaks: int = argument(check_whole, 2, MAX_KNOTS, parameter=dials.num_breaks())
    min_unique: int = argument(check_whole, 1, parameter=dials.min_unique())
    options: Mapping[str, Any] = options_argument(
        prefix=None, labels=None, keep_na=check_flag, infs=check_flag, na_rm=None
    )

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes, cuts = [], {}
        for name in names:
            column = data.columns[name]
            if (breaks := self._choose_breaks(name, column)) is None:
                continue
            intervals = CutIntervals(breaks, include_lowest=True)
            if self.options.get("keep_na", True) and column.missing() is not None:
                prefix = self.options.get("prefix", "bin")
                first = "[missing]" if prefix is None else f"{prefix}_missing"
                make = partial(_bin_after_missing, intervals, (first, *self._name_bins(intervals)))
            else:
                make = partial(_bin, intervals, self._name_bins(intervals))
            changes.append(in_place(name, make))
            cuts[name] = breaks.tolist()
        return LearnedStep(names, changes, tidy=tidy_by_term("value", cuts))

    def _choose_breaks(self, name: str, column: Column) -> Floats | None:
        values, count = known_values(name, column)[0], int(self.num_breaks)
        needed = (count + 1) * self.min_unique
        if not varies_enough(column.values, needed):
            warn(
                f"{self.call} left `{name}` as numbers: {count} bins need {needed:,} distinct "
                "values. Lower `num_breaks` or `min_unique`."
            )
            return None
        breaks = np.unique(quantiles(values, np.linspace(0.0, 1.0, count + 1)))
        if len(breaks) <= count:
            bins = count_noun(len(breaks) - 1, "bin")
            warn(
                f"{self.call} cut `{name}` into only {bins}, because many of its values are equal."
            )
        if self.options.get("infs", True):
            breaks[[0, -1]] = -np.inf, np.inf
        return breaks

    def _name_bins(self, intervals: CutIntervals) -> tuple[str, ...]:
        prefix, labels = self.options.get("prefix", "bin"), self.options.get("labels")
        count = len(intervals.breaks) - 1
        if labels is not None:
            if not isinstance(labels, tuple) or not len(labels) == len(set(labels)) == count:
                refuse("labels", f"a different name for each of the {count} bins", labels)
            return tuple(f"{prefix or ''}{label}" for label in labels)
        if prefix is None:
            return intervals.labels()
        return number_names(prefix, count)


def _check_levels(name: str, value: Any) -> None:
    is_text = isinstance(value, tuple) and all(isinstance(each, str) for each in value)
    if not (is_text and 0 < len(set(value)) == len(value)):
        refuse(name, "a list of different strings", value)


def _on_only_column(function: Callable[[Any], Any], frame: pd.DataFrame) -> Any:
    return function(frame.iloc[:, 0])


class NumbersToFactor(Step):
    name, title, accepts = "num2factor", "Factor variables from", "numbers"
    effect, tidy_columns, invariance = "replaces", ("ordered",), Invariance.ROWS

    transform: Callable[[Any], Any] | None = argument(check_function, optional=True)
    levels: tuple[str, ...] = argument(_check_levels, converter=freeze_list)
    ordered: bool = argument(check_flag)

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"ordered": self.ordered}

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = []
        for name in names:
            function = None
            if self.transform is not None:
                on_frame = partial(_on_only_column, self.transform)
                function = RowFunction.learn(name, on_frame, (name,), [data.columns[name]])[0]
            changes.append(in_place(name, partial(self._label, name, function)))
        return LearnedStep(names, changes)

    def _label(self, name: str, function: RowFunction | None, column: Column) -> list[Column]:
        column = column if function is None else function(column)[0]
        if column.is_nominal or column.kind == "other":
            refuse("transform", "a function that returns whole numbers", self.transform)
        numbers = np.trunc(column.values)
        is_level = (numbers >= 1) & (numbers <= len(self.levels))
        if len(odd := numbers[~is_level & ~np.isnan(numbers)]):
            problem = (
                f"Column `{name}` has the value {odd[0]:g}, but the levels are numbered from 1 to "
                f"{len(self.levels)}."
            )
            if odd.min() < 1:
                raise DataError(f"{problem} To count from 0, pass transform=lambda x: x + 1.")
            warn(f"{problem} Such values become missing.")
        codes = np.where(is_level, numbers - 1, MISSING).astype(np.int32)
        return [Column("category", codes, self.levels, self.ordered)]


@public
def step_cut(
    self: "Recipe",
    *selectors: Selection,
    breaks: float | Sequence[float],
    include_outside_range: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Turn numbers into the intervals between `breaks` and the ends of the training range.

    Parameters
    ----------
    include_outside_range
        Whether new values beyond the ends join the outer intervals, rather than become missing.

    Examples
    --------
    >>> rec = recipe("wage ~ age", load_dataset("Wage")).step_cut("age", breaks=[30, 50])
    >>> list(rec.prep().juice().age.cat.categories)
    ['[18,30]', '(30,50]', '(50,80]']
    """
    return add_built_in(CutAtBreaks, **locals())


@public
def step_discretize(
    self: "Recipe",
    *selectors: Selection,
    num_breaks: int = 4,
    min_unique: int = 10,
    options: Mapping[str, Any] | None = None,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Turn numbers into bins that hold equal shares of the training rows.

    Parameters
    ----------
    num_breaks
        The number of bins.
    min_unique
        A column with fewer than `min_unique * (num_breaks + 1)` distinct values is left alone.
    options
        "prefix" ("bin"; None names the intervals) and "labels" name the bins. With "keep_na"
        (True), missing values get a bin if training has any. With "infs" (True), the outer bins
        reach beyond the training range.

    Examples
    --------
    >>> rec = recipe("mpg ~ weight", load_dataset("Auto")).step_discretize("weight", num_breaks=2)
    >>> rec.prep().juice().weight.value_counts().to_dict()
    {'bin1': 196, 'bin2': 196}
    """
    return add_built_in(Discretize, **locals())


@public
def step_num2factor(
    self: "Recipe",
    *selectors: Selection,
    transform: Callable[[Any], Any] | None = None,
    levels: Sequence[str],
    ordered: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Turn the numbers 1, 2, 3 and so on into the levels of a category.

    Parameters
    ----------
    transform
        A function from a column, as a Series, to those numbers. It must treat each row by itself.

    Examples
    --------
    >>> rec = recipe("~ k", pd.DataFrame({"k": [1, 0]}))
    >>> rec = rec.step_num2factor("k", transform=lambda x: x + 1, levels=["no", "yes"])
    >>> rec.prep().juice().k.tolist()
    ['yes', 'no']
    """
    return add_built_in(NumbersToFactor, **locals())
