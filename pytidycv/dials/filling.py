"""The space-filling designs that R uses: stored ranks, and random points in the unit cube."""

from functools import cache
from importlib.resources import files

import numpy as np

from pytidycv.core.arrays import Floats, Ints, read_only
from pytidycv.core.stream import Stream

# The exchange inverts a matrix with a row for each point, hundreds of times.
MOST_ENTROPY_POINTS = 200
_PROPOSALS_AT_ONCE = 48


@cache
def _load_designs(dimensions: int) -> Ints:
    with (files(__package__) / "designs" / "sfd.npz").open("rb") as file, np.load(file) as arrays:
        rows: Ints = arrays.get(str(dimensions), np.zeros((0, 1), np.uint8))
    return read_only(rows)


def load_design(size: int, dimensions: int, type: str) -> Ints | None:
    """Return the ranks of sfd's design, if it is among those bundled."""
    if type not in ("any", "audze_eglais" if dimensions <= 10 else "uniform"):
        return None
    rows = _load_designs(dimensions)
    ranks = rows[rows[:, 0] == size, 1:]
    return ranks if len(ranks) else None


def _restart_stream(stream: Stream) -> None:
    """R draws a seed for each random design, and its stream goes on from that seed."""
    stream.restart(int(stream.sample(100_000, 1)[0]) + 1)


def latin_hypercube(size: int, dimensions: int, stream: Stream) -> Floats:
    """Draw points that fall once in each of `size` equal slices of every axis."""
    _restart_stream(stream)
    offsets = stream.uniform(size * dimensions).reshape(dimensions, size)
    slices = np.array([stream.sample(size) + 1 for _ in range(dimensions)])
    points: Floats = ((slices - offsets) / size).T
    return points


def max_entropy(size: int, dimensions: int, reach: float, steps: int, stream: Stream) -> Floats:
    """Move random points, one at a time, wherever that leaves them less correlated.

    The measure is the determinant of their spherical correlations. A move changes one row and
    column by d, so with G the inverse it multiplies the determinant by (1 + (G d)_i)^2 - G_ii d'Gd.
    That judges many proposals at once, up to the first that is taken.
    """
    _restart_stream(stream)
    points = stream.uniform(size * dimensions).reshape(dimensions, size).T
    draws = stream.uniform((steps - 1) * (dimensions + 1)).reshape(-1, dimensions + 1)
    movers, places = (1 + size * draws[:, 0]).astype(np.intp) - 1, draws[:, 1:]
    correlations = _correlations(points, points, reach, 0.0)
    inverse, step = np.linalg.inv(correlations), 0
    while step < len(movers):
        moved = movers[step : step + _PROPOSALS_AT_ONCE]
        own = np.arange(len(moved)), moved
        # As in R, a pair that a move takes out of reach keeps the correlation that it had.
        now = correlations[moved]
        proposed = _correlations(places[step : step + len(moved)], points, reach, now)
        proposed[own] = 1
        change = proposed - now
        solved = change @ inverse
        gains = (1 + solved[own]) ** 2 - inverse[moved, moved] * np.vecdot(solved, change) >= 1
        if not gains.any():
            step += len(moved)
            continue
        first = int(gains.argmax())
        points[moved[first]] = places[step + first]
        correlations[moved[first]] = correlations[:, moved[first]] = proposed[first]
        inverse, step = np.linalg.inv(correlations), step + first + 1
    return points


def _correlations(some: Floats, points: Floats, reach: float, beyond: Floats | float) -> Floats:
    apart = np.sqrt(np.square(some[:, None] - points).sum(axis=-1)) / reach
    return np.where(apart <= 1, 1 - apart * (1.5 - 0.5 * apart * apart), beyond)
