"""Random forests with the defaults of R's ranger, made of scikit-learn's trees."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from attrs import field, frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Floats, Ints
from pytidycv.core.checks import check_choice
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import counted, number_text
from pytidycv.engines.arguments import (
    LARGEST_COUNT,
    capped,
    choice,
    flag,
    positive,
    whole,
)
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import (
    SinglePrecision,
    check_moderate,
    own_training,
    predictors_of,
    targets_of,
)
from pytidycv.engines.outputs import importance_table, mode_text, size_text, tree_counts
from pytidycv.engines.trees.splits import level_totals, unordered_factors

MOST_TREES = 1_000_000
# Rows predicted at once: enough to pay for the calls, few enough to stay in the cache.
_BLOCK_ROWS = 2**15


def _in_threads(work: Callable[[Any], Any], items: Iterable[Any], threads: int) -> list[Any]:
    from joblib import Parallel, delayed

    # To ranger, 0 threads means all of them.
    pool = Parallel(threads or -1, backend="threading")
    return list(pool(delayed(work)(item) for item in items))


@frozen(eq=False)
class _Coding:
    """Turns a design into the numbers that the trees split."""

    # For each factor that is put in order of its outcome: each level's place, then NaN for gaps.
    places: dict[int, Floats]
    precision: SinglePrecision

    def convert(self, design: Design) -> NDArray[np.float32]:
        x = design.x.dense()
        for column, places in self.places.items():
            x[:, column] = places[np.fmin(x[:, column], len(places) - 1).astype(np.intp)]
        return self.precision.convert(x)


def _level_places(codes: Floats, n_levels: int, targets: Floats) -> Floats:
    """Order levels by mean outcome; among classes, along the shares' principal component."""
    sizes = level_totals(codes, n_levels, np.ones(len(codes)))
    totals = np.column_stack([level_totals(codes, n_levels, each) for each in targets.T])
    deviations = (totals - sizes[:, None] * targets.mean(axis=0)) / np.maximum(sizes, 1)[:, None]
    direction = np.linalg.eigh((deviations.T * sizes) @ deviations)[1][:, -1]
    return np.append((deviations @ direction).argsort(kind="stable").argsort(), np.nan)


@frozen(eq=False)
class _Bags:
    """Each tree's sample of rows. It depends only on the seed and the tree's place."""

    seed: int
    n_rows: int
    size: int
    replace: bool
    chances: Floats | None

    def counts(self, tree: int) -> Ints:
        stream = np.random.default_rng([self.seed, tree])
        drawn = stream.choice(self.n_rows, self.size, self.replace, self.chances, shuffle=False)
        return np.bincount(drawn, minlength=self.n_rows)


