"""Resampling trees and forests, beside R's compiled engines called in a bare loop."""

import importlib.util

import numpy as np
from contest import R_FOLDS, Contest, Rival, arrays, means, pairs, simulated, with_factors
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.tree import DecisionTreeRegressor

import pytidycv as tm

RMSE = "neg_root_mean_squared_error"
# `over_folds` gives the mean over the folds of what a function makes of the two sets of rows.
R_SETUP = """
library(rpart); library(ranger)
if (is.logical(d$y)) d$y <- factor(d$y)
{folds}
ids <- lapply(folds$splits, function(split) split$in_id)
over_folds <- function(f) rowMeans(rbind(sapply(ids, function(id) f(d[id, ], d[-id, ]))))
error <- function(p, y) {{
  if (is.factor(y)) sum((p - outer(y, colnames(p), "=="))^2) / length(y) / 2
  else sqrt(mean((p - y)^2))
}}
forest <- function(train, test, ...) {{
  fitted <- ranger(
    x = train[names(train) != "y"], y = train$y, probability = is.factor(train$y),
    num.threads = 1, oob.error = FALSE, verbose = FALSE, ...
  )
  error(predict(fitted, test, num.threads = 1, verbose = FALSE)$predictions, test$y)
}}
tree <- function(train, ...) rpart(y ~ ., train, xval = 0, maxcompete = 0, ...)
"""


def _contest(data, spec, rival, target, code, tolerance, *, v=10, grid=None, others=()):
    """Compare the RMSE, or for classes the Brier score, on the same folds."""
    metric = tm.brier_class if spec.mode == "classification" else tm.rmse

    def ours(folds):
        if grid is None:
            return means(spec.fit_resamples("y ~ .", folds, metrics=metric, seed=1))
        return means(spec.tune_grid("y ~ .", folds, grid=grid, metrics=metric, seed=1))

    setup = R_SETUP.format(folds=R_FOLDS.replace("v = 10", f"v = {v}"))
    rivals = [Rival(rival, target, setup=setup, code=code, tolerance=tolerance), *others]
    return Contest(data, ours, rivals, lambda: tm.vfold_cv(data, v=v, seed=1))


def _forests(data, trees, target, v, others=()):
    mode = "regression" if data["y"].dtype == float else "classification"
    code = f"over_folds(function(train, test) forest(train, test, num.trees = {trees}))"
    spec = tm.rand_forest(mode, trees=trees)
    return _contest(data, spec, "ranger", target, code, 3e-2, v=v, others=others)


def _intel_forest(data, trees, v):
    """Give scikit-learn-intelex as a rival, where it is installed."""
    if importlib.util.find_spec("sklearnex") is None:
        return []
    from sklearnex.ensemble import RandomForestRegressor

    # It counts distinct rows, and ranger copies: 4 of one is about 6 of the other.
    forest = RandomForestRegressor(
        trees, max_features="sqrt", min_samples_split=4, random_state=1, n_jobs=1
    )
    splits = pairs(tm.vfold_cv(data, v=v, seed=1))

    def peer():
        return -cross_val_score(forest, *arrays(data), cv=splits, scoring=RMSE).mean()

    return [Rival("scikit-learn-intelex", 2, peer, tolerance=3e-2)]


def forest_small(scale):
    """Default forest, 300 x 10"""
    data = simulated(300 * scale, 10, curved=True)
    return _forests(data, 500, 3, 10, _intel_forest(data, 500, 10))


def forest_grid(scale):
    """Forest of two classes, 300 x 10, 3 x 2 values of mtry and min_n"""
    data = simulated(300 * scale, 10, classes=True, curved=True)
    spec = tm.rand_forest("classification", mtry=tm.tune(), min_n=tm.tune(), trees=300)
    code = """mapply(function(mtry, min_n) over_folds(function(train, test) {
      forest(train, test, num.trees = 300, mtry = mtry, min.node.size = min_n)
    }), rep(c(2, 4, 8), each = 2), c(5, 20))"""
    grid = {"mtry": [2, 4, 8], "min_n": [5, 20]}
    return _contest(data, spec, "ranger", 3, code, 3e-2, v=5, grid=grid)


def forest_factors(scale):
    """Forest, 3,000 x 12 with 3 factors, 100 trees"""
    return _forests(with_factors(simulated(3000 * scale, 9, curved=True), 3, 8, 25), 100, 4, 5)


