"""Every fit meets the conditions that define the optimum, checked from its coefficients alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv.core.design import Design
from pytidycv.core.errors import record_warnings
from pytidycv.core.matrix import Matrix
from pytidycv.engines.base import Training
from pytidycv.engines.net.glmnet import BinomialNet, GaussianNet, MultinomialNet, PoissonNet


def predictors(rng, kind, n, p):
    if kind == "dummies":
        return (rng.random((n, p)) < 0.15) * 1.0
    if kind == "one_hot":
        return np.eye(p)[rng.integers(p, size=n)]
    x = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) * (30 if kind == "collinear" else 1)
    if kind == "copied":
        x[:, -1] = x[:, 0]
    if kind == "constant":
        x[:, 0] = 0.1
    return (x + 3) * 10.0 ** rng.integers(-3, 4, p) if kind == "scaled" else x


def outcome(rng, engine, signal):
    noisy = signal + rng.logistic(size=len(signal))
    if engine is GaussianNet:
        return 100 * noisy, ()
    if engine is PoissonNet:
        return rng.poisson(np.exp(signal.clip(-2, 2))) + (np.arange(len(signal)) == 0) * 1.0, ()
    classes = ("a", "b") if engine is BinomialNet else ("a", "b", "c")
    y = np.digitize(noisy, [-0.5, 0.5][: len(classes) - 1])
    y[: len(classes)] = range(len(classes))
    return y, classes


def residuals(engine, y, linear):
    if engine is GaussianNet:
        return y - linear
    if engine is PoissonNet:
        return y - np.exp(linear)
    if engine is BinomialNet:
        return y - (1 + np.tanh(linear / 2)) / 2
    return np.eye(3)[y].T - np.exp(linear - np.logaddexp.reduce(linear))


@settings(max_examples=200)
@given(
    engine=st.sampled_from([GaussianNet, BinomialNet, MultinomialNet, PoissonNet]),
    kind=st.sampled_from(["collinear", "copied", "constant", "dummies", "one_hot", "scaled"]),
    shape=st.sampled_from([(40, 1), (40, 6), (5, 30), (12, 12), (20, 150), (120, 70)]),
    mixture=st.sampled_from([0, 0.02, 0.5, 1]),
    penalty=st.sampled_from([3, 0.1, 0.003, 1e-10]),
    standardize=st.booleans(),
    intercept=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_kkt_conditions(engine, kind, shape, mixture, penalty, standardize, intercept, seed):
    rng, (n, p) = np.random.default_rng(seed), shape
    x, weights = predictors(rng, kind, n, p), rng.random(n) + 0.1
    y, classes = outcome(rng, engine, (x[:, 0] - x[:, 0].mean()) / (x[:, 0].std() + 1e-9))
    design = Design(Matrix.of_columns(list(x.T), n), tuple(map(str, range(p))))
    with record_warnings() as warnings:
        model = engine(penalty, mixture, standardize, intercept).fit(
            Training(design, y, classes, weights)
        )
    assert not warnings

    estimates = model.tidy(None)["estimate"].to_numpy().reshape(-1, p + 1)
    weights, slopes = weights / weights.sum(), estimates[:, 1:]
    left = residuals(engine, y, estimates[:, :1] + slopes @ x.T) * weights
    unit = np.sqrt(weights @ (x - weights @ x) ** 2) if standardize else 1
    y_scale = np.sqrt(weights @ (y - intercept * weights @ y) ** 2) if engine is GaussianNet else 1
    pull = left @ x - penalty * (1 - mixture) * unit**2 * slopes / y_scale
    lasso = penalty * mixture * unit
    excess = np.where(slopes == 0, abs(pull) - lasso, abs(pull - lasso * np.sign(slopes)))
    varies = np.ptp(x, axis=0) > 0
    assert (excess <= 1e-8 * y_scale * np.sqrt(weights @ x**2))[:, varies].all()
    assert not slopes[:, ~varies].any()
    assert (abs(left.sum(axis=1) if intercept else estimates[:, 0]) < 1e-8 * y_scale).all()


@pytest.mark.parametrize("mixture", [0.02, 0.5, 1])
@pytest.mark.parametrize("shape", [(3000, 30), (60, 600), (300, 120)])
@pytest.mark.parametrize("engine", [GaussianNet, BinomialNet, PoissonNet])
def test_a_path_on_collinear_columns_is_within_a_millionth_of_the_optimum(engine, shape, mixture):
    rng, (n, p) = np.random.default_rng(1), shape
    x = predictors(rng, "collinear", n, p)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    y, classes = outcome(rng, engine, x[:, 0] + 20 * (x[:, 1] - x[:, 2]))
    y = y / y.std() if engine is GaussianNet else y
    design = Design(Matrix.of_columns(list(x.T), n), tuple(map(str, range(p))))
    penalties, x = np.logspace(-0.5, -4, 15), np.column_stack([np.ones(n), x])
    found = engine(1, mixture).fit(Training(design, y, classes)).solve(penalties)
    for penalty, (point,) in zip(penalties[::2], found.with_intercepts()[::2], strict=True):
        linear, used = x @ point, (point != 0) | (np.arange(p + 1) == 0)
        costs = penalty * (np.arange(p + 1) > 0)
        pull = residuals(engine, y, linear) @ x / n - costs * (1 - mixture) * point
        assert (abs(pull) <= costs * mixture + 1e-9)[~used].all()
        # What one more of Newton's steps would change.
        variances = (residuals(engine, y, linear - 1e-4) - residuals(engine, y, linear)) / 1e-4
        curvature = x[:, used].T * variances @ x[:, used] / n + np.diag(costs[used] * (1 - mixture))
        step = np.linalg.solve(curvature, (pull - costs * mixture * np.sign(point))[used])
        assert abs(step).max() < 1e-6


@pytest.mark.parametrize("n_classes", [4, 5])
@pytest.mark.parametrize("mixture", [0.05, 1])
def test_many_classes_meet_the_conditions_along_the_path(n_classes, mixture):
    rng = np.random.default_rng(n_classes)
    x, y = predictors(rng, "plain", 50, 150), np.arange(50) % n_classes
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    design = Design(Matrix.of_columns(list(x.T), 50), tuple(map(str, range(150))))
    model = MultinomialNet(1, mixture, nlambda=15).fit(Training(design, y, tuple("abcde")))
    estimates = model.path.coefficients.with_intercepts()
    for penalty, point in zip(model.path.penalties, estimates, strict=True):
        linear, slopes = point[:, :1] + point[:, 1:] @ x.T, point[:, 1:]
        left = np.eye(n_classes)[y].T - np.exp(linear - np.logaddexp.reduce(linear))
        pull, lasso = left @ x / 50 - penalty * (1 - mixture) * slopes, penalty * mixture
        excess = np.where(slopes == 0, abs(pull) - lasso, abs(pull - lasso * np.sign(slopes)))
        assert excess.max() < 1e-8
