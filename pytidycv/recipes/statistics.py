"""The statistics that steps learn, with or without frequency weights."""

import math

import numpy as np
import pandas as pd

from pytidycv.core.arrays import Bools, Floats
from pytidycv.core.constant import constant_columns, is_constant

# Below this share of the mean, a standard deviation may be nothing but rounding.
_ROUNDING = 1e-9
# A column is a combination of others if they leave less than this share of its length.
_ALIASED = 1e-7


def varies_enough(values: Floats, n_distinct: int) -> bool:
    """Whether there are so many distinct values, which differ by more than rounding."""
    # The first few values usually settle it.
    enough = any(len(pd.unique(each)) >= n_distinct for each in (values[:200], values))
    return enough and not constant_columns(values)


def mean_of(values: Floats, weights: Floats | None) -> float:
    if weights is None:
        return float(np.add.reduce(values)) / len(values)
    return float(weights @ values / weights.sum())


def moments(values: Floats, weights: Floats | None) -> tuple[float, float]:
    """Return the mean and the standard deviation, which for a constant is exactly 0."""
    mean = mean_of(values, weights)
    centred = values - mean
    if weights is None:
        sd = math.sqrt(centred.dot(centred) / max(len(values) - 1, 1))
    else:
        shares = weights / weights.sum()
        sd = math.sqrt(shares @ centred**2 / (1 - shares @ shares))
    if _ROUNDING * abs(mean) < sd < math.inf:
        return mean, sd
    if is_constant(values.min(), values.max()):
        return float(values[0]), 0.0
    if 0 < sd < math.inf:
        return mean, sd
    # The squares overflowed or vanished.
    size = float(abs(values).max())
    mean, sd = moments(values / size, weights)
    return mean * size, sd * size


def block_moments(block: Floats) -> tuple[Floats, Floats]:
    """Return the `moments` of each row of an array that has no missing values."""
    means = block.mean(axis=1)
    centred = block - means[:, None]
    sds = np.sqrt(np.einsum("ij,ij->i", centred, centred) / max(block.shape[1] - 1, 1))
    for place in np.flatnonzero(~((_ROUNDING * abs(means) < sds) & (sds < math.inf))):
        means[place], sds[place] = moments(block[place], None)
    return means, sds


def _are_clearly_independent(matrix: Floats) -> bool:
    """Settle the usual case by cross-products, which are quick but lose half the digits."""
    if not 0 < matrix.shape[1] <= len(matrix):
        return False
    products = matrix.T @ matrix
    lengths = np.sqrt(products.diagonal())
    if not ((lengths > 1e-100) & (lengths < 1e100)).all():
        return False
    return bool(np.linalg.eigvalsh(products / lengths / lengths[:, None])[0] > _ALIASED)


def independent_columns(matrix: Floats) -> Bools:
    """Mark the columns that are no linear combination of earlier ones, by `lm`'s tolerance."""
    if _are_clearly_independent(matrix):
        return np.ones(matrix.shape[1], dtype=bool)
    triangle = np.asarray(np.linalg.qr(matrix, mode="r"))
    sizes = abs(triangle).max(axis=0, initial=0)
    triangle /= np.where(sizes > 0, sizes, 1)
    least = _ALIASED * np.linalg.norm(triangle, axis=0)
    independent = np.zeros(len(least), dtype=bool)
    # Up to the first dependent column, the diagonal is what the earlier columns leave of each.
    rank = int(np.append(abs(triangle.diagonal()) > least[: len(triangle)], False).argmin())
    independent[:rank] = True
    rest, count = triangle[rank:], 0
    basis = np.empty((len(rest), len(rest)))
    for place in range(rank, len(least)):
        left = rest[:, place]
        # Twice, for what rounding leaves of the first pass.
        for _ in range(2):
            left = left - basis[:count] @ left @ basis[:count]
        if count < len(rest) and (size := math.sqrt(left @ left)) > least[place]:
            basis[count], independent[place], count = left / size, True, count + 1
    return independent


def correlations(block: Floats, weights: Floats | None) -> Floats:
    """Correlate each pair of an array's rows where both have a value. The array is written over."""
    there = ~np.isnan(block)
    root = np.ones(block.shape[1]) if weights is None else np.sqrt(weights)
    for values, known in zip(block, there, strict=True):
        mean, sd = moments(values[known], None) if known.any() else (0, 0)
        values -= mean
        values[~known if sd else slice(None)] = 0
    block *= root
    products = block @ block.T
    if there.all():
        sums, totals = (block @ root)[:, None], root @ root
        squares = products.diagonal()[:, None]
    else:
        counting = there * root
        sums, totals, squares = block @ counting.T, counting @ counting.T, block**2 @ there.T
    spreads = np.sqrt(squares - sums**2 / totals)
    spreads[spreads <= _ROUNDING**0.5 * np.sqrt(squares)] = np.nan
    result: Floats = ((products - sums * sums.T / totals) / spreads / spreads.T).clip(-1, 1)
    return result
