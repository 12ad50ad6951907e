"""Adds up a node's rows by their rank in one column, without sorting them."""

from typing import Any

from pytidycv.core.compiled import subroutine
from pytidycv.engines.trees.intrinsics import LANES, count_below, lowest_bit
from pytidycv.engines.trees.layout import RankedRows, Scratch, missing_rank


@subroutine()
def tally_groups(data: RankedRows, scratch: Scratch, node: Any, column: int) -> int:
    """Fill `group_ranks` and `group_totals`, in rising order of rank, and count the groups."""
    n_ranks, n_rows = missing_rank(data, column) + 1, node.end - node.start
    offset = column * data.n_rows
    if n_rows <= LANES and n_rows < n_ranks < 2**31 // LANES:
        return _tally_few(data.ranks, offset, scratch, node.start, n_rows)
    is_sparse = n_ranks > 2 * n_rows
    for at in range(n_rows):
        rank = data.ranks[offset + scratch.rows[node.start + at]]
        for total in range(3):
            scratch.rank_totals[3 * rank + total] += scratch.row_totals[3 * at + total]
        if is_sparse:
            scratch.words[rank >> 6] |= 1 << (rank & 63)
            scratch.blocks[rank >> 12] |= 1 << (rank >> 6 & 63)
    n_groups = 0
    if is_sparse:
        n_groups = _list_marked_ranks(scratch, n_ranks)
    else:
        for rank in range(n_ranks):
            scratch.group_ranks[n_groups] = rank
            n_groups += scratch.rank_totals[3 * rank] > 0
    for group in range(n_groups):
        rank = scratch.group_ranks[group]
        for total in range(3):
            scratch.group_totals[3 * group + total] = scratch.rank_totals[3 * rank + total]
            scratch.rank_totals[3 * rank + total] = 0
    return n_groups


@subroutine()
def _list_marked_ranks(scratch: Scratch, n_ranks: int) -> int:
    """Walk the bitmap, in which a block marks the words that mark ranks, and clear it."""
    n_groups = 0
    for block in range((n_ranks + 4095) >> 12):
        marked_words, scratch.blocks[block] = scratch.blocks[block], 0
        while marked_words:
            word = 64 * block + lowest_bit(marked_words)
            marked_ranks = scratch.words[word]
            scratch.group_ranks[n_groups] = 64 * word + lowest_bit(marked_ranks)
            n_groups += 1
            scratch.words[word] = rest = marked_ranks & (marked_ranks - 1)
            marked_words &= marked_words - (rest == 0)
    return n_groups


@subroutine()
def _tally_few(ranks: Any, offset: int, scratch: Scratch, start: int, n_rows: int) -> int:
    """Order a few rows by counting smaller keys, which takes no branches; then merge ties."""
    keys = scratch.keys
    for at in range(n_rows):
        keys[at] = ranks[offset + scratch.rows[start + at]] * LANES + at
    for at in range(n_rows):
        scratch.sorted_keys[count_below(keys, n_rows, keys[at])] = keys[at]
    group, previous, size, weight, amount = -1, -1, 0.0, 0.0, 0.0
    for place in range(n_rows):
        rank, at = scratch.sorted_keys[place] >> 5, scratch.sorted_keys[place] & (LANES - 1)
        tied = rank == previous
        group, previous = group + 1 - tied, rank
        scratch.group_ranks[group] = rank
        scratch.group_totals[3 * group] = size = tied * size + scratch.row_totals[3 * at]
        weight = tied * weight + scratch.row_totals[3 * at + 1]
        amount = tied * amount + scratch.row_totals[3 * at + 2]
        scratch.group_totals[3 * group + 1], scratch.group_totals[3 * group + 2] = weight, amount
    return group + 1


@subroutine()
def list_members(data: RankedRows, scratch: Scratch, node: Any, column: int, n_groups: int) -> None:
    """List each group's rows, by a counting sort. Each row's amount must have been 1."""
    start = 0
    for group in range(n_groups):
        scratch.group_starts[group] = scratch.by_rank[scratch.group_ranks[group]] = start
        start += int(scratch.group_totals[3 * group + 2])
    scratch.group_starts[n_groups] = start
    for at in range(node.end - node.start):
        rank = data.ranks[column * data.n_rows + scratch.rows[node.start + at]]
        scratch.members[scratch.by_rank[rank]] = at
        scratch.by_rank[rank] += 1


@subroutine()
def order_groups(scratch: Scratch, n_groups: int) -> None:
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
