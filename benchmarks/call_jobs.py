"""The other things that users call."""

import subprocess
import sys

import numpy as np
import pandas as pd
from contest import Contest, Rival, arrays, pairs, simulated, ten_folds
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

import pytidycv as tm


def importing(scale):
    """Starting Python and importing"""

    def status(code):
        return subprocess.run([sys.executable, "-c", code], check=True).returncode

    peer = "import pandas, sklearn.linear_model, sklearn.model_selection"
    rival = Rival("pandas and scikit-learn", 2, lambda: status(peer))
    return Contest(pd.DataFrame(), lambda _: status("import pytidycv"), [rival])


def _scheme(data, make, code, target):
    rival = Rival("rsample", target, code=f"set.seed(1); head({code}$in_id, 99) - 1")
    return Contest(data, lambda _: make().in_id[:99], [rival])


def making_folds(scale):
    """vfold_cv, 1,000,000 rows"""
    data = simulated(1_000_000 * scale, 1)
    return _scheme(data, lambda: ten_folds(data).splits[0], "vfold_cv(d)$splits[[1]]", 0.5)


def making_a_split(scale):
    """initial_split with strata, 1,000,000 rows"""
    data = simulated(1_000_000 * scale, 1)
    return _scheme(
        data, lambda: tm.initial_split(data, strata="y", seed=1), "initial_split(d, strata = y)", 2
    )


def making_bootstraps(scale):
    """2,000 bootstraps, 392 rows"""
    data = simulated(392 * scale, 1)
    return _scheme(
        data,
        lambda: tm.bootstraps(data, 2000, seed=1).splits[-1],
        "bootstraps(d, 2000)$splits[[2000]]",
        2,
    )


def roc_auc(scale):
    """roc_auc, 1,000,000 rows"""
    data = simulated(1_000_000 * scale, 1, classes=True)
    rival = Rival("roc_auc_score", 2, lambda: roc_auc_score(data["y"], data["x0"]))
    return Contest(data, lambda _: tm.roc_auc(data, "y", "x0")[".estimate"], [rival])


def _fit(data, spec, estimator, tolerance):
    rival = Rival(
        "scikit-learn",
        2,
        lambda: estimator.fit(*arrays(data)).coef_.ravel()[:5],
        tolerance=tolerance,
    )
    return Contest(data, lambda _: spec.fit("y ~ .", data).coef()[1:6], [rival])


def fit_lm(scale):
    """fit lm, 1,000,000 x 20"""
    return _fit(simulated(1_000_000 * scale, 20), tm.linear_reg(), LinearRegression(), 1e-7)


def fit_logistic(scale):
    """fit logistic, 200,000 x 20"""
    estimator = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    return _fit(simulated(200_000 * scale, 20, classes=True), tm.logistic_reg(), estimator, 1e-5)


def small_lm(scale):
    """coef(lm()) 500 times, Auto"""
    auto = tm.load_dataset("Auto")

    def ours(_):
        return [tm.coef(tm.lm("mpg ~ horsepower", auto)) for _ in range(500 * scale)][-1]

    code = f"for (i in 1:{500 * scale}) b <- coef(lm(mpg ~ horsepower, d)); b"
    return Contest(auto, ours, [Rival("lm", 1, code=code)])


def _predict(n_rows):
    training, rows = simulated(1000, 20), simulated(n_rows, 20)
    model = tm.linear_reg().fit("y ~ .", training)
    peer = LinearRegression().fit(training.drop(columns="y"), training["y"])
    rival = Rival("scikit-learn", 2, lambda: peer.predict(rows.drop(columns="y"))[:9])
    return Contest(rows, lambda _: model.predict(rows)[".pred"].to_numpy()[:9], [rival])


def predict_one(scale):
    """predict, 1 x 20"""
    return _predict(1)


def predict_many(scale):
    """predict, 1,000,000 x 20"""
    return _predict(1_000_000 * scale)


def bake(scale):
    """prep and bake step_normalize, 1,000,000 x 20"""
    data = simulated(1_000_000 * scale, 20).drop(columns="y")

    def ours(_):
        return tm.recipe("~ .", data).step_normalize(tm.all_predictors()).prep().bake(None).iloc[0]

    peer = StandardScaler().set_output(transform="pandas")
    # R divides by n - 1, and scikit-learn by n.
    rival = Rival("StandardScaler", 2, lambda: peer.fit_transform(data).iloc[0], tolerance=1e-6)
    return Contest(data, ours, [rival])


def collect_predictions(scale):
    """fit_resamples, printing and collect_predictions, 200,000 x 20"""
    data = simulated(200_000 * scale, 20)
    splits, keep = pairs(ten_folds(data)), tm.control_resamples(save_pred=True)

    def ours(folds):
        results = tm.linear_reg().fit_resamples("y ~ .", folds, control=keep)
        repr(results)
        return results.collect_predictions()[".pred"][:9]

    def peer():
        return cross_val_predict(LinearRegression(), *arrays(data), cv=splits)[splits[0][1][:9]]

    return Contest(data, ours, [Rival("cross_val_predict", 2, peer)], lambda: ten_folds(data))


JOBS = [
    importing,
    making_folds,
    making_a_split,
    making_bootstraps,
    roc_auc,
    fit_lm,
    fit_logistic,
    small_lm,
    predict_one,
    predict_many,
    bake,
    collect_predictions,
]
