"""Steps that let a linear model bend: polynomials, splines and intervals."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from attrs import field, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import (
    check_keywords,
    check_number,
    check_whole,
    public,
)
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.wording import numbered
from pytidycv.formula.bases import MAX_DEGREE, MAX_KNOTS, learn_bs, learn_ns, learn_poly
from pytidycv.formula.cut import Intervals
from pytidycv.recipes.inputs import (
    NUMBERS,
    as_doubles,
    present,
)
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.step import (
    FLAG,
    Change,
    Learnt,
    Replacing,
    Rule,
    Step,
    Training,
    frozen_list,
    in_place,
    options_of,
)

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_Basis = Callable[[Floats], Floats]
_SPLINE_OPTIONS = ("knots", "intercept", "boundary_knots")
_DEG_FREE = Rule(check_whole, (1, MAX_KNOTS), "spline_degree", (1, 15), optional=True)


def _expanded(basis: _Basis, column: Column) -> list[Column]:
    return as_doubles(basis(column.values))


@frozen(kw_only=True, eq=False)
class _Expansion(Replacing):
    accepts = NUMBERS
    known_options: ClassVar[tuple[str, ...]] = _SPLINE_OPTIONS

    options: Mapping[str, Any] = field(converter=options_of)

    def __attrs_post_init__(self) -> None:
        check_keywords(f"The `options` of {self.call}", self.options, self.known_options)

    @abstractmethod
    def basis(self, values: Floats) -> _Basis: ...

    def column_name(self, name: str, number: int, count: int) -> str:
        return numbered(f"{name}_{self.name}_", number, count)

    def invariance(self) -> Invariance:
        return Invariance.NONE

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        changes, made = [], []
        for name in names:
            try:
                make = partial(_expanded, self.basis(data.columns[name].values))
            except DataError as error:
                raise DataError(f"Column `{name}` cannot be expanded. {error}") from None
            made.append(make(data.columns[name]))
            count = len(made[-1])
            writes = tuple(self.column_name(name, number + 1, count) for number in range(count))
            changes.append(Change((name,), writes, make))
        return Learnt(names, changes, self.dropped(names), invariance=self.invariance(), made=made)


@frozen(kw_only=True, eq=False)
class Polynomial(_Expansion):
    name, title, reports = "poly", "Polynomial expansion on", ("degree",)
    shareable, known_options = True, ("raw",)

    degree: int = field(validator=Rule(check_whole, (1, MAX_DEGREE), "degree_int"))

    def settings(self) -> dict[str, Any]:
        return {"degree": self.degree}

    def basis(self, values: Floats) -> _Basis:
        return learn_poly(values, self.degree, **self.options)

    def column_name(self, name: str, number: int, count: int) -> str:
        return f"{name}_poly_{number}"

    def invariance(self) -> Invariance:
        if self.options.get("raw"):
            return Invariance.ROWS
        return Invariance.NONE if self.keep_original_cols else Invariance.SPAN


@frozen(kw_only=True, eq=False)
class NaturalSpline(_Expansion):
    name, title = "ns", "Natural splines on"

    deg_free: int | None = field(validator=_DEG_FREE)

    def basis(self, values: Floats) -> _Basis:
        return learn_ns(values, self.deg_free, **self.options)


@frozen(kw_only=True, eq=False)
class BSpline(_Expansion):
    name, title = "bs", "B-splines on"

    deg_free: int | None = field(validator=_DEG_FREE)
    degree: int = field(validator=Rule(check_whole, (1, MAX_DEGREE), "degree_int", (1, 2)))

    def basis(self, values: Floats) -> _Basis:
        df = self.deg_free and max(self.deg_free, self.degree)
        return learn_bs(values, df, degree=self.degree, **self.options)


def _check_breaks(name: str, value: Any) -> None:
    for each in value if isinstance(value, tuple) and value else [value]:
        if each not in (-math.inf, math.inf):
            check_number(name, each)


def _binned(intervals: Intervals, labels: tuple[str, ...], column: Column) -> list[Column]:
    return [Column("category", intervals.codes(column.values), labels)]


@frozen(kw_only=True, eq=False)
class Cut(Step):
    name, title, accepts, reports = "cut", "Cut numeric for", NUMBERS, ("value",)

    breaks: Any = field(converter=frozen_list, validator=Rule(_check_breaks))
    include_outside_range: bool = field(validator=FLAG)

    def learn(self, names: tuple[str, ...], data: Training) -> Learnt:
        changes, terms, every_break = [], [], []
        for name in names:
            breaks = self._breaks(name, present(name, data.columns[name])[0])
            intervals = Intervals(
                breaks, include_lowest=True, open_ended=self.include_outside_range
            )
            changes.append(in_place(name, partial(_binned, intervals, self._labels(intervals))))
            terms += [name] * len(breaks)
            every_break += breaks.tolist()
        return Learnt(names, changes, found={"terms": terms, "value": every_break})

    def _breaks(self, name: str, values: Floats) -> Floats:
        given = np.atleast_1d(self.breaks)
        ends = [min(values.min(), given.min()), max(values.max(), given.max())]
        breaks: Floats = np.union1d(given, ends).astype(np.float64)
        if len(breaks) < 2:
            raise DataError(f"Column `{name}` has a single value, so it cannot be cut.")
        return breaks

    def _labels(self, intervals: Intervals) -> tuple[str, ...]:
        labels = list(intervals.labels())
        if self.include_outside_range:
            labels[0] = "[min," + labels[0].partition(",")[2]
            labels[-1] = labels[-1].partition(",")[0] + ",max]"
        return tuple(labels)


@public
def step_poly(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    degree: int = 2,
    options: Mapping[str, Any] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each column by orthogonal polynomials of it.

    Parameters
    ----------
    options
        {"raw": True} gives the plain powers.

    Examples
    --------
    >>> list(recipe("mpg ~ weight", load_dataset("Auto")).step_poly("weight").prep().juice())
    ['mpg', 'weight_poly_1', 'weight_poly_2']
    """
    return self._with(
        Polynomial(
            selectors=Sequenced.of(*selectors),
            role=role,
            degree=degree,
            options=options,
            keep_original_cols=keep_original_cols,
            skip=skip,
            id=id,
        )
    )


