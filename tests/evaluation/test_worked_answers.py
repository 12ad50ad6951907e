"""Resampling of a few rows, with answers that can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

D = pd.DataFrame({"x": np.arange(1.0, 9), "y": [2, 3, 7, 6, 11, 10, 17, 15]})
WITH_MISSING = D.assign(x=D["x"].mask(D.index == 2))
LINEAR = tm.linear_reg()


def odd_then_even(data):
    odd, even = [0, 2, 4, 6], [1, 3, 5, 7]
    pairs = [{"analysis": even, "assessment": odd}, {"analysis": odd, "assessment": even}]
    return tm.manual_rset([tm.make_splits(pair, data) for pair in pairs], ["odd", "even"])


def rmse_of(data, formula="y ~ x"):
    return (
        LINEAR.fit_resamples(formula, odd_then_even(data), metrics=tm.rmse)
        .collect_metrics()
        .iloc[0]
    )


def test_the_plain_case():
    assert rmse_of(D)[["mean", "std_err"]].tolist() == pytest.approx([3.1747867, 0.2167468])


def test_cv_glm_fits_the_data_that_it_is_given():
    delta = tm.cv_glm(D.iloc[::-1], tm.glm("y ~ x", data=D)).delta
    assert delta == pytest.approx([4.466572, 4.329301])


def test_cv_glm_takes_an_lm_and_leaves_out_missing_values():
    with pytest.warns(tm.PytidycvWarning, match="1 row with missing values in `x`"):
        assert tm.cv_glm(WITH_MISSING, tm.lm("y ~ x", D)).delta[0] == pytest.approx(4.958380)


def test_a_missing_value_gives_one_warning():
    with pytest.warns(tm.PytidycvWarning, match="1 row with missing values in `x`") as caught:
        row = rmse_of(WITH_MISSING)
    assert (row["mean"], row["n"], len(caught)) == (pytest.approx(3.2215682), 2, 1)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(("dtype", "expected"), [(object, 3.2776346), ("category", 3.2985875)])
def test_a_rare_level_is_named_with_its_fold(dtype, expected):
    data = D.assign(g=pd.Series(list("abbaabbq"), dtype=dtype))
    with pytest.warns(tm.PytidycvWarning, match='even: .*`g`.*"q"'):
        assert rmse_of(data, "y ~ x + g")["mean"] == pytest.approx(expected)


def test_bootstraps_with_nothing_held_out_score_nan():
    folds = tm.bootstraps(D.head(3), times=50, seed=1)
    empty = [id for id, split in zip(folds.id, folds, strict=True) if not len(split.out_id)]
    with pytest.warns(tm.PytidycvWarning):
        results = LINEAR.fit_resamples("y ~ x", folds, metrics=tm.rmse)
    scores = results.collect_metrics(summarize=False)
    assert scores.loc[scores[".estimate"].isna(), "id"].tolist() == empty != []
    assert set(empty) <= set(results.collect_notes()["id"])
    assert results.collect_metrics()["n"].item() == 50 - len(empty)


@pytest.mark.parametrize("scheme", [tm.loo_cv, lambda data: tm.vfold_cv(data, v=8)])
def test_leave_one_out_is_pooled(scheme):
    chosen = tm.metric_set(tm.mse, tm.rsq_trad)
    results = LINEAR.fit_resamples("y ~ x", scheme(D), metrics=chosen)
    table, squares = results.collect_metrics(), results.augment()[".resid"] ** 2
    assert table["mean"].tolist() == pytest.approx([4.466572, 1 - 4.466572 / D["y"].var(ddof=0)])
    assert table["n"].tolist() == [8, 8]
    assert table["std_err"].tolist() == pytest.approx([squares.sem(), np.nan], nan_ok=True)
    assert len(results.collect_metrics(summarize=False)) == 16


@pytest.mark.parametrize(
    ("kind", "expected"), [(tm.frequency_weights, 3.808857), (tm.importance_weights, 3.223191)]
)
def test_weights(kind, expected):
    folds = odd_then_even(D.assign(w=[1, 1, 1, 1, 1, 1, 5, 5]))
    results = (
        tm.workflow("y ~ .", LINEAR)
        .add_case_weights(kind("w"))
        .fit_resamples(folds, metrics=tm.rmse)
    )
    assert results.collect_metrics()["mean"].item() == pytest.approx(expected)


@pytest.mark.parametrize(
    "y", [[0, 0, 1, 0, 1, 0, 1, 1], [x == "1" for x in "00101011"], list("nnynynyy")]
)
def test_any_outcome_of_two_classes(y):
    data = D.assign(y=y)
    model = tm.logistic_reg().fit("y ~ x", data)
    predicted = model.augment(data)
    assert model.coef()["x"] == pytest.approx(0.5940844)
    for column in predicted.columns[1:3]:
        assert tm.roc_auc(predicted, "y", column)[".estimate"].item() == pytest.approx(0.8125)


def test_the_event_of_a_boolean_outcome_is_true():
    data = tm.load_dataset("Carseats").assign(flag=lambda rows: rows["US"] == "Yes")
    folds = tm.vfold_cv(data, v=3, seed=1)

    def sensitivity(outcome, **options):
        control = tm.control_resamples(**options)
        results = tm.logistic_reg().fit_resamples(
            f"{outcome} ~ Advertising", folds, metrics=tm.sens, control=control
        )
        return results.collect_metrics()["mean"].item()

    assert sensitivity("flag") == sensitivity("US", event_level="Yes") != sensitivity("US")


def test_pct_loss_chooses_the_simplest_within_the_limit():
    auto = tm.load_dataset("Auto")
    by_error = {}

    def made_up(truth, estimate):
        error = round(float(np.square(truth - estimate).mean()), 6)
        return by_error.setdefault(error, [1.02, 1.04, 1.00, None][len(by_error)])

    steps = tm.recipe("mpg ~ horsepower", auto).step_poly("horsepower", degree=tm.tune())
    metric = tm.new_numeric_metric(made_up, direction="minimize")
    folds = tm.mc_cv(auto, times=1, seed=1)
    results = LINEAR.tune_grid(steps, folds, grid={"degree": [1, 2, 3]}, metrics=metric)
    assert results.collect_metrics()["mean"].tolist() == [1.02, 1.04, 1.00]
    assert results.select_by_pct_loss("degree", limit=5)["degree"].item() == 1
    assert results.select_by_pct_loss("degree", limit=1)["degree"].item() == 3


def test_small_ridge_penalties_differ():
    hitters = tm.load_dataset("Hitters").dropna()
    model = tm.linear_reg(engine="glmnet", penalty=0.01, mixture=0).fit("Salary ~ .", hitters)
    assert not np.allclose(model.tidy()["estimate"], model.tidy(penalty=0.1)["estimate"], rtol=1e-3)


def test_last_fit_is_fit_on_the_training_set():
    split = tm.initial_split(tm.load_dataset("Auto"), seed=1)
    flow = tm.workflow("mpg ~ weight + year", tm.rand_forest("regression", trees=10))
    tm.set_seed(5)
    last = flow.last_fit(split).collect_predictions()[".pred"]
    tm.set_seed(5)
    direct = flow.fit(split.training()).predict(split.testing())[".pred"]
    assert last.tolist() == direct.tolist()
    assert last.tolist() != flow.fit(split.training()).predict(split.testing())[".pred"].tolist()
