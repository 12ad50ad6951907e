"""The search for neighbours, and how tied rows share their weight."""

import numpy as np
import pandas as pd
import pytest
from engines.learner_cases import assert_next_draw, assert_predictions, each_case, fit_case
from engines.learner_helpers import assert_same_as_separate_fits, both_modes, tied_data
from hypothesis import given
from hypothesis import strategies as st

from pytidycv import load_dataset, nearest_neighbor, tune
from pytidycv.engines.neighbors.kknn import WEIGHT_FUNCTIONS
from pytidycv.engines.neighbors.search import NeighborSearch

AUTO = load_dataset("Auto").astype({"origin": "category"})


@given(
    seed=st.integers(0, 1000),
    shape=st.sampled_from([(12, 1), (400, 1), (400, 3), (60, 7), (200, 12)]),
    distinct=st.sampled_from([1, 2, 4, 1000]),
    power=st.sampled_from([0.5, 1.0, 2.0, 2.0, 3.0]),
    count=st.integers(1, 12),
)
def test_each_place_has_the_mean_of_all_rows_at_its_distance(seed, shape, distinct, power, count):
    stream = np.random.default_rng(seed)
    points, y = stream.integers(distinct, size=shape) / 10, stream.normal(size=shape[0])
    queries = stream.integers(distinct + 1, size=(9, shape[1])) / 10
    sums = (np.abs(queries[:, None] - points) ** power).sum(axis=2)
    nearest = np.sort(sums, axis=1)[:, :count]
    tied = np.isclose(sums[:, None], nearest[:, :, None], rtol=1e-10, atol=0)
    distances, means = NeighborSearch.of(points, y[:, None], power).find(queries, count)
    np.testing.assert_allclose(distances**power, nearest)
    np.testing.assert_allclose(means[..., 0], tied @ y / tied.sum(axis=2), atol=1e-12)


def test_many_columns_in_few_directions_give_the_same_by_tree_as_by_scan():
    stream = np.random.default_rng(0)
    x = stream.normal(size=(4000, 2)) @ stream.normal(size=(2, 10))
    search = NeighborSearch.of(x[600:], x[600:, :1], 2.0)
    np.testing.assert_allclose(search.find(x[:600], 3)[1][:50], search.find(x[:50], 3)[1])


def test_tied_rows_share_the_places_that_are_left():
    data = pd.DataFrame({"x": [0.2, 0.1, 0.3, 0.3, *range(5, 10)], "y": [9, 0, 3, 6, *[0] * 5]})
    spec = nearest_neighbor("regression", neighbors=2, weight_func="rectangular")
    assert spec.fit("y ~ x", data).predict(data[:1])[".pred"].item() == pytest.approx((9 + 3) / 2)


@pytest.mark.parametrize("weight_func", WEIGHT_FUNCTIONS)
@pytest.mark.parametrize(("mode", "outcome"), [("regression", "mpg"), ("classification", "origin")])
def test_the_order_of_rows_does_not_matter(weight_func, mode, outcome):
    spec = nearest_neighbor(mode, neighbors=4, weight_func=weight_func)
    forward, shuffled = (
        spec.fit(f"{outcome} ~ horsepower + cylinders", rows).augment(AUTO)
        for rows in (AUTO, AUTO.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(forward, shuffled, rtol=1e-9)


@pytest.mark.filterwarnings("ignore:.*`rsq` is undefined")
@both_modes
@pytest.mark.parametrize("weight_func", WEIGHT_FUNCTIONS)
def test_one_fit_serves_every_number_of_neighbors(mode, weight_func):
    spec = nearest_neighbor(mode, neighbors=tune(), weight_func=weight_func)
    assert_same_as_separate_fits(spec, "neighbors", [1, 4, 19], tied_data(0, missing=False))


@each_case("neighbors", "kknn")
def test_predictions_are_rs(case):
    fitted, new = fit_case(case)
    assert_next_draw(case)
    assert_predictions(case, fitted, new, 1e-9)
