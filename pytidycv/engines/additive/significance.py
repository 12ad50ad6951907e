"""Tests that a smooth term is zero (Wood 2013). `residual_df` is None if the scale is known."""

import math
from typing import Any

import numpy as np

from pytidycv.core.arrays import Floats

# Where a contour is sampled: the logarithms of distances along a ray, and the ray's direction.
_STEP = 0.04
_RAY = np.exp(np.arange(-25, 25, _STEP) + 1.25j)


def wald_test(
    beta: Floats, covariance: Floats, gram: Floats, rank: float, residual_df: float | None
) -> tuple[float, float]:
    """Give the Wald statistic and its p-value.

    The covariance of the term's fitted values is inverted at a `rank` that need not be whole.
    """
    sizes, axes = np.linalg.eigh(gram)
    root = np.sqrt(sizes.clip(0))[:, None] * axes.T
    variances, vectors = np.linalg.eigh(root @ covariance @ root.T)
    variances, vectors = variances[::-1], vectors[:, ::-1]
    rank = min(max(rank, 1), int((variances > variances[0] * 1e-14).sum()))
    if not rank:
        return math.nan, math.nan
    whole, part, used = int(rank), rank % 1, math.ceil(rank)
    vectors = vectors[:, :used] * np.copysign(1, root[:, 0] @ vectors[:, :used])
    z = root @ beta @ vectors / np.sqrt(variances[:used])
    plain = z[:whole] @ z[:whole] + part * z[-1] ** 2
    cross = math.sqrt(2 * part * (1 - part)) * z[whole - 1] * z[-1]
    reach = math.sqrt(1 - part**2)
    weights = np.array([*[1] * (whole - 1), (1 + part + reach) / 2, (1 + part - reach) / 2])
    # The sign of the cross term is arbitrary, so the p-value is the mean for both.
    tails = [upper_tail(plain + each, weights, residual_df) for each in (cross, -cross)]
    return float(plain + cross), sum(tails) / 2


def random_effect_test(
    beta: Floats, covariance: Floats, sampling: Floats, residual_df: float | None
) -> tuple[float, float, float]:
    """Give the statistic, rank and p-value for a term of which every part has a penalty.

    `covariance` is the Bayesian one of its coefficients, and `sampling` the frequentist one.
    """
    variances, vectors = np.linalg.eigh(covariance)
    if not variances[-1] > 0:
        return math.nan, 0, math.nan
    whitening = vectors / np.sqrt(variances.clip(variances[-1] * 1e-16))
    weights = np.linalg.eigvalsh(whitening.T @ sampling @ whitening).clip(0)
    statistic = float(np.sum((beta @ whitening) ** 2))
    rank = int((weights > weights[-1] * 3e-13).sum())
    return statistic, rank, upper_tail(statistic, weights, residual_df)


def upper_tail(statistic: float, weights: Floats, residual_df: float | None) -> float:
    """Give the chance that a weighted sum of squared normals exceeds a statistic.

    The moment generating function is inverted along a ray from near its saddle point, which stays
    accurate far out in the tail.
    """
    if statistic <= 0 or weights.max() <= 0:
        return 1.0
    statistic, weights = statistic / weights.max(), weights / weights.max()

    def log_integrand(s: Any) -> Any:
        logs = -np.log(1 - 2 * np.outer(s, weights)).sum(axis=1) / 2 - np.log(s)
        if residual_df is None:
            return logs - s * statistic
        df = max(round(residual_df), 1)
        return logs - df / 2 * np.log(1 + 2 * s * statistic / df)

    candidates = 0.5 / (1 + np.exp(np.linspace(-12, 8, 200)))
    saddle = candidates[log_integrand(candidates).argmin()]
    integral = _STEP * np.exp(log_integrand(saddle + _RAY)) @ _RAY
    return float(np.clip(integral.imag / np.pi, 0, 1))
