"""The basis and the penalty of an `s(x)` term. Both kinds of basis are natural cubic splines.

Predictions do not depend on how a basis is rotated or scaled, but the meaning of `sp` and the
penalty of `select_features` do. So the bases are normalised as those of mgcv are found to be.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice
from pytidycv.core.design import Smooth
from pytidycv.core.errors import DataError, warn
from pytidycv.core.stream import Stream
from pytidycv.core.wording import count_noun

DEFAULT_K = 10
_LEAST_K = 3
_MOST_KNOTS = 2000
# Up to this many knots, finding all eigenvectors is quicker than finding a few.
_FEW_KNOTS = 120
_RUG_MARKS = 500


@frozen(eq=False)
class SmoothBasis:
    """The functions of one term. Each sums to zero over the training rows."""

    term: Smooth
    centre: float
    span: float
    # A `scipy.interpolate.PPoly` in (x - centre) / span.
    curves: Any
    # The penalty's eigenvalues, rising from the zero of the straight line, and its eigenvectors.
    roughness: Floats
    rotation: Floats
    # Some of the training values, with the least and the greatest.
    rug: Floats

    @property
    def label(self) -> str:
        return f"s({self.term.variable})"

    def at(self, x: Floats) -> Floats:
        values: Floats = self.curves((x - self.centre) / self.span)
        return values


def learn_basis(term: Smooth, x: Floats) -> tuple[SmoothBasis, Floats]:
    """Give a term's basis, and its values in the training rows."""
    from scipy.interpolate import PPoly

    build = _BUILDERS[check_choice("bs", term.bs, _BUILDERS)]
    distinct, positions, counts = np.unique(x, return_inverse=True, return_counts=True)
    k = _basis_size(term, len(distinct))
    shares = counts / len(x)
    centre, span = float(shares @ distinct), float(distinct[-1] - distinct[0])
    scaled = (distinct - centre) / span
    breaks, pieces, penalty = build(scaled, k)
    values = PPoly.construct_fast(pieces, breaks)(scaled)
    sizes = np.sqrt(shares @ values**2) if term.bs == "tp" else np.ones(k)
    values /= sizes
    penalty = penalty / np.outer(sizes, sizes)
    penalty *= abs(values).sum(axis=1).max() ** 2 / abs(penalty).sum(axis=0).max()
    centring = _complement((shares @ values)[:, None])
    roughness, rotation = np.linalg.eigh(centring.T @ penalty @ centring)
    roughness = np.maximum(roughness, roughness[-1] * np.finfo(float).eps)
    roughness[0] = 0
    curves = PPoly.construct_fast(pieces @ (centring / sizes[:, None]), breaks)
    rug = distinct[np.linspace(0, len(distinct) - 1, min(len(distinct), _RUG_MARKS)).astype(int)]
    basis = SmoothBasis(term, centre, span, curves, roughness, rotation, rug)
    return basis, (values @ centring).take(positions, axis=0)


def _basis_size(term: Smooth, n_distinct: int) -> int:
    k, name = DEFAULT_K if term.k is None else term.k, term.variable
    if k < _LEAST_K:
        warn(f"`k` is {k} in s({name}), but a curve needs {_LEAST_K}; {_LEAST_K} is used.")
        k = _LEAST_K
    if n_distinct < k:
        smaller = f"Write s({name}, k = {n_distinct}) or less, or use" * (n_distinct >= _LEAST_K)
        raise DataError(
            f"s({name}) has k = {k}, but `{name}` has only "
            f"{count_noun(n_distinct, 'distinct value')} in the training rows. {smaller or 'Use'} "
            f"`{name}` without s()."
        )
    return k


def _complement(columns: Floats) -> Floats:
    """Give orthonormal columns that span all that is orthogonal to these."""
    return np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :]


