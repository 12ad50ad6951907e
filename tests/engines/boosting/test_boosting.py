"""What xgboost is given, and what is made of its answers."""

import sys

import numpy as np
import pandas as pd
import pytest
from engines.learner_cases import assert_importance, assert_predictions, each_case, fit_case
from engines.learner_helpers import assert_same_as_separate_fits, both_modes, tied_data

from pytidycv import (
    PytidycvError,
    boost_tree,
    importance_weights,
    load_dataset,
    set_seed,
    show_engines,
    tune,
    workflow,
)

AUTO, IRIS, WAGE = map(load_dataset, ["Auto", "iris", "Wage"])
FORMULA = "mpg ~ weight + year"
REGRESSION, CLASSIFICATION = boost_tree("regression"), boost_tree("classification")


def predicted(spec, formula=FORMULA, data=AUTO, **options):
    return spec.fit(formula, data).predict(data, **options).to_numpy()


def test_its_own_arguments_reach_it():
    spec = REGRESSION.set_engine("xgboost", lambda_=1e12, nthread=1, verbose=0)
    assert predicted(spec) == pytest.approx(AUTO["mpg"].mean(), rel=1e-5)
    with pytest.raises(PytidycvError, match="quick"):
        predicted(spec.set_args(tree_method="quick"))


def test_mtry_without_predictors_is_refused():
    with pytest.raises(PytidycvError, match="at least one predictor"):
        REGRESSION.set_args(mtry=2).fit("mpg ~ 1", AUTO)


@pytest.mark.parametrize("name", ["alpha", "base_score"])
def test_an_argument_that_changes_units_must_be_a_number(name):
    with pytest.raises(PytidycvError, match=f"`{name}` must be a number"):
        REGRESSION.set_args(**{name: "high"}).fit("I(mpg * 1e-9) ~ weight", AUTO)


def test_without_xgboost_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(PytidycvError, match="`xgboost` extra"):
        predicted(REGRESSION)
    assert set(show_engines("boost_tree")["engine"]) == {"xgboost"}


@pytest.mark.parametrize(("unit", "origin"), [(2.0**-20, 0), (2.0**70, 0), (1, 1.7e9)])
def test_any_units_of_the_outcome(unit, origin):
    def spec(unit):
        return REGRESSION.set_args(loss_reduction=20 * unit**2, alpha=3 * unit)

    other = predicted(spec(unit), data=AUTO.assign(mpg=AUTO["mpg"] * unit + origin))
    assert (other - origin) / unit == pytest.approx(predicted(spec(1)), rel=1e-4)


@pytest.mark.parametrize("unit", [2.0**-20, 2.0**20])
def test_any_units_of_importance_weights(unit):
    flow = workflow(FORMULA, REGRESSION).add_case_weights(importance_weights("w"))
    plain, other = (flow.fit(AUTO.assign(w=AUTO["origin"] * x)).predict(AUTO) for x in (1, unit))
    pd.testing.assert_frame_equal(plain, other)


@pytest.mark.parametrize(("kind", "chance_of_0"), [("category", 0.9), (int, 0.5)])
def test_scale_pos_weight_weights_the_event(kind, chance_of_0):
    data = pd.DataFrame({"x": 0.0, "c": [0] * 30 + [1] * 10}).astype({"c": kind})
    spec = CLASSIFICATION.set_args(trees=100, scale_pos_weight=3)
    assert predicted(spec, "c ~ x", data, type="prob")[0, 0] == pytest.approx(chance_of_0, abs=1e-3)


@pytest.mark.parametrize(
    ("objective", "first_row"),
    [("binary:logitraw", 50), ("multi:softmax", 50), ("multi:softprob", 50), ("multi:softmax", 0)],
)
def test_an_objective_for_classes_gives_probabilities(objective, first_row):
    data = IRIS[first_row:]
    usual = predicted(CLASSIFICATION, "Species ~ .", data, type="prob")
    other = predicted(
        CLASSIFICATION.set_args(objective=objective), "Species ~ .", data, type="prob"
    )
    assert other.sum(axis=1) == pytest.approx(1, abs=1e-6)
    assert abs(other - usual).mean() < 0.02


def test_hinge_loss_gives_classes_only():
    fitted = CLASSIFICATION.set_args(objective="binary:hinge").fit("Species ~ .", IRIS[:100])
    assert (fitted.predict(IRIS[:100])[".pred_class"] == IRIS["Species"][:100]).all()
    with pytest.raises(PytidycvError, match="no probabilities"):
        fitted.predict(IRIS, type="prob")


@pytest.mark.parametrize(
    ("spec", "objective", "formula"),
    [
        (CLASSIFICATION, "binary:logistic", "Species ~ ."),
        (CLASSIFICATION, "reg:squarederror", "Species ~ ."),
        (REGRESSION, "multi:softmax", "Sepal.Width ~ ."),
        (REGRESSION, "rank:pairwise", "Sepal.Width ~ ."),
    ],
)
def test_an_objective_that_does_not_suit_the_outcome_is_refused(spec, objective, formula):
    with pytest.raises(PytidycvError, match="`objective` must be one of"):
        spec.set_args(objective=objective).fit(formula, IRIS)


def test_mtry_survives_single_precision():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 41))).add_prefix("x")
    data["y"] = data.sum(axis=1)
    one, two = (predicted(REGRESSION.set_args(mtry=m, seed=1), "y ~ .", data) for m in (1, 2))
    assert (one != two).any()


def test_the_last_of_several_metrics_stops_the_fit():
    def stopped(metrics):
        set_seed(1)
        spec = REGRESSION.set_args(trees=99, stop_iter=2, validation=0.3, eval_metric=metrics)
        return spec.fit(FORMULA, AUTO).extract_fit_engine().num_boosted_rounds()

    assert stopped(["rmse", "mae"]) == stopped("mae") < 99


def test_a_fit_that_diverges_says_so():
    with pytest.raises(PytidycvError, match="not finite"):
        predicted(REGRESSION.set_args(learn_rate=1e6, trees=30))


def test_the_booster_takes_the_users_columns_or_says_why_not():
    fitted = REGRESSION.fit("wage ~ year + age", WAGE)
    direct = fitted.extract_fit_engine().inplace_predict(WAGE[["year", "age"]])
    assert direct == pytest.approx(fitted.predict(WAGE)[".pred"].to_numpy())
    with pytest.raises(PytidycvError, match="`year` do not fit"):
        REGRESSION.fit(FORMULA, AUTO.assign(year=AUTO["year"] + 1.7e9)).extract_fit_engine()


@pytest.mark.filterwarnings("ignore:.*`rsq` is undefined")
@both_modes
@pytest.mark.parametrize(
    "spec",
    [
        boost_tree(trees=tune(), sample_size=0.7, mtry=3),
        boost_tree(trees=tune(), stop_iter=2, learn_rate=0.8).set_engine("xgboost", validation=0.3),
    ],
)
def test_one_fit_serves_every_number_of_trees(mode, spec):
    assert_same_as_separate_fits(
        spec.set_mode(mode), "trees", [1, 4, 15], tied_data(0, missing=True)
    )


@each_case("boosting", "xgboost")
def test_predictions_and_importance_are_rs(case):
    fitted, new = fit_case(case)
    # xgboost works in single precision.
    assert_predictions(case, fitted, new, 1e-5)
    assert_importance(case, fitted, 1e-5)
