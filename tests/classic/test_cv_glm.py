import numpy as np
import pytest
from numpy.testing import assert_allclose

import pytidycv as tm

AUTO = tm.load_dataset("Auto")


def test_cv_glm_names_its_cost():
    def absolute(y, predicted):
        return abs(y - predicted).mean()

    fit, seats = tm.glm("mpg ~ horsepower", data=AUTO), tm.load_dataset("Carseats")
    assert "Cost: mean squared error\ndelta: 24.23151" in str(tm.cv_glm(AUTO, fit))
    assert "the function absolute" in str(tm.cv_glm(AUTO, fit, absolute, K=4))
    logistic = tm.glm("US ~ Price", "binomial", seats)
    assert 'probability of "Yes"' in str(tm.cv_glm(seats, logistic, K=4))


@pytest.mark.parametrize("family", ["gaussian", "quasipoisson", tm.Gamma("log")], ids=str)
def test_cv_glm_equals_refits_by_hand(family):
    data = AUTO.iloc[::20]
    fit = tm.glm("mpg ~ weight", family, data)
    fits = (fit.update(subset=np.arange(20) != row) for row in range(20))
    errors = np.array([data["mpg"] - each.predict(data, "response") for each in fits]) ** 2
    raw, apparent = errors.diagonal().mean(), (fit.residuals("response") ** 2).mean()
    assert_allclose(tm.cv_glm(data, fit).delta, [raw, raw + apparent - errors.mean()], rtol=1e-6)


def test_a_table_in_place_of_the_fit_and_a_cost_in_words_are_refused():
    with pytest.raises(tm.ArgumentError, match="`glmfit` must be"):
        tm.cv_glm(AUTO, AUTO)
    with pytest.raises(tm.ArgumentError, match="`cost` must be"):
        tm.cv_glm(AUTO, tm.lm("mpg ~ weight", AUTO), lambda y, predicted: "low", K=4)
