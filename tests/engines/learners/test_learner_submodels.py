"""One fit that serves a column of the grid gives what separate fits give."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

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
from pytidycv.engines.neighbors.search import NeighborSearch

pytestmark = pytest.mark.filterwarnings("ignore:.*`rsq` is undefined")


def tied_data(seed, gaps):
    stream = np.random.default_rng(seed)
    data = pd.DataFrame(stream.integers(5, size=(90, 2)), columns=["a", "b"], dtype=float)
    data["g"] = pd.Categorical(stream.choice(list("pqrstuv"), 90))
    data["regression"] = data["a"] + data["g"].cat.codes % 3 + stream.normal(size=90)
    data["classification"] = pd.qcut(data["regression"], 3, labels=["x", "y", "z"])
    if gaps:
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
    assert_same_as_separate_fits(spec, "neighbors", [1, 4, 19], tied_data(0, gaps=False))


@both_modes
@pytest.mark.parametrize(
    "spec",
    [
        boost_tree(trees=tune(), sample_size=0.7, mtry=3),
        boost_tree(trees=tune(), stop_iter=2, learn_rate=0.8).set_engine("xgboost", validation=0.3),
    ],
)
def test_trees(mode, spec):
    assert_same_as_separate_fits(spec.set_mode(mode), "trees", [1, 4, 15], tied_data(0, gaps=True))


@given(
    seed=st.integers(0, 1000),
    shape=st.sampled_from([(12, 1), (300, 1), (300, 3), (60, 7)]),
    distinct=st.sampled_from([1, 2, 4, 1000]),
    power=st.sampled_from([0.5, 1.0, 2.0, 3.0]),
    count=st.integers(1, 12),
)
def test_search_is_a_stable_sort_by_distance(seed, shape, distinct, power, count):
    stream = np.random.default_rng(seed)
    points = stream.integers(distinct, size=shape).astype(float)
    queries = stream.integers(distinct + 1, size=(9, shape[1])).astype(float)
    sums = (np.abs(queries[:, None] - points) ** power).sum(axis=2)
    distances, positions = NeighborSearch(points, np.ones(shape[1]), power).nearest(queries, count)
    np.testing.assert_array_equal(positions, sums.argsort(axis=1, kind="stable")[:, :count])
    np.testing.assert_allclose(distances**power, np.sort(sums, axis=1)[:, :count])
