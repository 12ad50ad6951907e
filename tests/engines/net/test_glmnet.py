"""`glmnet` and `cv_glmnet`: R's paths, folds and choices, and what they hand out."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import pytidycv as tm
from pytidycv import coef, cv_glmnet, glmnet, predict, tidy

FOLDER = Path(__file__).parent / "r"
DATA = json.loads((FOLDER / "glmnet.json").read_text())["data"]
R = json.loads((FOLDER / "paths.json").read_text())
HITTERS = tm.load_dataset("Hitters").dropna()
X, Y = tm.model_matrix("Salary ~ .", HITTERS).iloc[:, 1:], HITTERS["Salary"]
IRIS = tm.load_dataset("iris")


@pytest.mark.parametrize("case", R["cases"], ids=lambda x: f"{x['shape']}-{x['name']}-{x['alpha']}")
def test_paths_folds_and_measures_are_rs(case):
    data, family = DATA[case["shape"]], case["family"]
    offset = data["offset"] if case["weighted"] and family != "multinomial" else None
    tm.set_seed(7)
    cv = cv_glmnet(
        data["x"],
        data[family],
        data["weights"] if case["weighted"] else None,
        offset,
        type_measure=case["measure"],
        **{name: case[name] for name in ("family", "alpha", "nfolds", "grouped")},
    )
    fit = cv.glmnet_fit
    assert (cv.name, len(fit.lambda_)) == (case["name"], case["length"])
    assert tm.sample(1000, 1) + 1 == case["next_draw"]
    ours = {"lambda": fit.lambda_, "df": fit.df, "dev_ratio": fit.dev_ratio}
    for name, values in (ours | {"cvm": cv.cvm, "cvsd": cv.cvsd, "nzero": cv.nzero}).items():
        assert_allclose(values[::9], case[name], rtol=1e-6, atol=1e-7, err_msg=name)
    assert_allclose([cv.lambda_min, cv.lambda_1se], case["chosen"], rtol=1e-6)
    for kind in ("link", "response"):
        found = predict(fit, data["x"][:3], case["s"], kind, newoffset=offset and offset[:3])
        assert_allclose(found.to_numpy().ravel("F"), case[kind], rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(("name", "alpha"), [("ridge", 0), ("lasso", 1)])
def test_shrinkage_on_half_of_hitters(name, alpha):
    grid, seen = 10 ** np.linspace(10, -2, 100), tm.sample(len(X), len(X) / 2, seed=1)
    unseen = np.setdiff1d(range(len(X)), seen)
    fit = glmnet(X.iloc[seen], Y.iloc[seen], alpha=alpha, lambda_=grid)
    best = cv_glmnet(X.iloc[seen], Y.iloc[seen], alpha=alpha, seed=1).lambda_min
    errors = [
        ((predict(fit, s=s, newx=X.iloc[unseen]) - Y.iloc[unseen]) ** 2).mean()
        for s in (4, 1e10, best)
    ]
    whole = predict(glmnet(X, Y, alpha=alpha, lambda_=grid), type="coefficients", s=best)
    assert_allclose(best, R["default"][name]["best"])
    assert_allclose(errors, R["converged"][name]["errors"], rtol=1e-7)
    assert_allclose(whole, R["converged"][name]["coefficients"], rtol=1e-6)


def test_a_penalty_beyond_the_path_is_solved_unless_exact_is_false():
    fit, least_squares = glmnet(X, Y, alpha=0), coef(tm.lm("Salary ~ .", HITTERS))
    assert_allclose(coef(fit, s=0), least_squares, rtol=1e-7)
    assert_allclose(coef(fit, s=0, exact=True, x=X, y=Y), least_squares, rtol=1e-7)
    assert_allclose(coef(fit, s=0, exact=False), coef(fit).iloc[:, -1])
    between = fit.lambda_[50:52].mean()
    assert_allclose(coef(fit, s=between), coef(fit).iloc[:, 50:52].mean(axis=1))
    assert_allclose(coef(fit, between, True), coef(glmnet(X, Y, alpha=0, lambda_=between))["s0"])


@pytest.mark.parametrize("exact", [True, False])
def test_a_spec_holds_the_same_path(exact):
    spec = tm.linear_reg(penalty=1, mixture=0).set_engine("glmnet", exact=exact)
    fit, path = spec.fit("Salary ~ .", HITTERS), glmnet(X, Y, alpha=0)
    inside = tm.extract_fit_engine(fit)
    pd.testing.assert_frame_equal(tidy(inside), tidy(path))
    for penalty in (1, 500):
        expected = coef(path, s=penalty, exact=exact)
        assert_allclose(fit.tidy(penalty=penalty)["estimate"], expected)
        assert_allclose(coef(inside, s=penalty), expected)


def test_tables_and_printing():
    cv = pickle.loads(pickle.dumps(cv_glmnet(X, Y, seed=1, keep=True)))
    assert repr(cv).splitlines()[-2:] == [
        "min   2.02    53  113451 16579      14",
        "1se  69.40    15  129164 13478       6",
    ]
    assert repr(glmnet(X, Y, nlambda=6)).splitlines()[-6::5] == [
        "1  0  0.00 255.300",
        "6 19 54.61   0.026",
    ]
    assert list(tidy(cv.glmnet_fit)) == ["term", "step", "estimate", "lambda", "dev.ratio"]
    assert len(tidy(cv.glmnet_fit, return_zeros=True)) == 20 * len(cv.lambda_)
    assert list(tm.glance(cv)) == ["lambda.min", "lambda.1se", "nobs"]
    assert_allclose(((cv.fit_preval.T - Y.to_numpy()) ** 2).mean(axis=1), cv.cvm)
    assert_allclose(cv_glmnet(X, Y, foldid=cv.foldid).cvm, cv.cvm)
    assert predict(cv, s=50, type="nonzero").tolist() == [1, 5, 10, 11, 14, 15]
    pd.testing.assert_series_equal(coef(cv), coef(cv.glmnet_fit, s=cv.lambda_1se))


def test_new_rows_keep_their_index_and_are_matched_by_name():
    fit, rows = glmnet(X, Y), X.iloc[[7, 3]].astype("Float64")
    expected = predict(fit, rows.to_numpy(float), s=[5, 50]).set_axis(rows.index)
    rows.iloc[0, 0], expected.iloc[0] = pd.NA, np.nan
    pd.testing.assert_frame_equal(predict(fit, rows.iloc[:, ::-1], s=[5, 50]), expected)


@pytest.mark.parametrize(
    ("y", "family"),
    [
        (IRIS["Species"], "multinomial"),
        (IRIS["Species"] == "setosa", tm.binomial()),
        (np.where(IRIS["Species"] == "setosa", 5, 2), "binomial"),
    ],
)
def test_classes_come_back_as_they_were_given(y, family):
    fit = glmnet(IRIS.iloc[:, :4], y, family, nlambda=10)
    assert np.mean(predict(fit, IRIS, s=0.01, type="class").to_numpy() == np.asarray(y)) > 0.95
    assert predict(fit, IRIS, type="class").shape == (150, len(fit.lambda_))


def test_a_class_that_one_fold_holds_alone_counts_as_an_error():
    y = ["rare", *IRIS["Species"][1:]]
    cv = cv_glmnet(IRIS.iloc[:, :4], y, family="multinomial", nlambda=8, nfolds=3, seed=1)
    assert np.isfinite(cv.cvm).all()


def test_plots_show_the_paths_numbers():
    cv = cv_glmnet(X, Y, seed=1)
    assert_allclose(tm.autoplot(cv).data["estimate"], cv.cvm)
    drawn = tm.autoplot(cv.glmnet_fit, xvar="norm", best_penalty=5).data
    assert_allclose(drawn["norm"].unique(), cv.glmnet_fit.beta.abs().sum())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: glmnet(HITTERS, Y), "`League` holds.*model_matrix"),
        (lambda: glmnet("Salary ~ .", HITTERS), "`x` must be.*model_matrix"),
        (lambda: glmnet(X, Y[1:]), "262 values.*263 rows"),
        (lambda: glmnet(X, Y.where(Y > 100)), "`y` has missing"),
        (lambda: glmnet(X.assign(Hits=np.nan), Y), "missing or infinite values in `Hits`"),
        (lambda: glmnet(X, HITTERS["League"]), 'family="binomial"'),
        (lambda: glmnet(X, Y, "binomial"), "two classes"),
        (lambda: glmnet(X, Y, "cox"), "`family` must be"),
        (lambda: glmnet(X, 0 * Y), "same in every row"),
        (lambda: glmnet(0 * X, Y), "constant"),
        (lambda: glmnet(X, Y, alpha=2), "`alpha` must be"),
        (lambda: glmnet(X, Y, lambda_=[-1]), "`lambda_` must be"),
        (lambda: glmnet(X, Y, weights=-Y), "`weights` must be"),
        (lambda: predict(glmnet(X, Y), X.iloc[:, 1:]), "lacks `AtBat`"),
        (lambda: predict(glmnet(X, Y), X, s="lambda.min"), "cv_glmnet"),
        (lambda: predict(glmnet(X, Y), X, type="class"), "numeric outcome"),
        (lambda: predict(glmnet(X, Y, offset=Y / 2), X), "`newoffset` must be given"),
        (lambda: predict(glmnet(X, Y), x=X), "New rows go in `newx`"),
        (lambda: cv_glmnet(X, Y, nfolds=2), "`nfolds` must be"),
        (lambda: cv_glmnet(X, Y, foldid=np.arange(263) % 4, nfolds=5), "the 4 folds"),
        (lambda: cv_glmnet(X, Y, lambda_=1), "two or more"),
        (lambda: cv_glmnet(X, Y, type_measure="auc"), "`type_measure` must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(tm.PytidycvError, match=message):
        call()
