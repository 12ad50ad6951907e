"""Resampling neighbours, trees, forests and support vector machines."""

import numpy as np
from contest import Contest, Rival, arrays, means, pairs, simulated, ten_folds
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

import pytidycv as tm

RMSE = "neg_root_mean_squared_error"


def _search(data, spec, grid, estimator, peer_grid, target, tolerance):
    splits = pairs(ten_folds(data))

    def peer():
        search = GridSearchCV(estimator, peer_grid, cv=splits, scoring=RMSE, refit=False)
        return -search.fit(*arrays(data)).cv_results_["mean_test_score"]

    def ours(folds):
        return means(spec.tune_grid("y ~ .", folds, grid=grid, metrics=tm.rmse, seed=1))

    rival = Rival("GridSearchCV", target, peer, tolerance=tolerance)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def _once(data, spec, metric, estimator, scoring, tolerance):
    splits = pairs(ten_folds(data))

    def peer():
        return abs(cross_val_score(estimator, *arrays(data), cv=splits, scoring=scoring).mean())

    def ours(folds):
        return means(spec.fit_resamples("y ~ .", folds, metrics=metric, seed=1))

    rival = Rival("cross_val_score", 0.95, peer, tolerance=tolerance)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def neighbours(scale):
    """Nearest neighbours, 5,000 x 8, k = 1 to 30"""
    spec = tm.nearest_neighbor("regression", neighbors=tm.tune(), weight_func="rectangular")
    estimator, k = make_pipeline(StandardScaler(), KNeighborsRegressor()), range(1, 31)
    peer_grid = {"kneighborsregressor__n_neighbors": k}
    return _search(
        simulated(5000 * scale, 8), spec, {"neighbors": k}, estimator, peer_grid, 20, 1e-7
    )


def tree(scale):
    """Tree, 5,000 x 8, 20 values of cost_complexity"""
    data, values = simulated(5000 * scale, 8, curved=True), np.logspace(-4, -1.5, 20)
    spec = tm.decision_tree("regression", cost_complexity=tm.tune(), min_n=20)
    estimator = DecisionTreeRegressor(min_samples_split=20, min_samples_leaf=7)
    # Each fold's own variance would be exact.
    peer_grid = {"ccp_alpha": values * data["y"].var(ddof=0)}
    return _search(data, spec, {"cost_complexity": values}, estimator, peer_grid, 5, 1e-2)


def _peer_forest(**arguments):
    # scikit-learn counts distinct rows, and ranger copies: 4 of one is about 6 of the other.
    return RandomForestRegressor(
        max_features="sqrt", min_samples_split=4, random_state=1, **arguments
    )


def forests(scale):
    """Forest, 2,000 x 8, 5 values of trees"""
    spec, trees = tm.rand_forest("regression", trees=tm.tune()), [20, 40, 60, 80, 100]
    data = simulated(2000 * scale, 8, curved=True)
    return _search(data, spec, {"trees": trees}, _peer_forest(), {"n_estimators": trees}, 2, 2e-2)


def forest(scale):
    """One forest, 2,000 x 8"""
    data, spec = simulated(2000 * scale, 8, curved=True), tm.rand_forest("regression", trees=100)
    return _once(data, spec, tm.rmse, _peer_forest(), RMSE, 2e-2)


def svm(scale):
    """One SVM, 4,000 x 8"""
    data, spec = (
        simulated(4000 * scale, 8, classes=True),
        tm.svm_rbf("classification", rbf_sigma=0.1),
    )
    estimator = make_pipeline(StandardScaler(), SVC(gamma=0.1))
    return _once(data, spec, tm.accuracy, estimator, "accuracy", 2e-3)


JOBS = [neighbours, tree, forests, forest, svm]
