"""A single decision tree, with the arguments and defaults of R's rpart."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from attrs import field, frozen

from pytidycv.core.checks import check_number, check_whole
from pytidycv.core.design import Design, Invariance
from pytidycv.core.errors import PytidycvError
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import counted
from pytidycv.engines.arguments import LARGEST_COUNT, capped, number, whole
from pytidycv.engines.base import Engine, Model, Shared, SharedJob, Training
from pytidycv.engines.inputs import check_moderate
from pytidycv.engines.outputs import concatenate_predictions, importance_table
from pytidycv.engines.trees.limits import check_tree_size
from pytidycv.engines.trees.rpart_settings import (
    CartSettings,
    Parms,
    check_one_per_class,
    read_parms,
)
from pytidycv.engines.trees.rule_list import RuleList
from pytidycv.plots.style import Plot
from pytidycv.plots.tree import plot_tree

if TYPE_CHECKING:
    from pytidycv.engines.trees.cart import CartGrower, CartTree

# What a node takes with its surrogates, beside 8 for each class.
_BYTES_PER_NODE = 300
# Longer jobs are refitted, where they have workers and a progress bar.
_MOST_SHARED_CELLS = 2**25


@frozen(eq=False)
class DecisionTree(Model):
    tree: "CartTree"
    names: tuple[str, ...]
    levels: Mapping[int, tuple[str, ...]]
    classes: tuple[str, ...]

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        tree, grown_with = self.tree, self.tree.grower.settings
        candidates = [
            (
                check_number("cost_complexity", cost, grown_with.cost_complexity),
                check_whole("tree_depth", depth, high=grown_with.tree_depth),
            )
            for cost, depth in submodels or ()
        ]
        leaves = tree.find_leaves(np.ascontiguousarray(design.x.dense()), candidates)
        if tree.classes is None:
            return Predictions(tree.values[:, 0].take(leaves))
        return Predictions(tree.values.take(leaves, axis=0), tree.classes.take(leaves))

    def describe(self) -> str:
        return repr(self.native())

    def importance(self) -> "pd.Series[float]":
        return importance_table(self.tree.importance(), self.names)

    def plots(self) -> Mapping[str, Callable[..., Any]]:
        return {"tree": self._plot}

    def _plot(self) -> Plot:
        return plot_tree(self.native().nodes(), self.classes)

    def native(self) -> RuleList:
        return RuleList(self)


@frozen
class CartEngine(Engine):
    """The arguments that a single tree and bagged trees have in common."""

    library: ClassVar[str] = "numba"
    indicators: ClassVar[Literal["traditional", "one_hot", "none"]] = "none"
    takes_missing: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    submodel: ClassVar[tuple[str, ...]] = ("cost_complexity", "tree_depth")

    cost_complexity: float = number("cost_complexity", 0.01)
    tree_depth: int = whole("tree_depth", 30, high=30)
    min_n: int | None = whole("min_n")
    minbucket: int | None = whole("minbucket", high=LARGEST_COUNT)
    maxsurrogate: int = whole("maxsurrogate", 5, low=0)
    parms: Parms = field(default=None, converter=read_parms)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    xval: Any = None
    maxcompete: Any = None
    model: Any = None

    def covering(self, submodels: Sequence[Any]) -> Any:
        costs, depths = zip(*submodels, strict=True)
        return min(costs), max(depths)

    def _make_grower(self, training: Training, parms: Parms, n_trees: int = 1) -> "CartGrower":
        check_moderate(training, predictors=False)
        check_one_per_class("prior", parms.prior, training.classes)
        check_one_per_class("loss", parms.loss, training.classes)
        n_rows, min_n = training.design.n_rows, 20 if self.minbucket is None else 3 * self.minbucket
        if self.min_n is not None:
            min_n = capped("min_n", self.min_n, n_rows, counted(n_rows, "row"))
        minbucket = self.minbucket or max(round(min_n / 3), 1)
        n_nodes = 2 * min(n_rows / minbucket, 2**self.tree_depth)
        if self.cost_complexity:
            n_nodes = min(n_nodes, 4 / self.cost_complexity)
        node_bytes = n_nodes * (_BYTES_PER_NODE + 8 * len(training.classes))
        check_tree_size(training, n_trees, node_bytes + 12 * n_rows)
        from pytidycv.engines.trees.cart import CartGrower

        settings = CartSettings(
            self.cost_complexity, self.tree_depth, min_n, minbucket, self.maxsurrogate, parms
        )
        return CartGrower.of(settings, training)


@frozen
class Rpart(CartEngine):
    shares_from: ClassVar[Invariance] = Invariance.ROWS

    def fit(self, training: Training) -> DecisionTree:
        tree, design = self._make_grower(training, self.parms).grow(), training.design
        return DecisionTree(tree, design.names, design.levels, training.classes)

    def share(self, job: SharedJob) -> Shared | None:
        """Rank the rows once. A cut lies between values of a node's own rows, so nothing leaks."""
        training, design, folds = job.training, job.design, job.folds
        n_cells, least_rows = design.n_rows * len(design.names) * len(folds), self.min_n or 1
        if n_cells > _MOST_SHARED_CELLS or least_rows > training.design.n_rows:
            return None
        try:
            grower = self._make_grower(training, self.parms)
        except PytidycvError:
            return None
        vouched = {}
        for resample in range(len(folds)):
            draws, held_out = (
                np.bincount(folds.in_id(resample), None, design.n_rows),
                folds.out_id(resample),
            )
            draws = draws if job.training_rows is None else draws[job.training_rows]
            if draws @ grower.usable >= least_rows and len(held_out):
                model = DecisionTree(
                    grower.grow(draws), design.names, design.levels, training.classes
                )
                vouched[resample] = model.predict(design.take(held_out), job.submodels)
        return concatenate_predictions(vouched)

    def advance(self, stream: Stream, training: Training) -> None:
        # rpart deals the rows into folds of its own, though parsnip never looks at the result.
        if self.xval is None or (np.ndim(self.xval) == 0 and self.xval):
            design, missing = training.design, list(training.design.missing.values())
            # It leaves out the rows that lack every predictor.
            all_lack_some = len(missing) == len(design.names) > 0
            n_empty = np.logical_and.reduce(missing).sum() if all_lack_some else 0
            stream.sample(design.n_rows - int(n_empty))
