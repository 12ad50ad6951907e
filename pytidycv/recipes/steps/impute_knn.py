"""The step that fills missing values from the most similar training rows."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Bools, Floats, Ints, bounds_of
from pytidycv.core.checks import check_whole, public
from pytidycv.core.column import Column
from pytidycv.core.constant import is_constant
from pytidycv.core.errors import DataError, warn
from pytidycv.core.matrix import check_size
from pytidycv.core.wording import count_noun
from pytidycv.dials import of_models
from pytidycv.recipes.arguments import argument
from pytidycv.recipes.inputs import (
    all_missing,
    empty_like,
    extend_levels,
    imputed_values,
    mark_missing,
    read_values,
    replace_values,
)
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import Change, LearnedStep, TrainingRows, add_built_in, tidy_by_term
from pytidycv.recipes.steps.impute import ImputeFromOthers

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# About how many differences are worked out between chances for Ctrl-C.
_BLOCK_CELLS = 2**28


@frozen(eq=False)
class _Donors:
    """The training rows, as they are compared and as they fill some columns."""

    # The columns that rows are compared on, without their rows, and the training range of each.
    forms: Mapping[str, Column]
    widths: Mapping[str, float]
    # Those columns, shaped (features, rows), divided by their ranges.
    features: Floats
    targets: Mapping[str, Column]
    neighbors: int

    def change(self) -> Change:
        reads = tuple(dict.fromkeys([*self.targets, *self.forms]))
        return Change(reads, tuple(self.targets), partial(self._fill, reads))

    def _fill(self, reads: Sequence[str], *given: Column) -> list[Column]:
        columns = dict(zip(reads, given, strict=True))
        made = [
            extend_levels(target, columns[name]) if target.is_nominal else columns[name]
            for name, target in self.targets.items()
        ]
        wanted = np.array([mark_missing(column) for column in made]).T
        rows = np.flatnonzero(wanted.any(axis=1))
        if not len(rows):
            return made
        wanted = np.ascontiguousarray(wanted[rows])
        nearest = self._search({name: columns[name].take(rows) for name in self.forms}, wanted)
        places, owners = np.nonzero(wanted)
        for owner in np.unique(owners).tolist():
            own = owners == owner
            made[owner] = self._fill_one(owner, made[owner], rows[places[own]], nearest[own])
        return made

    def _search(self, columns: Mapping[str, Column], wanted: Bools) -> Ints:
        from pytidycv.recipes import neighbor_search as search

        ours = np.ascontiguousarray(_scale_features(self.forms, self.widths, columns).T)
        by_kind = {"category": search.NOMINAL, "logical": search.LOGICAL}
        kinds = np.array(
            [by_kind.get(x.kind, search.NUMERIC) for x in self.forms.values()], np.intp
        )
        known = ~np.array([mark_missing(target) for target in self.targets.values()])
        starts = bounds_of(wanted.sum(axis=1))
        check_size(int(starts[-1]), self.neighbors, "Lower `neighbors`.")
        nearest = np.full((starts[-1], self.neighbors), -1, dtype=np.intp)
        # A worker may be handed a read-only array, for which the kernel would be compiled again.
        features = np.require(self.features, requirements=["C", "W"])
        step = max(_BLOCK_CELLS // features.size, 1)
        for start in range(0, len(ours), step):
            block = slice(start, start + step)
            search.find_nearest(
                ours[block], features, kinds, known, wanted[block], nearest[starts[start] :]
            )
        return nearest

    def _fill_one(self, owner: int, column: Column, rows: Ints, nearest: Ints) -> Column:
        name = tuple(self.targets)[owner]
        target, has_donor = self.targets[name], nearest[:, 0] >= 0
        if not has_donor.all():
            warn(
                f"step_impute_knn() left {count_noun(int((~has_donor).sum()), 'missing value')} in "
                f"`{name}`, in rows that have no other value to find neighbors by. Add "
                "step_impute_mean() or step_impute_mode() after it."
            )
        rows, nearest = rows[has_donor], nearest[has_donor]
        theirs = target.values[nearest]
        if target.is_nominal or target.kind == "logical":
            values: Any = _commonest(np.where(nearest < 0, -1, theirs).astype(np.intp))
        else:
            values = imputed_values(target, theirs.mean(axis=1, where=nearest >= 0))
        return replace_values(column, rows, values)


def _commonest(codes: Ints) -> Ints:
    """Return the commonest code of each row, and of tied ones the first. -1 does not count."""
    ordered, places = np.sort(codes, axis=1), np.arange(codes.shape[1])
    starts = np.where(np.diff(ordered, axis=1, prepend=-2) > 0, places, 0)
    run_lengths = np.where(ordered < 0, -1, places - np.maximum.accumulate(starts, axis=1))
    chosen: Ints = ordered[np.arange(len(codes)), run_lengths.argmax(axis=1)]
    return chosen


def _scale_features(
    forms: Mapping[str, Column], widths: Mapping[str, float], columns: Mapping[str, Column]
) -> Floats:
    # A new level has the code -1, which differs from every other.
    return np.array(
        [
            np.where(columns[name].values < 0, np.nan, columns[name].recode(form.levels)[0])
            if form.is_nominal
            else columns[name].values / widths[name]
            for name, form in forms.items()
        ]
    )


def _width(column: Column) -> float:
    """Return what a column's differences are divided by, or 0 if it does not vary."""
    if column.is_nominal or column.kind == "logical":
        return 1.0
    least, greatest = np.fmin.reduce(column.values), np.fmax.reduce(column.values)
    return 0.0 if np.isnan(least) or is_constant(least, greatest) else float(greatest - least)


