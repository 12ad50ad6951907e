import numpy as np
import pytest

import pytidycv as tm
from pytidycv.dials.values import from_unit_cube, to_unit_cube

SET = tm.parameters(tm.penalty((-4, 0)), tm.neighbors(), tm.weight_func(), tm.mixture((0.5, 0.5)))


def test_the_corners_are_the_ends_of_the_ranges():
    low, high = from_unit_cube(SET, np.array([[0.0] * 4, [1.0] * 4]))
    assert list(low.values()) == [1e-4, 1, "rectangular", 0.5]
    assert list(high.values()) == [1, 10, "rank", 0.5]


def test_candidates_come_back_from_their_points():
    candidates = tm.grid_random(SET, size=50, seed=1).to_dict("records")
    again = from_unit_cube(SET, to_unit_cube(SET, candidates))
    assert again == [pytest.approx(each) for each in candidates]
