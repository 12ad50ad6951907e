"""A user's function in a step must treat each row by itself."""

import numpy as np
import pandas as pd
import pytest

from pytidycv import PytidycvError, recipe

LEVELS = ["lo", "mid", "hi"]
COUNTING = pd.DataFrame({"x": np.arange(1.0, 9)})


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.x - d.x.mean(),
        lambda d: d.x > d.x.median(),
        lambda d: d.x.rank(),
        lambda d: d.x.shift(),
        lambda d: pd.qcut(d.x, 3),
        lambda d: pd.qcut(d.x, 3, labels=["low", "mid", "high"]),
        lambda d: d.groupby("g").x.transform("mean"),
    ],
)
def test_a_function_that_would_learn_from_new_rows_is_refused(train, function):
    with pytest.raises(PytidycvError, match=r"step_mutate.*`a`.*depends on the other rows"):
        recipe("y ~ x + g", train).step_mutate(a=function).prep()


@pytest.mark.parametrize(
    "function",
    [
        lambda d: np.log(d.xm.astype("float32") ** 2) * 1e-30,
        lambda d: d.km.astype(str),
        lambda d: d.gm.str.upper().astype("category"),
        lambda d: pd.cut(d.xm, [-9, 1, 99]),
        lambda d: d.gm.map({"up": True, "down": False}),
        lambda d: d.day + pd.Timedelta(days=1),
        lambda d: d.pop("xm"),
        lambda d: d.gm.str.split("p", expand=True)[1],
    ],
)
def test_a_function_of_each_row_is_taken(train, function):
    trained = recipe("y ~ xm + km + gm + day", train).step_mutate(a=function).prep()
    assert trained.juice().a.isna().tolist() == function(train.copy()).isna().tolist()


@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
def test_a_function_sees_the_training_levels_and_guesses_at_no_new_one():
    rec = recipe("~ g", pd.DataFrame({"g": pd.Categorical(LEVELS * 4, LEVELS)}))
    rec = rec.step_mutate(code=lambda rows: rows.g.cat.codes, is_hi=lambda rows: rows.g == "hi")
    baked = rec.prep().bake(pd.DataFrame({"g": pd.Categorical(["hi", "lo", "new"])}))
    np.testing.assert_array_equal(baked.code, [2, 0, np.nan])
    assert baked.is_hi.tolist() == [True, False, False]


@pytest.mark.parametrize(
    "function",
    [
        lambda d: d.x.fillna(d.x.mean()),
        lambda d: d.x.bfill(),
        lambda d: d.x.ffill(),
        lambda d: d.x.where(d.x < 50, d.x.median()),
    ],
)
def test_a_function_cannot_fill_from_its_batch(function):
    with pytest.raises(PytidycvError, match="depends on the other rows"):
        recipe("~ x", COUNTING).step_mutate(x=function).prep()


def test_a_function_that_leans_on_its_batch_only_for_new_values_is_refused_then():
    trained = recipe("~ x", COUNTING).step_mutate(x=lambda d: d.x.replace(-9, d.x.max())).prep()
    with pytest.raises(PytidycvError, match="depends on the other rows"):
        trained.bake(pd.DataFrame({"x": [-9, 1000.0]}))
