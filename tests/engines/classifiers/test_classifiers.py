import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    discrim_linear,
    discrim_quad,
    load_dataset,
    logistic_reg,
    multinom_reg,
    naive_Bayes,
    null_model,
    vfold_cv,
)
from pytidycv.core.errors import record_warnings

R = json.loads((Path(__file__).parent / "r" / "answers.json").read_text())
KLAR = json.loads((Path(__file__).parent / "r" / "klar.json").read_text())
SHOWN_ROWS = [0, 1, 2, 49, 50, 70, 83, 106, 119, 133, 149]
IRIS, CARSEATS = load_dataset("iris"), load_dataset("Carseats")
NORMAL_BAYES = naive_Bayes().set_engine("klaR", usekernel=False)
SPECS = [multinom_reg(), discrim_linear(), discrim_quad(), naive_Bayes(), NORMAL_BAYES]

pytestmark = pytest.mark.filterwarnings("error::pytidycv.PytidycvWarning")


def probabilities(spec, formula, data, new=None):
    return spec.fit(formula, data).predict(data if new is None else new, type="prob").to_numpy()


@pytest.mark.parametrize("case", R["multinom"], ids=lambda case: case["formula"])
def test_multinomial_equals_converged_nnet(case):
    data = load_dataset(case["data"])
    model = multinom_reg(penalty=case["penalty"]).fit(case["formula"], data)
    assert_allclose(model.tidy()["estimate"], case["estimate"], rtol=1e-5)
    assert_allclose(model.tidy()["std.error"], case["error"], rtol=1e-5)
    assert model.glance().iloc[0].to_dict() == pytest.approx(case["glance"], rel=1e-9)
    found = model.predict(data.iloc[SHOWN_ROWS], type="prob")
    assert_allclose(found, case["probabilities"], atol=1e-6)


def test_multinomial_of_two_classes_is_logistic():
    formula = "US ~ Advertising + Price + ShelveLoc"
    table = multinom_reg().fit(formula, CARSEATS).tidy(conf_int=True)
    exact = logistic_reg().set_engine("glm", epsilon=1e-14).fit(formula, CARSEATS).tidy()
    assert set(table["y.level"]) == {"Yes"}
    assert_allclose(table[["estimate", "std.error"]], exact[["estimate", "std.error"]], rtol=1e-5)
    assert_allclose(table["conf.high"] - table["estimate"], 1.959964 * table["std.error"], 1e-6)


@pytest.mark.parametrize("rare", [False, True])
def test_multinomial_on_many_rows_solves_its_equations(rare):
    random = np.random.default_rng(1)
    x, marked = random.normal(size=12_000), np.arange(12_000) % 220 == 1
    y = (x[:, None] * [0, 1, -1] + random.gumbel(size=(12_000, 3))).argmax(axis=1)
    data = pd.DataFrame({"x": x, "z": marked if rare else x**2, "y": pd.Categorical(y)})
    residuals = np.eye(3)[y] - probabilities(multinom_reg(), "y ~ x + z", data)
    assert_allclose(data[["x", "z"]].assign(one=1).to_numpy(float).T @ residuals, 0, atol=1e-7)


def test_multinomial_reports_separation_and_still_fits_the_other_classes():
    with pytest.warns(PytidycvWarning, match="separation"):
        found = probabilities(multinom_reg(), "Species ~ .", IRIS)
    assert_allclose(found[50:], probabilities(logistic_reg(), "Species ~ .", IRIS[50:]), atol=1e-6)
    assert probabilities(multinom_reg(penalty=1e-6), "Species ~ .", IRIS)[:50, 0].min() > 0.999


def test_multinomial_reports_stopping_early():
    with pytest.warns(PytidycvWarning, match="did not converge in 2"):
        multinom_reg().set_engine("nnet", maxit=2, trace=False).fit("ShelveLoc ~ .", CARSEATS)


def test_only_a_penalty_gives_an_aliased_column_a_coefficient():
    formula = "ShelveLoc ~ Sales + I(2 * Sales)"
    with pytest.warns(PytidycvWarning, match="rank deficiency"):
        assert multinom_reg().fit(formula, CARSEATS).tidy()["estimate"][[2, 5]].isna().all()
    estimates = multinom_reg(penalty=0.1).fit(formula, CARSEATS).tidy()["estimate"]
    assert estimates[2] == pytest.approx(2 * estimates[1])