def _thin_plate(distinct: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    """Cut the smoothing spline down to the k leading eigenvectors of its kernel (Wood 2003)."""
    knots = distinct if len(distinct) <= _MOST_KNOTS else distinct[_sample_knots(len(distinct))]
    line = np.column_stack([np.ones(len(knots)), knots])
    if k == len(knots):
        vectors, kernel = np.eye(k), _kernel(knots)
    else:
        eigenvalues, vectors = _leading_eigenvectors(knots, k)
        kernel = np.diag(eigenvalues)
    # A curve is straight beyond the knots if the weights of its kernels are orthogonal to a line.
    natural = _complement((vectors.T @ line)[::-1])[::-1, ::-1]
    weights = np.zeros((len(knots), k))
    weights[:, :-2] = vectors @ natural
    distances = knots - knots[0]
    value, slope = distances**3 @ weights / 12, -(distances**2) @ weights / 4
    value[-2:], slope[-1] = line[0], 1
    penalty = np.zeros((k, k))
    penalty[:-2, :-2] = natural.T @ kernel @ natural
    return *_integrate_splines(knots, value, slope, weights.cumsum(axis=0)[:-1]), penalty


@lru_cache(maxsize=16)
def _sample_knots(n_distinct: int) -> Ints:
    """Choose as mgcv does: by `sample` after `set.seed(1)`, in a stream of its own."""
    return np.sort(Stream(1).sample(n_distinct, _MOST_KNOTS))


def _kernel(knots: Floats) -> Floats:
    distances: Floats = abs(knots[:, None] - knots)
    return distances * distances * distances / 12


def _leading_eigenvectors(knots: Floats, k: int) -> tuple[Floats, Floats]:
    """Give the kernel's k eigenvalues of greatest size, falling, and their vectors."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    n = len(knots)
    if n <= max(_FEW_KNOTS, 4 * k):
        values, vectors = np.linalg.eigh(_kernel(knots))
    else:
        powers = np.vander(knots, 4, increasing=True).T.copy()
        partners = powers[::-1] * np.array([[1], [-3], [3], [-1]]) / 6

        def multiply(vector: Floats) -> Any:
            # Expanding (x - knot)^3 leaves running sums, so the n by n kernel is never formed.
            sums = (powers * vector.ravel()).cumsum(axis=1)
            return np.einsum("ij,ij->j", partners, sums - sums[:, -1:] / 2)

        operator = LinearOperator((n, n), multiply, dtype=float)
        values, vectors = eigsh(operator, k, v0=np.cos(np.arange(n) ** 2.0), tol=1e-12)
    leading = np.sort(np.argsort(abs(values))[-k:])
    leading = leading[np.argsort(-values[leading])]
    return values[leading], vectors[:, leading]


def _cubic_regression(distinct: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    """Place k knots at quantiles. Each function is 1 at one knot and 0 at the others."""
    knots = np.interp(np.linspace(0, len(distinct) - 1, k), np.arange(len(distinct)), distinct)
    widths, identity = np.diff(knots), np.eye(k)
    chords = np.diff(identity, axis=0) / widths[:, None]
    bends, beside = np.diff(chords, axis=0), np.diag(widths[1:-1] / 6, 1)
    second = np.zeros((k, k))
    second[1:-1] = np.linalg.solve(np.diag(widths[:-1] + widths[1:]) / 3 + beside + beside.T, bends)
    slope = chords[0] - widths[0] * second[1] / 6
    third = np.diff(second, axis=0) / widths[:, None]
    return *_integrate_splines(knots, identity[0], slope, third), bends.T @ second[1:-1]


def _integrate_splines(
    knots: Floats, value: Floats, slope: Floats, third: Floats
) -> tuple[Floats, Floats]:
    """Give the breaks and cubic pieces of natural splines, with a straight piece at each end.

    `value` and `slope` are at the first knot, and `third` is the third derivative between knots.
    """
    widths = np.diff(knots)[:, None]
    pieces = np.zeros((4, len(knots) + 1, len(value)))
    cubic, square, linear, constant = pieces
    inner = slice(1, -1)
    cubic[inner] = third / 6
    square[2:-1] = (third * widths / 2).cumsum(axis=0)[:-1]
    linear[2:] = (widths * (2 * square[inner] + 3 * widths * cubic[inner])).cumsum(axis=0)
    linear += slope
    rises = widths * (linear[inner] + widths * (square[inner] + widths * cubic[inner]))
    constant[2:] = rises.cumsum(axis=0)
    constant += value
    constant[0] -= slope
    return np.concatenate([knots[:1] - 1, knots, knots[-1:] + 1]), pieces


_BUILDERS = {"tp": _thin_plate, "cr": _cubic_regression}
