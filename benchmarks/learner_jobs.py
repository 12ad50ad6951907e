"""Resampling neighbours, discriminants, support vector machines, boosting and networks."""

from itertools import product

import numpy as np
import pandas as pd
import xgboost
from contest import R_FOLDS, Contest, Rival, arrays, means, pairs, simulated, ten_folds
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import pytidycv as tm


def _tuning(data, spec, grid, rival):
    def ours(folds):
        return means(spec.tune_grid("y ~ .", folds, grid=grid, metrics=tm.rmse, seed=1))

    return Contest(data, ours, [rival], lambda: ten_folds(data))


def _accuracy(data, spec, estimator, tolerance):
    splits = pairs(ten_folds(data))

    def peer():
        x, y = arrays(data)
        return cross_val_score(estimator, x, pd.factorize(y)[0], cv=splits).mean()

    def ours(folds):
        return means(spec.fit_resamples("y ~ .", folds, metrics=tm.accuracy, seed=1))

    rival = Rival("cross_val_score", 2, peer, tolerance=tolerance)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


def _cells(scale):
    cells = tm.load_dataset("cells").drop(columns="case").rename(columns={"class": "y"})
    return pd.concat([cells] * scale, ignore_index=True)


def neighbours(scale):
    """Nearest neighbours, 5,000 x 8, k = 1 to 30"""
    data, k = simulated(5000 * scale, 8), range(1, 31)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        {"kneighborsregressor__n_neighbors": k},
        cv=pairs(ten_folds(data)),
        scoring="neg_root_mean_squared_error",
        refit=False,
    )

    def peer():
        return -search.fit(*arrays(data)).cv_results_["mean_test_score"]

    spec = tm.nearest_neighbor("regression", neighbors=tm.tune(), weight_func="rectangular")
    return _tuning(data, spec, {"neighbors": k}, Rival("GridSearchCV", 20, peer))


def neighbours_cells(scale):
    """Nearest neighbours on cells, 2,019 x 56"""
    spec = tm.nearest_neighbor("classification", weight_func="rectangular")
    estimator = make_pipeline(StandardScaler(), KNeighborsClassifier())
    return _accuracy(_cells(scale), spec, estimator, 1e-7)


def discriminant_cells(scale):
    """LDA on cells, 2,019 x 56"""
    # scikit-learn's quickest solver. It divides by n, not n - 2, which moves one row's class.
    estimator = LinearDiscriminantAnalysis(solver="lsqr")
    return _accuracy(_cells(scale), tm.discrim_linear(), estimator, 1e-3)


def svm(scale):
    """One SVM, 4,000 x 8"""
    data = simulated(4000 * scale, 8, classes=True)
    estimator = make_pipeline(StandardScaler(), SVC(gamma=0.1))
    return _accuracy(data, tm.svm_rbf("classification", rbf_sigma=0.1), estimator, 2e-3)


def boosting(scale):
    """xgboost, 2,000 x 8, 8 candidates"""
    data = simulated(2000 * scale, 8, curved=True)
    splits, grid = pairs(ten_folds(data)), list(product([2, 4], [0.1, 0.3], [25, 50]))

    def peer():
        (x, y), scores = arrays(data), []
        for fitted, held in splits:
            rows = xgboost.DMatrix(x[fitted], y[fitted], nthread=1)
            for depth, rate in product([2, 4], [0.1, 0.3]):
                booster = xgboost.train({"max_depth": depth, "eta": rate, "nthread": 1}, rows, 50)
                for trees in (25, 50):
                    predicted = booster.inplace_predict(x[held], iteration_range=(0, trees))
                    scores.append(np.sqrt(np.mean((predicted - y[held]) ** 2)))
        return np.sort(np.reshape(scores, (len(splits), -1)).mean(axis=0))

    names = ["tree_depth", "learn_rate", "trees"]
    spec = tm.boost_tree("regression", **dict.fromkeys(names, tm.tune()))
    rival = Rival("xgboost", 0.95, peer, tolerance=1e-6)
    contest = _tuning(data, spec, pd.DataFrame(grid, columns=names), rival)
    return Contest(data, lambda folds: np.sort(contest.ours(folds)), [rival], contest.fresh)


def network(scale):
    """mlp, 2,000 x 8"""
    data = simulated(2000 * scale, 8, curved=True)
    spec = tm.mlp("regression", penalty=0.1)
    code = """mean(sapply(folds$splits, function(s) {
      fit <- nnet::nnet(x[s$in_id, ], d$y[s$in_id], size = 5, decay = 0.1, linout = TRUE,
                        trace = FALSE)
      sqrt(mean((predict(fit, x[-s$in_id, ]) - d$y[-s$in_id])^2))
    }))"""
    setup = f"{R_FOLDS}; x <- as.matrix(d[names(d) != 'y'])"

    def ours(folds):
        return means(spec.fit_resamples("y ~ .", folds, metrics=tm.rmse, seed=1))

    # Each fold starts from other random weights.
    rival = Rival("nnet", 2, setup=setup, code=code, tolerance=0.05)
    return Contest(data, ours, [rival], lambda: ten_folds(data))


JOBS = [neighbours, neighbours_cells, discriminant_cells, svm, boosting, network]
