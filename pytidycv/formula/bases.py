"""Polynomial and spline bases. Each is learned once, then maps values to (columns, rows)."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.checks import check_flag, check_number, check_whole, refuse
from pytidycv.core.constant import is_constant
from pytidycv.core.errors import DataError, warn
from pytidycv.core.matrix import MAX_COLUMNS
from pytidycv.core.quantiles import quantiles
from pytidycv.core.wording import count_noun

MAX_DEGREE = 50
MAX_KNOTS = 1_000
# Lower than the limit of a design, since a basis is held in memory whole.
MAX_BASIS_CELLS = 250_000_000

_CUBIC = 3

Basis: TypeAlias = Callable[[Floats], Floats]


def _raise_to_powers(degree: int, x: Floats) -> Floats:
    out = np.empty((degree, len(x)))
    out[0] = x
    with np.errstate(all="ignore"):
        for power in range(1, degree):
            np.multiply(out[power - 1], x, out=out[power])
    return out


@frozen(eq=False)
class OrthogonalPolynomials:
    """Polynomials that are orthonormal on the training values, by their three-term recurrence."""

    mean: float
    constant: float
    shifts: tuple[float, ...]
    norms: tuple[float, ...]

    def __call__(self, x: Floats) -> Floats:
        out = np.empty((len(self.shifts), len(x)))
        centred = x - self.mean
        current: Floats | float = self.constant
        earlier: Floats | float = 0.0
        with np.errstate(all="ignore"):
            for row, shift, norm in zip(out, self.shifts, self.norms, strict=True):
                np.subtract(centred, shift, out=row)
                row *= current
                row -= earlier
                row /= norm
                earlier, current = current * norm, row
        return out


@frozen(eq=False)
class SplineBasis:
    """Combinations of B-splines, continued beyond the boundary by their end pieces or by lines."""

    knots: Floats
    degree: int
    # Shaped (B-splines, columns).
    weights: Floats
    # Shaped (2, columns): the slopes at each boundary, if lines continue from there.
    slopes: Floats | None = None

    def __call__(self, x: Floats) -> Floats:
        from scipy.interpolate import BSpline

        spline = BSpline.construct_fast(self.knots, self.weights, self.degree)
        if self.slopes is None:
            return np.ascontiguousarray(spline(x).T)
        inside = np.minimum(np.maximum(x, self.knots[0]), self.knots[-1])
        out = np.ascontiguousarray(spline(inside).T)
        beyond = np.flatnonzero(x != inside)
        if len(beyond):
            distance = x[beyond] - inside[beyond]
            with np.errstate(all="ignore"):
                out[:, beyond] += self.slopes.T[:, (distance > 0).astype(np.intp)] * distance
        return out


def check_basis_size(n_rows: int, n_columns: int) -> None:
    if n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_BASIS_CELLS:
        raise DataError(
            f"The polynomial or spline would have {n_rows:,} rows and {n_columns:,} columns; the "
            f"limits are {MAX_COLUMNS:,} columns and {MAX_BASIS_CELLS:,} cells. Lower the degree "
            "or `df`."
        )


def known_values(x: Floats) -> Floats:
    """Return the values to learn from: at least one, and none missing or infinite."""
    finite = np.isfinite(x)
    if finite.all() and len(x):
        return x
    if count := int(np.isinf(x).sum()):
        raise DataError(
            f"The values are infinite in {count_noun(count, 'row')}. Remove those rows."
        )
    if not finite.any():
        raise DataError("Every value is missing.")
    return x[finite]


def learn_poly(x: Floats, degree: int, raw: bool = False) -> Basis:
    """Learn R's `poly`. Missing values are passed over."""
    degree = check_whole("degree", degree, 1, MAX_DEGREE)
    check_basis_size(len(x), degree)
    if check_flag("raw", raw):
        return partial(_raise_to_powers, degree)
    x = known_values(x)
    # The first few values usually settle it.
    if len(set(x[: 4 * MAX_DEGREE].tolist())) <= degree and (n := len(np.unique(x))) <= degree:
        raise DataError(
            f"A polynomial of degree {degree} needs more than "
            f"{count_noun(degree, 'distinct value')}, but the training rows have {n}. "
            "Lower the degree."
        )
    constant = len(x) ** -0.5
    shifts, norms = [], []
    earlier: Floats | float = 0.0
    with np.errstate(all="ignore"):
        mean = float(x.sum()) / len(x)
        centred = x - mean
        current = np.full(len(x), constant)
        for _ in range(degree):
            following = centred * current
            shifts.append(float(following @ current))
            following -= shifts[-1] * current
            following -= earlier
            norms.append(float(following @ following) ** 0.5)
            following /= norms[-1]
            earlier, current = current * norms[-1], following
    # A wide spread, as nearly always, saves the closer look.
    if norms[0] < 1e-9 * abs(mean) and is_constant(x.min(), x.max()):
        raise DataError("A polynomial needs training values that differ by more than rounding.")
    return OrthogonalPolynomials(mean, constant, tuple(shifts), tuple(norms))


