"""Grows trees, for a single decision tree and for forests alike."""

import math
from typing import Any

import numpy as np
from attrs import frozen

from pytidycv.core.arrays import Ints
from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.trees.impurity import NodeTotals
from pytidycv.engines.trees.layout import (
    LEAF,
    LEFT,
    NODE,
    PROGRESS,
    RIGHT,
    ROUNDING,
    SPLIT,
    GrowthBuffers,
    GrowthRules,
    NodeEntries,
    RankedRows,
    draw_uniform,
    make_scratch,
    missing_rank,
)
from pytidycv.engines.trees.pointers import point_to_entries, point_to_rows, point_to_scratch
from pytidycv.engines.trees.search import search_column
from pytidycv.engines.trees.surrogates import find_surrogates, place_rows

# The kernel returns after about this many steps, so that Ctrl-C is heard.
_STEPS_PER_CALL = 2**22


@frozen(eq=False)
class GrownTrees:
    """Some trees, end to end. A child comes after its parent."""

    roots: Ints
    splits: Any
    entries: NodeEntries
    # Of a CART tree only: its nodes, their surrogates, and the rows that `nodes` refer to.
    nodes: Any
    surrogates: Any
    rows: Any


def grow_trees(data: RankedRows, rules: GrowthRules, draws: Any, seed: int = 0) -> GrownTrees:
    """Grow a tree for each row of `draws`, which says how often each training row was drawn."""
    most_nodes = 2 * int(np.count_nonzero(draws))
    roots, splits = np.empty(len(draws), np.int64), np.empty(most_nodes, SPLIT)
    nodes = np.empty(min(most_nodes, 2 * data.n_rows), NODE)
    surrogates = np.empty((most_nodes * rules.cart, rules.max_surrogates + 1), SPLIT)
    scratch, progress = make_scratch(data, seed), np.zeros(1, PROGRESS)
    entries, margin = NodeEntries(np.empty(0, np.int32), np.empty(0)), most_entries(data)
    finished, n_entries = False, 0
    while not finished:
        if len(entries.codes) < n_entries + margin:
            entries = resize_entries(entries, n_entries, 2 * (n_entries + margin) + most_nodes)
        limits = _STEPS_PER_CALL, len(entries.codes) - margin
        finished = _grow(
            data, rules, scratch, draws, roots, splits, nodes, surrogates, entries, limits, progress
        )
        n_entries = int(progress["n_entries"][0])
    n_splits = int(progress["n_splits"][0])
    n_kept = n_splits * rules.cart
    splits.resize(n_splits, refcheck=False)
    return GrownTrees(
        roots,
        splits,
        resize_entries(entries, n_entries, n_entries),
        nodes[:n_kept].copy(),
        copy_records(surrogates[:n_kept]),
        scratch.rows[: data.n_rows * rules.cart].copy(),
    )


def copy_records(records: Any) -> Any:
    """Copy as bytes: numpy would go field by field."""
    return records.view(np.uint8).copy().view(records.dtype)


def most_entries(data: RankedRows) -> int:
    """Give the most entries that one node can add."""
    return int(np.diff(data.value_starts) @ data.unordered) + data.n_classes


def resize_entries(entries: NodeEntries, n_used: int, length: int) -> NodeEntries:
    """Copy the entries in use into arrays of another length."""
    resized = NodeEntries(np.empty(length, np.int32), np.empty(length))
    resized.codes[:n_used], resized.values[:n_used] = (each[:n_used] for each in entries)
    return resized


@kernel()
def _grow(
    data_arrays: RankedRows,
    rules: GrowthRules,
    scratch_arrays: GrowthBuffers,
    draws: Any,
    roots: Any,
    splits: Any,
    nodes: Any,
    surrogates: Any,
    entry_arrays: NodeEntries,
    limits: tuple[int, int],
    progress: Any,
) -> bool:
    """Grow depth first until all trees are done (True), or the steps or entries pass `limits`."""
    data, scratch = point_to_rows(data_arrays), point_to_scratch(scratch_arrays)
    entries = point_to_entries(entry_arrays)
    now, steps = progress[0], 0
    while steps < limits[0] and now.n_entries <= limits[1]:
        if not now.n_waiting:
            if now.n_trees == len(roots):
                return True
            roots[now.n_trees] = now.root = scratch.waiting[0] = now.n_splits
            _start_tree(scratch, draws[now.n_trees], nodes[0])
            now.n_trees, now.n_splits, now.n_waiting = now.n_trees + 1, now.n_splits + 1, 1
        now.n_waiting -= 1
        at = scratch.waiting[now.n_waiting]
        node, split = nodes[at - now.root], splits[at]
        steps += (node.end - node.start) * rules.mtry
        if data.n_classes:
            totals = _summarise_classes(data, scratch, node)
        else:
            totals = _summarise_numbers(data, scratch, node)
        n_labels = totals.n_labels
        if _open_node(rules, node, split):
            if n_labels == 2 and not rules.cart:
                totals = _treat_as_numbers(data, scratch, node)
            for place in range(rules.mtry):
                column = place if rules.cart else _draw_column(scratch, place, data.n_columns)
                search_column(
                    data, rules, scratch, node, totals, column, split, entries, now.n_entries
                )
        _close_node(data, rules, scratch, node, n_labels, split, entries, now)
        if split.column == LEAF:
            continue
        n_unplaced = place_rows(data, scratch, node, split, entries, np.True_)
        if rules.cart:
            steps += rules.subset_budget * (data.n_classes > 2)
            heavier = _put_lower_outcome_left(data, scratch, node, split, entries)
            if n_unplaced:
                found = surrogates[at]
                now.n_entries = find_surrogates(
                    data, scratch, node, split, found, entries, now.n_entries
                )
                for place in range(node.n_surrogates):
                    place_rows(data, scratch, node, found[place], entries, np.False_)
                for place in range(node.end - node.start if rules.max_surrogates else 0):
                    scratch.sides[place] = scratch.sides[place] or heavier
        child = split.child = now.n_splits
        larger = _divide_rows(scratch, node, nodes[child - now.root], nodes[child + 1 - now.root])
        if not (rules.cart or split.missing):
            split.missing = larger
        scratch.waiting[now.n_waiting], scratch.waiting[now.n_waiting + 1] = child + 1, child
        now.n_splits, now.n_waiting = child + 2, now.n_waiting + 2
    return False