@pytest.mark.parametrize("case", R["discrim"], ids=lambda case: case["method"] + case["formula"])
def test_discriminants_equal_mass(case):
    data, spec = load_dataset(case["data"]), {"lda": discrim_linear, "qda": discrim_quad}
    spec = spec[case["method"]]().set_engine("MASS", prior=case["prior"])
    with record_warnings() as notes:
        found = probabilities(spec, case["formula"], data, data.iloc[SHOWN_ROWS])
    assert ["collinear" in note for note in notes] == [True] * ("I(" in case["formula"])
    assert_allclose(found, case["probabilities"], rtol=1e-9)


def test_lda_prints_its_discriminants():
    text = " ".join(repr(discrim_linear().fit("Species ~ .", IRIS)).split())
    assert "virginica 6.588 2.974 5.552 2.026" in text
    assert "Petal.Width 2.8105 2.8392" in text
    assert text.endswith("LD1 LD2 0.9912 0.0088")


@pytest.mark.parametrize("spec", [discrim_linear(), discrim_quad()])
def test_discriminants_leave_out_a_constant(spec):
    with pytest.warns(PytidycvWarning, match="same in every row: `k`"):
        found = probabilities(spec, "Species ~ .", IRIS.assign(k=0.1))
    assert_allclose(found, probabilities(spec, "Species ~ .", IRIS), atol=1e-12)


@pytest.mark.parametrize("spec", [discrim_linear(), discrim_quad()])
def test_discriminants_leave_out_a_constant_in_resampling(spec):
    folds = vfold_cv(IRIS.assign(k=0.1), 3, seed=1)
    with pytest.warns(PytidycvWarning, match="same in every row: `k`"):
        found = spec.fit_resamples("Species ~ .", folds).collect_metrics()
    expected = spec.fit_resamples("Species ~ . - k", folds).collect_metrics()
    assert_allclose(found["mean"], expected["mean"])


@pytest.mark.parametrize(
    ("engine", "case"),
    [("klaR", case) for case in KLAR] + [("naivebayes", case) for case in R["naivebayes"]],
)
def test_naive_bayes_equals_r(engine, case):
    spec = naive_Bayes(smoothness=case["smoothness"], Laplace=case["Laplace"])
    spec = spec.set_engine(engine, usekernel=case["usekernel"])
    formula = "ShelveLoc ~ Sales + Advertising + Price + Urban + US"
    found = probabilities(spec, formula, CARSEATS[:45], CARSEATS.iloc[[*SHOWN_ROWS, 174, 376]])
    assert_allclose(found, case["probabilities"], atol=1e-9)


def test_naive_bayes_gives_a_count_of_zero_a_small_probability():
    data = pd.DataFrame({"g": list("ppqqqqrrrq"), "y": list("aaaabbbbbb")})
    found = probabilities(naive_Bayes(), "y ~ g", data)[[0, 2, 6], 0]
    assert_allclose(found, [0.997008973081, 0.4, 0.001331557923])


def test_naive_bayes_skips_a_missing_value():
    new = CARSEATS[:5].assign(Price=np.nan, US=None)
    found = probabilities(naive_Bayes(), "ShelveLoc ~ Sales + Price + US", CARSEATS, new)
    assert_allclose(found, probabilities(naive_Bayes(), "ShelveLoc ~ Sales", CARSEATS, new))


def test_naive_bayes_does_not_take_an_impossible_value_for_a_likely_one():
    data = pd.DataFrame({"x": [0, 0.01, 0.02, 4, 6, 8], "y": list("aaabbb")})
    assert probabilities(NORMAL_BAYES, "y ~ x", data, pd.DataFrame({"x": [15.0]}))[0, 1] == 1


def test_null_model():
    data = pd.DataFrame({"x": [1, np.nan, 3, 8], "y": list("babc")})
    model = null_model().fit("y ~ x", data)
    assert model.predict(data, type="prob").to_numpy().tolist() == [[0.25, 0.5, 0.25]] * 4
    assert model.tidy()["value"].tolist() == ["b"]
    model = null_model("regression").fit("x ~ 1", data.dropna())
    assert model.predict(data)[".pred"].tolist() == [4] * 4
    assert "Predicted Value: 4" in repr(model)


