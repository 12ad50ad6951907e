"""A single decision tree, with the arguments and defaults of R's rpart."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from attrs import field, frozen

from pytidycv.core.checks import check_choice, check_keywords, check_number, public, refuse
from pytidycv.core.design import Design
from pytidycv.core.outcome import Predictions
from pytidycv.core.stream import Stream
from pytidycv.core.wording import counted, number_text
from pytidycv.engines.arguments import capped, number, whole
from pytidycv.engines.base import Engine, Model, Training
from pytidycv.engines.inputs import check_moderate, own_training
from pytidycv.engines.outputs import importance_table
from pytidycv.engines.trees.growth import GrownTree, Node, Rules
from pytidycv.engines.trees.splits import LEFT, RIGHT

_MOST_PRINTED = 200


@frozen(eq=False, repr=False)
class RuleList:
    """A pruned tree, to read: what `extract_fit_engine` gives for `decision_tree`."""

    _tree: GrownTree

    def _rule(self, node: Node) -> str:
        split = self._tree.nodes[node.number // 2].split if node.depth else None
        side = RIGHT if node.number % 2 else LEFT
        return "root" if split is None else split.rule(side, self._tree.training.design)

    def _prediction(self, node: Node) -> Any:
        classes = self._tree.training.classes
        return classes[node.value.argmax()] if classes else float(node.value[0])

    @public
    def nodes(self) -> pd.DataFrame:
        """List the nodes of the pruned tree, each before its left branch and then its right.

        Returns
        -------
        DataFrame
            `node` (the root is 1, and the children of i are 2i and 2i + 1), `parent` (0 for the
            root), `depth`, the `rule` that leads to the node, its number of rows `n`, its `loss`
            (squared error, or rows misclassified), its `prediction`, and `is_leaf`.

        Examples
        --------
        >>> spec = decision_tree("regression", tree_depth=1)
        >>> tree = spec.fit("mpg ~ weight", load_dataset("Auto")).extract_fit_engine()
        >>> tree.nodes()["rule"].tolist()
        ['root', 'weight >= 2764.5', 'weight < 2764.5']
        """
        rows = [
            {
                "node": node.number,
                "parent": node.number // 2,
                "depth": node.depth,
                "rule": self._rule(node),
                "n": node.n,
                "loss": node.risk,
                "prediction": self._prediction(node),
                "is_leaf": node.number not in self._tree.kept,
            }
            for node in self._tree.pruned()
        ]
        return pd.DataFrame(rows)

    def _line(self, node: Node) -> str:
        if self._tree.training.classes:
            shares = " ".join(f"{share:.3f}" for share in node.value)
            prediction = f"{self._prediction(node)} ({shares})"
        else:
            prediction = number_text(node.value[0], 7)
        leaf = "" if node.number in self._tree.kept else " *"
        figures = f"{node.n}  {number_text(node.risk, 7)}  {prediction}"
        return f"{'  ' * node.depth}{node.number}) {self._rule(node)}  {figures}{leaf}"

    def __repr__(self) -> str:
        nodes, classes = list(self._tree.pruned()), self._tree.training.classes
        last = f"misclassified, class ({' '.join(classes)})" if classes else "squared error, mean"
        lines = [f"node) rule, rows, {last}; * marks a leaf", ""]
        lines += map(self._line, nodes[:_MOST_PRINTED])
        if len(nodes) > _MOST_PRINTED:
            lines.append(f"… and {len(nodes) - _MOST_PRINTED:,} more: nodes() lists them all")
        return "\n".join(lines)


@frozen(eq=False)
class Tree(Model):
    grown: GrownTree

    def predict(self, design: Design, submodels: Sequence[Any] | None = None) -> Predictions:
        least, asked = self.grown.rules.cost_complexity, None
        if submodels is not None:
            asked = np.array([check_number("cost_complexity", each, least) for each in submodels])
        values = self.grown.predict(design, asked)
        return Predictions(values if self.grown.training.classes else values[..., 0])

    def describe(self) -> str:
        return repr(self.native())

    def nodes(self) -> pd.DataFrame:
        return self.native().nodes()

    def importance(self) -> "pd.Series[float]":
        return importance_table(self.grown.importance(), self.grown.training.design.names)

    def native(self) -> RuleList:
        return RuleList(self.grown)


def _criterion_of(parms: object) -> str:
    parms = {} if parms is None else parms
    if not isinstance(parms, Mapping):
        refuse("parms", 'a dict such as {"split": "information"}', parms)
    check_keywords("`parms`", parms, ["split"])
    split = check_choice("split", parms.get("split", "gini"), ["gini", "information"])
    return "entropy" if split == "information" else split


@frozen
class Rpart(Engine):
    library: ClassVar[str] = "scikit-learn"
    indicators: ClassVar[Literal["traditional", "one_hot", "none"]] = "none"
    takes_missing: ClassVar[bool] = True
    takes_weights: ClassVar[bool] = True
    submodel: ClassVar[str | None] = "cost_complexity"

    cost_complexity: float = number("cost_complexity", 0.01)
    tree_depth: int = whole("tree_depth", 30, high=30)
    min_n: int | None = whole("min_n")
    minbucket: int | None = whole("minbucket")
    maxsurrogate: int = whole("maxsurrogate", 5, low=0)
    # Kept as scikit-learn's name for the criterion.
    parms: str = field(default=None, converter=_criterion_of)
    # Accepted, as R code passes such arguments, but of no effect on the fit.
    xval: Any = None
    maxcompete: Any = None
    model: Any = None

    def fit(self, training: Training) -> Tree:
        check_moderate(training, predictors=False)
        n_rows, min_n = training.design.n_rows, 20 if self.minbucket is None else 3 * self.minbucket
        if self.min_n is not None:
            min_n = capped("min_n", self.min_n, n_rows, counted(n_rows, "row"))
        rules = Rules(
            self.cost_complexity,
            self.tree_depth,
            max(min_n, 2),
            self.minbucket or max(round(min_n / 3), 1),
            self.maxsurrogate,
            self.parms if training.classes else "squared_error",
        )
        grown = GrownTree(rules, own_training(training))
        grown.grow()
        return Tree(grown)

    def advance(self, stream: Stream, training: Training) -> None:
        # rpart deals the rows into folds of its own, though parsnip never looks at the result.
        if self.xval is None or (np.ndim(self.xval) == 0 and self.xval):
            design, gaps = training.design, list(training.design.missing.values())
            # It leaves out the rows that lack every predictor.
            empty = np.logical_and.reduce(gaps).sum() if len(gaps) == len(design.names) > 0 else 0
            stream.sample(design.n_rows - int(empty))

    def covering(self, submodels: Sequence[Any]) -> Any:
        return min(submodels)
