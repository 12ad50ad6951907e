"""A pruned tree as a table and as text."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from attrs import frozen

from pytidycv.core.absent import PublicObject
from pytidycv.core.checks import public
from pytidycv.core.display import printable
from pytidycv.core.wording import list_items, number_text

if TYPE_CHECKING:
    from pytidycv.engines.trees.cart import DecisionTree

_MOST_PRINTED = 200


@frozen(eq=False, repr=False)
class RuleList(PublicObject):
    """A pruned tree, to read: what `extract_fit_engine` gives for `decision_tree`."""

    _tree: "DecisionTree"

    def _describe_rule(self, split: Any, side: int) -> str:
        """Say, in the user's names, which rows go to one side: -1 is the left and 1 the right."""
        column, cut, is_below = int(split["column"]), split["cut"], side == split["below"]
        name, levels = self._tree.grower.names[column], self._tree.grower.levels.get(column)
        if levels is None:
            # Enough digits to keep the whole part of a large number, such as a time.
            digits = min(max(len(f"{abs(cut):.0f}") + 1, 7), 15)
            return f"{name} {'<' if is_below else '>='} {number_text(cut, digits)}"
        if split["count"]:
            run = slice(split["first"], split["first"] + split["count"])
            entries = self._tree.grown.entries
            codes = entries.codes[run][entries.values[run] == side]
        else:
            codes = np.flatnonzero((np.arange(len(levels)) < cut) == is_below)
        return f"{name} = {list_items((levels[code] for code in codes), mark='', most=12)}"

    @public
    def nodes(self) -> pd.DataFrame:
        """List the nodes of the pruned tree, each before its left branch and then its right.

        Returns
        -------
        DataFrame
            `node` (the root is 1, and the children of i are 2i and 2i + 1), `parent` (0 for the
            root), `depth`, the `rule` that leads to the node, its number of rows `n`, its `loss`
            (squared error, or rows misclassified), its `prediction`, and `is_leaf`. Then the
            probability of each class, as in `.pred_Yes`.

        Examples
        --------
        >>> spec = decision_tree("regression", tree_depth=1)
        >>> tree = spec.fit("mpg ~ weight", load_dataset("Auto")).extract_fit_engine()
        >>> tree.nodes()["rule"].tolist()
        ['root', 'weight >= 2764.5', 'weight < 2764.5']
        """
        tree, classes = self._tree, self._tree.grower.classes
        is_split, visited, waiting = tree.mark_splits(tree.prune()), [], [(0, 1, "root")]
        while waiting:
            visited.append(waiting.pop())
            at, number, _ = visited[-1]
            if is_split[at]:
                split = tree.grown.splits[at]
                waiting.append((split["child"] + 1, 2 * number + 1, self._describe_rule(split, 1)))
                waiting.append((split["child"], 2 * number, self._describe_rule(split, -1)))
        places, numbers, rules = map(np.array, zip(*visited, strict=True))
        nodes, values = tree.grown.nodes[places], tree.values[places]
        columns = {
            "node": numbers,
            "parent": numbers // 2,
            "depth": nodes["depth"].astype(np.int64),
            "rule": rules.tolist(),
            "n": nodes["size"].astype(np.int64),
            "loss": tree.risks[places] * tree.risk_unit,
            "prediction": (
                values[:, 0]
                if tree.classes is None
                else [classes[code] for code in tree.classes[places]]
            ),
            "is_leaf": ~is_split[places],
        }
        shares = {f".pred_{name}": values[:, code] for code, name in enumerate(classes)}
        return pd.DataFrame(columns | shares)

    def __repr__(self) -> str:
        nodes, classes = self.nodes(), self._tree.grower.classes
        last = f"misclassified, class ({' '.join(classes)})" if classes else "squared error, mean"
        lines = [f"node) rule, rows, {last}; * marks a leaf", ""]
        for row in nodes.head(_MOST_PRINTED).itertuples(index=False, name=None):
            number, _, depth, rule, n, loss, prediction, is_leaf, *shares = row
            if classes:
                prediction = f"{prediction} ({' '.join(f'{share:.3f}' for share in shares)})"
            else:
                prediction = number_text(prediction, 7)
            figures = f"{n}  {number_text(loss, 7)}  {prediction}{' *' * is_leaf}"
            lines.append(f"{'  ' * depth}{number}) {rule}  {figures}")
        if len(nodes) > _MOST_PRINTED:
            lines.append(f"… and {len(nodes) - _MOST_PRINTED:,} more: nodes() lists them all")
        return printable("\n".join(lines))
