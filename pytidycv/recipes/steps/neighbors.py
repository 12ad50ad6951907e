"""The step that fills gaps from the most similar training rows."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve, field, frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_whole, public
from pytidycv.core.column import Column
from pytidycv.core.design import refuse_infinite
from pytidycv.core.errors import DataError, warn
from pytidycv.core.wording import counted
from pytidycv.recipes.inputs import (
    NOMINAL,
    NUMBERS,
    VALUES,
    Accepts,
    all_missing,
    factor_of,
    relevelled,
)
from pytidycv.recipes.rounding import Rounding
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.selectors import all_predictors
from pytidycv.recipes.step import Change, Learnt, Rule, Step, Training

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

# How many distances are held at a time.
_BLOCK_CELLS = 2**17


@frozen(eq=False)
class _Feature:
    """A training column that rows are compared on."""

    column: Column
    # The training range, for numbers and dates.
    width: float

    def numbers(self, column: Column) -> Floats:
        if not self.column.is_nominal:
            return np.asarray(column.values / self.width)
        # A new level has the code -1, which differs from every other.
        return np.where(column.values < 0, np.nan, column.recoded(self.column.levels)[0])


def _feature(name: str, column: Column) -> _Feature | None:
    VALUES.check(name, column)
    refuse_infinite(name, column)
    if column.is_nominal:
        return _Feature(factor_of(name, column), 1.0)
    width = float(np.fmax.reduce(column.values) - np.fmin.reduce(column.values))
    if column.kind == "logical" or width > 0:
        return _Feature(column, 1.0 if column.kind == "logical" else width)
    return None


def _gower(
    features: Sequence[_Feature], rows: Sequence[Floats], donors: Sequence[Floats], size: int
) -> Floats:
    """Return the mean difference over the features that both rows have, shaped (rows, donors)."""
    total, count = np.zeros((2, len(rows[0]), size))
    for feature, ours, theirs in zip(features, rows, donors, strict=True):
        difference = abs(ours[:, None] - theirs)
        counts = difference >= 0
        if feature.column.kind == "logical":
            # Two Falses say nothing about likeness.
            counts &= ours[:, None] + theirs > 0
        if feature.column.is_nominal:
            np.minimum(difference, 1, out=difference)
        total += np.fmax(difference, 0, out=difference)
        count += counts
    # Rounded, so that rows which are equally far tie whatever the order of the sum.
    return np.where(count > 0, (total / count).round(12), np.inf)


def _nearest(distances: Floats, count: int) -> Ints:
    """Return each row's nearest donors. Of tied ones the later are taken, as in R."""
    farthest = np.partition(distances, count - 1, axis=1)[:, count - 1 : count]
    chosen, tied = distances < farthest, distances == farthest
    wanted = count - chosen.sum(axis=1, keepdims=True)
    chosen |= tied & (tied[:, ::-1].cumsum(axis=1, dtype=np.int32)[:, ::-1] <= wanted)
    return np.nonzero(chosen)[1].reshape(-1, count)