@public
def step_ns(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    deg_free: int | None = 2,
    options: Mapping[str, Any] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each column by a natural cubic spline basis, with knots at its quantiles.

    Parameters
    ----------
    deg_free
        The number of columns to make.
    options
        Any of "knots", "boundary_knots" and "intercept", as in R's `ns`.

    Examples
    --------
    >>> list(recipe("wage ~ age", load_dataset("Wage")).step_ns("age").prep().juice())
    ['wage', 'age_ns_1', 'age_ns_2']
    """
    return self._with(
        NaturalSpline(
            selectors=Sequenced.of(*selectors),
            role=role,
            deg_free=deg_free,
            options=options,
            keep_original_cols=keep_original_cols,
            skip=skip,
            id=id,
        )
    )


@public
def step_bs(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    deg_free: int | None = None,
    degree: int = 3,
    options: Mapping[str, Any] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each column by a B-spline basis, with knots at its quantiles.

    Parameters
    ----------
    deg_free
        The number of columns to make; at least `degree`.
    options
        Any of "knots", "boundary_knots" and "intercept", as in R's `bs`.

    Examples
    --------
    >>> rec = recipe("wage ~ age", load_dataset("Wage"))
    >>> rec.step_bs("age", options={"knots": [25, 40, 60]}).prep().juice().shape
    (3000, 7)
    """
    return self._with(
        BSpline(
            selectors=Sequenced.of(*selectors),
            role=role,
            deg_free=deg_free,
            degree=degree,
            options=options,
            keep_original_cols=keep_original_cols,
            skip=skip,
            id=id,
        )
    )


@public
def step_cut(
    self: "Recipe",
    *selectors: Selection,
    breaks: float | Sequence[float],
    include_outside_range: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Turn numbers into the intervals between `breaks` and the ends of the training range.

    Parameters
    ----------
    include_outside_range
        Whether new values beyond the ends join the outer intervals, rather than become gaps.

    Examples
    --------
    >>> rec = recipe("wage ~ age", load_dataset("Wage")).step_cut("age", breaks=[30, 50])
    >>> list(rec.prep().juice().age.cat.categories)
    ['[18,30]', '(30,50]', '(50,80]']
    """
    return self._with(
        Cut(
            selectors=Sequenced.of(*selectors),
            breaks=breaks,
            include_outside_range=include_outside_range,
            skip=skip,
            id=id,
        )
    )
