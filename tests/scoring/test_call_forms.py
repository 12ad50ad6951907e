"""The ways in which metrics are called, rightly and wrongly."""

import pandas as pd
import pytest

from pytidycv import PytidycvError, PytidycvWarning, mae, metric_set, pr_curve, rmse, roc_curve

DATA = pd.DataFrame({"t": list("abab"), "y": 0.0, "p": [0.1, 0.2, 0.4, 0.8]})


@pytest.mark.parametrize("as_index", [True, False])
def test_unsorted_groups_with_unobserved_categories_keep_their_scores(as_index):
    data = DATA.assign(size=pd.Categorical(list("mllm"), list("slm")))
    grouped = data.groupby(["size", "t"], sort=False, observed=False, as_index=as_index)
    found = mae(grouped, "y", "p")[["size", "t", ".estimate"]]
    assert found.to_numpy().tolist() == data[["size", "t", "p"]].to_numpy().tolist()


def test_rows_with_no_group_are_counted_in_a_warning():
    with pytest.warns(PytidycvWarning, match="2 rows with no group"):
        found = mae(DATA.assign(g=[None, 1, None, 1]).groupby("g"), "y", "p")
    assert found[".estimate"].tolist() == [0.5]


@pytest.mark.parametrize("curve", [roc_curve, pr_curve])
def test_a_curve_takes_estimate_as_its_area_does(curve):
    pd.testing.assert_frame_equal(curve(DATA, "t", estimate="p"), curve(DATA, "t", "p"))


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: rmse(DATA["y"], DATA["p"]), "_vec"),
        (lambda: rmse(DATA, "y", "p", estimate="y"), "one column of predictions"),
        (lambda: metric_set([rmse, mae]), "one by one"),
        (lambda: metric_set(metric_set(rmse), mae), "one by one"),
    ],
)
def test_the_error_says_what_to_write(call, advice):
    with pytest.raises(PytidycvError, match=advice):
        call()
