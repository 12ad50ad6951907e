"""The compiled search for the training rows nearest to rows with missing values."""

import numpy as np

from pytidycv.core.arrays import Bools, Floats, Ints
from pytidycv.core.compiled import kernel, subroutine

NUMERIC, NOMINAL, LOGICAL = 0, 1, 2


@subroutine()
def _sum_differences(
    row: Floats, donors: Floats, kinds: Ints, total: Floats, count: Floats
) -> None:
    """Add up, for each donor, its differences from a row and how many features both have."""
    for donor in range(len(total)):
        total[donor] = count[donor] = 0.0
    for feature in range(len(row)):
        value, values = row[feature], donors[feature]
        if np.isnan(value):
            continue
        # Different levels are 1 apart, and two Falses say nothing about likeness.
        most = 1.0 if kinds[feature] == NOMINAL else np.inf
        least = 1.0 if kinds[feature] == LOGICAL and value == 0 else 0.0
        for donor in range(len(total)):
            difference = abs(value - values[donor])
            counts = difference >= least
            total[donor] += min(difference, most) if counts else 0.0
            count[donor] += 1.0 if counts else 0.0


@subroutine()
def _choose_nearest(total: Floats, count: Floats, known: Bools, far: Floats, out: Ints) -> None:
    """Fill `out` with the nearest donors that are known.

    As in R, a later donor goes ahead of those that it ties with, unless only the last is tied.
    """
    n_found, n_wanted = 0, len(out)
    for donor in range(len(total)):
        is_full = n_found == n_wanted
        if is_full and total[donor] > (far[n_wanted - 1] + 1e-12) * count[donor]:
            continue
        if count[donor] == 0 or not known[donor]:
            continue
        # Rounded, so that rows which are equally far tie whatever the order of the sum.
        distance = np.rint(total[donor] / count[donor] * 1e12) / 1e12
        ties_earlier = is_full and n_wanted > 1 and distance == far[n_wanted - 2]
        if is_full and distance >= far[n_wanted - 1] and not ties_earlier:
            continue
        n_found = min(n_found + 1, n_wanted)
        place = n_found - 1
        while place > 0 and far[place - 1] >= distance:
            far[place], out[place] = far[place - 1], out[place - 1]
            place -= 1
        far[place], out[place] = distance, donor


@kernel()
def find_nearest(
    rows: Floats, donors: Floats, kinds: Ints, known: Bools, wanted: Bools, out: Ints
) -> None:
    """Find the nearest donors for each missing value, by Gower's distance.

    That is the mean difference over the features that both rows have. A missing value takes no
    part in it, so one pass over the donors serves all the missing values of a row.

    `rows` is shaped (rows, features) and `donors` (features, donors). `wanted`, shaped (rows,
    targets), marks the missing values, and `known`, shaped (targets, donors), the donors that have
    one to give. `out` has a row for each missing value, in order; places with no donor are left.
    """
    total, count = np.empty(donors.shape[1]), np.empty(donors.shape[1])
    far, position = np.empty(out.shape[1]), 0
    for row in range(len(rows)):
        _sum_differences(rows[row], donors, kinds, total, count)
        for target in range(len(known)):
            if wanted[row, target]:
                _choose_nearest(total, count, known[target], far, out[position])
                position += 1
