"""Weighted least squares, with R's rule for aliased columns: the later one is dropped."""

import math
from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from pytidycv.core import constant
from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError
from pytidycv.core.matrix import Matrix
from pytidycv.engines.linear.basis import Basis, reuse_buffer, short_row_blocks, write_shifted

# A column is aliased if the earlier ones leave less than this share of its spread (R's figure),
_RANK_TOLERANCE = 1e-7
# or less than this share of its size, which is rounding error. A spread is at most half a range.
ROUNDING = constant.ROUNDING / 2
# A decision on rank is clear if it would be the same with tolerances this many times off.
MARGIN = 100.0
# Cross-products lose twice the digits that QR does: this leaves about ten.
_MAX_INFLATION = 1e5
# Below this many cells, QR costs no more than cross-products and their checks.
_SMALL = 2**14
_LARGEST = 1e153


@frozen(eq=False)
class LeastSquaresSolution:
    """Coefficients of a `Basis`: of its column of ones, if any, and its shifted predictors."""

    intercept: bool
    shift: Floats
    # Zero for an aliased column.
    coefficients: Floats
    # The columns that are not aliased.
    kept: Ints
    # Shaped (kept, columns): makes the weighted training columns orthonormal.
    whitening: Floats
    # Whether no column came near the tolerance for aliasing.
    clear_rank: bool

    def _products(self, x: Matrix, factors: Floats) -> Iterator[tuple[slice, Floats]]:
        first, block, product = int(self.intercept), None, None
        for rows in short_row_blocks(x.n_rows, x.n_columns):
            block = reuse_buffer(block, first + x.n_columns, rows.stop - rows.start)
            product = reuse_buffer(product, len(factors), rows.stop - rows.start)
            block[:first] = 1
            with np.errstate(invalid="ignore", over="ignore"):
                write_shifted(x, rows, self.shift[:-1], block[first:])
                np.matmul(factors, block, out=product)
            yield rows, product

    def predict(self, x: Matrix) -> Floats:
        fitted = np.empty(x.n_rows)
        for rows, product in self._products(x, self.coefficients[None]):
            np.add(product[0], self.shift[-1], out=fitted[rows])
        return fitted

    def predict_with_variance(self, x: Matrix) -> tuple[Floats, Floats]:
        """Also give each row's x'(X'WX)^-1 x: times its weight, a training row's leverage."""
        fitted, variance = np.empty(x.n_rows), np.empty(x.n_rows)
        for rows, product in self._products(x, np.vstack([self.coefficients, self.whitening])):
            np.add(product[0], self.shift[-1], out=fitted[rows])
            np.einsum("ij,ij->j", product[1:], product[1:], out=variance[rows])
        return fitted, variance

    def combine_columns(self, x: Matrix, factors: Floats) -> Floats:
        """Give each row of `factors` times the ones and the shifted predictors, in every row."""
        combined = np.empty((len(factors), x.n_rows))
        for rows, product in self._products(x, factors):
            combined[:, rows] = product
        return combined

    def whiten(self, x: Matrix) -> Floats:
        """Give rows, shaped (kept, rows), in the orthonormal columns."""
        return self.combine_columns(x, self.whitening)

    def append_aliased(self, count: int) -> "LeastSquaresSolution":
        """Add aliased columns at the end."""
        return evolve(
            self,
            shift=np.insert(self.shift, -1, np.zeros(count)),
            coefficients=np.pad(self.coefficients, (0, count)),
            whitening=np.pad(self.whitening, ((0, 0), (0, count))),
        )

    def unshifted_whitening(self) -> Floats:
        whitening = self.whitening.copy()
        if self.intercept:
            whitening[:, 0] -= whitening[:, 1:] @ self.shift[:-1]
        return whitening

    def blank_aliased(self, values: Floats) -> Floats:
        """Write NaN, in place, in the row of each aliased column."""
        if len(self.kept) < len(self.coefficients):
            values[np.setdiff1d(range(len(values)), self.kept)] = np.nan
        return values

    def estimates(self) -> Floats:
        """Give the coefficients of the columns as they were; NaN for an aliased one."""
        estimates = self.coefficients.copy()
        if self.intercept:
            estimates[0] += self.shift[-1] - estimates[1:] @ self.shift[:-1]
        return self.blank_aliased(estimates)

    def unscaled_variances(self) -> Floats:
        """Give the diagonal of `unscaled_covariance`."""
        whitening = self.unshifted_whitening()
        return self.blank_aliased(np.einsum("ij,ij->j", whitening, whitening))

    def unscaled_covariance(self) -> Floats:
        """Give (X'WX)^-1 for the columns as they were; NaN for an aliased one."""
        columns = self.blank_aliased(self.unshifted_whitening().T)
        return columns @ columns.T

    def effects(self) -> Floats:
        """Give the root of the squares that each column explains after the earlier ones."""
        effects = np.zeros(len(self.coefficients))
        triangle = self.whitening[:, self.kept].T
        effects[self.kept] = np.linalg.solve(triangle, self.coefficients[self.kept])
        return effects


