"""Bad input gets an error that names the cause and says what to do."""

import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import pytidycv as tm

auto = tm.load_dataset("Auto")
folds, linear = tm.vfold_cv(auto, v=3, seed=1), tm.linear_reg()
flow = tm.workflow("mpg ~ weight", linear)
lasso = tm.workflow("mpg ~ weight + year", tm.linear_reg(engine="glmnet", penalty=tm.tune()))
model, results = flow.fit(auto), flow.fit_resamples(folds)

CASES = [
    (lambda: tm.vfold_cv(auto, v=1), "`v` must be"),
    (lambda: tm.workflow().add_model(linear).fit(auto), "no formula or recipe.*add_formula"),
    (lambda: tm.workflow("mpg ~ weight").fit_resamples(folds), "no model.*add_model"),
    (lambda: flow.add_model(linear), "update_model"),
    (lambda: flow.add_recipe(tm.recipe("mpg ~ weight", auto)), "remove_formula"),
    (lambda: tm.workflow().add_recipe("mpg ~ weight"), "add_formula"),
    (lambda: tm.workflow().add_model(tm.linear_reg), "got the function linear_reg"),
    (lambda: tm.workflow(linear, "mpg ~ weight"), "model comes second"),
    (lambda: tm.workflow("mpg"), "~"),
    (lambda: linear.fit_resamples("mpg ~ wieght", folds), "Did you mean `weight`"),
    (lambda: linear.set_engine("glmnt"), "Did you mean `glmnet`"),
    (lambda: linear.set_engine("glmnet", standardise=True), "Did you mean `standardize`"),
    (lambda: linear.set_args(penality=1), "Did you mean `penalty`"),
    (lambda: linear.set_mode("classification"), "`mode` must be"),
    (lambda: tm.linear_reg(penalty=1).fit("mpg ~ weight", auto), 'set_engine\\("glmnet"\\)'),
    (lambda: flow.fit_resamples(folds, metric=tm.rmse), "Did you mean `metrics`"),
    (lambda: tm.collect_metrics(results, summarise=False), "Did you mean `summarize`"),
    (lambda: flow.fit_resamples(folds, metrics=tm.accuracy), "regression metrics"),
    (lambda: flow.fit_resamples(auto), "vfold_cv"),
    (lambda: flow.fit_resamples(tm.initial_split(auto)), "last_fit"),
    (lambda: flow.fit_resamples("mpg ~ year", folds), "already has its formula"),
    (lambda: tm.fit_resamples(folds, flow), "`object` must be a workflow"),
    (lambda: flow.fit_resamples(folds, control={"save_pred": True}), "control_resamples"),
    (lambda: flow.last_fit(folds), "initial_split"),
    (lambda: flow.fit(auto.head(0)), "`data` is empty"),
    (lambda: linear.fit(auto, "mpg ~ weight"), "`formula` must be a formula"),
    (lambda: linear.fit("mpg ~ weight"), "fit\\(formula, data\\)"),
    (lambda: linear.fit("name ~ weight", auto), "numeric outcome.*logistic_reg"),
    (lambda: tm.logistic_reg().fit("origin ~ weight", auto), 'astype\\("category"\\)'),
    (lambda: tm.logistic_reg().fit("I(mpg > 0) ~ weight", auto), "two classes"),
    (
        lambda: tm.lm("mpg ~ weight", auto.assign(weight=np.nan)),
        "`weight` is missing in every row",
    ),
    (lambda: tm.lm("mpg ~ weight", auto, weights=-auto["year"]), "not negative"),
    (lambda: tm.lm("mpg ~ weight", auto, weights=[1, 2]), "each of the 392 rows"),
    (lambda: flow.add_case_weights("year"), 'frequency_weights\\("year"\\)'),
    (
        lambda: flow.add_case_weights(tm.frequency_weights("acceleration")).fit(auto),
        "whole numbers",
    ),
    (lambda: tm.glm("mpg ~ weight", auto), "data=..."),
    (lambda: tm.glm("mpg ~ weight", "poison", auto), "Did you mean `poisson`"),
    (lambda: tm.cv_glm(model, auto), "data comes first"),
    (lambda: tm.cv_glm(auto, model, 10), "K=10"),
    (lambda: tm.cv_glm(auto, model, K=393), "`K` must be"),
    (lambda: tm.predict(flow, auto), "Call fit"),
    (lambda: model.predict(auto, type="prob"), "`type` must be"),
    (lambda: model.predict(auto, penalty=1), "glmnet"),
    (lambda: model.predict(auto[["year"]]), "`weight`"),
    (lambda: tm.tidy(auto), "fitted model"),
    (lambda: results.collect_predictions(), "save_pred=True"),
    (lambda: results.collect_extracts(), "extract="),
    (lambda: results.show_best(metric="rmes"), "Did you mean `rmse`"),
    (lambda: tm.select_best(folds), "fit_resamples"),
    (lambda: lasso.fit(auto), "still marks `penalty`.*finalize_workflow"),
    (lambda: lasso.fit_resamples(folds), "tune_grid"),
    (lambda: lasso.tune_grid(folds, grid={"penality": [1]}), "Did you mean `penalty`"),
    (lambda: lasso.tune_grid(folds, grid={}), "no column for `penalty`"),
    (lambda: lasso.tune_grid(folds, grid={"penalty": [1, -1]}), "`penalty` must be"),
    (lambda: lasso.tune_grid(folds, grid=[1, 2]), "a dict of values"),
    (lambda: lasso.tune_grid(folds, grid=10**7), "`grid` must be"),
    (lambda: lasso.finalize_workflow(pd.DataFrame({"penalty": [1, 2]})), "one row"),
    (lambda: lasso.finalize_workflow({"lambda": 1}), "no value for `penalty`"),
    (lambda: lasso.tune_nested(folds), "nested_cv"),
    (lambda: tm.decision_tree().fit("mpg ~ weight", auto), "set_mode"),
    (lambda: tm.workflow_set(["mpg ~ weight"], [linear]).rank_results(), "workflow_map"),
    (lambda: tm.workflow_set(["mpg ~ weight"], [linear]).workflow_map(), "`resamples` must be"),
    (lambda: tm.lm("mpg ~ I(weight * 1e300)", auto), "too large"),
    (lambda: tm.lm("mpg ~ weight", auto[::-1], weights=auto["year"]), "same index"),
    (lambda: tm.lm("mpg ~ weight", auto[::-1], subset=auto.index[:9]), "not labels"),
    (lambda: tm.glm("year ~ weight", "poisson", auto).predict(interval="confidence"), "conf_int"),
    (lambda: model.predict(auto, type="response"), "`type` must be"),
    (lambda: flow.fit(tm.initial_split(auto)), r"training\(split\)"),
    (lambda: flow.last_fit(tm.initial_split(auto)).fit_best(), "extract_workflow"),
    (lambda: results.extract_fit_engine(), "fit_best"),
    (lambda: results[".metrics"], r"Use collect_metrics\(\)"),
    (lambda: tm.tidy(flow), r"Call fit\(\) first"),
    (lambda: tm.workflow("mpg ~ weight", tm.linear_reg), r"Call it: linear_reg\(\)"),
    (
        lambda: tm.lm(
            "mpg ~ factor(origin) + weight",
            auto.assign(weight=auto["weight"].where(auto["origin"] == 1)),
        ),
        "245 of 392 rows are complete.*`weight`",
    ),
    (lambda: tm.rmse(auto), r"rmse\(\) missing"),
    (lambda: tm.control_resamples(n_jobs=0), "-1 for all cores"),
]


