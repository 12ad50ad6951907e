"""Steps that let a linear model bend, by splines."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import evolve

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_whole, public, refuse
from pytidycv.core.errors import DataError, warn
from pytidycv.core.quantiles import quantiles
from pytidycv.core.wording import number_name
from pytidycv.dials import of_steps as dials
from pytidycv.formula.bases import (
    MAX_DEGREE,
    MAX_KNOTS,
    SplineBasis,
    known_values,
    learn_bs,
    learn_ns,
)
from pytidycv.recipes.arguments import argument, options_argument
from pytidycv.recipes.selection import Selection
from pytidycv.recipes.step import add_built_in
from pytidycv.recipes.steps.bases import Expansion

if TYPE_CHECKING:
    from pytidycv.recipes.recipe import Recipe

_CUBIC = 3


def _place_knots(values: Floats, count: int, options: Mapping[str, Any]) -> tuple[Floats, Floats]:
    """Return inner knots at quantiles, even where ties put them on the boundary; and that."""
    values = known_values(values)
    if (boundary := options.get("boundary_knots")) is None:
        ends = np.array([values.min(), values.max()])
    else:
        ends = learn_bs(values, boundary_knots=boundary).knots[[0, -1]]
        values = values[(values >= ends[0]) & (values <= ends[1])]
    return quantiles(values, np.arange(1, count + 1) / (count + 1)), ends


def _derivatives_at_ends(splines: SplineBasis, order: int) -> Floats:
    from scipy.interpolate import BSpline

    spline = BSpline.construct_fast(splines.knots, splines.weights, splines.degree)
    derivatives: Floats = spline(splines.knots[[0, -1]], order)
    return derivatives


def _with_straight_tails(splines: SplineBasis, combinations: Floats) -> SplineBasis:
    """Combine B-splines so that they have no curvature at the boundary, and go on as lines."""
    combined = evolve(splines, weights=splines.weights @ combinations)
    return evolve(combined, slopes=_derivatives_at_ends(combined, 1))


class _SplinesOfBaseR(Expansion):
    """Splines as R's `ns` and `bs` make them, but with the knots that recipes chooses."""

    deg_free: int | None = argument(
        check_whole, 1, MAX_KNOTS, parameter=dials.spline_degree((1, 15)), optional=True
    )
    options: Mapping[str, Any] = options_argument(
        knots=None, intercept=check_flag, boundary_knots=None
    )

    def count_knots(self, fewest_columns: int) -> int:
        """Say how many inner knots are left to be chosen."""
        if self.deg_free is None or self.options.get("knots") is not None:
            return 0
        intercept = bool(self.options.get("intercept"))
        return max(int(self.deg_free) - fewest_columns - intercept, 0)


class NaturalSpline(_SplinesOfBaseR):
    name, title = "ns", "Natural splines on"

    def basis(self, values: Floats) -> SplineBasis:
        if not (count := self.count_knots(1)):
            return learn_ns(values, **self.options)
        knots, ends = _place_knots(values, count, self.options)
        if knots[-1] == ends[1]:
            # recipes fails here, so the knots are moved inside as `ns` moves them.
            return learn_ns(values, self.deg_free, **self.options)
        splines = learn_bs(values, **{**self.options, "knots": knots})
        # Adding zero turns -0.0, whose sign would flip a reflection, into 0.0.
        curvatures = _derivatives_at_ends(splines, 2).T + 0.0
        return _with_straight_tails(splines, np.linalg.qr(curvatures, mode="complete").Q[:, 2:])


class BSpline(_SplinesOfBaseR):
    name, title = "bs", "B-splines on"

    degree: int = argument(check_whole, 1, MAX_DEGREE, parameter=dials.degree_int((1, 2)))

    def basis(self, values: Floats) -> SplineBasis:
        options = dict(self.options)
        if count := self.count_knots(int(self.degree)):
            options["knots"] = _place_knots(values, count, options)[0]
        return learn_bs(values, degree=self.degree, **options)


