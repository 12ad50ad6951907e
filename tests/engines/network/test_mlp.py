"""The network's objective, its corners, and R's answers."""

import numpy as np
import pandas as pd
import pytest
from engines.learner_cases import assert_next_draw, assert_predictions, each_case, fit_case
from scipy.optimize import approx_fprime

from pytidycv import PytidycvError, PytidycvWarning, load_dataset, mlp, set_seed
from pytidycv.engines.network.nnet import _Layers
from pytidycv.engines.network.passes import loss, loss_gradient

AUTO = load_dataset("Auto")


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_gradient_is_that_of_the_objective(n_classes):
    stream, layers = np.random.default_rng(0), _Layers(2, 3, n_classes)
    targets = np.eye(3)[: layers.outputs].take(stream.integers(3, size=20), axis=1)
    problem = layers.allocate(stream.normal(size=(20, 2))), targets, stream.uniform(size=20), 0.3
    weights = stream.normal(size=layers.n_weights)
    slopes = approx_fprime(weights, loss, 1e-7, *problem)
    loss(weights, *problem)
    np.testing.assert_allclose(loss_gradient(weights, *problem), slopes, atol=1e-5)


def test_a_network_that_is_stuck_advises_scaling():
    set_seed(1)
    with pytest.warns(PytidycvWarning, match="step_normalize"):
        fitted = mlp("regression").fit("mpg ~ weight", AUTO)
    np.testing.assert_allclose(fitted.predict(AUTO), AUTO["mpg"].mean())


def test_too_many_weights_are_refused():
    with pytest.raises(PytidycvError, match="lower `hidden_units`"):
        mlp("regression", hidden_units=2000).fit("mpg ~ weight", AUTO)


def test_a_declared_level_without_rows_is_predicted():
    data = AUTO.assign(g=pd.Categorical(["a", "b"] * 196, ["a", "b", "z"]))
    fitted = mlp("regression", penalty=0.1).fit("mpg ~ g", data)
    new = pd.DataFrame({"g": ["a", "z"]})
    with pytest.warns(PytidycvWarning, match="without an effect"):
        assert fitted.predict(new)[".pred"].between(20, 27).all()


@each_case("network", "nnet")
def test_draws_and_predictions_are_rs(case):
    fitted, new = fit_case(case)
    assert_next_draw(case)
    assert_predictions(case, fitted, new, 1e-6)
