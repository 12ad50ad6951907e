"""Steps that remove or repeat rows. By default they apply to the training rows only."""

from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import check_number, check_whole, public, refuse
from pytidycv.core.column import Column, any_marked
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.core.matrix import check_size
from pytidycv.core.outcome import as_classes
from pytidycv.core.random import Stream, stream_for
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.inputs import (
    all_missing,
)
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    LearnedStep,
    Step,
    TrainingRows,
    add_built_in,
    argument,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# themis draws each step's seed from 1 to this.
_SEEDS = 100_000
# How many draws are traced back one by one, before such runs are merged.
_RUN = 32


def _complete_rows(*columns: Column) -> Ints:
    incomplete = any_marked(map(Column.missing, columns))
    return np.arange(len(columns[0])) if incomplete is None else np.flatnonzero(~incomplete)


class OmitMissing(Step):
    name, title, invariance = "naomit", "Removing rows with NA values in", Invariance.ROWS
    effect = "omits"

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if not names:
            warn(f"{self.call} selected no columns. For all, write step_naomit(everything()).")
        idle = all(data.columns[name].missing() is None for name in names)
        invariance = Invariance.ROWS if idle else Invariance.NONE
        return LearnedStep(names, invariance=invariance, rows=_complete_rows if names else None)


def _check_ratio(name: str, value: object) -> None:
    check_number(name, value, 0, strict=True)


class _Balancing(Step):
    seed: int | None = argument(check_whole, -(2**31) + 1, 2**31 - 1, optional=True)

    @abstractmethod
    def target(self, counts: Ints) -> int: ...

    def with_draws(self) -> Self:
        seed = int(stream_for(None).sample(_SEEDS, 1)[0]) + 1 if self.seed is None else self.seed
        return Step.with_draws(self.with_arguments(seed=seed))

    def read_classes(self, names: tuple[str, ...], data: TrainingRows) -> tuple[Column, int]:
        """Give the classes, and the size that they are to have."""
        if len(names) != 1:
            refuse("selectors", "one column of classes, usually the outcome", list(names))
        classes = as_classes(names[0], data.columns[names[0]])
        counts = classes.counts()
        if not counts.any():
            raise all_missing(names[0])
        target = max(self.target(counts[counts > 0]), 1)
        check_size(target * len(counts), len(data.columns), "Lower the ratio.")
        return classes, target


class _Redrawing(_Balancing):
    @abstractmethod
    def resize(self, rows: Ints, target: int, stream: Stream) -> Ints: ...

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        target = self.read_classes(names, data)[1]
        return LearnedStep(names, rows=partial(self._balance, names[0], target))

    def _balance(self, name: str, target: int, column: Column) -> Ints:
        classes, stream = as_classes(name, column), stream_for(self.seed)
        groups = (np.flatnonzero(classes.values == code) for code in range(len(classes.levels)))
        resized = [self.resize(rows, target, stream) for rows in groups if len(rows)]
        return np.concatenate([*resized, np.flatnonzero(classes.values < 0)])


def _original_places(places: Ints) -> Ints:
    """Given where each item was taken from a shrinking list, say where it stood at first."""
    n_runs = -(-len(places) // _RUN)
    runs = np.resize(places, (n_runs, _RUN))
    for draw in reversed(range(min(_RUN, len(places)) - 1)):
        runs[:, draw + 1 :] += runs[:, draw + 1 :] >= runs[:, draw, None]
    found, size = runs.ravel()[: len(places)], _RUN
    while size < len(found):
        for start in range(size, len(found), 2 * size):
            earlier, later = np.sort(found[start - size : start]), found[start : start + size]
            later += (earlier - np.arange(size)).searchsorted(later, "right")
        size *= 2
    return found


class Downsample(_Redrawing):
    name, title = "downsample", "Down-sampling based on"

    under_ratio: float = argument(_check_ratio, parameter=dials.under_ratio())

    def target(self, counts: Ints) -> int:
        return int(min(counts.min() * self.under_ratio, counts.max()))

    def resize(self, rows: Ints, target: int, stream: Stream) -> Ints:
        if len(rows) == target:
            return rows
        # themis draws with equal weights, which is not the plain `sample`: R then starts from the
        # second row, and keeps the rest in order as it takes each out.
        left = len(rows) - np.arange(min(target, len(rows)))
        places = np.ceil(stream.uniform(len(left)) * left).astype(np.intp) - 1
        return np.roll(rows, -1)[_original_places(places)]


class Oversampling(_Balancing):
    over_ratio: float = argument(_check_ratio, parameter=dials.over_ratio())

    def target(self, counts: Ints) -> int:
        return int(counts.max() * self.over_ratio)


class Upsample(Oversampling, _Redrawing):
    name, title = "upsample", "Up-sampling based on"

    def resize(self, rows: Ints, target: int, stream: Stream) -> Ints:
        if len(rows) >= target:
            return rows
        return np.concatenate([rows, rows[stream.sample(len(rows), target - len(rows), True)]])


@public
def step_naomit(
    self: "Recipe", *selectors: Selection, skip: bool = True, id: str | None = None
) -> "Recipe":
    """Remove the rows with a missing value in any of the selected columns.

    Parameters
    ----------
    skip
        With False, `bake` removes such rows from new data too, and their prediction is NaN.

    Examples
    --------
    >>> len(recipe("Salary ~ .", load_dataset("Hitters")).step_naomit("Salary").prep().juice())
    263
    """
    return add_built_in(OmitMissing, **locals())


@public
def step_downsample(
    self: "Recipe",
    *selectors: Selection,
    under_ratio: float = 1,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> "Recipe":
    """Remove random rows of the commoner classes.

    Parameters
    ----------
    under_ratio
        The most rows that a class keeps, as a multiple of the rarest class's.
    seed
        The seed of the draws. By default it is drawn from R's stream when the step is added.

    Examples
    --------
    >>> rec = recipe("default ~ .", load_dataset("Default")).step_downsample("default")
    >>> rec.prep().juice().default.value_counts().tolist()
    [333, 333]
    """
    return add_built_in(Downsample, **locals())


@public
def step_upsample(
    self: "Recipe",
    *selectors: Selection,
    over_ratio: float = 1,
    skip: bool = True,
    seed: int | None = None,
    id: str | None = None,
) -> "Recipe":
    """Repeat random rows of the rarer classes. Every row stays at least once.

    Parameters
    ----------
    over_ratio
        The fewest rows that a class ends with, as a multiple of the commonest class's.
    seed
        The seed of the draws. By default it is drawn from R's stream when the step is added.

    Examples
    --------
    >>> rec = recipe("default ~ .", load_dataset("Default")).step_upsample("default")
    >>> rec.prep().juice().default.value_counts().tolist()
    [9667, 9667]
    """
    return add_built_in(Upsample, **locals())
