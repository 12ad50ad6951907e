"""Steps that let a linear model bend: polynomials and splines."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from attrs import field, frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_keywords, check_whole, public
from pytidycv.core.column import Column
from pytidycv.core.design import Invariance
from pytidycv.core.errors import DataError
from pytidycv.core.wording import numbered
from pytidycv.formula.bases import MAX_DEGREE, MAX_KNOTS, learn_bs, learn_ns, learn_poly
from pytidycv.recipes.inputs import NUMBERS, as_doubles
from pytidycv.recipes.selection import Selection, Sequenced
from pytidycv.recipes.step import Change, Learnt, Replacing, Rule, Training, options_of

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