def forest_classes(scale):
    """Forest of five classes, 3,000 x 12 with 3 factors, 100 trees"""
    data = with_factors(simulated(3000 * scale, 9, curved=True), 3, 8, 25)
    fifths = (data["y"].rank() - 1) * 5 // len(data)
    return _forests(data.assign(y=fifths.map("class{:.0f}".format).astype("category")), 100, 4, 5)


def forest_large(scale):
    """Forest of two classes, 20,000 x 12 with 3 factors, 30 trees"""
    data = simulated(20_000 * scale, 9, classes=True, curved=True)
    return _forests(with_factors(data, 3, 8, 25), 30, 4, 3)


def forest_numbers(scale):
    """Forest, 5,000 x 16, 40 trees"""
    data = simulated(5000 * scale, 16, curved=True)
    return _forests(data, 40, 4, 3, _intel_forest(data, 40, 3))


def tree_ames(scale):
    """Default tree on ames, 2,930 x 73"""
    data = tm.load_dataset("ames").rename(columns={"Sale_Price": "y"})
    code = "over_folds(function(train, test) error(predict(tree(train), test), test$y))"
    return _contest(data, tm.decision_tree("regression"), "rpart", 3, code, 1e-7)


def tree_missing(scale):
    """Default tree on credit_data, 4,454 x 13 with missing values"""
    data = tm.load_dataset("credit_data").rename(columns={"Status": "y"})
    # The file that R reads has no mark for a missing level.
    data = data.dropna(subset=list(data.select_dtypes("category")))
    code = "over_folds(function(train, test) error(predict(tree(train), test), test$y))"
    return _contest(data, tm.decision_tree("classification"), "rpart", 3, code, 1e-7)


def tree_grid(scale):
    """Tree, 3,000 x 10, 5 x 3 x 3 values of cost_complexity, tree_depth and min_n"""
    data = with_factors(simulated(3000 * scale, 8, curved=True), 4, 12)
    grid = {
        "cost_complexity": np.logspace(-4, -2, 5),
        "tree_depth": [4, 8, 15],
        "min_n": [10, 20, 40],
    }
    spec = tm.decision_tree("regression", **dict.fromkeys(grid, tm.tune()))
    code = """over_folds(function(train, test) t(mapply(function(min_n, depth) {
      grown <- tree(train, cp = 1e-4, minsplit = min_n, maxdepth = depth)
      sapply(10^seq(-4, -2, 0.5), function(cp) error(predict(prune(grown, cp), test), test$y))
    }, c(10, 20, 40), rep(c(4, 8, 15), each = 3))))"""
    # `prune` does not always give the tree that a fit at the same cost would.
    return _contest(data, spec, "rpart, pruned", 5, code, 1e-2, v=5, grid=grid)


def tree_costs(scale):
    """Tree, 2,000 x 8, 20 values of cost_complexity"""
    data, values = simulated(2000 * scale, 8, curved=True), np.logspace(-4, -1.5, 20)
    spec = tm.decision_tree("regression", cost_complexity=tm.tune())
    estimator = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7)
    # Each fold's own variance would be exact.
    peer_grid = {"ccp_alpha": values * data["y"].var(ddof=0)}
    splits = pairs(tm.vfold_cv(data, v=10, seed=1))

    def peer():
        search = GridSearchCV(estimator, peer_grid, cv=splits, scoring=RMSE, refit=False)
        return -search.fit(*arrays(data)).cv_results_["mean_test_score"]

    code = """over_folds(function(train, test) {
      grown <- tree(train, cp = 1e-4)
      costs <- 10^seq(-4, -1.5, length.out = 20)
      sapply(costs, function(cp) error(predict(prune(grown, cp), test), test$y))
    })"""
    others = [Rival("GridSearchCV", 5, peer, tolerance=2e-2)]
    grid = {"cost_complexity": values}
    return _contest(data, spec, "rpart, pruned", 5, code, 1e-2, grid=grid, others=others)


JOBS = [
    forest_small,
    forest_grid,
    forest_factors,
    forest_classes,
    forest_large,
    forest_numbers,
    tree_ames,
    tree_missing,
    tree_grid,
    tree_costs,
]
