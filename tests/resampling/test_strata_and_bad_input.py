import numpy as np
import pandas as pd
import pytest

from pytidycv.core.errors import PytidycvError, PytidycvWarning
from pytidycv.resampling import (
    analysis,
    assessment,
    bootstraps,
    group_initial_split,
    group_vfold_cv,
    initial_split,
    initial_time_split,
    initial_validation_split,
    loo_cv,
    make_splits,
    manual_rset,
    mc_cv,
    nested_cv,
    rolling_origin,
    sliding_window,
    training,
    validation,
    validation_set,
    vfold_cv,
)

DATA = pd.DataFrame(
    {
        "x": np.arange(100.0),
        "y": ["rare"] * 5 + ["common"] * 95,
        "group": np.arange(100) // 10,
        "arm": ["a"] * 30 + ["b"] * 70,
        "has_na": [None] * 3 + ["a", "b"] * 48 + ["a"],
        "name": [f"n{each}" for each in range(100)],
        "lists": [[1]] * 100,
    }
)


def test_rare_rows_are_pooled_as_in_r_with_one_warning():
    with pytest.warns(PytidycvWarning, match=r"`y`.*`rare`.*5 rows.*pool=0") as caught:
        pooled = vfold_cv(DATA, v=5, repeats=3, strata="y", seed=1)
    assert len(caught) == 1
    rare_in_r = [0, 2, 1, 2, 0, 1, 2, 1, 0, 1, 1, 2, 2, 0, 0]
    assert [int((split.out_id < 5).sum()) for split in pooled] == rare_in_r


@pytest.mark.filterwarnings("error")
def test_pool_zero_stratifies_rare_rows():
    folds = vfold_cv(DATA, v=5, strata="y", pool=0)
    assert [(assessment(split)["y"] == "rare").sum() for split in folds] == [1] * 5


def test_a_share_is_rounded_down_as_in_r():
    assert len(training(initial_split(DATA, prop=0.29))) == 28


def test_bootstraps_that_hold_out_nothing_are_kept():
    held = [len(assessment(split)) for split in bootstraps(DATA[:3], times=50, seed=1)]
    assert len(held) == 50
    assert set(held) == {0, 1, 2}


def test_copies_of_a_bootstrap_row_stay_on_one_side():
    nested = nested_cv(DATA, lambda d: bootstraps(d, 5), lambda d: vfold_cv(d, 5), seed=1)
    for inner in nested.inner_resamples:
        for split in inner:
            assert not set(analysis(split)["x"]) & set(assessment(split)["x"])
            assert len(split.in_id) + len(split.out_id) == 100


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: mc_cv(DATA, strata="has_na"), "`has_na` is missing in 3 rows"),
        (lambda: bootstraps(DATA, strata="name"), "not stratified: each value of `name`"),
        (lambda: initial_split(DATA, strata="x", breaks=10), "`x` is cut into 5 bins"),
        (lambda: initial_split(DATA[:30], strata="x"), "not stratified by `x`: 30 rows"),
        (lambda: initial_validation_split(DATA, strata="y"), "^`y` has rare values"),
        (lambda: initial_validation_split(DATA, (0.8, 0.1), "arm"), "^In splitting off the test"),
        (lambda: vfold_cv(DATA, v=80, strata="arm"), "70 folds, not 80"),
        (lambda: group_vfold_cv(DATA, "has_na"), "missing in 3 rows, which form one group"),
        (lambda: group_vfold_cv(DATA, "x", strata="arm"), "`v` is set to 30"),
        (lambda: nested_cv(DATA, vfold_cv, lambda d: mc_cv(d, strata="y")), "inner resamples"),
    ],
)
def test_one_warning_says_what_was_done(call, words):
    with pytest.warns(PytidycvWarning, match=words) as caught:
        call()
    assert len(caught) == 1
    assert caught[0].filename == __file__