@pytest.mark.parametrize(("call", "message"), CASES, ids=[message for _, message in CASES])
def test_the_error_names_the_cause(call, message):
    with pytest.raises(tm.PytidycvError, match=message):
        call()


def test_a_missing_extra_is_named_before_any_fitting(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(ImportError, match="`xgboost` extra"):
        tm.boost_tree("regression").fit_resamples("mpg ~ weight", folds)


def test_a_fold_that_fails_leaves_a_note_and_the_others():
    data = pd.DataFrame({"x": [1, 2] * 5 + [3, 1], "y": np.arange(12.0)})
    splits = tm.vfold_cv(data, v=3, seed=1)
    (doomed,) = (id for id, split in zip(splits.id, splits, strict=True) if 10 in split.out_id)
    with pytest.warns(tm.PytidycvWarning, match=f"{doomed} failed"):
        partly = linear.fit_resamples("y ~ poly(x, 2)", splits, metrics=tm.rmse)
    assert partly.collect_metrics()["n"].item() == 2
    assert doomed not in partly.collect_metrics(summarize=False)["id"].tolist()
    assert partly.collect_notes()[["id", "type"]].to_numpy().tolist() == [[doomed, "error"]]


def test_when_every_fold_fails_the_cause_is_raised():
    data = auto.assign(weight=auto["weight"].mask(auto.index == 3, np.inf))
    with pytest.raises(tm.PytidycvError, match=r"Every resample failed.*infinite"):
        flow.fit_resamples(tm.vfold_cv(data))


def test_a_bad_last_row_costs_only_the_window_that_holds_it():
    data = auto.head(40).assign(weight=lambda x: x["weight"].mask(x.index == 39, np.inf))
    with pytest.warns(tm.PytidycvWarning, match="Slice10 failed"):
        partly = flow.fit_resamples(tm.rolling_origin(data, initial=30), metrics=tm.rmse)
    assert partly.collect_metrics()["n"].item() == 9


def test_a_failure_in_the_users_code_shows_its_traceback():
    class Broken(DummyRegressor):
        def fit(self, x, y):
            return {}["key"]

    with pytest.raises(tm.PytidycvError, match="KeyError") as caught:
        flow.update_model(tm.sklearn_model(Broken())).fit_resamples(folds)
    assert __file__ in caught.value.__notes__[0]
