"""The kernels of support vector machines, and a machine that predicts by matrix products."""

from typing import Any, Literal

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints

# A block of this many kernel values stays in the processor's cache.
_BLOCK_CELLS = 2**16


@frozen
class Kernel:
    """A kernel, in scikit-learn's terms."""

    kernel: Literal["linear", "poly", "rbf"]
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def _factor(self, x: Floats, *, right: bool) -> Floats:
        """Widen rows so that one product of two such factors gives the kernel's argument."""
        ones = np.ones(len(x))
        if self.kernel == "rbf":
            lengths = -self.gamma * np.einsum("ij,ij->i", x, x)
            parts = [2 * self.gamma * x, lengths, ones] if right else [x, ones, lengths]
        else:
            parts = [self.gamma * x, self.coef0 * ones] if right else [x, ones]
        return np.column_stack(parts)

    def apply(self, x: Floats, points: Floats, coefficients: Floats | None = None) -> Floats:
        """Give the kernel of each row with each point, or its product with coefficients."""
        if self.degree == 1 and self.kernel != "rbf" and coefficients is not None:
            slopes = self.gamma * points.T @ coefficients
            linear: Floats = x @ slopes + self.coef0 * coefficients.sum(axis=0)
            return linear
        right = np.ascontiguousarray(self._factor(points, right=True).T)
        left = self._factor(x, right=False)
        result = np.empty((len(x), len(points) if coefficients is None else coefficients.shape[1]))
        step = max(_BLOCK_CELLS // max(len(points), 1), 32)
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, len(x), step):
                block = left[start : start + step] @ right
                if self.kernel == "rbf":
                    np.exp(block, out=block)
                else:
                    base = block
                    for _ in range(self.degree - 1):
                        block = block * base
                result[start : start + step] = (
                    block if coefficients is None else block @ coefficients
                )
        return result


@frozen(eq=False)
class Machine:
    """One score for a regression, or for each pair of classes: positive favours its first."""

    # Positions among the training rows.
    support: Ints
    # Shaped (support vectors, scores).
    coefficients: Floats
    intercepts: Floats

    @classmethod
    def of(cls, fitted: Any, rows: Ints) -> "Machine":
        """Read a fitted SVR or SVC, whose layout scikit-learn's user guide describes."""
        dual, support = fitted.dual_coef_, rows[fitted.support_]
        n_classes = len(getattr(fitted, "classes_", ()))
        if n_classes <= 2:
            sign = -1 if n_classes else 1
            return cls(support, sign * dual.T, sign * fitted.intercept_)
        owners = np.repeat(np.arange(n_classes), fitted.n_support_)
        pairs = zip(*np.triu_indices(n_classes, 1), strict=True)
        columns = [dual[j - 1] * (owners == i) + dual[i] * (owners == j) for i, j in pairs]
        return cls(support, np.column_stack(columns), fitted.intercept_)

    def scores(self, kernel: Kernel, x: Floats, training_rows: Floats) -> Floats:
        return kernel.apply(x, training_rows[self.support], self.coefficients) + self.intercepts
