import importlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pytidycv.core.random import set_seed, stream_for
from pytidycv.dials import (
    finalize,
    grid_random,
    grid_regular,
    grid_space_filling,
    min_n,
    mixture,
    mtry,
    new_quant_param,
    parameters,
    penalty,
    weight_func,
)

R = json.loads((Path(__file__).parent / "r" / "dials.json").read_text())


def assert_same(found, expected):
    is_text = isinstance(expected[0], str | bool)
    assert list(found) == (expected if is_text else pytest.approx(expected, rel=1e-12, abs=0))


@pytest.mark.parametrize("name", R["parameters"])
def test_each_parameter(name):
    expected = R["parameters"][name]
    parameter = getattr(importlib.import_module("pytidycv.dials"), name)()
    described = [parameter.name, parameter.label, parameter.type, parameter.has_unknowns]
    assert described == [expected[key] for key in ("id", "label", "type", "open")]
    parameter = finalize(parameter, pd.DataFrame(np.zeros((57, 13))))
    for levels, values in zip((1, 2, 5, 12, 30), expected["regular"], strict=True):
        column = grid_regular(parameter, levels=levels)[parameter.name]
        assert_same(column, values)
        assert (column.dtype == np.int64) == (parameter.type == "integer")
    assert_same(grid_random(parameter, size=12, seed=7)[parameter.name], expected["random"])
    filling = grid_space_filling(a=parameter, b=mixture(), size=12)
    assert_same(filling["a"], expected["filling"])


def test_grids_of_several_parameters():
    mixed = parameters(
        mixture((0.5, 0.5)),
        penalty(),
        weight_func(),
        new_quant_param("integer", (1, 5), trans="log2", label={"size": "Size"}),
        new_quant_param("integer", (1, 6), (False, False), label="inner"),
        new_quant_param("double", values=[5, 1, 3.5], label="listed"),
    )
    set_seed(11)
    grids = {
        "random": grid_random(mixed, size=8),
        "logs": mixed.grid_random(size=4, original=False),
        "regular": mixed.grid_regular(levels=(2, 2, 2, 4, 2, 1)),
        "filtered": grid_regular(mtry((1, 4)), min_n((2, 5)), levels=4, filter="mtry < min_n"),
    }
    for name, expected in R["grids"].items():
        assert list(grids[name]) == list(expected)
        for id, values in expected.items():
            assert_same(grids[name][id], values)


@pytest.mark.parametrize("case", R["fillings"], ids=lambda x: f"{x['names'][:3]}-{x['size']}")
def test_space_filling_gives_the_candidates_of_r_and_leaves_its_stream(case):
    dials = importlib.import_module("pytidycv.dials")
    chosen = {name: getattr(dials, name)() for name in case["names"]}
    set_seed(case["size"])
    grid = grid_space_filling(chosen, size=case["size"], type=case["type"])
    for column, values in zip(grid, case["grid"].values(), strict=True):
        assert_same(grid[column], values)
    assert stream_for(None).uniform(1)[0] == pytest.approx(case["after"], rel=1e-12)
