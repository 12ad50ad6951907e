"""How a node of a tree divides rows: by a predictor, or where that is missing by stand-ins."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.design import Design
from pytidycv.core.wording import listed, number_text

# For each row: LEFT, RIGHT, or 0 where a split cannot tell.
Sides: TypeAlias = NDArray[np.int8]
LEFT, RIGHT = -1, 1

# A stand-in for a number must send at least this many rows each way.
_LEAST_SENT = 2
# Sums that differ by less than this share are equal but for rounding.
ROUNDING = 1e-10


@frozen(eq=False)
class Split:
    column: int
    # For a number or an ordered factor: the side of the values below the cut.
    cut: float = np.nan
    below: int = LEFT
    # For a factor: the side of each level, then a 0 for gaps. A level with no rows here has 0.
    level_sides: Sides | None = None

    def sides(self, x: Floats, rows: Ints) -> Sides:
        return self._sides_of(x[:, self.column].take(rows))

    def _sides_of(self, values: Floats) -> Sides:
        if self.level_sides is not None:
            return self.level_sides[np.fmin(values, len(self.level_sides) - 1).astype(np.intp)]
        lower, upper = (values < self.cut).view(np.int8), (values >= self.cut).view(np.int8)
        return upper - lower if self.below == LEFT else lower - upper

    def flipped(self) -> "Split":
        level_sides = None if self.level_sides is None else -self.level_sides
        return Split(self.column, self.cut, -self.below, level_sides)

    def rule(self, side: int, design: Design) -> str:
        """Say, in the user's names, which rows go to one side."""
        name, levels = design.names[self.column], design.levels.get(self.column)
        if levels is None:
            # Enough digits to keep the whole part of a large number, such as a time.
            digits = min(max(len(f"{abs(self.cut):.0f}") + 1, 7), 15)
            return f"{name} {'<' if side == self.below else '>='} {number_text(self.cut, digits)}"
        codes = np.flatnonzero(self._sides_of(np.arange(float(len(levels)))) == side)
        return f"{name} = {listed((levels[code] for code in codes), mark='', most=12)}"


def cut_between(low: float, high: float) -> float:
    """Give the midpoint, or the upper value if no number lies between the two."""
    middle = low / 2 + high / 2
    return float(middle if middle > low else high)


def unordered_factors(design: Design) -> dict[int, int]:
    """Give the number of levels of each column that holds an unordered factor."""
    return {at: len(levels) for at, levels in design.levels.items() if at not in design.ordered}


def level_totals(codes: Floats, n_levels: int, values: Floats) -> Floats:
    """Add up values by level, leaving out gaps."""
    positions = np.fmin(codes, n_levels).astype(np.intp)
    totals: Any = np.bincount(positions, values, n_levels + 1)
    return np.asarray(totals[:n_levels], dtype=float)


def split_of_levels(column: int, goes_left: Bools, present: Bools) -> Split:
    sides = np.append(np.where(goes_left, LEFT, RIGHT) * present, 0)
    return Split(column, level_sides=sides.astype(np.int8))


def _mimic_with_levels(
    column: int, codes: Floats, n_levels: int, pull: Floats
) -> tuple[float, Split]:
    left = level_totals(codes, n_levels, np.maximum(-pull, 0))
    right = level_totals(codes, n_levels, np.maximum(pull, 0))
    goes_left = np.where(left == right, pull.sum() < 0, left > right)
    return np.maximum(left, right).sum(), split_of_levels(column, goes_left, left + right > 0)


def _mimic_with_cut(column: int, values: Floats, pull: Floats) -> tuple[float, Split] | None:
    order = values.argsort()[: np.count_nonzero(~np.isnan(values))]
    values, pull = values[order], pull[order]
    ends = np.flatnonzero(values[:-1] < values[1:])
    sent = np.cumsum(pull != 0)[ends]
    ends = ends[(sent >= _LEAST_SENT) & (sent <= np.count_nonzero(pull) - _LEAST_SENT)]
    if not len(ends):
        return None
    # The weight that agrees less the weight that does not, if low values go right.
    lead = 2 * pull.cumsum()[ends] - pull.sum()
    best = np.abs(lead).argmax()
    cut = cut_between(*values[ends[best] : ends[best] + 2])
    agreed = (np.abs(pull).sum() + abs(lead[best])) / 2
    return agreed, Split(column, cut, RIGHT if lead[best] > 0 else LEFT)


def surrogates_of(
    split: Split, x: Floats, rows: Ints, weights: Floats, factors: dict[int, int]
) -> list[tuple[Split, float]]:
    """Find each other column's split that is most like this one, the most alike first.

    Each comes with the share that it mends of the errors made by sending all rows one way.
    """
    # Rows that the split cannot place have no vote, but their values still bound the cuts.
    pull = weights[rows] * split.sides(x, rows)
    total = np.abs(pull).sum()
    majority = (total + abs(pull.sum())) / 2
    mimics = (
        _mimic_with_levels(column, x[rows, column], factors[column], pull)
        if column in factors
        else _mimic_with_cut(column, x[rows, column], pull)
        for column in range(x.shape[1])
        if column != split.column
    )
    found = [(mimic[1], (mimic[0] - majority) / (total - majority)) for mimic in mimics if mimic]
    return sorted((each for each in found if each[1] > ROUNDING), key=lambda each: -each[1])


def fill_sides(
    sides: Sides, stand_ins: Sequence[tuple[Split, float]], x: Floats, rows: Ints
) -> None:
    """Give each row that has no side the side of the first stand-in that can tell."""
    for split, _ in stand_ins:
        open_rows = np.flatnonzero(sides == 0)
        sides[open_rows] = split.sides(x, rows[open_rows])
