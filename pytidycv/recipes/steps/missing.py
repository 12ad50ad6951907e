"""Steps that mark missing values, or remove the rows that have them."""

from typing import TYPE_CHECKING

import numpy as np

from pytidycv.core.arrays import Ints
from pytidycv.core.checks import public
from pytidycv.core.column import Column, any_marked
from pytidycv.core.design import Invariance
from pytidycv.core.errors import warn
from pytidycv.recipes.arguments import argument, check_text
from pytidycv.recipes.inputs import mark_missing
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import (
    Change,
    DerivingStep,
    LearnedStep,
    Step,
    TrainingRows,
    add_built_in,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe


def _indicate(column: Column) -> list[Column]:
    return [Column("integer", mark_missing(column).astype(np.float64))]


class IndicateMissing(DerivingStep):
    name, title = "indicate_na", "Creating missing data variable indicators for"
    invariance = Invariance.ROWS

    prefix: str = argument(check_text)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        changes = [Change((name,), (f"{self.prefix}_{name}",), _indicate) for name in names]
        return LearnedStep(names, changes, self.list_drops(names))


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


@public
def step_indicate_na(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    prefix: str = "na_ind",
    keep_original_cols: bool = True,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Add for each column one that is 1 where it is missing, and 0 elsewhere.

    Examples
    --------
    >>> rec = recipe("~ x", pd.DataFrame({"x": [1.5, None]})).step_indicate_na("x")
    >>> rec.prep().juice().na_ind_x.tolist()
    [0, 1]
    """
    return add_built_in(IndicateMissing, **locals())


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
