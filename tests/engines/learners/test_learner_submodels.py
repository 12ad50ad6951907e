"""One fit that serves a column of the grid gives what separate fits give."""

import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    boost_tree,
    control_grid,
    nearest_neighbor,
    set_seed,
    tune,
    vfold_cv,
    workflow,
)
from pytidycv.engines.neighbors.kknn import WEIGHT_FUNCTIONS

pytestmark = pytest.mark.filterwarnings("ignore:.*`rsq` is undefined")


def tied_data(seed, missing):
    stream = np.random.default_rng(seed)
    data = pd.DataFrame(stream.integers(5, size=(90, 2)), columns=["a", "b"], dtype=float)
    data["g"] = pd.Categorical(stream.choice(list("pqrstuv"), 90))
    data["regression"] = data["a"] + data["g"].cat.codes % 3 + stream.normal(size=90)
    data["classification"] = pd.qcut(data["regression"], 3, labels=["x", "y", "z"])
    if missing:
        data.loc[::6, "a"] = np.nan
    return data


def assert_same_as_separate_fits(spec, name, values, data):
    folds, flow = vfold_cv(data, v=2, seed=1), workflow(f"{spec.mode} ~ a + b + g", spec)

    def predictions(grid):
        set_seed(2)
        result = flow.tune_grid(folds, grid={name: grid}, control=control_grid(save_pred=True))
        table = result.collect_predictions().sort_values([name, ".row"])
        return table.filter(like=".pred").reset_index(drop=True)

    separate = pd.concat([predictions([value]) for value in values], ignore_index=True)
    pd.testing.assert_frame_equal(predictions(values), separate, check_exact=True)


both_modes = pytest.mark.parametrize("mode", ["regression", "classification"])


@both_modes
@pytest.mark.parametrize("weight_func", WEIGHT_FUNCTIONS)
def test_neighbors(mode, weight_func):
    spec = nearest_neighbor(mode, neighbors=tune(), weight_func=weight_func)
    assert_same_as_separate_fits(spec, "neighbors", [1, 4, 19], tied_data(0, missing=False))


@both_modes
@pytest.mark.parametrize(
    "spec",
    [
        boost_tree(trees=tune(), sample_size=0.7, mtry=3),
        boost_tree(trees=tune(), stop_iter=2, learn_rate=0.8).set_engine("xgboost", validation=0.3),
    ],
)
def test_trees(mode, spec):
    assert_same_as_separate_fits(
        spec.set_mode(mode), "trees", [1, 4, 15], tied_data(0, missing=True)
    )
