"""A classification or regression tree by rpart's rules: its risks, pruning and predictions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from attrs import define, evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.checks import check_number, check_whole
from pytidycv.core.design import Design
from pytidycv.core.errors import FitError
from pytidycv.core.outcome import Predictions
from pytidycv.engines.base import Model, Training
from pytidycv.engines.inputs import predictors_of
from pytidycv.engines.outputs import importance_table
from pytidycv.engines.trees.descent import descend_cart
from pytidycv.engines.trees.growth import (
    GrownTrees,
    copy_records,
    grow_trees,
    most_entries,
    resize_entries,
)
from pytidycv.engines.trees.layout import LEAF, GrowthRules, RankedRows, make_scratch
from pytidycv.engines.trees.parms import Parms
from pytidycv.engines.trees.pruning import BRANCH, prune_tree
from pytidycv.engines.trees.ranking import (
    outcome_unit,
    power_of_two_near,
    rank_rows,
    unordered_factors,
)
from pytidycv.engines.trees.rpart import CartEngine
from pytidycv.engines.trees.rule_list import RuleList
from pytidycv.engines.trees.surrogates import add_surrogates
from pytidycv.plots.style import Plot
from pytidycv.plots.tree import plot_tree

# With three classes or more, the most subsets of a factor's levels times classes to try.
_SUBSET_BUDGET = 2**21


@frozen(eq=False)
class CartGrower:
    """Ranked rows, on which one tree or many bagged ones can grow."""

    data: RankedRows
    rules: GrowthRules
    cost_complexity: float
    parms: Parms
    # False for a row that lacks every predictor.
    usable: Bools
    # What `data`'s outcome and weights were divided by.
    outcome_unit: float
    weight_unit: float
    # As in the design and the training rows.
    names: tuple[str, ...]
    levels: Mapping[int, tuple[str, ...]]
    classes: tuple[str, ...]

    @classmethod
    def of(cls, training: Training, engine: CartEngine, min_n: int, minbucket: int) -> "CartGrower":
        x, design = predictors_of(training), training.design
        usable: Any = ~np.isnan(x).all(axis=1)
        if not usable.any():
            raise FitError("There are no rows to fit: every predictor is missing in every row.")
        rules = GrowthRules(
            mtry=len(design.names),
            max_depth=engine.tree_depth,
            min_split=float(min_n),
            min_bucket=float(minbucket),
            subset_budget=_SUBSET_BUDGET,
            entropy=engine.parms.entropy and bool(training.classes),
            cart=True,
            max_surrogates=min(engine.maxsurrogate, len(design.names) - 1),
        )
        data = rank_rows(training, x, unordered_factors(design), entropy=rules.entropy)
        weight_unit = 1.0
        if training.weights is not None:
            weight_unit = power_of_two_near(training.weights)
            weights = training.weights / weight_unit
            data = data._replace(weights=weights, case_weights=weights)
        return cls(
            data,
            rules,
            engine.cost_complexity,
            engine.parms,
            usable,
            outcome_unit(training),
            weight_unit,
            design.names,
            design.levels,
            training.classes,
        )

    def grow(self, draws: Any = 1) -> "DecisionTree":
        """Grow a tree on the rows, each counted as often as it was drawn."""
        draws = self.usable * np.asarray(draws, np.int64)
        draws = draws if draws.any() else self.usable.astype(np.int64)
        grow = self._grow_classes if self.classes else self._grow_numbers
        return grow(draws, draws * self.data.case_weights)

    def _grow(self, data: RankedRows, draws: Ints, root_impurity: float) -> GrownTrees:
        # A purer node than this would be pruned whatever grew below it.
        least = float(self.cost_complexity * root_impurity * (1 - 1e-9))
        return grow_trees(data, self.rules._replace(min_impurity=least), draws[None])

    def _grow_numbers(self, draws: Ints, weights: Floats) -> "DecisionTree":
        y = self.data.outcome
        grown = self._grow(self.data, draws, weights @ (y - weights @ y / weights.sum()) ** 2)
        means = grown.nodes["mean"][:, None] * self.outcome_unit
        return DecisionTree(self, draws, grown, means, np.maximum(grown.nodes["impurity"], 0), None)

    def _grow_classes(self, draws: Ints, weights: Floats) -> "DecisionTree":
        """Weight each class by its prior; and to choose splits, by the loss of missing it too."""
        parms, y, data = self.parms, self.data.outcome.astype(np.intp), self.data
        totals = np.bincount(y, weights, len(self.classes))
        to_prior = np.ones(len(totals))
        if parms.prior is not None:
            np.divide(
                np.multiply(parms.prior, totals.sum()), totals, out=to_prior, where=totals > 0
            )
        loss = None if parms.loss is None else np.array(parms.loss)
        # A node's risk is at most this many times its Gini impurity.
        to_split, most_risk = to_prior, 1.0
        if loss is not None:
            to_split = to_prior * loss.sum(axis=1)
            to_split *= totals.sum() / (to_split @ totals)
            most_risk = (to_prior * loss.max(axis=1) / to_split).max()
        root_risk = _least_risks((totals * to_prior)[None], loss)[0][0]
        data = data._replace(weights=data.case_weights * to_split[y])
        grown = self._grow(data, draws, root_risk / most_risk / (1 if data.n_classes else 2))
        shares = _class_totals(grown, y, weights, len(totals)) * to_prior
        risks, classes = _least_risks(shares, loss)
        shares /= shares.sum(axis=1, keepdims=True)
        return DecisionTree(self, draws, grown, shares, risks, classes)


def _least_risks(totals: Floats, loss: Floats | None) -> tuple[Floats, Ints]:
    """Give each node's expected loss when it predicts its best class, and that class."""
    if loss is None:
        return totals.sum(axis=1) - totals.max(axis=1), totals.argmax(axis=1)
    risks = totals @ loss
    return risks.min(axis=1), risks.argmin(axis=1)