def least_squares(
    x: Matrix, y: Floats, weights: Floats | None, intercept: bool
) -> LeastSquaresSolution:
    """Solve by cross-products where that is accurate, and by QR elsewhere."""
    if x.n_columns > x.n_rows:
        # Once there are as many independent columns as rows, all the later ones are aliased.
        leading = least_squares(x.compact(x.n_rows), y, weights, intercept)
        if len(leading.kept) == x.n_rows:
            return leading.append_aliased(x.n_columns - x.n_rows)
    basis = Basis.of(x, y, weights, intercept)
    small = x.n_rows * basis.width <= _SMALL
    with np.errstate(over="ignore", invalid="ignore"):
        if small and 1 < basis.width <= x.n_rows and (solution := _solve_small(basis)):
            return solution
        triangle = None if small else _cholesky_triangle(basis)
        triangle = qr_triangle(basis) if triangle is None else triangle
    if not (abs(triangle).max(initial=0) < _LARGEST and abs(basis.shift).max() < _LARGEST):
        raise FitError("A column holds numbers too large to square (1e150 or so). Rescale it.")
    triangle, kept, clear = _drop_aliased(triangle, basis)
    solved = np.zeros((len(kept) + 1, basis.width - 1))
    # Elimination on a triangular matrix swaps no rows, so this is back substitution.
    solved[:, kept] = np.linalg.solve(triangle[:, kept], _right_sides(triangle[:, -1])).T
    return LeastSquaresSolution(intercept, basis.shift, solved[0], kept, solved[1:], clear)


def _right_sides(effects: Floats) -> Floats:
    """Solving a triangle for these gives the coefficients, and then its inverse."""
    sides = np.eye(len(effects), len(effects) + 1, 1)
    sides[:, 0] = effects
    return sides


def _solve_small(basis: Basis) -> LeastSquaresSolution | None:
    """Solve a tame problem with few calls to numpy, whose overhead is most of a small fit."""
    from scipy.linalg import lapack

    count, first = basis.width - 1, int(basis.intercept)
    factors = lapack.dgeqrf(basis.block(slice(None)).T, overwrite_a=True)[0]
    columns, shifts = factors[: count + 1].T.tolist(), [0.0] * first + basis.shift.tolist()
    for at, (column, shift) in enumerate(zip(columns, shifts, strict=True)):
        size = math.hypot(*column[: at + 1]) + abs(columns[0][0] * shift)
        tolerance = max(_RANK_TOLERANCE * math.hypot(*column[first : at + 1]), ROUNDING * size)
        if not (size < _LARGEST and (at == count or abs(column[at]) > MARGIN * tolerance)):
            return None
    solved = lapack.dtrtrs(factors[:count, :count], _right_sides(factors[:count, count]))[0].T
    return LeastSquaresSolution(
        basis.intercept, basis.shift, solved[0], np.arange(count), solved[1:], True
    )


