"""Finds the best split of a node. Of equal ones, the earlier column wins, then the lower cut."""

from typing import Any

from pytidycv.core.compiled import subroutine
from pytidycv.engines.trees.groups import (
    order_few_rows,
    order_groups,
    sort_members,
    tabulate_members,
    tally_groups,
)
from pytidycv.engines.trees.impurity import (
    NodeTotals,
    find_best_subset,
    key_groups_by_classes,
    put_classes_right,
    score_class_cuts,
    score_cuts,
)
from pytidycv.engines.trees.layout import (
    LEFT,
    MOST_SUBSET_LEVELS,
    RIGHT,
    ROUNDING,
    GrowthBuffers,
    GrowthRules,
    NodeEntries,
    NodeGroups,
    RankedRows,
    draw_uniform,
    missing_rank,
)


@subroutine(forceinline=True)
def search_column(
    data: RankedRows,
    rules: GrowthRules,
    scratch: GrowthBuffers,
    node: Any,
    totals: NodeTotals,
    column: int,
    split: Any,
    entries: NodeEntries,
    first_entry: int,
) -> None:
    """Replace a split by this column's best, if that gains more."""
    groups, unordered = order_few_rows(data, scratch, node, column), data.unordered[column]
    n_groups, n_labels, tries_subsets = groups.n_groups, totals.n_labels, False
    if not n_groups:
        n_groups = tally_groups(data, scratch, node, column)
    last, skipped = n_groups - 1, -1
    if scratch.group_ranks[0] == scratch.group_ranks[last]:
        return
    has_missing = scratch.group_ranks[last] == missing_rank(data, column)
    if has_missing and rules.cart:
        # A column is judged on the rows that have it.
        n_groups, skipped, has_missing = last, last, False
        totals = _subtract_group(scratch, totals, last)
    if n_labels and not groups.n_groups:
        tries_subsets = unordered and _can_try_subsets(data, rules, totals, n_groups)
        if tries_subsets or (last + 1) * n_labels <= node.end - node.start:
            tabulate_members(scratch, node, last + 1, n_labels)
        else:
            sort_members(scratch, node, last + 1)
    if tries_subsets:
        put_classes_right(scratch, n_labels, skipped)
        gain, subset = find_best_subset(rules, scratch, totals, n_groups)
        if gain > split.gain + ROUNDING * abs(split.gain):
            for group in range(n_groups):
                entries.values[first_entry + group] = LEFT if subset >> group & 1 else RIGHT
            record_levels(scratch, split, column, gain, entries, first_entry, n_groups)
        return
    order, place, cut = scratch.rising, -1, 0.0
    if unordered:
        if n_labels and not rules.random_cuts:
            key_groups_by_classes(scratch, totals, n_groups)
        order, place = scratch.order, _key_levels(rules, scratch, totals, n_groups)
        order_groups(scratch, n_groups)
    elif rules.random_cuts:
        place, cut = _draw_cut(data, scratch, column, n_groups - has_missing)
    is_tallied = not groups.n_groups
    # Missing values, which rank last, are tried on the right and then on the left.
    for on_left in range(2 if has_missing and not unordered and n_groups > 2 else 1):
        if on_left:
            order = scratch.order
            for at in range(n_groups):
                order[at] = at - 1 if at else last
        if is_tallied:
            members = scratch.group_starts, scratch.member_labels, scratch.member_amounts
            groups = NodeGroups(n_groups, order, scratch.group_totals, *members)
        if n_labels:
            put_classes_right(scratch, n_labels, skipped)
            gain = score_class_cuts(groups, rules, scratch, totals)
        else:
            gain = score_cuts(groups, scratch.group_ranks, totals, rules.min_bucket, scratch.gains)
        if rules.random_cuts:
            gain = scratch.gains[place + on_left]
        if gain <= split.gain + ROUNDING * abs(split.gain):
            continue
        chosen = place + on_left if rules.random_cuts else on_left
        while scratch.gains[chosen] < gain * (1 - ROUNDING) and chosen < n_groups - 2:
            chosen += 1
        if unordered:
            for at in range(n_groups):
                entries.values[first_entry + order[at]] = LEFT if at <= chosen else RIGHT
            record_levels(scratch, split, column, gain, entries, first_entry, n_groups)
        else:
            record_cut(data, scratch, split, column, gain, chosen - on_left)
            split.missing = (RIGHT - 2 * on_left) * has_missing
            if rules.random_cuts and n_groups - has_missing > 1:
                split.cut = cut


@subroutine()
def _subtract_group(scratch: GrowthBuffers, totals: NodeTotals, group: int) -> NodeTotals:
    size = totals.size - scratch.group_totals[3 * group]
    weight = totals.weight - scratch.group_totals[3 * group + 1]
    amount = totals.amount - scratch.group_totals[3 * group + 2]
    return NodeTotals(size, weight, amount, totals.n_labels)


@subroutine()
def _can_try_subsets(
    data: RankedRows, rules: GrowthRules, totals: NodeTotals, n_groups: int
) -> bool:
    if rules.random_cuts or data.n_classes == 2 or n_groups > MOST_SUBSET_LEVELS:
        return False
    return totals.n_labels << (n_groups - 1) <= rules.subset_budget


@subroutine()
def _key_levels(
    rules: GrowthRules, scratch: GrowthBuffers, totals: NodeTotals, n_groups: int
) -> int:
    """Key levels by their mean amount; or at random, and give the place of a random cut."""
    place, sums = 0, scratch.group_totals
    for group in range(n_groups):
        if rules.random_cuts:
            scratch.group_keys[group] = draw_uniform(scratch.random_state)
            place += (group > 1) & (draw_uniform(scratch.random_state) < 0.5)
        elif not totals.n_labels:
            scratch.group_keys[group] = sums[3 * group + 2] / sums[3 * group + 1]
    return place


@subroutine()
def _draw_cut(
    data: RankedRows, scratch: GrowthBuffers, column: int, n_groups: int
) -> tuple[int, float]:
    """Draw a cut between the least and greatest values. Give the last group below it too."""
    start, ranks = data.value_starts[column], scratch.group_ranks
    low, high = data.values[start + ranks[0]], data.values[start + ranks[n_groups - 1]]
    share = draw_uniform(scratch.random_state)
    cut, place = low * share + high * (1 - share), 0
    cut = cut if low < cut <= high else high
    while data.values[start + ranks[place + 1]] < cut:
        place += 1
    return place, cut


@subroutine(forceinline=True)
def record_cut(
    data: RankedRows, scratch: GrowthBuffers, split: Any, column: int, gain: float, group: int
) -> None:
    """Cut midway between a group and the next, or at the next if no number lies between."""
    start, ranks = data.value_starts[column], scratch.group_ranks
    low, high = data.values[start + ranks[group]], data.values[start + ranks[group + 1]]
    middle = low / 2 + high / 2
    split.column, split.gain, split.cut = column, gain, middle if middle > low else high
    split.first, split.count, split.below, split.missing = ranks[group], 0, LEFT, 0


@subroutine()
def record_levels(
    scratch: GrowthBuffers,
    split: Any,
    column: int,
    gain: float,
    entries: NodeEntries,
    first_entry: int,
    n_groups: int,
) -> None:
    """Split by levels, whose sides are already among the entries."""
    for group in range(n_groups):
        entries.codes[first_entry + group] = scratch.group_ranks[group]
    split.column, split.gain, split.missing = column, gain, 0
    split.first, split.count = first_entry, n_groups