class _SplinesOfSplines2(Expansion):
    """Splines as R's splines2 package makes them."""

    deg_free: int = argument(check_whole, 1, MAX_KNOTS, parameter=dials.spline_degree((2, 15)))
    complete_set: bool = argument(check_flag)
    options: Mapping[str, Any] = options_argument(knots=None, boundary_knots=None)

    def column_name(self, name: str, number: int, count: int) -> str:
        return number_name(f"{name}_", number, count)

    def learn_b_splines(self, values: Floats, degree: int, fewest_columns: int) -> SplineBasis:
        """Learn the whole set of B-splines. `fewest_columns` is `deg_free` with no inner knots."""
        count = int(self.deg_free) - fewest_columns - self.complete_set
        if (given := self.options.get("knots")) is None and count < 0:
            refuse("deg_free", f"at least {int(self.deg_free) - count}", self.deg_free)
        knots, (low, high) = _place_knots(values, max(count, 0), self.options)
        if given is not None:
            knots = np.sort(np.atleast_1d(given))
        elif low < high and not (np.diff([low, *knots, high]) > 0).all():
            warn(
                f"{self.call} spaced its knots evenly, because so many values are equal that knots "
                "at their quantiles would coincide. Lower `deg_free` to avoid this."
            )
            knots = np.linspace(low, high, count + 2)[1:-1]
        splines = learn_bs(
            values, None, knots, max(degree, 1), True, self.options.get("boundary_knots")
        )
        if len(knots) and not low < knots[0] <= knots[-1] < high:
            raise DataError(f"The knots must lie strictly between {low:g} and {high:g}.")
        return splines if degree else SplineBasis(splines.knots[1:-1], 0, np.eye(len(knots) + 1))


def _natural_combinations(knots: Floats) -> Floats:
    """Return the non-negative combinations of cubic B-splines that splines2 takes as natural.

    See Wang and Yan (2021), "Shape-restricted regression splines with R package splines2".
    """
    low, high, inner = knots[0], knots[-1], knots[_CUBIC + 1 : -_CUBIC - 1]
    rows = np.eye(len(inner) + 2, len(inner) + 4, 1)
    if not len(inner):
        rows[:] = [3, 2, 1, 0], [0, 1, 2, 3]
    elif len(inner) == 1:
        left, right = (inner[0] - low) / (high - low), (high - inner[0]) / (high - low)
        rows[0, 0], rows[-1, -1] = 1 + left, 1 + right
        rows[1, [1, 3]] = left / (1 + left), right / (1 + right)
    else:
        rows[0, :3] = rows[-1, -3:] = rows[1, 1] = rows[-2, -2] = 1
        rows[1, 2] = 1 + (inner[1] - low) / (inner[0] - low)
        rows[-2, -3] = 1 + (high - inner[-2]) / (high - inner[-1])
    rows /= rows.sum(axis=1, keepdims=True)
    return rows.T


class SplineNatural(_SplinesOfSplines2):
    name, title = "spline_natural", "Natural spline expansion"

    def basis(self, values: Floats) -> SplineBasis:
        splines = self.learn_b_splines(values, _CUBIC, 1)
        combinations = _natural_combinations(splines.knots)[:, int(not self.complete_set) :]
        return _with_straight_tails(splines, combinations)


class SplineB(_SplinesOfSplines2):
    name, title = "spline_b", "Basis spline expansion"

    degree: int = argument(check_whole, 0, MAX_DEGREE, parameter=dials.degree_int((1, 4)))

    def basis(self, values: Floats) -> SplineBasis:
        splines = self.learn_b_splines(values, int(self.degree), int(self.degree))
        return evolve(splines, weights=splines.weights[:, int(not self.complete_set) :].copy())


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
    return add_built_in(NaturalSpline, **locals())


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
    return add_built_in(BSpline, **locals())


@public
def step_spline_natural(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    deg_free: int = 10,
    complete_set: bool = False,
    options: Mapping[str, Any] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each column by natural cubic splines that are never negative within its range.

    Parameters
    ----------
    deg_free
        The number of columns to make.
    complete_set
        Whether they span the constant too, for a model with no intercept.
    options
        "knots" or "boundary_knots". By default the knots lie at quantiles.

    Examples
    --------
    >>> rec = recipe("wage ~ age", load_dataset("Wage")).step_spline_natural("age", deg_free=3)
    >>> list(rec.prep().juice())
    ['wage', 'age_1', 'age_2', 'age_3']
    """
    return add_built_in(SplineNatural, **locals())


@public
def step_spline_b(
    self: "Recipe",
    *selectors: Selection,
    role: str = "predictor",
    deg_free: int = 10,
    degree: int = 3,
    complete_set: bool = False,
    options: Mapping[str, Any] | None = None,
    keep_original_cols: bool = False,
    skip: bool = False,
    id: str | None = None,
) -> "Recipe":
    """Replace each column by B-splines.

    Parameters
    ----------
    deg_free
        The number of columns to make; at least `degree`.
    complete_set
        Whether they span the constant too, for a model with no intercept.
    options
        "knots" or "boundary_knots". By default the knots lie at quantiles.

    Examples
    --------
    >>> recipe("wage ~ age", load_dataset("Wage")).step_spline_b("age").prep().juice().shape
    (3000, 11)
    """
    return add_built_in(SplineB, **locals())
