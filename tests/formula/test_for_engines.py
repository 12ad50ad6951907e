"""The model that is fitted is the one that the formula asks for, or the formula is refused."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm
from pytidycv.core.design import Encoding
from pytidycv.core.table import Table
from pytidycv.formula.formula import as_formula
from pytidycv.formula.updating import update_formula_terms

DATA = pd.DataFrame({"y": [1, 4, 2, 8.0], "x": [1, 2, 4, 9], "z": [3, 3, 3, 3], "g": [*"abab"]})


def learn(text, data=DATA, **options):
    formula, table, encoding = as_formula(text), Table.of(data), Encoding(**options)
    return formula.learn(table.select(formula.check(table, encoding)), encoding)


def test_an_engine_that_takes_codes_gets_interactions_as_products():
    design = learn("y ~ x * g + x:z", indicators="none")[1]
    assert (design.names, design.levels) == (("x", "g", "x:gb", "x:z"), {1: ("a", "b")})
    assert design.x.dense().T[2:].tolist() == [[0, 2, 0, 9], [3, 6, 12, 27]]


@pytest.mark.parametrize("indicators", ["none", "one_hot"])
def test_an_unseen_level_is_a_missing_value_where_the_engine_takes_those(indicators):
    learned, _ = learn("y ~ x + g", indicators=indicators, takes_missing=True)
    with pytest.warns(tm.PytidycvWarning, match="treated as a missing value"):
        design = learned.replay(Table.of(DATA.assign(g=["a", "new", None, "b"])), outcome=False)
    assert design.unseen is None
    assert design.missing["g"].tolist() == [False, True, True, False]
    assert np.isnan(design.x.dense()[:, 1]).tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    "text", ["y ~ log(y + 1)", "log(y) ~ y", "y ~ x:y", "y ~ x + offset(y)", "I(y - x) ~ x + y"]
)
def test_the_outcome_is_no_predictor(text):
    with pytest.raises(tm.PytidycvError, match="used on the right"):
        learn(text)


def test_a_change_may_be_predicted_from_its_baseline():
    assert learn("I(y - x) ~ x")[1].names == ("x",)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("scale(x, center = 2)", [-0.2357023, 0, 0.4714045, 1.6499158]),
        ("scale(z, center = 2)", [0.75**0.5] * 4),
        ("scale(x * 1e-200, center = 2e-200)", [-0.2357023, 0, 0.4714045, 1.6499158]),
    ],
)
def test_scale_uses_the_centre_that_it_is_given(term, expected):
    assert learn(f"y ~ {term}")[1].x.dense()[:, 0] == pytest.approx(expected, abs=1e-7)


def test_rounding_error_is_not_scaled_up():
    with pytest.warns(tm.PytidycvWarning, match="constant"):
        design = learn("y ~ scale(x)", DATA.assign(x=[0.3, 0.1 + 0.2] * 2))[1]
    assert abs(design.x.dense()).max() < 1e-15


def test_arguments_that_conflict_are_not_dropped_in_silence():
    with pytest.warns(tm.PytidycvWarning, match="`df = 5` is not used"):
        learn("y ~ ns(x, df = 5, knots = 3)")
    with pytest.raises(tm.PytidycvError, match="`by` must be left out"):
        learn("y ~ cut(x, seq(0, 10, by = 5, length.out = 4))")


@pytest.mark.parametrize(
    ("term", "message"),
    [
        ("s(x, 4)", "one variable"),
        ("s(x, k = z)", "must be a constant"),
        ("s(x, by = g)", "no argument `by`"),
        ("s(g)", "one column of numbers"),
        ("s(x):g", "interaction"),
        ("log(s(x))", "term of its own"),
        ("s(x) + s(x, k = 3)", "twice"),
    ],
)
def test_smooths_that_cannot_be_fitted(term, message):
    with pytest.raises(tm.PytidycvError, match=message):
        learn(f"y ~ {term}", takes_smooths=True)


def test_too_many_dummies_are_refused_before_they_are_made():
    data = pd.DataFrame({"y": 1.0, "g": pd.Categorical(np.arange(12_000) // 2)})
    with pytest.raises(tm.PytidycvError, match=r"5,999 dummy columns.*`g` has 6,000 levels"):
        learn("y ~ g", data)
    assert learn("y ~ g", data, indicators="none")[1].names == ("g",)


@pytest.mark.parametrize(
    ("old", "change", "expected"),
    [
        ("y ~ .", "~ . - z", "y ~ x + g"),
        ("y ~ x * g", "log(.) ~ . - x:g + I(x^2)", "log(y) ~ x + g + I(x^2)"),
        ("y ~ x + offset(z) - 1", ". ~ . * g", "y ~ x + g + x:g + offset(z) - 1"),
        ("y ~ x", ". ~ . - x", "y ~ 1"),
    ],
)
def test_a_formula_is_updated_as_in_r(old, change, expected):
    assert str(update_formula_terms(as_formula(old), change, list(DATA))) == expected
