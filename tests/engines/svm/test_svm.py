"""Support vector machines: their solvers, their corners, and R's answers."""

import numpy as np
import pandas as pd
import pytest
from engines.learner_cases import assert_next_draw, assert_predictions, each_case, fit_case
from engines.learner_helpers import seeded_fit
from hypothesis import given, settings
from hypothesis import strategies as st

from pytidycv import (
    PytidycvError,
    PytidycvWarning,
    load_dataset,
    roc_auc_vec,
    set_seed,
    svm_linear,
    svm_poly,
    svm_rbf,
)
from pytidycv.engines.svm import liblinear, solver
from pytidycv.engines.svm.kernels import KernelFunction

IRIS = load_dataset("iris")
AUTO, TWO = load_dataset("Auto"), load_dataset("two_class_dat")[:300]


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    function=st.sampled_from(
        [KernelFunction(0, 0.1), KernelFunction(1), KernelFunction(3, 0.1, 1)]
    ),
    cost=st.sampled_from([0.01, 1, 30]),
    columns=st.sampled_from([2, 30]),
    cells=st.sampled_from([1, 2**26]),
    regression=st.booleans(),
)
def test_no_coefficient_could_do_better(seed, function, cost, columns, cells, regression):
    stream = np.random.default_rng(seed)
    x = stream.normal(size=(80, columns))
    y = x[:, 0] + stream.normal(size=80)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "_CACHED_CELLS", cells)
        dual = solver.DualSolver(function, x, cost, 1e-3)
        machine = dual.regress(y, 0.1) if regression else dual.separate(np.arange(80), y > 0)
    coefficients = np.bincount(machine.support, machine.coefficients, 80)
    scores = function.sum_over_points(x, x, coefficients[:, None])[:, 0] + machine.intercept
    losses = abs(y - scores) - 0.1 if regression else 1 - np.sign(y) * scores
    assert coefficients.sum() == pytest.approx(0, abs=1e-9)
    assert (losses[abs(coefficients) < cost] < 2e-3).all()
    assert (losses[coefficients != 0] > -2e-3).all()


@pytest.mark.parametrize("levels", [["Class1", "Class2"], ["Class2", "Class1"]])
@pytest.mark.parametrize("sigma", [2e-7, 1e-10])
def test_a_nearly_constant_kernel_ranks_rows_as_the_linear_limit_does(levels, sigma):
    data = TWO.assign(Class=pd.Categorical(TWO["Class"], levels))

    def area(spec, seed):
        set_seed(seed)
        chances = spec.fit("Class ~ .", data).predict(data, type="prob")
        return roc_auc_vec(data["Class"], chances.iloc[:, 0])

    limit = area(svm_poly("classification", cost=1e-3).set_engine("kernlab", tol=1e-8), 1)
    for seed in range(3):
        faint = area(svm_rbf("classification", cost=2**-10, rbf_sigma=sigma), seed)
        assert faint == pytest.approx(limit, abs=0.005)


