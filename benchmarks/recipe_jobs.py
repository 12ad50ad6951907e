"""Tuning and resampling recipes."""

import numpy as np
from contest import R_FOLDS, Contest, Rival, means, pairs, simulated, ten_folds
from sklearn.compose import make_column_transformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import pytidycv as tm

NUMBERS, NOMINAL = tm.all_numeric_predictors(), tm.all_nominal_predictors()
R_COMPONENTS = """
fit <- pls::{function}(water ~ ., data = d, ncomp = 20, scale = TRUE, validation = "CV",
                       segments = segments)
errors <- (fit$validation$pred[, 1, ] - d$water)^2
rowMeans(sapply(segments, function(rows) sqrt(colMeans(errors[rows, ]))))
"""


def _components(step, function):
    data = tm.load_dataset("meats").drop(columns=["fat", "protein"])
    rec = step(tm.recipe("water ~ .", data))

    def ours(folds):
        grid = {"num_comp": range(1, 21)}
        return means(tm.linear_reg().tune_grid(rec, folds, grid=grid, metrics=tm.rmse))

    setup = f"{R_FOLDS}; segments <- lapply(folds$splits, complement)"
    code = R_COMPONENTS.format(function=function)
    rival = Rival(f"pls::{function}", 3, setup=setup, code=code, tolerance=1e-6)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def tune_pca(scale):
    """Tuning `step_pca` over 20 values, meats"""
    return _components(
        lambda rec: rec.step_normalize(NUMBERS).step_pca(NUMBERS, num_comp=tm.tune()), "pcr"
    )


def tune_pls(scale):
    """Tuning `step_pls` over 20 values, meats"""
    return _components(lambda rec: rec.step_pls(NUMBERS, num_comp=tm.tune()), "plsr")


def impute_credit(scale):
    """Imputation, dummies and `glm`, credit_data"""
    data = tm.load_dataset("credit_data")
    data = data.astype(dict.fromkeys(data.select_dtypes("number"), float))
    rec = tm.recipe("Status ~ .", data).step_impute_median(NUMBERS).step_impute_mode(NOMINAL)
    rec = rec.step_dummy(NOMINAL).step_normalize(NUMBERS)
    x, splits = data.drop(columns="Status"), pairs(ten_folds(data))
    dummies = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(drop="first", sparse_output=False)
    )
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), list(x.select_dtypes("number"))),
        (dummies, list(x.select_dtypes("category"))),
    )
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    pipeline = make_pipeline(columns, StandardScaler(), model)

    def peer():
        return cross_val_score(pipeline, x, data.Status, cv=splits, scoring="roc_auc").mean()

    def ours(folds):
        return means(tm.logistic_reg().fit_resamples(rec, folds, metrics=tm.roc_auc))

    rival = Rival("cross_val_score", 2, peer, tolerance=1e-5)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def _impute_neighbours(data):
    rec = tm.recipe("~ .", data).step_impute_knn(NUMBERS)

    def peer():
        low, width = data.min(), data.max() - data.min()
        return (
            KNNImputer().fit_transform((data - low) / width) * width.to_numpy() + low.to_numpy()
        ).std()

    def ours(_):
        return rec.prep().bake(None, composition="matrix").std()

    # Its distance is Euclid's and ours is Gower's, so the neighbours differ.
    return Contest(data, ours, [Rival("KNNImputer", 2, peer, tolerance=1e-2)])


def impute_knn_credit(scale):
    """`step_impute_knn`, the numbers of credit_data"""
    return _impute_neighbours(tm.load_dataset("credit_data").select_dtypes("number").astype(float))


def impute_knn_wide(scale):
    """`step_impute_knn`, 2,000 x 100 with 5% missing"""
    data = simulated(2000, 100 * scale).drop(columns="y")
    return _impute_neighbours(data.mask(np.random.default_rng(1).random(data.shape) < 0.05))


JOBS = [tune_pca, tune_pls, impute_credit, impute_knn_credit, impute_knn_wide]