@pytest.mark.parametrize("spec", SPECS)
def test_an_empty_class_has_no_probability(spec):
    two = IRIS[50:].assign(Species=IRIS["Species"][50:].astype(str))
    with pytest.warns(PytidycvWarning, match='class "setosa"'):
        found = probabilities(spec, "Species ~ Sepal.Width", IRIS[50:])
    assert (found[:, 0] == 0).all()
    assert_allclose(found[:, 1:], probabilities(spec, "Species ~ Sepal.Width", two))


@pytest.mark.parametrize("spec", SPECS)
def test_a_fit_prints_pickles_and_predicts_a_row_alone(spec):
    model = spec.fit("ShelveLoc ~ Sales + US", CARSEATS)
    copy = pickle.loads(pickle.dumps(model))
    assert "Medium" in repr(copy)
    assert_allclose(copy.predict(CARSEATS[:1], "prob"), model.predict(CARSEATS, "prob")[:1])


# klaR's nearest point is decided by rounding for a value midway between two.
@given(
    st.sampled_from([*SPECS[:3], naive_Bayes(engine="naivebayes"), NORMAL_BAYES]),
    st.integers(-12, 12),
    st.sampled_from([0, 1e3, -1e6]),
)
def test_units_and_offsets_change_nothing(spec, power, offset):
    moved = CARSEATS.assign(Sales=(CARSEATS["Sales"] + offset) * 10.0**power)
    formula = "ShelveLoc ~ Sales + Price"
    assert_allclose(
        probabilities(spec, formula, moved), probabilities(spec, formula, CARSEATS), atol=1e-8
    )


BY_CLASS = IRIS.assign(k=IRIS["Species"].cat.codes)
MANY_CLASSES = pd.DataFrame({"x": np.arange(2000), "Species": [f"c{k}" for k in range(2000)]})


@pytest.mark.parametrize(
    ("spec", "data", "message"),
    [
        (discrim_linear(), BY_CLASS, "vary within the classes.*`k`"),
        (discrim_linear(), IRIS[["Species"]].assign(k=1), "needs a predictor that varies"),
        (discrim_linear(penalty=1), IRIS, "does not use `penalty`"),
        (
            discrim_linear().set_engine("MASS", prior=[0.5, 0.5]),
            IRIS,
            "3 classes.*`setosa`",
        ),
        (discrim_quad(), IRIS[46:], '"setosa".*4 rows for 4 predictors'),
        (discrim_quad(), BY_CLASS, "no variation in `k`"),
        (discrim_quad(), IRIS.assign(k=IRIS["Sepal.Width"] * 3), "`Sepal.Width`, `k` are collin"),
        (naive_Bayes(), IRIS[49:], '2 values of `Sepal.Length`.*"setosa" has 1'),
        (NORMAL_BAYES, BY_CLASS, '`k` does not vary in the class "setosa"'),
        (multinom_reg(), MANY_CLASSES, "3,998 coefficients"),
    ],
)
def test_what_cannot_be_fitted_is_refused(spec, data, message):
    with pytest.raises(PytidycvError, match=message):
        spec.fit("Species ~ .", data)


@pytest.mark.parametrize("prior", [[0.5, 0.6], [0, 1], 0.5, "equal"])
def test_a_bad_prior_is_refused(prior):
    with pytest.raises(PytidycvError, match="`prior` must be"):
        naive_Bayes().set_engine("klaR", prior=prior)


@pytest.mark.parametrize(("spec", "winner"), [(logistic_reg(), "b"), (multinom_reg(), "a")])
def test_a_tie_does_not_depend_on_the_order_of_the_rows(spec, winner):
    data = pd.DataFrame({"g": list("pppppqqqqqqrrr"), "y": list("aaabbaaabbbabb")})
    for seed in range(20):
        fitted = spec.fit("y ~ g", data.sample(frac=1, random_state=seed))
        assert fitted.predict(data.iloc[[5]])[".pred_class"].item() == winner
