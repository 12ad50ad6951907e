"""Steps that balance classes. By default they apply to the training rows only."""

from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_number, check_whole, public, refuse
from pytidycv.core.column import Column
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import check_size
from pytidycv.core.outcome import as_classes
from pytidycv.core.random import stream_for
from pytidycv.core.stream import Stream
from pytidycv.core.wording import count_noun
from pytidycv.dials import of_models
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument
from pytidycv.recipes.inputs import (
    as_doubles,
    check_kinds,
    complete_block,
    count_levels,
    missing_value_of,
    replace_values,
)
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import LearnedStep, Step, TrainingRows, add_built_in

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# themis draws each step's seed from 1 to this.
_SEEDS = 100_000
# How many draws are traced back one by one, before such runs are merged.
_RUN = 32
# Up to this many columns a k-d tree is quicker than comparing every pair of rows.
_FEW_COLUMNS = 8


def _check_ratio(name: str, value: object) -> None:
    check_number(name, value, 0, strict=True)


class _Balancing(Step):
    seed: int | None = argument(check_whole, -(2**31) + 1, 2**31 - 1, optional=True)

    @abstractmethod
    def choose_size(self, counts: Floats | Ints) -> int: ...

    @abstractmethod
    def resize(self, rows: Ints, target: int, stream: Stream) -> Ints: ...

    def draw_defaults(self) -> Self:
        seed = int(stream_for(None).sample(_SEEDS, 1)[0]) + 1 if self.seed is None else self.seed
        return Step.draw_defaults(self.with_arguments(seed=seed))

    def read_classes(self, names: tuple[str, ...], data: TrainingRows) -> tuple[Column, int]:
        """Give the classes, and the size that they are to have."""
        if len(names) != 1:
            refuse("selectors", "one column of classes, usually the outcome", list(names))
        classes = as_classes(names[0], data.columns[names[0]])
        counts = count_levels(names[0], classes)
        target = max(self.choose_size(counts[counts > 0]), 1)
        check_size(target * len(counts), len(data.columns), "Lower the ratio.")
        return classes, target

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


class Downsample(_Balancing):
    name, title = "downsample", "Down-sampling based on"

    under_ratio: float = argument(_check_ratio, parameter=dials.under_ratio())

    def choose_size(self, counts: Floats | Ints) -> int:
        return int(min(counts.min() * self.under_ratio, counts.max()))

    def resize(self, rows: Ints, target: int, stream: Stream) -> Ints:
        if len(rows) == target:
            return rows
        # themis draws with equal weights, which is not the plain `sample`: R then starts from the
        # second row, and keeps the rest in order as it takes each out.
        left = len(rows) - np.arange(min(target, len(rows)))
        places = np.ceil(stream.uniform(len(left)) * left).astype(np.intp) - 1
        return np.roll(rows, -1)[_original_places(places)]


class Upsample(_Balancing):
    name, title = "upsample", "Up-sampling based on"

    over_ratio: float = argument(_check_ratio, parameter=dials.over_ratio())

    def choose_size(self, counts: Floats | Ints) -> int:
        return int(counts.max() * self.over_ratio)

    def resize(self, rows: Ints, target: int, stream: Stream) -> Ints:
        if len(rows) >= target:
            return rows
        return np.concatenate([rows, rows[stream.sample(len(rows), target - len(rows), True)]])


def _nearest_others(points: Floats, count: int) -> Ints:
    """Return the positions of each row's nearest other rows, the nearest first."""
    from scipy.spatial import KDTree
    from sklearn.neighbors import NearestNeighbors

    if points.shape[1] <= _FEW_COLUMNS or len(points) <= 200:
        found = np.asarray(KDTree(points).query(points, count + 1)[1])
    else:
        # Centred, since distances by matrix products lose digits far from the origin.
        centred = points - points.mean(axis=0)
        search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(centred)
        found = search.kneighbors(centred, return_distance=False)
    # Among copies of a row, the row itself need not come first, or at all.
    itself_last = np.argsort(found == np.arange(len(points))[:, None], axis=1, kind="stable")
    return np.take_along_axis(found, itself_last[:, :count], axis=1)


class Smote(Upsample):
    """Up-sampling that invents rows rather than repeat them."""

    name, title = "smote", "SMOTE based on"

    neighbors: int = argument(check_whole, 1, parameter=of_models.neighbors((1, 10)))

    def __attrs_post_init__(self) -> None:
        if not self.skip:
            refuse("skip", "True, since only training rows may be invented", self.skip)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        classes, target = self.read_classes(names, data)
        predictors = [name for name in data.having("predictor") if name != names[0]]
        if not predictors:
            raise DataError("There are no predictors to make new rows from.")
        check_kinds(predictors, data.columns, "numbers")
        x, stream = complete_block(predictors, data.columns), stream_for(self.seed)
        origins, blocks = [np.arange(data.n_rows)], [x]
        for code, level in enumerate(classes.levels):
            own = np.flatnonzero(classes.values == code)
            if 0 < len(own) < target:
                self._check_size(level, len(own))
                starts, block = self._invent(x[:, own], target - len(own), stream)
                origins.append(own[starts])
                blocks.append(block)
        rows = np.concatenate(origins)
        invented = {
            name: replace_values(
                column.take(rows), slice(data.n_rows, None), missing_value_of(column)
            )
            for name, column in data.columns.items()
            if data.roles[name] not in ("predictor", "outcome") and name != names[0]
        }
        invented |= dict(zip(predictors, as_doubles(np.hstack(blocks)), strict=True))
        return LearnedStep(names, invented=(rows, invented))

    def _check_size(self, level: str, size: int) -> None:
        if size <= self.neighbors:
            raise DataError(
                f'The class "{level}" has {count_noun(size, "training row")}, too few for each to '
                f"have {count_noun(int(self.neighbors), 'neighbor')}. Lower `neighbors`, or use "
                "step_upsample()."
            )

    def _invent(self, x: Floats, count: int, stream: Stream) -> tuple[Ints, Floats]:
        """Go from rows of a class, each about equally often, part of the way to a neighbour."""
        size, neighbors = x.shape[1], int(self.neighbors)
        starts = np.sort(np.resize(stream.sample(size, size), count))
        nearest = _nearest_others(np.ascontiguousarray(x.T), neighbors)
        ends = nearest[starts, stream.sample(neighbors, count, True)]
        origins = x.take(starts, axis=1)
        return starts, origins + (x.take(ends, axis=1) - origins) * stream.uniform(count)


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


@public
def step_smote(
    self: "Recipe",
    *selectors: Selection,
    over_ratio: float = 1,
    neighbors: int = 5,
    seed: int | None = None,
    skip: bool = True,
    id: str | None = None,
) -> "Recipe":
    """Add rows to the rarer classes, each on the line between a row and one of its neighbours.

    All predictors must be numbers, with no missing values. Columns with other roles are missing in
    the new rows.

    Parameters
    ----------
    over_ratio
        The fewest rows that a class ends with, as a multiple of the commonest class's.
    neighbors
        How many of a row's nearest rows in its class the neighbour is drawn from.
    seed
        The seed of the draws. By default it is drawn from R's stream when the step is added.

    Examples
    --------
    >>> rec = recipe("default ~ balance + income", load_dataset("Default")).step_smote("default")
    >>> rec.prep().juice().default.value_counts().tolist()
    [9667, 9667]
    """
    return add_built_in(Smote, **locals())
