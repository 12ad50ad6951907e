import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from pytidycv.core.errors import ArgumentError
from pytidycv.core.tuning import Tunable
from pytidycv.dials import (
    finalize,
    grid_random,
    grid_regular,
    grid_space_filling,
    mixture,
    mtry,
    neighbors,
    new_qual_param,
    new_quant_param,
    parameters,
    penalty,
    sample_size,
    trees,
)
from pytidycv.dials.maximin import maximin_hypercube
from pytidycv.dials.sets import parameter_set
from pytidycv.generics import update

MARKED = [
    Tunable("neighbors", "k", neighbors((1, 15))),
    Tunable("mtry", "mtry"),
    Tunable("alpha", "alpha"),
]


@given(size=st.integers(1, 20) | st.just(300), dimensions=st.integers(1, 4))
def test_a_design_is_a_latin_hypercube(size, dimensions):
    design = maximin_hypercube(size, dimensions)
    assert design.shape == (size, dimensions)
    assert (np.arange(size) == np.sort(design, axis=0).T).all()


@pytest.mark.parametrize(("size", "dimensions"), [(10, 2), (20, 3), (25, 6), (200, 2)])
def test_a_design_keeps_its_points_further_apart_than_chance(size, dimensions):
    rng = np.random.default_rng(0)
    chance = [pdist(rng.random((size, dimensions)).argsort(axis=0)).min() for _ in range(100)]
    assert pdist(maximin_hypercube(size, dimensions)).min() >= max(chance)


def test_filling_one_parameter_with_very_many_points_is_a_regular_grid():
    assert grid_space_filling(penalty(), size=300).equals(grid_regular(penalty(), levels=300))
    assert sorted(grid_space_filling(neighbors(), size=30)["neighbors"]) == list(range(1, 11))


def test_whole_powers_are_exact():
    expected = [float(f"1e{power}") for power in range(-10, 1)]
    assert grid_regular(penalty(), levels=11)["penalty"].tolist() == expected


def test_ways_to_pass_parameters():
    expected = grid_regular(penalty(), k=neighbors(), levels=(2, 3))
    chosen = {"penalty": penalty(), "k": neighbors()}
    assert grid_regular(chosen, levels={"k": 3, "penalty": 2}).equals(expected)
    assert parameters([penalty()], k=neighbors()).grid_regular(levels=[2, 3]).equals(expected)


def test_values_reach_the_grid_as_they_are():
    for values in ([None, "sqrt"], [(5,), (5, 5)], [[1], [2]], [True, False], [1, 0.5, None]):
        found = grid_regular(a=new_qual_param(values=values))["a"].tolist()
        assert list(map(repr, found)) == list(map(repr, values))


def test_a_function_filters():
    grid = grid_regular(mixture(), filter=lambda grid: grid["mixture"] > 0)
    assert grid["mixture"].to_dict() == {0: 0.5, 1: 1}


def test_a_set_from_marked_arguments():
    found = parameter_set(MARKED)
    assert found.ids == ("k", "mtry", "alpha")
    assert (found["k"].range, found.get("alpha"), found.get("other")) == ((1, 15), None, None)
    assert "finalize() for `mtry`" in repr(found)
    assert "update() for `alpha`" in repr(found)
    ready = update(finalize(found, 4), alpha=penalty())
    assert (found.has_unknowns, ready.has_unknowns) == (True, False)
    assert ready.grid_regular(levels=2).max().tolist() == [15, 4, 1]
    assert pickle.loads(pickle.dumps(found)) == found


def test_finalize_keeps_the_ends_that_are_known():
    assert mtry((2, None)).finalize(9).range == (2, 9)
    assert mtry((2, 4)).finalize(9).range == (2, 4)
    assert sample_size().finalize(9).has_unknowns


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (grid_regular, "no parameters"),
        (lambda: grid_regular(mtry()), "`mtry` depends on the data.*finalize"),
        (lambda: grid_random(parameter_set(MARKED)), r"update\(alpha=.*pass a grid"),
        (lambda: grid_regular(penalty), r"Call it: penalty\(\)"),
        (lambda: grid_regular(penalty(), level=5), "Did you mean `levels`"),
        (lambda: grid_regular(penalty(), penalty()), "Two parameters are named"),
        (lambda: grid_regular(new_quant_param("double", (0, 1))), "has no name"),
        (lambda: grid_regular(penalty(), levels=(2, 3)), "`levels` must be"),
        (lambda: grid_regular(penalty(), levels=0), "`levels` must be"),
        (lambda: grid_regular(penalty(), mixture(), trees(), levels=2000), "limit is 1,000,000"),
        (lambda: grid_regular(penalty(), filter="penalty + 1"), "`filter` must be"),
        (lambda: grid_random(penalty(), size=10**9), "`size` must be"),
        (lambda: penalty((0.001, 1000)), "powers of 10.*trans=None"),
        (lambda: penalty((0, -3)), "low end, then the high end"),
        (lambda: penalty(0.1), "two numbers"),
        (lambda: penalty(trans="log"), "`trans` must be"),
        (lambda: neighbors((1.5, 3)), "whole number"),
        (lambda: new_quant_param("integer", (1, 2), (False, False)), "wide enough"),
        (lambda: new_qual_param("character", []), "at least one value"),
        (lambda: parameters(penalty()).update(penalti=penalty()), "Did you mean `penalty`"),
        (lambda: parameters(penalty()).update(penalty=(0, 1)), "must be a parameter"),
        (lambda: parameter_set(MARKED[:1] * 2), "under the id `k`"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ArgumentError, match=message):
        call()


def test_a_learned_end_below_the_given_one_is_explained():
    with pytest.raises(ArgumentError, match="`mtry` would be empty for this data"):
        mtry((5, None)).finalize(3)
