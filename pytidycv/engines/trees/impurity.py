"""How much purer a node becomes when its groups are divided in two."""

import math
from typing import Any, NamedTuple

import numpy as np

from pytidycv.core.compiled import subroutine
from pytidycv.engines.trees.layout import (
    ROUNDING,
    GrowthBuffers,
    GrowthRules,
    NodeGroups,
    lowest_bit,
)

# The gain of a division that the rules forbid.
FORBIDDEN = -1.0
_POWER_ITERATIONS = 12


class NodeTotals(NamedTuple):
    """The rows that are to be divided."""

    size: float
    weight: float
    amount: float
    # How many classes they have; 0 if their amounts are to be compared instead.
    n_labels: int


@subroutine(forceinline=True)
def _is_allowed(min_bucket: float, totals: NodeTotals, size: float, weight: float) -> bool:
    has_rows = (size >= min_bucket) & (totals.size - size >= min_bucket)
    return has_rows & (weight < totals.weight * (1 - 1e-14))


@subroutine(forceinline=True)
def score_cuts(
    groups: NodeGroups, ranks: Any, totals: NodeTotals, min_bucket: float, gains: Any
) -> float:
    """Write the fall in squared error for a cut after each place, and give the greatest."""
    size, weight, amount, best = 0.0, 0.0, 0.0, FORBIDDEN
    for place in range(groups.n_groups - 1):
        group = groups.order[place]
        size += groups.totals[3 * group]
        weight += groups.totals[3 * group + 1]
        amount += groups.totals[3 * group + 2]
        excess = amount * totals.weight - totals.amount * weight
        is_allowed = _is_allowed(min_bucket, totals, size, weight)
        is_allowed &= ranks[place] != ranks[place + 1]
        # Arithmetic gives `FORBIDDEN` here, since a branch would often be mispredicted.
        allowed = np.float64(is_allowed)
        spread = totals.weight * weight * (totals.weight - weight) + (1 - allowed)
        gains[place] = gain = allowed * excess * excess / spread + (1 - allowed) * FORBIDDEN
        best = gain if gain > best else best
    return best


@subroutine(forceinline=True)
def _class_term(total: float, entropy: bool) -> float:
    """Give one class's part in the purity of a node."""
    if entropy:
        return total * math.log(total) if total > 0 else 0.0
    return total * total


@subroutine(forceinline=True)
def _purity(terms: float, weight: float, entropy: bool) -> float:
    """Give a measure that adds up over nodes, and rises as Gini impurity or entropy falls."""
    return terms - _class_term(weight, entropy) if entropy else terms / weight


@subroutine()
def put_classes_right(scratch: GrowthBuffers, n_labels: int, skipped: int) -> None:
    """Put all classes on the right, but for one group's members, if it is not -1."""
    for label in range(n_labels):
        scratch.left[label], scratch.right[label] = 0.0, scratch.label_totals[label]
    if skipped >= 0:
        for member in range(scratch.group_starts[skipped], scratch.group_starts[skipped + 1]):
            scratch.right[scratch.member_labels[member]] -= scratch.member_amounts[member]


@subroutine()
def score_class_cuts(
    groups: NodeGroups, rules: GrowthRules, scratch: GrowthBuffers, totals: NodeTotals
) -> float:
    """Do as `score_cuts` for classes. Members move one by one, so many classes cost no more."""
    left, right, ranks, entropy = scratch.left, scratch.right, scratch.group_ranks, rules.entropy
    size, weight, left_terms, right_terms, best = 0.0, 0.0, 0.0, 0.0, FORBIDDEN
    for label in range(totals.n_labels):
        right_terms += _class_term(right[label], entropy)
    before = _purity(right_terms, totals.weight, entropy)
    for place in range(groups.n_groups - 1):
        group = groups.order[place]
        for member in range(groups.starts[group], groups.starts[group + 1]):
            label, amount = groups.labels[member], groups.amounts[member]
            on_left, on_right = left[label], right[label]
            left_terms += _class_term(on_left + amount, entropy) - _class_term(on_left, entropy)
            right_terms += _class_term(on_right - amount, entropy) - _class_term(on_right, entropy)
            left[label], right[label] = on_left + amount, on_right - amount
        size += groups.totals[3 * group]
        weight += groups.totals[3 * group + 1]
        after = _purity(left_terms, weight, entropy)
        after += _purity(right_terms, totals.weight - weight, entropy)
        is_allowed = _is_allowed(rules.min_bucket, totals, size, weight)
        is_allowed &= ranks[place] != ranks[place + 1]
        gain = abs(after - before) if is_allowed else FORBIDDEN
        scratch.gains[place] = gain
        best = gain if gain > best else best
    return best


@subroutine()
def find_best_subset(
    rules: GrowthRules, scratch: GrowthBuffers, totals: NodeTotals, n_groups: int
) -> tuple[float, int]:
    """Try every subset of tabulated groups, in a Gray code's order. Give the best and its bits."""
    left, right, table, entropy = scratch.left, scratch.right, scratch.member_amounts, rules.entropy
    n_labels, terms = totals.n_labels, 0.0
    for label in range(n_labels):
        terms += _class_term(right[label], entropy)
    before = _purity(terms, totals.weight, entropy)
    size, weight, subset, best, best_subset = 0.0, 0.0, 0, FORBIDDEN, 0
    for step in range(1, 1 << (n_groups - 1)):
        group = lowest_bit(step)
        subset ^= 1 << group
        sign, left_terms, right_terms = 2.0 * (subset >> group & 1) - 1, 0.0, 0.0
        size += sign * scratch.group_totals[3 * group]
        weight += sign * scratch.group_totals[3 * group + 1]
        for label in range(n_labels):
            left[label] += sign * table[group * n_labels + label]
            left_terms += _class_term(left[label], entropy)
            right_terms += _class_term(right[label] - left[label], entropy)
        after = _purity(left_terms, weight, entropy)
        gain = abs(after + _purity(right_terms, totals.weight - weight, entropy) - before)
        if gain > best * (1 + ROUNDING) and _is_allowed(rules.min_bucket, totals, size, weight):
            best, best_subset = gain, subset
    return best, best_subset


@subroutine()
def key_groups_by_classes(scratch: GrowthBuffers, totals: NodeTotals, n_groups: int) -> None:
    """Key groups by the first principal component of their class shares, by power iteration.

    Coppersmith, Hong and Hosking (1999) propose this order. Between two classes it is exact.
    """
    scores, keys = scratch.left, scratch.group_keys
    for label in range(totals.n_labels):
        scores[label] = 1.0 / (1 + scratch.label_classes[label])
    for _ in range(_POWER_ITERATIONS):
        mean = 0.0
        for group in range(n_groups):
            total = 0.0
            for member in range(scratch.group_starts[group], scratch.group_starts[group + 1]):
                total += scratch.member_amounts[member] * scores[scratch.member_labels[member]]
            keys[group] = total / scratch.group_totals[3 * group + 1]
            mean += total / totals.weight
        if totals.n_labels == 2:
            return
        for label in range(totals.n_labels):
            scores[label] = 0.0
        for group in range(n_groups):
            pull = (keys[group] - mean) / totals.weight
            for member in range(scratch.group_starts[group], scratch.group_starts[group + 1]):
                scores[scratch.member_labels[member]] += scratch.member_amounts[member] * pull
