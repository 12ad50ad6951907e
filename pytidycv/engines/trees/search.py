"""Asks scikit-learn for the splits that rpart would choose.

scikit-learn splits only numbers, in single precision. So it is given ranks in place of values,
and for a factor either a 0/1 column for each subset of its levels or the levels in order of
their outcome. Only the division of rows is taken from it; cuts are found in the real values.
"""

from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.engines.trees.splits import (
    LEFT,
    ROUNDING,
    Split,
    cut_between,
    level_totals,
    split_of_levels,
)

# A factor with more levels than this at a node is put in order, which is exact at that node alone.
_MOST_LEVELS = 5
# With three classes or more no order is exact, so more subsets are worth trying.
_MOST_LEVELS_MULTICLASS = 8
_MOST_SUBSET_CELLS = 2**25
# Down to this depth the order is learned at every node; below it, once for each branch.
_REORDER_DEPTH = 6
# A node with this many rows is grown a few levels at a time, as most branches end early.
_LARGE_NODE = 20_000
_STAGE_DEPTH = 3


@frozen(eq=False)
class _Branch:
    """A tree that scikit-learn grew, on some of the rows."""

    features: NDArray[np.float32]
    # The predictor behind each of the features.
    sources: Ints
    feature: list[int]
    threshold: list[float]
    children: list[tuple[int, int]]


@frozen(eq=False)
class Lead:
    """Where in a grown branch a node's split is to be found."""

    branch: _Branch
    node: int
    # The node's rows among the branch's.
    positions: Ints
    levels_left: int


@frozen(eq=False)
class Found:
    split: Split
    # For the left child and the right one, where scikit-learn has already been there.
    leads: tuple[Lead | None, Lead | None] = (None, None)


def _ranks(x: Floats) -> NDArray[np.float32]:
    ranks = np.empty(x.shape, dtype=np.float32, order="F")
    for values, out in zip(x.T, ranks.T, strict=True):
        out[:] = np.unique(values, return_inverse=True)[1]
    return ranks


