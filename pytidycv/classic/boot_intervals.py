"""Bootstrap confidence intervals, as in chapter 5 of Davison and Hinkley (1997)."""

from collections.abc import Sequence

import numpy as np

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.errors import warn

INTERVALS = ("norm", "basic", "perc", "bca")


def compute_interval(
    kind: str, level: float, original: float, replicates: Floats, influence: Floats | None
) -> Floats:
    """Give the lower and upper bound. "bca" needs each row's influence."""
    from scipy.special import ndtr, ndtri

    tails = np.array([1 - level, 1 + level]) / 2
    bounds: Floats
    if kind == "norm":
        bounds = 2 * original - replicates.mean() + replicates.std(ddof=1) * ndtri(tails)
    elif kind == "basic":
        bounds = 2 * original - _take_quantiles(replicates, tails)[::-1]
    elif kind == "perc" or replicates.min() == replicates.max():
        bounds = _take_quantiles(replicates, tails)
    else:
        assert influence is not None
        with np.errstate(all="ignore"):
            bias = ndtri(np.mean(replicates < original))
            scaled = influence / abs(influence).max() if influence.any() else influence
            # A statistic that no single row moves, such as a median among ties, has no skew.
            acceleration = (scaled**3).sum() / (6 * max((scaled**2).sum(), 1) ** 1.5)
            shifted = bias + ndtri(tails)
            tails = ndtr(bias + shifted / (1 - acceleration * shifted))
        if not np.isfinite(bias + acceleration):
            warn(
                "There is no BCa interval: either every resample falls on one side of the data's "
                "own statistic, or the statistic is missing when some row is left out. "
                'Use type="perc".'
            )
            return np.full(2, np.nan)
        bounds = _take_quantiles(replicates, tails)
    return bounds


def _take_quantiles(replicates: Floats, tails: Floats) -> Floats:
    """Take the (R + 1) p-th value, interpolating on the scale of normal quantiles."""
    from scipy.special import ndtri

    places = np.arange(1, len(replicates) + 1) / (len(replicates) + 1)
    if tails.min() < places[0] * (1 - 1e-9) or tails.max() > places[-1] * (1 + 1e-9):
        warn(
            "An interval ends at the most extreme resample, so it may be too narrow. "
            "Run boot() with a larger `R`."
        )
    wanted = ndtri(tails.clip(places[0], places[-1]))
    return np.asarray(np.interp(wanted, ndtri(places), np.sort(replicates)))


def regress_on_counts(replicates: Floats, counts: Ints, strata: Sequence[Ints]) -> Floats | None:
    """Regress the statistic on each row's share of its stratum; None if that has no one answer."""
    from scipy.linalg import lstsq

    shares, free = counts.astype(np.float64), np.ones(counts.shape[1], bool)
    for rows in strata:
        shares[:, rows] /= len(rows)
        # The shares in a stratum add up to 1.
        free[rows[0]] = False
    centred = shares[:, free] - shares[:, free].mean(axis=0)
    slopes, _, rank, _ = lstsq(
        centred, replicates - replicates.mean(), 1e-10, lapack_driver="gelsy"
    )
    if rank < free.sum():
        return None
    influence = np.zeros(len(free))
    influence[free] = slopes
    return influence