def by_hand(fitted):
    return make_splits({"analysis": fitted, "assessment": [99]}, DATA)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: vfold_cv(DATA, v=1), "`v` must be a whole number of at least 2"),
        (lambda: vfold_cv(DATA, v=2.5), "`v`"),
        (lambda: vfold_cv(DATA, v=101), "number of rows, 100"),
        (lambda: vfold_cv(DATA, v=100, repeats=2), "same folds"),
        (lambda: vfold_cv(DATA, repeats=10**9), "`repeats`"),
        (lambda: vfold_cv(DATA, strata="name", pool=0), "largest stratum, 1"),
        (lambda: vfold_cv(DATA, strata="Arm"), "Did you mean `arm`"),
        (lambda: vfold_cv(DATA, strata=DATA["y"]), "name of a column"),
        (lambda: vfold_cv(DATA, strata="lists"), "Python objects"),
        (lambda: vfold_cv(DATA, strata="x", breaks=0), "`breaks`"),
        (lambda: vfold_cv(DATA, strata="x", pool=2), "`pool`"),
        (lambda: vfold_cv(DATA, repeat=2), "Did you mean `repeats`"),
        (lambda: vfold_cv(DATA, seed=0.5), "`seed`"),
        (lambda: vfold_cv(DATA[:0]), "empty"),
        (lambda: vfold_cv(DATA.to_numpy()), "DataFrame"),
        (lambda: vfold_cv(DATA[["x", "x"]]), "Several columns"),
        (lambda: loo_cv(DATA[:1]), "only 1 row"),
        (lambda: bootstraps(DATA, times=0), "`times`"),
        (lambda: bootstraps(DATA.iloc[[0] * 5000], times=10**6), "at most 200,000 for 5,000"),
        (lambda: bootstraps(DATA, apparent="yes"), "`apparent`"),
        (lambda: initial_split(DATA, prop=80), "`prop`"),
        (lambda: initial_split(DATA, prop=0.001), "takes 0 of 100"),
        (lambda: initial_time_split(DATA, lag=76), "`lag`"),
        (lambda: initial_validation_split(DATA, prop=0.6), "two shares"),
        (lambda: initial_validation_split(DATA, prop=(0.8, 0.2)), "less than 1"),
        (lambda: group_vfold_cv(DATA), "`group`"),
        (lambda: group_vfold_cv(DATA, "lists"), "Python objects"),
        (lambda: group_vfold_cv(DATA[:10], "group"), "only one value"),
        (lambda: group_vfold_cv(DATA, "group", v=11), "number of groups, 10"),
        (lambda: group_vfold_cv(DATA, "group", 2, strata="y", pool=0), "where `group` is 0"),
        (lambda: group_vfold_cv(DATA, "group", strata="arm"), "only 3 groups"),
        (lambda: group_vfold_cv(DATA, "group", 4, 1, "observations", strata="arm"), "stratum, 3"),
        (lambda: group_initial_split(DATA, "group", prop=0.99), "takes 100 of 100"),
        (lambda: rolling_origin(DATA, initial=100), "need 101 rows"),
        (lambda: sliding_window(DATA, lookback=99), "needs 101 rows"),
        (lambda: sliding_window(DATA, assess_start=2), "`assess_stop`"),
        (lambda: analysis(vfold_cv(DATA)), r"splits\[0\]"),
        (lambda: analysis(initial_validation_split(DATA)), "three-way"),
        (lambda: training(DATA), "a split"),
        (lambda: validation(initial_split(DATA)), "initial_validation_split"),
        (lambda: validation_set(initial_split(DATA)), "initial_validation_split"),
        (lambda: by_hand([100]), r"from 0 to 99 \(got 100\)"),
        (lambda: by_hand([-1]), "got -1"),
        (lambda: by_hand([0.5]), "got 0.5"),
        (lambda: by_hand([]), "one row position or more"),
        (lambda: by_hand(DATA["x"] < 5), "flatnonzero"),
        (lambda: make_splits([[0], [1]], DATA), "a dict such as"),
        (lambda: make_splits(DATA, DATA.drop(columns="x")), "not all have `x`"),
        (lambda: manual_rset([], []), "list of splits"),
        (lambda: manual_rset([DATA], ["a"]), "list of splits"),
        (lambda: manual_rset([by_hand([0])], ["a", "b"]), "1 string,"),
        (lambda: manual_rset([by_hand([0])] * 2, ["a", "a"]), "Rename `a`"),
        (lambda: nested_cv(DATA, vfold_cv, vfold_cv(DATA)), "lambda d"),
        (lambda: nested_cv(DATA, vfold_cv, initial_split), "`inside`"),
        (lambda: nested_cv(DATA, vfold_cv(DATA[:50]), vfold_cv), "must divide `data`"),
        (lambda: nested_cv(DATA, vfold_cv, lambda d: vfold_cv(DATA)), "table that it is given"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(PytidycvError, match=words):
        call()
