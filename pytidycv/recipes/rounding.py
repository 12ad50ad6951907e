"""Decides which columns R would hold as integers, and so round what it puts in their gaps."""

from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from pytidycv.recipes.step import Training

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


@frozen
class Rounding:
    """What a recipe's data says of its floats: pandas reads integers with gaps as floats too."""

    # Floats by a dtype that keeps integers with gaps apart, such as Float64.
    declared: frozenset[str] = frozenset()
    with_gaps: frozenset[str] = frozenset()

    @classmethod
    def of(cls, recipe: "Recipe") -> "Rounding":
        columns = () if recipe.data is None else recipe.data.items()
        floats = {str(label): values for label, values in columns if values.dtype.kind == "f"}
        return cls(
            frozenset(name for name, x in floats.items() if not isinstance(x.dtype, np.dtype)),
            frozenset(name for name, x in floats.items() if x.hasnans),
        )

    def applies_to(self, name: str, data: Training) -> bool:
        column = data.columns[name]
        if column.kind != "double" or name not in data.untouched:
            return column.kind == "integer"
        # Gaps in other rows count only if the training rows have none, and so nothing to fill.
        if name in self.declared or (column.all_finite and name not in self.with_gaps):
            return False
        return not (abs(column.values - np.rint(column.values)) > 0).any()
