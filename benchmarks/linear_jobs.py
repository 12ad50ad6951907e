"""Resampling linear models. `scale` multiplies the rows of simulated data."""

import os

import numpy as np
import pandas as pd
from contest import (
    R_FOLDS,
    Contest,
    Rival,
    arrays,
    means,
    pairs,
    simulated,
    ten_folds,
    with_factors,
)
from cvmatrix.cvmatrix import CVMatrix
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import pytidycv as tm

RMSE = "neg_root_mean_squared_error"
R_LM = "collect_metrics(fit_resamples(linear_reg(), y ~ ., folds, metrics = metric_set(rmse)))$mean"
R_RECIPE = (
    "recipe(y ~ ., d) |> step_dummy(all_nominal_predictors()) |> step_zv(all_predictors()) |> "
    "step_normalize(all_predictors())"
)


def lm_rmse(folds, preprocessor="y ~ ."):
    return means(tm.linear_reg().fit_resamples(preprocessor, folds, metrics=tm.rmse))


def cross_val_lm(data, splits, target):
    def run():
        x, y = arrays(pd.get_dummies(data, drop_first=True, dtype=float))
        return -cross_val_score(LinearRegression(), x, y, cv=splits, scoring=RMSE).mean()

    return Rival("cross_val_score", target, run)


def lecture(scale):
    """lm, the lecture's 1,107 x 9"""
    data = simulated(1107 * scale, 9)
    if "PYTIDYCV_DATA" in os.environ and scale == 1:
        data = tm.load_dataset("cars2010").select_dtypes("number").rename(columns={"FE": "y"})
    splits = pairs(ten_folds(data))

    def peer(x, y):
        return -cross_val_score(LinearRegression(), x, y, cv=splits, scoring=RMSE).mean()

    rivals = [
        Rival("cross_val_score", 10, lambda: peer(data.drop(columns="y"), data["y"])),
        Rival("cross_val_score, on arrays", 10, lambda: peer(*arrays(data))),
        Rival("tidymodels", 200, None, R_FOLDS, R_LM),
    ]
    return Contest(data, lm_rmse, rivals, lambda: ten_folds(data))


def tall(scale):
    """lm, 1,000,000 x 20"""
    data = simulated(1_000_000 * scale, 20)
    held_out = [split.out_id for split in ten_folds(data)]

    def peer():
        x, y = arrays(data)
        products, errors = CVMatrix(scale_X=False, scale_Y=False, copy=False), []
        products.fit(x, y)
        for rows in held_out:
            (xtx, xty), (x_mean, _, y_mean, _) = products.training_XTX_XTY(rows)
            predicted = (x[rows] - x_mean) @ np.linalg.solve(xtx, xty) + y_mean
            errors.append(np.sqrt(np.mean((y[rows] - predicted[:, 0]) ** 2)))
        return np.mean(errors)

    return Contest(data, lm_rmse, [Rival("cvmatrix", 2, peer)], lambda: ten_folds(data))


def leave_one_out(scale):
    """Leave-one-out lm, 700,000 x 16"""
    data = simulated(700_000 * scale, 16)
    peer = Rival(
        "RidgeCV", 2, lambda: np.sqrt(-RidgeCV(alphas=[1e-8]).fit(*arrays(data)).best_score_)
    )
    return Contest(data, lm_rmse, [peer], lambda: tm.loo_cv(data, seed=1))


def cv_glm(scale):
    """cv_glm leave-one-out, Auto, degrees 1 to 5"""
    auto = tm.load_dataset("Auto")

    def ours(_):
        fits = (tm.glm(f"mpg ~ poly(horsepower, {degree})", data=auto) for degree in range(1, 6))
        return np.concatenate([tm.cv_glm(auto, fit).delta for fit in fits])

    code = "sapply(1:5, \\(i) boot::cv.glm(d, "
    code += "glm(bquote(mpg ~ poly(horsepower, .(i))), data = d))$delta)"
    return Contest(auto, ours, [Rival("boot::cv.glm", 200, code=code)])


