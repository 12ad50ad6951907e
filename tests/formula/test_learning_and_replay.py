"""Faults that people meet with formulas elsewhere, and data as they bring it."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    linear_reg,
    lm,
    make_splits,
    manual_rset,
    model_matrix,
    tidy,
    workflow,
)

D = pd.DataFrame({"x": range(1, 9), "y": [2, 3, 7, 6, 11, 10, 17, 15]})
G = list("abbaabbq")


def resampled_rmse(formula, data):
    odd, even = [0, 2, 4, 6], [1, 3, 5, 7]
    splits = [
        make_splits({"analysis": kept, "assessment": held}, data)
        for kept, held in [(even, odd), (odd, even)]
    ]
    results = workflow(formula, linear_reg()).fit_resamples(manual_rset(splits, ["Odd", "Even"]))
    return results.collect_metrics().set_index(".metric").loc["rmse"]


def test_a_mean_is_learned_from_the_training_rows():
    fit = lm("y ~ 0 + offset(I(x - mean(x)))", D)
    assert np.ravel(fit.predict(pd.DataFrame({"x": [10]}))).tolist() == [5.5]


def test_a_power_squares_inside_a_call_and_warns_outside():
    assert model_matrix("~ I(x^2)", D)["I(x^2)"].tolist() == [1, 4, 9, 16, 25, 36, 49, 64]
    with pytest.warns(PytidycvWarning, match=r"I\(x\^2\)"):
        assert tidy(lm("y ~ x + x^2", D))["term"].tolist() == ["(Intercept)", "x"]


def test_scale_keeps_the_rows_without_missing_values():
    with pytest.warns(PytidycvWarning, match="1 row"):
        design = model_matrix("~ scale(x)", pd.DataFrame({"x": [1, None, 3, 5]}))
    assert design["scale(x)"].to_dict() == {0: -1, 2: 0, 3: 1}


def test_scale_does_not_divide_a_constant():
    with pytest.warns(PytidycvWarning, match="constant"):
        assert model_matrix("~ scale(c)", D.assign(c=0.1))["scale(c)"].tolist() == [0] * 8


def test_a_transformed_outcome_is_scored_on_its_own_scale():
    assert resampled_rmse("log(y) ~ x", D)["mean"] == pytest.approx(0.3830707, abs=1e-7)


def test_a_missing_value_gives_one_warning():
    with pytest.warns(PytidycvWarning) as caught:
        rmse = resampled_rmse("y ~ x", D.assign(x=D["x"].mask(D["x"] == 3)))
    assert (rmse["mean"], rmse["n"], len(caught)) == (pytest.approx(3.2215682), 2, 1)


@pytest.mark.parametrize(("g", "expected"), [(G, 3.2776346), (pd.Categorical(G), 3.2985875)])
def test_a_rare_level_is_scored_as_in_r_and_named(g, expected):
    with pytest.warns(PytidycvWarning) as caught:
        assert resampled_rmse("y ~ x + g", D.assign(g=g))["mean"] == pytest.approx(expected)
    assert any(all(word in str(each.message) for word in ["`g`", '"q"', "Even"]) for each in caught)


def test_an_unseen_level_is_never_the_reference():
    fit = lm("y ~ g", D.assign(g=list("abababab")))
    with pytest.warns(PytidycvWarning, match='`g`.*"q"'):
        predictions = fit.predict(pd.DataFrame({"g": ["a", "q"]}))
    np.testing.assert_allclose(predictions, [9.25, np.nan])


def test_the_later_of_two_aliased_columns_is_dropped_and_named():
    data = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "y": [1, 3, 2, 5]})
    with pytest.warns(PytidycvWarning, match="`b`"):
        predictions = lm("y ~ a + b", data).predict(pd.DataFrame({"a": [5], "b": [0]}))
    assert predictions.tolist() == pytest.approx([5.5])


@pytest.mark.parametrize("odd", ["?", "1,5"])
@pytest.mark.parametrize("term", ["x", "log(x)", "I(x^2)", "poly(x, 2)", "I(2 * (1 + x))"])
def test_numbers_read_as_text_are_refused_unless_meant_as_a_factor(odd, term):
    data = D.assign(x=[*"1234567", odd])
    with pytest.raises(PytidycvError, match="`x` holds numbers read as text") as caught:
        lm(f"y ~ {term}", data)
    assert f'"{odd}"' in str(caught.value)
    assert model_matrix("y ~ factor(x)", data).shape == (8, 8)


CLEAN = D.assign(x=D["x"] * 15, g=G, flag=[True, True, False, True] * 2)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.astype({"x": "int8", "g": object}),
        CLEAN.astype({"x": object, "g": "category", "flag": object}),
        CLEAN.convert_dtypes(),
        CLEAN.convert_dtypes(dtype_backend="pyarrow"),
        CLEAN.set_axis([7] * 8),
        pl.from_pandas(CLEAN),
        pa.Table.from_pandas(CLEAN),
    ],
    ids=["narrow", "objects", "nullable", "arrow", "one index", "polars", "pyarrow"],
)
def test_other_kinds_of_data_give_the_same_design(data):
    formula = "y ~ . + I(x * x) + g:x + factor(x > 50)"
    design = model_matrix(formula, data).reset_index(drop=True)
    pd.testing.assert_frame_equal(design, model_matrix(formula, CLEAN))


def test_levels_of_numbers_match_whatever_their_type_at_prediction():
    fit = lm("y ~ factor(k)", D.assign(k=[1, 2] * 4))
    assert fit.predict(pd.DataFrame({"k": [2.0]})).tolist() == pytest.approx([8.5])


def test_numbers_for_a_text_column_are_refused_at_prediction():
    with pytest.raises(PytidycvError, match="`g` held text"):
        lm("y ~ g", CLEAN).predict(pd.DataFrame({"g": [1]}))


@pytest.mark.parametrize("term", ["scale(z)", "scale(z, scale = FALSE)", "I(z - mean(z))"])
@pytest.mark.filterwarnings("ignore::pytidycv.PytidycvWarning")
def test_centring_a_constant_column_leaves_no_rounding_to_fit(term):
    x = np.arange(400.0)
    data = pd.DataFrame({"x": x, "y": np.sin(x), "z": np.where(x % 2, 0.3, 0.1 + 0.2)})
    new = data.head(3).assign(z=0.31)
    predicted = lm(f"y ~ {term} + x", data).predict(new)
    np.testing.assert_allclose(predicted, lm("y ~ x", data).predict(new))
