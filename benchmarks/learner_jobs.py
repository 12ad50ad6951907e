"""Resampling neighbours and support vector machines."""

from contest import Contest, Rival, arrays, means, pairs, simulated, ten_folds
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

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


def svm(scale):
    """One SVM, 4,000 x 8"""
    data, spec = (
        simulated(4000 * scale, 8, classes=True),
        tm.svm_rbf("classification", rbf_sigma=0.1),
    )
    estimator = make_pipeline(StandardScaler(), SVC(gamma=0.1))
    return _once(data, spec, tm.accuracy, estimator, "accuracy", 2e-3)


JOBS = [neighbours, svm]
