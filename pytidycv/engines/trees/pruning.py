"""Prunes a grown tree as rpart would have while growing it, for any price and depth."""

from typing import Any

import numpy as np

from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.trees.layout import LEAF, ROUNDING

# What pruning works out for a node. A subtree's worth is the risk that it saves, per split.
BRANCH = np.dtype(
    [
        *((name, "f8") for name in ("ceiling", "worth", "risk", "n_splits")),
        *((name, "i4") for name in ("parent", "n_children_seen")),
    ]
)


@kernel()
def prune_tree(
    splits: Any, nodes: Any, risks: Any, price: float, depth: int, branches: Any, ends: Any
) -> None:
    """Write in `ends`, for each node, the node of the pruned tree that stands for it.

    Each node gets from its parent a ceiling on its worth, and is a leaf if that or its own risk
    is no more than the price of a split. Otherwise its left and then its right subtree are
    settled, and it becomes a leaf if its worth is no more than the price.
    """
    at = 0
    branches[0].ceiling, branches[0].parent, branches[0].n_children_seen = risks[0], -1, 0
    while at >= 0:
        branch, risk, left = branches[at], risks[at], splits[at].child
        bound, least = min(risk, branch.ceiling), price + ROUNDING * risk
        if splits[at].column == LEAF or nodes[at].depth >= depth or bound <= least:
            branch.worth, branch.risk, branch.n_splits, at = price, risk, 0, branch.parent
        elif branch.n_children_seen < 2:
            if branch.n_children_seen:
                saved = (risk - branches[left].risk) / (branches[left].n_splits + 1)
                bound = min(branch.ceiling, max(saved, risk - risks[left]))
            child = branches[left + branch.n_children_seen]
            child.ceiling, child.parent, child.n_children_seen = bound - price, at, 0
            at = left + branch.n_children_seen
            branch.n_children_seen += 1
        else:
            _settle_worth(
                branch, risk, branches[left], risks[left], branches[left + 1], risks[left + 1]
            )
            if branch.worth <= least:
                branch.risk, branch.n_splits = risk, 0
            at = branch.parent
    ends[0] = 0
    for at in range(len(splits)):
        if splits[at].column != LEAF:
            is_split = ends[at] == at and branches[at].n_splits > 0
            for child in range(splits[at].child, splits[at].child + 2):
                ends[child] = child if is_split else ends[at]


@subroutine()
def _settle_worth(
    branch: Any, risk: float, left: Any, left_risk: float, right: Any, right_risk: float
) -> None:
    """Work out a node's worth, counting as a leaf each child that would be pruned before it."""
    if right.worth <= left.worth:
        left, left_risk, right, right_risk = right, right_risk, left, left_risk
    branch.risk, branch.n_splits = left.risk + right.risk, left.n_splits + right.n_splits + 1
    if (risk - branch.risk) / branch.n_splits > left.worth:
        branch.risk, branch.n_splits = left_risk + right.risk, right.n_splits + 1
        if (risk - branch.risk) / branch.n_splits > right.worth:
            branch.risk, branch.n_splits = left_risk + right_risk, 1
    branch.worth = (risk - branch.risk) / branch.n_splits
