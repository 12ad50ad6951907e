"""Penalised models against glmnet in a bare loop, at its default tolerance, and `enet_path`."""

import numpy as np
import pandas as pd
from contest import R_FOLDS, Contest, Rival, arrays, means, pairs, simulated, ten_folds
from sklearn.linear_model import enet_path

import pytidycv as tm

R_MATRIX = 'suppressMessages(library(glmnet)); x <- as.matrix(d[names(d) != "y"])'
# The mean log loss at each penalty, from the smallest up.
R_LOOP = """
losses <- sapply(held, function(out) {{
  fit <- glmnet(x[-out, ], y[-out], "{family}", alpha = {mixture}, lambda = penalties)
  p <- predict(fit, x[out, ], type = "response")
  -colMeans(log({chance}))
}})
rev(rowMeans(losses))
"""
R_CHANCE = {
    "binomial": "abs(p - (as.integer(y[out]) == 1))",
    "multinomial": "apply(p, 3, `[`, cbind(seq_along(out), as.integer(y[out])))",
}


def _classes(data, mixture, family="binomial", least=-3, count=50):
    penalties, data = np.logspace(-0.5, least, count), data.astype({"y": "category"})
    model = tm.logistic_reg if family == "binomial" else tm.multinom_reg
    spec = model(penalty=tm.tune(), mixture=mixture).set_engine("glmnet")

    def ours(folds):
        grid = {"penalty": penalties[::-1]}
        return means(spec.tune_grid("y ~ .", folds, grid=grid, metrics=tm.mn_log_loss))

    setup = (
        f"{R_MATRIX}; y <- factor(d$y); {R_FOLDS}; held <- lapply(folds$splits, complement); "
        f"penalties <- 10^seq(-0.5, {least}, length.out = {count})"
    )
    code = R_LOOP.format(family=family, mixture=mixture, chance=R_CHANCE[family])
    # The tolerance is for what glmnet leaves unconverged.
    rival = Rival("glmnet", 2, setup=setup, code=code, tolerance=2e-2)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def small_logistic_lasso(scale):
    """Logistic lasso, 300 x 15, 50 penalties"""
    return _classes(simulated(300 * scale, 15, classes=True), 1)


def small_logistic_net(scale):
    """Logistic elastic net, 300 x 15, 50 penalties"""
    return _classes(simulated(300 * scale, 15, classes=True), 0.5)


def wide_logistic_lasso(scale):
    """Logistic lasso, 200 x 3,000, 50 penalties"""
    return _classes(simulated(200 * scale, 3000, classes=True), 1, least=-2.5)


def wide_logistic_net(scale):
    """Logistic elastic net, 200 x 3,000, 50 penalties"""
    return _classes(simulated(200 * scale, 3000, classes=True), 0.5, least=-2.5)


def tall_logistic_lasso(scale):
    """Logistic lasso, 50,000 x 50, 30 penalties"""
    return _classes(simulated(50_000 * scale, 50, classes=True), 1, count=30)


def tall_logistic_net(scale):
    """Logistic elastic net, 50,000 x 50, 30 penalties"""
    return _classes(simulated(50_000 * scale, 50, classes=True), 0.5, count=30)


def multinomial_lasso(scale):
    """Multinomial lasso, 500 x 200, 3 classes, 50 penalties"""
    data, rng = simulated(500 * scale, 200), np.random.default_rng(0)
    scores = data.iloc[:, :10].to_numpy() @ rng.normal(size=(10, 3)) / 2
    data["y"] = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return _classes(data, 1, "multinomial")


def linear_net(scale):
    """Linear elastic net, 2,000 x 1,000, 50 penalties"""
    # Independent columns are the peer's best case: on correlated ones it does not converge.
    rng, penalties = np.random.default_rng(0), np.logspace(0, -2.5, 50)
    data = pd.DataFrame(rng.normal(size=(2000 * scale, 1000))).add_prefix("x")
    data["y"] = data.iloc[:, :10] @ rng.normal(size=10) + rng.normal(size=len(data))
    splits = pairs(ten_folds(data))
    spec = tm.linear_reg(penalty=tm.tune(), mixture=0.5).set_engine("glmnet")

    def peer():
        (x, y), errors = arrays(data), []
        for train, test in splits:
            # glmnet's penalty is on standardised columns and a standardised outcome.
            centre, spread = x[train].mean(axis=0), x[train].std(axis=0)
            mean, unit = y[train].mean(), y[train].std()
            columns = np.asfortranarray((x[train] - centre) / spread)
            path = enet_path(
                columns, (y[train] - mean) / unit, l1_ratio=0.5, alphas=penalties / unit
            )
            predicted = (x[test] - centre) / spread @ path[1] * unit + mean
            errors.append(np.mean((predicted - y[test, None]) ** 2, axis=0))
        return np.mean(errors, axis=0)[::-1]

    def ours(folds):
        grid = {"penalty": penalties[::-1]}
        return means(spec.tune_grid("y ~ .", folds, grid=grid, metrics=tm.mse))

    return Contest(
        data, ours, [Rival("enet_path", 2, peer, tolerance=2e-2)], lambda: ten_folds(data)
    )


def _cv_glmnet(data, family):
    x, y = data.drop(columns="y"), data["y"]
    code = f'set.seed(1); min(cv.glmnet(x, d$y, family = "{family}")$cvm)'
    rival = Rival("cv.glmnet", 2, setup=R_MATRIX, code=code, tolerance=5e-3)
    return Contest(data, lambda _: tm.cv_glmnet(x, y, family=family, seed=1).cvm.min(), [rival])


def cv_glmnet_hitters(scale):
    """cv_glmnet, Hitters"""
    data = tm.load_dataset("Hitters").dropna()
    columns = tm.model_matrix("Salary ~ .", data).iloc[:, 1:]
    return _cv_glmnet(pd.concat([columns, data["Salary"].rename("y")], axis=1), "gaussian")


def cv_glmnet_tall(scale):
    """cv_glmnet, 20,000 x 100"""
    return _cv_glmnet(simulated(20_000 * scale, 100), "gaussian")


def cv_glmnet_logistic(scale):
    """cv_glmnet, logistic, 2,000 x 50"""
    return _cv_glmnet(simulated(2000 * scale, 50, classes=True), "binomial")


JOBS = [
    small_logistic_lasso,
    small_logistic_net,
    wide_logistic_lasso,
    wide_logistic_net,
    tall_logistic_lasso,
    tall_logistic_net,
    multinomial_lasso,
    linear_net,
    cv_glmnet_hitters,
    cv_glmnet_tall,
    cv_glmnet_logistic,
]
