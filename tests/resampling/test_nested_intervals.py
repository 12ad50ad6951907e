import numpy as np
import pandas as pd
import pytest

from pytidycv import analysis, bootstraps, int_bca, int_t, load_dataset, nested_cv, vfold_cv

pytestmark = pytest.mark.filterwarnings("ignore:The interval for")


def draw(data):
    return bootstraps(data, times=30, seed=2)


def mean_mpg(split):
    mpg = analysis(split)["mpg"]
    return {"term": "mean", "estimate": mpg.mean(), "std.error": mpg.sem()}


@pytest.mark.parametrize("interval", [int_t, int_bca])
def test_inner_bootstrap_intervals_use_only_the_outer_analysis_rows(interval):
    cars = load_dataset("mtcars")
    nested = nested_cv(cars, vfold_cv(cars, v=2, seed=1), draw)
    expected = interval(draw(analysis(nested.splits[0])), mean_mpg)
    inner = nested.inner_resamples[0]
    for samples in inner, inner.to_frame():
        pd.testing.assert_frame_equal(interval(samples, mean_mpg), expected)


@pytest.mark.parametrize("interval", [int_t, int_bca])
def test_the_copies_of_a_row_in_an_outer_bootstrap_count_as_one_weighted_row(interval):
    def mean_with_copies(split):
        rows = analysis(split)
        mpg = pd.Series(np.repeat(rows["mpg"].to_numpy(), rows["copies"]))
        return {"term": "mean", "estimate": mpg.mean(), "std.error": mpg.sem()}

    cars = load_dataset("mtcars").reset_index(drop=True)
    nested = nested_cv(cars, bootstraps(cars, times=1, seed=1), draw)
    copies = analysis(nested.splits[0]).groupby(level=0, sort=False).size()
    expected = interval(draw(cars.loc[copies.index].assign(copies=copies)), mean_with_copies)
    inner = nested.inner_resamples[0]
    for samples in inner, inner.to_frame():
        pd.testing.assert_frame_equal(interval(samples, mean_mpg), expected)
