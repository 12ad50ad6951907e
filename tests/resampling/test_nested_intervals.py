import pandas as pd
import pytest

from pytidycv import analysis, bootstraps, int_bca, int_t, load_dataset, nested_cv, vfold_cv


def mean_mpg(split):
    mpg = analysis(split)["mpg"]
    return {"term": "mean", "estimate": mpg.mean(), "std.error": mpg.sem()}


@pytest.mark.filterwarnings("ignore:The interval for")
@pytest.mark.parametrize("interval", [int_t, int_bca])
def test_inner_bootstrap_intervals_use_only_the_outer_analysis_rows(interval):
    def draw(data):
        return bootstraps(data, times=30, seed=2)

    cars = load_dataset("mtcars")
    nested = nested_cv(cars, vfold_cv(cars, v=2, seed=1), draw)
    expected = interval(draw(analysis(nested.splits[0])), mean_mpg)
    inner = nested.inner_resamples[0]
    for samples in inner, inner.to_frame():
        pd.testing.assert_frame_equal(interval(samples, mean_mpg), expected)
