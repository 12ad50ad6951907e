"""Any scikit-learn estimator as a model."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingRegressor, ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    accuracy,
    importance_weights,
    load_dataset,
    metric_set,
    rmse,
    roc_auc,
    set_seed,
    sklearn_model,
    tune,
    vfold_cv,
    workflow,
)

AUTO, IRIS = load_dataset("Auto"), load_dataset("iris")
FORMULA, X, Y = "mpg ~ weight + year", AUTO[["weight", "year"]], AUTO["mpg"]


def test_tuning_a_pipeline_equals_grid_search_and_leaves_it_untouched():
    pipeline, folds = make_pipeline(StandardScaler(), Ridge()), vfold_cv(AUTO, v=3, seed=1)
    grid = {"ridge__alpha": [0.1, 10, 500]}
    flow = workflow(FORMULA, sklearn_model(pipeline, ridge__alpha=tune()))
    ours = flow.tune_grid(folds, grid=grid, metrics=metric_set(rmse)).collect_metrics()
    search = GridSearchCV(pipeline, grid, scoring="neg_root_mean_squared_error", cv=folds)
    np.testing.assert_allclose(ours["mean"], -search.fit(X, Y).cv_results_["mean_test_score"])
    assert pipeline[-1].alpha == 1
    assert not hasattr(pipeline[-1], "coef_")


def test_usual_names_have_a_range_to_tune_over():
    spec = sklearn_model(KNeighborsRegressor(), n_neighbors=tune())
    result = workflow(FORMULA, spec).tune_grid(vfold_cv(AUTO, v=2, seed=1), grid=3)
    assert result.collect_metrics()["n_neighbors"].nunique() == 3


def test_random_state_follows_the_seed_unless_it_is_set():
    def predicted(seed, **arguments):
        set_seed(seed)
        spec = sklearn_model(make_pipeline(ExtraTreesRegressor(3, max_depth=3, **arguments)))
        return spec.fit(FORMULA, AUTO).predict(AUTO)

    assert predicted(1).equals(predicted(1))
    assert not predicted(1).equals(predicted(2))
    assert predicted(1, random_state=0).equals(predicted(2, random_state=0))


def test_arguments_may_be_none_or_estimators():
    spec = sklearn_model(ExtraTreesRegressor(2, max_depth=1), max_depth=None)
    assert spec.fit(FORMULA, AUTO).extract_fit_engine().max_depth is None
    inner = Ridge()
    spec = sklearn_model(BaggingRegressor(inner, 2), estimator__alpha=7)
    assert spec.fit(FORMULA, AUTO).extract_fit_engine().estimators_[0].alpha == 7
    assert inner.alpha == 1


def test_a_classifier_without_probabilities_has_class_metrics_only():
    spec, folds = sklearn_model(RidgeClassifier()), vfold_cv(IRIS, v=3, seed=1)
    flow = workflow("Species ~ .", spec)
    assert (
        flow.fit_resamples(folds, metrics=metric_set(accuracy)).collect_metrics()["mean"][0] > 0.7
    )
    with pytest.raises(PytidycvError, match="probabilit"):
        flow.fit_resamples(folds, metrics=metric_set(roc_auc))


def test_library_warnings_become_ours():
    with pytest.warns(PytidycvWarning, match="converge"):
        sklearn_model(LogisticRegression(max_iter=1)).fit("Species ~ .", IRIS)


@pytest.mark.parametrize(
    "estimator",
    [HistGradientBoostingRegressor(max_iter=2), make_pipeline(SimpleImputer(), Ridge())],
)
def test_gaps_reach_an_estimator_that_takes_them(estimator):
    data = AUTO.assign(weight=AUTO["weight"].mask(AUTO.index % 5 == 0))
    assert sklearn_model(estimator).fit(FORMULA, data).predict(data)[".pred"].notna().all()


def test_columns_can_be_chosen_by_name_and_keep_it_in_importance():
    chooser = make_column_transformer((StandardScaler(), ["year"]), verbose_feature_names_out=False)
    fitted = sklearn_model(make_pipeline(chooser, ExtraTreesRegressor(2))).fit(FORMULA, AUTO)
    assert fitted.vi()["Variable"].tolist() == ["year"]


def test_weights():
    weights = 1 + np.arange(len(AUTO)) % 4
    data = AUTO.assign(w=weights)

    def fitted(estimator):
        flow = workflow(FORMULA, sklearn_model(estimator))
        return flow.add_case_weights(importance_weights("w")).fit(data)

    ours = fitted(make_pipeline(LinearRegression())).predict(data)[".pred"]
    np.testing.assert_allclose(ours, LinearRegression().fit(X, Y, weights).predict(X))
    with pytest.raises(PytidycvError, match="does not take case weights"):
        fitted(KNeighborsRegressor())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sklearn_model(Ridge), r"Ridge\(\)"),
        (lambda: sklearn_model("ridge"), "scikit-learn estimator"),
        (lambda: sklearn_model(StandardScaler()), "fit and predict"),
        (lambda: sklearn_model(Ridge(), alpah=1), "Did you mean `alpha`"),
        (lambda: sklearn_model(Ridge(), "classification"), "`mode`"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(PytidycvError, match=message):
        make()