def bootstraps(scale):
    """2,000 bootstraps of lm, Auto"""
    data = tm.load_dataset("Auto").drop(columns="name").rename(columns={"mpg": "y"})

    def fresh():
        return tm.bootstraps(data, times=2000 * scale, seed=1)

    return Contest(data, lm_rmse, [cross_val_lm(data, pairs(fresh()), 15)], fresh)


def bootstrapped_coefficients(scale):
    """500 bootstraps of glm with extract=tidy, 1,000 x 5"""
    import statsmodels.api as sm

    data = simulated(1000 * scale, 5, classes=True)

    def fresh():
        return tm.bootstraps(data, times=500, seed=1)

    def ours(folds):
        control = tm.control_resamples(extract=tm.tidy)
        results = tm.logistic_reg().fit_resamples(
            "y ~ .", folds, metrics=tm.accuracy, control=control
        )
        return np.array(
            [each["estimate"] for each in results.collect_extracts()[".extracts"]]
        ).ravel()

    splits = pairs(fresh())

    def peer():
        x, y = arrays(data)
        x, family = sm.add_constant(x), sm.families.Binomial()
        fits = (sm.GLM(y[rows], x[rows], family).fit() for rows, _ in splits)
        return np.array([(fit.params, fit.bse, fit.pvalues) for fit in fits])[:, 0].ravel()

    return Contest(data, ours, [Rival("statsmodels", 2, peer, tolerance=1e-5)], fresh)


def rolling(scale):
    """lm, 2,000 growing windows, 2,200 x 5"""
    data = simulated(200 + 2000 * scale, 5)

    def fresh():
        return tm.rolling_origin(data, initial=200, assess=1)

    def ours(folds):
        return means(tm.linear_reg().fit_resamples("y ~ .", folds, metrics=tm.mae))

    code = (
        "x <- model.matrix(y ~ ., d); y <- d$y; mean(sapply(200:(nrow(d) - 1), \\(n) "
        "abs(y[n + 1] - sum(x[n + 1, ] * .lm.fit(x[1:n, ], y[1:n])$coefficients))))"
    )
    return Contest(data, ours, [Rival("a loop of .lm.fit", 2, code=code)], fresh)


def logistic(scale):
    """Logistic, 200,000 x 20"""
    data = simulated(200_000 * scale, 20, classes=True)
    splits, model = pairs(ten_folds(data)), LogisticRegression(C=np.inf, solver="newton-cholesky")

    def peer():
        return -cross_val_score(model, *arrays(data), cv=splits, scoring="neg_log_loss").mean()

    def ours(folds):
        return means(tm.logistic_reg().fit_resamples("y ~ .", folds, metrics=tm.mn_log_loss))

    rival = Rival("cross_val_score, newton-cholesky", 4, peer, tolerance=1e-5)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def _lasso(data, penalties, target, tolerance):
    splits = pairs(ten_folds(data))
    # LassoCV does not standardise, so neither does this.
    spec = tm.linear_reg(penalty=tm.tune()).set_engine("glmnet", standardize=False)

    def peer():
        return LassoCV(alphas=penalties, cv=splits).fit(*arrays(data)).mse_path_.mean(axis=1)[::-1]

    def ours(folds):
        return means(spec.tune_grid("y ~ .", folds, grid={"penalty": penalties}, metrics=tm.mse))

    rival = Rival("LassoCV", target, peer, tolerance=tolerance)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def lasso(scale):
    """Lasso, 50,000 x 100, 50 penalties"""
    return _lasso(simulated(50_000 * scale, 100), np.logspace(-3, 0, 50), 5, 1e-3)


def wide_lasso(scale):
    """Lasso, 200 x 5,000, 50 penalties"""
    return _lasso(simulated(200 * scale, 5000), np.logspace(-1.5, 0, 50), 2, 2e-2)


def _standardised(data):
    steps = tm.recipe("y ~ .", data).step_dummy(tm.all_nominal_predictors())
    return steps.step_zv(tm.all_predictors()).step_normalize(tm.all_predictors())


def _pipeline(model):
    dummies = (
        OneHotEncoder(drop="first", sparse_output=False),
        make_column_selector(dtype_include="category"),
    )
    columns = make_column_transformer(dummies, remainder="passthrough")
    return make_pipeline(columns, VarianceThreshold(), StandardScaler(), model)


