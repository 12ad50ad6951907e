"""The preprocessors behind `add_variables`, `fit_xy` and `add_model(formula=)`."""

import pickle

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm
from pytidycv import fit_xy
from pytidycv.core.design import Encoding, Smooth
from pytidycv.core.table import Table
from pytidycv.fitting.model_formula import with_model_formula
from pytidycv.fitting.variables import Variables
from pytidycv.formula.formula import as_formula

AUTO = tm.load_dataset("Auto")
AUTO = AUTO.assign(
    o=pd.Categorical(AUTO["origin"].astype(int), range(4)), big=AUTO["weight"] > 3000
)
USED = AUTO.assign(o=AUTO["o"].cat.remove_unused_categories())
LM = tm.linear_reg()


def terms(preprocessor, spec=LM, data=AUTO):
    return tm.tidy(tm.workflow(preprocessor, spec).fit(data))["term"].tolist()[1:]


def scores(preprocessor, spec=LM, data=AUTO):
    folds = tm.vfold_cv(data, 3, seed=1)
    return tm.workflow(preprocessor, spec).fit_resamples(folds).collect_metrics()["mean"].to_numpy()


@pytest.mark.parametrize(
    ("predictors", "expected"),
    [
        (["year", tm.starts_with("w"), "big"], ["year", "weight", "bigTRUE"]),
        (["o", "weight"], ["o2", "o3", "weight"]),
        (tm.contains("p") - "horsepower", ["displacement"]),
        ([tm.all_numeric() & tm.contains("er"), "-cylinders"], ["horsepower", "acceleration"]),
    ],
)
def test_predictors_come_in_the_order_chosen_and_never_hold_the_outcome(predictors, expected):
    variables = Variables.of("mpg", predictors)
    assert terms(variables) == expected
    formula = "mpg ~ " + " + ".join(dict.fromkeys(x.rstrip("23TRUE") for x in expected))
    assert scores(variables) == pytest.approx(scores(formula, data=USED))


def test_an_engine_gets_categories_only_if_it_does_in_r():
    variables, tree = Variables.of("mpg", ["weight", "o"]), tm.decision_tree("regression")
    assert scores(variables, tree) == pytest.approx(scores("mpg ~ weight + o", tree))
    with pytest.raises(tm.PytidycvError, match=r"needs numbers.*`o`"):
        terms(variables, tm.linear_reg(penalty=0.1).set_engine("glmnet"))


@pytest.mark.parametrize(
    ("outcomes", "predictors", "message"),
    [
        ("mpg", "wieght", "Did you mean `weight`"),
        ("mgp", "weight", "Did you mean `mpg`"),
        (["mpg", "year"], "weight", "one column"),
        ("mpg", "mpg", "picks no column"),
        ("mpg", None, "`predictors` must be"),
        ("mpg", "-name", "`key`.*identifies rows"),
    ],
)
def test_bad_choices(outcomes, predictors, message):
    data = AUTO.assign(key=[f"r{i}" for i in range(392)])
    with pytest.raises(tm.PytidycvError, match=message):
        terms(Variables.of(outcomes, predictors), data=data)


@pytest.mark.parametrize("y", [AUTO["mpg"], AUTO[["mpg"]], AUTO["mpg"].to_numpy(), [*AUTO["mpg"]]])
def test_fit_xy_is_the_fit_of_a_formula(y):
    x = AUTO[["weight", "o"]].set_axis(AUTO.index + 1000)
    fit, expected = fit_xy(LM, x, y), LM.fit("mpg ~ weight + o", AUTO)
    pd.testing.assert_frame_equal(tm.tidy(fit), tm.tidy(expected))
    assert pickle.loads(pickle.dumps(fit)).predict(x).equals(expected.predict(x))
    assert list(x) == ["weight", "o"]


@pytest.mark.parametrize(
    ("columns", "y", "message"),
    [
        (["weight"], AUTO["mpg"][:9], "It has 9"),
        (["weight"], "mpg", "one value for each"),
        (["weight"], AUTO["mpg"][::-1], "another order"),
        (["weight", "mpg"], AUTO["mpg"], "holds the outcome"),
    ],
)
def test_fit_xy_refuses_an_outcome_that_does_not_go_with_x(columns, y, message):
    with pytest.raises(tm.PytidycvError, match=message):
        fit_xy(LM, AUTO[columns], y)


@pytest.mark.parametrize(
    "first",
    [
        Variables.of("mpg", ["weight", "o", "year"]),
        as_formula("mpg ~ weight + o + year"),
        tm.recipe("mpg ~ weight + o + year", AUTO).step_normalize("weight"),
    ],
    ids=["variables", "formula", "recipe"],
)
def test_a_model_formula_works_on_the_columns_that_come_before_it(first):
    chained = with_model_formula(first, as_formula("log(mpg) ~ weight * o"))
    assert terms(chained) == ["weight", "o2", "o3", "weight:o2", "weight:o3"]
    assert scores(chained) == pytest.approx(scores("log(mpg) ~ weight * o", data=USED))
    with pytest.raises(tm.PytidycvError, match="no column `horsepower`"):
        terms(with_model_formula(first, as_formula("mpg ~ horsepower")))


def test_weights_follow_the_rows_that_a_recipe_keeps():
    data = AUTO.assign(weight=AUTO["weight"].mask(AUTO.index % 5 == 0))
    steps = tm.recipe("mpg ~ weight + year", data).step_naomit("weight", skip=True)
    flow = tm.workflow(with_model_formula(steps, as_formula("mpg ~ .")), LM)
    fit = flow.add_case_weights(tm.importance_weights("year")).fit(data)
    expected = tm.lm("mpg ~ weight", kept := data.dropna(), weights=kept["year"])
    assert tm.tidy(fit)["estimate"].tolist() == pytest.approx(
        tm.tidy(expected)["estimate"].tolist()
    )


def test_smooths_reach_an_engine_that_asks_for_them():
    formula = as_formula('mpg ~ o + s(log(weight), k = 4, bs = "cr") + s(year)')
    chained = with_model_formula(Variables.of("mpg", tm.everything()), formula)
    table, encoding = Table.of(AUTO), Encoding(takes_smooths=True)
    design = chained.learn(table.select(chained.check(table, encoding)), encoding)[1]
    assert design.names == ("o2", "o3", "s(log(weight))", "s(year)")
    assert design.smooths == {2: Smooth("log(weight)", 4, "cr"), 3: Smooth("year")}
    assert design.x.dense()[:, 2] == pytest.approx(np.log(AUTO["weight"].to_numpy()))
    with pytest.raises(tm.PytidycvError, match="Only gen_additive_mod"):
        terms(chained)


def test_nnet_predicts_a_declared_level_with_no_rows_whatever_the_preprocessor():
    seats = tm.load_dataset("Carseats")
    train, spec = seats[seats["ShelveLoc"] != "Good"], tm.multinom_reg(penalty=0.1)
    by_formula, *others = (
        flow.add_model(spec).fit(train).predict(seats, type="prob")
        for flow in (
            tm.workflow("US ~ Price + ShelveLoc"),
            tm.workflow(tm.recipe("US ~ Price + ShelveLoc", train)),
            tm.workflow().add_variables("US", ["Price", "ShelveLoc"]),
        )
    )
    assert by_formula.notna().all(axis=None)
    for each in others:
        pd.testing.assert_frame_equal(each, by_formula)
