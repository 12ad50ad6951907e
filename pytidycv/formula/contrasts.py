"""How a factor becomes columns: R's contrasts, and which terms use them."""

import functools
import operator
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.errors import DataError
from pytidycv.core.matrix import Contrasts, Indicators, Part

MAX_ORDERED_LEVELS = 95

_LOW_DEGREES = {1: ".L", 2: ".Q", 3: ".C"}


@functools.cache
def _polynomial_coding(n_levels: int) -> Floats:
    """Return orthonormal polynomials on equally spaced scores, shaped (levels, degrees)."""
    # They are the eigenvectors of their recurrence, which stay accurate at any degree.
    degree = np.arange(1.0, n_levels)
    links = degree * np.sqrt((n_levels**2 - degree**2) / (16 * degree**2 - 4))
    vectors = np.linalg.eigh(np.diag(links, -1)).eigenvectors
    coding: Floats = (vectors[1:] * np.sign(vectors[0])).T
    # Mirrored levels must share a size exactly, or ranks and trees would tell them apart.
    return read_only((coding + coding[::-1] * (-1) ** degree) / 2)


def factor_part(
    codes: Ints, levels: Sequence[str], *, ordered: bool, full: bool
) -> tuple[Part, tuple[str, ...]]:
    """Code a factor, and give what follows its name in each column's.

    `full` asks for a column per level. Otherwise the first level is the reference, or, if the
    factor is ordered, the columns are polynomials.
    """
    if full or not ordered:
        first = int(not full)
        return Indicators(codes, len(levels), first), tuple(levels[first:])
    if len(levels) > MAX_ORDERED_LEVELS:
        raise DataError(
            f"An ordered factor may have at most {MAX_ORDERED_LEVELS} levels (got "
            f"{len(levels):,}). Use it as a number, or as an unordered factor."
        )
    suffixes = tuple(_LOW_DEGREES.get(degree, f"^{degree}") for degree in range(1, len(levels)))
    return Contrasts(codes, _polynomial_coding(len(levels))), suffixes


def find_fully_coded(
    terms: Sequence[tuple[str, ...]], factors: Collection[str], intercept: bool
) -> set[tuple[int, str]]:
    """Find the factors that get a column per level, each with the position of its term.

    Contrasts are enough where the rest of the term is empty or lies within an earlier term.
    Without an intercept, the first factor stands in for it.
    """
    full = set()
    # For each variable, one bit for each earlier term that holds it.
    holders: defaultdict[str, int] = defaultdict(int)
    for position, term in enumerate(terms if factors else ()):
        for name in term:
            if name in factors:
                rest = (holders[other] for other in term if other != name)
                if not (intercept and functools.reduce(operator.and_, rest, -1)):
                    full.add((position, name))
                intercept = True
        for name in term:
            holders[name] |= 1 << position
    return full
