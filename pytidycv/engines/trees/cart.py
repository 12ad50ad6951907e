"""A classification or regression tree by rpart's rules: its risks, pruning and predictions."""

from typing import Any

import numpy as np
from attrs import define, evolve, frozen

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.errors import FitError
from pytidycv.engines.base import Training
from pytidycv.engines.inputs import predictors_of
from pytidycv.engines.trees.descent import descend_cart
from pytidycv.engines.trees.growth import (
    GrownTrees,
    copy_records,
    grow_trees,
    most_entries,
    resize_entries,
)
from pytidycv.engines.trees.layout import (
    LEAF,
    GrowthRules,
    RankedRows,
    make_scratch,
    power_of_two_near,
)
from pytidycv.engines.trees.pruning import BRANCH, prune_tree
from pytidycv.engines.trees.ranking import rank_rows, unordered_factors
from pytidycv.engines.trees.rpart_settings import CartSettings
from pytidycv.engines.trees.surrogates import add_surrogates

# With three classes or more, the most subsets of a factor's levels times classes to try.
_SUBSET_BUDGET = 2**21


@frozen(eq=False)
class CartGrower:
    """Ranked rows, on which one tree or many bagged ones can grow."""

    settings: CartSettings
    data: RankedRows
    n_classes: int
    # False for a row that lacks every predictor.
    usable: Bools
    # What `data`'s outcome and weights were divided by.
    outcome_unit: float
    weight_unit: float

    @classmethod
    def of(cls, settings: CartSettings, training: Training) -> "CartGrower":
        x, n_classes = predictors_of(training), len(training.classes)
        usable: Any = ~np.isnan(x).all(axis=1)
        if not usable.any():
            raise FitError("There are no rows to fit: every predictor is missing in every row.")
        entropy = settings.parms.entropy and n_classes > 0
        data = rank_rows(training, x, unordered_factors(training.design), entropy=entropy)
        weight_unit = 1.0
        if training.weights is not None:
            weight_unit = power_of_two_near(training.weights)
            weights = training.weights / weight_unit
            data = data._replace(weights=weights, case_weights=weights)
        outcome_unit = 1.0 if n_classes else power_of_two_near(training.y)
        return cls(settings, data, n_classes, usable, outcome_unit, weight_unit)

    def grow(self, draws: Any = 1) -> "CartTree":
        """Grow a tree on the rows, each counted as often as it was drawn."""
        draws = self.usable * np.asarray(draws, np.int64)
        draws = draws if draws.any() else self.usable.astype(np.int64)
        weights = draws * self.data.case_weights
        grown, values, risks, classes = (
            self._grow_classes(draws, weights)
            if self.n_classes
            else self._grow_numbers(draws, weights)
        )
        return CartTree(self, draws, grown, values, risks, classes)

    def _grow(self, data: RankedRows, draws: Ints, root_impurity: float) -> GrownTrees:
        settings = self.settings
        rules = GrowthRules(
            mtry=data.n_columns,
            max_depth=settings.tree_depth,
            min_split=float(settings.min_n),
            min_bucket=float(settings.minbucket),
            # Such a node would be pruned whatever grew below it.
            min_impurity=float(settings.cost_complexity * root_impurity * (1 - 1e-9)),
            subset_budget=_SUBSET_BUDGET,
            entropy=settings.parms.entropy and self.n_classes > 0,
            cart=True,
            max_surrogates=min(settings.maxsurrogate, data.n_columns - 1),
        )
        return grow_trees(data, rules, draws[None])

    def _grow_numbers(
        self, draws: Ints, weights: Floats
    ) -> tuple[GrownTrees, Floats, Floats, None]:
        y = self.data.outcome
        grown = self._grow(self.data, draws, weights @ (y - weights @ y / weights.sum()) ** 2)
        means = grown.nodes["mean"][:, None] * self.outcome_unit
        return grown, means, np.maximum(grown.nodes["impurity"], 0), None

    def _grow_classes(
        self, draws: Ints, weights: Floats
    ) -> tuple[GrownTrees, Floats, Floats, Ints]:
        """Weight each class by its prior; and to choose splits, by the loss of missing it too."""
        parms, y, data = self.settings.parms, self.data.outcome.astype(np.intp), self.data
        totals, to_prior = np.bincount(y, weights, self.n_classes), np.ones(self.n_classes)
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
        shares = _class_totals(grown, y, weights, self.n_classes) * to_prior
        risks, classes = _least_risks(shares, loss)
        return grown, shares / shares.sum(axis=1, keepdims=True), risks, classes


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
class CartTree:
    """A tree as it was grown, before pruning."""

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
        settings, grown = self.grower.settings, self.grown
        candidates = candidates or [(settings.cost_complexity, settings.tree_depth)]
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

    def find_leaves(self, x: Floats, candidates: Any = None) -> Ints:
        """Give the node where each row ends, shaped (candidates, rows)."""
        ends = self.prune(candidates)
        is_split, reached, grown = self.mark_splits(ends), np.zeros(len(x), np.int64), self.grown
        while True:
            tables = grown.splits, grown.nodes, grown.surrogates, grown.entries
            descend_cart(x, *tables, is_split, reached)
            waits = is_split & (grown.nodes["n_surrogates"] < 0)
            if not (waiting := waits[reached]).any():
                return ends.take(reached, axis=1)
            grown = self._with_surrogates(grown, np.unique(reached[waiting]))

    def _with_surrogates(self, grown: GrownTrees, wanted: Ints) -> GrownTrees:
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

    def importance(self) -> Floats:
        """Add up each predictor's gains, with a share of those where it is a surrogate."""
        grown, data, kept = (
            self.grown,
            self.grower.data,
            np.flatnonzero(self.mark_splits(self.prune())),
        )
        if len(wanted := kept[grown.nodes["n_surrogates"][kept] < 0]):
            grown = self._with_surrogates(grown, wanted)
        gains, surrogates = grown.splits["gain"][kept], grown.surrogates[kept]
        found = np.arange(surrogates.shape[1]) < grown.nodes["n_surrogates"][kept, None]
        shares = surrogates["gain"][found] * gains[found.nonzero()[0]]
        columns = np.append(grown.splits["column"][kept], surrogates["column"][found])
        totals = np.bincount(columns, np.append(gains, shares), data.n_columns)
        # Between two classes, Gini impurity is twice the squared error.
        return totals * self.risk_unit * (2.0 if self.grower.n_classes > data.n_classes else 1.0)