def _class_totals(grown: GrownTrees, y: Ints, weights: Floats, n_classes: int) -> Floats:
    """Add up each class's weight in each node, as differences of running totals."""
    starts, ends = grown.nodes["start"], grown.nodes["end"]
    rows, is_bound = grown.rows[: ends[0]], np.zeros(ends[0] + 1, np.intp)
    is_bound[starts] = is_bound[ends] = 1
    runs = is_bound.cumsum()
    totals = np.bincount(runs[:-1] * n_classes + y[rows], weights[rows], runs[-1] * n_classes)
    running = totals.reshape(-1, n_classes).cumsum(axis=0)
    in_nodes: Floats = running[runs[ends] - 1] - running[runs[starts] - 1]
    return in_nodes


@define(eq=False)
class DecisionTree(Model):
    """A tree as it was grown. It is pruned for each use."""

    grower: CartGrower
    draws: Ints
    # Replaced, never changed, when more of its surrogates are found.
    grown: GrownTrees
    # For each node: its mean or class shares, its risk in the grower's units, and its class.
    values: Floats
    risks: Floats
    classes: Ints | None

    @property
    def risk_unit(self) -> float:
        return self.grower.outcome_unit**2 * self.grower.weight_unit

    def prune(self, candidates: Any = None) -> Ints:
        """Give, for each cost complexity and depth, the node that stands for each node."""
        grower, grown = self.grower, self.grown
        candidates = candidates or [(grower.cost_complexity, grower.rules.max_depth)]
        ends = np.empty((len(candidates), len(self.risks)), np.int64)
        branches = np.empty(len(self.risks), BRANCH)
        for (cost, depth), own in zip(candidates, ends, strict=True):
            price = cost * self.risks[0]
            prune_tree(grown.splits, grown.nodes, self.risks, price, depth, branches, own)
        return ends

    def mark_splits(self, ends: Ints) -> Bools:
        """Mark the nodes that any of these prunings leaves split."""
        is_kept, splits = (ends == np.arange(ends.shape[1])).any(axis=0), self.grown.splits
        is_split: Bools = (splits["column"] != LEAF) & is_kept.take(splits["child"], mode="clip")
        return is_split

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        candidates = [
            (
                check_number("cost_complexity", cost, self.grower.cost_complexity),
                check_whole("tree_depth", depth, high=self.grower.rules.max_depth),
            )
            for cost, depth in submodels or ()
        ]
        leaves = self._find_leaves(np.ascontiguousarray(design.x.dense()), candidates)
        if self.classes is None:
            return Predictions(self.values[:, 0].take(leaves))
        return Predictions(self.values.take(leaves, axis=0), self.classes.take(leaves))

    def _find_leaves(self, x: Floats, candidates: Any) -> Ints:
        """Give the node where each row ends, shaped (candidates, rows)."""
        ends = self.prune(candidates)
        is_split, reached, grown = self.mark_splits(ends), np.zeros(len(x), np.int64), self.grown
        while True:
            tables = grown.splits, grown.nodes, grown.surrogates, grown.entries
            descend_cart(x, *tables, is_split, reached)
            waits = is_split & (grown.nodes["n_surrogates"] < 0)
            if not (waiting := waits[reached]).any():
                return ends.take(reached, axis=1)
            grown = self._find_surrogates(grown, np.unique(reached[waiting]))

    def _find_surrogates(self, grown: GrownTrees, wanted: Ints) -> GrownTrees:
        """Find surrogates only when they are needed, as they cost as much as the splits."""
        data, n_entries = self.grower.data, len(grown.entries.codes)
        scratch = make_scratch(data)
        scratch.rows[: data.n_rows], scratch.draws[:] = grown.rows, self.draws
        nodes, surrogates = copy_records(grown.nodes), copy_records(grown.surrogates)
        sizes = nodes["size"][wanted].astype(np.int64) * data.n_columns
        room = n_entries + int(np.minimum(sizes, most_entries(data)).sum())
        entries = resize_entries(grown.entries, n_entries, room)
        n_entries = add_surrogates(
            data, scratch, wanted, nodes, grown.splits, surrogates, entries, n_entries
        )
        entries = resize_entries(entries, n_entries, n_entries)
        self.grown = grown = evolve(grown, nodes=nodes, surrogates=surrogates, entries=entries)
        return grown

    def importance(self) -> "pd.Series[float]":
        """Add up each predictor's gains, with a share of those where it is a surrogate."""
        grown, data = self.grown, self.grower.data
        kept = np.flatnonzero(self.mark_splits(self.prune()))
        if len(wanted := kept[grown.nodes["n_surrogates"][kept] < 0]):
            grown = self._find_surrogates(grown, wanted)
        gains, surrogates = grown.splits["gain"][kept], grown.surrogates[kept]
        found = np.arange(surrogates.shape[1]) < grown.nodes["n_surrogates"][kept, None]
        shares = surrogates["gain"][found] * gains[found.nonzero()[0]]
        columns = np.append(grown.splits["column"][kept], surrogates["column"][found])
        totals = np.bincount(columns, np.append(gains, shares), data.n_columns)
        # Between two classes, Gini impurity is twice the squared error.
        factor = 2.0 if len(self.grower.classes) > data.n_classes else 1.0
        return importance_table(totals * self.risk_unit * factor, self.grower.names)

    def describe(self) -> str:
        return repr(self.native())

    def plots(self) -> Mapping[str, Callable[..., Any]]:
        return {"tree": self._plot}

    def _plot(self) -> Plot:
        return plot_tree(self.native().nodes(), self.grower.classes)

    def native(self) -> RuleList:
        return RuleList(self)
