"""Tables, odd data and bad arguments."""

import _thread
import pickle
import threading
import time

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    frequency_weights,
    glmnet,
    grid_regular,
    linear_reg,
    load_dataset,
    logistic_reg,
    multinom_reg,
    poisson_reg,
    tune,
    workflow,
)


def net(model, penalty, mixture=None, **arguments):
    return model(penalty=penalty, mixture=mixture).set_engine("glmnet", **arguments)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(40, 3)), columns=["a", "b", "c"])
    y = data["a"] - data["b"] + rng.normal(size=40)
    return data.assign(y=y, count=rng.poisson(np.exp(y / 3)), side=np.where(y > 0, "up", "down"))


FAMILIES = [(linear_reg, "y"), (logistic_reg, "side"), (poisson_reg, "count")]


@pytest.mark.parametrize("mixture", [0, 1])
@pytest.mark.parametrize(("model", "outcome"), FAMILIES)
def test_no_penalty_is_maximum_likelihood(data, model, outcome, mixture):
    formula = f"{outcome} ~ a + b + offset(c)"
    penalised, plain = net(model, 0, mixture).fit(formula, data), model().fit(formula, data)
    assert_allclose(penalised.tidy()["estimate"], plain.tidy()["estimate"], rtol=1e-6)
    kind = "prob" if model is logistic_reg else "numeric"
    assert_allclose(penalised.predict(data, type=kind), plain.predict(data, type=kind), rtol=1e-6)


@pytest.mark.parametrize(("model", "outcome"), [*FAMILIES, (multinom_reg, "side")])
def test_a_fit_serves_any_penalty_after_pickling_and_changes_to_the_data(data, model, outcome):
    formula = f"{outcome} ~ a + b + c"
    expected = net(model, 0.02, 0.5).fit(formula, data).tidy()
    fit = net(model, 1, 0.5).fit(formula, data)
    data.loc[:, ["a", "y"]] = 0.0
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).tidy(penalty=0.02), expected)


@pytest.mark.parametrize(("model", "outcome"), FAMILIES)
def test_frequency_weights_are_repeated_rows(data, model, outcome):
    flow, times = workflow(f"{outcome} ~ a + b + c", net(model, 0.05, 0.5)), np.arange(40) % 3
    weighted = flow.add_case_weights(frequency_weights("w")).fit(data.assign(w=times))
    repeated = flow.fit(data.loc[data.index.repeat(times)])
    assert_allclose(weighted.tidy()["estimate"], repeated.tidy()["estimate"], atol=1e-9)


def test_small_ridge_penalties_differ():
    fit = net(linear_reg, 0.01, 0).fit("Salary ~ .", load_dataset("Hitters").dropna())
    assert abs(fit.tidy()["estimate"] - fit.tidy(penalty=0.1)["estimate"]).max() > 0.1


@pytest.mark.parametrize(("model", "outcome"), FAMILIES)
def test_the_lasso_takes_the_first_of_two_copies_and_ridge_halves(data, model, outcome):
    data, formula = data.assign(twin=data["a"]), f"{outcome} ~ a + twin + b"
    _, first, second, _ = net(model, 0.01).fit(formula, data).tidy()["estimate"]
    assert first > 0
    assert second == 0
    _, first, second, _ = net(model, 0.01, 0).fit(formula, data).tidy()["estimate"]
    assert first == pytest.approx(second)


@pytest.mark.parametrize("rows", [2, 40])
@pytest.mark.parametrize("mixture", [0, 1])
def test_a_constant_outcome_is_predicted(data, rows, mixture):
    fit = net(linear_reg, 0.1, mixture).fit("y ~ a + b + c", data.assign(y=0.1)[:rows])
    assert_allclose(fit.tidy()["estimate"], [0.1, 0, 0, 0], atol=1e-15)


@pytest.mark.parametrize("right", ["1", "flat"])
@pytest.mark.parametrize("mixture", [0, 1])
@pytest.mark.parametrize(("model", "outcome"), [(linear_reg, "y"), (poisson_reg, "count")])
def test_without_a_useful_column_the_mean_is_predicted(data, model, outcome, right, mixture):
    data = data.assign(flat=0.3)
    fit = net(model, 0.1, mixture).fit(f"{outcome} ~ {right}", data)
    assert_allclose(fit.predict(data)[".pred"], data[outcome].mean())
    assert not fit._model.path.coefficients.slopes.any()


def test_a_large_shift_costs_only_the_rounding_of_its_mean(data):
    data = data.assign(a=(data["a"] * 64).round() / 64)
    moved, spec = data.assign(a=data["a"] + 1e12), net(linear_reg, 0.05)
    expected = spec.fit("y ~ a + b", data).predict(data)
    assert_allclose(spec.fit("y ~ a + b", moved).predict(moved), expected, atol=np.spacing(1e12))


def test_a_formula_can_drop_the_intercept(data):
    by_formula = net(linear_reg, 0.1).fit("y ~ a + b - 1", data).tidy()
    by_argument = net(linear_reg, 0.1, intercept=False).fit("y ~ a + b", data).tidy()
    pd.testing.assert_frame_equal(by_formula, by_argument)


def test_even_odds_predict_the_second_class(data):
    data = data.assign(side=["down", "up"] * 20)
    assert set(net(logistic_reg, 10).fit("side ~ a + b", data).predict(data).iloc[:, 0]) == {"up"}