class SplitSearch:
    """Finds the best split of a node's rows."""

    def __init__(
        self,
        x: Floats,
        targets: Floats,
        weights: Floats,
        factors: dict[int, int],
        criterion: str,
        limits: dict[str, int],
    ) -> None:
        self.x, self.targets, self.weights, self.factors = x, targets, weights, factors
        self.criterion, self.limits = criterion, limits
        self.ranks = _ranks(x)
        self.gappy = [int(column) for column in np.flatnonzero(np.isnan(x).any(axis=0))]

    def impurity(self, rows: Ints) -> float:
        """Measure how mixed rows are, in units that add up over nodes."""
        targets, weights = self.targets[rows], self.weights[rows]
        total = weights.sum()
        means = weights @ targets / total
        if self.criterion == "entropy":
            return float(-total * means[means > 0] @ np.log(means[means > 0]))
        return float(weights @ ((targets - means) ** 2).sum(axis=1))

    def gain(self, split: Split, rows: Ints) -> float:
        """Measure the fall in impurity among the rows that a split can place."""
        sides = split.sides(self.x, rows)
        parts = self.impurity(rows[sides < 0]) + self.impurity(rows[sides > 0])
        return self.impurity(rows[sides != 0]) - parts

    def best(self, rows: Ints, lead: Lead | None, depth: int, max_depth: int) -> Found | None:
        if lead is not None:
            return self._follow(lead, rows)
        present = {column: rows[~np.isnan(self.x[rows, column])] for column in self.gappy}
        present = {column: some for column, some in present.items() if len(some) < len(rows)}
        complete = [column for column in range(self.x.shape[1]) if column not in present]
        if not present:
            return self._grow(rows, complete, depth, max_depth - depth)
        # rpart judges each predictor on the rows that have it.
        trials = [(rows, complete), *((some, [column]) for column, some in present.items())]
        stumps = (self._grow(some, columns, depth, 1) for some, columns in trials)
        splits = sorted((each.split for each in stumps if each), key=lambda split: split.column)
        if not splits:
            return None
        gains = np.array([self.gain(split, rows) for split in splits])
        return Found(splits[np.argmax(gains >= gains.max() * (1 - ROUNDING))])

    def _level_codings(self, rows: Ints, column: int) -> tuple[Floats, bool]:
        """Give values for each level, shaped (features, levels); and if they are all subsets."""
        codes, n_levels = self.x[rows, column], self.factors[column]
        weights = self.weights[rows]
        sizes = level_totals(codes, n_levels, weights)
        present, n_targets = np.flatnonzero(sizes), self.targets.shape[1]
        most = _MOST_LEVELS_MULTICLASS if n_targets > 2 else _MOST_LEVELS
        if len(present) <= most and len(rows) << len(present) <= _MOST_SUBSET_CELLS:
            subsets = np.arange(1, 2 ** (len(present) - 1))
            coding = np.zeros((len(subsets), n_levels))
            coding[:, present] = subsets[:, None] >> np.arange(len(present)) & 1
            return coding, True
        targets = self.targets[rows, : 1 if n_targets == 2 else None]
        totals = np.array([level_totals(codes, n_levels, weights * each) for each in targets.T])
        means = totals / np.where(sizes > 0, sizes, 1)
        return means.argsort(axis=1, kind="stable").argsort(axis=1).astype(float), False

    def _grow(self, rows: Ints, columns: list[int], depth: int, levels: int) -> Found | None:
        if not columns or len(rows) < 2 * self.limits["min_samples_leaf"]:
            return None
        if len(rows) >= _LARGE_NODE:
            levels = min(levels, _STAGE_DEPTH)
        blocks = []
        for column in columns:
            if column in self.factors:
                coding, exhaustive = self._level_codings(rows, column)
                blocks.append(coding.astype(np.float32)[:, self.x[rows, column].astype(np.intp)])
                levels = levels if exhaustive or depth >= _REORDER_DEPTH else 1
            else:
                blocks.append(self.ranks[:, column].take(rows)[None])
        features = np.concatenate(blocks).T
        if not features.size:
            return None
        tree = self._fit(features, rows, levels)
        sources = np.repeat(columns, [len(block) for block in blocks])
        children = list(zip(tree.children_left.tolist(), tree.children_right.tolist(), strict=True))
        branch = _Branch(
            features, sources, tree.feature.tolist(), tree.threshold.tolist(), children
        )
        return self._follow(Lead(branch, 0, np.arange(len(rows)), levels), rows)

    def _fit(self, features: NDArray[np.float32], rows: Ints, levels: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        targets, weights = self.targets[rows], self.weights[rows]
        settings = {**self.limits, "max_depth": levels, "random_state": 0}
        if levels == 1:
            # The node is large enough, even if few of its rows have this predictor.
            settings["min_samples_split"] = 2
        if targets.shape[1] > 2 or self.criterion == "entropy":
            grower = DecisionTreeClassifier(criterion=self.criterion, **settings)
            y = targets.argmax(axis=1)
        else:
            # Between two classes, Gini impurity is the squared error of a 0/1 outcome.
            grower, y = DecisionTreeRegressor(**settings), targets[:, 0] - targets[0, 0]
            y /= np.abs(y).max() or 1
        return grower.fit(features, y, sample_weight=weights, check_input=False).tree_

    def _follow(self, lead: Lead, rows: Ints) -> Found | None:
        branch, node = lead.branch, lead.node
        if (feature := branch.feature[node]) < 0:
            return None
        left = branch.features[:, feature].take(lead.positions) <= branch.threshold[node]
        right = ~left
        split = self._first_split(rows[left], rows[right], branch, lead.positions, left)
        if lead.levels_left == 1:
            return Found(split)
        low, high = branch.children[node]
        return Found(
            split,
            (
                Lead(branch, low, lead.positions[left], lead.levels_left - 1),
                Lead(branch, high, lead.positions[right], lead.levels_left - 1),
            ),
        )

    def _first_split(
        self, left_rows: Ints, right_rows: Ints, branch: _Branch, positions: Ints, left: Bools
    ) -> Split:
        """Split on the first predictor that divides the rows this way, as rpart does in a tie."""
        features = branch.features.T
        low, high = features.take(positions[left], axis=1), features.take(positions[~left], axis=1)
        rising, falling = low.max(axis=1) < high.min(axis=1), high.max(axis=1) < low.min(axis=1)
        first = (rising | falling).argmax()
        column = int(branch.sources[first])
        on_left, on_right = self.x[:, column].take(left_rows), self.x[:, column].take(right_rows)
        if column in self.factors:
            goes_left, goes_right = (
                np.bincount(codes.astype(np.intp), minlength=self.factors[column]) > 0
                for codes in (on_left, on_right)
            )
            return split_of_levels(column, goes_left, goes_left | goes_right)
        if rising[first]:
            return Split(column, cut_between(on_left.max(), on_right.min()), LEFT)
        return Split(column, cut_between(on_right.max(), on_left.min()), -LEFT)
