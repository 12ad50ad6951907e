"""Any scikit-learn estimator as a model."""

import pickle
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import (
    BaggingRegressor,
    ExtraTreesRegressor,
    HistGradientBoostingRegressor,
    StackingRegressor,
    VotingRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import (
    LassoCV,
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeClassifier,
)
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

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
TREE = DecisionTreeRegressor(max_depth=2)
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
    [
        HistGradientBoostingRegressor(max_iter=2),
        make_pipeline(SimpleImputer(), Ridge()),
        make_pipeline(StandardScaler(), TREE),
        GridSearchCV(make_pipeline(TREE), {}, cv=2),
        StackingRegressor([("tree", TREE), ("none", "drop")], cv=2),
        TransformedTargetRegressor(TREE),
    ],
)
def test_missing_values_reach_an_estimator_that_takes_them(estimator):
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

    pipeline = make_pipeline(StandardScaler(), LinearRegression())
    for estimator in (
        pipeline,
        GridSearchCV(pipeline, {}, cv=2),
        TransformedTargetRegressor(pipeline),
        VotingRegressor([("only", LinearRegression())]),
    ):
        ours = fitted(estimator).predict(data)[".pred"]
        np.testing.assert_allclose(ours, LinearRegression().fit(X, Y, weights).predict(X))
    with pytest.raises(PytidycvError, match="cannot pass case weights"):
        fitted(VotingRegressor([("only", pipeline)]))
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


@pytest.mark.parametrize("labels", [[3, 1, 2], ["z", "a", "m"], [3.0, 1.0, 2.0]])
def test_an_estimator_sees_the_labels_in_any_order_of_levels(labels):
    data = AUTO.assign(c=pd.Categorical.from_codes(AUTO["origin"].astype(int) - 1, labels))
    estimator = LogisticRegression(class_weight={labels[1]: 50}, max_iter=999)
    ours = sklearn_model(estimator).fit("c ~ mpg", data)
    theirs = estimator.fit(data[["mpg"]], data["c"])
    expected = pd.DataFrame(theirs.predict_proba(data[["mpg"]]), columns=theirs.classes_)[labels]
    np.testing.assert_allclose(ours.predict(data, type="prob"), expected, atol=1e-6)
    assert ours.predict(data)[".pred_class"].tolist() == theirs.predict(data[["mpg"]]).tolist()


def test_xgboosts_classifier_gets_the_numbers_that_it_needs():
    from xgboost import XGBClassifier

    predicted = sklearn_model(XGBClassifier(n_estimators=3)).fit("Species ~ .", IRIS).predict(IRIS)
    assert (predicted[".pred_class"] == IRIS["Species"]).mean() > 0.9


def test_a_splitter_inside_follows_the_seed_and_not_numpys_stream():
    splitter, before = KFold(3, shuffle=True), pickle.dumps(np.random.get_state())

    def errors(seed):
        set_seed(seed)
        return sklearn_model(LassoCV(cv=splitter)).fit(FORMULA, AUTO).extract_fit_engine().mse_path_

    assert (errors(1) == errors(1)).all()
    assert (errors(1) != errors(2)).any()
    assert (splitter.random_state, pickle.dumps(np.random.get_state())) == (None, before)


def test_integer_arguments_are_tuned_as_integers():
    assert sklearn_model(SVR(), degree=tune()).extract_parameter_dials("degree").type == "integer"
    spec = sklearn_model(ExtraTreesRegressor(), n_estimators=2.0, max_depth=1.0, max_features=1.0)
    fitted = spec.fit(FORMULA, AUTO).extract_fit_engine()
    assert (len(fitted), fitted.max_depth, fitted[0].max_features_) == (2, 1, 2)


def test_threads_keep_their_own_warnings_and_leave_the_filters_as_they_were():
    spec = sklearn_model(LogisticRegression(), max_iter=tune())
    with joblib.parallel_config("threading", n_jobs=4), warnings.catch_warnings(action="ignore"):
        before = warnings.showwarning, list(warnings.filters)
        result = spec.tune_grid(
            "Species ~ Sepal.Width", vfold_cv(IRIS, 8, seed=1), grid={"max_iter": [1, 999]}
        )
        assert (warnings.showwarning, warnings.filters) == before
    assert len(result.collect_notes()) == 8
