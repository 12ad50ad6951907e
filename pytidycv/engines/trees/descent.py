"""Sends rows down grown trees. Predictors are shaped (rows, columns), and stored row by row."""

import math
from typing import Any

import numpy as np

from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.trees.layout import LEAF, RIGHT, NodeEntries, draw_uniform
from pytidycv.engines.trees.pointers import point_to_entries


@subroutine(forceinline=True)
def _choose_side(split: Any, value: float, entries: NodeEntries) -> int:
    """Give the side that a split sends a value to, or 0 if it cannot tell."""
    side: int = split.missing
    if math.isnan(value):
        return side
    if not split.count:
        return int(split.below * (1 - 2 * (value >= split.cut)))
    at, count = np.int64(split.first), np.int64(split.count)
    while count > 1:
        at += (count >> 1) * (entries.codes[at + (count >> 1)] <= value)
        count -= count >> 1
    return int(entries.values[at]) if entries.codes[at] == value else side


@kernel()
def descend_cart(
    x: Any, splits: Any, nodes: Any, surrogates: Any, entries: NodeEntries, is_split: Any, ends: Any
) -> None:
    """Move each row from its node in `ends` as far down as it goes.

    A row that neither a split nor its surrogates can place goes to the side with more rows, and
    stays if they are equal. It also stays where it needs surrogates that have not been looked for.
    """
    pairs = point_to_entries(entries)
    for row in range(len(x)):
        at = ends[row]
        while is_split[at]:
            split, n_surrogates = splits[at], nodes[at].n_surrogates
            side = _choose_side(split, x[row, split.column], pairs)
            for place in range(0 if side else n_surrogates):
                surrogate = surrogates[at, place]
                side = side or _choose_side(surrogate, x[row, surrogate.column], pairs)
            if not side and n_surrogates >= 0:
                left, right = nodes[split.child].size, nodes[split.child + 1].size
                side = (right > left) - (right < left)
            if not side:
                break
            at = split.child + (side == RIGHT)
        ends[row] = at


@kernel()
def add_predictions(
    x: Any, roots: Any, splits: Any, entries: NodeEntries, draws: Any, totals: Any
) -> None:
    """Add each tree's predictions to `totals`; if `draws` has rows, only for those not drawn."""
    pairs = point_to_entries(entries)
    rows, ends = np.empty(len(x) + 1, np.int64), np.empty(len(x), np.int64)
    for tree in range(len(roots)):
        n_moving = 0
        for row in range(len(x)):
            rows[n_moving], ends[row] = row, roots[tree]
            n_moving += not (len(draws) and draws[tree, row])
        # All rows take a step in turn, so that none waits for memory or a mispredicted branch.
        n_moving *= splits[roots[tree]].column != LEAF
        while n_moving:
            n_still = 0
            for place in range(n_moving):
                row = rows[n_still] = rows[place]
                split = splits[ends[row]]
                side = _choose_side(split, x[row, split.column], pairs)
                at = ends[row] = split.child + (side == RIGHT)
                n_still += splits[at].column != LEAF
            n_moving = n_still
        for row in range(len(x)):
            leaf = splits[ends[row]]
            if not (len(draws) and draws[tree, row]):
                totals[row, 0] += leaf.cut
                for entry in range(leaf.first, leaf.first + leaf.count):
                    totals[row, pairs.codes[entry]] += pairs.values[entry]


@kernel()
def measure_permutations(
    x: Any,
    truth: Any,
    rows: Any,
    root: int,
    splits: Any,
    entries: NodeEntries,
    state: Any,
    rises: Any,
) -> None:
    """Write how far a tree's mean squared error on some rows rises when each column is shuffled.

    Only columns marked by a nonzero in `rises` are tried. Among three classes or more, the error
    is 1 less the probability of the true class.
    """
    pairs, donors, unshuffled = point_to_entries(entries), rows.copy(), 0.0
    for column in range(-1, x.shape[1]):
        if column >= 0 and not rises[column]:
            continue
        error = 0.0
        for place in range(len(rows)):
            other = place + int(draw_uniform(state) * (len(rows) - place))
            donors[place], donors[other] = donors[other], donors[place]
            row, split = rows[place], splits[root]
            while split.column != LEAF:
                value = x[donors[place] if split.column == column else row, split.column]
                split = splits[split.child + (_choose_side(split, value, pairs) == RIGHT)]
            miss = 1.0 if split.count else split.cut - truth[row]
            for entry in range(split.first, split.first + split.count):
                miss -= pairs.values[entry] * (pairs.codes[entry] == truth[row])
            error += miss * miss / len(rows)
        if column < 0:
            unshuffled = error
        else:
            rises[column] = error - unshuffled
