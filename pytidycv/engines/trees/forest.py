"""A grown random forest: its predictions, out-of-bag error and importance."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.arrays import Floats
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import number_text
from pytidycv.engines.base import SEEDS, Model, Training
from pytidycv.engines.inputs import copy_training, predictors_of
from pytidycv.engines.outputs import describe_fit, importance_table, tree_counts
from pytidycv.engines.trees.bags import TreeSamples
from pytidycv.engines.trees.descent import add_predictions, measure_permutations
from pytidycv.engines.trees.forest_engines import ForestSettings
from pytidycv.engines.trees.growth import GrownTrees, grow_trees
from pytidycv.engines.trees.layout import LEAF, GrowthRules
from pytidycv.engines.trees.ranking import (
    order_levels,
    outcome_unit,
    rank_rows,
    recode_levels,
    unordered_factors,
)

# Rows predicted at once: enough to pay for reading a tree, few enough to stay in the cache.
_BLOCK_ROWS = 2**13
_ALL_ROWS = np.empty((0, 0), np.int64)


def _map_in_threads(work: Callable[[Any], Any], items: Iterable[Any], threads: int) -> list[Any]:
    if threads == 1:
        return list(map(work, items))
    from joblib import Parallel, delayed

    # To ranger, 0 threads means all of them.
    pool = Parallel(threads or -1, backend="threading")
    return list(pool(delayed(work)(item) for item in items))


def grow_forest(settings: ForestSettings, bags: TreeSamples, training: Training) -> "Forest":
    """Grow a tree on each bag. A batch's draws depend only on the seed and its place."""
    x, factors = predictors_of(training), unordered_factors(training.design)
    places = order_levels(training, x, factors) if settings.factors == "order" else {}
    subsets = factors if settings.factors == "partition" else []
    data = rank_rows(training, recode_levels(x, places), subsets)
    if settings.class_weights is not None:
        data = data._replace(class_scales=np.sqrt(settings.class_weights))
    rules = GrowthRules(
        mtry=settings.mtry,
        max_depth=settings.max_depth,
        min_split=settings.min_n + 1.0,
        min_bucket=float(settings.min_bucket),
        random_cuts=settings.random_cuts,
        votes=settings.votes,
    )

    def grow_batch(start: int) -> GrownTrees:
        seed = np.random.SeedSequence([bags.seed, start]).generate_state(1, np.uint64)[0]
        batch = grow_trees(data, rules, bags.draw_batch(start), int(seed))
        if settings.votes and len(training.classes) == 2:
            # A leaf's share of the first class becomes a vote: 0, 1, or a half in a tie.
            cuts, is_leaf = batch.splits["cut"], batch.splits["column"] == LEAF
            first, second = settings.class_weights or (1, 1)
            cuts[is_leaf] = (np.sign(cuts[is_leaf] - second / (first + second)) + 1) / 2
        return batch

    batches = _map_in_threads(grow_batch, bags.batch_starts, settings.threads)
    unit = outcome_unit(training)
    return Forest(settings, copy_training(training), places, bags, tuple(batches), unit)


