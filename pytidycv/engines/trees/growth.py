"""Grows a tree by rpart's rules, prunes it, and sends rows down it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from attrs import define, field, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError
from pytidycv.engines.base import Training
from pytidycv.engines.inputs import predictors_of, targets_of
from pytidycv.engines.trees.search import Lead, SplitSearch
from pytidycv.engines.trees.splits import (
    ROUNDING,
    Sides,
    Split,
    fill_sides,
    surrogates_of,
    unordered_factors,
)


@frozen
class Rules:
    cost_complexity: float
    tree_depth: int
    min_n: int
    minbucket: int
    maxsurrogate: int
    # scikit-learn's name for it.
    criterion: str


@define(eq=False)
class Node:
    # rpart's numbering: the children of node i are 2i and 2i + 1.
    number: int
    n: int
    weight: float
    # The mean outcome, or the share of each class.
    value: Floats
    # The squared error, or the weight of the misclassified rows.
    risk: float
    split: Split | None = None
    # Found when a gap first needs them.
    surrogates: list[tuple[Split, float]] | None = None
    # Where training rows go that no split can place; 0 if the sides are equal, and they stay.
    majority: int = 0

    @property
    def depth(self) -> int:
        return self.number.bit_length() - 1


@frozen(eq=False)
class GrownTree:
    rules: Rules
    # Kept to find surrogate splits and importance when they are asked for.
    training: Training
    # By number, parents first. Pruning removes none: `kept` says which stay split.
    nodes: dict[int, Node] = field(factory=dict, repr=False)

    @cached_property
    def search(self) -> SplitSearch:
        training, weights, rules = self.training, self.training.weights, self.rules
        return SplitSearch(
            predictors_of(training),
            targets_of(training),
            np.ones(training.design.n_rows) if weights is None else weights,
            unordered_factors(training.design),
            rules.criterion,
            {"min_samples_split": rules.min_n, "min_samples_leaf": rules.minbucket},
        )

    def _node_of(self, number: int, rows: Ints) -> Node:
        targets, weights = self.search.targets.take(rows, axis=0), self.search.weights.take(rows)
        weight, totals = weights.sum(), weights @ targets
        value = totals / weight
        if self.training.classes:
            return Node(number, len(rows), weight, value, weight - totals.max())
        return Node(number, len(rows), weight, value, weights @ (targets[:, 0] - value[0]) ** 2)

    def _price(self, cost_complexity: Any) -> Any:
        """Give the fall in risk that a split must beat."""
        return (cost_complexity * (1 + ROUNDING) + ROUNDING**1.5) * self.nodes[1].risk

    @cached_property
    def _root_rows(self) -> Ints:
        rows = np.flatnonzero(~np.isnan(self.search.x).all(axis=1))
        if not len(rows):
            raise FitError("There are no rows to fit: every predictor is missing in every row.")
        return rows

    def grow(self) -> None:
        search, max_depth = self.search, self.rules.tree_depth
        self.nodes[1] = self._node_of(1, self._root_rows)
        price = self._price(self.rules.cost_complexity)
        order = np.arange(search.targets.shape[1]) + 1.0
        waiting: list[tuple[Node, Ints, Lead | None]] = [(self.nodes[1], self._root_rows, None)]
        while waiting:
            node, rows, lead = waiting.pop()
            small = node.n < self.rules.min_n
            if small or node.risk <= price or node.depth >= max_depth:
                continue
            if (found := search.best(rows, lead, node.depth, max_depth)) is None:
                continue
            node.split, leads = found.split, found.leads
            sides = node.split.sides(search.x, rows)
            parts = [rows[sides < 0], rows[sides > 0]]
            children = [self._node_of(0, part) for part in parts]
            # The side with the lower outcome is the left one.
            if children[0].value @ order > children[1].value @ order:
                node.split, sides = node.split.flipped(), -sides
                parts, children, leads = parts[::-1], children[::-1], leads[::-1]
            node.majority = int(np.sign(children[1].weight - children[0].weight))
            if children[0].n + children[1].n < node.n:
                fill_sides(sides, self._surrogates(node, rows), search.x, rows)
                sides[sides == 0] = node.majority
                parts = [rows[sides < 0], rows[sides > 0]]
                children = [self._node_of(0, part) for part in parts]
            for offset, child in enumerate(children):
                child.number = 2 * node.number + offset
                self.nodes[child.number] = child
                waiting.append((child, parts[offset], leads[offset]))

    def _surrogates(self, node: Node, rows: Ints | None = None) -> list[tuple[Split, float]]:
        if node.surrogates is None:
            assert node.split is not None
            search, rows = self.search, self._training_rows[node.number] if rows is None else rows
            found = surrogates_of(node.split, search.x, rows, search.weights, search.factors)
            node.surrogates = found[: self.rules.maxsurrogate]
        return node.surrogates

    def _larger_side(self, node: Node) -> int:
        """Say where new rows go that no split can place: by count, not weight, as in rpart."""
        return int(np.sign(self.nodes[2 * node.number + 1].n - self.nodes[2 * node.number].n))

    def _descend(
        self, x: Floats, rows: Ints, splitting: Mapping[int, Bools], *, new: bool
    ) -> Iterator[tuple[Node, Ints, Sides | None]]:
        """Yield each node that some rows reach, with those rows and where they go from there."""
        waiting = [(1, rows)]
        while waiting:
            number, rows = waiting.pop()
            node, sides = self.nodes[number], None
            if node.split is not None and number in splitting:
                sides = node.split.sides(x, rows)
                if not sides.all():
                    fill_sides(sides, self._surrogates(node), x, rows)
                    sides[sides == 0] = self._larger_side(node) if new else node.majority
                children = (2 * number, rows[sides < 0]), (2 * number + 1, rows[sides > 0])
                waiting.extend(child for child in children if len(child[1]))
            yield node, rows, sides

    @cached_property
    def _training_rows(self) -> dict[int, Ints]:
        visits = self._descend(self.search.x, self._root_rows, self.kept, new=False)
        return {node.number: rows for node, rows, sides in visits if sides is not None}

    def _splitting(self, cost_complexities: Floats) -> dict[int, Bools]:
        """Prune: for each node that some value leaves split, mark the values that do."""
        prices = self._price(cost_complexities)
        costs: dict[int, Floats] = {}
        worth: dict[int, Bools] = {}
        for number, node in reversed(self.nodes.items()):
            costs[number] = prices + node.risk
            if node.split is not None:
                below = costs.pop(2 * number) + costs.pop(2 * number + 1)
                worth[number] = below < costs[number]
                costs[number] = np.minimum(below, costs[number])
        splitting = {0: np.ones(len(prices), dtype=bool)}
        for number, marks in reversed(worth.items()):
            if number // 2 in splitting and (both := marks & splitting[number // 2]).any():
                splitting[number] = both
        return splitting

    @cached_property
    def kept(self) -> dict[int, Bools]:
        return self._splitting(np.array([self.rules.cost_complexity]))

    def predict(self, design: Design, cost_complexities: Floats | None) -> Floats:
        """Give node values shaped (candidates, rows, values)."""
        splitting = self.kept if cost_complexities is None else self._splitting(cost_complexities)
        # The node where each row ends, for each candidate, among those that are visited.
        ends = np.zeros((design.n_rows, len(splitting[0])), dtype=np.intp)
        predictions: list[Floats] = []
        visits = self._descend(design.x.dense(), np.arange(len(ends)), splitting, new=True)
        for node, rows, sides in visits:
            arrives = splitting[node.number // 2]
            stops = arrives if sides is None else arrives & ~splitting[node.number]
            if stops.any():
                ends[rows[:, None], stops.nonzero()[0]] = len(predictions)
            if sides is not None and not sides.all():
                ends[rows[sides == 0, None], arrives.nonzero()[0]] = len(predictions)
            predictions.append(node.value)
        return np.array(predictions).take(ends.T, axis=0)

    def pruned(self) -> Iterator[Node]:
        waiting = [1]
        while waiting:
            number = waiting.pop()
            yield self.nodes[number]
            if number in self.kept:
                waiting += [2 * number + 1, 2 * number]

    def importance(self) -> Floats:
        """Add up each predictor's gains, with a share of those where it is a surrogate."""
        totals = np.zeros(len(self.training.design.names))
        for number, rows in self._training_rows.items():
            node = self.nodes[number]
            assert node.split is not None
            gain = self.search.gain(node.split, rows)
            for split, share in [(node.split, 1.0), *self._surrogates(node)]:
                totals[split.column] += share * gain
        return totals
