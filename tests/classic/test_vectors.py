"""Outcomes, weights and strata are read alike, from whatever holds a value for each row."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import pytidycv as tm

CARS = tm.load_dataset("mtcars")
X = CARS[["wt", "hp"]]
CALLS = {
    "lm": ("weights", lambda v: tm.lm("mpg ~ wt", CARS, weights=v).coef()),
    "boot": ("strata", lambda v: tm.boot(CARS, lambda d, i: d["mpg"][i].mean(), 5, v, seed=1).t),
    "glmnet": ("y", lambda v: tm.glmnet(X, v, nlambda=3).coef()),
    "regsubsets": ("y", lambda v: tm.regsubsets(X, y=v).coef(1)),
}


@pytest.mark.parametrize("verb", CALLS)
def test_any_vector_or_single_column_gives_the_same(verb):
    call, values = CALLS[verb][1], CARS["cyl"].to_numpy()
    for given in list(values), values[:, None], CARS[["cyl"]], pl.Series(values), pa.array(values):
        assert_allclose(call(given), call(values))


@pytest.mark.parametrize("verb", CALLS)
def test_what_is_no_vector_is_refused_by_name(verb):
    name, call = CALLS[verb]
    pairs = pd.MultiIndex.from_frame(X)
    for given in X, pairs, np.ones((32, 2)), set(range(32)), iter(range(32)), [[1], [1, 2]] * 16:
        with pytest.raises(tm.ArgumentError, match=f"`{name}` must be"):
            call(given)


def test_the_event_of_a_polars_categorical_does_not_depend_on_the_first_row():
    labels = np.where(CARS["am"], "manual", "automatic")
    given = pl.Series(labels.tolist(), dtype=pl.Categorical)
    ours, expected = (tm.glmnet(X, y, "binomial", lambda_=0.1).coef() for y in (given, labels))
    assert labels[0] == "manual"
    assert_allclose(ours, expected)


def test_a_polars_outcome_needs_no_pyarrow(monkeypatch):
    monkeypatch.setattr(pl.Series, "to_arrow", lambda *_, **__: pytest.fail("This needs pyarrow."))
    given = pl.Series(CARS["mpg"].tolist())
    assert_allclose(tm.glmnet(X, given).lambda_, tm.glmnet(X, CARS["mpg"]).lambda_)


def test_contrasts_takes_a_polars_series():
    given = pl.Series(["a", "b"], dtype=pl.Enum(["b", "a"]))
    assert tm.contrasts(given).columns.tolist() == ["a"]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("subset", lambda: tm.lm("mpg ~ wt", CARS, subset=[[0], [1, 2]])),
        ("data", lambda: tm.boot([[0], [1, 2]], lambda d, i: i.sum(), 5)),
        ("family", lambda: tm.glmnet(X, CARS["mpg"], family=lambda x: x)),
    ],
)
def test_a_ragged_list_or_a_stray_function_is_refused_by_name(name, call):
    with pytest.raises(tm.ArgumentError, match=f"`{name}` must be"):
        call()
