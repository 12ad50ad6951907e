"""How much purer a node becomes when its groups are divided in two."""

import math
from typing import Any, NamedTuple

from pytidycv.core.compiled import subroutine
from pytidycv.engines.trees.intrinsics import lowest_bit
from pytidycv.engines.trees.layout import ROUNDING, GrowthRules, RankedRows, Scratch

# The gain of a division that the rules forbid.
FORBIDDEN = -1.0
_POWER_ITERATIONS = 12


class Totals(NamedTuple):
    """The rows that are to be divided."""

    size: float
    weight: float
    amount: float
    # How many classes they have; 0 if their amounts are to be compared instead.
    n_labels: int


@subroutine()
def _is_allowed(min_bucket: float, totals: Totals, size: float, weight: float) -> bool:
    has_rows = (size >= min_bucket) & (totals.size - size >= min_bucket)
    return has_rows & (weight < totals.weight * (1 - 1e-14))


@subroutine()
def score_cuts(
    scratch: Scratch, min_bucket: float, totals: Totals, order: Any, n_groups: int
) -> float:
    """Write the fall in squared error for a cut after each group in order; give the greatest."""
    size, weight, amount, best = 0.0, 0.0, 0.0, FORBIDDEN
    for place in range(n_groups - 1):
        group = order[place]
        size += scratch.group_totals[3 * group]
        weight += scratch.group_totals[3 * group + 1]
        amount += scratch.group_totals[3 * group + 2]
        excess = amount * totals.weight - totals.amount * weight
        gain = excess * excess / (totals.weight * weight * (totals.weight - weight))
        gain = gain if _is_allowed(min_bucket, totals, size, weight) else FORBIDDEN
        scratch.gains[place] = gain
        best = gain if gain > best else best
    return best


@subroutine()
def _term(total: float, entropy: bool) -> float:
    """Give one class's part in the purity of a node."""
    if entropy:
        return total * math.log(total) if total > 0 else 0.0
    return total * total


@subroutine()
def _purity(terms: float, weight: float, entropy: bool) -> float:
    """Give a measure that adds up over nodes, and rises as Gini impurity or entropy falls."""
    return terms - _term(weight, entropy) if entropy else terms / weight


@subroutine()
def _start_sides(data: RankedRows, scratch: Scratch, n_labels: int, skipped: int) -> None:
    """Put all classes on the right, but for the rows of one group, if it is not -1."""
    for label in range(n_labels):
        scratch.left[label], scratch.right[label] = 0.0, scratch.label_totals[label]
    if skipped >= 0:
        for member in range(scratch.group_starts[skipped], scratch.group_starts[skipped + 1]):
            at = scratch.members[member]
            scratch.right[scratch.labels[at]] -= _class_amount(data, scratch, at)


@subroutine()
def _class_amount(data: RankedRows, scratch: Scratch, at: int) -> float:
    scale = data.class_scales[scratch.label_classes[scratch.labels[at]]]
    amount: float = scratch.row_totals[3 * at + 1] * scale
    return amount


@subroutine()
def score_class_cuts(
    data: RankedRows,
    rules: GrowthRules,
    scratch: Scratch,
    totals: Totals,
    order: Any,
    n_groups: int,
    skipped: int,
) -> float:
    """Do as `score_cuts` for classes. Rows move one by one, so many classes cost no more."""
    left, right, entropy = scratch.left, scratch.right, rules.entropy
    _start_sides(data, scratch, totals.n_labels, skipped)
    size, weight, left_terms, right_terms, best = 0.0, 0.0, 0.0, 0.0, FORBIDDEN
    for label in range(totals.n_labels):
        right_terms += _term(right[label], entropy)
    before = _purity(right_terms, totals.weight, entropy)
    for place in range(n_groups - 1):
        group = order[place]
        for member in range(scratch.group_starts[group], scratch.group_starts[group + 1]):
            at = scratch.members[member]
            label, amount = scratch.labels[at], _class_amount(data, scratch, at)
            on_left, on_right = left[label], right[label]
            left_terms += _term(on_left + amount, entropy) - _term(on_left, entropy)
            right_terms += _term(on_right - amount, entropy) - _term(on_right, entropy)
            left[label], right[label] = on_left + amount, on_right - amount
        size += scratch.group_totals[3 * group]
        weight += scratch.group_totals[3 * group + 1]
        after = _purity(left_terms, weight, entropy)
        after += _purity(right_terms, totals.weight - weight, entropy)
        gain = abs(after - before)
        gain = gain if _is_allowed(rules.min_bucket, totals, size, weight) else FORBIDDEN
        scratch.gains[place] = gain
        best = gain if gain > best else best
    return best


@subroutine()
def find_best_subset(
    data: RankedRows,
    rules: GrowthRules,
    scratch: Scratch,
    totals: Totals,
    n_groups: int,
    skipped: int,
) -> tuple[float, int]:
    """Try every subset of groups, in a Gray code's order. Give the best gain and its bits."""
    left, right, table, entropy = scratch.left, scratch.right, scratch.level_table, rules.entropy
    n_labels, terms = totals.n_labels, 0.0
    _start_sides(data, scratch, n_labels, skipped)
    for cell in range(n_groups * n_labels):
        table[cell] = 0.0
    for group in range(n_groups):
        for member in range(scratch.group_starts[group], scratch.group_starts[group + 1]):
            at = scratch.members[member]
            table[group * n_labels + scratch.labels[at]] += _class_amount(data, scratch, at)
    for label in range(n_labels):
        terms += _term(right[label], entropy)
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
            left_terms += _term(left[label], entropy)
            right_terms += _term(right[label] - left[label], entropy)
        after = _purity(left_terms, weight, entropy)
        gain = abs(after + _purity(right_terms, totals.weight - weight, entropy) - before)
        if gain > best * (1 + ROUNDING) and _is_allowed(rules.min_bucket, totals, size, weight):
            best, best_subset = gain, subset
    return best, best_subset


@subroutine()
def key_groups_by_classes(scratch: Scratch, totals: Totals, n_groups: int) -> None:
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
                at = scratch.members[member]
                total += scratch.row_totals[3 * at + 1] * scores[scratch.labels[at]]
            keys[group] = total / scratch.group_totals[3 * group + 1]
            mean += total / totals.weight
        if totals.n_labels == 2:
            return
        for label in range(totals.n_labels):
            scores[label] = 0.0
        for group in range(n_groups):
            pull = (keys[group] - mean) / totals.weight
            for member in range(scratch.group_starts[group], scratch.group_starts[group + 1]):
                at = scratch.members[member]
                scores[scratch.labels[at]] += scratch.row_totals[3 * at + 1] * pull
