"""A single decision tree, with the arguments and defaults of R's rpart."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import field, frozen

from pytidycv.core.design import Invariance
from pytidycv.core.errors import PytidycvError
from pytidycv.core.stream import Stream
from pytidycv.engines.arguments import (
    LARGEST_COUNT,
    cap_argument,
    check_one_per_class,
    number,
    whole,
)
from pytidycv.engines.base import Engine, SharedJob, SharedPredictions, Training
from pytidycv.engines.inputs import check_moderate
from pytidycv.engines.outputs import concatenate_predictions
from pytidycv.engines.trees.limits import check_tree_size
from pytidycv.engines.trees.parms import Parms, read_parms

if TYPE_CHECKING:
    from pytidycv.engines.trees.cart import CartGrower, DecisionTree

# What a node takes with its surrogates, beside 8 for each class.
_BYTES_PER_NODE = 300
# Longer jobs are refitted, where they have workers and a progress bar.
_MOST_SHARED_CELLS = 2**25


@frozen
class CartEngine(Engine):
    """The arguments that a single tree and bagged trees have in common."""

    library = "numba"
    indicators = "none"
    takes_missing = True
    takes_weights = True
    submodel = ("cost_complexity", "tree_depth")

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

    def find_covering(self, submodels: Sequence[Any]) -> Any:
        costs, depths = zip(*submodels, strict=True)
        return min(costs), max(depths)

    def _make_grower(self, training: Training, n_trees: int = 1) -> "CartGrower":
        check_moderate(training, predictors=False)
        check_one_per_class("prior", self.parms.prior, training.classes)
        check_one_per_class("loss", self.parms.loss, training.classes)
        n_rows, min_n = training.design.n_rows, 20 if self.minbucket is None else 3 * self.minbucket
        if self.min_n is not None:
            min_n = cap_argument("min_n", self.min_n, n_rows, "row")
        minbucket = self.minbucket or max(round(min_n / 3), 1)
        n_nodes = 2 * min(n_rows / minbucket, 2**self.tree_depth)
        if self.cost_complexity:
            n_nodes = min(n_nodes, 4 / self.cost_complexity)
        node_bytes = n_nodes * (_BYTES_PER_NODE + 8 * len(training.classes))
        check_tree_size(training, n_trees, node_bytes + 12 * n_rows)
        from pytidycv.engines.trees.cart import CartGrower

        return CartGrower.of(training, self, min_n, minbucket)


@frozen
class Rpart(CartEngine):
    shares_from = Invariance.ROWS

    def fit(self, training: Training) -> "DecisionTree":
        return self._make_grower(training).grow()

    def share(self, job: SharedJob) -> SharedPredictions | None:
        """Rank the rows once. A cut lies between values of a node's own rows, so nothing leaks."""
        training, design, folds = job.training, job.design, job.folds
        n_cells, least_rows = design.n_rows * len(design.names) * len(folds), self.min_n or 1
        if n_cells > _MOST_SHARED_CELLS or least_rows > training.design.n_rows:
            return None
        try:
            grower = self._make_grower(training)
        except PytidycvError:
            return None
        vouched = {}
        for resample in range(len(folds)):
            draws = np.bincount(job.training_positions(resample), minlength=len(training.y))
            if draws @ grower.usable >= least_rows and len(held_out := folds.out_id(resample)):
                vouched[resample] = grower.grow(draws).predict(design.take(held_out), job.submodels)
        return concatenate_predictions(vouched)

    def advance(self, stream: Stream, training: Training) -> None:
        # rpart deals the rows into folds of its own, though parsnip never looks at the result.
        if self.xval is None or (np.ndim(self.xval) == 0 and self.xval):
            design, missing = training.design, list(training.design.missing.values())
            # It leaves out the rows that lack every predictor.
            all_lack_some = len(missing) == len(design.names) > 0
            n_empty = np.logical_and.reduce(missing).sum() if all_lack_some else 0
            stream.sample(design.n_rows - int(n_empty))