@frozen(eq=False)
class Forest(Model):
    engine: "Ranger"
    # Kept to work out the out-of-bag error and importance when they are asked for.
    training: Training
    coding: _Coding
    bags: _Bags
    # scikit-learn's fitted trees, and what each node of each predicts.
    trees: tuple[Any, ...]
    values: tuple[Floats, ...]
    mtry: int
    min_n: int

    def _by_tree(self, tree: int, x: NDArray[np.float32]) -> Floats:
        leaves: Ints = self.trees[tree].tree_.apply(x)
        return self.values[tree].take(leaves, axis=0)

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        counts = tree_counts(submodels, len(self.trees))
        x = self.coding.convert(design)
        means = np.empty((len(counts), len(x), self.values[0].shape[1]))

        def predict_block(start: int) -> None:
            rows = slice(start, start + _BLOCK_ROWS)
            block, total, done = np.ascontiguousarray(x[rows]), np.zeros_like(means[0, rows]), 0
            for candidate in np.argsort(counts):
                for tree in range(done, counts[candidate]):
                    total += self._by_tree(tree, block)
                done = counts[candidate]
                means[candidate, rows] = total / done

        _in_threads(predict_block, range(0, len(x), _BLOCK_ROWS), self.engine.num_threads)
        return Predictions(means if self.training.classes else means[..., 0])

    def _out_of_bag(self) -> Iterator[tuple[int, Ints, NDArray[np.float32]]]:
        x = self.coding.convert(self.training.design)
        for tree in range(len(self.trees)):
            if len(rows := np.flatnonzero(self.bags.counts(tree) == 0)):
                yield tree, rows, x[rows]

    def _error(self, predictions: Floats, rows: Ints) -> float:
        """Give the mean squared error of a number, or of the true class's probability."""
        y = self.training.y[rows]
        if self.training.classes:
            return float(np.mean((1 - predictions[np.arange(len(rows)), y]) ** 2))
        return float(np.mean((y - predictions[:, 0]) ** 2))

    @cached_property
    def prediction_error(self) -> float:
        """The error of each training row's prediction by the trees that did not see it."""
        totals = np.zeros((self.bags.n_rows, self.values[0].shape[1]))
        votes = np.zeros(self.bags.n_rows)
        for tree, rows, x in self._out_of_bag():
            totals[rows] += self._by_tree(tree, x)
            votes[rows] += 1
        rows = np.flatnonzero(votes)
        return self._error(totals[rows] / votes[rows, None], rows) if len(rows) else math.nan

    def describe(self) -> str:
        error, classifies = self.prediction_error, bool(self.training.classes)
        lines = [
            f"Random forest ({mode_text(self.training)}) on {size_text(self.training)}",
            f"Trees: {len(self.trees):,}",
            f"Predictors tried at each split: {self.mtry}",
            f"Target node size: {self.min_n}",
            f"Out-of-bag error ({'Brier' if classifies else 'MSE'}): {number_text(error, 4)}",
        ]
        if not classifies and np.ptp(self.training.y):
            explained = 1 - error / self.training.y.var(ddof=1)
            lines.append(f"Out-of-bag R squared: {number_text(explained, 4)}")
        return "\n".join(lines)

    def _permutation_totals(self) -> Floats:
        totals = np.zeros(len(self.training.design.names))
        stream = np.random.default_rng([self.bags.seed, MOST_TREES])
        for tree, rows, x in self._out_of_bag():
            error, features = self._error(self._by_tree(tree, x), rows), self.trees[tree].tree_
            for column in np.unique(features.feature[features.feature >= 0]):
                original = x[:, column].copy()
                x[:, column] = stream.permutation(original)
                totals[column] += self._error(self._by_tree(tree, x), rows) - error
                x[:, column] = original
        return totals

    def _impurity_totals(self) -> Floats:
        totals = np.zeros(len(self.training.design.names))
        for tree, values in zip((each.tree_ for each in self.trees), self.values, strict=True):
            parents = np.flatnonzero(tree.feature >= 0)
            for children in (tree.children_left[parents], tree.children_right[parents]):
                moved = ((values[children] - values[parents]) ** 2).sum(axis=1)
                gains = tree.weighted_n_node_samples[children] * moved
                totals += np.bincount(tree.feature[parents], gains, len(totals))
        return totals

    def importance(self) -> "pd.Series[float]":
        permuted = self.engine.importance == "permutation"
        totals = self._permutation_totals() if permuted else self._impurity_totals()
        return importance_table(totals / len(self.trees), self.training.design.names)


def _node_values(tree: Any, min_n: int) -> Floats:
    """Give what each node predicts, once splits of `min_n` drawn rows or fewer are undone.

    ranger counts a row as often as it was drawn, and scikit-learn counts it once.
    """
    values: Floats = tree.value[:, 0].copy()
    left, right = tree.children_left, tree.children_right
    small = np.flatnonzero((tree.weighted_n_node_samples <= min_n) & (left >= 0))
    while len(small):
        values[left[small]] = values[right[small]] = values[small]
        small = np.concatenate([left[small], right[small]])
        small = small[left[small] >= 0]
    return values


def _factor_handling(value: object) -> str:
    if isinstance(value, bool):
        return "order" if value else "ignore"
    return check_choice("respect_unordered_factors", value, ["ignore", "order"])