@subroutine()
def _start_tree(scratch: GrowthBuffers, draws: Any, root: Any) -> None:
    n_drawn = 0
    for row in range(len(draws)):
        scratch.draws[row], scratch.rows[n_drawn] = draws[row], row
        n_drawn += draws[row] > 0
    root.start, root.end, root.depth = 0, n_drawn, 0


@subroutine(forceinline=True)
def _open_node(rules: GrowthRules, node: Any, split: Any) -> bool:
    """Make a node a leaf for now, and say whether it may be split."""
    node.n_surrogates, split.column = -1, LEAF
    # Forests take a split that gains nothing, as it may lead to one that does.
    split.gain = node.impurity * ROUNDING if rules.cart else -0.5
    is_large: bool = (node.size >= rules.min_split) & (node.depth < rules.max_depth)
    is_impure: bool = node.impurity > rules.min_impurity
    return is_large & is_impure


@subroutine(forceinline=True)
def _draw_column(scratch: GrowthBuffers, place: int, n_columns: int) -> int:
    """Draw one of the columns that are not among the first `place` drawn."""
    columns = scratch.columns
    other = place + np.int64(draw_uniform(scratch.random_state) * (n_columns - place))
    columns[place], columns[other] = columns[other], columns[place]
    column: int = columns[place]
    return column


@subroutine(forceinline=True)
def _close_node(
    data: RankedRows,
    rules: GrowthRules,
    scratch: GrowthBuffers,
    node: Any,
    n_labels: int,
    split: Any,
    entries: NodeEntries,
    progress: Any,
) -> None:
    """Record what a leaf predicts, or where a split by levels sends missing values."""
    if split.column == LEAF:
        split.cut, split.first, split.count = node.mean, progress.n_entries, 0
        if n_labels and not rules.cart:
            _record_shares(data, rules, scratch, n_labels, split, entries)
    elif split.count:
        last = split.first + split.count - 1
        if entries.codes[last] == missing_rank(data, split.column):
            split.missing = entries.values[last]
    progress.n_entries += split.count


@subroutine(forceinline=True)
def _summarise_numbers(data: RankedRows, scratch: GrowthBuffers, node: Any) -> NodeTotals:
    """Fill a node and `row_totals`. Amounts are measured from its first row, to keep digits."""
    origin = data.response[scratch.rows[node.start]]
    size, weight, amount, squares = 0.0, 0.0, 0.0, 0.0
    for at in range(node.end - node.start):
        row = scratch.rows[node.start + at]
        draws, distance = scratch.draws[row], data.response[row] - origin
        own = draws * data.weights[row]
        scratch.row_totals[3 * at], scratch.row_totals[3 * at + 1] = draws, own
        scratch.row_totals[3 * at + 2] = own * distance
        size, weight = size + draws, weight + own
        amount, squares = amount + own * distance, squares + own * distance * distance
    node.size, node.weight, node.mean = size, weight, origin + amount / weight
    node.impurity = squares - amount * amount / weight
    return NodeTotals(size, weight, amount, 0)


