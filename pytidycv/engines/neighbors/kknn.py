"""Weighted nearest neighbours, with the scaling and weight functions of R's kknn."""

from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_whole
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun
from pytidycv.engines.arguments import cap_argument, choice, positive, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import PresentClasses
from pytidycv.engines.inputs import (
    check_finite,
    check_moderate,
    find_classes,
    predictors_of,
    spreads_of,
)

if TYPE_CHECKING:
    from pytidycv.engines.neighbors.search import NeighborSearch

# Distances are kept this far from 0 and from the next neighbour's, so no weight is 0 or infinite.
_MARGIN = 1e-6
# As in parsnip, at least this many training rows are not neighbours.
_SPARE_ROWS = 5
_BLOCK_CELLS = 2**18
# From this many standard deviations away, all rows are equally near.
_FARTHEST = 1e15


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


def _optimal_weights(k: int, dimensions: int) -> Floats:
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


def _weigh_neighbors(name: str, distances: Floats, k: int, dimensions: int) -> Floats:
    near = distances[:, :k]
    if name in _KERNELS:
        beyond = np.maximum(distances[:, min(k, distances.shape[1] - 1), None], _MARGIN)
        return _KERNELS[name](np.clip(near / beyond, _MARGIN, 1 - _MARGIN))
    if name == "rank":
        return k + 1 - _mean_ranks(near)
    by_place = _optimal_weights(k, dimensions) if name == "optimal" else np.ones(k)
    return np.tile(by_place, (len(near), 1))


def _break_ties(shares: Floats, votes: Floats) -> Ints:
    """Among the classes with the most votes, choose the one whose last voter is the nearest."""
    places_after_last = (shares[:, ::-1] > 0).argmax(axis=1)
    leading = votes >= votes.max(axis=1, keepdims=True) - 1e-9
    winners: Ints = np.where(leading, places_after_last, -1).argmax(axis=1)
    return winners


def _most_neighbors(n_rows: int) -> int:
    return max(n_rows - _SPARE_ROWS, 1)


@frozen(eq=False)
class NeighborsModel(Model):
    search: "NeighborSearch"
    centre: Floats
    scale: Floats
    n_rows: int
    classes: PresentClasses | None
    neighbors: int
    weight_func: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        asked = [self.neighbors] if submodels is None else submodels
        ks = [min(check_whole("neighbors", k), _most_neighbors(self.n_rows)) for k in asked]
        count = min(max(ks) + (self.weight_func in _KERNELS), self.n_rows)
        queries = (check_finite(design.x.dense(), design) - self.centre) / self.scale
        queries.clip(-_FARTHEST, _FARTHEST, out=queries)
        values = np.empty((len(ks), len(queries), self.search.totals.shape[1]))
        winners = np.empty(values.shape[:2], dtype=np.intp)
        # Equal weights often tie, and then the class is not simply the first most probable.
        may_tie = self.classes is not None and self.weight_func == "rectangular"
        step = max(_BLOCK_CELLS // (count * values.shape[2]), 1)
        for start in range(0, len(queries), step):
            rows = slice(start, start + step)
            distances, means = self.search.find(queries[rows], count)
            for candidate, k in enumerate(ks):
                weights = _weigh_neighbors(self.weight_func, distances, k, queries.shape[1])
                totals = (weights[:, None] @ means[:, :k])[:, 0]
                values[candidate, rows] = totals / weights.sum(axis=1, keepdims=True)
                if may_tie:
                    winners[candidate, rows] = _break_ties(means[:, :k], totals)
        if self.classes is None:
            return Predictions(values[..., 0])
        shares = self.classes.spread(np.moveaxis(values, -1, 0))
        return Predictions(shares, self.classes.present[winners] if may_tie else None)

    def describe(self) -> str:
        mode = "regression" if self.classes is None else "classification"
        return (
            f"Nearest neighbours ({mode}) among {count_noun(self.n_rows, 'row')} and "
            f"{count_noun(len(self.scale), 'predictor')}\n"
            f"Neighbours: {self.neighbors}\nWeight function: {self.weight_func}\n"
            f"Minkowski power: {self.search.power:g}"
        )


@frozen
class Kknn(Engine):
    library = "numba"
    submodel = "neighbors"

    neighbors: int = whole("neighbors", 5)
    weight_func: str = choice("weight_func", "optimal", WEIGHT_FUNCTIONS)
    dist_power: float = positive("dist_power", 2.0, high=50)

    def fit(self, training: Training) -> NeighborsModel:
        from pytidycv.engines.neighbors.search import NeighborSearch

        check_moderate(training)
        classes, x, y = find_classes(training), predictors_of(training), training.y[:, None]
        k = cap_argument("neighbors", self.neighbors, len(x), "row", _most_neighbors(len(x)))
        centre, spreads = x.mean(axis=0), spreads_of(x)
        # A constant column gets an infinite scale, and so plays no part.
        scale = np.where(spreads > 0, spreads, np.inf)
        x -= centre
        x /= scale
        targets = y if classes is None else (y == classes.present).astype(float)
        search = NeighborSearch.of(x, targets, self.dist_power)
        return NeighborsModel(search, centre, scale, len(x), classes, k, self.weight_func)
