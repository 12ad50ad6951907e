"""Data as people bring it, met by a recipe."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pytidycv import (
    PytidycvError,
    all_nominal_predictors,
    all_predictors,
    linear_reg,
    recipe,
    workflow,
)

pytestmark = pytest.mark.filterwarnings("error")

ROWS = np.arange(40)
CLEAN = pd.DataFrame({"x": np.sin(ROWS), "y": np.cos(ROWS)})
EMAILS = [f"name{row}@example.org" for row in ROWS]
PRICES = [f"${row}.50" for row in ROWS]


def fit(rec, data):
    return workflow(rec, linear_reg()).fit(data)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"Unnamed: 0": ROWS}, "row numbers.*update_role"),
        ({"email": EMAILS}, r'identifies rows.*update_role\("email"'),
        ({"price": PRICES}, "`price`.*text"),
    ],
)
def test_what_a_dot_catches_is_checked_unless_set_aside(column, message):
    data, (name,) = CLEAN.assign(**column), column
    rec = recipe("y ~ .", data)
    with pytest.raises(PytidycvError, match=message):
        fit(rec.step_dummy(all_nominal_predictors()).step_zv(all_predictors()), data)
    for aside in (rec.update_role(name, new_role="id"), rec.step_rm(name)):
        assert fit(aside, data).tidy().term.tolist() == ["(Intercept)", "x"]


def test_a_column_that_is_named_or_converted_is_taken_at_its_word():
    data = CLEAN.assign(id=ROWS, price=PRICES)
    convert = {"price": lambda rows: rows.price.str[1:].astype(float) ** 2}
    for rec in (recipe("y ~ . + id", data), recipe("y ~ .", data).step_center("id")):
        assert len(fit(rec.step_mutate(**convert), data).tidy()) == 4


def test_a_recipe_keeps_no_column_that_it_does_not_name():
    data = CLEAN.assign(email=pd.Categorical(EMAILS))
    assert b"name39@" not in pickle.dumps(recipe("y ~ x", data).prep(data))


@pytest.mark.parametrize("dtype", [object, "category"])
def test_a_fit_keeps_no_column_that_it_does_not_use(dtype):
    data = CLEAN.assign(email=pd.Series(EMAILS, dtype=dtype))
    rec = recipe("y ~ .", data)
    for aside in (rec.update_role("email", new_role="id"), rec.step_rm("email")):
        assert b"name39@" not in pickle.dumps(fit(aside, data))
    baked = fit(rec.update_role("email", new_role="id"), data).extract_recipe().bake(data)
    assert baked.email.tolist() == EMAILS


@pytest.mark.parametrize(
    "steps", [lambda r: r, lambda r: r.step_dummy("g"), lambda r: r.step_interact("~ x:g")]
)
def test_too_many_dummies_are_refused_before_they_are_made(steps):
    rows = np.arange(60_000)
    data = pd.DataFrame({"g": pd.Categorical(rows % 4_900), "x": np.sin(rows), "y": np.cos(rows)})
    with pytest.raises(PytidycvError, match="dummy columns; the limit"):
        fit(steps(recipe("y ~ .", data)), data)