@frozen(eq=False)
class Forest(Model):
    settings: ForestSettings
    # Kept to work out the out-of-bag error and importance when they are asked for.
    training: Training
    # For each factor that was put in order of its outcome, each level's place.
    places: dict[int, Floats]
    bags: TreeSamples
    # Their leaves hold the mean outcome in this unit; between two classes, the first one's share.
    batches: tuple[GrownTrees, ...]
    unit: float

    def _read_predictors(self, design: Design) -> Floats:
        return np.ascontiguousarray(recode_levels(design.x.dense(), self.places))

    def _make_totals(self, *shape: int) -> Floats:
        n_classes = len(self.training.classes)
        return np.zeros((*shape, n_classes if n_classes > 2 else 1))

    def _to_values(self, means: Floats) -> Floats:
        """Turn means of leaves into numbers, or into a probability for every class."""
        if len(self.training.classes) == 2:
            return np.concatenate([means, 1 - means], axis=-1)
        return means if self.training.classes else means[..., 0] * self.unit

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        counts, step = tree_counts(submodels, self.bags.n_trees), self.bags.batch_starts.step
        x, means = self._read_predictors(design), self._make_totals(len(counts), design.n_rows)

        def predict_block(start: int) -> None:
            block = x[start : start + _BLOCK_ROWS]
            totals, done = self._make_totals(len(block)), 0
            for candidate in np.argsort(counts):
                while done < counts[candidate]:
                    batch, first = self.batches[done // step], done % step
                    roots = batch.roots[first : first + counts[candidate] - done]
                    add_predictions(block, roots, batch.splits, batch.entries, _ALL_ROWS, totals)
                    done += len(roots)
                means[candidate, start : start + _BLOCK_ROWS] = totals / done

        _map_in_threads(predict_block, range(0, len(x), _BLOCK_ROWS), self.settings.threads)
        return Predictions(self._to_values(means))

    def advance(self, stream: Stream, design: Design) -> None:
        if self.settings.draws_to_predict:
            stream.sample(SEEDS, 1)

    @cached_property
    def prediction_error(self) -> float:
        """The error of each training row's prediction by the trees that did not see it."""
        x = self._read_predictors(self.training.design)
        totals, n_trees = self._make_totals(len(x)), np.zeros(len(x))
        for batch, draws in zip(self.batches, self.bags.draw_batches(), strict=True):
            add_predictions(x, batch.roots, batch.splits, batch.entries, draws, totals)
            n_trees += (draws == 0).sum(axis=0)
        if not len(rows := np.flatnonzero(n_trees)):
            return math.nan
        values, y = self._to_values(totals[rows] / n_trees[rows, None]), self.training.y[rows]
        if not self.training.classes:
            return float(np.mean((y - values) ** 2))
        if self.settings.votes:
            return float(np.mean(values.argmax(axis=1) != y))
        return float(np.mean((1 - values[np.arange(len(rows)), y]) ** 2))

    def describe(self) -> str:
        error, y, classifies = self.prediction_error, self.training.y, bool(self.training.classes)
        measure = ("misclassified" if self.settings.votes else "Brier") if classifies else "MSE"
        lines = [
            describe_fit("Random forest", self.training),
            f"Trees: {self.bags.n_trees:,}",
            f"Predictors tried at each split: {self.settings.mtry}",
            f"Target node size: {self.settings.min_n}",
            f"Out-of-bag error ({measure}): {number_text(error, 4)}",
        ]
        if not classifies and np.ptp(y):
            lines.append(f"Out-of-bag R squared: {number_text(1 - error / y.var(ddof=1), 4)}")
        return "\n".join(lines)

    def importance(self) -> "pd.Series[float]":
        names, n_trees = self.training.design.names, self.bags.n_trees
        if self.settings.importance == "impurity":
            # Between two classes, Gini impurity is twice the squared error.
            unit = 2 if len(self.training.classes) == 2 else self.unit**2
            return importance_table(self._sum_gains() * unit / n_trees, names)
        totals, squares = self._sum_error_rises()
        if self.settings.importance == "permutation":
            return importance_table(totals * self.unit**2 / n_trees, names)
        spreads = np.sqrt(np.maximum(squares - totals**2 / n_trees, 0))
        return importance_table(totals / np.where(spreads > 0, spreads, n_trees), names)

    def _sum_gains(self) -> Floats:
        totals = np.zeros(len(self.training.design.names) + 1)
        for batch in self.batches:
            totals += np.bincount(batch.splits["column"] - LEAF, batch.splits["gain"], len(totals))
        return totals[1:]

    def _sum_error_rises(self) -> tuple[Floats, Floats]:
        """Add up each tree's rise in out-of-bag error when a column is shuffled, and its square."""
        x, y = self._read_predictors(self.training.design), self.training.y
        truth = (y == 0) * 1.0 if len(self.training.classes) == 2 else y / self.unit
        totals, squares = np.zeros((2, x.shape[1]))
        state = np.random.SeedSequence([self.bags.seed, 0, 1]).generate_state(1, np.uint64)
        for batch, bags in zip(self.batches, self.bags.draw_batches(), strict=True):
            columns = np.split(batch.splits["column"], batch.roots[1:])
            for root, used, draws in zip(batch.roots, columns, bags, strict=True):
                rises, rows = np.zeros(len(totals)), np.flatnonzero(draws == 0)
                rises[used[used != LEAF]] = 1
                measure_permutations(
                    x, truth, rows, root, batch.splits, batch.entries, state, rises
                )
                totals += rises
                squares += rises**2
        return totals, squares
