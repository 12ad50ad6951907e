"""Steps that remove columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.checks import check_choice, check_number, check_whole, public
from pytidycv.core.column import Column
from pytidycv.core.constant import ROUNDING, is_constant
from pytidycv.core.design import Invariance, refuse_infinite
from pytidycv.core.errors import warn
from pytidycv.core.wording import list_items
from pytidycv.dials import of_steps as dials
from pytidycv.recipes.arguments import argument, check_text
from pytidycv.recipes.inputs import complete_block, complete_values
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.statistics import correlations, independent_columns
from pytidycv.recipes.step import LearnedStep, Step, TrainingRows, add_built_in

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_USES = ("pairwise.complete.obs", "complete.obs", "na.or.complete", "all.obs", "everything")
_METHODS = ("pearson", "spearman", "kendall")


class _Filter(Step):
    # What follows the title until the step is trained.
    title_end = "on"

    def report(self, learned: LearnedStep, type: str) -> dict[str, Any]:
        return {"terms": learned.drops}

    def heading(self, learned: LearnedStep | None) -> tuple[str, Sequence[str]]:
        if learned is None:
            return f"{self.title} {self.title_end}", self.terms()
        return f"{self.title} removed", learned.drops


class Remove(_Filter):
    name, title, title_end = "rm", "Variables", "removed"
    effect, invariance = "replaces", Invariance.ROWS

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        return LearnedStep(names, drops=names)


def _drop_missing(column: Column, rows: Bools | None = None) -> Any:
    """Return the values that are not missing, among some rows or all."""
    if (missing := column.missing()) is not None:
        rows = ~missing if rows is None else rows & ~missing
    return column.values if rows is None else column.values[rows]


def _is_constant(values: Any) -> bool:
    if not len(values):
        return True
    # The two ends usually settle it.
    first, last = float(values[0]), float(values[-1])
    if abs(first - last) > ROUNDING * abs(first):
        return False
    return bool(is_constant(values.min(), values.max()) or (values == first).all())


class ZeroVariance(_Filter):
    name, title, accepts = "zv", "Zero variance filter", "values"
    invariance = Invariance.SCALE

    group: str | None = argument(check_text, optional=True)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if self.group is not None:
            return self._learn_by_group(tuple(x for x in names if x != self.group), data)
        drops = [name for name in names if _is_constant(_drop_missing(data.columns[name]))]
        # Dropping a column with missing values would also bring back the rows that they had cost.
        whole = all(data.columns[name].all_finite for name in names)
        invariance = Invariance.SCALE if whole else Invariance.NONE
        return LearnedStep(names, drops=drops, invariance=invariance)

    def _learn_by_group(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        codes = data.table.column_for("group", self.group).as_factor().values
        groups = [codes == code for code in np.unique(codes[codes >= 0])]
        drops = [
            name
            for name in names
            if any(_is_constant(_drop_missing(data.columns[name], rows)) for rows in groups)
        ]
        return LearnedStep(names, drops=drops, invariance=Invariance.NONE)


class NearZeroVariance(_Filter):
    name, title, accepts = "nzv", "Sparse, unbalanced variable filter", "values"

    freq_cut: float = argument(check_number, 0, parameter=dials.freq_cut())
    unique_cut: float = argument(check_number, 0, 100, parameter=dials.unique_cut())

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        drops = [name for name in names if self._is_lopsided(data.columns[name], data.weights)]
        return LearnedStep(names, drops=drops)

    def _is_lopsided(self, column: Column, weights: Floats | None) -> bool:
        codes, distinct = pd.factorize(_drop_missing(column))
        if _is_constant(distinct):
            return True
        if 100 * len(distinct) / len(column) > self.unique_cut:
            return False
        if weights is not None and (missing := column.missing()) is not None:
            weights = weights[~missing]
        second, first = np.sort(np.bincount(codes, weights))[-2:]
        return bool(first / second > self.freq_cut)


class CorrelationFilter(_Filter):
    name, title, accepts = "corr", "Correlation filter", "numbers"

    threshold: float = argument(check_number, 0, 1, parameter=dials.threshold())
    use: str = argument(check_choice, _USES)
    method: str = argument(check_choice, _METHODS)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if len(names) < 2:
            return LearnedStep(names)
        sizes = abs(self._correlate(names, data))
        np.fill_diagonal(sizes, np.nan)
        if unknown := [x for x, row in zip(names, sizes, strict=True) if np.isnan(row).all()]:
            warn(
                f"{self.call} kept {list_items(unknown)} unchecked: no correlation can be computed "
                "for a column that is constant or has too many missing values. Add "
                "step_zv(all_predictors()) before it to remove constant columns."
            )
        sizes = np.nan_to_num(sizes)
        # Rounded, so that copies of a column tie. The earlier one then goes, as in R.
        typical = sizes.mean(axis=0).round(14)
        later, earlier = np.nonzero(np.tril(sizes > self.threshold))
        worse = typical[later] > typical[earlier]
        drops = dict.fromkeys([*later[worse].tolist(), *earlier[~worse].tolist()])
        return LearnedStep(names, drops=[names[position] for position in drops])

    def _correlate(self, names: tuple[str, ...], data: TrainingRows) -> Floats:
        check = complete_values if self.use == "all.obs" else refuse_infinite
        for name in names:
            check(name, data.columns[name])
        block, weights = np.array([data.columns[name].values for name in names]), data.weights
        if self.use == "everything":
            block[np.isnan(block).any(axis=1)] = np.nan
        elif self.use != "pairwise.complete.obs":
            whole = ~np.isnan(block).any(axis=0)
            block, weights = block[:, whole], None if weights is None else weights[whole]
        if self.method == "pearson":
            return correlations(block, weights)
        ranked: Any = self.method
        return pd.DataFrame(block.T).corr(ranked).to_numpy()


class LinearCombinationFilter(_Filter):
    name, title, accepts = "lincomb", "Linear combination filter", "numbers"

    max_steps: int = argument(check_whole, 1)

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        if not names:
            return LearnedStep(names)
        independent = independent_columns(complete_block(names, data.columns).T)
        return LearnedStep(names, drops=[names[place] for place in np.flatnonzero(~independent)])


class MissingValueFilter(_Filter):
    name, title = "filter_missing", "Missing value column filter"

    threshold: float = argument(check_number, 0, 1, parameter=dials.threshold((0.05, 1)))

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        drops = [
            name
            for name in names
            if (missing := data.columns[name].missing()) is not None
            and np.average(missing, weights=data.weights) > self.threshold
        ]
        return LearnedStep(names, drops=drops)


@public
def step_rm(
    self: "Recipe", *selectors: Selection, skip: bool = False, id: str | None = None
) -> "Recipe":
    """Remove columns.

    Examples
    --------
    >>> list(recipe("mpg ~ year + name", load_dataset("Auto")).step_rm("name").prep().juice())
    ['year', 'mpg']
    """
    return add_built_in(Remove, **locals())


@public
def step_zv(
    self: "Recipe",
    *selectors: Selection,
    group: str | None = None,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Remove the columns that have a single value in the training rows.

    Parameters
    ----------
    group
        A column of groups: remove what is constant within any one of them.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 2, 3], "same": [5, 5, 5]})
    >>> list(recipe("~ .", data).step_zv(all_predictors()).prep().juice())
    ['x']
    """
    return add_built_in(ZeroVariance, **locals())