@frozen
class Ranger(Engine):
    library: ClassVar[str] = "scikit-learn"
    indicators: ClassVar[Literal["traditional", "one_hot", "none"]] = "none"
    takes_missing: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    draws: ClassVar[bool] = True
    submodel: ClassVar[str | None] = "trees"

    mtry: int | None = whole("mtry")
    trees: int = whole("trees", 500, high=MOST_TREES)
    min_n: int | None = whole("min_n")
    importance: str = choice("importance", "none", ["none", "impurity", "permutation"])
    min_bucket: int = whole("min_bucket", 1, high=LARGEST_COUNT)
    max_depth: int = whole("max_depth", 0, low=0, high=LARGEST_COUNT)
    replace: bool = flag("replace", True)
    sample_fraction: float | None = positive("sample_fraction", high=1)
    splitrule: str | None = choice("splitrule", None, ["variance", "gini", "extratrees"])
    respect_unordered_factors: str = field(default="ignore", converter=_factor_handling)
    num_threads: int = whole("num_threads", 1, low=0, high=1024)
    seed: int | None = whole("seed", low=0)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    verbose: Any = None
    keep_inbag: Any = None
    oob_error: Any = None
    probability: Any = None

    def advance(self, stream: Stream, training: Training) -> None:
        if self.seed is None:
            Engine.advance(self, stream, training)

    def _bags(self, training: Training) -> _Bags:
        n_rows, weights = training.design.n_rows, training.weights
        size = max(int(n_rows * (self.sample_fraction or (1 if self.replace else 0.632))), 1)
        seed = training.seed if self.seed is None else self.seed
        chances = None if weights is None else weights / weights.sum()
        return _Bags(seed, n_rows, size, self.replace, chances)

    def _coding(self, training: Training) -> _Coding:
        x, places = predictors_of(training), {}
        if self.respect_unordered_factors == "order":
            for column, n_levels in unordered_factors(training.design).items():
                places[column] = _level_places(x[:, column], n_levels, targets_of(training))
        return _Coding(places, SinglePrecision.of(x))

    def fit(self, training: Training) -> Forest:
        from sklearn import config_context
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        check_moderate(training, predictors=False)
        coding, bags = self._coding(training), self._bags(training)
        x, n_classes = coding.convert(training.design), len(training.classes)
        n_rows, n_columns = x.shape
        mtry, min_n = math.isqrt(n_columns), 10 if n_classes else 5
        if self.mtry is not None:
            mtry = capped("mtry", self.mtry, n_columns, counted(n_columns, "predictor"))
        if self.min_n is not None:
            min_n = capped("min_n", self.min_n, n_rows, counted(n_rows, "row"))
        settings = {
            "splitter": "random" if self.splitrule == "extratrees" else "best",
            "max_features": mtry,
            "max_depth": self.max_depth or None,
            "min_samples_split": max(round((min_n + 1) * (0.632 if self.replace else 1)), 2),
            "min_weight_fraction_leaf": min((self.min_bucket - 0.5) / bags.size, 0.5),
        }
        y, present = training.y, np.unique(training.y) if n_classes else np.arange(1)
        centre, unit = (0.0, 1.0) if n_classes else (y.mean(), np.ptp(y) or 1.0)
        y = y if n_classes else (y - centre) / unit
        has_gaps = bool(np.isnan(x).any())

        def grow(place: int) -> tuple[Any, Floats]:
            seed = (bags.seed * MOST_TREES + place) % 2**32
            grower = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
            tree = grower(random_state=seed, **settings)
            tree.fit(x, y, sample_weight=bags.counts(place).astype(float), check_input=has_gaps)
            values = np.zeros((tree.tree_.node_count, max(n_classes, 1)))
            values[:, present] = _node_values(tree.tree_, min_n) * unit + centre
            return tree, values

        with config_context(skip_parameter_validation=True):
            grown = _in_threads(grow, range(self.trees), self.num_threads)
        trees, values = zip(*grown, strict=True)
        return Forest(self, own_training(training), coding, bags, trees, values, mtry, min_n)
