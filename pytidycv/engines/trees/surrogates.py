"""Places a node's rows on its sides: by its split, or by other columns' splits that mimic it."""

from typing import Any

import numpy as np

from pytidycv.core.compiled import kernel, subroutine
from pytidycv.engines.trees.groups import tally_groups
from pytidycv.engines.trees.layout import (
    LEFT,
    RIGHT,
    ROUNDING,
    GrowthBuffers,
    NodeEntries,
    RankedRows,
    missing_rank,
)
from pytidycv.engines.trees.pointers import point_to_entries, point_to_rows, point_to_scratch
from pytidycv.engines.trees.search import record_cut, record_levels

# A surrogate cut must send at least this many rows each way.
_LEAST_SENT = 2
# rpart passes over a factor that disagrees with the split on fewer rows than this.
_LEAST_MISSENT = 2


@subroutine()
def place_rows(
    data: RankedRows,
    scratch: GrowthBuffers,
    node: Any,
    split: Any,
    entries: NodeEntries,
    afresh: np.bool_,
) -> int:
    """Give a split's side to each row, or to each that has none yet. Count those left without.

    `afresh` is numpy's boolean, since numba would compile this once for True and once for False.
    """
    offset, missing = split.column * data.n_rows, missing_rank(data, split.column)
    last_below, below, by_level, n_unplaced = split.first, split.below, split.count > 0, 0
    if by_level:
        for at in range(node.start, node.end):
            scratch.by_rank[data.ranks[offset + scratch.rows[at]]] = 0
        for entry in range(split.first, split.first + split.count):
            scratch.by_rank[entries.codes[entry]] = entries.values[entry]
    for at in range(node.end - node.start):
        rank = data.ranks[offset + scratch.rows[node.start + at]]
        if by_level:
            side = scratch.by_rank[rank]
        else:
            side = split.missing if rank == missing else below * (2 * (rank <= last_below) - 1)
        if afresh or not scratch.sides[at]:
            scratch.sides[at] = side
            n_unplaced += side == 0
    return n_unplaced


@subroutine()
def _mimic_with_cut(scratch: GrowthBuffers, n_groups: int, pull: float) -> tuple[float, int]:
    """Give the best cut's lead, if low values go right, and the last group below it.

    A lead is the weight that agrees with the node's split less the weight that does not.
    """
    n_placed, sent, pulled, best, best_group = 0.0, 0.0, 0.0, 0.0, -1
    for group in range(n_groups):
        n_placed += scratch.group_totals[3 * group + 1]
    for group in range(n_groups - 1):
        sent += scratch.group_totals[3 * group + 1]
        pulled += scratch.group_totals[3 * group + 2]
        lead = 2 * pulled - pull
        if _LEAST_SENT <= sent <= n_placed - _LEAST_SENT and abs(lead) > abs(best) * (1 + ROUNDING):
            best, best_group = lead, group
    return best, best_group


@subroutine()
def _mimic_with_levels(
    scratch: GrowthBuffers, n_groups: int, pull: float, entries: NodeEntries, first_entry: int
) -> float:
    """Send each level where most of its weight goes, and give the lead."""
    lead = 0.0
    for group in range(n_groups):
        pulled = scratch.group_totals[3 * group + 2]
        side = LEFT if (pulled if pulled else pull) < 0 else RIGHT
        scratch.by_rank[scratch.group_ranks[group]] = side
        entries.values[first_entry + group] = side * (scratch.group_totals[3 * group + 1] > 0)
        lead += abs(pulled)
    return lead


@subroutine()
def _count_failures(
    data: RankedRows, scratch: GrowthBuffers, node: Any, column: int
) -> tuple[float, float]:
    """Give the weight that lacks a column, and the rows whose side is not theirs in `by_rank`."""
    lacking, n_missent, missing = 0.0, 0.0, missing_rank(data, column)
    scratch.by_rank[missing] = 0
    for at in range(node.end - node.start):
        rank = scratch.row_ranks[at]
        lacking += abs(scratch.row_totals[3 * at + 2]) * (rank == missing)
        n_missent += scratch.row_totals[3 * at + 1] * (scratch.by_rank[rank] == -scratch.sides[at])
    return lacking, n_missent


@subroutine()
def find_surrogates(
    data: RankedRows,
    scratch: GrowthBuffers,
    node: Any,
    split: Any,
    found: Any,
    entries: NodeEntries,
    n_entries: int,
) -> int:
    """Find the other columns' splits that most agree with `sides`, and count the entries after.

    `found` gets them, the best first. Its last item is room to work in.
    """
    total, all_pull, most = 0.0, 0.0, len(found) - 1
    for at in range(node.end - node.start):
        # Rows without a side have no vote, but their values still bound the cuts.
        row, side = scratch.rows[node.start + at], scratch.sides[at]
        pull = side * scratch.draws[row] * data.case_weights[row]
        scratch.row_totals[3 * at], scratch.row_totals[3 * at + 2] = 1.0, pull
        scratch.row_totals[3 * at + 1] = abs(side) * scratch.draws[row]
        total, all_pull = total + abs(pull), all_pull + pull
    majority, node.n_surrogates = (total + abs(all_pull)) / 2, 0
    for column in range(data.n_columns * (most > 0)):
        if column == split.column:
            continue
        n_groups, weight, pull = tally_groups(data, scratch, node, column), total, all_pull
        has_missing = scratch.group_ranks[n_groups - 1] == missing_rank(data, column)
        if has_missing:
            n_groups -= 1
            pull -= scratch.group_totals[3 * n_groups + 2]
        if data.unordered[column]:
            lead, group = _mimic_with_levels(scratch, n_groups, pull, entries, n_entries), 0
        else:
            lead, group = _mimic_with_cut(scratch, n_groups, pull)
        if has_missing or (data.unordered[column] and total + lead > 2 * majority):
            lacking, n_missent = _count_failures(data, scratch, node, column)
            weight -= lacking
            group = -1 if data.unordered[column] and n_missent < _LEAST_MISSENT else group
        agreement = ((weight + abs(lead)) / 2 - majority) / (total - majority)
        if group < 0 or not agreement > ROUNDING:
            continue
        place = node.n_surrogates
        while place and found[place - 1].gain < agreement - ROUNDING:
            found[place] = found[place - 1]
            place -= 1
        if data.unordered[column]:
            record_levels(scratch, found[place], column, agreement, entries, n_entries, n_groups)
            n_entries += n_groups * (place < most)
        else:
            record_cut(data, scratch, found[place], column, agreement, group)
            found[place].below = RIGHT if lead > 0 else LEFT
        node.n_surrogates += node.n_surrogates < most
    return n_entries


@kernel()
def add_surrogates(
    data_arrays: RankedRows,
    scratch_arrays: GrowthBuffers,
    wanted: Any,
    nodes: Any,
    splits: Any,
    surrogates: Any,
    entry_arrays: NodeEntries,
    n_entries: int,
) -> int:
    """Find the surrogates of some nodes of a grown tree, and count the entries after."""
    data, scratch = point_to_rows(data_arrays), point_to_scratch(scratch_arrays)
    entries = point_to_entries(entry_arrays)
    for at in wanted:
        place_rows(data, scratch, nodes[at], splits[at], entries, np.True_)
        n_entries = find_surrogates(
            data, scratch, nodes[at], splits[at], surrogates[at], entries, n_entries
        )
    return n_entries