@public
def step_nzv(
    self: "Recipe",
    *selectors: Selection,
    freq_cut: float = 95 / 5,
    unique_cut: float = 10,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Remove the columns that are nearly constant: those that cross both limits.

    Parameters
    ----------
    freq_cut
        The most that the commonest value may outnumber the next, as a ratio.
    unique_cut
        The percentage of distinct values above which a column always stays.

    Examples
    --------
    >>> data = pd.DataFrame({"x": range(100), "rare": [1] + [0] * 99})
    >>> list(recipe("~ .", data).step_nzv(all_predictors()).prep().juice())
    ['x']
    """
    return add_built_in(NearZeroVariance, **locals())


@public
def step_corr(
    self: "Recipe",
    *selectors: Selection,
    threshold: float = 0.9,
    use: str = "pairwise.complete.obs",
    method: str = "pearson",
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Of each highly correlated pair, remove the column more correlated with the rest.

    Parameters
    ----------
    threshold
        The absolute correlation above which one of a pair goes.
    use
        Which rows count when there are missing values, as in R's `cor`.
    method
        "pearson", "spearman" or "kendall".

    Examples
    --------
    >>> rec = recipe("Species ~ .", load_dataset("iris")).step_corr(all_predictors())
    >>> list(rec.prep().tidy(1).terms)
    ['Petal.Length']
    """
    return add_built_in(CorrelationFilter, **locals())


@public
def step_lincomb(
    self: "Recipe",
    *selectors: Selection,
    max_steps: int = 5,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Remove each column that is a linear combination of earlier ones.

    Parameters
    ----------
    max_steps
        R's limit on its passes. One pass finds every combination, so any value gives the same.

    Examples
    --------
    >>> data = pd.DataFrame({"a": [1, 2, 4], "b": [0, 1, 1], "both": [1, 3, 5]})
    >>> list(recipe("~ .", data).step_lincomb(all_predictors()).prep().juice())
    ['a', 'b']
    """
    return add_built_in(LinearCombinationFilter, **locals())


@public
def step_filter_missing(
    self: "Recipe",
    *selectors: Selection,
    threshold: float = 0.1,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Remove the columns that are missing in more than a share, `threshold`, of the training rows.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1, 2, 3], "patchy": [1, None, 3]})
    >>> list(recipe("~ .", data).step_filter_missing(all_predictors()).prep().juice())
    ['x']
    """
    return add_built_in(MissingValueFilter, **locals())
