import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import pytidycv as tm

AUTO = tm.load_dataset("Auto")


def test_predictions_subtract_from_the_outcome():
    test, fit = AUTO.iloc[200:], tm.lm("mpg ~ weight", AUTO, subset=range(200))
    slope, constant = np.polyfit(AUTO["weight"][:200], AUTO["mpg"][:200], 1)
    expected = test["mpg"] - constant - slope * test["weight"]
    assert_series_equal(test["mpg"] - tm.predict(fit, test), expected)
    assert_series_equal(tm.predict(fit), tm.fitted(fit), check_names=False)
    bounds = tm.predict(fit, newdata=test, interval="prediction", se_fit=True)
    assert list(bounds) == [".pred", ".pred_lower", ".pred_upper", ".std_error"]


def test_rows_keep_their_labels():
    data = AUTO.set_axis([f"car{at}" for at in range(392)])
    data.loc["car3", "weight"] = np.nan
    with pytest.warns(tm.PytidycvWarning, match="1 row with missing values"):
        fit = tm.lm("mpg ~ weight", data, subset=[7, 3, 5, 7, 300])
    for rows in fit.residuals(), fit.hatvalues(), fit.predict(), fit.augment():
        assert rows.index.tolist() == ["car7", "car5", "car7", "car300"]
    assert fit.augment()["mpg"].tolist() == data["mpg"].iloc[[7, 5, 7, 300]].tolist()


def test_later_changes_to_the_data_or_to_an_answer_do_not_reach_a_fit():
    values = np.asfortranarray(AUTO[["mpg", "weight"]].to_numpy(float))
    fit = tm.lm("y ~ x", pd.DataFrame(values, columns=["y", "x"], copy=False))
    before = fit.residuals().copy(), fit.tidy().copy(), fit.coef().copy()
    values *= 2
    table, estimates = fit.tidy(), fit.coef()
    table.iloc[0] = "other", 0.0, 0.0, 0.0, 0.0
    table.columns.name = estimates.index.name = "other"
    assert_series_equal(fit.residuals(), before[0])
    assert_frame_equal(fit.tidy(), before[1])
    assert_series_equal(fit.coef(), before[2])


@pytest.mark.parametrize("term", ["poly(horsepower, 2)", "ns(horsepower, 3)"])
def test_a_subset_shares_the_basis_of_all_rows_only_where_nothing_leaks(term):
    rows, formula = np.arange(0, 392, 3), f"mpg ~ {term} + factor(origin)"
    fit, alone = tm.lm(formula, AUTO, subset=rows), tm.lm(formula, AUTO.iloc[rows])
    assert_series_equal(fit.predict(AUTO), alone.predict(AUTO))
    if term.startswith("poly"):
        x = tm.model_matrix(formula, AUTO).iloc[rows]
        assert_allclose(fit.coef(), np.linalg.lstsq(x, AUTO["mpg"].iloc[rows])[0])
    assert "factor(origin)2" not in tm.lm(formula, AUTO, subset=AUTO["origin"] != 2).coef()


def test_update_keeps_the_other_arguments():
    fit = tm.glm("cylinders ~ weight", "poisson", AUTO, weights="year", subset=AUTO["mpg"] > 20)
    expected = tm.glm("cylinders ~ weight + mpg", "poisson", AUTO[AUTO["mpg"] > 20], "year")
    assert_allclose(tm.update(pickle.loads(pickle.dumps(fit)), "~ . + mpg").coef(), expected.coef())
    assert tm.update(fit, subset=None).nobs() == 392
    assert "quasipoisson" in str(tm.update(fit, family=tm.quasipoisson))
    with pytest.raises(tm.PytidycvError, match="no argument `family`"):
        tm.lm("mpg ~ year", AUTO).update(family="poisson")


def test_successes_and_failures_are_weighted_proportions():
    hitters = tm.load_dataset("Hitters")
    fit = tm.glm("cbind(Hits, AtBat - Hits) ~ Years", tm.binomial, hitters)
    expected = tm.glm("I(Hits / AtBat) ~ Years", tm.binomial, hitters, weights="AtBat")
    assert_frame_equal(fit.tidy(), expected.tidy())
    assert_frame_equal(fit.update(data=hitters[::-1]).glance(), expected.glance())


def test_the_engine_of_a_workflow_is_an_lm_fit():
    fitted = tm.workflow("mpg ~ weight + year", tm.linear_reg()).fit(AUTO)
    inner, direct = fitted.extract_fit_engine(), tm.lm("mpg ~ weight + year", AUTO)
    assert_series_equal(inner.predict(AUTO), direct.predict(AUTO))
    assert_frame_equal(inner.augment(), direct.augment(), check_dtype=False)
