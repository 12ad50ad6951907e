"""Adds up a node's rows by their rank in one column, without sorting them."""

from typing import Any

import numpy as np

from pytidycv.core.compiled import subroutine
from pytidycv.engines.trees.layout import (
    FEW_ROWS,
    GrowthBuffers,
    NodeGroups,
    RankedRows,
    lowest_bit,
    missing_rank,
)


@subroutine()
def tally_groups(data: RankedRows, scratch: GrowthBuffers, node: Any, column: int) -> int:
    """Fill `row_ranks`, then `group_ranks` and `group_totals` in rising order. Count the groups."""
    n_ranks, n_rows = missing_rank(data, column) + 1, node.end - node.start
    ranks, rows, offset, start = scratch.row_ranks, scratch.rows, column * data.n_rows, node.start
    is_sparse = n_ranks > n_rows + 16
    for at in range(n_rows):
        ranks[at] = data.ranks[offset + rows[start + at]]
    # Ranks are read ahead, as some processors hold each read until earlier writes have an address.
    rank, second, third = ranks[0], ranks[1], ranks[2]
    for at in range(n_rows):
        fourth = ranks[at + 3]
        _add_totals(scratch.rank_totals, rank, scratch.row_totals, at)
        if is_sparse:
            scratch.words[rank >> 6] |= 1 << (rank & 63)
            scratch.blocks[rank >> 12] |= 1 << (rank >> 6 & 63)
        rank, second, third = second, third, fourth
    n_groups = 0
    if is_sparse:
        n_groups = _list_marked_ranks(scratch, n_ranks)
    else:
        for rank in range(n_ranks):
            scratch.group_ranks[n_groups] = rank
            n_groups += scratch.rank_totals[3 * rank] > 0
    for group in range(n_groups):
        _move_totals(scratch.group_totals, group, scratch.rank_totals, scratch.group_ranks[group])
    return n_groups


@subroutine(forceinline=True)
def _add_totals(target: Any, to: int, source: Any, at: int) -> None:
    size, weight, amount = source[3 * at], source[3 * at + 1], source[3 * at + 2]
    target[3 * to] += size
    target[3 * to + 1] += weight
    target[3 * to + 2] += amount


@subroutine(forceinline=True)
def _move_totals(target: Any, to: int, source: Any, at: int) -> None:
    totals = source[3 * at], source[3 * at + 1], source[3 * at + 2]
    target[3 * to], target[3 * to + 1], target[3 * to + 2] = totals
    source[3 * at] = source[3 * at + 1] = source[3 * at + 2] = 0.0


@subroutine()
def _list_marked_ranks(scratch: GrowthBuffers, n_ranks: int) -> int:
    """Walk the bitmap, in which a block marks the words that mark ranks, and clear it."""
    n_groups = 0
    for block in range((n_ranks + 4095) >> 12):
        marked_words, scratch.blocks[block] = scratch.blocks[block], 0
        while marked_words:
            word = 64 * block + lowest_bit(marked_words)
            marked_ranks, scratch.words[word] = scratch.words[word], 0
            marked_words &= marked_words - 1
            while marked_ranks:
                # Four at a time, whether or not there are four, spares mispredicted branches.
                for _ in range(4):
                    scratch.group_ranks[n_groups] = 64 * word + lowest_bit(marked_ranks)
                    n_groups += marked_ranks != 0
                    marked_ranks &= marked_ranks - 1
    return n_groups


@subroutine(forceinline=True)
def _place_keys(scratch: GrowthBuffers, n_keys: int, length: int) -> None:
    """Put rows in `order` of their `keys`. A fixed `length` lets many be compared at once."""
    keys = scratch.keys
    for at in range(n_keys):
        key, place = keys[at], np.int32(0)
        for other in range(length):
            place = np.int32(place + ((keys[other] < key) & (other < n_keys)))
        scratch.order[place], scratch.group_ranks[place] = at, key // FEW_ROWS


@subroutine(forceinline=True)
def order_few_rows(data: RankedRows, scratch: GrowthBuffers, node: Any, column: int) -> NodeGroups:
    """Make each of a few rows a group, even if ranks tie; or give no groups, if this will not do.

    A row's place is the count of smaller keys, which takes no branches to find.
    """
    n_rows, missing, keys = node.end - node.start, missing_rank(data, column), scratch.keys
    if n_rows > FEW_ROWS or not n_rows < missing < 2**31 // FEW_ROWS or data.unordered[column]:
        n_rows = 0
    offset, start = column * data.n_rows, node.start
    for at in range(n_rows):
        keys[at] = data.ranks[offset + scratch.rows[start + at]] * FEW_ROWS + at
    if n_rows > FEW_ROWS // 2:
        _place_keys(scratch, n_rows, FEW_ROWS)
    elif n_rows:
        _place_keys(scratch, n_rows, FEW_ROWS // 2)
    if n_rows and scratch.group_ranks[n_rows - 1] == missing:
        n_rows = 0
    members = scratch.rising, scratch.labels, scratch.class_amounts
    return NodeGroups(n_rows, scratch.order, scratch.row_totals, *members)


@subroutine()
def tabulate_members(scratch: GrowthBuffers, node: Any, n_groups: int, n_labels: int) -> None:
    """Give each group one member for each class."""
    for group in range(n_groups):
        scratch.group_starts[group] = scratch.by_rank[scratch.group_ranks[group]] = group * n_labels
        for label in range(n_labels):
            scratch.member_labels[group * n_labels + label] = label
            scratch.member_amounts[group * n_labels + label] = 0.0
    scratch.group_starts[n_groups] = n_groups * n_labels
    cells = scratch.row_ranks
    for at in range(node.end - node.start):
        cells[at] = scratch.by_rank[cells[at]] + scratch.labels[at]
    cell, second = cells[0], cells[1]
    for at in range(node.end - node.start):
        third = cells[at + 2]
        scratch.member_amounts[cell] += scratch.class_amounts[at]
        cell, second = second, third


@subroutine()
def sort_members(scratch: GrowthBuffers, node: Any, n_groups: int) -> None:
    """Give each group one member for each row, by a counting sort. Amounts must count rows."""
    start = 0
    for group in range(n_groups):
        scratch.group_starts[group] = scratch.by_rank[scratch.group_ranks[group]] = start
        start += int(scratch.group_totals[3 * group + 2])
    scratch.group_starts[n_groups] = start
    for at in range(node.end - node.start):
        rank, label, amount = scratch.row_ranks[at], scratch.labels[at], scratch.class_amounts[at]
        member = scratch.by_rank[rank]
        scratch.by_rank[rank] = member + 1
        scratch.member_labels[member], scratch.member_amounts[member] = label, amount


@subroutine()
def order_groups(scratch: GrowthBuffers, n_groups: int) -> None:
    """Put groups in `order` of their keys, the earlier first in a tie, by Shell's sort."""
    order, keys, stride = scratch.order, scratch.group_keys, n_groups
    for group in range(n_groups):
        order[group] = group
    while stride > 1:
        stride = stride * 3 // 8 | 1
        for group_at in range(stride, n_groups):
            group, at = order[group_at], group_at
            while at >= stride:
                other = order[at - stride]
                if keys[other] < keys[group] or (keys[other] == keys[group] and other < group):
                    break
                order[at] = other
                at -= stride
            order[at] = group