def test_a_hard_problem_returns_to_python_between_slices_and_has_an_end(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_STEPS", 5000)
    with pytest.warns(PytidycvWarning, match="did not converge"):
        svm_poly("regression", degree=3, cost=32).fit("mpg ~ . - name", AUTO)


@pytest.mark.filterwarnings("error")
def test_a_linear_machine_with_nothing_to_learn_ends_soon(monkeypatch):
    monkeypatch.setattr(solver, "_MOST_STEPS", 10**6)
    draws = np.random.default_rng(0)
    noise = pd.DataFrame({"a": draws.normal(size=300), "b": draws.normal(size=300)})
    noise["c"] = np.where(draws.random(300) < 0.3, "u", "v")
    fit = svm_linear("classification", engine="kernlab").fit("c ~ .", noise)
    assert set(fit.predict(noise)[".pred_class"]) == {"v"}


def test_a_kernel_that_overflows_is_refused():
    with pytest.raises(PytidycvError, match="lower `degree`"):
        svm_poly("regression", degree=20, scale_factor=1e3).fit("mpg ~ weight", AUTO)


@pytest.mark.parametrize(("mode", "y"), [("regression", "mpg"), ("classification", "I(mpg > 25)")])
def test_new_rows_at_which_the_kernel_overflows_are_refused(mode, y):
    fitted = seeded_fit(svm_poly(degree=2), f"{y} ~ weight", AUTO.head(60), mode)
    with pytest.raises(PytidycvError, match="far from the training data"):
        fitted.predict(pd.DataFrame({"weight": [3000, 1e200]}))


def test_a_constant_column_is_left_out_and_the_others_are_scaled():
    spec, data = svm_rbf("regression", rbf_sigma=0.5), AUTO.assign(flat=3)
    with pytest.warns(PytidycvWarning, match="the same value: `flat`"):
        with_flat = spec.fit("mpg ~ weight + flat", data).predict(data.assign(flat=50))
    np.testing.assert_allclose(with_flat, spec.fit("mpg ~ weight", data).predict(data), atol=0.01)


def test_true_and_false_are_a_factor():
    spec, heavy = svm_rbf("regression", rbf_sigma=0.5), AUTO["weight"] > 3000
    flags, text = (AUTO.assign(heavy=x) for x in (heavy, heavy.astype(str)))
    first, second = (spec.fit("mpg ~ year + heavy", x).predict(x) for x in (flags, text))
    np.testing.assert_allclose(first, second)


@pytest.mark.parametrize("most_columns", [0, 1000])
@pytest.mark.parametrize(("cost", "n_rows"), [(1e-3, 392), (1, 392), (1e3, 392), (1, 2)])
def test_liblinear_reaches_the_optimum_on_columns_that_are_not_scaled(
    monkeypatch, most_columns, cost, n_rows
):
    monkeypatch.setattr(liblinear, "_MOST_HESSIAN_COLUMNS", most_columns)
    data = AUTO.assign(heavy=AUTO["weight"] > 3000, ones=1.0)[13:][:n_rows]
    fitted = svm_linear("classification", cost=cost).fit("heavy ~ displacement + year", data)
    x, sign = (
        data[["displacement", "year", "ones"]].to_numpy(float),
        1 - 2 * data["heavy"].to_numpy(),
    )
    weights = fitted.tidy()["estimate"].to_numpy()
    pulls = 2 * cost * sign * np.maximum(1 - sign * (x @ weights), 0)
    np.testing.assert_allclose(pulls @ x, weights, atol=1e-9 * (abs(pulls) @ x).max())


def test_an_svm_copes_with_a_class_of_one_row():
    fitted = seeded_fit(svm_rbf(), "Species ~ .", IRIS[:101], "classification")
    np.testing.assert_allclose(fitted.predict(IRIS, type="prob").sum(axis=1), 1)


def test_liblinear_has_coefficients_but_no_probabilities():
    fitted = seeded_fit(svm_linear(), "mpg ~ weight", AUTO)
    assert fitted.tidy()["term"].tolist() == ["weight", "Bias"]
    slope, bias = fitted.tidy()["estimate"]
    np.testing.assert_allclose(fitted.predict(AUTO)[".pred"], bias + slope * AUTO["weight"])
    with pytest.raises(PytidycvError, match="probabilit"):
        seeded_fit(svm_linear(), "Species ~ .", IRIS, "classification").predict(IRIS, type="prob")


@pytest.mark.parametrize("offset", [1e8, 1.7e9])
def test_the_radial_kernel_ignores_the_origin_of_an_unscaled_column(offset):
    spec = svm_rbf("regression", rbf_sigma=0.1).set_engine("kernlab", scaled=False)
    moved = AUTO.assign(year=AUTO["year"] + offset)
    plain, other = (spec.fit("mpg ~ year", data).predict(data) for data in (AUTO, moved))
    np.testing.assert_allclose(other, plain, atol=0.01)


@each_case("svm", "kernlab")
def test_draws_and_predictions_are_kernlabs(case):
    fitted, new = fit_case(case)
    assert_next_draw(case)
    # kernlab stops within 1e-3 of the optimum.
    assert_predictions(case, fitted, new, 1e-3)


@each_case("svm", "LiblineaR")
def test_predictions_are_liblinears(case):
    assert_predictions(case, *fit_case(case), 1e-6)
