import pickle

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

AUTO = tm.load_dataset("Auto")


def test_a_fit_keeps_no_column_that_it_does_not_use():
    data = AUTO.assign(email=[f"name{at}@example.org" for at in range(392)])
    steps = tm.recipe("mpg ~ weight + year", data).step_normalize(tm.all_predictors())
    fits = [
        tm.linear_reg().fit("mpg ~ weight", data),
        tm.workflow(steps, tm.linear_reg()).fit(data),
        tm.workflow(steps).add_model(tm.linear_reg(), formula="mpg ~ year").fit(data),
        tm.linear_reg().last_fit(steps, tm.initial_split(data, seed=1)).extract_workflow(),
    ]
    for fit in fits:
        assert b"@example" not in pickle.dumps(fit)
        assert len(fit.residuals()) == fit.glance()["nobs"].item()


def test_an_unseen_level_is_a_missing_value_where_the_engine_takes_those():
    data = AUTO.assign(g=["a", "b"] * 196)
    fit = tm.boost_tree("regression", trees=2).fit("mpg ~ weight + g", data)
    with pytest.warns(tm.PytidycvWarning, match='"z"'):
        unseen = fit.predict(data.head(1).assign(g="z"))
    assert unseen.equals(fit.predict(data.head(1).assign(g=None)))
    assert np.isfinite(unseen.to_numpy()).all()


def test_a_class_named_class_has_no_column_of_probabilities():
    data = pd.DataFrame({"x": range(6), "c": ["class", "class", "z", "class", "z", "z"]})
    fit = tm.logistic_reg().fit("c ~ x", data)
    assert fit.predict(data)[".pred_class"].tolist() == ["class"] * 3 + ["z"] * 3
    with pytest.raises(tm.PytidycvError, match="Rename that level"):
        fit.augment(data)


def test_too_many_classes_or_probabilities_are_refused():
    spec, rows = tm.null_model("classification"), np.arange(400_000)
    with pytest.raises(tm.PytidycvError, match="3,000 classes, and the limit is 2,000"):
        spec.fit("y ~ x", pd.DataFrame({"x": 0.5, "y": pd.Categorical(rows % 3000)}))
    data = pd.DataFrame({"x": 0.5, "y": pd.Categorical(rows % 1000)})
    with pytest.raises(tm.PytidycvError, match="400,000,000 probabilities"):
        spec.fit("y ~ x", data)
    with pytest.raises(tm.PytidycvError, match="400,000,000 probabilities"):
        spec.fit("y ~ x", data.head(2000)).predict(data)


def test_no_argument_is_dropped_in_silence():
    fit = tm.linear_reg().fit("mpg ~ weight + year", AUTO)
    lasso = tm.linear_reg(engine="glmnet", penalty=1).fit("mpg ~ weight + year", AUTO)
    for model in fit, lasso:
        with pytest.raises(tm.PytidycvError, match="`penalty`"):
            model.predict(AUTO, "conf_int", penalty=0.1)
    with pytest.raises(tm.PytidycvError, match="no argument `top_n`"):
        fit.autoplot(top_n=2)
    with pytest.raises(tm.PytidycvError, match="with `interval`"):
        fit.extract_fit_engine().predict(AUTO, "pred_int", interval="confidence")
    with pytest.warns(tm.PytidycvWarning, match="`level` has no effect"):
        fit.predict(AUTO, level=0.9)
    with pytest.warns(tm.PytidycvWarning, match="`conf_level` has no effect"):
        fit.tidy(conf_level=0.9)


@pytest.mark.parametrize("verb", ["tidy", "summary", "augment", "update", "coef", "predict"])
def test_a_generic_calls_the_method_of_any_class(verb):
    own = type("Own", (), {verb: lambda self, first, *, second: (first, second)})
    assert getattr(tm, verb)(own(), 1, second=2) == (1, 2)
    for other in AUTO, {}, own, 3:
        with pytest.raises(tm.PytidycvError, match=f"{verb}\\(\\) takes"):
            getattr(tm, verb)(other, {})


def test_completion_offers_only_verbs():
    fit = tm.workflow("mpg ~ weight", tm.linear_reg()).fit(AUTO)
    offered = [name for name in dir(fit) if not name.startswith("_")]
    assert set(offered) <= set(tm.__all__)