@subroutine()
def _summarise_classes(data: RankedRows, scratch: GrowthBuffers, node: Any) -> NodeTotals:
    """Fill a node, with its Gini impurity, and `row_totals`; and label the classes it has."""
    size, weight, squares, n_labels = 0.0, 0.0, 0.0, 0
    for at in range(node.end - node.start):
        row = scratch.rows[node.start + at]
        draws, code = scratch.draws[row], np.int64(data.outcome[row])
        if scratch.class_labels[code] < 0:
            scratch.class_labels[code], scratch.label_classes[n_labels] = n_labels, code
            scratch.label_totals[n_labels] = 0.0
            n_labels += 1
        own = draws * data.weights[row]
        label = scratch.labels[at] = scratch.class_labels[code]
        scratch.label_totals[label] += own
        scratch.class_amounts[at] = own * data.class_scales[code]
        scratch.row_totals[3 * at], scratch.row_totals[3 * at + 1] = draws, own
        scratch.row_totals[3 * at + 2] = 1.0
        size, weight = size + draws, weight + own
    for label in range(n_labels):
        code = scratch.label_classes[label]
        squares += scratch.label_totals[label] * scratch.label_totals[label]
        scratch.label_totals[label] *= data.class_scales[code]
        scratch.class_labels[code] = -1
    node.size, node.weight, node.mean = size, weight, 0.0
    node.impurity = weight - squares / weight if n_labels > 1 else 0.0
    return NodeTotals(size, weight, 0.0, n_labels)


@subroutine()
def _treat_as_numbers(data: RankedRows, scratch: GrowthBuffers, node: Any) -> NodeTotals:
    """Recast a node of two classes, whose Gini impurity is the squared error of an indicator."""
    first = data.class_scales[scratch.label_classes[0]]
    second = data.class_scales[scratch.label_classes[1]]
    scale, amount = math.sqrt(first * first + second * second), 0.0
    for at in range(node.end - node.start):
        scratch.row_totals[3 * at + 2] = scratch.row_totals[3 * at + 1] * scratch.labels[at] * scale
        amount += scratch.row_totals[3 * at + 2]
    return NodeTotals(node.size, node.weight, amount, 0)


@subroutine()
def _record_shares(
    data: RankedRows,
    rules: GrowthRules,
    scratch: GrowthBuffers,
    n_labels: int,
    leaf: Any,
    entries: NodeEntries,
) -> None:
    """List a leaf's classes with their shares; or, to vote, its commonest with equal shares."""
    totals, most, kept = scratch.label_totals, 0.0, 0.0
    for label in range(n_labels):
        # Totals are times the root of the class's weight. Votes are weighted; shares are not.
        scale = data.class_scales[scratch.label_classes[label]]
        totals[label] = totals[label] * scale if rules.votes else totals[label] / scale
        most = totals[label] if totals[label] > most else most
    for label in range(n_labels):
        if totals[label] == most or not rules.votes:
            entries.codes[leaf.first + leaf.count] = scratch.label_classes[label]
            entries.values[leaf.first + leaf.count] = totals[label]
            leaf.count, kept = leaf.count + 1, kept + totals[label]
    for entry in range(leaf.first, leaf.first + leaf.count):
        entries.values[entry] /= kept


@subroutine()
def _put_lower_outcome_left(
    data: RankedRows, scratch: GrowthBuffers, node: Any, split: Any, entries: NodeEntries
) -> int:
    """Turn a split round unless its left has the lower mean. Give the heavier side, or 0."""
    origin = data.outcome[scratch.rows[node.start]]
    weight, amount, weight_pull, amount_pull, case_pull = 0.0, 0.0, 0.0, 0.0, 0.0
    for at in range(node.end - node.start):
        row, side = scratch.rows[node.start + at], scratch.sides[at]
        own, distance = scratch.row_totals[3 * at + 1] * abs(side), data.outcome[row] - origin
        weight, amount = weight + own, amount + own * distance
        weight_pull, amount_pull = weight_pull + side * own, amount_pull + side * own * distance
        case_pull += side * scratch.draws[row] * data.case_weights[row]
    if amount_pull * weight <= amount * weight_pull:
        split.below, case_pull = -split.below, -case_pull
        for entry in range(split.first, split.first + split.count):
            entries.values[entry] = -entries.values[entry]
        for at in range(node.end - node.start):
            scratch.sides[at] = -scratch.sides[at]
    return (case_pull > 0) - (case_pull < 0)


@subroutine(forceinline=True)
def _divide_rows(scratch: GrowthBuffers, node: Any, left: Any, right: Any) -> int:
    """Give the children their rows, and say which has more. Rows without a side go last."""
    rows, spare, n_rows = scratch.rows, scratch.spare_rows, node.end - node.start
    middle, n_right, n_unplaced = node.start, 0, 0
    start, following = node.start, scratch.sides[0]
    for at in range(n_rows):
        row, side, following = rows[start + at], following, scratch.sides[at + 1]
        rows[middle] = spare[n_right] = row
        middle, n_right = middle + (side == LEFT), n_right + (side == RIGHT)
        if not side:
            n_unplaced += 1
            spare[n_rows - n_unplaced] = row
    for at in range(n_right):
        rows[middle + at] = spare[at]
    for at in range(n_rows - n_unplaced, n_rows):
        rows[node.start + at] = spare[at]
    left.start, left.end, left.depth = node.start, middle, node.depth + 1
    right.start, right.end, right.depth = middle, middle + n_right, node.depth + 1
    return LEFT if middle - node.start >= n_right else RIGHT
