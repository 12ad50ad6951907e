"""Weights, subsets and trials stay with the rows and the outcome that they belong to."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

rng = np.random.default_rng(1)
data = pd.DataFrame(rng.normal(size=(60, 3)), columns=["x", "z", "y"])
data = data.join(pd.DataFrame(rng.integers(1, 9, (60, 3)), columns=["s", "f", "w"]))
data["b"] = data["y"] > 0


@pytest.mark.parametrize(
    ("change", "whole"),
    [
        ("b ~ .", "b ~ x"),
        (". ~ . + z", "cbind(s, f) ~ x + z"),
        ("cbind(w, f) ~ . + z", "cbind(w, f) ~ x + z"),
    ],
)
def test_the_trials_go_with_their_outcome(change, whole):
    updated = tm.glm("cbind(s, f) ~ x", "binomial", data).update(change)
    pd.testing.assert_frame_equal(updated.tidy(), tm.glm(whole, "binomial", data).tidy())


def test_bootstrapping_counts_equals_bootstrapping_weighted_proportions():
    options = {"model_fn": "glm", "family": "binomial", "seed": 1}
    counts = tm.reg_intervals("cbind(s, f) ~ x", data, **options)
    shares = tm.reg_intervals("I(s / (s + f)) ~ x", data, weights=data.s + data.f, **options)
    pd.testing.assert_frame_equal(counts, shares)


@pytest.mark.parametrize(
    "call",
    [
        lambda: tm.lm("y ~ x", data, weights=data["w"]).update(data=data[::-1]),
        lambda: tm.lm("y ~ x", data, subset=data["z"] > 0).update(data=data[::-1]),
        lambda: tm.cv_glm(data[::-1], tm.lm("y ~ x", data, weights=data["w"])),
        lambda: tm.glmnet(data[["x", "z"]], data["y"].sort_values()),
        lambda: tm.cv_glmnet(data[["x", "z"]], data["y"], weights=data["w"][::-1]),
        lambda: tm.cv_glmnet(data[["x", "z"]], data["y"], foldid=data["w"][::-1]),
        lambda: tm.boot(data, lambda d, i: d["y"][i].mean(), 9, strata=data["b"][::-1]),
    ],
)
def test_values_are_never_paired_with_other_rows(call):
    with pytest.raises(tm.DataError, match="another order"):
        call()


def test_named_weights_follow_their_rows():
    fit = tm.lm("y ~ x", data, weights="w")
    pd.testing.assert_series_equal(fit.update(data=data[::-1]).coef(), fit.coef())


def test_a_model_with_no_slopes_has_no_importance():
    empty = tm.linear_reg(engine="glmnet", penalty=100).fit("y ~ x + z", data)
    assert empty.vi(scale=True)["Importance"].tolist() == [0, 0]