def _cholesky_triangle(basis: Basis) -> Floats | None:
    if basis.width > basis.x.n_rows or basis.width == 1:
        return None
    products = basis.cross_products()
    # Columns of zeros, such as those of absent levels, need no QR to be found.
    filled = np.append(np.flatnonzero(products[:-1].any(axis=1)), basis.width - 1)
    products = products[np.ix_(filled, filled)]
    if not solve_cross_products(products[None], np.zeros(1))[1][0]:
        return None
    lower = np.linalg.cholesky(products[:-1, :-1])
    triangle = np.zeros((len(lower), basis.width))
    triangle[:, filled] = np.column_stack([lower.T, np.linalg.solve(lower, products[:-1, -1])])
    return triangle


def qr_triangle(basis: Basis) -> Floats:
    triangle = np.empty((0, basis.width))
    for _, block in basis.blocks():
        triangle = np.asarray(np.linalg.qr(np.hstack([triangle.T, block]).T, mode="r"))
    return triangle


def _drop_aliased(triangle: Floats, basis: Basis) -> tuple[Floats, Ints, bool]:
    """Keep each column that the kept ones before it do not explain, and stay triangular."""
    count = basis.width - 1
    spread = np.hypot.reduce(triangle[basis.intercept :, :count], axis=0, initial=0.0)
    tolerance = _RANK_TOLERANCE * spread
    if basis.intercept:
        size = abs(triangle[0, 1:count] + triangle[0, 0] * basis.shift[:-1])
        tolerance[1:] = np.maximum(tolerance[1:], ROUNDING * size)
    left = abs(triangle.diagonal()[:count])
    if len(left) == count and (left > MARGIN * tolerance).all():
        return triangle[:count], np.arange(count), True
    kept: list[int] = []
    clear = True
    for column in range(count):
        rest = triangle[len(kept) : column + 1, column:]
        norm = float(np.hypot.reduce(rest[:, 0], initial=0.0))
        clear &= not tolerance[column] / MARGIN < norm < tolerance[column] * MARGIN
        if norm > tolerance[column]:
            kept.append(column)
            _reflect(rest, norm)
    return triangle[: len(kept)], np.array(kept, dtype=np.intp), clear


def _reflect(rows: Floats, norm: float) -> None:
    """Apply the Householder reflection that leaves one number in the first column."""
    if rows[1:, 0].any():
        normal = rows[:, 0] / norm
        normal[0] += np.copysign(1.0, normal[0])
        rows -= np.outer(normal / abs(normal[0]), normal @ rows)
        rows[1:, 0] = 0


def solve_cross_products(products: Floats, floor: Floats) -> tuple[Floats, Bools]:
    """Solve a stack of normal equations, whose last row and column are the outcome's.

    Returns the coefficients, and whether each system is well conditioned: only those are right.
    The other columns must also leave a norm above `floor` of each column.
    """
    norms = np.sqrt(products.diagonal(axis1=1, axis2=2)[:, :-1])
    sound = np.asarray(np.isfinite(products).all(axis=(1, 2)) & (norms > 1e-140).all(axis=1))
    coefficients, hopeful = np.zeros(norms.shape), slice(None) if sound.all() else sound.copy()
    products, scale = products[hopeful], norms[hopeful, :, None]
    system = products[:, :-1, :-1] / scale / scale.transpose(0, 2, 1)
    target = products[:, :-1, -1:] / scale
    # The ridge makes a singular system solvable, and one step of refinement takes it out again.
    inverse = np.linalg.inv(system + 1e-12 * np.eye(system.shape[1]))
    solution = inverse @ target
    solution += inverse @ (target - system @ solution)
    inflation = abs(inverse.diagonal(axis1=1, axis2=2))
    coefficients[hopeful] = (solution / scale)[:, :, 0]
    clear = (inflation < _MAX_INFLATION) & (norms[hopeful] > floor * np.sqrt(inflation))
    sound[hopeful] = clear.all(axis=1)
    return coefficients, sound