def _sort_numbers(name: str, given: Any) -> Floats:
    values = given if isinstance(given, list | tuple | range | np.ndarray) else [given]
    if len(values) > MAX_KNOTS:
        refuse(name, f"at most {MAX_KNOTS:,} numbers", given)
    return np.array(sorted(check_number(name, value) for value in values))


def _choose_knots(
    x: Floats, df: Any, fewest: int, knots: Any, boundary: Any
) -> tuple[Floats, Floats]:
    """Return the inner and the boundary knots. `fewest` is `df` without inner knots."""
    values = np.sort(known_values(x))
    ends = values[[0, -1]]
    if boundary is not None:
        ends = _sort_numbers("boundary_knots", boundary)
        if len(ends) != 2 or ends[0] == ends[1]:
            refuse("boundary_knots", "two different numbers", boundary)
        values = values[(values >= ends[0]) & (values <= ends[1])]
    if is_constant(ends[0], ends[1]) or not len(values):
        raise DataError(
            "A spline needs training values that differ, but the column is constant or has no "
            "value between the boundary knots. Leave it out, or widen the boundary."
        )
    inner = np.empty(0)
    if knots is not None:
        inner = _sort_numbers("knots", knots)
        if df is not None and check_whole("df", df) != len(inner) + fewest:
            warn(
                f"The spline's knots give it {count_noun(len(inner) + fewest, 'column')}, so "
                f"`df = {df:g}` is not used. Give either `df` or `knots`."
            )
    elif df is not None:
        count = check_whole("df", df, 1, MAX_KNOTS) - fewest
        if count < 0:
            warn(f"This spline needs a `df` of at least {fewest}, so that is used.")
        if count > 0:
            inner = quantiles(values, np.arange(1, count + 1) / (count + 1))
            _move_inside(inner, *ends)
    check_basis_size(len(x), len(inner) + fewest)
    return inner, ends


def _pad_knots(inner: Floats, ends: Floats, degree: int) -> Floats:
    return np.concatenate([ends[:1].repeat(degree + 1), inner, ends[1:].repeat(degree + 1)])


def _move_inside(inner: Floats, low: float, high: float) -> None:
    """Move knots that ties put on a boundary an eighth of the way to the next, as R does."""
    for end, outermost in ((low, 0), (high, -1)):
        if inner[outermost] == end and len(others := inner[inner != end]):
            inner[inner == end] += (others[outermost] - end) / 8
            warn(
                "So many rows have the least or the greatest value that knots of a spline fell on "
                "its boundary. They were moved inside; a lower `df` may avoid this."
            )


def learn_bs(
    x: Floats,
    df: int | None = None,
    knots: Any = None,
    degree: int = 3,
    intercept: bool = False,
    boundary_knots: Any = None,
) -> SplineBasis:
    """Learn R's `bs`: B-splines with knots at quantiles. Missing values are passed over."""
    degree = check_whole("degree", degree, 1, MAX_DEGREE)
    intercept = check_flag("intercept", intercept)
    inner, ends = _choose_knots(x, df, degree + intercept, knots, boundary_knots)
    # A knot that is not inside the boundary adds only a column of zeros, as in R.
    below, not_above = inner.searchsorted(ends[0], "right"), inner.searchsorted(ends[1])
    inside = inner[below:not_above]
    columns = len(inner) + degree + intercept
    weights = np.eye(len(inside) + degree + 1, columns, int(below) - (not intercept))
    return SplineBasis(_pad_knots(inside, ends, degree), degree, weights)


def learn_ns(
    x: Floats,
    df: int | None = None,
    knots: Any = None,
    intercept: bool = False,
    boundary_knots: Any = None,
) -> SplineBasis:
    """Learn R's `ns`: cubic splines that are straight at the boundary. It skips missing values."""
    from scipy.interpolate import BSpline

    intercept = check_flag("intercept", intercept)
    inner, ends = _choose_knots(x, df, 1 + intercept, knots, boundary_knots)
    if len(inner) and not ends[0] < inner[0] <= inner[-1] < ends[1]:
        raise DataError(
            f"The knots, from {inner[0]:g} to {inner[-1]:g}, must lie strictly between the "
            f"boundary knots, {ends[0]:g} and {ends[1]:g}. Give other knots, or a wider boundary."
        )
    every = _pad_knots(inner, ends, _CUBIC)
    count, first = len(inner) + _CUBIC + 1, int(not intercept)
    kept = np.eye(count, count - first, -first)
    spline = BSpline.construct_fast(every, kept, _CUBIC)
    # Adding zero turns -0.0, whose sign would flip a reflection, into 0.0.
    straight = np.linalg.qr(spline(ends, 2).T + 0.0, mode="complete").Q[:, 2:]
    return SplineBasis(every, _CUBIC, kept @ straight, spline(ends, 1) @ straight)
