"""The arrays that the tree kernels read and write."""

from typing import Any, NamedTuple

import numpy as np

from pytidycv.core.compiled import subroutine

# The sides of a split. A row that it cannot place has side 0.
LEFT, RIGHT = -1, 1
LEAF = -1
# Sums that differ by less than this share are equal but for rounding.
ROUNDING = 1e-11
# No more levels than this have every subset tried.
MOST_SUBSET_LEVELS = 22
# A node of up to this many rows is ordered by counting smaller keys.
FEW_ROWS = 16
# Times a power of two, de Bruijn's sequence has other top bits for each power.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_POWERS = np.argsort([(_DE_BRUIJN << power) % 2**64 >> 58 for power in range(64)])

# How a node divides its rows.
SPLIT = np.dtype(
    [
        # Values from here up are above the cut. A leaf holds its mean here.
        ("cut", "f8"),
        # The fall in impurity. For a surrogate, its adjusted agreement: the share that it avoids
        # of the errors made by sending all rows one way.
        ("gain", "f8"),
        ("column", "i4"),
        # The left child, which the right one follows.
        ("child", "i4"),
        # Its run of `NodeEntries`. A cut has none, and holds in `first` the last rank below it.
        ("first", "i4"),
        ("count", "i4"),
        # The side of values below the cut, and of those that are missing or of an unseen level.
        ("below", "i1"),
        ("missing", "i1"),
    ]
)
# What growing learns about a node's rows, which are `Scratch.rows[start:end]`.
NODE = np.dtype(
    [
        *((name, "f8") for name in ("size", "weight", "mean", "impurity")),
        # `n_surrogates` is -1 until they have been looked for.
        *((name, "i4") for name in ("start", "end", "depth", "n_surrogates")),
    ]
)
# Where growing stopped, so that it can go on from there.
PROGRESS = np.dtype(
    [(name, "i8") for name in ("n_trees", "root", "n_splits", "n_entries", "n_waiting")]
)


class RankedRows(NamedTuple):
    """Training rows, with each value replaced by its rank among its column's distinct values."""

    n_rows: int
    n_columns: int
    # Column after column. A missing value has the rank after the last.
    ranks: Any
    # The value of each rank, and where each column's begin.
    values: Any
    value_starts: Any
    # 1 for a column whose ranks are levels, to be split into subsets.
    unordered: Any
    # Numbers, or codes of classes.
    outcome: Any
    # 0 if splits reduce the squared error of `response`, as they do between two classes too.
    n_classes: int
    response: Any
    # The root of each class's weight in the Gini impurity.
    class_scales: Any
    # The weights that choose splits, and those that choose surrogates.
    weights: Any
    case_weights: Any


class GrowthRules(NamedTuple):
    """When and how nodes are split. Sizes count a row as often as it was drawn."""

    mtry: int
    max_depth: int
    # The least size of a node that is split, and of each side.
    min_split: float
    min_bucket: float
    # A node must be more impure than this to be split.
    min_impurity: float = 0.0
    # The most subsets times classes to try for a factor. Beyond it, levels are put in order.
    subset_budget: int = 2**12
    entropy: bool = False
    # CART's way: columns in their order, the lower outcome on the left, surrogates for missing
    # values. Otherwise a forest's: columns drawn at random, missing values to the better side.
    cart: bool = False
    max_surrogates: int = 0
    random_cuts: bool = False
    # Whether a leaf of three classes or more keeps only its commonest.
    votes: bool = False


class NodeEntries(NamedTuple):
    """Runs of pairs: a split's levels, rising, with their sides; a leaf's classes with shares."""

    codes: Any
    values: Any