def hitters(scale):
    """Recipe and lasso, Hitters, 50 penalties"""
    data = tm.load_dataset("Hitters").dropna().rename(columns={"Salary": "y"})
    splits, penalties = pairs(ten_folds(data)), np.logspace(-1, 2, 50)
    spec = tm.linear_reg(engine="glmnet", penalty=tm.tune())

    def peer():
        grid = {"lasso__alpha": penalties}
        search = GridSearchCV(
            _pipeline(Lasso(max_iter=100_000)), grid, cv=splits, scoring=RMSE, refit=False
        )
        return -search.fit(data.drop(columns="y"), data["y"]).cv_results_["mean_test_score"]

    def ours(folds):
        grid = {"penalty": penalties}
        return means(spec.tune_grid(_standardised(data), folds, grid=grid, metrics=tm.rmse))

    code = (
        f'collect_metrics(tune_grid(linear_reg(engine = "glmnet", penalty = tune()), '
        f"{R_RECIPE}, folds, "
        "grid = tibble(penalty = 10^seq(-1, 2, length.out = 50)), metrics = metric_set(rmse)))$mean"
    )
    rivals = [
        Rival("GridSearchCV", 40, peer, tolerance=1e-3),
        # glmnet stops early and interpolates between penalties.
        Rival("tidymodels", 200, None, R_FOLDS, code, tolerance=1e-2),
    ]
    return Contest(data, ours, rivals, lambda: ten_folds(data))


def _recipe_lm(data, target):
    splits = pairs(ten_folds(data))

    def peer():
        x, y = data.drop(columns="y"), data["y"]
        return -cross_val_score(_pipeline(LinearRegression()), x, y, cv=splits, scoring=RMSE).mean()

    rival = Rival("cross_val_score", target, peer)
    return Contest(
        data, lambda folds: lm_rmse(folds, _standardised(data)), [rival], lambda: ten_folds(data)
    )


def small_recipe(scale):
    """Recipe and lm, 400 rows"""
    return _recipe_lm(with_factors(simulated(400 * scale, 7), 3, 2, 2), 5)


def large_recipe(scale):
    """Recipe and lm, 500,000 rows"""
    return _recipe_lm(with_factors(simulated(500_000 * scale, 7), 3, 2, 2), 2)


def many_levels(scale):
    """lm, 50,000 rows, a factor of 300 levels"""
    data = with_factors(simulated(50_000 * scale, 5), 300)
    return Contest(
        data, lm_rmse, [cross_val_lm(data, pairs(ten_folds(data)), 2)], lambda: ten_folds(data)
    )


def missing_values_and_repeats(scale):
    """lm, 100,000 x 10, 5% incomplete rows, 5 repeats"""
    data = simulated(100_000 * scale, 10)
    data.loc[::20, "x3"] = np.nan

    def fresh():
        return tm.vfold_cv(data, v=10, repeats=5, seed=1)

    splits = [(train[train % 20 > 0], test[test % 20 > 0]) for train, test in pairs(fresh())]
    return Contest(data, lm_rmse, [cross_val_lm(data.fillna(0), splits, 2)], fresh)


def factors(scale):
    """lm, 1,000,000 rows, two factors and their interaction"""
    data = with_factors(simulated(1_000_000 * scale, 1), 5, 4)
    formula = "y ~ x0 + g0 * g1"
    numeric = tm.model_matrix(formula, data).iloc[:, 1:].assign(y=data["y"])
    folds = ten_folds(numeric)
    rival = Rival("pytidycv, the same columns as numbers", 0.5, lambda: lm_rmse(folds))
    return Contest(data, lambda folds: lm_rmse(folds, formula), [rival], lambda: ten_folds(data))


JOBS = [
    lecture,
    tall,
    leave_one_out,
    cv_glm,
    bootstraps,
    bootstrapped_coefficients,
    rolling,
    logistic,
    lasso,
    hitters,
    small_recipe,
    large_recipe,
    wide_lasso,
    many_levels,
    missing_values_and_repeats,
    factors,
]
