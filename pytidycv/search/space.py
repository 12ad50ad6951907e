"""The ranges of the tuned arguments, as a cube in which each runs from 0 to 1."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats
from pytidycv.dials import ParameterSet
from pytidycv.dials.values import from_unit_cube, to_unit_cube
from pytidycv.evaluation.candidates import Setting


@frozen(eq=False)
class SearchSpace:
    """Points are shaped (candidates, parameters)."""

    parameters: ParameterSet

    @property
    def is_ordered(self) -> Bools:
        """Mark the parameters whose near values are alike: the numbers."""
        return np.array([each.type in ("double", "integer") for each in self.parameters.values()])

    def __len__(self) -> int:
        return len(self.parameters)

    def encode(self, settings: Sequence[Setting]) -> Floats:
        return to_unit_cube(self.parameters, settings)

    def decode(self, point: Floats) -> Setting:
        return from_unit_cube(self.parameters, point[None])[0]

    def keep_new(self, points: Floats, tried: Floats) -> Floats:
        """Move points to the nearest values that the parameters take, and drop those tried."""
        from scipy.spatial import KDTree

        points = self.encode(from_unit_cube(self.parameters, points))
        new: Floats = points[KDTree(tried).query(points)[0] > 1e-9]
        return new

    def features(self, points: Floats) -> Floats:
        """Give each value of an unordered parameter a column of its own."""
        columns = []
        for each, ordered, places in zip(
            self.parameters.values(), self.is_ordered, points.T, strict=True
        ):
            count = len(each.values or ())
            columns.append(places if ordered else np.eye(count)[(places * count).astype(np.intp)])
        return np.column_stack(columns)