class GrowthBuffers(NamedTuple):
    """Room to work in, so that nothing is allocated while a tree grows."""

    # The drawn rows, kept so that each node's lie together; and how often each row was drawn.
    rows: Any
    draws: Any
    spare_rows: Any
    waiting: Any
    columns: Any
    random_state: Any
    # For each row of the node at hand: its size, weight and amount side by side; and the rest.
    row_totals: Any
    row_ranks: Any
    labels: Any
    class_amounts: Any
    sides: Any
    # By rank: the same three totals, and a bitmap in two levels of the ranks that are present.
    # They are all zero between uses.
    rank_totals: Any
    words: Any
    blocks: Any
    # A group is the node's rows of one rank. See `NodeGroups`.
    group_ranks: Any
    group_totals: Any
    group_keys: Any
    group_starts: Any
    member_labels: Any
    member_amounts: Any
    by_rank: Any
    rising: Any
    order: Any
    gains: Any
    keys: Any
    # The node's classes are labelled from 0 as they appear.
    class_labels: Any
    label_classes: Any
    label_totals: Any
    left: Any
    right: Any


class NodeGroups(NamedTuple):
    """A node's rows in groups, which a cut divides into those before it and those after."""

    n_groups: int
    # The group at each place.
    order: Any
    # Each group's size, weight and amount, side by side.
    totals: Any
    # With classes, each group's run of members: a class's label, and an amount of that class.
    starts: Any
    labels: Any
    amounts: Any


def make_scratch(data: RankedRows, seed: int = 0) -> GrowthBuffers:
    """Allocate what one thread needs to grow trees on these rows."""
    n_rows, n_classes = data.n_rows, data.n_classes + 1
    n_ranks = max(int(np.diff(data.value_starts).max()), FEW_ROWS) + 4
    n_members = max(n_rows, MOST_SUBSET_LEVELS * n_classes)

    def whole(length: int) -> Any:
        return np.empty(length, np.int32)

    return GrowthBuffers(
        rows=whole(n_rows + 1),
        draws=np.empty(n_rows),
        spare_rows=whole(n_rows + 1),
        waiting=whole(n_rows + 1),
        columns=np.arange(data.n_columns, dtype=np.int64),
        random_state=np.array([seed], np.uint64),
        row_totals=np.empty(3 * n_rows),
        row_ranks=whole(n_rows + 4),
        labels=whole(n_rows),
        class_amounts=np.empty(n_rows),
        sides=np.empty(n_rows + 1, np.int8),
        rank_totals=np.zeros(3 * n_ranks),
        words=np.zeros(n_ranks // 64 + 1, np.int64),
        blocks=np.zeros(n_ranks // 64**2 + 1, np.int64),
        group_ranks=whole(n_ranks),
        group_totals=np.empty(3 * n_ranks),
        group_keys=np.empty(n_ranks),
        group_starts=whole(n_ranks),
        member_labels=whole(n_members),
        member_amounts=np.empty(n_members),
        by_rank=whole(n_ranks),
        rising=np.arange(n_ranks, dtype=np.int32),
        order=whole(n_ranks),
        gains=np.empty(n_ranks),
        keys=whole(FEW_ROWS),
        class_labels=np.full(n_classes, -1, np.int32),
        label_classes=whole(n_classes),
        label_totals=np.empty(n_classes),
        left=np.empty(n_classes),
        right=np.empty(n_classes),
    )


@subroutine(forceinline=True)
def missing_rank(data: RankedRows, column: int) -> int:
    """Give the rank of a column's missing values, which is the number of its other ranks."""
    rank: int = data.value_starts[column + 1] - data.value_starts[column] - 1
    return rank


@subroutine(forceinline=True)
def draw_uniform(state: Any) -> float:
    """Draw from 0 up to 1: the top bits of a linear congruential generator, Knuth's for MMIX."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    uniform: float = np.int64(state[0] >> np.uint64(11)) * 2.0**-53
    return uniform


@subroutine(forceinline=True)
def lowest_bit(word: int) -> int:
    """Give the place of the lowest bit that is set."""
    place: int = _POWERS[np.uint64(word & -word) * np.uint64(_DE_BRUIJN) >> np.uint64(58)]
    return place
