"""The step that invents rows of the rarer classes."""

from typing import TYPE_CHECKING

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_whole, public, refuse
from pytidycv.core.column import MISSING, Column
from pytidycv.core.errors import DataError
from pytidycv.core.random import Stream, stream_for
from pytidycv.core.wording import counted
from pytidycv.dials import of_models
from pytidycv.recipes.inputs import as_doubles, check_kinds, complete_block
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import LearnedStep, TrainingRows, add_built_in, argument
from pytidycv.recipes.steps.rows import Oversampling

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# Up to this many columns a k-d tree is quicker than comparing every pair of rows.
_FEW_COLUMNS = 8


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


def _blank_after(column: Column, n_real: int) -> Column:
    values = column.values.copy()
    values[n_real:] = MISSING if column.is_nominal else np.nan
    return evolve(column, values=values, exact=None)


class Smote(Oversampling):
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
            name: _blank_after(column.take(rows), data.n_rows)
            for name, column in data.columns.items()
            if data.roles[name] not in ("predictor", "outcome") and name != names[0]
        }
        invented |= dict(zip(predictors, as_doubles(np.hstack(blocks)), strict=True))
        return LearnedStep(names, invented=(rows, invented))

    def _check_size(self, level: str, size: int) -> None:
        if size <= self.neighbors:
            raise DataError(
                f'The class "{level}" has {counted(size, "training row")}, too few for each to '
                f"have {counted(int(self.neighbors), 'neighbor')}. Lower `neighbors`, or use "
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
