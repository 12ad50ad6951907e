"""A mistake with a recipe gets a message that says what to do."""

import pandas as pd
import pytest
from sklearn.decomposition import PCA

from pytidycv import PytidycvError, PytidycvWarning, all_predictors, everything, prep, recipe, tune


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (
            lambda r: r.step_normalize("g").prep(),
            r'step_normalize.*`g` holds text.*step_dummy\("g"\)',
        ),
        (lambda r: r.step_dummy("k").prep(), r"step_dummy.*`k` holds numbers.*factor\(k\)"),
        (lambda r: r.step_center("day").prep(), "`day` holds dates.*step_date"),
        (lambda r: r.step_date("g").prep(), "step_date.*`g`.*pd.to_datetime"),
        (
            lambda r: r.step_pca("x", "xm").prep(),
            "step_pca.*`xm` is missing in 3 rows.*step_impute",
        ),
        (lambda r: r.step_log("rare").step_center("rare").prep(), "`rare` is infinite"),
        (lambda r: r.step_poly("rare").prep(), "step_poly.*`rare`.*Lower the degree"),
        (lambda r: r.step_log("dya").prep(), "step_log.*no column `dya`.*Did you mean `day`"),
        (lambda r: r.step_rm("-c(x, z)").prep(), 'its own string.*"-a", "-b"'),
        (lambda r: r.step_rm("x, z").prep(), "its own string"),
        (lambda r: r.step_rm("x:z").prep(), r'list of names: \["x", .*"z"\]'),
        (lambda r: r.step_rm("!x").prep(), 'write "-x"'),
        (lambda r: r.step_rm("-all_outcomes()").prep(), "without quotes"),
        (lambda r: r.step_mutate(a="xn + 1").prep(), "step_mutate.*`xn`"),
        (lambda r: r.step_mutate(a=lambda d: d.absent).prep(), "`a` failed.*absent"),
        (lambda r: r.step_mutate(a=lambda d: d.x[:3]).prep(), "one value for each"),
        (lambda r: r.step_mutate(a='__import__("os")'), "__import__"),
        (lambda r: r.step_mutate(f_p="x").step_dummy("f").prep(), "Two columns.*`f_p`"),
        (lambda r: r.step_relevel("f", ref_level="pp").prep(), 'no level "pp"'),
        (lambda r: r.step_novel("f", new_level="p").prep(), 'level "p" already'),
        (lambda r: r.step_interact("~ log(x):z"), "Only columns and selectors"),
        (lambda r: r.step_poly("x", degre=2), "Did you mean `degree`"),
        (lambda r: r.step_poly("x", 2), "other arguments by name"),
        (lambda r: r.step_ns("x", options={"nots": 1}), "Did you mean `knots`"),
        (lambda r: r.step_zv(all_predictors), r"Call it: all_predictors\(\)"),
        (lambda r: r.step_log("x", base=tune()), "`base` cannot be tuned"),
        (lambda r: r.step_poly("x", degree=tune()).prep(), "`degree`.*tune_grid"),
        (lambda r: r.step_downsample("o", "f").prep(), "one column of classes"),
        (lambda r: r.step_upsample("o", over_ratio=1e12).prep(), "Lower the ratio"),
        (lambda r: r.step_sklearn(PCA, "x"), "a scikit-learn transformer"),
        (lambda r: r.step_sklearn(PCA(), "g").prep(), "step_sklearn.*`g`.*step_dummy"),
        (lambda r: r.step_zv("x", id="a").step_rm("x", id="a"), "different for each step"),
        (lambda r: r.step_zv("x").bake(None), r"Call prep\(\) first"),
        (lambda r: r.step_zv("x").tidy(0), "`number` must be a whole number from 1"),
        (lambda r: r.prep(retain=False).juice(), "kept no training rows"),
        (lambda r: r.prep().bake(r._data.drop(columns="x")), "lacks `x`"),
        (lambda r: r.prep().bake(r._data.assign(x="a")), "`x` held numbers in training"),
        (lambda r: prep("y ~ x"), "`x` must be a recipe"),
        (lambda r: recipe("log(y) ~ x", r._data), "only names columns.*step_log"),
        (lambda r: recipe("y ~ x * z", r._data), "step_interact"),
        (lambda r: recipe("y ~ dya", r._data), "Did you mean `day`"),
        (lambda r: recipe("y ~ x"), "`data` must be"),
        (lambda r: recipe(r._data, vars=3), "`vars` must be the name of a column"),
        (lambda r: recipe(r._data, vars=["x", "y"], roles=3), "a role for each of the 2 columns"),
        (lambda r: recipe(r._data, vars=["x"], roles=[3]), "`roles` must be"),
        (lambda r: r.step_rm(everything()).step_mutate(a=1).prep(), "removed every column"),
        (lambda r: r.step_dummy("o", naming=lambda *_: [1, 2]).prep(), "a string for each level"),
    ],
)
def test_a_mistake_gets_an_error_that_says_what_to_do(train, use, message):
    with pytest.raises(PytidycvError, match=message):
        use(recipe("y ~ .", train))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (lambda r: r.step_holiday("day", holidays="Cristmas Day"), "Did you mean `ChristmasDay`"),
        (lambda r: r.step_num2factor("rare", levels=["no", "yes"]), r"lambda x: x \+ 1"),
        (lambda r: r.step_spline_b("x", deg_free=2), "`deg_free` must be at least 3"),
        (lambda r: r.step_lincomb("x", "xm"), "`xm` is missing in 3 rows"),
        (lambda r: r.step_lencode_glm("g", outcome="o"), "2 classes"),
        (lambda r: r.step_smote("o"), "`g` holds text.*step_dummy"),
        (lambda r: r.step_smote("o", skip=False), "`skip` must be True"),
        (lambda r: r.step_rm("-x", "-o").step_smote("o", neighbors=30), "Lower `neighbors`"),
        (lambda r: r.step_discretize("x", options={"label": 1}), "Did you mean `labels`"),
    ],
)
def test_a_mistake_is_named_by_prep_at_the_latest(train, steps, message):
    with pytest.raises(PytidycvError, match=message):
        steps(recipe("y ~ .", train)).prep()


def test_a_step_that_is_not_there_gets_the_nearest(train):
    with pytest.raises(AttributeError, match="Did you mean `step_normalize`"):
        recipe("y ~ x", train).step_normalise("x")


def test_a_step_with_no_selector_says_so():
    with pytest.warns(PytidycvWarning, match=r"step_corr\(\) was given no columns"):
        recipe("~ x", pd.DataFrame({"x": [1, 2]})).step_corr().prep()
