"""The model matrix: the intercept, the parametric columns, and then each smooth's basis."""

from collections.abc import Iterable, Mapping

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.errors import DataError
from pytidycv.engines.additive.splines import DEFAULT_K, SmoothBasis, learn_basis

_MOST_COLUMNS = 2000
_MOST_CELLS = 500_000_000


@frozen(eq=False)
class AdditiveColumns:
    # Those of the parametric columns, with the intercept if there is one.
    names: tuple[str, ...]
    # What is taken from each of those, so that large values such as timestamps lose no digits.
    shift: Floats
    # By the position of its variable in the design.
    bases: Mapping[int, SmoothBasis]

    @property
    def width(self) -> int:
        return len(self.names) + sum(len(basis.roughness) for basis in self.bases.values())

    def blocks(self) -> list[tuple[SmoothBasis, slice]]:
        """Pair each basis with its columns."""
        start, pairs = len(self.names), []
        for basis in self.bases.values():
            pairs.append((basis, slice(start, start := start + len(basis.roughness))))
        return pairs

    def matrix(self, design: Design) -> Floats:
        x = design.x.dense()
        return self.join_parts(x, (basis.at(x[:, place]) for place, basis in self.bases.items()))

    def join_parts(self, x: Floats, smooths: Iterable[Floats]) -> Floats:
        parametric = np.delete(x, list(self.bases), axis=1)
        ones = np.ones((len(x), len(self.names) - parametric.shape[1]))
        return np.hstack([np.hstack([ones, parametric]) - self.shift, *smooths])


def learn_columns(design: Design) -> tuple[AdditiveColumns, Floats]:
    """Learn the bases, and give the training rows' matrix."""
    names = [name for place, name in enumerate(design.names) if place not in design.smooths]
    width = len(names) + sum(term.k or DEFAULT_K for term in design.smooths.values())
    if width > _MOST_COLUMNS or width * design.n_rows > _MOST_CELLS:
        raise DataError(
            f"The additive model would have {design.n_rows:,} rows and about {width:,} columns; "
            f"the limits are {_MOST_COLUMNS:,} columns and {_MOST_CELLS:,} cells. Use fewer "
            "terms, or a lower `k`."
        )
    x = design.x.dense()
    learned = {place: learn_basis(term, x[:, place]) for place, term in design.smooths.items()}
    shift = np.zeros(len(names))
    if design.intercept:
        names, shift = ["(Intercept)", *names], np.append(0, np.delete(x[0], list(learned)))
    bases = {place: basis for place, (basis, _) in learned.items()}
    columns = AdditiveColumns(tuple(names), shift, bases)
    return columns, columns.join_parts(x, (values for _, values in learned.values()))
