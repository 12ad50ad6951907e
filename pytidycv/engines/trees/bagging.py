"""Bagged decision trees, with the arguments and defaults of R's baguette."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import evolve, frozen

from pytidycv.core.design import Design
from pytidycv.core.errors import ArgumentError
from pytidycv.core.outcome import Predictions
from pytidycv.engines.arguments import MOST_TREES, number, positive, whole
from pytidycv.engines.base import Model, Training
from pytidycv.engines.outputs import describe_fit
from pytidycv.engines.trees.bags import TreeSamples
from pytidycv.engines.trees.rpart import CartEngine

if TYPE_CHECKING:
    from pytidycv.engines.trees.cart import DecisionTree


@frozen(eq=False)
class BaggedTrees(Model):
    members: tuple["DecisionTree", ...]
    heading: str

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        total: Any = sum(member.predict(design, submodels).values for member in self.members)
        loss = self.members[0].grower.parms.loss
        classes = None if loss is None else (total @ np.array(loss)).argmin(axis=-1)
        return Predictions(total / len(self.members), classes)

    def importance(self) -> "pd.Series[float]":
        total: Any = sum(member.importance() for member in self.members)
        mean: pd.Series[float] = total / len(self.members)
        return mean

    def describe(self) -> str:
        return f"{self.heading}\nTrees: {len(self.members):,}"


@frozen
class BaggedRpart(CartEngine):
    draws = True

    cost_complexity: float = number("cost_complexity", 0.0)
    min_n: int | None = whole("min_n", 2)
    class_cost: float | None = positive("class_cost")
    times: int = whole("times", 11, high=MOST_TREES)

    def fit(self, training: Training) -> BaggedTrees:
        grower = self._add_class_cost(training)._make_grower(training, self.times)
        n_rows = training.design.n_rows
        bags = TreeSamples(training.seed, n_rows, self.times, ((np.arange(n_rows), n_rows),))
        members = tuple(grower.grow(draws) for batch in bags.draw_batches() for draws in batch)
        return BaggedTrees(members, describe_fit("Bagged trees", training))

    def _add_class_cost(self, training: Training) -> "BaggedRpart":
        if self.class_cost in (None, 1):
            return self
        if len(training.classes) != 2:
            raise ArgumentError(
                "`class_cost` is the cost of misclassifying the first of two classes, but "
                f"`{training.design.outcome_name}` does not have two classes. Leave it out."
            )
        if self.parms.loss is not None:
            raise ArgumentError("Give either `class_cost` or a loss in `parms`, not both.")
        return evolve(self, parms=evolve(self.parms, loss=((0.0, self.class_cost), (1.0, 0.0))))
