"""The step that turns numbers into intervals."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, public
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.formula.cut import Intervals
from pytidycv.recipes.inputs import (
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


def _check_breaks(name: str, value: Any) -> None:
    for each in value if isinstance(value, tuple) and value else [value]:
        if each not in (-math.inf, math.inf):
            check_number(name, each)


def _binned(intervals: Intervals, labels: tuple[str, ...], column: Column) -> list[Column]:
    return [Column("category", intervals.codes(column.values), labels)]


class Cut(Step):
    name, title, accepts, tidy_columns = "cut", "Cut numeric for", "numbers", ("value",)

    breaks: Any = argument(_check_breaks, converter=frozen_list)
    include_outside_range: bool = argument(check_flag)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes, terms, every_break = [], [], []
        for name in names:
            breaks = self._breaks(name, known_values(name, data.columns[name])[0])
            intervals = Intervals(
                breaks, include_lowest=True, open_ended=self.include_outside_range
            )
            changes.append(in_place(name, partial(_binned, intervals, self._labels(intervals))))
            terms += [name] * len(breaks)
            every_break += breaks.tolist()
        return LearnedStep(names, changes, tidy={"terms": terms, "value": every_break})

    def _breaks(self, name: str, values: Floats) -> Floats:
        given = np.atleast_1d(self.breaks)
        ends = [min(values.min(), given.min()), max(values.max(), given.max())]
        breaks: Floats = np.union1d(given, ends).astype(np.float64)
        if len(breaks) < 2:
            raise DataError(f"Column `{name}` has a single value, so it cannot be cut.")
        return breaks

    def _labels(self, intervals: Intervals) -> tuple[str, ...]:
        labels = list(intervals.labels())
        if self.include_outside_range:
            labels[0] = "[min," + labels[0].partition(",")[2]
            labels[-1] = labels[-1].partition(",")[0] + ",max]"
        return tuple(labels)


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
    return self.add_step(
        Cut(
            *selectors,
            breaks=breaks,
            include_outside_range=include_outside_range,
            skip=skip,
            id=id,
        )
    )
