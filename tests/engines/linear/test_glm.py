import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from pytidycv import PytidycvError, glm, load_dataset, logistic_reg, poisson_reg
from pytidycv.core.errors import record_warnings

R = json.loads((Path(__file__).parent / "r" / "answers.json").read_text())
SHOWN_ROWS = [0, 1, 2, 49, 50, 70, 83, 106, 119, 133, 149]
B = pd.DataFrame({"x": np.arange(1.0, 9), "y": [0, 0, 1, 0, 1, 0, 1, 1]})


def noted(call, *arguments, **keywords):
    with record_warnings() as notes:
        return call(*arguments, **keywords), " ".join(notes)


@pytest.mark.parametrize(
    "case", [case for case in R["glm"] if not case["link"]], ids=lambda case: case["formula"]
)
def test_glm_equals_r(case):
    data = load_dataset(case["data"])
    model, notes = noted(
        glm, case["formula"], family=case["family"], data=data, weights=case["weights"]
    )
    expected = np.array(case["table"], dtype=float)
    assert ("rank deficiency" in notes) if np.isnan(expected).any() else not notes
    table = model.tidy(conf_int=True, conf_level=0.9)
    assert table["term"].tolist() == case["term"]
    assert_allclose(table.iloc[:, 1:5], expected, rtol=1e-8)
    assert_allclose(table.iloc[:, 5:], np.array(case["bounds"], dtype=float), rtol=1e-7)
    assert model.glance().iloc[0].to_dict() == pytest.approx(case["glance"], rel=1e-9)
    assert list(model.glance()) == list(case["glance"])
    assert f"Fisher Scoring iterations: {case['iterations']}" in str(model.summary())
    assert_allclose(model.fitted()[:5], case["fitted"], rtol=1e-9)
    assert_allclose(model.residuals()[:5], case["residuals"], rtol=1e-9)
    influence = model.augment()[:5]
    assert_allclose(influence[".hat"], case["hat"], rtol=1e-8)
    assert_allclose(influence[".cooksd"], case["cooks"], rtol=1e-8)


def test_probit_equals_r():
    (case,) = (case for case in R["glm"] if case["link"])
    spec = logistic_reg().set_engine("glm", link="probit")
    table = spec.fit(case["formula"], load_dataset(case["data"])).tidy(True, 0.9)
    assert_allclose(table.iloc[:, 1:], np.hstack([case["table"], case["bounds"]]), rtol=1e-7)


def test_intervals_of_probabilities_equal_parsnips():
    data = load_dataset("Carseats")
    model = logistic_reg().fit("US ~ Advertising + Price", data)
    bounds = model.predict(data.iloc[SHOWN_ROWS], type="conf_int", level=0.9)
    assert list(bounds) == list(R["conf_int"])
    assert_allclose(bounds, pd.DataFrame(R["conf_int"]), rtol=1e-8)


def test_it_prints_as_r_does():
    model = glm("y ~ x", family="binomial", data=B)
    assert "Degrees of Freedom: 7 Total (i.e. Null);  6 Residual" in repr(model)
    assert "Residual deviance:  8.4496  on 6  degrees of freedom" in str(model.summary())


@pytest.mark.parametrize(
    "y", [B["y"], B["y"] == 1, B["y"].map({0: "no", 1: "yes"}), B["y"].astype("category")]
)
def test_any_kind_of_outcome_gives_the_same_slope(y):
    slope = logistic_reg().fit("y ~ x", B.assign(y=y)).tidy()["estimate"][1]
    assert slope == pytest.approx(0.5940844, abs=1e-7)


def test_an_even_chance_is_the_second_class():
    data = pd.DataFrame({"x": [-1.0, 1, 2, -2, 0], "y": list("abaab")})
    model = logistic_reg().fit("y ~ x - 1", data)
    assert model.predict(data[4:], type="prob").iloc[0].tolist() == [0.5, 0.5]
    assert model.predict(data[4:])[".pred_class"].item() == "b"


def test_an_empty_level_has_no_probability():
    iris = load_dataset("iris")[50:]
    model = logistic_reg().fit("Species ~ Sepal.Length", iris)
    assert (model.predict(iris, type="prob")[".pred_setosa"] == 0).all()
    assert model.tidy()["estimate"][1] == pytest.approx(2.0129, abs=1e-4)
    assert set(model.predict(iris)[".pred_class"]) == {"versicolor", "virginica"}


