"""What an additive model does with odd data, and what it prints and draws."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import pytidycv as tm
from pytidycv.engines.additive.criteria import Gcv, Reml, Ubre
from pytidycv.engines.additive.penalised import PenalisedLogistic, PenalisedSquares
from pytidycv.engines.additive.significance import upper_tail

AUTO = tm.load_dataset("Auto")
GAM = tm.gen_additive_mod("regression")


@pytest.mark.parametrize(("kind", "classes"), [(Gcv, 0), (Ubre, 1), (Reml, 0), (Reml, 1)])
def test_derivatives_are_those_of_the_score(kind, classes):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 5))
    y = x.sum(axis=1) / 2 + rng.normal(size=60)
    likelihood = PenalisedSquares(x, y)
    if classes:
        likelihood = PenalisedLogistic(x.T, 1.0 * (y > 0), rng.uniform(1, 2, 60), np.zeros(60))
    criterion = kind(likelihood, 60, 1.3, *[0.0] * (kind is Reml))
    penalties = np.array([[0, 1, 3, 0, 0], [0, 0, 0, 2, 9.0]])
    gradient, hessian = criterion.derivatives(likelihood.fit(penalties, None))
    for position, step in enumerate(1e-4 * np.eye(2)):
        up, down = (likelihood.fit(penalties * np.exp(s)[:, None], None) for s in (step, -step))
        rise = criterion.score(up) - criterion.score(down)
        bend = criterion.derivatives(up)[0] - criterion.derivatives(down)[0]
        assert rise / 2e-4 == pytest.approx(gradient[position], rel=1e-5)
        assert_allclose(bend / 2e-4, hessian[position], rtol=1e-5)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(-30, 30), st.sampled_from([0, 1.7e9]), st.sampled_from(["tp", "cr"]))
def test_units_and_the_order_of_rows_do_not_matter(power, origin, bs):
    formula = f'mpg ~ s(weight, bs = "{bs}") + year'
    moved = AUTO.assign(**{x: (AUTO[x] + origin) * 2.0**power for x in ("weight", "year")})
    expected = GAM.fit(formula, AUTO).predict(AUTO)
    assert_allclose(GAM.fit(formula, moved[::-1]).predict(moved), expected, rtol=1e-7)


@pytest.mark.parametrize("formula", ["mpg ~ 1", "mpg ~ weight + factor(origin)"])
def test_without_smooths_it_is_least_squares(formula):
    assert_allclose(GAM.fit(formula, AUTO).coef(), tm.lm(formula, AUTO).coef())


def test_columns_that_add_nothing_change_nothing():
    expected = GAM.fit("mpg ~ s(weight)", AUTO).predict(AUTO)
    assert_allclose(GAM.fit("mpg ~ weight + s(weight)", AUTO).predict(AUTO), expected, rtol=1e-5)
    with pytest.warns(tm.PytidycvWarning, match="No coefficient for `one`"):
        model = GAM.fit("mpg ~ one + s(weight)", AUTO.assign(one=0.1))
    assert_allclose(model.predict(AUTO.assign(one=5)), expected)


def test_a_straight_line_is_recovered_from_fewer_rows_than_columns():
    data = AUTO[:12].assign(y=2.0 * AUTO["weight"])
    model = GAM.fit("y ~ s(weight) + s(acceleration, k = 5)", data)
    assert_allclose(model.predict(data)[".pred"], data["y"])


@pytest.mark.parametrize("rank", [1, 2, 7, 150])
def test_tails_are_exact_far_out(rank):
    for value in (1e-4, 0.5, 9, 140, 600):
        tails = [upper_tail(3 * value, np.full(rank, 3.0), df) for df in (None, 50)]
        assert_allclose(tails, [stats.chi2.sf(value, rank), stats.f.sf(value / rank, rank, 50)])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("mpg ~ s(cylinders)", r"only 5 distinct values.*s\(cylinders, k = 5\)"),
        ("mpg ~ s(I(sign(year - 75.5)))", "only 2 distinct values in the training rows. Use"),
        ('mpg ~ s(weight, bs = "ps")', '`bs` must be one of "tp", "cr"'),
    ],
)
def test_smooths_that_cannot_be_fitted_are_refused(formula, message):
    with pytest.raises(tm.PytidycvError, match=message):
        GAM.fit(formula, AUTO)


def test_numbers_too_large_to_square_are_refused_by_name():
    with pytest.raises(tm.PytidycvError, match="`weight` holds numbers beyond"):
        GAM.fit("mpg ~ s(year) + weight", AUTO.assign(weight=AUTO["weight"] * 1e160))


def test_a_model_with_no_terms_has_a_summary():
    assert GAM.fit("mpg ~ 0", AUTO).summary().coefficients.empty


def test_three_classes_are_refused():
    with pytest.raises(tm.PytidycvError, match="needs two classes"):
        tm.gen_additive_mod("classification").fit(
            "Species ~ s(Petal.Width)", tm.load_dataset("iris")
        )


def test_both_arguments_are_tuned():
    folds, spec = (
        tm.vfold_cv(AUTO, v=2, seed=1),
        tm.gen_additive_mod("regression", tm.tune(), tm.tune()),
    )
    table = spec.tune_grid("mpg ~ s(year)", folds, grid=4, metrics=tm.rmse).collect_metrics()
    assert set(table["select_features"]) == {False, True}
    assert table["mean"].nunique() == 4


def test_a_far_row_of_the_wrong_class_counts_in_full():
    rng = np.random.default_rng(0)
    x = np.append(100, rng.normal(size=2000))
    y = np.append(False, rng.logistic(size=2000) < 3 * x[1:])
    spec, data = tm.gen_additive_mod("classification"), pd.DataFrame({"x": x, "y": y})
    model = spec.fit("y ~ x", data)
    intercept, slope = model.coef()
    assert_allclose([intercept, slope], tm.logistic_reg().fit("y ~ x", data).coef(), rtol=1e-6)
    losses = np.logaddexp(0, (1 - 2 * y) * (intercept + slope * x))
    assert model.glance()["deviance"].item() == pytest.approx(2 * losses.sum())


def test_it_prints_as_in_r_after_pickling():
    formula = 'mpg ~ s(weight) + s(horsepower, k = 5, bs = "cr") + year'
    model = pickle.loads(pickle.dumps(GAM.fit(formula, AUTO)))
    assert str(model).endswith(
        f"{formula}\n\nEstimated degrees of freedom:\n2.76 2.77  total = 7.54\n\n"
        "GCV score: 8.694078"
    )
    assert str(model.summary()).endswith(
        "R-sq.(adj) =   0.86   Deviance explained = 86.2%\n"
        "GCV = 8.6941  Scale est. = 8.5269    n = 392"
    )


def test_the_plot_shows_each_term_of_the_prediction():
    model = GAM.fit("mpg ~ s(weight)", AUTO)
    plot = model.autoplot()
    predicted = model.predict(plot.data.rename(columns={"x": "weight"}))[".pred"]
    assert_allclose(plot.data["effect"], predicted - AUTO["mpg"].mean(), atol=1e-9)
    assert list(plot.data["term"].unique()) == ["s(weight, 2.66)"]
    (panel,), (bare,) = plot.draw().axes, model.autoplot(se=False, rug=False).draw().axes
    assert len(bare.collections) == len(panel.collections) - 2