def test_a_class_without_rows_has_no_probability():
    iris = load_dataset("iris")
    fit = workflow("Species ~ .", net(multinom_reg, 0.01)).fit(iris[50:])
    probabilities = fit.predict(iris, type="prob")
    assert not probabilities[".pred_setosa"].any()
    assert_allclose(probabilities.sum(axis=1), 1)


def test_two_classes_split_the_logistic_coefficients_evenly(data):
    halves = net(multinom_reg, 0.05).fit("side ~ a + b + c", data).tidy()["estimate"]
    whole = net(logistic_reg, 0.05).fit("side ~ a + b + c", data).tidy()["estimate"]
    assert_allclose(halves, np.concatenate([-whole, whole]) / 2, atol=1e-9)


def test_tables_and_printing():
    fit = net(multinom_reg, 0.05, nlambda=7).fit("Species ~ .", load_dataset("iris"))
    assert list(fit.tidy()) == ["class", "term", "estimate", "penalty"]
    assert list(fit.glance()) == ["nulldev", "npasses", "nobs"]
    assert fit.vi()["Variable"].tolist()[:2] == ["Petal.Width", "Petal.Length"]
    assert "Lasso at penalty 0.05, using 3 of 4 predictors" in repr(fit)
    slopes = fit._model.path.coefficients.slopes
    assert slopes.shape == (7, 3, 4)
    assert not slopes[0].any()


def test_path_values_choose_the_path_and_leave_the_fit_alone(data):
    fit = net(linear_reg, 0.3, path_values=[0.01, 1]).fit("y ~ a + b", data)
    path = fit._model.path
    assert path.penalties.tolist() == [1, 0.01]
    assert_allclose(path.coefficients.slopes[1, 0], fit.tidy(penalty=0.01)["estimate"][1:])
    pd.testing.assert_frame_equal(fit.tidy(), net(linear_reg, 0.3).fit("y ~ a + b", data).tidy())


def test_separated_classes_need_a_penalty(data):
    with pytest.warns(PytidycvWarning, match="did not converge at penalty 0"):
        fit = net(logistic_reg, 0).fit("side ~ y + a", data)
    assert (fit.predict(data).iloc[:, 0] == data["side"]).all()


def test_too_few_steps_are_reported(data):
    with pytest.warns(PytidycvWarning, match="maxit"):
        net(logistic_reg, 0.01, maxit=1).fit("side ~ a + b", data)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"penalty": None}, r"needs a `penalty`.*tune\(\)"),
        ({"penalty": -1}, "`penalty` must be"),
        ({"penalty": [1, 2]}, "one number.*tune_grid"),
        ({"mixture": 2}, "`mixture` must be"),
        ({"standardize": "no"}, "True or False"),
        ({"penalty_factor": [1, 1, 1]}, "3 values.*2 columns: `a`, `b`"),
        ({"penalty_factor": [0, 0]}, "above 0"),
        ({"penalty_factor": [1, np.nan]}, "list of numbers"),
        ({"path_values": "all"}, "list of numbers"),
        ({"nlambda": 10**9}, "`nlambda` must be"),
    ],
)
def test_bad_arguments(data, arguments, message):
    with pytest.raises(PytidycvError, match=message):
        net(linear_reg, **{"penalty": 1, **arguments}).fit("y ~ a + b", data)


@pytest.mark.parametrize(
    ("model", "formula", "message"),
    [
        (poisson_reg, "y ~ a", "not negative.*`y`"),
        (poisson_reg, "I(0 * count) ~ a", "always 0"),
        (logistic_reg, "factor(count) ~ a", "multinom_reg"),
        (linear_reg, "y ~ I(a * 1e200)", "too large"),
        (logistic_reg, "side ~ I(a * 1e200)", "too large"),
        (poisson_reg, "count ~ a + offset(1e4 * b)", "offset"),
    ],
)
def test_bad_data(data, model, formula, message):
    with pytest.raises(PytidycvError, match=message):
        net(model, 0.1).fit(formula, data)


def test_bad_questions(data):
    fit = net(linear_reg, 0.1).fit("y ~ a + b", data)
    with pytest.raises(PytidycvError, match="no confidence intervals"):
        fit.tidy(conf_int=True)
    with pytest.raises(PytidycvError, match="`penalty` must be"):
        fit.predict(data, penalty=-1)


@pytest.mark.parametrize("model", [linear_reg, logistic_reg, multinom_reg, poisson_reg])
def test_mixture_is_tuned_over_parsnips_range(model):
    parameters = model(penalty=1, mixture=tune(), engine="glmnet").extract_parameter_set_dials()
    assert grid_regular(parameters, levels=2)["mixture"].tolist() == [0.05, 1]


@pytest.mark.parametrize("rows", [4, 40])
@pytest.mark.parametrize("mixture", [0, 1])
@pytest.mark.parametrize(("model", "outcome"), FAMILIES)
def test_a_column_that_is_constant_up_to_rounding_gets_no_slope(
    data, model, outcome, mixture, rows
):
    data = data.assign(flat=np.where(data["y"] > 0, 0.3, 0.1 + 0.2)).sort_values("y")
    data = data.iloc[np.linspace(0, 39, rows).astype(int)]
    estimates = net(model, 0.01, mixture).fit(f"{outcome} ~ flat + a + b + c", data).tidy()
    assert estimates["estimate"][1] == 0


def test_ctrl_c_stops_a_long_fit():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(3000, 400)), rng.integers(8, size=3000)
    glmnet(x[:50, :2], y[:50], "multinomial", nlambda=2)
    timer = threading.Timer(0.2, _thread.interrupt_main)
    timer.start()
    start = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        glmnet(x, y, "multinomial")
    assert time.process_time() - start < 5
