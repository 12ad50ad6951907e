"""Naive Bayes: the models of R's klaR and naivebayes."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.constant import is_constant
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError
from pytidycv.core.outcome import Predictions
from pytidycv.core.wording import count_noun
from pytidycv.engines.arguments import flag, number, positive
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.classifiers.scores import PresentClasses, prior_field
from pytidycv.engines.inputs import check_class_count, check_moderate, spreads_of

# What both packages put in place of a probability, or naivebayes of a deviation, of zero.
_THRESHOLD = 0.001
# R's `density`: its number of points, and how many bandwidths past the data its two grids reach.
_POINTS = 512
_REACH = 3
_BINNING_REACH = 7


@frozen(eq=False)
class _LevelShares:
    log_shares: Floats

    def log_density(self, values: Floats) -> Floats:
        return self.log_shares.take(values.astype(np.intp))


@frozen(eq=False)
class _NormalDensity:
    mean: float
    spread: float

    def log_density(self, values: Floats) -> Floats:
        return ((values - self.mean) / self.spread) ** 2 / -2 - math.log(self.spread)


@frozen(eq=False)
class _KernelDensity:
    """A density on an even grid. Beyond the grid it keeps the value at its end."""

    grid: Floats
    heights: Floats
    interpolates: bool

    def log_density(self, values: Floats) -> Floats:
        low, high = self.grid[0], self.grid[-1]
        values = values.clip(low, high)
        left = (
            ((values - low) * ((_POINTS - 1) / (high - low))).astype(np.intp).clip(0, _POINTS - 2)
        )
        behind, ahead = values - self.grid[left], self.grid[left + 1] - values
        onward = behind / (behind + ahead) if self.interpolates else behind > ahead
        heights: Floats = self.heights[left] * (1 - onward) + self.heights[left + 1] * onward
        return np.log(heights)


def _bandwidth(values: Floats) -> float:
    """Silverman's rule of thumb, with R's choices for values that are mostly or all the same."""
    ordered = np.sort(values)
    spread = float(values.std(ddof=1)) if not is_constant(ordered[0], ordered[-1]) else 0.0
    low, high = np.interp(
        np.array([0.25, 0.75]) * (len(values) - 1), np.arange(len(values)), ordered
    )
    middle = 0.0 if is_constant(low, high) else float(high - low)
    scale = min(spread, middle / 1.34) or spread or abs(float(values[0])) or 1.0
    return 0.9 * scale * math.pow(len(values), -0.2)


def _estimate_density(values: Floats, smoothness: float, interpolates: bool) -> _KernelDensity:
    """Share each value between its two neighbours on a grid, then smooth the grid."""
    width = smoothness * _bandwidth(values)
    low, high = float(values.min()), float(values.max())
    # The grid's points must differ, even where the values differ only by rounding.
    width = max(width, _POINTS * math.ulp(max(-low, high)))
    spacing = (high - low + 2 * _BINNING_REACH * width) / (_POINTS - 1)
    places = (values - low + _BINNING_REACH * width) / spacing
    left = np.minimum(places.astype(np.intp), _POINTS - 2)
    onward = np.bincount(left, places - left, _POINTS)
    masses = np.bincount(left, minlength=_POINTS) - onward + np.roll(onward, 1)
    bell = np.exp((np.arange(1 - _POINTS, _POINTS) * (spacing / width)) ** 2 / -2)
    smooth = np.convolve(bell, masses, "valid") / (len(values) * width * math.sqrt(2 * math.pi))
    grid = np.linspace(low - _REACH * width, high + _REACH * width, _POINTS)
    heights = np.interp((grid - low + _BINNING_REACH * width) / spacing, np.arange(_POINTS), smooth)
    # Far from every value R's density is rounding noise of about this size.
    return _KernelDensity(grid, heights.clip(math.ulp(1.0) * heights.max()), interpolates)


_Density = _LevelShares | _NormalDensity | _KernelDensity


@frozen(eq=False)
class NaiveBayesModel(Model):
    classes: PresentClasses
    priors: Floats
    # For each predictor, one for each class.
    densities: tuple[tuple[_Density, ...], ...]

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        scores = np.repeat(np.log(self.priors)[:, None], design.n_rows, axis=1)
        with np.errstate(over="ignore"):
            for rows, block in design.x.blocks():
                for values, densities in zip(block, self.densities, strict=True):
                    known = _find_known(values)
                    for score, density in zip(scores[:, rows], densities, strict=True):
                        score[known] += density.log_density(values[known])
        return self.classes.predictions(scores[None])

    def describe(self) -> str:
        kinds = [type(densities[0]) for densities in self.densities]
        words = {
            _KernelDensity: "Kernel densities",
            _NormalDensity: "Normal densities",
            _LevelShares: "Tables of shares",
        }
        lines = [
            f"{word} for {count_noun(kinds.count(kind), 'predictor')}"
            for kind, word in words.items()
            if kind in kinds
        ]
        return "\n".join([*lines, "", self.classes.describe_priors(self.priors)]).lstrip()


def _find_known(values: Floats) -> Ints | slice:
    missing = np.isnan(values)
    return np.flatnonzero(~missing) if missing.any() else slice(None)


@frozen
class Klar(Engine):
    """A missing value costs a row only that predictor, in training and in prediction."""

    indicators = "none"
    takes_missing = True
    # klaR reads a kernel density at the nearest point of its grid.
    interpolates: ClassVar[bool] = False
    # The deviation of a predictor that is constant in a class; None refuses it.
    least_spread: ClassVar[float | None] = None

    smoothness: float = positive("smoothness", 1.0)
    Laplace: float = number("Laplace", 0.0)
    usekernel: bool = flag("usekernel", True)
    prior: tuple[float, ...] | None = prior_field()

    def fit(self, training: Training) -> NaiveBayesModel:
        check_moderate(training)
        check_class_count(training)
        design, classes = training.design, PresentClasses.of(training)
        classes.warn_of_empty()
        by_class = []
        for code, name in zip(classes.present, classes.names, strict=True):
            columns = design.x.take(np.flatnonzero(training.y == code)).dense().T
            by_class.append(
                [self._density(x[_find_known(x)], design, k, name) for k, x in enumerate(columns)]
            )
        counts = np.bincount(training.y)[classes.present].astype(float)
        densities = tuple(zip(*by_class, strict=True))
        return NaiveBayesModel(classes, classes.priors(self.prior, counts), densities)

    def _density(self, values: Floats, design: Design, column: int, name: str) -> _Density:
        levels = ("FALSE", "TRUE") if column in design.booleans else design.levels.get(column)
        if len(values) < (least := 2 if levels is None else 1):
            raise FitError(
                f"Naive Bayes needs {count_noun(least, 'value')} of `{design.names[column]}` in "
                f'each class, but "{name}" has {len(values)}.'
            )
        if levels is not None:
            counts = np.bincount(values.astype(np.intp), minlength=len(levels)) + self.Laplace
            return _LevelShares(np.log(np.where(counts > 0, counts / counts.sum(), _THRESHOLD)))
        if self.usekernel:
            return _estimate_density(values, self.smoothness, self.interpolates)
        spread = float(spreads_of(values[:, None])[0]) or self.least_spread
        if spread is None:
            raise FitError(
                f'`{design.names[column]}` does not vary in the class "{name}", so it has no '
                "normal density. Remove it, make it a category, or set usekernel=True."
            )
        return _NormalDensity(float(values.mean()), spread)


@frozen
class Naivebayes(Klar):
    interpolates: ClassVar[bool] = True
    least_spread: ClassVar[float | None] = _THRESHOLD
