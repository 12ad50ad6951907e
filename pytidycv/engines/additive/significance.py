"""The test that a smooth term is zero (Wood 2013, "On p-values for smooth components")."""

import math

import numpy as np

from pytidycv.core.arrays import Floats

_NODES = 48


def wald_test(
    beta: Floats, covariance: Floats, gram: Floats, rank: float, residual_df: float | None
) -> tuple[float, float]:
    """Give the Wald statistic and its p-value. `residual_df` is None if the scale is known.

    The covariance of the term's fitted values is inverted at a `rank` that need not be whole.
    """
    sizes, axes = np.linalg.eigh(gram)
    root = np.sqrt(sizes.clip(0))[:, None] * axes.T
    variances, vectors = np.linalg.eigh(root @ covariance @ root.T)
    variances, vectors = variances[::-1], vectors[:, ::-1]
    rank = min(max(rank, 1), np.count_nonzero(variances > variances[0] * 1e-14))
    if not rank:
        return math.nan, math.nan
    whole, part, used = int(rank), rank % 1, math.ceil(rank)
    vectors = vectors[:, :used] * np.copysign(1, root[:, 0] @ vectors[:, :used])
    z = root @ beta @ vectors / np.sqrt(variances[:used])
    plain = z[:whole] @ z[:whole] + part * z[-1] ** 2
    cross = math.sqrt(2 * part * (1 - part)) * z[whole - 1] * z[-1]
    # The sign of the cross term is arbitrary, so the p-value is the mean for both.
    tails = [_upper_tail(plain + each, whole, part, residual_df) for each in (cross, -cross)]
    return float(plain + cross), sum(tails) / 2


def _upper_tail(statistic: float, whole: int, part: float, residual_df: float | None) -> float:
    """Give the tail of a weighted sum of `whole` + 1 squared normals; all but two weights are 1.

    The sum is a chi-squared variable times a factor that depends only on the normals' direction.
    The tail is averaged over directions by quadrature, which stays accurate far out.
    """
    from scipy.special import chdtrc, fdtrc, roots_jacobi

    half_difference = math.sqrt(1 - part**2) / 2
    factors = (1 + part) / 2 + half_difference * np.cos((np.arange(_NODES) + 0.5) * np.pi / _NODES)
    shares, weights = np.ones(1), np.ones(1)
    if whole > 1:
        nodes, weights = roots_jacobi(_NODES, (whole - 3) / 2, 0)
        shares = (nodes + 1) / 2
    scaled = max(statistic, 0) / (1 + np.outer(shares, factors - 1))
    if residual_df is None:
        tails = chdtrc(whole + 1, scaled)
    else:
        tails = fdtrc(whole + 1, max(round(residual_df), 1), scaled / (whole + 1))
    return float(weights @ tails.mean(axis=1) / weights.sum())