@frozen(eq=False)
class _Donors:
    """The training rows that can fill one column."""

    name: str
    target: Column
    features: Mapping[str, _Feature]
    neighbors: int
    integers: bool

    def filled(self, columns: Mapping[str, Column]) -> Column:
        column = columns[self.name]
        gaps = column.missing()
        if self.target.is_nominal:
            column = relevelled(self.target, column)
        if gaps is None:
            return column
        features, known = list(self.features.values()), self.target.missing()
        having = np.arange(len(self.target)) if known is None else np.flatnonzero(~known)
        theirs = [each.numbers(each.column)[having] for each in features]
        ours = np.array([x.numbers(columns[name])[gaps] for name, x in self.features.items()])
        comparable = ~np.isnan(ours).all(axis=0)
        if not comparable.all():
            warn(
                f"step_impute_knn() left {counted(int((~comparable).sum()), 'gap')} in "
                f"`{self.name}`, in rows with nothing else to compare."
            )
        ours, rows = ours[:, comparable], np.flatnonzero(gaps)[comparable]
        values, step = column.values.copy(), max(_BLOCK_CELLS // len(having), 1)
        for start in range(0, len(rows), step):
            distances = _gower(features, list(ours[:, start : start + step]), theirs, len(having))
            nearest = having[_nearest(distances, min(self.neighbors, len(having)))]
            values[rows[start : start + step]] = self._typical(self.target.values[nearest])
        return evolve(column, values=values, exact=None)

    def _typical(self, values: Any) -> Any:
        if self.target.is_numeric:
            return np.rint(values.mean(axis=1)) if self.integers else values.mean(axis=1)
        return [np.bincount(row).argmax() for row in values.astype(np.intp)]


def _filled(every: Sequence[_Donors], reads: Sequence[str], *columns: Column) -> list[Column]:
    by_name = dict(zip(reads, columns, strict=True))
    return [donors.filled(by_name) for donors in every]


def _helpers(selection: "Selection | None") -> Sequenced:
    return Sequenced.of(all_predictors() if selection is None else selection)


@frozen(kw_only=True, eq=False)
class ImputeNeighbors(Step):
    name, title = "impute_knn", "K-nearest neighbor imputation for"
    accepts = Accepts((*NUMBERS.kinds, *NOMINAL.kinds, "logical"), "numbers, text or categories")
    reports, imputes = ("predictors", "neighbors"), True

    neighbors: int = field(validator=Rule(check_whole, (1,), "neighbors", (1, 10)))
    impute_with: Sequenced = field(converter=_helpers)
    rounding: Rounding

    def settings(self) -> dict[str, Any]:
        return {"neighbors": self.neighbors}

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        helpers = self.impute_with.pick(data.columns, data.roles)
        features = {x: each for x in helpers if (each := _feature(x, data.columns[x]))}
        every = [self._donors(name, features, data) for name in names]
        # Apart, since predictors must be filled without the outcome. Outcomes go first, so that
        # each column is filled from the others as they came.
        outcomes = [donors for donors in every if data.roles[donors.name] == "outcome"]
        others = [donors for donors in every if data.roles[donors.name] != "outcome"]
        pairs = [(name, helper) for name in names for helper in helpers if helper != name]
        found = {"terms": [x for x, _ in pairs], "predictors": [x for _, x in pairs]}
        return Learnt(names, [_change(x, features) for x in (outcomes, others) if x], found=found)

    def _donors(self, name: str, features: Mapping[str, _Feature], data: Training) -> _Donors:
        column = data.columns[name]
        refuse_infinite(name, column)
        if (gaps := column.missing()) is not None and gaps.all():
            raise all_missing(name)
        others = {helper: feature for helper, feature in features.items() if helper != name}
        if not others:
            raise DataError(
                f"No other column varies, so there is nothing to fill `{name}` from. Widen "
                "`impute_with`, or use step_impute_mean() or step_impute_mode()."
            )
        target = factor_of(name, column) if column.is_nominal else column
        integers = self.rounding.applies_to(name, data)
        return _Donors(name, target, others, int(self.neighbors), integers)


def _change(every: Sequence[_Donors], features: Mapping[str, _Feature]) -> Change:
    writes = tuple(donors.name for donors in every)
    reads = tuple(dict.fromkeys([*writes, *features]))
    knows = {each.name: each.target.levels for each in every if each.target.is_nominal}
    return Change(reads, writes, partial(_filled, every, reads), knows)


@public
def step_impute_knn(
    self: "Recipe",
    *selectors: Selection,
    neighbors: int = 5,
    impute_with: "Selection | None" = None,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Fill gaps with the mean, or the commonest level, of the nearest training rows.

    Rows are compared by Gower's distance, so the columns may be of any type and have gaps.
    The trained step keeps the training values of those columns.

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
    return self._with(
        ImputeNeighbors(
            selectors=Sequenced.of(*selectors),
            neighbors=neighbors,
            impute_with=impute_with,
            rounding=Rounding.of(self),
            skip=skip,
            id=id,
        )
    )
