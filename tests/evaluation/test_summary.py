"""Which rows are scored, and how scores are averaged or pooled."""

import numpy as np
import pandas as pd
import pytest

import pytidycv as tm

auto = tm.load_dataset("Auto")
KEEP = tm.control_resamples(save_pred=True)


def means(results):
    return results.collect_metrics().set_index(".metric")["mean"]


def test_leave_one_out_does_not_crown_the_empty_model():
    lasso = tm.linear_reg(engine="glmnet", penalty=tm.tune())
    grid = {"penalty": [0.01, 10]}
    tuned = lasso.tune_grid("mpg ~ weight + year", tm.loo_cv(auto), grid=grid, control=KEEP)
    first = tuned.collect_predictions(parameters={"penalty": 0.01})
    assert means(tuned)["rsq"].tolist() == pytest.approx([tm.rsq_vec(first.mpg, first[".pred"]), 0])


@pytest.mark.parametrize("outcome", ["US", "ShelveLoc"])
def test_leave_one_out_gives_a_model_that_knows_nothing_no_skill(outcome):
    seats = tm.load_dataset("Carseats").head(90)
    metrics, shares = [tm.roc_auc, tm.pr_auc], seats[outcome].value_counts(normalize=True)
    results = tm.null_model().fit_resamples(f"{outcome} ~ Age", tm.loo_cv(seats), metrics=metrics)
    prevalence = shares["No"] if outcome == "US" else shares.mean()
    assert means(results).tolist() == pytest.approx([prevalence, 0.5])


@pytest.mark.parametrize("lag", [0, 3])
def test_windows_of_one_row_are_pooled(lag):
    windows = tm.rolling_origin(auto, initial=300, assess=1, lag=lag)
    results = tm.linear_reg().fit_resamples("mpg ~ weight", windows, control=KEEP)
    held = results.collect_predictions()
    assert held[".row"].tolist() == list(range(300, 392))
    expected = [each(held["mpg"], held[".pred"]) for each in (tm.rmse_vec, tm.rsq_vec)]
    assert means(results).tolist() == pytest.approx(expected)


def test_rows_that_lag_repeats_are_not_scored():
    data = pd.DataFrame({"x": np.arange(12.0), "y": np.arange(12.0) ** 2})
    flow = tm.workflow("y ~ x", tm.linear_reg())
    lagged, plain = (flow.last_fit(tm.initial_time_split(data, lag=lag)) for lag in (2, 0))
    pd.testing.assert_frame_equal(lagged.collect_metrics(), plain.collect_metrics())
    assert lagged.collect_metrics()[".estimate"][0] == pytest.approx(31.56, abs=0.01)


def test_printed_results_name_the_event():
    folds = tm.vfold_cv(tm.load_dataset("Carseats"), v=2, seed=1)
    for level, name in (None, "No"), ("second", "Yes"):
        control = tm.control_resamples(event_level=level)
        results = tm.logistic_reg().fit_resamples("US ~ Price", folds, control=control)
        assert f'The event is "{name}"' in repr(results)
        assert f'The event is "{name}"' in repr(tm.as_workflow_set(price=results))


@pytest.mark.parametrize(
    ("grid", "message"),
    [(range(10**10), "more than 100,000 values"), (range(1, 5000), "Leave out save_pred")],
)
def test_a_run_too_large_is_refused(grid, message):
    lasso, folds = tm.linear_reg(engine="glmnet", penalty=tm.tune()), tm.bootstraps(auto, 1000)
    with pytest.raises(tm.PytidycvError, match=message):
        lasso.tune_grid("mpg ~ weight", folds, grid={"penalty": grid}, control=KEEP)


@pytest.mark.parametrize("last", [[88, 88], [89, 90]], ids=["one of two rows", "one of none"])
def test_windows_that_mostly_hold_one_row_are_pooled(last):
    days = auto.head(90).assign(day=[*range(88), *last])
    windows = tm.sliding_index(days, "day", lookback=50)
    small, large = (
        tm.linear_reg().fit_resamples(formula, windows, metrics=[tm.rmse, tm.rsq, tm.mae])
        for formula in ("mpg ~ weight", "mpg ~ weight + year")
    )
    held = small.collect_predictions()
    expected = [each(held["mpg"], held[".pred"]) for each in (tm.mae_vec, tm.rmse_vec, tm.rsq_vec)]
    assert means(small).tolist() == pytest.approx(expected)
    assert tm.compare_models(small, large)["df"].item() == held["id"].nunique() - 1


def test_intervals_after_leave_one_out_give_the_empty_model_no_skill():
    results = tm.null_model("regression").fit_resamples("mpg ~ weight", tm.loo_cv(auto.head(50)))
    assert results.int_pctl(tm.rsq, times=1000, seed=1)[".upper"].item() == 0


@pytest.mark.parametrize("levels", ["abc", "abcz"])
def test_a_class_that_only_one_fold_lacks_counts_and_an_unused_level_does_not(levels):
    data = pd.DataFrame({"x": range(9), "y": pd.Categorical(list("aaabcabab"), list(levels))})
    split = tm.make_splits({"analysis": range(5), "assessment": range(5, 9)}, data)
    last = tm.null_model().last_fit("y ~ x", split, metrics=[tm.spec, tm.detection_prevalence])
    assert last.collect_metrics()[".estimate"].tolist() == pytest.approx([2 / 3, 1 / 3])