def test_a_fit_pickles_and_outlives_changes_to_the_data():
    data = B.copy()
    model = logistic_reg().fit("y ~ x", data)
    expected = logistic_reg().fit("y ~ x", B).tidy(conf_int=True)
    data.loc[0, "x"] = 100.0
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).tidy(conf_int=True), expected)


@pytest.mark.parametrize(
    ("spec", "x", "y"),
    [
        (logistic_reg(), [1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1]),
        (logistic_reg(), [1, 2, 3, 3, 4, 5], [0, 0, 0, 1, 1, 1]),
        (logistic_reg(), list("aabbcc"), [0, 0, 0, 1, 0, 1]),
        (logistic_reg(), list("aabbcc"), [0, 1, 0, 1, 1, 1]),
        (logistic_reg().set_engine("glm", link="probit"), list("aabbcc"), [0, 1, 0, 1, 1, 1]),
        (poisson_reg(), list("aabbcc"), [3, 1, 0, 0, 2, 5]),
        (poisson_reg(), [1, 2, 3, 4, 5, 6], [0] * 6),
    ],
)
def test_separation_is_reported(spec, x, y):
    model, notes = noted(spec.fit, "y ~ x", pd.DataFrame({"x": x, "y": y}))
    assert "separation" in notes
    assert np.isfinite(model.glance()["deviance"].item())


@given(st.integers(0, 10_000), st.integers(6, 30))
def test_separation_is_reported_just_where_a_linear_program_finds_it(seed, n):
    random = np.random.default_rng(seed)
    x = np.column_stack([np.ones(n), random.normal(size=n), random.integers(3, size=n)])
    y = x @ [-2, 3, 2] + random.logistic(size=n) > 0
    assume(0 < y.sum() < n)
    signed = x * np.where(y, 1, -1)[:, None]
    best = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(n), bounds=(-1, 1))
    data = pd.DataFrame({"a": x[:, 1], "b": x[:, 2], "y": y})
    assert ("separation" in noted(logistic_reg().fit, "y ~ a + b", data)[1]) == (best.fun < -1e-7)


def test_a_steep_but_finite_fit_gives_no_warning():
    x = np.linspace(-50, 50, 1000)
    y = x > 0
    y[[499, 500]] = y[[500, 499]]
    assert not noted(logistic_reg().fit, "y ~ x", pd.DataFrame({"x": x, "y": y}))[1]


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9])
def test_a_far_row_on_its_own_side_changes_nothing(far):
    data = pd.concat([B, pd.DataFrame({"x": [far], "y": [1]})])
    model, notes = noted(logistic_reg().fit, "y ~ x", data)
    assert model.tidy()["estimate"][1] == pytest.approx(0.5940844, abs=1e-6)
    assert not notes


def test_large_weights_do_not_throw_the_fit_off():
    data = B.assign(w=[1000, 1, 1, 1000, 1000, 1000, 1, 1000])
    model, notes = noted(glm, "y ~ x", family="binomial", data=data, weights="w")
    repeated = logistic_reg().fit("y ~ x", data.loc[data.index.repeat(data["w"])])
    assert_allclose(model.coef(), repeated.coef(), rtol=1e-7)
    assert not notes


def test_stopping_early_is_reported():
    spec = logistic_reg().set_engine("glm", maxit=2)
    notes = noted(spec.fit, "default ~ balance", load_dataset("Default"))[1]
    assert notes == "The fit did not converge in 2 iterations. Raise `maxit`."


def test_outcomes_that_are_not_counts_are_reported():
    model, notes = noted(poisson_reg().fit, "x ~ y", B / 2)
    assert "not counts" in notes
    assert model.glance()["AIC"].item() == np.inf
    assert "numbers of trials" in noted(glm, "y ~ x", family="binomial", data=B / 2)[1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: logistic_reg().fit("Species ~ .", load_dataset("iris")), "has 3.*multinom_reg"),
        (lambda: poisson_reg().fit("y ~ x", -B), "not negative.*`y`.*4 rows"),
        (lambda: glm("x ~ y", family="binomial", data=B), "from 0 to 1.*`x`"),
        (lambda: logistic_reg().set_engine("glm", link="logt"), "Did you mean `logit`"),
        (lambda: logistic_reg(penalty=1).fit("y ~ x", B), "glmnet"),
        (lambda: logistic_reg().fit("y ~ x", B).predict(B, type="pred_int"), "pred_int"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(PytidycvError, match=message):
        call()
