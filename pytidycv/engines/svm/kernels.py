"""The kernel functions of support vector machines."""

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats

# A block of this many kernel values stays in the processor's cache.
_BLOCK_CELLS = 2**16


@frozen
class KernelFunction:
    """`(scale * x'z + offset) ** degree`, or with degree 0, `exp(-scale * |x - z| ** 2)`."""

    degree: int
    scale: float = 1.0
    offset: float = 0.0

    def factorise(self, x: Floats, z: Floats) -> tuple[Floats, Floats]:
        """Give two matrices whose product is the base, or the exponent, for each pair of rows."""
        x_ones, z_ones = np.ones(len(x)), np.ones(len(z))
        if self.degree:
            left, right = [x, x_ones], [self.scale * z, self.offset * z_ones]
        else:
            x_squares, z_squares = (-self.scale * np.einsum("ij,ij->i", v, v) for v in (x, z))
            left, right = [x, x_ones, x_squares], [2 * self.scale * z, z_squares, z_ones]
        return np.column_stack(left), np.column_stack(right).T.copy()

    def evaluate(self, products: Floats) -> Floats:
        """Turn products of factors into the kernel's values, using up their array."""
        if not self.degree:
            return np.exp(products, out=products)
        values = products
        for _ in range(self.degree - 1):
            values = values * products
        return values

    @np.errstate(over="ignore", invalid="ignore")
    def sum_over_points(self, x: Floats, points: Floats, coefficients: Floats) -> Floats:
        """Multiply the kernel of each row and each point by coefficients shaped (points, sums)."""
        left, right = self.factorise(x, points)
        if self.degree == 1:
            return left @ (right @ coefficients)
        sums = np.empty((len(x), coefficients.shape[1]))
        step = max(_BLOCK_CELLS // max(len(points), 1), 32)
        for start in range(0, len(x), step):
            rows = slice(start, start + step)
            sums[rows] = self.evaluate(left[rows] @ right) @ coefficients
        return sums

    def describe(self) -> str:
        if not self.degree:
            return f"radial basis with sigma {self.scale:.4g}"
        if not self.offset:
            return "linear"
        return f"polynomial of degree {self.degree}, scale {self.scale:g} and offset 1"
