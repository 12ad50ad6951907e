"""Weighted nearest neighbours, with the scaling and weight functions of R's kknn."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_whole
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import counted
from pytidycv.engines.arguments import capped, choice, positive, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import check_finite, check_moderate, predictors_of, spreads_of
from pytidycv.engines.neighbors.search import NeighborSearch
from pytidycv.engines.outputs import mode_text

# Distances are kept this far from 0 and from the next neighbour's, so no weight is 0 or infinite.
_MARGIN = 1e-6
# parsnip never lets the neighbours come closer than this to being all the rows.
_SPARE_ROWS = 5
_BLOCK_CELLS = 2**18


def _gaussian(u: Floats) -> Floats:
    reach = NormalDist().inv_cdf(0.5 / (u.shape[1] + 1))
    return np.exp(-0.5 * (reach * u) ** 2)


# Each takes distances as shares of the distance to the first row that is not a neighbour.
_KERNELS: dict[str, Callable[[Floats], Floats]] = {
    "triangular": lambda u: 1 - u,
    "epanechnikov": lambda u: 1 - u * u,
    "biweight": lambda u: (1 - u * u) ** 2,
    "triweight": lambda u: (1 - u * u) ** 3,
    "cos": lambda u: np.cos(np.pi / 2 * u),
    "inv": lambda u: 1 / u,
    "gaussian": _gaussian,
}
WEIGHT_FUNCTIONS = ("optimal", "rectangular", *_KERNELS, "rank")


def _optimal(k: int, dimensions: int) -> Floats:
    """Samworth's (2012) weights, which depend on a neighbour's place alone."""
    steps = np.diff(np.arange(k + 1.0) ** (1 + 2 / dimensions))
    weights: Floats = 1 + dimensions / 2 * (1 - steps / k ** (2 / dimensions))
    return weights


def _mean_ranks(rising: Floats) -> Floats:
    """Rank each row's rising values from 1; equal values share the mean of their ranks."""
    places = np.arange(rising.shape[1])
    opens = np.diff(rising, axis=1, prepend=-np.inf) > 0
    closes = np.diff(rising, axis=1, append=np.inf) > 0
    first = np.maximum.accumulate(places * opens, axis=1)
    last = np.minimum.accumulate(np.where(closes, places, places[-1])[:, ::-1], axis=1)[:, ::-1]
    ranks: Floats = (first + last) / 2 + 1
    return ranks


def _weights(name: str, distances: Floats, k: int, dimensions: int) -> Floats:
    near = distances[:, :k]
    if name in _KERNELS:
        beyond = np.maximum(distances[:, min(k, distances.shape[1] - 1), None], _MARGIN)
        return _KERNELS[name](np.clip(near / beyond, _MARGIN, 1 - _MARGIN))
    if name == "rank":
        return k + 1 - _mean_ranks(near)
    return np.tile(_optimal(k, dimensions) if name == "optimal" else np.ones(k), (len(near), 1))


def _first_to_win(outcomes: Ints, votes: Floats) -> Ints:
    """Among the classes with the most votes, choose the one whose last voter is the nearest."""
    rows, k = np.arange(len(outcomes)), outcomes.shape[1]
    last = np.zeros(votes.shape)
    for place in range(k):
        last[rows, outcomes[:, place]] = place
    winners: Ints = (votes * k - last).argmax(axis=1)
    return winners


def _most_neighbors(n_rows: int) -> int:
    return max(n_rows - _SPARE_ROWS, 1)


@frozen(eq=False)
class Neighbors(Model):
    search: NeighborSearch
    y: Any
    n_classes: int
    neighbors: int
    weight_func: str
    mode: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        asked = [self.neighbors] if submodels is None else submodels
        ks = [min(check_whole("neighbors", k), _most_neighbors(len(self.y))) for k in asked]
        count = min(max(ks) + (self.weight_func in _KERNELS), len(self.y))
        queries = check_finite(design.x.dense(), design)
        values = np.empty((len(ks), len(queries), max(self.n_classes, 1)))
        # Equal weights often tie, and then the class is not simply the first most probable.
        may_tie = self.n_classes and self.weight_func == "rectangular"
        classes = np.empty(values.shape[:2], dtype=np.intp) if may_tie else None
        step = max(_BLOCK_CELLS // count, 1)
        for start in range(0, len(queries), step):
            rows = slice(start, start + step)
            distances, positions = self.search.nearest(queries[rows], count)
            outcomes = self.y[positions]
            for candidate, k in enumerate(ks):
                weights = _weights(self.weight_func, distances, k, queries.shape[1])
                totals = self._totals(outcomes[:, :k], weights)
                values[candidate, rows] = totals / weights.sum(axis=1, keepdims=True)
                if classes is not None:
                    classes[candidate, rows] = _first_to_win(outcomes[:, :k], totals)
        return Predictions(values if self.n_classes else values[..., 0], classes)

    def _totals(self, outcomes: Any, weights: Floats) -> Floats:
        if not self.n_classes:
            sums: Floats = (outcomes * weights).sum(axis=1, keepdims=True)
            return sums
        size = len(outcomes) * self.n_classes
        cells: Ints = outcomes + np.arange(0, size, self.n_classes)[:, None]
        votes: Any = np.bincount(cells.ravel(), weights.ravel(), size)
        return np.reshape(votes, (-1, self.n_classes))

    def describe(self) -> str:
        return (
            f"Nearest neighbours ({self.mode}) among {counted(len(self.y), 'row')} and "
            f"{counted(len(self.search.scale), 'predictor')}\n"
            f"Neighbours: {self.neighbors}\nWeight function: {self.weight_func}\n"
            f"Minkowski power: {self.search.power:g}"
        )


@frozen
class Kknn(Engine):
    library: ClassVar[str] = "numpy and scipy"
    submodel: ClassVar[str | None] = "neighbors"

    neighbors: int = whole("neighbors", 5)
    weight_func: str = choice("weight_func", "optimal", WEIGHT_FUNCTIONS)
    dist_power: float = positive("dist_power", 2.0, high=50)

    def fit(self, training: Training) -> Neighbors:
        check_moderate(training)
        x = predictors_of(training)
        k = capped("neighbors", self.neighbors, _most_neighbors(len(x)), counted(len(x), "row"))
        spreads = spreads_of(x)
        # A constant column gets an infinite scale, and so plays no part.
        scale = np.where(spreads > 0, spreads, np.inf)
        search = NeighborSearch(np.ascontiguousarray(x), scale, self.dist_power)
        n_classes, mode = len(training.classes), mode_text(training)
        return Neighbors(search, training.y.copy(), n_classes, k, self.weight_func, mode)