class ImputeNeighbors(ImputeFromOthers):
    name, title, accepts = "impute_knn", "K-nearest neighbor imputation for", "values"
    tidy_columns = ("predictors", "neighbors")

    neighbors: int = argument(check_whole, 1, parameter=of_models.neighbors((1, 10)))

    def settings(self, terms: Sequence[str]) -> dict[str, Any]:
        return {"neighbors": self.neighbors}

    def learn(self, names: tuple[str, ...], data: TrainingRows) -> LearnedStep:
        helpers = self.impute_with.pick(data.columns, data.roles)
        columns = read_values([*names, *helpers], data.columns)
        widths = {name: width for name in helpers if (width := _width(columns[name]))}
        for name in names:
            if mark_missing(columns[name]).all():
                raise all_missing(name)
            if len(widths) == (name in widths):
                raise DataError(
                    f"No other column varies, so no nearest rows can be found to fill `{name}`. "
                    "Name more columns in `impute_with`, or use step_impute_mean() or "
                    "step_impute_mode()."
                )
        forms = {name: empty_like(columns[name]) for name in widths}
        features = _scale_features(forms, widths, columns)
        neighbors = min(int(self.neighbors), data.n_rows)
        groups = [{x: columns[x] for x in group} for group in self.split_outcomes(names, data)]
        changes = [_Donors(forms, widths, features, x, neighbors).change() for x in groups]
        return LearnedStep(names, changes, tidy={"helpers": helpers})

    def report(self, learned: LearnedStep, type: str) -> dict[str, Any]:
        helpers = learned.tidy["helpers"]
        others = {name: [x for x in helpers if x != name] for name in learned.columns}
        return tidy_by_term("predictors", others)


@public
def step_impute_knn(
    self: "Recipe",
    *selectors: Selection,
    neighbors: int = 5,
    impute_with: "Selection | None" = None,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Fill missing values with the mean, or the commonest level, of the nearest training rows.

    Rows are compared by Gower's distance, so the columns may be of any type and have missing
    values. The trained step keeps the training values of those columns.

    Parameters
    ----------
    impute_with
        The columns to compare rows on; by default, the predictors.

    Examples
    --------
    >>> data = pd.DataFrame({"x": [1.5, 2.5, 9.0, None], "z": [1, 2, 9, 1]})
    >>> recipe("~ .", data).step_impute_knn("x", neighbors=2).prep().juice().x.tolist()
    [1.5, 2.5, 9.0, 2.0]
    """
    return add_built_in(ImputeNeighbors, **locals())
